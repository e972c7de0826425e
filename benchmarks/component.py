"""The size and the server time of a Gradio component's update, and of the exports."""

import json
from functools import partial

import gpt2viz
from benchmarks.measurement import TextGenerator, format_ratio, measure_medians, print_table, time_call

TOKEN_COUNTS = 8, 24, 64, 128
ROUND_COUNT = 3


def benchmark_component(text_generator: TextGenerator) -> None:
    model = gpt2viz.load(device="cpu")
    full_view = gpt2viz.AttentionView()
    small_view = gpt2viz.AttentionView(panels=["sentence", "table"])
    serializers = {
        "component, all panels": lambda text: json.dumps(full_view.postprocess(model.trace(text))),
        "component, sentence and table": lambda text: json.dumps(small_view.postprocess(model.trace(text))),
        "export": lambda text: model.trace(text).html(),
        "compact export": lambda text: model.trace(text).html(compact=True),
    }
    measurements = {"trace": partial(time_call, lambda text: model.trace(text).logits)}
    measurements |= {label: partial(time_call, serialize) for label, serialize in serializers.items()}
    rows = {label: [label] for label in serializers}
    for token_count in TOKEN_COUNTS:
        generate_text = partial(text_generator.generate_text, token_count)
        medians = measure_medians(ROUND_COUNT, generate_text, measurements)
        text = generate_text()
        for label, serialize in serializers.items():
            kilobytes = len(serialize(text).encode()) / 1000
            rows[label].append(f"{kilobytes:,.0f} KB, {format_ratio(medians[label], medians['trace'])}")
    title = "Size, and time from fresh text as a multiple of a plain trace, by token count"
    print_table(title, ["", *map(str, TOKEN_COUNTS)], rows.values())
