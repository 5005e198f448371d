"""Progress on standard error, for work that turns out to be long."""

import os
import sys
import time
from typing import Self

QUIET_SECONDS = 2.0
_TERMINAL_INTERVAL = 0.2
_LOG_INTERVAL = 10.0


class Progress:
    """A context manager: call `advance` as work ends. `RADEMACHER_PROGRESS=0` silences it."""

    def __init__(self, label: str, total: float) -> None:
        self._label, self._total, self._done = label, total, 0.0
        self._started = time.monotonic()
        silent = sys.stderr is None or os.environ.get("RADEMACHER_PROGRESS") == "0"
        self._next_report = float("inf") if silent else self._started + QUIET_SECONDS
        self._line_width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._line_width:
            print("\r" + " " * self._line_width, end="\r", file=sys.stderr, flush=True)

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        now = time.monotonic()
        if now < self._next_report or not 0 < self._done < self._total:
            return
        seconds_left = (now - self._started) * (self._total / self._done - 1)
        self.say(f"{self._done / self._total:.0%}, about {seconds_left:.0f} s left")

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_report

    def say(self, news: str) -> None:
        """For work whose end is unknown: call it when a line `is_due`."""
        line, now = f"{self._label}: {news}", time.monotonic()
        if sys.stderr.isatty():
            self._line_width = max(self._line_width, len(line))
            print("\r" + line.ljust(self._line_width), end="", file=sys.stderr, flush=True)
            self._next_report = now + _TERMINAL_INTERVAL
        else:
            print(line, file=sys.stderr, flush=True)
            self._next_report = now + _LOG_INTERVAL
