"""Train in a subprocess, so that the server stays responsive.

Standard input supplies one pickled `TrainingJob`. Standard output carries one JSON `WorkerMessage` on each
line. Closing standard input, which also happens when the server exits, or a termination signal stops the
training and saves the best weights so far.
"""

import json
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypedDict

import torch

from gpt2viz.errors import InputError
from gpt2viz.training.config import TrainingConfig
from gpt2viz.training.corpus import Corpus
from gpt2viz.training.storage import save_twins
from gpt2viz.training.trainer import EvaluationRecord, train_twins

NICENESS = 15


class TrainingJob(NamedTuple):
    corpus: Corpus
    config: TrainingConfig
    device: torch.device
    output_directory: Path


class WorkerMessage(TypedDict, total=False):
    step: int
    evaluation: EvaluationRecord | None
    error: dict[str, object]  # the code, message and details of an `InputError`


def main() -> None:
    try:
        job: TrainingJob = pickle.load(sys.stdin.buffer)
    except EOFError, pickle.UnpicklingError:  # the server exited before it had sent the whole job
        sys.exit(1)
    stop_event = _create_stop_event()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    torch.set_num_threads(max(1, torch.get_num_threads() - 1))

    def report_progress(step: int, evaluation: EvaluationRecord | None) -> None:
        _send_message({"step": step, "evaluation": evaluation})

    try:
        twins = train_twins(job.corpus, job.config, job.device, report_progress, stop_event.is_set)
        save_twins(twins, job.corpus, job.config, job.output_directory)
    except InputError as error:
        _send_message({"error": {"code": error.code, "message": str(error), **error.details}})
        sys.exit(2)


def _create_stop_event() -> threading.Event:
    stop_event = threading.Event()

    def wait_for_end_of_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop_event.set()

    threading.Thread(target=wait_for_end_of_input, daemon=True).start()
    for signal_number in signal.Signals:  # a service manager signals every process of the service
        if signal_number.name in ("SIGINT", "SIGTERM", "SIGHUP"):
            signal.signal(signal_number, lambda *_: stop_event.set())
    return stop_event


def _send_message(message: WorkerMessage) -> None:
    """The write is unbuffered, so that a closed pipe cannot raise again when the interpreter exits."""
    with suppress(OSError):
        os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    main()
