"""Predict whole characters with a byte-level model, whose tokens can end inside a UTF-8 sequence.

A candidate is the shortest token sequence whose bytes end on a character boundary, and its probability is the
product of its tokens'. Extending a candidate can only lower its probability, so a best-first search is exact
once no unfinished candidate ranks among the top k.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from torch import Tensor

from gpt2viz.tokenization.decoding import split_incomplete_suffix
from gpt2viz.tracing.generation import compute_probabilities
from gpt2viz.tracing.run_result import RunResult
from gpt2viz.validation import validate_integer, validate_positive_number

MAX_EXPANSIONS = 64
MAX_CANDIDATE_TOKENS = 6
MAX_BATCH_SIZE = 8
# Bounds the copied keys and values of one batch or, without a KV cache, the tokens computed in total.
TOKEN_BUDGET = 2048
MIN_RANKED_TOKENS = 64


class Candidate(NamedTuple):
    ids: tuple[int, ...]
    data: bytes  # includes the bytes of a character that the run's own tokens left unfinished
    probability: float

    @property
    def is_unfinished(self) -> bool:
        """Invalid UTF-8 is finished, because no token can complete it."""
        return bool(split_incomplete_suffix(self.data)[1])


def search_characters(
    run: RunResult,
    position: int,
    k: int,
    temperature: float = 1.0,
    yield_control: Callable[[], None] | None = None,
    max_expansions: int = MAX_EXPANSIONS,
) -> list[Candidate]:
    """Return the `k` most probable candidates for the logits at `position`.

    Only the last position of a decoder can be extended. A candidate stays unfinished if it reaches a bound
    of the search or the context length. `yield_control` is called before each forward pass.
    """
    validate_integer("k", k, minimum=1)
    validate_positive_number("temperature", temperature)
    runner, interventions = run.runner, run.activations.interventions
    root = Candidate((), _get_unfinished_bytes(run), 1.0)
    candidates = _expand_candidate(run, root, run.get_logits(position), k, temperature)
    remaining_count = max_expansions if runner.adapter.architecture == "decoder" else 0
    if not runner.count_reusable_tokens(run.source, interventions, run, run.weight_version):
        remaining_count = min(remaining_count, TOKEN_BUDGET // len(run.source))
    max_length = min(MAX_CANDIDATE_TOKENS - 1, runner.adapter.context_length - len(run.source))
    batch_size = 1
    if runner.supports_partial_pass(interventions, run.weight_version):
        batch_size = max(1, min(MAX_BATCH_SIZE, TOKEN_BUDGET // len(run.source)))
    while True:
        candidates = _prune_candidates(candidates, k)
        expandable = [item for item in candidates if item.is_unfinished and len(item.ids) <= max_length]
        batch = expandable[: min(batch_size, remaining_count)]
        if not batch:
            return candidates[:k]
        if yield_control:
            yield_control()
        run.validate_weights()
        remaining_count -= len(batch)
        inputs = [(run.source.append_ids(parent.ids), run) for parent in batch]
        candidates = [item for item in candidates if item not in batch]
        for parent, extended_run in zip(batch, runner.run_batch(inputs, interventions), strict=True):
            candidates += _expand_candidate(run, parent, extended_run.get_logits(-1), k, temperature)


def _get_unfinished_bytes(run: RunResult) -> bytes:
    """Typed text is valid Unicode, so only generated tokens can end inside a character."""
    generated_ids = run.target.ids[run.target.prompt_length :]
    return split_incomplete_suffix(b"".join(map(run.runner.tokenizer.get_token_bytes, generated_ids)))[1]


def _expand_candidate(
    run: RunResult, parent: Candidate, logits: Tensor, k: int, temperature: float
) -> list[Candidate]:
    """Return the children of `parent` in descending probability, up to the `k`-th finished one."""
    children = []
    finished_count = 0
    for token_id, probability in _rank_tokens(compute_probabilities(logits, temperature), k):
        data = parent.data + run.runner.tokenizer.get_token_bytes(token_id)
        children.append(Candidate((*parent.ids, token_id), data, parent.probability * probability))
        finished_count += not children[-1].is_unfinished
        if finished_count == k:
            break
    return children


def _rank_tokens(probabilities: Tensor, k: int) -> Iterator[tuple[int, float]]:
    """Yield (id, probability) in descending order. The full sort is rarely needed, and takes 5 ms."""
    yielded_ids: set[int] = set()
    for count in (min(max(MIN_RANKED_TOKENS, 2 * k), len(probabilities)), len(probabilities)):
        values, token_ids = probabilities.topk(count)
        for token_id, probability in zip(token_ids.tolist(), values.tolist(), strict=True):
            if token_id not in yielded_ids:
                yielded_ids.add(token_id)
                yield token_id, probability


def _prune_candidates(candidates: list[Candidate], k: int) -> list[Candidate]:
    """Sort by descending probability, and drop everything after the `k`-th finished candidate."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.probability)
    finished_indices = [index for index, candidate in enumerate(ranked) if not candidate.is_unfinished]
    return ranked[: finished_indices[k - 1] + 1] if len(finished_indices) >= k else ranked
