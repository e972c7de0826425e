"""Run many variants of one text, each with one more intervention, through the network's own forward pass.

A pass starts with the unchanged text as a batch of one. At the input of each block, a hook adds a copy of
that row for every variant that begins there, so no variant computes the layers below its intervention. With a
KV cache, the pass also skips the leading tokens that no variant changes.

Shapes: B the variants so far and then the unchanged text, T computed tokens, C model width.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import torch
from torch import Tensor

from gpt2viz.adapters.base import HookPoint, ModelAdapter
from gpt2viz.adapters.hooks import HookRegistry
from gpt2viz.adapters.tolerance import is_close
from gpt2viz.errors import InputError
from gpt2viz.models.kv_cache import KVCache, LayerKVCache, SequenceSegment
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.hooks import open_hook_context
from gpt2viz.tracing.interventions import (
    Intervention,
    Interventions,
    PatchSource,
    ZeroIntervention,
    apply_intervention,
    are_positionwise,
)
from gpt2viz.tracing.recording import create_input_tensor
from gpt2viz.tracing.replay import record_block_activations
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner

MAX_BATCH_TOKENS = 1024  # bounds the memory of a pass
MAX_BATCH_WORK = 5e10  # token-passes × parameters; about 0.4 s on two cores
PROBE_TOKEN_COUNT = 5


class Site(NamedTuple):
    """The location of one variant's intervention. None selects all heads or all positions."""

    hook_point: HookPoint
    layer: int
    head: int | None = None
    position: int | None = None

    def is_before_position(self, position: int) -> bool:
        return self.position is not None and self.position < position


class Batch(NamedTuple):
    site_indices: list[int]
    start: int  # the position of the first token that is computed
    token_passes: float  # one token-pass is one token through every layer


class _SharedPrefix(SequenceSegment):
    """Gives every row of a batch the same cached keys and values, and stores no new ones."""

    def __init__(self, cached_layers: Sequence[LayerKVCache], new_token_count: int) -> None:
        super().__init__(cached_layers, new_token_count)
        self._remaining_layers = iter(cached_layers)

    def append_layer(self, key: Tensor, value: Tensor) -> LayerKVCache:
        cached = next(self._remaining_layers, None)
        if cached is None:
            return LayerKVCache(key, value)
        return LayerKVCache(
            torch.cat([cached.key.expand(len(key), -1, -1, -1), key], dim=2),
            torch.cat([cached.value.expand(len(value), -1, -1, -1), value], dim=2),
        )


def plan_batches(
    adapter: ModelAdapter, sites: Sequence[Site], token_count: int, first_position: int = 0
) -> list[Batch]:
    """Partition `sites` into passes, given that no variant changes a token before `first_position`."""
    layer_count = adapter.layer_count
    max_token_passes = MAX_BATCH_WORK / adapter.parameter_count
    skips_prefix = _has_own_blocks(adapter)
    starts = [max(first_position, site.position or 0) if skips_prefix else 0 for site in sites]
    batches: list[Batch] = []
    batch = Batch([], min(starts), 0)
    batch_tokens = 0
    for index in sorted(range(len(sites)), key=starts.__getitem__):
        if skips_prefix and sites[index].is_before_position(first_position):
            batch.site_indices.append(index)  # `run_variants` is not called for it
            continue
        if batch_tokens >= MAX_BATCH_TOKENS or batch.token_passes >= max_token_passes:
            batches.append(batch)
            batch, batch_tokens = Batch([], starts[index], 0), 0
        variant_tokens = token_count - batch.start
        token_passes = variant_tokens * (layer_count - sites[index].layer) / layer_count
        batch = Batch([*batch.site_indices, index], batch.start, batch.token_passes + token_passes)
        batch_tokens += variant_tokens
    return [*batches, batch]


def record_patch_sources(
    runner: ModelRunner, tokens: TokenSequence, hook_point: HookPoint
) -> tuple[RunResult, list[PatchSource]]:
    """Return the run of `tokens` and each layer's activation at `hook_point`, from one pass if possible."""
    if hook_point == "mlp_output":  # a run may stop before the last MLP
        run = runner.run_tokens(tokens)
        layers = record_block_activations(run, [hook_point], range(len(tokens)))
        return run, [PatchSource(layer[hook_point]) for layer in layers]
    adapter, site = runner.adapter, runner.adapter.hook_sites[hook_point]
    sources: list[PatchSource] = []

    def record_source(tensor: Tensor) -> None:
        sources.append(PatchSource(adapter.view_activation(hook_point, tensor).clone()))

    with open_hook_context() as hooks:
        for module in adapter.get_site_modules(site):
            hooks.add_hook(module, site, record_source)
        run = runner.run_tokens(tokens)
    return run, sources[: adapter.layer_count]  # computing the logits may take another pass


def run_variants(run: RunResult, variants: Sequence[Intervention], start: int = 0) -> Tensor:
    """Return the last token's final hidden state under `run`'s interventions and each variant. (variant, C)

    No variant may change a token before `start`. The caller validates the weights and the variants.
    """
    if all(_supports_batches(run, hook_point) for hook_point in {item.hook_point for item in variants}):
        return _run_as_batch(run, variants, start)
    return _run_in_turn(run, variants)


def _has_own_blocks(adapter: ModelAdapter) -> bool:
    return adapter.supports_all("kv_cache", "block_layers")


