"""Recognize the texts that the page itself offers. A result for one reveals nothing about a visitor."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache

from gpt2viz.experiments import lesson_texts
from gpt2viz.views.assets import read_asset
from gpt2viz.views.state import ViewState


def is_built_in_text(text: str) -> bool:
    return text in _collect_texts()


def iterate_strings(value: object) -> Iterator[str]:
    """Yield the strings in arbitrarily nested lists, tuples and dict values."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_strings(item)


@cache
def _collect_texts() -> frozenset[str]:
    sources = [
        asdict(ViewState()),
        json.loads(read_asset("examples.json")),
        json.loads(read_asset("tabs/compare/presets.json")),
        json.loads(read_asset("tabs/causes/examples.json")),
        json.loads(read_asset("tabs/causes/sentence-sets.json")),
        json.loads(read_asset("tabs/tying/example-texts.json")),
        lesson_texts.LESSON_TEXTS,
    ]
    return frozenset(iterate_strings(sources))
