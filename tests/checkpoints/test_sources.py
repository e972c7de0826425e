"""Revisions, the cache, refusals and download progress, against a mock Hub."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub import constants
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

import gpt2viz
from gpt2viz import InputError
from gpt2viz.checkpoints import memory
from gpt2viz.checkpoints.sources import create_progress_class, downloaded_bytes
from gpt2viz.checkpoints.tokenizer_loading import create_character_backend
from tests.support.mock_hub import GATED_EXPLANATION, REPOSITORY_ID, MockHub
from tests.support.references import assert_matches_reference, create_random_gpt2

BACKGROUND_LOAD_SCRIPT = """
import signal, sys, threading, time, gpt2viz
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
threading.Thread(target=gpt2viz.load, args=(sys.argv[1], "cpu"), daemon=True).start()
time.sleep(120)
"""


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with MockHub() as mock_hub:
        monkeypatch.setattr(constants, "ENDPOINT", mock_hub.url)
        url_template = mock_hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url_template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield mock_hub


@pytest.fixture
def push_model(hub, tmp_path):
    """A function that commits a tiny GPT-2, and returns it."""

    def push_commit(branch="main", has_tokenizer=True, **config_overrides):
        directory = tmp_path / f"commit-{len(hub.commits)}"
        network = create_random_gpt2(vocab_size=3, **config_overrides)
        network.save_pretrained(directory)
        if has_tokenizer:
            create_character_backend("abc").save(str(directory / "tokenizer.json"))
        hub.push_directory(directory, branch)
        return network

    return push_commit


def trace_model(name=REPOSITORY_ID):
    return gpt2viz.load(name, "cpu").trace("abcab")


def test_new_commit_replaces_cached_weights(hub, push_model):
    old_network = push_model()
    assert_matches_reference(trace_model(), old_network)
    new_network = push_model(n_layer=3)
    assert_matches_reference(trace_model(), new_network)
    hub.status = "unavailable"
    assert_matches_reference(trace_model(), new_network)


def test_revision_selects_a_branch_or_commit(hub, push_model):
    old_network = push_model("step1000", n_layer=1)
    push_model()
    for revision in ("step1000", hub.commits["step1000"][0]):
        assert_matches_reference(trace_model(f"{REPOSITORY_ID}@{revision}"), old_network)


def test_file_that_was_absent_is_found_after_a_push(push_model):
    push_model(has_tokenizer=False)
    with pytest.raises(InputError, match="has no tokenizer files"):
        trace_model()
    network = push_model()
    assert_matches_reference(trace_model(), network)


def test_failed_update_leaves_the_cached_commit_usable(hub, push_model):
    network = push_model()
    trace_model()
    push_model(has_tokenizer=False, n_layer=3)
    with pytest.raises(InputError):
        trace_model()
    hub.status = "unavailable"
    assert_matches_reference(trace_model(), network)


def test_cached_preset_makes_no_request(hub, push_model):
    hub.repository_id = "distilbert/distilgpt2"
    network = push_model()
    trace_model("distilgpt2")
    hub.requested_paths.clear()
    assert_matches_reference(trace_model("distilgpt2"), network)
    assert hub.requested_paths == []


@pytest.mark.parametrize(
    ("name", "status", "expected_code", "expected_cause"),
    [
        (REPOSITORY_ID, "gated", "gated_repository", GATED_EXPLANATION),
        ("owner/other", "available", "missing_repository", "Repository Not Found"),
        (f"{REPOSITORY_ID}@v9", "available", "missing_repository", "Revision Not Found"),
        (REPOSITORY_ID, "unavailable", "download", "503"),
    ],
)
def test_error_keeps_the_explanation_of_the_hub(hub, push_model, name, status, expected_code, expected_cause):
    push_model()
    hub.status = status
    with pytest.raises(InputError, match=expected_cause) as exception_info:
        trace_model(name)
    assert exception_info.value.code == expected_code
    assert expected_cause in exception_info.value.details["cause"]


def test_model_too_large_for_memory_is_refused_before_its_download(hub, push_model, monkeypatch):
    push_model()
    files = hub.commits["main"][1]
    files["config.json"] = json.dumps(json.loads(files["config.json"]) | {"dtype": "bfloat16"}).encode()
    monkeypatch.setattr(memory, "get_memory_limit", lambda: 1.5 * len(files["model.safetensors"]))
    with pytest.raises(InputError, match="GB of memory as float32"):
        trace_model()
    assert not any(path.endswith(".safetensors") for path in hub.requested_paths)


def test_downloaded_bytes_equal_the_size_of_the_files(hub, push_model):
    push_model()
    gpt2viz.load(REPOSITORY_ID, torch.device("cpu"))
    assert downloaded_bytes[REPOSITORY_ID] == sum(map(len, hub.commits["main"][1].values()))


def test_xet_transfer_and_reconstruction_are_counted_once(tmp_path):
    progress_class = create_progress_class("owner/xet", tmp_path)
    with XetDownloadProgressReporter(
        reconstruction_desc="file", total=1000, log_level=logging.INFO, tqdm_class=progress_class
    ) as reporter:
        for received, written, expected in [(400, 0, 400), (900, 500, 900), (900, 1000, 1000)]:
            report = SimpleNamespace(
                total_bytes=1000,
                total_bytes_completed=written,
                total_transfer_bytes_completed=received,
                total_bytes_completion_rate=None,
                total_transfer_bytes_completion_rate=None,
            )
            reporter.update_progress(report)
            assert downloaded_bytes["owner/xet"] == expected


@pytest.mark.slow
def test_interrupt_during_a_background_download_leaves_no_partial_file(hub, push_model, tmp_path):
    push_model()
    hub.status = "stalled"
    cache_directory = tmp_path / "cache"
    env = os.environ | {
        "HF_ENDPOINT": hub.url,
        "HF_HUB_CACHE": str(cache_directory),
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
    }
    with subprocess.Popen(
        [sys.executable, "-c", BACKGROUND_LOAD_SCRIPT, REPOSITORY_ID],
        env=env,
    ) as process:
        deadline = time.monotonic() + 90
        while sum(path.endswith(".safetensors") for path in hub.requested_paths) < 2:  # HEAD, then GET
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        assert list(cache_directory.rglob("*.incomplete"))
        time.sleep(0.5)  # for the response's headers to reach the client
        process.send_signal(signal.SIGINT)
    assert not list(cache_directory.rglob("*.incomplete"))
