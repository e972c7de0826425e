"""The fields of the Causes tab's "Many sentences" mode."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gpt2viz.views.fields.link import RESET, Link

HeadScore = Literal["previous", "first", "itself", "duplicate", "induction", "entropy", "distance"]


@dataclass(frozen=True, kw_only=True)
class ManySentencesFields:
    # One sentence on each line. None selects the built-in `sentences_set`.
    sentences: Annotated[str | None, Link("text")] = None
    sentences_set: Annotated[Literal["english", "korean"], Link("choice")] = "english"
    sentences_score: Annotated[HeadScore, Link("choice")] = "induction"
    # None selects the head with the highest mean.
    sentences_layer: Annotated[int | None, Link("integer"), RESET] = None
    sentences_head: Annotated[int | None, Link("integer"), RESET] = None
