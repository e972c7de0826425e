"""Give a `ProbedAdapter` the hook points and capabilities that its network's own numbers confirm."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from gpt2viz.adapters import layout
from gpt2viz.adapters.base import AttentionType, Capability, HookPoint, HookSite
from gpt2viz.adapters.hooks import HookRegistry
from gpt2viz.adapters.layout import Layer
from gpt2viz.adapters.probe import ModuleCall, Probe, run_probe, view_rows
from gpt2viz.adapters.probed import ObservedSite, ProbedAdapter
from gpt2viz.adapters.tolerance import is_close, is_equal, validate_finite_weights
from gpt2viz.adapters.value_bias import find_value_bias
from gpt2viz.errors import InputError

PROBE_LENGTHS = 7, 5


def create_probe_inputs(adapter: ProbedAdapter) -> list[Tensor]:
    """Return two inputs that differ in length and in their tokens."""
    length = min(PROBE_LENGTHS[0], adapter.context_length)
    lengths = length, max(1, min(PROBE_LENGTHS[1], length - 1))
    return [
        (torch.arange(length, device=adapter.device)[None] * 37 + 11 + offset) % adapter.vocab_size
        for offset, length in enumerate(lengths)
    ]


def probe_network(adapter: ProbedAdapter, token_ids: Tensor, memory: Any = None) -> Probe:
    with adapter.guard_forward_pass(token_ids):
        probe = run_probe(adapter.module, partial(adapter.call_network, token_ids, memory), token_ids.numel())
    if probe.output.isnan().any():
        validate_finite_weights(adapter.module)
    return probe


def require_layers(adapter: ProbedAdapter, probes: Sequence[Probe]) -> list[Layer]:
    if layers := layout.find_layers(probes):
        return layers
    name = type(adapter.module).__name__
    raise InputError(
        f"No attention was found in {name}. Its forward pass was searched for a softmax (torch.softmax, "
        "F.softmax, Tensor.softmax or nn.Softmax) over (token, token) scores, "
        "F.scaled_dot_product_attention and nn.MultiheadAttention.",
        "no_attention",
        model=name,
    )


def has_future_weight(probe: Probe, layers: Sequence[Layer]) -> bool:
    weights = (layout.get_layer_weights(probe.attention_calls, layer) for layer in layers)
    return any(bool((layer_weights.triu(1) > 0).any()) for layer_weights in weights)


def create_attention_site(
    adapter: ProbedAdapter, attention_type: AttentionType, probe: Probe, layers: Sequence[Layer]
) -> HookSite:
    head_counts = sorted({len(layout.get_layer_weights(probe.attention_calls, layer)) for layer in layers})
    if len(head_counts) > 1:
        counts = ", ".join(map(str, head_counts))
        message = f"Every layer must have the same number of heads; {type(adapter.module).__name__} has "
        raise InputError(f"{message}{counts}.", "uneven_heads", counts=counts)
    is_in_encoder = attention_type == "encoder" and adapter.has_separate_encoder
    adapter.softmax_counts[is_in_encoder] = len(probe.attention_calls)
    adapter.largest_score = max(adapter.largest_score, layout.find_largest_score(probe, layers))
    if not adapter.layer_count:
        adapter.layer_count, adapter.head_count = len(layers), head_counts[0]
    site = layout.find_weights_site(probe, layers) if adapter.returns_final_weights else None
    return site or _add_observed_site(adapter, attention_type, "weights", layers, is_in_encoder)


@torch.no_grad()
def configure_adapter(
    adapter: ProbedAdapter, inputs: Sequence[Tensor], probes: Sequence[Probe], is_causal: bool
) -> None:
    """Configure an encoder or a decoder, whose `output_type` is already set."""
    probe, layers = probes[0], require_layers(adapter, probes)
    attention_type: AttentionType = "decoder" if is_causal else "encoder"
    adapter.attention_sites = {attention_type: create_attention_site(adapter, attention_type, probe, layers)}
    adapter.has_token_outputs = all(len(view_rows(item.output)) == item.token_count for item in probes)
    hidden = configure_unembedding(adapter, probe, inputs[0]) if adapter.output_type == "tokens" else None

    blocks = layout.find_blocks(probe, layers)
    projections = layout.find_projections(probe, layers)
    mlps = layout.find_mlps(probe, blocks, projections) if blocks and projections else None
    sites = layout.create_hook_sites(blocks, projections, mlps)
    operands: dict[HookPoint, str] = {}
    if projections:
        operands["value"] = "value"
        adapter.value_bias_sites = [find_value_bias(probe, layer) for layer in layers]
        _add_capability(adapter, "output_projection", all(map(layout.is_linear_call, projections)))
        adapter.attention_scales = layout.find_attention_scales(probe, layers) or []
    if adapter.attention_scales:
        operands |= {"query": "query", "key": "key", "attention_scores": "scores"}
    for hook_point, operand in operands.items():
        sites[hook_point] = _add_observed_site(adapter, hook_point, operand, layers)
    adapter.hook_sites = sites
    if not is_causal or hidden is None:
        return

    if adapter.embedding_path is not None:
        _add_capability(adapter, "embeddings")
        shape = adapter.unembedding.get_parameter("weight").shape
        _add_capability(adapter, "replace_unembedding", adapter.embeddings.token.shape == shape)
    if blocks:
        _configure_final_norm(adapter, probe, blocks[-1], hidden)
    if blocks and mlps and adapter.final_norm_path is not None and adapter.embedding_path is not None:
        is_additive = _is_normalization(adapter, blocks[-1], hidden)
        is_additive = is_additive and _has_additive_positions(adapter, probes, blocks[0].path)
        _add_capability(adapter, "additive_residual", is_additive)


def configure_unembedding(
    adapter: ProbedAdapter, probe: Probe, token_ids: Tensor, memory: Any = None
) -> Tensor | None:
    """Locate the output layer, so that logits can be computed on demand. Return its input, if found."""
    logits = view_rows(probe.output)
    linear_calls = [call for call in probe.module_calls if isinstance(call.module, nn.Linear)]
    if not linear_calls:
        return None
    head = linear_calls[-1]
    if head.input is None or head.output is None or head.output.shape != logits.shape:
        return None
    if probe.count_calls(head.module) > 1:
        return None
    hidden, site = head.input, HookSite(head.path, "input")
    if len(hidden) != probe.token_count:  # nanoGPT passes only the last position to its output layer
        for call in reversed(probe.module_calls[: head.index]):
            if call.output is None or len(call.output) != probe.token_count:
                continue
            if is_equal(call.output[-1:], head.input) and probe.count_calls(call.module) == 1:
                hidden, site = call.output, HookSite(call.path)
                break
        else:
            return None
    adapter.unembedding_path = head.path
    _add_capability(adapter, "linear_logits", _returns_head_output(adapter, token_ids, memory))
    is_reproduced = False
    if adapter.supports_all("linear_logits") or memory is None:
        with suppress(InputError), adapter.guard_forward_pass(token_ids):
            is_reproduced = is_close(adapter.compute_logits(hidden)[-len(logits) :], logits)
    if not is_reproduced:
        adapter.unembedding_path = None
        adapter.capabilities -= {"linear_logits"}
        return None
    adapter.hidden_site = site
    adapter.has_token_outputs = True
    return hidden


def _returns_head_output(adapter: ProbedAdapter, token_ids: Tensor, memory: Any) -> bool:
    """Substitute large values for the output layer's, since a soft cap leaves small ones unchanged."""
    substitutes = []

    def substitute_output(output: Tensor) -> Tensor:
        substitutes.append(torch.linspace(-99, 999, output.numel()).view(output.shape).to(output))
        return substitutes[-1].clone()

    hooks = HookRegistry()
    try:
        hooks.add_hook(adapter.unembedding, HookSite(""), substitute_output)
        with adapter.guard_forward_pass(token_ids):
            logits = adapter.call_network(token_ids, memory)
    finally:
        hooks.remove_hooks()
    return is_equal(view_rows(logits).float(), view_rows(substitutes[-1]).float())


