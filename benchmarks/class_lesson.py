"""A load test over loopback: 30 visitors move through the tabs together.

Chromium visits each step once on a server of its own. The visitors replay its requests on a new server.
"""

import asyncio
import random
import statistics
import time
from collections import Counter
from contextlib import AsyncExitStack
from itertools import pairwise
from typing import Any, NamedTuple

import aiohttp

from benchmarks.concurrent_load import CLIENT_COUNT
from benchmarks.measurement import TextGenerator, print_table
from benchmarks.page import open_blank_page, open_link
from benchmarks.server import INITIAL_PAYLOADS, sample_memory
from gpt2viz.views.schema import get_view_schema
from tests.support.server import API_PREFIX, ServerProcess
from tests.support.texts import generate_text

CLASS_ARGUMENTS = "--hosted", "--device", "cpu", "--model", "gpt2", "korean-tied", "korean-untied"
LESSON_NUMBERS = get_view_schema()["fields"]["lesson"]["link"]["choices"]
STEP_FRAGMENTS = [
    "tab=attention",
    "text=When+Mary+and+John+went+to+the+store,+John+gave+a+drink+to&layer=9&head=6&tying=untied",
    "tab=model",
    "tab=causes",
    "tab=causes&causes_mode=patching",
    *(f"tab=tying&experiment={name}" for name in ("untrained", "pretrained", "twins", "induction")),
    "tab=compare",
    "tab=compare&compare=models",
    *(f"tab=learn&lesson={number}" for number in LESSON_NUMBERS),
]
ROUND_COUNT = 3
ARRIVAL_SPREAD_SECONDS = 1  # the time in which the whole class clicks
SETUP_SECONDS = 20  # between the server's start and the class's first click
QUIET_SECONDS = 1.5  # without a request, after which a step is recorded
RETRY_SECONDS = 0.3
TYPING_LABEL = "each types a sentence"


class RecordedRequest(NamedTuple):
    route: str
    channel: str
    body: Any


def record_steps() -> dict[str, list[RecordedRequest]]:
    steps = {}
    with ServerProcess(*CLASS_ARGUMENTS) as server, open_blank_page() as page:
        requests: list[RecordedRequest] = []
        pending = set()
        last_activity = [0.0]

        def start_request(request: Any) -> None:
            if request.method == "POST" and API_PREFIX in request.url:
                pending.add(request)
                route = request.url.partition(API_PREFIX)[2]
                requests.append(RecordedRequest(route, request.headers["x-channel"], request.post_data_json))

        def finish_request(request: Any) -> None:
            pending.discard(request)
            last_activity[0] = time.monotonic()

        page.on("request", start_request)
        page.on("requestfinished", finish_request)
        page.on("requestfailed", finish_request)
        for fragment in STEP_FRAGMENTS:
            page.goto("about:blank")
            requests.clear()
            open_link(page, f"{server.url}#{fragment}")
            while pending or time.monotonic() < last_activity[0] + QUIET_SECONDS:
                page.wait_for_timeout(100)
            steps[fragment] = [item for index, item in enumerate(requests) if item not in requests[:index]]
    return steps


async def replay_step(
    session: aiohttp.ClientSession, requests: list[RecordedRequest], faults: Counter[str]
) -> tuple[float, float]:
    """Return the longest wait for one answer, and the time until the last answer, in milliseconds."""
    await asyncio.sleep(random.uniform(0, ARRIVAL_SPREAD_SECONDS))
    answer_times = [time.perf_counter()]
    for route, channel, body in requests:
        while True:
            async with session.post(
                f"/{API_PREFIX}{route}", json=body, headers={"x-channel": channel}
            ) as response:
                answer = await response.json()
            if isinstance(answer, dict) and "error" in answer:
                faults[answer["error"]["code"]] += 1
            if response.status not in (202, 503):  # the page retries these
                break
            await asyncio.sleep(RETRY_SECONDS)
        is_word_view = route == "/view" and "text" in answer and body.get("level", "word") == "word"
        if (
            channel == TYPING_LABEL
            and is_word_view
            and answer["text"]["queries"]["labels"] != body["text"].split()
        ):
            faults["wrong text"] += 1
        answer_times.append(time.perf_counter())
    waits = [later - earlier for earlier, later in pairwise(answer_times)]
    return 1000 * max(waits, default=0), 1000 * sum(waits)


def create_typing_requests(seed: str) -> list[RecordedRequest]:
    text = " ".join(generate_text(1, seed=seed).split()[:5])
    return [RecordedRequest("/view", TYPING_LABEL, {"text": text, "payloads": INITIAL_PAYLOADS})]


async def run_lesson(
    url: str, steps: dict[str, list[RecordedRequest]], faults: Counter[str]
) -> dict[str, Any]:
    """Return, by step, the result of `replay_step` for each of a new class's visitors."""
    results = {}
    async with AsyncExitStack() as stack:
        sessions = [
            await stack.enter_async_context(
                aiohttp.ClientSession(url, headers={"x-visitor": str(random.random())})
            )
            for _ in range(CLIENT_COUNT)
        ]
        for label, requests in (*steps.items(), (TYPING_LABEL, None)):
            results[label] = await asyncio.gather(
                *(
                    replay_step(
                        session,
                        create_typing_requests(session.headers["x-visitor"])
                        if requests is None
                        else requests,
                        faults,
                    )
                    for session in sessions
                )
            )
    return results


def benchmark_class_lesson(_text_generator: TextGenerator) -> None:
    steps = record_steps()
    faults: Counter[str] = Counter()
    rounds, peaks = [], []
    with ServerProcess(*CLASS_ARGUMENTS) as server, sample_memory(server) as memory_samples:
        time.sleep(SETUP_SECONDS)
        for _ in range(ROUND_COUNT):
            memory_samples.clear()
            rounds.append(asyncio.run(run_lesson(server.url, steps, faults)))
            peaks.append(f"{max(memory_samples):.2f}")

    def get_percentiles(results: list[tuple[float, float]]) -> list[float]:
        return [
            statistics.quantiles(values, n=20, method="inclusive")[18]
            for values in zip(*results, strict=True)
        ]

    rows = [
        [
            label[:44],
            len(steps.get(label, [None])),
            *get_percentiles(results),
            get_percentiles(rounds[-1][label])[1],
        ]
        for label, results in rounds[0].items()
    ]
    headers = ["step", "requests", "longest wait", "whole step", "whole step, a later class"]
    print_table(f"{CLIENT_COUNT} visitors in one lesson, 95th percentile (ms)", headers, rows)
    print(f"\nFaults: {dict(faults) or 'none'}. Peak GB for each class: {', '.join(peaks)}.")
