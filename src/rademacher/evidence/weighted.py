"""Bounded scores in units of unequal weight, whose means need only average to the target."""

from math import log, sqrt

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.betting import Stakes, betting_lower, moment_lower
from rademacher.bounds.gaffke import gaffke_lower
from rademacher.bounds.method import Method
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.table_proofs import TableProofs


class WeightedProofs(TableProofs):
    """With shares s, a column's tilt is Σ s²(x − mean)."""

    method = Method("betting bound", "tables.md#unequal-groups")

    def __init__(self, residuals: Residuals) -> None:
        super().__init__(residuals)
        assert residuals.units.weights is not None
        self._weights, self._stakes = residuals.units.weights, Stakes.for_unlike_rows(residuals.units.weights)
        self._shares = self._weights / self._weights.max()
        self._shrink = self._shares.mean() ** 2  # from spreads to Σ s²(x − mean)²
        self._tilts = self._shares**2 @ (residuals.unit_merits(np.arange(residuals.width)) - residuals.merits)
        # If nearly all have one weight, writing off the others costs less than betting does.
        self._usual = self._weights == np.sort(self._weights)[self.n // 2]
        self._usual_share = float(self._weights[self._usual].sum() / self.n)
        self._writes_off = self.n * (1 - self._usual_share) <= min(1 + sqrt(self.n) / 8, self.n / 10)
        self._writes_off &= residuals.unit == "group"  # only groups of one size are known to share a mean
        if self._writes_off:
            self.method = Method("Gaffke's bound on the groups of the usual size", "tables.md#unequal-groups")

    def _lower(self, column: Floats, level: float) -> float:
        if self._writes_off:
            return self._usual_share * gaffke_lower(column[self._usual], level)
        return betting_lower(column, level, self._weights)

    def _can_use_moments(self) -> bool:
        return not self._writes_off  # the bet's floor is none under Gaffke's bound on fewer groups

    def _from_moments(self, means: Floats, spreads: Floats, tilts: Floats, level: float) -> Floats:
        return moment_lower(self._stakes, means, self._shrink * spreads, tilts, level)

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        stakes, needed, total = self._stakes, -log(level), self._shares.sum()
        leads, tilts = self.residuals.leads(challengers, targets), self._tilts
        squares = self._shrink * self.residuals.spreads.between(challengers, targets).units
        squares += leads * (
            2 * (tilts[challengers, None] - tilts[targets]) + self._shares @ self._shares * leads
        )
        hopeful = (leads > 0) & ((total * leads) ** 2 >= needed * squares)  # else the wealth is out of reach
        floors = np.zeros(leads.shape)
        floors[hopeful] = stakes.least_log_wealth(total * leads[hopeful], squares[hopeful])
        return self._settle_close_calls(
            floors >= needed,
            floors - needed / 2,
            (challengers, targets),
            lambda differences: stakes.log_wealth(differences) >= needed,
        )
