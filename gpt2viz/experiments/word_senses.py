"""Compare a word's residual vectors in two sentences, or in two groups of sentences, layer by layer.

A few dimensions of GPT-2 are very large for every token, so raw cosines are near 0.99 for any two words.
Standardizing each dimension (Timkey and van Schijndel 2021) removes their influence. The mean and standard
deviation come from the compared sentences or, if those are too few, from a fixed passage in their script.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F
lazy from pandas import DataFrame

from gpt2viz.analysis import group_separation
from gpt2viz.analysis.axis import Axis, Level, Query
from gpt2viz.analysis.group_separation import MIN_GROUP_SIZE, PermutationTest
from gpt2viz.errors import InputError
from gpt2viz.experiments.word_occurrences import Occurrence, find_occurrence, record_occurrence_vectors
from gpt2viz.tokenization.encoding import encode_text
from gpt2viz.tokenization.normalization import normalize_text
from gpt2viz.tokenization.sequence import TokenSequence
from gpt2viz.tracing.recording import record_hook_points
from gpt2viz.tracing.replay import RESIDUAL_HOOK_POINTS, record_block_activations, stack_residual_stream
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.validation import validate_list

YieldControl = Callable[[], None] | None
MAX_TEXTS_PER_SENSE = 200
MAX_WORD_LENGTH = 50
_REFERENCE_PASSAGES = {
    "korean": "아침에 비가 그치자 아이들은 공원으로 달려갔다. "
    "회사는 내년부터 새 제품을 만들 계획이라고 밝혔다. "
    "어제 읽은 책이 생각보다 어려워서 친구에게 물어보았어요. 따뜻한 국을 먹으니 기분이 좋아졌다. "
    "기차는 세 시에 떠나는데, 표를 아직 사지 못했습니다.",
    "english": "When the rain stopped, the children ran outside to look for their dog. The company said on "
    "Tuesday that it would build three new factories by next spring. I could not follow the book, so I asked "
    "a friend what the last chapter meant. Warm soup and fresh bread make a long evening shorter. Is the "
    "train still leaving at nine, or has the storm closed the line? Nobody had expected such a small engine "
    "to be so loud, and several neighbours wrote angry letters about it.",
}
_HANGUL_PATTERN = re.compile("[가-힣]")


class WordVectors(NamedTuple):
    axis: Axis
    position: int
    vectors: Tensor  # (layer + 1, width): the mean over the word's tokens


class Similarity(NamedTuple):
    """Each is (layer + 1,): for the embeddings, then after every layer."""

    raw: Tensor
    standardized: Tensor


@dataclass(frozen=True, eq=False, repr=False)
class SenseComparison:
    """Layer 0 is the input of the first block, and layer n the output of the n-th block."""

    cosines: Tensor  # (layer, text, text), with the first sense's texts first
    within: Tensor  # (layer,): the mean cosine of the pairs with one sense
    between: Tensor
    test: PermutationTest | None  # None with fewer than `MIN_GROUP_SIZE` texts for a sense

    def __repr__(self) -> str:
        if self.test is None:
            return f"<SenseComparison: no verdict with fewer than {MIN_GROUP_SIZE} texts for a sense>"
        return f"<SenseComparison: {'' if self.is_separated else 'not '}separated, p={self.p_value:.3g}>"

    @property
    def p_value(self) -> float | None:
        return None if self.test is None else self.test.p_value

    @property
    def is_separated(self) -> bool | None:
        """Whether `p_value` is at most 0.05."""
        return None if self.test is None else self.test.is_significant

    @property
    def gaps(self) -> Tensor:
        return self.within - self.between

    @property
    def layers(self) -> DataFrame:
        """Columns: layer, within, between, gap."""
        columns = {"within": self.within, "between": self.between, "gap": self.gaps}
        return DataFrame(
            {"layer": range(len(self.gaps))} | {name: values.numpy() for name, values in columns.items()}
        )


def compare_senses(
    runner: ModelRunner, word: str, first_texts: Iterable[str], second_texts: Iterable[str]
) -> SenseComparison:
    """Test whether the vectors of `word` in `first_texts` differ from those in `second_texts`."""
    word = validate_word(word)
    first = _find_occurrences(runner, word, "first_texts", first_texts)
    occurrences = first + _find_occurrences(runner, word, "second_texts", second_texts)
    texts = [occurrence.tokens.text for occurrence in occurrences]
    if repeated_texts := [text for text in texts if texts.count(text) > 1]:
        raise InputError(f"The text {repeated_texts[0]!r} occurs twice; the test requires distinct texts.")
    return analyze_senses(runner, word, record_occurrence_vectors(runner, occurrences), len(first))


def validate_word(word: str) -> str:
    """Return `word` normalized and stripped."""
    if not isinstance(word, str) or not 0 < len(word.strip()) <= MAX_WORD_LENGTH:
        message = f"word must be a string of 1 to {MAX_WORD_LENGTH} characters, got {word!r:.80}."
        raise InputError(message, "invalid_word", limit=MAX_WORD_LENGTH)
    return normalize_text(word.strip())


def analyze_senses(
    runner: ModelRunner,
    word: str,
    text_vectors: Sequence[Tensor],
    first_count: int,
    yield_control: YieldControl = None,
) -> SenseComparison:
    """`text_vectors` are from `record_occurrence_vectors`; the first `first_count` have the first sense."""
    vectors = torch.stack(list(text_vectors), 1)  # (layer, text, width)
    is_testable = min(first_count, len(text_vectors) - first_count) >= MIN_GROUP_SIZE
    if is_testable:
        standardized = group_separation.standardize_vectors(vectors)
    else:
        mean, deviation = _get_reference_statistics(runner, word, yield_control)
        standardized = (vectors - mean[:, None]) / deviation[:, None]
    cosines = group_separation.compute_cosines(standardized)
    real_split = group_separation.create_real_split(first_count, len(text_vectors))
    [within], [between] = group_separation.compute_mean_cosines(cosines, real_split)
    test = group_separation.run_permutation_test(cosines, first_count) if is_testable else None
    return SenseComparison(cosines, within, between, test)


def compute_word_vectors(
    runner: ModelRunner,
    tokens: TokenSequence,
    query: Query,
    level: Level = "word",
    run: RunResult | None = None,
    yield_control: YieldControl = None,
) -> WordVectors:
    """Given a `run` of `tokens` with a KV cache, only the word's own tokens are computed."""
    axis = Axis(tokens, level)
    position = axis.resolve_position(query)
    token_range = axis.get_token_range(position)
    if run is None:
        [vectors] = record_occurrence_vectors(runner, [Occurrence(tokens, token_range)], yield_control)
        return WordVectors(axis, position, vectors)
    with runner.yield_if_long(yield_control, len(token_range)):
        layers = record_block_activations(run, RESIDUAL_HOOK_POINTS, token_range)
    return WordVectors(axis, position, stack_residual_stream(layers).mean(1))


