"""The Model tab's payloads that depend on `lm_head`: the predictions and the logit lens."""

from typing import NamedTuple, TypedDict

import torch
from torch import Tensor

from gpt2viz.analysis.logit_lens import get_layer_guesses, track_token
from gpt2viz.analysis.predictions import (
    Prediction,
    get_prediction_label,
    get_top_predictions,
    rank_tokens,
    resolve_prediction_position,
)
from gpt2viz.tokenization.decoding import split_incomplete_suffix
from gpt2viz.tokenization.encoding import encode_text
from gpt2viz.tokenization.normalization import normalize_text
from gpt2viz.tracing.replay import compute_logits, record_normalized_outputs
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import LMHeadType
from gpt2viz.tracing.stages import get_normalized_outputs, get_token_blocks, split_positions
from gpt2viz.views.context import ViewContext
from gpt2viz.views.fields.attention import Tying
from gpt2viz.views.payloads.model.overview import MAX_ROWS
from gpt2viz.views.payloads.model.stages import VectorPayload, build_vectors

PREDICTION_COUNT = 5
LENS_ROWS_PER_PRODUCT = 96  # 19 MB of logits for GPT-2
MAX_FOLLOWED_CHARACTERS = 200


class ScoredPrediction(NamedTuple):
    id: int
    token: str
    probability: float
    logit: float


class OutputPayload(TypedDict):
    token: str  # whose position the predictions are read at
    predictions: list[ScoredPrediction]  # empty if the model has no output layer
    has_fragments: bool  # whether a predicted token is only a part of a character
    guesses: list[Prediction]  # by layer; empty without the logit lens
    output_count: int
    width: int | None  # of the output layer's input, if known
    tying: Tying | None  # None if `lm_head` cannot be replaced
    lm_head_type: LMHeadType
    vectors: dict[str, VectorPayload]


class LensPayload(TypedDict):
    positions: list[int]
    guesses: list[list[Prediction]]  # by row and layer


class FollowPayload(TypedDict):
    id: int
    token: str
    typed_token_count: int  # above 1 if only the first token of the typed text is followed
    probabilities: list[float]  # by layer
    ranks: list[int]
    vocab_size: int


def build_output_payload(context: ViewContext) -> OutputPayload:
    run, temperature = context.run, context.state.temperature
    adapter = run.runner.adapter
    is_selection_read = adapter.has_token_outputs and context.matrix.queries.tokens is run.target
    position = context.query_token_index if is_selection_read else len(run.target) - 1
    vectors: dict[str, Tensor] = {}
    predictions, guesses, logits = [], [], torch.zeros(0)
    if run.runner.supports_feature("lens"):
        normalized = get_normalized_outputs(run, position, context.yield_control)
        vectors["last_output"] = get_token_blocks(run, position)[-1]["residual_output"]
        vectors["final_norm"] = normalized[-1]
        layer_logits = compute_logits(run, normalized)
        logits = layer_logits[-1]
        predictions = rank_tokens(run, logits, position, PREDICTION_COUNT, temperature)
        guesses = get_layer_guesses(run, layer_logits, position, temperature)
    elif adapter.output_type != "none":
        logits = run.get_logits(resolve_prediction_position(run, position))
        predictions = get_top_predictions(run, PREDICTION_COUNT, position, temperature)
    return {
        "token": run.target.labels[position],
        "predictions": [ScoredPrediction(*item, float(logits[item.id])) for item in predictions],
        "has_fragments": adapter.output_type == "tokens"
        and any(_is_fragment(run, item.id) for item in predictions),
        "guesses": guesses,
        "output_count": len(logits),
        "width": getattr(adapter.unembedding, "in_features", None),
        "tying": context.tying,
        "lm_head_type": run.runner.lm_head_type,
        "vectors": build_vectors(vectors),
    }


def build_lens_payload(context: ViewContext) -> LensPayload | None:
    """Return the top guesses at up to `MAX_ROWS` positions, or None if the model has no logit lens."""
    run, axis = context.run, context.matrix.queries
    if not run.runner.supports_feature("lens"):
        return None
    positions = axis.positions[: max(MAX_ROWS, context.query + 1)][-MAX_ROWS:]
    tokens = [axis.get_last_token_index(position) for position in positions]
    if context.yield_control:
        context.yield_control()
    chunks = []
    for chunk in split_positions(run, range(tokens[0], tokens[-1] + 1), context.yield_control):
        rows_in_chunk = [token - chunk.start for token in tokens if token in chunk]
        chunks.append(record_normalized_outputs(run, chunk, context.yield_control)[:, rows_in_chunk])
    normalized = torch.cat(chunks, dim=1).transpose(0, 1)  # (row, layer, width)
    guesses: list[list[Prediction]] = []
    for rows in normalized.split(max(1, LENS_ROWS_PER_PRODUCT // normalized.shape[1])):
        if context.yield_control:
            context.yield_control()
        for layer_logits in compute_logits(run, rows):
            token = tokens[len(guesses)]
            guesses.append(get_layer_guesses(run, layer_logits, token, context.state.temperature))
    return {"positions": list(positions), "guesses": guesses}


def build_follow_payload(context: ViewContext) -> FollowPayload | None:
    """Return None if the model has no logit lens."""
    run, state, position = context.run, context.state, context.query_token_index
    if not run.runner.supports_feature("lens"):
        return None
    layer_logits = compute_logits(run, get_normalized_outputs(run, position, context.yield_control))
    # A link can name an id that the model lacks.
    if state.follow_id is not None and 0 <= state.follow_id < layer_logits.shape[1]:
        token_ids = [state.follow_id]
    else:
        token_ids = _encode_continuation(run, state.follow, layer_logits[-1]) or [
            int(layer_logits[-1].argmax())
        ]
    track = track_token(layer_logits, token_ids[0], state.temperature)
    return {
        "id": token_ids[0],
        "token": get_prediction_label(run, token_ids[0], position),
        "typed_token_count": len(token_ids),
        "probabilities": track.probabilities,
        "ranks": track.ranks,
        "vocab_size": layer_logits.shape[1],
    }


def _is_fragment(run: RunResult, token_id: int) -> bool:
    return bool(split_incomplete_suffix(run.runner.tokenizer.get_token_bytes(token_id))[1])


def _encode_continuation(run: RunResult, text: str, logits: Tensor) -> list[int]:
    """People omit a word's leading space, so return the spelling with fewer tokens, or else the likelier."""
    text = normalize_text(text[:MAX_FOLLOWED_CHARACTERS]).replace("␣", " ").replace("↵", "\n")
    if not text:
        return []
    tokenizer = run.runner.tokenizer
    tokenizer.validate_characters(text)
    spellings = []
    for spelling in [text] if text[0].isspace() else [text, f" {text}"]:
        token_ids = [
            item for item in encode_text(tokenizer, spelling).ids if item not in tokenizer.special_tokens
        ]
        if token_ids and token_ids[0] < len(logits):
            spellings.append(token_ids)
    return min(spellings, key=lambda ids: (len(ids), -float(logits[ids[0]])), default=[])
