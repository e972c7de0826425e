"""Standalone HTML exports and the notebook view."""

import re

import pytest
from playwright.sync_api import expect

import gpt2viz
from tests.support.app_page import DEFAULT_WEIGHT_ROWS
from tests.support.texts import IOI_TEXT, KOREAN_TEXT, MARY_TOKEN_ID, MULTILINGUAL_BERT_ID, generate_text


def read_weights_and_predictions(app_page):
    expect(app_page.page.locator("[aria-busy=true]")).to_have_count(0)
    return app_page["sentence"].text_content(), app_page["predictions"].text_content()


def test_export_is_under_2_megabytes_and_matches_live_page_offline(open_app, open_page, tmp_path):
    live_page = open_app()
    export_path = live_page.download_file("export", tmp_path)
    assert export_path.stat().st_size < 2_000_000
    exported_page = open_page(export_path.as_uri(), offline=True)
    exported_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
    actions = [
        lambda app_page: app_page.get_head_button("5.5").click(),
        lambda app_page: app_page["token"].nth(2).click(),
        lambda app_page: app_page.select_segment("level", "token"),
        lambda app_page: app_page["layer"].select_option(label="mean"),
        lambda app_page: app_page.select_segment("tying-toggle", "untied"),
    ]
    for perform_action in actions:
        previous_content = read_weights_and_predictions(exported_page)
        perform_action(live_page)
        perform_action(exported_page)
        weights, predictions = read_weights_and_predictions(exported_page)
        assert (weights, predictions) != previous_content
        expect(live_page["sentence"]).to_have_text(weights)
        expect(live_page["predictions"]).to_have_text(predictions)
    exported_page["sort"].select_option("previous")
    expect(exported_page["heads"].locator("button").first).to_contain_text("L4 H11")
    assert exported_page.request_urls == []


@pytest.mark.slow
def test_export_preserves_options_that_require_model(open_app, open_page, tmp_path):
    live_page = open_app(text=IOI_TEXT, ablate="10.7", drop=1, temperature=0.5, bos=1, append=MARY_TOKEN_ID)
    exported_page = open_page(live_page.download_file("export", tmp_path).as_uri())
    live_page.wait_until_idle()
    for test_id in ("sentence", "predictions"):
        expect(exported_page[test_id]).to_have_text(live_page[test_id].text_content())
    expect(exported_page["notice-ablate"]).to_contain_text("L10 H7")


@pytest.mark.slow
def test_export_over_size_limit_falls_back_to_single_layer(open_app, open_page, tmp_path):
    live_page = open_app(text=generate_text(24), layer=4, head=11)
    live_page.open_menu("share")
    live_page["export"].click()
    expect(live_page["message"]).to_contain_text("the limit is 50 MB")
    exported_page = open_page(live_page.download_file("export-layer", tmp_path).as_uri())
    expect(exported_page["heads"].locator("button")).to_have_count(12)
    expected_row = live_page["weight-table"].locator("tbody tr").first.text_content()
    expect(exported_page["weight-table"].locator("tbody tr").first).to_have_text(expected_row)


@pytest.mark.download
@pytest.mark.parametrize(
    ("model_id", "default_attention_type", "target_options"),
    [
        pytest.param(MULTILINGUAL_BERT_ID, "encoder", {}, id="bert"),
        pytest.param("google-t5/t5-small", "cross", {"target": "Ein Haus"}, id="t5"),
        pytest.param("HuggingFaceTB/SmolLM2-135M", "decoder", {}, id="llama"),
    ],
)
def test_link_and_export_match_python_api_for_model_family(
    open_app, open_page, tmp_path, model_id, default_attention_type, target_options
):
    text = "translate English to German: Small house."
    live_page = open_app(text=text, model=model_id, layer=2, head=1, query=2, **target_options)
    exported_page = open_page(live_page.download_file("export", tmp_path).as_uri())
    model = gpt2viz.load(model_id, "cpu")
    other_attention_types = ["encoder", "decoder"] if default_attention_type == "cross" else []
    for app_page in (live_page, exported_page):
        trace = model.trace(text, kind=default_attention_type, **target_options)
        app_page.expect_weight_table(trace.table(2, 2, 1))
        for attention_type in other_attention_types:
            app_page.select_segment("kind", attention_type)
            trace = model.trace(text, kind=attention_type, **target_options)
            app_page.expect_weight_table(trace.table(None, 2, 1))


