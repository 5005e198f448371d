"""Proofs that bound each candidate on its own, so that a gain must clear two intervals."""

from collections.abc import Callable

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.binomial import clopper_pearson_lower, clopper_pearson_upper
from rademacher.bounds.method import Method
from rademacher.evidence.base import Floor, Proofs
from rademacher.evidence.scale import UNIT, Scale

Ends = Callable[[Integers, float], Floats]  # of some candidates' scores, at a level


class UnpairedProofs(Proofs):
    test: Method | None = None  # paired t tests, though approximate, rule out far more

    def __init__(self, lows: Ends, highs: Ends, width: int, scale: Scale, method: Method) -> None:
        self._worst, self._best = (highs, lows) if scale.lower_is_better else (lows, highs)
        self._everyone, self._scale, self._method = np.arange(width), scale, method

    @classmethod
    def of_counts(
        cls, hits: Floats, trials: Floats, method: Method, rising: Callable[[Floats], Floats] = np.asarray
    ) -> "UnpairedProofs":
        """For a score that is a `rising` function of a binomial rate."""
        return cls(
            lambda chosen, level: rising(clopper_pearson_lower(hits[chosen], trials[chosen], level)),
            lambda chosen, level: rising(clopper_pearson_upper(hits[chosen], trials[chosen], level)),
            len(hits),
            UNIT,
            method,
        )

    def _floors(self, chosen: Integers, level: float) -> Floats:
        return self._scale.merit(self._worst(chosen, level))

    def _ceilings(self, chosen: Integers, level: float) -> Floats:
        return self._scale.merit(self._best(chosen, level))

    def limits(self, level: float) -> tuple[Floats, Floats]:
        return self._floors(self._everyone, level), self._ceilings(self._everyone, level)

    def floor(self, chosen: Integers, level: float) -> Floor:
        return Floor(float(self._floors(chosen, level).min()), self._method)

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> Floor:
        method = Method("two separate intervals", "metrics.md#gains-without-pairing")
        if not chosen.size:
            return Floor(0.0, method)
        floor = self._floors(chosen, level / 2).min() - self._ceilings(np.array([baseline]), level / 2)[0]
        return Floor(float(floor), method)

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        return self._floors(challengers, level / 2)[:, None] > self._ceilings(targets, level / 2)
