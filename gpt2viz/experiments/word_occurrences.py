"""Locate a word's own tokens in many texts, and record their residual vectors."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

from gpt2viz.adapters.base import HookPoint
from gpt2viz.adapters.tolerance import validate_finite_weights
from gpt2viz.errors import InputError
from gpt2viz.models.kv_cache import KVCache, SequenceSegment
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.hooks import open_hook_context
from gpt2viz.tracing.recording import create_input_tensor, record_hook_points
from gpt2viz.tracing.replay import RESIDUAL_HOOK_POINTS, stack_residual_stream
from gpt2viz.tracing.runner import MIN_PASS_TOKENS, ModelRunner

MAX_BATCH_TOKENS = 512


class Occurrence(NamedTuple):
    tokens: TokenSequence
    token_range: range  # the tokens that overlap the word


def find_occurrence(tokens: TokenSequence, word: str) -> Occurrence | None:
    """Return the first whole `word`, or else the first that begins a word, or else the first inside one.

    Case is ignored. A Korean particle is thus left out, unless it shares a token with the word.
    """
    text, spans, _ = tokens.decoded
    pattern = re.escape(word)
    for bounded_pattern in (rf"(?<!\w){pattern}(?!\w)", rf"(?<!\w){pattern}", pattern):
        if match := re.search(bounded_pattern, text, re.IGNORECASE):
            indices = [
                index
                for index, span in enumerate(spans)
                if max(span.start, match.start()) < min(span.stop, match.end())
            ]
            return Occurrence(tokens, range(indices[0], indices[-1] + 1)) if indices else None
    return None


def record_occurrence_vectors(
    runner: ModelRunner, occurrences: Sequence[Occurrence], yield_control: Callable[[], None] | None = None
) -> list[Tensor]:
    """Return the mean residual vector of each occurrence's tokens, (layer + 1, width).

    Texts share a forward pass if the runner supports that. Long work calls `yield_control` in each layer.
    """
    is_batched = runner.supports_partial_pass((), runner.get_weight_version())
    batches = list(_create_batches(runner, occurrences, MAX_BATCH_TOKENS if is_batched else 0))
    token_count = sum(max(MIN_PASS_TOKENS, _count_input_tokens(runner, batch)) for batch in batches)
    vectors: list[Tensor] = []
    for batch in batches:
        with runner.use_inference_mode(), runner.yield_if_long(yield_control, token_count):
            vectors += _record_batch(runner, batch) if is_batched else [_record_single(runner, batch[0])]
    if not all(vector.isfinite().all() for vector in vectors):
        validate_finite_weights(runner.adapter.module)
        raise InputError(f"The residual stream of {runner.name} overflows or is NaN on these texts.")
    return vectors


def _get_input_ids(runner: ModelRunner, occurrence: Occurrence) -> tuple[int, ...]:
    """A causal model's vector for the word does not depend on the tokens after it."""
    is_causal = runner.adapter.architecture == "decoder" and not runner.adapter.may_have_anomalies
    return occurrence.tokens.ids[: occurrence.token_range.stop if is_causal else None]


def _count_input_tokens(runner: ModelRunner, occurrences: Sequence[Occurrence]) -> int:
    return sum(len(_get_input_ids(runner, occurrence)) for occurrence in occurrences)


def _create_batches(
    runner: ModelRunner, occurrences: Sequence[Occurrence], max_token_count: int
) -> Iterator[list[Occurrence]]:
    batch: list[Occurrence] = []
    for occurrence in occurrences:
        if batch and _count_input_tokens(runner, [*batch, occurrence]) > max_token_count:
            yield batch
            batch = []
        batch.append(occurrence)
    if batch:
        yield batch


def _record_single(runner: ModelRunner, occurrence: Occurrence) -> Tensor:
    layers = record_hook_points(runner.adapter, _get_input_ids(runner, occurrence), RESIDUAL_HOOK_POINTS)
    return stack_residual_stream(layers)[:, occurrence.token_range].mean(1)


def _record_batch(runner: ModelRunner, batch: Sequence[Occurrence]) -> list[Tensor]:
    """Run the concatenated texts in one pass, which keeps only the word's means and computes no logits."""
    adapter = runner.adapter
    sequences = [_get_input_ids(runner, occurrence) for occurrence in batch]
    offsets = accumulate(map(len, sequences[:-1]), initial=0)
    word_rows = [
        slice(offset + occurrence.token_range.start, offset + occurrence.token_range.stop)
        for offset, occurrence in zip(offsets, batch, strict=True)
    ]
    layer_means: list[Tensor] = []  # in order of execution, each (text, width)

    def record_means(hook_point: HookPoint, tensor: Tensor) -> None:
        stream = adapter.view_activation(hook_point, tensor)
        layer_means.append(torch.stack([stream[rows].float().mean(0) for rows in word_rows]))

    with open_hook_context() as hooks:
        for hook_point in RESIDUAL_HOOK_POINTS:
            site = adapter.hook_sites[hook_point]
            modules = adapter.get_site_modules(site)
            for module in modules[:1] if hook_point == "residual_input" else modules:
                hooks.add_hook(module, site, partial(record_means, hook_point))
        cache = KVCache([SequenceSegment((), len(token_ids)) for token_ids in sequences])
        token_ids = [token_id for sequence in sequences for token_id in sequence]
        adapter.compute_hidden_states(create_input_tensor(adapter, token_ids), cache=cache)
    return [vector.clone() for vector in torch.stack(layer_means, 1).cpu()]
