"""Saved figures and CSV files."""

import csv
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.support.texts import generate_text

SVG_NAMESPACES = {"": "http://www.w3.org/2000/svg"}


def download_svg(app_page, figure_name, output_directory):
    path = app_page.download_file(f"save-{figure_name}-svg", output_directory)
    return path, ElementTree.parse(path).getroot()


def find_texts(svg, path):
    return [element.text for element in svg.findall(path, SVG_NAMESPACES)]


def test_csv_is_named_for_its_view_and_is_safe_in_spreadsheet(open_app, tmp_path):
    app_page = open_app(
        text="=1+1 @x -2 간다 +3", query=3, layer=2, head=5, measure="value-norm", open="more"
    )
    path = app_page.download_file("save-csv", tmp_path)
    assert path.name == "weights-3-간다-L2-H5.csv"
    with path.open(encoding="utf-8") as csv_file:
        assert csv_file.read(1) == "\ufeff"
        rows = list(csv.DictReader(csv_file))
    assert [row["token"] for row in rows] == ["'=1+1", "'@x", "'-2", "간다", "'+3"]
    assert [bool(row["value-norm"]) for row in rows] == [True, True, True, True, False]


@pytest.mark.slow
def test_saved_figures_keep_text_verbatim(open_app, tmp_path):
    app_page = open_app(open="more")
    for text in (
        "x<b>y </s> &lt; <img src=x>",
        "{{a}} ${b} `c` %{z}",
        "pay $5 or $6",
        "3 1 20 1e5 2027-01-04",
        "고양이 🐈 좋아",
        "go go go go",
        "a",
    ):
        app_page.enter_text(text)
        words = text.split()
        _, sentence = download_svg(app_page, "sentence", tmp_path)
        assert find_texts(sentence, ".//text[@class='word']") == words
        expected_weights = app_page["sentence"].locator(".weight-labels text").all_text_contents()
        assert find_texts(sentence, ".//g[@class='weight-labels']/text") == expected_weights
        _, heatmap = download_svg(app_page, "heatmap", tmp_path)
        assert all(find_texts(heatmap, ".//text").count(word) >= 2 for word in words)
    for figure_name in ("sentence", "heatmap"):
        with Image.open(app_page.download_file(f"save-{figure_name}-png", tmp_path)) as image:
            assert image.format == "PNG"
            assert (28, 55, 160, 255) in image.get_flattened_data()  # The color of a weight of 1.


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="rsvg-convert is required")
def test_saved_heatmap_has_complete_title_and_sharp_cells(open_app, tmp_path):
    text = generate_text(8)
    app_page = open_app(text=text, layer=5, head=1, ablate="0.2", drop=1, zoom=12, open="more")
    path, svg = download_svg(app_page, "heatmap", tmp_path)
    count = len(text.split())
    assert svg.findtext("title", namespaces=SVG_NAMESPACES).split(" · ") == [
        "GPT-2",
        "L5 H1",
        "causal self-attention",
        "raw weights",
        "first token left out",
        "switched off: L0 H2",
        f"positions {count - 12}–{count - 1} of {count}",
    ]
    assert "Hatched cells are masked" in " ".join(find_texts(svg, "text"))

    subprocess.run(["rsvg-convert", "--output", tmp_path / "heatmap.png", path], check=True)
    cell = svg.find(".//g[@class='cells']/rect", SVG_NAMESPACES)
    color = tuple(map(int, cell.get("fill").removeprefix("rgb(").removesuffix(")").split(",")))
    with Image.open(tmp_path / "heatmap.png") as image:
        pixel_count = image.convert("RGB").get_flattened_data().count(color)
    assert pixel_count > 0.8 * float(cell.get("width")) * float(cell.get("height"))
