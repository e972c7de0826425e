"""Write a directory that can be pushed to a Hugging Face Space's repository."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gpt2viz.errors import InputError

MAX_GIT_FILE_BYTES = 10_000_000  # the Hub rejects a larger file unless Git LFS tracks it
BINARY_PROBE_BYTES = 8000  # Git treats a file as binary if this prefix has a NUL


@contextmanager
def create_repository_files(output_directory: Path, space_config: Mapping[str, object]) -> Iterator[Path]:
    """Yield a staging directory. On success, copy it with the Hub's metadata to `output_directory`.

    `output_directory` must be new, empty, or an empty clone.
    """
    if output_directory.is_file() or {path.name for path in output_directory.glob("*")} - {".git"}:
        raise InputError(f"{output_directory} is not empty; choose a new directory.")
    try:
        with tempfile.TemporaryDirectory() as temporary_directory:
            staging_directory = Path(temporary_directory, "staging")  # without the parent's mode 700
            staging_directory.mkdir()
            yield staging_directory
            _write_readme(staging_directory, space_config)
            _write_git_attributes(staging_directory)
            shutil.copytree(staging_directory, output_directory, dirs_exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {output_directory}: {error}") from None


def _write_readme(directory: Path, space_config: Mapping[str, object]) -> None:
    fields = {"title": "gpt2viz", **space_config}
    front_matter = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    description = "Click a word and see the real attention inside GPT-2."
    (directory / "README.md").write_text(f"---\n{front_matter}---\n\n{description}\n", "utf-8")


def _write_git_attributes(directory: Path) -> None:
    paths = sorted(path for path in directory.rglob("*") if path.is_file() and _requires_lfs(path))
    patterns = (_escape_git_pattern(path.relative_to(directory).as_posix()) for path in paths)
    lines = [f"/{pattern} filter=lfs diff=lfs merge=lfs -text\n" for pattern in patterns]
    (directory / ".gitattributes").write_text("".join(lines), "utf-8")


def _requires_lfs(path: Path) -> bool:
    """The Hub also rejects binary files outside Git LFS."""
    with path.open("rb") as file:
        return path.stat().st_size >= MAX_GIT_FILE_BYTES or b"\0" in file.read(BINARY_PROBE_BYTES)


def _escape_git_pattern(path: str) -> str:
    return re.sub(r"\s", "[[:space:]]", re.sub(r"[*?[\\]", r"\\\g<0>", path))
