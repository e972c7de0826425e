"""Find a table's header and data rows, and extract its text columns."""

from collections.abc import Sequence

from gpt2viz.errors import InputError
from gpt2viz.training.delimited_text import Row, parse_rows
from gpt2viz.training.row_types import (
    classify_first_row,
    classify_second_row,
    classify_totals_row,
    has_words,
    is_common_name,
    is_name_row,
)

MAX_ROWS_PER_DISTINCT_VALUE = 50  # a column with more repetition than this holds labels
MAX_TITLE_ROWS = 10


def is_table_filename(filename: str) -> bool:
    return filename.lower().endswith((".csv", ".tsv"))


def read_text_columns(text: str, filename: str, columns: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """Return `columns`, by default those that hold text, and each row's non-empty cells in them."""
    header, rows = _parse_table(text, filename, columns)
    column_list = ", ".join(header)
    if unknown_columns := [column for column in columns if column not in header]:
        raise InputError(f"{filename} has no column {unknown_columns[0]!r}; its columns are {column_list}.")
    indices = [header.index(column) for column in columns] or [
        index for index in range(len(header)) if _is_text_column([row[index] for row in rows if row[index]])
    ]
    if rows and not indices:
        message = f"No column of {filename} holds text; its columns are {column_list}."
        raise InputError(message, "corpus_no_text", columns=column_list)
    selected_rows = ([row[index] for index in indices if row[index]] for row in rows)
    return [header[index] for index in indices], [cells for cells in selected_rows if cells]


def _parse_table(text: str, filename: str, columns: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """Return the column names, and the data rows padded to their count. Without a header, they are 1, 2, …"""
    rows, comment_cells = parse_rows(text, filename)
    if not rows:
        return [], []
    is_header_comment = len(comment_cells) == len(rows[0].cells) and is_name_row(comment_cells)
    if is_header_comment and not is_name_row(rows[0].cells):  # as NumPy writes it
        rows.insert(0, Row(rows[0].line_number - 1, comment_cells))
    rows = _skip_title_rows(rows)
    rows = [_pad_row(row, len(rows[0].cells), filename) for row in rows]
    rows = [rows[0], *_remove_totals_rows(rows[1:], filename)]
    header = rows[0].cells
    is_named = any(column in header and has_words(column) for column in columns)
    row_type = "metadata" if is_named else classify_first_row(header, [row.cells for row in rows[1:]])
    if row_type == "ambiguous":
        value = ", ".join(filter(None, header))
        raise InputError(
            f"{filename}, line {rows[0].line_number}: {value!r} could be data or the header. If it is data, "
            "add a header row above it; otherwise shorten each of its cells to one word.",
            "corpus_ambiguous_header",
            line=rows[0].line_number,
            value=value,
        )
    if row_type == "data":
        return [str(number) for number in range(1, len(header) + 1)], [row.cells for row in rows]
    rows = [row for row in rows if row.cells != header]  # concatenated files repeat their header
    if len(rows) > 1:
        row_type = classify_second_row(header, rows[0].cells, [row.cells for row in rows[1:]])
        if row_type == "ambiguous":
            raise _create_ambiguous_row_error(rows[0], filename, "a second header row")
        if row_type == "metadata":
            # The row with more distinct cells has the names. The other has groups, units or translations.
            names, fallbacks = sorted([header, rows.pop(0).cells], key=lambda cells: -len(set(cells) - {""}))
            header = [name or fallback for name, fallback in zip(names, fallbacks, strict=True)]
    return header, [row.cells for row in rows]


def _skip_title_rows(rows: list[Row]) -> list[Row]:
    """A title has one cell, and is above the header of a table with several columns."""
    has_several_cells = [any(row.cells[1:]) for row in rows]
    if 2 * sum(has_several_cells) <= len(rows):
        return rows
    index = has_several_cells.index(True)
    # A spreadsheet pads a title with delimiters. An unpadded cell may be a header above unquoted text.
    is_padded_title = len(rows[0].cells) > 1 and not is_common_name(rows[0].cells[0])
    is_header = is_padded_title or is_name_row(rows[index].cells)
    return rows[index:] if index <= MAX_TITLE_ROWS and is_header else rows


def _pad_row(row: Row, column_count: int, filename: str) -> Row:
    if any(row.cells[column_count:]):
        raise InputError(
            f"{filename}, line {row.line_number}: {len(row.cells)} cells, but the header has {column_count}. "
            "Quote a cell that contains the delimiter.",
            "corpus_cell_count",
            line=row.line_number,
            count=len(row.cells),
            limit=column_count,
        )
    return Row(row.line_number, (row.cells + [""] * column_count)[:column_count])


def _remove_totals_rows(rows: list[Row], filename: str) -> list[Row]:
    """A lone label between data rows is data. One at the end could be either."""
    rows = [row for row in rows if classify_totals_row(row.cells) != "metadata"]
    if rows and classify_totals_row(rows[-1].cells) == "ambiguous":
        raise _create_ambiguous_row_error(rows[-1], filename, "a totals row")
    return rows


def _create_ambiguous_row_error(row: Row, filename: str, description: str) -> InputError:
    value = ", ".join(filter(None, row.cells))
    return InputError(
        f"{filename}, line {row.line_number}: {value!r} could be data or {description}. "
        "If it is data, move it between two other data rows; otherwise delete it.",
        "corpus_ambiguous_row",
        line=row.line_number,
        value=value,
    )


def _is_text_column(cells: list[str]) -> bool:
    """Numbers and dates have no words, and a label column repeats a few values."""
    text_count = sum(map(has_words, cells))
    return 2 * text_count > len(cells) and MAX_ROWS_PER_DISTINCT_VALUE * len(set(cells)) > len(cells)
