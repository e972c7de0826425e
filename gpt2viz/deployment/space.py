"""Write a Docker Space, which any other container host can also build."""

import shutil
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from gpt2viz.checkpoints.presets import PRESETS, resolve_model_name
from gpt2viz.deployment.output import create_repository_files

PACKAGE_DIRECTORY = Path(__file__).parents[1]
DOCKERFILE_PATH = Path(__file__).with_name("Dockerfile")
SPACE_CONFIG = {"sdk": "docker", "app_port": 7860}
TOKENIZER_FILENAMES = "tokenizer.json", "vocab.json", "merges.txt"
_APP_TEMPLATE = '''"""Serve the page with this Space's models. The Dockerfile passes the other options."""

import sys

from gpt2viz.cli import main

main([*{model_arguments}, *sys.argv[1:]])
'''


def write_space(output_directory: Path, models: Sequence[str] = ()) -> None:
    """Copy in the package, and each of `models` that is a local file or directory."""
    with create_repository_files(output_directory, SPACE_CONFIG) as directory:
        shutil.copytree(
            PACKAGE_DIRECTORY, directory / "gpt2viz", ignore=shutil.ignore_patterns("__pycache__")
        )
        shutil.copy(DOCKERFILE_PATH, directory)
        (directory / ".dockerignore").write_text(".git\n", "utf-8")
        model_arguments = [
            f"--model={_copy_local_model(resolve_model_name(model), directory, index)}"
            for index, model in enumerate(models)
        ]
        (directory / "app.py").write_text(_APP_TEMPLATE.format(model_arguments=model_arguments), "utf-8")
        requirements = [line for line in metadata.requires("gpt2viz") or () if "extra ==" not in line]
        (directory / "requirements.txt").write_text("\n".join(requirements) + "\n", "utf-8")
        for path in directory.rglob("*"):  # the container's user does not own the files
            path.chmod(0o755 if path.is_dir() else 0o644)


def _copy_local_model(model: str, space_directory: Path, index: int) -> str:
    """Return the name that the Space loads `model` by. `index` separates models with the same short name."""
    source = Path(model).expanduser().resolve()
    if model in PRESETS or not source.exists():
        return model
    relative_path = Path("models", str(index), source.parent.name, source.name)
    destination = space_directory / relative_path
    if source.is_dir():
        shutil.copytree(source, destination, ignore=shutil.ignore_patterns(".*"))
    else:
        destination.parent.mkdir(parents=True)
        for path in filter(Path.is_file, [source, *map(source.with_name, TOKENIZER_FILENAMES)]):
            shutil.copy(path, destination.parent)
    return relative_path.as_posix()
