"""From merits to the figures of a `Comparison`: the user's units, each with its status."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.draws.batches import Draws
from rademacher.questions.compare import estimated, proved
from rademacher.questions.compare.coin_flips import estimated_luck, flip_coins
from rademacher.questions.compare.contest import Contest
from rademacher.questions.compare.could_be_best import could_be_best, set_is_proved
from rademacher.results.base import Bound, RademacherBound, Side, Status
from rademacher.results.comparison import Candidate, Gain

_DRAWS_KEPT_FOR_THE_CHART = 2000


class Figures:
    def __init__(
        self,
        contest: Contest,
        draws: Draws,
        names: Sequence[Hashable],
        confidence: float,
        premises: tuple[str, ...],
    ) -> None:
        self._contest, self._scale, self._names = contest, contest.scale, names
        self._shared: dict[str, Any] = {"confidence": confidence, "assumes": premises}
        self.premises = premises
        self._kept = could_be_best(contest)
        self._flips = flip_coins(contest, draws)
        self._estimated: Status = "calibrated" if contest.provable and contest.plain else "approximate"
        self._floor, method = proved.winner_floor(contest) if contest.provable else (-np.inf, "")
        self.proved = self._score_bound(self._floor, "proved", method) if contest.provable else None
        self.complexity = float(self._flips.best_about_field.mean() * self._scale.width)

    def named(self, positions: Integers) -> tuple[Hashable, ...]:
        return tuple(map(self._names.__getitem__, positions.tolist()))

    def luck(self) -> float:
        return estimated_luck(self._contest, self._flips) * self._scale.width

    @cached_property
    def calibrated(self) -> Bound | None:
        if not estimated.can_estimate(self._contest, self._contest.spreads.own[self._contest.co_winners]):
            return None
        floor = max(estimated.winner_estimate(self._contest, self._flips), self._floor)
        return self._score_bound(floor, self._estimated, estimated.method_name(self._contest))

    def could_be_best(self) -> tuple[Hashable, ...]:
        return self.named(self._contest.ranking[self._kept[self._contest.ranking]])

    def set_status(self) -> Status:
        return "proved" if set_is_proved(self._contest) else "approximate"

    def rademacher(self) -> RademacherBound | None:
        """Unlisted candidates have no columns, so the complexity of all that were tried is unknown."""
        contest, correlations = self._contest, self._flips.best_about_field
        if not contest.provable or contest.n_tried > contest.width:
            return None
        floor, method = proved.rademacher_floor(
            contest, self._flips.best_about_middle.mean(), len(correlations)
        )
        return RademacherBound(
            **vars(self._score_bound(floor, "proved", method)),
            complexity=self.complexity,
            standard_error=float(correlations.std(ddof=1) / sqrt(len(correlations)) * self._scale.width),
        )

    def gain(self) -> Gain | None:
        contest = self._contest
        if contest.baseline is None:
            return None
        # Where the baseline ties for first place, its own gain of 0 must be covered too.
        ceiling = 0.0 if contest.gaps[contest.baseline] == 0 else np.inf
        floor, proof, estimate = -np.inf, None, None
        if contest.provable:
            floor = min(proved.gain_floor(contest), ceiling)
            proof = self._bound(floor * self._scale.width, "lower", "proved", "betting on paired differences")
        if estimated.can_estimate(
            contest, contest.from_baseline[contest.co_winners[contest.co_winners != contest.baseline]]
        ):
            floor = max(min(estimated.gain_estimate(contest, self._flips), ceiling), floor)
            method = "Tango's score bound" if contest.binary else estimated.method_name(contest)
            estimate = self._bound(floor * self._scale.width, "lower", self._estimated, method)
        return Gain(
            name=self._names[contest.baseline],
            score=float(contest.rows.means[contest.baseline]),
            gain=float(contest.gaps[contest.baseline] * self._scale.width),
            proved=proof,
            calibrated=estimate,
        )

    def candidates(self) -> tuple[Candidate, ...]:
        contest, order = self._contest, self._contest.ranking
        proof = proved.proved_intervals(contest) if contest.provable else None
        estimate = estimated.estimated_intervals(contest, self._flips) if self.calibrated else None
        if proof and estimate:
            estimate = np.maximum(estimate[0], proof[0]), np.minimum(estimate[1], proof[1])
        ranks = 1 + np.searchsorted(contest.gaps[order], contest.gaps[order])
        columns = ranks.tolist(), contest.rows.means[order].tolist(), self._kept[order].tolist()
        return tuple(map(Candidate, self.named(order), *columns, *self._ends(proof), *self._ends(estimate)))

    def leads_by_chance(self) -> tuple[float, ...]:
        return tuple((self._flips.lead_by_chance[:_DRAWS_KEPT_FOR_THE_CHART] * self._scale.width).tolist())

    def _ends(self, interval: tuple[Floats, Floats] | None) -> list[list[Any]]:
        """The low and the high ends as scores, in order of rank."""
        if interval is None:
            return [[None] * self._contest.width] * 2
        ends = [self._scale.score(merits)[self._contest.ranking].tolist() for merits in interval]
        return ends[::-1] if self._scale.lower_is_better else ends

    def _score_bound(self, floor: float, status: Status, method: str) -> Bound:
        return self._bound(self._scale.score(floor), self._scale.pessimistic_side, status, method)

    def _bound(self, value: float, side: Side, status: Status, method: str) -> Bound:
        return Bound(value=float(value), side=side, status=status, method=method, **self._shared)
