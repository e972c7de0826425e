"""Reference implementations from transformers, and assertions that compare traces."""

import torch
import transformers
from torch.testing import assert_close

import gpt2viz
from tests.support.texts import KOREAN_TEXT

EAGER_FLOAT32_OPTIONS = {"attn_implementation": "eager", "dtype": torch.float32}


def create_random_gpt2(**config_overrides):
    """Return a tiny seeded transformers GPT-2, with weights large enough to make attention non-uniform."""
    torch.manual_seed(0)
    config = {"n_embd": 24, "n_head": 3, "n_layer": 2, "n_positions": 320, "attn_implementation": "eager"}
    network = transformers.GPT2LMHeadModel(transformers.GPT2Config(**config | config_overrides)).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return network


def load_reference_gpt2(name_or_path):
    return transformers.GPT2LMHeadModel.from_pretrained(name_or_path, attn_implementation="eager").eval()


@torch.no_grad()
def run_reference_model(reference_model, token_ids):
    """Return the output of `reference_model` for one sequence, with attentions and hidden states."""
    return reference_model(torch.tensor([token_ids]), output_attentions=True, output_hidden_states=True)


def assert_matches_reference(trace, reference_model):
    """Assert that `trace` matches a transformers decoder: attention within 1e-4, logits within 1e-3."""
    with torch.no_grad():
        expected = reference_model(torch.tensor([trace.ids]), output_attentions=True, logits_to_keep=1)
    for layer, expected_attention in enumerate(expected.attentions):
        assert_close(trace.attention[layer], expected_attention[0], atol=1e-4, rtol=0)
    assert_close(trace.logits, expected.logits[0, -1], atol=1e-3, rtol=0)


def assert_traces_close(actual, expected):
    """Assert equal token ids, attention within 1e-4 and logits within 1e-3."""
    assert actual.ids == expected.ids
    assert_close(actual.attention, expected.attention, atol=1e-4, rtol=0)
    assert_close(actual.logits, expected.logits, atol=1e-3, rtol=0)


def assert_twins_load_in_transformers(twins_directory):
    """Assert that transformers loads both twins with the same tokenization, outputs and weight tying."""
    text = f"{KOREAN_TEXT} 🐈 Ω"
    for variant in ("tied", "untied"):
        directory = twins_directory / variant
        reference_model = transformers.AutoModelForCausalLM.from_pretrained(
            directory, attn_implementation="eager"
        )
        reference_tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
        trace = gpt2viz.load(directory, "cpu").trace(text)
        assert trace.ids == reference_tokenizer(text).input_ids
        assert trace.words == text.split()
        assert_matches_reference(trace, reference_model.eval())
        is_tied = reference_model.lm_head.weight.equal(reference_model.transformer.wte.weight)
        assert is_tied == (variant == "tied")


def sum_effects(effects):
    blocks = effects.heads.sum() + effects.attention_biases.sum() + effects.mlps.sum()
    return effects.token_embedding + effects.position_embedding + float(blocks) + effects.final_bias


def assert_decompositions_add_up(trace, tolerance=1e-4):
    """Assert that the lens, the worksheet and the direct effects each end on the model's own output."""
    top_prediction = trace.predictions(1).iloc[0]
    last_layer = trace.lens(-1, "token").iloc[-1]
    assert last_layer.id == top_prediction.id
    assert_close(last_layer.probability, top_prediction.probability, atol=tolerance, rtol=0)
    layer, head = (size - 1 for size in trace.attention.shape[:2])
    sheet = trace.worksheet(-2, layer, head, "token")
    assert_close(sheet.weights, trace.attention[layer, head, -2], atol=tolerance, rtol=0)
    assert_close(sheet.output, sheet.heads[head], atol=tolerance, rtol=tolerance)
    logit = float(trace.logits[top_prediction.id])
    assert_close(sum_effects(trace.effects(int(top_prediction.id))), logit, atol=tolerance, rtol=tolerance)
