"""The one thread pool. Work runs in short tasks that release the GIL, so Ctrl-C is heard between them."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_worker = threading.local()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], n_jobs: int
) -> Iterator[Outcome]:
    """Yield `function(task)` for each task in order, holding at most two outcomes per thread."""
    if n_jobs == 1 or len(tasks) <= 1:
        yield from map(function, tasks)
        return
    abandoned = threading.Event()
    # One pool per call: a lasting one would not survive a fork.
    pool = ThreadPoolExecutor(n_jobs, initializer=setattr, initargs=(_worker, "abandoned", abandoned))
    running: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) >= 2 * n_jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def stop_if_abandoned() -> None:
    """Call between the steps of a long task: it ends the task once nobody waits for it, as after Ctrl-C."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise CancelledError
