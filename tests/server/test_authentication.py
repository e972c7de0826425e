"""The lifetime of a login session."""

import time

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from gpt2viz.server.application import create_application_options
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import API_PREFIX, ServerSettings

DAY_SECONDS = 24 * 60 * 60


@pytest.fixture
def create_client(model_registry):
    """Return a function that creates a new application, as a restart does, and returns a client for it."""

    def create_application_client(auth="class:chalk"):
        service = ComputeService(ServerSettings(hosted=True, auth=auth), model_registry)
        return TestClient(FastAPI(**create_application_options(service)))

    return create_application_client


def log_in(client, password="chalk", **headers):
    """Return the Set-Cookie header."""
    response = client.post("/login", data={"username": "class", "password": password}, headers=headers)
    return response.headers["set-cookie"]


def get_status(client, set_cookie_header):
    """The cookie is sent explicitly, so that the server decides whether it has expired."""
    client.cookies.clear()
    return client.get(f"{API_PREFIX}/server", headers={"cookie": set_cookie_header.split(";")[0]}).status_code


def test_session_survives_restart(create_client):
    assert get_status(create_client(), log_in(create_client())) == 200


def test_session_ends_when_password_changes(create_client):
    previous_cookie = log_in(create_client())
    client = create_client("class:marker")
    assert get_status(client, previous_cookie) == 401
    cookie_name = log_in(client, "marker").partition("=")[0]
    assert get_status(client, f"{cookie_name}={previous_cookie.partition('=')[2]}") == 401


@pytest.mark.parametrize(("age_days", "expected_status"), [(6.9, 200), (7.1, 401)])
def test_session_expires_after_seven_days(create_client, monkeypatch, age_days, expected_status):
    client = create_client()
    login_time = time.time() - age_days * DAY_SECONDS
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: login_time)
        cookie = log_in(client)
    assert get_status(client, cookie) == expected_status


def test_https_cookie_is_usable_in_another_sites_frame(create_client):
    attributes = log_in(create_client(), **{"x-forwarded-proto": "https"}).split("; ")
    assert {"httponly", "samesite=none", "secure"} <= set(attributes)
