"""Tables as people and spreadsheets save them."""

import csv
import io

import pytest

from gpt2viz import InputError
from gpt2viz.training.corpus import parse_corpus
from gpt2viz.training.tables import read_text_columns
from tests.support.texts import generate_text

ROWS = [[generate_text(1, "korean", seed), f"Yes, {generate_text(1, seed=seed)}"] for seed in range(20)]


def format_rows(rows, **writer_options):
    output = io.StringIO()
    csv.writer(output, lineterminator="\n", **writer_options).writerows(rows)
    return output.getvalue()


def join_cells(rows):
    """Write tab-separated text without quoting."""
    return "".join("\t".join(row) + "\n" for row in rows)


BODY = format_rows(ROWS)
SCORED_BODY = format_rows([*row, index] for index, row in enumerate(ROWS))
NUMBERED_BODY = format_rows([index, *row] for index, row in enumerate(ROWS))
SAVED_TABLES = {
    "comments": f'# Exported: 2027-01-04\n# Source: "chats; all\n\nQ,A\n{BODY}',
    "comment-with-header-width": f"# chats, cleaned\nQ,A\n{BODY}",
    "commented-header": f"# Q,A\n{BODY}",
    "hash-column-name": "#,Q,A\n" + format_rows([index, *row] for index, row in enumerate(ROWS)),
    "unnamed-index": ",Q,A\n" + format_rows([index, *row] for index, row in enumerate(ROWS)),
    "separator-hint": "sep=;\nQ;A\n" + format_rows(ROWS, delimiter=";"),
    "unpadded-title": "Our chats\nQ;A\n" + format_rows(ROWS, delimiter=";"),
    "markdown-fence": f"```csv\nQ,A\n{BODY}```\n",
    "group-names": f"Dialogue,,Rating\nQ,A,stars\n{SCORED_BODY}",
    "repeated-group-name": f"Dialogue,Dialogue\nQ,A\n{BODY}",
    "translated-names": f"Q,A\n질문,답변\n{BODY}",
    "units": f"Q,A,score\nutterance,reply,points\n{SCORED_BODY}",
    "totals": f"Q,A,score\n{SCORED_BODY}Total,,190\n",
    "korean-totals": f"Q,A\n{BODY}합계,20개\n",
    "totals-label-in-second-column": f"id,Q,A\n{NUMBERED_BODY}20,Total,-\n",
    "totals-with-count-and-average": f"Q,A,score\n{SCORED_BODY}TOTAL (20 rows),,190\nAverage,,9.5\n",
    "totals-in-every-cell": f"Q,A\n{BODY}Total: 20 questions,Total: 20 answers\n",
    "totals-above-data": f"Q,A,score\n전체,,190\n{SCORED_BODY}",
    "subtotal": f"Q,A\n{format_rows(ROWS[:5])}소계,5건\n{format_rows(ROWS[5:])}",
    "descriptions": f"Q,A\nquestion text,answer text\n{BODY}",
    "korean-descriptions": f"Q,A,label\n사용자 발화,챗봇 응답,\n{SCORED_BODY}",
    "bracketed-units": f"Q,A\n(spoken),(written)\n{BODY}",
    "concatenated-files": f"Q,A\n{format_rows(ROWS[:5])}Q,A\n{format_rows(ROWS[5:])}",
    "exponents": "Q,A,score\n" + format_rows([*row, f"{index}E-01"] for index, row in enumerate(ROWS)),
}


@pytest.mark.parametrize("text", SAVED_TABLES.values(), ids=list(SAVED_TABLES))
def test_saved_table_gives_clean_text(text):
    assert read_text_columns(text, "a.csv", ()) == (["Q", "A"], ROWS)


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(ROWS, id="sentences"),
        pytest.param([[answer] for _, answer in ROWS], id="one-column"),
        pytest.param([["밥 먹었어?", "네 먹었어요"], ["어디 가?", "집에 가요."], *ROWS[:5]], id="questions"),
        pytest.param([["and so we all went home", "good"], *ROWS], id="no-punctuation"),
    ],
)
@pytest.mark.parametrize("is_numbered", [False, True])
def test_table_without_header_keeps_first_row(rows, is_numbered):
    text = format_rows([*row, index] if is_numbered else row for index, row in enumerate(rows))
    assert read_text_columns(text, "a.csv", ())[1] == rows
    assert read_text_columns(text, "a.csv", ["1"]) == (["1"], [row[:1] for row in rows])


@pytest.mark.parametrize("header", ["0,1", "speaker line,next line", "발화문,응답문"])
def test_uncommon_header_is_not_data(header):
    assert read_text_columns(f"{header}\n{BODY}", "a.csv", ()) == (header.split(","), ROWS)


