"""The per-client cache of runs."""

from dataclasses import replace

import pytest
import torch
from gradio_client import Client
from torch.testing import assert_close

import gpt2viz
from gpt2viz.server import run_cache
from gpt2viz.server.model_registry import ModelRegistry
from gpt2viz.server.request_context import RequestContext
from gpt2viz.server.run_cache import RunCache
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import ServerSettings
from gpt2viz.ui.blocks import start_server
from gpt2viz.views.state import ViewState
from tests.support.server import find_free_port
from tests.support.texts import generate_text


def test_run_cache_isolates_clients_and_evicts_over_byte_limit(model_registry):
    context = RequestContext("0", ServerSettings(), model_registry, RunCache(5_000_000), lambda: None)
    view_state = ViewState(text=generate_text(10))
    first_run = context.get_run(view_state)
    assert context.get_run(view_state) is first_run

    cache_sizes = []
    for client_index in range(1, 20):
        other_context = replace(context, client_id=str(client_index))
        assert other_context.get_run(view_state) is not first_run
        cache_sizes.append(context.run_cache.nbytes)
    assert 3_000_000 < max(cache_sizes) <= 5_000_000
    assert context.get_run(view_state) is not first_run


@pytest.mark.slow
def test_gradio_client_calls_do_not_evict_visitor_runs(model_registry):
    service = ComputeService(ServerSettings(port=find_free_port(), hosted=True), model_registry)
    service.run_cache = RunCache(2_000_000)  # room for two runs

    def get_visitor_run():
        future = service.submit_request("visitor", "view", lambda context: context.get_run(ViewState()))
        return future.result()

    visitor_run = get_visitor_run()
    blocks = start_server(service)
    try:
        client = Client(blocks.local_url, verbose=False, analytics_enabled=False)
        for seed in range(3):
            for api_name in ("/table", "/predictions"):
                assert client.predict(generate_text(1, seed=seed), api_name=api_name)
        client.close()
    finally:
        blocks.close()
    assert get_visitor_run() is visitor_run


def test_cached_run_is_recomputed_after_in_memory_weights_change():
    model = gpt2viz.load("english-tied", "cpu")
    registry = ModelRegistry(ServerSettings(), torch.device("cpu"), {"mine": model._runner})
    context = RequestContext("0", ServerSettings(), registry, RunCache(10**7), lambda: None)
    view_state = ViewState(text=generate_text(1))
    assert [listing["title"] for listing in registry.list_models() if listing["is_in_menu"]] == ["mine"]
    old_logits = context.get_run(view_state).get_logits(-1)

    model.network.blocks[0].mlp.fc2.weight.data.mul_(2)
    new_logits = context.get_run(view_state).get_logits(-1)
    assert not torch.allclose(new_logits, old_logits, atol=1e-2)
    assert_close(new_logits, model.trace(view_state.text).logits)


def test_oversized_run_survives_other_clients_short_runs(model_registry, monkeypatch):
    monkeypatch.setattr(run_cache, "RUN_OVERHEAD_BYTES", 0)
    context = RequestContext("long", ServerSettings(), model_registry, RunCache(1_000_000), lambda: None)
    long_state = ViewState(text="a " * 310)
    long_run = context.get_run(long_state)
    assert long_run.activations.nbytes > 1_000_000
    replace(context, client_id="short").get_run(ViewState(text="b c"))
    assert context.get_run(long_state) is long_run
