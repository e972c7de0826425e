"""Links in the format of version 0.1.0, with the values that it displayed.

Users have stored such links, so do not edit the fragments or the numbers.
"""

import re
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

import gpt2viz
from tests.support.markdown import read_documented_link_keys

RELEASED_FRAGMENTS = {
    "ablation": (
        "text=When+Mary+and+John+went+to+the+store%2C+John+gave+a+drink+to"
        "&model=openai-community%2Fgpt2&layer=9&head=9&level=token&query=13&tying=untied&untied=copy"
        "&open=worksheet&ablate=10.7&sort=effect&versus=1757"
    ),
    "sampling": (
        "text=The+cat+sat+on&model=openai-community%2Fgpt2&layer=4&head=mean&level=token&query=4"
        "&open=more%2Clens&bos=1&drop=1&append=262&zoom=12&measure=value-norm&sort=toward&toward=2"
        "&temperature=0.5&sample=1&top_k=20&top_p=0.9&seed=3"
    ),
    "encoder-decoder": (
        "text=4+January+2027&model=dates&layer=0&head=1&level=token&query=4&target=2027-01&kind=decoder"
        "&tab=learn&lesson=2&lang=ko"
    ),
    "experiments": (
        "text=When+Mary+and+John+went+to+the+store%2C+John+gave+a+drink+to"
        "&model=openai-community%2Fgpt2&layer=0&head=0&level=word&sort=effect&token=1757&versus=5335"
        "&tab=compare&a=the+bank+gave+a+loan&b=a+river+bank+is+muddy&c=my+old+savings+bank+closed"
        "&qa=1&qb=2&qc=3&experiment=twins&pair=korean&scale=0.1&swap=fresh"
    ),
}


def test_released_link_keys_remain_documented():
    released_keys = {key for fragment in RELEASED_FRAGMENTS.values() for key in parse_qs(fragment)}
    assert released_keys <= read_documented_link_keys()


def test_ablation_link_restores_predictions_and_worksheet(open_page, server):
    app_page = open_page(f"{server.url}#{RELEASED_FRAGMENTS['ablation']}")
    expect(app_page["predictions"].locator('.active[data-head="copy"] tr').first).to_have_text("␣Mary67.6%")
    expect(app_page["worksheet-table"]).to_contain_text("0.3625")
    expect(app_page["message"]).to_have_count(0)


@pytest.mark.slow
def test_sampling_link_restores_measure_sorting_and_temperature(open_page, server):
    app_page = open_page(f"{server.url}#{RELEASED_FRAGMENTS['sampling']}")
    app_page.expect_weight_rows(
        [("The", "1.389"), ("␣cat", "3.245"), ("␣sat", "4.907"), ("␣on", "3.231"), ("␣the", "–")]
    )
    expect(app_page.get_prediction_rows().first).to_have_text("␣floor32.9%")
    expect(app_page["heads"].locator("button").first).to_have_text("L11 H0 46.38")
    expect(app_page["message"]).to_have_count(0)
    app_page["temperature"].fill("1")  # Version 0.1.0 displayed the lens at temperature 1.
    expect(app_page["lens-table"].locator("tr").last).to_have_text("11␣the41.9%")


@pytest.mark.slow
def test_sampling_link_restores_sampling_options_and_zoom(open_page, server):
    app_page = open_page(f"{server.url}#{RELEASED_FRAGMENTS['sampling']}")
    app_page["continue"].click()
    expected_ids = [262, 4314, 290, 3114, 379, 607, 4870, 13, 366, 1026, 338, 407, 534, 3797, 553, 339]
    expect(app_page.page).to_have_url(re.compile("append=" + "%2C".join(map(str, expected_ids))))
    expect(app_page["zoom"]).to_have_value("12")


@pytest.mark.slow
def test_encoder_decoder_link_restores_language_lesson_and_attention_type(open_page, server):
    app_page = open_page(f"{server.url}#{RELEASED_FRAGMENTS['encoder-decoder']}")
    expect(app_page["tab-learn"]).to_have_text("배우기")
    expect(app_page["qkv-weights"].locator("tr").first.locator("td")).to_have_text(
        ["0.3017", "0.3098", "0.3884"]
    )

    app_page["tab-attention"].click()
    # The shipped date model has other weights than in 0.1.0, so only the selection is as it was.
    trace = gpt2viz.load("dates", "cpu").trace("4 January 2027", target="2027-01", kind="decoder")
    assert trace.tokens == ["<s>", *"2027-01"]
    app_page.expect_weight_table(trace.table(4, layer=0, head=1, level="token"))
    expect(app_page["message"]).to_have_count(0)


@pytest.mark.slow
def test_experiments_link_restores_comparison_tying_options_and_effect_tokens(open_page, server):
    app_page = open_page(f"{server.url}#{RELEASED_FRAGMENTS['experiments']}")
    cosine_cells = app_page["cosine-table"].locator("tbody td:not(:first-child)")
    expect(cosine_cells).to_have_text(["0.408", "0.928", "0.706", "0.957"])

    app_page["tab-tying"].click()
    expect(app_page["best-tied"]).to_have_text("4.324")
    expect(app_page["best-untied"]).to_have_text("4.413")
    app_page.select_segment("experiment", "untrained")
    expect(app_page["loss-tied"]).to_have_text("15.42")
    app_page.select_segment("experiment", "pretrained")
    expect(app_page["kl"]).to_have_text(re.compile(r"^13\.248\d$"))  # The last digit depends on the CPU.

    app_page["tab-attention"].click()
    expect(app_page["heads"].locator("button").first).to_have_text("L10 H7 +1.03")
    expect(app_page["message"]).to_have_count(0)
