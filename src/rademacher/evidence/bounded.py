"""Scores with a known range."""

from collections.abc import Callable
from functools import cached_property
from math import log

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.betting import Stakes, betting_lower, moment_lower
from rademacher.bounds.levels import two_point_lower
from rademacher.bounds.method import Method
from rademacher.bounds.sign_draws import VARIANCE_AWARE_FROM, sign_draw_margin, variance_aware_margin
from rademacher.evidence.base import Budget, Floor, Proofs
from rademacher.evidence.noise import Noise
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.spreads import Spread

FEWEST_GROUPS_TO_TEST = 30  # effective groups; with fewer, the proved test rules out next to nothing
# Up to this many cells are bet on one by one. Past it the bound from moments, which is never higher, stands in.
EXACT_CELLS = 4_000_000
_EXACT_CHALLENGERS = 3
_COMPLEXITY = "tables.md#the-rademacher-bound"


class BoundedProofs(Proofs):
    def __init__(self, residuals: Residuals) -> None:
        self.residuals, self.n = residuals, residuals.units.n
        self._stakes = Stakes.for_weights(self.n, residuals.units.weights)
        can_test = residuals.unit == "row" or residuals.effective_units >= FEWEST_GROUPS_TO_TEST
        self.test = Method("paired tests", "tables.md#could-be-best") if can_test else None

    @cached_property
    def _moments(self) -> tuple[float, float, float, Floats]:
        """With shares s: Σ s, Σ s², the factor from spreads to Σ s²(x − mean)², and each column's Σ s²(x − mean)."""
        shares, residuals = self._stakes.shares, self.residuals
        if shares is None:
            return self.n, self.n, 1.0, np.zeros(residuals.width)
        tilts = shares**2 @ (residuals.unit_merits(np.arange(residuals.width)) - residuals.merits)
        return shares.sum(), float(shares @ shares), shares.mean() ** 2, tilts

    def limits(self, level: float) -> tuple[Floats, Floats]:
        merits, (_, _, shrink, tilts) = self.residuals.merits, self._moments
        squares = np.tile(shrink * self.residuals.spreads.own.units, 2)
        floors = moment_lower(self._stakes, np.r_[merits, 1 - merits], squares, np.r_[tilts, -tilts], level)
        return floors[: len(merits)], 1 - floors[len(merits) :]

    def winner_floor(self, winners: Integers, budget: Budget) -> Floor:
        residuals, (_, _, shrink, tilts) = self.residuals, self._moments
        moments = residuals.merits[winners], shrink * residuals.spreads.own.units[winners], tilts[winners]
        floor = self._least_bet(winners, residuals.unit_merits, moments, budget.per_candidate)
        return Floor(floor, Method("betting bound at δ/N", "tables.md#bounded-scores"))

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> Floor:
        """Half of 1 plus the gain lies in [0, 1]."""
        residuals, (_, _, shrink, tilts) = self.residuals, self._moments
        method = Method("betting on paired differences", "tables.md#the-gain-over-a-baseline")
        if not chosen.size:
            return Floor(0.0, method)

        def halves(columns: Integers) -> Floats:
            merits = residuals.unit_merits(np.r_[baseline, columns])
            return (1 + merits[:, 1:] - merits[:, :1]) / 2

        moments = (
            (1 + residuals.gaps[baseline] - residuals.gaps[chosen]) / 2,
            shrink * residuals.spreads.against(baseline).units[chosen] / 4,
            (tilts[chosen] - tilts[baseline]) / 2,
        )
        return Floor(2 * self._least_bet(chosen, halves, moments, level) - 1, method)

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        stakes, needed, (total, power, shrink, tilts) = self._stakes, -log(level), self._moments
        leads = self.residuals.leads(challengers, targets)
        squares = shrink * self.residuals.spreads.between(challengers, targets).units
        squares += leads * (2 * (tilts[challengers, None] - tilts[targets]) + power * leads)
        hopeful = (leads > 0) & ((total * leads) ** 2 >= needed * squares)  # else the wealth is out of reach
        floors = np.zeros(leads.shape)
        floors[hopeful] = stakes.least_log_wealth(total * leads[hopeful], squares[hopeful])
        beats = floors >= needed
        # Where the floor falls just short, count the wealth itself against the most promising challengers.
        promising = np.sort(floors, axis=0)[-_EXACT_CHALLENGERS:][0] * (1 - 1e-9)
        rows, columns = np.nonzero((floors >= np.maximum(promising, needed / 2)) & ~beats.any(axis=0))
        if 0 < len(rows) * self.n <= EXACT_CELLS:
            pairs = self.residuals.unit_merits(np.r_[challengers[rows], targets[columns]])
            beats[rows, columns] = stakes.log_wealth(np.subtract(*np.hsplit(pairs, 2))) >= needed
        return beats

    def complexity_floor(self, complexity: float, n_draws: int, delta: float) -> Floor:
        """The number of rows alone picks the form."""
        residuals, merits = self.residuals, self.residuals.merits
        if residuals.unit == "row" and self.n >= VARIANCE_AWARE_FROM:
            is_binary = residuals.units.binary and residuals.scale.limits == (0, 1)
            margin = variance_aware_margin(
                complexity, self.n, n_draws, delta, 1 - merits.min(), binary=is_binary
            )
            method = Method("Rademacher complexity with Bousquet's inequality", _COMPLEXITY)
        else:
            margin = sign_draw_margin(complexity, residuals.effective_units, n_draws, delta)
            method = Method("Rademacher complexity with McDiarmid's inequality", _COMPLEXITY)
        return Floor(max(0.0, merits[residuals.gaps.argmin()] - margin), method)

    def _least_bet(
        self,
        chosen: Integers,
        values: Callable[[Integers], Floats],
        moments: tuple[Floats, Floats, Floats],
        level: float,
    ) -> float:
        if len(chosen) * max(self.n, 20_000) > EXACT_CELLS:
            return float(moment_lower(self._stakes, *moments, level).min())
        distinct = {column.tobytes(): column for column in values(chosen).T}
        return min(betting_lower(column, level, self.residuals.units.weights) for column in distinct.values())


class BoundedNoise(Noise):
    """On single rows, where no estimate of a variance has to be trusted."""

    @property
    def method(self) -> Method:
        return Method("Clopper-Pearson at the level that the sign draws measure", is_calibrated=True)

    def can_estimate(self, spread: Spread) -> bool:
        return True

    @cached_property
    def smoothing(self) -> Floats:
        """One row's worth stands for errors too rare to have shown."""
        return np.ones(self.residuals.width)

    def _floors(self, merits: Floats, spread: Spread, level: float) -> Floats:
        n = self.residuals.rows.n
        distinct, place = np.unique(merits + 1j * spread.rows / n, return_inverse=True)
        return two_point_lower(distinct.real, distinct.imag, n, level)[place]
