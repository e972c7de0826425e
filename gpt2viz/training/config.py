"""The twins' hyperparameters."""

import math
from dataclasses import dataclass

from gpt2viz.errors import InputError
from gpt2viz.models.config import GPT2Config
from gpt2viz.training.corpus import Corpus
from gpt2viz.validation import validate_index, validate_integer

MIN_VOCAB_SIZE = 257  # every byte, and the end token
MIN_DEFAULT_STEPS = 30
CORPUS_BYTES_PER_STEP = 400  # gives about twenty epochs at the default batch size
MAXIMUM_VALUES = {
    "steps": 10**9,
    "batch_size": 2**14,
    **dict.fromkeys(("vocab_size", "block_size", "n_embd", "n_head", "n_layer"), 2**20),
}


@dataclass(frozen=True)
class TrainingConfig:
    """Shared by both twins. The field names are command-line flags and keys of `training.json`.

    `docs/weight-tying.md` explains the defaults.
    """

    steps: int = 500
    batch_size: int = 16
    vocab_size: int = 4000
    block_size: int = 128
    n_embd: int = 128
    n_head: int = 4
    n_layer: int = 4
    dropout: float = 0.1
    learning_rate: float = 4e-3
    weight_decay: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        for name, maximum in MAXIMUM_VALUES.items():
            if validate_integer(name, getattr(self, name), minimum=1) > maximum:
                raise InputError(f"{name} must be at most {maximum:,}, got {getattr(self, name)}.")
        validate_index("the magnitude of seed", abs(self.seed), 2**63 // (self.steps + 1))
        self.create_model_config(self.vocab_size)  # validates the sizes
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be in [0, 1), got {self.dropout}.")
        if not 0 < self.learning_rate < 1:
            raise InputError(f"learning_rate must be in (0, 1), got {self.learning_rate}.")
        if not 0 <= self.weight_decay < math.inf:
            raise InputError(f"weight_decay must be a finite number of at least 0, got {self.weight_decay}.")

    def create_model_config(self, vocab_size: int) -> GPT2Config:
        return GPT2Config(vocab_size, self.block_size, self.n_embd, self.n_head, self.n_layer, self.dropout)

    def estimate_output_bytes(self) -> int:
        """Return an upper bound on the size of the saved twins, their tokenizers and the training record."""
        vocab_size = max(self.vocab_size, MIN_VOCAB_SIZE)
        block_parameters = 12 * self.n_embd**2 + 13 * self.n_embd
        tied_parameters = self.n_layer * block_parameters + (vocab_size + self.block_size + 2) * self.n_embd
        parameter_count = 2 * tied_parameters + vocab_size * self.n_embd
        return 4 * parameter_count + 200 * vocab_size + 100_000


def get_default_steps(corpus: Corpus) -> int:
    """Return `TrainingConfig.steps`, or fewer for a small corpus."""
    byte_count = sum(len(document.encode()) for document in corpus.train)
    return min(TrainingConfig.steps, max(MIN_DEFAULT_STEPS, byte_count // CORPUS_BYTES_PER_STEP))
