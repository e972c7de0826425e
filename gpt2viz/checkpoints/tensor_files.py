"""Read tensor files and pickles as data. Code in a file is never executed."""

import pickle
from pathlib import Path
from typing import Any, NoReturn

import torch
from safetensors.torch import load_file

from gpt2viz.checkpoints.sources import reject_lfs_pointer
from gpt2viz.errors import InputError


class StoredConfig:
    """Receives the fields of a pickled config dataclass, whose own class is never imported."""


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it refers to {module}.{name}, and code in a file is never run")


def read_tensors(path: Path) -> dict[str, Any]:
    """Return the memory-mapped tensors of a safetensors file, or the dict in a `torch.save` file."""
    reject_lfs_pointer(path)
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        content = _load_torch_file(path)
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path} is not a checkpoint of plain tensors, and code in a file is never run. "
            "Save model.state_dict() instead of the model, or pass the module itself to gpt2viz.load."
        ) from error
    except Exception as error:  # each file format raises its own exception types
        cause = str(error).partition(". ")[0] or type(error).__name__
        raise InputError(f"{path} is truncated or damaged: {cause}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} contains a {type(content).__name__}, not a dict of named tensors.")
    return content


def read_character_list(path: Path) -> list[str]:
    """Return the vocabulary in nanoGPT's meta.pkl, by id."""
    try:
        with path.open("rb") as file:
            characters_by_id = _DataUnpickler(file).load()["itos"]
        return [characters_by_id[token_id] for token_id in range(len(characters_by_id))]
    except Exception as error:  # a damaged pickle can raise almost any type
        raise InputError(f"Cannot read the itos table in {path}: {error}") from error


def _load_torch_file(path: Path) -> Any:
    try:
        return torch.load(path, "cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        try:
            class_names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        except ValueError:  # not a zip archive
            raise error from None
    substitutes: Any = [(StoredConfig, name) for name in class_names if name.endswith("Config")]
    with torch.serialization.safe_globals(substitutes):
        return torch.load(path, "cpu", weights_only=True)
