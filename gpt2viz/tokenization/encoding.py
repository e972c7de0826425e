"""Create a `TokenSequence` from a text, a pair of texts or token ids."""

from collections.abc import Sequence
from typing import Any

from gpt2viz.errors import InputError
from gpt2viz.tokenization.decoding import decode_tokens
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tokenization.tokenizer import Tokenizer
from gpt2viz.validation import validate_index

NO_OFFSET = 0, 0  # of a token that the tokenizer added, and that is not in the text


def encode_text(
    tokenizer: Tokenizer, text: str, pair: str | None = None, *, bos: bool = False
) -> TokenSequence:
    """Tokenize normalized `text` and `pair`. `bos` prepends the start token, unless it is already first."""
    if pair is not None and tokenizer.separator_id is not None:
        separator = tokenizer.get_token_bytes(tokenizer.separator_id).decode()
        if separator in text:
            raise InputError(f"With pair, text must not contain {separator}, which ends the first segment.")
    if tokenizer.python_tokenizer is not None:
        return create_sequence(tokenizer, tokenizer.python_tokenizer(text, pair).input_ids, bos=bos)
    encoding = tokenizer.backend.encode(text, pair)
    token_ids, offsets = encoding.ids, encoding.offsets
    if pair is not None:
        shift = len(text) + 1
        text = f"{text} {pair}"
        offsets = [
            (start + shift, stop + shift) if segment == 1 else (start, stop)
            for (start, stop), segment in zip(offsets, encoding.sequence_ids, strict=True)
        ]
    if _is_typed_again(token_ids, offsets, added_index=0, typed_index=1):
        token_ids, offsets = token_ids[1:], offsets[1:]
        if _is_typed_again(token_ids, offsets, added_index=-1, typed_index=-2):
            token_ids, offsets = token_ids[:-1], offsets[:-1]
    tokens = TokenSequence(tokenizer, text, tuple(token_ids), tuple(offsets))
    return _prepend_start_token(tokens) if bos and token_ids[:1] != [tokenizer.start_id] else tokens


def encode_target(tokenizer: Tokenizer, text: str) -> TokenSequence:
    """Return a decoder's input as in training: the start token, then the target without its end token."""
    if not text:
        tokens = TokenSequence(tokenizer, "", (), ())
    elif tokenizer.python_tokenizer is not None:
        token_ids = tokenizer.python_tokenizer(text_target=text).input_ids
        tokens = create_sequence(
            tokenizer, token_ids[:-1] if token_ids[-1] in tokenizer.end_ids else token_ids
        )
    else:
        tokens = encode_text(tokenizer, text)
        if tokens.ids and tokens.offsets[-1] == NO_OFFSET:
            tokens = TokenSequence(tokenizer, text, tokens.ids[:-1], tokens.offsets[:-1])
    return _prepend_start_token(tokens)


def validate_token_ids(token_ids: Any, vocab_size: int) -> list[int]:
    """Accept a sequence, an array or a tensor of ids, or a batch of one."""
    if hasattr(token_ids, "tolist"):
        token_ids = token_ids.tolist()
    if not isinstance(token_ids, list | tuple | range):
        raise InputError(f"text must be a string or a list of token ids, got {type(token_ids).__name__}.")
    if len(token_ids) == 1 and isinstance(token_ids[0], list):
        token_ids = token_ids[0]
    if not token_ids:
        raise InputError("The list of token ids is empty.", "empty")
    return [validate_index("token", token_id, vocab_size) for token_id in token_ids]


def create_sequence(tokenizer: Tokenizer, token_ids: Sequence[int], *, bos: bool = False) -> TokenSequence:
    """Return exactly `token_ids`. Their text ends before the first byte that is not valid UTF-8."""
    token_bytes = [tokenizer.get_token_bytes(token_id) for token_id in token_ids]
    decoded = decode_tokens(token_bytes, 0)
    while decoded.fragments:
        first_fragment = min(decoded.fragments)
        valid_count = sum(span.stop <= first_fragment for span in decoded.token_spans)
        decoded = decode_tokens(token_bytes[:valid_count], 0)
    tokens = TokenSequence(tokenizer, decoded.text, tuple(token_ids), tuple(decoded.token_spans))
    return _prepend_start_token(tokens) if bos and token_ids[0] != tokenizer.start_id else tokens


def _is_typed_again(
    token_ids: list[int], offsets: list[tuple[int, int]], added_index: int, typed_index: int
) -> bool:
    """Return whether the tokenizer added a special token beside the same one in the text."""
    return (
        len(token_ids) > 1
        and token_ids[added_index] == token_ids[typed_index]
        and offsets[added_index] == NO_OFFSET != offsets[typed_index]
    )


def _prepend_start_token(tokens: TokenSequence) -> TokenSequence:
    start_id = tokens.tokenizer.start_id
    if start_id is None:
        raise InputError("This model has no start token.", "no_start_token")
    return TokenSequence(tokens.tokenizer, tokens.text, (start_id, *tokens.ids), (NO_OFFSET, *tokens.offsets))
