"""`save_checkpoint`, followed by `load`."""

import pytest
import torch
import transformers

import gpt2viz
from gpt2viz import GPT2Config, GPT2Transformer, InputError
from tests.support.random_checkpoints import save_random_bert
from tests.support.references import assert_matches_reference, assert_traces_close, load_reference_gpt2
from tests.support.texts import ANIMAL_TEXT
from tests.support.user_modules import CHARACTERS, TEXT, VOCAB_SIZE, LanguageModel, SeparateHeads


def reload_model(model, directory):
    model.save_checkpoint(directory)
    return gpt2viz.load(directory, "cpu")


def test_trained_network_survives_a_round_trip(tmp_path):
    config = GPT2Config(VOCAB_SIZE, block_size=32, n_embd=12, n_head=3, n_layer=2, activation="relu")
    network = GPT2Transformer(config)
    model = gpt2viz.load(network, tokenizer=CHARACTERS)
    network.lm_head.weight = torch.nn.Parameter(network.lm_head.weight.detach().clone())
    token_ids = torch.tensor([model.tokenizer.encode(TEXT).ids])
    network(token_ids[:, :-1], token_ids[:, 1:])[1].backward()
    torch.optim.SGD(network.parameters(), lr=0.5).step()

    reloaded = reload_model(model, tmp_path)
    assert_traces_close(reloaded.trace(TEXT), model.trace(TEXT))
    assert_matches_reference(model.trace(TEXT), load_reference_gpt2(tmp_path))
    with pytest.raises(InputError, match="not in this model's vocabulary"):
        reloaded.trace("É")


def test_encoder_decoder_survives_a_round_trip(tmp_path):
    model = gpt2viz.load("dates", "cpu")
    expected = model.trace("4 January 2027")
    assert_traces_close(reload_model(model, tmp_path).trace("4 January 2027"), expected)
    assert_traces_close(
        gpt2viz.load(model.network, tokenizer=model.tokenizer).trace("4 January 2027"), expected
    )


def test_transformers_encoder_survives_a_round_trip(tmp_path):
    save_random_bert(tmp_path / "original")
    model = gpt2viz.load(tmp_path / "original", "cpu")
    text = f"{ANIMAL_TEXT} [MASK]"
    assert_traces_close(reload_model(model, tmp_path / "copy").trace(text), model.trace(text))
    assert transformers.AutoTokenizer.from_pretrained(tmp_path / "copy").encode(text) == model.trace(text).ids


def test_untied_variant_of_a_tied_transformers_model_survives_a_round_trip(tmp_path):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    network = transformers.LlamaForCausalLM(
        transformers.LlamaConfig(vocab_size=VOCAB_SIZE, tie_word_embeddings=True, **sizes)
    )
    model = gpt2viz.load(network, tokenizer=CHARACTERS).untied()
    assert_traces_close(reload_model(model, tmp_path).trace(TEXT), model.trace(TEXT))
    assert network.config.tie_word_embeddings and network.config.architectures is None


def test_save_checkpoint_replaces_only_a_checkpoint_and_only_when_asked(tmp_path):
    model = gpt2viz.load("dates", "cpu")
    model.save_checkpoint(tmp_path)
    with pytest.raises(InputError, match="overwrite=True"):
        model.save_checkpoint(tmp_path)
    model.save_checkpoint(tmp_path, overwrite=True)
    (tmp_path / "notes.txt").write_text("keep")
    with pytest.raises(InputError, match=r"contains notes\.txt"):
        model.save_checkpoint(tmp_path, overwrite=True)
    assert (tmp_path / "notes.txt").read_text() == "keep"


def test_own_class_cannot_be_saved_without_its_code(tmp_path):
    with pytest.raises(InputError, match="a checkpoint holds no code"):
        gpt2viz.load(LanguageModel(SeparateHeads), tokenizer=CHARACTERS).save_checkpoint(tmp_path)
