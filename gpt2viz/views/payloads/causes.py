"""The Causes tab's payloads. The browser requests a map one step at a time, and step 0 describes it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypedDict

from torch import Tensor

from gpt2viz.analysis.predictions import get_top_predictions
from gpt2viz.errors import InputError
from gpt2viz.experiments.causal_maps import AblationSweep, PatchingSweep, Sweep
from gpt2viz.experiments.typed_tokens import TypedToken
from gpt2viz.plotting.axes import FigureSpec
from gpt2viz.plotting.causal_map import create_map_frame, list_head_labels
from gpt2viz.tokenization.sequence import get_token_label
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.views.serialization import JsonVector, to_json_list

SUGGESTION_COUNT = 3


class TokenPayload(TypedDict):
    label: str
    probabilities: list[float]  # by text
    typed_token_count: int
    is_space_missing: bool  # whether the same text after a space is likelier


class Suggestion(TypedDict):
    text: str
    label: str
    probability: float


class MapPayload(TypedDict):
    frame: FigureSpec
    layer_count: int
    column_labels: list[str]
    has_mlp_column: bool
    has_position_columns: bool
    differing_positions: list[int]  # empty unless the columns are positions
    token_count: int
    has_bos: bool
    appended_ids: list[int]  # the tokens that both typed texts begin with
    appended_labels: list[str]
    tokens: list[TokenPayload]  # the measured token, then any that is subtracted
    baselines: list[float]  # the metric, by text
    suggestions: list[Suggestion]


class StepPayload[T](TypedDict):
    description: T | None  # only in step 0
    step_count: int
    cell_count: int
    cell_indices: list[int]  # row-major
    values: JsonVector


class RankingPayload(TypedDict):
    token: int
    choices: list[tuple[int, str]]  # ids and labels for the token menus


def build_step_payload[T](sweep: Sweep, step: int, values: Tensor, description: T | None) -> StepPayload[T]:
    return {
        "description": description,
        "step_count": len(sweep.batches),
        "cell_count": len(sweep.sites),
        "cell_indices": sweep.batches[step].site_indices,
        "values": to_json_list(values),
    }


def describe_ablation_map(sweep: AblationSweep, tokens: Sequence[TypedToken]) -> MapPayload:
    has_mlp_column = sweep.sites[-1].head is None
    labels = list_head_labels(sweep.run.runner.adapter.head_count, has_mlp_column)
    return _describe_map([sweep.run], [sweep.baseline], tokens, labels, has_mlp_column, [])


def describe_patching_map(sweep: PatchingSweep, tokens: Sequence[TypedToken]) -> MapPayload:
    labels, positions = sweep.pair.clean.labels, sweep.pair.differing_positions
    if sweep.sites[0].position is None:
        labels, positions = list_head_labels(sweep.clean_run.runner.adapter.head_count, False), []
    return _describe_map(
        [sweep.clean_run, sweep.corrupted_run], sweep.baselines, tokens, labels, False, positions
    )


def _describe_map(
    runs: Sequence[RunResult],
    baselines: Sequence[float],
    tokens: Sequence[TypedToken],
    column_labels: list[str],
    has_mlp_column: bool,
    differing_positions: list[int],
) -> MapPayload:
    source, layer_count = runs[0].source, runs[0].runner.adapter.layer_count
    distributions = [run.get_logits(-1).softmax(-1) for run in runs]

    def describe_token(token: TypedToken) -> TokenPayload:
        probabilities = [float(distribution[token.token_id]) for distribution in distributions]
        spaced_probability = 0 if token.spaced_id is None else float(distributions[0][token.spaced_id])
        return {
            "label": get_token_label(source.tokenizer, token.token_id, source.ids),
            "probabilities": probabilities,
            "typed_token_count": token.token_count,
            "is_space_missing": spaced_probability > probabilities[0],
        }

    return {
        "frame": create_map_frame(layer_count, column_labels, has_mlp_column),
        "layer_count": layer_count,
        "column_labels": column_labels,
        "has_mlp_column": has_mlp_column,
        "has_position_columns": bool(differing_positions),
        "differing_positions": differing_positions,
        "token_count": len(source),
        "has_bos": source.offsets[:1] == ((0, 0),),
        "appended_ids": list(source.ids[source.prompt_length :]),
        "appended_labels": source.labels[source.prompt_length :],
        "tokens": [describe_token(token) for token in tokens],
        "baselines": list(baselines),
        "suggestions": _list_suggestions(runs[0]) if source.prompt_length == len(source) else [],
    }


def _list_suggestions(run: RunResult) -> list[Suggestion]:
    """Return the top predictions that can be typed, which a part of a character cannot."""
    tokenizer = run.runner.tokenizer
    suggestions: list[Suggestion] = []
    for prediction in get_top_predictions(run, SUGGESTION_COUNT):
        text = tokenizer.get_token_bytes(prediction.id).decode(errors="replace")
        with suppress(InputError):
            if run.runner.resolve_token_id(text) == prediction.id:
                suggestions.append(
                    {"text": text, "label": prediction.token, "probability": prediction.probability}
                )
    return suggestions
