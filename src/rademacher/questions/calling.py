"""Scoring cells with the user's `evaluate`, for `race` and `Holdout`: in batches, with retries, through outages."""

import math
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, Self

from rademacher.bounds.argument_checks import positive
from rademacher.data import options
from rademacher.data.asking import spelled
from rademacher.errors import InputError
from rademacher.machine.progress import Progress
from rademacher.machine.user_calls import Caller
from rademacher.wording import counted

Cell = tuple[int, int]  # the positions of a candidate and an example
Ask = Callable[
    [], list[Cell]
]  # the cells of one call, all of one candidate; none if there is no call for now
Tell = Callable[
    [Cell, float | None, bool], None
]  # the score or None for a failure, and whether it was retried

FIRST_PAUSE, LONGEST_PAUSE = 0.05, 15.0  # seconds before a retry; each is four times the last
_PATIENT, _HASTY = 8, 2  # retries: eight wait 62 seconds in all
_PROBES = 12  # that fail in a row make an outage
_BUGS = (TypeError, NameError, AttributeError, ImportError, InputError)
_GRACE_SECONDS = 2.0  # after Ctrl-C, for the calls in flight


class CallFailed(InputError):
    """A call failed on every attempt, or the service is down. The cause is the last error."""


@dataclass(frozen=True)
class Calling:
    """How to call `evaluate`."""

    evaluate: Callable[[Any, Any], Any]
    parallel: int
    batch: int | None
    retries: int | None
    timeout: float | None
    counts_worst: bool

    @classmethod
    def of(cls, evaluate: Any, parallel: Any, batch: Any, retries: Any, timeout: Any, on_error: Any) -> Self:
        if on_error not in ("stop", "worst"):
            raise InputError(f"on_error must be 'stop' or 'worst'; got {on_error!r}.")
        return cls(
            evaluate,
            options.whole_number(parallel, "parallel"),
            None if batch is None else options.whole_number(batch, "batch"),
            None if retries is None else options.whole_number(retries, "retries", 0),
            None if timeout is None else positive(timeout, "timeout"),
            on_error == "worst",
        )


@dataclass(eq=False, slots=True)
class _Job:
    cells: list[Cell]
    arguments: tuple[Any, Any]
    tries: int = 0  # that failed
    recoveries: int = 0  # of the service, after each of which it failed again
    is_last_try: bool = False
    suspect: "_Job | None" = None  # if this is a probe: the job whose failure may be an outage

    def __iter__(self) -> Iterator[Any]:
        return iter(self.arguments)


