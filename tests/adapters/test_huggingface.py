"""The BERT, T5 and Llama adapters, compared with transformers on tiny random and pretrained models."""

import pytest
import torch
import transformers
from torch.testing import assert_close

import gpt2viz
from gpt2viz import InputError
from tests.support.random_checkpoints import save_random_bert, save_random_llama, save_random_t5
from tests.support.references import EAGER_FLOAT32_OPTIONS, assert_matches_reference, run_reference_model
from tests.support.texts import ANIMAL_TEXT, IOI_TEXT, KOREAN_TEXT, MULTILINGUAL_BERT_ID

MIXED_SCRIPT_TEXT = "Unbelievably, 고양이 🐈 sleeps  here."


def load_tokenizer(directory):
    return transformers.PreTrainedTokenizerFast(tokenizer_file=str(directory / "tokenizer.json"))


def assert_labels_preserve_input_text(model, **trace_options):
    trace = model.trace(MIXED_SCRIPT_TEXT, **trace_options)
    nonspecial_words = [word for word in trace.key_words if word[0] not in "[<"]
    assert nonspecial_words == MIXED_SCRIPT_TEXT.split()
    assert not set("".join(trace.key_tokens)) & set("#▁Ġ�")
    assert any("🐈" in label for label in trace.key_tokens)


def assert_encoder_matches_transformers(name_or_path, encode_text, mask_token):
    """`encode_text` is the reference tokenizer: it maps a string to a list of token ids."""
    model = gpt2viz.load(name_or_path, "cpu")
    reference_model = transformers.AutoModelForMaskedLM.from_pretrained(name_or_path, **EAGER_FLOAT32_OPTIONS)
    text = f"{KOREAN_TEXT} The capital of France is {mask_token}."
    token_ids = encode_text(text)
    [mask_id] = encode_text(mask_token, add_special_tokens=False)
    with torch.no_grad():
        expected = reference_model(torch.tensor([token_ids]), output_attentions=True)

    trace = model.trace(text)
    assert trace.ids == token_ids
    assert_close(trace.attention, torch.cat(expected.attentions), atol=1e-4, rtol=0)
    assert_close(trace.logits, expected.logits[0, token_ids.index(mask_id)], atol=1e-3, rtol=0)
    assert_labels_preserve_input_text(model)


def assert_t5_matches_transformers(name_or_path, encode_text):
    """`encode_text` is the reference tokenizer: it maps a string to a list of token ids."""
    model = gpt2viz.load(name_or_path, "cpu")
    reference_model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        name_or_path, **EAGER_FLOAT32_OPTIONS
    )
    prefix = "translate English to German:"
    long_source = f"{prefix} {ANIMAL_TEXT} {IOI_TEXT} {ANIMAL_TEXT} It rained all day, so we read."
    short_source = f"{prefix} The house is small."
    for source in (long_source, short_source):
        source_ids = torch.tensor([encode_text(source)])
        generated_ids = reference_model.generate(source_ids, max_new_tokens=48, num_beams=1)[0]
        expected_ids = generated_ids[generated_ids != reference_model.config.eos_token_id].tolist()
        assert len(set(expected_ids)) > 2, "The reference output is too repetitive to test decoding."
        assert model.trace(source).ids == expected_ids

    source_ids = torch.tensor([encode_text(short_source)])
    target_ids = torch.tensor([[0, *encode_text("Ein Haus", add_special_tokens=False)]])
    with torch.no_grad():
        expected = reference_model(source_ids, decoder_input_ids=target_ids, output_attentions=True)
    for attention_type in ("encoder", "decoder", "cross"):
        trace = model.trace(short_source, target="Ein Haus", kind=attention_type)
        assert_close(trace.attention, torch.cat(expected[f"{attention_type}_attentions"]), atol=1e-4, rtol=0)
    assert_close(trace.logits, expected.logits[0, -1], atol=1e-3, rtol=0)
    assert_labels_preserve_input_text(model, target="x")


