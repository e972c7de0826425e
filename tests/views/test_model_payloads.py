"""The Model tab's payloads, against transformers."""

from typing import get_args

import pytest
import torch
from torch.testing import assert_close

import gpt2viz
from gpt2viz.tracing.lm_head import replace_lm_head
from gpt2viz.views.context import ViewContext
from gpt2viz.views.fields.model import Stage
from gpt2viz.views.payloads.model import MODEL_PAYLOAD_BUILDERS
from gpt2viz.views.payloads.model.overview import MAX_ROWS
from gpt2viz.views.serialization import to_json
from gpt2viz.views.state import ViewState
from tests.adapters.test_model_types import create_network
from tests.support.paths import REPOSITORY_ROOT
from tests.support.references import create_random_gpt2
from tests.support.stage_reference import record_reference_blocks, select_token_vectors
from tests.support.texts import JOHN_TOKEN_ID, MARY_TOKEN_ID, generate_text_of_length
from tests.support.user_modules import CHARACTERS, TEXT


def build_payload(trace, name, yield_control=None, **state):
    context = ViewContext(ViewState(**state), trace._run, replace_lm_head, yield_control=yield_control)
    return MODEL_PAYLOAD_BUILDERS[f"model_{name}"](context)


def get_vectors(payload):
    return {name: vector["values"] for name, vector in payload["vectors"].items()}


@pytest.mark.parametrize("position", [0, 5, 13])
def test_block_vectors_match_transformers_and_add_up(ioi_trace, reference_model, position):
    _, blocks = record_reference_blocks(reference_model, ioi_trace.ids)
    vectors = get_vectors(build_payload(ioi_trace, "input", level="token", query=position))
    residual = vectors["token_embedding"] + vectors["position_embedding"]
    for layer, block in enumerate(blocks):
        payload = build_payload(ioi_trace, "block", level="token", query=position, layer=layer, head=7)
        vectors = get_vectors(payload)
        assert_close(vectors, select_token_vectors(block, position, 7, 12), atol=1e-3, rtol=1e-4)
        assert_close(vectors["residual_input"], residual)
        residual = residual + vectors["attention_output"] + vectors["mlp_output"]
        assert_close(vectors["residual_output"], residual)
        normalized = payload["vectors"]["attention_normalized"]
        assert (normalized["mean"], normalized["deviation"]) == pytest.approx((0, 1), abs=1e-3)


@torch.no_grad()
def test_lens_grid_matches_transformers_across_chunks(tiny_model, gpt2_tokenizer):
    trace = tiny_model.trace(generate_text_of_length(gpt2_tokenizer, 300, "korean"))
    reference = create_random_gpt2()
    _, blocks = record_reference_blocks(reference, trace.ids)
    word_indices = trace._run.source.words.word_indices
    lens = build_payload(trace, "lens", temperature=0.5)
    assert lens["positions"] == list(range(len(trace.words)))[-MAX_ROWS:]
    for position, guesses in zip(lens["positions"], lens["guesses"], strict=True):
        token = max(index for index, word in enumerate(word_indices) if word == position)
        for block, guess in zip(blocks, guesses, strict=True):
            logits = reference.lm_head(reference.transformer.ln_f(block["residual_output"][token]))
            assert guess.id == logits.argmax()
            assert guess.probability == pytest.approx(float((logits / 0.5).softmax(-1).max()), abs=1e-4)


@pytest.mark.parametrize(
    ("state", "expected_id", "expected_count"),
    [
        ({}, MARY_TOKEN_ID, 1),
        ({"follow_id": 10**6}, MARY_TOKEN_ID, 1),
        ({"follow": "John"}, JOHN_TOKEN_ID, 1),
        ({"follow": "␣John"}, JOHN_TOKEN_ID, 1),
        ({"follow": "John Smith"}, JOHN_TOKEN_ID, 2),
        ({"follow": "John", "follow_id": 11}, 11, 1),
    ],
)
def test_followed_token_is_resolved(ioi_trace, state, expected_id, expected_count):
    follow = build_payload(ioi_trace, "follow", **state)
    assert (follow["id"], follow["typed_token_count"]) == (expected_id, expected_count)


