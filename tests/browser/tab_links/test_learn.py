"""Links, history entries and typed text in the Learn tab."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.tab_views import (
    check_back_restores_text,
    check_links_after_restart,
    check_text_survives,
    click_descendant,
    create_click_action,
    create_fill_action,
    expect_result,
    select_option,
    select_segment,
)
from tests.support.texts import GREETING_TEXT

# By name: the link parameters that open the page, and one action for each of its controls.
SCENARIOS = {
    "tokens": ({"tab": "learn", "lesson": "tokens"}, [create_click_action("suggestion", 1)]),
    "embeddings": (
        {"tab": "learn", "lesson": "embeddings"},
        [create_click_action("model-row", 2), create_click_action("step-next")],
    ),
    "logits": (
        {"tab": "learn", "lesson": "logits"},
        [create_click_action("model-chip", 5), create_fill_action("model-temperature", "0.5")],
    ),
    "weighted sum": (
        {"tab": "learn"},
        [create_fill_action("amount", "0.85", 0), create_fill_action("amount", "0", 3)],
    ),
    "qkv": (
        {"tab": "learn"},
        [
            create_click_action("next-lesson"),
            create_fill_action("cell-q00", "2.5"),
            create_fill_action("cell-k12", "-3"),
            create_fill_action("cell-v23", "1e-7"),
            create_click_action("qkv-scale"),
            create_click_action("qkv-mask"),
        ],
    ),
    "masking": (
        {"tab": "learn"},
        [
            select_segment("lesson", 3),
            create_fill_action("masking-text", "The cat sat down"),
            create_click_action("causal-token", 2),
            select_option("causal-layer", "4"),
            select_option("causal-head", "11"),
        ],
    ),
    "many heads": (
        {"tab": "learn", "lesson": 4},
        [
            create_click_action("many-0"),
            create_click_action("many-5"),
            create_click_action("head-1-token", 2),
            select_option("compared-head-0", "11"),
        ],
    ),
    "positions": (
        {"tab": "learn", "lesson": 5},
        [
            select_segment("position-kind", "learned"),
            create_click_action("shuffle"),
            create_click_action("original-token", 1),
        ],
    ),
    "block": (
        {"tab": "learn", "lesson": 6},
        [
            select_option("picture-layer", "3"),
            create_click_action("model-chip", 13),
            click_descendant("stage-diagram", '[data-head="4"]'),
            select_segment("block-norm", "true"),
            select_segment("block-relu", "true"),
            click_descendant("stage-diagram", "[data-stage=mlp_activation]"),
        ],
    ),
    "influence": ({"tab": "learn", "lesson": 7}, [create_fill_action("distance", "6")]),
    "decoder attention": (
        {"tab": "learn", "lesson": 8},
        [
            create_fill_action("date", "25 December 1999"),
            select_segment("dates-kind", "decoder"),
            select_option("dates-head", "1"),
            create_click_action("dates-token", 5),
        ],
    ),
    "reversed cross-attention": ({"tab": "learn", "lesson": 8}, [create_click_action("dates-key-token", 2)]),
}
BERT_SCENARIOS = {
    "bert": (
        {"tab": "learn", "lesson": 3},
        [
            create_click_action("both-token", 3),
            select_option("both-layer", "2"),
            select_option("both-head", "5"),
        ],
    )
}


def check_class_server(app_page):
    app_page["tab-learn"].click()
    lesson_results = (
        "token-id input-picture sum-output qkv-output causal-weight-table changed-heads "
        "position-changes block-picture output-picture influence-paths date-answer"
    )
    for index, test_id in enumerate(lesson_results.split()):
        app_page["lesson"].locator("button").nth(index).click()
        expect_result(app_page, test_id)
    app_page.select_segment("lesson", 3)
    expect(app_page["model-missing"]).to_contain_text("--model … google-bert/bert-base-multilingual-cased")


@pytest.mark.download
def test_copied_link_restores_bert_controls_after_server_restart(open_page, tmp_path):
    model_arguments = "--model", "english-tied", "bert-base-multilingual-cased"
    check_links_after_restart(open_page, tmp_path, BERT_SCENARIOS, *model_arguments)


@pytest.mark.slow
def test_back_restores_text_that_a_button_replaced(open_page, server):
    check_back_restores_text(
        open_page, server, {"tab": "learn", "lesson": 3}, "use-page-text", "masking-text"
    )


@pytest.mark.slow
def test_back_restores_text_and_lesson_after_lesson_link(open_page, server):
    app_page = open_page(server.url, {"tab": "learn", "lesson": 8, "text": GREETING_TEXT})
    app_page["date"].fill("25 December 1999")
    app_page["lesson-8-open"].click()
    expect(app_page["text"]).to_have_value("25 December 1999")
    app_page.page.go_back()
    expect(app_page["date-answer"]).to_have_text("→ 1999-12-25")
    assert dict(parse_qsl(urlsplit(app_page.page.url).fragment))["text"] == GREETING_TEXT


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link_parameters", "input_id", "text"),
    [
        ({"tab": "learn", "lesson": 2}, "cell-k10", "-12.5"),
        ({"tab": "learn", "lesson": 3}, "masking-text", "고양이가 앉았다"),
        ({"tab": "learn", "lesson": 8}, "date", "3 May 2001"),
    ],
    ids=["qkv", "masking", "date"],
)
def test_typed_text_survives_language_switch_and_reload(open_page, server, link_parameters, input_id, text):
    check_text_survives(open_page, server, link_parameters, input_id, text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link_parameters", "test_id", "expected_text"),
    [
        ({"lesson": 2, "qkv": "1,2"}, "qkv-weights", "0.3017"),
        ({"lesson": 3, "causal_layer": 99}, "causal-weight-table", "1.000"),
        ({"lesson": 4, "off": 99}, "changed-heads", "64 of 768"),
        ({"lesson": 4, "lesson_heads": "99,1", "lesson_word": 99}, "head-summary-0", "간다"),
        ({"lesson": 6, "block": 99, "block_head": 99, "relu": 1}, "block-variant", "Block 0"),
        ({"lesson": 8, "date_head": 99}, "date-answer", "2027-01-04"),
    ],
    ids=["qkv", "causal_layer", "off", "lesson_heads", "block", "date_head"],
)
def test_lesson_recovers_from_invalid_link_value(open_page, server, link_parameters, test_id, expected_text):
    app_page = open_page(server.url, {"tab": "learn", **link_parameters})
    app_page.ignore_network_errors = True
    expect(app_page[test_id]).to_contain_text(expected_text)
