"""Information flow (Ferrando and Voita 2024): the edges by which attention feeds one token, layer by layer.

The residual stream after a layer's attention, y, is the sum of the incoming residual and of α · v W_O for
each key and head, with v taken before its bias; the biases are the same for every key, and are not parts. A
part z has the proximity max(‖y‖₁ − ‖y − z‖₁, ε), and its share is that over their sum.

Shapes: H heads, S keys, d head width, C model width.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.axis import Axis
from gpt2viz.errors import InputError
from gpt2viz.tracing.activations import AttentionWeights
from gpt2viz.tracing.interventions import get_ablated_heads
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.stages import ResidualStream

MIN_PROXIMITY = 1e-5
PARTS_PER_BATCH = 256  # a batch of parts, (256, C), stays in the CPU's cache


class Edge(NamedTuple):
    layer: int
    source: int
    target: int
    share: float  # includes the residual stream if `source` is `target`
    head_shares: dict[int, float]


class PartShares(NamedTuple):
    """The shares of one token's parts in one layer. They add up to 1."""

    residual: float
    attention: np.ndarray  # (H, S)


def validate_threshold(threshold: object) -> float:
    if not isinstance(threshold, Real) or not 0 <= float(threshold) < 1:
        message = f"threshold must be a number of at least 0 and below 1, got {threshold!r}."
        raise InputError(message, "invalid_value", name="threshold", value=str(threshold))
    return float(threshold)


def compute_part_shares(residual: Tensor, total: Tensor, weights: Tensor, projected: Tensor) -> PartShares:
    """`residual` and `total` are (C,), `weights` is (S, H), and `projected` is v W_O, (S, H, C)."""
    part_weights, parts = weights.reshape(-1, 1), projected.flatten(0, 1)
    distances = total.new_empty(2 + len(parts))  # ‖y‖₁, then ‖y − z‖₁ for the residual and for each part
    torch.sum(torch.stack([total, total - residual]).abs_(), 1, out=distances[:2])
    for start in range(0, len(parts), PARTS_PER_BATCH):
        batch = slice(start, start + PARTS_PER_BATCH)
        differences = total.addcmul(part_weights[batch], parts[batch], value=-1)
        torch.sum(differences.abs_(), 1, out=distances[2:][batch])
    norms = distances.cpu().numpy()  # NumPy's overhead on small arrays is a fraction of PyTorch's
    proximities = np.maximum(norms[0] - norms[1:], MIN_PROXIMITY)
    shares = proximities / proximities.sum()
    return PartShares(float(shares[0]), shares[1:].reshape(weights.shape).T)


@torch.inference_mode()
def compute_flow(
    run: RunResult,
    stream: ResidualStream,
    position: int,
    threshold: float,
    yield_control: Callable[[], None] | None = None,
) -> list[Edge]:
    """Return the token-level edges that can be reached backwards from `position`, by ascending layer.

    Only the reached rows are computed, one at a time. `yield_control` is called before each.
    """
    attention = run.activations.attention[run.resolve_attention_type()]
    ablated_heads = get_ablated_heads(run.activations.interventions)
    edges: list[Edge] = []
    targets = {position}
    buffer: Tensor | None = None
    for layer, projection in reversed(list(enumerate(run.get_output_projections()))):
        if not targets:
            break
        values = stream.values[layer][:, : max(targets) + 1 if attention.is_causal else None]  # (H, S, d)
        if (value_bias := run.runner.adapter.get_value_bias(layer)) is not None:
            values = values - value_bias.view(len(values), 1, -1)
        if buffer is None:  # shared by the layers, since new pages cost more than the product
            buffer = values.new_empty(values.shape[1], len(values), projection.weight.shape[2])
        projected = buffer[: values.shape[1]]  # (S, H, C); an earlier layer never has more keys
        torch.bmm(values, projection.weight, out=projected.transpose(0, 1))
        for ablated in ablated_heads:
            if ablated.layer == layer:
                projected[:, ablated.head] = 0
        layer_edges = []
        for target in sorted(targets):
            if yield_control:
                yield_control()
            weights = get_attention_row(attention, layer, target).T.to(projected.device)  # (S, H)
            residual, attention_output = stream.vectors[target][layer]
            shares = compute_part_shares(
                residual, residual + attention_output, weights, projected[: len(weights)]
            )
            layer_edges += _create_edges(layer, target, shares, threshold)
        edges = layer_edges + edges
        targets = {edge.source for edge in layer_edges}
    return edges


