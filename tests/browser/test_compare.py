"""The Compare tab."""

import re

import pytest
from playwright.sync_api import expect

import gpt2viz
from tests.support.senses import SENSE_TEXTS
from tests.support.texts import ANIMAL_TEXT, GPT2_ID, KOREAN_TEXT, MULTILINGUAL_BERT_ID

MARKUP_TEXT = "x<b>y <img src=x> $5 or $6 %{z} bank"


def expect_selected_weights(app_page, side, weights):
    labels = app_page[f"model-{side}-sentence"].locator(".weight-labels text")
    expect(labels).to_have_text([f"{weight:.3f}" for weight in weights])


def test_sense_test_displays_verdict_gap_and_compared_words(open_app, gpt2_model):
    app_page = open_app(tab="compare")
    expect(app_page["verdict"]).to_contain_text("GPT-2 does not separate the two meanings of “은행”")
    expect(app_page["sense1-lines"].locator("mark")).to_have_text(["은행"] * 6)
    expect(app_page["compare-xlm-r"]).to_be_visible()

    app_page["preset-english"].click()
    expected = gpt2_model.compare_senses("bank", *SENSE_TEXTS["bank"])
    expect(app_page["verdict"]).to_have_text("GPT-2 separates the two meanings of “bank”.")
    expect(app_page["evidence"]).to_contain_text(re.compile(r"all 462 ways.* 1 reached.*p = 0\.002"))
    expect(app_page["sense-map"].locator(".textpoint")).to_have_text([str(number) for number in range(1, 13)])
    app_page["sense-layer"].fill("2")
    expect(app_page["sense-gap"]).to_have_text(f"Layer 2: {expected.layers.gap[2]:.3f}")


def test_twins_display_weights_difference_and_ranked_heads(open_app):
    app_page = open_app(
        tab="compare", compare="models", model="english-tied", text=ANIMAL_TEXT, level="token"
    )
    first, second = (gpt2viz.load(f"english-{twin}", "cpu").trace(ANIMAL_TEXT) for twin in ("tied", "untied"))
    distances = (second.attention - first.attention).abs().sum(-1).mean(-1) / 2
    layer, head = divmod(int(distances.argmax()), distances.shape[1])
    top_button = app_page["head-differences"].locator("button").first
    expect(top_button).to_have_text(f"L{layer} H{head} {distances.max():.3f}")
    top_button.click()
    expect(app_page["difference-distance"]).to_have_text(f"{distances.max():.3f}")
    app_page["model-b-token"].nth(3).click()
    app_page.page.mouse.move(0, 0)
    for side, trace in (("a", first), ("b", second)):
        expect_selected_weights(app_page, side, trace.attention[layer, head, 3, :4])
        expect(app_page[f"model-{side}-predictions"].locator(".token")).to_have_text(
            list(trace.predictions(5).token)
        )


@pytest.mark.slow
def test_own_word_starts_without_the_presets_and_needs_four_sentences(open_app):
    app_page = open_app(tab="compare", model="english-tied", word="bank")
    expect(app_page["evidence"]).to_contain_text("462")
    app_page["sense-word"].fill("bat")
    expect(app_page["sense1"]).to_have_value("")
    expect(app_page["compare-senses-message"]).to_contain_text("Meaning 1 needs a sentence with “bat”")
    expect(app_page["compare-senses"].locator(".result")).to_contain_class("stale")

    app_page["sense1"].fill(f"A bat flew\n\nNo such word\nA bat flew\n  The Bat slept\n{MARKUP_TEXT} bat")
    app_page["sense2"].fill("He swung the bat\nA new bat\nMy old bat\nOne more bat")
    expect(app_page["sense1-count"]).to_have_text("3 compared, 2 left out")
    expect(app_page["sense1-lines"].locator("mark")).to_have_text(["bat", "Bat", "bat"])
    expect(app_page["sense1-lines"]).to_contain_text(MARKUP_TEXT)
    expect(app_page["sense-map"].locator(".textpoint")).to_have_count(7)
    expect(app_page["verdict"]).to_have_text("Too few sentences for a verdict.")

    app_page["sense1"].fill("A bat flew\nThe bat slept\nA fruit bat\nThat bat hangs")
    expect(app_page["evidence"]).to_contain_text("all 35 ways")


@pytest.mark.download
def test_one_click_selects_the_model_that_separates_the_korean_preset(open_app):
    app_page = open_app(tab="compare")
    app_page["compare-xlm-r"].click()
    expect(app_page["verdict"]).to_have_text("XLM-R separates the two meanings of “은행”.")
    expect(app_page["evidence"]).to_contain_text("p = 0.017")


