"""Visitors share the results for built-in texts, and never those for a text that someone typed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from gpt2viz.server.request_context import RequestContext
from gpt2viz.server.responses import EXCEPTION_HANDLERS
from gpt2viz.server.routers.compute import create_compute_router
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import ServerSettings
from gpt2viz.views.payloads.registry import PAYLOAD_BUILDERS
from gpt2viz.views.state import ViewState
from tests.support.texts import IOI_TEXT, KOREAN_TEXT

VISITOR_COUNT = 12


@pytest.mark.parametrize(
    ("fields", "expected_computation_count"),
    [
        ({"text": IOI_TEXT, "level": "token", "layer": 1}, 1),
        ({"text": IOI_TEXT + " Mary"}, VISITOR_COUNT),
        ({"text": IOI_TEXT, "append": [5335]}, VISITOR_COUNT),
        ({"text": IOI_TEXT, "find": "my secret"}, VISITOR_COUNT),
    ],
    ids=["built-in", "typed", "appended", "other field"],
)
def test_only_built_in_requests_are_computed_once(
    model_registry, monkeypatch, fields, expected_computation_count
):
    computed_texts = []
    build_payload = PAYLOAD_BUILDERS["matrix"]

    def record_computation(context):
        computed_texts.append(context.state.text)
        return build_payload(context)

    monkeypatch.setitem(PAYLOAD_BUILDERS, "matrix", record_computation)
    app = FastAPI(exception_handlers=EXCEPTION_HANDLERS)
    app.include_router(create_compute_router(ComputeService(ServerSettings(hosted=True), model_registry)))
    with TestClient(app) as client, ThreadPoolExecutor(VISITOR_COUNT // 2) as executor:

        def request_matrix(visitor):
            body = {**fields, "payloads": ["matrix"]}
            return client.post("/view", json=body, headers={"x-visitor": str(visitor)}).json()

        responses = list(executor.map(request_matrix, range(VISITOR_COUNT)))
    assert all(response.keys() == {"matrix"} for response in responses)
    assert computed_texts == [fields["text"]] * expected_computation_count


def test_visitor_continues_typing_from_a_shared_run(model_registry):
    first_context = RequestContext(
        "a", ServerSettings(), model_registry, model_registry.memory.run_cache, lambda: None
    )
    second_context = replace(first_context, client_id="b")
    shared_run = first_context.get_run(ViewState(text=KOREAN_TEXT))
    assert second_context.get_run(ViewState(text=KOREAN_TEXT)) is shared_run
    assert second_context.look_up_run(ViewState(text=KOREAN_TEXT + "."), "").previous_run is shared_run