def get_attention_row(attention: AttentionWeights, layer: int, position: int) -> Tensor:
    """Return one query's weights, (H, S). A causal row ends at the query."""
    [block] = attention.iterate_blocks(layer, range(position, position + 1))
    return block.weights[:, 0]


def list_attention_edges(run: RunResult, attention_type: AttentionType, targets: Iterable[int]) -> list[Edge]:
    """Return every layer's edges into `targets`, with the mean attention weight of the heads as the share."""
    attention = run.activations.attention[attention_type]
    edges = []
    for target in targets:
        for layer in range(attention.shape[0]):
            weights = get_attention_row(attention, layer, target)
            edges += _create_edges(layer, target, PartShares(0.0, weights.numpy() / len(weights)))
    return edges


def merge_edges(edges: Sequence[Edge], sources: Axis, targets: Axis) -> list[Edge]:
    """Map tokens to positions: sum over a source word's tokens, and average over a target's reached ones."""
    target_tokens = {(edge.layer, edge.target) for edge in edges}
    token_counts = Counter((layer, targets.token_positions[token]) for layer, token in target_tokens)
    shares: defaultdict[tuple[int, int, int], float] = defaultdict(float)
    head_shares: defaultdict[tuple[int, int, int], dict[int, float]] = defaultdict(dict)
    for edge in edges:
        key = edge.layer, sources.token_positions[edge.source], targets.token_positions[edge.target]
        token_count = token_counts[edge.layer, key[2]]
        shares[key] += edge.share / token_count
        for head, share in edge.head_shares.items():
            head_shares[key][head] = head_shares[key].get(head, 0.0) + share / token_count
    return [Edge(*key, shares[key], head_shares[key]) for key in sorted(shares)]


def limit_positions(edges: Sequence[Edge], target: int, position_count: int) -> list[Edge]:
    """Keep the edges among the `position_count` positions that contribute most to `target`."""
    contributions = _propagate_shares(edges, target)
    largest: defaultdict[int, float] = defaultdict(float, {target: float("inf")})
    for (_, position), contribution in contributions.items():
        largest[position] = max(largest[position], contribution)
    positions = set(sorted(largest, key=largest.__getitem__, reverse=True)[:position_count])
    kept_edges = [edge for edge in edges if {edge.source, edge.target} <= positions]
    reached = _propagate_shares(kept_edges, target)
    return [edge for edge in kept_edges if (edge.layer + 1, edge.target) in reached]


def _propagate_shares(edges: Sequence[Edge], target: int) -> dict[tuple[int, int], float]:
    """Return, by the layer that it enters and position, the sum over paths to `target` of their products."""
    contributions = {(max((edge.layer for edge in edges), default=-1) + 1, target): 1.0}
    for edge in sorted(edges, reverse=True, key=lambda edge: edge.layer):
        if (downstream := contributions.get((edge.layer + 1, edge.target))) is not None:
            key = edge.layer, edge.source
            contributions[key] = contributions.get(key, 0.0) + downstream * edge.share
    return contributions


def _create_edges(layer: int, target: int, shares: PartShares, threshold: float = 0.0) -> list[Edge]:
    """Drop the parts of at most `threshold`, rescale the others, and sum each source's heads."""
    residual = shares.residual if shares.residual > threshold else 0.0
    heads, sources = (shares.attention > threshold).nonzero()
    kept_shares = shares.attention[heads, sources].tolist()
    total = residual + sum(kept_shares)
    by_source: defaultdict[int, dict[int, float]] = defaultdict(dict, {target: {}} if residual else {})
    for head, source, share in zip(heads.tolist(), sources.tolist(), kept_shares, strict=True):
        by_source[source][head] = share / total
    return [
        Edge(layer, source, target, sum(by_head.values()) + (source == target) * residual / total, by_head)
        for source, by_head in sorted(by_source.items())
    ]
