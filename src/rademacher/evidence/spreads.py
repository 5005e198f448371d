"""How much scores, and differences between two candidates' scores, vary."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.levels import between_units_freedom, sandwich_factors
from rademacher.data.blocks import ArrayBlocks
from rademacher.sums.base import SignedTable
from rademacher.sums.real import RealTable

ENOUGH_FREEDOM = 10
_MOST_GATHERED = 8_000_000  # cells


@dataclass(frozen=True)
class Spread:
    """For some candidates or pairs of them, on the scale of merits."""

    units: Floats  # the sum of squared residuals over the units
    rows: Floats  # the same over the rows
    errors: Floats  # the standard error of the mean

    def __getitem__(self, chosen: Integers | int | None) -> "Spread":
        return Spread(self.units[chosen], self.rows[chosen], self.errors[chosen])


class Spreads:
    """Standard errors come from the cluster sandwich, unless a few large units leave it too unsteady.

    Then they come from a one-way analysis of variance, in which the small units inform on the large ones.
    Neither is ever below what independent rows would give.
    """

    def __init__(self, rows: SignedTable, units: SignedTable, width: float, leak: float) -> None:
        self._rows, self._units, self._width, self._leak = rows, units, width, leak
        self._factor, self.freedom = sandwich_factors(units.weights, units.n) if units.n > 1 else (0.0, 0.0)
        self._against: dict[int, Spread] = {}
        self._has_all_pairs = False  # a table keeps the products of all its columns, once it has needed them
        self._by_size: SignedTable | None = None
        if (
            isinstance(units, RealTable)
            and units is not rows
            and units.weights is not None
            and self.freedom < ENOUGH_FREEDOM
        ):
            self._by_size = units.reweighted(np.sqrt(units.weights))
            self.freedom = between_units_freedom(units.weights)
        self.own = self._measure(lambda table: table.spreads)

    def between(self, firsts: Integers, seconds: Integers) -> Spread:
        if len(firsts) == 1:
            return self.against(int(firsts[0]))[seconds][None]
        if not self._has_all_pairs:
            wanted, places = np.unique(np.r_[firsts, seconds], return_inverse=True)
            if 2 * len(wanted) <= len(self._rows.means) and len(wanted) * self._rows.n <= _MOST_GATHERED:
                return self._measure(partial(_among, wanted, places[: len(firsts)], places[len(firsts) :]))
            self._has_all_pairs = True
        return self._measure(lambda table: table.difference_spreads(firsts, seconds))

    def against(self, reference: int) -> Spread:
        if reference not in self._against:
            first, everyone = np.array([reference]), np.arange(len(self._rows.means))
            self._against[reference] = self._measure(lambda table: table.difference_spreads(first, everyone))[
                0
            ]
        return self._against[reference]

    def _measure(self, spreads_in: Callable[[SignedTable], Floats]) -> Spread:
        n, count, weights = self._rows.n, self._units.n, self._units.weights
        rows = np.maximum(spreads_in(self._rows), 0) / self._width**2
        units = rows if self._units is self._rows else spreads_in(self._units) / self._width**2
        variances = units * self._factor
        if self._by_size is not None and weights is not None:
            between = spreads_in(self._by_size) / self._width**2 * (n / count)
            within = np.maximum(rows - between, 0) / (n - count)
            power = weights @ weights / count**2
            variances = within / n + power * np.maximum(between - (count - 1) * within, 0) / (n * (1 - power))
        return Spread(
            units, rows, np.sqrt(np.maximum(variances / (1 - self._leak), rows / max(1, n * (n - 1))))
        )


def _among(wanted: Integers, firsts: Integers, seconds: Integers, table: SignedTable) -> Floats:
    """The spreads of differences, from the `wanted` columns alone. `firsts` and `seconds` are places among those."""
    if not isinstance(table, RealTable):
        return table.difference_spreads(wanted[firsts], wanted[seconds])
    cells, extremes = ArrayBlocks(table.columns(wanted)), (table.lowest, table.highest)
    narrow = RealTable(cells, table.means[wanted], table.spreads[wanted], extremes, table.weights)
    return narrow.difference_spreads(firsts, seconds)
