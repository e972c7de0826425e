"""Input-to-paint latency of each feature of the page."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from playwright.sync_api import Page

from benchmarks.measurement import (
    CASES,
    Measurement,
    TextGenerator,
    get_round_count,
    measure_medians,
    print_case_table,
    time_call,
)
from benchmarks.page import (
    IDLE_DELAY_SECONDS,
    TEXT_INPUT_SELECTOR,
    VIEW_RENDERED,
    MutationTarget,
    build_selector,
    open_blank_page,
    open_link,
    time_interaction,
)
from tests.support.server import ServerProcess
from tests.support.texts import MULTILINGUAL_BERT_ID

MODEL_IDS_BY_FAMILY = {
    "BERT": MULTILINGUAL_BERT_ID,
    "T5": "google-t5/t5-small",
    "Llama": "HuggingFaceTB/SmolLM2-135M",
}
RESULT_IDS_BY_LESSON = {
    "tokens": "tokens",
    "embeddings": "input-picture",
    4: "many_heads",
    5: "positions",
    6: "block-picture",
    "logits": "output-picture",
}


class Interaction(NamedTuple):
    """Setting a control to `value`, or clicking it if `value` is None."""

    selector: str
    value: str | None = None


class ReversibleAction(NamedTuple):
    """A timed interaction, and the untimed one that restores the previous state."""

    apply: Interaction
    revert: Interaction
    target: MutationTarget = VIEW_RENDERED


class Screen(NamedTuple):
    """A URL fragment to open, and the input whose latency is measured there."""

    label: str
    fragment: str
    input_test_id: str
    target: MutationTarget
    generate_input: Callable[[], str] | None = None  # Overrides the case's text generator.


def create_click_action(
    test_id: str, apply_selector: str = "", revert_selector: str = "", target: MutationTarget = VIEW_RENDERED
) -> ReversibleAction:
    return ReversibleAction(
        Interaction(build_selector(test_id, apply_selector)),
        Interaction(build_selector(test_id, revert_selector)),
        target,
    )


def create_select_action(
    test_id: str, value: str, default_value: str, target: MutationTarget = VIEW_RENDERED
) -> ReversibleAction:
    selector = build_selector(test_id)
    return ReversibleAction(Interaction(selector, value), Interaction(selector, default_value), target)


def create_expand_action(test_id: str) -> ReversibleAction:
    return create_click_action(
        test_id, "summary", "summary", MutationTarget(build_selector(test_id, "> div"))
    )


ATTENTION_TAB_ACTIONS = {
    "by token": create_click_action("level", "[data-value=token]", "[data-value=word]"),
    "another head": create_click_action("heads", '[data-head="5.5"]', '[data-head="0.11"]'),
    "mean of a layer": create_select_action("head", "null", "11"),
    "untie": create_click_action(
        "tying-toggle",
        "[data-value=untied]",
        "[data-value=tied]",
        MutationTarget(build_selector("predictions")),
    ),
    "value norm": create_select_action("measure", "value-norm", "weight"),
    "rollout": create_select_action("measure", "rollout", "weight"),
    "head finder": create_select_action("sort", "effect", "none", MutationTarget(".thumbs")),
    "worksheet": create_expand_action("worksheet"),
    "logit lens": create_expand_action("lens"),
    "ablation": create_click_action("ablate"),
}


def benchmark_features(text_generator: TextGenerator) -> None:
    with ServerProcess("--device", "cpu") as server, open_blank_page() as page:
        columns = []
        for language, token_count in CASES:
            open_link(page, server.url)
            generate_text = partial(text_generator.generate_text, token_count, language)
            round_count = max(1, get_round_count(token_count) // 5)
            measurements = create_attention_measurements(page) | create_driver_measurements(page, token_count)
            medians = measure_medians(round_count, generate_text, measurements)
            for screen in list_screens(token_count):
                page.goto(f"{server.url}#{screen.fragment}")
                page.wait_for_selector(
                    f"{screen.target.selector}[{screen.target.attribute}]:not([aria-busy=true])"
                )
                time_input = partial(
                    time_interaction, page, build_selector(screen.input_test_id), target=screen.target
                )
                generate_input = screen.generate_input or generate_text
                medians |= measure_medians(round_count, generate_input, {screen.label: time_input})
            columns.append(medians)
    print_case_table("The page, from input to paint (ms)", columns)


def create_attention_measurements(page: Page) -> dict[str, Measurement]:
    def time_action(action: ReversibleAction, _text: str) -> float:
        duration_ms = time_interaction(page, action.apply.selector, action.apply.value, action.target)
        time_interaction(page, action.revert.selector, action.revert.value)
        return duration_ms

    measurements: dict[str, Measurement] = {
        "fresh text": lambda text: time_interaction(page, TEXT_INPUT_SELECTOR, text[:-1]),
        "keystroke": lambda text: time_interaction(page, TEXT_INPUT_SELECTOR, text),
    }
    for label, action in ATTENTION_TAB_ACTIONS.items():
        measurements[label] = partial(time_action, action)
    return measurements


def create_driver_measurements(page: Page, token_count: int) -> dict[str, Measurement]:
    """Return the measurements that are timed in Python, and therefore include Playwright's overhead."""

    def download_export() -> None:
        with page.expect_download():
            page.get_by_test_id("export").dispatch_event("click")

    def generate_tokens() -> None:
        button = page.get_by_test_id("continue")
        idle_label = button.inner_text()
        button.click()
        page.wait_for_function(
            "([button, idleLabel]) => button.textContent === idleLabel",
            arg=[button.element_handle(), idle_label],
        )

    def read_token_count() -> int:
        return int(page.get_by_test_id("count").inner_text().split()[0])

    def time_generation_per_token(_text: str) -> float:
        initial_token_count = read_token_count()
        duration_ms = time_call(generate_tokens)
        time.sleep(IDLE_DELAY_SECONDS)
        # The button's label is restored before the last token is rendered, so that token is not counted.
        return duration_ms / (read_token_count() - initial_token_count - 1)

    measurements: dict[str, Measurement] = {}
    if token_count <= 64:
        measurements["export"] = lambda _text: time_call(download_export)
    if token_count <= 256:
        measurements["generation, a token"] = time_generation_per_token
    return measurements


