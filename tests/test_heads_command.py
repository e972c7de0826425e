"""`gpt2viz heads`."""

import io

import pandas as pd
import pytest

import gpt2viz
from gpt2viz.cli import main

TEXTS = ["The king is dead, long live the king.", "왕이 돌아왔다.", 'He said "no" and no again.']
QUOTED_TEXTS = ['"{}"'.format(text.replace('"', '""')) for text in TEXTS]
FILES = {
    "lines.txt": "\n".join(TEXTS),
    "windows.txt": "\ufeff" + "".join(f" {text}\r\n\r\n" for text in TEXTS),
    "header.csv": "\n".join(["text", *QUOTED_TEXTS]),
    "no-header.csv": "\n".join(QUOTED_TEXTS),
    "numbered.tsv": "id\tsentence\n" + "".join(f"{index}\t{text}\n" for index, text in enumerate(TEXTS)),
}


def run_command(tmp_path, capsys, filename, content, *arguments):
    (tmp_path / filename).write_bytes(content.encode())
    main(["heads", str(tmp_path / filename), "--model", "english-tied", "--device", "cpu", *arguments])
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


@pytest.mark.parametrize("filename", FILES)
def test_file_gives_table_of_python_api(tmp_path, capsys, filename):
    actual = run_command(tmp_path, capsys, filename, FILES[filename], "--examples", "2")
    expected = gpt2viz.load("english-tied", "cpu").score_heads(TEXTS, examples=2)
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False, atol=1e-6)


@pytest.mark.parametrize("text", ["=SUM(A1:A9)", "+1 for that", "-2 degrees", "@everyone look"])
def test_example_is_not_spreadsheet_formula(tmp_path, capsys, text):
    assert set(run_command(tmp_path, capsys, "a.txt", text).previous_example) == {f"'{text}"}


def test_columns_selects_among_text_columns(tmp_path, capsys):
    table = run_command(tmp_path, capsys, "a.csv", "Q,A\nWho goes there?,A friend.\n", "--columns", "A")
    assert set(table.previous_example) == {"A friend."}


@pytest.mark.parametrize(
    ("filename", "content", "expected_message"),
    [
        ("a.txt", "\n \n", "a.txt has no text."),
        ("a.txt", "Short.\n\n" + "word " * 200, "a.txt, line 3: The text has"),
        ("a.csv", "Q,A\nWho goes there?,A friend.\n", "several text columns: Q, A"),
    ],
)
def test_unusable_file_error_names_cause(tmp_path, capsys, filename, content, expected_message):
    with pytest.raises(SystemExit, match="2"):
        run_command(tmp_path, capsys, filename, content)
    assert expected_message in capsys.readouterr().err