class Evaluator(Caller):
    """A context manager. Once there is a `problem` or an interrupt, it awaits the calls in flight and makes no more.

    A failure counts as the worst score only if a *probe*, a call that is known to work, succeeds right after it.
    `checked` turns what `evaluate` returned into a score, or raises an `InputError`.
    """

    def __init__(
        self,
        calling: Calling,
        candidates: dict[Hashable, Any],
        examples: Sequence[Any],
        checked: Callable[[Cell, Any], float],
    ) -> None:
        super().__init__(calling.evaluate, calling.parallel, calling.timeout)
        self.calling, self._examples, self.checked = calling, examples, checked
        self._names, self._candidates = list(candidates), list(candidates.values())
        self.problem: InputError | None = None
        self.working: dict[int, Cell] = {}  # for each candidate, its latest success
        self.probe_rows: Sequence[int] = range(len(examples))  # to try while nothing is known to work
        self.baseline: int | None = None  # if it never answers, that is an outage and no score to beat
        self.is_discreet = False  # if so, it learns no probe, and its progress tells of no failure
        self._queue: deque[_Job] = deque()
        self._trouble = ""

    @property
    def has_stopped(self) -> bool:
        return bool(self.problem or self.interrupts)

    def run(self, ask: Ask, tell: Tell, label: str, news: Callable[[], str], *, once: bool = False) -> None:
        """Until `ask` has nothing and no call is in flight. With `once`, a call that goes wrong is left out."""
        deadline, parallel = math.inf, self.calling.parallel
        with Progress(label, math.inf) as progress:
            while self.interrupts < 2 and time.monotonic() < deadline:
                if self.interrupts:
                    deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
                while len(self) < parallel and not self.has_stopped:
                    if self._queue:
                        self.submit(self._queue.popleft())
                    elif cells := ask():
                        self.submit(self._job(cells))
                    else:
                        break
                if self.has_stopped:
                    self.drop_delayed()
                if not len(self):
                    break
                for job, value, error in self.returned():
                    try:
                        if error is None:
                            self._succeeded(job, value, tell)
                        elif not (once or self.has_stopped):
                            self._failed(job, error, tell)
                    except InputError as refusal:
                        self.problem = self.problem or (None if once else refusal)
                if progress.is_due:
                    progress.say(news() + ("" if self.is_discreet else self._trouble))

    def score(self, cells: Iterable[Cell], tell: Tell, label: str, *, once: bool = False) -> None:
        """Score these cells. Unless `once`, raise what stops that."""
        cells, size = list(cells), self.calling.batch
        calls = ([cell] for cell in cells) if size is None else _batches(cells, size)
        started = 0

        def ask() -> list[Cell]:
            nonlocal started
            started += len(call := next(calls, []))
            return call

        self.run(ask, tell, label, lambda: f"{started:,} of {len(cells):,}", once=once)
        if self.interrupts and not once:
            raise KeyboardInterrupt
        if self.problem and not once:
            raise self.problem

    def scores(self, cells: Iterable[Cell], label: str, *, once: bool = False) -> list[tuple[Cell, float]]:
        """Those of the calls that succeed."""
        found: list[tuple[Cell, Any]] = []
        self.score(cells, lambda cell, score, _: found.append((cell, score)), label, once=once)
        return sorted(each for each in found if each[1] is not None)

    def _job(self, cells: list[Cell], **more: Any) -> _Job:
        candidate, row = cells[0]
        batch = self.calling.batch
        examples = self._examples[row] if batch is None else [self._examples[row] for _, row in cells]
        return _Job(cells, (self._candidates[candidate], examples), **more)

    def _succeeded(self, job: _Job, value: Any, tell: Tell) -> None:
        self._trouble = ""
        if job.suspect:
            if not self.has_stopped:
                self._probed(job.suspect, job, tell)
            return
        values = [value] if self.calling.batch is None else _listed(value, len(job.cells))
        for cell, each in zip(job.cells, values, strict=True):
            tell(cell, self.checked(cell, each), job.tries > 0)
        if not self.is_discreet:
            self.working[job.cells[0][0]] = job.cells[0]

    def _failed(self, job: _Job, error: BaseException, tell: Tell) -> None:
        job.tries, calling = job.tries + 1, self.calling
        what = f"{type(error).__name__}: {str(error)[:200]}"
        self._trouble = f"; waiting after {type(error).__name__}"
        is_bug = isinstance(error, _BUGS) and not self.working
        patience = calling.retries if calling.retries is not None else _HASTY if is_bug else _PATIENT
        if job.suspect:
            if job.tries >= _PROBES or job.suspect.recoveries >= _PATIENT:
                raise CallFailed(
                    f"Calls keep failing, whatever the example, with {what}. That looks like an outage, so none of "
                    "them was scored. Run again when it is over."
                ) from error
            self._probe(job.suspect, job.tries, _pause(job.tries) if job.tries <= patience else 0.0)
        elif not calling.counts_worst:
            if job.tries > patience:
                candidate, row = job.cells[0]
                raise CallFailed(
                    f"evaluate failed for {described(self._names[candidate], row)} after "
                    f"{counted(job.tries, 'attempt')}, with {what}. Mend it, or pass {spelled(on_error='worst')}."
                ) from error
            self.submit(job, _pause(job.tries))
        elif job.tries < self._quick_retries:
            self.submit(job, _pause(job.tries))
        elif job.is_last_try or not (self.working or len(self.probe_rows)):
            self._give_up(job, tell)
        else:
            self._probe(job, 0, 0.0)

    @property
    def _quick_retries(self) -> int:
        """A failure that is the cell's own should not cost a minute, so the probes do the waiting."""
        return _HASTY if self.calling.retries is None else self.calling.retries

    def _probe(self, suspect: _Job, tries: int, delay: float) -> None:
        """With the suspect's own candidate if that has ever worked, since each may have a service of its own."""
        candidate, rows = suspect.cells[0][0], self.probe_rows
        cell, other = self.working.get(candidate), candidate
        if candidate != self.baseline or not len(rows):
            cell = cell or next(reversed(self.working.values()), None)
            other = (candidate + 1 + tries) % len(self._names)
        cell = cell or (other, rows[tries * len(rows) // _PROBES])
        self.submit(self._job([cell], tries=tries, suspect=suspect), delay)

    def _probed(self, suspect: _Job, probe: _Job, tell: Tell) -> None:
        self.working.setdefault(probe.cells[0][0], probe.cells[0])
        if probe.tries:  # the service was down, and the probe may have used up what a rate limit allows
            suspect.recoveries += 1
            self.submit(suspect, _pause(1 + suspect.recoveries) if self._quick_retries else 0.0)
        elif self._quick_retries:
            suspect.is_last_try = True
            self.submit(suspect, _pause(suspect.tries))
        else:
            self._give_up(suspect, tell)

    def _give_up(self, job: _Job, tell: Tell) -> None:
        """A batch is halved until the examples at fault stand alone."""
        if half := len(job.cells) // 2:
            self._queue.extend(
                self._job(part, tries=job.tries) for part in (job.cells[:half], job.cells[half:])
            )
        else:
            tell(job.cells[0], None, False)


def described(name: Hashable, row: int) -> str:
    return f"candidate {repr(name)[:60]} on example {row} (counting from 0)"


def _pause(tries: int) -> float:
    return min(FIRST_PAUSE * 4 ** min(tries - 1, 9), LONGEST_PAUSE)


def _batches(cells: list[Cell], size: int) -> Iterator[list[Cell]]:
    for _, group in groupby(sorted(cells), itemgetter(0)):
        own = list(group)
        yield from (own[start : start + size] for start in range(0, len(own), size))


def _listed(value: Any, count: int) -> list[Any]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | dict | set)
    if not (is_list and getattr(value, "shape", None) != () and len(values := list(value)) == count):
        raise InputError(
            f"With batch, evaluate gets a list of examples, and must return a list of their scores in that order. "
            f"For {counted(count, 'example')} it returned {repr(value)[:60]}."
        )
    return values
