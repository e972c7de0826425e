"""`AttentionView` without a browser."""

import json

import gradio as gr
import pytest

from gpt2viz import AttentionView, InputError
from tests.support.paths import REPOSITORY_ROOT
from tests.support.texts import KOREAN_TEXT, generate_text

# 24 tokens and 24 words: the largest update for that length, since it has both levels.
ENGLISH_TEXT = (
    "When the old man saw that his small boat had gone out to sea he ran down the long road to call for help"
)


@pytest.mark.parametrize("text", [KOREAN_TEXT, ENGLISH_TEXT], ids=["korean", "english"])
def test_update_for_24_tokens_is_under_500_kilobytes(gpt2_model, text):
    trace = gpt2_model.trace(text)
    assert len(trace.ids) == 24
    assert len(json.dumps(AttentionView().postprocess(trace))) < 500_000


def test_long_text_needs_fewer_layers(gpt2_model):
    trace = gpt2_model.trace(generate_text(24))
    with pytest.raises(gr.Error, match=r"layers=\[\.\.\.\]"):
        AttentionView().postprocess(trace)
    view = AttentionView(layers=[3], panels=["sentence"])
    assert view.preprocess(view.postprocess(trace)) is trace


def test_unknown_trace_id_is_rejected():
    with pytest.raises(gr.Error, match="no longer holds"):
        AttentionView().preprocess({"trace_id": "unknown", "data": ""})


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"panels": []}, "must not be empty"),
        ({"panels": "table"}, "a list of panel names"),
        ({"panels": ["lens"]}, "one of sentence, heads, heatmap, table, predictions"),
        ({"layer": -1}, "layer must be an integer of at least 0"),
        ({"level": "letter"}, "level must be one of word, token"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, expected_message):
    with pytest.raises(InputError, match=expected_message):
        AttentionView(**arguments)


def test_import_writes_no_stub_into_package():
    assert issubclass(AttentionView, gr.HTML)
    assert list((REPOSITORY_ROOT / "gpt2viz").rglob("*.pyi")) == []
