"""What the benchmarks share. A speed module yields `Race`s from `races()`; a coverage module, `Tally`s."""

import math
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import psutil

REAL_TABLES = Path(__file__).resolve().parents[2] / "shared" / "data" / "tables"
_SECONDS_PER_CONTESTANT = 1.0


@dataclass(frozen=True)
class Race:
    """Our call against peers that do the same job, and against the floor: the bare work that it needs."""

    name: str
    ours: Callable[[], object]
    peers: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    floor: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    # For a peer that is timed on part of the job: the factor that scales it to the whole.
    scale: Mapping[str, float] = field(default_factory=dict)
    goal: float = 10  # times faster than the fastest peer


@dataclass(frozen=True)
class Tally:
    """How often one figure held in one simulated setting."""

    figure: str
    status: str
    setting: str
    held: float
    runs: int
    width: float = math.nan  # the mean distance from the estimate to the bound
    nominal: float = 0.95

    @property
    def coverage(self):
        return self.held / self.runs

    @property
    def is_exact(self):
        """An enumerated coverage is given as a million runs or more."""
        return self.runs >= 10**6

    @property
    def falls_short(self):
        """So far below the nominal level that chance would do it less than once in a thousand studies."""
        from scipy.stats import binom

        if self.is_exact:
            return self.coverage < self.nominal - 1e-9
        return binom.cdf(round(self.held), self.runs, self.nominal) < 0.001


def topics(package):
    return [module.name for module in pkgutil.iter_modules(package.__path__) if module.name != "__main__"]


def command(*arguments):
    """A call that runs `rademacher` in a new process."""
    line = [sys.executable, "-m", "rademacher", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def best_seconds(call):
    """The shortest of up to 15 runs. A first run may compile, so only one of over 6 s stands alone."""
    times = []
    while len(times) < 15 and (sum(times[1:]) < _SECONDS_PER_CONTESTANT and sum(times) < 6):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def peak_megabytes(call):
    """The most by which this process and its children grow during a call, sampled every 2 ms."""
    process, done = psutil.Process(), threading.Event()

    def resident():
        total = process.memory_info().rss
        for child in process.children(recursive=True):
            with suppress(psutil.Error):
                if child.cmdline() != process.cmdline():  # a child that has not started yet shares our pages
                    total += child.memory_info().rss
        return total

    def watch():
        while not done.wait(0.002):
            sizes.append(resident())

    sizes = [resident()]
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        call()
    finally:
        done.set()
        watcher.join()
    return (max(sizes) - sizes[0]) / 1e6


def print_races(races: Iterable[Race]):
    """A Markdown table. A race is won at its goal, or within 1.5x of the floor."""
    print(
        "| Job | Seconds | Peak MB | Fastest peer, times slower | Ours over the floor | Won |\n"
        + "|---" * 6
        + "|"
    )
    for race in races:
        memory, ours = peak_megabytes(race.ours), best_seconds(race.ours)
        peer, floor = (
            min(
                ((best_seconds(call) * race.scale.get(name, 1) / ours, name) for name, call in calls.items()),
                default=None,
            )
            for calls in (race.peers, race.floor)
        )
        won = (peer and peer[0] >= race.goal) or (floor and floor[0] >= 1 / 1.5)
        cells = [
            race.name,
            f"{ours:.3g}",
            f"{memory:,.0f}",
            f"{peer[0]:,.{1 if peer[0] < 100 else 0}f}x {peer[1]}" if peer else "",
            f"{1 / floor[0]:.3g}x {floor[1]}" if floor else "",
            "yes" if won else "no" if peer or floor else "",
        ]
        print("| " + " | ".join(cells) + " |", flush=True)


def print_tallies(tallies: Iterable[Tally]):
    for tally in tallies:
        flag = "  SHORT" if tally.falls_short else ""
        print(
            f"{tally.figure} [{tally.status}] {tally.setting}: {tally.coverage:.3f} of {tally.runs}, "
            f"width {tally.width:.4g}{flag}",
            flush=True,
        )


def all_tallies(job):
    """One coverage study as a list, for a worker process."""
    topic, effort = job
    return list(import_module(f"benchmarks.coverage.{topic}").tallies(effort))
