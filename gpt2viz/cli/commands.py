"""The implementation of each command. Imports are lazy, so that `--help` does not wait for PyTorch."""

import re
import sys
from argparse import Namespace
from dataclasses import fields
from typing import Any

lazy from tqdm import tqdm

from gpt2viz.checkpoints.presets import DEFAULT_MODEL
from gpt2viz.errors import InputError
from gpt2viz.training.config import TrainingConfig, get_default_steps
from gpt2viz.training.corpus import read_corpus
lazy from gpt2viz.analysis.axis import Query
lazy from gpt2viz.analysis.weight_table import format_csv
lazy from gpt2viz.api.model import load
lazy from gpt2viz.api.trace import Trace
lazy from gpt2viz.checkpoints.loading import resolve_device
lazy from gpt2viz.checkpoints.options import LoadOptions
lazy from gpt2viz.deployment.space import write_space
lazy from gpt2viz.deployment.static_site import read_sentences, write_static_site
lazy from gpt2viz.server.model_registry import ModelRegistry
lazy from gpt2viz.server.settings import ServerSettings
lazy from gpt2viz.training.dates import train_date_model
lazy from gpt2viz.training.storage import save_twins, validate_output_directory
lazy from gpt2viz.training.trainer import TWIN_NAMES, EvaluationRecord, train_twins
lazy from gpt2viz.ui.launch import run_server


def serve_page(arguments: Namespace) -> None:
    settings = ServerSettings(
        host=arguments.host,
        port=arguments.port,
        share=arguments.share,
        hosted=arguments.hosted,
        models=tuple(arguments.model),
        load_options=get_load_options(arguments),
        device=arguments.device,
        auth=arguments.auth,
        train=arguments.train,
    )
    if arguments.download_only:
        ModelRegistry(settings, resolve_device(settings.device)).load_initial_models()
    else:
        run_server(settings)


def print_table(arguments: Namespace) -> None:
    trace = _create_trace(arguments)
    table = trace.table(
        _parse_query(arguments, trace),
        arguments.layer,
        arguments.head,
        arguments.level,
        drop_first=arguments.drop_first,
        measure=arguments.measure,
    )
    sys.stdout.buffer.write(format_csv(table).encode())


def export_page(arguments: Namespace) -> None:
    trace = _create_trace(arguments)
    trace.save(
        arguments.output,
        arguments.layers,
        query=_parse_query(arguments, trace),
        layer=arguments.layer,
        head=arguments.head,
        level=arguments.level,
        drop_first=arguments.drop_first,
        compact=arguments.compact,
    )
    byte_count = arguments.output.stat().st_size
    size = f"{byte_count / 1e6:.1f} MB" if byte_count >= 1e6 else f"{byte_count / 1e3:.0f} KB"
    print(f"Wrote {arguments.output} ({size}).", file=sys.stderr)


def run_twin_training(arguments: Namespace) -> None:
    corpus = read_corpus(arguments.corpus, arguments.columns)
    device = resolve_device(arguments.device)
    options = {field.name: getattr(arguments, field.name) for field in fields(TrainingConfig)}
    overrides = {name: value for name, value in options.items() if value is not None}
    config = TrainingConfig(**{"steps": get_default_steps(corpus)} | overrides)
    validate_output_directory(arguments.output, arguments.overwrite, config.estimate_output_bytes())
    column_note = f" from columns {', '.join(corpus.columns)}" if corpus.columns else ""
    print(f"Training on {sum(map(len, corpus.train)):,} characters{column_note}.")
    with tqdm(total=config.steps, desc="Training", unit="step") as progress_bar:

        def report_progress(step: int, evaluation: EvaluationRecord | None) -> None:
            progress_bar.update()
            if evaluation:
                progress_bar.set_postfix(evaluation["validation"])

        twins = train_twins(corpus, config, device, report_progress)
    save_twins(twins, corpus, config, arguments.output, arguments.overwrite)
    for name in TWIN_NAMES:
        print(f"{arguments.output / name}: validation loss {twins.get_best_loss(name):.3f}")


def run_date_training(arguments: Namespace) -> None:
    accuracy = train_date_model(arguments.output, arguments.steps)
    print(f"{arguments.output}: {accuracy:.2%} of held-out dates right")


def write_deployment(arguments: Namespace) -> None:
    if arguments.static:
        sentences = read_sentences(arguments.texts) if arguments.texts else None
        write_static_site(arguments.directory, arguments.model, sentences, arguments.device)
    elif arguments.texts:
        raise InputError("--texts requires --static.")
    else:
        write_space(arguments.directory, arguments.model)
    print(f"Wrote {arguments.directory}.", file=sys.stderr)


def get_load_options(arguments: Namespace) -> dict[str, Any]:
    """Return the keywords for `load` that were given as flags."""
    return {
        field.name: getattr(arguments, field.name) for field in fields(LoadOptions) if field.name in arguments
    }


def _create_trace(arguments: Namespace) -> Trace:
    text = arguments.text
    if text == "-":  # as in the shell's $(...), trailing line endings are not part of the text
        text = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape").rstrip("\r\n")
    name = arguments.model[0] if arguments.model else DEFAULT_MODEL
    model = load(name, arguments.device, **get_load_options(arguments))
    return model.trace(
        text,
        pair=arguments.pair,
        bos=arguments.bos,
        ablate=arguments.ablate,
        target=arguments.target,
        kind=arguments.kind,
    )


def _parse_query(arguments: Namespace, trace: Trace) -> Query | None:
    """An integer is a position, unless it is also a label in the text. `@3` is always a position."""
    query, level = arguments.query, arguments.level
    if query is None or not re.fullmatch(r"@?-?[0-9]+", query):
        return query
    labels = [label.lstrip("␣") for label in (trace.words if level == "word" else trace.tokens)]
    position = int(query.lstrip("@"))
    if query.startswith("@") or query not in labels:
        return position
    if -len(labels) <= position < len(labels) and labels[position] != query:
        raise InputError(
            f"--query {query} is both a position and a {level} of the text. "
            f"Write @{query} for the position, or @{labels.index(query)} for the {level}."
        )
    return query
