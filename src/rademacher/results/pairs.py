"""Who is shown to beat whom."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.method import Status
from rademacher.errors import InputError
from rademacher.reports.as_json import NOT_IN_JSON
from rademacher.reports.document import Chart, Report, Table
from rademacher.results.base import Result, result
from rademacher.results.on_demand import Deferred
from rademacher.wording import counted, percent

MOST_PAIRS = 5_000_000
_SCREEN_ROWS = 20


@dataclass(frozen=True, eq=False, slots=True)
class RankRanges(Deferred):
    """Each entry is for the candidate at that place in the ranking."""

    best_ranks: Integers
    worst_ranks: Integers
    status: Status
    beats: Booleans | None = None
    ends: tuple[Floats, Floats] | None = None  # of intervals, which stand in for a matrix too large to hold

    @classmethod
    def of_matrix(cls, beats: Booleans, status: Status) -> "RankRanges":
        return cls(1 + beats.sum(axis=0), len(beats) - beats.sum(axis=1), status, beats)

    @classmethod
    def of_intervals(cls, lows: Floats, highs: Floats, status: Status) -> "RankRanges":
        best = 1 + len(lows) - np.searchsorted(np.sort(lows), highs, side="right")
        return cls(best, len(lows) - np.searchsorted(np.sort(highs), lows), status, ends=(lows, highs))

    def positions(self) -> Iterator[tuple[int, int]]:
        if (count := int((self.best_ranks - 1).sum())) > MOST_PAIRS:
            raise InputError(
                f"There are {count:,} such pairs, and the limit is {MOST_PAIRS:,}. Go by best_rank and worst_rank, "
                "or compare fewer candidates."
            )
        for better in np.flatnonzero(self.worst_ranks < len(self.worst_ranks)).tolist():
            beaten = (
                self.beats[better]
                if self.beats is not None
                else self.ends[1] < self.ends[0][better]
                if self.ends
                else ()
            )
            yield from ((better, worse) for worse in np.flatnonzero(beaten).tolist())


@result
class Pairs(Result):
    """What `Comparison.pairs` returns: who is shown to beat whom. Iterating gives each (better, worse).

    All the pairs hold together, and so do the ranges of the true ranks. There may be up to 5 million pairs.

    Attributes:
        pairs: The names of each better candidate and of one that it beats. Two candidates that are in no pair together
            may still differ.
        status: How far the pairs can be trusted.
        confidence: The chance that all the pairs hold together.
        n_candidates: The number of candidates that were compared.
        caveats: What weakens the answer, in sentences.
        chart: What `plot` draws. It is not in JSON.
    """

    pairs: tuple[tuple[Hashable, Hashable], ...]
    status: Status
    confidence: float
    n_candidates: int
    caveats: tuple[str, ...]
    chart: Chart = field(metadata=NOT_IN_JSON, compare=False)

    def __iter__(self) -> Iterator[tuple[Hashable, Hashable]]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    def report(self) -> Report:
        total = counted(self.n_candidates * (self.n_candidates - 1) // 2, "pair")
        verdict = (
            f"In {len(self):,} of {total}, one candidate is really better. With {percent(self.confidence)} "
            f"confidence, all of these hold at once ({self.status})."
        )
        rows = [[str(better), str(worse)] for better, worse in self.pairs]
        table = Table(
            title="Who beats whom",
            header=["Better", "Worse"],
            rows=rows,
            align="ll",
            screen_rows=_SCREEN_ROWS,
        )
        return Report(
            title="Who beats whom", verdict=[verdict, *self.caveats], tables=[table], charts=[self.chart]
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {"better": [pair[0] for pair in self.pairs], "worse": [pair[1] for pair in self.pairs]}
