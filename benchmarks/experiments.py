"""Scoring many sentences, and the server time of the Weight tying experiments."""

import random
from functools import partial

import gpt2viz
from benchmarks.measurement import (
    LANGUAGES,
    TextGenerator,
    format_ratio,
    measure_medians,
    print_table,
    time_call,
)
from gpt2viz.training.induction import SNAPSHOT_INTERVAL, STEP_COUNT
from gpt2viz.views.fields.tying import DEFAULT_TUNING_TEXT
from tests.support.server import ServerProcess

# Each case's language, number of sentences, and range of their token counts.
SENTENCE_CASES = [("english", 20, 6, 16), ("english", 200, 6, 16), ("korean", 40, 24, 60)]
# By label: the route, and the request's fields besides the text.
EXPERIMENT_REQUESTS = {
    "plain trace": ("view", {"payloads": ["predictions"]}),
    "untrained": ("untrained", {}),
    "untrained, scale 0.1": ("untrained", {"scale": 0.1}),
    "pretrained, copy": ("pretrained", {}),
    "pretrained, fresh": ("pretrained", {"lm_head": "fresh"}),
    "pretrained, with 20 training steps": ("pretrained", {"lm_head": "tuned", "tuning": DEFAULT_TUNING_TEXT}),
    "twins": ("twins", {}),
}
EXPERIMENT_TOKEN_COUNTS = 16, 64
ROUND_COUNT = 3


def _generate_shuffled_lines(text_generator: TextGenerator, language: str, lengths: list[int]) -> str:
    """Shuffling the words removes the templates' common prefixes, which `score_heads` would compute once."""
    lines = []
    for length in lengths:
        text = text_generator.generate_text(length, language)
        words = text.split()
        random.Random(text).shuffle(words)
        lines.append(" ".join(words))
    return "\n".join(lines)


def benchmark_many_sentences(text_generator: TextGenerator) -> None:
    model = gpt2viz.load(device="cpu")

    def trace_each(texts: list[str]) -> None:
        for text in texts:
            model.trace(text)

    rows = []
    for language, count, min_tokens, max_tokens in SENTENCE_CASES:
        lengths = [min_tokens + index % (max_tokens - min_tokens + 1) for index in range(count)]
        generate_lines = partial(_generate_shuffled_lines, text_generator, language, lengths)
        measurements = {
            "trace": lambda lines: time_call(trace_each, lines.split("\n")),
            "score_heads": lambda lines: time_call(model.score_heads, lines.split("\n")),
        }
        medians = measure_medians(ROUND_COUNT, generate_lines, measurements)
        speedup = format_ratio(medians["trace"], medians["score_heads"])
        rows.append([f"{count} {language}, {min_tokens} to {max_tokens} tokens", *medians.values(), speedup])
    print_table("Many sentences (ms)", ["", "traced one by one", "score_heads", "speedup"], rows)


def benchmark_tying_experiments(text_generator: TextGenerator) -> None:
    with ServerProcess("--device", "cpu", "--train") as server:

        def time_request(route: str, **body: object) -> float:
            def send_request() -> None:
                response = server.post(route, client_id="", **body).raise_for_status().json()
                assert "error" not in response, response

            return time_call(send_request)

        def time_experiment(label: str, language: str, text: str) -> float:
            route, body = EXPERIMENT_REQUESTS[label]
            return time_request(route, text=text, pair=language, **body)

        columns = {}
        for language in LANGUAGES:
            for token_count in EXPERIMENT_TOKEN_COUNTS:
                measurements = {
                    label: partial(time_experiment, label, language) for label in EXPERIMENT_REQUESTS
                }
                generate_text = partial(text_generator.generate_text, token_count, language)
                columns[f"{language[:2]} {token_count}"] = measure_medians(
                    ROUND_COUNT, generate_text, measurements
                )
        rows = [
            [label, *(format_ratio(column[label], column["plain trace"]) for column in columns.values())]
            for label in EXPERIMENT_REQUESTS
        ]
        print_table("Weight tying, as a multiple of a plain GPT-2 trace over HTTP", ["", *columns], rows[1:])

        run_rows = []
        for label in ("trained", "replayed"):
            indices = range(STEP_COUNT // SNAPSHOT_INTERVAL + 1)
            durations = [time_request("induction", start_index=index) for index in indices]
            run_rows.append([label, sum(durations), max(durations)])
        print_table("The induction experiment (ms)", ["", "whole run", "longest request"], run_rows)
