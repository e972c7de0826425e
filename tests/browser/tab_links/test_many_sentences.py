"""Links, history entries and typed text in the Causes tab's "Many sentences" mode."""

import pytest
from playwright.sync_api import expect

from tests.support.tab_views import (
    check_text_survives,
    create_fill_action,
    expect_result,
    select_option,
    select_segment,
)

LINK = {"tab": "causes", "causes_mode": "sentences", "model": "english-tied"}
SCENARIOS = {
    "examples": (LINK, [select_segment("sentences-set", "korean")]),
    "typed": (
        LINK,
        [
            create_fill_action("sentences", "The king is dead.\nLong live the king."),
            select_option("sentences-score", "entropy"),
            select_option("sentences-layer", "3"),
        ],
    ),
}


def check_class_server(app_page):
    app_page["tab-causes"].click()
    app_page.select_segment("causes-mode", "sentences")
    expect_result(app_page, "sentences-example")


@pytest.mark.slow
def test_back_restores_sentences_that_examples_replaced(open_page, server):
    app_page = open_page(server.url, LINK)
    app_page["sentences"].fill("My own words")
    app_page.select_segment("sentences-set", "korean")
    expect(app_page["sentences"]).not_to_have_value("My own words")
    app_page.page.go_back()
    expect(app_page["sentences"]).to_have_value("My own words")


@pytest.mark.slow
def test_typed_sentences_survive_language_switch_and_reload(open_page, server):
    check_text_survives(open_page, server, LINK, "sentences", "첫 줄\nsecond line")
