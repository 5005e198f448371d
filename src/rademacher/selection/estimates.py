"""The figures without a proof: each is one candidate's own bound, at the level that the sign draws measure."""

from functools import cached_property

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.clear_winner import widest_level
from rademacher.bounds.levels import upper_quantile
from rademacher.draws.batches import Draws
from rademacher.evidence.base import Budget, Floor
from rademacher.evidence.noise import Noise
from rademacher.evidence.spreads import Spread
from rademacher.selection.flips import Named, flip_coins


class Estimates:
    """A figure is None where the noise gives no estimate."""

    def __init__(self, noise: Noise, budget: Budget, named: Named, draws: Draws) -> None:
        self._noise, self._budget, self._width = noise, budget, noise.residuals.width
        self.flips = flip_coins(noise, budget, named, draws)

    def winner_floor(self, winners: Integers) -> Floor | None:
        return self._floor(winners, self.flips.winner_error, self._width)

    def challenger_floor(self, challenger: int) -> Floor | None:
        return self._floor(np.array([challenger]), self.flips.challenger_error, 1)

    def winner_gain(self, chosen: Integers, baseline: int) -> Floor | None:
        if not chosen.size:
            return (
                Floor(0.0, self._noise.gain_method)
                if self._noise.can_estimate(self._noise.spreads.own[chosen])
                else None
            )
        return self._gain(chosen, baseline, self.flips.gain_error, self._width - 1)

    def named_gain(self, first: int, second: int, *, is_challenger: bool) -> Floor | None:
        """That of the challenger over the baseline, or the other way round."""
        errors = self.flips.challenger_gain_error
        return self._gain(np.array([first]), second, errors if is_challenger else -errors, 1)

    def limits(self) -> tuple[Floats, Floats]:
        level = self._level(self.flips.largest_error, self._noise.spreads.own, self._width, 3, sides=2)
        lows, highs = self._noise.limits(level)
        return np.minimum(lows, self._unseen), highs

    @cached_property
    def _unseen(self) -> Floats:
        return self._noise.unseen_floors(self._budget.delta)

    def _floor(self, chosen: Integers, errors: Floats, listed: int) -> Floor | None:
        if not self._noise.can_estimate(spread := self._noise.spreads.own[chosen]):
            return None
        floors = self._noise.floors(chosen, self._level(errors, spread, listed, roughness=1))
        return Floor(float(np.minimum(floors, self._unseen[chosen]).min()), self._noise.method)

    def _gain(self, chosen: Integers, baseline: int, errors: Floats, listed: int) -> Floor | None:
        noise, first = self._noise, int(chosen[0])
        if not noise.can_estimate(spread := noise.spreads.against(baseline)[chosen]):
            return None
        gain = noise.residuals.gaps[baseline] - noise.residuals.gaps[first]
        floor = noise.gain_floor(chosen, baseline, self._level(errors, spread, listed, roughness=3))
        return Floor(
            min(floor, gain - noise.unseen_loss(first, baseline, self._budget.delta)), noise.gain_method
        )

    def _level(self, errors: Floats, spread: Spread, listed: int, roughness: float, sides: int = 1) -> float:
        """The level at which one candidate's bound pays for `listed` correlated ones and for the unlisted."""
        delta, unlisted = self._budget.delta / sides, self._budget.n_tried - self._width
        quantile, least = upper_quantile(errors, self._budget.delta), widest_level(listed, delta)
        level = min(self._noise.level(quantile, least, spread, roughness, sides), delta)
        return float(1 / (1 / level + unlisted / delta))
