"""`Trace`: the result of one run, and everything that is computed from it."""

import html
import mimetypes
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
lazy from pandas import DataFrame
lazy from plotly.graph_objects import Figure

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.attention_checks import ANOMALY_MESSAGES, find_attention_anomalies
from gpt2viz.analysis.attention_matrix import AttentionMatrix, Measure
from gpt2viz.analysis.axis import Axis, Level, Query
from gpt2viz.analysis.direct_effects import Effects, compute_direct_effects
from gpt2viz.analysis.flow import compute_flow, merge_edges, validate_threshold
from gpt2viz.analysis.head_scores import compute_head_scores
from gpt2viz.analysis.logit_lens import get_layer_guesses, track_token
from gpt2viz.analysis.predictions import get_top_predictions, resolve_prediction_position
from gpt2viz.analysis.weight_table import create_weight_table
from gpt2viz.analysis.worksheet import Worksheet, compute_worksheet
from gpt2viz.api.causal_tables import create_ablation_table
from gpt2viz.errors import InputError
from gpt2viz.experiments.causal_maps import AblationMode
from gpt2viz.plotting.heatmap import create_heatmap
from gpt2viz.tracing.characters import search_characters
from gpt2viz.tracing.generation import SamplingConfig, generate_tokens
from gpt2viz.tracing.interventions import get_ablated_heads
from gpt2viz.tracing.lm_head import replace_lm_head
from gpt2viz.tracing.replay import (
    compute_layer_logits,
    record_residual_components,
    record_worksheet_activations,
)
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.stages import record_residual_stream
from gpt2viz.validation import validate_path
from gpt2viz.views.context import ViewContext
from gpt2viz.views.export import render_export
from gpt2viz.views.state import ViewState


