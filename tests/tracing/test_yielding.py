"""A long pass yields between layers, and the passes that run meanwhile do not disturb it."""

import random

import pytest
from torch.testing import assert_close

from gpt2viz.server.scheduler import JobSupersededError, Scheduler
from tests.adapters.test_model_types import create_network, load_saved_network

LONG_IDS = random.Random(0).choices(range(2, 25), k=200)
SHORT_IDS = LONG_IDS[-7:]


@pytest.fixture(params=["native", "qwen3", "distilbert", "bart"])
def runner(request, tiny_model, tmp_path):
    if request.param == "native":
        return tiny_model._runner
    task = {"qwen3": "ForCausalLM", "distilbert": "ForMaskedLM", "bart": "ForSeq2SeqLM"}[request.param]
    return load_saved_network(create_network(request.param, task), tmp_path)._runner


def assert_runs_equal(run, expected_run):
    assert_close(run.get_logits(-1), expected_run.get_logits(-1))
    for attention_type, weights in expected_run.activations.attention.items():
        assert_close(run.activations.attention[attention_type].to_dense(), weights.to_dense())


def test_nested_passes_change_neither_result(runner):
    target = "le chat" if runner.adapter.architecture == "encoder-decoder" else None
    nested_runs = []

    def run_ids(token_ids, yield_control=None):
        return runner.run_tokens(runner.tokenize_text(token_ids), target=target, yield_control=yield_control)

    long_run = run_ids(LONG_IDS, lambda: nested_runs.append(run_ids(SHORT_IDS)))
    assert len(nested_runs) > runner.adapter.layer_count
    assert_runs_equal(long_run, run_ids(LONG_IDS))
    for nested_run in nested_runs:
        assert_runs_equal(nested_run, nested_runs[0])
    run_ids(SHORT_IDS, lambda: pytest.fail("A short pass must not yield."))


def test_newer_request_ends_a_pass_between_layers(runner):
    scheduler = Scheduler(list)
    yield_counts = []

    def run_long_job(yield_control):
        def supersede_and_yield():
            yield_counts.append(1)
            if len(yield_counts) == 3:  # the first two precede the pass, in the fast and in the slow queue
                scheduler.submit_job("key", lambda _: None)
            yield_control()

        runner.run_tokens(runner.tokenize_text(LONG_IDS), yield_control=supersede_and_yield)

    assert isinstance(scheduler.submit_job("key", run_long_job).exception(60), JobSupersededError)
    assert not any(
        module._forward_hooks or module._forward_pre_hooks for module in runner.adapter.module.modules()
    )