def compute_similarity(
    runner: ModelRunner, first: WordVectors, second: WordVectors, yield_control: YieldControl = None
) -> Similarity:
    mean, deviation = _get_reference_statistics(runner, first.axis.tokens.text, yield_control)
    return Similarity(
        F.cosine_similarity(first.vectors, second.vectors, dim=-1),
        F.cosine_similarity((first.vectors - mean) / deviation, (second.vectors - mean) / deviation, dim=-1),
    )


def _find_occurrences(runner: ModelRunner, word: str, name: str, texts: Iterable[str]) -> list[Occurrence]:
    texts = validate_list(name, texts, "strings")
    if not 0 < len(texts) <= MAX_TEXTS_PER_SENSE:
        raise InputError(f"{name} must have 1 to {MAX_TEXTS_PER_SENSE} texts, got {len(texts)}.")
    occurrences = []
    for index, text in enumerate(texts):
        try:
            occurrence = find_occurrence(runner.tokenize_text(text), word)
        except InputError as error:
            raise InputError(f"{name}[{index}]: {error}", error.code, **error.details) from None
        if occurrence is None:
            raise InputError(f"{name}[{index}] does not contain the word {word!r}: {text!r:.80}")
        occurrences.append(occurrence)
    return occurrences


def _get_reference_statistics(
    runner: ModelRunner, text: str, yield_control: YieldControl
) -> tuple[Tensor, Tensor]:
    """Return each dimension's mean and deviation for the script of `text`, cached for the current weights."""
    script = "korean" if _HANGUL_PATTERN.search(text) else "english"
    cache_key = "reference_statistics", script
    version = runner.get_weight_version()
    cached_version, statistics = runner.derived_cache.get(cache_key, (None, None))
    if statistics is None or cached_version != version or version.has_user_hooks:
        token_ids = encode_text(runner.tokenizer, _REFERENCE_PASSAGES[script]).ids[
            : runner.adapter.context_length
        ]
        with runner.use_inference_mode(), runner.yield_if_long(yield_control, len(token_ids)):
            layers = record_hook_points(runner.adapter, token_ids, RESIDUAL_HOOK_POINTS)
        stream = stack_residual_stream(layers)[:, 1:]  # the first token's vector is an outlier
        statistics = stream.mean(1), stream.std(1).clamp_min(1e-6)
        runner.derived_cache[cache_key] = version, statistics
    return statistics
