"""The original Transformer's blocks, compared with torch.nn."""

import math

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import gpt2viz

BLOCK_ARGUMENTS = 512, 8, 2048, 0.1  # d_model, n_heads, d_ffn, dropout
# Substrings of torch.nn's parameter names, and their gpt2viz equivalents.
PARAMETER_NAME_MAP = {
    "self_attn": "attn",
    "multihead_attn": "cross",
    "in_proj_": "qkv.",
    "out_proj": "proj",
    "linear1": "ffn.0",
    "linear2": "ffn.1",
    "norm": "ln_",
}


def create_block_pair(block_class, reference_class):
    """Return a gpt2viz block and a torch.nn layer in eval mode, with identical random weights."""
    block = block_class(*BLOCK_ARGUMENTS)
    reference_block = reference_class(*BLOCK_ARGUMENTS, batch_first=True)
    state_dict = {}
    for name, tensor in reference_block.state_dict().items():
        for reference_substring, replacement in PARAMETER_NAME_MAP.items():
            name = name.replace(reference_substring, replacement)
        tensor.add_(0.02 * torch.randn_like(tensor))  # Avoid the default weights of 1 and biases of 0.
        state_dict[name] = tensor
    block.load_state_dict(state_dict)
    return block.eval(), reference_block.eval()


@pytest.mark.parametrize("grad_enabled", [True, False])
def test_encoder_block_matches_torch(grad_enabled):
    torch.manual_seed(0)
    inputs = torch.randn(32, 64, 512)
    with torch.set_grad_enabled(grad_enabled):
        block, reference_block = create_block_pair(
            gpt2viz.TransformerEncoderBlock, nn.TransformerEncoderLayer
        )
        actual = block(inputs)
        assert actual.shape == (32, 64, 512)
        assert_close(actual, reference_block(inputs), atol=1e-5, rtol=0)


@pytest.mark.parametrize("grad_enabled", [True, False])
def test_decoder_block_matches_torch(grad_enabled):
    torch.manual_seed(0)
    inputs = torch.randn(32, 64, 512)
    memory = torch.randn(32, 9, 512)
    causal_mask = nn.Transformer.generate_square_subsequent_mask(64)
    with torch.set_grad_enabled(grad_enabled):
        block, reference_block = create_block_pair(
            gpt2viz.TransformerDecoderBlock, nn.TransformerDecoderLayer
        )
        assert_close(block(inputs, memory), reference_block(inputs, memory, causal_mask), atol=1e-5, rtol=0)


def test_sinusoidal_positions_match_definition():
    angle = 7 / 10_000 ** (4 / 10)
    actual = gpt2viz.sinusoidal_positions(8, 10)[7, 4:6].tolist()
    assert actual == pytest.approx([math.sin(angle), math.cos(angle)])
