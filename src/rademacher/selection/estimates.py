"""The figures without a proof: each is one candidate's own bound, at the level that the sign draws measure."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.clear_winner import widest_level
from rademacher.bounds.levels import student_quantile, upper_quantile
from rademacher.bounds.method import Method
from rademacher.draws.batches import Draws
from rademacher.evidence.base import Budget, Evidence, Floor
from rademacher.evidence.noise import Noise
from rademacher.evidence.runs import RunsNoise
from rademacher.evidence.spreads import Spread
from rademacher.selection.flips import Named, flip_coins


def usual_floor(evidence: Evidence, first: int, second: int | None, level: float) -> Floor | None:
    """The textbook bound on a merit, or on its lead over `second`. For AUC the standard error is DeLong's."""
    noise, own = evidence.noise, np.array([first])
    if noise is None or not noise.freedom or evidence.holds_at_any_size:
        return None
    if isinstance(noise, RunsNoise):  # the rows alone would leave out the luck of training
        floor = noise.floors(own, level)[0] if second is None else noise.gain_floor(own, second, level)
        return Floor(float(floor), noise.method)
    if second is None:
        merit, error = noise.residuals.merits[first], noise.spreads.own.errors[first]
    else:
        merit, error = (
            evidence.gaps[second] - evidence.gaps[first],
            noise.spreads.against(second).errors[first],
        )
    method = Method("Student t" if second is None else "paired Student t")
    return Floor(float(merit - student_quantile(level, noise.freedom) * error), method)


class Estimates:
    """A figure is None where the noise gives no estimate."""

    def __init__(self, noise: Noise, budget: Budget, named: Named, draws: Draws) -> None:
        self.noise, self.budget, self._width = noise, budget, noise.residuals.width
        self._allows_for_unseen = True
        self.flips = flip_coins(noise, budget, named, draws)

    def winner_floor(self, winners: Integers) -> Floor | None:
        return self._floor(winners, self.flips.winner_error, self._width)

    def challenger_floor(self, challenger: int) -> Floor | None:
        return self._floor(np.array([challenger]), self.flips.challenger_error, 1)

    def winner_gain(self, chosen: Integers, baseline: int) -> Floor | None:
        if not chosen.size:
            return (
                Floor(0.0, self.noise.gain_method)
                if self.noise.can_estimate(self.noise.spreads.own[chosen])
                else None
            )
        return self._gain(chosen, baseline, self.flips.gain_error, self._width - 1)

    def named_gain(self, first: int, second: int, *, is_challenger: bool) -> Floor | None:
        """That of the challenger over the baseline, or the other way round."""
        errors = self.flips.challenger_gain_error
        return self._gain(np.array([first]), second, errors if is_challenger else -errors, 1)

    def at(self, delta: float, *, allows_for_unseen: bool = False) -> "Estimates":
        """From the same draws, at another confidence. The allowance is for units that did not show."""
        other = copy(self)
        other.budget, other._allows_for_unseen = replace(self.budget, delta=delta), allows_for_unseen
        return other

    def limits(self) -> tuple[Floats, Floats]:
        level = self._level(self.flips.largest_error, self.noise.spreads.own, self._width, 3, sides=2)
        lows, highs = self.noise.limits(level)
        return np.minimum(lows, self._unseen), highs

    @cached_property
    def _unseen(self) -> Floats:
        return self.noise.unseen_floors(self.budget.delta)

    def _floor(self, chosen: Integers, errors: Floats, listed: int) -> Floor | None:
        if not self.noise.can_estimate(spread := self.noise.spreads.own[chosen]):
            return None
        floors = self.noise.floors(chosen, self._level(errors, spread, listed, roughness=1))
        if self._allows_for_unseen:
            floors = np.minimum(floors, self._unseen[chosen])
        return Floor(float(floors.min()), self.noise.method)

    def _gain(self, chosen: Integers, baseline: int, errors: Floats, listed: int) -> Floor | None:
        noise, first = self.noise, int(chosen[0])
        if not noise.can_estimate(spread := noise.spreads.against(baseline)[chosen]):
            return None
        gain = noise.residuals.gaps[baseline] - noise.residuals.gaps[first]
        floor = noise.gain_floor(chosen, baseline, self._level(errors, spread, listed, roughness=3))
        if self._allows_for_unseen:
            floor = min(floor, gain - noise.unseen_loss(first, baseline, self.budget.delta))
        return Floor(floor, noise.gain_method)

    def _level(self, errors: Floats, spread: Spread, listed: int, roughness: float, sides: int = 1) -> float:
        """The level at which one candidate's bound pays for `listed` correlated ones and for the unlisted."""
        delta, unlisted = self.budget.delta / sides, self.budget.n_tried - self._width
        quantile, least = upper_quantile(errors, self.budget.delta), widest_level(listed, delta)
        level = min(self.noise.level(quantile, least, spread, roughness, sides), delta)
        return float(1 / (1 / level + unlisted / delta))
