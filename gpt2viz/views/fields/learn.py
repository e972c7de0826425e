"""The fields of the Learn tab."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gpt2viz.adapters.base import AttentionType
from gpt2viz.experiments.lesson_texts import LESSON_TEXTS
from gpt2viz.experiments.lessons import INFLUENCE_DISTANCES, PositionEncoding
from gpt2viz.views.fields.link import RESET, Link
from gpt2viz.views.fields.model import Stage

# A number is the identifier that a lesson was released with, not its index in the course.
Lesson = Literal["tokens", "embeddings", 1, 2, 3, 4, 5, 6, "logits", 7, 8]


@dataclass(frozen=True, kw_only=True)
class LearnFields:
    # None until the tab opens: at the first lesson after a click, and at lesson 1 from a link.
    lesson: Annotated[Lesson | None, Link("choice")] = None
    # The selected word in lessons 4 and 5, and the selected token in the model's pictures. None is the last.
    lesson_word: Annotated[int | None, Link("integer")] = None
    lesson_token: Annotated[int | None, Link("integer"), RESET] = None
    # Lesson 1: one slider value for each word.
    amounts: Annotated[tuple[float, ...], Link("number", minimum=0, maximum=1)] = (0.1, 0.2, 0.6, 0.1)
    # Lesson 2: Q, K and V in row-major order. Empty selects the example's values.
    qkv: Annotated[tuple[float, ...], Link("number", minimum=-1000, maximum=1000)] = ()
    scaled: Annotated[bool, Link("boolean")] = True
    masked: Annotated[bool, Link("boolean")] = False
    # Lesson 3: its sentence, and the selection in each of its two models.
    sentence: Annotated[str, Link("text")] = LESSON_TEXTS["sentence"].korean
    causal_layer: Annotated[int | None, Link("integer_or_mean")] = None
    causal_head: Annotated[int | None, Link("integer_or_mean")] = None
    causal_query: Annotated[int | None, Link("integer_or_last")] = 0
    bert_layer: Annotated[int | None, Link("integer_or_mean")] = None
    bert_head: Annotated[int | None, Link("integer_or_mean")] = None
    bert_query: Annotated[int | None, Link("integer_or_last")] = 1
    # Lesson 4: the two compared heads of layer 0 (empty selects the most different), and the ablated heads.
    lesson_heads: Annotated[tuple[int, ...], Link("integer"), RESET] = ()
    off: Annotated[tuple[int, ...], Link("integer"), RESET] = (0,)
    # Lesson 5: the position encoding, and the seed of the word order.
    positions: Annotated[PositionEncoding, Link("choice")] = "none"
    shuffle: Annotated[int, Link("integer")] = 0
    # Lesson 6: the block's layer and head, and its structure.
    block: Annotated[int, Link("integer"), RESET] = 0
    block_head: Annotated[int, Link("integer"), RESET] = 0
    post_norm: Annotated[bool, Link("boolean")] = False
    relu: Annotated[bool, Link("boolean")] = False
    # The selected stage in the model's pictures. A number is a released identifier of a block's stage.
    stage: Annotated[Literal[0, 1, 2, 3, 4, 5, 6, 7] | Stage, Link("choice")] = 0
    # The logits lesson.
    lesson_temperature: Annotated[float, Link("number", minimum=0.1, maximum=2)] = 1.0
    # Lesson 7.
    distance: Annotated[int, Link("choice", choices=INFLUENCE_DISTANCES)] = 16
    # Lesson 8: the date model's text and selection.
    date: Annotated[str, Link("text")] = LESSON_TEXTS["date"].korean
    date_kind: Annotated[AttentionType, Link("choice")] = "cross"
    date_head: Annotated[int | None, Link("integer_or_mean")] = None
    date_query: Annotated[int | None, Link("integer_or_last")] = 3
    date_reverse: Annotated[bool, Link("boolean")] = False
    date_toward: Annotated[int | None, Link("integer")] = None
