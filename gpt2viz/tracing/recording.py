"""Run forward passes under hooks that record activations."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from gpt2viz.adapters.base import AttentionType, HookPoint, ModelAdapter
from gpt2viz.adapters.hooks import HookRegistry
from gpt2viz.errors import InputError
from gpt2viz.models.kv_cache import KVCache, LayerKVCache, SequenceSegment
from gpt2viz.tracing.activations import ActivationCache, AttentionWeights, BlockActivations, append_rows
from gpt2viz.tracing.hooks import open_hook_context
from gpt2viz.tracing.interventions import Interventions, add_intervention_hooks, are_positionwise
from gpt2viz.tracing.numerics import validate_activations

# By attention type and layer: the recorded blocks of rows, each (head, row, key), in the order computed.
WeightQueues = dict[AttentionType, list[deque[Tensor]]]


class SequenceInput(NamedTuple):
    token_ids: tuple[int, ...]
    previous: ActivationCache | None = None  # of the same weights and deferral; its common prefix is reused


def create_input_tensor(adapter: ModelAdapter, token_ids: Sequence[int]) -> Tensor:
    return torch.tensor([token_ids], device=adapter.device)


def count_reusable_tokens(sequence: SequenceInput, interventions: Interventions) -> int:
    """Return the number of leading tokens whose activations can be taken from `sequence.previous`."""
    token_ids, previous = sequence
    if previous is None or not previous.kv_cache or not previous.attention["decoder"].is_causal:
        return 0
    if previous.interventions != interventions or not are_positionwise(interventions):
        return 0
    for position, (previous_id, token_id) in enumerate(zip(previous.token_ids, token_ids, strict=False)):
        if previous_id != token_id:
            return position
    return min(len(previous.token_ids), len(token_ids))


def record_sequences(
    adapter: ModelAdapter,
    sequences: Sequence[SequenceInput],
    interventions: Interventions = (),
    source_ids: tuple[int, ...] = (),
    defers_last_mlp: bool = False,
) -> list[ActivationCache]:
    """Record the attention weights and final hidden states of `sequences` in one forward pass.

    More than one sequence needs the `kv_cache` capability. An encoder-decoder first encodes `source_ids`.
    """
    prefixes = [_get_reusable_prefix(sequence, interventions) for sequence in sequences]
    new_ids: list[int] = []
    segments = []
    for sequence, prefix in zip(sequences, prefixes, strict=True):
        uncached_ids = sequence.token_ids[len(prefix.token_ids) if prefix else 0 :]
        segments.append(SequenceSegment(prefix.kv_cache if prefix else (), len(uncached_ids)))
        new_ids += uncached_ids
    if not new_ids:
        return [prefix for prefix in prefixes if prefix]

    cache = KVCache([segment for segment in segments if segment.positions])
    with open_hook_context() as hooks, torch.inference_mode():
        add_intervention_hooks(hooks, adapter, interventions, cache.positions)
        weight_queues = _add_attention_hooks(hooks, adapter)
        memory = adapter.encode_source(create_input_tensor(adapter, source_ids)) if source_ids else None
        input_tensor = create_input_tensor(adapter, new_ids)
        if defers_last_mlp:
            hidden = adapter.compute_until_last_mlp(input_tensor, cache)[0]
        else:
            hidden = adapter.compute_hidden_states(input_tensor, memory, cache)[0]

    results = []
    lengths = [len(segment.positions) for segment in segments]
    new_hiddens = hidden.split(lengths) if adapter.has_token_outputs else (hidden,)
    for sequence, prefix, segment, new_hidden in zip(sequences, prefixes, segments, new_hiddens, strict=True):
        if prefix and not segment.positions:
            results.append(prefix)
            continue
        attention = _dequeue_attention(
            adapter, weight_queues, prefix, len(sequence.token_ids), len(source_ids)
        )
        all_hidden = torch.cat([prefix.hidden, new_hidden] if prefix else [new_hidden])
        kv_cache = tuple(segment.updated_layers)
        results.append(
            ActivationCache(
                sequence.token_ids, interventions, attention, all_hidden, kv_cache, defers_last_mlp
            )
        )
        validate_activations(adapter, results[-1])
    return results


def record_hook_points(
    adapter: ModelAdapter,
    token_ids: Sequence[int],
    hook_points: Sequence[HookPoint],
    interventions: Interventions = (),
    cached_layers: Sequence[LayerKVCache] = (),
) -> list[BlockActivations]:
    """Record `hook_points` in every layer for `token_ids`, which follow the tokens in `cached_layers`.

    In an encoder-decoder, only the encoder runs.
    """
    layers: list[dict[HookPoint, Tensor]] = [{} for _ in range(adapter.layer_count)]

    def record_activation(layer: int, hook_point: HookPoint, tensor: Tensor) -> None:
        activation = adapter.view_activation(hook_point, tensor)
        # Other people's networks may update the residual stream in place.
        layers[layer][hook_point] = activation.clone() if adapter.may_have_anomalies else activation

    cache = KVCache([SequenceSegment(cached_layers, len(token_ids))])
    with open_hook_context() as hooks:
        add_intervention_hooks(hooks, adapter, interventions, cache.positions)
        for hook_point in hook_points:
            if hook_point not in adapter.hook_sites:
                raise InputError(f"This model lacks the hook point {hook_point}.", "unsupported_feature")
            site = adapter.hook_sites[hook_point]
            for layer, module in enumerate(adapter.get_site_modules(site)):
                hooks.add_hook(module, site, partial(record_activation, layer, hook_point))
        input_tensor = create_input_tensor(adapter, token_ids)
        if adapter.architecture == "encoder-decoder":
            adapter.encode_source(input_tensor)
        else:
            adapter.compute_hidden_states(input_tensor, cache=cache)
    return list(layers)


def _get_reusable_prefix(sequence: SequenceInput, interventions: Interventions) -> ActivationCache | None:
    token_count = count_reusable_tokens(sequence, interventions)
    return sequence.previous.get_prefix(token_count) if sequence.previous and token_count else None


def _add_attention_hooks(hooks: HookRegistry, adapter: ModelAdapter) -> WeightQueues:
    def enqueue_weights(queue: deque[Tensor], weights: Tensor) -> None:
        queue.append(weights[0].to("cpu", torch.float32))

    weight_queues: WeightQueues = {}
    for attention_type, site in adapter.attention_sites.items():
        modules = adapter.get_site_modules(site)
        weight_queues[attention_type] = [deque() for _ in modules]
        for module, queue in zip(modules, weight_queues[attention_type], strict=True):
            hooks.add_hook(module, site, partial(enqueue_weights, queue))
    return weight_queues


def _dequeue_attention(
    adapter: ModelAdapter,
    weight_queues: WeightQueues,
    prefix: ActivationCache | None,
    token_count: int,
    source_count: int,
) -> dict[AttentionType, AttentionWeights]:
    """Remove the next sequence's rows from `weight_queues`, and append them to those of `prefix`."""
    attention = {}
    for attention_type, queues in weight_queues.items():
        row_count = source_count if attention_type == "encoder" and source_count else token_count
        layers = []
        for layer, queue in enumerate(queues):
            blocks = prefix.attention[attention_type].layers[layer] if prefix else ()
            while not blocks or blocks[-1].stop < row_count:
                blocks = append_rows(blocks, queue.popleft())
            layers.append(blocks)
        is_causal = attention_type == "decoder"
        if is_causal and adapter.may_have_anomalies:
            is_causal = not any(
                block.weights.abs().amax(0).triu_(1 + block.start).any() for *_, block in layers
            )
        attention[attention_type] = AttentionWeights(tuple(layers), is_causal)
    return attention
