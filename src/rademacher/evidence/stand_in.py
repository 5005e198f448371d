"""Proofs from another table, whose columns have the true merits as their true means."""

import numpy as np

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.bounds.method import Method
from rademacher.data.blocks import ArrayBlocks
from rademacher.evidence.base import Budget, Floor, Proofs
from rademacher.evidence.means import proofs_for
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.scale import UNIT, Scale
from rademacher.evidence.weighted import WeightedProofs
from rademacher.sums.base import SignedTable
from rademacher.sums.real import RealTable

_BY_STRATA = Method("betting bound on equally weighted parts", "metrics.md#equally-weighted-parts")


class StandInProofs(Proofs):
    """No figure passes what was observed, though the other table's means may."""

    def __init__(self, inner: Proofs, merits: Floats, method: Method) -> None:
        self._inner, self._merits, self._method, self.test = inner, merits, method, inner.test

    @classmethod
    def on_rows(cls, rows: SignedTable, merits: Floats, method: Method) -> "StandInProofs":
        return cls(proofs_for(Residuals(UNIT, rows, rows)), merits, method)

    @classmethod
    def on_strata(
        cls, scores: Array, strata: Integers, values: Floats, scale: Scale = UNIT
    ) -> "StandInProofs":
        """For the mean, over the strata, of the mean score in each."""
        weights = 1 / np.bincount(strata)[strata]
        weights /= weights.mean()
        rows = RealTable(
            ArrayBlocks(scores), values, weights**2 @ (scores - values) ** 2, (-np.inf, np.inf), weights
        )
        return cls(WeightedProofs(Residuals(scale, rows, rows)), scale.merit(values), _BY_STRATA)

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
