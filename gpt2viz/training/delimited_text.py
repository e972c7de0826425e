"""Split CSV or TSV text into rows of cells."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from gpt2viz.errors import InputError

DELIMITERS = ",;\t"
SAMPLE_LINE_COUNT = 200
# Blank lines, `#` comments, Excel's `sep=` hint and a Markdown fence. A bare `#` cell is a column name.
_PREAMBLE_PATTERN = re.compile(r'(?:(?:"?#(?!"? *[,;\t]).*|sep=.|```.*|[ \t,;]*)\n)*')


class Row(NamedTuple):
    line_number: int
    cells: list[str]


def parse_rows(text: str, filename: str) -> tuple[list[Row], list[str]]:
    """Return the non-empty rows below the preamble, and the cells of the preamble's last comment."""
    if text.startswith("```"):
        text = text.rstrip().removesuffix("```")
    body = _PREAMBLE_PATTERN.sub("", text, count=1)
    preamble = text.removesuffix(body)
    delimiter = _detect_delimiter(body, is_tsv=filename.lower().endswith(".tsv"))
    is_quoted = delimiter != "\t" or _has_quoted_cells(body)
    reader = csv.reader(
        io.StringIO(body),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    rows = []
    line_number = first_line_number = preamble.count("\n") + 1
    try:
        for cells in reader:
            rows.append(Row(line_number, [cell.strip() for cell in cells]))
            line_number = first_line_number + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{filename}, line {line_number}: {error}. A quoted cell must end at its closing quote, "
            f"and a cell may have {csv.field_size_limit():,} characters.",
            "corpus_syntax",
            line=line_number,
            limit=csv.field_size_limit(),
        ) from None
    comments = re.findall(r"^#(.*)", preamble, re.MULTILINE)
    comment_cells = [cell.strip() for cell in comments[-1].split(delimiter)] if comments else []
    return [row for row in rows if any(row.cells)], comment_cells


def _detect_delimiter(text: str, is_tsv: bool) -> str:
    """Prefer a delimiter that gives most lines the same cell count, then one that is in the first line."""
    lines = list(filter(None, text.split("\n", SAMPLE_LINE_COUNT)[:SAMPLE_LINE_COUNT])) or [""]
    is_first_line_one_cell = set(DELIMITERS).isdisjoint(lines[0]) or lines[0].endswith((".", "!", "?"))
    if is_tsv and ("\t" in text or is_first_line_one_cell):
        return "\t"
    unquoted_lines = [re.sub(r'"[^"]*"', "", line) for line in lines]

    def score_delimiter(delimiter: str) -> tuple[bool, int, int]:
        frequencies = Counter(line.count(delimiter) for line in unquoted_lines if delimiter in line)
        line_count = max(frequencies.values(), default=0)
        return 2 * line_count > len(lines), unquoted_lines[0].count(delimiter), line_count

    delimiter = max(DELIMITERS, key=score_delimiter)
    is_consistent, first_line_count, _ = score_delimiter(delimiter)
    if is_consistent or first_line_count:
        return delimiter
    return "\t" if is_tsv else ","


def _has_quoted_cells(text: str) -> bool:
    """Spreadsheets quote tab-separated cells as in CSV. Most other programs write quotes as plain text."""
    try:
        rows = list(csv.reader(io.StringIO(text), delimiter="\t", strict=True))
    except csv.Error:
        return False
    if any("\t" in cell and "\n" in cell for row in rows for cell in row):
        return False  # two unrelated quotes enclose whole rows
    is_header_quoted = '"' in text.partition("\n")[0]
    has_needless_quotes = re.search(r'(?:^|\t)"[^"\t\n,;]+"(?:\t|$)', text, re.MULTILINE)
    return is_header_quoted or not has_needless_quotes
