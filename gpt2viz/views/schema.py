"""The declaration of `ViewState` as JSON.

The browser derives its store defaults, link parser, link writer and payload cache keys from it.
"""

from dataclasses import Field, fields
from typing import Any, Literal, TypedDict, get_args, get_origin

from gpt2viz.views.fields.link import RESET, Choice, Link, LinkFormat
from gpt2viz.views.state import PAYLOAD_DEPENDENCIES, ViewState


class LinkSchema(TypedDict):
    format: LinkFormat
    is_list: bool
    choices: tuple[Choice, ...]
    minimum: float | None
    maximum: float | None
    always_written: bool
    default_field: str | None


class FieldSchema(TypedDict):
    default: object
    link: LinkSchema
    reset_on_model_change: bool


class ViewSchema(TypedDict):
    fields: dict[str, FieldSchema]
    payload_dependencies: dict[str, tuple[str, ...]]


def get_view_schema() -> ViewSchema:
    """Return the declaration of `ViewState` as a JSON-serializable value, with fields in link order."""
    return {
        "fields": {field.name: _get_field_schema(field) for field in fields(ViewState)},
        "payload_dependencies": dict(PAYLOAD_DEPENDENCIES),
    }


def _get_field_schema(field: Field[Any]) -> FieldSchema:
    value_type, *metadata = get_args(field.type)
    link = next(item for item in metadata if isinstance(item, Link))
    return {
        "default": field.default,
        "link": _get_link_schema(link, value_type),
        "reset_on_model_change": RESET in metadata,
    }


def _get_link_schema(link: Link, value_type: object) -> LinkSchema:
    return {
        "format": link.format,
        "is_list": get_origin(value_type) is tuple,
        "choices": link.choices or get_literal_values(value_type),
        "minimum": link.minimum,
        "maximum": link.maximum,
        "always_written": link.always_written,
        "default_field": link.default_field,
    }


def get_literal_values(value_type: object) -> tuple[Choice, ...]:
    """Return the values of each `Literal` in `value_type`, including inside unions and tuples."""
    if get_origin(value_type) is Literal:
        return get_args(value_type)
    return tuple(value for argument in get_args(value_type) for value in get_literal_values(argument))
