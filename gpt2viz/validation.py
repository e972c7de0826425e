"""Argument validation. Each function returns the validated value or raises `InputError`."""

import math
import operator
import os
from collections.abc import Collection, Iterable
from typing import Any

from gpt2viz.errors import InputError


def convert_to_integer(value: Any) -> int | None:
    """Return a Python, NumPy or PyTorch integer as an `int`, and any other value as None."""
    try:
        return operator.index(value)
    except TypeError:
        return None


def validate_integer(name: str, value: object, minimum: int | None = None) -> int:
    integer = convert_to_integer(value)
    if integer is None or (minimum is not None and integer < minimum):
        bound = "" if minimum is None else f" of at least {minimum}"
        raise _create_value_error(name, value, f"an integer{bound}")
    return integer


def validate_index(name: str, value: object, count: int) -> int:
    """Validate an index into `count` items. The error code is `no_<name>`."""
    index = convert_to_integer(value)
    if index is None or not 0 <= index < count:
        message = f"{name} must be between 0 and {count - 1}, got {value!r}."
        raise InputError(message, f"no_{name}", last=count - 1, value=str(value))
    return index


def validate_positive_number(name: str, value: Any, maximum: float = math.inf) -> float:
    try:
        is_valid = 0 < value <= maximum and math.isfinite(value)
    except TypeError:
        is_valid = False
    if not is_valid:
        bound = "" if maximum == math.inf else f" and at most {maximum}"
        raise _create_value_error(name, value, f"a number above 0{bound}")
    return float(value)


def validate_choice[T](name: str, value: T, choices: Collection[T]) -> T:
    if value not in list(choices):
        raise _create_value_error(name, value, f"one of {', '.join(map(str, choices))}")
    return value


def validate_list[T](name: str, values: Iterable[T], item_description: str) -> list[T]:
    """Validate any iterable other than a string."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise _create_value_error(name, values, f"a list of {item_description}")
    return list(values)


def _create_value_error(name: str, value: object, requirement: str) -> InputError:
    return InputError(
        f"{name} must be {requirement}, got {value!r}.", "invalid_value", name=name, value=str(value)
    )


def validate_path(name: str, path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{name} must be a string or a path, got {type(path).__name__}.")
    return os.fspath(path)
