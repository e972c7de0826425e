"""The server's CPU time for each lesson, against a plain trace of the lesson's text."""

import random
from functools import partial

import psutil

from benchmarks.measurement import LANGUAGES, TextGenerator, format_ratio, print_table
from gpt2viz.views.payloads.lessons import MAX_WEIGHTED_SUM_WORDS
from tests.support.server import ServerProcess

type Request = tuple[str, dict[str, object]]  # the route, and the body without its text

ROUND_COUNTS = {16: 8, 128: 2}  # by token count
DATE_ROUND_COUNT = 40
VIEW_PAYLOADS = ["text", "frame", "matrix"]
PLAIN_TRACE: Request = "view", {"payloads": ["matrix", "predictions"]}


def create_picture_request(*payloads: str) -> Request:
    return "view", {"level": "token", "payloads": [*payloads, "model_source", "text"]}


# The requests that the page sends for a new text. Q, K and V, and the RNN lesson, have no text.
REQUESTS_BY_LESSON: dict[str, list[Request]] = {
    "tokens": [("tokens", {})],
    "embeddings": [create_picture_request("model_input", "model_tokens")],
    "a weighted sum": [("weighted_sum", {"head": 11})],
    "causal, the GPT-2 half": [("view", {"layer": None, "head": None, "payloads": VIEW_PAYLOADS})],
    "many heads": [("many_heads", {"ablated_heads": [0]})],
    "positions": [("positions", {})],
    "a block": [create_picture_request("model_block")],
    "a block, rewired": [create_picture_request("model_block"), ("block", {"use_post_norm": True})],
    "logits": [create_picture_request("model_output")],
}
DATE_REQUESTS: list[Request] = [
    ("date_answer", {}),
    ("view", {"level": "token", "head": None, "view_id": "dates", "payloads": VIEW_PAYLOADS}),
]


def measure_cpu_seconds(server: ServerProcess, requests: list[Request], text: str, model: str = "") -> float:
    """Each call is a new client, which has no cached run."""
    process = psutil.Process(server.process.pid)
    post_request = partial(server.post, client_id=f"client {random.random()}", text=text, model=model)
    start_seconds = sum(process.cpu_times()[:2])
    for route, body in requests:
        response = post_request(route, **body).raise_for_status()
        assert "error" not in response.json(), response.text
    return float(sum(process.cpu_times()[:2]) - start_seconds)


def measure_ratios(
    server: ServerProcess, texts: list[str], requests_by_lesson: dict[str, list[Request]], model: str = ""
) -> dict[str, str]:
    """The first text is a warmup. The others' times are summed, because the CPU clock has a coarse tick."""
    requests_by_name = {"plain trace": [PLAIN_TRACE]} | requests_by_lesson
    rounds = [
        {
            name: measure_cpu_seconds(server, requests, text, model)
            for name, requests in requests_by_name.items()
        }
        for text in texts
    ]
    totals = {name: sum(times[name] for times in rounds[1:]) for name in requests_by_name}
    return {name: format_ratio(totals[name], totals["plain trace"]) for name in requests_by_lesson}


def benchmark_lessons(text_generator: TextGenerator) -> None:
    columns = {}
    with ServerProcess("--device", "cpu", env={"OMP_NUM_THREADS": "1"}) as server:
        measure_cpu_seconds(server, [("tokens", {})], "Load the models")
        for language in LANGUAGES:
            for token_count, round_count in ROUND_COUNTS.items():
                texts = [text_generator.generate_text(token_count, language) for _ in range(round_count + 1)]
                lessons = dict(REQUESTS_BY_LESSON)
                if max(len(text.split()) for text in texts) > MAX_WEIGHTED_SUM_WORDS:
                    del lessons["a weighted sum"]
                columns[f"{language[:2]} {token_count}"] = measure_ratios(server, texts, lessons)
        dates = [f"4 May {year}" for year in random.sample(range(1000, 3000), DATE_ROUND_COUNT)]
        columns["a date"] = measure_ratios(server, dates, {"dates": DATE_REQUESTS}, "dates")
    rows = [
        [name, *(column.get(name) for column in columns.values())] for name in [*REQUESTS_BY_LESSON, "dates"]
    ]
    print_table("A lesson's CPU time on the server, as a multiple of a plain trace", ["", *columns], rows)
