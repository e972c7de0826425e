"""A run's attention as displayed: one head or a mean, by word or by token, under a chosen measure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import torch
from torch import Tensor
from torch.nn import functional as F

from gpt2viz.adapters.base import AttentionType, OutputProjection
from gpt2viz.analysis.axis import Axis, Level
from gpt2viz.choices import Measure
from gpt2viz.errors import InputError
from gpt2viz.tracing.activations import AttentionWeights, RowBlock
from gpt2viz.tracing.interventions import get_ablated_heads
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.validation import validate_choice, validate_index


@dataclass(frozen=True, eq=False)
class AttentionMatrix:
    run: RunResult
    attention_type: AttentionType
    level: Level = "word"
    drop_first: bool = False
    measure: Measure = "weight"

    def __post_init__(self) -> None:
        validate_choice("measure", self.measure, get_args(Measure))
        if self.measure == "value-norm":
            self.run.runner.require_feature("value-norm")
        if self.attention_type == "cross" and (self.drop_first or self.measure == "rollout"):
            message = "Rollout and drop_first require self-attention, not cross-attention."
            raise InputError(message, "unsupported_setting", name="drop" if self.drop_first else "rollout")
        if self.measure == "rollout" and self.run.activations.interventions:
            raise InputError("Rollout is not defined for a trace with ablated heads.", "rollout_ablated")

    @property
    def weights(self) -> AttentionWeights:
        return self.run.activations.attention[self.attention_type]

    @cached_property
    def queries(self) -> Axis:
        return Axis(self.run.get_query_tokens(self.attention_type), self.level, self.drop_first)

    @cached_property
    def keys(self) -> Axis:
        return Axis(self.run.get_key_tokens(self.attention_type), self.level, self.drop_first)

    def compute_values(self, layer: int | None, head: int | None, rows: range | None = None) -> Tensor:
        """Return (query, key) for the query positions `rows`. A `layer` or `head` of None is a mean."""
        layer_count, head_count, _, _ = self.weights.shape
        layers = range(layer_count) if layer is None else [validate_index("layer", layer, layer_count)]
        heads = slice(None) if head is None else slice(validate_index("head", head, head_count), head + 1)
        rows = rows or self.queries.positions
        token_rows = self.queries.get_token_range(rows)
        if self.measure == "rollout":
            return self._merge_words(self._compute_rollout(layers[-1], token_rows), rows)
        return self._merge_words(self._compute_mean(layers, heads, token_rows), rows)

    def compute_all_heads(self, rows: range) -> Tensor:
        """Return (layer, head, query, key). Rollout is not defined by head, so it gives raw weights."""
        layer_count, head_count, _, key_count = self.weights.shape
        token_rows = self.queries.get_token_range(rows)
        values = torch.empty(layer_count, head_count, len(rows), len(self.keys.positions))
        for layer in range(layer_count):  # merged one layer at a time, because a word can have every token
            token_values = torch.zeros(head_count, len(token_rows), key_count)
            for block in self.weights.iterate_blocks(layer, token_rows):
                _get_block_region(token_values, block, token_rows).copy_(self.apply_measure(layer, block))
            values[layer] = self._merge_words(token_values, rows)
        return values

    def create_mask(self, rows: range) -> Tensor:
        """Return (query, key), which is True where the causal mask hides the key.

        Nothing is masked if any head has weight on a later token.
        """
        keys = self.keys.positions
        is_future = torch.arange(keys.start, keys.stop) > torch.arange(rows.start, rows.stop)[:, None]
        return is_future & self.weights.is_causal

    def apply_measure(self, layer: int, block: RowBlock, heads: slice = slice(None)) -> Tensor:
        """Return a block's token-level values. With `drop_first`, the first key's column is zero."""
        values = block.weights[heads]
        if self.drop_first:
            values = _renormalize_without_first_key(values)
        if self.measure == "value-norm":
            values = values * self._get_value_norms(layer)[heads, None, : values.shape[2]]
        return values

    @cached_property
    def _output_projections(self) -> list[OutputProjection]:
        return self.run.get_output_projections()

    @cached_property
    def _values(self) -> list[Tensor]:
        return self.run.get_values()

    def _get_value_norms(self, layer: int) -> Tensor:
        """Return (head, key): ‖value · W_O‖, a key's contribution at weight 1 (Kobayashi et al. 2020)."""
        activations = self.run.activations
        if layer not in activations.value_norm_cache:
            values = self._values[layer]  # (H, S, d)
            projection = self._output_projections[layer].weight  # (H, d, C)
            squared_norms = ((values @ (projection @ projection.mT)) * values).sum(-1)
            norms = squared_norms.clamp_min(0).sqrt().cpu()
            for ablated in get_ablated_heads(activations.interventions):
                if ablated.layer == layer:
                    norms[ablated.head] = 0
            activations.value_norm_cache[layer] = norms
        return activations.value_norm_cache[layer]

    def _compute_mean(self, layers: Sequence[int], heads: slice, token_rows: range) -> Tensor:
        total = torch.zeros(len(token_rows), self.weights.shape[3])
        for layer in layers:
            for block in self.weights.iterate_blocks(layer, token_rows):
                _get_block_region(total, block, token_rows).add_(
                    self.apply_measure(layer, block, heads).mean(0)
                )
        return total / len(layers)

    def _compute_rollout(self, last_layer: int, token_rows: range) -> Tensor:
        """Abnar and Zuidema 2020: the product over layers of ½A + ½I, where A is the mean of the heads."""
        key_count = self.weights.shape[3]
        reachable_rows = range(token_rows.stop if self.weights.is_causal else key_count)
        raw_matrix = replace(self, drop_first=False, measure="weight")
        rollout = F.one_hot(torch.arange(token_rows.start, token_rows.stop), key_count).float()
        for layer in reversed(range(last_layer + 1)):
            mean_weights = raw_matrix._compute_mean([layer], slice(None), reachable_rows)
            rollout = (rollout[:, : reachable_rows.stop] @ mean_weights + rollout) / 2
        return _renormalize_without_first_key(rollout) if self.drop_first else rollout

    def _merge_words(self, values: Tensor, rows: range) -> Tensor:
        """Clark et al. 2019: average over a word's query tokens, and sum over a word's key tokens."""
        by_query = self.queries.merge_tokens(values[..., int(self.drop_first) :], rows, dim=-2, mean=True)
        return self.keys.merge_tokens(by_query, self.keys.positions, dim=-1)


def _get_block_region(values: Tensor, block: RowBlock, token_rows: range) -> Tensor:
    """Return the view of `values`, (..., row in `token_rows`, key), that `block` covers."""
    rows = slice(block.start - token_rows.start, block.stop - token_rows.start)
    return values[..., rows, : block.weights.shape[2]]


def _renormalize_without_first_key(weights: Tensor) -> Tensor:
    remaining = weights[..., 1:]
    row_sums = remaining.sum(-1, keepdim=True).clamp_min(torch.finfo(remaining.dtype).tiny)
    return F.pad(remaining / row_sums, (1, 0))
