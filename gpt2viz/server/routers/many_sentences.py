"""Handlers for the Causes tab's "Many sentences" mode.

The page repeats its request until every sentence is scored, so a sweep occupies the slow queue only briefly
at a time, and ends when the page stops asking.
"""

import json
import time
import weakref
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from cachetools import LRUCache
from pydantic import Field

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.weight_table import format_csv
from gpt2viz.errors import InputError
from gpt2viz.experiments.many_sentences import HeadStatistics
from gpt2viz.server.request_context import (
    MAX_EXPERIMENT_TOKENS,
    Handler,
    RequestContext,
    tokenize_experiment_text,
)
from gpt2viz.tokenization.normalization import validate_text
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.tracing.text_batches import (
    MAX_BATCH_TOKENS,
    BatchMode,
    IndexedText,
    TextBatcher,
    create_text_batcher,
)
from gpt2viz.tracing.weight_state import WeightVersion
from gpt2viz.views.assets import read_asset
from gpt2viz.views.fields.many_sentences import HeadScore
from gpt2viz.views.payloads import many_sentences

MAX_SENTENCES = 500
MAX_TOTAL_TOKENS = 8192
EXAMPLE_COUNT = 3
MAX_CACHED_SWEEPS = 64
TIME_SLICE_SECONDS = 0.2
BATCH_COST = 192 * 125_000_000  # tokens × parameters of one pass: about 0.25 s on two cores
SENTENCE_SETS_ASSET = "tabs/causes/sentence-sets.json"


@dataclass(frozen=True, kw_only=True)
class SweepRequest:
    sentences: str  # one on each line
    model: str = ""
    scored_count: int = 0  # the response covers more sentences than this, or all of them


@dataclass(frozen=True, kw_only=True)
class ExamplesRequest:
    texts: Annotated[tuple[str, ...], Field(max_length=EXAMPLE_COUNT)]
    model: str = ""
    score: HeadScore
    layer: int
    head: int


@dataclass(frozen=True)
class _Sweep:
    """Holds no runner, which would keep an evicted model in memory."""

    weight_version: WeightVersion
    mode: BatchMode
    text_count: int
    pending_batches: deque[list[IndexedText]]
    statistics: HeadStatistics


_sweeps: LRUCache[Hashable, _Sweep] = LRUCache(MAX_CACHED_SWEEPS)  # used by the compute thread only


def handle_sweep(context: RequestContext, request: SweepRequest) -> many_sentences.SweepPayload:
    sweep = _advance_sweep(context, request)
    return many_sentences.build_sweep_payload(sweep.statistics, sweep.text_count)


def handle_csv(context: RequestContext, request: SweepRequest) -> dict[str, str]:
    """Return the table of a sweep that has passed `request.scored_count` sentences."""
    return {
        "csv": format_csv(_advance_sweep(context, request).statistics.create_table(), for_spreadsheet=True)
    }


def handle_examples(context: RequestContext, request: ExamplesRequest) -> list[many_sentences.ExamplePayload]:
    runner = context.registry.get_runner(request.model)
    texts = [tokenize_experiment_text(runner, text) for text in request.texts]
    attention_type = _get_attention_type(runner)
    batcher = TextBatcher(runner, runner.get_weight_version(), "none")
    examples = []
    for tokens in texts:
        if runner.is_long_pass(sum(map(len, texts))):
            context.yield_control()
        with runner.yield_if_long(context.yield_control, len(tokens)):
            [run] = batcher.run_batch([tokens], attention_type)
        examples.append(
            many_sentences.build_example_payload(
                run, attention_type, request.score, request.layer, request.head
            )
        )
    return examples


def _advance_sweep(context: RequestContext, request: SweepRequest) -> _Sweep:
    runner = context.registry.get_runner(request.model)
    # Sharing the sweep of a visitor's own text would reveal it through the response time.
    owner = None if request.sentences in _read_built_in_sentences() else context.client_id
    key = owner, weakref.ref(runner), request.sentences
    sweep = _sweeps.get(key)
    if sweep is None or sweep.weight_version != runner.get_weight_version():
        sweep = _sweeps[key] = _create_sweep(context, runner, request.sentences)
    if sweep.statistics.text_count > request.scored_count:
        return sweep
    batcher = TextBatcher(runner, sweep.weight_version, sweep.mode)
    deadline = time.monotonic() + TIME_SLICE_SECONDS
    while sweep.pending_batches and (
        sweep.statistics.text_count <= request.scored_count or time.monotonic() < deadline
    ):
        context.yield_control()
        batch = sweep.pending_batches[0]
        # One long text on a large model can exceed `BATCH_COST`.
        with runner.yield_if_long(context.yield_control, len(batch[0][1])):
            sweep.statistics.add_batch(batcher, batch)
        sweep.pending_batches.popleft()
    return sweep


def _create_sweep(context: RequestContext, runner: ModelRunner, sentences: str) -> _Sweep:
    texts = _tokenize_lines(runner, sentences)
    context.yield_control()
    batcher = create_text_batcher(runner)
    max_tokens = min(MAX_BATCH_TOKENS, BATCH_COST // runner.adapter.parameter_count)
    batches = deque(batcher.create_batches(texts, max_tokens))
    statistics = HeadStatistics(EXAMPLE_COUNT, _get_attention_type(runner))
    return _Sweep(batcher.weight_version, batcher.mode, len(texts), batches, statistics)


def _tokenize_lines(runner: ModelRunner, sentences: str) -> list[TokenSequence]:
    if not sentences.strip():
        raise InputError("sentences is empty.", "sentences_empty")
    lines = [
        (number, line.strip()) for number, line in enumerate(validate_text(sentences).split("\n"), start=1)
    ]
    lines = [(number, line) for number, line in lines if line]
    _validate_count(len(lines), MAX_SENTENCES, "sentences")
    texts = []
    for line_number, line in lines:
        try:
            texts.append(tokenize_experiment_text(runner, line))
        except InputError as error:
            if error.code not in ("too_long_here", "too_many_tokens"):
                raise
            count, limit = error.details["count"], min(MAX_EXPERIMENT_TOKENS, runner.adapter.context_length)
            message = f"Line {line_number} has {count:,} tokens; the limit is {limit}."
            raise InputError(
                message, "sentence_too_long", line=line_number, count=count, limit=limit
            ) from None
    _validate_count(sum(map(len, texts)), MAX_TOTAL_TOKENS, "tokens")
    return texts


def _validate_count(count: int, limit: int, unit: str) -> None:
    if count > limit:
        message = f"Got {count:,} {unit}; the page's limit is {limit:,}. The heads command has none."
        raise InputError(message, f"sweep_too_many_{unit}", count=count, limit=limit)


def _get_attention_type(runner: ModelRunner) -> AttentionType:
    """Return the self-attention that reads the sentence."""
    return "decoder" if runner.adapter.architecture == "decoder" else "encoder"


@cache
def _read_built_in_sentences() -> frozenset[str]:
    return frozenset("\n".join(lines) for lines in json.loads(read_asset(SENTENCE_SETS_ASSET)).values())


HANDLERS: dict[str, Handler] = {
    "head-scores": handle_sweep,
    "head-scores-csv": handle_csv,
    "head-examples": handle_examples,
}
