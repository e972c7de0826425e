"""Recover one token's vector at every stage of the forward pass, and the residual stream that feeds it."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from gpt2viz.adapters.base import HookPoint
from gpt2viz.tracing.activations import ActivationCache, BlockActivations, RowBlock
from gpt2viz.tracing.replay import (
    YieldControl,
    normalize_outputs,
    record_block_activations,
    record_normalized_outputs,
)
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import PREFILL_CHUNK_SIZE

STAGE_HOOK_POINTS: tuple[HookPoint, ...] = (
    "residual_input",
    "query",
    "key",
    "value",
    "head_outputs",
    "attention_output",
    "mlp_hidden",
    "mlp_output",
    "residual_output",
)
STREAM_HOOK_POINTS: tuple[HookPoint, ...] = "residual_input", "attention_output"
MAX_FULLY_RECORDED_TOKENS = 48  # above this, a second pass for one token is cheaper than keeping every stage


class ResidualStream(NamedTuple):
    """What information flow needs, for the tokens that can reach one position."""

    vectors: Sequence[Tensor]  # by token, (layer, 2, width): each layer's input, and its attention's output
    values: Sequence[Tensor]  # by layer, (head, token, head width)


@dataclass
class _ReplayCache:
    """What one replay leaves for the next, so that opening another block or stage runs no forward pass."""

    token_blocks: dict[int, list[BlockActivations]] = field(default_factory=dict)  # the latest position only
    input_vectors: Tensor | None = None


_replay_caches: WeakKeyDictionary[ActivationCache, _ReplayCache] = WeakKeyDictionary()
# The token ids and vectors of the latest stream alone, since one can take 75 MB. The key is its run's first
# attention rows, which only the runs that reused that run's prefix share.
_latest_stream: WeakKeyDictionary[RowBlock, tuple[tuple[int, ...], list[Tensor]]] = WeakKeyDictionary()


def record_residual_stream(
    run: RunResult, position: int, yield_control: YieldControl = None
) -> ResidualStream:
    """Replay the tokens that `position` can attend to. `yield_control` is called during a long replay."""
    run.runner.require_feature("flow")
    if not _supports_partial_pass(run):
        layers = _record_all_stages(run, range(len(run.source)), position, yield_control)
        values = [layer["value"].transpose(0, 1).float() for layer in layers]
        return ResidualStream(_stack_stream(layers), values)

    run.validate_weights()
    first_rows = run.activations.attention["decoder"].layers[0][0]
    cached_ids, vectors = _latest_stream.get(first_rows, ((), []))
    reused_count = sum(takewhile(bool, map(operator.eq, cached_ids, run.source.ids, strict=False)))
    if reused_count <= position:
        vectors = vectors[:reused_count]
        for positions in split_positions(run, range(reused_count, position + 1), yield_control):
            if position in positions and len(positions) <= MAX_FULLY_RECORDED_TOKENS:
                layers = _record_all_stages(run, positions, position, yield_control)
            else:
                layers = record_block_activations(run, STREAM_HOOK_POINTS, positions, yield_control)
            vectors += [token_vectors.clone() for token_vectors in _stack_stream(layers)]
        _latest_stream.clear()
        _latest_stream[first_rows] = run.source.ids[: position + 1], vectors
    return ResidualStream(vectors, run.get_values())


def split_positions(run: RunResult, positions: range, yield_control: YieldControl) -> Iterator[range]:
    """Yield the ranges to replay in turn: chunks if the run has a KV cache, or else all of `positions`."""
    chunk_size = PREFILL_CHUNK_SIZE if _supports_partial_pass(run) else len(positions)
    for start in range(0, len(positions), chunk_size):
        if yield_control and len(positions) > chunk_size:
            yield_control()
        yield positions[start : start + chunk_size]


def get_token_blocks(
    run: RunResult, position: int, yield_control: YieldControl = None
) -> list[BlockActivations]:
    """Return, by layer, one source token's activation at each of `STAGE_HOOK_POINTS` that the model has."""
    run.validate_weights()
    token_blocks = _get_replay_cache(run).token_blocks
    if position not in token_blocks:
        positions = range(position, position + 1) if _supports_partial_pass(run) else range(len(run.source))
        _record_all_stages(run, positions, position, yield_control)
    return _get_replay_cache(run).token_blocks[position]


