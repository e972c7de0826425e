"""Decode generated tokens, whose bytes need not be valid UTF-8."""

import codecs
from itertools import accumulate, pairwise
from typing import NamedTuple

from gpt2viz.tokenization.labels import format_fragment, format_hex


class Span(NamedTuple):
    start: int
    stop: int


class Fragment(NamedTuple):
    """The labels of one token's bytes within an incomplete character."""

    token_label: str
    word_label: str  # empty except for the character's last token


class DecodedText(NamedTuple):
    text: str  # has one placeholder character for each fragment
    token_spans: list[Span]
    fragments: dict[int, Fragment]  # by character index


def decode_tokens(token_bytes: list[bytes], offset: int) -> DecodedText:
    """Decode consecutive tokens. Character indices in the result start at `offset`."""
    data = b"".join(token_bytes)
    token_boundaries = [0, *accumulate(map(len, token_bytes))]
    character_indices: list[int] = []  # by byte
    fragments = {}
    text = ""
    while len(character_indices) < len(data):
        valid_text, invalid_bytes = _decode_until_error(data, len(character_indices))
        for character in valid_text:
            character_indices += [offset + len(text)] * len(character.encode())
            text += character
        for byte_index in invalid_bytes:
            character_indices.append(offset + len(text))
            is_last_byte = byte_index == invalid_bytes[-1]
            if is_last_byte or byte_index + 1 in token_boundaries:
                prefix = data[invalid_bytes.start : byte_index + 1]
                word_label = f"⟨{format_hex(prefix)}⟩" if is_last_byte else ""
                fragments[offset + len(text)] = Fragment(format_fragment(prefix), word_label)
                text += "?"
    token_spans = [
        Span(character_indices[start], character_indices[stop - 1] + 1)
        for start, stop in pairwise(token_boundaries)
    ]
    return DecodedText(text, token_spans, fragments)


def split_incomplete_suffix(data: bytes) -> tuple[str, bytes]:
    """Return the decoded text, with U+FFFD for invalid bytes, and the trailing start of a character."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    text = decoder.decode(data)
    return text, decoder.getstate()[0]


def _decode_until_error(data: bytes, start: int) -> tuple[str, range]:
    """Return the valid text from byte `start`, and the indices of the invalid bytes that follow it."""
    try:
        return data[start:].decode(), range(0)
    except UnicodeDecodeError as error:
        return data[start : start + error.start].decode(), range(start + error.start, start + error.end)
