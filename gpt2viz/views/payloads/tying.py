"""The Weight tying tab's payloads."""

from collections.abc import Sequence
from typing import TypedDict

from gpt2viz.analysis.predictions import Prediction, get_top_predictions
from gpt2viz.experiments import weight_tying
from gpt2viz.plotting.axes import FigureSpec
from gpt2viz.plotting.charts import create_bar_chart, create_line_chart, create_logit_histogram
from gpt2viz.tokenization.sequence import get_token_label
from gpt2viz.tracing.generation import SamplingConfig, generate_tokens
from gpt2viz.tracing.lm_head import ParameterCounts, count_parameters
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.training.storage import TrainingRecord
from gpt2viz.training.trainer import TWIN_NAMES, EvaluationRecord
from gpt2viz.views.payloads.predictions import PREDICTION_COUNT

CONTINUATION_TOKEN_COUNT = 16
LISTED_ROW_COUNT = 8  # of the `lm_head` rows that fine-tuning changed most


class VariantPayload(TypedDict):
    """The results of the tied or the untied model."""

    predictions: list[Prediction]
    loss: float | None  # None for a text of one token


class UntrainedVariantPayload(VariantPayload):
    repetition_count: int
    self_logit: float  # the last token's logit for itself
    self_rank: int
    chart: FigureSpec


class UntrainedPayload(TypedDict):
    tied: UntrainedVariantPayload
    untied: UntrainedVariantPayload
    token_count: int
    token: str
    terms: weight_tying.SelfLogitTerms


class FineTuningPayload(TypedDict):
    losses: list[float]
    row_distances: list[tuple[str, float]]


class PretrainedPayload(TypedDict):
    tied: VariantPayload
    untied: VariantPayload
    parameter_counts: ParameterCounts
    is_trained_untied: bool
    mean_divergence: float
    last_divergence: float
    chart: FigureSpec
    fine_tuning: FineTuningPayload | None


class TwinPayload(VariantPayload):
    model: str
    best_loss: float
    parameter_count: int
    continuation: str
    # In the "input" and the "output" embedding. None if training barely saw the token.
    neighbors: dict[str, list[tuple[str, float]]] | None


class TwinsPayload(TypedDict):
    tied: TwinPayload
    untied: TwinPayload
    tokens: list[str]
    position: int
    chart: FigureSpec
    config: dict[str, float]
    corpus: str


def build_untrained_payload(runs: weight_tying.ScaledRuns) -> UntrainedPayload:
    tied_run, untied_run, terms = runs
    return {
        "tied": _build_untrained_variant(tied_run, series_index=0),
        "untied": _build_untrained_variant(untied_run, series_index=1),
        "token_count": len(tied_run.source),
        "token": tied_run.source.labels[-1],
        "terms": terms,
    }


def build_pretrained_payload(
    base_runner: ModelRunner,
    tied_run: RunResult,
    untied_run: RunResult,
    fine_tuning: weight_tying.FineTuningResult | None,
) -> PretrainedPayload:
    tied = weight_tying.evaluate_text(tied_run)
    untied = weight_tying.evaluate_text(untied_run)
    divergence = weight_tying.compute_divergence(tied, untied).clamp_min(0)
    losses = {"tied": tied.losses.tolist(), "untied": untied.losses.tolist()}
    return {
        "tied": _build_variant(tied_run, tied),
        "untied": _build_variant(untied_run, untied),
        "parameter_counts": count_parameters(base_runner),
        "is_trained_untied": base_runner.lm_head_type != "tied",
        "mean_divergence": float(divergence.mean()),
        "last_divergence": float(divergence[-1]),
        "chart": create_bar_chart(tied_run.source.labels[1:], losses),
        "fine_tuning": _build_fine_tuning_payload(fine_tuning) if fine_tuning else None,
    }


def build_twins_payload(
    tied_run: RunResult, untied_run: RunResult, record: TrainingRecord, position: int | None
) -> TwinsPayload:
    """`position` selects the token whose neighbors are listed. None or out of range selects the last."""
    tokens = tied_run.source
    if position is None or not 0 <= position < len(tokens):
        position = len(tokens) - 1
    return {
        "tied": _build_twin_payload(tied_run, record["best"]["tied"], position),
        "untied": _build_twin_payload(untied_run, record["best"]["untied"], position),
        "tokens": tokens.labels,
        "position": position,
        "chart": plot_loss_curves(record["curve"]),
        "config": record["recipe"],
        "corpus": record["corpus"]["name"],
    }


def plot_loss_curves(curve: Sequence[EvaluationRecord]) -> FigureSpec:
    series = {name: [record["validation"][name] for record in curve] for name in TWIN_NAMES}
    series |= {f"{name}.train": [record["train"][name] for record in curve] for name in TWIN_NAMES}
    return create_line_chart([record["step"] for record in curve], series)


def _build_variant(run: RunResult, evaluation: weight_tying.TextEvaluation) -> VariantPayload:
    loss = float(evaluation.losses.mean()) if len(evaluation.losses) else None
    return {"predictions": get_top_predictions(run, PREDICTION_COUNT), "loss": loss}


def _build_untrained_variant(run: RunResult, series_index: int) -> UntrainedVariantPayload:
    evaluation = weight_tying.evaluate_text(run)
    variant = _build_variant(run, evaluation)
    logits, last_id = run.get_logits(-1), run.source.ids[-1]
    return {
        # A repeated character fragment keeps its label from the text, instead of showing as a stray byte.
        "predictions": [
            prediction._replace(token=run.source.labels[-1]) if prediction.id == last_id else prediction
            for prediction in variant["predictions"]
        ],
        "loss": variant["loss"],
        "repetition_count": int(evaluation.is_repetition.sum()),
        "self_logit": float(logits[last_id]),
        "self_rank": int((logits > logits[last_id]).sum()) + 1,
        "chart": create_logit_histogram(logits, last_id, series_index),
    }


def _build_fine_tuning_payload(result: weight_tying.FineTuningResult) -> FineTuningPayload:
    distances, token_ids = result.row_distances.topk(LISTED_ROW_COUNT)
    labels = [get_token_label(result.runner.tokenizer, token_id) for token_id in token_ids.tolist()]
    return {"losses": result.losses, "row_distances": list(zip(labels, distances.tolist(), strict=True))}


def _build_twin_payload(run: RunResult, best_loss: float, position: int) -> TwinPayload:
    runner = run.runner
    runner.require_feature("tying")
    adapter = runner.adapter
    neighbors = weight_tying.find_nearest_tokens(
        adapter.embeddings.token, adapter.unembedding.get_parameter("weight"), run.source.ids[position]
    )

    def label_tokens(items: list[tuple[int, float]]) -> list[tuple[str, float]]:
        return [(get_token_label(runner.tokenizer, token_id), cosine) for token_id, cosine in items]

    token_count = min(CONTINUATION_TOKEN_COUNT, adapter.context_length - len(run.source))
    return {
        **_build_variant(run, weight_tying.evaluate_text(run)),
        "model": runner.name,
        "best_loss": best_loss,
        "parameter_count": adapter.parameter_count,
        "continuation": generate_tokens(run, token_count, SamplingConfig()).source.get_generated_text(),
        "neighbors": {name: label_tokens(items) for name, items in neighbors.items()} if neighbors else None,
    }
