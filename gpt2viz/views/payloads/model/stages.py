"""The selected token's vectors before the first block, and inside the open block."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, TypedDict

import torch
from torch import Tensor

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.flow import get_attention_row
from gpt2viz.analysis.thumbnails import compute_thumbnails
from gpt2viz.tracing.activations import AttentionWeights
from gpt2viz.tracing.interventions import get_ablated_heads
from gpt2viz.tracing.stages import compute_block_stages, compute_input_stages
from gpt2viz.validation import validate_index
from gpt2viz.views.context import ViewContext

Stack = Literal["encoder", "decoder"]
COLOR_LIMIT_QUANTILE = 0.98  # a few dimensions of the residual stream are 100 times the others
LISTED_KEY_COUNT = 5


class VectorPayload(TypedDict):
    values: Tensor  # (length,)
    color_limit: float  # values of this magnitude or more get the full color
    mean: float
    deviation: float


class InputPayload(TypedDict):
    token: str
    id: int
    position: int
    vocab_size: int
    vectors: dict[str, VectorPayload]


class HeadsPayload(TypedDict):
    thumbnails: Tensor  # uint8 (1, head, row, column)
    is_causal: bool
    top_keys: list[tuple[str, float]]  # the selected head's largest weights, with their tokens


class BlockPayload(TypedDict):
    stack: Stack
    layer: int
    layer_count: int
    head: int
    head_count: int
    ablated_heads: list[int]
    token: str
    activation: str | None  # the MLP's, if known
    vectors: dict[str, VectorPayload]  # `query`, `key` and `value` are the selected head's
    attention: HeadsPayload
    cross_attention: HeadsPayload | None


def get_selected_stack(context: ViewContext) -> Stack:
    return "encoder" if context.matrix.attention_type == "encoder" else "decoder"


def compute_color_limit(values: Tensor) -> float:
    """Return a magnitude, of two significant digits, that few of `values` exceed."""
    magnitudes = values.flatten().abs()
    rank = max(1, round(COLOR_LIMIT_QUANTILE * len(magnitudes)))
    limit = float(magnitudes.kthvalue(rank).values) or float(magnitudes.max()) or 1.0
    return float(f"{limit:.2g}")


def build_vectors(vectors: Mapping[str, Tensor]) -> dict[str, VectorPayload]:
    payloads: dict[str, VectorPayload] = {}
    for name, vector in vectors.items():
        values = vector.detach().flatten().float().cpu()
        deviation, mean = torch.std_mean(values, correction=0)
        payloads[name] = {
            "values": values,
            "color_limit": compute_color_limit(values),
            "mean": float(mean),
            "deviation": float(deviation),
        }
    return payloads


def build_input_payload(context: ViewContext) -> InputPayload:
    run, position, tokens = context.base_run, context.query_token_index, context.matrix.queries.tokens
    vectors = compute_input_stages(run, position, context.yield_control) if tokens is run.source else {}
    return {
        "token": tokens.labels[position],
        "id": tokens.ids[position],
        "position": position,
        "vocab_size": run.runner.adapter.vocab_size,
        "vectors": build_vectors(vectors),
    }


def build_block_payload(context: ViewContext) -> BlockPayload:
    """A mean over layers or heads has no vectors of its own, so it selects the first."""
    run, position, tokens = context.base_run, context.query_token_index, context.matrix.queries.tokens
    adapter, stack = run.runner.adapter, get_selected_stack(context)
    layer_count, head_count, _, _ = run.activations.attention[stack].shape
    layer = validate_index("layer", context.state.layer or 0, layer_count)
    head = validate_index("head", context.state.head or 0, head_count)
    # An encoder-decoder has hook points in its encoder only.
    vectors = (
        compute_block_stages(run, position, layer, context.yield_control) if tokens is run.source else {}
    )
    vectors |= {name: vectors[name][head] for name in ("query", "key", "value") if name in vectors}
    has_cross_attention = stack == "decoder" and "cross" in run.activations.attention
    ablated_heads = get_ablated_heads(run.activations.interventions)
    return {
        "stack": stack,
        "layer": layer,
        "layer_count": layer_count,
        "head": head,
        "head_count": head_count,
        "ablated_heads": [ablated.head for ablated in ablated_heads if ablated.layer == layer],
        "token": tokens.labels[position],
        "activation": _name_activation(vectors) if adapter.supports_all("block_layers") else None,
        "vectors": build_vectors(vectors),
        "attention": _build_heads(context, stack, layer, head),
        "cross_attention": _build_heads(context, "cross", layer, head) if has_cross_attention else None,
    }


def _name_activation(vectors: Mapping[str, Tensor]) -> str:
    """GELU is the only other activation of a network that has `block_layers`, and it has negative outputs."""
    return "GELU" if (vectors["mlp_hidden"] < 0).any() else "ReLU"


def _build_heads(context: ViewContext, attention_type: AttentionType, layer: int, head: int) -> HeadsPayload:
    run = context.base_run
    weights = run.activations.attention[attention_type]
    row = get_attention_row(weights, layer, context.query_token_index)[head]
    top_weights, top_keys = row.topk(min(LISTED_KEY_COUNT, len(row)))
    labels = run.get_key_tokens(attention_type).labels
    # A run with only this layer's weights, so that the other layers are not downsampled.
    attention = {attention_type: AttentionWeights(weights.layers[layer : layer + 1], weights.is_causal)}
    layer_run = replace(run, activations=replace(run.activations, attention=attention))
    matrix = replace(
        context.matrix, run=layer_run, attention_type=attention_type, drop_first=False, measure="weight"
    )
    return {
        "thumbnails": (compute_thumbnails(matrix) * 255).round_().to(torch.uint8),
        "is_causal": weights.is_causal,
        "top_keys": [
            (labels[key], weight) for key, weight in zip(top_keys.tolist(), top_weights.tolist(), strict=True)
        ],
    }