@pytest.mark.slow
def test_notebook_html_renders_interactive_view(open_page, gpt2_model, tmp_path):
    cell_path = tmp_path / "cell.html"
    cell_path.write_text(f'<meta charset="utf-8">{gpt2_model.trace(KOREAN_TEXT)._repr_html_()}', "utf-8")
    app_page = open_page(cell_path.as_uri(), offline=True)
    app_page.root = app_page.page.frame_locator("iframe")
    app_page.get_head_button("0.11").click()
    app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)


@pytest.mark.slow
def test_export_is_offered_only_on_attention_tab_and_shows_progress(open_app, server):
    app_page = open_app()
    app_page.open_menu("share")
    with app_page.page.expect_download(), server.suspend():
        app_page["export"].click()
        expect(app_page["export"]).to_contain_text("Exporting…")
    app_page["tab-learn"].click()
    app_page.open_menu("share")
    expect(app_page["copy-link"]).to_be_visible()
    expect(app_page["export"]).to_have_count(0)


@pytest.mark.slow
def test_exported_cross_attention_omits_encoder_settings(open_app, open_page, tmp_path):
    live_page = open_app(model="dates", text="4 January 2027", kind="encoder", measure="rollout", drop=1)
    exported_page = open_page(live_page.download_file("export", tmp_path).as_uri())
    expect(exported_page["notice-rollout"]).to_be_visible()
    for test_id in ("continue", "ablate", "how", "reset-rollout"):
        expect(exported_page[test_id]).to_have_count(0)
    exported_page.select_segment("kind", "cross")
    exported_page.expect_weight_table(gpt2viz.load("dates", "cpu").trace("4 January 2027").table(None, 0, 0))
    expect(exported_page["view"]).not_to_contain_text(re.compile("Rollout|left out"))


@pytest.mark.slow
def test_export_sorts_by_chosen_word_after_text_was_shortened(open_app, open_page, tmp_path):
    live_page = open_app(text="one two", query=9, toward=7, sort="toward")
    exported_page = open_page(live_page.download_file("export", tmp_path).as_uri())
    first_caption = live_page["heads"].locator(".caption").first.text_content()
    expect(exported_page["heads"].locator(".caption").first).to_have_text(first_caption)


@pytest.mark.slow
def test_compact_export_is_under_300_kilobytes_and_fits_blog_column(
    open_app, open_page, gpt2_model, tmp_path
):
    live_page = open_app()
    live_page.open_menu("share")
    export_path = live_page.download_file("export-compact", tmp_path)
    assert export_path.stat().st_size < 300_000
    post_path = tmp_path / "post.html"
    post_path.write_text(
        f'<iframe src="{export_path.name}" style="width:680px;height:440px;border:0"></iframe>'
    )
    app_page = open_page(post_path.as_uri(), offline=True)
    app_page.root = app_page.page.frame_locator("iframe")
    app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
    expect(app_page["model-title"]).to_contain_text("GPT-2")
    app_page["token"].nth(2).click()
    app_page["present-layer"].select_option(label="5")
    app_page.expect_weight_table(gpt2_model.trace(KOREAN_TEXT).table(2, 5, 11))
    for test_id in ("heatmap", "heads", "predictions", "level"):
        expect(app_page[test_id]).to_have_count(0)
    assert app_page.root.locator("html").evaluate("html => html.scrollHeight <= innerHeight")
