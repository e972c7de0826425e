"""The permutation test, compared with a direct enumeration of the splits and with its invariants."""

import statistics
from itertools import combinations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from torch.nn import functional as F
from torch.testing import assert_close

from gpt2viz.analysis import group_separation
from gpt2viz.analysis.group_separation import (
    compute_cosines,
    project_to_plane,
    run_permutation_test,
    standardize_vectors,
)


def create_vectors(seed, group_sizes, shifts):
    """Return (layer, vector, 16) noise, in which each layer's first group is moved by that layer's shift."""
    generator = torch.Generator().manual_seed(seed)
    vectors = torch.randn(len(shifts), sum(group_sizes), 16, generator=generator)
    vectors[:, : group_sizes[0]] += torch.tensor(shifts)[:, None, None]
    return vectors


def compute_expected_gaps(layer_cosines, group):
    gaps = []
    for cosines in layer_cosines:
        values = {True: [], False: []}
        for row, column in combinations(range(len(cosines)), 2):
            values[(row in group) == (column in group)].append(cosines[row][column])
        gaps.append(statistics.fmean(values[True]) - statistics.fmean(values[False]))
    return gaps


@given(st.integers(0, 999), st.sampled_from([(4, 4), (4, 5), (5, 4)]), st.floats(0, 1), st.floats(0, 2))
def test_p_value_matches_direct_enumeration(seed, group_sizes, control_shift, shift):
    cosines = compute_cosines(standardize_vectors(create_vectors(seed, group_sizes, [control_shift, shift])))
    groups = combinations(range(sum(group_sizes)), group_sizes[0])
    layer_cosines = cosines.tolist()
    split_gaps = [compute_expected_gaps(layer_cosines, group) for group in groups]
    observed_gap = max(split_gaps[0]) - max(split_gaps[0][0], 0)
    expected = statistics.fmean(max(gaps) >= observed_gap - 1e-6 for gaps in split_gaps)

    actual = run_permutation_test(cosines, group_sizes[0])
    assert actual.is_exact
    assert actual.p_value == approx(expected)
    assert (max(split_gaps[0]) > actual.required_gap) == (expected <= 0.05)


@pytest.mark.parametrize(("shifts", "is_significant"), [([0.0, 3.0], True), ([3.0, 3.0], False)])
def test_gap_that_layer_0_already_has_is_not_counted(shifts, is_significant):
    test = run_permutation_test(compute_cosines(standardize_vectors(create_vectors(0, (6, 6), shifts))), 6)
    assert (test.is_significant, test.is_control_decisive) == (is_significant, not is_significant)


def test_rounding_error_that_follows_the_groups_is_not_significant():
    vectors = torch.linspace(-1, 1, 16).repeat(2, 12, 1)
    vectors[1, :6] += 1e-6
    assert run_permutation_test(compute_cosines(standardize_vectors(vectors)), 6).p_value == 1


def test_sampled_p_value_is_reproducible_and_near_the_exact_one(monkeypatch):
    cosines = compute_cosines(standardize_vectors(create_vectors(1, (8, 8), [0.0, 0.4])))
    sampled = run_permutation_test(cosines, 8)
    assert (sampled.is_exact, sampled.split_count) == (False, 5_000)
    assert run_permutation_test(cosines, 8) == sampled
    monkeypatch.setattr(group_separation, "MAX_SPLIT_COUNT", 10_000)
    exact = run_permutation_test(cosines, 8)
    assert exact.split_count == 6_435
    assert 0.02 < exact.p_value < 0.98
    assert sampled.p_value == approx(exact.p_value, abs=0.025)


@given(st.integers(0, 999), st.integers(2, 9))
def test_projection_keeps_the_distances_of_principal_component_analysis(seed, vector_count):
    vectors = create_vectors(seed, (1, vector_count - 1), [0.0, 1.0, 2.0]).double()
    directions = F.normalize(vectors, dim=-1)
    left, singular_values, _ = torch.linalg.svd(directions - directions.mean(1, keepdim=True), False)
    expected = (left * singular_values[:, None])[..., :2]
    actual = project_to_plane(compute_cosines(vectors))
    assert_close(torch.cdist(actual, actual), torch.cdist(expected, expected), atol=1e-6, rtol=0)
