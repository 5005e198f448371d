"""Run fits here or through joblib. An outcome depends on its task alone, never on where it ran."""

import math
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pickle import PicklingError
from typing import Any, Self

import joblib
from joblib.parallel import LokyBackend, get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from rademacher.data.options import thread_count
from rademacher.errors import InputError

_SECONDS_A_BATCH = 0.1
_SECONDS_WORTH_NEW_PROCESSES = 3.0  # each has to import scikit-learn
_SECONDS_WORTH_IDLE_PROCESSES = 0.15
_SHARE_TO_JUDGE_BY = 0.15  # of those times; a first fit may be slow only because it imports or compiles
_IDLE_LIFETIME = 300.0  # joblib keeps its processes this long
_SWALLOWED_INTERRUPT = "Training interrupted by user"  # scikit-learn's networks turn Ctrl-C into this
_IMPORTING_PROCESS = os.getpid()

Job = Callable[[Any], Any]
Warned = dict[tuple[type[Warning], str, int], str]  # (category, file, line): message


@dataclass(frozen=True)
class _Done:
    outcomes: list[Any]
    seconds: float
    warned: Warned


@dataclass(frozen=True)
class _Batch:
    """Carries its own data. As an argument, Dask would store the data on one worker and lose it with it."""

    job: Job
    tasks: Sequence[Any]

    def run(self) -> _Done:
        with _contained() as warned:
            started = time.perf_counter()
            outcomes = [self.job(task) for task in self.tasks]
            seconds = time.perf_counter() - started
        return _Done(outcomes, seconds, warned)


@lru_cache(maxsize=1)
def _thread_pools(_modules_loaded: int) -> ThreadpoolController:
    """Looking for native thread pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


def _in_main_thread() -> bool:
    """Thread limits and warning filters are process-wide, so only the main thread changes them."""
    return threading.current_thread() is threading.main_thread()


def one_native_thread() -> AbstractContextManager[Any]:
    return _thread_pools(len(sys.modules)).limit(limits=1) if _in_main_thread() else nullcontext()


@contextmanager
def _contained() -> Iterator[Warned]:
    """Hold fits to one thread, as sums depend on the number of threads, and collect their warnings."""
    warned: Warned = {}
    if not _in_main_thread():
        yield warned
        return
    with one_native_thread(), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _SWALLOWED_INTERRUPT)
        yield warned
    warned.update({(item.category, item.filename, item.lineno): str(item.message) for item in caught})
    if any(message.startswith(_SWALLOWED_INTERRUPT) for message in warned.values()):
        raise KeyboardInterrupt


class Workers:
    """A context manager that runs fits, and on exit issues each of their warnings once.

    Without `n_jobs` or a joblib configuration, fits run here until the rest would repay starting processes.
    """

    _processes_last_used = -math.inf

    def __init__(self, n_jobs: int | None) -> None:
        backend, configured_jobs = get_active_backend()
        self._local = isinstance(backend, LokyBackend)
        self._automatic = self._local and n_jobs is None and configured_jobs is None
        requested = configured_jobs if n_jobs is None else thread_count(n_jobs)
        inherited = self._local and os.getpid() != _IMPORTING_PROCESS  # joblib's pool does not survive a fork
        nested = bool(backend.nesting_level) and requested is None  # an outer loop already fills the cores
        self._n_jobs = 1 if inherited or nested else requested or -1
        self._streams = backend.supports_return_generator
        self._seconds_a_fit = 0.0  # the mean of the latest batch; 0 before any
        self._seconds_spent = 0.0
        self.fits_to_follow = 0  # beyond those of the current run, where the caller knows
        self._warned: Warned = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for (category, file, line), message in self._warned.items():
            warnings.warn_explicit(message, category, file, line)

    def run(self, job: Job, tasks: Sequence[Any], deadline: float = math.inf, at_least: int = 0) -> Iterator:
        """Yield `job(task)` in order. Past the monotonic `deadline`, start only the first `at_least`."""

        def wanted(position: int) -> bool:
            return position < len(tasks) and (position < at_least or time.monotonic() < deadline)

        position = 0
        while wanted(position) and self._stays_here(len(tasks) - position, deadline):
            yield from self._collect(_Batch(job, tasks[position : position + 1]).run())
            position += 1
        if wanted(position):
            workers = joblib.effective_n_jobs(self._n_jobs)
            yield from self._distribute(self._batches(job, tasks, position, wanted, workers))

    def _stays_here(self, fits_left: int, deadline: float) -> bool:
        if self._n_jobs == 1 or not self._automatic:
            return self._n_jobs == 1
        idle = time.monotonic() - Workers._processes_last_used < _IDLE_LIFETIME
        worth_it = _SECONDS_WORTH_IDLE_PROCESSES if idle else _SECONDS_WORTH_NEW_PROCESSES
        seconds_left = min(fits_left * self._seconds_a_fit, deadline - time.monotonic())
        seconds_left += self.fits_to_follow * self._seconds_a_fit
        unsure = self._seconds_spent < _SHARE_TO_JUDGE_BY * worth_it
        return fits_left == 1 or unsure or seconds_left < worth_it or joblib.cpu_count() == 1

    def _batches(
        self, job: Job, tasks: Sequence[Any], position: int, wanted: Callable[[int], bool], workers: int
    ) -> Iterator[_Batch]:
        """joblib pulls these as workers free up. They shrink towards the end, so that all finish together."""
        while wanted(position):
            fitting = _SECONDS_A_BATCH / self._seconds_a_fit if self._seconds_a_fit else 1
            size = max(1, int(min(fitting, (len(tasks) - position) / (2 * workers))))
            yield _Batch(job, tasks[position : position + size])
            position += size

    def _distribute(self, batches: Iterator[_Batch]) -> Iterator:
        parallel = Parallel(self._n_jobs, return_as="generator" if self._streams else "list", batch_size=1)
        try:
            finished = parallel(delayed(batch.run)() for batch in batches)
            for done in finished:
                yield from self._collect(done)
        except PicklingError as error:
            raise InputError(
                "The model or the data cannot be sent to a worker process. Pass n_jobs=1."
            ) from error
        except BrokenExecutor as error:
            raise InputError(
                "A worker process died, perhaps for lack of memory, or could not load the model. "
                "Try a smaller n_jobs; n_jobs=1 fits in this process."
            ) from error
        except GeneratorExit:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of the fits that this cancels
                del finished
            raise
        if self._local:
            Workers._processes_last_used = time.monotonic()

    def _collect(self, done: _Done) -> list[Any]:
        self._seconds_a_fit = done.seconds / len(done.outcomes)
        self._seconds_spent += done.seconds
        self._warned = done.warned | self._warned
        return done.outcomes
