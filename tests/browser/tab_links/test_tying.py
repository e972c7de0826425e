"""Links, history entries and typed text in the Weight tying tab."""

import pytest
from playwright.sync_api import expect

from tests.support.induction import wait_for_induction_run
from tests.support.tab_views import (
    check_back_restores_text,
    check_text_survives,
    create_click_action,
    create_fill_action,
    expect_result,
    select_option,
    select_segment,
)
from tests.support.texts import GREETING_TEXT

# By name: the link parameters that open the page, and one action for each of its controls.
SCENARIOS = {
    "untrained": ({"tab": "tying", "text": GREETING_TEXT}, [create_fill_action("scale", "3")]),
    "pretrained": (
        {"tab": "tying", "text": "The king is", "model": "english-tied"},
        [
            select_segment("experiment", "pretrained"),
            select_segment("swap", "tuned"),
            create_fill_action("tuning-text", "The king is dead. The king is dead."),
        ],
    ),
    "twins": (
        {"tab": "tying", "experiment": "twins"},
        [select_option("pair", "english"), create_click_action("twin-token", 1)],
    ),
    "induction": (
        {"tab": "tying", "experiment": "induction", "induction_seed": 1, "induction_start": "copy"},
        [create_fill_action("induction-step", "90"), create_click_action("induction-head-tied", 1)],
    ),
}


def check_class_server(app_page):
    app_page["tab-tying"].click()
    app_page.select_segment("experiment", "induction")
    wait_for_induction_run(app_page)
    expect_result(app_page, "induction-result-untied")
    experiment_results = {
        "untrained": "terms",
        "twins": "curves",
        "own": "training-off",
        "pretrained": "kl",
    }
    for experiment, test_id in experiment_results.items():
        app_page.select_segment("experiment", experiment)
        expect_result(app_page, test_id)
    app_page.select_segment("swap", "tuned")
    expect_result(app_page, "tuning-off")
    expect(app_page["tuning-off"]).to_contain_text("--train")


@pytest.mark.slow
def test_back_restores_text_that_a_button_replaced(open_page, server):
    check_back_restores_text(open_page, server, {"tab": "tying"}, "untrained-example", "text")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link_parameters", "input_id", "text"),
    [
        (
            {"tab": "tying", "experiment": "pretrained", "model": "english-tied", "swap": "tuned"},
            "tuning-text",
            "So be it.",
        ),
        ({"tab": "tying", "experiment": "own"}, "corpus", "첫 줄\nsecond line"),
    ],
    ids=["tuning", "corpus"],
)
def test_typed_text_survives_language_switch_and_reload(open_page, server, link_parameters, input_id, text):
    check_text_survives(open_page, server, link_parameters, input_id, text)
