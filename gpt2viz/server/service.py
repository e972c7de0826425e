"""A server's shared state, and the submission of requests to its compute thread."""

import secrets
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import replace

from gpt2viz.server.model_registry import ModelRegistry
from gpt2viz.server.request_context import BatchItem, RequestContext, precompute_batch
from gpt2viz.server.run_cache import RunCache
from gpt2viz.server.scheduler import Scheduler, move_to_slow_queue
from gpt2viz.server.settings import ServerSettings
from gpt2viz.views.state import ViewState


class ComputeService:
    def __init__(self, settings: ServerSettings, registry: ModelRegistry) -> None:
        self.settings = settings
        self.registry = registry
        self.run_cache = registry.memory.run_cache
        self.shares_responses = settings.is_public and not registry.has_in_memory_models
        self._scheduler = Scheduler(precompute_batch)

    def submit_request[T](
        self,
        client_id: str,
        channel: Hashable,
        handler: Callable[[RequestContext], T],
        batch_state: ViewState | None = None,
        view_id: str = "",
    ) -> Future[T]:
        """Queue `handler`. It supersedes the client's waiting request on the same `channel`.

        If the handler will run `batch_state` for `view_id`, that pass can be batched with other clients'.
        A request without a `client_id` has no later request to benefit, so its runs bypass the shared cache.
        """
        run_cache = self.run_cache if client_id else RunCache(self.run_cache.max_bytes)
        client_id = client_id or secrets.token_hex(8)
        context = RequestContext(client_id, self.settings, self.registry, run_cache, move_to_slow_queue)
        return self._scheduler.submit_job(
            (client_id, channel),
            lambda yield_control: handler(replace(context, yield_control=yield_control)),
            BatchItem(context, batch_state, view_id) if batch_state else None,
        )
