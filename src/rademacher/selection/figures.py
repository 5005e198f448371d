"""From merits to the figures of a `Comparison`: the user's units, each with its status."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from math import sqrt
from typing import Any

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.method import Side, Status
from rademacher.draws.batches import Draws
from rademacher.evidence.base import Budget, Evidence, Floor
from rademacher.results.backtest import Backtest
from rademacher.results.base import Bound, RademacherBound
from rademacher.results.comparison_figures import Candidate, Challenger, Gain
from rademacher.results.on_demand import Once
from rademacher.results.pairs import RankRanges
from rademacher.selection.backtest.figures import backtest
from rademacher.selection.backtest.returns import Returns
from rademacher.selection.behind import behind_at_most
from rademacher.selection.best_set import could_be_best, pair_test
from rademacher.selection.estimates import Estimates, usual_floor
from rademacher.selection.flips import Named
from rademacher.selection.luck import estimated_luck
from rademacher.selection.ranks import ordered, ranks_status

_DRAWS_KEPT_FOR_THE_CHART = 2000
_NAMED_BEFOREHAND = "The challenger was named before the scores were seen, so it pays for no picking."

Bounds = tuple[Bound | None, Bound | None]  # proved, and calibrated
Limits = tuple[Floats, Floats] | None


class Figures:
    def __init__(
        self,
        evidence: Evidence,
        names: Sequence[Hashable],
        named: Named,
        budget: Budget,
        draws: Draws,
        confidence: float,
        premises: tuple[str, ...],
    ) -> None:
        self.evidence, self.premises = evidence, premises
        self._scale, self._proofs, self._names = evidence.scale, evidence.proofs, names
        self.challenger_premises = () if named.challenger is None else (_NAMED_BEFOREHAND,)
        self._named, self._budget, self._draws = named, budget, draws
        self._shared: dict[str, Any] = {"confidence": confidence, "premises_hold": evidence.are_independent}
        estimates = Estimates(evidence.noise, budget, named, draws) if evidence.noise else None
        self._flips = estimates.flips if estimates else None
        self._estimates = None if evidence.holds_at_any_size else estimates
        self.proved, self.calibrated = self._on_score(
            self._proofs.winner_floor(evidence.co_winners, budget) if self._proofs else None,
            self._estimates.winner_floor(evidence.co_winners) if self._estimates else None,
        )

    def named(self, positions: Integers) -> tuple[Hashable, ...]:
        return tuple(map(self._names.__getitem__, positions.tolist()))

    def luck(self) -> float:
        return estimated_luck(self.evidence, self._budget.n_tried, self._draws) * self._scale.width

    def luck_status(self) -> Status:
        noise, are_all_listed = self.evidence.noise, self._budget.n_tried == self.evidence.width
        return (
            noise.method.status(self.evidence.are_independent and are_all_listed) if noise else "approximate"
        )

    def complexity(self) -> float | None:
        return float(self._flips.best_about_field.mean() * self._scale.width) if self._flips else None

    def leads_by_chance(self) -> tuple[float, ...]:
        leads = self._flips.lead_by_chance if self._flips else np.empty(0)
        return tuple((leads[:_DRAWS_KEPT_FOR_THE_CHART] * self._scale.width).tolist())

    def backtest(self, returns: Returns | None) -> Backtest | None:
        if returns is None or self._estimates is None:
            return None
        return backtest(returns, self.evidence, self._estimates, self._named.baseline, self._draws)

    def could_be_best(self) -> tuple[Hashable, ...]:
        return self.named(self.evidence.ranking[self._kept[self.evidence.ranking]])

    def set_status(self) -> Status:
        return pair_test(self.evidence)[1]

    def rademacher(self) -> RademacherBound | None:
        """Unlisted candidates have no columns, so the complexity of all that were tried is unknown."""
        if not (self._proofs and self._estimates) or self._budget.n_tried > self.evidence.width:
            return None
        flips = self._estimates.flips
        correlations = flips.best_about_field * self._scale.width
        floor = self._proofs.complexity_floor(
            flips.best_about_middle.mean(), len(correlations), self._budget.delta
        )
        bound = self._on_score(floor, None)[0]
        if bound is None:
            return None
        return RademacherBound(
            **vars(bound),
            complexity=float(correlations.mean()),
            standard_error=float(correlations.std(ddof=1) / sqrt(len(correlations))),
        )

    def gain(self) -> Gain | None:
        evidence, baseline = self.evidence, self._named.baseline
        if baseline is None:
            return None
        chosen = evidence.co_winners[evidence.co_winners != baseline]
        proved, calibrated = self._on_gain(
            self._proofs.gain_floor(chosen, baseline, self._budget.per_rival) if self._proofs else None,
            self._estimates.winner_gain(chosen, baseline) if self._estimates else None,
            # Where the baseline ties for first place, its own gain of 0 must be covered too.
            most=0.0 if evidence.gaps[baseline] == 0 else np.inf,
        )
        return Gain(
            name=self._names[baseline],
            score=float(evidence.values[baseline]),
            gain=float(evidence.gaps[baseline] * self._scale.width),
            proved=proved,
            calibrated=calibrated,
        )

    def challenger(self) -> Challenger | None:
        """It may be the best of some unlisted tries, so it pays for those."""
        evidence = self.evidence
        proofs = self._proofs
        estimates = self._estimates
        baseline, own = self._named
        if own is None:
            return None
        level = self._budget.delta / (1 + self._budget.n_tried - evidence.width)
        more = self.challenger_premises

        def gain_bounds(first: int, second: int, side: Side) -> Bounds:
            proof = proofs.gain_floor(np.array([first]), second, level) if proofs else None
            estimate = estimates.named_gain(first, second, is_challenger=first == own) if estimates else None
            return self._on_gain(proof, estimate, side=side, more=more)

        def usual(first: int | None, second: int | None, side: Side) -> Bound | None:
            if first is None or second is None:
                return None
            return self._on_gain(None, usual_floor(evidence, first, second, level), side=side, more=more)[1]

        score = self._on_score(
            proofs.floor(np.array([own]), level) if proofs else None,
            estimates.challenger_floor(own) if estimates else None,
            more,
        )
        low = (None, None) if baseline is None else gain_bounds(own, baseline, "lower")
        high = (None, None) if baseline is None else gain_bounds(baseline, own, "upper")
        return Challenger(
            name=self._names[own],
            score=float(evidence.values[own]),
            score_proved=score[0],
            score_calibrated=score[1],
            gain=None
            if baseline is None
            else float((evidence.gaps[baseline] - evidence.gaps[own]) * self._scale.width),
            proved=low[0],
            calibrated=low[1],
            proved_high=high[0],
            calibrated_high=high[1],
            usual=usual(own, baseline, "lower"),
            usual_high=usual(baseline, own, "upper"),
            n=evidence.n,
        )

    def standings(self, *, can_wait: bool) -> tuple[RankRanges, tuple[Candidate, ...]]:
        """With `can_wait`, the intervals, ranks and pairs are worked out when the first of them is read."""
        evidence, ranking, details = self.evidence, self.evidence.ranking, Once(self._details)
        if not can_wait:
            details()
        ranks = 1 + np.searchsorted(evidence.gaps[ranking], evidence.gaps[ranking])
        columns = ranks.tolist(), evidence.values[ranking].tolist(), self._kept[ranking].tolist()

        def detail(place: int, name: str) -> Any:
            return details()[1][name][place]

        return RankRanges.partly(
            lambda name: getattr(details()[0], name), status=ranks_status(evidence)
        ), tuple(
            Candidate.partly(partial(detail, k), name=name, rank=rank, score=score, could_be_best=is_kept)
            for k, (name, rank, score, is_kept) in enumerate(zip(self.named(ranking), *columns, strict=True))
        )

    def _details(self) -> tuple[RankRanges, dict[str, list[Any]]]:
        """The order, and the candidates' other fields as columns."""
        evidence, (proof, estimate) = self.evidence, self._limits()
        order = ordered(evidence, self._budget, proof or estimate)
        behind = behind_at_most(evidence, self._budget, proof or estimate)
        ends = *self._ends(proof), *self._ends(estimate)
        return order, {
            **dict(zip(("low", "high", "calibrated_low", "calibrated_high"), ends, strict=True)),
            "best_rank": order.best_ranks.tolist(),
            "worst_rank": order.worst_ranks.tolist(),
            "behind_at_most": [None] * evidence.width
            if behind is None
            else (behind[evidence.ranking] * self._scale.width).tolist(),
        }

    @cached_property
    def _kept(self) -> Booleans:
        return could_be_best(self.evidence, self._budget)

    def _limits(self) -> tuple[Limits, Limits]:
        proof = self._proofs.limits(self._budget.split(2).per_candidate) if self._proofs else None
        estimate = self._estimates.limits() if self._estimates and self.calibrated else None
        if proof and estimate:
            estimate = np.maximum(estimate[0], proof[0]), np.minimum(estimate[1], proof[1])
        return proof, estimate

    def _ends(self, interval: Limits) -> list[list[Any]]:
        """The low and the high ends as scores, in order of rank."""
        if interval is None:
            return [[None] * self.evidence.width] * 2
        ends = [self._scale.score(merits)[self.evidence.ranking].tolist() for merits in interval]
        return ends[::-1] if self._scale.lower_is_better else ends

    def _on_score(self, proof: Floor | None, estimate: Floor | None, more: tuple[str, ...] = ()) -> Bounds:
        scale = self._scale
        return self._bounds(proof, estimate, scale.score, scale.pessimistic_side, more)

    def _on_gain(
        self,
        proof: Floor | None,
        estimate: Floor | None,
        *,
        most: float = np.inf,
        side: Side = "lower",
        more: tuple[str, ...] = (),
    ) -> Bounds:
        """An upper bound is a floor under the opposite gain."""
        factor = self._scale.width * (1 if side == "lower" else -1)
        return self._bounds(proof, estimate, lambda floor: factor * min(floor, most), side, more)

    def _bounds(
        self,
        proof: Floor | None,
        estimate: Floor | None,
        in_units: Callable[[float], float],
        side: Side,
        more: tuple[str, ...],
    ) -> Bounds:
        """An estimate is never looser than the proof."""
        if proof and estimate:
            estimate = Floor(max(estimate.merit, proof.merit), estimate.method)
        first, second = (
            floor
            and Bound.by(
                floor.method, in_units(floor.merit), side, assumes=self.premises + more, **self._shared
            )
            for floor in (proof, estimate)
        )
        return first, second
