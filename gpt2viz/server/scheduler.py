"""Schedule compute jobs on one thread, because concurrent passes are slower than serial ones.

A job starts in the fast queue. If it calls `yield_control`, it is restarted in the slow queue, which runs one
job at a time and serves the fast queue at each later `yield_control`. Fast jobs that wait at the same time
can have their forward passes precomputed in one batch.
"""

import threading
import time
import traceback
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

YieldControl = Callable[[], None]
MAX_FAST_JOBS = 64
MAX_SLOW_JOBS = 4
MAX_BATCH_SIZE = 12
FAST_TIME_SLICE_SECONDS = 1.0  # with a much shorter slice, the fast queue grows while a class types


class QueueFullError(Exception):
    """Too many jobs are waiting; the client should retry."""


class JobSupersededError(Exception):
    """A newer job was submitted with the same key."""


# These two unwind a network's own code, which may catch `Exception`.
class _SlowJobSignal(BaseException):
    pass


class _SupersededSignal(BaseException):
    pass


def move_to_slow_queue() -> None:
    """The `yield_control` of a job in the fast queue."""
    raise _SlowJobSignal


@dataclass
class _Job:
    key: Hashable
    function: Callable[[YieldControl], Any]
    batch_item: Any
    future: Future[Any] = field(default_factory=Future)


_Queue = dict[Hashable, _Job]  # in insertion order


class Scheduler:
    def __init__(self, precompute_batch: Callable[[list[Any]], None]) -> None:
        self._precompute_batch = precompute_batch
        self._fast_queue: _Queue = {}
        self._slow_queue: _Queue = {}
        self._condition = threading.Condition()
        threading.Thread(target=self._run_loop, name="gpt2viz-compute", daemon=True).start()

    def submit_job(
        self, key: Hashable, function: Callable[[YieldControl], Any], batch_item: Any = None
    ) -> Future[Any]:
        """Queue `function`, superseding a waiting job with `key`. `batch_item` is for `precompute_batch`."""
        job = _Job(key, function, batch_item)
        job.future.set_running_or_notify_cancel()  # so that a disconnected client cannot cancel the future
        self._enqueue_job(job, self._fast_queue, MAX_FAST_JOBS)
        return job.future

    def _enqueue_job(self, job: _Job, queue: _Queue, capacity: int) -> None:
        with self._condition:
            if queue is self._slow_queue and job.key in self._fast_queue:
                job.future.set_exception(JobSupersededError())
                return
            if previous_job := self._fast_queue.pop(job.key, None) or self._slow_queue.pop(job.key, None):
                previous_job.future.set_exception(JobSupersededError())
            if len(queue) >= capacity:
                job.future.set_exception(QueueFullError())
            else:
                queue[job.key] = job
                self._condition.notify()

    def _dequeue_job(self, queue: _Queue) -> _Job | None:
        with self._condition:
            return queue.pop(next(iter(queue))) if queue else None

    def _run_loop(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._fast_queue or self._slow_queue)
            self._run_fast_jobs()
            self._run_slow_job()

    def _run_fast_jobs(self) -> None:
        deadline = time.monotonic() + FAST_TIME_SLICE_SECONDS
        while time.monotonic() < deadline and (job := self._dequeue_job(self._fast_queue)):
            if job.batch_item:
                self._precompute_waiting_jobs(job)
            self._run_job(job, move_to_slow_queue)

    def _precompute_waiting_jobs(self, first_job: _Job) -> None:
        with self._condition:
            jobs = [first_job, *(job for job in self._fast_queue.values() if job.batch_item)][:MAX_BATCH_SIZE]
        batch_items = [job.batch_item for job in jobs]
        for job in jobs:
            job.batch_item = None
        try:
            if len(batch_items) > 1:
                self._precompute_batch(batch_items)
        except Exception:  # each job then computes its own pass, and fails individually
            traceback.print_exc()

    def _run_slow_job(self) -> None:
        job = self._dequeue_job(self._slow_queue)
        if job is None:
            return

        def yield_control() -> None:
            if job.key in self._fast_queue:
                raise _SupersededSignal
            self._run_fast_jobs()

        self._run_job(job, yield_control)

    def _run_job(self, job: _Job, yield_control: YieldControl) -> None:
        try:
            job.future.set_result(job.function(yield_control))
        except _SlowJobSignal:
            self._enqueue_job(job, self._slow_queue, MAX_SLOW_JOBS)
        except _SupersededSignal:
            job.future.set_exception(JobSupersededError())
        except Exception as error:
            job.future.set_exception(error)


def run_in_thread(function: Callable[[], object]) -> Future[None]:
    """Run `function` on a new thread that then exits.

    A thread that has used PyTorch keeps its OpenMP workers until it exits. With more workers than cores, they
    sleep between operations instead of spinning, which doubles the time of a short pass.
    """
    future: Future[None] = Future()

    def run_function() -> None:
        try:
            function()
            future.set_result(None)
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run_function, daemon=True).start()
    return future
