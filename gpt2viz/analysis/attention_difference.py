"""The difference between two models' attention on one text."""

import math
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import torch
from torch import Tensor

from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.errors import InputError


@dataclass(frozen=True, eq=False)
class AttentionPair:
    """Two self-attention matrices at one level. A position is common if both models have its label."""

    first: AttentionMatrix
    second: AttentionMatrix

    @cached_property
    def common_positions(self) -> tuple[list[int], list[int]]:
        """For each model, the common positions in order. A special token of one tokenizer is not common."""
        matcher = SequenceMatcher(None, self.first.queries.labels, self.second.queries.labels, autojunk=False)
        blocks = matcher.get_matching_blocks()
        first_positions = [start + offset for start, _, size in blocks for offset in range(size)]
        second_positions = [start + offset for _, start, size in blocks for offset in range(size)]
        if not first_positions:
            raise InputError("The two tokenizers produce no common word for this text.", "no_common_words")
        return first_positions, second_positions

    def compute_difference(self, first_values: Tensor, second_values: Tensor) -> Tensor:
        """Return second minus first, (common query, common key). A cell that both models mask is NaN."""
        first_common, second_common = self._select_common_cells(first_values, second_values)
        is_causal = self.first.weights.is_causal and self.second.weights.is_causal
        is_masked = torch.ones_like(first_common, dtype=torch.bool).triu(1) & is_causal
        return (second_common - first_common).masked_fill(is_masked, math.nan)

    def compute_distance(self, first_values: Tensor, second_values: Tensor) -> Tensor:
        """Return the total variation distance between the rows, averaged over the common queries.

        The arguments are (..., query, key), and their leading axes broadcast. Weight on a key that only one
        model has counts as different.
        """
        first_positions, second_positions = self.common_positions
        first_common, second_common = self._select_common_cells(first_values, second_values)
        first_remainder = first_values.sum(-1)[..., first_positions] - first_common.sum(-1)
        second_remainder = second_values.sum(-1)[..., second_positions] - second_common.sum(-1)
        row_distances = (second_common - first_common).abs().sum(-1) + first_remainder + second_remainder
        return row_distances.mean(-1).clamp_min(0) / 2

    def _select_common_cells(self, first_values: Tensor, second_values: Tensor) -> tuple[Tensor, Tensor]:
        first_positions, second_positions = self.common_positions
        return (
            first_values[..., first_positions, :][..., first_positions],
            second_values[..., second_positions, :][..., second_positions],
        )
