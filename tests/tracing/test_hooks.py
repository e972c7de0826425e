"""Forward hooks: cleanup, thread safety, and isolation from training."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from tests.support.references import assert_traces_close
from tests.support.texts import ANIMAL_TEXT, generate_text


def count_hooks(model):
    return sum(
        len(module._forward_hooks) + len(module._forward_pre_hooks) for module in model.network.modules()
    )


def test_hooks_are_removed_after_failed_and_successful_traces(mutable_tiny_model):
    hook_counts = []

    def raise_error(*_):
        hook_counts.append(count_hooks(mutable_tiny_model))
        raise KeyError

    with mutable_tiny_model.network.ln_f.register_forward_hook(raise_error), pytest.raises(KeyError):
        mutable_tiny_model.trace(ANIMAL_TEXT, ablate=[(0, 1)])
    assert hook_counts[0] > 1
    mutable_tiny_model.trace(ANIMAL_TEXT).worksheet(0, 0, 0)
    assert count_hooks(mutable_tiny_model) == 0


@pytest.mark.parametrize("is_training", [False, True])
def test_concurrent_traces_match_sequential_traces(tiny_model, mutable_tiny_model, is_training):
    mutable_tiny_model.network.train()
    model = mutable_tiny_model if is_training else tiny_model

    def create_trace(index):
        ablated_heads = [(1, index % 3)] if index % 2 else []
        return model.trace(generate_text(1 + index % 5, seed=index), ablate=ablated_heads)

    with ThreadPoolExecutor(8) as executor:
        concurrent_traces = list(executor.map(create_trace, range(40)))
    for index, trace in enumerate(concurrent_traces):
        assert_traces_close(trace, create_trace(index))


def test_trace_disables_dropout_and_preserves_training_mode(mutable_tiny_model):
    expected = mutable_tiny_model.trace(ANIMAL_TEXT)
    mutable_tiny_model.network.train()
    try:
        assert_traces_close(mutable_tiny_model.trace(ANIMAL_TEXT), expected)
        assert mutable_tiny_model.network.training
    finally:
        mutable_tiny_model.network.eval()


@given(st.text(min_size=1, max_size=40).filter(str.strip))
def test_recorded_attention_is_normalized_and_causal(tiny_model, text):
    attention = tiny_model.trace(text).attention
    assert attention.dtype == torch.float32
    assert_close(attention.sum(-1), torch.ones(attention.shape[:-1]), atol=1e-5, rtol=0)
    assert not attention.triu(1).any()


def test_backpropagation_succeeds_after_tracing_same_text(mutable_tiny_model):
    token_ids = torch.tensor([mutable_tiny_model.trace("one two three four five six seven").ids])
    _, loss = mutable_tiny_model.network(token_ids, token_ids)
    [gradient] = torch.autograd.grad(loss, mutable_tiny_model.network.position_embedding.weight)
    assert gradient.abs().sum() > 0
