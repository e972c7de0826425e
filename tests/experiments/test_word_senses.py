"""Cosine similarity of a word's hidden states in two sentences, and the test of two senses."""

import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from torch.testing import assert_close

import gpt2viz
from gpt2viz.analysis.axis import Axis
from gpt2viz.experiments.word_occurrences import find_occurrence, record_occurrence_vectors
from gpt2viz.experiments.word_senses import analyze_senses, compute_word_vectors
from tests.support.random_checkpoints import save_random_bert, save_random_llama, save_random_t5
from tests.support.references import run_reference_model
from tests.support.senses import SENSE_TEXTS
from tests.support.texts import MULTILINGUAL_BERT_ID, generate_text

MONEY_TEXT = "She deposited her money at the bank"
LOAN_TEXT = "He asked for a loan from the bank"
RIVER_TEXT = "They fished from the muddy river bank"
XLM_R_ID = "FacebookAI/xlm-roberta-base"
# Model-written, like the presets. Each has the sense of a preset's first group.
EXTRA_FIRST_SENSE_TEXTS = {
    "bank": [
        "My salary is paid into the bank every month.",
        "A clerk at the bank counted the coins.",
        "After the audit, the central bank cut its rate.",
        "We owe the bank two thousand dollars.",
        "Thieves emptied the vault of a small bank in Ohio.",
        "Your bank will send a new credit card.",
        "For the transfer he needed the name of her bank and branch.",
        "Shares in the investment bank fell sharply.",
        "Nobody could withdraw cash while the bank was closed.",
        "The manager of our local bank approved the overdraft.",
    ],
    "은행": [
        "적금을 깨려고 은행에 전화했다.",
        "주택 담보 대출은 은행 심사가 까다롭다.",
        "점심시간이라 은행 번호표를 뽑고 기다렸다.",
        "중앙 은행이 기준 금리를 내렸다.",
        "카드를 잃어버려서 은행에 신고했다.",
        "송금 수수료가 없는 은행 계좌를 열었다.",
        "언니는 졸업하고 은행에 취직했다.",
        "현금을 은행 금고에 맡겼다.",
        "수표를 바꾸러 가까운 은행을 찾았다.",
        "올해 그 은행의 순이익이 늘었다.",
    ],
}


def test_raw_cosines_match_transformers(gpt2_model, reference_model):
    actual = gpt2_model.compare((MONEY_TEXT + " today.", "bank"), (RIVER_TEXT, "bank"))
    money_states = run_reference_model(reference_model, gpt2_model.trace(MONEY_TEXT).ids).hidden_states
    river_states = run_reference_model(reference_model, gpt2_model.trace(RIVER_TEXT).ids).hidden_states
    expected = [
        float(torch.cosine_similarity(money_state[0, -1], river_state[0, -1], 0))
        for money_state, river_state in zip(money_states, river_states, strict=True)
    ]
    # transformers applies the final LayerNorm to its last hidden state, so that layer is not comparable.
    assert list(actual.cosine[:-1]) == approx(expected[:-1], abs=1e-4)


def test_standardized_cosines_separate_word_senses(gpt2_model):
    different_sense = gpt2_model.compare((MONEY_TEXT + " today.", "bank"), (RIVER_TEXT, "bank"))
    same_sense = gpt2_model.compare((MONEY_TEXT, "bank"), (LOAN_TEXT, "bank"))
    assert different_sense.standardised[8] + 0.1 < same_sense.standardised[8]
    assert different_sense.standardised[11] + 0.1 < different_sense.cosine[11]


