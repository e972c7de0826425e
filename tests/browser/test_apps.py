"""The page as a Gradio app: mounted, launched from a script, and reloaded."""

import signal
from pathlib import Path

import httpx
import pytest
from gradio_client import Client
from playwright.sync_api import expect

from tests.support.gradio_scripts import run_gradio_script, wait_for_log
from tests.support.paths import REPOSITORY_ROOT
from tests.support.server import API_PREFIX

pytestmark = pytest.mark.slow

MOUNTED_PATH = Path(__file__).with_name("gradio_apps") / "mounted.py"


def test_mounted_app_serves_page_and_client_api_behind_its_guards(
    open_page, tiny_model, tiny_model_directory
):
    with run_gradio_script(MOUNTED_PATH, tiny_model_directory, ready_text="Uvicorn running") as server:
        url = f"{server.url}tools/attention/"
        assert httpx.get(server.url).json() == "the host"
        assert httpx.post(f"{url}{API_PREFIX}/view", json={"text": "a"}).status_code == 401
        with httpx.Client(base_url=url) as client:
            client.post("login", data={"username": "class", "password": "chalk"}).raise_for_status()
            view_route = f"{API_PREFIX}/view"
            assert client.post(view_route, json={"text": "a"}).status_code == 200
            assert (
                client.post(view_route, json={}, headers={"sec-fetch-site": "cross-site"}).status_code == 403
            )
            assert client.post(view_route, json={"text": "a" * 300_000}).status_code == 413
            assert client.post("gradio_api/upload").status_code == 403
            assert client.post(f"{API_PREFIX}/models", json={"source": "english-tied"}).status_code == 404

        app_page = open_page(url.rstrip("/"))
        app_page.page.get_by_label("User").fill("class")
        app_page.page.get_by_label("Password").fill("chalk")
        app_page.page.get_by_label("Password").press("Enter")
        expected_table = tiny_model.trace("a b c").table(None, 1, 2)
        app_page.expect_weight_table(expected_table)
        app_page.page.close()

        gradio_client = Client(url, auth=("class", "chalk"))
        rows = gradio_client.predict("a b c", layer=1, head=2, api_name="/table")
        gradio_client.close()
        assert [row["weight"] for row in rows] == pytest.approx(list(expected_table.weight), abs=1e-5)


def test_launch_app_blocks_script_until_interrupted(open_page, tiny_model, tiny_model_directory, tmp_path):
    script_path = tmp_path / "script.py"
    script_path.write_text(
        "import signal, sys, gpt2viz\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # ignored in a background job
        "gpt2viz.launch_app(gpt2viz.load(sys.argv[1]).network, text='a b c', head=None)\n"
        "print('returned')\n"
    )
    with run_gradio_script(script_path, tiny_model_directory, ready_text="Ctrl+C") as server:
        app_page = open_page(server.url)
        app_page.expect_weight_table(tiny_model.trace("a b c").table(None, 0, None))
        app_page.page.close()
        assert "returned" not in server.read_log()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(timeout=120) == 0
        assert "returned" in server.read_log()


def test_gradio_command_reloads_edited_app(open_page, tiny_model, tiny_model_directory, tmp_path):
    def write_app(model_name):
        arguments = f"{{{model_name!r}: {str(tiny_model_directory)!r}}}, hosted=False"
        staging_path = tmp_path / "app.txt"  # so that the watcher never reads half a file
        staging_path.write_text((REPOSITORY_ROOT / "app.py").read_text().replace("hosted=False", arguments))
        staging_path.replace(tmp_path / "app.py")

    write_app("first")
    with run_gradio_script("-m", "gradio", "app.py", cwd=tmp_path) as server:
        app_page = open_page(server.url, {"text": "a b c"})
        app_page.ignore_network_errors = True  # the reload aborts pending requests
        expect(app_page.page.locator(".model-select")).to_contain_text("first")
        app_page.wait_until_idle()
        # The watcher runs the file once before it records any modification time.
        wait_for_log(server, "Changes detected", on_poll=lambda: write_app("second"))
        expect(app_page.page.locator(".model-select > span")).to_contain_text("second")
        app_page.expect_weight_table(tiny_model.trace("a b c").table(None, 0, 0))
        app_page.page.close()
