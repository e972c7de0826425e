"""GPT-2's hyperparameters."""

from dataclasses import dataclass
from typing import Literal, get_args

from gpt2viz.errors import InputError
from gpt2viz.validation import validate_choice, validate_integer

Activation = Literal["gelu_tanh", "gelu", "relu"]


@dataclass(frozen=True)
class GPT2Config:
    """The defaults are those of the released 124M model."""

    vocab_size: int = 50257
    block_size: int = 1024
    n_embd: int = 768
    n_head: int = 12
    n_layer: int = 12
    dropout: float = 0.0
    tie_weights: bool = True
    n_inner: int | None = None  # the MLP's width; 4 * n_embd if None
    activation: Activation = "gelu_tanh"
    layer_norm_epsilon: float = 1e-5

    def __post_init__(self) -> None:
        for name in ("vocab_size", "block_size", "n_embd", "n_head", "n_layer"):
            validate_integer(name, getattr(self, name), minimum=1)
        validate_choice("activation", self.activation, get_args(Activation))
        if self.n_embd % self.n_head:
            raise InputError(f"n_embd ({self.n_embd}) must be a multiple of n_head ({self.n_head}).")
