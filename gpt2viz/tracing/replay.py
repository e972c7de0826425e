"""Recover the activations that a run did not keep, by running some of its tokens again."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from gpt2viz.adapters.base import HookPoint
from gpt2viz.adapters.tolerance import is_close
from gpt2viz.tracing.activations import BlockActivations, ResidualComponents
from gpt2viz.tracing.recording import record_hook_points
from gpt2viz.tracing.run_result import RunResult

RESIDUAL_HOOK_POINTS: tuple[HookPoint, ...] = "residual_input", "residual_output"
YieldControl = Callable[[], None] | None


def record_block_activations(
    run: RunResult, hook_points: Sequence[HookPoint], positions: range, yield_control: YieldControl = None
) -> list[BlockActivations]:
    """Return, by layer, the activations of the source tokens at `positions`.

    With a KV cache only those tokens are computed; otherwise the whole sequence is.
    """
    run.validate_weights()
    runner, interventions = run.runner, run.activations.interventions
    is_partial = runner.supports_partial_pass(interventions, run.weight_version)
    token_ids = run.source.ids[positions.start : positions.stop] if is_partial else run.source.ids
    cached_layers = run.activations.get_kv_prefix(positions.start) if is_partial else ()
    with runner.use_inference_mode(), runner.yield_if_long(yield_control, len(token_ids)):
        layers = record_hook_points(runner.adapter, token_ids, hook_points, interventions, cached_layers)
    if len(positions) == len(token_ids):
        return layers
    rows = slice(positions.start, positions.stop)
    return [{hook_point: tensor[rows].clone() for hook_point, tensor in layer.items()} for layer in layers]


def record_token_activations(
    run: RunResult, hook_points: Sequence[HookPoint], position: int
) -> list[BlockActivations]:
    """Return, by layer, the activations of one token, without the token axis."""
    layers = record_block_activations(run, hook_points, range(position, position + 1))
    return [{hook_point: tensor[0] for hook_point, tensor in layer.items()} for layer in layers]


def stack_residual_stream(layers: Sequence[BlockActivations]) -> Tensor:
    """Return (layer + 1, token, width): the input of the first layer, then the output of every layer."""
    return (
        torch.stack([layers[0]["residual_input"], *(layer["residual_output"] for layer in layers)])
        .cpu()
        .float()
    )


def record_worksheet_activations(run: RunResult, position: int) -> list[BlockActivations]:
    """Return, by layer, one token's activations, with the `key` and `value` of every token."""
    run.runner.require_feature("worksheet")
    token_points: tuple[HookPoint, ...] = "query", "head_outputs", "attention_output"
    if run.runner.adapter.supports_all("kv_cache"):
        blocks = record_token_activations(run, token_points, position)
        return [
            {**block, "key": key[0].transpose(0, 1), "value": value[0].transpose(0, 1)}
            for block, (key, value) in zip(blocks, run.activations.kv_cache, strict=True)
        ]
    run.validate_weights()
    token_points += ("attention_scores",)
    with run.runner.use_inference_mode():
        layers = record_hook_points(
            run.runner.adapter, run.source.ids, (*token_points, "key", "value"), run.activations.interventions
        )
    return [
        {name: tensor[position].clone() if name in token_points else tensor for name, tensor in layer.items()}
        for layer in layers
    ]


def compute_layer_logits(run: RunResult, position: int) -> Tensor:
    """Apply the final norm and the unembedding to one token's output of each layer. (layer, vocabulary)"""
    run.runner.require_feature("lens")
    return compute_logits(run, record_normalized_outputs(run, range(position, position + 1))[:, 0])


def record_normalized_outputs(run: RunResult, positions: range, yield_control: YieldControl = None) -> Tensor:
    """Return (layer, token, width): each layer's output at `positions`, through the final norm."""
    # A user's hook on the final norm may index by position, so it must see the whole sequence.
    recorded = range(len(run.source)) if run.weight_version.has_user_hooks else positions
    layers = record_block_activations(run, ("residual_output",), recorded, yield_control)
    normalized = normalize_outputs(run, [layer["residual_output"] for layer in layers])
    return normalized[:, positions.start - recorded.start : positions.stop - recorded.start]


def normalize_outputs(run: RunResult, outputs: Sequence[Tensor]) -> Tensor:
    """Apply the final norm to each layer's (token, width), and return (layer, token, width)."""
    with run.runner.use_inference_mode():
        return torch.cat([run.runner.adapter.final_norm(output[None]) for output in outputs])


def compute_logits(run: RunResult, hidden: Tensor) -> Tensor:
    with run.runner.use_inference_mode():
        return run.runner.adapter.compute_logits(hidden).cpu()


def record_residual_components(run: RunResult) -> ResidualComponents:
    """Decompose the residual stream of the run's last token."""
    run.runner.require_feature("effects")
    adapter = run.runner.adapter
    position = len(run.source) - 1
    hook_points: tuple[HookPoint, ...] = "head_outputs", "mlp_output", *RESIDUAL_HOOK_POINTS
    blocks = record_token_activations(run, hook_points, position)
    with run.runner.use_inference_mode():
        token_embedding = adapter.embed_token(run.source.ids[position]).float()
        norm = adapter.get_norm_parameters()
    position_table = adapter.embeddings.position
    position_embedding = (
        position_table[position] if len(position_table) else blocks[0]["residual_input"] - token_embedding
    )
    bias = getattr(adapter.unembedding, "bias", None)
    components = ResidualComponents(
        blocks=[{name: tensor.float() for name, tensor in block.items()} for block in blocks],
        token_embedding=token_embedding,
        position_embedding=position_embedding,
        output_projections=[adapter.get_output_projection(layer) for layer in range(adapter.layer_count)],
        norm_weight=norm.weight,
        norm_bias=norm.bias,
        norm_epsilon=norm.epsilon,
        unembedding=adapter.unembedding.get_parameter("weight").detach(),
        is_norm_centered=norm.is_centered,
        unembedding_bias=None if bias is None else bias.detach(),
    )
    if adapter.may_have_anomalies:  # the probe saw another text, and perhaps other weights or hooks
        residual = token_embedding + position_embedding
        for block, (weight, projection_bias) in zip(
            components.blocks, components.output_projections, strict=True
        ):
            attention_output = block["head_outputs"].flatten() @ weight.flatten(0, 1) + projection_bias
            residual = residual + attention_output + block["mlp_output"]
        if not is_close(norm.normalize_vectors(residual), run.compute_final_hidden(position)):
            raise run.runner.create_inexact_error("effects")
    return components
