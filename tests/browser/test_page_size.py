"""What the page downloads."""

import re

import pytest
from playwright.sync_api import expect

from gpt2viz.views.plotly_bundle import convert_to_module, create_plotly_module, read_full_plotly

pytestmark = pytest.mark.slow

RANDOM_ID_PATTERN = re.compile(r' id="[^"]*"|url\([^)]*\)|(cb|trace)[0-9a-f]{6}')
FIGURE = {
    "data": [
        {"type": "heatmap", "z": [[0, 0.5], [None, 1]], "x": ["a", "b"], "texttemplate": "%{z:.2f}"},
        {"type": "bar", "x": ["a", "b"], "y": [1, 2], "text": ["1", "2"], "error_y": {"array": [0.1, 0.2]}},
        {"type": "scatter", "x": ["a", "b"], "y": [2, 1], "fill": "tozeroy", "yaxis": "y2"},
    ],
    "layout": {
        "title": {"text": "Title"},
        "yaxis2": {"overlaying": "y", "side": "right", "type": "log"},
        "shapes": [{"type": "rect", "x0": 0, "x1": 1, "y0": 0, "y1": 1}],
        "annotations": [{"x": 1, "y": 1, "text": "Note"}],
    },
}
RENDER_SCRIPT = """async ([code, figure]) => {
  const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  const { default: Plotly } = await import(url);
  return decodeURIComponent(await Plotly.toImage(figure, { format: "svg" }));
}"""
TRANSFERRED_BYTES_SCRIPT = """["navigation", "resource"]
  .flatMap((type) => performance.getEntriesByType(type))
  .reduce((total, entry) => total + entry.transferSize, 0)"""


def test_reduced_plotly_draws_same_svg_as_full_plotly(open_page):
    images = []
    for code in (create_plotly_module(), convert_to_module(read_full_plotly())):
        page = open_page("about:blank").page
        svg = page.evaluate(RENDER_SCRIPT, [code, FIGURE])
        images.append(RANDOM_ID_PATTERN.sub("", svg))
        assert page.evaluate("window.Plotly") is None
    assert images[0] == images[1]
    assert all(text in images[0] for text in ("heatmap-label", "bartext", "scatterlayer", "Note", "yerror"))


def test_first_visit_is_under_950_kilobytes_and_omits_other_tabs(open_app):
    app_page = open_app()
    app_page.wait_until_idle()
    assert 500_000 < app_page.page.evaluate(TRANSFERRED_BYTES_SCRIPT) < 950_000
    tab_file_pattern = re.compile(r"/(styles|strings)/(model|causes|tying|compare|learn)\.\w+$")
    assert list(filter(tab_file_pattern.search, app_page.request_urls)) == []
    app_page["tab-compare"].click()
    expect(app_page.page.locator('link[href$="/styles/compare.css"]')).to_have_count(1)


def test_tab_without_text_input_hides_its_error_and_requests_no_outline(open_app):
    app_page = open_app()
    alert = app_page["message"].get_by_role("alert").filter(visible=True)
    app_page["text"].fill("")
    expect(alert).to_contain_text("Type a sentence")
    app_page["tab-compare"].click()
    expect(app_page["sense-map"]).to_be_visible()
    expect(alert).to_have_count(0)
    assert app_page.count_requests("outline") == 0
    app_page["tab-attention"].click()
    expect(alert).to_contain_text("Type a sentence")
