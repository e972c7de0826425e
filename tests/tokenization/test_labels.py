"""Token labels and word segmentation."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.texts import KOREAN_TEXT

NONBLANK_TEXT_STRATEGY = st.one_of(
    st.text(max_size=30), st.text("가힣 é\u200d\u0301🐈\t\nxy中", max_size=20)
).filter(str.strip)
# Ids 94 to 255 are single-byte tokens, most of which are not valid UTF-8 on their own.
TOKEN_ID_STRATEGY = st.one_of(st.integers(94, 255), st.integers(0, 50256))


def test_hangul_byte_labels_contain_character_and_index(tiny_model):
    trace = tiny_model.trace(KOREAN_TEXT)
    assert trace.words == ["나는", "오늘", "SSAFY에", "간다"]
    assert len(trace.tokens) == 24
    assert trace.tokens[:3] == ["나 1/3", "나 2/3", "나 3/3"]


def test_emoji_token_labels_contain_the_emoji(tiny_model):
    trace = tiny_model.trace("고양이 🐈 좋아")
    assert trace.words == ["고양이", "🐈", "좋아"]
    assert all(set(label) & set("고양이🐈좋아") or label == "␣" for label in trace.tokens)


@given(NONBLANK_TEXT_STRATEGY)
def test_labels_are_nonblank_and_printable(tiny_model, gpt2_tokenizer, text):
    trace = tiny_model.trace(text)
    normalized_text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    assert trace.ids == gpt2_tokenizer.encode(normalized_text).ids
    assert len(trace.words) == len(normalized_text.split())
    for label in trace.tokens + trace.words:
        assert label.strip()
        for character in label:
            assert character in normalized_text or character.isascii() or character in "␣↵⇥⟨⟩◌"
            assert unicodedata.category(character) != "Cc"


@given(st.lists(TOKEN_ID_STRATEGY, min_size=1, max_size=6))
def test_appended_ids_are_preserved_and_labeled(tiny_model, gpt2_tokenizer, token_ids):
    trace = tiny_model.trace("a", append=token_ids)
    assert trace.ids[1:] == token_ids
    assert len(trace.tokens) == len(token_ids) + 1
    assert all(label.strip() for label in trace.tokens + trace.words)
    multibyte_ids = [token_id for token_id in token_ids if token_id > 255]
    decoded_tokens = [gpt2_tokenizer.decode([token_id], False) for token_id in multibyte_ids]
    if "�" not in "".join(decoded_tokens):
        assert not set("".join(trace.tokens)) & set("�Ġ")
    assert trace.table().weight.sum() == pytest.approx(1, abs=1e-5)


def test_partial_character_label_contains_bytes_and_example_completion(tiny_model, gpt2_tokenizer):
    assert tiny_model.trace("a", append=[gpt2_tokenizer.token_to_id("ìĿ")]).tokens[1] == "EC 9D (이…)"
    assert tiny_model.trace("a", append=gpt2_tokenizer.encode("간").ids).words == ["a간"]


def test_whitespace_is_visible_in_tokens_and_omitted_from_words(tiny_model):
    trace = tiny_model.trace("a  b\tc\n\nd ")
    assert trace.tokens == ["a", "␣", "␣b", "⇥", "c", "↵", "↵", "d", "␣"]
    assert trace.words == ["a", "b", "c", "d"]


def test_special_token_is_a_separate_word(tiny_model):
    assert tiny_model.trace("<|endoftext|>Hello").words == ["<|endoftext|>", "Hello"]


def test_start_token_is_added_only_with_bos(tiny_model):
    assert tiny_model.trace("Hello").tokens == ["Hello"]
    assert tiny_model.trace("Hello", bos=True).tokens == ["<|endoftext|>", "Hello"]
