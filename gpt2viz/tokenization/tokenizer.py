"""Wrap a `tokenizers.Tokenizer` with its special tokens and the bytes of each token."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import tokenizers

from gpt2viz.errors import InputError
from gpt2viz.validation import validate_index

# Byte-level BPE maps a printable byte to itself, and each other byte to the next code point from U+0100.
_PRINTABLE_BYTES = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_UNPRINTABLE_BYTES = sorted(set(range(256)) - set(_PRINTABLE_BYTES))
_BYTES_BY_CHARACTER = {chr(byte): bytes([byte]) for byte in _PRINTABLE_BYTES} | {
    chr(0x100 + index): bytes([byte]) for index, byte in enumerate(_UNPRINTABLE_BYTES)
}
_BYTE_FALLBACK_PATTERN = re.compile(r"<0x([0-9A-F]{2})>")


class Tokenizer:
    """A model's tokenizer, with the ids of its start and end tokens."""

    def __init__(
        self, backend: tokenizers.Tokenizer, start_id: int | None = None, end_ids: Sequence[int] = ()
    ) -> None:
        backend.no_truncation()
        backend.no_padding()
        self.backend = backend
        self.start_id = start_id
        self.end_ids = tuple(end_ids)  # any of these ends a generated text
        self.python_tokenizer: Any = None  # a transformers tokenizer that encodes text in place of `backend`
        self.unknown_id = self._find_token_id("[UNK]", "<unk>")
        self.mask_id = self._find_token_id("[MASK]", "<mask>")
        added_tokens = backend.get_added_tokens_decoder()
        self._added_tokens = {token_id: token.content for token_id, token in added_tokens.items()}
        self.special_tokens = {
            token_id: token.content
            for token_id, token in added_tokens.items()
            if token.special and token_id != self.unknown_id
        }
        pipeline = repr(backend.pre_tokenizer) + repr(backend.decoder)
        self._is_byte_level = "ByteLevel" in pipeline
        self._is_word_piece = "WordPiece" in pipeline

    @property
    def end_id(self) -> int | None:
        return self.end_ids[0] if self.end_ids else None

    @cached_property
    def separator_id(self) -> int | None:
        """The special token that ends the first of two segments, if the second has token type 1."""
        stub = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0}, "a"))
        stub.post_processor = self.backend.post_processor
        encoding = stub.encode("a", "a")
        first_length = encoding.type_ids.count(0)
        has_segments = encoding.type_ids == sorted(encoding.type_ids) and set(encoding.type_ids) == {0, 1}
        is_separated = has_segments and encoding.special_tokens_mask[first_length - 1]
        return encoding.ids[first_length - 1] if is_separated else None

    @cached_property
    def _alphabet(self) -> frozenset[str] | None:
        """The characters of a vocabulary that has nothing else, and would drop any other silently."""
        if self.backend.normalizer or self.backend.pre_tokenizer or self.python_tokenizer is not None:
            return None
        tokens = frozenset(self.backend.get_vocab())
        return tokens if all(len(token) == 1 for token in tokens) else None

    @property
    def mask_token(self) -> str | None:
        return None if self.mask_id is None else self.special_tokens.get(self.mask_id)

    def validate_characters(self, text: str) -> None:
        if self._alphabet is not None and (unknown := [item for item in text if item not in self._alphabet]):
            message = f"The character {unknown[0]!r} is not in this model's vocabulary."
            raise InputError(message, "unknown_character", character=unknown[0])

    def create_size_error(self, model_name: str, embedding_size: int) -> InputError:
        token_count = self.backend.get_vocab_size()
        return InputError(
            f"The tokenizer has {token_count:,} tokens, but the embedding of {model_name} has only "
            f"{embedding_size:,} rows. Use the model's own tokenizer, or resize the embedding.",
            "tokenizer_too_large",
            count=token_count,
            limit=embedding_size,
        )

    def get_token_bytes(self, token_id: int) -> bytes:
        if token_id in self._added_tokens:
            return self._added_tokens[token_id].encode()
        token = self.backend.id_to_token(token_id)
        if token is None:  # a padded vocabulary has ids without a token
            return f"⟨{token_id}⟩".encode()
        if self._is_byte_level:
            return b"".join(_BYTES_BY_CHARACTER.get(character) or character.encode() for character in token)
        if match := _BYTE_FALLBACK_PATTERN.fullmatch(token):
            return bytes.fromhex(match[1])
        if self._is_word_piece:
            return (token[2:] if token.startswith("##") else " " + token).encode()
        return token.replace("▁", " ").encode()

    def encode_token_text(self, text: str) -> list[int]:
        """Encode `text` without special tokens. `␣` and `↵` stand for a space and a line break."""
        text = text.replace("␣", " ").replace("↵", "\n")
        self.validate_characters(text)
        if self.python_tokenizer is None:
            return self.backend.encode(text, add_special_tokens=False).ids
        return self.python_tokenizer.encode(text, add_special_tokens=False)

    def resolve_token_id(self, token: int | str, vocab_size: int) -> int:
        """Return the id of one token, given as an id or as its text (`" Mary"` or `"␣Mary"`)."""
        if isinstance(token, str):
            token_ids = self.encode_token_text(token)
            if len(token_ids) != 1:
                raise InputError(
                    f"{token!r} is {len(token_ids)} tokens, with ids {token_ids}; "
                    "pass the text of one token, or an id."
                )
            token = token_ids[0]
        return validate_index("token", token, vocab_size)

    def _find_token_id(self, *tokens: str) -> int | None:
        """Return the id of the first of `tokens` that is in the vocabulary."""
        token_ids = map(self.backend.token_to_id, tokens)
        return next((token_id for token_id in token_ids if token_id is not None), None)
