"""What the proofs for a table of bounded scores share, whatever bounds a single column."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.method import Method
from rademacher.bounds.sign_draws import VARIANCE_AWARE_FROM, sign_draw_margin, variance_aware_margin
from rademacher.evidence.base import Floor, Proofs
from rademacher.evidence.residuals import Residuals

FEWEST_GROUPS_TO_TEST = 30  # effective groups; with fewer, the proved test rules out next to nothing
# Up to this many cells are read again. Past it a floor from moments, which is never higher, stands in.
EXACT_CELLS = 4_000_000
_EXACT_CHALLENGERS = 3
_IN_CACHE = 2**15  # cells
_COMPLEXITY = "tables.md#the-rademacher-bound"


class TableProofs(Proofs):
    method: Method  # of one column's bound

    def __init__(self, residuals: Residuals) -> None:
        self.residuals, self.n = residuals, residuals.units.n
        can_test = residuals.unit == "row" or residuals.effective_units >= FEWEST_GROUPS_TO_TEST
        self.test = Method("paired tests", "tables.md#could-be-best") if can_test else None
        self._tilts = np.zeros(residuals.width)  # a third moment that only unequal weights need

    @abstractmethod
    def _lower(self, column: Floats, level: float) -> float: ...

    @abstractmethod
    def _from_moments(self, means: Floats, spreads: Floats, tilts: Floats, level: float) -> Floats: ...

    def limits(self, level: float) -> tuple[Floats, Floats]:
        merits, spreads = self.residuals.merits, np.tile(self.residuals.spreads.own.units, 2)
        floors = self._from_moments(
            np.r_[merits, 1 - merits], spreads, np.r_[self._tilts, -self._tilts], level
        )
        return floors[: len(merits)], 1 - floors[len(merits) :]

    def floor(self, chosen: Integers, level: float) -> Floor:
        residuals = self.residuals
        moments = residuals.merits[chosen], residuals.spreads.own.units[chosen], self._tilts[chosen]
        return Floor(self._least(chosen, residuals.unit_merits, moments, level), self.method)

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> Floor:
        """Half of 1 plus the gain lies in [0, 1]."""
        residuals = self.residuals
        method = Method(f"{self.method.name} on paired differences", "tables.md#the-gain-over-a-baseline")
        if not chosen.size:
            return Floor(0.0, method)

        def halves(columns: Integers) -> Floats:
            merits = residuals.unit_merits(np.r_[baseline, columns])
            return (1 + merits[:, 1:] - merits[:, :1]) / 2

        moments = (
            (1 + residuals.gaps[baseline] - residuals.gaps[chosen]) / 2,
            residuals.spreads.against(baseline).units[chosen] / 4,
            (self._tilts[chosen] - self._tilts[baseline]) / 2,
        )
        return Floor(2 * self._least(chosen, halves, moments, level) - 1, method)

    def complexity_floor(self, complexity: float, n_draws: int, delta: float) -> Floor | None:
        """The number of rows alone picks the form."""
        residuals, merits = self.residuals, self.residuals.merits
        if residuals.unit == "row" and self.n >= VARIANCE_AWARE_FROM:
            largest_loss = 1 - merits.min()
            margin = variance_aware_margin(
                complexity, self.n, n_draws, delta, largest_loss, binary=residuals.are_binary
            )
            method = Method("Rademacher complexity with Bousquet's inequality", _COMPLEXITY)
        else:
            margin = sign_draw_margin(complexity, residuals.effective_units, n_draws, delta)
            method = Method("Rademacher complexity with McDiarmid's inequality", _COMPLEXITY)
        return Floor(max(0.0, merits[residuals.winner] - margin), method)

    def _can_use_moments(self) -> bool:
        return True

    def _least(
        self,
        chosen: Integers,
        values: Callable[[Integers], Floats],
        moments: tuple[Floats, Floats, Floats],
        level: float,
    ) -> float:
        if len(chosen) * max(self.n, 20_000) > EXACT_CELLS and self._can_use_moments():
            return float(self._from_moments(*moments, level).min())
        distinct = {column.tobytes(): column for column in values(chosen).T}
        return min(self._lower(column, level) for column in distinct.values())

    def _settle_close_calls(
        self,
        beats: Booleans,
        promise: Floats,
        pairs: tuple[Integers, Integers],
        test: Callable[[Floats], Booleans],
    ) -> Booleans:
        """Test the rows themselves, for each unbeaten target and its few challengers of most `promise` above 0."""
        least = np.sort(promise, axis=0)[-_EXACT_CHALLENGERS:][0] * (1 - 1e-9)
        rows, columns = np.nonzero((promise > 0) & (promise >= least) & ~beats.any(axis=0))
        if 0 < len(rows) * self.n <= EXACT_CELLS:
            wanted, places = np.unique([pairs[0][rows], pairs[1][columns]], return_inverse=True)
            merits, (firsts, seconds) = self.residuals.unit_merits(wanted).T, places.reshape(2, -1)
            for part in np.array_split(np.arange(len(rows)), -(-len(rows) // max(1, _IN_CACHE // self.n))):
                beats[rows[part], columns[part]] = test((merits[firsts[part]] - merits[seconds[part]]).T)
        return beats
