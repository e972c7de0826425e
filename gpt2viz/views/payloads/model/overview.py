"""The overview's rows, and the edges between them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

from torch import Tensor

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.axis import Axis
from gpt2viz.analysis.flow import (
    Edge,
    compute_flow,
    limit_positions,
    list_attention_edges,
    merge_edges,
)
from gpt2viz.tracing.stages import get_input_vectors, record_residual_stream
from gpt2viz.validation import validate_choice
from gpt2viz.views.context import ViewContext
from gpt2viz.views.fields.model import FLOW_THRESHOLDS
from gpt2viz.views.payloads.model.stages import Stack, compute_color_limit, get_selected_stack

MAX_ROWS = 24  # in each stack
MIN_ROWS = 6
EMBEDDING_PREVIEW_LENGTH = 32
MAX_ATTENTION_EDGES = 3  # into one position in one layer
MAX_NAMED_HEADS = 4
DEFAULT_THRESHOLD = 0.02
LONG_WORD_THRESHOLD = 0.01  # a word of many tokens spreads its share over them
LONG_TEXT_THRESHOLD = 0.03  # a lower one reaches more than MAX_ROWS, and each reached token takes time
LONG_WORD_TOKENS = 3
SHORT_TEXT_TOKENS = 64


class StackPayload(TypedDict):
    name: Stack
    layer_count: int
    labels: list[str]  # by position
    ids: list[Sequence[int]]  # by position
    embeddings: Tensor | None  # (token, EMBEDDING_PREVIEW_LENGTH): the start of the first layer's input
    width: int | None
    color_limit: float


class EdgePayload(TypedDict):
    attention_type: AttentionType
    layer: int
    source: int
    target: int
    share: float  # through attention, so without the residual stream
    heads: list[tuple[int, float]]  # strongest first


class FlowPayload(TypedDict):
    measure: Literal["flow", "attention"]  # "attention" if the model lacks the hook points for flow
    threshold: float | None
    positions: dict[Stack, list[int]]  # the displayed rows
    omitted_count: int  # positions that the edges reach, and that are not displayed
    edges: list[EdgePayload]


def build_tokens_payload(context: ViewContext) -> list[StackPayload]:
    """Return one stack, or an encoder and a decoder."""
    run = context.base_run
    stacks: list[StackPayload] = []
    for name, weights in run.activations.attention.items():
        if name == "cross":
            continue
        axis = _get_axis(context, name)
        vectors = get_input_vectors(run, context.yield_control) if axis.tokens is run.source else None
        embeddings = None if vectors is None else vectors[:, :EMBEDDING_PREVIEW_LENGTH].float()
        token_ranges = map(axis.get_token_range, axis.positions)
        stacks.append(
            {
                "name": name,
                "layer_count": weights.shape[0],
                "labels": axis.labels,
                "ids": [axis.tokens.ids[tokens.start : tokens.stop] for tokens in token_ranges],
                "embeddings": embeddings,
                "width": None if vectors is None else vectors.shape[1],
                "color_limit": 1.0 if embeddings is None else compute_color_limit(embeddings),
            }
        )
    return stacks


def build_flow_payload(context: ViewContext) -> FlowPayload:
    run, stack = context.base_run, get_selected_stack(context)
    if not run.runner.supports_feature("flow"):
        return _build_attention_payload(context)
    position, axis = context.query_token_index, _get_axis(context, stack)
    threshold = _select_threshold(context, axis)
    yield_control = context.yield_control if run.runner.is_long_pass(len(run.source)) else None
    stream = record_residual_stream(run, position, yield_control)
    all_edges = merge_edges(compute_flow(run, stream, position, threshold, yield_control), axis, axis)
    edges = limit_positions(all_edges, context.query, MAX_ROWS)
    positions = _select_rows(axis, [context.query, *(edge.source for edge in edges)])
    return {
        "measure": "flow",
        "threshold": threshold,
        "positions": {stack: positions},
        "omitted_count": len({edge.source for edge in all_edges}.difference(positions)),
        "edges": [_build_edge(stack, edge) for edge in edges],
    }


def _select_threshold(context: ViewContext, axis: Axis) -> float:
    if context.state.flow_threshold is not None:
        return validate_choice("flow_threshold", context.state.flow_threshold, FLOW_THRESHOLDS)
    if len(axis.tokens) > SHORT_TEXT_TOKENS:
        return LONG_TEXT_THRESHOLD
    has_long_words = len(axis.tokens) >= LONG_WORD_TOKENS * len(axis.positions)
    return LONG_WORD_THRESHOLD if has_long_words else DEFAULT_THRESHOLD


def _build_attention_payload(context: ViewContext) -> FlowPayload:
    """Draw the largest mean weights into the selection, and into the source words that it attends to most."""
    run, stack = context.base_run, get_selected_stack(context)

    def list_edges(attention_type: AttentionType, target_tokens: Iterable[int]) -> list[Edge]:
        sources = Axis(run.get_key_tokens(attention_type), context.state.level)
        targets = Axis(run.get_query_tokens(attention_type), context.state.level)
        edges = merge_edges(list_attention_edges(run, attention_type, target_tokens), sources, targets)
        return _keep_largest(edges, is_self_attention=attention_type != "cross")

    edges_by_type: dict[AttentionType, list[Edge]] = {stack: list_edges(stack, [context.query_token_index])}
    if stack == "decoder" and "cross" in run.activations.attention:
        edges_by_type["cross"] = list_edges("cross", [context.query_token_index])
        strongest_source = max(edges_by_type["cross"], key=lambda edge: edge.share).source
        source_token = _get_axis(context, "encoder").get_last_token_index(strongest_source)
        edges_by_type["encoder"] = list_edges("encoder", [source_token])

    reached: defaultdict[Stack, list[int]] = defaultdict(list, {stack: [context.query]})
    if "cross" in edges_by_type:
        reached["encoder"].append(strongest_source)
    for attention_type, edges in edges_by_type.items():
        strongest_first = sorted(edges, key=lambda edge: -edge.share)
        reached["encoder" if attention_type == "cross" else attention_type] += [
            edge.source for edge in strongest_first
        ]
    positions: dict[Stack, list[int]] = {
        name: _select_rows(_get_axis(context, name), reached[name])
        for name in run.activations.attention
        if name != "cross"
    }
    return {
        "measure": "attention",
        "threshold": None,
        "positions": positions,
        "omitted_count": sum(len(set(reached[name]).difference(positions[name])) for name in positions),
        "edges": [_build_edge(name, edge) for name, edges in edges_by_type.items() for edge in edges],
    }


def _keep_largest(edges: Sequence[Edge], is_self_attention: bool) -> list[Edge]:
    """`edges` have one target. Its weight on itself has no edge to draw."""
    by_layer: defaultdict[int, list[Edge]] = defaultdict(list)
    for edge in sorted(edges, key=lambda edge: -edge.share):
        if not (is_self_attention and edge.source == edge.target):
            by_layer[edge.layer].append(edge)
    return [edge for layer in sorted(by_layer) for edge in by_layer[layer][:MAX_ATTENTION_EDGES]]


def _select_rows(axis: Axis, reached_positions: Sequence[int]) -> list[int]:
    """Return every position of a short text, or else the first `MAX_ROWS` of `reached_positions`.

    The first of those is the selection. If they are few, the positions before it are added as context.
    """
    if len(axis.positions) <= MAX_ROWS:
        return list(axis.positions)
    positions = list(dict.fromkeys(reached_positions or axis.positions))[:MAX_ROWS]
    preceding = [position for position in reversed(range(positions[0])) if position not in positions]
    return sorted(positions + preceding[: max(0, MIN_ROWS - len(positions))])


def _build_edge(attention_type: AttentionType, edge: Edge) -> EdgePayload:
    return {
        "attention_type": attention_type,
        "layer": edge.layer,
        "source": edge.source,
        "target": edge.target,
        "share": sum(edge.head_shares.values()),
        "heads": sorted(edge.head_shares.items(), key=lambda item: -item[1])[:MAX_NAMED_HEADS],
    }


def _get_axis(context: ViewContext, stack: Stack) -> Axis:
    return Axis(context.base_run.get_query_tokens(stack), context.state.level)
