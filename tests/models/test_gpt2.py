"""The GPT-2 implementation, compared with transformers and torch.nn."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F
from torch.testing import assert_close

import gpt2viz
from gpt2viz import GPT2Config, GPT2Transformer, InputError, predict_next_token
from gpt2viz.models.dropout import Dropout
from tests.support.references import assert_matches_reference, load_reference_gpt2
from tests.support.texts import ANIMAL_TEXT, GPT2_ID, KOREAN_TEXT, generate_text_of_length

TINY_CONFIG = GPT2Config(vocab_size=50, block_size=8, n_embd=12, n_head=3, n_layer=2, dropout=0.0)


@pytest.mark.parametrize(
    "model_id", [GPT2_ID, pytest.param("distilbert/distilgpt2", marks=pytest.mark.download)]
)
def test_pretrained_model_matches_transformers(model_id, gpt2_tokenizer):
    model = gpt2viz.load(model_id, "cpu")
    reference_model = load_reference_gpt2(model_id)
    for text in (ANIMAL_TEXT, KOREAN_TEXT, generate_text_of_length(gpt2_tokenizer, 1024, "korean")):
        trace = model.trace(text)
        assert trace.ids == gpt2_tokenizer.encode(text).ids
        assert_matches_reference(trace, reference_model)


@pytest.mark.slow
def test_full_context_logits_match_within_float32_precision(
    exposed_gpt2_model, reference_model, gpt2_tokenizer
):
    """For logits near -250, transformers in float32 differs from its float64 result by up to 5e-3."""
    text = generate_text_of_length(gpt2_tokenizer, 1024)
    token_ids = torch.tensor([gpt2_tokenizer.encode(text).ids])
    with torch.no_grad():
        actual, _ = exposed_gpt2_model.network(token_ids)
        expected = reference_model(token_ids).logits
    max_error_by_position = (actual - expected)[0].abs().amax(1)
    assert max_error_by_position.quantile(0.9) < 1e-3
    assert max_error_by_position.max() < 2e-2


def test_forward_logits_and_loss_match_transformers(exposed_gpt2_model, reference_model, gpt2_tokenizer):
    token_ids = torch.tensor([gpt2_tokenizer.encode(ANIMAL_TEXT).ids])
    with torch.no_grad():
        expected = reference_model(token_ids, labels=token_ids)
        logits, loss = exposed_gpt2_model.network(token_ids[:, :-1], token_ids[:, 1:])
        _, loss_without_targets = exposed_gpt2_model.network(token_ids)
    assert loss_without_targets is None
    assert_close(logits, expected.logits[:, :-1], atol=1e-3, rtol=0)
    assert_close(loss, expected.loss, atol=1e-4, rtol=0)


@given(st.integers(1, 150), st.integers(1, 4))
def test_multi_head_attention_matches_concatenated_single_heads(sequence_length, head_count):
    torch.manual_seed(sequence_length)
    attention = gpt2viz.MultiHeadCausalAttention(GPT2Config(n_embd=4 * head_count, n_head=head_count))
    inputs = torch.randn(2, sequence_length, 4 * head_count)
    queries, keys, values = (projection.split(4, -1) for projection in attention.qkv(inputs).chunk(3, -1))
    head_outputs = [
        gpt2viz.AttentionHead()(query, key, value)
        for query, key, value in zip(queries, keys, values, strict=True)
    ]
    assert_close(attention(inputs), attention.proj(torch.cat(head_outputs, -1)), atol=1e-5, rtol=0)
    expected = F.scaled_dot_product_attention(queries[0], keys[0], values[0], is_causal=True)
    assert_close(head_outputs[0], expected, atol=1e-5, rtol=0)


def test_layer_norm_defaults_match_torch():
    torch.manual_seed(0)
    inputs = torch.randn(2, 5, 12)
    for scale in (1, 0.003):  # At scale 0.003, the variance is comparable to the default eps.
        assert_close(
            gpt2viz.LayerNorm(12)(scale * inputs), nn.LayerNorm(12)(scale * inputs), atol=1e-6, rtol=0
        )


def test_layer_norm_applies_weight_bias_and_eps():
    torch.manual_seed(0)
    reference_layer = nn.LayerNorm(12, eps=1e-3)
    nn.init.normal_(reference_layer.weight)
    nn.init.normal_(reference_layer.bias)
    layer = gpt2viz.LayerNorm(12, eps=1e-3)
    layer.load_state_dict(reference_layer.state_dict())
    inputs = 0.01 * torch.randn(2, 5, 12)  # The variance, 1e-4, is below eps.
    assert_close(layer(inputs), reference_layer(inputs), atol=1e-6, rtol=0)


def test_mlp_matches_torch():
    torch.manual_seed(0)
    mlp = gpt2viz.MLP(TINY_CONFIG)
    inputs = torch.randn(2, 5, 12)
    hidden = F.gelu(F.linear(inputs, mlp.fc1.weight, mlp.fc1.bias), approximate="tanh")
    assert_close(mlp(inputs), F.linear(hidden, mlp.fc2.weight, mlp.fc2.bias), atol=1e-6, rtol=0)


def test_network_overfits_one_sequence_and_remains_tied():
    torch.manual_seed(0)
    network = GPT2Transformer(TINY_CONFIG)
    token_ids = torch.arange(9)[None]
    optimizer = torch.optim.AdamW(network.parameters(), lr=0.03)
    for _ in range(60):
        optimizer.zero_grad()
        _, loss = network(token_ids[:, :-1], token_ids[:, 1:])
        loss.backward()
        optimizer.step()
    assert predict_next_token(network, token_ids[:, :5]).tolist() == [[5]]
    assert network.lm_head.weight is network.token_embedding.weight


def test_tie_weights_false_creates_separate_lm_head():
    network = GPT2Transformer(GPT2Config(50, 8, 12, 3, 2, tie_weights=False))
    assert network.lm_head.weight is not network.token_embedding.weight


def test_predict_next_token_truncates_input_to_block_size():
    network = GPT2Transformer(TINY_CONFIG)
    token_ids = torch.randint(50, (3, 20))
    logits, _ = network(token_ids[:, -8:])
    assert predict_next_token(network, token_ids, 0.5).equal(logits[:, -1:].argmax(-1))


def test_forward_rejects_input_longer_than_block_size():
    with pytest.raises(InputError, match="block_size is 8"):
        GPT2Transformer(TINY_CONFIG)(torch.randint(50, (3, 20)))


def test_predict_next_token_rejects_zero_temperature():
    with pytest.raises(InputError, match="above 0"):
        predict_next_token(GPT2Transformer(TINY_CONFIG), torch.randint(50, (3, 20)), 0)


def test_dropout_zeroes_expected_fraction_and_preserves_mean():
    torch.manual_seed(0)
    outputs = Dropout(0.25)(torch.ones(100_001))
    assert float((outputs == 0).float().mean()) == pytest.approx(0.25, abs=0.01)
    assert float(outputs.mean()) == pytest.approx(1, abs=0.01)
