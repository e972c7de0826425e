"""The predictions panel, and the panels that must agree with the numbers above them."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.texts import IOI_TEXT, MULTILINGUAL_BERT_ID


def test_word_level_predicts_whole_characters_and_token_level_raw_tokens(open_app):
    app_page = open_app(text="감사합니")
    expect(app_page.get_prediction_rows().first).to_have_text("다94.6%")
    app_page.select_segment("level", "token")
    expect(app_page.get_prediction_rows().first).to_contain_text("EB")
    app_page.select_segment("level", "word")
    app_page.get_prediction_rows().first.get_by_role("button", name="다", exact=True).click()
    expect(app_page["text"]).to_have_value("감사합니다")


@pytest.mark.slow
def test_heatmap_does_not_wait_for_whole_characters(open_app):
    app_page = open_app(text="Hello")
    held_routes = []

    def hold_character_request(route):
        if route.request.post_data_json["payloads"] == ["characters"]:
            held_routes.append(route)
        else:
            route.continue_()

    app_page.page.route("**/view", hold_character_request)
    app_page.enter_text("정말 감사합니")
    expect(app_page.get_tick_labels("x")).to_have_text(["정말", "감사합니"])
    expect(app_page["predictions"]).to_have_attribute("aria-busy", "true")
    while not held_routes:
        app_page.page.wait_for_timeout(50)
    held_routes[0].continue_()
    expect(app_page.get_prediction_rows().first.get_by_role("button")).to_have_text("다")


@pytest.mark.slow
def test_enter_appends_prediction_keeps_focus_and_typing_continues_text(open_app):
    app_page = open_app(text="Hello")
    app_page.get_prediction_rows().first.get_by_role("button", name=",").press("Enter")
    expect(app_page["token"]).to_have_text(["Hello,"])
    expect(app_page["token"]).not_to_have_class(re.compile("generated"))
    expect(app_page.get_prediction_rows().first.get_by_role("button")).to_be_focused()
    app_page["text"].press("End")
    app_page.page.keyboard.type(" you")
    app_page.wait_for_render("Hello, you")


@pytest.mark.slow
def test_lens_ends_on_top_prediction_at_any_temperature(open_app):
    app_page = open_app(text=IOI_TEXT, temperature=0.5, open="lens")
    expect(app_page.get_prediction_rows().first).to_have_text("␣Mary78.0%")
    expect(app_page["lens-table"].locator("tr").last).to_have_text("11␣Mary78.0%")


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"drop": 1}, {"drop": 1, "measure": "value-norm"}], ids=str)
def test_worksheet_ends_on_weight_table(open_app, options):
    app_page = open_app(**options)
    app_page["how"].click()
    expected = app_page["weight-table"].locator("tbody .number").all_text_contents()
    expect(app_page["worksheet-derivation"].locator("td:last-child")).to_have_text(expected)
    expect(app_page["worksheet-derivation"].locator("tr").nth(3).locator("td").nth(1)).to_have_text("0.315")


@pytest.mark.slow
def test_worksheet_states_that_rollout_differs(open_app):
    app_page = open_app(measure="rollout", open="worksheet")
    expect(app_page["worksheet-last-step"]).to_contain_text("shows something else")


@pytest.mark.download
def test_every_mask_has_distinct_column_or_is_reported(open_app):
    app_page = open_app(model=MULTILINGUAL_BERT_ID, text="[MASK] is [MASK].", ablate="0.1")
    expect(app_page["predictions"].locator("h3")).to_have_text(
        [f"[MASK] {number} · {state}" for number in (1, 2) for state in ("All heads on", "With heads off")]
    )
    app_page["reset-ablate"].click()
    app_page.enter_text("a [MASK] " * 14)
    expect(app_page["predictions"].locator("h3")).to_have_count(12)
    expect(app_page["predictions-note"]).to_have_text("2 later masks are not listed.")
