"""Shared fixtures and pytest configuration."""

import os
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import tokenizers
import torch
from hypothesis import settings

import gpt2viz
from gpt2viz.server.model_registry import ModelRegistry
from gpt2viz.server.settings import ServerSettings
from tests.support.hub import limit_hub_timeout
from tests.support.references import create_random_gpt2, load_reference_gpt2
from tests.support.server import ServerProcess
from tests.support.texts import GPT2_ID, IOI_TEXT

settings.register_profile("deterministic", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("deterministic")
collect_ignore = [] if torch.cuda.is_available() else ["test_cuda.py"]


def pytest_configure():
    limit_hub_timeout()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Report skipped tests as failed if GPT2VIZ_SKIP_NOTHING is set, as it is in CI."""
    report = yield
    if report.skipped and os.environ.get("GPT2VIZ_SKIP_NOTHING"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def restrict_hub_cache(request, tmp_path_factory):
    """Fail a run that loads a Hub model other than GPT-2, unless a selected test is marked `download`.

    The run and its subprocesses use a temporary Hub cache that contains only a symlink to GPT-2's entry.
    Loading any other model adds an entry, even if the user's own cache already contains that model.
    """
    if any(item.get_closest_marker("download") for item in request.session.items):
        yield
        return

    gpt2_entry = Path(huggingface_hub.constants.HF_HUB_CACHE, f"models--{GPT2_ID.replace('/', '--')}")
    gpt2_entry.mkdir(parents=True, exist_ok=True)
    cache_directory = tmp_path_factory.mktemp("hub-cache")
    (cache_directory / gpt2_entry.name).symlink_to(gpt2_entry.resolve())
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("HF_HUB_CACHE", str(cache_directory))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(cache_directory))
        yield

    unexpected_entries = {path.name for path in cache_directory.glob("models--*")} - {gpt2_entry.name}
    assert not unexpected_entries, f"Tests that load {sorted(unexpected_entries)} need the download marker."


def provide_packed_model(name):
    model = gpt2viz.load(name, "cpu")
    yield model
    assert not model._runner.body_monitor.is_exposed, "A test moved a shared model off the packed path."


@pytest.fixture(scope="session")
def gpt2_model():
    """On the packed path. A test that reads `network` must use `exposed_gpt2_model`."""
    yield from provide_packed_model(GPT2_ID)


@pytest.fixture(scope="session")
def exposed_gpt2_model():
    return gpt2viz.load(GPT2_ID, "cpu")


@pytest.fixture(scope="session")
def ioi_trace(gpt2_model):
    """GPT-2's trace of the indirect object identification (IOI) prompt."""
    return gpt2_model.trace(IOI_TEXT)


@pytest.fixture(scope="session")
def reference_model():
    """The transformers implementation of GPT-2."""
    return load_reference_gpt2(GPT2_ID)


@pytest.fixture(scope="session")
def gpt2_tokenizer():
    return tokenizers.Tokenizer.from_file(huggingface_hub.hf_hub_download(GPT2_ID, "tokenizer.json"))


@pytest.fixture(scope="session")
def tiny_model_directory(tmp_path_factory):
    """A checkpoint of `create_random_gpt2()` with GPT-2's tokenizer. Servers list it as `custom/tiny`."""
    directory = tmp_path_factory.mktemp("models") / "custom" / "tiny"
    create_random_gpt2().save_pretrained(directory)
    shutil.copy(huggingface_hub.hf_hub_download(GPT2_ID, "tokenizer.json"), directory)
    return directory


@pytest.fixture(scope="session")
def tiny_model(tiny_model_directory):
    """On the packed path. A test that reads `network` must use `mutable_tiny_model`."""
    yield from provide_packed_model(tiny_model_directory)


@pytest.fixture
def mutable_tiny_model(tiny_model_directory):
    return gpt2viz.load(tiny_model_directory, "cpu")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A server with the same arguments as `make run`."""
    with ServerProcess("--train", cwd=tmp_path_factory.mktemp("server")) as server_process:
        yield server_process
        assert "Traceback" not in server_process.read_log()


@pytest.fixture
def model_registry(tiny_model_directory):
    """A started registry whose only model is the tiny one."""
    registry = ModelRegistry(ServerSettings(models=(str(tiny_model_directory),)), torch.device("cpu"))
    registry.load_initial_models()
    return registry