def test_columns_argument_settles_ambiguous_header():
    text = f"What the customer said,Reply given\n{BODY}"
    with pytest.raises(InputError, match="could be data or the header"):
        read_text_columns(text, "a.csv", ())
    assert read_text_columns(text, "a.csv", ["Reply given"])[1] == [row[1:] for row in ROWS]


def test_title_above_survey_questions_is_skipped():
    assert read_text_columns(f"Survey,\nWhat happened?,Why?\n{BODY}", "a.csv", ())[1] == ROWS


@pytest.mark.parametrize("header", ["text", "# text"])
def test_one_column_tsv_keeps_commas(header):
    rows = [[answer] for _, answer in ROWS]
    assert read_text_columns(join_cells([[header], *rows]), "a.tsv", ()) == (["text"], rows)


@pytest.mark.parametrize(
    "extra_rows",
    [
        [['"Stop," she said.', "Why?"]],
        [['"Never closed', "Why?"]],
        [['"Wholly quoted."', "Why?"]],
        [['"Opened here', "Why?"], ["What?", 'It is 12"']],
    ],
)
@pytest.mark.parametrize("is_quoted", [False, True])
def test_tsv_cell_that_starts_with_quote_is_unchanged(extra_rows, is_quoted):
    rows = [*ROWS[:5], *extra_rows, *ROWS[5:]]
    table = [["Q", "A"], *rows]
    text = format_rows(table, delimiter="\t") if is_quoted else join_cells(table)
    assert read_text_columns(text, "a.tsv", ())[1] == rows


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_spreadsheet_tsv_keeps_line_break_in_cell(quoting):
    rows = [*ROWS, ["Two\nlines.", "Why?"]]
    text = format_rows([["Q", "A"], *rows], delimiter="\t", quoting=quoting)
    assert read_text_columns(text, "a.tsv", ())[1] == rows


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([["#blessed today.", "Good."], *ROWS], id="hashtag"),
        pytest.param([*ROWS, ["Total", "The whole amount."]], id="definition-of-total"),
        pytest.param([*ROWS, ["Total recall is a film.", "1990"]], id="starts-with-total"),
        pytest.param([["hi", "hello"], *ROWS, ["bye", "farewell"]], id="short-rows"),
        pytest.param([["good morning", "hello there"], *ROWS], id="short-first-row"),
    ],
)
def test_data_that_resembles_comment_header_or_totals_is_kept(rows):
    assert read_text_columns(format_rows([["Q", "A"], *rows]), "a.csv", ())[1] == rows


@pytest.mark.parametrize(
    ("text", "expected_code", "expected_line"),
    [
        (f"# comment\nQ,A\nhi,hello\n{BODY}", "corpus_ambiguous_row", 3),
        ("text\nOne sentence.\nAnother one.\nTotal\n", "corpus_ambiguous_row", 4),
        (f'# comment\nQ,A\n"Never closed,Why?\n{BODY}', "corpus_syntax", 3),
        ("text\n" + join_cells([answer] for _, answer in ROWS), "corpus_cell_count", 2),
        (f"good morning,hello\nsee you,bye now\nthank you,sure\n{BODY}", "corpus_ambiguous_header", 1),
        (
            f"Q,A,score\nWhat did you ask?,What did it say?,How good was it?\n{SCORED_BODY}",
            "corpus_ambiguous_row",
            2,
        ),
    ],
    ids=[
        "header-or-data",
        "totals-or-data",
        "unclosed-quote",
        "unquoted-commas",
        "short-first-row",
        "long-second-row",
    ],
)
def test_ambiguous_table_error_names_line(text, expected_code, expected_line):
    with pytest.raises(InputError, match=f"a.csv, line {expected_line}:") as exception_info:
        read_text_columns(text, "a.csv", ())
    assert exception_info.value.code == expected_code
    assert exception_info.value.details["line"] == expected_line


@pytest.mark.parametrize(
    ("text", "expected_code", "expected_details"),
    [
        ("x,y\n1,2\n", "corpus_no_text", {"columns": "x, y"}),
        (f"text\n{'word ' * 3000}\n", "corpus_few_values", {"column": "text"}),
    ],
    ids=["numbers", "one-row"],
)
def test_unusable_table_error_has_code_and_details(text, expected_code, expected_details):
    with pytest.raises(InputError) as exception_info:
        parse_corpus(text.encode(), "a.csv")
    assert (exception_info.value.code, exception_info.value.details) == (expected_code, expected_details)
