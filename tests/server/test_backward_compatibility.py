"""Serving twins written by version 0.1.0. The expected values were recorded with that version."""

import httpx
import pytest
from pytest import approx

from tests.support.paths import STORED_TWINS_DIRECTORY
from tests.support.server import API_PREFIX, ServerProcess


@pytest.fixture(scope="module")
def twins_server():
    with ServerProcess("--model", STORED_TWINS_DIRECTORY, "--device", "cpu") as server_process:
        yield server_process


def test_model_option_registers_both_stored_twins(twins_server):
    server_config = httpx.get(f"{twins_server.url}{API_PREFIX}/server").json()
    menu = [model["name"] for model in server_config["models"] if model["is_in_menu"]]
    assert menu == ["twins-0.1.0/tied", "twins-0.1.0/untied"]
    assert server_config["twin_pairs"][0] == "fixtures/twins-0.1.0"


@pytest.mark.parametrize(
    ("variant", "parameter_count", "best_loss", "text_loss", "top_prediction"),
    [
        ("tied", 7968, 1.392119, 1.2001, [73, "i", approx(0.4228, abs=1e-4)]),
        ("untied", 11568, 1.066849, 0.9256, [265, "␣the", approx(0.3993, abs=1e-4)]),
    ],
    ids=["tied", "untied"],
)
def test_twins_route_reproduces_recorded_outputs(
    twins_server, variant, parameter_count, best_loss, text_loss, top_prediction
):
    payload = twins_server.post("twins", text="The baker quietly found", pair="fixtures/twins-0.1.0").json()
    assert payload["corpus"] == "prose.txt"
    assert payload["config"]["steps"] == 300
    assert payload[variant]["parameter_count"] == parameter_count
    assert payload[variant]["best_loss"] == approx(best_loss, abs=1e-6)
    assert payload[variant]["loss"] == approx(text_loss, abs=1e-4)
    assert payload[variant]["predictions"][0] == top_prediction
