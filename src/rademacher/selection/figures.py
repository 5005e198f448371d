"""From merits to the figures of a `Comparison`: the user's units, each with its status."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.method import Status
from rademacher.draws.batches import Draws
from rademacher.evidence.base import Budget, Evidence, Floor
from rademacher.results.backtest import Backtest
from rademacher.results.base import Bound, RademacherBound
from rademacher.results.comparison import Candidate, Gain
from rademacher.selection.backtest.figures import backtest
from rademacher.selection.backtest.returns import Returns
from rademacher.selection.best_set import could_be_best, pair_test
from rademacher.selection.flips import flip_coins
from rademacher.selection.luck import estimated_luck

_DRAWS_KEPT_FOR_THE_CHART = 2000


class Figures:
    def __init__(
        self,
        evidence: Evidence,
        names: Sequence[Hashable],
        baseline: int | None,
        budget: Budget,
        draws: Draws,
        confidence: float,
        premises: tuple[str, ...],
    ) -> None:
        self.evidence, self.premises = evidence, premises
        self._scale, self._proofs, self._noise = evidence.scale, evidence.proofs, evidence.noise
        self._names, self._baseline, self._budget, self._draws = names, baseline, budget, draws
        self._shared: dict[str, Any] = {
            "confidence": confidence,
            "assumes": premises,
            "premises_hold": evidence.are_independent,
        }
        self._flips = flip_coins(evidence, budget, baseline, draws)
        self._floor = self._proofs.winner_floor(evidence.co_winners, budget) if self._proofs else None
        self.proved = self._floor and self._on_score(self._floor)
        self.complexity = float(self._flips.best_about_field.mean() * self._scale.width)

    def named(self, positions: Integers) -> tuple[Hashable, ...]:
        return tuple(map(self._names.__getitem__, positions.tolist()))

    def luck(self) -> float:
        return estimated_luck(self.evidence, self._budget.n_tried, self._draws) * self._scale.width

    def luck_status(self) -> Status:
        are_all_listed = self._budget.n_tried == self.evidence.width
        return self._noise.method.status(self.evidence.are_independent and are_all_listed)

    @cached_property
    def calibrated(self) -> Bound | None:
        winners = self.evidence.co_winners
        if not self._noise.can_estimate(spread := self._noise.spreads.own[winners]):
            return None
        floor = np.minimum(
            self._noise.floors(winners, self._flips.winner_level(spread)), self._unseen[winners]
        ).min()
        return self._on_score(
            Floor(max(floor, self._floor.merit) if self._floor else floor, self._noise.method)
        )

    @cached_property
    def _unseen(self) -> Floats:
        return self._noise.unseen_floors(self._budget.delta)

    @cached_property
    def _kept(self) -> Booleans:
        return could_be_best(self.evidence, self._budget)

    def could_be_best(self) -> tuple[Hashable, ...]:
        return self.named(self.evidence.ranking[self._kept[self.evidence.ranking]])

    def set_status(self) -> Status:
        return pair_test(self.evidence)[1]

    def rademacher(self) -> RademacherBound | None:
        """Unlisted candidates have no columns, so the complexity of all that were tried is unknown."""
        if not self._proofs or self._budget.n_tried > self.evidence.width:
            return None
        correlations, about_middle = self._flips.best_about_field, self._flips.best_about_middle.mean()
        floor = self._proofs.complexity_floor(about_middle, len(correlations), self._budget.delta)
        return floor and RademacherBound(
            **vars(self._on_score(floor)),
            complexity=self.complexity,
            standard_error=float(correlations.std(ddof=1) / sqrt(len(correlations)) * self._scale.width),
        )

    def gain(self) -> Gain | None:
        evidence, baseline, noise = self.evidence, self._baseline, self._noise
        if baseline is None:
            return None
        chosen = evidence.co_winners[evidence.co_winners != baseline]
        # Where the baseline ties for first place, its own gain of 0 must be covered too.
        ceiling = 0.0 if evidence.gaps[baseline] == 0 else np.inf
        floor, proof, estimate = -np.inf, None, None
        if self._proofs:
            floor, method = self._proofs.gain_floor(chosen, baseline, self._budget.per_rival)
            proof = self._on_gain(Floor(floor := min(floor, ceiling), method))
        if noise.can_estimate(spread := noise.spreads.against(baseline)[chosen]):
            own = 0.0
            if chosen.size:
                unseen = evidence.gaps[baseline] - noise.unseen_loss(baseline, self._budget.delta)
                own = min(noise.gain_floor(chosen, baseline, self._flips.gain_level(spread)), unseen)
            estimate = self._on_gain(Floor(max(min(own, ceiling), floor), noise.gain_method))
        return Gain(
            name=self._names[baseline],
            score=float(evidence.values[baseline]),
            gain=float(evidence.gaps[baseline] * self._scale.width),
            proved=proof,
            calibrated=estimate,
        )

    def candidates(self) -> tuple[Candidate, ...]:
        evidence, order = self.evidence, self.evidence.ranking
        proof = self._proofs.limits(self._budget.split(2).per_candidate) if self._proofs else None
        estimate = self._noise.limits(self._flips.interval_level()) if self.calibrated is not None else None
        estimate = estimate and (np.minimum(estimate[0], self._unseen), estimate[1])
        if proof and estimate:
            estimate = np.maximum(estimate[0], proof[0]), np.minimum(estimate[1], proof[1])
        ranks = 1 + np.searchsorted(evidence.gaps[order], evidence.gaps[order])
        columns = ranks.tolist(), evidence.values[order].tolist(), self._kept[order].tolist()
        return tuple(map(Candidate, self.named(order), *columns, *self._ends(proof), *self._ends(estimate)))

    def backtest(self, returns: Returns) -> Backtest | None:
        return backtest(returns, self.evidence, self._flips, self._baseline, self._draws)

    def leads_by_chance(self) -> tuple[float, ...]:
        return tuple((self._flips.lead_by_chance[:_DRAWS_KEPT_FOR_THE_CHART] * self._scale.width).tolist())

    def _ends(self, interval: tuple[Floats, Floats] | None) -> list[list[Any]]:
        """The low and the high ends as scores, in order of rank."""
        if interval is None:
            return [[None] * self.evidence.width] * 2
        ends = [self._scale.score(merits)[self.evidence.ranking].tolist() for merits in interval]
        return ends[::-1] if self._scale.lower_is_better else ends

    def _on_score(self, floor: Floor) -> Bound:
        return Bound.by(
            floor.method, self._scale.score(floor.merit), self._scale.pessimistic_side, **self._shared
        )

    def _on_gain(self, floor: Floor) -> Bound:
        return Bound.by(floor.method, floor.merit * self._scale.width, "lower", **self._shared)
