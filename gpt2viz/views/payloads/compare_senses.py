"""The payload of the Compare tab's sense test."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from torch import Tensor

from gpt2viz.analysis.group_separation import MIN_GROUP_SIZE, project_to_plane
from gpt2viz.experiments.word_occurrences import Occurrence
from gpt2viz.experiments.word_senses import SenseComparison
from gpt2viz.plotting.axes import escape_text
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.views.serialization import JsonVector, to_json_list

MAX_HOVER_LENGTH = 60

SkipReason = Literal["missing", "duplicate"]
Verdict = Literal["separated", "not_separated", "control"]  # "control": not separated beyond layer 0's gap


class SentencePayload(TypedDict):
    prefix: str  # the text before the compared tokens
    word: str  # the text of the compared tokens
    token_labels: list[str]
    position: int  # of the word that contains the first compared token
    hover_text: str  # escaped for plotly


class VerdictPayload(TypedDict):
    verdict: Verdict
    p_value: float
    split_count: int
    is_exact: bool
    required_gap: float


class SensesPayload(TypedDict):
    word: str
    sentences: list[list[SentencePayload | SkipReason]]  # by sense, in the order of the request
    cosines: Tensor  # (layer, compared sentence, compared sentence)
    points: Tensor  # (layer, compared sentence, 2)
    gaps: JsonVector  # by layer; None if no two sentences share a sense
    default_layer: int
    test: VerdictPayload | None
    min_sentence_count: int
    is_causal: bool  # False if the mask is not guaranteed, as in a user's module
    has_initial_word: bool  # in a decoder, where it has no context and an outlier's vector


def build_senses_payload(
    runner: ModelRunner,
    word: str,
    senses: Sequence[Sequence[Occurrence | SkipReason]],
    comparison: SenseComparison,
) -> SensesPayload:
    is_decoder = runner.adapter.architecture == "decoder"
    occurrences = [entry for entries in senses for entry in entries if isinstance(entry, Occurrence)]
    last_layer = len(comparison.gaps) - 1
    return {
        "word": word,
        "sentences": [
            [_build_sentence_payload(entry) if isinstance(entry, Occurrence) else entry for entry in entries]
            for entries in senses
        ],
        "cosines": comparison.cosines.float(),
        "points": project_to_plane(comparison.cosines).float(),
        "gaps": to_json_list(comparison.gaps),
        "default_layer": 1 + int(comparison.gaps[1:].argmax()) if comparison.test else last_layer,
        "test": _build_verdict_payload(comparison),
        "min_sentence_count": MIN_GROUP_SIZE,
        "is_causal": is_decoder and not runner.adapter.may_have_anomalies,
        "has_initial_word": is_decoder and any(item.token_range.start == 0 for item in occurrences),
    }


def _build_verdict_payload(comparison: SenseComparison) -> VerdictPayload | None:
    test = comparison.test
    if test is None:
        return None
    negative_verdict: Verdict = "control" if test.is_control_decisive else "not_separated"
    return {
        "verdict": "separated" if test.is_significant else negative_verdict,
        "p_value": test.p_value,
        "split_count": test.split_count,
        "is_exact": test.is_exact,
        "required_gap": test.required_gap,
    }


def _build_sentence_payload(occurrence: Occurrence) -> SentencePayload:
    tokens, token_range = occurrence
    text, spans, _ = tokens.decoded
    stop = spans[token_range[-1]].stop
    word = text[spans[token_range[0]].start : stop].lstrip()
    return {
        "prefix": text[: stop - len(word)],
        "word": word,
        "token_labels": tokens.labels[token_range.start : token_range.stop],
        "position": tokens.words.word_indices[token_range.start],
        "hover_text": escape_text(text if len(text) <= MAX_HOVER_LENGTH else text[:MAX_HOVER_LENGTH] + "…"),
    }
