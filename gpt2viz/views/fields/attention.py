"""The fields of the page frame and the Attention tab."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.attention_matrix import Measure
from gpt2viz.analysis.axis import Level
from gpt2viz.views.fields.link import RESET, Link

Tying = Literal["tied", "untied"]
Tab = Literal["attention", "model", "causes", "tying", "compare", "learn"]
Section = Literal["more", "worksheet", "lens"]
SortKey = Literal[
    "none",
    "toward",
    "effect",
    "ablation",
    "previous",
    "first",
    "itself",
    "duplicate",
    "induction",
    "entropy",
    "distance",
]
TableOrder = Literal["position", "-position", "token", "-token", "weight", "-weight", "note", "-note"]

DEFAULT_TEXT = "나는 오늘 SSAFY에 간다"
ZOOM_ROW_COUNTS = (0, 12, 24, 64, 256)


@dataclass(frozen=True, kw_only=True)
class AttentionFields:
    text: Annotated[str, Link("text", always_written=True)] = DEFAULT_TEXT
    model: Annotated[str, Link("text", always_written=True)] = ""
    # None selects the mean over all layers or all heads.
    layer: Annotated[int | None, Link("integer_or_mean", always_written=True), RESET] = 0
    head: Annotated[int | None, Link("integer_or_mean", always_written=True), RESET] = 0
    level: Annotated[Level, Link("choice", always_written=True)] = "word"
    # The selected position at `level`. None selects the last word.
    query: Annotated[int | None, Link("integer")] = None
    # A row that a zoomed heatmap must include. None selects the last word.
    anchor: Annotated[int | None, Link("integer_or_last", default_field="query"), RESET] = None
    # None keeps the lm_head that the model was trained with.
    tying: Annotated[Tying | None, Link("choice"), RESET] = None
    untied: Annotated[Literal["fresh", "copy"], Link("choice")] = "fresh"
    tab: Annotated[Tab, Link("choice")] = "attention"
    open: Annotated[tuple[Section, ...], Link("choice")] = ()
    bos: Annotated[bool, Link("boolean"), RESET] = False
    # Whether the first token is excluded and each row renormalized.
    drop: Annotated[bool, Link("boolean"), RESET] = False
    # Generated token ids that follow `text`.
    append: Annotated[tuple[int, ...], Link("integer"), RESET] = ()
    ablate: Annotated[tuple[tuple[int, int], ...], Link("head_index"), RESET] = ()
    # The heatmap's row count. 0 displays all rows, and None selects by text length.
    zoom: Annotated[int | None, Link("choice", choices=ZOOM_ROW_COUNTS)] = None
    target: Annotated[str, Link("text"), RESET] = ""
    kind: Annotated[AttentionType | None, Link("choice"), RESET] = None
    measure: Annotated[Measure, Link("choice"), RESET] = "weight"
    # Whether the picture and the table show the weights on the selection, instead of those from it.
    reverse: Annotated[bool, Link("boolean")] = False
    # Heads that the picture draws besides the selected one.
    overlay: Annotated[tuple[tuple[int, int], ...], Link("head_index"), RESET] = ()
    # The weight table's sort column, with "-" for the reverse of its natural order.
    order: Annotated[TableOrder | None, Link("choice")] = None
    expand: Annotated[bool, Link("boolean")] = False
    find: Annotated[str, Link("text")] = ""
    present: Annotated[bool, Link("boolean")] = False
    # None follows the browser.
    lang: Annotated[Literal["en", "ko"] | None, Link("choice")] = None

    # Head ranking: `toward` is a key position, and also the selection in reversed cross-attention.
    # `token` and `versus` are token ids.
    sort: Annotated[SortKey, Link("choice"), RESET] = "none"
    toward: Annotated[int | None, Link("integer"), RESET] = None
    token: Annotated[int | None, Link("integer"), RESET] = None
    versus: Annotated[int | None, Link("integer"), RESET] = None

    # Predictions and generation.
    temperature: Annotated[float, Link("number", minimum=0.1, maximum=2)] = 1.0
    sample: Annotated[bool, Link("boolean")] = False
    top_k: Annotated[int | None, Link("integer", minimum=1)] = None
    top_p: Annotated[float | None, Link("number", minimum=0.01, maximum=1)] = None
    seed: Annotated[int, Link("integer")] = 0
