"""Split a text or table file into training and validation documents."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gpt2viz.errors import InputError
from gpt2viz.tokenization.text_files import decode_text, read_file_bytes
from gpt2viz.training.tables import is_table_filename, read_text_columns

MIN_CHARACTERS = 10_000
VALIDATION_DIVISOR = 10  # one part in this many is held out


@dataclass(frozen=True)
class Corpus:
    name: str
    sha256: str  # of the normalized text, so that a BOM or Windows line endings do not change it
    train: list[str]
    validation: list[str]
    columns: list[str]  # the table columns that were read; empty for plain text


def read_corpus(path: Path, columns: Sequence[str] = ()) -> Corpus:
    return parse_corpus(read_file_bytes(path), path.name, columns)


def parse_corpus(data: bytes, filename: str, columns: Sequence[str] = ()) -> Corpus:
    """In a .csv or .tsv file each row is a document. Any other file is one document."""
    text = decode_text(data, filename)
    if is_table_filename(filename):
        columns, rows = read_text_columns(text, filename, columns)
        train, validation = _split_rows(rows)
    elif columns:
        raise InputError(f"--columns requires a .csv or .tsv file, got {filename}.")
    else:
        text = text.strip()
        split_index = len(text) - len(text) // VALIDATION_DIVISOR
        train, validation = [text[:split_index]], [text[split_index:]]
    character_count = sum(map(len, train + validation))
    if character_count < MIN_CHARACTERS:
        raise InputError(
            f"{filename} is too small to train on: it has {character_count:,} characters, "
            f"and the minimum is {MIN_CHARACTERS:,}.",
            "corpus_small",
            count=character_count,
            limit=MIN_CHARACTERS,
        )
    if not train or not validation:
        raise InputError(
            f"Column {columns[-1]!r} of {filename} has too few distinct values to hold out rows for "
            "validation. Select the text columns with --columns.",
            "corpus_few_values",
            column=columns[-1],
        )
    return Corpus(filename, hashlib.sha256(text.encode()).hexdigest(), train, validation, list(columns))


def _split_rows(rows: list[list[str]]) -> tuple[list[str], list[str]]:
    """Rows with the same last cell, such as a repeated answer, stay in one split so that it cannot leak."""
    train: list[str] = []
    validation: list[str] = []
    for row in rows:
        is_validation = zlib.crc32(row[-1].encode()) % VALIDATION_DIVISOR == 0
        (validation if is_validation else train).append("\n".join(row))
    return train, validation
