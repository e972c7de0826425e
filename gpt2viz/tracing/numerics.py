"""Name the cause of a NaN in a network's output."""

import math
from typing import NoReturn

from torch import Tensor

from gpt2viz.adapters.base import ModelAdapter
from gpt2viz.adapters.tolerance import validate_finite_weights
from gpt2viz.errors import InputError
from gpt2viz.tracing.activations import ActivationCache


def has_nan(tensor: Tensor) -> bool:
    """A sum is several times faster than `isnan`, which then only rules out an overflow."""
    return math.isnan(tensor.sum()) and bool(tensor.isnan().any())


def validate_activations(adapter: ModelAdapter, activations: ActivationCache) -> None:
    """In our own networks a NaN in any attention weight reaches the hidden states."""
    if has_nan(activations.hidden) or (adapter.may_have_anomalies and _find_nan_layer(activations)):
        raise_nan_error(adapter, activations)


def raise_nan_error(adapter: ModelAdapter, activations: ActivationCache) -> NoReturn:
    validate_finite_weights(adapter.module)
    if location := _find_nan_layer(activations):
        attention_type, layer = location
        raise InputError(
            f"NaN first appears in the {attention_type} attention of layer {layer}, though every "
            "parameter is finite. A row that is masked entirely, or an overflow, causes that.",
            "nan_attention",
            layer=layer,
        )
    layer = len(next(reversed(list(activations.attention.values()))).layers) - 1
    message = f"NaN first appears after the attention of layer {layer}, though every parameter is finite."
    raise InputError(message, "nan_output", layer=layer)


def _find_nan_layer(activations: ActivationCache) -> tuple[str, int] | None:
    locations = [
        (
            attention_type != "encoder",
            layer,
            attention_type == "cross",
            attention_type,
        )  # in order of execution
        for attention_type, weights in activations.attention.items()
        for layer, blocks in enumerate(weights.layers)
        if any(has_nan(block.weights) for block in blocks)
    ]
    if not locations:
        return None
    _, layer, _, attention_type = min(locations)
    return attention_type, layer
