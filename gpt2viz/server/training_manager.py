"""Manage training that was started from the page: one run at a time, which survives a page reload."""

import json
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from gpt2viz.checkpoints.saving import convert_write_errors, validate_writable
from gpt2viz.errors import InputError
from gpt2viz.plotting.axes import FigureSpec
from gpt2viz.server.model_registry import ModelRegistry
from gpt2viz.training.config import TrainingConfig, get_default_steps
from gpt2viz.training.corpus import parse_corpus
from gpt2viz.training.storage import RECORD_FILENAME, validate_saved_twins
from gpt2viz.training.trainer import EvaluationRecord
from gpt2viz.training.worker import TrainingJob, WorkerMessage
from gpt2viz.views.payloads.tying import plot_loss_curves

RUNS_DIRECTORY = Path("gpt2viz-runs")


class TrainingStatus(TypedDict):
    state: Literal["idle", "running", "done", "failed"]
    step: NotRequired[int]
    steps: NotRequired[int]
    pair: NotRequired[str]
    directory: NotRequired[str]
    cause: NotRequired[str]
    error: NotRequired[dict[str, object]]  # `cause` with its code and details, for translation
    chart: NotRequired[FigureSpec]


def register_saved_runs(registry: ModelRegistry) -> None:
    """Offer the twins that earlier servers trained in the working directory, oldest first."""
    directories = [path.parent for path in RUNS_DIRECTORY.glob(f"[!.]*/{RECORD_FILENAME}")]
    for directory in sorted(directories, key=lambda path: (len(path.name), path.name)):
        with suppress(InputError):  # a damaged run is left out of the menu
            validate_saved_twins(directory)
            registry.register_model(str(directory))


class TrainingManager:
    def __init__(self, registry: ModelRegistry) -> None:
        self._registry = registry
        self._process: subprocess.Popen[bytes] | None = None
        self._status: TrainingStatus = {"state": "idle"}
        self._curve: list[EvaluationRecord] = []
        self._start_lock = threading.Lock()

    def get_status(self) -> TrainingStatus:
        return {**self._status, "chart": plot_loss_curves(list(self._curve))}

    def start_training(self, data: bytes, filename: str) -> None:
        """`filename` only determines whether `data` is a table. The server chooses the output directory."""
        with self._start_lock:
            if self._status["state"] == "running":
                raise InputError("A training run is already in progress.", "training_running")
            corpus = parse_corpus(data, filename)
            config = TrainingConfig(steps=get_default_steps(corpus))
            output_directory = _reserve_run_directory(config.estimate_output_bytes())
            self._process = _start_worker(
                TrainingJob(corpus, config, self._registry.device, output_directory)
            )
            self._curve = []
            self._status = {"state": "running", "step": 0, "steps": config.steps}
            threading.Thread(
                target=self._monitor_worker, args=(self._process, output_directory), daemon=True
            ).start()

    def stop_training(self) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()

    def _monitor_worker(self, process: subprocess.Popen[bytes], output_directory: Path) -> None:
        with process:
            for line in process.stdout or ():
                message: WorkerMessage = json.loads(line)
                if "error" in message:
                    self._status["error"] = message["error"]
                    self._status["cause"] = str(message["error"]["message"])
                    continue
                self._status["step"] = message["step"]
                if message["evaluation"]:
                    self._curve.append(message["evaluation"])
        if process.returncode:
            with suppress(OSError):
                output_directory.rmdir()
            self._status["state"] = "failed"
            return
        pair = self._registry.register_model(str(output_directory))
        self._status = {**self._status, "state": "done", "pair": pair, "directory": str(output_directory)}


def _reserve_run_directory(required_bytes: int) -> Path:
    """Create it now, so that another server, or one restarted during a save, cannot choose the same one."""
    candidates = (RUNS_DIRECTORY / f"run-{number}" for number in count(1))
    directory = next(path for path in candidates if not path.exists())
    validate_writable(directory, required_bytes)
    with convert_write_errors(directory):
        directory.mkdir()
    return directory


def _start_worker(job: TrainingJob) -> subprocess.Popen[bytes]:
    package_parent = str(Path(__file__).parents[2])
    process = subprocess.Popen(
        [sys.executable, "-m", "gpt2viz.training.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # a terminal's Ctrl+C would otherwise interrupt the worker's imports
        env=os.environ | {"PYTHONPATH": os.pathsep.join([package_parent, *filter(None, sys.path)])},
    )
    assert process.stdin
    process.stdin.write(pickle.dumps(job))
    process.stdin.flush()
    return process
