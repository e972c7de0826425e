"""The token-weight table: one query's weight on each key."""

import re

import numpy as np
lazy import pandas as pd

from gpt2viz.analysis.attention_matrix import AttentionMatrix
from gpt2viz.analysis.axis import Query

# Each note describes positions or duplicates, never grammar. Its index is its bit in the page's payload.
RELATION_NOTES = (
    "itself",
    "the previous {level}",
    "an earlier copy",
    "follows an earlier copy",
    "the first token",
    "later, so masked",
)
_FORMULA_PATTERN = re.compile(r"^(?=[=+\-@\t\r])")
_NUMBER_OR_DATE_PATTERN = re.compile(r"^(?=[$(.]?\d[\d.,:/%eE+)-]*$)")


def compute_relations(matrix: AttentionMatrix, rows: range) -> np.ndarray:
    """Return a boolean array (note, query, key) that says which of `RELATION_NOTES` apply."""
    key_positions = matrix.keys.positions
    query = np.arange(rows.start, rows.stop)[:, None]
    key = np.arange(key_positions.start, key_positions.stop)
    relations = np.zeros((len(RELATION_NOTES), len(rows), len(key_positions)), dtype=bool)
    is_self, is_previous, is_duplicate, follows_duplicate, is_first, is_masked = relations
    is_first[:, 0] = not matrix.drop_first
    is_masked[:] = matrix.create_mask(rows).numpy()
    if matrix.attention_type != "cross":
        first_positions: dict[object, int] = {}
        identities = enumerate(matrix.keys.identities)
        group = np.array(
            [first_positions.setdefault(identity, position) for position, identity in identities]
        )
        is_self[:] = key == query
        is_previous[:] = key == query - 1
        is_duplicate[:] = (group[key] == group[query]) & (key < query)
        follows_duplicate[:] = (group[key - 1] == group[query]) & (key > 0) & (key <= query)
    return relations


def create_weight_table(
    matrix: AttentionMatrix, query: Query | None, layer: int | None, head: int | None
) -> pd.DataFrame:
    position = matrix.queries.resolve_position(query)
    row = range(position, position + 1)
    notes = np.array([note.format(level=matrix.level) for note in RELATION_NOTES])
    return pd.DataFrame(
        {
            "position": matrix.keys.positions,
            "token": matrix.keys.labels[matrix.keys.positions.start :],
            "weight": matrix.compute_values(layer, head, row)[0].numpy(),
            "note": ["; ".join(notes[applies]) for applies in compute_relations(matrix, row)[:, 0].T],
        }
    )


def format_csv(table: pd.DataFrame, for_spreadsheet: bool = False) -> str:
    """Prefix an apostrophe to each text cell that a spreadsheet would evaluate as a formula.

    `for_spreadsheet` also escapes numbers and dates, and adds the BOM that Excel needs to decode Hangul.
    """
    text_columns: pd.DataFrame = table.select_dtypes("str").replace(_FORMULA_PATTERN, "'", regex=True)
    if for_spreadsheet:
        text_columns = text_columns.replace(_NUMBER_OR_DATE_PATTERN, "'", regex=True)
    csv_text = table.assign(**text_columns).to_csv(index=False, lineterminator="\n")
    return "\ufeff" + csv_text if for_spreadsheet else csv_text
