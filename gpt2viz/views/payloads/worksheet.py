"""The worksheet's payload."""

from dataclasses import replace
from typing import TypedDict

from torch import Tensor

from gpt2viz.analysis.attention_matrix import Measure
from gpt2viz.analysis.worksheet import Worksheet, compute_worksheet
from gpt2viz.plotting.axes import FigureSpec
from gpt2viz.plotting.charts import create_vector_strip
from gpt2viz.tracing.replay import record_worksheet_activations
from gpt2viz.views.context import ViewContext
from gpt2viz.views.serialization import JsonVector, to_json_list

MAX_LISTED_KEYS = 24
LISTED_MASKED_KEYS = 2
PREVIEW_LENGTH = 4  # leading elements of a vector that are printed


class DerivationPayload(TypedDict):
    """The steps from the token's softmax row to the weight table's row. The last column is the table's."""

    labels: list[str]  # of the listed key positions
    columns: dict[str, JsonVector]  # "sum", then "drop", "value-norm" and "mean" where they apply
    query_token_count: int


class WorksheetPayload(TypedDict):
    token: str
    position: int
    head_width: int
    scale: float
    positions: list[int]  # of the listed keys
    labels: list[str]
    omitted_count: int
    steps: dict[str, JsonVector]
    previews: dict[str, JsonVector]
    strips: dict[str, FigureSpec]
    derivation: DerivationPayload | None  # None for rollout, which no single head determines


def build_worksheet_payload(context: ViewContext) -> WorksheetPayload | None:
    """Return None if the view shows a mean of heads or layers."""
    layer, head = context.state.layer, context.state.head
    if layer is None or head is None:
        return None
    run, position = context.base_run, context.query_token_index
    sheet = compute_worksheet(run, record_worksheet_activations(run, position), position, layer, head)
    keys = _select_keys(sheet)
    labels = [sheet.tokens[key] for key in keys]
    steps = {"dots": sheet.dots, "scaled": sheet.scaled, "masked": sheet.masked, "weights": sheet.weights}
    vectors = {"query": sheet.query, "output": sheet.output, "projected": sheet.projected}
    matrices = {"keys": sheet.keys, "values": sheet.values, "weighted": sheet.weighted}
    head_labels = [f"L{layer} H{index}" for index in range(len(sheet.heads))]
    return {
        "token": sheet.tokens[position],
        "position": position,
        "head_width": len(sheet.query),
        "scale": sheet.scale,
        "positions": keys,
        "labels": labels,
        "omitted_count": len(sheet.tokens) - len(keys),
        "derivation": _build_derivation(context) if context.state.measure != "rollout" else None,
        "steps": {name: to_json_list(values[keys]) for name, values in steps.items()},
        "previews": {name: to_json_list(vector[:PREVIEW_LENGTH]) for name, vector in vectors.items()},
        "strips": {
            **{name: create_vector_strip(vector) for name, vector in vectors.items()},
            **{name: create_vector_strip(matrix[keys], labels) for name, matrix in matrices.items()},
            "heads": create_vector_strip(sheet.heads, head_labels),
        },
    }


def _build_derivation(context: ViewContext) -> DerivationPayload:
    state, matrix = context.state, context.matrix
    token_row = range(context.query_token_index, context.query_token_index + 1)
    key_positions = matrix.keys.positions

    def compute_token_column(drop_first: bool, measure: Measure) -> Tensor:
        token_matrix = replace(matrix, level="token", drop_first=drop_first, measure=measure)
        values = token_matrix.compute_values(state.layer, state.head, token_row)[0]
        keys = replace(matrix.keys, drop_first=drop_first)
        return keys.merge_tokens(values, keys.positions, dim=0)[-len(key_positions) :]

    columns = {"sum": compute_token_column(False, "weight")}
    if state.drop:
        columns["drop"] = compute_token_column(True, "weight")
    if state.measure == "value-norm":
        columns["value-norm"] = compute_token_column(state.drop, "value-norm")
    table_row = matrix.compute_values(state.layer, state.head, range(context.query, context.query + 1))[0]
    query_token_count = len(matrix.queries.get_token_range(context.query))
    if query_token_count > 1:
        columns["mean"] = table_row
    unmasked_row = (
        table_row[: key_positions.index(context.query) + 1] if matrix.weights.is_causal else table_row
    )
    indices = unmasked_row.argsort(descending=True)[:MAX_LISTED_KEYS].sort().values
    return {
        "labels": [matrix.keys.labels[key_positions[index]] for index in indices.tolist()],
        "columns": {name: to_json_list(values[indices]) for name, values in columns.items()},
        "query_token_count": query_token_count,
    }


def _select_keys(sheet: Worksheet) -> list[int]:
    """Return every key of a short text, or else those with the top weights and the first masked ones."""
    keys = list(range(len(sheet.tokens)))
    if len(keys) <= MAX_LISTED_KEYS:
        return keys
    is_masked = sheet.masked.isinf().tolist()
    ranked_keys = [key for key in sheet.weights.argsort(descending=True).tolist() if not is_masked[key]]
    masked_keys = [key for key in keys if is_masked[key]]
    return sorted(ranked_keys[: MAX_LISTED_KEYS - LISTED_MASKED_KEYS] + masked_keys[:LISTED_MASKED_KEYS])
