"""The returns of a backtest, before any are turned into contributions to a Sharpe ratio."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.score_table import ScoreTable
from rademacher.sums.base import SignedTable
from rademacher.sums.real import totals_by_unit

_ROWS_A_BLOCK = 2048
_MOST_SLICES = 512  # a few long runs are summed several times faster one by one
_Totals = tuple[Integers, Floats]  # some runs, and their sums


@dataclass(frozen=True, eq=False)
class Returns:
    source: ScoreTable
    table: SignedTable  # `source`, loaded
    periods_per_year: float | None  # None if the strategies are ranked by their mean

    @cached_property
    def order(self) -> Integers:
        """The rows, earliest first."""
        times = self.source.times
        return np.arange(self.table.n) if times is None else np.argsort(times, kind="stable")

    @cached_property
    def scales(self) -> Floats:
        """What turns each column's mean into its score, per row. Cash has the Sharpe ratio 0."""
        if self.periods_per_year is None:
            return np.ones_like(self.table.means)
        deviations = np.sqrt(self.table.spreads / (self.table.n - 1))
        return 1 / np.where(deviations > 0, deviations, 1)

    @property
    def scores(self) -> Floats:
        return self.table.means * self.scales

    def run_totals(self, edges: Integers, squares: bool = False) -> Floats:
        """(powers, runs, columns): the sums, and any sums of squares, between `edges` from 0 to n in time."""
        every_run, runs = np.arange(len(edges) - 1), np.empty(self.table.n, np.int64)
        runs[self.order] = np.repeat(every_run, np.diff(edges))
        shape = 1 + squares, len(every_run), len(self.table.means)

        def merge(*parts: _Totals) -> _Totals:
            is_whole = parts[0][0] is every_run
            totals = parts[0][1] if is_whole else np.zeros(shape)
            for present, sums in parts[is_whole:]:
                totals[:, present] += sums
            return every_run, totals

        return merge(self.source.rows.fold(partial(_block_totals, runs, squares), merge, _ROWS_A_BLOCK))[1]


def _block_totals(runs: Integers, squares: bool, start: int, block: Array) -> _Totals:
    own, block = runs[start : start + len(block)], block.astype(float, copy=False)
    steps = np.diff(own)
    cuts = [0, *(1 + np.flatnonzero(steps)), len(own)]
    if (steps < 0).any() or len(cuts) > _MOST_SLICES:
        parts = [totals_by_unit(block**power, own) for power in range(1, 2 + squares)]
        return parts[0][0], np.array([sums for _, sums in parts])
    slices = [block[first:last] for first, last in pairwise(cuts)]
    sums = [[np.einsum("ij->j", rows) for rows in slices]]
    if squares:
        sums.append([np.einsum("ij,ij->j", rows, rows) for rows in slices])
    return own[cuts[:-1]], np.array(sums)
