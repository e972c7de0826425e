"""The sentence picture, and the selection that it shares with the heatmap and the weight table."""

import pytest
from playwright.sync_api import expect

import gpt2viz
from tests.support.texts import IOI_TEXT, KOREAN_TEXT, generate_text


def format_weights(weights):
    return [f"{weight:.3f}" for weight in weights]


def get_weight_labels(app_page, series_index=0):
    return app_page["sentence"].locator(f'.weight-labels [data-series="{series_index}"]')


def get_selected_word(app_page):
    return app_page["token"].and_(app_page.page.locator('[aria-pressed="true"]'))


@pytest.mark.parametrize(("level", "text"), [("word", KOREAN_TEXT), ("token", "Unbelievable, she said")])
def test_tints_arcs_heatmap_and_table_have_same_weights(open_app, gpt2_model, level, text):
    app_page = open_app(text=text, level=level, layer=0, head=11)
    table = gpt2_model.trace(text).table(-1, 0, 11, level)
    expected = format_weights(table.weight)
    app_page.expect_weight_table(table)
    expect(get_weight_labels(app_page)).to_have_text(expected)
    cell_labels = app_page["heatmap"].locator(".heatmap-label text").all_text_contents()
    assert cell_labels[-len(expected) :] == expected

    tints = app_page["token"].evaluate_all(
        r"chips => chips.map(chip => [chip.dataset.weight, +chip.style.backgroundColor.match(/\d+/)])"
    )
    assert [weight for weight, _ in tints] == expected
    red_channels = [red for _, red in sorted(tints)]
    assert red_channels == sorted(set(red_channels), reverse=True)

    arcs = (
        app_page["sentence"]
        .locator(".arcs path")
        .evaluate_all(
            "arcs => arcs.map(arc => [+arc.dataset.position, arc.dataset.weight, "
            "+arc.getAttribute('stroke-width')])"
        )
    )
    assert [weight for _, weight, _ in sorted(arcs)] == expected[:-1]  # A word has no arc to itself.
    widths = [width for _, _, width in sorted(arcs, key=lambda arc: arc[1])]
    assert widths == sorted(set(widths))


@pytest.mark.slow
def test_hover_previews_and_click_pins_and_switch_reverses(open_app, gpt2_model):
    app_page = open_app()
    app_page["token"].nth(1).hover()
    expect(get_weight_labels(app_page)).to_have_text(["0.637", "0.363"])
    expect(get_selected_word(app_page)).to_have_text("간다")
    app_page["text"].hover()
    expect(get_weight_labels(app_page)).to_have_count(4)

    app_page["token"].nth(1).click()
    app_page.select_segment("direction", "true")
    trace = gpt2_model.trace(KOREAN_TEXT)
    expected = format_weights(trace.table(query, 0, 11).weight[1] for query in (1, 2, 3))
    expect(get_weight_labels(app_page)).to_have_text(expected)
    expect(app_page["weight-table"].locator("tbody .number")).to_have_text(["–", *expected])


@pytest.mark.slow
def test_up_to_four_heads_are_drawn_by_mouse_keyboard_or_button(open_app, ioi_trace):
    app_page = open_app(text=IOI_TEXT, layer=9, head=9)
    app_page["keep-head"].click()
    app_page.get_head_button("9.6").click()
    app_page.get_head_button("4.11").click(modifiers=["Shift"])
    app_page.get_head_button("10.0").press("Shift+Enter")
    for series_index, (layer, head) in enumerate([(9, 6), (9, 9), (4, 11), (10, 0)]):
        expected = format_weights(ioi_trace.table(-1, layer, head).weight)
        expect(get_weight_labels(app_page, series_index)).to_have_text(expected)
    arcs = app_page["sentence"].locator(".arcs path")
    assert arcs.evaluate_all("arcs => new Set(arcs.map(arc => arc.getAttribute('stroke'))).size") == 4
    app_page.get_head_button("0.0").click(modifiers=["Shift"])
    expect(app_page["overlay-legend"]).to_have_text("L9 H6L4 H11 ✕L10 H0 ✕L0 H0 ✕")


