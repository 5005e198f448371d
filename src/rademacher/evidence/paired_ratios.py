"""Ratios of two means, such as F1. Each candidate has its own bounds, and a gain has a paired one."""

from collections.abc import Callable
from functools import cache

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.method import Method
from rademacher.evidence.base import Floor, Proofs

_METHOD = Method("Gaffke's test on paired rows", "metrics.md#paired-gains")


class PairedRatioProofs(Proofs):
    test = None  # of the best set, which would need a search for every pair

    def __init__(self, own: Proofs, gain: Callable[[int, int, float], float]) -> None:
        """`gain` is the floor under one candidate's gain over another, at a level."""
        self._own, self._gain = own, cache(gain)

    def limits(self, level: float) -> tuple[Floats, Floats]:
        return self._own.limits(level)

    def floor(self, chosen: Integers, level: float) -> Floor:
        return self._own.floor(chosen, level)

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> Floor:
        return Floor(min((self._gain(k, baseline, level) for k in chosen.tolist()), default=0.0), _METHOD)

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        return self._own.beats(challengers, targets, level)
