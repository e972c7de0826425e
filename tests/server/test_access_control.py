"""Body size limits, disabled routes, authentication and privacy."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple

import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

from gpt2viz.server.routers.compute import HANDLERS
from tests.support.server import API_PREFIX, ServerProcess
from tests.support.texts import GPT2_ID

USERNAME = "teacher"
PASSWORD = "chalk"
SENSITIVE_TEXT = "pelican marmalade"


class MockHttpServer(NamedTuple):
    url: str
    request_lines: list[bytes]


@pytest.fixture(scope="module")
def working_directory(tmp_path_factory):
    """The working directory and TMPDIR of `auth_server`."""
    return tmp_path_factory.mktemp("auth-server")


@pytest.fixture(scope="module")
def auth_server(tiny_model_directory, working_directory):
    """A public server that requires a login."""
    env = {"GPT2VIZ_AUTH": f"{USERNAME}:{PASSWORD}", "TMPDIR": str(working_directory)}
    arguments = "--hosted", "--model", tiny_model_directory
    with ServerProcess(*arguments, env=env, cwd=working_directory) as server_process:
        yield server_process


@pytest.fixture
def authenticated_client(auth_server):
    with httpx.Client(base_url=auth_server.url, timeout=60) as client:
        assert client.post("login", data={"username": USERNAME, "password": PASSWORD}).status_code == 200
        yield client


@pytest.fixture
def mock_http_server():
    """A loopback HTTP server that records each request line."""
    request_lines = []

    class RecordingHandler(BaseHTTPRequestHandler):
        def handle(self):
            request_lines.append(self.rfile.readline())

    with HTTPServer(("127.0.0.1", 0), RecordingHandler) as http_server:
        threading.Thread(target=http_server.serve_forever, daemon=True).start()
        yield MockHttpServer(f"http://127.0.0.1:{http_server.server_port}/file.txt", request_lines)
        http_server.shutdown()


@pytest.mark.parametrize("path", [f"{API_PREFIX}/view", "gradio_api/queue/join", "login"])
def test_oversized_body_is_rejected_before_it_is_read(server, path):
    with socket.create_connection(("127.0.0.1", server.port), 60) as connection:
        connection.sendall(
            f"POST /{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 262145\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 413"
    chunked_body = iter([b" " * 100_000] * 3)
    headers = {"content-type": "application/x-www-form-urlencoded"}
    assert httpx.post(server.url + path, content=chunked_body, headers=headers).status_code == 413


def test_training_route_has_larger_body_limit(server):
    url = f"{server.url}{API_PREFIX}/train/start"
    assert httpx.post(url, content=b"\xff" * 1_000_000).json()["error"]["code"] == "corpus_encoding"
    assert httpx.post(url, content=b" " * (5 * 2**20 + 1)).status_code == 413


def test_training_is_disabled_without_train_flag(authenticated_client):
    assert authenticated_client.post(f"{API_PREFIX}/train/start", content=b"text").status_code in (404, 405)
    body = {"text": "a b", "lm_head": "tuned", "tuning": "a b"}
    response = authenticated_client.post(f"{API_PREFIX}/pretrained", json=body)
    assert response.json()["error"]["code"] == "training_off"


def test_upload_file_proxy_and_monitoring_routes_are_disabled(server, mock_http_server):
    mock_url = mock_http_server.url
    assert httpx.post(f"{server.url}gradio_api/upload", files={"files": ("a.txt", b"a")}).status_code == 403
    for path in (
        f"gradio_api/file={mock_url}",
        f"gradio_api/proxy={mock_url}",
        f"gradio_api/file={__file__}",
        "monitoring/summary",
    ):
        assert httpx.get(server.url + path).status_code == 403, path

    file_data = {"path": mock_url, "url": mock_url, "meta": {"_type": "gradio.FileData"}}
    response = httpx.post(f"{server.url}gradio_api/queue/join", json={"data": [file_data], "fn_index": 0})
    assert response.status_code == 400
    assert httpx.get(f"{server.url}{API_PREFIX}/static/1/..%2Fcli.py").status_code == 404
    assert server.post("view", text="a", model=mock_url).json()["error"]["code"] == "not_offered"
    assert mock_http_server.request_lines == []


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"sec-fetch-site": "same-site", "origin": "http://localhost:9"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://localhost:9"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://localhost:8"}, 200),
        ({"origin": "https://class.example", "x-forwarded-host": "class.example"}, 200),
        ({"origin": "https://class.example", "sec-fetch-site": "same-origin"}, 200),
    ],
)
def test_post_is_accepted_only_from_same_origin(server, auth_server, headers, expected_status):
    headers = headers | {"host": "localhost:8"}
    private_response = httpx.post(f"{server.url}{API_PREFIX}/train/stop", headers=headers)
    credentials = {"username": USERNAME, "password": PASSWORD}
    public_response = httpx.post(f"{auth_server.url}login", data=credentials, headers=headers)
    assert private_response.status_code == public_response.status_code == expected_status


@pytest.mark.parametrize(
    ("host", "expected_private_status"),
    [
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1.other.example:7860", 403),
        ("localhost:7860", 200),
        ("[::1]:7860", 200),
    ],
)
def test_only_private_server_rejects_foreign_host(server, auth_server, host, expected_private_status):
    for path in ("health", f"{API_PREFIX}/server"):
        assert httpx.get(server.url + path, headers={"host": host}).status_code == expected_private_status
    assert httpx.get(f"{auth_server.url}health", headers={"host": host}).json() == {"status": "ok"}


@pytest.mark.parametrize("path", ["missing", "a/b.html", f"{API_PREFIX}/missing", f"{API_PREFIX}/view"])
def test_unknown_path_gives_browser_a_page_that_links_home(server, path):
    response = httpx.get(server.url + path, headers={"accept": "text/html,*/*"})
    assert response.status_code == 404
    assert response.headers["content-type"].startswith("text/html")
    assert 'data-home-url="/"' in response.text


def test_only_configured_models_are_available(authenticated_client, tiny_model_directory):
    response = authenticated_client.get(f"{API_PREFIX}/server")
    assert [model["name"] for model in response.json()["models"] if model["is_in_menu"]] == ["custom/tiny"]
    assert str(tiny_model_directory) not in response.text
    for model_name in (GPT2_ID, "distilbert/distilgpt2", str(tiny_model_directory)):
        response = authenticated_client.post(f"{API_PREFIX}/view", json={"text": "a", "model": model_name})
        assert response.json()["error"]["code"] == "not_offered"


def test_auth_rejects_anonymous_requests(auth_server, authenticated_client):
    post_paths = [f"{API_PREFIX}/{route}" for route in HANDLERS]
    post_paths += ["gradio_api/queue/join", "gradio_api/call/table"]
    get_paths = [f"{API_PREFIX}/server", "config", "gradio_api/info", "gradio_api/queue/data?session_hash=a"]
    with httpx.Client(base_url=auth_server.url) as anonymous_client:
        response = anonymous_client.post("login", data={"username": USERNAME, "password": "wrong"})
        assert response.status_code == 400
        for path in post_paths:
            assert anonymous_client.post(path, json={"text": "a"}).status_code == 401, path
        for path in get_paths:
            assert anonymous_client.get(path).status_code == 401, path

    response = authenticated_client.post(f"{API_PREFIX}/view", json={"text": "a b", "payloads": ["text"]})
    assert response.json()["text"]["token_count"] == 2


def test_input_text_is_not_logged_or_written_to_disk(auth_server, authenticated_client, working_directory):
    client = Client(auth_server.url, auth=(USERNAME, PASSWORD), verbose=False, analytics_enabled=False)
    assert client.predict(SENSITIVE_TEXT, api_name="/table")[0]["token"] == "pelican"
    with pytest.raises(AppError, match="pelican"):
        client.predict(SENSITIVE_TEXT, "absent", api_name="/table")
    client.close()
    assert "html" in authenticated_client.post(f"{API_PREFIX}/export", json={"text": SENSITIVE_TEXT}).json()
    invalid_body = {"text": SENSITIVE_TEXT, "layer": SENSITIVE_TEXT}
    assert authenticated_client.post(f"{API_PREFIX}/view", json=invalid_body).status_code == 400

    assert "pelican" not in auth_server.read_log()
    for path in working_directory.rglob("*"):
        if path.is_file():
            assert b"pelican" not in path.read_bytes(), path