@pytest.mark.slow
def test_cross_attention_draws_lines_between_two_rows(open_app):
    text = "4 January 2027"
    app_page = open_app(model="dates", text=text, kind="cross", level="token", query=3, layer=0, head=1)
    table = gpt2viz.load("dates", "cpu").trace(text).table(3, 0, 1, "token")
    expect(app_page["key-token"]).to_have_text(list(table.token))
    expect(get_weight_labels(app_page)).to_have_text(format_weights(table.weight))
    assert app_page["key-token"].first.bounding_box()["y"] < app_page["token"].first.bounding_box()["y"] - 40


@pytest.mark.slow
def test_long_text_is_searchable_prose_and_shows_weight_outside_heatmap(open_app, gpt2_model):
    text = f"{generate_text(8)} Zebra {generate_text(4, seed=1)}"
    app_page = open_app(text=text, layer=5, head=1)
    position = text.split().index("Zebra")
    app_page["find"].fill("zeb")
    expect(app_page["find-count"]).to_have_text("1 found")
    app_page["find"].press("Enter")
    expect(get_selected_word(app_page)).to_have_text("Zebra")
    expect(get_selected_word(app_page)).to_be_in_viewport()
    expect(app_page["sentence"]).to_have_css("resize", "vertical")
    assert 0 < app_page["sentence"].locator(".arcs path").count() <= 4

    expect(app_page.get_tick_labels("x").first).to_contain_text(f"{position - 17} earlier")
    weights = gpt2_model.trace(text).table(position, 5, 1).weight
    row = app_page["heatmap"].evaluate("plot => [...plot.data[0].z[17]].map(value => value || 0)")
    assert row[0] == pytest.approx(weights[: position - 17].sum(), abs=1e-5)
    assert sum(row) == pytest.approx(1, abs=1e-5)


@pytest.mark.slow
def test_collapsed_table_starts_with_largest_weight_and_adds_up_to_one(open_app):
    app_page = open_app(text=IOI_TEXT, layer=4, head=11)
    app_page.get_head_button("9.6").click()
    first_row = app_page["weight-table"].locator("tbody tr").first
    expect(first_row).to_contain_text("Mary0.492")
    expect(first_row).to_be_in_viewport(ratio=1)
    expect(app_page["weight-table"].locator("tfoot")).to_contain_text("others")
    weights = app_page["weight-table"].locator(".number").all_text_contents()
    assert sum(map(float, weights)) == pytest.approx(1, abs=0.004)


@pytest.mark.slow
def test_selection_stays_on_its_word_across_edit_level_and_model(open_app):
    app_page = open_app(text="The cat sat down", query=2)
    app_page.enter_text("Yesterday the old cat sat down")
    expect(get_selected_word(app_page)).to_have_text("sat")
    app_page.select_segment("level", "token")
    expect(get_selected_word(app_page)).to_have_text("␣sat")
    app_page["model"].select_option("english-tied")
    expect(app_page["count"]).to_contain_text("/ 128")
    app_page.select_segment("level", "word")
    expect(get_selected_word(app_page)).to_have_text("sat")


@pytest.mark.slow
def test_present_mode_shows_only_large_picture_and_its_controls(open_app):
    app_page = open_app()
    initial_height = app_page["token"].first.bounding_box()["height"]
    app_page["present"].click()
    expect(app_page["heatmap"]).to_have_count(0)
    app_page["present-head"].select_option("1")
    expect(app_page["meaning"]).to_contain_text("“간다” looks most at “간다”")
    assert app_page["token"].first.bounding_box()["height"] > 1.8 * initial_height
    app_page["present-head"].press("Escape")
    expect(app_page["head"]).to_have_value("1")
