"""Links, history entries and typed text in the Compare tab."""

import pytest
from playwright.sync_api import expect

from tests.support.tab_views import (
    check_back_restores_text,
    check_text_survives,
    click_descendant,
    create_click_action,
    create_fill_action,
    expect_result,
    select_option,
    select_segment,
)
from tests.support.texts import GPT2_ID

# By name: the link parameters that open the page, and one action for each of its controls.
SCENARIOS = {
    "senses": (
        {"tab": "compare", "model": "english-tied"},
        [
            create_click_action("preset-english"),
            create_fill_action("sense-layer", "0"),
            create_fill_action("sense1", "A bank & 100% of a loan\nThe bank, again\nNo such word"),
            create_fill_action("sense2", "A river bank\nThe other bank"),
            create_fill_action("sense-word", "an"),
        ],
    ),
    "models": (
        {"tab": "compare", "model": "english-tied", "compare": "models"},
        [
            create_fill_action("text", "The bat flew out"),
            select_option("model-a-layer", "2"),
            select_segment("models-level", "token"),
            create_click_action("model-b-token", 1),
            create_click_action("same-head"),
            select_option("model-b-head", "null"),
            select_option("model-b", GPT2_ID),
            select_option("model-b-layer", "7"),
        ],
    ),
    "sentences": (
        {"tab": "compare", "word": "bank"},
        [
            create_click_action("open-sentences"),
            create_fill_action("a-text", "The bat flew out of the cave"),
            create_fill_action(
                "b-text", "He swung the bat & missed 100% of the time, again and again and again and again"
            ),
            create_fill_action("c-text", "A bat sleeps all day"),
            create_click_action("a-token", 1),
            create_click_action("b-token", 3),
            create_click_action("c-token", 1),
            select_option("compare-layer", "4"),
            select_option("compare-head", "null"),
            click_descendant("a-weight-table", "th:nth-child(3) button"),
            create_click_action("b-weight-table-expand"),
        ],
    ),
}


def check_class_server(app_page):
    app_page["tab-compare"].click()
    expect_result(app_page, "sense-map")
    expect(app_page["compare-xlm-r"]).to_have_count(0)
    app_page["open-sentences"].click()
    expect_result(app_page, "cosine-table")
    app_page.select_segment("compare-mode", "models")
    expect_result(app_page, "head-differences")


@pytest.mark.slow
def test_back_restores_compare_sentences_after_preset(open_page, server):
    link_parameters = {"tab": "compare", "model": "english-tied"}
    check_back_restores_text(open_page, server, link_parameters, "preset-english", "sense1")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link_parameters", "input_id", "text"),
    [
        ({"tab": "compare", "qa": 1}, "b-text", "강가의 은행 나무"),
        ({"tab": "compare"}, "sense2", "강가의 은행 나무\n노란 은행"),
    ],
    ids=["sentences", "senses"],
)
def test_typed_text_survives_language_switch_and_reload(open_page, server, link_parameters, input_id, text):
    check_text_survives(open_page, server, link_parameters, input_id, text)


@pytest.mark.slow
def test_compare_selection_stays_on_its_word(open_page, server, gpt2_model):
    app_page = open_page(server.url, {"tab": "compare", "layer": 0, "head": 0, "a": "the bat flew", "qa": 1})
    selected_word = app_page["a-token"].and_(app_page.page.locator("[aria-pressed=true]"))
    app_page["a-token"].nth(1).click()  # Selects the word that is already selected.
    app_page["a-text"].press("Home")
    app_page["a-text"].press_sequentially("At night ", delay=30)
    app_page.expect_weight_table(gpt2_model.trace("At night the bat flew").table("bat", 0, 0), "a-")

    app_page["tab-attention"].click()
    app_page.select_segment("level", "token")
    app_page["tab-compare"].click()
    expect(selected_word).to_have_text("bat")

    previous_weights = app_page["a-weight-table"].text_content()
    app_page["model"].select_option("english-tied")
    expect(app_page["a-weight-table"]).not_to_have_text(previous_weights)
    expect(selected_word).to_have_text("bat")
