"""Bounded scores in units of unequal weight, whose means need only average to the target."""

from math import log, sqrt

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.betting import Stakes, moment_lower
from rademacher.bounds.gaffke import gaffke_lower
from rademacher.bounds.method import Method
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.table_proofs import TableProofs


class BettingProofs(TableProofs):
    """With shares s, a column's tilt is Σ s²(x − mean)."""

    def __init__(self, residuals: Residuals, stakes: Stakes) -> None:
        super().__init__(residuals)
        assert stakes.shares is not None
        self._stakes, self._shares = stakes, stakes.shares
        self._shrink = self._shares.mean() ** 2  # from spreads to Σ s²(x − mean)²
        if np.ptp(self._shares):
            self._tilts = self._shares**2 @ (
                residuals.unit_merits(np.arange(residuals.width)) - residuals.merits
            )

    def _lower(self, column: Floats, level: float) -> float:
        return self._stakes.lower(column, level)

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


class WeightedProofs(BettingProofs):
    method = Method("betting bound", "tables.md#unequal-groups")

    def __init__(self, residuals: Residuals) -> None:
        weights = residuals.units.weights
        assert weights is not None
        super().__init__(residuals, Stakes.for_unlike_rows(weights))
        # Groups of one size share a mean. If nearly all have one, writing off the others costs less than betting.
        self._usual = weights == np.sort(weights)[self.n // 2]
        self._usual_share = float(weights[self._usual].sum() / self.n)
        is_cheap = self.n * (1 - self._usual_share) <= min(1 + sqrt(self.n) / 8, self.n / 10)
        self._writes_off = residuals.unit == "group" and is_cheap
        if self._writes_off:
            self.method = Method("Gaffke's bound on the groups of the usual size", self.method.proof)

    def _lower(self, column: Floats, level: float) -> float:
        if self._writes_off:
            return self._usual_share * gaffke_lower(column[self._usual], level)
        return super()._lower(column, level)

    def _can_use_moments(self) -> bool:
        return not self._writes_off  # the bet's floor is none under Gaffke's bound on fewer groups
