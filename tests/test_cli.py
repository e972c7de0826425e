"""The command line. Tests call `main` in-process unless they check process-level behavior."""

import csv
import io
import os
import re
import subprocess
import sys

import pytest

from gpt2viz.cli import main
from tests.support.server import GPT2VIZ_COMMAND, create_offline_environment
from tests.support.texts import KOREAN_TEXT


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.usefixtures("gpt2_model")  # Populates the Hub cache.
def test_table_prints_utf8_csv_offline_without_importing_transformers():
    arguments = "table", "-", "--query", "간다", "--layer", "0", "--head", "11"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gpt2viz", *arguments],
        input=f"\ufeff{KOREAN_TEXT}\r\n".encode(),
        env=os.environ | create_offline_environment(PYTHONIOENCODING="ascii"),
        capture_output=True,
        check=True,
    )
    rows = parse_csv(result.stdout.decode())
    assert [row["token"] for row in rows] == KOREAN_TEXT.split()
    assert [float(row["weight"]) for row in rows] == pytest.approx([0.2503, 0.2278, 0.3942, 0.1277], abs=1e-4)
    assert not re.search(rb"\| +(transformers|gradio)\b", result.stderr)


def test_download_failure_reports_cause(tmp_path):
    env = os.environ | create_offline_environment(HF_HUB_CACHE=str(tmp_path))
    result = subprocess.run([*GPT2VIZ_COMMAND, "table", "hi"], env=env, capture_output=True, text=True)
    assert result.returncode == 2
    assert re.search("Cannot download openai-community/gpt2 .*refused", result.stderr.splitlines()[-1])
    assert "Traceback" not in result.stderr


def test_numeric_query_resolves_to_word_or_position_unless_ambiguous(tiny_model_directory, capsys):
    def resolve_query_position(query):
        main(["table", "3 1 20 x", "--model", str(tiny_model_directory), "--query", query])
        rows = parse_csv(capsys.readouterr().out)
        return next(row["position"] for row in rows if "itself" in row["note"])

    positions = [resolve_query_position(query) for query in ("20", "1", "2", "@3", "-1")]
    assert positions == ["2", "1", "2", "3", "3"]
    with pytest.raises(SystemExit):
        resolve_query_position("3")
    assert "@3 for the position, or @0 for the word" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["table", "hi", "--model", "nope"], "Unknown model 'nope'"),
        (["table", "hi", "--model", "dates", "--layer", "5"], "layer must be between 0 and 0"),
        (["table", "a b", "--model", "dates", "--kind", "encoder", "--query", "c"], "its words are: a, b"),
        (["export", "hi", "--model", "dates", "-o", "missing/directory/export.html"], "Cannot write"),
        (["--train", "--share"], "a public server refuses it"),
        (["--train", "--host", "0.0.0.0"], "a public server refuses it"),
        (["train-dates", "-o", "unused", "--steps", "0"], "steps must be an integer of at least 1, got 0"),
        (["--auth", "nopassword"], "USER:PASSWORD"),
    ],
)
def test_invalid_arguments_print_one_line_and_exit_with_status_2(arguments, expected_message, capsys):
    with pytest.raises(SystemExit) as exception_info:
        main(arguments)
    assert exception_info.value.code == 2
    [line] = capsys.readouterr().err.splitlines()
    assert expected_message in line


def test_train_flag_is_rejected_on_spaces(monkeypatch, capsys):
    monkeypatch.setenv("SPACE_ID", "someone/gpt2viz")
    with pytest.raises(SystemExit):
        main(["--train"])
    assert "refuses" in capsys.readouterr().err


@pytest.mark.parametrize("command", [[], ["table"], ["train"]])
def test_help_imports_no_large_library(command):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gpt2viz", *command, "--help"],
        capture_output=True,
        text=True,
    )
    imported_names = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith("usage: gpt2viz") and "argparse" in imported_names
    assert not imported_names & {"torch", "numpy", "pandas", "gradio", "transformers"}
