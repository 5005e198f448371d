"""Calls of a user's plain or async function: several at once, with retries, time-outs and Ctrl-C."""

import asyncio
import inspect
import math
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Self

_POLL_SECONDS = 0.05
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 60.0  # seconds before a retry; each is four times the last


class Returned(NamedTuple):
    arguments: Any
    value: Any
    error: BaseException | None  # of the last attempt, if all failed


@dataclass(eq=False)
class _Attempt:
    arguments: Iterable[Any]
    number: int
    due: float  # when to start it, and then when to give it up
    has_started: bool = False


class Caller:
    """A context manager. Inside it Ctrl-C only counts `interrupts`, so that no bookkeeping is left half done.

    Threads are daemons, because a call that hangs cannot be killed and must not hold up the exit.
    """

    def __init__(
        self, function: Callable[..., Any], parallel: int, retries: int, timeout: float | None
    ) -> None:
        self._function, self.retries, self._timeout = function, retries, timeout
        self._is_inline = inspect.iscoroutinefunction(function) or (parallel == 1 and timeout is None)
        self._jobs: SimpleQueue[_Attempt | None] = SimpleQueue()
        self._ends: SimpleQueue[tuple[_Attempt, Any, BaseException | None]] = SimpleQueue()
        self._attempts: set[_Attempt] = set()
        self._threads = self._abandoned = self.interrupts = 0
        self._next_look = math.inf
        self._loop: asyncio.AbstractEventLoop | None = None
        self._loop_lock, self._is_calling, self._handler = threading.Lock(), False, None

    def __enter__(self) -> Self:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            self._handler = signal.signal(signal.SIGINT, self._interrupt)  # type: ignore[assignment]
        return self

    def __exit__(self, *_: object) -> None:
        for _thread in range(self._threads):
            self._jobs.put(None)
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)
        if self._handler:
            signal.signal(signal.SIGINT, self._handler)

    def __len__(self) -> int:
        return len(self._attempts)

    def submit(self, arguments: Iterable[Any]) -> None:
        self._attempts.add(attempt := _Attempt(arguments, 0, 0.0))
        self._start(attempt)

    def stop_retrying(self) -> None:
        self.retries, self._attempts = -1, {each for each in self._attempts if each.has_started}

    def returned(self) -> Iterator[Returned]:
        """Wait a moment for calls to end. Once retries are stopped, those that fail are left out."""
        with suppress(Empty):
            yield from self._ended(*self._ends.get(timeout=_POLL_SECONDS))
            while not self._ends.empty():
                yield from self._ended(*self._ends.get())
        if (now := time.monotonic()) < self._next_look:
            return
        for attempt in [each for each in self._attempts if each.due <= now]:
            if attempt.has_started:
                self._abandoned += 1
                yield from self._ended(attempt, None, TimeoutError(f"no answer in {self._timeout:g} s"))
            elif attempt in self._attempts and not self.interrupts:
                self._start(attempt)
        self._next_look = min((each.due for each in self._attempts), default=math.inf)

    def _ended(self, attempt: _Attempt, value: Any, error: BaseException | None) -> Iterator[Returned]:
        if attempt not in self._attempts:  # it was given up
            return
        self._attempts.remove(attempt)
        if isinstance(error, KeyboardInterrupt):
            self.interrupts = max(1, self.interrupts)
        elif not isinstance(error, Exception | asyncio.CancelledError | None):
            raise error  # such as SystemExit, which asks for no retry
        elif error is None or (attempt.number == self.retries and not self.interrupts):
            yield Returned(attempt.arguments, value, error)
        elif attempt.number < self.retries:
            due = time.monotonic() + min(_FIRST_PAUSE * 4 ** min(attempt.number, 9), _LONGEST_PAUSE)
            self._attempts.add(_Attempt(attempt.arguments, attempt.number + 1, due))
            self._next_look = min(self._next_look, due)

    def _start(self, attempt: _Attempt) -> None:
        attempt.has_started, attempt.due = True, time.monotonic() + (self._timeout or math.inf)
        self._next_look = min(self._next_look, attempt.due)
        if self._is_inline:
            self._call(attempt)
            return
        if self._threads < len(self._attempts) + self._abandoned:
            self._threads += 1
            threading.Thread(target=self._work, daemon=True).start()
        self._jobs.put(attempt)

    def _work(self) -> None:
        while attempt := self._jobs.get():
            self._call(attempt)

    def _call(self, attempt: _Attempt) -> None:
        try:
            try:
                self._is_calling = self._is_inline
                value = self._function(*attempt.arguments)
            finally:
                self._is_calling = False
        except BaseException as error:
            self._ends.put((attempt, None, error))
            return
        if inspect.isawaitable(value):
            asyncio.run_coroutine_threadsafe(self._await(attempt, value), self._running_loop())
        else:
            self._ends.put((attempt, value, None))

    async def _await(self, attempt: _Attempt, value: Awaitable[Any]) -> None:
        try:
            async with asyncio.timeout(self._timeout):
                self._ends.put((attempt, await value, None))
        except BaseException as error:
            self._ends.put((attempt, None, error))

    def _running_loop(self) -> asyncio.AbstractEventLoop:
        """In a thread of its own, since the caller's may have one already, as in a notebook."""
        with self._loop_lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_serve, args=[self._loop], daemon=True).start()
            return self._loop

    def _interrupt(self, *_: object) -> None:
        self.interrupts += 1
        if self._is_calling:
            self._is_calling = False
            raise KeyboardInterrupt


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:  # on leaving, it cancels what is unfinished
        runner.get_loop().run_forever()
