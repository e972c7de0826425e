"""Format whitespace, invisible characters and incomplete UTF-8 sequences as readable labels."""

import unicodedata
from functools import cache

_WHITESPACE_SYMBOLS = {" ": "␣", "\n": "↵", "\t": "⇥"}
_JOINERS = "\u200c\u200d\ufe0e\ufe0f"
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800\u034f"  # Hangul fillers and others with no glyph
_REPLACEMENT_CHARACTERS = "\ufffc\ufffd"
_COMMON_SYLLABLES = "가나이하"  # one for each lead byte of a Hangul syllable


def escape_invisible(text: str) -> str:
    """Replace each character that has no visible glyph with a symbol or its code point."""
    if text.isascii() and text.isprintable():
        return text.replace(" ", "␣")
    escaped: list[str] = []
    has_base = False  # whether the previous character can carry a combining mark or joiner
    for index, character in enumerate(text):
        category = unicodedata.category(character)
        if character in _JOINERS:
            is_invisible = not has_base or text[index - 1].isascii()
        else:
            is_invisible = category[0] in "CZ" or character in _BLANK_LETTERS
        if is_invisible:
            escaped.append(_WHITESPACE_SYMBOLS.get(character) or f"⟨U+{ord(character):04X}⟩")
        elif category[0] == "M" and not has_base:
            escaped.append("◌" + character)
        else:
            escaped.append(character)
        has_base = not is_invisible
    return "".join(escaped)


def format_hex(data: bytes) -> str:
    return data.hex(" ").upper()


@cache
def format_fragment(data: bytes) -> str:
    """Format an incomplete UTF-8 sequence with one character that it can start: `EC 9D (이…)`."""
    if 0x80 <= data[0] < 0xC0:  # a continuation byte starts no character
        return f"⟨{format_hex(data)}⟩"
    return f"{format_hex(data)} ({_find_completion(data)}…)"


def _find_completion(prefix: bytes) -> str:
    """Return a visible character whose encoding starts with `prefix`, or an empty string."""
    for syllable in _COMMON_SYLLABLES:
        if syllable.encode().startswith(prefix):
            return syllable
    byte_count = 2 + (prefix[0] >= 0xE0) + (prefix[0] >= 0xF0)
    for next_byte in range(0x80, 0xC0):
        character = (prefix + bytes([next_byte])).ljust(byte_count, b"\x80").decode(errors="ignore")
        has_glyph = character and unicodedata.category(character)[0] in "LNPS"
        if has_glyph and character not in _BLANK_LETTERS + _REPLACEMENT_CHARACTERS:
            return character
    return ""
