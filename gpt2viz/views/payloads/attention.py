"""Payloads for the text, the heatmap, the thumbnails and the head scores."""

from typing import TypedDict

import torch
from torch import Tensor

from gpt2viz.adapters.base import Architecture, AttentionType, OutputType
from gpt2viz.analysis.attention_checks import Anomaly, find_attention_anomalies
from gpt2viz.analysis.axis import Axis
from gpt2viz.analysis.head_scores import assign_badges, compute_head_scores
from gpt2viz.analysis.thumbnails import compute_thumbnails
from gpt2viz.analysis.weight_table import compute_relations
from gpt2viz.plotting.axes import FigureSpec
from gpt2viz.plotting.heatmap import compute_heatmap_values, create_heatmap_frame
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.features import Feature, list_features
from gpt2viz.tracing.lm_head import ParameterCounts, count_parameters
from gpt2viz.tracing.runner import LMHeadType, ModelRunner
from gpt2viz.views.context import ViewContext
from gpt2viz.views.serialization import JsonVector, to_json_list


class ModelPayload(TypedDict):
    architecture: Architecture
    output_type: OutputType
    features: list[Feature]
    supports_ablation: bool
    context_length: int
    lm_head_type: LMHeadType
    parameter_counts: ParameterCounts | None
    mask_token: str | None
    supports_bos: bool


class OutlinePayload(TypedDict):
    """The part of `TextPayload` that needs no forward pass."""

    token_count: int
    generated_text: str  # without an unfinished last character
    model: ModelPayload


class AxisPayload(TypedDict):
    labels: list[str]
    first_position: int
    source: str
    end_offsets: list[int | None]  # by position, in code points of `source`; None for a special token
    first_generated_position: int  # the first without a typed token


class TextPayload(OutlinePayload):
    queries: AxisPayload
    keys: AxisPayload | None  # None if they equal the queries
    default_query: int
    attention_type: AttentionType
    attention_types: list[AttentionType]
    is_causal: bool
    anomalies: list[Anomaly]
    shape: tuple[int, int, int, int]  # (layer, head, query token, key token)


class FramePayload(TypedDict):
    spec: FigureSpec
    rows: tuple[int, int]  # start and stop
    columns: tuple[int, int]
    notes: Tensor  # uint8 (row, key), with one bit for each of `RELATION_NOTES`


class ScoresPayload(TypedDict):
    scores: dict[str, JsonVector]
    badges: list[str | None]


def build_outline_payload(runner: ModelRunner, tokens: TokenSequence) -> OutlinePayload:
    adapter = runner.adapter
    model: ModelPayload = {
        "architecture": adapter.architecture,
        "output_type": adapter.output_type,
        "features": list_features(adapter),
        "supports_ablation": adapter.architecture != "encoder-decoder"
        and adapter.supports_all("head_outputs"),
        "context_length": adapter.context_length,
        "lm_head_type": runner.lm_head_type,
        "parameter_counts": count_parameters(runner) if runner.supports_feature("tying") else None,
        "mask_token": runner.tokenizer.mask_token,
        "supports_bos": runner.tokenizer.start_id is not None and adapter.architecture == "decoder",
    }
    generated_bytes = b"".join(map(runner.tokenizer.get_token_bytes, tokens.ids[tokens.prompt_length :]))
    return {
        "token_count": len(tokens),
        "generated_text": generated_bytes.decode(errors="ignore"),
        "model": model,
    }


def build_text_payload(context: ViewContext) -> TextPayload:
    run, matrix = context.base_run, context.matrix
    return {
        **build_outline_payload(run.runner, run.source),
        "queries": _build_axis_payload(matrix.queries),
        "keys": _build_axis_payload(matrix.keys) if matrix.attention_type == "cross" else None,
        "default_query": matrix.queries.default_position,
        "attention_type": matrix.attention_type,
        "attention_types": list(run.activations.attention),
        "is_causal": matrix.weights.is_causal,
        "anomalies": find_attention_anomalies(run, matrix.attention_type),
        "shape": matrix.weights.shape,
    }


def build_frame_payload(context: ViewContext) -> FramePayload:
    rows, columns = context.rows, context.columns
    relations = torch.from_numpy(compute_relations(context.matrix, rows)).to(torch.uint8)
    bit_indices = torch.arange(len(relations), dtype=torch.uint8)[:, None, None]
    return {
        "spec": create_heatmap_frame(context.matrix, rows, columns),
        "rows": (rows.start, rows.stop),
        "columns": (columns.start, columns.stop),
        "notes": (relations << bit_indices).sum(0, dtype=torch.uint8),
    }


def build_matrix_payload(context: ViewContext) -> Tensor:
    """Return the heatmap's rows, with every key."""
    return compute_heatmap_values(context.matrix, context.state.layer, context.state.head, context.rows)


def build_thumbnails_payload(context: ViewContext) -> Tensor:
    """Return uint8 thumbnails, in which 255 is a weight of 1, or the layer's largest value norm."""
    thumbnails = compute_thumbnails(context.matrix)
    if context.state.measure == "value-norm":
        thumbnails = thumbnails / thumbnails.amax((1, 2, 3), keepdim=True).clamp_min(1e-12)
    return (thumbnails * 255).round_().to(torch.uint8)


def build_scores_payload(context: ViewContext) -> ScoresPayload:
    run = context.base_run
    scores = compute_head_scores(run, run.resolve_attention_type(context.state.kind))
    return {
        "scores": {name: to_json_list(values) for name, values in scores.items()},
        "badges": assign_badges(scores),
    }


def build_key_weights_payload(context: ViewContext) -> JsonVector:
    """Return every head's weight from the selected query to the key `state.toward`."""
    key_positions = context.matrix.keys.positions
    key = context.state.toward or 0
    column = key_positions.index(key) if key in key_positions else 0
    row_values = context.matrix.compute_all_heads(range(context.query, context.query + 1))
    return to_json_list(row_values[:, :, 0, column])


def _build_axis_payload(axis: Axis) -> AxisPayload:
    tokens = axis.tokens
    end_offsets: list[int | None] = [None] * len(axis.labels)
    for position, token_id, span in zip(
        axis.token_positions, tokens.ids, tokens.decoded.token_spans, strict=True
    ):
        if token_id in tokens.tokenizer.special_tokens:
            continue
        is_blank = not tokens.decoded.text[span.start : span.stop].strip()
        if not (is_blank and end_offsets[position]):  # trailing whitespace does not extend a word
            end_offsets[position] = span.stop
    return {
        "labels": axis.labels,
        "first_position": axis.positions.start,
        "source": tokens.decoded.text,
        "end_offsets": end_offsets,
        "first_generated_position": axis.token_positions[tokens.prompt_length - 1] + 1,
    }
