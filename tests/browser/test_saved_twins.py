"""Twins that were trained in the page outlive the server."""

import pytest
from playwright.sync_api import expect

import gpt2viz
from tests.support.server import ServerProcess
from tests.support.texts import generate_text

pytestmark = pytest.mark.slow


def test_trained_twins_reopen_from_menus_after_restart(open_page, tmp_path):
    text = "The baker found a wooden ladder"
    with ServerProcess("--train", "--model", "dates", cwd=tmp_path) as server:
        app_page = open_page(server.url, {"tab": "tying", "experiment": "own"})
        app_page["corpus"].fill(generate_text(500))
        app_page["train"].click()
        expect(app_page["train-curves"].locator(".point").first).to_be_attached()
        app_page["train-stop"].click()
        app_page["train-open"].click()
        expected_loss = app_page["best-tied"].text_content()
        app_page.page.close()

    with ServerProcess("--train", "--model", "dates", cwd=tmp_path) as server:
        app_page = open_page(server.url, {"tab": "tying", "experiment": "twins", "text": text})
        app_page["pair"].select_option("gpt2viz-runs/run-1")
        expect(app_page["best-tied"]).to_have_text(expected_loss)
        app_page["tab-attention"].click()
        app_page["model"].select_option("run-1/untied")
        model = gpt2viz.load(tmp_path / "gpt2viz-runs" / "run-1" / "untied", "cpu")
        app_page.expect_weight_table(model.trace(text).table(-1, 0, 0))
        app_page.page.close()
