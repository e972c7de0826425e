"""Attention pattern scores."""

import torch
from pytest import approx


def test_scores_identify_published_previous_token_and_induction_heads(gpt2_model):
    random_generator = torch.Generator().manual_seed(0)
    token_ids = torch.randint(1000, 20_000, (25,), generator=random_generator).tolist()
    scores = gpt2_model.trace("<|endoftext|>", append=token_ids * 2).heads().set_index(["layer", "head"])
    assert scores.previous.idxmax() == (4, 11)
    assert (5, 5) in scores.induction.nlargest(3).index


def test_scores_match_definitions(tiny_model):
    trace = tiny_model.trace("x a b a b")
    scores = trace.heads().iloc[4]  # Layer 1, head 1.
    weights = trace.attention[1, 1]
    assert scores.previous == approx(float(weights.diagonal(-1).mean()), abs=1e-6)
    assert scores["first"] == approx(float(weights[1:, 0].mean()), abs=1e-6)
    assert scores.itself == approx(float(weights.diagonal()[1:].mean()), abs=1e-6)
    assert scores.duplicate == approx(float(weights[3, 1] + weights[4, 2]) / 2, abs=1e-6)
    assert scores.induction == approx(float(weights[3, 2] + weights[4, 3]) / 2, abs=1e-6)
    entropy = torch.distributions.Categorical(weights[1:]).entropy().mean()
    assert scores.entropy == approx(float(entropy), abs=1e-4)
    distance = sum(weights[query, key] * (query - key) for query in range(5) for key in range(query)) / 4
    assert scores.distance == approx(float(distance), abs=1e-5)