def assert_llama_matches_transformers(name_or_path):
    model = gpt2viz.load(name_or_path, "cpu")
    reference_model = transformers.AutoModelForCausalLM.from_pretrained(name_or_path, **EAGER_FLOAT32_OPTIONS)
    trace = model.trace(f"{KOREAN_TEXT} {ANIMAL_TEXT}")
    assert_matches_reference(trace, reference_model)
    expected_ids = reference_model.generate(torch.tensor([trace.ids]), max_new_tokens=3)[0].tolist()
    assert trace.generate(3).ids == expected_ids
    assert_labels_preserve_input_text(model)


def assert_encoder_rejects_decoder_operations(model):
    trace = model.trace(KOREAN_TEXT)
    for operation, message_pattern in [
        (trace.predictions, r"put \[MASK\]"),
        (trace.lens, "logit lens is not supported .* lacks final_norm"),
        (trace.generate, "requires a decoder"),
        (model.untied, "Replacing lm_head is not supported"),
        (lambda: model.trace(KOREAN_TEXT, kind="cross"), "must be one of encoder, got 'cross'"),
    ]:
        with pytest.raises(InputError, match=message_pattern):
            operation()


def test_random_bert_matches_transformers(tmp_path):
    save_random_bert(tmp_path)
    assert_encoder_matches_transformers(tmp_path, load_tokenizer(tmp_path).encode, "[MASK]")


def test_random_t5_matches_transformers(tmp_path):
    save_random_t5(tmp_path)
    assert_t5_matches_transformers(tmp_path, load_tokenizer(tmp_path).encode)


def test_random_llama_matches_transformers(tmp_path):
    save_random_llama(tmp_path)
    assert_llama_matches_transformers(tmp_path)


def test_llama_lens_matches_transformers_hidden_states(tmp_path):
    save_random_llama(tmp_path)
    trace = gpt2viz.load(tmp_path, "cpu").trace(ANIMAL_TEXT)
    reference_model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path, **EAGER_FLOAT32_OPTIONS)
    output = run_reference_model(reference_model, trace.ids)
    with torch.no_grad():
        first_layer_logits = reference_model.lm_head(reference_model.model.norm(output.hidden_states[1]))
    expected = [float(logits[0, 3].softmax(0).max()) for logits in (first_layer_logits, output.logits)]
    assert list(trace.lens(3, "token").probability) == pytest.approx(expected, abs=1e-5)


def test_random_bert_rejects_decoder_operations(tmp_path):
    save_random_bert(tmp_path)
    assert_encoder_rejects_decoder_operations(gpt2viz.load(tmp_path, "cpu"))


@pytest.mark.download
@pytest.mark.parametrize(
    "model_id",
    [
        "google-bert/bert-base-uncased",
        MULTILINGUAL_BERT_ID,
        "FacebookAI/roberta-base",
        "FacebookAI/xlm-roberta-base",
    ],
)
def test_pretrained_encoder_matches_transformers(model_id):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_id)
    assert_encoder_matches_transformers(model_id, tokenizer.encode, tokenizer.mask_token)


@pytest.mark.download
@pytest.mark.parametrize("model_id", ["google-t5/t5-small", "google/flan-t5-small"])
def test_pretrained_t5_matches_transformers(model_id):
    assert_t5_matches_transformers(model_id, transformers.AutoTokenizer.from_pretrained(model_id).encode)


@pytest.mark.download
def test_pretrained_llama_matches_transformers():
    assert_llama_matches_transformers("HuggingFaceTB/SmolLM2-135M")


@pytest.mark.download
def test_multilingual_bert_matches_reference_values_and_rejects_decoder_operations():
    model = gpt2viz.load(MULTILINGUAL_BERT_ID, "cpu")
    trace = model.trace(KOREAN_TEXT)
    cls_weight, *word_weights, sep_weight = trace.table("간다", 0, 10).weight
    assert word_weights == pytest.approx([0.0828, 0.1887, 0.5473, 0.1399], abs=1e-4)
    assert cls_weight + sep_weight == pytest.approx(0.0414, abs=1e-4)
    assert trace.table("간다", 9, 7).weight[3] == pytest.approx(0.7137, abs=1e-4)
    assert_encoder_rejects_decoder_operations(model)
