"""Locate the layers and hook points of any network in a `Probe`, by the values that its modules exchange.

No module is recognized by its name. A hook point is reported only if its tensor has the defining property in
every layer: the head outputs are the weighted values, and a block's output is the sum of its parts.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

import torch
from torch import Tensor, nn

from gpt2viz.adapters.base import HookPoint, HookSite, NormParameters, OutputProjection
from gpt2viz.adapters.observer import AttentionCall, stack_heads
from gpt2viz.adapters.probe import ModuleCall, Probe
from gpt2viz.adapters.tolerance import compute_relative_error, get_tolerance, is_close, is_equal

Layer = tuple[int, ...]  # the indices of the attention calls that form one layer's heads


def find_layers(probes: Sequence[Probe]) -> list[Layer]:
    """Group the calls that are (token, token) at every probed length, which a router's softmax is not."""
    layers: dict[int, Layer] = {}
    for index, depth in probes[0].depths.items():
        if all(
            index in probe.attention_calls
            and probe.attention_calls[index].weights.shape[-2:] == (probe.token_count, probe.token_count)
            for probe in probes
        ):
            layers[depth] = (*layers.get(depth, ()), index)
    return [layers[depth] for depth in sorted(layers)]


def get_layer_weights(calls: dict[int, AttentionCall], layer: Layer) -> Tensor:
    weights = _get_operand(calls, layer, "weights")
    assert weights is not None
    return weights


def find_weights_site(probe: Probe, layers: Sequence[Layer]) -> HookSite | None:
    """Return the site at which each layer returns its own weights. A hook there is faster than observing."""
    matches = []
    for layer in layers:
        weights = get_layer_weights(probe.attention_calls, layer)[None]
        candidates = [
            (call, index)
            for call in probe.module_calls
            if tuple(call.attention_indices) == layer
            for index, result in enumerate(call.results)
            if isinstance(result, Tensor) and result.equal(weights)
        ]
        if not candidates:
            return None
        matches.append(candidates[-1])
    calls, tuple_indices = zip(*matches, strict=True)
    if len(set(tuple_indices)) > 1 or not _are_called_once(probe, calls):
        return None
    return _create_site(calls, "output", tuple_indices[0])


def find_attention_scales(probe: Probe, layers: Sequence[Layer]) -> list[float] | None:
    """Return each layer's scale, if its weights are softmax(scale · QKᵀ) under a mask and nothing more."""
    scales = []
    for layer in layers:
        query, key, scores = (
            _get_operand(probe.attention_calls, layer, name) for name in ("query", "key", "scores")
        )
        weights = get_layer_weights(probe.attention_calls, layer)
        if query is None or key is None or scores is None or query.shape != key.shape:
            return None
        if query.shape[:2] != weights.shape[:2] or not is_close(scores.float().softmax(-1), weights):
            return None
        dots = (query.double().cpu() @ key.double().cpu().mT)[weights.cpu() > 0]
        visible_scores = scores[weights > 0].cpu()
        fitted_scale = float(dots @ visible_scores.double() / (dots @ dots))
        candidates = query.shape[-1] ** -0.5, 1.0, fitted_scale
        scale = next((scale for scale in candidates if is_close(dots * scale, visible_scores)), None)
        if scale is None:
            return None
        scales.append(scale)
    return scales


def find_largest_score(probe: Probe, layers: Sequence[Layer]) -> float:
    """Return the largest magnitude of a row's top score, which no mask affects."""
    scores = (probe.attention_calls[index].scores for layer in layers for index in layer)
    return max((float(item.amax(-1).abs().max()) for item in scores if item is not None), default=0.0)


def find_blocks(probe: Probe, layers: Sequence[Layer]) -> list[ModuleCall] | None:
    """Return the outermost call around each layer, if each one's output is the next one's input."""
    attention_indices = {index for layer in layers for index in layer}
    blocks = []
    for layer in layers:
        candidates = (
            call
            for call in probe.module_calls
            if attention_indices.intersection(call.attention_indices) == set(layer)
            and call.input is not None
            and call.output is not None
            and call.input.shape == call.output.shape
            and len(call.input) == probe.token_count
        )
        block = next(candidates, None)
        if block is None:
            return None
        blocks.append(block)
    is_chain = all(is_equal(first.output, second.input) for first, second in pairwise(blocks))
    return blocks if is_chain and _are_called_once(probe, blocks) else None


