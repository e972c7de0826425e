"""Listing, loading and evicting a server's models."""

import weakref
from contextlib import suppress

import pytest
import torch

from gpt2viz import InputError
from gpt2viz.checkpoints import loading
from gpt2viz.checkpoints.conversion import create_network
from gpt2viz.server import memory_budget, request_context
from gpt2viz.server.model_registry import ModelLoadingError, ModelRegistry
from gpt2viz.server.request_context import RequestContext
from gpt2viz.server.settings import ServerSettings
from gpt2viz.views.state import ViewState
from tests.support.texts import GPT2_ID

CPU_DEVICE = torch.device("cpu")
TWIN_MODELS = "korean-tied", "korean-untied", "english-tied"


def wait_for_model(registry, name):
    while True:
        with suppress(ModelLoadingError):
            return registry.get_runner(name)


def test_registry_evicts_least_recently_used_models_before_loading(monkeypatch):
    monkeypatch.setattr(memory_budget, "MIN_CACHE_BYTES", 0)
    registry = ModelRegistry(ServerSettings(), CPU_DEVICE)
    registry.memory.max_model_bytes = 30_000_000  # room for two twins
    runners = [wait_for_model(registry, name) for name in TWIN_MODELS[:2]]
    context = RequestContext("0", ServerSettings(), registry, registry.memory.run_cache, lambda: None)
    context.get_run(ViewState(model=TWIN_MODELS[1]))
    wait_for_model(registry, TWIN_MODELS[0])
    network_reference = weakref.ref(runners.pop().adapter.module)

    def create_network_after_eviction(*arguments, **keywords):
        assert network_reference() is None
        return create_network(*arguments, **keywords)

    monkeypatch.setattr(loading, "create_network", create_network_after_eviction)
    runners.append(wait_for_model(registry, TWIN_MODELS[2]))
    assert all(map(registry.is_loaded, runners))


def test_models_that_are_needed_together_do_not_evict_each_other(monkeypatch):
    monkeypatch.setattr(memory_budget, "MIN_CACHE_BYTES", 0)
    registry = ModelRegistry(ServerSettings(), CPU_DEVICE)
    registry.memory.max_model_bytes = 1
    runners = None
    while runners is None:
        with suppress(ModelLoadingError):
            runners = registry.get_runners(TWIN_MODELS[:2])
    assert all(map(registry.is_loaded, runners))


def test_model_or_run_that_cannot_fit_is_refused_with_its_size(monkeypatch, model_registry):
    monkeypatch.setattr(memory_budget, "get_free_bytes", lambda: 1_000_000)
    with pytest.raises(
        InputError, match=r"untrained needs 0\.5 GB of memory, and this server has 0\.0 GB free"
    ):
        wait_for_model(model_registry, "untrained")
    monkeypatch.setattr(request_context, "MIN_RESERVED_BYTES", 0)
    context = RequestContext(
        "0", ServerSettings(), model_registry, model_registry.memory.run_cache, lambda: None
    )
    with pytest.raises(InputError, match="Shorten it"):
        context.get_run(ViewState(text="a " * 300))
    assert len(context.get_run(ViewState(text="a b")).source) == 2


@pytest.mark.parametrize(("limit_gb", "expected_gb"), [("2", 0.8), ("4", 2.5)])
def test_caches_share_one_budget_from_the_memory_limit(monkeypatch, limit_gb, expected_gb):
    monkeypatch.setenv("GPT2VIZ_MEMORY_GB", limit_gb)
    budget = memory_budget.MemoryBudget()
    assert budget.max_model_bytes + budget.run_cache.max_bytes == pytest.approx(expected_gb * 1e9)


@pytest.mark.parametrize("value", ["4GB", "0", "-1", "nan"])
def test_invalid_memory_limit_is_named(monkeypatch, value):
    monkeypatch.setenv("GPT2VIZ_MEMORY_GB", value)
    with pytest.raises(InputError, match=f"GPT2VIZ_MEMORY_GB must be a number above 0.*{value}"):
        memory_budget.MemoryBudget()


@pytest.mark.parametrize(
    "settings", [ServerSettings(share=True), ServerSettings(hosted=True), ServerSettings(host="0.0.0.0")]
)
def test_public_registry_lists_no_downloadable_model_except_default(settings):
    models = ModelRegistry(settings, CPU_DEVICE).list_models()
    assert [model["name"] for model in models if model["megabytes"]] == [GPT2_ID]
    assert len(models) > 1
