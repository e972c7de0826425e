"""Payloads for the selected position: its row of weights or, with `state.reverse`, its column."""

import torch
from torch import Tensor
lazy import pandas as pd

from gpt2viz.analysis.weight_table import create_weight_table, format_csv
from gpt2viz.plotting.heatmap import compute_heatmap_values
from gpt2viz.views.context import ViewContext

MAX_OVERLAY_HEADS = 3


def build_vectors_payload(context: ViewContext) -> Tensor:
    """Return (head, position) for the selected head, then those of `state.overlay`. Masked values are NaN."""
    state = context.state
    heads = [(state.layer, state.head), *state.overlay[:MAX_OVERLAY_HEADS]]
    return torch.stack([_compute_vector(context, layer, head) for layer, head in heads])


def build_csv_payload(context: ViewContext) -> str:
    """The value column is named after the measure, and a masked cell is empty."""
    state, matrix = context.state, context.matrix
    values = _compute_vector(context, state.layer, state.head).numpy()
    if state.reverse:
        positions = matrix.queries.positions
        labels = matrix.queries.labels[positions.start :]
        table = pd.DataFrame({"position": positions, "token": labels, "weight": values})
    else:
        table = create_weight_table(matrix, context.query, state.layer, state.head).assign(weight=values)
    return format_csv(table.rename(columns={"weight": state.measure}), for_spreadsheet=True)


def _compute_vector(context: ViewContext, layer: int | None, head: int | None) -> Tensor:
    matrix = context.matrix
    if not context.state.reverse:
        return compute_heatmap_values(matrix, layer, head, range(context.query, context.query + 1))[0]
    key_positions = matrix.keys.positions
    key = context.state.toward if matrix.attention_type == "cross" else context.query
    column = key_positions.index(key) if key is not None and key in key_positions else 0
    return compute_heatmap_values(matrix, layer, head, matrix.queries.positions)[:, column]
