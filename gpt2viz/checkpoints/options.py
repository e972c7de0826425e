"""The arguments of `load` that say what a module or a file does not."""

from dataclasses import dataclass, fields
from typing import Any, get_args

from gpt2viz.errors import InputError
from gpt2viz.models.config import Activation
from gpt2viz.validation import validate_choice, validate_integer, validate_positive_number


@dataclass(frozen=True)
class LoadOptions:
    tokenizer: Any = None
    config: str | None = None  # the Hub id or directory whose config.json describes a bare state dict
    n_head: int | None = None
    activation: Activation | None = None
    layer_norm_epsilon: float | None = None
    causal: bool | None = None
    context_length: int | None = None

    def __post_init__(self) -> None:
        for name in ("n_head", "context_length"):
            if getattr(self, name) is not None:
                validate_integer(name, getattr(self, name), minimum=1)
        if self.layer_norm_epsilon is not None:
            validate_positive_number("layer_norm_epsilon", self.layer_norm_epsilon)
        validate_choice("activation", self.activation, (*get_args(Activation), None))
        validate_choice("causal", self.causal, (True, False, None))

    def reject_unused(self, description: str, *used_names: str) -> None:
        """Raise `InputError` for an option that would be ignored. `tokenizer` is always used."""
        for field in fields(self):
            if field.name not in ("tokenizer", *used_names) and getattr(self, field.name) is not None:
                raise InputError(f"{field.name} does not apply to {description}.")


def create_missing_option_error(name: str, reason: str, example: object) -> InputError:
    flag = f"--{name.replace('_', '-')}"
    message = f"{reason}. Pass {name}, as in {name}={example!r} or {flag} {example}."
    return InputError(message, "missing_option", option=name, flag=flag)
