"""Training that was started from the page survives the end of the server."""

import os
import shutil
import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

import gpt2viz
from gpt2viz.server import training_manager
from gpt2viz.server.application import create_application_options
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import ServerSettings
from gpt2viz.training.storage import read_training_record
from tests.support.paths import STORED_TWINS_DIRECTORY
from tests.support.server import API_PREFIX, ServerProcess
from tests.support.texts import generate_text

CORPUS = generate_text(3000).encode()
# The server leads its own process group, as in a terminal. A background job would ignore SIGINT.
SERVER_COMMAND = (
    sys.executable,
    "-c",
    "import os, signal, gpt2viz.cli; os.setsid(); signal.signal(signal.SIGINT, signal.default_int_handler); "
    "gpt2viz.cli.main()",
)


def wait_until(condition, timeout_seconds=180):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def create_client(model_registry, tmp_path, monkeypatch):
    """Return a function that starts an application in `tmp_path`, and returns a client for its API."""
    monkeypatch.chdir(tmp_path)

    def create_application_client(**options):
        service = ComputeService(ServerSettings(**options), model_registry)
        application = FastAPI(**create_application_options(service))
        return TestClient(application, f"http://localhost/{API_PREFIX}/")

    return create_application_client


def copy_saved_run(name):
    return shutil.copytree(STORED_TWINS_DIRECTORY, Path("gpt2viz-runs", name))


def test_saved_runs_are_listed_in_order_without_damaged_ones(create_client):
    copy_saved_run("run-10")
    copy_saved_run("run-2")
    (copy_saved_run("run-3") / "training.json").write_text('{"format": 1, "cor')
    (copy_saved_run("run-4") / "training.json").write_text('{"format": 1}')
    shutil.rmtree(copy_saved_run("run-5") / "untied")
    config = create_client().get("server").json()
    assert config["twin_pairs"] == ["korean", "english", "gpt2viz-runs/run-2", "gpt2viz-runs/run-10"]
    model_names = [model["name"] for model in config["models"] if model["name"].startswith("run-")]
    assert model_names == ["run-2/tied", "run-2/untied", "run-10/tied", "run-10/untied"]


def test_public_server_does_not_list_saved_runs(create_client):
    copy_saved_run("run-1")
    assert create_client(hosted=True).get("server").json()["twin_pairs"] == ["korean", "english"]


def test_full_disk_is_reported_before_training(create_client, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=100_000))
    client = create_client(train=True)
    error = client.post("train/start", content=CORPUS).json()["error"]
    assert (error["code"], error["free"]) == ("disk_full", "0.1")
    assert client.post("train/status").json()["state"] == "idle"


@pytest.mark.slow
def test_concurrent_servers_save_to_different_directories(model_registry, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    managers = [training_manager.TrainingManager(model_registry) for _ in range(2)]
    for manager in managers:
        manager.start_training(CORPUS[:12_000], "a.txt")
    for manager in managers:
        manager.stop_training()
    wait_until(lambda: all(manager.get_status()["state"] != "running" for manager in managers))
    directories = [manager.get_status().get("directory") for manager in managers]
    assert directories == [str(Path("gpt2viz-runs", name)) for name in ("run-1", "run-2")]


@pytest.mark.slow
def test_worker_error_is_reported_with_its_code(create_client):
    client = create_client(train=True)
    client.post("train/start", content=CORPUS[:12_000])
    Path("gpt2viz-runs/run-1").rmdir()
    Path("gpt2viz-runs").rmdir()
    Path("gpt2viz-runs").touch()
    client.post("train/stop")
    wait_until(lambda: client.post("train/status").json()["state"] != "running")
    status = client.post("train/status").json()
    assert (status["state"], status["error"]["code"]) == ("failed", "cannot_write")
    assert status["cause"].startswith("Cannot write")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("signal_name", "target", "min_step"),
    [
        ("SIGINT", "group", 0),  # The worker is still importing.
        ("SIGINT", "group", 2),
        ("SIGTERM", "server and worker", 2),  # as a service manager stops a service
        ("SIGKILL", "server", 2),
    ],
)
def test_ending_server_saves_best_weights(tmp_path, signal_name, target, min_step):
    arguments = "--train", "--model", "dates", "korean-tied"
    with ServerProcess(*arguments, command=SERVER_COMMAND, cwd=tmp_path) as server:
        # The smaller corpus fits in a pipe's buffer, so the response does not wait for the worker.
        corpus = CORPUS if min_step else CORPUS[:20_000]
        status = httpx.post(f"{server.url}{API_PREFIX}/train/start", content=corpus, timeout=120).json()
        [worker] = psutil.Process(server.process.pid).children()
        try:
            wait_until(lambda: server.post("train/status").json()["step"] >= min_step)
            send_signal = os.killpg if target == "group" else os.kill
            send_signal(server.process.pid, signal.Signals[signal_name])
            if target == "server and worker":
                worker.terminate()
            server.process.wait(60)
            wait_until(lambda: has_exited(worker))
        finally:
            if not has_exited(worker):
                worker.kill()
        assert "Traceback" not in server.read_log()

    run_directory = tmp_path / "gpt2viz-runs" / "run-1"
    assert min_step <= read_training_record(run_directory)["curve"][-1]["step"] < status["steps"]
    for twin in ("tied", "untied"):
        assert gpt2viz.load(run_directory / twin, "cpu").trace("The baker").attention.isfinite().all()
    if signal_name == "SIGKILL":
        with ServerProcess(*arguments, cwd=tmp_path) as server:
            # A page that stayed open does not request the menu again.
            assert "error" not in server.post("twins", text="The baker", pair="gpt2viz-runs/run-1").json()
