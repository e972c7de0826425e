"""The figure of an ablation or patching table."""

import math

import pytest

import gpt2viz
from gpt2viz import InputError


def test_ablation_figure_has_one_bar_a_row_and_scales_to_the_heads(tiny_model):
    table = tiny_model.trace("The cat sat", ablate=[(0, 1)]).measure_ablations(" on")
    table.loc[table.component == "mlp", "change"] = 50
    figure = gpt2viz.plot_causal_map(table)
    [trace] = figure.data
    assert trace.type == "bar"
    assert list(trace.marker.color) == table.change.tolist()
    assert [round(base + height / 2) for base, height in zip(trace.base, trace.y, strict=True)] == list(
        table.layer
    )
    assert trace.marker.cmax == -trace.marker.cmin == table[table.component == "head"].change.abs().max()
    assert figure.layout.xaxis.ticktext == ("H0", "H1", "H2", "MLP")
    assert "log P(␣on)" in figure.layout.title.text
    assert "switched off: L0 H1" in figure.layout.title.subtitle.text


def test_figure_escapes_tokens_and_leaves_filtered_rows_blank(tiny_model):
    table = tiny_model.patch_activations("<b>$x$", "<b>$x cat", " on", component="residual")
    figure = gpt2viz.plot_causal_map(table[table.layer == 1].sort_values("score"))
    assert figure.layout.xaxis.ticktext == ("&lt;", "b", "&gt;", "&#36;", "x", "&#36;")
    assert "<b>" not in figure.layout.title.subtitle.text
    values = figure.data[0].marker.color
    assert all(map(math.isnan, values[:6]))
    assert list(values[6:]) == table.score[6:].tolist()


def test_other_table_is_refused(tiny_model):
    with pytest.raises(InputError, match="measure_ablations or patch_activations"):
        gpt2viz.plot_causal_map(tiny_model.trace("The cat").heads())
