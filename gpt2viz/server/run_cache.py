"""Cache each client's latest runs, so that a click recomputes nothing and a keystroke only the new tokens.

Only the runs of built-in texts are shared between clients. Response times would reveal any other text.
"""

import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple

from cachetools import Cache, LRUCache

from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner

MAX_ENTRY_FRACTION = 0.75  # of the bound; a larger run is counted as this much
RUN_OVERHEAD_BYTES = 900_000  # logits, labels, thumbnails and one token's vectors


class CacheEntry(NamedTuple):
    inputs: Hashable  # everything that the run depends on
    run: RunResult


class RunCache:
    """Bounded in bytes, except that one very large run is kept, and leaves room for others' short ones."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._max_entry_bytes = int(MAX_ENTRY_FRACTION * max_bytes)
        self._entries: LRUCache[Hashable, CacheEntry] = LRUCache(
            max_bytes,
            lambda entry: min(entry.run.activations.nbytes + RUN_OVERHEAD_BYTES, self._max_entry_bytes),
        )
        self._lock = threading.Lock()  # a thread that loads a model also evicts

    @property
    def nbytes(self) -> int:
        return int(self._entries.currsize)

    def get_entry(self, key: Hashable) -> CacheEntry | None:
        with self._lock:
            return self._entries.get(key)

    def store_entry(self, key: Hashable, entry: CacheEntry) -> None:
        with self._lock:
            self._entries[key] = entry

    def remove_entry(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)

    def evict_entries(self, required_bytes: int, protected_key: Hashable = None) -> None:
        """Evict entries other than `protected_key` until `required_bytes` are free."""
        with self._lock:
            entries = self._entries
            protected_count = int(entries.get(protected_key) is not None)  # `get` makes it the most recent
            while len(entries) > protected_count and entries.currsize + required_bytes > self.max_bytes:
                entries.popitem()

    def evict_models(self, is_evicted: Callable[[ModelRunner], bool]) -> None:
        """A cached run would keep an evicted model in memory."""
        with self._lock:
            for key in list(self._entries):
                if is_evicted(Cache.__getitem__(self._entries, key).run.runner):  # keeps the recency order
                    del self._entries[key]
