"""The recorded tensors of a run. They are never modified, so runs with a common prefix share them."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from gpt2viz.adapters.base import AttentionType, HookPoint, OutputProjection
from gpt2viz.models.kv_cache import LayerKVCache
from gpt2viz.tracing.interventions import Interventions

MIN_BLOCK_ROWS = 16  # a smaller last block is merged with the next, so typing does not fragment the rows

# One layer's activations by hook point, each (token, width) or (token, head, head width).
BlockActivations = Mapping[HookPoint, Tensor]


@dataclass(frozen=True, eq=False)
class RowBlock:
    """Consecutive rows of one layer's attention weights. Causal rows have keys up to the block's last row."""

    start: int
    weights: Tensor  # (head, row, key)
    thumbnail_cache: dict[Hashable, Tensor] = field(default_factory=dict)

    @property
    def stop(self) -> int:
        return self.start + self.weights.shape[1]


@dataclass(frozen=True, eq=False)
class AttentionWeights:
    """The weights of one attention type, as row blocks by layer."""

    layers: tuple[tuple[RowBlock, ...], ...]
    is_causal: bool  # False for a decoder that has any weight on a later token

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """(layer, head, query, key)"""
        last_block = self.layers[0][-1]
        return len(self.layers), last_block.weights.shape[0], last_block.stop, last_block.weights.shape[2]

    def iterate_blocks(self, layer: int, rows: range) -> Iterator[RowBlock]:
        """Yield the blocks that overlap `rows`, trimmed to them without a copy."""
        for block in self.layers[layer]:
            start = max(rows.start, block.start)
            stop = min(rows.stop, block.stop)
            if (start, stop) == (block.start, block.stop):
                yield block
            elif start < stop:
                key_count = stop if self.is_causal else None
                yield RowBlock(start, block.weights[:, start - block.start : stop - block.start, :key_count])

    def to_dense(self) -> Tensor:
        dense = torch.zeros(self.shape)
        for layer, blocks in enumerate(self.layers):
            for block in blocks:
                dense[layer, :, block.start : block.stop, : block.weights.shape[2]] = block.weights
        return dense


@dataclass(frozen=True, eq=False)
class ActivationCache:
    token_ids: tuple[int, ...]  # of the tokens in `hidden`; the target in an encoder-decoder
    interventions: Interventions
    attention: Mapping[AttentionType, AttentionWeights]
    hidden: Tensor  # (token, width); one row for a whole-text output. See `RunResult.compute_final_hidden`.
    kv_cache: tuple[LayerKVCache, ...] = ()  # by layer; empty unless the adapter has `prefix_reuse`
    is_last_mlp_deferred: bool = False  # if so, `hidden` precedes it; otherwise it is the unembedding's input
    value_norm_cache: dict[int, Tensor] = field(default_factory=dict)  # by layer

    def get_prefix(self, token_count: int) -> ActivationCache:
        """Return a causal decoder's activations for its first `token_count` tokens."""
        weights = self.attention["decoder"]
        layers = tuple(
            tuple(weights.iterate_blocks(layer, range(token_count))) for layer in range(len(weights.layers))
        )
        return ActivationCache(
            self.token_ids[:token_count],
            self.interventions,
            {"decoder": AttentionWeights(layers, is_causal=True)},
            self.hidden[:token_count],
            self.get_kv_prefix(token_count),
            self.is_last_mlp_deferred,
        )

    def get_kv_prefix(self, token_count: int) -> tuple[LayerKVCache, ...]:
        return tuple(layer.truncate_to(token_count) for layer in self.kv_cache)

    @cached_property
    def nbytes(self) -> int:
        """The memory that this object keeps alive. A view counts as its whole storage."""
        tensors = [self.hidden, *(tensor for layer in self.kv_cache for tensor in layer)]
        for weights in self.attention.values():
            tensors += [block.weights for blocks in weights.layers for block in blocks]
        storages = (tensor.untyped_storage() for tensor in tensors)
        return sum({storage.data_ptr(): storage.nbytes() for storage in storages}.values())


class ResidualComponents(NamedTuple):
    """The terms of one token's final residual vector, and the parameters that map it to logits."""

    token_embedding: Tensor  # (width,)
    position_embedding: Tensor  # (width,)
    blocks: list[BlockActivations]  # `head_outputs`, `mlp_output` and `residual_output`
    output_projections: list[OutputProjection]
    norm_weight: Tensor  # (width,)
    norm_bias: Tensor  # (width,)
    norm_epsilon: float
    unembedding: Tensor  # (vocabulary, width)
    is_norm_centered: bool = True  # False for RMSNorm
    unembedding_bias: Tensor | None = None  # (vocabulary,)


def append_rows(blocks: tuple[RowBlock, ...], weights: Tensor) -> tuple[RowBlock, ...]:
    if not blocks:
        return (RowBlock(0, weights),)
    last_block = blocks[-1]
    if last_block.stop - last_block.start >= MIN_BLOCK_ROWS:
        return (*blocks, RowBlock(last_block.stop, weights))
    padded_weights = F.pad(last_block.weights, (0, weights.shape[2] - last_block.weights.shape[2]))
    return (*blocks[:-1], RowBlock(last_block.start, torch.cat([padded_weights, weights], dim=1)))
