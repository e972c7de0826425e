"""Plotly axes whose labels are user text."""

import html
from collections.abc import Sequence
from typing import Any, TypedDict

MAX_LABEL_LENGTH = 18


class FigureSpec(TypedDict):
    """A plotly figure. The contents follow plotly's own schema."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]


def escape_label(label: str) -> str:
    if len(label) > MAX_LABEL_LENGTH:
        label = label[: MAX_LABEL_LENGTH - 1] + "…"
    return escape_text(label)


def escape_text(text: str) -> str:
    """Escape the tags, entities, `$…$` and `%{…}` that plotly would interpret."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def create_labeled_axis(
    labels: Sequence[str], positions: Sequence[int], **options: Any
) -> tuple[list[str], dict[str, Any]]:
    """Return the categories and the axis layout.

    The categories are positions and the labels only aliases, so repeated or numeric labels stay distinct.
    """
    categories = [str(position) for position in positions]
    aliases = {category: escape_label(label) for category, label in zip(categories, labels, strict=True)}
    axis = {
        "type": "category",
        "labelalias": aliases,
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
    }
    return categories, axis | options
