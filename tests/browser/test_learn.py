"""The Learn tab: the course's order, and each lesson's controls and displayed values, in both languages."""

import re

import pytest
import torch
from playwright.sync_api import expect
from transformers import AutoTokenizer

from tests.support.references import load_reference_gpt2
from tests.support.texts import GPT2_ID

TAB_LABELS = {"en-US": "Learn", "ko-KR": "배우기"}
COURSE_ORDER = "tokens", "embeddings", 1, 2, 3, 4, 5, 6, "logits", 7, 8
LESSONS_WITH_OWN_INPUT = 2, 3, 7, 8
TEXT = "The dog chased the cat up the"
TOKEN_IDS = [464, 3290, 26172, 262, 3797, 510, 262]


@pytest.fixture(params=["en-US", pytest.param("ko-KR", marks=pytest.mark.slow)])
def open_lesson(request, open_app):
    """Return a function that opens a lesson by its link value and returns an AppPage.

    Teardown checks that the lesson has no unresolved placeholder and that its link opens another tab.
    """
    locale = request.param
    app_pages_by_lesson = {}

    def open_lesson_page(lesson, **link_parameters):
        app_page = open_app({"locale": locale}, tab="learn", lesson=lesson, **link_parameters)
        app_pages_by_lesson[lesson] = app_page
        expect(app_page["tab-learn"]).to_have_text(TAB_LABELS[locale])
        return app_page

    yield open_lesson_page
    for lesson, app_page in app_pages_by_lesson.items():
        expect(app_page[f"lesson-{lesson}"]).not_to_contain_text(re.compile(r"undefined|NaN|\{\w+\}|\[\["))
        app_page[f"lesson-{lesson}-open"].click()
        expect(app_page["weight-table"].or_(app_page["model-view"].locator(".stage-panel"))).to_be_visible()


@pytest.fixture(scope="module")
def reference_model():
    return load_reference_gpt2(GPT2_ID)


@pytest.fixture(scope="module")
def reference_output(reference_model):
    with torch.no_grad():
        return reference_model(torch.tensor([TOKEN_IDS]), output_attentions=True)


def get_weight_labels(app_page, test_id_prefix):
    return app_page[f"{test_id_prefix}sentence"].locator(".weight-labels text")


@pytest.mark.slow
def test_next_and_previous_follow_the_course_and_hide_unused_inputs(open_app):
    app_page = open_app()
    app_page["tab-learn"].click()
    expect(app_page["token-id"].first).to_have_text(str(TOKEN_IDS[0]))
    expect(app_page["previous-lesson"]).to_have_count(0)
    for index, lesson in enumerate(COURSE_ORDER):
        if index > 0:
            app_page["next-lesson"].click()
        expect(app_page[f"lesson-{lesson}"]).to_contain_text(f"Lesson {index + 1} of 11")
        expect(app_page["text"]).to_have_count(int(lesson not in LESSONS_WITH_OWN_INPUT))
        expect(app_page["model"]).to_have_count(int(lesson not in LESSONS_WITH_OWN_INPUT))
    expect(app_page["next-lesson"]).to_have_count(0)
    app_page["previous-lesson"].click()
    expect(app_page["lesson-7"].locator("h2")).to_be_focused()
    app_page["tab-attention"].click()
    expect(app_page["text"]).to_have_value(TEXT)