@given(
    st.sampled_from(["english", "korean"]), st.integers(0, 99), st.sampled_from(["word", "token"]), st.data()
)
def test_word_vectors_from_cached_run_match_full_forward_pass(tiny_model, language, seed, level, data):
    run = tiny_model.trace(generate_text(2, language, seed))._run
    position = data.draw(st.sampled_from(Axis(run.source, level).positions))
    actual = compute_word_vectors(run.runner, run.source, position, level, run).vectors
    expected = compute_word_vectors(run.runner, run.source, position, level, None).vectors
    assert_close(actual, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("model_id", "korean_p_value", "english_p_value"),
    [
        (None, 0.80, 0.002),
        pytest.param(MULTILINGUAL_BERT_ID, 0.90, 0.013, marks=pytest.mark.download),
        pytest.param(XLM_R_ID, 0.017, 0.004, marks=pytest.mark.download),
    ],
    ids=["gpt2", "multilingual-bert", "xlm-r"],
)
def test_presets_give_the_reference_verdicts(request, model_id, korean_p_value, english_p_value):
    """The p-values were measured with transformers. The page and the manual state these verdicts."""
    model = gpt2viz.load(model_id, "cpu") if model_id else request.getfixturevalue("gpt2_model")
    for word, expected in (("은행", korean_p_value), ("bank", english_p_value)):
        comparison = model.compare_senses(word, *SENSE_TEXTS[word])
        assert comparison.p_value == approx(expected, rel=0.02, abs=0.003)
        assert comparison.is_separated == (expected <= 0.05)


@pytest.mark.parametrize(
    ("model_id", "word"),
    [
        (None, "bank"),
        pytest.param(None, "은행", marks=pytest.mark.slow),
        pytest.param(XLM_R_ID, "은행", marks=pytest.mark.download),
    ],
)
def test_random_splits_of_one_sense_are_rarely_separated(request, model_id, word):
    runner = (gpt2viz.load(model_id, "cpu") if model_id else request.getfixturevalue("gpt2_model"))._runner
    texts = SENSE_TEXTS[word][0] + EXTRA_FIRST_SENSE_TEXTS[word]
    occurrences = [find_occurrence(runner.tokenize_text(text), word) for text in texts]
    vectors = record_occurrence_vectors(runner, occurrences)
    random_generator = random.Random(0)
    comparisons = [analyze_senses(runner, word, random_generator.sample(vectors, 12), 6) for _ in range(200)]
    assert sum(comparison.is_separated for comparison in comparisons) <= 20


def test_gaps_match_transformers(gpt2_model, reference_model, gpt2_tokenizer):
    first_texts, second_texts = (texts[:4] for texts in SENSE_TEXTS["bank"])
    vectors = []
    for text in first_texts + second_texts:
        encoding = gpt2_tokenizer.encode(text)
        states = run_reference_model(reference_model, encoding.ids).hidden_states[
            :-1
        ]  # the last is normalized
        vectors.append(torch.cat(states)[:, encoding.char_to_token(text.index("bank"))])
    vectors = torch.stack(vectors)
    vectors = (vectors - vectors.mean(0)) / vectors.std(0)
    cosines = torch.cosine_similarity(vectors[:, None], vectors, dim=-1)
    within = (cosines[:4, :4].sum((0, 1)) + cosines[4:, 4:].sum((0, 1)) - 8) / 24
    between = cosines[:4, 4:].mean((0, 1))

    layers = gpt2_model.compare_senses("bank", first_texts, second_texts).layers[:-1]
    assert list(layers.layer) == list(range(12))
    assert list(layers.within) == approx(within.tolist(), abs=1e-3)
    assert list(layers.gap) == approx((within - between).tolist(), abs=1e-3)


def test_difference_of_spelling_is_not_reported_as_a_sense(gpt2_model):
    texts = SENSE_TEXTS["bank"][0] + EXTRA_FIRST_SENSE_TEXTS["bank"][:6]
    comparison = gpt2_model.compare_senses(
        "bank", texts[:6], [text.replace("bank", "Bank") for text in texts[6:]]
    )
    assert comparison.test.is_control_decisive
    assert not comparison.is_separated