@pytest.mark.slow
def test_three_sentence_view_displays_weights_and_cosines_without_a_verdict(open_app, gpt2_model):
    app_page = open_app(tab="compare", word="bank", layer=0, head=0)
    app_page["open-sentences"].click()
    (first_text, baseline_text, *_), (second_text, *_) = SENSE_TEXTS["bank"]
    app_page.expect_weight_table(gpt2_model.trace(second_text).table("bank", 0, 0), "b-")
    expected_cells = []
    for other_text in (second_text, baseline_text):
        last_layer = gpt2_model.compare((first_text, "bank"), (other_text, "bank")).iloc[-1]
        expected_cells += [f"{last_layer.standardised:.3f}", f"{last_layer.cosine:.3f}"]
    expect(app_page["cosine-table"].locator("tbody td:not(:first-child)")).to_have_text(expected_cells)
    expect(app_page["verdict"]).to_contain_text("too few for a verdict")

    app_page["b-text"].fill("They fished from the steep bank all morning.")
    expect(app_page["b-token"].nth(4)).to_have_text("steep")
    expect(app_page["b-reads"]).to_have_text("Where bank looks")
    app_page["open-sense-test"].click()
    expect(app_page["sense2-lines"].locator("mark")).to_have_count(7)


@pytest.mark.slow
def test_preset_baseline_is_dropped_for_another_word(open_app):
    app_page = open_app(tab="compare", model="english-tied", a="the bat flew", b="swing a bat!", qa=1, qb=2)
    expect(app_page["compared-words"]).to_have_text("Compared: Sentence A “bat”, Sentence B “bat!”")
    expect(app_page["c-text"]).to_have_value("")
    app_page["c-text"].fill("one more bat")
    expect(app_page["compared-words"]).to_contain_text("Baseline “bat”")
    app_page["open-sense-test"].click()
    expect(app_page["sense-word"]).to_have_value("bat")
    expect(app_page["sense1"]).to_have_value("the bat flew\none more bat")


@pytest.mark.slow
def test_training_preset_and_unlinked_head(open_app, gpt2_model):
    app_page = open_app(tab="compare", compare="models", model="english-tied")
    app_page["pairs"].click()
    app_page["pair-training"].click()
    expect(app_page["models-summary"]).to_contain_text(re.compile("“it” looks at “animal”.* 0.846 in B"))
    app_page["same-head"].uncheck()
    app_page["model-b-head"].select_option("11")
    expect(app_page["model-b-title"]).to_have_text("GPT-2 · L4 H11")
    expect(app_page["model-a-title"]).to_have_text("GPT-2, untrained · L4 H3")
    app_page.page.mouse.move(0, 0)
    expect_selected_weights(app_page, "b", gpt2_model.trace(ANIMAL_TEXT).table("it", 4, 11).weight[:8])


@pytest.mark.slow
def test_two_models_keep_text_as_text_and_mark_stale_results(open_app):
    app_page = open_app(
        tab="compare", compare="models", model="english-tied", other=GPT2_ID, text=MARKUP_TEXT
    )
    expect(app_page["difference-heatmap"].locator(".xtick text")).to_have_text(MARKUP_TEXT.split())
    app_page["text"].fill("a " * 129)
    expect(app_page["compare-models-message"]).to_contain_text("128")
    expect(app_page["compare-models"].locator(".stale")).to_have_count(3)
    app_page["text"].fill(KOREAN_TEXT)
    expect(app_page["model-b-predictions"].locator("tr").nth(3)).to_have_text("는3.8%")
    expect(app_page["compare-models"].locator(".stale")).to_have_count(0)


@pytest.mark.download
def test_different_tokenizers_are_compared_by_word_each_with_its_own_head(open_app):
    app_page = open_app(
        tab="compare", compare="models", other=MULTILINGUAL_BERT_ID, other_head=10, level="token"
    )
    expect_selected_weights(app_page, "a", [0.2503, 0.2278, 0.3942, 0.1277])
    expect(app_page["model-b-token"].nth(3)).to_have_attribute("data-weight", "0.547")
    expect(app_page["difference-heatmap"].locator(".heatmap-label text").nth(14)).to_have_text("0.153")
    expect(app_page["models-notes"]).to_contain_text("[CLS] [SEP]")


@pytest.mark.slow
def test_sentence_rendered_in_hidden_tab_has_weights_beneath_its_words(open_app, server):
    app_page = open_app(tab="compare", layer=0, head=0, qa=1)
    expect(app_page["cosine-table"]).to_be_visible()
    with server.suspend():
        app_page["a-text"].fill("one two three")
        app_page["tab-attention"].click()
    expect(app_page.page.get_by_test_id("a-view")).to_have_attribute("data-shown-text", "one two three")
    app_page["tab-compare"].click()
    expect(app_page["a-token"].last).to_have_text("three")
    word_box = app_page["a-token"].last.bounding_box()
    last_weight = app_page["a-sentence"].locator(".weight-labels text").last
    expect(last_weight).not_to_have_attribute("x", "0")
    assert word_box["x"] < last_weight.bounding_box()["x"] < word_box["x"] + word_box["width"]