class Trace:
    """The result of one run. Layers and heads count from 0, and None for either averages over them.

    A trace describes the weights at the time of its run. If they have changed since, a method that needs them
    raises `InputError`.
    """

    def __init__(self, run: RunResult, kind: AttentionType | None = None) -> None:
        self._run = run
        self.kind = run.resolve_attention_type(kind)
        self._queries = run.get_query_tokens(self.kind)
        self._keys = run.get_key_tokens(self.kind)

    def __repr__(self) -> str:
        return f"<Trace {self._run.runner.name}: {len(self._queries)} tokens>"

    @property
    def ids(self) -> list[int]:
        return list(self._queries.ids)

    @property
    def tokens(self) -> list[str]:
        return list(self._queries.labels)

    @property
    def words(self) -> list[str]:
        return list(self._queries.words.labels)

    @property
    def key_tokens(self) -> list[str]:
        """The key tokens, which differ from `tokens` in cross-attention."""
        return list(self._keys.labels)

    @property
    def key_words(self) -> list[str]:
        return list(self._keys.words.labels)

    @property
    def warnings(self) -> list[str]:
        """One sentence for each mistake that the weights reveal, such as a missing causal mask."""
        return [ANOMALY_MESSAGES[anomaly] for anomaly in find_attention_anomalies(self._run, self.kind)]

    @cached_property
    def attention(self) -> Tensor:
        """float32, (layer, head, query, key). Assembled on first use: 600 MB for GPT-2 at 1,024 tokens."""
        return self._run.activations.attention[self.kind].to_dense()

    @cached_property
    def logits(self) -> Tensor:
        """(vocabulary,): the logits of the next token, of an encoder's first mask, or of the labels."""
        return self._run.get_logits(resolve_prediction_position(self._run)).clone()

    def table(
        self,
        query: Query | None = None,
        layer: int | None = None,
        head: int | None = None,
        level: Level = "word",
        *,
        drop_first: bool = False,
        measure: Measure = "weight",
    ) -> DataFrame:
        """Return one row for each key: position, token, weight, note. The default query is the last word."""
        matrix = AttentionMatrix(self._run, self.kind, level, drop_first, measure)
        return create_weight_table(matrix, query, layer, head)

    def heatmap(
        self,
        layer: int | None = None,
        head: int | None = None,
        level: Level = "word",
        *,
        drop_first: bool = False,
        measure: Measure = "weight",
    ) -> Figure:
        """Return a plotly figure with one row for each query and one column for each key."""
        return create_heatmap(AttentionMatrix(self._run, self.kind, level, drop_first, measure), layer, head)

    def predictions(self, k: int = 10, position: Query | None = None, temperature: float = 1.0) -> DataFrame:
        """Return the top `k` tokens, or a classifier's labels: id, token, probability.

        `position` counts tokens. The default is the last token, or an encoder's first mask.
        """
        return DataFrame(get_top_predictions(self._run, k, position, temperature))

    def predict_characters(self, k: int = 5, temperature: float = 1.0) -> DataFrame:
        """Return the top `k` continuations that end on a character boundary: text, ids, probability.

        A token that ends inside a character is extended, and the probabilities are multiplied. Bytes that
        the bounded search leaves unfinished appear in `text` as U+FFFD.
        """
        self._run.runner.require_token_output()
        candidates = search_characters(self._run, resolve_prediction_position(self._run), k, temperature)
        rows = [(item.data.decode(errors="replace"), list(item.ids), item.probability) for item in candidates]
        return DataFrame(rows, columns=["text", "ids", "probability"])

    def heads(self, token: int | str | None = None, versus: int | str | None = None) -> DataFrame:
        """Return one row for each head: layer, head, its scores and, with `token`, its direct `effect`."""
        scores = compute_head_scores(self._run, self.kind)
        if token is not None:
            scores["effect"] = self.effects(token, versus).heads
        elif versus is not None:
            raise InputError("versus requires token.")
        layers, heads = torch.meshgrid(*map(torch.arange, scores["entropy"].shape), indexing="ij")
        columns = {"layer": layers, "head": heads} | scores
        return DataFrame({name: values.flatten().numpy() for name, values in columns.items()})

    def effects(self, token: int | str, versus: int | str | None = None) -> Effects:
        """Return the terms that sum to the next-token logit of `token`, minus that of `versus`."""
        runner = self._run.runner
        components = record_residual_components(self._run)
        versus_id = None if versus is None else runner.resolve_token_id(versus)
        return compute_direct_effects(components, runner.resolve_token_id(token), versus_id)

    def measure_ablations(
        self, token: int | str, versus: int | str | None = None, mode: AblationMode = "zero"
    ) -> DataFrame:
        """Ablate each head and MLP in turn, at every position: component, layer, head, change.

        `change` is that of the next-token log-probability of `token`, or of its logit minus that of `versus`.
        `mode` is "zero", or "mean" for the output's mean over the text's positions. An MLP has no `head`.
        """
        return create_ablation_table(self._run, token, versus, mode)

    def worksheet(self, query: Query, layer: int, head: int, level: Level = "word") -> Worksheet:
        """Return one head's intermediate tensors for a token, or for a word's last token."""
        position = self._get_last_token_index(query, level)
        blocks = record_worksheet_activations(self._run, position)
        return compute_worksheet(self._run, blocks, position, layer, head)

    def lens(self, query: Query = -1, level: Level = "word", *, token: int | str | None = None) -> DataFrame:
        """Return each layer's top prediction for the token after `query`: layer, id, token, probability.

        With `token`, an id or the text of one token, adds its `token_probability` and `token_rank` (from 1).
        """
        position = self._get_last_token_index(query, level)
        token_id = None if token is None else self._run.runner.resolve_token_id(token)
        layer_logits = compute_layer_logits(self._run, position)
        table = DataFrame(get_layer_guesses(self._run, layer_logits, position)).reset_index(names="layer")
        if token_id is None:
            return table
        probabilities, ranks = track_token(layer_logits, token_id)
        return table.assign(token_probability=probabilities, token_rank=ranks)

    def compute_flow(self, query: Query = -1, level: Level = "word", threshold: float = 0.04) -> DataFrame:
        """Return the information flow into `query` (Ferrando and Voita 2024): layer, source, target, share.

        `source` and `target` are positions at `level`; a word is queried at its last token. A target's
        shares in one layer add up to 1, and the row whose source is the target includes the residual stream.
        Parts with a share of at most `threshold`, from 0 to below 1, are dropped and the others rescaled.
        """
        position, threshold = self._get_last_token_index(query, level), validate_threshold(threshold)
        edges = compute_flow(self._run, record_residual_stream(self._run, position), position, threshold)
        axis = Axis(self._queries, level)
        rows = [edge[:4] for edge in merge_edges(edges, axis, axis)]
        return DataFrame(rows, columns=["layer", "source", "target", "share"])

    def generate(
        self,
        n: int = 20,
        temperature: float = 0.0,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int = 0,
    ) -> Trace:
        """Return a trace with `n` more tokens, or fewer after an end token. Temperature 0 is greedy."""
        return Trace(generate_tokens(self._run, n, SamplingConfig(temperature, top_k, top_p, seed)))

    def html(
        self,
        layers: Sequence[int] | None = None,
        *,
        layer: int | None = 0,
        head: int | None = 0,
        level: Level = "word",
        query: Query | None = None,
        temperature: float = 1.0,
        drop_first: bool = False,
        compact: bool = False,
    ) -> str:
        """Return a standalone page with `layers`, by default all. The keywords set its initial view.

        If `compact`, it has only the sentence and the table at `level`, and no plotly.js.
        """
        context = self._create_view_context(layer, head, level, query, temperature, drop_first)
        return render_export(context, layers, compact)

    def save(
        self, path: str | os.PathLike[str], layers: Sequence[int] | None = None, **initial_view: Any
    ) -> None:
        """Write `html(layers, **initial_view)` to `path`, whose suffix must not denote another file type."""
        output_path = Path(validate_path("path", path))
        if mimetypes.guess_file_type(output_path) not in ((None, None), ("text/html", None)):
            raise InputError(
                f"The export is an HTML page, so path must end in .html, got {output_path.name!r}. "
                "For an image, save the plotly figure from heatmap()."
            )
        page = self.html(layers, **initial_view)
        try:
            output_path.write_text(page, "utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {output_path}: {error.strerror}.") from None

    def _repr_html_(self) -> str:
        try:
            page = html.escape(self.html())
        except InputError as error:
            hint = " Use trace.save(path, layers=[...])." if error.code == "export_layers" else ""
            return f"<p>{html.escape(f'{self!r} {error}{hint}')}</p>"
        return f'<iframe title="gpt2viz" style="width:100%;height:720px;border:0" srcdoc="{page}"></iframe>'

    def _create_view_context(
        self,
        layer: int | None = 0,
        head: int | None = 0,
        level: Level = "word",
        query: Query | None = None,
        temperature: float = 1.0,
        drop_first: bool = False,
    ) -> ViewContext:
        run = self._run
        matrix = AttentionMatrix(run, self.kind, level, drop_first)
        position = matrix.queries.resolve_position(query)
        matrix.compute_values(layer, head, range(position, position + 1))  # validates `layer` and `head`
        state = ViewState(
            text=run.source.text,
            bos=run.runner.adapter.architecture == "decoder" and run.source.offsets[:1] == ((0, 0),),
            ablate=tuple(get_ablated_heads(run.activations.interventions)),
            kind=self.kind,
            level=level,
            drop=drop_first,
            layer=None if layer is None else int(layer),
            head=None if head is None else int(head),
            query=None if query is None else position,
            temperature=temperature,
        )
        return ViewContext(state, run, replace_lm_head)

    def _get_last_token_index(self, query: Query, level: Level) -> int:
        axis = Axis(self._queries, level)
        return axis.get_last_token_index(axis.resolve_position(query))
