"""Edge cases of input text: markup, numbers, duplicates, whitespace and size limits."""

import re
import unicodedata

import pytest
from playwright.sync_api import expect

MARKUP_TEXT = "x<b>y </s> &lt; <img src=x>"


def assert_text_rendered_verbatim(app_page, text):
    words = text.split()
    expect(app_page["token"]).to_have_text(words)
    app_page.expand_weight_table(len(words))
    expect(app_page["weight-table"].locator("tbody .token")).to_have_text(words)
    expect(app_page.get_tick_labels("x")).to_have_text(words)
    expect(app_page.get_tick_labels("y")).to_have_text(words[::-1])
    for column, word in enumerate(words):
        app_page.page.mouse.move(*app_page.get_cell_center(column, len(words) - 1, len(words)))
        expect(app_page["heatmap"].locator(".hovertext")).to_contain_text(f"{words[-1]} → {word}")
    expect(app_page.page.locator("#gpt2viz img")).to_have_count(0)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(MARKUP_TEXT, id="markup"),
        pytest.param("go go go go", id="duplicates", marks=pytest.mark.slow),
        pytest.param("3 1 20 1e5 2027-01-04", id="numbers", marks=pytest.mark.slow),
        pytest.param("pay $5 or $6", id="dollar-signs", marks=pytest.mark.slow),
        pytest.param("{{a}} ${b} `c` %{z}", id="template-syntax", marks=pytest.mark.slow),
        pytest.param("고양이 🐈 좋아", id="emoji", marks=pytest.mark.slow),
    ],
)
def test_app_renders_text_verbatim(open_app, text):
    app_page = open_app()
    app_page.enter_text(text)
    assert_text_rendered_verbatim(app_page, text)


@pytest.mark.slow
def test_export_renders_text_verbatim(open_page, tiny_model, tmp_path):
    text = f"{MARKUP_TEXT} </script> <!-- $data"
    export_path = tmp_path / "export.html"
    tiny_model.trace(text).save(export_path)
    app_page = open_page(export_path.as_uri())
    app_page.wait_for_render(text)
    assert_text_rendered_verbatim(app_page, text)


@pytest.mark.slow
def test_duplicate_words_are_selected_by_position(open_app, gpt2_model):
    app_page = open_app(text="go go go go", layer=0, head=0)
    app_page["token"].nth(2).click()
    expect(app_page.page).to_have_url(re.compile("query=2"))
    app_page.expect_weight_table(gpt2_model.trace("go go go go").table(2, 0, 0))


@pytest.mark.slow
def test_whitespace_is_visible_and_trailing_space_shows_notice(open_app):
    app_page = open_app(text="a  b\tc\n\nd ")
    expect(app_page["token"]).to_have_text(["a", "b", "c", "d"])
    expect(app_page["trailing-space"]).to_contain_text("changes the prediction")
    app_page.select_segment("level", "token")
    expect(app_page["token"]).to_have_text(["a", "␣", "␣b", "⇥", "c", "↵", "↵", "d", "␣"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("raw_text", "normalized_text"),
    [("first\r\nsecond", "first\nsecond"), (unicodedata.normalize("NFD", "간다"), "간다")],
    ids=["crlf", "nfd"],
)
def test_link_text_is_normalized(open_app, gpt2_model, raw_text, normalized_text):
    app_page = open_app(text=raw_text, level="token", layer=0, head=0)
    app_page.expect_weight_table(gpt2_model.trace(normalized_text).table(-1, 0, 0, "token"))


@pytest.mark.slow
def test_special_token_renders_as_one_chip_with_tooltip(open_app):
    app_page = open_app(text="<|endoftext|>Hello")
    expect(app_page["token"]).to_have_text(["<|endoftext|>", "Hello"])
    expect(app_page["token"].first).to_have_attribute("title", "special token")


@pytest.mark.slow
def test_single_token_has_weight_one_and_rejects_drop_first(open_app):
    app_page = open_app(text="a", open="more")
    app_page.expect_weight_rows([("a", "1.000")])
    expect(app_page["heatmap"].locator(".heatmap-label text")).to_have_text(["1.000"])
    app_page["drop"].check()
    expect(app_page["message"]).to_contain_text("one token")
    expect(app_page["view"]).not_to_contain_text("NaN")


@pytest.mark.parametrize(
    ("text", "message_pattern"),
    [
        pytest.param("   ", "Type a sentence", id="blank", marks=pytest.mark.slow),
        pytest.param("가" * 1100, "3,300 tokens.*1,024", id="token-limit"),
        pytest.param(
            "가" * 100_000, "100,000 characters.*20,000", id="character-limit", marks=pytest.mark.slow
        ),
    ],
)
def test_rejected_text_is_preserved_and_view_is_marked_stale(open_app, text, message_pattern):
    app_page = open_app()
    app_page["text"].fill(text)
    expect(app_page["message"]).to_contain_text(re.compile(message_pattern))
    expect(app_page["text"]).to_have_value(text)
    expect(app_page["view"].locator("[data-stale]")).to_have_attribute("data-stale", "Out of date")
    app_page.enter_text("valid")
    expect(app_page["view"].locator("[data-stale]")).to_have_count(0)
