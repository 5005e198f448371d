"""The gain in AUC between two named rankings, which are usually much alike."""

import numpy as np

from rademacher.arrays import Integers
from rademacher.bounds.method import Method
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.spreads import Spread
from rademacher.evidence.unbounded import UnboundedNoise

_TAIL_SHARE = 0.65
_LEVEL_SHARE = 0.75  # at the full level, the bound misses a little too often


class AucGainNoise(UnboundedNoise):
    """Adding a worst row would double the margin, so rows that did not show only cap the bound instead."""

    def __init__(self, residuals: Residuals, rarer_class: int) -> None:
        super().__init__(residuals)
        self._rarer_class = rarer_class

    @property
    def gain_method(self) -> Method:
        return Method("half-sample bootstrap-t on DeLong's components", is_calibrated=True)

    def can_estimate(self, spread: Spread) -> bool:
        return self.freedom > 0

    def unseen_loss(self, first: int, baseline: int, delta: float) -> float:
        """The rarer class's rows have the larger effects, which overstates how heavy the tail is."""
        return _TAIL_SHARE * super().unseen_loss(first, baseline, delta)

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> float:
        """A sample misses a share 1 − level^(1/m) of a class of m rows, which might be ranked last."""
        gain = float(self.residuals.leads(chosen, np.array([baseline])).min())
        unseen = self.residuals.merits[chosen].max() * (1 - level ** (1 / self._rarer_class))
        return max(
            min(super().gain_floor(chosen, baseline, _LEVEL_SHARE * level), max(gain, 0) - unseen), -1.0
        )
