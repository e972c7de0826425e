"""Refuse a model that cannot fit in memory, before its weights are downloaded or read."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
lazy import psutil

from gpt2viz.checkpoints.sources import LocalDirectory, list_weight_filenames
from gpt2viz.errors import InputError

CGROUP_LIMIT_PATH = Path("/sys/fs/cgroup/memory.max")
HALF_PRECISION_NAMES = "float16", "bfloat16"
LIMIT_VARIABLE = "GPT2VIZ_MEMORY_GB"
USABLE_FRACTION = 0.9  # of the limit; the rest is for a pass's temporary tensors

# Called with the float32 bytes of a model's weights, just before they are read. It may raise.
ReserveMemory = Callable[[int], None]


def get_memory_limit() -> int:
    """Return the bytes of physical memory, or the smaller limit of a container or of `LIMIT_VARIABLE`."""
    limit = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # the file is absent, or holds "max"
        limit = min(limit, int(CGROUP_LIMIT_PATH.read_text()))
    if value := os.environ.get(LIMIT_VARIABLE):
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", value) or float(value) == 0:
            raise InputError(f"{LIMIT_VARIABLE} must be a number above 0, such as 4, got {value!r}.")
        limit = min(limit, int(float(value) * 1e9))
    return limit


def get_free_bytes() -> int:
    """Return how much more this process may allocate. Other processes' memory is not counted."""
    return int(USABLE_FRACTION * get_memory_limit()) - psutil.Process().memory_info().rss


def estimate_weight_bytes(source: LocalDirectory, config: dict[str, Any]) -> int:
    """Return the size of the weights as float32."""
    stored_bytes = sum(source.get_file_size(filename) or 0 for filename in list_weight_filenames(source))
    is_half_precision = (config.get("dtype") or config.get("torch_dtype")) in HALF_PRECISION_NAMES
    return stored_bytes * (2 if is_half_precision else 1)


def validate_memory(name: str, required_bytes: int, device: torch.device) -> None:
    limit = get_memory_limit()
    if device.type == "cuda":
        limit = min(limit, torch.cuda.get_device_properties(device).total_memory)
    if required_bytes > limit:
        required, available = f"{required_bytes / 1e9:,.1f}", f"{limit / 1e9:,.1f}"
        message = f"{name} needs {required} GB of memory as float32, and this machine has {available} GB."
        raise InputError(message, "model_too_large", model=name, required=required, available=available)


def has_memory_for_packing(parameter_count: int) -> bool:
    """Mapped weights are not resident yet, so there must be room for them and for their packed copy."""
    return 2 * 4 * parameter_count <= get_free_bytes()
