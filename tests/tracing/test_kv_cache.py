"""Reuse of a previous run's keys and values, in single and batched runs."""

from typing import NamedTuple

import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from gpt2viz import Trace
from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.analysis.thumbnails import compute_thumbnails
from tests.support.references import assert_traces_close
from tests.support.texts import IOI_TEXT, KOREAN_TEXT, generate_text


class Edit(NamedTuple):
    """A text edit, and the options for the trace that follows it."""

    relative_position: float
    deletion_length: int
    inserted_text: str
    ablated_heads: tuple[tuple[int, int], ...]
    bos: bool


EDIT_STRATEGY = st.builds(
    Edit,
    relative_position=st.one_of(st.just(1.0), st.floats(0, 1)),
    deletion_length=st.integers(0, 12),
    inserted_text=st.one_of(
        st.text("ab 간다🐈\n.", max_size=4),
        st.integers(1, 7).map(lambda sentence_count: " " + generate_text(sentence_count)),
    ),
    ablated_heads=st.sampled_from([(), (), (), ((0, 1),), ((0, 0), (1, 2))]),
    bos=st.sampled_from([False, False, True]),
)


def apply_edit(text, edit, max_length=500):
    end_index = int(edit.relative_position * len(text))
    start_index = max(0, end_index - edit.deletion_length)
    edited_text = (text[:start_index] + edit.inserted_text + text[end_index:])[:max_length]
    return edited_text if edited_text.strip() else "a"


def get_token_thumbnails(trace):
    return compute_thumbnails(AttentionMatrix(trace._run, "decoder", "token"))


def assert_incremental_traces_match_full_traces(model, text, edits, max_length):
    trace = model.trace(text)
    for edit in edits:
        text = apply_edit(text, edit, max_length)
        trace = model.trace(text, ablate=edit.ablated_heads, bos=edit.bos, reuse=trace)
        expected = model.trace(text, ablate=edit.ablated_heads, bos=edit.bos)
        assert_traces_close(trace, expected)
        assert_close(get_token_thumbnails(trace), get_token_thumbnails(expected), atol=1e-4, rtol=0)


@given(st.lists(EDIT_STRATEGY, min_size=1, max_size=8))
def test_incremental_traces_match_full_traces(tiny_model, edits):
    assert_incremental_traces_match_full_traces(tiny_model, generate_text(5), edits, max_length=500)


@settings(max_examples=5)
@given(st.lists(EDIT_STRATEGY, min_size=3, max_size=5))
def test_incremental_traces_match_full_traces_with_pretrained_weights(gpt2_model, edits):
    assert_incremental_traces_match_full_traces(gpt2_model, KOREAN_TEXT, edits, max_length=120)


def test_reuse_computes_only_new_tokens(tiny_model):
    previous_trace = tiny_model.trace(generate_text(10))
    token_counts = []

    def record_token_count(_module, inputs, _output):
        token_counts.append(inputs[0].shape[1])

    with tiny_model._runner.adapter.module.blocks[0].register_forward_hook(record_token_count):
        tiny_model.trace(generate_text(10) + " And then", reuse=previous_trace)
        tiny_model.trace(generate_text(9), reuse=previous_trace)
    assert token_counts == [2]


def test_reuse_ignores_trace_from_different_model(tiny_model, gpt2_model):
    actual = gpt2_model.trace(IOI_TEXT, reuse=tiny_model.trace(IOI_TEXT))
    assert_traces_close(actual, gpt2_model.trace(IOI_TEXT))


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans(), EDIT_STRATEGY), min_size=1, max_size=5))
def test_batched_runs_match_individual_runs(tiny_model, cases):
    runner = tiny_model._runner
    texts = []
    batch = []
    for seed, (sentence_count, has_previous_run, edit) in enumerate(cases):
        original_text = generate_text(sentence_count, seed=seed)
        previous_run = None
        if has_previous_run:
            previous_run = tiny_model.trace(original_text, ablate=edit.ablated_heads)._run
        text = apply_edit(original_text, edit)
        texts.append(text)
        batch.append((runner.tokenize_text(text), previous_run))

    for run, text in zip(runner.run_batch(batch), texts, strict=True):
        actual = Trace(run)
        expected = tiny_model.trace(text)
        assert_traces_close(actual, expected)
        assert_close(actual.generate(2).attention, expected.generate(2).attention, atol=1e-4, rtol=0)


def test_trace_from_before_the_network_was_read_is_reused_correctly(mutable_tiny_model):
    previous_trace = mutable_tiny_model.trace(generate_text(3))
    network = mutable_tiny_model.network
    for text in (generate_text(3) + " And", generate_text(2)):
        trace = mutable_tiny_model.trace(text, reuse=previous_trace)
        assert_close(trace.logits, network(torch.tensor([trace.ids]))[0][0, -1].detach(), atol=1e-4, rtol=0)
