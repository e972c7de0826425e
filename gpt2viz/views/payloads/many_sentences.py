"""The payloads of the Causes tab's "Many sentences" mode."""

from typing import TypedDict

import torch

from gpt2viz.adapters.base import AttentionType
from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.analysis.head_scores import PATTERNS, compute_head_scores
from gpt2viz.analysis.weight_table import compute_relations
from gpt2viz.experiments.many_sentences import HeadStatistics
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.validation import validate_index
from gpt2viz.views.serialization import JsonVector, to_json_list


class ScorePayload(TypedDict):
    """The lists have one entry for each head, layer by layer."""

    text_count: int  # of the texts for which the score is defined
    means: JsonVector
    deviations: JsonVector
    median: float | None  # of `means`
    examples: list[list[int]]  # indices into the texts, strongest first


class SweepPayload(TypedDict):
    scored_count: int
    text_count: int
    head_count: int  # in each layer
    scores: dict[str, ScorePayload]
    example_texts: dict[int, str]


class ExamplePayload(TypedDict):
    text: str
    kind: AttentionType | None  # None if it is the model's default
    score: float | None
    query: int  # a token position
    words: list[str]
    query_word: int
    weights: list[float]  # from the token `query` on each word


def build_sweep_payload(statistics: HeadStatistics, text_count: int) -> SweepPayload:
    means, deviations = statistics.means.round(decimals=5), statistics.standard_deviations.round(decimals=5)
    scores: dict[str, ScorePayload] = {}
    for index, name in enumerate(statistics.score_names):
        examples = statistics.example_indices[:, index].flatten(1).T.tolist()
        scores[name] = {
            "text_count": int(statistics.counts[index].max()),
            "means": to_json_list(means[index]),
            "deviations": to_json_list(deviations[index]),
            "median": to_json_list(means[index].quantile(0.5))[0],
            "examples": [[text_index for text_index in row if text_index >= 0] for row in examples],
        }
    return {
        "scored_count": statistics.text_count,
        "text_count": text_count,
        "head_count": means.shape[2],
        "scores": scores,
        "example_texts": statistics.example_texts,
    }


def build_example_payload(
    run: RunResult, attention_type: AttentionType, score: str, layer: int, head: int
) -> ExamplePayload:
    """The query is the token that follows the score's pattern most, or the last if it has no pattern."""
    matrix = AttentionMatrix(run, attention_type, "token")
    validate_index("head", head, matrix.weights.shape[1])
    weights = matrix.compute_values(layer, head)  # (query, key)
    query = len(weights) - 1
    if score in PATTERNS:
        is_match = torch.from_numpy(compute_relations(matrix, range(len(weights)))[PATTERNS.index(score)])
        query_scores = (weights * is_match).sum(1).where(is_match.any(1), -1)
        first_query = min(int(matrix.weights.is_causal), query)
        query = first_query + int(query_scores[first_query:].argmax())
    words, word_indices = run.source.words
    return {
        "text": run.source.text,
        "kind": None if attention_type == run.resolve_attention_type() else attention_type,
        "score": to_json_list(compute_head_scores(run, attention_type)[score][layer, head])[0],
        "query": query,
        "words": words,
        "query_word": word_indices[query],
        "weights": torch.tensor(word_indices).bincount(weights[query]).tolist(),
    }
