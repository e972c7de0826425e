"""One axis of an attention matrix: its words or tokens, and the mapping from tokens to them."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import torch
from torch import Tensor

from gpt2viz.choices import Level
from gpt2viz.errors import InputError
from gpt2viz.tokenization.labels import escape_invisible
from gpt2viz.tokenization.normalization import normalize_text
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.validation import convert_to_integer, validate_choice

Query = int | str  # a position (negative counts from the end), or a label that occurs once
MAX_LISTED_LABELS = 30  # in an error message


@dataclass(frozen=True, eq=False)
class Axis:
    """A position is a word or token index from the start of the text, even with `drop_first`."""

    tokens: TokenSequence
    level: Level
    drop_first: bool = False

    def __post_init__(self) -> None:
        validate_choice("level", self.level, get_args(Level))
        if self.drop_first and len(self.tokens) < 2:
            raise InputError(
                "drop_first needs at least two tokens, and the text has one token.", "only_first"
            )

    @property
    def labels(self) -> list[str]:
        """By position."""
        return self.tokens.words.labels if self.level == "word" else self.tokens.labels

    @cached_property
    def token_positions(self) -> Sequence[int]:
        """By token index: the position that contains the token."""
        return self.tokens.words.word_indices if self.level == "word" else range(len(self.tokens))

    @property
    def positions(self) -> range:
        """The displayed positions."""
        return range(self.token_positions[self.drop_first], self.token_positions[-1] + 1)

    @property
    def identities(self) -> Sequence[Hashable]:
        """By position: values that are equal for duplicate words or tokens."""
        return self.labels if self.level == "word" else self.tokens.ids

    @property
    def default_position(self) -> int:
        """The last position that is not a special token, if there is one."""
        for position in reversed(self.positions):
            if (
                self.tokens.ids[self.get_last_token_index(position)]
                not in self.tokens.tokenizer.special_tokens
            ):
                return position
        return self.positions[-1]

    def get_token_range(self, positions: range | int) -> range:
        if isinstance(positions, int):
            positions = range(positions, positions + 1)
        start = max(bisect_left(self.token_positions, positions.start), int(self.drop_first))
        return range(start, bisect_right(self.token_positions, positions.stop - 1))

    def get_last_token_index(self, position: int) -> int:
        return self.get_token_range(position)[-1]

    def merge_tokens(self, values: Tensor, positions: range, dim: int, mean: bool = False) -> Tensor:
        """Sum or average `values`, whose axis `dim` holds the tokens of `positions`, within each position."""
        token_range = self.get_token_range(positions)
        if len(token_range) == len(positions):
            return values
        indices = torch.tensor(self.token_positions[token_range.start : token_range.stop]) - positions.start
        rows = values.movedim(dim, 0).contiguous()
        merged = rows.new_zeros(len(positions), *rows.shape[1:]).index_add_(0, indices, rows).movedim(0, -1)
        if mean:
            merged = merged / indices.bincount()
        return merged.movedim(-1, dim)

    def resolve_position(self, query: Query | None) -> int:
        """Return the position that `query` identifies, or `default_position` for None."""
        if query is None:
            return self.default_position
        if isinstance(query, str):
            return self._find_label(query)
        index = convert_to_integer(query)
        if index is None:
            raise InputError(f"query must be a position or a label, got {query!r}.")
        positions = self.positions
        position = index + positions.stop if index < 0 else index
        if position not in positions:
            message = (
                f"The {self.level} position must be between {positions[0]} and {positions[-1]}, got {index}."
            )
            raise InputError(message, "no_position", last=positions[-1])
        return position

    def _find_label(self, query: str) -> int:
        text = normalize_text(query)
        variants = {text, escape_invisible(text), escape_invisible(" " + text)}  # the space is optional
        matches = [position for position in self.positions if self.labels[position] in variants]
        if len(matches) > 1:
            raise InputError(
                f"{query!r} occurs at positions {', '.join(map(str, matches))}; pass one of them."
            )
        if not matches:
            labels = self.labels[self.positions.start :]
            if len(labels) > MAX_LISTED_LABELS:
                labels = [*labels[:MAX_LISTED_LABELS], "…"]
            raise InputError(
                f"The text has no {self.level} {query!r}; its {self.level}s are: {', '.join(labels)}"
            )
        return matches[0]
