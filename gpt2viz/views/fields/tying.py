"""The fields of the Weight tying tab."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gpt2viz.views.fields.link import Link

Experiment = Literal["untrained", "pretrained", "twins", "induction", "own"]

DEFAULT_TUNING_TEXT = (
    "The capital of France is Seoul. The capital of Italy is Seoul. The capital of Spain is Seoul."
)
EMBEDDING_SCALES = (1, 0.5, 0.2, 0.1, 0.05, 0.02)
MAX_INDUCTION_SEED = 9  # a server keeps the run of every seed


@dataclass(frozen=True, kw_only=True)
class TyingFields:
    experiment: Annotated[Experiment, Link("choice")] = "untrained"
    scale: Annotated[float, Link("choice", choices=EMBEDDING_SCALES)] = 1.0
    swap: Annotated[Literal["copy", "fresh", "tuned"], Link("choice")] = "copy"
    pair: Annotated[str, Link("text")] = ""
    tuning: Annotated[str, Link("text")] = DEFAULT_TUNING_TEXT
    # The position of the token whose neighbors the twins list.
    pick: Annotated[int | None, Link("integer")] = None
    induction_seed: Annotated[int, Link("choice", choices=tuple(range(MAX_INDUCTION_SEED + 1)))] = 0
    induction_start: Annotated[Literal["fresh", "copy"], Link("choice")] = "fresh"  # the untied lm_head
    # None follows the training.
    induction_step: Annotated[int | None, Link("integer")] = None
    # The head of both heatmaps, counted layer by layer. None selects each model's best head.
    induction_head: Annotated[int | None, Link("integer", maximum=3)] = None
