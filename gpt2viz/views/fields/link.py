"""Field metadata: link encoding, and the response to a change of model."""

from dataclasses import dataclass
from typing import Literal

LinkFormat = Literal[
    "text", "boolean", "integer", "integer_or_mean", "integer_or_last", "number", "choice", "head_index"
]
Choice = str | int | float


@dataclass(frozen=True)
class Link:
    """Field metadata: how the field is encoded in a link, with the field name as the key.

    `choices`, `minimum` and `maximum` constrain the link parser only, not requests or the Python API.

    Attributes:
        format: The encoding of the value, or of each comma-separated item if the field is a tuple.
        choices: The values of a "choice" field. Defaults to the values of the field's `Literal` type.
        minimum: The inclusive lower bound of an "integer" or "number" field.
        maximum: The inclusive upper bound of an "integer" or "number" field.
        always_written: Whether the key is written even if the field has its default value.
        default_field: The field whose value this one takes if a link omits its key.
    """

    format: LinkFormat
    choices: tuple[Choice, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    always_written: bool = False
    default_field: str | None = None


@dataclass(frozen=True)
class ResetOnModelChange:
    """Field metadata: the value may be invalid for another model, so a change of model resets it."""


RESET = ResetOnModelChange()
