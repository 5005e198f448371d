"""Proofs from another table, whose columns have the true merits as their true means."""

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.method import Method
from rademacher.evidence.base import Budget, Floor, Proofs
from rademacher.evidence.means import proofs_for
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.scale import UNIT
from rademacher.sums.base import SignedTable


class StandInProofs(Proofs):
    """No figure passes what was observed, though the other table's means may."""

    def __init__(self, inner: Proofs, merits: Floats, method: Method) -> None:
        self._inner, self._merits, self._method, self.test = inner, merits, method, inner.test

    @classmethod
    def on_rows(cls, rows: SignedTable, merits: Floats, method: Method) -> "StandInProofs":
        return cls(proofs_for(Residuals(UNIT, rows, rows)), merits, method)

    def limits(self, level: float) -> tuple[Floats, Floats]:
        lows, highs = self._inner.limits(level)
        return np.minimum(lows, self._merits), np.maximum(highs, self._merits)

    def floor(self, chosen: Integers, level: float) -> Floor:
        return Floor(min(self._inner.floor(chosen, level).merit, self._merits[chosen].min()), self._method)

    def winner_floor(self, winners: Integers, budget: Budget) -> Floor:
        return Floor(
            min(self._inner.winner_floor(winners, budget).merit, self._merits[winners].min()), self._method
        )

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> Floor:
        floor, method = self._inner.gain_floor(chosen, baseline, level)
        return Floor(min(floor, (self._merits[chosen] - self._merits[baseline]).min(initial=np.inf)), method)

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        leads = self._merits[challengers, None] - self._merits[targets]
        return self._inner.beats(challengers, targets, level) & (leads > 1e-12)
