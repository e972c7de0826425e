"""Linear layers with prepacked oneDNN weights."""

import copy

import pytest
import torch
from torch.testing import assert_close

import gpt2viz
from gpt2viz.models import packed_linear
from tests.support.references import assert_traces_close
from tests.support.texts import KOREAN_TEXT


@pytest.fixture
def packed_flags(monkeypatch):
    """Record, for each oneDNN product, whether its weight was packed."""
    if not packed_linear.HAS_ONEDNN:
        pytest.skip("This PyTorch build has no oneDNN linear operators.")
    flags = []
    compute_product = packed_linear._compute_onednn_product

    def record_product(x, weight, *arguments):
        flags.append(weight.is_mkldnn)
        return compute_product(x, weight, *arguments)

    monkeypatch.setattr(packed_linear, "_compute_onednn_product", record_product)
    return flags


@pytest.mark.parametrize("is_frozen", [False, True])
@pytest.mark.parametrize("fuse_activation", [False, True])
@pytest.mark.parametrize("activation", [None, *packed_linear.ACTIVATION_FUNCTIONS])
def test_onednn_output_matches_plain_output(
    activation, fuse_activation, is_frozen, packed_flags, monkeypatch
):
    monkeypatch.setattr(packed_linear, "FUSE_ACTIVATION", fuse_activation)
    layer = packed_linear.Linear(40, 70, activation=activation)
    packed_linear.set_frozen(layer, is_frozen)
    inputs = 3 * torch.randn(2, 9, 40)
    expected = layer(inputs)  # oneDNN is not used while gradients are enabled.
    with torch.no_grad():
        assert_close(layer(inputs), expected, atol=1e-5, rtol=0)
    assert packed_flags == [is_frozen]


def test_gpt2_trace_uses_packed_weights_in_every_block(gpt2_model, packed_flags):
    weights = gpt2_model.trace(KOREAN_TEXT).table("간다", 0, 11).weight
    assert list(weights) == pytest.approx([0.250, 0.228, 0.394, 0.128], abs=5e-4)
    assert packed_flags == [True] * (4 * 12 - 2)  # the last MLP runs only for logits


def test_model_and_its_copy_are_packed_until_their_own_network_is_read(mutable_tiny_model, packed_flags):
    def count_packed_products(model):
        packed_flags.clear()
        assert model.trace(KOREAN_TEXT).logits.isfinite().all()
        return sum(packed_flags)

    assert count_packed_products(mutable_tiny_model) == 8
    model_copy = copy.deepcopy(mutable_tiny_model)
    assert mutable_tiny_model.untied().network is not None
    assert count_packed_products(mutable_tiny_model) == 0
    assert count_packed_products(model_copy) == 8


def test_trace_is_unchanged_without_onednn(tiny_model, tiny_model_directory, monkeypatch):
    expected = tiny_model.trace(KOREAN_TEXT)
    assert expected.logits.isfinite().all()
    monkeypatch.setattr(packed_linear, "HAS_ONEDNN", False)
    monkeypatch.setattr(packed_linear, "_compute_onednn_product", None)
    assert_traces_close(gpt2viz.load(tiny_model_directory, "cpu").trace(KOREAN_TEXT), expected)


def test_texts_of_any_length_need_few_kernel_shapes(monkeypatch):
    row_counts = set()

    def record_product(x, weight, bias, *_):
        row_counts.add(x.shape[:-1].numel())
        return torch.nn.functional.linear(x, weight, bias)

    monkeypatch.setattr(packed_linear, "HAS_ONEDNN", True)
    monkeypatch.setattr(packed_linear, "_compute_onednn_product", record_product)
    layer = packed_linear.Linear(3, 5)
    for token_count in range(1, 1025):
        inputs = torch.randn(1, token_count, 3)
        expected = layer(inputs)
        with torch.no_grad():
            assert_close(layer(inputs), expected)
    assert len(row_counts) == 80


def test_sigmoid_form_of_gelu_matches_the_tanh_form():
    inputs = torch.linspace(-80, 80, 3 * packed_linear.GELU_CHUNK_SIZE - 7)
    expected = torch.nn.functional.gelu(inputs.double(), approximate="tanh").float()
    assert_close(packed_linear._apply_tanh_gelu(inputs), expected, atol=1e-6, rtol=1e-6)
