"""Compute the response to a built-in request once for all visitors, as when a class opens one lesson."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import asdict
from functools import cache, partial
from typing import Any, get_type_hints

from cachetools import LRUCache

from gpt2viz.server.built_in_texts import is_built_in_text, iterate_strings
from gpt2viz.server.model_registry import ModelRegistry
from gpt2viz.views.schema import get_literal_values

MAX_BYTES = 50_000_000
ENTRY_OVERHEAD_BYTES = 500
MAX_RESPONSE_BYTES = 2_000_000
IDENTIFIER_FIELDS = "view_id", "payloads"  # the page's own names, which no visitor types
TOKEN_FIELDS = ("append",)  # token ids can spell any text


def is_built_in_request(request: Any, registry: ModelRegistry) -> bool:
    """Return whether every string in the dataclass `request` is a built-in text, a model or a choice."""
    values = {name: value for name, value in asdict(request).items() if name not in IDENTIFIER_FIELDS}
    if any(values.get(name) for name in TOKEN_FIELDS):
        return False
    request_type: type = type(request)
    choices = _collect_choices(request_type)
    return all(
        not text or text in choices or is_built_in_text(text) or registry.is_offered(text)
        for text in iterate_strings(values)
    )


class SharedResponses:
    def __init__(self) -> None:
        self._bodies: LRUCache[Hashable, bytes] = LRUCache(
            MAX_BYTES, lambda body: len(body) + ENTRY_OVERHEAD_BYTES
        )
        self._pending: dict[Hashable, Future[bytes]] = {}
        self._lock = threading.RLock()  # a future that is already done runs its callback at once

    def get_response(self, key: Hashable, submit_job: Callable[[], Future[bytes]]) -> Future[bytes]:
        """Return the stored or pending response body for `key`, or else that of `submit_job()`."""
        with self._lock:
            if key in self._pending:
                return self._pending[key]
            if key in self._bodies:
                future: Future[bytes] = Future()
                future.set_result(self._bodies[key])
                return future
            future = self._pending[key] = submit_job()
            future.add_done_callback(partial(self._store_response, key))
            return future

    def _store_response(self, key: Hashable, future: Future[bytes]) -> None:
        with self._lock:
            del self._pending[key]
            if future.exception() is None and len(future.result()) <= MAX_RESPONSE_BYTES:
                self._bodies[key] = future.result()


@cache
def _collect_choices(request_type: type) -> frozenset[object]:
    return frozenset(
        value for hint in get_type_hints(request_type).values() for value in get_literal_values(hint)
    )
