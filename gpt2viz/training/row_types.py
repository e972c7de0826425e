"""Tell a table's header rows and totals rows from its data, by comparing a row with the rows below it."""

import re
from collections.abc import Sequence
from typing import Literal

RowType = Literal["data", "metadata", "ambiguous"]
Cells = Sequence[str]

NUMBER_PATTERN = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?%?", re.IGNORECASE)
MIN_SENTENCE_WORDS = 6  # without end punctuation
MIN_SHARE_OF_ORDINARY_ROWS = 0.05
_MISSING_VALUE_PATTERN = re.compile(r"|n/?a|nan|null|none|unknown|[-–—?]|#.+", re.IGNORECASE)
_NAME_PATTERN = re.compile(r"([^\s.!?。！？]{1,25}( [^\s.!?。！？]{1,25}){0,2})?")  # at most three words
_COMMON_NAME_PATTERN = re.compile(
    r"q|a|(id|text|string|str|sentence|question|answer|prompt|response|reply|utterance|input|output|label)s?"
    r"|english|korean|user|bot|chatbot|assistant|message|content|source|target|free|category|required|optional"
    r"|번호|질문|답변|대답|응답|문장|내용|본문|텍스트|라벨|레이블|영어|한국어|사용자|챗봇|발화|원문|번역문?|문자열",
    re.IGNORECASE,
)
_TOTAL_PATTERN = re.compile(
    r"((grand |sub)?totals?|sum|average|mean|count|(전체 ?)?합 ?계|총 ?계|소계|총합계?|전체|평균|총|계)\b:?",
    re.IGNORECASE,
)
_COUNT_PATTERN = re.compile(
    r"[-+.,%:=(\d\s]*"
    r"(\d ?(rows|items|records|entries|lines|pairs|sentences|questions|answers|개|건|행|문장))?\)?",
    re.IGNORECASE,
)


def classify_first_row(cells: Cells, rows: Sequence[Cells]) -> RowType:
    """Return "metadata" if `cells` is the header of `rows`."""
    is_default_header = list(cells) == [str(index) for index in range(len(cells))]  # as pandas writes it
    if is_default_header or not rows or any(map(is_common_name, cells)):
        return "metadata"
    numeric_cells = _get_cells_above_numbers(cells, rows)
    if any(map(has_words, numeric_cells)):
        return "metadata"
    if is_name_row(cells):
        is_ordinary = sum(map(_is_phrase_row, rows)) > MIN_SHARE_OF_ORDINARY_ROWS * len(rows)
        return "ambiguous" if is_ordinary and _is_phrase_row(cells) else "metadata"
    if numeric_cells or any(cell.endswith((".", "!", "。", "！")) for cell in cells):
        return "data"
    question_indices = [index for index, cell in enumerate(cells) if cell.endswith(("?", "？"))]
    if not question_indices:
        return "data" if any(len(cell.split()) >= MIN_SENTENCE_WORDS for cell in cells) else "ambiguous"
    question_count = sum(all(row[index].endswith(("?", "？")) for index in question_indices) for row in rows)
    if question_count > MIN_SHARE_OF_ORDINARY_ROWS * len(rows):
        return "data"
    return "metadata" if len(question_indices) > 1 else "ambiguous"  # a survey's questions


def classify_second_row(header: Cells, cells: Cells, rows: Sequence[Cells]) -> RowType:
    """Return "metadata" if `cells` continues `header` with group names, units or translations."""
    filled_cells = [cell for cell in cells if not _MISSING_VALUE_PATTERN.fullmatch(cell)]
    if filled_cells and all(
        is_common_name(cell) or cell[0] + cell[-1] in ("()", "[]") for cell in filled_cells
    ):
        return "metadata" if is_name_row(cells) else "ambiguous"
    numeric_cells = _get_cells_above_numbers(cells, rows)
    if any(map(has_words, numeric_cells)):
        return "metadata" if is_name_row(cells) else "ambiguous"
    if not is_name_row(cells):
        return "data"
    if any(map(is_name_row, rows)):  # short rows are ordinary in this table
        return "ambiguous" if any(map(is_common_name, cells)) else "data"
    if not filled_cells or len(set(header) - {""}) < len(set(cells) - {""}):
        return "metadata"
    return "data" if _is_phrase_row(cells) and not any(map(is_common_name, cells)) else "ambiguous"


def classify_totals_row(cells: Cells) -> RowType:
    """Return "metadata" if `cells` has a label such as `Total`, and otherwise only counts."""
    filled_cells = [cell for cell in cells if not _MISSING_VALUE_PATTERN.fullmatch(cell)]
    labels = [_TOTAL_PATTERN.match(cell) for cell in filled_cells]
    remainders = [
        cell[label.end() :] if label else cell for cell, label in zip(filled_cells, labels, strict=True)
    ]
    if not any(labels) or not all(map(_COUNT_PATTERN.fullmatch, remainders)):
        return "data"
    return "ambiguous" if len(cells) == 1 and not remainders[0] else "metadata"


def is_name_row(cells: Cells) -> bool:
    """Column names are short, and are neither sentences nor numbers."""
    return all(_NAME_PATTERN.fullmatch(cell) and not NUMBER_PATTERN.fullmatch(cell) for cell in cells)


def is_common_name(cell: str) -> bool:
    """Return whether `cell` consists of words that often name a column, as in `question_text`."""
    words = re.findall(r"[^\W\d_]+", cell)
    return bool(words) and is_name_row([cell]) and all(map(_COMMON_NAME_PATTERN.fullmatch, words))


def has_words(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not NUMBER_PATTERN.fullmatch(cell)


def _is_phrase_row(cells: Cells) -> bool:
    return is_name_row(cells) and any(" " in cell for cell in cells)


def _get_cells_above_numbers(cells: Cells, rows: Sequence[Cells]) -> list[str]:
    """Return the filled `cells` whose columns in `rows` hold only numbers or dates."""

    def is_numeric_column(index: int) -> bool:
        return any(row[index] for row in rows) and not any(
            has_words(row[index]) and not _MISSING_VALUE_PATTERN.fullmatch(row[index]) for row in rows
        )

    return [
        cell
        for index, cell in enumerate(cells)
        if not _MISSING_VALUE_PATTERN.fullmatch(cell) and is_numeric_column(index)
    ]