def test_long_text_yields_and_lists_reached_rows(tiny_model, gpt2_tokenizer):
    trace = tiny_model.trace(generate_text_of_length(gpt2_tokenizer, 300))
    yields = []
    flow = build_payload(trace, "flow", lambda: yields.append(None), level="token", flow_threshold=0.04)
    reached = set(trace.compute_flow(level="token").source)
    rows = set(flow["positions"]["decoder"])
    assert len(yields) >= 3
    assert 299 in rows
    assert len(rows) <= MAX_ROWS
    assert len(reached - rows) == flow["omitted_count"]
    assert {edge["source"] for edge in flow["edges"]} <= reached & rows


def test_every_stage_highlights_lines_of_its_source_file(ioi_trace):
    excerpts = build_payload(ioi_trace, "source")
    assert excerpts.keys() == set(get_args(Stage)) - {"cross_attention"}
    for stage, excerpt in excerpts.items():
        source = (REPOSITORY_ROOT / excerpt["path"]).read_text("utf-8")
        assert all(line.strip() in source for line, _ in excerpt["lines"]), stage
        assert any(is_highlighted for _, is_highlighted in excerpt["lines"]), stage


def test_encoder_decoder_edges_are_mean_attention_weights():
    trace = gpt2viz.load("dates", "cpu").trace("4 May 2027")
    flow = build_payload(trace, "flow", level="token", query=3)
    assert flow["positions"] == {
        "encoder": list(range(len(trace.key_tokens))),
        "decoder": list(range(len(trace.tokens))),
    }
    expected = trace.attention[0, :, 3].mean(0).topk(3)
    edges = [edge for edge in flow["edges"] if (edge["attention_type"], edge["layer"]) == ("cross", 0)]
    assert [edge["source"] for edge in edges] == expected.indices.tolist()
    assert [edge["share"] for edge in edges] == pytest.approx(expected.values.tolist())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model_type", "task", "expected_measure"),
    [
        ("llama", "ForCausalLM", "flow"),
        ("gpt_neox", "ForCausalLM", "flow"),
        ("gemma2", "ForCausalLM", "attention"),
        ("bert", "ForMaskedLM", "attention"),
        ("bert", "ForSequenceClassification", "attention"),
        ("bert", "", "attention"),
        ("bart", "ForSeq2SeqLM", "attention"),
    ],
)
def test_other_families_get_what_their_hook_points_allow(model_type, task, expected_measure):
    network = create_network(model_type, task)
    trace = gpt2viz.load(network, tokenizer=CHARACTERS).trace(TEXT)
    names = [name.removeprefix("model_") for name in MODEL_PAYLOAD_BUILDERS]
    payloads = {name: build_payload(trace, name, level="token", layer=1) for name in names}
    to_json(payloads)
    assert payloads["flow"]["measure"] == expected_measure
    assert payloads["source"] == {}
    if task:
        assert payloads["output"]["predictions"][0].id == trace.predictions(1, -1).id[0]
    vectors = get_vectors(payloads["block"])
    assert ("attention_sum" in vectors) == (expected_measure == "flow")
    if expected_measure == "flow":
        assert_close(vectors["attention_sum"] + vectors["mlp_output"], vectors["residual_output"])


@pytest.mark.slow
def test_untying_changes_predictions_and_copy_does_not(ioi_trace):
    tied, copied, fresh = (
        build_payload(ioi_trace, "output", **state)["predictions"][0]
        for state in ({}, {"tying": "untied", "untied": "copy"}, {"tying": "untied"})
    )
    assert (tied.id, tied.probability) == (MARY_TOKEN_ID, pytest.approx(0.4460, abs=1e-4))
    assert copied == tied
    assert fresh.id != tied.id
