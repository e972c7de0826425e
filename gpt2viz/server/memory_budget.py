"""One memory budget for a server's models and cached runs, which evicts before it allocates.

Estimates keep the caches inside the budget. The process's measured size keeps it inside the memory limit.
"""

import ctypes
import gc
import platform
import threading
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, field

from gpt2viz.checkpoints.memory import get_free_bytes, get_memory_limit
from gpt2viz.errors import InputError
from gpt2viz.server.run_cache import RunCache
from gpt2viz.tracing.runner import LMHeadType, ModelRunner

# The budget is a quarter of a large machine, which has other work, and most of a small one.
MIN_BUDGET_BYTES = 3_400_000_000
MAX_BUDGET_FRACTION = 0.85
PROCESS_BYTES = 900_000_000  # the libraries and their compiled kernels
MAX_RUN_CACHE_BYTES = 900_000_000  # two of GPT-2's longest runs
MIN_CACHE_BYTES = 100_000_000
BYTES_PER_PARAMETER = 8  # float32, and the packed copy


@dataclass
class ModelEntry:
    """Variants share the runner's body, so they are evicted together with it."""

    runner: ModelRunner
    is_pinned: bool = False  # if so, only its variants are evicted
    variants: dict[LMHeadType, ModelRunner] = field(default_factory=dict)
    nbytes: int = field(init=False)

    def __post_init__(self) -> None:
        self.nbytes = BYTES_PER_PARAMETER * self.runner.adapter.parameter_count


class MemoryBudget:
    def __init__(self) -> None:
        limit = get_memory_limit()
        budget = int(min(MAX_BUDGET_FRACTION * limit, max(MIN_BUDGET_BYTES, limit / 4)))
        cache_bytes = max(budget - PROCESS_BYTES, MIN_CACHE_BYTES)
        self.run_cache = RunCache(min(cache_bytes // 4, MAX_RUN_CACHE_BYTES))
        self.max_model_bytes = cache_bytes - self.run_cache.max_bytes
        self._models: OrderedDict[str, ModelEntry] = OrderedDict()  # from the least recently used
        self._lock = threading.RLock()

    def get_entry(self, name: str, *, is_use: bool = False) -> ModelEntry | None:
        with self._lock:
            if is_use and name in self._models:
                self._models.move_to_end(name)
            return self._models.get(name)

    def store_entry(self, entry: ModelEntry) -> None:
        with self._lock:
            self._models[entry.runner.name] = entry

    def reserve_for_model(self, name: str, weight_bytes: int, retained_names: Collection[str] = ()) -> None:
        """Evict until the model and its packed copy fit. Raise `InputError` if its weights alone do not."""
        required_bytes = weight_bytes * BYTES_PER_PARAMETER // 4
        is_small = required_bytes < MIN_CACHE_BYTES  # not worth another model's eviction
        while not is_small and self._count_model_bytes() + required_bytes > self.max_model_bytes:
            if not self._evict_model(retained_names):
                break
        free_bytes = self._free_memory(required_bytes, retained_names)
        if weight_bytes > free_bytes:
            raise _create_memory_error(name, weight_bytes, free_bytes)

    def reserve_for_run(self, name: str, required_bytes: int) -> None:
        """Evict until a run of the model `name` fits, or raise `InputError`."""
        free_bytes = self._free_memory(required_bytes, (name,))
        if required_bytes > free_bytes:
            raise _create_memory_error(name, required_bytes, free_bytes, is_run=True)

    def _count_model_bytes(self) -> int:
        with self._lock:
            entries = list(self._models.values())
        fresh_heads = (entry.variants["fresh"] for entry in entries if "fresh" in entry.variants)
        head_bytes = sum(runner.adapter.embeddings.token.nbytes for runner in fresh_heads)
        return head_bytes + sum(entry.nbytes for entry in entries)

    def _free_memory(self, required_bytes: int, retained_names: Collection[str]) -> int:
        """Evict runs, then models, until `required_bytes` are free. Return the free bytes."""
        if get_free_bytes() < required_bytes:
            self.run_cache.evict_entries(self.run_cache.max_bytes)
            _release_unused_memory()
        while (free_bytes := get_free_bytes()) < required_bytes and self._evict_model(retained_names):
            pass
        return free_bytes

    def _evict_model(self, retained_names: Collection[str]) -> bool:
        """Evict the least recently used model, or a pinned one's variants. Return False if there is none."""
        with self._lock:
            names = [
                name
                for name, entry in self._models.items()
                if name not in retained_names and (entry.variants or not entry.is_pinned)
            ]
            if not names:
                return False
            if self._models[names[0]].is_pinned:
                self._models[names[0]].variants = {}
            else:
                del self._models[names[0]]
                self.run_cache.evict_models(lambda runner: runner.name == names[0])
        _release_unused_memory()
        return True


def _release_unused_memory() -> None:
    """Modules form reference cycles, and glibc keeps freed blocks of under 32 MB in its heaps."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _create_memory_error(name: str, required_bytes: int, free_bytes: int, is_run: bool = False) -> InputError:
    required, available = f"{required_bytes / 1e9:,.1f}", f"{max(free_bytes, 0) / 1e9:,.1f}"
    details = {"model": name, "required": required, "available": available}
    shortage = f"needs {required} GB of memory, and this server has {available} GB free"
    if is_run:
        return InputError(f"This text in {name} {shortage}. Shorten it.", "run_memory", **details)
    return InputError(f"{name} {shortage}.", "model_memory", **details)
