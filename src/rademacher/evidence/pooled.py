"""Bounded scores in groups or blocks of time."""

from functools import cached_property

import numpy as np
from scipy import special

from rademacher.arrays import Floats
from rademacher.bounds.levels import student_quantile, two_point_lower
from rademacher.bounds.method import Method
from rademacher.evidence.noise import MeanNoise
from rademacher.evidence.spreads import ENOUGH_FREEDOM, Spread
from rademacher.evidence.unseen import unseen_share

_UNSEEN_SHORTFALL = 0.25  # of its merit, which a group that did not show might have lost


class PooledNoise(MeanNoise):
    @property
    def method(self) -> Method:
        return Method(f"Clopper-Pearson at the effective sample size, with signs by {self.residuals.unit}")

    def can_estimate(self, spread: Spread) -> bool:
        return self.freedom > 0

    @cached_property
    def smoothing(self) -> Floats:
        """One more row's worth stands for errors too rare to have shown."""
        return (self.residuals.units.n / self.residuals.rows.n) ** 2 + super().smoothing

    def level(self, quantile: float, least: float, spread: Spread, roughness: float, sides: int) -> float:
        if sides == 2 and self.freedom < ENOUGH_FREEDOM:  # the signs of so few units cannot reach this far
            return least
        return super().level(quantile, least, spread, roughness, sides)

    def unseen_floors(self, delta: float) -> Floats:
        return self.residuals.merits * (1 - unseen_share(self.residuals, delta))

    def _floors(self, merits: Floats, spread: Spread, level: float) -> Floats:
        level = min(level, 0.49)
        t_over_z = student_quantile(level, self.freedom) / -special.ndtri(level)
        sizes = self._effective_sizes(merits, spread, t_over_z)
        return two_point_lower(merits, spread.rows / self.residuals.rows.n, sizes, level)

    def _effective_sizes(self, merits: Floats, spread: Spread, t_over_z: float) -> Floats:
        """How many independent rows would give these standard errors, after Korn and Graubard.

        A winner is often one whose bad units happened not to show, so its own standard error is not trusted alone:
        the design effect is at least the whole table's, and one more group is taken to have scored much worse.
        """
        everyone, residuals = self.spreads.own, self.residuals
        pooled = spread.rows * (everyone.errors @ everyone.errors) / max(everyone.rows.sum(), 1e-300)
        variances = np.maximum(spread.errors**2, pooled) * t_over_z**2
        if residuals.unit == "group":
            variances += (_UNSEEN_SHORTFALL * merits / residuals.units.n) ** 2
        sizes = spread.rows / residuals.rows.n / np.maximum(variances, 1e-300)
        return np.maximum(sizes, residuals.effective_units)