def test_too_few_texts_give_similarities_and_no_verdict(tiny_model):
    comparison = tiny_model.compare_senses("bank", [MONEY_TEXT], [RIVER_TEXT])
    expected = tiny_model.compare((MONEY_TEXT, "bank"), (RIVER_TEXT, "bank")).standardised
    assert list(comparison.layers["between"]) == approx(list(expected), abs=1e-4)
    assert (comparison.p_value, comparison.is_separated) == (None, None)
    first_texts, second_texts = SENSE_TEXTS["bank"]
    assert tiny_model.compare_senses("bank", first_texts[:3], second_texts).p_value is None


@pytest.mark.parametrize(
    ("text", "word", "expected_prefix", "expected_text"),
    [
        ("The banker left the Bank.", "bank", "The banker left the", " Bank"),
        ("A sandbank and two banks", "bank", "A sandbank and two", " banks"),
        ("시중 은행에 갔다", "은행", "시중", " 은행"),
        ("시중은행에 갔다", "은행", "시중", "은행"),
        ("pay (a+b) now", "a+b", "pay (", "a+b"),
    ],
)
def test_occurrence_has_only_the_tokens_of_the_word(
    tiny_model, gpt2_tokenizer, text, word, expected_prefix, expected_text
):
    tokens, token_range = find_occurrence(tiny_model._runner.tokenize_text(text), word)
    assert gpt2_tokenizer.decode(tokens.ids[: token_range.start]) == expected_prefix
    assert gpt2_tokenizer.decode(tokens.ids[token_range.start : token_range.stop]) == expected_text


@pytest.mark.parametrize(
    "save_checkpoint",
    [
        None,
        save_random_bert,
        *(pytest.param(save, marks=pytest.mark.slow) for save in (save_random_t5, save_random_llama)),
    ],
)
def test_vectors_of_many_texts_match_one_pass_for_each(tiny_model, tmp_path, save_checkpoint):
    if save_checkpoint:
        save_checkpoint(tmp_path)
    model = gpt2viz.load(tmp_path, "cpu") if save_checkpoint else tiny_model
    texts = [f"{generate_text(1 + seed % 3, seed=seed)} drink {generate_text(1)}" for seed in range(24)]
    occurrences = [find_occurrence(model._runner.tokenize_text(text), "drink") for text in texts]
    yield_calls = []
    actual = record_occurrence_vectors(model._runner, occurrences, lambda: yield_calls.append(None))
    assert yield_calls
    for text, vectors in zip(texts, actual, strict=True):
        run = model.trace(text)._run
        expected = compute_word_vectors(run.runner, run.source, "drink", run=run).vectors
        assert_close(vectors, expected, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ", [MONEY_TEXT], [RIVER_TEXT]), "word must be a string of 1 to 50 characters"),
        ((None, [MONEY_TEXT], [RIVER_TEXT]), "word must be a string"),
        (("bank", MONEY_TEXT, [RIVER_TEXT]), "first_texts must be a list of strings"),
        (("bank", [MONEY_TEXT], []), "second_texts must have 1 to 200 texts, got 0"),
        (("bank", [MONEY_TEXT] * 201, [RIVER_TEXT]), "first_texts must have 1 to 200 texts, got 201"),
        (
            ("bank", [MONEY_TEXT], [RIVER_TEXT, "A shore"]),
            r"second_texts\[1\] does not contain the word 'bank'",
        ),
        (("bank", [MONEY_TEXT, ""], [RIVER_TEXT]), r"first_texts\[1\]: The text is empty"),
        (("bank", [MONEY_TEXT, [1, 2]], [RIVER_TEXT]), r"first_texts\[1\]"),
        (("bank", [MONEY_TEXT], [MONEY_TEXT]), "occurs twice"),
    ],
)
def test_invalid_arguments_are_named(tiny_model, arguments, message):
    with pytest.raises(gpt2viz.InputError, match=message):
        tiny_model.compare_senses(*arguments)
