"""Input-to-paint latency in Chromium, compared with BertViz and transformers."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.baselines import run_eager_forward, write_bertviz_page
from benchmarks.measurement import (
    LANGUAGES,
    TextGenerator,
    format_ratio,
    measure_medians,
    print_table,
    time_call,
)
from tests.support.chromium import launch_chromium
from tests.support.server import ServerProcess

IDLE_DELAY_SECONDS = 0.35  # Long enough for the page's deferred work to finish.


class MutationTarget(NamedTuple):
    """The DOM mutation that ends a measurement: a write to `attribute`, or else a child list change."""

    selector: str
    attribute: str | None = None


VIEW_RENDERED = MutationTarget("[data-testid=view]", "data-shown-text")


def build_selector(test_id: str, descendant_selector: str = "") -> str:
    return f"[data-testid={test_id}] {descendant_selector}".rstrip()


TEXT_INPUT_SELECTOR = build_selector("text")


@contextmanager
def open_blank_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        yield open_window(launch_chromium(playwright))


def open_window(browser: Browser) -> Page:
    """Open a page in a new window, because Chromium throttles painting in background tabs."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(path=Path(__file__).with_name("paint_timing.js"))
    page.set_default_timeout(300_000)
    return page


def open_link(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector("[data-shown-text]", state="attached")


def time_interaction(
    page: Page, control_selector: str, value: str | None = None, target: MutationTarget = VIEW_RENDERED
) -> float:
    """Set a control to `value`, or click it if None. Return the milliseconds until `target` is painted."""
    options = {"controlSelector": control_selector, "value": value, "target": target._asdict()}
    duration_ms = page.evaluate("measureTimeToPaint", options)
    time.sleep(IDLE_DELAY_SECONDS)
    # The predictions follow the paint, and would slow the next measurement.
    page.wait_for_selector("[data-testid=predictions][aria-busy=true]", state="detached")
    return float(duration_ms)


def time_hover(page: Page, chip_selector: str) -> float:
    duration_ms = page.evaluate("measureHoverToPaint", chip_selector)
    time.sleep(IDLE_DELAY_SECONDS)
    return float(duration_ms)


def benchmark_against_baselines(text_generator: TextGenerator) -> None:
    with (
        ServerProcess("--device", "cpu") as server,
        open_blank_page() as app_page,
        tempfile.TemporaryDirectory() as output_directory,
    ):
        bertviz_page = open_window(app_page.context.browser)
        bertviz_path = Path(output_directory, "bertviz.html")
        head_labels = cycle(["4.11", "5.5"])
        hovered_positions = cycle([20, 40])
        rows = []
        open_link(app_page, f"{server.url}#level=token")

        def time_bertviz_render(text: str) -> float:
            python_duration_ms = time_call(write_bertviz_page, text, bertviz_path)
            bertviz_page.goto(bertviz_path.as_uri())
            return python_duration_ms + bertviz_page.evaluate("bertvizFirstPaintTime")

        def time_bertviz_layer_change(text: str) -> float:
            time_bertviz_render(text)
            time.sleep(2)
            return time_interaction(bertviz_page, "#layer", "5", MutationTarget("#vis"))

        def time_new_text(text: str) -> float:
            bertviz_page.goto("about:blank")  # Otherwise BertViz's rendering competes for the CPU.
            time.sleep(IDLE_DELAY_SECONDS)
            return time_interaction(app_page, TEXT_INPUT_SELECTOR, text)

        def time_token_click(_text: str) -> float:
            return time_interaction(app_page, ".chip:nth-child(30)")

        def time_token_hover(_text: str) -> float:
            return time_hover(app_page, f".chip:nth-child({next(hovered_positions)})")

        def time_head_click(_text: str) -> float:
            return time_interaction(app_page, build_selector("heads", f'[data-head="{next(head_labels)}"]'))

        def time_keystroke(text: str) -> float:
            time_interaction(app_page, TEXT_INPUT_SELECTOR, text[:-1])
            return time_interaction(app_page, TEXT_INPUT_SELECTOR, text)

        def add_row(label: str, language: str, baseline_ms: float, gpt2viz_ms: float) -> None:
            rows.append([label, language, baseline_ms, gpt2viz_ms, format_ratio(baseline_ms, gpt2viz_ms)])

        for language in LANGUAGES:
            generate_text = partial(text_generator.generate_text, language=language)
            for token_count in (16, 64):
                measurements = {"baseline": time_bertviz_render, "gpt2viz": time_new_text}
                medians = measure_medians(9, partial(generate_text, token_count), measurements)
                add_row(
                    f"new sentence, {token_count} tokens", language, medians["baseline"], medians["gpt2viz"]
                )

            measurements = {
                "baseline": time_bertviz_layer_change,
                "setup": time_new_text,
                "token": time_token_click,
                "hover": time_token_hover,
                "head": time_head_click,
            }
            medians = measure_medians(7, partial(generate_text, 64), measurements)
            for name, label in (
                ("token", "click a token"),
                ("hover", "hover on a token"),
                ("head", "click a head"),
            ):
                add_row(f"{label}, 64 tokens", language, medians["baseline"], medians[name])

            measurements = {"baseline": partial(time_call, run_eager_forward), "gpt2viz": time_keystroke}
            medians = measure_medians(5, partial(generate_text, 1000), measurements)
            add_row("keystroke, 1,000 tokens", language, medians["baseline"], medians["gpt2viz"])
    title = "Input to paint (ms). The peer is BertViz; for the keystroke, one transformers pass"
    print_table(title, ["", "text", "peer", "gpt2viz", "ratio"], rows)
