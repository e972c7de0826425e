"""The payload of the Weight tying tab's induction experiment."""

from collections.abc import Sequence
from typing import TypedDict

from torch import Tensor

from gpt2viz.analysis.head_scores import BADGE_THRESHOLD
from gpt2viz.plotting.axes import FigureSpec
from gpt2viz.plotting.charts import create_line_chart
from gpt2viz.training import induction
from gpt2viz.training.induction import ModelSnapshot, Snapshot
from gpt2viz.training.trainer import TWIN_NAMES


class ModelSnapshotPayload(TypedDict):
    accuracy: float
    scores: list[float]  # each head's induction score, layer by layer
    best_head: int  # an index into `scores`
    weights: Tensor  # (layer, head, query, key), on the example
    predictions: list[str]  # after each of the example's predictable positions


class SnapshotPayload(TypedDict):
    step: int
    tied: ModelSnapshotPayload
    untied: ModelSnapshotPayload


class TaskPayload(TypedDict):
    tokens: str  # one character for each token
    starts: tuple[int, int]  # of the two copies
    span_length: int
    induction_cells: list[tuple[int, int]]  # (query, key)
    head_count: int  # in each layer
    step_count: int
    snapshot_interval: int
    validation_size: int
    threshold: float


class InductionPayload(TypedDict):
    task: TaskPayload
    snapshots: list[SnapshotPayload]  # from the requested index on
    # By model: the step since which the best head's score has stayed at or above the threshold, or None.
    formation_steps: dict[str, int | None]
    charts: dict[str, FigureSpec]  # "score" and "accuracy", for all snapshots so far


def build_induction_payload(snapshots: Sequence[Snapshot], start_index: int) -> InductionPayload:
    steps = [snapshot.step for snapshot in snapshots]
    models = {name: [snapshot.models[name] for snapshot in snapshots] for name in TWIN_NAMES}
    best_scores = {name: [float(item.induction_scores.max()) for item in models[name]] for name in models}
    accuracies = {name: [item.accuracy for item in models[name]] for name in models}
    return {
        "task": _build_task_payload(),
        "snapshots": [
            {"step": step, "tied": _build_model(items["tied"]), "untied": _build_model(items["untied"])}
            for step, items in snapshots[start_index:]
        ],
        "formation_steps": {name: find_formation_step(steps, best_scores[name]) for name in models},
        "charts": {
            "score": create_line_chart(steps, best_scores, has_markers=False),
            "accuracy": create_line_chart(steps, accuracies, has_markers=False),
        },
    }


def find_formation_step(steps: Sequence[int], best_scores: Sequence[float]) -> int | None:
    """Return the first step from which every score is at least `BADGE_THRESHOLD`."""
    return next(
        (step for index, step in enumerate(steps) if min(best_scores[index:]) >= BADGE_THRESHOLD), None
    )


def _build_model(snapshot: ModelSnapshot) -> ModelSnapshotPayload:
    return {
        "accuracy": snapshot.accuracy,
        "scores": snapshot.induction_scores.flatten().tolist(),
        "best_head": int(snapshot.induction_scores.argmax()),
        "weights": snapshot.example_weights,
        "predictions": [induction.SYMBOLS[token_id] for token_id in snapshot.example_predictions],
    }


def _build_task_payload() -> TaskPayload:
    example = induction.create_example_batch()
    return {
        "tokens": induction.EXAMPLE_TEXT,
        "starts": induction.EXAMPLE_STARTS,
        "span_length": induction.SPAN_LENGTH,
        "induction_cells": list(zip(example.queries[0].tolist(), example.keys[0].tolist(), strict=True)),
        "head_count": induction.MODEL_CONFIG.n_head,
        "step_count": induction.STEP_COUNT,
        "snapshot_interval": induction.SNAPSHOT_INTERVAL,
        "validation_size": induction.VALIDATION_SIZE,
        "threshold": BADGE_THRESHOLD,
    }
