"""The fields of the Compare tab."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gpt2viz.views.fields.link import RESET, Link


@dataclass(frozen=True, kw_only=True)
class CompareFields:
    compare: Annotated[Literal["senses", "models"], Link("choice")] = "senses"

    # The word, and each sense's sentences, one a line. None selects the preset's value, if the word has one.
    word: Annotated[str | None, Link("text")] = None
    sense1: Annotated[str | None, Link("text")] = None
    sense2: Annotated[str | None, Link("text")] = None
    # The number of blocks passed. None selects the layer with the largest gap.
    sense_layer: Annotated[int | None, Link("integer"), RESET] = None

    # The second model. An empty name selects the counterpart of `model`, such as its twin.
    other: Annotated[str, Link("text")] = ""
    other_layer: Annotated[int | None, Link("integer_or_mean")] = 0
    other_head: Annotated[int | None, Link("integer_or_mean")] = 0
    # Whether the second model shows `layer` and `head`, if both models have the same tokens and heads.
    same_head: Annotated[bool, Link("boolean")] = True

    # Three sentences and the selected word in each. Setting any of these opens the three-sentence view,
    # in which None selects the default preset's value.
    a: Annotated[str | None, Link("text")] = None
    b: Annotated[str | None, Link("text")] = None
    c: Annotated[str | None, Link("text")] = None
    qa: Annotated[int | None, Link("integer")] = None
    qb: Annotated[int | None, Link("integer")] = None
    qc: Annotated[int | None, Link("integer")] = None
