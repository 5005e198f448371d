"""Scores without a known range. They have no proof."""

from functools import cached_property

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats, Integers
from rademacher.bounds.gaffke import gaffke_lower
from rademacher.bounds.levels import student_quantile
from rademacher.bounds.method import Method
from rademacher.draws.sources import DrawnSigns
from rademacher.evidence.noise import LEAST_DIVISOR, MeanNoise, reciprocal_roots
from rademacher.evidence.spreads import ENOUGH_FREEDOM, Spread
from rademacher.evidence.unseen import unseen_margin

LEAST_CHANCE = 2.0**-52  # as scikit-learn clips it
_ROUNDING = 1e-12
_WILDEST_RIVAL = 5  # times the usual standard error
_SKEW_ALLOWANCE = 3  # at most this many times Bonferroni's margin


class UnboundedNoise(MeanNoise):
    @property
    def _uses_halves(self) -> bool:
        """Whether errors are t statistics of half the units, which show their skew."""
        return self.freedom >= ENOUGH_FREEDOM

    @property
    def method(self) -> Method:
        return Method(
            f"{'half-sample bootstrap-t' if self._uses_halves else 'Student t'} by {self.residuals.unit}"
        )

    def can_estimate(self, spread: Spread) -> bool:
        """Scores that never vary say nothing about how far they can."""
        return bool(self.freedom > 0 and (spread.errors > _ROUNDING * abs(self.residuals.merits.max())).all())

    @cached_property
    def smoothing(self) -> Floats:
        return np.zeros(self.residuals.width) if self._uses_halves else super().smoothing

    def rival_errors(self, winner: int) -> Floats:
        own = self.spreads.own.errors  # a run that diverged is far behind, however uncertain its mean
        return np.minimum(super().rival_errors(winner), _WILDEST_RIVAL * max(own[winner], np.median(own)))

    def standardised(self, sums: Array, spreads: Floats, signs: DrawnSigns, reference: int | None) -> Array:
        """Half samples take their standard errors from the units whose sign is +1."""
        sums = super().standardised(sums, spreads, signs, reference)
        if not self._uses_halves:
            return sums
        n = self.residuals.units.n
        # Twice the half's share of the spread. The 1/n keeps a half in which a column is constant finite.
        shares = self.residuals.units.square_sums(signs, reciprocal_roots(spreads), reference)
        shares += 1 - sums * sums / n
        np.maximum(shares, 0, out=shares)
        shares += 1 / n
        shares *= n**2 / ((n - 2) * (n + 1))
        return np.divide(sums, np.sqrt(shares, out=shares), out=sums)

    def level(self, quantile: float, least: float, spread: Spread, roughness: float, sides: int) -> float:
        tail = special.ndtr(-quantile)
        if self._uses_halves and quantile < np.inf:
            tail = special.stdtr((self.freedom - 1) / 2, -quantile)
            widest = _SKEW_ALLOWANCE * student_quantile(least, self.freedom)
            least = max(special.stdtr(self.freedom, -widest), 1e-300)
        elif sides == 2:  # the signs of so few units cannot reach this far into the tail
            return least
        return max(tail / (LEAST_DIVISOR + 3 / self.freedom), least)  # sums of few signs are far from normal

    def unseen_floors(self, delta: float) -> Floats:
        return self.residuals.merits - unseen_margin(self.residuals, delta)

    def unseen_loss(self, first: int, baseline: int, delta: float) -> float:
        return unseen_margin(self.residuals, delta, (first, baseline))

    def _floors(self, merits: Floats, spread: Spread, level: float) -> Floats:
        return merits - student_quantile(min(level, 0.49), self.freedom) * spread.errors


class LogLossNoise(UnboundedNoise):
    """The worst rows that did not show are known: a confident prediction meets the other label."""

    @cached_property
    def _rises(self) -> Floats:
        """How much each candidate's loss would rise on a row whose label was wrong, on average."""
        rows = self.residuals.rows
        chances = -np.expm1(-rows.columns(np.arange(self.residuals.width)))
        return np.asarray(-np.log(np.maximum(chances, LEAST_CHANCE)).mean(axis=0) - rows.means)

    def _unseen_share(self, delta: float) -> float:
        return float(1 - delta ** (1 / self.residuals.units.n))

    def unseen_floors(self, delta: float) -> Floats:
        mislabelled = self.residuals.merits - self._unseen_share(delta) * self._rises
        return np.minimum(super().unseen_floors(delta), mislabelled)

    def unseen_loss(self, first: int, baseline: int, delta: float) -> float:
        mislabelled = self._unseen_share(delta) * float(self._rises[first] - self._rises[baseline])
        return max(super().unseen_loss(first, baseline, delta), mislabelled)


class ShortfallNoise(UnboundedNoise):
    """For 1 less a ratio of two positive means, such as R². The logarithm of the ratio is the nearer to normal."""

    def floors(self, chosen: Integers, level: float) -> Floats:
        return self._stretched(self.residuals.merits[chosen], super().floors(chosen, level))

    def limits(self, level: float) -> tuple[Floats, Floats]:
        lows, highs = super().limits(level)
        return self._stretched(self.residuals.merits, lows), np.minimum(highs, 1)

    @staticmethod
    def _stretched(merits: Floats, floors: Floats) -> Floats:
        ratios = np.maximum(1 - merits, 1e-300)
        return np.minimum(floors, 1 - ratios * np.exp(np.minimum((merits - floors) / ratios, 30)))


def loss_ceiling(losses: Floats, most: float, level: float, power: int = 1) -> float:
    """A proved ceiling on the mean of losses from 0 to `most`; with a `power` of 2, on their root mean square."""
    return float(most * (1 - gaffke_lower(1 - (losses / most) ** power, level)) ** (1 / power))


def what_a_range_proves(losses: Floats, level: float, power: int = 1) -> str:
    if not losses.any():
        return ""
    most = float(f"{3 * losses.max():.0e}")
    return (
        f" The worst row here has {losses.max():.3g}. If you knew that none could pass {most:g}, the proved ceiling "
        f"would be {loss_ceiling(losses, most, level, power):.3g}."
    )
