"""The documented class server offers every experiment and lesson, whatever its menu lists."""

import pytest

from gpt2viz.server.routers import lessons
from tests.support.server import ServerProcess

pytestmark = pytest.mark.slow

TEXT = "The cat sat"


@pytest.fixture(scope="module")
def class_server():
    with ServerProcess("--hosted", "--model", "gpt2", "korean-tied", "korean-untied") as server_process:
        yield server_process


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("untrained", {}),
        ("pretrained", {}),
        ("twins", {"pair": "korean"}),
        ("twins", {"pair": "english"}),
        *((route, {}) for route in lessons.HANDLERS),
        ("view", {"model": "dates", "text": "4 May 2027", "payloads": ["text"]}),
    ],
    ids=str,
)
def test_route_returns_result(class_server, route, body):
    response = class_server.post(route, **{"text": TEXT} | body)
    assert response.status_code == 200
    assert response.json()
    assert "error" not in response.json()
