"""Request scheduling: superseding, queue limits, preemption and batching."""

import threading
from functools import partial

from torch.testing import assert_close

from gpt2viz import InputError
from gpt2viz.server.scheduler import MAX_FAST_JOBS, JobSupersededError, QueueFullError, Scheduler
from gpt2viz.server.service import ComputeService
from gpt2viz.server.settings import ServerSettings
from gpt2viz.views.state import ViewState
from tests.support.texts import generate_text

TIMEOUT_SECONDS = 60


def block_worker_thread(submit_task):
    """Submit a task that blocks the scheduler's worker thread until the returned event is set."""
    started_event = threading.Event()
    release_event = threading.Event()

    def wait_for_release(_context):
        started_event.set()
        release_event.wait(TIMEOUT_SECONDS)

    submit_task(wait_for_release)
    assert started_event.wait(TIMEOUT_SECONDS)
    return release_event


def test_full_queue_replaces_superseded_task_and_rejects_new_client():
    scheduler = Scheduler(list)
    release_event = block_worker_thread(partial(scheduler.submit_job, "blocking"))
    queued_futures = [scheduler.submit_job(key, lambda _: "old") for key in range(MAX_FAST_JOBS)]
    replacement_future = scheduler.submit_job(0, lambda _: "new")
    rejected_future = scheduler.submit_job("extra", lambda _: None)
    assert isinstance(queued_futures[0].exception(0), JobSupersededError)
    assert isinstance(rejected_future.exception(0), QueueFullError)

    release_event.set()
    assert replacement_future.result(TIMEOUT_SECONDS) == "new"
    assert [future.result(TIMEOUT_SECONDS) for future in queued_futures[1:]] == ["old"] * (MAX_FAST_JOBS - 1)


def test_short_tasks_run_when_long_task_yields():
    scheduler = Scheduler(list)
    execution_order = []

    def run_long_task(yield_control):
        yield_control()
        for step in range(2):
            scheduler.submit_job(step, lambda _: execution_order.append("short"))
            yield_control()
            execution_order.append("long")

    scheduler.submit_job("long", run_long_task).result(TIMEOUT_SECONDS)
    assert execution_order == ["short", "long", "short", "long"]


def test_queued_requests_share_one_forward_pass_and_errors_are_isolated(model_registry, tiny_model):
    service = ComputeService(ServerSettings(), model_registry)
    forward_calls = []
    model_registry.get_runner("").adapter.module.ln_f.register_forward_hook(
        lambda *_: forward_calls.append(1)
    )

    def submit_text(client_id, text):
        request = ViewState(text=text)
        return service.submit_request(client_id, "", lambda context: context.get_run(request), request)

    release_event = block_worker_thread(partial(service.submit_request, "blocking", ""))
    texts = generate_text(1), " ", generate_text(1, "korean"), generate_text(3, seed=1)
    futures = [submit_text(str(index), text) for index, text in enumerate(texts)]
    release_event.set()

    blank_text_future = futures.pop(1)
    assert isinstance(blank_text_future.exception(TIMEOUT_SECONDS), InputError)
    runs = [future.result(TIMEOUT_SECONDS) for future in futures]
    for run in runs:
        assert_close(run.get_logits(-1), tiny_model.trace(run.source.text).logits, atol=1e-3, rtol=0)
    assert len({run.source.text for run in runs}) == 3
    assert len(forward_calls) == 1
