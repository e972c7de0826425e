"""A view state together with the run that its payloads are computed from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import LMHeadType, ModelRunner
from gpt2viz.views.fields.attention import Tying
from gpt2viz.views.state import ViewState

MAX_UNZOOMED_ROWS = 64
DEFAULT_ZOOM_ROWS = 24


@dataclass(frozen=True, eq=False)
class ViewContext:
    state: ViewState
    base_run: RunResult  # with the model's own `lm_head`
    replace_lm_head: Callable[[ModelRunner, LMHeadType], ModelRunner]
    get_cached_unablated_run: Callable[[], RunResult] | None = None
    yield_control: Callable[[], None] | None = None  # called between the passes of a long computation

    def replace_state(self, **changes: Any) -> ViewContext:
        """`changes` must not include a field that the run depends on."""
        return replace(self, state=replace(self.state, **changes))

    @cached_property
    def run(self) -> RunResult:
        """The run with the `lm_head` that the tying toggle selects."""
        return self.get_run_for_tying(self.tying)

    @property
    def tying(self) -> Tying | None:
        """None if the model's `lm_head` cannot be replaced."""
        if not self.base_run.runner.supports_feature("tying"):
            return None
        return self.state.tying or self._base_tying

    def get_run_for_tying(self, tying: Tying | None) -> RunResult:
        if tying in (None, self._base_tying):
            return self.base_run
        lm_head_type: LMHeadType = "tied" if tying == "tied" else self.state.untied
        return self.base_run.replace_runner(self.replace_lm_head(self.base_run.runner, lm_head_type))

    def get_unablated_run(self) -> RunResult:
        if self.get_cached_unablated_run:
            return self.get_cached_unablated_run()
        self.base_run.validate_weights()
        return self.base_run.runner.run_tokens(self.base_run.source)

    @cached_property
    def matrix(self) -> AttentionMatrix:
        state = self.state
        attention_type = self.base_run.resolve_attention_type(state.kind)
        return AttentionMatrix(self.base_run, attention_type, state.level, state.drop, state.measure)

    @cached_property
    def query(self) -> int:
        return self._resolve_row(self.state.query)

    @property
    def query_token_index(self) -> int:
        """The selected token, or the last token of the selected word."""
        return self.matrix.queries.get_last_token_index(self.query)

    @cached_property
    def rows(self) -> range:
        """The query positions in the heatmap."""
        positions = self.matrix.queries.positions
        row_count = self.state.zoom
        if row_count is None:
            row_count = 0 if len(positions) <= MAX_UNZOOMED_ROWS else DEFAULT_ZOOM_ROWS
        if not 0 < row_count < len(positions):
            return positions
        preferred_stop = self._resolve_row(self.state.anchor) + 1 + row_count // 4
        stop = min(max(preferred_stop, positions.start + row_count), positions.stop)
        return range(stop - row_count, stop)

    @property
    def columns(self) -> range:
        return self.matrix.keys.positions if self.matrix.attention_type == "cross" else self.rows

    @property
    def _base_tying(self) -> Tying:
        return "tied" if self.base_run.runner.lm_head_type == "tied" else "untied"

    def _resolve_row(self, position: int | None) -> int:
        """A position can be out of range after the text was shortened; the last word then replaces it."""
        queries = self.matrix.queries
        return (
            position if position is not None and position in queries.positions else queries.default_position
        )
