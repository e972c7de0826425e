"""HTTP latency and peak memory of the server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product

import psutil
from gradio_client import Client

from benchmarks.measurement import (
    CASES,
    LANGUAGES,
    MAX_TYPED_CHARACTERS,
    TextGenerator,
    get_round_count,
    measure_medians,
    print_case_table,
    print_table,
    time_call,
)
from tests.support.server import ServerProcess

# The payloads that the page requests for its default view.
INITIAL_PAYLOADS = ["text", "frame", "matrix", "thumbnails", "predictions"]
MEMORY_SAMPLE_INTERVAL_SECONDS = 0.02


@contextmanager
def sample_memory(server: ServerProcess) -> Iterator[list[float]]:
    """Yield a list to which a background thread appends the server's resident set size in GB."""
    samples: list[float] = []
    stop_event = threading.Event()
    process = psutil.Process(server.process.pid)

    def collect_samples() -> None:
        while not stop_event.wait(MEMORY_SAMPLE_INTERVAL_SECONDS):
            samples.append(process.memory_info().rss / 1e9)

    sampler_thread = threading.Thread(target=collect_samples)
    sampler_thread.start()
    try:
        yield samples
    finally:
        stop_event.set()
        sampler_thread.join()


def request_view(server: ServerProcess, text: str, **view_state: object) -> None:
    body = server.post("view", text=text, payloads=INITIAL_PAYLOADS, **view_state).raise_for_status().json()
    assert "error" not in body, body


def benchmark_endpoints(text_generator: TextGenerator) -> None:
    with ServerProcess("--device", "cpu") as server:
        client = Client(server.url, verbose=False, analytics_enabled=False)
        measurements = {
            "gradio_client /table": partial(time_call, partial(client.predict, api_name="/table")),
            "gradio_client /predictions": partial(
                time_call, partial(client.predict, api_name="/predictions")
            ),
            "the page's request, fresh text": lambda text: time_call(request_view, server, text[:-1]),
            "the page's request, keystroke": partial(time_call, request_view, server),
        }
        columns = []
        for language, token_count in CASES:
            generate_text = partial(text_generator.generate_text, token_count, language)
            columns.append(measure_medians(get_round_count(token_count), generate_text, measurements))
        client.close()
    print_case_table("HTTP, from request to answer (ms)", columns)


def benchmark_memory(text_generator: TextGenerator) -> None:
    rows = []
    for token_count in (64, 1024):
        with ServerProcess("--device", "cpu") as server, sample_memory(server) as memory_samples:
            # oneDNN caches kernels per sequence length, so every short length is requested.
            for length in range(2, 64):
                request_view(server, text_generator.generate_text(length))
            for language in LANGUAGES * 2:
                text = text_generator.generate_text(token_count, language)
                for removed_count in range(MAX_TYPED_CHARACTERS, -1, -1):
                    request_view(server, text[: len(text) - removed_count])
                for index in range(12):
                    request_view(server, text, layer=index, head=index, level="token")
            tied_peak_gb = max(memory_samples)
            for lm_head_type, length in product(("fresh", "copy"), (token_count - 1, token_count)):
                request_view(
                    server, text_generator.generate_text(length), tying="untied", untied=lm_head_type
                )
            rows.append([f"{token_count:,}", f"{tied_peak_gb:.2f}", f"{max(memory_samples):.2f}"])
    title = "The server's peak resident GB while one user pastes, types and clicks"
    print_table(title, ["tokens", "tied", "with both untied heads"], rows)
