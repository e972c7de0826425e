"""Links in the Model tab."""

from playwright.sync_api import expect

from tests.support.tab_views import (
    click_descendant,
    create_click_action,
    create_fill_action,
    expect_result,
    select_option,
    select_segment,
)

LINK_PARAMETERS = {"tab": "model", "model": "english-tied", "text": "The king is dead"}
# By name: the link parameters that open the page, and one action for each of its controls.
SCENARIOS = {
    "flow": (
        LINK_PARAMETERS,
        [
            select_segment("model-level", "token"),
            create_click_action("model-row", 2),
            select_option("flow-threshold", "0.08"),
            click_descendant("overview", '[data-key="decoder 1"] .layer-label'),
            click_descendant("stage-diagram", '[data-stage="qkv"]'),
            click_descendant("block-attention-heads", '[data-head="1"]'),
            create_click_action("show-source"),
        ],
    ),
    "follow": (
        LINK_PARAMETERS,
        [
            select_segment("overview-mode", "follow"),
            create_fill_action("follow-input", "the"),
            create_fill_action("model-temperature", "0.5"),
            select_segment("tying-toggle", "untied"),
            create_click_action("step-last"),
        ],
    ),
}


def check_class_server(app_page):
    app_page["tab-model"].click()
    for mode, test_id in {"lens": "lens-grid", "follow": "follow-chart", "flow": "flow-graph"}.items():
        app_page.select_segment("overview-mode", mode)
        expect_result(app_page, test_id)
    app_page["step-last"].click()
    expect(app_page["stage-values"]).to_contain_text("%")
