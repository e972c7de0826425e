"""`Model.score_heads`, against pandas' statistics of separate traces and against transformers."""

import random
import weakref

import numpy as np
import pandas as pd
import pytest
import torch
from torch.testing import assert_close

import gpt2viz
from gpt2viz import InputError
from gpt2viz.experiments.many_sentences import HeadStatistics
from gpt2viz.tracing.text_batches import SORT_WINDOW_SIZE, create_text_batcher
from tests.support.random_checkpoints import save_random_bert, save_random_llama, save_random_t5
from tests.support.references import load_reference_gpt2, run_reference_model
from tests.support.texts import generate_text
from tests.support.user_modules import CHARACTERS, TEXT, LanguageModel, SeparateHeads

TEXTS = [
    *(generate_text(1, seed=seed) for seed in range(6)),
    "the cat and the cat",
    "the cat and the dog",
    "a",
]


def assert_matches_separate_traces(model, texts, **options):
    actual = model.score_heads(iter(texts), examples=2, **options).set_index(["layer", "head"])
    traces = [model.trace(text, **options) for text in texts]
    tables = [trace.heads().set_index(["layer", "head"]) for trace in traces]
    text_indices = {text: index for index, text in enumerate(texts)}
    for name in tables[0]:
        scores = pd.concat([table[name] for table in tables], axis=1, ignore_index=True)  # (head, text)
        np.testing.assert_allclose(actual[name], scores.mean(axis=1), atol=1e-4)
        np.testing.assert_allclose(actual[f"{name}_std"], scores.std(axis=1), atol=1e-4)
        np.testing.assert_array_equal(actual[f"{name}_count"], scores.count(axis=1))
        for head, row in scores[list(text_indices.values())].iterrows():
            examples = actual.loc[head, [f"{name}_example", f"{name}_example_2"]].dropna()
            assert examples.is_unique
            example_scores = [row[text_indices[text]] for text in examples]
            np.testing.assert_allclose(example_scores, row.dropna().nlargest(2), atol=1e-4)


def count_passes(model, texts, monkeypatch):
    adapter = model._runner.adapter
    calls = []
    compute_hidden_states = adapter.compute_hidden_states

    def record_call(token_ids, *arguments, **keywords):
        calls.append(token_ids.numel())
        return compute_hidden_states(token_ids, *arguments, **keywords)

    monkeypatch.setattr(adapter, "compute_hidden_states", record_call)
    model.score_heads(texts)
    return calls


@pytest.mark.parametrize("bos", [False, True])
def test_statistics_match_separate_traces(tiny_model, bos):
    assert_matches_separate_traces(tiny_model, [*TEXTS, TEXTS[0], generate_text(6)], bos=bos)


@pytest.mark.parametrize("seed", range(3))
def test_random_ids_with_common_prefixes_match_transformers(tiny_model, tiny_model_directory, seed):
    random_generator = random.Random(seed)
    id_rows = [random_generator.choices([11, 12, 13], k=random_generator.randint(1, 9)) for _ in range(12)]
    runner = tiny_model._runner
    runs = create_text_batcher(runner).run_batch([runner.tokenize_text(ids) for ids in id_rows])
    reference = load_reference_gpt2(tiny_model_directory)
    for ids, run in zip(id_rows, runs, strict=True):
        expected = torch.cat(run_reference_model(reference, ids).attentions)
        assert_close(run.activations.attention["decoder"].to_dense(), expected, atol=1e-4, rtol=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("save_model", "expected_mode", "options"),
    [
        (save_random_llama, "stack", {}),
        (save_random_bert, "stack", {}),
        (save_random_t5, "none", {}),
        (save_random_t5, "none", {"kind": "encoder"}),
    ],
)
def test_other_families_match_separate_traces(save_model, expected_mode, options, tmp_path):
    save_model(tmp_path)
    model = gpt2viz.load(tmp_path, "cpu")
    assert create_text_batcher(model._runner).mode == expected_mode
    assert_matches_separate_traces(model, TEXTS[-3:-1] if expected_mode == "none" else TEXTS, **options)


def test_network_with_separate_head_modules_matches_separate_traces():
    model = gpt2viz.load(LanguageModel(SeparateHeads), tokenizer=CHARACTERS)
    assert_matches_separate_traces(model, [TEXT[start : start + 6] for start in range(1, 5)])


def test_hook_that_indexes_by_position_sees_each_text_alone(mutable_tiny_model):
    def zero_second_position(module, inputs, output):
        return output.index_fill(1, torch.tensor([1]), 0)

    mutable_tiny_model.network.blocks[0].register_forward_hook(zero_second_position)
    assert_matches_separate_traces(mutable_tiny_model, TEXTS[:4])


def test_short_texts_share_one_pass_and_their_common_prefix(tiny_model, monkeypatch):
    id_rows = [[5, 6, 7, 8], [5, 6, 9, 10], [11, 6, 7]]
    assert count_passes(tiny_model, id_rows, monkeypatch) == [4 + 2 + 3]


@pytest.mark.slow
def test_retained_texts_are_bounded_by_window_and_examples(tiny_model):
    runner = tiny_model._runner
    live_texts = weakref.WeakSet()

    def generate_texts():
        for token_id in range(1000, 1000 + 4 * SORT_WINDOW_SIZE):
            tokens = runner.tokenize_text([token_id, 13])
            live_texts.add(tokens)
            yield tokens

    batcher, statistics = create_text_batcher(runner), HeadStatistics(example_count=1)
    for batch in batcher.create_batches(generate_texts()):
        statistics.add_batch(batcher, batch)
        assert len(live_texts) <= 2 * SORT_WINDOW_SIZE
        assert len(statistics.example_texts) <= statistics.counts.numel()
    assert statistics.text_count == 4 * SORT_WINDOW_SIZE


def test_gpt2_has_published_previous_token_and_induction_heads(gpt2_model):
    texts = ["They sell plum jam, and I buy plum jam.", "The red kite rose, and then the red kite fell."]
    scores = gpt2_model.score_heads(texts).set_index(["layer", "head"])
    assert scores.previous.idxmax() == (4, 11)
    assert scores.induction.idxmax() == (5, 5)


@pytest.mark.parametrize(
    ("texts", "expected_message"),
    [
        ("one text", "texts must be a list"),
        (pd.DataFrame({"text": ["a"]}), "got DataFrame"),
        ([], "texts is empty"),
        (["a", " "], r"texts\[1\]: The text is empty"),
        (pd.Series(["a", None]), r"texts\[1\]: text must be a string"),
        (["a", "b", "a " * 2000], r"texts\[2\]: The text has 2,001 tokens"),
    ],
)
def test_invalid_texts_error_names_cause(tiny_model, texts, expected_message):
    with pytest.raises(InputError, match=expected_message):
        tiny_model.score_heads(texts)
