"""Validation of checkpoint files."""

import json
import os
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import nn

import gpt2viz
from gpt2viz import InputError
from tests.support.references import assert_matches_reference, create_random_gpt2
from tests.support.texts import ANIMAL_TEXT
from tests.support.tutorial_model import create_tutorial_network


def get_load_error_message(path):
    """Assert that loading `path` raises an InputError that names the path, and return its message."""
    with pytest.raises(InputError) as exception_info:
        gpt2viz.load(path, "cpu")
    message = str(exception_info.value)
    assert str(path) in message
    return message


@pytest.fixture
def checkpoint_directory(tiny_model_directory, tmp_path):
    """A copy of the tiny checkpoint that a test may modify."""
    return shutil.copytree(tiny_model_directory, tmp_path / "checkpoint")


def test_load_reports_missing_extra_and_mismatched_tensors(checkpoint_directory):
    tensors = load_file(checkpoint_directory / "model.safetensors")
    del tensors["transformer.h.1.ln_2.bias"]
    tensors |= {"transformer.h.0.mlp.c_fc.bias": torch.zeros(5), "unused": torch.zeros(1)}
    save_file(tensors, checkpoint_directory / "model.safetensors")
    message = get_load_error_message(checkpoint_directory)
    assert "missing tensors: h.1.ln_2.bias" in message
    assert "extra tensors: unused" in message
    assert "h.0.mlp.c_fc.bias is (5,), not (96,)" in message


@pytest.mark.parametrize(
    ("config_overrides", "expected_message"),
    [
        ({"model_type": "unheard-of"}, "model_type 'unheard-of', which transformers"),
        ({"model_type": "unheard-of", "auto_map": {"AutoModel": "code.Model"}}, "remote code is never run"),
        (
            {"model_type": "bert", "hidden_size": 24, "intermediate_size": 24, "num_hidden_layers": 1},
            "lacks tensors",
        ),
        ({"n_head": 5}, "multiple of n_head"),
    ],
)
def test_load_rejects_unsupported_config(checkpoint_directory, config_overrides, expected_message):
    config_path = checkpoint_directory / "config.json"
    config = json.loads(config_path.read_text())
    config_path.write_text(json.dumps(config | config_overrides))
    assert expected_message in get_load_error_message(checkpoint_directory)


def test_load_rejects_truncated_safetensors_file(checkpoint_directory):
    os.truncate(checkpoint_directory / "model.safetensors", 50_000)
    assert "truncated or damaged" in get_load_error_message(checkpoint_directory)


def test_load_rejects_truncated_pytorch_file(tmp_path):
    path = tmp_path / "model.pt"
    torch.save(create_tutorial_network(tie_weights=True).state_dict(), path)
    os.truncate(path, 50_000)
    assert "truncated or damaged" in get_load_error_message(path)


def test_load_rejects_unrecognized_state_dict(tmp_path):
    torch.save(nn.LSTM(2, 2).state_dict(), tmp_path / "lstm.pt")
    assert "weight_ih_l0" in get_load_error_message(tmp_path / "lstm.pt")


def test_load_does_not_execute_pickled_code(tmp_path):
    marker_directory = tmp_path / "executed"

    class MkdirPayload:
        def __reduce__(self):
            return os.mkdir, (str(marker_directory),)

    torch.save({"model": MkdirPayload()}, tmp_path / "ckpt.pt")
    assert "never run" in get_load_error_message(tmp_path / "ckpt.pt")
    assert not marker_directory.exists()


def test_loaded_model_is_unaffected_by_file_truncation(checkpoint_directory):
    model = gpt2viz.load(checkpoint_directory, "cpu")
    os.truncate(checkpoint_directory / "model.safetensors", 0)
    assert_matches_reference(model.trace(ANIMAL_TEXT), create_random_gpt2())


@pytest.mark.parametrize(
    "config_overrides", [{"scale_attn_by_inverse_layer_idx": True}, {"activation_function": "silu"}]
)
def test_gpt2_variant_is_run_by_transformers(tmp_path, config_overrides):
    reference_model = create_random_gpt2(vocab_size=3, **config_overrides)
    reference_model.save_pretrained(tmp_path)
    assert_matches_reference(
        gpt2viz.load(tmp_path, "cpu", tokenizer=list("abc")).trace("abcba"), reference_model
    )


def test_load_names_git_lfs_pointer(checkpoint_directory):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 548105171\n"
    (checkpoint_directory / "model.safetensors").write_text(pointer)
    assert "Git LFS pointer" in get_load_error_message(checkpoint_directory)


def test_load_names_peft_adapter_and_its_base_model(tmp_path):
    (tmp_path / "adapter_config.json").write_text('{"base_model_name_or_path": "owner/base"}')
    assert "PEFT adapter for owner/base" in get_load_error_message(tmp_path)


def test_load_names_tokenizer_larger_than_embedding(checkpoint_directory):
    create_random_gpt2(vocab_size=100).save_pretrained(checkpoint_directory)
    assert "tokenizer has 50,257 tokens, but the embedding" in get_load_error_message(checkpoint_directory)


def test_load_rejects_option_that_would_be_ignored(checkpoint_directory):
    with pytest.raises(InputError, match="n_head does not apply"):
        gpt2viz.load(checkpoint_directory, "cpu", n_head=4)


@pytest.mark.parametrize(
    ("stored_key", "expected_name"),
    [
        ("transformer.h.1.mlp.c_fc.weight", "blocks.1.mlp.fc1.weight"),
        ("transformer.wte.weight", "token_embedding.weight"),
    ],
)
def test_nan_weight_is_named(checkpoint_directory, stored_key, expected_name):
    tensors = {
        key: tensor.clone() for key, tensor in load_file(checkpoint_directory / "model.safetensors").items()
    }
    tensors[stored_key][5, 0] = torch.nan
    save_file(tensors, checkpoint_directory / "model.safetensors")
    with pytest.raises(InputError, match=f"The tensor {expected_name} contains NaN"):
        gpt2viz.load(checkpoint_directory, "cpu").trace(ANIMAL_TEXT).predictions()