def _configure_final_norm(
    adapter: ProbedAdapter, probe: Probe, last_block: ModuleCall, hidden: Tensor
) -> None:
    if is_equal(last_block.output, hidden):  # a post-norm network has none
        _add_capability(adapter, "final_norm")
        return
    for call in probe.module_calls[last_block.stop_index :]:
        if is_equal(call.input, last_block.output) and is_equal(call.output, hidden):
            adapter.final_norm_path = call.path
            _add_capability(adapter, "final_norm")
            return


def _is_normalization(adapter: ProbedAdapter, last_block: ModuleCall, hidden: Tensor) -> bool:
    assert last_block.output is not None
    return is_close(adapter.get_norm_parameters().normalize_vectors(last_block.output), hidden)


def _has_additive_positions(adapter: ProbedAdapter, probes: Sequence[Probe], first_block_path: str) -> bool:
    """Return whether the first block's input is the token's embedding plus a term that ignores the token."""
    row_count = min(probe.token_count for probe in probes)
    terms = []
    for probe in probes:
        calls = {call.path: call for call in reversed(probe.module_calls)}
        if adapter.embedding_path not in calls:
            return False
        residual, embedded = calls[first_block_path].input, calls[adapter.embedding_path].output
        if residual is None or embedded is None or residual.shape != embedded.shape:
            return False
        terms.append((residual[:row_count], embedded[:row_count]))
    (first_residual, first_embedded), (second_residual, second_embedded) = terms
    return is_close(first_residual - first_embedded + second_embedded, second_residual)


def _add_capability(adapter: ProbedAdapter, capability: Capability, is_confirmed: bool = True) -> None:
    if is_confirmed:
        adapter.capabilities |= {capability}


def _add_observed_site(
    adapter: ProbedAdapter, name: str, operand: str, layers: Sequence[Layer], is_in_encoder: bool = False
) -> HookSite:
    adapter.observed_sites[name] = ObservedSite(
        operand, is_in_encoder, layers, [nn.Identity() for _ in layers]
    )
    return HookSite(name)
