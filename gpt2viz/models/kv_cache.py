"""Faster causal attention for inference. Nothing here changes the result.

- Caching: earlier keys and values do not depend on later tokens, so a pass computes only the new tokens.
- Batching: only attention mixes tokens, so the new tokens of several sequences are concatenated into one
  row, and the weights are read from memory once for all of them.
- Blocking: each block of queries gets only the keys up to its last query, which skips the masked half.

Shapes: H heads, T new tokens, S cached and new tokens, d head width. The batch size is always 1.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

QUERY_BLOCK_SIZE = 64


class LayerKVCache(NamedTuple):
    """One layer's keys and values for one sequence, each (1, H, S, d)."""

    key: Tensor
    value: Tensor

    def truncate_to(self, token_count: int) -> LayerKVCache:
        return LayerKVCache(self.key[:, :, :token_count], self.value[:, :, :token_count])


class SequenceSegment:
    """One sequence in a forward pass: its cached tokens by layer, if any, and its number of new tokens."""

    def __init__(self, cached_layers: Sequence[LayerKVCache], new_token_count: int) -> None:
        cached_count = cached_layers[0].key.shape[2] if cached_layers else 0
        self.positions = range(cached_count, cached_count + new_token_count)
        self.updated_layers: list[LayerKVCache] = []  # the pass appends one entry for each layer
        self.cached_layers = cached_layers

    def append_layer(self, key: Tensor, value: Tensor) -> LayerKVCache:
        """Store and return the next layer's cached keys and values, followed by the new ones."""
        if self.cached_layers:
            cached = self.cached_layers[len(self.updated_layers)]
            key = torch.cat([cached.key, key], dim=2)
            value = torch.cat([cached.value, value], dim=2)
        elif len(self.positions) > QUERY_BLOCK_SIZE:  # every block reads them, so a compact copy is faster
            key = key.contiguous()
            value = value.contiguous()
        self.updated_layers.append(LayerKVCache(key, value))
        return self.updated_layers[-1]


class KVCache:
    """The state of one forward pass over the concatenated new tokens of `segments`."""

    def __init__(self, segments: Sequence[SequenceSegment]) -> None:
        self.segments = segments
        self.positions = [position for segment in segments for position in segment.positions]

    def compute_attention(self, heads: nn.Module, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Apply `heads` to each segment separately. Call once for each layer, in order. (1, H, T, d)"""
        segment_inputs: Iterable[tuple[Tensor, ...]] = [(query, key, value)]
        if len(self.segments) > 1:
            lengths = [len(segment.positions) for segment in self.segments]
            segment_inputs = zip(*(tensor.split(lengths, 2) for tensor in (query, key, value)), strict=True)
        outputs: list[Tensor] = []
        for segment, (new_query, new_key, new_value) in zip(self.segments, segment_inputs, strict=True):
            outputs += _attend_in_blocks(heads, new_query, *segment.append_layer(new_key, new_value))
        return torch.cat(outputs, dim=2) if len(outputs) > 1 else outputs[0]


def _attend_in_blocks(heads: nn.Module, query: Tensor, key: Tensor, value: Tensor) -> Iterator[Tensor]:
    T, S = query.shape[2], key.shape[2]
    if T <= QUERY_BLOCK_SIZE:
        yield heads(query, key, value)
        return
    for start in range(0, T, QUERY_BLOCK_SIZE):
        stop = min(start + QUERY_BLOCK_SIZE, T)
        key_count = S - T + stop
        yield heads(query[:, :, start:stop], key[:, :, :key_count], value[:, :, :key_count])
