"""Read a user's UTF-8 text file."""

from pathlib import Path

from gpt2viz.errors import InputError
from gpt2viz.tokenization.normalization import normalize_text


def read_file_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def decode_text(data: bytes, filename: str) -> str:
    """Return the normalized text. UTF-16 without a BOM can be valid UTF-8, so a NUL is also an error."""
    try:
        text = normalize_text(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise _create_encoding_error(filename, data.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise _create_encoding_error(filename, text.count("\n", 0, text.index("\0")) + 1)
    return text


def _create_encoding_error(filename: str, line_number: int) -> InputError:
    message = f"{filename} is not UTF-8 text (see line {line_number}). Save it as UTF-8 and try again."
    return InputError(message, "corpus_encoding", line=line_number)
