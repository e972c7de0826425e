"""Maps of signed values by layer.

Each cell is a bar, because plotly embeds a heatmap's cells as one small bitmap, which a saved SVG would blur.
"""

import math
import textwrap
from collections.abc import Sequence

lazy from pandas import DataFrame
lazy from plotly.graph_objects import Figure

from gpt2viz.errors import InputError
from gpt2viz.plotting.axes import FigureSpec, escape_label, escape_text

SIGNED_COLOR_SCALE = [[0, "#b84a00"], [0.5, "#f4f5f9"], [1, "#1c37a0"]]
CELL_SIZE = 0.94  # in axis units; the remainder is the gap between cells
MLP_GAP = 0.35
MAX_ANNOTATED_COLUMNS = 20
MIN_SCALE_MAXIMUM = 0.1  # a map of negligible values must look pale
SUBTITLE_WIDTH = 110  # characters
SUBTITLE_LINE_COUNT = 3


def create_map_frame(layer_count: int, column_labels: Sequence[str], has_mlp_column: bool) -> FigureSpec:
    """Return the figure without its values. The cells are in row-major order, with layer 0 at the top."""
    centers: list[float] = list(range(len(column_labels)))
    if has_mlp_column:
        centers[-1] += MLP_GAP
    trace = {
        "type": "bar",
        "x": centers * layer_count,
        "base": [layer - CELL_SIZE / 2 for layer in range(layer_count) for _ in centers],
        "y": [CELL_SIZE] * (layer_count * len(centers)),
        "width": CELL_SIZE,
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "hoverinfo": "text",
    }
    axis = {"showgrid": False, "zeroline": False, "fixedrange": True, "ticks": ""}
    x_axis = {"tickvals": centers, "ticktext": list(map(escape_label, column_labels))}
    y_axis = {"tickvals": list(range(layer_count)), "ticktext": [f"L{layer}" for layer in range(layer_count)]}
    layout = {
        "barmode": "overlay",
        "hovermode": "closest",
        "xaxis": axis | x_axis | {"range": [-0.5, centers[-1] + 0.5]},
        "yaxis": axis | y_axis | {"range": [layer_count - 0.5, -0.5]},
    }
    return {"data": [trace], "layout": layout}


def list_head_labels(head_count: int, has_mlp_column: bool) -> list[str]:
    return [f"H{head}" for head in range(head_count)] + ["MLP"] * has_mlp_column


def plot_causal_map(table: DataFrame) -> Figure:
    """Draw the result of `Trace.measure_ablations` or `Model.patch_activations` as a plotly figure.

    Rows that `table` lacks stay blank. In an ablation map, the color scale spans the heads' values, which
    an MLP's may exceed. Raises `InputError` for a table without those methods' columns.
    """
    names = set(table.columns) if isinstance(table, DataFrame) else set()
    value_name = "change" if "change" in names else "score"
    column_name = "head" if "head" in names else "position"
    if not names >= {"layer", column_name, value_name} or table.empty:
        raise InputError("table must be a non-empty result of measure_ablations or patch_activations.")
    is_mlp = table[column_name].isna()
    has_mlp_column = bool(is_mlp.any())
    column_count = int(table[column_name].fillna(-1).max()) + 1
    labels = list_head_labels(column_count, has_mlp_column)
    if column_name == "position":
        labels = table.attrs.get("tokens") or [str(position) for position in range(column_count)]
    layer_count = int(table["layer"].max()) + 1
    cells = zip(table["layer"], table[column_name].fillna(column_count), strict=True)
    values_by_cell = dict(zip(cells, table[value_name], strict=True))
    values = [
        values_by_cell.get((layer, column), math.nan)
        for layer in range(layer_count)
        for column in range(len(labels))
    ]
    scaled_values = table[value_name] if is_mlp.all() else table[value_name][~is_mlp]
    maximum = max(float(scaled_values.abs().max()), MIN_SCALE_MAXIMUM)

    spec = create_map_frame(layer_count, labels, has_mlp_column)
    trace = spec["data"][0]
    trace["y"] = [None if math.isnan(value) else CELL_SIZE for value in values]
    trace["marker"] = {
        "color": values,
        "colorscale": SIGNED_COLOR_SCALE,
        "cmin": -maximum,
        "cmax": maximum,
        "line": {"width": 0},
        "colorbar": {"title": value_name, "thickness": 12, "outlinewidth": 0},
    }
    trace["hovertext"] = [
        f"L{index // len(labels)} {escape_label(labels[index % len(labels)])}: {value:+.4f}"
        for index, value in enumerate(values)
    ]
    if len(labels) <= MAX_ANNOTATED_COLUMNS:
        trace["text"] = [f"{value:.2f}" if abs(value) >= 0.005 else "" for value in values]
    subtitle_lines = textwrap.wrap(
        table.attrs.get("subtitle", ""), SUBTITLE_WIDTH, max_lines=SUBTITLE_LINE_COUNT, placeholder=" …"
    )
    return Figure(spec).update_layout(
        title={"text": escape_text(table.attrs.get("title", "")), "font_size": 15, "x": 0.02, "y": 0.96},
        title_subtitle={"text": "<br>".join(map(escape_text, subtitle_lines)), "font_size": 12},
        xaxis={"title": column_name.capitalize(), "automargin": True},
        yaxis_title="Layer",
        template="plotly_white",
        width=860,
        height=max(360, 240 + 26 * layer_count),
    )
