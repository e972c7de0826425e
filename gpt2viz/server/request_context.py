"""One request's access to models and cached runs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from gpt2viz.errors import InputError
from gpt2viz.server.built_in_texts import is_built_in_text
from gpt2viz.server.model_registry import ModelLoadingError, ModelRegistry
from gpt2viz.server.run_cache import CacheEntry, RunCache
from gpt2viz.server.scheduler import YieldControl
from gpt2viz.server.settings import ServerSettings
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.interventions import Interventions, create_ablations
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.views.context import ViewContext
from gpt2viz.views.state import ViewState

MAX_EXPERIMENT_TOKENS = 128  # an experiment computes the logits of every position, twice
MAX_VIEW_ID_LENGTH = 20
MIN_RESERVED_BYTES = 20_000_000
MAX_BATCH_TOKENS = 256  # a larger batch is no faster per token, and delays every answer in it


class PendingRun(NamedTuple):
    runner: ModelRunner
    tokens: TokenSequence
    previous_run: RunResult | None
    cache_key: Hashable
    inputs: Hashable
    is_shared: bool

    def count_new_tokens(self, interventions: Interventions = ()) -> int:
        """Return the number of tokens that cannot be taken from `previous_run`."""
        version = self.runner.get_weight_version()
        return len(self.tokens) - self.runner.count_reusable_tokens(
            self.tokens, interventions, self.previous_run, version
        )


@dataclass(frozen=True)
class RequestContext:
    """A `view_id` distinguishes the texts that one client has open at the same time."""

    client_id: str
    settings: ServerSettings
    registry: ModelRegistry
    run_cache: RunCache
    yield_control: YieldControl

    def get_run(self, state: ViewState, view_id: str = "") -> RunResult:
        pending = self.look_up_run(state, view_id)
        if isinstance(pending, RunResult):
            return pending
        runner = pending.runner
        run_bytes = _estimate_run_bytes(runner, len(pending.tokens))
        if run_bytes > MIN_RESERVED_BYTES:
            reused_count = len(pending.tokens) - pending.count_new_tokens(
                create_ablations(runner.adapter, state.ablate)
            )
            new_bytes = run_bytes - _estimate_run_bytes(runner, reused_count)
            self.run_cache.evict_entries(new_bytes, pending.cache_key)
            self.registry.memory.reserve_for_run(runner.name, new_bytes)
        has_target = state.target.strip() and runner.adapter.architecture == "encoder-decoder"
        run = runner.run_tokens(
            pending.tokens,
            interventions=create_ablations(runner.adapter, state.ablate),
            target=state.target if has_target else None,
            previous_run=pending.previous_run,
            yield_control=self.yield_control,
        )
        self.store_run(pending, run)
        return run

    def get_experiment_run(self, state: ViewState, view_id: str) -> RunResult:
        tokenize_experiment_text(self.registry.get_runner(state.model), state.text)
        return self.get_run(state, view_id)

    def look_up_run(self, state: ViewState, view_id: str) -> RunResult | PendingRun:
        """Return the cached RunResult for `state`, or a PendingRun on a cache miss."""
        runner = self.registry.get_runner(state.model)
        cache_key = self.client_id, view_id[:MAX_VIEW_ID_LENGTH], bool(state.ablate)
        inputs = runner, state.text, state.target, state.bos, state.append, state.ablate
        entry = self.run_cache.get_entry(cache_key)
        is_shared = is_built_in_text(state.text) and not state.target and not state.append
        for cached in (entry, self.run_cache.get_entry(inputs) if is_shared else None):
            if (
                cached
                and cached.inputs == inputs
                and cached.run.weight_version == runner.get_weight_version()
            ):
                self.run_cache.store_entry(cache_key, cached)  # the next keystroke continues from it
                return cached.run
        tokens = runner.tokenize_text(state.text, bos=state.bos, append=state.append)
        previous_run = entry.run if entry and entry.run.source.ids[0] == tokens.ids[0] else None
        if previous_run is None:  # evict the stale entry first, so that peak memory holds one run, not two
            self.run_cache.remove_entry(cache_key)
        return PendingRun(runner, tokens, previous_run, cache_key, inputs, is_shared)

    def store_run(self, pending: PendingRun, run: RunResult) -> None:
        if not self.registry.is_loaded(run.runner):  # evicted during the pass
            return
        entry = CacheEntry(pending.inputs, run)
        self.run_cache.store_entry(pending.cache_key, entry)
        if pending.is_shared:
            self.run_cache.store_entry(pending.inputs, entry)

    def create_view_context(self, state: ViewState, view_id: str = "") -> ViewContext:
        return ViewContext(
            state,
            self.get_run(state, view_id),
            self.registry.get_lm_head_variant,
            lambda: self.get_run(replace(state, ablate=()), view_id),
            self.yield_control,
        )


class BatchItem(NamedTuple):
    context: RequestContext
    state: ViewState
    view_id: str


def tokenize_experiment_text(runner: ModelRunner, text: str) -> TokenSequence:
    tokens = runner.tokenize_text(text)
    if len(tokens) > MAX_EXPERIMENT_TOKENS:
        raise InputError(
            f"The text has {len(tokens):,} tokens; an experiment's limit is {MAX_EXPERIMENT_TOKENS}.",
            "too_long_here",
            count=len(tokens),
            limit=MAX_EXPERIMENT_TOKENS,
        )
    return tokens


def precompute_batch(items: Sequence[BatchItem]) -> None:
    """Run several clients' short texts in one pass for each model, and cache the runs for their requests."""
    batches: defaultdict[ModelRunner, list[tuple[RequestContext, PendingRun]]] = defaultdict(list)
    batch_token_count = 0
    for context, state, view_id in items:
        with suppress(InputError, ModelLoadingError):  # the request itself raises it again, and reports it
            pending = context.look_up_run(state, view_id)
            if not isinstance(pending, PendingRun) or state.ablate:
                continue
            runner = pending.runner
            token_count = pending.count_new_tokens()
            if not runner.is_long_pass(token_count) and batch_token_count + token_count <= MAX_BATCH_TOKENS:
                batch_token_count += token_count
                batches[runner].append((context, pending))
    for runner, batch in batches.items():
        if runner.adapter.supports_all("kv_cache"):
            runs = runner.run_batch([(pending.tokens, pending.previous_run) for _, pending in batch])
            for (context, pending), run in zip(batch, runs, strict=True):
                context.store_run(pending, run)


def _estimate_run_bytes(runner: ModelRunner, token_count: int) -> int:
    """A cached pass stores only the unmasked half of the float32 weights, plus its keys and values."""
    adapter = runner.adapter
    bytes_per_weight = 3 if adapter.supports_all("kv_cache") else 4
    return adapter.layer_count * adapter.head_count * token_count**2 * bytes_per_weight


# The second parameter is called `request`, and its annotation is the type of the JSON body.
Handler = Callable[[RequestContext, Any], object]
