"""Weight tables and their measures. Literal expected values were computed with transformers."""

import csv
import io

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from torch.testing import assert_close

from gpt2viz import InputError
from gpt2viz.analysis.weight_table import format_csv
from tests.support.references import run_reference_model
from tests.support.texts import ANIMAL_TEXT, KOREAN_TEXT, generate_text


def get_weight_tensor(table):
    return torch.tensor(table.weight.tolist())


def get_word_index(text, end_offset):
    """Return the word index of the token that ends at `end_offset`. Whitespace belongs to the next word."""
    prefix = text[:end_offset]
    word_count = len(prefix.split())
    return word_count if prefix[-1].isspace() else word_count - 1


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"layer": 0, "head": 11}, [0.2503, 0.2278, 0.3942, 0.1277]),
        ({}, [0.6089, 0.0588, 0.1184, 0.2139]),
        ({"layer": 0, "head": 11, "drop_first": True}, [0.188, 0.247, 0.428, 0.138]),
    ],
)
def test_korean_word_weights_match_reference_values(gpt2_model, arguments, expected):
    table = gpt2_model.trace(KOREAN_TEXT).table("간다", **arguments)
    assert list(table.columns) == ["position", "token", "weight", "note"]
    assert list(table.weight) == approx(expected, abs=6e-4)


def test_pronoun_attends_to_antecedent(gpt2_model):
    table = gpt2_model.trace(ANIMAL_TEXT).table("it", 4, 3).set_index("token")
    assert table.weight["animal"] == approx(0.8461, abs=1e-4)
    assert table.note["tired"] == "later, so masked"


def test_notes_describe_positions_and_duplicates(tiny_model):
    assert list(tiny_model.trace("x a b c a").table().note) == [
        "the first token",
        "an earlier copy",
        "follows an earlier copy",
        "the previous word",
        "itself",
    ]


@given(st.integers(1, 6), st.sampled_from(["english", "korean"]), st.booleans(), st.sampled_from([None, 1]))
def test_word_weights_sum_keys_and_average_queries(
    tiny_model, gpt2_tokenizer, sentence_count, language, drop_first, head
):
    text = generate_text(sentence_count, language)[:100].strip()
    trace = tiny_model.trace(text)
    start_index = int(drop_first)
    offsets = gpt2_tokenizer.encode(text).offsets[start_index:]
    word_indices = torch.tensor([get_word_index(text, end_offset) for _, end_offset in offsets])

    weights = trace.attention[1, :, start_index:, start_index:]
    weights = weights / weights.sum(-1, keepdim=True)
    weights = weights.mean(0) if head is None else weights[head]
    query_rows = weights[word_indices == word_indices[-1]]
    expected = [query_rows[:, word_indices == index].sum(1).mean() for index in word_indices.unique()]

    actual = get_weight_tensor(trace.table(-1, 1, head, drop_first=drop_first))
    assert_close(actual, torch.stack(expected), atol=1e-5, rtol=0)


def test_single_token_has_weight_one_and_rejects_drop_first(tiny_model):
    assert list(tiny_model.trace("a").table().weight) == [1]
    with pytest.raises(InputError, match="one token"):
        tiny_model.trace("a").table(drop_first=True)


def test_value_norm_matches_kobayashi_definition(ioi_trace, reference_model):
    layer, head, head_size = 9, 6, 64
    block = reference_model.transformer.h[layer]
    reference_output = run_reference_model(reference_model, ioi_trace.ids)
    with torch.no_grad():
        qkv = block.attn.c_attn(block.ln_1(reference_output.hidden_states[layer][0]))
        values = qkv.view(-1, 3, 12, head_size)[:, 2, head]
        output_projection = block.attn.c_proj.weight[head * head_size : (head + 1) * head_size]
        weights = reference_output.attentions[layer][0, head, -1, :, None]
        contributions = weights * values @ output_projection
    actual = get_weight_tensor(ioi_trace.table(-1, layer, head, "token", measure="value-norm"))
    assert_close(actual, contributions.norm(dim=1), atol=1e-3, rtol=0)


def test_rollout_matches_abnar_zuidema_definition(ioi_trace):
    identity = torch.eye(14)
    rollout = identity
    for layer_attention in ioi_trace.attention[:6]:
        rollout = (layer_attention.mean(0) + identity) / 2 @ rollout
    actual = get_weight_tensor(ioi_trace.table(8, 5, level="token", measure="rollout"))
    assert_close(actual, rollout[8], atol=1e-5, rtol=0)


def test_spreadsheet_csv_has_bom_and_escapes_formulas(tiny_model):
    csv_text = format_csv(
        tiny_model.trace('=1+1 @x -2 +3 2027-01-04 간다 a,"b').table(), for_spreadsheet=True
    )
    assert csv_text.startswith("\ufeff")
    rows = csv.DictReader(io.StringIO(csv_text.removeprefix("\ufeff")))
    assert [row["token"] for row in rows] == ["'=1+1", "'@x", "'-2", "'+3", "'2027-01-04", "간다", 'a,"b']
