"""The handler of the Compare tab's sense test."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from cachetools import LRUCache
from torch import Tensor

from gpt2viz.errors import InputError, attribute_errors_to
from gpt2viz.experiments.word_occurrences import Occurrence, find_occurrence, record_occurrence_vectors
from gpt2viz.experiments.word_senses import analyze_senses, validate_word
from gpt2viz.server.built_in_texts import is_built_in_text
from gpt2viz.server.request_context import RequestContext, tokenize_experiment_text
from gpt2viz.tracing.runner import ModelRunner
from gpt2viz.views.payloads.compare_senses import SensesPayload, SkipReason, build_senses_payload

MAX_SENTENCES_PER_SENSE = 20
VECTOR_CACHE_BYTES = 20_000_000  # for each model; a sentence takes 40 KB in GPT-2


@dataclass(frozen=True, kw_only=True)
class SensesRequest:
    model: str = ""
    word: str
    first_texts: tuple[str, ...]
    second_texts: tuple[str, ...]


def handle_senses(context: RequestContext, request: SensesRequest) -> SensesPayload:
    """A sentence that lacks the word or repeats another is skipped, since the user may be typing it."""
    runner = context.registry.get_runner(request.model)
    word = validate_word(request.word)
    seen_texts: set[str] = set()
    senses = [
        _find_entries(runner, word, texts, sense_number, seen_texts)
        for sense_number, texts in enumerate((request.first_texts, request.second_texts), 1)
    ]
    first, second = ([entry for entry in entries if isinstance(entry, Occurrence)] for entries in senses)
    vectors = _get_vectors(context, runner, word, first + second)
    comparison = analyze_senses(runner, word, vectors, len(first), context.yield_control)
    return build_senses_payload(runner, word, senses, comparison)


def _find_entries(
    runner: ModelRunner, word: str, texts: Sequence[str], sense_number: int, seen_texts: set[str]
) -> list[Occurrence | SkipReason]:
    """Return one entry for each of `texts`, and add them to `seen_texts`."""
    if len(texts) > MAX_SENTENCES_PER_SENSE:
        raise InputError(
            f"Sense {sense_number} has {len(texts):,} sentences; the limit is {MAX_SENTENCES_PER_SENSE}.",
            "too_many_sentences",
            sense=sense_number,
            count=len(texts),
            limit=MAX_SENTENCES_PER_SENSE,
        )
    entries: list[Occurrence | SkipReason] = []
    for text in texts:
        with attribute_errors_to(f"sense{sense_number}"):
            tokens = tokenize_experiment_text(runner, text)
        entries.append(
            "duplicate" if tokens.text in seen_texts else find_occurrence(tokens, word) or "missing"
        )
        seen_texts.add(tokens.text)
    if not any(isinstance(entry, Occurrence) for entry in entries):
        message = f"Sense {sense_number} has no sentence of its own that contains {word!r}."
        raise InputError(message, "no_sentences", sense=sense_number, word=word)
    return entries


def _get_vectors(
    context: RequestContext, runner: ModelRunner, word: str, occurrences: Sequence[Occurrence]
) -> list[Tensor]:
    """Run only the uncached sentences, so that a keystroke costs one sentence.

    Clients share only the presets' entries, because response times would reveal what others had typed.
    """
    is_built_in_word = is_built_in_text(word)
    keys = [
        (
            None if is_built_in_word and is_built_in_text(tokens.text) else context.client_id,
            tokens.ids,
            token_range,
        )
        for tokens, token_range in occurrences
    ]
    cache = _get_vector_cache(runner)
    vectors = {key: cache[key] for key in keys if key in cache}
    uncached = {key: item for key, item in zip(keys, occurrences, strict=True) if key not in vectors}
    if uncached:
        new_vectors = record_occurrence_vectors(runner, list(uncached.values()), context.yield_control)
        vectors.update(zip(uncached, new_vectors, strict=True))
        cache.update({key: vectors[key] for key in uncached})
    return [vectors[key] for key in keys]


def _get_vector_cache(runner: ModelRunner) -> LRUCache[Hashable, Tensor]:
    """Return the cache for the current weights. A user's hook may have state, so it gets an empty one."""
    version = runner.get_weight_version()
    cached_version, cache = runner.derived_cache.get("word_vectors", (None, None))
    if cache is None or cached_version != version or version.has_user_hooks:
        cache = LRUCache[Hashable, Tensor](VECTOR_CACHE_BYTES, lambda vector: vector.nbytes)
        runner.derived_cache["word_vectors"] = version, cache
    return cache
