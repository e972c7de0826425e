"""Greedy decoding and sampling."""

import pytest
import torch

from tests.support.texts import IOI_TEXT, KOREAN_TEXT


@pytest.mark.parametrize("text", [IOI_TEXT, KOREAN_TEXT], ids=["english", "korean"])
def test_greedy_generation_matches_transformers(gpt2_model, reference_model, text):
    trace = gpt2_model.trace(text)
    expected = reference_model.generate(torch.tensor([trace.ids]), max_new_tokens=30, do_sample=False)
    assert trace.generate(30).ids == expected[0].tolist()
    assert expected.shape[1] == len(trace.ids) + 30


def test_sampling_is_determined_by_seed(tiny_model):
    trace = tiny_model.trace(IOI_TEXT)
    token_ids = trace.generate(8, 1.0, seed=1).ids
    assert token_ids == trace.generate(4, 1.0, seed=1).generate(4, 1.0, seed=1).ids
    assert token_ids != trace.generate(8, 1.0, seed=2).ids


def test_sampling_respects_top_k_and_top_p(tiny_model):
    trace = tiny_model.trace(IOI_TEXT)
    top_predictions = trace.predictions(3)
    for sampling_options in ({"top_k": 3}, {"top_p": top_predictions.probability.sum() - 1e-9}):
        sampled_ids = {trace.generate(1, 1.0, seed=seed, **sampling_options).ids[-1] for seed in range(40)}
        assert sampled_ids == set(top_predictions.id)
