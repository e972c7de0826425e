"""A load test over loopback: 30 clients each send a modified sentence every second."""

import asyncio
import random
import statistics
import time
from collections import Counter
from dataclasses import dataclass, field

import aiohttp

from benchmarks.measurement import TextGenerator, print_table
from benchmarks.server import INITIAL_PAYLOADS, sample_memory
from tests.support.server import API_PREFIX, ServerProcess
from tests.support.texts import generate_text

CLIENT_COUNT = 30
DURATION_SECONDS = 120
# The row label, whether clients type incrementally, and the number of extra clients that send long texts.
SCENARIOS = [("typing", True, 0), ("new sentences", False, 0), ("typing, 3 pasting", True, 3)]


@dataclass
class RequestStatistics:
    latencies_ms: list[float] = field(default_factory=list)
    error_counts: Counter[str] = field(default_factory=Counter)


def generate_client_texts(client_index: int, is_incremental: bool, seed: float) -> list[str]:
    """Return one text per second. With `is_incremental`, each sentence grows by one word per text.

    Every third client sends Korean.
    """
    language, max_word_count = ("english", 12) if client_index % 3 else ("korean", 4)
    texts: list[str] = []
    while len(texts) < DURATION_SECONDS:
        words = generate_text(1, language, f"{seed} {client_index} {len(texts)}").split()[:max_word_count]
        unique_prefix = f"{len(texts)}-{client_index}"
        word_counts = range(1, len(words) + 1) if is_incremental else [len(words)]
        texts += [" ".join([unique_prefix, *words[:word_count]]) for word_count in word_counts]
    return texts[:DURATION_SECONDS]


async def run_client(
    url: str, client_id: str, texts: list[str], interval_seconds: float, results: RequestStatistics
) -> None:
    """Send `texts` at a fixed interval. Latency starts at the scheduled time, so it includes backlog."""
    start_time = time.perf_counter() + random.random()
    async with aiohttp.ClientSession(headers={"x-visitor": client_id}) as session:
        for index, text in enumerate(texts):
            scheduled_time = start_time + index * interval_seconds
            await asyncio.sleep(scheduled_time - time.perf_counter())
            async with session.post(url, json={"text": text, "payloads": INITIAL_PAYLOADS}) as response:
                body = await response.json()
            results.latencies_ms.append((time.perf_counter() - scheduled_time) * 1000)
            if "text" not in body:
                results.error_counts[body["error"]["code"]] += 1
            elif body["text"]["queries"]["labels"] != text.split():
                results.error_counts["wrong text"] += 1


async def run_scenario(
    server: ServerProcess, is_incremental: bool, long_texts_by_client: list[list[str]]
) -> tuple[RequestStatistics, RequestStatistics]:
    """Return the statistics of the short requests and of the long requests."""
    url = f"{server.url}{API_PREFIX}/view"
    seed = random.random()
    short_results = RequestStatistics()
    long_results = RequestStatistics()
    clients = []
    for index in range(CLIENT_COUNT):
        texts = generate_client_texts(index, is_incremental, seed)
        clients.append(run_client(url, f"short-{index}", texts, 1, short_results))
    for index, texts in enumerate(long_texts_by_client):
        clients.append(run_client(url, f"long-{index}", texts, DURATION_SECONDS / len(texts), long_results))
    await asyncio.gather(*clients)
    return short_results, long_results


def benchmark_concurrent_load(text_generator: TextGenerator) -> None:
    rows = []
    for label, is_incremental, long_client_count in SCENARIOS:
        long_texts_by_client = [
            [text_generator.generate_text(1000) for _ in range(DURATION_SECONDS // 10)]
            for _ in range(long_client_count)
        ]
        with ServerProcess("--hosted", "--device", "cpu") as server, sample_memory(server) as memory_samples:
            short_results, long_results = asyncio.run(
                run_scenario(server, is_incremental, long_texts_by_client)
            )
        quantiles = statistics.quantiles(short_results.latencies_ms, n=20)
        midpoint = len(memory_samples) // 2
        rows.append(
            [
                label,
                len(short_results.latencies_ms),
                quantiles[9],
                quantiles[18],
                statistics.median(long_results.latencies_ms) if long_client_count else None,
                dict(short_results.error_counts + long_results.error_counts) or "none",
                f"{max(memory_samples[:midpoint]):.2f}, {max(memory_samples[midpoint:]):.2f}",
            ]
        )
    headers = ["", "answers", "median ms", "95% ms", "a paste, ms", "faults", "peak GB, each minute"]
    print_table(f"{CLIENT_COUNT} visitors for {DURATION_SECONDS} seconds", headers, rows)
