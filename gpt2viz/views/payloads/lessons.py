"""The Learn tab's payloads."""

import datetime
from collections.abc import Sequence
from typing import TypedDict, get_args

import torch
from torch import Tensor
from torch.nn import functional as F

from gpt2viz.analysis.axis import Axis
from gpt2viz.errors import InputError
from gpt2viz.experiments import date_forms, lessons
from gpt2viz.plotting.axes import FigureSpec
from gpt2viz.plotting.charts import create_line_chart, create_vector_strip
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.views.serialization import JsonVector, to_json_list

MAX_WEIGHTED_SUM_WORDS = 16
PREVIEW_LENGTH = 4
PLOTTED_POSITION_COUNT = 256
PLOTTED_DIMENSION_COUNT = 16
EXAMPLE_DATE = datetime.date(2026, 3, 9)  # One digit in the month and the day shows the zero padding.


class TokenizationPayload(TypedDict):
    model: str
    vocabulary_size: int
    labels: list[str]
    ids: tuple[int, ...]
    word_indices: list[int]  # by token


class WeightedSumPayload(TypedDict):
    words: list[str]
    layer: int
    head: int
    user_weights: JsonVector
    head_weights: JsonVector
    output_preview: JsonVector
    values: FigureSpec
    output: FigureSpec


class WorkedExamplePayload(TypedDict):
    matrices: list[list[list[float]]]
    scores: list[JsonVector]
    weights: list[JsonVector]
    output: list[JsonVector]


class ManyHeadsPayload(TypedDict):
    words: list[str]
    position: int
    weights: Tensor  # (head, word up to `position`)
    contrasting_heads: tuple[int, int]
    changes: Tensor  # (before and after the projection, width)


class PositionsPayload(TypedDict):
    words: list[str]
    position: int
    order: list[int]
    weights: dict[str, Tensor]  # by encoding: (original and shuffled, word in the original order)
    changes: dict[str, JsonVector]  # by encoding, then by word


class PositionVectorsPayload(TypedDict):
    position_count: int
    dimension_count: int
    strips: dict[str, FigureSpec]


class BlockSummary(TypedDict):
    zero_fraction: float  # of the MLP's activations
    deviation: float  # of the output
    cosine: float  # between the output and the trained block's


class BlockVariantPayload(TypedDict):
    token: str
    trained: BlockSummary
    variant: BlockSummary


class InfluencePayload(TypedDict):
    values: dict[str, dict[int, float]]  # by layer type, then by distance
    chart: FigureSpec


class DatePayload(TypedDict):
    forms: dict[str, list[str]]  # by group, an example of each form
    years: tuple[int, int]
    expected: str | None  # None if the text is in none of the forms
    answer: str | None


def build_tokenization_payload(model: str, runner: ModelRunner, tokens: TokenSequence) -> TokenizationPayload:
    return {
        "model": model,
        "vocabulary_size": runner.adapter.vocab_size,
        "labels": tokens.labels,
        "ids": tokens.ids,
        "word_indices": tokens.words.word_indices,
    }


def build_weighted_sum_payload(
    run: RunResult, layer: int, head: int, slider_values: Sequence[float]
) -> WeightedSumPayload:
    """`layer` and `head` are clamped, because the lesson's default head does not exist in a small model."""
    words = run.source.words.labels
    if len(words) > MAX_WEIGHTED_SUM_WORDS:
        message = f"The text has {len(words)} words; the limit in this lesson is {MAX_WEIGHTED_SUM_WORDS}."
        raise InputError(message, "too_many_words", count=len(words), limit=MAX_WEIGHTED_SUM_WORDS)
    layer = min(layer, run.runner.adapter.layer_count - 1)
    head = min(head, run.runner.adapter.head_count - 1)
    result = lessons.compute_weighted_sum(run, layer, head, list(slider_values))
    color_limit = float(result.values.abs().max())
    return {
        "words": words,
        "layer": layer,
        "head": head,
        "user_weights": to_json_list(result.user_weights),
        "head_weights": to_json_list(result.head_weights),
        "output_preview": to_json_list(result.output[:PREVIEW_LENGTH]),
        "values": create_vector_strip(result.values, words, color_limit),
        "output": create_vector_strip(result.output, limit=color_limit),
    }


def build_worked_example_payload(
    matrices: Sequence[Tensor], is_scaled: bool, is_causal: bool
) -> WorkedExamplePayload:
    query, key, value = matrices
    example = lessons.compute_worked_example(query, key, value, is_scaled, is_causal)
    return {
        "matrices": [matrix.tolist() for matrix in matrices],
        "scores": [to_json_list(row) for row in example.scores],
        "weights": [to_json_list(row) for row in example.weights],
        "output": [to_json_list(row) for row in example.output],
    }