def _supports_batches(run: RunResult, hook_point: HookPoint) -> bool:
    """Other people's code may assume a constant batch size, so a short batch is compared with plain runs."""
    runner, adapter = run.runner, run.runner.adapter
    if run.weight_version.has_user_hooks or not adapter.supports_all("residual_input", "final_norm"):
        return False
    if _has_own_blocks(adapter) and run.weight_version.body is None:
        return True
    cache_key = "supports_batches", hook_point
    version, is_supported = runner.derived_cache.get(cache_key, (None, False))
    if version != run.weight_version:
        token_ids = range(min(PROBE_TOKEN_COUNT, adapter.context_length, adapter.vocab_size))
        probe = runner.run_tokens(runner.tokenize_text(list(token_ids)), weight_version=run.weight_version)
        layers = adapter.layer_count // 2, 0, 0
        variants = [
            ZeroIntervention(hook_point, layer, positions=(position,))
            for layer, position in zip(layers, token_ids[::-1], strict=False)
        ]
        is_supported = False
        with suppress(InputError, RuntimeError, IndexError):
            is_supported = is_close(_run_as_batch(probe, variants, 0), _run_in_turn(probe, variants))
        runner.derived_cache[cache_key] = run.weight_version, is_supported
    return bool(is_supported)


def _run_in_turn(run: RunResult, variants: Sequence[Intervention]) -> Tensor:
    def run_variant(variant: Intervention) -> Tensor:
        interventions = *run.activations.interventions, variant
        result = run.runner.run_tokens(
            run.source, interventions=interventions, weight_version=run.weight_version
        )
        return result.compute_final_hidden(-1).clone()

    return torch.stack([run_variant(variant) for variant in variants])


def _run_as_batch(run: RunResult, variants: Sequence[Intervention], start: int) -> Tensor:
    adapter, shared_interventions = run.runner.adapter, run.activations.interventions
    if not are_positionwise((*shared_interventions, *variants)):
        start = 0
    token_ids = run.source.ids[start:]
    positions = range(start, len(run.source))
    order = sorted(range(len(variants)), key=lambda index: variants[index].layer)
    sorted_variants = tuple(variants[index] for index in order)
    cache = None
    if _has_own_blocks(adapter):
        cache = KVCache(
            [_SharedPrefix(run.activations.get_kv_prefix(start) if start else (), len(positions))]
        )
    last_residuals: list[Tensor] = []

    def collect_variants(residual: Tensor) -> Tensor:
        last_residuals.append(residual[:, -1].clone())
        return residual[:1]  # the rest of the network gets the batch size that it started with

    with run.runner.use_inference_mode(), open_hook_context() as hooks:
        _add_variant_hooks(hooks, adapter, shared_interventions, sorted_variants, positions)
        site = adapter.hook_sites["residual_output"]
        hooks.add_hook(adapter.get_site_modules(site)[-1], site, collect_variants)
        if _has_own_blocks(adapter):
            _add_last_token_hook(hooks, adapter, (*shared_interventions, *variants))
        adapter.compute_hidden_states(create_input_tensor(adapter, token_ids), cache=cache)
        hidden = adapter.final_norm(last_residuals[0][None])[0]
    return hidden[torch.tensor(order).argsort()]


def _add_variant_hooks(
    hooks: HookRegistry,
    adapter: ModelAdapter,
    shared_interventions: Interventions,
    variants: Interventions,
    positions: range,
) -> None:
    """`variants` is sorted by layer. Their indices are their rows in the batch."""

    def add_hook(hook_point: HookPoint, layer: int, callback: partial[Tensor]) -> None:
        site = adapter.hook_sites[hook_point]
        hooks.add_hook(adapter.get_site_modules(site)[layer], site, callback)

    def repeat_last_row(row_count: int, residual: Tensor) -> Tensor:
        return torch.cat([residual[:-1], residual[-1:].expand(row_count, -1, -1)])  # (B, T, C)

    def apply_to_all_rows(intervention: Intervention, tensor: Tensor) -> Tensor:
        return apply_to_rows([(row, intervention) for row in range(len(tensor))], tensor)

    def apply_to_rows(rows: list[tuple[int, Intervention]], tensor: Tensor) -> Tensor:
        modified_tensor = tensor.clone()
        for row, intervention in rows:
            apply_intervention(adapter, intervention, positions, modified_tensor[row : row + 1])
        return modified_tensor

    for layer, layer_variants in groupby(variants, attrgetter("layer")):
        keeps_unchanged_row = layer < variants[-1].layer
        row_count = len(list(layer_variants)) + keeps_unchanged_row
        add_hook("residual_input", layer, partial(repeat_last_row, row_count))
    for intervention in shared_interventions:
        add_hook(intervention.hook_point, intervention.layer, partial(apply_to_all_rows, intervention))
    rows_by_site: dict[tuple[HookPoint, int], list[tuple[int, Intervention]]] = {}
    for row, variant in enumerate(variants):
        rows_by_site.setdefault((variant.hook_point, variant.layer), []).append((row, variant))
    for (hook_point, layer), rows in rows_by_site.items():
        add_hook(hook_point, layer, partial(apply_to_rows, rows))


def _add_last_token_hook(hooks: HookRegistry, adapter: ModelAdapter, interventions: Interventions) -> None:
    """Give the last MLP only the last token, whose output broadcasts over the rows that nothing reads."""
    last_layer = adapter.layer_count - 1
    if any(
        item.layer == last_layer and item.hook_point in ("mlp_hidden", "mlp_output") for item in interventions
    ):
        return
    site = replace(adapter.hook_sites["mlp_output"], side="input")
    hooks.add_hook(adapter.get_site_modules(site)[last_layer], site, lambda normalized: normalized[:, -1:])
