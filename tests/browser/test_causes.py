"""The Causes tab's maps, and the head ranking by ablation."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import gpt2viz
from tests.support.texts import IOI_TEXT

pytestmark = pytest.mark.slow
FACT_TEXT = "The Eiffel Tower is in the city of"
SVG = "{http://www.w3.org/2000/svg}"
PATCHING_LINK = {"tab": "causes", "causes_mode": "patching"}


def get_cell(app_page, mode, cell_id):
    return app_page[f"{mode}-map"].locator(f'[data-cell="{cell_id}"]')


def assert_has_vector_cells(svg_text, cell_count):
    root = ElementTree.fromstring(svg_text)
    assert not root.findall(f".//{SVG}image")
    assert len(root.findall(f".//{SVG}g[@class='point']/{SVG}path")) == cell_count


def test_patching_map_shows_the_name_movers_and_opens_one(open_page, server, gpt2_model, tmp_path):
    app_page = open_page(server.url, PATCHING_LINK)
    expect(app_page["patching-finding"]).to_contain_text(re.compile("L8 H10 .* 25%.* L10 H7 .* 46%"))
    expect(get_cell(app_page, "patching", "10.7")).to_have_accessible_name("L10 H7: -0.461")
    expect(get_cell(app_page, "patching", "9.9")).to_have_accessible_name("L9 H9: +0.245")
    expect(app_page["patching-plot"].locator(".bartext", has_text="-0.46")).to_be_visible()
    expect(app_page["patching-baselines"].locator("td b")).to_have_text(["+3.36", "-2.48"])
    expect(app_page["causes-text-marks"].locator("mark")).to_have_text(["John"])
    expect(app_page["causes-corrupted-marks"].locator("mark")).to_have_text(["Mary"])

    svg_text = app_page.download_file("patching-svg", tmp_path).read_text("utf-8")
    assert_has_vector_cells(svg_text, 144)
    assert IOI_TEXT in "".join(ElementTree.fromstring(svg_text).itertext())

    get_cell(app_page, "patching", "9.9").click()
    app_page.wait_for_render(IOI_TEXT)
    app_page.expect_weight_table(gpt2_model.trace(IOI_TEXT, bos=True).table(-1, 9, 9, "token"))
    app_page.page.go_back()
    expect(get_cell(app_page, "patching", "10.7")).to_be_visible()


def test_keyboard_opens_a_block_from_the_residual_map(open_page, server):
    app_page = open_page(server.url, PATCHING_LINK | {"causes_component": "residual"})
    expect(app_page["patching-finding"]).to_contain_text(re.compile(r"position 10.*layer 9.*position 14"))
    get_cell(app_page, "patching", "0.9").focus()
    app_page.page.keyboard.press("ArrowRight")
    expect(app_page["patching-readout"]).to_contain_text("L0 ␣John: +1.000")
    app_page.page.keyboard.press("ArrowDown")
    app_page.page.keyboard.press("Enter")
    expect(app_page["tab-model"]).to_have_attribute("aria-selected", "true")
    expect(app_page.page.get_by_role("heading", name="Inside block 1, for “␣John”")).to_be_visible()
    expect(app_page["stage-title"]).to_have_text("Block input")


def test_unequal_pair_gets_a_message_and_a_stale_map(open_page, server):
    link_parameters = {"causes_text": "Tom met Sam and", "causes_corrupted": "Tom met Dan and"}
    app_page = open_page(
        server.url, PATCHING_LINK | link_parameters | {"causes_token": " Sam", "causes_versus": ""}
    )
    expect(app_page["patching-svg"]).to_be_visible()
    app_page["causes-corrupted"].fill("Tom met Eiffel and")
    expect(app_page["patching-message"]).to_contain_text(
        re.compile(r"5 and 7 .*\[␣Sam\].*\[␣E\]\[iff\]\[el\]")
    )
    expect(app_page.page.locator(".stale").get_by_test_id("patching-map")).to_be_visible()
    expect(app_page["patching-svg"]).to_have_count(0)
    app_page["causes-corrupted"].fill("Tom met Dan and")
    expect(app_page["patching-svg"]).to_be_visible()
    expect(app_page["patching-message"]).to_have_count(0)


def test_ablation_map_takes_a_typed_token_and_stops_and_resumes(open_page, server):
    link_parameters = {
        "causes_text": FACT_TEXT,
        "causes_token": "Paris",
        "causes_versus": "",
        "causes_bos": 0,
    }
    app_page = open_page(server.url, {"tab": "causes"} | link_parameters)
    expect(app_page["ablation-svg"]).to_be_visible()
    steps = []
    app_page.page.on("request", lambda request: request.url.endswith("/ablation") and steps.append(request))
    # The first step is sent and stays pending, so that Stop is clicked while later steps remain.
    with server.suspend(), app_page.page.expect_request("**/ablation") as first_request:
        app_page["causes-token-notes"].get_by_role("button", name="Use ␣Paris").click()
        assert first_request.value.post_data_json["step"] == 0
        app_page["ablation-stop"].click()
    expect(app_page["ablation-progress"]).to_contain_text(re.compile(r"\d+ of 156"))
    expect(get_cell(app_page, "ablation", "11.mlp")).to_have_accessible_name("L11 MLP: not measured yet")
    expect(app_page["ablation-finding"]).to_have_text("The finding appears once every cell is measured.")
    assert len(steps) == 1

    app_page["ablation-stop"].filter(has_text="Resume").click()
    expect(app_page["ablation-title"]).to_contain_text("log P(␣Paris)")
    expect(get_cell(app_page, "ablation", "9.8")).to_have_accessible_name(re.compile(r"L9 H8: -0\.67[78]"))
    expect(app_page["ablation-finding"]).to_contain_text("L0 H10 (-2.48)")


def test_heads_sort_by_ablation_of_a_typed_token(open_app, gpt2_model):
    app_page = open_app(text="Rome is in", sort="ablation")
    for token, mode in ((" Italy", "zero"), (" Spain", "mean")):
        app_page["ranking-token"].fill(token)
        app_page.select_segment("ranking-replacement", mode)
        table = (
            gpt2_model.trace("Rome is in").measure_ablations(token, mode=mode).query("component == 'head'")
        )
        rows = table.nsmallest(3, "change").itertuples()
        for index, row in enumerate(rows):
            caption = app_page["heads"].locator(".caption").nth(index)
            expect(caption).to_have_text(f"L{row.layer} H{row.head} {row.change:+.2f}")


def test_python_figure_saves_as_svg_without_a_bitmap(open_page, tiny_model):
    figure = gpt2viz.plot_causal_map(tiny_model.trace(IOI_TEXT).measure_ablations(" Mary"))
    page = open_page("about:blank").page
    page.set_content(figure.to_html(div_id="map"))
    expect(page.locator("#map .point")).to_have_count(8)
    svg_text = page.evaluate("Plotly.toImage('map', {format: 'svg', imageDataOnly: true})")
    assert_has_vector_cells(svg_text, 8)
