"""The general transformers adapter, compared with transformers on many model types and task heads."""

import copy

import pytest
import torch
import transformers
from torch.testing import assert_close

import gpt2viz
from gpt2viz import InputError
from gpt2viz.tracing.features import list_features
from tests.support.references import EAGER_FLOAT32_OPTIONS, assert_decompositions_add_up
from tests.support.texts import IOI_TEXT
from tests.support.user_modules import CHARACTERS, TEXT, VOCAB_SIZE

COMMON_SIZES = {"vocab_size": VOCAB_SIZE, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4}
COMMON_SIZES |= {"bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 25}
MLP = {"intermediate_size": 24}
GROUPED = MLP | {"num_key_value_heads": 2, "head_dim": 8}
SEQ2SEQ = {"decoder_layers": 3, "decoder_attention_heads": 2, "encoder_ffn_dim": 24, "decoder_ffn_dim": 24}
SEQ2SEQ |= {"decoder_start_token_id": 1}
ALL_FEATURES = "worksheet lens effects value-norm tying flow"
# By model_type: the config's own sizes, and the features whose decompositions hold for that architecture.
DECODERS = {
    "gpt_neox": (MLP, ALL_FEATURES),
    "qwen3": (GROUPED, ALL_FEATURES),
    "llama": (GROUPED, ALL_FEATURES),
    "qwen2": (GROUPED, ALL_FEATURES),
    "mistral": (GROUPED | {"sliding_window": 9}, ALL_FEATURES),
    "gemma": (GROUPED, ALL_FEATURES),
    "phi": (MLP, ALL_FEATURES),
    "opt": ({"ffn_dim": 24, "word_embed_proj_dim": 16}, ALL_FEATURES),
    "gpt_neo": ({"attention_types": [[["global", "local"], 1]], "window_size": 9}, ALL_FEATURES),
    "mixtral": (GROUPED | {"num_local_experts": 7}, ALL_FEATURES),
    "gemma3_text": (GROUPED, "worksheet lens value-norm tying"),  # normalizes each attention output
    "gemma2": (GROUPED, "lens value-norm tying"),  # also caps its scores and logits
    "bloom": ({}, "lens value-norm tying flow"),  # biases its scores by position, and normalizes embeddings
}
ENCODERS = {
    "distilbert": {"hidden_dim": 24},
    "roberta": MLP,
    "electra": MLP | {"embedding_size": 8},
    "modernbert": MLP | {"cls_token_id": 0, "sep_token_id": 1},
    "albert": MLP | {"embedding_size": 8},
    "deberta-v2": MLP,
}
SIZES = {name: sizes for name, (sizes, _) in DECODERS.items()} | ENCODERS
SIZES |= {"bart": SEQ2SEQ, "marian": SEQ2SEQ, "bert": MLP, "gpt2": {}}
QUICK_TYPES = "gpt_neox", "qwen3", "gemma2", "distilbert", "bart"


def mark_slow_types(model_types):
    return [pytest.param(name, marks=() if name in QUICK_TYPES else pytest.mark.slow) for name in model_types]


def create_network(model_type, task="ForCausalLM", implementation="eager", **overrides):
    config = transformers.AutoConfig.for_model(model_type, **COMMON_SIZES | SIZES[model_type] | overrides)
    torch.manual_seed(0)
    auto_class = getattr(transformers, f"AutoModel{task}")
    network = auto_class.from_config(config, attn_implementation=implementation).eval()
    for name, parameter in network.named_parameters():
        if model_type != "marian" or "embed_positions" not in name:  # its sinusoids are not saved
            parameter.data += 0.3 * torch.randn_like(parameter)
    return network


def load_saved_network(network, directory):
    network.save_pretrained(directory)
    return gpt2viz.load(directory, "cpu", tokenizer=CHARACTERS)


@torch.no_grad()
def assert_attention_matches(trace, network):
    """Return the output of `network`, which must use eager attention."""
    expected = network(torch.tensor([trace.ids]), output_attentions=True)
    assert_close(trace.attention, torch.cat(expected.attentions), atol=1e-4, rtol=0)
    assert trace.warnings == []
    return expected


@pytest.mark.parametrize("model_type", mark_slow_types(DECODERS))
def test_decoder_matches_transformers(model_type, tmp_path):
    network = create_network(model_type)
    model = load_saved_network(network, tmp_path)
    trace = model.trace(TEXT)
    assert_close(trace.logits, assert_attention_matches(trace, network).logits[0, -1], atol=1e-4, rtol=0)
    features = DECODERS[model_type][1]
    assert list_features(model._runner.adapter) == features.split()
    assert trace.lens().probability.iloc[-1] == pytest.approx(trace.predictions().probability[0], abs=1e-5)
    if features == ALL_FEATURES:
        assert_decompositions_add_up(trace)

    network.get_output_embeddings().weight = network.get_input_embeddings().weight
    expected_logits = network(torch.tensor([trace.ids])).logits[0, -1]
    assert_close(model.tied().trace(TEXT).logits, expected_logits, atol=1e-4, rtol=0)


@pytest.mark.parametrize("model_type", mark_slow_types(ENCODERS))
def test_masked_language_model_matches_transformers(model_type, tmp_path):
    network = create_network(model_type, "ForMaskedLM")
    trace = load_saved_network(network, tmp_path).trace(TEXT)
    expected = assert_attention_matches(trace, network).logits[0, 3].softmax(0).max()
    assert trace.kind == "encoder"
    assert trace.predictions(1, position=3).probability[0] == pytest.approx(float(expected), abs=1e-4)


@pytest.mark.parametrize("model_type", mark_slow_types(["bart", "marian"]))
def test_encoder_decoder_matches_transformers(model_type, tmp_path):
    network = create_network(model_type, "ForSeq2SeqLM")
    network.final_logits_bias.normal_()
    model = load_saved_network(network, tmp_path)
    source_ids = torch.tensor([model.tokenizer.encode(TEXT).ids])
    target_ids = torch.tensor([[1, *model.tokenizer.encode("le chat").ids]])
    expected = network(source_ids, decoder_input_ids=target_ids, output_attentions=True)
    for attention_type in ("encoder", "decoder", "cross"):
        trace = model.trace(TEXT, target="le chat", kind=attention_type)
        assert_close(trace.attention, torch.cat(expected[f"{attention_type}_attentions"]), atol=1e-4, rtol=0)
    assert_close(trace.logits, expected.logits[0, -1], atol=1e-4, rtol=0)
    generated_ids = model.trace(TEXT).ids
    greedy_ids = network(source_ids, decoder_input_ids=torch.tensor([generated_ids])).logits[0].argmax(1)
    assert len(generated_ids) > 2 and generated_ids[1:] == greedy_ids[:-1].tolist()


@pytest.mark.parametrize("model_type", mark_slow_types(["distilbert", "gpt2", "bart"]))
def test_sequence_classifier_gives_label_probabilities(model_type, tmp_path):
    labels = {0: "cold", 1: "warm", 2: "hot"}
    network = create_network(model_type, "ForSequenceClassification", id2label=labels)
    trace = load_saved_network(network, tmp_path).trace([4, 9, 7, 3, 1])
    expected = network(torch.tensor([[4, 9, 7, 3, 1]])).logits[0].softmax(0).tolist()
    predictions = trace.predictions().sort_values("id")
    assert list(predictions.token) == list(labels.values())
    assert list(predictions.probability) == pytest.approx(expected, abs=1e-5)
    with pytest.raises(InputError, match="one prediction for the whole text"):
        trace.predictions(position=0)
    with pytest.raises(InputError, match="predicts no tokens"):
        trace.predict_characters()


def test_multi_label_classifier_uses_sigmoid():
    network = create_network(
        "distilbert", "ForSequenceClassification", problem_type="multi_label_classification"
    )
    trace = gpt2viz.load(network, tokenizer=CHARACTERS).trace(TEXT)
    expected = network(torch.tensor([trace.ids])).logits[0].sigmoid().tolist()
    assert list(trace.predictions().sort_values("id").probability) == pytest.approx(expected, abs=1e-5)


def test_token_classifier_gives_labels_at_a_position():
    network = create_network("distilbert", "ForTokenClassification", num_labels=3)
    trace = gpt2viz.load(network, tokenizer=CHARACTERS).trace(TEXT)
    expected = network(torch.tensor([trace.ids])).logits[0, 4].softmax(0).tolist()
    assert list(trace.predictions(position=4).sort_values("id").probability) == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize(("model_type", "task"), [("qwen3", ""), ("distilbert", "ForQuestionAnswering")])
def test_model_without_predictions_still_has_attention(model_type, task):
    network = create_network(model_type, task)
    trace = gpt2viz.load(network, tokenizer=CHARACTERS).trace(TEXT)
    assert_attention_matches(trace, network)
    with pytest.raises(InputError, match="makes no predictions"):
        trace.predictions()


@pytest.mark.parametrize("implementation", ["sdpa", "flex_attention"])
def test_object_keeps_its_attention_implementation_mode_and_hooks(implementation):
    network = create_network("qwen3", implementation=implementation, attention_dropout=0.5).train()
    expected_config = copy.deepcopy(vars(network.config))
    trace = gpt2viz.load(network, tokenizer=CHARACTERS).trace(TEXT)
    assert_attention_matches(trace, create_network("qwen3"))
    assert_decompositions_add_up(trace)
    assert vars(network.config) == expected_config
    assert all(module.training for module in network.modules())
    assert not any(module._forward_hooks or module._forward_pre_hooks for module in network.modules())
    assert type(network.lm_head) is torch.nn.Linear


def test_bfloat16_object_matches_its_own_forward_pass():
    network = create_network("qwen3").bfloat16()
    trace = gpt2viz.load(network, tokenizer=CHARACTERS).trace(TEXT)
    expected = network(torch.tensor([trace.ids]), output_attentions=True)
    assert_close(trace.attention, torch.cat(expected.attentions).float())
    assert trace.warnings == []
    assert_decompositions_add_up(trace, tolerance=0.03)


def test_value_norms_repeat_shared_key_heads():
    network = create_network("qwen3")
    trace = gpt2viz.load(network, tokenizer=CHARACTERS).trace(TEXT)
    block = network.model.layers[0]
    hidden = block.input_layernorm(network.model.embed_tokens(torch.tensor(trace.ids)))
    values = block.self_attn.v_proj(hidden)[:, 8:]  # head 2 of 4 uses key head 1 of 2
    norms = (values @ block.self_attn.o_proj.weight[:, 16:24].T).norm(dim=1)
    actual = trace.table(-1, 0, 2, "token", measure="value-norm").weight.to_numpy()
    assert_close(torch.tensor(actual), trace.attention[0, 2, -1] * norms)


def test_model_without_attention_is_refused():
    config = transformers.MambaConfig(vocab_size=VOCAB_SIZE, hidden_size=8, num_hidden_layers=1)
    with pytest.raises(InputError, match="No attention was found in MambaForCausalLM"):
        gpt2viz.load(transformers.MambaForCausalLM(config), tokenizer=CHARACTERS)


@pytest.mark.download
@pytest.mark.parametrize("model_id", ["EleutherAI/pythia-70m", "HuggingFaceTB/SmolLM2-135M"])
def test_pretrained_decoder_matches_transformers_and_decomposes(model_id):
    trace = gpt2viz.load(model_id, "cpu").trace(IOI_TEXT)
    assert trace.ids == transformers.AutoTokenizer.from_pretrained(model_id).encode(IOI_TEXT)
    network = transformers.AutoModelForCausalLM.from_pretrained(model_id, **EAGER_FLOAT32_OPTIONS)
    expected = assert_attention_matches(trace, network)
    assert_close(trace.logits.softmax(0), expected.logits[0, -1].softmax(0), atol=1e-4, rtol=0)
    assert_decompositions_add_up(trace)


@pytest.mark.download
def test_pretrained_classifier_matches_transformers():
    model_id, text = "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "A Warm, funny film."
    trace = gpt2viz.load(model_id, "cpu").trace(text)
    assert trace.ids == transformers.AutoTokenizer.from_pretrained(model_id).encode(text)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(
        model_id, **EAGER_FLOAT32_OPTIONS
    )
    assert_close(trace.logits, assert_attention_matches(trace, network).logits[0], atol=1e-4, rtol=0)
    assert list(trace.predictions().token) == ["POSITIVE", "NEGATIVE"]


@pytest.mark.download
def test_pretrained_sentence_encoder_matches_transformers():
    model_id = "sentence-transformers/all-MiniLM-L6-v2"
    trace = gpt2viz.load(f"{model_id}@main", "cpu").trace(IOI_TEXT)
    assert trace.ids == transformers.AutoTokenizer.from_pretrained(model_id).encode(IOI_TEXT)
    assert_attention_matches(trace, transformers.AutoModel.from_pretrained(model_id, **EAGER_FLOAT32_OPTIONS))
