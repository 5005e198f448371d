"""What the benchmarks share. A speed module yields `Race`s from `races()`; a coverage module, `Tally`s."""

import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

REAL_TABLES = Path(__file__).resolve().parents[2] / "shared" / "data" / "tables"
_SECONDS_PER_CONTESTANT = 1.5


@dataclass(frozen=True)
class Race:
    """Our call against peers that do the same job, and against the floor: the bare work that it needs."""

    name: str
    ours: Callable[[], object]
    peers: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    floor: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    # For a peer that is timed on part of the job: the factor that scales it to the whole.
    scale: Mapping[str, float] = field(default_factory=dict)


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
    def falls_short(self):
        """Below the nominal level by more than three standard errors."""
        return self.coverage < self.nominal - 3 * math.sqrt(self.nominal * (1 - self.nominal) / self.runs)


def command(*arguments):
    """A call that runs `rademacher` in a new process."""
    line = [sys.executable, "-m", "rademacher", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def best_seconds(call):
    """The shortest of up to 15 runs. A first run may compile, so only one of over 20 s stands alone."""
    times = []
    while len(times) < 15 and (sum(times[1:]) < _SECONDS_PER_CONTESTANT and sum(times) < 20):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def print_races(races: Iterable[Race]):
    for race in races:
        ours = best_seconds(race.ours)
        print(f"{race.name}: {ours:.4g} s", flush=True)
        for name, call in {**race.peers, **race.floor}.items():
            theirs = best_seconds(call) * race.scale.get(name, 1)
            print(f"    {name}: {theirs:.4g} s ({theirs / ours:.3g}x ours)", flush=True)


def print_tallies(tallies: Iterable[Tally]):
    for tally in tallies:
        flag = "  SHORT" if tally.falls_short else ""
        print(
            f"{tally.figure} [{tally.status}] {tally.setting}: {tally.coverage:.3f} of {tally.runs}, "
            f"width {tally.width:.4g}{flag}",
            flush=True,
        )