def create_response_target(route: str) -> MutationTarget:
    return MutationTarget(build_selector(route), "aria-busy")


def create_view_target(test_id_prefix: str) -> MutationTarget:
    return VIEW_RENDERED._replace(selector=build_selector(f"{test_id_prefix}-view"))


def create_lesson_screen(
    lesson: int | str,
    input_test_id: str,
    target: MutationTarget,
    generate_input: Callable[[], str] | None = None,
) -> Screen:
    fragment = f"tab=learn&lesson={lesson}"
    return Screen(f"lesson {lesson}", fragment, input_test_id, target, generate_input)


def generate_cell_value() -> str:
    return f"{random.random():.4f}"


def generate_date() -> str:
    return f"4 January {random.randrange(1950, 2050)}"


def list_screens(token_count: int) -> Iterator[Screen]:
    """Yield the screens that accept `token_count` tokens.

    The weight tying experiments and most lessons are limited to 128 tokens, and lesson 1 to 16 words.
    """
    yield Screen("compare", "tab=compare&qb=5&c=", "a-text", create_response_target("compare"))
    if token_count <= 64:
        yield Screen(
            "compare: two models",
            "tab=compare&compare=models",
            "text",
            create_response_target("compare-models"),
        )
        for experiment in ("untrained", "pretrained", "twins"):
            fragment = f"tab=tying&experiment={experiment}"
            yield Screen(f"lab: {experiment}", fragment, "text", create_response_target(experiment))
    if token_count <= 16:
        yield create_lesson_screen(1, "text", create_response_target("weighted_sum"))
        yield create_lesson_screen(
            2, "cell-q00", create_response_target("worked_example"), generate_cell_value
        )
    if token_count <= 64:
        yield create_lesson_screen(3, "masking-text", create_view_target("both"))
        for lesson, test_id in RESULT_IDS_BY_LESSON.items():
            yield create_lesson_screen(lesson, "text", create_response_target(test_id))
    if token_count <= 16:
        yield create_lesson_screen(8, "date", create_view_target("dates"), generate_date)
    if token_count <= 256:
        for family, model_id in MODEL_IDS_BY_FAMILY.items():
            yield Screen(f"{family}, fresh text", f"model={model_id}", "text", VIEW_RENDERED)
