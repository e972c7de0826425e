"""Argument validation and result isolation in the public API."""

import pytest

import gpt2viz
from gpt2viz import InputError
from tests.support.texts import IOI_TEXT


@pytest.mark.parametrize(
    ("call_method", "message_pattern"),
    [
        (lambda trace: trace.table("go"), "positions 0, 1, 2"),
        (lambda trace: trace.table("stop"), "its words are: go, go, go"),
        (lambda trace: trace.table(3), "between 0 and 2, got 3"),
        (lambda trace: trace.table(0, layer=2), "layer must be between 0 and 1"),
        (lambda trace: trace.table(0, head=-1), "head must be between 0 and 2"),
        (lambda trace: trace.table(0, level="letter"), "word, token"),
        (lambda trace: trace.table(0, measure="size"), "weight, value-norm, rollout"),
        (lambda trace: trace.heatmap(head=3), "head must be between 0 and 2"),
        (lambda trace: trace.predictions(0), "at least 1"),
        (lambda trace: trace.predictions(temperature=0), "above 0"),
        (lambda trace: trace.heads("two words"), "2 tokens"),
        (lambda trace: trace.generate(400), "context length of .* is 320"),
        (lambda trace: trace.generate(1, 1.0, top_p=0), "top_p"),
        (lambda trace: trace.generate(1, 1.0, top_k=2.5), "top_k must be an integer of at least 1, got 2.5"),
        (lambda trace: trace.generate(1, 1.0, seed=0.5), "seed must be an integer"),
        (lambda trace: trace.generate(1, "hot"), "temperature.* got 'hot'"),
        (lambda trace: trace.generate(1.5), "n must be an integer"),
        (lambda trace: trace.predictions(temperature=None), "temperature.* got None"),
        (lambda trace: trace.html(layers=1), "layers must be a list"),
        (lambda trace: trace.save(None), "path must be a string or a path"),
    ],
)
def test_invalid_argument_error_states_valid_values(tiny_model, call_method, message_pattern):
    trace = tiny_model.trace("go go go")
    with pytest.raises(InputError, match=message_pattern):
        call_method(trace)


@pytest.mark.parametrize(
    ("call_method", "message_pattern"),
    [
        (lambda model: model.trace("a", append=5), "append must be a list"),
        (lambda model: model.trace("a", ablate=(1, 2)), r"list of \(layer, head\) pairs"),
        (lambda model: model.trace("a", reuse="a"), "reuse must be a Trace"),
        (lambda model: model.untied(seed="x"), "seed must be an integer"),
        (lambda model: model.compare("a bank", "bank"), r"first must be a \(text, query\) pair"),
    ],
)
def test_invalid_model_argument_is_named(tiny_model, call_method, message_pattern):
    with pytest.raises(InputError, match=message_pattern):
        call_method(tiny_model)


@pytest.mark.parametrize("filename", ["x.png", "x.SVG", "x.csv", "x.pdf", "x.html.gz"])
def test_save_rejects_suffix_of_other_file_type(tiny_model, tmp_path, filename):
    with pytest.raises(InputError, match=r"must end in \.html"):
        tiny_model.trace("a").save(tmp_path / filename)
    assert not any(tmp_path.iterdir())


def test_input_error_joins_message_lines_with_spaces():
    assert str(InputError("first\nsecond\r\nthird\n")) == "first second third"


def test_load_error_for_unknown_name_lists_presets():
    with pytest.raises(InputError, match=r"'gpt-two'.*distilgpt2"):
        gpt2viz.load("gpt-two", "cpu")


def test_load_rejects_unknown_device():
    with pytest.raises(InputError, match="try cpu"):
        gpt2viz.load(device="toaster")


def test_mutating_logits_does_not_affect_later_results(tiny_model):
    mutated_trace = tiny_model.trace(IOI_TEXT)
    original_trace = tiny_model.trace(IOI_TEXT)
    mutated_trace.logits.neg_()
    assert mutated_trace.predictions().equals(original_trace.predictions())
    assert mutated_trace.generate(1).ids == original_trace.generate(1).ids
