"""Score how closely each head follows known attention patterns on one text."""

import math

import torch
from torch import Tensor

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.analysis.weight_table import compute_relations
from gpt2viz.tracing.run_result import RunResult

PATTERNS = "itself", "previous", "duplicate", "induction", "first"  # in the order of `RELATION_NOTES`
SELF_ATTENTION_SCORES = "previous", "first", "itself", "duplicate", "induction", "entropy", "distance"
CROSS_ATTENTION_SCORES = "first", "entropy"
BADGE_THRESHOLD = 0.4


def compute_head_scores(run: RunResult, attention_type: AttentionType) -> dict[str, Tensor]:
    """Return each score as (layer, head).

    A pattern's score is the weight on its matching keys, averaged over the queries that have one, or NaN if
    none has. Entropy is in nats and distance in tokens. Under a causal mask the first token can attend only
    to itself, so it does not count as a query.
    """
    matrix = AttentionMatrix(run, attention_type, "token")
    layer_count, head_count, query_count, key_count = matrix.weights.shape
    queries = range(int(matrix.weights.is_causal), query_count)
    pattern_masks = torch.from_numpy(compute_relations(matrix, range(query_count))[: len(PATTERNS)])
    distances = (torch.arange(query_count)[:, None] - torch.arange(key_count)).abs()
    features = torch.stack([*pattern_masks.float(), distances.float()], dim=1)  # (query, feature, key)
    totals = torch.zeros(layer_count, head_count, len(PATTERNS) + 2)  # the features, then entropy
    for layer in range(layer_count):
        for block in matrix.weights.iterate_blocks(layer, queries):
            weights = block.weights
            block_features = features[block.start : block.stop, :, : weights.shape[2]]
            totals[layer, :, :-1] += (weights.transpose(0, 1) @ block_features.mT).sum(0)
            totals[layer, :, -1] -= weights.clamp_min(1e-30).log2_().mul_(weights).sum((1, 2)) * math.log(2)
    matching_query_counts = pattern_masks[:, queries.start :].any(2).sum(1)
    means = totals / torch.tensor([*matching_query_counts, len(queries), len(queries)])
    scores = dict(zip((*PATTERNS, "distance", "entropy"), means.unbind(-1), strict=True))
    names = CROSS_ATTENTION_SCORES if attention_type == "cross" else SELF_ATTENTION_SCORES
    return {name: scores[name] for name in names}


def assign_badges(scores: dict[str, Tensor]) -> list[str | None]:
    """Return each head's strongest pattern, or None if it scores below `BADGE_THRESHOLD`.

    Most heads favor the first token, so that pattern is excluded.
    """
    patterns = [name for name in PATTERNS if name in scores and name != "first"]
    if not patterns:
        return [None] * scores["entropy"].numel()
    best_scores, best_indices = torch.stack([scores[name].flatten() for name in patterns]).nan_to_num().max(0)
    return [
        patterns[index] if score >= BADGE_THRESHOLD else None
        for score, index in zip(best_scores.tolist(), best_indices.tolist(), strict=True)
    ]
