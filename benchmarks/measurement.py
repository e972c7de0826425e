"""Input generation, timing and Markdown table output."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

import tokenizers
from huggingface_hub import hf_hub_download

from tests.support.texts import GPT2_ID, generate_text_of_length

TOKEN_COUNTS = 16, 64, 256, 1024
MAX_TYPED_CHARACTERS = 8  # A benchmark may enter this many trailing characters one at a time.
PLAIN_TRACE_LABEL = "plain trace (ms)"
LANGUAGES = "english", "korean"
CASES = [(language, token_count) for language in LANGUAGES for token_count in TOKEN_COUNTS]
CASE_NAMES = [f"{language[:2]} {token_count:,}" for language, token_count in CASES]

Measurement = Callable[[str], float]  # Takes the input text and returns a duration in milliseconds.


class TextGenerator:
    """Generates texts such that consecutive ones share no token prefix, which prevents KV cache hits."""

    def __init__(self, seed: int) -> None:
        self.tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(GPT2_ID, "tokenizer.json"))
        self._seeds = (f"{seed} {index}" for index in itertools.count())
        self._previous_first_token_id: int | None = None

    def generate_text(self, token_count: int, language: str = "english") -> str:
        """Return a text of `token_count` GPT-2 tokens."""
        while True:
            text = generate_text_of_length(self.tokenizer, token_count, language, next(self._seeds))
            first_token_id = self.tokenizer.encode(text).ids[0]
            # A partial word can have more tokens than the full word, so each typed prefix is checked too.
            prefixes = [text[:-removed_count] for removed_count in range(1, MAX_TYPED_CHARACTERS + 1)]
            fits_context = all(len(self.tokenizer.encode(prefix)) <= TOKEN_COUNTS[-1] for prefix in prefixes)
            if fits_context and first_token_id != self._previous_first_token_id:
                self._previous_first_token_id = first_token_id
                return text


def time_call(function: Callable[..., object], *arguments: object) -> float:
    """Return the duration of `function(*arguments)` in milliseconds."""
    start_time = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - start_time) * 1000


def get_round_count(token_count: int) -> int:
    if token_count <= 64:
        return 15
    if token_count <= 256:
        return 7
    return 3


def measure_medians(
    round_count: int, generate_text: Callable[[], str], measurements: Mapping[str, Measurement]
) -> dict[str, float]:
    """Return each measurement's median over `round_count` rounds, after one warmup round.

    Each round runs all `measurements` in order on the same text.
    """
    durations: dict[str, list[float]] = {name: [] for name in measurements}
    for _ in range(round_count + 1):
        text = generate_text()
        for name, measure in measurements.items():
            durations[name].append(measure(text))
    return {name: statistics.median(samples[1:]) for name, samples in durations.items()}


def format_ratio(numerator: float, denominator: float) -> str:
    return f"{numerator / denominator:.1f}x"


def divide_by_plain_trace(medians: Mapping[str, float]) -> dict[str, object]:
    """Return the plain trace's duration, and every other duration as a multiple of it."""
    trace_ms = medians[PLAIN_TRACE_LABEL]
    ratios = {label: format_ratio(median_ms, trace_ms) for label, median_ms in medians.items()}
    return {**ratios, PLAIN_TRACE_LABEL: trace_ms}


def format_cell(value: object) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:,.0f}"
    return str(value)


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in [headers, ["---"] * len(headers), *rows]:
        print(f"| {' | '.join(map(format_cell, row))} |", flush=True)


def print_case_table(title: str, columns: Sequence[Mapping[str, object]]) -> None:
    """Print a table with one column per entry of `CASES` and one row per key in `columns`."""
    row_labels = dict.fromkeys(label for column in columns for label in column)
    rows = [[label, *(column.get(label) for column in columns)] for label in row_labels]
    print_table(title, ["", *CASE_NAMES], rows)
