"""The Causes tab's "Many sentences" mode."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import gpt2viz
from tests.support.texts import generate_text

pytestmark = pytest.mark.slow
LINK = {"tab": "causes", "causes_mode": "sentences"}


def format_spread(row, name):
    return f"{row[name]:.2f} ± {row[f'{name}_std']:.2f}"


def test_gpt2_examples_find_induction_head_and_open_in_attention_tab(open_app, gpt2_model):
    app_page = open_app(**LINK)
    expect(app_page["sentences-status"]).to_have_text("Sentences scored: 20")
    texts = app_page["sentences"].input_value().split("\n")
    expected = gpt2_model.score_heads(texts).set_index(["layer", "head"])
    spread = format_spread(expected.loc[5, 5], "induction")
    expect(app_page["sentences-summary"]).to_contain_text(f"L5 H5 scores highest, {spread}")

    app_page["sentences-score"].select_option("previous")
    expect(app_page["sentences-ranking"].locator("button").first).to_have_text("L4 H11")
    map_area = app_page["sentences-map"].locator(".nsewdrag")
    box = map_area.bounding_box()
    map_area.click(position={"x": box["width"] * 2.5 / 12, "y": box["height"] * 3.5 / 12})
    row = expected.loc[3, 2]
    expect(app_page["sentences-spread"]).to_have_text(format_spread(row, "previous"))
    score = gpt2_model.trace(row.previous_example).heads().previous[3 * 12 + 2]
    example = app_page["sentences-example"].first
    expect(example.locator("bdi")).to_have_text(row.previous_example.split())
    expect(example.locator(".number")).to_have_text(f"{score:.2f}")

    example.click()
    app_page.wait_for_render(row.previous_example)
    expect(app_page["layer"]).to_have_value("3")
    expect(app_page["head"]).to_have_value("2")
    app_page.page.go_back()
    expect(app_page["sentences-spread"]).to_have_text(format_spread(row, "previous"))


def test_typed_text_stays_text_and_error_marks_result_stale(open_app, tmp_path):
    app_page = open_app(**LINK, model="english-tied", sentences_score="previous")
    text = "=1+1 <b>bold</b>"
    app_page["sentences"].fill(text)
    expect(app_page["sentences-example"].locator("bdi")).to_have_text(text.split())
    table = pd.read_csv(app_page.download_file("sentences-csv", tmp_path))
    assert set(table.previous_example) == {f"'{text}"}
    expected = gpt2viz.load("english-tied", "cpu").trace(text).heads()
    assert list(table.previous) == pytest.approx(list(expected.previous), abs=1e-5)

    app_page["sentences"].fill("fine\n" + "a " * 200)
    expect(app_page["sentences-message"]).to_contain_text("Line 2 has 200 tokens")
    expect(app_page["many-sentences"].locator(".stale")).to_be_visible()
    app_page["sentences"].fill("no repeats here")
    app_page["sentences-score"].select_option("induction")
    expect(app_page["sentences-summary"]).to_contain_text("None of these sentences")
    expect(app_page["many-sentences"].locator(".stale")).to_have_count(0)


def test_stopped_sweep_displays_partial_result_and_continues(open_app):
    app_page = open_app(**LINK, model="english-tied", sentences_score="previous")
    expect(app_page["sentences-csv"]).to_be_visible()
    held_routes = []
    app_page.page.route("**/head-scores", lambda route: held_routes.append(route), times=1)
    with app_page.page.expect_request("**/head-scores"):
        app_page["sentences"].fill("\n".join(generate_text(1, seed=seed) for seed in range(30)))
    app_page["sentences-stop"].click()
    expect(app_page["sentences-stop"]).to_have_text("Continue")
    # How far one request gets depends on the machine, so the response is made partial here.
    [route] = held_routes
    route.fulfill(json=route.fetch().json() | {"scored_count": 7})
    expect(app_page["sentences-status"]).to_have_text("7 of 30")
    expect(app_page["many-sentences"]).to_have_attribute("aria-busy", "false")
    app_page["sentences-stop"].click()
    expect(app_page["sentences-status"]).to_have_text("Sentences scored: 30")
