"""Latency of the Python API."""

from collections.abc import Callable
from functools import partial

import gpt2viz
from benchmarks.baselines import run_eager_forward
from benchmarks.measurement import (
    CASES,
    PLAIN_TRACE_LABEL,
    Measurement,
    TextGenerator,
    divide_by_plain_trace,
    format_ratio,
    get_round_count,
    measure_medians,
    print_case_table,
    print_table,
    time_call,
)
from tests.support.texts import MULTILINGUAL_BERT_ID

GENERATED_TOKEN_COUNT = 8
# Each family's model id, transformers class name and target text.
MODEL_FAMILIES = [
    (MULTILINGUAL_BERT_ID, "AutoModel", None),
    ("google-t5/t5-small", "AutoModelForSeq2SeqLM", "Das Haus ist klein."),
    ("HuggingFaceTB/SmolLM2-135M", "AutoModelForCausalLM", None),
]


def time_incremental_trace(model: gpt2viz.Model, text: str) -> float:
    previous_trace = model.trace(text[:-1])
    return time_call(lambda: model.trace(text, reuse=previous_trace).logits)


def benchmark_trace(text_generator: TextGenerator) -> None:
    model = gpt2viz.load(device="cpu")

    measurements = {
        "transformers": partial(time_call, run_eager_forward),
        "gpt2viz, fresh text": partial(time_call, lambda text: model.trace(text).logits),
        "gpt2viz, last character added": partial(time_incremental_trace, model),
    }
    columns = []
    for language, token_count in CASES:
        round_count = get_round_count(token_count) * (3 if token_count <= 64 else 1)
        generate_text = partial(text_generator.generate_text, token_count, language)
        medians = measure_medians(round_count, generate_text, measurements)
        speedup = format_ratio(medians["transformers"], medians["gpt2viz, fresh text"])
        columns.append(medians | {"fresh, against transformers": speedup})
    print_case_table("Every head's weights and the next token's scores (ms)", columns)


def benchmark_features(text_generator: TextGenerator) -> None:
    model = gpt2viz.load(device="cpu")
    untied_model = model.untied()
    operations: dict[str, Callable[[str], object]] = {
        PLAIN_TRACE_LABEL: lambda text: model.trace(text).logits,
        "table": lambda text: model.trace(text).table(),
        "heatmap": lambda text: model.trace(text).heatmap(0, 11),
        "untied predictions": lambda text: untied_model.trace(text).predictions(),
        "worksheet": lambda text: model.trace(text).worksheet(-1, 9, 9).table(),
        "head finder, with effects": lambda text: model.trace(text).heads(" the"),
        "ablation": lambda text: model.trace(text, ablate=[(10, 7)]).predictions(),
        "value norm": lambda text: model.trace(text).table(measure="value-norm"),
        "rollout": lambda text: model.trace(text).table(measure="rollout"),
        "logit lens": lambda text: model.trace(text).lens(),
    }

    def time_generation_per_token(text: str) -> float:
        prompt_trace = model.trace(text[: len(text) * 49 // 50])  # The generated tokens must fit the context.
        return time_call(prompt_trace.generate, GENERATED_TOKEN_COUNT) / GENERATED_TOKEN_COUNT

    def time_comparison_per_sentence(text: str) -> float:
        return time_call(model.compare, (text, -1), (text, -1)) / 2

    columns = []
    for language, token_count in CASES:
        measurements: dict[str, Measurement] = {
            label: partial(time_call, operation) for label, operation in operations.items()
        }
        measurements["generation, a token"] = time_generation_per_token
        measurements["compare, a sentence"] = time_comparison_per_sentence
        if token_count <= 64:
            measurements["export"] = partial(time_call, lambda text: model.trace(text).html())
        generate_text = partial(text_generator.generate_text, token_count, language)
        medians = measure_medians(get_round_count(token_count) // 2, generate_text, measurements)
        columns.append(divide_by_plain_trace(medians))
    print_case_table("Python, from fresh text to the answer, as a multiple of a plain trace", columns)


def benchmark_model_families(text_generator: TextGenerator) -> None:
    rows = []
    for model_id, class_name, target in MODEL_FAMILIES:
        run_baseline = partial(run_eager_forward, model_id=model_id, class_name=class_name, target=target)
        run_trace = partial(gpt2viz.load(model_id, "cpu").trace, target=target)
        measurements = {
            "baseline": partial(time_call, run_baseline),
            "gpt2viz": partial(time_call, run_trace),
        }
        row = [model_id]
        for token_count in (16, 64, 256):
            generate_text = partial(text_generator.generate_text, token_count)
            medians = measure_medians(get_round_count(token_count), generate_text, measurements)
            row.append(format_ratio(medians["baseline"], medians["gpt2viz"]))
        rows.append(row)
    print_table("Other families' traces, against transformers", ["", "16", "64", "256"], rows)


def benchmark_llama_keystroke(text_generator: TextGenerator) -> None:
    model = gpt2viz.load(MODEL_FAMILIES[-1][0], "cpu")
    measurements = {
        "fresh": partial(time_call, lambda text: model.trace(text).logits),
        "keystroke": partial(time_incremental_trace, model),
    }
    rows = []
    for token_count in (16, 64, 256):
        generate_text = partial(text_generator.generate_text, token_count)
        fresh_ms, keystroke_ms = measure_medians(5, generate_text, measurements).values()
        rows.append([token_count, fresh_ms, keystroke_ms, format_ratio(fresh_ms, keystroke_ms)])
    print_table("SmolLM2 (ms)", ["tokens", "fresh text", "last character added", "ratio"], rows)
