"""Validate and normalize a user's text before it is tokenized."""

import unicodedata

from gpt2viz.errors import InputError

MAX_CHARACTERS = 20_000


def normalize_text(text: str) -> str:
    """Convert to Unicode NFC and `\\n` line endings, so that identical-looking texts get identical ids."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def validate_text(text: str) -> str:
    """Return the normalized text. Raise `InputError` if it is blank, too long or not valid Unicode."""
    if not isinstance(text, str):
        raise InputError(f"text must be a string, got {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.",
            "too_many_characters",
            count=len(text),
            limit=MAX_CHARACTERS,
        )
    if not text.strip():
        raise InputError("The text is empty: type a sentence.", "empty")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        position = error.start + 1
        message = f"Character {position} is not valid Unicode."
        raise InputError(message, "broken_character", position=position) from None
    return normalize_text(text)
