"""The exception for invalid user input."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Invalid input that the user can correct. The message is one line that names the cause.

    The page translates the message by `code`, and fills its placeholders from `details`.
    """

    def __init__(self, message: str, code: str = "other", **details: object) -> None:
        super().__init__(" ".join(message.splitlines()))
        self.code = code
        self.details = details


@contextmanager
def attribute_errors_to(field: str) -> Iterator[None]:
    """Make an `InputError` about "the text" name the input `field`, such as "target", instead."""
    try:
        yield
    except InputError as error:
        message = str(error).replace("The text", f"The {field} text")
        raise InputError(message, error.code, **error.details | {"field": field}) from None
