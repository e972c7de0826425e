"""Numerical checks: whether tensors agree up to rounding, and whether weights are finite."""

import math
from itertools import chain

import torch
from torch import Tensor, nn

from gpt2viz.errors import InputError

MIN_TOLERANCE = 1e-4


def get_tolerance(dtype: torch.dtype) -> float:
    return max(MIN_TOLERANCE, 2 * torch.finfo(dtype).eps)


def compute_relative_error(actual: Tensor | None, expected: Tensor | None) -> float:
    """Return ‖actual - expected‖ / ‖expected‖, or infinity if either is None or the shapes differ."""
    if actual is None or expected is None or actual.shape != expected.shape:
        return math.inf
    return float((actual.float() - expected.float()).norm() / expected.float().norm().clamp_min(1e-30))


def is_close(actual: Tensor | None, expected: Tensor | None) -> bool:
    """`expected` is the network's own tensor, and its dtype sets the tolerance."""
    return expected is not None and compute_relative_error(actual, expected) <= get_tolerance(expected.dtype)


def is_equal(first: Tensor | None, second: Tensor | None) -> bool:
    return first is not None and second is not None and first.equal(second)


def validate_finite_weights(network: nn.Module) -> None:
    parameters = ((name, tensor.isfinite().all()) for name, tensor in network.named_parameters())
    buffers = ((name, not tensor.isnan().any()) for name, tensor in network.named_buffers())
    for name, is_valid in chain(parameters, buffers):  # a mask buffer may hold -inf
        if not is_valid:
            message = f"The tensor {name} contains NaN or infinity, so the model's output is NaN."
            raise InputError(message, "nan_weight", tensor=name)