def build_many_heads_payload(
    run: RunResult, ablated_heads: tuple[int, ...], position: int | None
) -> ManyHeadsPayload:
    """Describe the heads of layer 0 for the word at `position`, and the effect of ablating some of them."""
    words = Axis(run.source, "word")
    position = _resolve_position(position, len(words.labels))
    weights = lessons.compute_head_weights(run, 0)
    change = lessons.measure_ablation_change(run, 0, ablated_heads, words.get_last_token_index(position))
    return {
        "words": words.labels,
        "position": position,
        "weights": weights[:, position, : position + 1],
        "contrasting_heads": lessons.find_contrasting_heads(weights),
        "changes": torch.stack(change),
    }


def build_positions_payload(
    runner: ModelRunner, tokens: TokenSequence, seed: int, position: int | None
) -> PositionsPayload:
    words = tokens.words.labels
    position = _resolve_position(position, len(words))
    word_order = lessons.shuffle_words(len(words), seed)
    effects = {
        encoding: lessons.measure_shuffle_effect(runner, tokens, encoding, word_order)
        for encoding in get_args(lessons.PositionEncoding)
    }
    return {
        "words": words,
        "position": position,
        "order": word_order,
        "weights": {
            encoding: torch.stack([effect.original_weights[position], effect.shuffled_weights[position]])
            for encoding, effect in effects.items()
        },
        "changes": {encoding: to_json_list(effect.changes) for encoding, effect in effects.items()},
    }


def build_position_vectors_payload(runner: ModelRunner) -> PositionVectorsPayload:
    """Plot some dimensions as rows, with the positions across and each row divided by its own maximum.

    Most learned dimensions are nearly constant, so those that vary most are chosen. GPT-2's first position
    vector is many times larger than the others, so neither the choice nor the maximum includes it.
    """
    learned = lessons.get_position_vectors(runner, "learned", PLOTTED_POSITION_COUNT).cpu().T
    sinusoidal = lessons.get_position_vectors(runner, "sinusoidal", PLOTTED_POSITION_COUNT).cpu().T
    width, position_count = learned.shape
    row_count = min(PLOTTED_DIMENSION_COUNT, width)
    dimensions = {
        "sinusoidal": torch.arange(row_count) * max(1, width // (4 * row_count) * 2),
        "learned": learned[:, 1:].std(1, correction=0).topk(row_count).indices.sort().values,
    }
    strips = {}
    for encoding, vectors in ("sinusoidal", sinusoidal), ("learned", learned):
        rows = vectors[dimensions[encoding]]
        strips[encoding] = create_vector_strip(
            rows / rows[:, 1:].abs().amax(1, True).clamp_min(1e-9), limit=1
        )
    return {"position_count": position_count, "dimension_count": row_count, "strips": strips}


def build_block_variant_payload(
    runner: ModelRunner,
    tokens: TokenSequence,
    position: int | None,
    layer: int,
    use_relu: bool,
    use_post_norm: bool,
) -> BlockVariantPayload:
    position = _resolve_position(position, len(tokens))
    token_ids = tokens.ids[: position + 1]
    trained, variant = lessons.run_block_variant(runner, token_ids, layer, use_relu, use_post_norm)

    def summarize_result(result: lessons.BlockResult) -> BlockSummary:
        return {
            "zero_fraction": float((result.mlp_hidden == 0).float().mean()),
            "deviation": float(result.output.std(correction=0)),
            "cosine": float(F.cosine_similarity(result.output, trained.output, dim=0)),
        }

    return {
        "token": tokens.labels[position],
        "trained": summarize_result(trained),
        "variant": summarize_result(variant),
    }


def build_influence_payload() -> InfluencePayload:
    values = lessons.measure_influence()
    distances = lessons.INFLUENCE_DISTANCES
    series = {name: [influences[distance] for distance in distances] for name, influences in values.items()}
    return {"values": values, "chart": create_line_chart(distances, series, is_logarithmic=True)}


def build_date_payload(expected: datetime.date | None, run: RunResult | None) -> DatePayload:
    """`run` is the date model's run on a text that `expected` was parsed from."""
    return {
        "forms": {
            group: [date_forms.format_date(EXAMPLE_DATE, form) for form in forms]
            for group, forms in date_forms.DATE_FORMS.items()
        },
        "years": (date_forms.FIRST_YEAR, date_forms.LAST_YEAR),
        "expected": expected.isoformat() if expected else None,
        "answer": "".join(run.target.labels[1:]) if run else None,  # after the decoder's start token
    }


def _resolve_position(position: int | None, count: int) -> int:
    """None selects the last position, as does a position that an edit has removed from the text."""
    return position if position is not None and position < count else count - 1
