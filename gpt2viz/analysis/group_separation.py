"""Test whether two groups of vectors are separated, layer by layer.

The gap is the mean cosine within a group minus that between the groups. The test compares the real split's
largest gap over the layers with the largest gap of every other split, which corrects for choosing the best
layer. Layer 0 has read no context, so a positive gap there is first subtracted from the real split's.

Shapes: L layers including layer 0, N vectors of which the first group's come first, C width, P splits.
"""

import math
from itertools import combinations
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

MIN_GROUP_SIZE = 4  # two groups of 3 have 10 splits, so their p-value is at least 0.1
MAX_SPLIT_COUNT = 5_000  # above this, the splits are sampled
SIGNIFICANCE_LEVEL = 0.05
MIN_RELATIVE_DEVIATION = 1e-4  # a dimension that varies less, relative to the vectors' RMS, is rounding error
GAP_TOLERANCE = 1e-6


class PermutationTest(NamedTuple):
    p_value: float
    split_count: int
    is_exact: bool  # False if the splits are a sample
    required_gap: float  # the p-value is significant if and only if a layer's gap exceeds this
    is_control_decisive: bool  # True if only the subtraction of layer 0's gap prevents significance

    @property
    def is_significant(self) -> bool:
        return self.p_value <= SIGNIFICANCE_LEVEL


def standardize_vectors(vectors: Tensor) -> Tensor:
    """Give each dimension of (L, N, C) mean 0 and deviation 1 over N. A constant dimension becomes 0."""
    deviation = vectors.std(1, keepdim=True)
    is_varying = deviation > MIN_RELATIVE_DEVIATION * vectors.square().mean((1, 2), keepdim=True).sqrt()
    return torch.where(is_varying, (vectors - vectors.mean(1, keepdim=True)) / deviation, 0)


def compute_cosines(vectors: Tensor) -> Tensor:
    """(L, N, C) -> (L, N, N)"""
    directions = F.normalize(vectors.double(), dim=-1)
    return directions @ directions.mT


def compute_mean_cosines(cosines: Tensor, memberships: Tensor) -> tuple[Tensor, Tensor]:
    """Return the mean cosine within and between the groups, each (P, L).

    `memberships` is (P, N), with 1 for the first group and 0 for the second, and equal row sums.
    """
    vector_count, first_count = memberships.shape[1], int(memberships[0].sum())
    between_count = first_count * (vector_count - first_count)
    within_count = math.comb(vector_count, 2) - between_count
    between_sums = torch.stack([((memberships @ layer) * (1 - memberships)).sum(1) for layer in cosines], 1)
    within_sums = cosines.triu(1).sum((1, 2)) - between_sums
    within = within_sums / within_count if within_count else torch.full_like(within_sums, math.nan)
    return within, between_sums / between_count


def create_real_split(first_count: int, vector_count: int) -> Tensor:
    """(1, N)"""
    return (torch.arange(vector_count) < first_count).double()[None]


def run_permutation_test(cosines: Tensor, first_count: int) -> PermutationTest:
    memberships, is_exact = _create_splits(first_count, cosines.shape[1])
    within, between = compute_mean_cosines(cosines, memberships)
    gaps = within - between  # (P, L)
    largest_gaps = gaps.amax(1)
    control_gap = max(float(gaps[0, 0]), 0)
    split_count = len(memberships)

    def compute_p_value(observed_gap: Tensor) -> float:
        return int((largest_gaps >= observed_gap - GAP_TOLERANCE).sum()) / split_count

    p_value = compute_p_value(largest_gaps[0] - control_gap)
    critical_gap = largest_gaps.sort(descending=True).values[int(SIGNIFICANCE_LEVEL * split_count)]
    is_control_decisive = compute_p_value(largest_gaps[0]) <= SIGNIFICANCE_LEVEL < p_value
    required_gap = float(critical_gap) + control_gap + GAP_TOLERANCE
    return PermutationTest(p_value, split_count, is_exact, required_gap, is_control_decisive)


def project_to_plane(cosines: Tensor) -> Tensor:
    """Return the first two principal components of the unit vectors, (L, N, 2). No group label is used.

    Each layer is rotated or reflected to match the next, so that a point moves little between layers.
    """
    centered = cosines - cosines.mean(1, keepdim=True)
    eigenvalues, eigenvectors = torch.linalg.eigh(centered - centered.mean(2, keepdim=True))
    points = (eigenvectors * eigenvalues.clamp_min(0).sqrt()[:, None])[..., -2:].flip(-1)
    points[-1] *= torch.where(points[-1, 0] > 0, -1, 1)  # an eigenvector's sign is arbitrary
    for layer in reversed(range(len(points) - 1)):
        left, _, right = torch.linalg.svd(points[layer].T @ points[layer + 1])
        points[layer] = points[layer] @ left @ right
    return points


def _create_splits(first_count: int, vector_count: int) -> tuple[Tensor, bool]:
    """Return (P, N) memberships that begin with the real split, and whether they are all the splits."""
    # Equal groups are interchangeable, so only the first half of the combinations are distinct splits.
    split_count = math.comb(vector_count, first_count) // (2 if 2 * first_count == vector_count else 1)
    is_exact = split_count <= MAX_SPLIT_COUNT
    if is_exact:
        indices = torch.tensor(list(combinations(range(vector_count), first_count))[:split_count])
    else:
        generator = torch.Generator().manual_seed(0)
        indices = torch.rand(MAX_SPLIT_COUNT, vector_count, generator=generator).argsort(1)[:, :first_count]
        indices[0] = torch.arange(first_count)
    return torch.zeros(len(indices), vector_count, dtype=torch.float64).scatter_(1, indices, 1), is_exact
