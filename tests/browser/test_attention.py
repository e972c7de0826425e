"""The Attention tab."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.app_page import DEFAULT_WEIGHT_ROWS
from tests.support.texts import (
    ANIMAL_TEXT,
    GREETING_TEXT,
    IOI_TEXT,
    KOREAN_TEXT,
    MULTILINGUAL_BERT_ID,
    generate_text_of_length,
)


def test_selecting_head_and_word_updates_table_and_heatmap(open_app):
    app_page = open_app(text="x", layer=3, head=3)
    app_page.enter_text(KOREAN_TEXT)
    app_page.get_head_button("0.11").click()
    app_page["token"].first.click()
    expect(app_page["reads"]).to_contain_text("나는")
    app_page["token"].filter(has_text="간다").click()
    app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
    expect(app_page["heatmap"].locator(".heatmap-label text").filter(has_text="0.394")).to_have_count(1)
    app_page.page.mouse.move(*app_page.get_cell_center(2, 3, 4))
    expect(app_page["heatmap"].locator(".hovertext")).to_contain_text(
        re.compile(r"간다 → SSAFY에0\.394\d{3}")
    )


def test_default_view_fits_viewport_and_does_not_load_other_tabs(open_app):
    app_page = open_app()
    app_page.expect_weight_rows(DEFAULT_WEIGHT_ROWS)
    for test_id in ("token", "heatmap", "weight-table", "heads", "predictions", "tying-toggle"):
        expect(app_page[test_id].last).to_be_in_viewport(ratio=1)
    assert not [url for url in app_page.request_urls if re.search("/tabs/(tying|compare|learn)/", url)]


@pytest.mark.slow
def test_heatmap_click_selects_query_and_reload_restores_it(open_app, gpt2_model):
    app_page = open_app(text=ANIMAL_TEXT, layer=4, head=3)
    app_page.page.mouse.click(*app_page.get_cell_center(1, 7, 11))
    expect(app_page.page).to_have_url(re.compile("query=7"))
    app_page.page.reload()
    expect(app_page["token"].nth(7)).to_have_attribute("aria-pressed", "true")
    app_page.expect_weight_table(gpt2_model.trace(ANIMAL_TEXT).table("it", 4, 3))
    app_page["weight-table"].get_by_role("button", name="Weight").click()
    expect(app_page["weight-table"].locator("tbody tr").first).to_contain_text("animal0.846")


@pytest.mark.slow
def test_drop_first_mean_bos_and_level_controls_update_table(open_app, gpt2_model):
    app_page = open_app(open="more")
    app_page["drop"].check()
    app_page.expect_weight_rows(
        [("나는", "0.188"), ("오늘", "0.247"), ("SSAFY에", "0.428"), ("간다", "0.138")]
    )
    app_page["reset-drop"].click()
    for test_id in ("layer", "head"):
        app_page[test_id].select_option(label="mean")
    expect(app_page["weight-table"].locator("tbody .number")).to_have_text(
        ["0.609", "0.059", "0.118", "0.214"]
    )
    app_page["bos"].check()
    app_page.select_segment("level", "token")
    app_page.expect_weight_table(gpt2_model.trace(KOREAN_TEXT, bos=True).table(level="token"))


@pytest.mark.slow
def test_view_renders_during_ime_composition(open_app):
    app_page = open_app(text="나는 ")
    app_page["text"].focus()
    app_page.page.keyboard.press("End")
    cdp_session = app_page.page.context.new_cdp_session(app_page.page)
    for composition in ("ㄱ", "가", "간"):
        cdp_session.send(
            "Input.imeSetComposition", {"text": composition, "selectionStart": 1, "selectionEnd": 1}
        )
        app_page.wait_for_render(f"나는 {composition}")
    cdp_session.send("Input.insertText", {"text": "간"})
    app_page.page.keyboard.type("다 quickly now")
    app_page.page.keyboard.press("Backspace")
    app_page.wait_for_render("나는 간다 quickly no")


def test_tying_toggle_changes_predictions_and_preserves_attention(open_app):
    app_page = open_app(text=IOI_TEXT)
    app_page.select_segment("tying-toggle", "untied")
    expect(app_page["tying-note"]).to_contain_text("124,439,808 tied, 163,037,184 untied")
    app_page.select_segment("untied-head", "copy")
    expect(app_page.get_prediction_rows(1).first).to_have_text("␣Mary44.6%")

    app_page["classic"].click()  # Switches to the untrained model, which repeats its input only when tied.
    app_page.wait_for_render(GREETING_TEXT)
    top_prediction = app_page["predictions"].locator(".active .token").first
    expect(app_page["predictions"].locator(".active")).to_have_attribute("data-head", "fresh")
    expect(top_prediction).not_to_have_text("␣is")
    untied_table_text = app_page["sentence"].text_content()
    app_page.select_segment("tying-toggle", "tied")
    expect(top_prediction).to_have_text("␣is")
    assert app_page["sentence"].text_content() == untied_table_text


@pytest.mark.slow
def test_temperature_control_updates_predictions(open_app, ioi_trace):
    app_page = open_app(text=IOI_TEXT, open="more")
    app_page["temperature"].fill("0.5")
    expected_probability = ioi_trace.predictions(1, temperature=0.5).probability[0]
    expect(app_page.get_prediction_rows().first).to_have_text(f"␣Mary{expected_probability:.1%}")


@pytest.mark.slow
def test_each_example_highlights_expected_word(open_app):
    app_page = open_app(text="x")
    for index, expected_word in enumerate(["SSAFY에", "animal", "Mary", "step", "seven"]):
        app_page.open_example(index)
        expect(app_page["weight-table"].locator(".largest .token")).to_have_text(expected_word)


@pytest.mark.slow
def test_heads_sort_by_weight_on_selected_key(open_app):
    app_page = open_app()
    app_page["sort"].select_option("toward")
    app_page["toward"].select_option("2")
    expect(app_page["heads"].locator("button").first).to_have_text("L0 H11 0.39")


@pytest.mark.slow
def test_heads_sort_by_effect_and_ablation_updates_predictions(open_app):
    app_page = open_app(text=IOI_TEXT)
    app_page["sort"].select_option("effect")
    app_page["effect-versus"].select_option(label="␣John")
    head_buttons = app_page["heads"].locator("button")
    expect(head_buttons.first).to_have_text("L9 H6 +1.16")
    expect(head_buttons.last).to_have_text("L10 H7 -1.03")
    head_buttons.last.click()
    expect(app_page["head"]).to_have_value("7")

    app_page["ablate"].click()
    expect(app_page.get_prediction_rows(0).first).to_have_text("␣Mary44.6%")
    expect(app_page.get_prediction_rows(1).first).to_have_text("␣Mary67.6%")
    expect(app_page["notice-ablate"]).to_contain_text("L10 H7")
    expect(app_page.page).to_have_url(re.compile(r"ablate=10\.7"))

    app_page["reset-ablate"].click()
    expect(app_page["predictions"].locator("table")).to_have_count(1)
    app_page["sort"].select_option("none")
    expect(app_page.get_head_button("4.11")).to_have_attribute("data-badge", "P")


@pytest.mark.slow
def test_worksheet_logit_lens_and_measures_display_expected_values(open_app, ioi_trace):
    app_page = open_app(text=IOI_TEXT, layer=9, head=9, open="more")
    for test_id in ("worksheet", "lens"):
        app_page[test_id].locator("summary").click()
    expect(app_page["worksheet-table"].locator("tbody tr").nth(1)).to_have_text(
        re.compile(r"1␣Mary33\.975\d4\.2470.*0\.3625")
    )
    expect(app_page["worksheet-lead"]).to_contain_text("last token")
    expect(app_page["lens-table"].locator("tr").last).to_have_text("11␣Mary44.6%")
    for measure in ("value-norm", "rollout"):
        app_page["measure"].select_option(measure)
        app_page.expect_weight_table(ioi_trace.table(-1, 9, 9, measure=measure))
        expect(app_page[f"notice-{measure}"]).to_be_visible()


@pytest.mark.parametrize(
    ("link_parameters", "generation_options"),
    [
        pytest.param({}, {}, id="greedy"),
        pytest.param(
            {"sample": 1, "top_k": 20, "top_p": 0.9, "seed": 3},
            {"temperature": 1.0, "top_k": 20, "top_p": 0.9, "seed": 3},
            id="sampling",
        ),
    ],
)
@pytest.mark.slow
def test_appended_and_generated_tokens_match_python_api(
    open_app, gpt2_model, link_parameters, generation_options
):
    app_page = open_app(level="token", **link_parameters)
    app_page.get_prediction_rows().nth(1).get_by_role("button").click()
    expect(app_page["token"]).to_have_count(25)
    app_page["continue"].click()

    appended_id = int(gpt2_model.trace(KOREAN_TEXT).predictions().id[1])
    expected = gpt2_model.trace(KOREAN_TEXT, append=[appended_id]).generate(20, **generation_options)
    expect(app_page["token"]).to_have_text(expected.tokens)
    expect(app_page["token"].and_(app_page.page.locator(".generated"))).to_have_count(21)
    expect(app_page.page).to_have_url(re.compile("append=" + "%2C".join(map(str, expected.ids[24:]))))


@pytest.mark.slow
def test_long_text_zooms_heatmap_and_sorts_table_by_weight(open_app, gpt2_model, gpt2_tokenizer):
    text = generate_text_of_length(gpt2_tokenizer, 300)
    app_page = open_app(text=text, level="token", layer=5, head=5)
    trace = gpt2_model.trace(text)
    expect(app_page.get_tick_labels("y")).to_have_text(trace.tokens[-24:][::-1])
    app_page["token"].nth(100).click()
    top_row = trace.table(100, 5, 5, "token").nlargest(1, "weight").iloc[0]
    expect(app_page["weight-table"].locator("tbody tr").first).to_contain_text(
        f"{top_row.position}{top_row.token}{top_row.weight:.3f}"
    )
    expect(app_page.get_tick_labels("y")).to_have_text(trace.tokens[83:107][::-1])
    app_page["zoom"].select_option("0")
    expect(app_page.get_tick_labels("y").last).to_have_text(trace.tokens[0])


@pytest.mark.download
def test_korean_text_suggests_korean_models(open_app):
    app_page = open_app()
    app_page["use-encoder"].click()
    expect(app_page["model"]).to_have_value(MULTILINGUAL_BERT_ID)
    expect(app_page["token"]).to_have_text(["[CLS]", *KOREAN_TEXT.split(), "[SEP]"])
    app_page.get_head_button("0.10").click()
    expect(app_page["weight-table"].locator("tbody .number")).to_contain_text(
        ["0.083", "0.189", "0.547", "0.140"]
    )
    for test_id in ("tying-toggle", "continue"):
        expect(app_page[test_id]).to_have_count(0)
    app_page.enter_text("The capital of France is [MASK].")
    expect(app_page["predictions"]).to_contain_text("Paris")

    app_page.open_example(0)
    app_page["use-small"].click()
    expect(app_page["model"]).to_have_value("korean-tied")
    expect(app_page["count"]).to_contain_text("/ 128")
