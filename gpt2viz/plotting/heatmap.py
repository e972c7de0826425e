"""The attention heatmap."""

import math

from torch import Tensor
lazy from plotly.graph_objects import Figure

from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.checkpoints.presets import describe_model
from gpt2viz.plotting.axes import FigureSpec, create_labeled_axis, escape_text
from gpt2viz.tracing.interventions import get_ablated_heads

# White to #1c37a0, with the intensity weight ** 0.7, as in `static/utils/colors.js`.
WEIGHT_COLOR_SCALE = [
    [(step / 10) ** (1 / 0.7), f"rgb({255 - 22.7 * step:.0f},{255 - 20 * step},{255 - 9.5 * step:.0f})"]
    for step in range(11)
]
MAX_ANNOTATED_SIZE = 14  # rows or columns; the page decides by cell size instead


def create_heatmap_frame(matrix: AttentionMatrix, rows: range, columns: range) -> FigureSpec:
    """Return the figure without its values, which is the same for every head."""
    x, x_axis = create_labeled_axis(matrix.keys.labels[columns.start : columns.stop], columns)
    y, y_axis = create_labeled_axis(matrix.queries.labels[rows.start : rows.stop], rows, autorange="reversed")
    trace = {
        "type": "heatmap",
        "x": x,
        "y": y,
        "zmin": 0,
        "hoverongaps": False,
        "hovertemplate": "%{y} → %{x}<br>%{z:.6f}<extra></extra>",
        "colorbar": {"thickness": 10, "outlinewidth": 0, "xpad": 6, "ypad": 0},
    }
    return {"data": [trace], "layout": {"xaxis": x_axis, "yaxis": y_axis}}


def compute_heatmap_values(
    matrix: AttentionMatrix, layer: int | None, head: int | None, rows: range
) -> Tensor:
    """Masked cells are NaN, which plotly leaves blank."""
    return matrix.compute_values(layer, head, rows).masked_fill(matrix.create_mask(rows), math.nan)


def create_heatmap(matrix: AttentionMatrix, layer: int | None, head: int | None) -> Figure:
    rows = matrix.queries.positions
    values = compute_heatmap_values(matrix, layer, head, rows)
    spec = create_heatmap_frame(matrix, rows, matrix.keys.positions)
    maximum = float(values.nan_to_num().max()) if matrix.measure == "value-norm" else 1
    spec["data"][0] |= {"z": values.numpy(), "zmax": maximum, "colorscale": WEIGHT_COLOR_SCALE}
    if max(values.shape) <= MAX_ANNOTATED_SIZE:
        text = [["" if math.isnan(value) else f"{value:.2f}" for value in row] for row in values.tolist()]
        spec["data"][0] |= {"text": text, "texttemplate": "%{text}"}
    return Figure(spec).update_layout(
        title=_format_title(matrix, layer, head),
        title_subtitle_text=_format_subtitle(matrix),
        xaxis_title=f"Key: the {matrix.level} looked at",
        yaxis_title=f"Query: the {matrix.level} that looks",
        template="plotly_white",
        plot_bgcolor="#eceff3",
    )


def _format_subtitle(matrix: AttentionMatrix) -> str:
    """Name everything other than the layer and the head that determines the values."""
    model_title = escape_text(describe_model(matrix.run.runner.name)["title"])
    segments = [model_title, f"{matrix.attention_type} attention"]
    if ablated_heads := get_ablated_heads(matrix.run.activations.interventions):
        segments.append("switched off: " + ", ".join(f"L{layer} H{head}" for layer, head in ablated_heads))
    if matrix.weights.is_causal:
        segments.append("gray cells are masked")
    return " · ".join(segments)


def _format_title(matrix: AttentionMatrix, layer: int | None, head: int | None) -> str:
    title = "All layers" if layer is None else f"Layer {layer}"
    if matrix.measure != "rollout":
        title += ", mean of all heads" if head is None else f", head {head}"
    if matrix.measure != "weight":
        title += f" ({matrix.measure})"
    if matrix.drop_first:
        title += " (first token left out)"
    return title
