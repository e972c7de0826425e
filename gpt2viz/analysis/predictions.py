"""Rank tokens by their logits."""

from typing import NamedTuple

from torch import Tensor

from gpt2viz.analysis.axis import Axis, Query
from gpt2viz.errors import InputError
from gpt2viz.tokenization.sequence import get_token_label
from gpt2viz.tracing.generation import compute_probabilities
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.validation import validate_integer, validate_positive_number


class Prediction(NamedTuple):
    id: int
    token: str
    probability: float


def resolve_prediction_position(run: RunResult, position: Query | None = None) -> int:
    """Return a token position. The default is the last token, or an encoder's first mask."""
    adapter = run.runner.adapter
    if position is None and adapter.output_type == "labels" and adapter.has_token_outputs:
        return Axis(run.target, "token").default_position  # a special token's label is not trained
    if position is not None or adapter.architecture != "encoder" or adapter.output_type != "tokens":
        return Axis(run.target, "token").resolve_position(-1 if position is None else position)
    if not run.mask_positions:
        mask_token = run.runner.tokenizer.mask_token or "a mask token"
        raise InputError(
            f"An encoder predicts masked tokens: put {mask_token} in the text, or pass a position."
        )
    return run.mask_positions[0]


def get_top_predictions(
    run: RunResult, k: int = 10, position: Query | None = None, temperature: float = 1.0
) -> list[Prediction]:
    """Return the `k` most probable tokens, or a classifier's `k` most probable labels."""
    adapter = run.runner.adapter
    token_position = resolve_prediction_position(run, position)
    if adapter.output_type == "labels":
        return _rank_labels(run, run.get_logits(token_position), k, temperature)
    return rank_tokens(run, run.get_logits(token_position), token_position, k, temperature)


def rank_tokens(
    run: RunResult, logits: Tensor, position: int, k: int, temperature: float = 1.0
) -> list[Prediction]:
    """Return the `k` most probable tokens, labeled in the context of the run's tokens up to `position`."""
    validate_positive_number("temperature", temperature)
    top_ids = logits.topk(min(validate_integer("k", k, minimum=1), len(logits))).indices
    probabilities = compute_probabilities(logits, temperature)[top_ids]
    return [
        Prediction(token_id, get_prediction_label(run, token_id, position), probability)
        for token_id, probability in zip(top_ids.tolist(), probabilities.tolist(), strict=True)
    ]


def get_prediction_label(run: RunResult, token_id: int, position: int) -> str:
    """An encoder predicts the token at `position`, and a decoder the one after it."""
    is_encoder = run.runner.adapter.architecture == "encoder"
    previous_ids = run.target.ids[: position if is_encoder else position + 1]
    return get_token_label(run.runner.tokenizer, token_id, previous_ids)


def _rank_labels(run: RunResult, logits: Tensor, k: int, temperature: float) -> list[Prediction]:
    adapter = run.runner.adapter
    validate_positive_number("temperature", temperature)
    top_ids = logits.topk(min(validate_integer("k", k, minimum=1), len(logits))).indices
    if adapter.is_multi_label:
        probabilities = (logits.double() / temperature).sigmoid()
    else:
        probabilities = compute_probabilities(logits, temperature)
    return [
        Prediction(index, adapter.labels[index], float(probabilities[index])) for index in top_ids.tolist()
    ]
