"""Small figures. The page adds titles and series names in the reader's language."""

from collections.abc import Mapping, Sequence

from torch import Tensor

from gpt2viz.plotting.axes import FigureSpec, create_labeled_axis

# The page's accent, then its second and third head colors. `static/components/chart.js` has the dark theme's.
SERIES_COLORS = "#2b52d4", "#b84a00", "#007a58"
DIVERGING_COLOR_SCALE = [[0, "#0060a0"], [0.5, "#f2f2f2"], [1, "#c24a00"]]


def create_vector_strip(
    vectors: Tensor, labels: Sequence[str] = (), limit: float | None = None
) -> FigureSpec:
    """Plot a vector, or each row of a matrix, as cells on a diverging scale from `-limit` to `limit`."""
    rows = vectors.float().reshape(-1, vectors.shape[-1])
    y, y_axis = create_labeled_axis(labels or [""] * len(rows), range(len(rows)), autorange="reversed")
    limit = limit or float(rows.abs().max()) or 1.0
    trace = {
        "type": "heatmap",
        "z": rows,
        "y": y,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": DIVERGING_COLOR_SCALE,
        "showscale": False,
        "hovertemplate": "%{y} [%{x}] = %{z:.4f}<extra></extra>",
    }
    layout = {"xaxis": {"visible": False}, "yaxis": y_axis | {"showticklabels": bool(labels)}}
    return {"data": [trace], "layout": layout}


def create_line_chart(
    x: Sequence[int],
    series: Mapping[str, Sequence[float]],
    is_logarithmic: bool = False,
    has_markers: bool = True,
) -> FigureSpec:
    """A series named `a` is solid. One named `a.b` is dotted, in the color of `a`."""
    base_names = list(dict.fromkeys(name.partition(".")[0] for name in series))
    traces = []
    for name, y in series.items():
        base_name, _, variant = name.partition(".")
        color = SERIES_COLORS[base_names.index(base_name)]
        traces.append(
            {
                "type": "scatter",
                "name": name,
                "x": list(x),
                "y": list(y),
                "mode": "lines+markers" if has_markers and not variant else "lines",
                "line": {
                    "color": color,
                    "dash": "dot" if variant else "solid",
                    "width": 2 if variant else 2.5,
                },
                "hovertemplate": "%{y:.4g}",
            }
        )
    figure: FigureSpec = {"data": traces, "layout": {"hovermode": "x unified"}}
    if is_logarithmic:
        figure["layout"]["xaxis"] = {"type": "log", "tickvals": list(x)}
        figure["layout"]["yaxis"] = {"type": "log", "exponentformat": "power"}
    return figure


def create_bar_chart(labels: Sequence[str], series: Mapping[str, Sequence[float]]) -> FigureSpec:
    x, x_axis = create_labeled_axis(labels, range(len(labels)))
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": x,
            "y": list(y),
            "marker": {"color": color},
            "hovertemplate": "%{x}: %{y:.4g}",
        }
        for color, (name, y) in zip(SERIES_COLORS, series.items(), strict=False)
    ]
    return {"data": traces, "layout": {"xaxis": x_axis}}


def create_logit_histogram(logits: Tensor, marked_id: int, series_index: int) -> FigureSpec:
    """Plot a histogram of `logits`, with a vertical line at the logit of `marked_id`."""
    counts, edges = logits.histogram(bins=60)
    bin_centers = (edges[1:] + edges[:-1]) / 2
    histogram = {
        "type": "bar",
        "name": "all",
        "x": bin_centers.tolist(),
        "y": counts.tolist(),
        "marker": {"color": "#8a94a6"},
    }
    marker_line = {
        "type": "scatter",
        "name": "self",
        "x": [float(logits[marked_id])] * 2,
        "y": [0, float(counts.max())],
        "mode": "lines",
        "line": {"color": SERIES_COLORS[series_index], "width": 3},
    }
    return {"data": [histogram, marker_line], "layout": {"bargap": 0, "hovermode": "x"}}
