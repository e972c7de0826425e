"""The plotly heatmap figure."""

import math

from pytest import approx

MARKUP_TEXT = "go go <b>$1$ %{z}"


def test_heatmap_matches_table_and_uses_nan_for_masked_cells(tiny_model):
    trace = tiny_model.trace(MARKUP_TEXT)
    cells = trace.heatmap(1, 2).data[0].z
    assert list(cells[3]) == approx(list(trace.table(3, 1, 2).weight))
    assert math.isnan(cells[0][1])


def test_heatmap_escapes_markup_in_labels(tiny_model):
    figure = tiny_model.trace(MARKUP_TEXT).heatmap(1, 2)
    assert list(figure.layout.xaxis.labelalias.values()) == ["go", "go", "&lt;b&gt;&#36;1&#36;", "&#37;{z}"]
