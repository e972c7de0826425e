"""Payloads that depend on logits: predictions, generation, direct effects and the logit lens."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from gpt2viz.analysis.direct_effects import compute_direct_effects
from gpt2viz.analysis.predictions import (
    Prediction,
    get_top_predictions,
    rank_tokens,
    resolve_prediction_position,
)
from gpt2viz.tokenization.decoding import split_incomplete_suffix
from gpt2viz.tokenization.labels import escape_invisible, format_fragment
from gpt2viz.tokenization.sequence import get_token_label
from gpt2viz.tracing.characters import MAX_EXPANSIONS, Candidate, search_characters
from gpt2viz.tracing.generation import SamplingConfig, sample_next_token
from gpt2viz.tracing.replay import compute_layer_logits, record_residual_components
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import LMHeadType
from gpt2viz.views.context import ViewContext
from gpt2viz.views.serialization import JsonVector, to_json_list
from gpt2viz.views.state import ViewState

PREDICTION_COUNT = 5
MAX_MASKS = 12


class PredictionRow(NamedTuple):
    ids: tuple[int, ...]
    label: str
    probability: float


class PredictionColumn(TypedDict):
    rows: list[PredictionRow]
    has_fragments: bool  # whether a row ends inside a character
    mask_index: int | None  # None unless the text has several masks
    lm_head_type: LMHeadType | None  # None if `lm_head` cannot be replaced
    is_ablated: bool
    is_active: bool  # False for a column that is shown only for comparison


class PredictionsPayload(TypedDict):
    columns: list[PredictionColumn]
    omitted_mask_count: int
    labeled_token: str | None  # the token that a token classifier's labels are for


class NextTokenPayload(TypedDict):
    id: int
    is_end_token: bool


class EffectsPayload(TypedDict):
    values: JsonVector  # by head
    token: int
    choices: list[tuple[int, str]]  # ids and labels for the token menus


class LensPayload(TypedDict):
    token: str
    is_last_token: bool
    rows: list[Prediction]  # by layer


def build_predictions_payload(context: ViewContext) -> PredictionsPayload:
    """Return the top tokens. This runs no forward pass, except one for the baseline of an ablation."""
    return _build_columns(context, max_expansions=0)


def build_characters_payload(context: ViewContext) -> PredictionsPayload:
    """Return the top whole characters. Without unfinished tokens, these equal the top tokens."""
    return _build_columns(context, MAX_EXPANSIONS)


def _build_columns(context: ViewContext, max_expansions: int) -> PredictionsPayload:
    """The active predictions stand beside those of the other `lm_head` and those without ablation."""
    run, tying = context.run, context.tying
    positions = _list_predicted_positions(run)
    runs = [run]
    if tying == "untied":
        runs.insert(0, context.get_run_for_tying("tied"))
    elif tying == "tied" and run is not context.base_run:
        runs.append(context.base_run)
    if run.activations.interventions and positions:
        runs.insert(
            0 if len(runs) == 1 else len(runs), context.get_unablated_run().replace_runner(run.runner)
        )

    def build_column(column_run: RunResult, mask_index: int, position: int) -> PredictionColumn:
        rows, has_fragments = _build_rows(context, column_run, position, max_expansions)
        return {
            "rows": rows,
            "has_fragments": has_fragments,
            "lm_head_type": column_run.runner.lm_head_type if tying else None,
            "mask_index": mask_index if len(positions) > 1 else None,
            "is_ablated": bool(column_run.activations.interventions),
            "is_active": column_run is run,
        }

    columns = [
        build_column(column_run, mask_index, position)
        for mask_index, position in enumerate(positions[:MAX_MASKS])
        for column_run in runs
    ]
    adapter = run.runner.adapter
    is_token_classifier = adapter.output_type == "labels" and adapter.has_token_outputs
    return {
        "columns": columns,
        "omitted_mask_count": len(positions[MAX_MASKS:]),
        "labeled_token": run.target.labels[positions[0]] if is_token_classifier else None,
    }


def _build_rows(
    context: ViewContext, run: RunResult, position: int, max_expansions: int
) -> tuple[list[PredictionRow], bool]:
    """Return the rows, and whether one of them ends inside a character."""
    temperature = context.state.temperature
    if run.runner.adapter.output_type == "labels":
        labels = get_top_predictions(run, PREDICTION_COUNT, position, temperature)
        return [PredictionRow((), label.token, label.probability) for label in labels], False
    candidates = search_characters(
        run, position, PREDICTION_COUNT, temperature, context.yield_control, max_expansions
    )
    rows = [_create_row(run, position, candidate, max_expansions > 0) for candidate in candidates]
    return rows, any(candidate.is_unfinished for candidate in candidates)


def _list_predicted_positions(run: RunResult) -> Sequence[int]:
    adapter = run.runner.adapter
    if adapter.output_type == "none":
        return []
    if adapter.output_type == "tokens" and adapter.architecture == "encoder":
        return run.mask_positions
    return [resolve_prediction_position(run)]


def _create_row(run: RunResult, position: int, candidate: Candidate, is_character: bool) -> PredictionRow:
    text, unfinished_bytes = split_incomplete_suffix(candidate.data)
    if len(candidate.ids) > 1 or (is_character and "\ufffd" not in text):
        label = escape_invisible(text) + (format_fragment(unfinished_bytes) if unfinished_bytes else "")
    else:
        label = get_token_label(run.runner.tokenizer, candidate.ids[0], run.target.ids[: position + 1])
    return PredictionRow(candidate.ids, label, candidate.probability)


def build_next_token_payload(context: ViewContext) -> NextTokenPayload:
    state, run = context.state, context.run
    sampling = SamplingConfig(state.temperature if state.sample else 0, state.top_k, state.top_p, state.seed)
    token_id = sample_next_token(run, sampling)
    return {"id": token_id, "is_end_token": token_id in run.runner.tokenizer.end_ids}


def resolve_ranked_tokens(run: RunResult, state: ViewState) -> tuple[int, int | None]:
    """Return the ids of `state.token`, by default the top prediction, and of `state.versus`."""
    token = get_top_predictions(run, 1)[0].id if state.token is None else state.token
    versus_id = None if state.versus is None else run.runner.resolve_token_id(state.versus)
    return run.runner.resolve_token_id(token), versus_id


def list_token_choices(run: RunResult, token_id: int, versus_id: int | None) -> list[tuple[int, str]]:
    """Return ids and labels for the token menus: the top predictions and the text's last 100 tokens."""
    top_ids = [prediction.id for prediction in get_top_predictions(run, 10)]
    return [
        (choice_id, get_token_label(run.runner.tokenizer, choice_id, run.source.ids))
        for choice_id in dict.fromkeys([*top_ids, token_id, *run.source.ids[-100:], versus_id])
        if choice_id is not None
    ]


def build_effects_payload(context: ViewContext) -> EffectsPayload:
    run = context.run
    components = record_residual_components(run)
    token_id, versus_id = resolve_ranked_tokens(run, context.state)
    return {
        "values": to_json_list(compute_direct_effects(components, token_id, versus_id).heads),
        "token": token_id,
        "choices": list_token_choices(run, token_id, versus_id),
    }


def build_lens_payload(context: ViewContext) -> LensPayload:
    run, position = context.run, context.query_token_index
    rows = [
        rank_tokens(run, logits, position, 1, context.state.temperature)[0]
        for logits in compute_layer_logits(run, position)
    ]
    return {
        "token": run.source.labels[position],
        "is_last_token": position == len(run.source) - 1,
        "rows": rows,
    }
