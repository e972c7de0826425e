"""Links, history entries and typed text in the Causes tab."""

import pytest

from tests.support.tab_views import (
    check_back_restores_text,
    check_text_survives,
    create_click_action,
    create_fill_action,
    expect_result,
    select_segment,
)

SHORT_LINK = {"tab": "causes", "causes_text": "Tom met Sam and", "causes_corrupted": "Tom met Dan and"}
# By name: the link parameters that open the page, and one action for each of its controls.
SCENARIOS = {
    "ablation": (
        SHORT_LINK | {"model": "english-tied"},
        [
            create_fill_action("causes-text", "He & I ran 100% of"),
            create_fill_action("causes-versus", ""),
            create_fill_action("causes-token", " the"),
            create_click_action("causes-bos"),
            select_segment("causes-replacement", "mean"),
        ],
    ),
    "patching": (
        SHORT_LINK | {"causes_mode": "patching", "causes_token": " Sam", "causes_versus": " Dan"},
        [
            create_fill_action("causes-corrupted", "Dan met Tom and"),
            select_segment("causes-component", "mlp"),
        ],
    ),
}


def check_class_server(app_page):
    app_page["tab-causes"].click()
    for mode in ("ablation", "patching"):
        app_page.select_segment("causes-mode", mode)
        expect_result(app_page, f"{mode}-svg")


@pytest.mark.slow
def test_back_restores_text_after_example(open_page, server):
    link_parameters = SHORT_LINK | {"model": "english-tied"}
    check_back_restores_text(open_page, server, link_parameters, "causes-example-fact", "causes-text")


@pytest.mark.slow
def test_typed_text_survives_language_switch_and_reload(open_page, server):
    link_parameters = SHORT_LINK | {"model": "english-tied", "causes_mode": "patching"}
    check_text_survives(open_page, server, link_parameters, "causes-corrupted", "강가의 은행 나무")
