"""Server startup."""

import subprocess
import time

import httpx
import pytest

from tests.support.paths import REPOSITORY_ROOT
from tests.support.server import API_PREFIX, ServerProcess, create_offline_environment, find_free_port
from tests.support.texts import GPT2_ID, KOREAN_TEXT


def test_gradio_analytics_and_run_history_are_disabled(server):
    config = httpx.get(f"{server.url}config").json()
    assert config["analytics_enabled"] is False
    assert config["run_history"] is False


@pytest.mark.slow
def test_startup_loads_only_default_model_and_does_not_import_transformers(tmp_path):
    with ServerProcess(env={"PYTHONPROFILEIMPORTTIME": "1"}, cwd=tmp_path) as server:
        assert server.post("view", text=KOREAN_TEXT, payloads=["text"]).json()["text"]["token_count"] == 24
        imported_modules = {line.rpartition("|")[2].strip() for line in server.read_log().splitlines()}
        assert "gradio" in imported_modules
        assert not [name for name in imported_modules if name.startswith("transformers")]
        response = httpx.post(f"{server.url}{API_PREFIX}/view", json={"text": "a", "model": "untrained"})
        assert response.status_code == 202  # The first request for a model starts loading it.


@pytest.mark.slow
def test_startup_falls_back_to_korean_twin_when_download_fails(tmp_path):
    with ServerProcess(env=create_offline_environment(HF_HUB_CACHE=str(tmp_path)), cwd=tmp_path) as server:
        assert httpx.get(f"{server.url}{API_PREFIX}/server").json()["default_model"] == "korean-tied"
        payload = server.post("view", text=KOREAN_TEXT, payloads=["text"]).json()
        assert payload["text"]["queries"]["labels"] == KOREAN_TEXT.split()
        assert "refused" in server.post("view", text="a", model=GPT2_ID).json()["error"]["cause"]
        assert "Cannot download" in server.read_log()


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_server_starts_with_proxy_and_without_no_proxy(variable, tiny_model_directory):
    env = {variable: f"http://127.0.0.1:{find_free_port()}", "no_proxy": "", "NO_PROXY": ""}
    with ServerProcess("--model", tiny_model_directory, env=env) as server:
        # The port opens before Gradio requests its own address.
        while "Ctrl+C" not in server.read_log():
            assert server.process.poll() is None, server.read_log()
            time.sleep(0.1)
        assert server.post("view", text="a b", payloads=["text"]).json()["text"]["token_count"] == 2


@pytest.mark.parametrize(
    ("arguments", "expected_options"),
    [
        ("", "--train"),
        ("--port 8000", "--train --port 8000"),
        ("--share", "--share"),
        ("--hosted", "--hosted"),
        ("--host 0.0.0.0", "--host 0.0.0.0"),
        ("--host=0.0.0.0", "--host=0.0.0.0"),
    ],
)
def test_make_run_enables_training_only_on_private_server(arguments, expected_options):
    command = ["make", "--dry-run", "--no-print-directory", "run", f"ARGS={arguments}"]
    recipe = subprocess.check_output(command, cwd=REPOSITORY_ROOT, text=True)
    assert recipe.splitlines()[-1].split() == [".venv/bin/gpt2viz", *expected_options.split()]
