"""Calls of a user's plain or async function: several at once, with delays, time-outs and Ctrl-C."""

import asyncio
import inspect
import math
import os
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any, Self

_POLL_SECONDS = 0.05
_LOOP_LOCK = threading.Lock()

Returned = tuple[Any, Any, BaseException | None]  # the arguments, and the value or the error


@dataclass(eq=False)
class _Attempt:
    arguments: Iterable[Any]
    due: float  # when to start it, and then when to give it up
    has_started: bool = False
    future: Future[None] | None = None


class Caller:
    """A context manager. Inside it Ctrl-C only counts `interrupts`, so that no bookkeeping is left half done.

    Threads are daemons, because a call that hangs cannot be killed and must not hold up the exit.
    """

    def __init__(self, function: Callable[..., Any], parallel: int, timeout: float | None) -> None:
        self._function, self._timeout = function, timeout
        self._is_inline = inspect.iscoroutinefunction(function) or (parallel == 1 and timeout is None)
        self._jobs: SimpleQueue[_Attempt | None] = SimpleQueue()
        self._ends: SimpleQueue[tuple[_Attempt, Any, BaseException | None]] = SimpleQueue()
        self._attempts: set[_Attempt] = set()
        self._threads = self._abandoned = self.interrupts = 0
        self._next_look = math.inf
        self.loop: asyncio.AbstractEventLoop | None = None  # to await on, if not the one in the background
        self._is_calling, self._handler = False, None

    def __enter__(self) -> Self:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            self._handler = signal.signal(signal.SIGINT, self._interrupt)  # type: ignore[assignment]
        return self

    def __exit__(self, *_: object) -> None:
        for _thread in range(self._threads):
            self._jobs.put(None)
        for attempt in self._attempts:
            if attempt.future:
                attempt.future.cancel()
        if self._handler:
            signal.signal(signal.SIGINT, self._handler)

    def __len__(self) -> int:
        return len(self._attempts)

    def submit(self, arguments: Iterable[Any], delay: float = 0.0) -> None:
        self._attempts.add(attempt := _Attempt(arguments, time.monotonic() + delay))
        if delay:
            self._next_look = min(self._next_look, attempt.due)
        else:
            self._start(attempt)

    def drop_delayed(self) -> None:
        self._attempts = {each for each in self._attempts if each.has_started}

    def returned(self) -> Iterator[Returned]:
        """Wait a moment for calls to end."""
        with suppress(Empty):
            yield from self._ended(*self._ends.get(timeout=_POLL_SECONDS))
            for _ in range(self._ends.qsize()):
                yield from self._ended(*self._ends.get())
        if (now := time.monotonic()) < self._next_look:
            return
        for attempt in [each for each in self._attempts if each.due <= now]:
            if attempt.has_started:
                self._abandoned += 1
                yield from self._ended(attempt, None, TimeoutError(f"no answer in {self._timeout:g} s"))
            elif not self.interrupts:
                self._start(attempt)
        self._next_look = min((each.due for each in self._attempts), default=math.inf)

    def _ended(self, attempt: _Attempt, value: Any, error: BaseException | None) -> Iterator[Returned]:
        if attempt not in self._attempts:  # it was given up
            return
        self._attempts.remove(attempt)
        if isinstance(error, KeyboardInterrupt):
            self.interrupts = max(1, self.interrupts)
        elif error is None or isinstance(error, Exception | asyncio.CancelledError):
            yield attempt.arguments, value, error
        else:
            raise error  # such as SystemExit, which asks for no retry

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
        if hasattr(value, "__await__"):
            with _LOOP_LOCK:
                loop = self.loop or _background_loop(os.getpid())
            attempt.future = asyncio.run_coroutine_threadsafe(self._await(attempt, value), loop)
        else:
            self._ends.put((attempt, value, None))

    async def _await(self, attempt: _Attempt, value: Awaitable[Any]) -> None:
        try:
            async with asyncio.timeout(self._timeout):
                self._ends.put((attempt, await value, None))
        except BaseException as error:
            self._ends.put((attempt, None, error))

    def _interrupt(self, *_: object) -> None:
        self.interrupts += 1
        if self._is_calling:
            self._is_calling = False
            raise KeyboardInterrupt


@cache
def _background_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for the life of the process, because a client that has used a loop fails on the next.

    It has a thread of its own, since the caller's may run a loop already, as in a notebook.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
