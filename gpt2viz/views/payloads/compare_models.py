"""The payload of the Compare tab's two-model mode."""

from typing import TypedDict

from torch import Tensor

from gpt2viz.analysis.attention_difference import AttentionPair
from gpt2viz.analysis.axis import Level
from gpt2viz.plotting.axes import FigureSpec, create_labeled_axis
from gpt2viz.plotting.heatmap import create_heatmap_frame
from gpt2viz.views.context import ViewContext
from gpt2viz.views.payloads import attention
from gpt2viz.views.payloads.predictions import PredictionsPayload, build_predictions_payload


class SidePayload(TypedDict):
    """One model's payloads, as in the attention view."""

    layer: int | None
    head: int | None
    common_positions: list[int]
    text: attention.TextPayload
    frame: attention.FramePayload
    matrix: Tensor
    predictions: PredictionsPayload


class DifferencePayload(TypedDict):
    spec: FigureSpec
    matrix: Tensor  # (common query, common key): the second model's weights minus the first's
    distance: float
    # (layer, head) of the second model: its distance from the same head of the first model if
    # `has_paired_heads`, and otherwise from the first model's selected head.
    head_distances: Tensor


class ModelComparisonPayload(TypedDict):
    level: Level
    has_same_tokens: bool
    has_paired_heads: bool  # the tokens, the layer count and the head count are all equal
    sides: list[SidePayload]
    difference: DifferencePayload


def build_model_comparison_payload(
    first: ViewContext, second: ViewContext, is_head_linked: bool
) -> ModelComparisonPayload:
    """With `is_head_linked`, the second model shows the first model's head if their heads are paired."""
    first_tokens, second_tokens = first.base_run.source, second.base_run.source
    has_same_tokens = (first_tokens.ids, first_tokens.labels) == (second_tokens.ids, second_tokens.labels)
    level = first.state.level if has_same_tokens else "word"
    first, second = _resolve_view(first, level), _resolve_view(second, level)
    has_paired_heads = has_same_tokens and first.matrix.weights.shape == second.matrix.weights.shape
    if has_paired_heads and is_head_linked:
        second = second.replace_state(layer=first.state.layer, head=first.state.head)
    pair = AttentionPair(first.matrix, second.matrix)
    first_values = first.matrix.compute_values(first.state.layer, first.state.head)
    second_values = second.matrix.compute_values(second.state.layer, second.state.head)
    reference_values = first.matrix.compute_all_heads(first.rows) if has_paired_heads else first_values
    return {
        "level": level,
        "has_same_tokens": has_same_tokens,
        "has_paired_heads": has_paired_heads,
        "sides": list(map(_build_side_payload, (first, second), pair.common_positions, strict=True)),
        "difference": {
            "spec": _create_difference_frame(pair),
            "matrix": pair.compute_difference(first_values, second_values),
            "distance": float(pair.compute_distance(first_values, second_values)),
            "head_distances": pair.compute_distance(
                reference_values, second.matrix.compute_all_heads(second.rows)
            ),
        },
    }


def _resolve_view(context: ViewContext, level: Level) -> ViewContext:
    """Select every row of the source's self-attention. A layer or head that the model lacks becomes 0."""
    attention_weights = context.base_run.activations.attention
    kind = "encoder" if "encoder" in attention_weights else "decoder"
    layer_count, head_count, _, _ = context.replace_state(kind=kind).matrix.weights.shape
    layer, head = context.state.layer, context.state.head
    return context.replace_state(
        kind=kind,
        level=level,
        zoom=0,
        layer=layer if layer is None or 0 <= layer < layer_count else 0,
        head=head if head is None or 0 <= head < head_count else 0,
    )


def _build_side_payload(context: ViewContext, common_positions: list[int]) -> SidePayload:
    return {
        "layer": context.state.layer,
        "head": context.state.head,
        "common_positions": common_positions,
        "text": attention.build_text_payload(context),
        "frame": attention.build_frame_payload(context),
        "matrix": attention.build_matrix_payload(context),
        "predictions": build_predictions_payload(context),
    }


def _create_difference_frame(pair: AttentionPair) -> FigureSpec:
    positions = pair.common_positions[0]
    labels = [pair.first.queries.labels[position] for position in positions]
    categories, axis = create_labeled_axis(labels, range(len(labels)))
    [trace] = create_heatmap_frame(pair.first, range(0), range(0))["data"]
    return {
        "data": [trace | {"x": categories, "y": categories}],
        "layout": {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}},
    }
