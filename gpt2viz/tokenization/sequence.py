"""A tokenized text, with a readable label for each token and the word that it belongs to."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from gpt2viz.tokenization.decoding import DecodedText, Span, decode_tokens
from gpt2viz.tokenization.labels import escape_invisible
from gpt2viz.tokenization.tokenizer import Tokenizer

_WHITESPACE_PATTERN = re.compile(r"\s")


class Words(NamedTuple):
    labels: list[str]
    word_indices: list[int]  # by token; non-decreasing


@dataclass(frozen=True, eq=False)
class TokenSequence:
    """The tokens of `text`, followed by any generated tokens. Labels and words are computed on first use."""

    tokenizer: Tokenizer
    text: str
    ids: tuple[int, ...]
    offsets: tuple[tuple[int, int], ...]  # character spans in `text`; generated tokens have none

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def prompt_length(self) -> int:
        """The number of tokens that were not generated."""
        return len(self.offsets)

    def append_ids(self, token_ids: Sequence[int]) -> TokenSequence:
        return replace(self, ids=(*self.ids, *token_ids))

    def get_generated_text(self) -> str:
        """Return the decoded generated tokens, with plain spaces."""
        return self._format_span(Span(len(self.text), len(self.decoded.text))).replace("␣", " ")

    @cached_property
    def labels(self) -> list[str]:
        """One label for each token. A character split across tokens is numbered, as in `간 1/3`."""
        text, spans, fragments = self.decoded
        token_counts = Counter(index for span in spans for index in _get_edge_indices(span))
        part_numbers: Counter[int] = Counter()
        labels = []
        for position, (token_id, span) in enumerate(zip(self.ids, spans, strict=True)):
            parts = []
            cursor = span.start
            for index in range(*span) if fragments else _get_edge_indices(span):
                if index in fragments:
                    part = fragments[index].token_label
                elif token_counts[index] > 1:
                    part_numbers[index] += 1
                    part = f"{escape_invisible(text[index])} {part_numbers[index]}/{token_counts[index]}"
                else:
                    continue
                parts.append(escape_invisible(text[cursor:index]) + part)
                cursor = index + 1
            label = " ".join([*parts, escape_invisible(text[cursor : span.stop])]).rstrip() or "␣"
            if token_id == self.tokenizer.unknown_id and position < self.prompt_length:
                unknown_token = self.tokenizer.get_token_bytes(token_id).decode()
                label += "" if label.endswith(unknown_token) else f" {unknown_token}"
            labels.append(self.tokenizer.special_tokens.get(token_id, label))
        return labels

    @cached_property
    def words(self) -> Words:
        """Whitespace-separated words. A special token is a word of its own."""
        text, spans, _ = self.decoded
        words: list[Span | str] = []  # a span of the text, or a final label
        word_indices: list[int] = []

        def assign_tokens_to_last_word(stop: int) -> None:
            word_indices.extend([len(words) - 1] * (stop - len(word_indices)))

        def assign_trailing_whitespace(stop: int) -> None:
            """Whitespace that no word follows joins the previous word, unless that is a special token."""
            follows_word = words and isinstance(words[-1], Span)
            if len(word_indices) < stop and not follows_word:
                words.append("".join(self.labels[len(word_indices) : stop]))
            assign_tokens_to_last_word(stop)

        for position, (token_id, span) in enumerate(zip(self.ids, spans, strict=True)):
            token_text = text[span.start : span.stop]
            if token_id in self.tokenizer.special_tokens:
                assign_trailing_whitespace(position)
                words.append(self.tokenizer.special_tokens[token_id])
            elif token_text.strip():
                start = span.stop - len(token_text.lstrip())
                stop = span.start + len(token_text.rstrip())
                previous = words[-1] if words else None
                if isinstance(previous, Span) and not _WHITESPACE_PATTERN.search(text, previous.stop, start):
                    words[-1] = Span(previous.start, max(stop, previous.stop))
                else:
                    words.append(Span(start, stop))
            else:
                continue
            assign_tokens_to_last_word(position + 1)
        assign_trailing_whitespace(len(self.ids))
        labels = [self._format_span(word) if isinstance(word, Span) else word for word in words]
        return Words(labels, word_indices)

    @cached_property
    def decoded(self) -> DecodedText:
        """The prompt and the generated text together."""
        get_token_bytes = self.tokenizer.get_token_bytes
        spans = []
        previous_stop = 0
        for token_id, (start, stop) in zip(self.ids, self.offsets, strict=False):
            if stop > start and not self.text[start].isspace() and get_token_bytes(token_id) == b" ":
                stop = start  # SentencePiece gives its word marker the offset of the word's first character
            while start > previous_stop and self.text[start - 1].isspace():
                start -= 1  # include whitespace that the tokenizer trimmed from the offset
            spans.append(Span(start, stop))
            previous_stop = max(previous_stop, stop)
        generated_bytes = [get_token_bytes(token_id) for token_id in self.ids[self.prompt_length :]]
        generated = decode_tokens(generated_bytes, len(self.text))
        return DecodedText(self.text + generated.text, spans + generated.token_spans, generated.fragments)

    def _format_span(self, span: Span) -> str:
        text, _, fragments = self.decoded
        if not any(span.start <= index < span.stop for index in fragments):
            return escape_invisible(text[span.start : span.stop])
        return "".join(
            fragments[index].word_label if index in fragments else escape_invisible(text[index])
            for index in range(*span)
        )


def get_token_label(tokenizer: Tokenizer, token_id: int, previous_ids: Sequence[int] = ()) -> str:
    """Return the label of a token that follows `previous_ids`, whose last character it may complete."""
    return TokenSequence(tokenizer, "", (*previous_ids[-3:], token_id), ()).labels[-1]


def _get_edge_indices(span: Span) -> list[int]:
    """Return the first and last character index, the only ones that a token can share with another."""
    return sorted({span.start, span.stop - 1}) if span.stop > span.start else []
