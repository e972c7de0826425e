"""Normalization and validation of input text."""

import unicodedata

import pytest

from gpt2viz import InputError
from tests.support.references import assert_traces_close


@pytest.mark.parametrize(
    ("raw_text", "normalized_text"),
    [("first\r\nsecond", "first\nsecond"), (unicodedata.normalize("NFD", "간다"), "간다")],
    ids=["crlf", "nfd"],
)
def test_equivalent_texts_produce_equal_traces(tiny_model, raw_text, normalized_text):
    actual = tiny_model.trace(raw_text)
    expected = tiny_model.trace(normalized_text)
    assert_traces_close(actual, expected)
    assert actual.tokens == expected.tokens


@pytest.mark.parametrize(
    ("text", "message_pattern"),
    [
        pytest.param("", "empty", id="empty"),
        pytest.param(" \n ", "empty", id="whitespace"),
        pytest.param("가" * 1100, "3,300 tokens; the context length of .* is 1,024", id="token-limit"),
        pytest.param("a" * 20_001, "20,001 characters; the limit is 20,000", id="character-limit"),
        pytest.param("a\ud800", "Character 2", id="lone-surrogate"),
        pytest.param(b"bytes", "must be a string", id="bytes"),
    ],
)
def test_trace_rejects_invalid_text(gpt2_model, text, message_pattern):
    with pytest.raises(InputError, match=message_pattern):
        gpt2_model.trace(text)