def find_projections(probe: Probe, layers: Sequence[Layer]) -> list[ModuleCall] | None:
    """Return, for each layer, the call of the linear map that takes the concatenated head outputs."""
    projections = []
    for layer in layers:
        weights = get_layer_weights(probe.attention_calls, layer)
        value = _get_operand(probe.attention_calls, layer, "value")
        if value is None or value.shape[:2] != weights.shape[:2]:
            return None
        head_outputs = (weights.float() @ value.float()).transpose(0, 1).flatten(1)
        candidates = (
            call
            for call in probe.module_calls
            if call.attention_indices.start > layer[-1]
            and getattr(getattr(call.module, "weight", None), "ndim", 0) == 2
            and is_close(head_outputs, call.input)
        )
        projection = next(candidates, None)
        if projection is None:
            return None
        projections.append(projection)
    return projections if _are_called_once(probe, projections) else None


def find_mlps(
    probe: Probe, blocks: Sequence[ModuleCall], projections: Sequence[ModuleCall]
) -> list[ModuleCall] | None:
    """Return, for each block, the call whose output completes input + attention output = block output."""
    mlps = []
    for block, projection in zip(blocks, projections, strict=True):
        assert block.input is not None and block.output is not None
        if projection.output is None or projection.output.shape != block.input.shape:
            return None
        errors = {
            call: compute_relative_error(block.input + projection.output + call.output, block.output)
            for call in probe.module_calls[block.index + 1 : block.stop_index]
            if call.output is not None
            and call.output.shape == block.output.shape
            and not call.index <= projection.index < call.stop_index
            and probe.count_calls(call.module) == 1
        }
        mlp = min(errors, key=errors.__getitem__, default=None)
        if mlp is None or not errors[mlp] <= get_tolerance(block.output.dtype):
            return None
        mlps.append(mlp)
    return mlps


def create_hook_sites(
    blocks: Sequence[ModuleCall] | None,
    projections: Sequence[ModuleCall] | None,
    mlps: Sequence[ModuleCall] | None,
) -> dict[HookPoint, HookSite]:
    sites: dict[HookPoint, HookSite] = {}
    if blocks:
        sites["residual_input"] = _create_site(blocks, "input")
        sites["residual_output"] = _create_site(blocks, "output")
    if projections:
        sites["head_outputs"] = _create_site(projections, "input")
        sites["attention_output"] = _create_site(projections, "output")
    if mlps:
        sites["mlp_output"] = _create_site(mlps, "output")
    return sites


def read_output_projection(module: Any, head_count: int) -> OutputProjection:
    """`nn.Linear` stores (output, input); transformers' `Conv1D` stores (input, output)."""
    weight = (module.weight if hasattr(module, "nf") else module.weight.T).detach().float()
    bias = getattr(module, "bias", None)
    bias = weight.new_zeros(weight.shape[1]) if bias is None else bias.detach().float()
    return OutputProjection(weight.unflatten(0, (head_count, -1)), bias)


def is_linear_call(call: ModuleCall) -> bool:
    """Return whether the module's weight and bias explain its output, as they do not with a LoRA update."""
    weight, bias = read_output_projection(call.module, 1)
    if call.input is None or call.input.shape[1] != weight.shape[1]:
        return False
    return is_close(call.input.float() @ weight[0] + bias, call.output)


def measure_norm(norm: nn.Module, example: Tensor) -> NormParameters:
    """Return the parameters of a LayerNorm or RMSNorm from its outputs, however it names or stores them."""
    pattern = torch.ones(example.shape[-1], device=example.device)
    pattern[::2] = -1
    pattern = (pattern - pattern.mean()) / pattern.std(correction=0)  # mean 0 and variance 1
    small, large = 2.0**-8, 2.0**7
    inputs = torch.stack([pattern * 0, pattern.abs().sign(), pattern * small, pattern * large])
    bias, constant_output, small_output, large_output = norm(inputs[None].to(example.dtype))[0].float()
    weight = (large_output - bias) / pattern
    gain = float((small_output - bias).norm() / (large_output - bias).norm().clamp_min(1e-30))
    epsilon = max(0.0, (small / max(gain, 1e-9)) ** 2 - small**2)  # gain = small / √(small² + epsilon)
    is_centered = bool((constant_output - bias).norm() < weight.norm() / 2)
    return NormParameters(weight * (1 + epsilon / large**2) ** 0.5, bias, epsilon, is_centered)


def _get_operand(calls: dict[int, AttentionCall], layer: Layer, operand: str) -> Tensor | None:
    return stack_heads([calls[index] for index in layer], operand)


def _are_called_once(probe: Probe, calls: Sequence[ModuleCall]) -> bool:
    """A hook cannot tell apart the layers that share one module, as ALBERT's do."""
    return all(probe.count_calls(call.module) == 1 for call in calls)


def _create_site(
    calls: Sequence[ModuleCall], side: Literal["input", "output"], tuple_index: int = 0
) -> HookSite:
    return HookSite("", side, tuple_index, layer_paths=tuple(call.path for call in calls))
