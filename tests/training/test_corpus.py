"""Parsing, splitting and validating a training corpus."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpt2viz import InputError
from gpt2viz.training.corpus import parse_corpus
from tests.support.texts import generate_corpus, generate_text


def generate_csv_corpus():
    """Return a header and 300 rows. Each answer occurs in three consecutive rows."""
    lines = ["Q,A,label\n"]
    for index in range(300):
        question = generate_text(1, seed=index)
        answer = generate_text(1, seed=index // 3)
        lines.append(f'{question},"{answer}, yes",{index % 3}\n')
    return "".join(lines)


TEXT_CORPUS = generate_corpus("korean")
CSV_CORPUS = generate_csv_corpus()


@given(st.booleans(), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["NFC", "NFD"]), st.booleans())
def test_parsing_ignores_bom_line_endings_and_normalization_form(has_bom, line_ending, unicode_form, is_csv):
    text, filename = (CSV_CORPUS, "a.csv") if is_csv else (TEXT_CORPUS, "a.txt")
    converted_text = unicodedata.normalize(unicode_form, text).replace("\n", line_ending)
    content = converted_text.encode("utf-8-sig" if has_bom else "utf-8")
    assert parse_corpus(content, filename) == parse_corpus(text.encode(), filename)


def test_csv_split_groups_rows_by_answer_and_omits_label_column():
    corpus = parse_corpus(CSV_CORPUS.encode(), "a.csv")
    assert corpus.columns == ["Q", "A"]
    assert len(corpus.train + corpus.validation) == 300
    training_answers = {document.split("\n")[1] for document in corpus.train}
    validation_answers = {document.split("\n")[1] for document in corpus.validation}
    assert validation_answers
    assert not training_answers & validation_answers


def test_csv_title_rows_before_header_are_skipped():
    corpus = parse_corpus(f"Our chats,,\n,,\n{CSV_CORPUS}".encode(), "a.csv")
    assert corpus.columns == ["Q", "A"]
    assert corpus.train == parse_corpus(CSV_CORPUS.encode(), "a.csv").train


@pytest.mark.parametrize(
    ("content", "filename", "message_pattern"),
    [
        pytest.param(b"short", "a.txt", "too small .* 5 characters", id="too-short"),
        pytest.param(TEXT_CORPUS.encode("cp949"), "a.txt", "not UTF-8", id="cp949"),
        pytest.param(TEXT_CORPUS.encode("utf-16"), "a.txt", "not UTF-8", id="utf-16"),
        pytest.param(CSV_CORPUS.encode("utf-16-le"), "a.csv", "not UTF-8", id="utf-16-le"),
        pytest.param(b"a,b\n1,2,3\n", "a.csv", "line 2: 3 cells", id="extra-cell"),
        pytest.param(b"a,b\n1,2\n", "a.csv", "No column", id="no-text-column"),
    ],
)
def test_parsing_rejects_invalid_corpus(content, filename, message_pattern):
    with pytest.raises(InputError, match=message_pattern):
        parse_corpus(content, filename)
