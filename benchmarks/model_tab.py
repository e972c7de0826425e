"""The time and memory that the Model tab's data takes."""

from functools import partial

import gpt2viz
from benchmarks.measurement import (
    CASES,
    LANGUAGES,
    PLAIN_TRACE_LABEL,
    TextGenerator,
    divide_by_plain_trace,
    get_round_count,
    measure_medians,
    print_case_table,
    print_table,
    time_call,
)
from benchmarks.server import request_view, sample_memory
from gpt2viz.tracing.lm_head import replace_lm_head
from gpt2viz.views.context import ViewContext
from gpt2viz.views.payloads.registry import PAYLOAD_BUILDERS
from gpt2viz.views.serialization import to_json
from gpt2viz.views.state import ViewState
from tests.support.server import ServerProcess

# The payloads that the tab requests for its default view, in its order.
TAB_PAYLOADS = [
    "model_flow",
    "model_tokens",
    "model_input",
    "model_block",
    "model_output",
    "model_source",
    "text",
]


def build_payloads(trace: gpt2viz.Trace, names: list[str], layer: int = 0) -> str:
    context = ViewContext(ViewState(layer=layer), trace._run, replace_lm_head)
    return to_json({name: PAYLOAD_BUILDERS[name](context) for name in names})


def benchmark_model_tab(text_generator: TextGenerator) -> None:
    _benchmark_latency(text_generator)
    _benchmark_memory(text_generator)


def _benchmark_latency(text_generator: TextGenerator) -> None:
    model = gpt2viz.load(device="cpu")
    traces: dict[str, gpt2viz.Trace] = {}

    def open_tab(text: str) -> None:
        traces["latest"] = model.trace(text, reuse=traces.pop("reusable", None))
        build_payloads(traces["latest"], TAB_PAYLOADS)

    def delete_last_character(text: str) -> None:
        traces["reusable"] = traces.pop("latest")
        open_tab(text[:-1])

    # Each measurement after "fresh text" uses the trace that the one before it left.
    measurements = {
        PLAIN_TRACE_LABEL: partial(time_call, lambda text: model.trace(text).logits),
        "fresh text": partial(time_call, open_tab),
        "another block": lambda _: time_call(build_payloads, traces["latest"], ["model_block"], 9),
        "all guesses": lambda _: time_call(build_payloads, traces["latest"], ["model_lens"]),
        "a keystroke": partial(time_call, delete_last_character),
    }
    columns = []
    for language, token_count in CASES:
        generate_text = partial(text_generator.generate_text, token_count, language)
        round_count = 1 if token_count == 1024 else min(get_round_count(token_count), 5)
        medians = measure_medians(round_count, generate_text, measurements)
        columns.append(divide_by_plain_trace(medians))
    print_case_table("The Model tab's data, as a multiple of a plain trace", columns)


def _benchmark_memory(text_generator: TextGenerator) -> None:
    rows = []
    for language in LANGUAGES:
        text = text_generator.generate_text(1024, language)
        with ServerProcess("--device", "cpu") as server, sample_memory(server) as memory_samples:
            request_view(server, text)
            baseline_gb = memory_samples[-1]
            memory_samples.clear()
            body = server.post("view", text=text, payloads=[*TAB_PAYLOADS, "model_lens"]).json()
            assert "error" not in body, body
            rows.append([language, 1000 * baseline_gb, 1000 * (max(memory_samples) - baseline_gb)])
    title = "The server's resident MB with a text of 1,024 tokens"
    print_table(title, ["text", "after the Attention tab", "more at the Model tab's peak"], rows)
