"""Run the benchmark sections named on the command line."""

import argparse
import random

from benchmarks import (
    causal_maps,
    class_lesson,
    commands,
    compare,
    component,
    concurrent_load,
    experiments,
    lessons,
    model_tab,
    page,
    page_features,
    python_api,
    server,
    server_limits,
)
from benchmarks.measurement import TextGenerator
from benchmarks.processor import describe_processor
from tests.support.hub import limit_hub_timeout

SECTIONS = {
    "trace": python_api.benchmark_trace,
    "python": python_api.benchmark_features,
    "families": python_api.benchmark_model_families,
    "llama": python_api.benchmark_llama_keystroke,
    "patching": causal_maps.benchmark_patching,
    "causes": causal_maps.benchmark_causal_maps,
    "sentences": experiments.benchmark_many_sentences,
    "senses": compare.benchmark_senses,
    "tying": experiments.benchmark_tying_experiments,
    "model": model_tab.benchmark_model_tab,
    "lessons": lessons.benchmark_lessons,
    "component": component.benchmark_component,
    "bertviz": page.benchmark_against_baselines,
    "page": page_features.benchmark_features,
    "http": server.benchmark_endpoints,
    "memory": server.benchmark_memory,
    "tour": server_limits.benchmark_model_tour,
    "large": server_limits.benchmark_large_requests,
    "commands": commands.benchmark_commands,
    "help": commands.benchmark_help,
    "launch": commands.benchmark_launch,
    "training": commands.benchmark_training,
    "classroom": concurrent_load.benchmark_concurrent_load,
    "lesson": class_lesson.benchmark_class_lesson,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Print results as Markdown tables.")
    parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="text generator seed (default: random)"
    )
    arguments = parser.parse_args()
    for section_name in arguments.sections:
        if section_name not in SECTIONS:
            parser.error(f"section must be one of {', '.join(SECTIONS)}, got {section_name!r}")

    print(f"{describe_processor()}; seed {arguments.seed}")
    limit_hub_timeout()
    text_generator = TextGenerator(arguments.seed)
    for section_name in arguments.sections or SECTIONS:
        SECTIONS[section_name](text_generator)


if __name__ == "__main__":
    main()
