"""Loading each supported checkpoint layout."""

import pytest
import tokenizers
import torch
from torch.testing import assert_close

import gpt2viz
from tests.support.references import assert_matches_reference, create_random_gpt2
from tests.support.texts import ANIMAL_TEXT, KOREAN_TEXT, generate_text
from tests.support.tutorial_model import create_tutorial_network, run_tutorial_network


def save_safetensors(network, directory):
    network.save_pretrained(directory)


def save_sharded_safetensors(network, directory):
    network.save_pretrained(directory, max_shard_size="20KB")


def save_pytorch_bin(network, directory):
    """Write the legacy format, which includes attention mask buffers."""
    network.config.save_pretrained(directory)
    mask_buffers = {
        "transformer.h.0.attn.bias": torch.ones(1, 1, 4, 4),
        "transformer.h.0.attn.masked_bias": torch.ones(()),
    }
    torch.save(network.state_dict() | mask_buffers, directory / "pytorch_model.bin")


@pytest.mark.parametrize("save_checkpoint", [save_safetensors, save_sharded_safetensors, save_pytorch_bin])
@pytest.mark.parametrize(
    "config_overrides",
    [
        {},
        {"tie_word_embeddings": False},
        {"activation_function": "relu", "n_inner": 40, "layer_norm_epsilon": 0.1},
        {"activation_function": "gelu"},
    ],
)
def test_huggingface_checkpoint_matches_transformers(tmp_path, save_checkpoint, config_overrides):
    reference_model = create_random_gpt2(**config_overrides)
    save_checkpoint(reference_model, tmp_path)
    model = gpt2viz.load(tmp_path, "cpu")
    assert_matches_reference(model.trace(ANIMAL_TEXT), reference_model)
    assert model.n_parameters == reference_model.num_parameters()


def test_kogpt2_layout_matches_transformers(tmp_path):
    tokenizer = tokenizers.SentencePieceBPETokenizer()
    tokenizer.train_from_iterator(
        [generate_text(200, "korean")], 200, special_tokens=["<s>", "</s>", "<unk>"]
    )
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    reference_model = create_random_gpt2(vocab_size=200, bos_token_id=0, eos_token_id=1)
    save_pytorch_bin(reference_model, tmp_path)

    text = "할머니는 어제 쀍 시장에서"
    trace = gpt2viz.load(tmp_path, "cpu").trace(text)
    assert trace.ids == tokenizer.encode(text).ids
    assert trace.words == text.split()
    assert "쀍 <unk>" in trace.tokens
    assert not any("▁" in label for label in trace.tokens + list(trace.predictions(200).token))
    assert_matches_reference(trace, reference_model)


@pytest.mark.parametrize("has_bias", [True, False])
def test_nanogpt_checkpoint_matches_transformers(tmp_path, has_bias):
    reference_model = create_random_gpt2(activation_function="gelu", vocab_size=50304)
    state_dict = {}
    for name, tensor in reference_model.state_dict().items():
        if name.endswith("bias") and not has_bias:
            tensor.zero_()
        else:
            is_conv1d_weight = ".c_" in name and tensor.dim() == 2
            state_dict[f"_orig_mod.{name}"] = tensor.T if is_conv1d_weight else tensor
    config = {
        "n_layer": 2,
        "n_head": 3,
        "n_embd": 24,
        "block_size": 320,
        "vocab_size": 50304,
        "bias": has_bias,
    }
    checkpoint = {"model": state_dict, "model_args": config, "iter_num": 7, "optimizer": {}}
    torch.save(checkpoint, tmp_path / "ckpt.pt")

    trace = gpt2viz.load(tmp_path / "ckpt.pt", "cpu").trace(KOREAN_TEXT)
    assert_matches_reference(trace, reference_model)
    assert "⟨50303⟩" in set(trace.predictions(50304).token)


@pytest.mark.parametrize("tie_weights", [True, False])
def test_per_head_state_dict_matches_tutorial_network(tmp_path, tie_weights):
    reference_network = create_tutorial_network(tie_weights)
    torch.save(reference_network.state_dict(), tmp_path / "model.pth")
    model = gpt2viz.load(tmp_path / "model.pth", "cpu")
    trace = model.trace(KOREAN_TEXT)
    expected_attention, expected_logits = run_tutorial_network(reference_network, trace.ids)
    assert_close(trace.attention, expected_attention, atol=1e-4, rtol=0)
    assert_close(trace.logits, expected_logits, atol=1e-3, rtol=0)
    assert model.network.config.tie_weights == tie_weights
