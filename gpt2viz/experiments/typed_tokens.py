"""Choose the tokens to measure from texts that a user typed, which need not be single tokens."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from gpt2viz.errors import InputError
from gpt2viz.tracing.runner import ModelRunner


class TypedToken(NamedTuple):
    token_id: int
    token_count: int = 1  # of the typed text
    spaced_id: int | None = None  # of the same text after a space, if that is one token


class TypedTokens(NamedTuple):
    token: TypedToken | None  # None for an empty text
    versus: TypedToken | None
    shared_ids: list[int]  # the tokens that both texts begin with, which must be appended to the prompt


def count_common_prefix(first_ids: Sequence[int], second_ids: Sequence[int]) -> int:
    return len(list(takewhile(lambda ids: ids[0] == ids[1], zip(first_ids, second_ids, strict=False))))


def resolve_typed_tokens(runner: ModelRunner, token_text: str, versus_text: str = "") -> TypedTokens:
    """Select each text's first token, or the first at which the texts differ if they begin alike.

    Two Hangul words often share their first token, which is a space or a byte.
    """
    token_ids, versus_ids = _encode_text(runner, token_text), _encode_text(runner, versus_text)
    index = count_common_prefix(token_ids, versus_ids)
    if index == min(len(token_ids), len(versus_ids)):
        index = 0

    def select_token(text: str, text_ids: list[int]) -> TypedToken | None:
        return TypedToken(text_ids[index], len(text_ids), _find_spaced_id(runner, text)) if text else None

    return TypedTokens(
        select_token(token_text, token_ids), select_token(versus_text, versus_ids), token_ids[:index]
    )


def _encode_text(runner: ModelRunner, text: str) -> list[int]:
    token_ids = runner.tokenizer.encode_token_text(unicodedata.normalize("NFC", text))
    if text and not token_ids:
        raise InputError(f"The tokenizer of {runner.name} produces no token for {text!r}.", "no_typed_token")
    return [runner.resolve_token_id(token_id) for token_id in token_ids]


def _find_spaced_id(runner: ModelRunner, text: str) -> int | None:
    if not text[0].isspace():
        with suppress(InputError):
            return runner.resolve_token_id(f" {text}")
    return None
