"""The files that training scripts write, each compared with transformers on the same weights."""

import os
import pickle
from dataclasses import dataclass

import pytest
import torch
import transformers
from torch.testing import assert_close

import gpt2viz
from gpt2viz import GPT2Config, GPT2Transformer, InputError
from gpt2viz.cli import main
from tests.support.random_checkpoints import MODEL_DIMENSIONS
from tests.support.references import assert_matches_reference, create_random_gpt2
from tests.support.user_modules import CHARACTERS, TEXT, VOCAB_SIZE


@dataclass
class GPTConfig:
    """Pickled beside the weights by build-nanogpt."""

    n_head: int


def create_reference(**config_overrides):
    return create_random_gpt2(vocab_size=VOCAB_SIZE, **config_overrides)


def convert_to_linear_layout(network):
    return {
        key: tensor.T if ".c_" in key and tensor.dim() == 2 else tensor
        for key, tensor in network.state_dict().items()
    }


def convert_to_raschka_layout(network, has_qkv_bias):
    body = network.transformer
    tensors = {"tok_emb.weight": body.wte.weight, "pos_emb.weight": body.wpe.weight}
    tensors["out_head.weight"] = network.lm_head.weight
    norms = {"final_norm": body.ln_f}
    for layer, block in enumerate(body.h):
        prefix = f"trf_blocks.{layer}"
        norms |= {f"{prefix}.norm1": block.ln_1, f"{prefix}.norm2": block.ln_2}
        tensors[f"{prefix}.att.mask"] = torch.ones(4, 4).triu(1)
        projections = {
            "att.out_proj": block.attn.c_proj,
            "ff.layers.0": block.mlp.c_fc,
            "ff.layers.2": block.mlp.c_proj,
        }
        for name, projection in projections.items():
            tensors |= {
                f"{prefix}.{name}.weight": projection.weight.T,
                f"{prefix}.{name}.bias": projection.bias,
            }
        for index, name in enumerate(("W_query", "W_key", "W_value")):
            tensors[f"{prefix}.att.{name}.weight"] = block.attn.c_attn.weight.chunk(3, 1)[index].T
            if has_qkv_bias:
                tensors[f"{prefix}.att.{name}.bias"] = block.attn.c_attn.bias.chunk(3)[index]
        if not has_qkv_bias:
            block.attn.c_attn.bias.data.zero_()
    for name, norm in norms.items():
        tensors |= {f"{name}.scale": norm.weight, f"{name}.shift": norm.bias}
    return {key: tensor.detach().clone() for key, tensor in tensors.items()}


def trace_file(path, **options):
    return gpt2viz.load(path, "cpu", tokenizer=CHARACTERS, **options).trace(TEXT)


def save_nanogpt_run(root, vocabulary_directory, metadata):
    network = create_reference(activation_function="gelu")
    for directory in ("out", vocabulary_directory):
        (root / directory).mkdir(parents=True, exist_ok=True)
    checkpoint = {
        "model": convert_to_linear_layout(network),
        "model_args": {"n_head": 3},
        "config": {"dataset": "plays"},
    }
    torch.save(checkpoint, root / "out" / "ckpt.pt")
    (root / vocabulary_directory / "meta.pkl").write_bytes(pickle.dumps(metadata))
    return network


@pytest.mark.parametrize("vocabulary_directory", ["out", "data/plays"])
def test_nanogpt_directory_finds_its_character_vocabulary(tmp_path, vocabulary_directory):
    network = save_nanogpt_run(tmp_path, vocabulary_directory, {"itos": dict(enumerate(CHARACTERS))})
    trace = gpt2viz.load(tmp_path / "out", "cpu").trace(TEXT)
    assert trace.ids == [CHARACTERS.index(character) for character in TEXT]
    assert_matches_reference(trace, network)


def test_code_in_meta_pickle_is_not_executed(tmp_path):
    class MkdirPayload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "executed"),)

    save_nanogpt_run(tmp_path, "out", {"itos": MkdirPayload()})
    with pytest.raises(InputError, match="never run"):
        gpt2viz.load(tmp_path / "out", "cpu")
    assert not (tmp_path / "executed").exists()


def test_build_nanogpt_checkpoint_matches_transformers(tmp_path):
    network = create_reference()
    torch.save(
        {"model": convert_to_linear_layout(network), "config": GPTConfig(3), "step": 5},
        tmp_path / "model_00005.pt",
    )
    assert_matches_reference(trace_file(tmp_path), network)


@pytest.mark.parametrize("has_qkv_bias", [False, True])
def test_raschka_state_dict_matches_transformers(tmp_path, has_qkv_bias):
    network = create_reference(tie_word_embeddings=False)
    tensors = convert_to_raschka_layout(network, has_qkv_bias)
    torch.save({"model_state_dict": tensors} if has_qkv_bias else tensors, tmp_path / "model.pth")
    assert_matches_reference(trace_file(tmp_path / "model.pth", n_head=3), network)


def test_bare_gpt2_state_dict_asks_for_n_head_by_name(tmp_path):
    network = create_reference()
    torch.save(network.state_dict(), tmp_path / "model.pt")
    with pytest.raises(InputError, match="n_head=12 or --n-head 12"):
        trace_file(tmp_path / "model.pt")
    assert_matches_reference(trace_file(tmp_path / "model.pt", n_head=3), network)
    network.config.save_pretrained(tmp_path)
    assert_matches_reference(trace_file(tmp_path / "model.pt"), network)


def test_bare_nanogpt_state_dict_asks_for_activation_by_name(tmp_path):
    network = create_reference(activation_function="relu", layer_norm_epsilon=0.1)
    torch.save(convert_to_linear_layout(network), tmp_path / "model.pt")
    with pytest.raises(InputError, match="--activation"):
        trace_file(tmp_path / "model.pt", n_head=3)
    trace = trace_file(tmp_path / "model.pt", n_head=3, activation="relu", layer_norm_epsilon=0.1)
    assert_matches_reference(trace, network)


def test_bare_llama_state_dict_asks_for_config_by_name(tmp_path):
    config = transformers.LlamaConfig(vocab_size=VOCAB_SIZE, attn_implementation="eager", **MODEL_DIMENSIONS)
    network = transformers.LlamaForCausalLM(config).eval()
    torch.save(network.state_dict(), tmp_path / "model.pt")
    config.save_pretrained(tmp_path / "base")
    with pytest.raises(InputError, match="--config"):
        trace_file(tmp_path / "model.pt")
    assert_matches_reference(trace_file(tmp_path / "model.pt", config=tmp_path / "base"), network)


def test_own_state_dict_reopens_in_python_and_on_the_command_line(tmp_path, capsysbinary):
    network = GPT2Transformer(GPT2Config(VOCAB_SIZE, block_size=32, n_embd=12, n_head=3, n_layer=2))
    torch.save(network.state_dict(), tmp_path / "model.pt")
    trace = trace_file(tmp_path / "model.pt", n_head=3)
    assert_close(trace.logits, network(torch.tensor([trace.ids]))[0][0, -1], atol=1e-4, rtol=0)

    gpt2viz.load(network, tokenizer=CHARACTERS).tokenizer.save(str(tmp_path / "characters.json"))
    flags = ["--model", tmp_path / "model.pt", "--n-head", 3, "--tokenizer", tmp_path / "characters.json"]
    main(["table", TEXT, *map(str, flags)])
    weights = [float(line.split(b",")[2]) for line in capsysbinary.readouterr().out.splitlines()[1:]]
    assert weights == pytest.approx(list(trace.table().weight), abs=1e-6)
