"""Write model directories."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tokenizers
from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor

from gpt2viz.errors import InputError


def save_model(
    directory: Path, config: dict[str, Any], state_dict: dict[str, Tensor], tokenizer: tokenizers.Tokenizer
) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    write_json(directory / "config.json", config)
    (directory / "tokenizer.json").write_text(tokenizer.to_str(), "utf-8")
    save_file(state_dict, directory / "model.safetensors", metadata={"format": "pt"})
    shutil.copymode(directory / "config.json", directory / "model.safetensors")  # it is created with mode 600


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")


def validate_writable(output_directory: Path, required_bytes: int = 0) -> None:
    """Raise `InputError` unless `output_directory` can be created with `required_bytes` of content."""
    parent = output_directory.resolve().parent
    with convert_write_errors(output_directory):
        parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=parent).close()
        free_bytes = shutil.disk_usage(parent).free
    if free_bytes < required_bytes:
        raise InputError(
            f"Cannot write {output_directory}: it needs {required_bytes / 1e6:,.1f} MB, "
            f"and the disk has {free_bytes / 1e6:,.1f} MB free.",
            "disk_full",
            required=f"{required_bytes / 1e6:,.1f}",
            free=f"{free_bytes / 1e6:,.1f}",
        )


@contextmanager
def replace_directory_atomically(output_directory: Path) -> Iterator[Path]:
    """Yield a staging directory that replaces `output_directory` only if the block succeeds."""
    destination = output_directory.resolve()
    with (
        convert_write_errors(output_directory),
        tempfile.TemporaryDirectory(dir=destination.parent, prefix=f".{destination.name}-") as temporary,
    ):
        staging_directory = Path(temporary, "staging")
        backup_directory = Path(temporary, "backup")
        staging_directory.mkdir()
        yield staging_directory
        try:
            if destination.exists():
                destination.rename(backup_directory)
            staging_directory.rename(destination)
        finally:
            if backup_directory.exists() and not destination.exists():
                backup_directory.rename(destination)


@contextmanager
def convert_write_errors(output_directory: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"Cannot write {output_directory}: {cause}.", "cannot_write", cause=cause) from None
