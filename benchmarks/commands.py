"""End-to-end process durations: CLI commands, server launch and training."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import baselines
from benchmarks.measurement import (
    CASES,
    TextGenerator,
    format_ratio,
    measure_medians,
    print_case_table,
    print_table,
    time_call,
)
from benchmarks.page import open_blank_page, open_link
from tests.support.server import GPT2VIZ_COMMAND, ServerProcess
from tests.support.texts import KOREAN_TEXT


def time_command(*command: object) -> float:
    """Return the duration of `command` in milliseconds."""
    return time_call(lambda: subprocess.run([*map(str, command)], check=True, capture_output=True))


def benchmark_commands(text_generator: TextGenerator) -> None:
    with tempfile.TemporaryDirectory() as output_directory:
        export_options = "--layers", 4, "-o", Path(output_directory, "export.html"), "--device", "cpu"
        columns = []
        for language, token_count in CASES:
            measurements = {"table": partial(time_command, *GPT2VIZ_COMMAND, "table", "--device", "cpu")}
            if token_count <= 256:
                measurements["export, one layer"] = partial(
                    time_command, *GPT2VIZ_COMMAND, "export", *export_options
                )
            generate_text = partial(text_generator.generate_text, token_count, language)
            columns.append(measure_medians(1, generate_text, measurements))
    print_case_table("The command line, from launch to exit (ms)", columns)


def benchmark_help(_text_generator: TextGenerator) -> None:
    measurements = {
        "torch": lambda _text: time_command(sys.executable, "-c", "import torch"),
        "help": lambda _text: time_command(*GPT2VIZ_COMMAND, "--help"),
    }
    torch_ms, help_ms = measure_medians(5, str, measurements).values()
    print_table(
        "Help (ms)",
        ["import torch", "gpt2viz --help", "ratio"],
        [[torch_ms, help_ms, format_ratio(torch_ms, help_ms)]],
    )


def benchmark_launch(_text_generator: TextGenerator) -> None:
    with tempfile.TemporaryDirectory() as output_directory, open_blank_page() as page:

        def time_first_render(_text: str) -> float:
            page.goto("about:blank")
            start_time = time.perf_counter()
            # Each server has a new port, so the browser cache is cold.
            with ServerProcess("--device", "cpu") as server:
                open_link(page, server.url)
                return (time.perf_counter() - start_time) * 1000

        def time_bertviz_script(text: str) -> float:
            return time_command(
                sys.executable, baselines.__file__, text, Path(output_directory, "bertviz.html")
            )

        measurements = {"baseline": time_bertviz_script, "gpt2viz": time_first_render}
        medians = measure_medians(5, lambda: KOREAN_TEXT, measurements)
    headers = ["a script writes a BertViz page", "gpt2viz, to its first picture", "ratio"]
    row = [medians["baseline"], medians["gpt2viz"], f"{medians['baseline'] / medians['gpt2viz']:.2f}x"]
    print_table("Launch, with the weights cached (ms)", headers, [row])


def benchmark_training(_text_generator: TextGenerator) -> None:
    """Train on 1 MB of the standard library's source code, which is varied enough to fill the vocabulary."""
    source_paths = sorted(Path(subprocess.__file__).parent.glob("*.py"))
    corpus = "".join(path.read_text("utf-8") for path in source_paths)[:1_000_000]
    with tempfile.TemporaryDirectory() as directory:
        corpus_path = Path(directory, "corpus.txt")
        corpus_path.write_text(corpus, "utf-8")
        duration_ms = time_command(
            *GPT2VIZ_COMMAND, "train", corpus_path, "-o", Path(directory, "twins"), "--device", "cpu"
        )
    print_table("Default training of both twins", ["text", "seconds"], [["1 MB", duration_ms / 1000]])