@pytest.mark.slow
def test_starting_the_course_keeps_a_typed_text(open_app):
    app_page = open_app(text="Hello there")
    app_page["tab-learn"].click()
    expect(app_page["tokenization"].first.locator(".token")).to_have_text(["Hello", "␣there"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link_parameters", "test_id", "expected_text"),
    [
        ({}, "real-weight", "0.250"),
        ({"lesson": 6, "stage": 4}, "stage-title", "Expand"),
        ({"lesson": 6, "stage": 7, "post_norm": 1}, "stage-spread", "1.000"),
        ({"lesson": 3, "causal_query": 2}, "causal-reads", "길을"),
        ({"lesson": 8, "date_query": 4}, "dates-sentence", "년"),
    ],
    ids=["default lesson", "stage", "post-norm stage", "default sentence", "default date"],
)
def test_released_link_keeps_its_subject(open_app, link_parameters, test_id, expected_text):
    app_page = open_app(tab="learn", **link_parameters)
    expect(app_page[test_id].first).to_contain_text(expected_text)


@pytest.mark.slow
def test_link_scrolls_to_the_worksheet_that_it_opens(open_app):
    app_page = open_app(tab="learn", lesson=2)
    app_page["lesson-2-open"].click()
    expect(app_page["worksheet-table"]).to_be_visible()
    expect(app_page["worksheet"].locator("summary").first).to_be_in_viewport()
    expect(app_page["text"]).not_to_be_in_viewport()


@pytest.mark.slow
def test_tokens_lesson_lists_ids_and_compares_vocabularies(open_lesson):
    app_page = open_lesson("tokens", text="나는 오늘 <b>")
    expected_ids = AutoTokenizer.from_pretrained(GPT2_ID).encode("나는 오늘 <b>")
    expect(app_page["tokenization"].first.get_by_test_id("token-id")).to_have_text([*map(str, expected_ids)])
    expect(app_page["tokenization"].last.locator(".token").first).to_have_text("나는")


@pytest.mark.slow
def test_embeddings_lesson_shows_the_row_of_the_selected_token(open_lesson, reference_model):
    app_page = open_lesson("embeddings", text=TEXT)
    app_page["model-row"].nth(1).click()
    row = reference_model.transformer.wte.weight[TOKEN_IDS[1]].tolist()
    expect(app_page["stage-values"]).to_contain_text(f"[{row[0]:.4f}, {row[1]:.4f}")


@pytest.mark.slow
def test_logits_lesson_applies_the_temperature(open_lesson, reference_output):
    app_page = open_lesson("logits", text=TEXT)
    for temperature in (1, 0.5):
        app_page["model-temperature"].fill(str(temperature))
        probability = (reference_output.logits[0, -1] / temperature).softmax(-1).max()
        expect(app_page["stage-diagram"]).to_contain_text(f"{probability:.1%}")


def test_weighted_sum_lesson_renormalizes_edited_weights(open_lesson):
    app_page = open_lesson(1)
    expect(app_page["real-weight"]).to_have_text(["0.250", "0.228", "0.394", "0.128"])
    initial_output = app_page["sum-output"].inner_text()
    app_page["amount"].nth(2).fill("0.1")
    expect(app_page["own-weight"]).to_have_text(["0.200", "0.400", "0.200", "0.200"])
    expect(get_weight_labels(app_page, "mix-")).to_have_text(["0.200", "0.400", "0.200", "0.200"])
    expect(app_page["sum-output"]).not_to_have_text(initial_output)


@pytest.mark.slow
def test_qkv_lesson_applies_scaling_edits_and_mask(open_lesson):
    app_page = open_lesson(2)

    def expect_first_row(test_id, expected_cells):
        expect(app_page[test_id].locator("tr").first.locator("td")).to_have_text(expected_cells.split())

    expect_first_row("qkv-scores", "0.0725 0.0990 0.3250")
    expect_first_row("qkv-weights", "0.3017 0.3098 0.3884")
    expect_first_row("qkv-output", "0.1212 0.5156 -0.2394 -0.1912")
    app_page["qkv-scale"].uncheck()
    expect(app_page["qkv-scores"].locator("td").first).to_have_text(re.compile(r"0\.14[45]\d"))
    for column in range(4):
        app_page[f"cell-q0{column}"].fill("0")
    expect_first_row("qkv-weights", "0.3333 0.3333 0.3333")
    app_page["qkv-mask"].check()
    expect_first_row("qkv-weights", "1.0000 0.0000 0.0000")


@pytest.mark.slow
def test_qkv_lesson_highlights_the_inputs_of_a_cell(open_app):
    app_page = open_app(tab="learn", lesson=2)

    def expect_highlighted(cell_names):
        for name in cell_names.split():
            expect(app_page[f"cell-{name}"]).to_have_class("operand")
        expect(app_page.page.locator(".matrices .operand")).to_have_count(len(cell_names.split()))

    app_page["cell-scores12"].hover()
    expect_highlighted("q10 q11 q12 q13 k20 k21 k22 k23")
    app_page["cell-weights20"].hover()
    expect_highlighted("scores20 scores21 scores22")
    app_page["cell-output00"].focus()
    app_page.page.keyboard.press("ArrowRight")
    expect_highlighted("weights00 weights01 weights02 v01 v11 v21")
    expect(app_page["qkv-explanation"]).to_contain_text(
        "0.3017 × 0.0562 + 0.3098 × 0.5263 + 0.3884 × 0.8640 ≈ 0.5156"
    )


@pytest.mark.slow
def test_masking_lesson_example_follows_the_language(open_app):
    app_page = open_app(tab="learn", lesson=3)
    expect(app_page["causal-token"].first).to_have_text("That")
    app_page["language"].click()
    expect(app_page["causal-token"].first).to_have_text("그")


@pytest.mark.download
def test_masking_lesson_masks_later_words_only_in_decoder(open_lesson):
    app_page = open_lesson(3)
    expect(app_page["causal-weight-table"].locator("tbody tr").nth(1)).to_contain_text(
        re.compile("(animal|동물은)–")
    )
    expect(app_page["both-weight-table"].or_(app_page["fetch-model"])).to_be_visible()
    if app_page["fetch-model"].count():
        app_page["fetch-model"].click()
    second_word = app_page["both-token"].filter(has_text=re.compile("animal|동물은"))
    expect(second_word).to_have_attribute("data-weight", re.compile(r"0\.(?!00)\d{3}"))
    app_page["causal-token"].nth(2).click()
    expect(app_page["both-reads"]).to_contain_text(re.compile("didn't|길을"))


@pytest.mark.slow
def test_multi_head_lesson_compares_heads_and_counts_changed_dimensions(open_lesson, reference_output):
    app_page = open_lesson(4, text=TEXT, lesson_heads="1,7")
    app_page["head-0-token"].nth(4).click()
    app_page["compared-head-0"].select_option("11")
    for slot, head in enumerate((11, 7)):
        weights = reference_output.attentions[0][0, head, 4, :5]
        expect(get_weight_labels(app_page, f"head-{slot}-")).to_have_text(
            [f"{value:.3f}" for value in weights]
        )
    expect(app_page["changed-heads"]).to_contain_text(re.compile(r"\b64"))
    expect(app_page["changed-projected"]).to_contain_text(re.compile("768.*768"))
    app_page["many-3"].uncheck()
    expect(app_page["changed-heads"]).to_contain_text("128")


@pytest.mark.slow
def test_positions_lesson_is_order_sensitive_only_with_position_vectors(open_lesson):
    app_page = open_lesson(5)
    table = app_page["position-changes"]
    expect(table.locator("td:nth-child(2) .number")).to_have_text(["0.000"] * 4)
    expect(table.locator("td:nth-child(4) .number")).to_have_text([re.compile(r"0\.(?!00)\d{3}")] * 4)
    original_word, shuffled_word = (
        app_page[f"{order}-token"].filter(has_text="간다") for order in ("original", "shuffled")
    )
    expect(original_word).to_have_attribute("data-weight", re.compile(r"0\.\d{3}"))
    expect(shuffled_word).to_have_attribute("data-weight", original_word.get_attribute("data-weight"))
    app_page.select_segment("position-kind", "learned")
    expect(app_page["position-summary"]).to_contain_text(table.locator(".number").last.inner_text())
    expect(shuffled_word).not_to_have_attribute("data-weight", original_word.get_attribute("data-weight"))


@pytest.mark.slow
def test_block_lesson_normalizes_any_token_and_rewires_the_block(open_lesson):
    app_page = open_lesson(6, text=TEXT)
    app_page["model-chip"].nth(1).click()
    expect(app_page["stage-heading"]).to_contain_text("dog")
    expect(app_page["stage-mean"]).to_contain_text("0.000")
    expect(app_page["stage-spread"]).to_contain_text("1.000")
    app_page.select_segment("block-relu", "true")
    expect(app_page["block-variant"]).to_contain_text("dog")
    zero_fractions = app_page["block-variant"].locator("tbody tr").first.locator("td:not(:first-child)")
    expect(zero_fractions).to_have_text([re.compile(r"^0(\.\d+)?%"), re.compile(r"^[6-9]\d\.\d%")])
    app_page.select_segment("block-norm", "true")
    expect(app_page["block-equations"]).to_contain_text("LayerNorm(x + MLP[ReLU](x))")


@pytest.mark.slow
def test_recurrence_lesson_influence_vanishes_with_distance_except_for_attention(open_lesson):
    app_page = open_lesson(7)
    influences = app_page["influence-paths"].locator(".statistic")
    app_page["distance"].fill("0")
    expect(influences).to_have_text([re.compile(r"^\d\d%")] * 3)
    expect(app_page["influence-paths"].locator(".node")).to_have_count(3 * 2)
    app_page["distance"].fill("6")
    expect(influences).to_have_text(["<0.0001%", "<0.0001%", re.compile(r"^[1-9]\.?\d?%")])


@pytest.mark.slow
def test_encoder_decoder_lesson_converts_dates_and_switches_attention_type(open_lesson):
    app_page = open_lesson(8)
    expect(app_page["date-answer"]).to_have_text("→ 2027-01-04")
    expect(app_page["dates-weight-table"].locator(".largest .token")).to_have_text("7")
    app_page["date"].fill("1/4/2027")
    expect(app_page["date-answer"].locator(".warning-text")).to_contain_text("2999")
    expect(app_page["date-answer"].locator(".statistic")).to_have_count(0)
    app_page["date-form"].filter(has_text="9th of March").click()
    expect(app_page["date-answer"]).to_have_text("→ 2026-03-09")
    app_page["date"].fill("2026.12.25")
    expect(app_page["date-answer"]).to_have_text("→ 2026-12-25")
    app_page.select_segment("dates-kind", "decoder")
    expect(app_page["dates-key-token"]).to_have_count(0)  # A click on the stale picture is ignored.
    app_page["dates-token"].first.click()
    expect(app_page["dates-weight-table"].locator(".number").first).to_have_text("1.000")
