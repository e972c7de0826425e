"""The `gpt2viz heads` command. Imports are lazy, so that `--help` does not wait for PyTorch."""

import sys
from argparse import Namespace
from pathlib import Path

lazy from tqdm import tqdm

from gpt2viz.checkpoints.presets import DEFAULT_MODEL
from gpt2viz.cli.commands import get_load_options
from gpt2viz.errors import InputError
from gpt2viz.tokenization.text_files import decode_text, read_file_bytes
from gpt2viz.training.tables import is_table_filename, read_text_columns
lazy from gpt2viz.analysis.weight_table import format_csv
lazy from gpt2viz.checkpoints.loading import load_runner, resolve_device
lazy from gpt2viz.experiments.many_sentences import score_texts


def print_head_scores(arguments: Namespace) -> None:
    texts, locations = read_texts(arguments.file, arguments.columns)
    name = arguments.model[0] if arguments.model else DEFAULT_MODEL
    runner = load_runner(name, resolve_device(arguments.device), **get_load_options(arguments))
    with tqdm(total=len(texts), unit="text", leave=False, disable=None) as progress_bar:
        table = score_texts(
            runner,
            texts,
            bos=arguments.bos,
            attention_type=arguments.kind,
            example_count=arguments.examples,
            describe_index=locations.__getitem__,
            report_progress=progress_bar.update,
        )
    sys.stdout.buffer.write(format_csv(table).encode())


def read_texts(path: Path, columns: list[str]) -> tuple[list[str], list[str]]:
    """Return the non-blank lines of a text file or the text cells of a table, and the location of each."""
    is_stdin = str(path) == "-"
    filename = "Standard input" if is_stdin else path.name
    content = decode_text(sys.stdin.buffer.read() if is_stdin else read_file_bytes(path), filename)
    if is_table_filename(filename):
        text_columns, rows = read_text_columns(content, filename, columns)
        if len(text_columns) > 1 and not columns:
            raise InputError(
                f"{filename} has several text columns: {', '.join(text_columns)}. Select some with --columns."
            )
        items = [(cell, f"data row {number}") for number, row in enumerate(rows, start=1) for cell in row]
    elif columns:
        raise InputError(f"--columns requires a .csv or .tsv file, got {path}.")
    else:
        lines = enumerate(map(str.strip, content.split("\n")), start=1)
        items = [(line, f"line {number}") for number, line in lines if line]
    if not items:
        raise InputError(f"{filename} has no text.")
    return [text for text, _ in items], [f"{filename}, {location}" for _, location in items]