def get_input_vectors(run: RunResult, yield_control: YieldControl = None) -> Tensor | None:
    """Return the first layer's input, (source token, width), or None if the model lacks that hook point."""
    adapter = run.runner.adapter
    if not adapter.supports_all("residual_input"):
        return None
    run.validate_weights()
    if _supports_partial_pass(run):
        token_table, position_table = adapter.embeddings
        return token_table[list(run.source.ids)] + position_table[: len(run.source)]
    if _get_replay_cache(run).input_vectors is None:
        _record_all_stages(run, range(len(run.source)), len(run.source) - 1, yield_control)
    return _get_replay_cache(run).input_vectors


def compute_input_stages(
    run: RunResult, position: int, yield_control: YieldControl = None
) -> dict[str, Tensor]:
    """Return the first layer's input for one source token, and those of its terms that the model exposes."""
    adapter = run.runner.adapter
    input_vectors = get_input_vectors(run, yield_control)
    vectors = {} if input_vectors is None else {"embedding_sum": input_vectors[position]}
    if adapter.supports_all("embeddings"):
        with run.runner.use_inference_mode():
            vectors["token_embedding"] = adapter.embed_token(run.source.ids[position])
        if len(adapter.embeddings.position):
            vectors["position_embedding"] = adapter.embeddings.position[position]
        elif adapter.supports_all("additive_residual"):
            remainder = vectors["embedding_sum"] - vectors["token_embedding"]
            if remainder.any():  # rotary positions add nothing here
                vectors["position_embedding"] = remainder
    return vectors


def compute_block_stages(
    run: RunResult, position: int, layer: int, yield_control: YieldControl = None
) -> dict[str, Tensor]:
    """Return one source token's vectors in one block: its hook points, and the steps between them."""
    adapter = run.runner.adapter
    if not any(map(adapter.supports_all, STAGE_HOOK_POINTS)):
        return {}
    vectors: dict[str, Tensor] = dict(get_token_blocks(run, position, yield_control)[layer].items())
    if "mlp_output" in vectors:  # only then is the block known to be input + attention + MLP
        vectors["attention_sum"] = vectors["residual_input"] + vectors["attention_output"]
    if adapter.supports_all("block_layers"):
        layers = adapter.get_block_layers(layer)
        norm = adapter.get_norm_parameters()
        plain_norm = norm._replace(weight=torch.ones_like(norm.weight), bias=torch.zeros_like(norm.bias))
        with run.runner.use_inference_mode():
            for branch, residual, apply_norm in (
                ("attention", vectors["residual_input"], layers.attention_norm),
                ("mlp", vectors["attention_sum"], layers.mlp_norm),
            ):
                vectors[f"{branch}_normalized"] = plain_norm.normalize_vectors(residual)
                vectors[f"{branch}_input"] = apply_norm(residual[None, None])[0, 0]
            vectors["mlp_expanded"] = layers.mlp_up_projection(vectors["mlp_input"])
    return vectors


def get_normalized_outputs(run: RunResult, position: int, yield_control: YieldControl = None) -> Tensor:
    """Return (layer, width): one token's output of each layer, through the final norm."""
    if run.weight_version.has_user_hooks:
        return record_normalized_outputs(run, range(position, position + 1), yield_control)[:, 0]
    blocks = get_token_blocks(run, position, yield_control)
    return normalize_outputs(run, [block["residual_output"][None] for block in blocks])[:, 0]


def _record_all_stages(
    run: RunResult, positions: range, cached_position: int, yield_control: YieldControl
) -> list[BlockActivations]:
    hook_points = [name for name in STAGE_HOOK_POINTS if run.runner.adapter.supports_all(name)]
    layers = record_block_activations(run, hook_points, positions, yield_control)
    row = positions.index(cached_position)
    cache = _get_replay_cache(run)
    cache.token_blocks = {
        cached_position: [{name: tensor[row].clone() for name, tensor in layer.items()} for layer in layers]
    }
    if "residual_input" in hook_points and not _supports_partial_pass(run):
        cache.input_vectors = layers[0]["residual_input"]
    return layers


def _stack_stream(layers: Sequence[BlockActivations]) -> list[Tensor]:
    """Return `ResidualStream.vectors` for the tokens in `layers`."""
    stacked = torch.stack([layer[name].float() for layer in layers for name in STREAM_HOOK_POINTS], 1)
    return list(stacked.unflatten(1, (len(layers), -1)))


def _get_replay_cache(run: RunResult) -> _ReplayCache:
    return _replay_caches.setdefault(run.activations, _ReplayCache())


def _supports_partial_pass(run: RunResult) -> bool:
    return run.runner.supports_partial_pass(run.activations.interventions, run.weight_version)
