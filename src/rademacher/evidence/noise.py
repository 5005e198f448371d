"""What the sign draws need from a kind of score, and its bounds at the level that they measure."""

from abc import ABC, abstractmethod
from functools import cached_property
from math import sqrt

import numpy as np
from scipy import special

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.bounds.levels import student_quantile
from rademacher.bounds.method import Method
from rademacher.draws.sources import DrawnSigns
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.spreads import Spread

LEAST_DIVISOR = 1.1
_NO_SPREAD = 1e-70  # one over the root of a smaller one would overflow float32


class Noise(ABC):
    """Nothing here has a proof. docs/estimates.md gives the reasoning."""

    def __init__(self, residuals: Residuals) -> None:
        self.residuals, self.spreads, self.freedom = residuals, residuals.spreads, residuals.spreads.freedom

    @property
    @abstractmethod
    def method(self) -> Method: ...

    @property
    def gain_method(self) -> Method:
        return self.method

    @abstractmethod
    def can_estimate(self, spread: Spread) -> bool:
        """Whether the candidates or pairs with this spread can have a bound."""

    @cached_property
    def smoothing(self) -> Floats:
        """The variance of independent noise to add to each candidate's sign sum.

        It stands for standard errors that are themselves unsteady, which makes candidates less alike than
        their scores suggest.
        """
        return self.spreads.own.units * (2 / max(self.freedom, 1))

    def rival_errors(self, winner: int) -> Floats:
        """The standard errors by which to judge who could have beaten the winner on other rows."""
        smoothing = self.smoothing / self.residuals.units.n**2
        return np.sqrt(self.spreads.against(winner).errors ** 2 + smoothing + smoothing[winner])

    def sums(self, signs: DrawnSigns) -> tuple[Array, Floats]:
        """The signed sums of the residuals as (candidates, draws), and those of the units' weights."""
        sums, balances = self.residuals.units.sign_sums(signs)
        if self.residuals.scale.step != 1:
            sums /= self.residuals.scale.step
        return sums, balances

    def leads_in_parts(self, signs: DrawnSigns, reference: int) -> tuple[Array, Array, Floats]:
        """Each candidate's lead over `reference` on the units whose sign is −1, and on the others.

        Last comes the share of the first part, which is NaN if either is empty.
        """
        (sums, balances), n = self.sums(signs), self.residuals.units.n
        sums -= sums[reference].copy()
        if self.residuals.leak:
            sums /= sqrt(1 - self.residuals.leak)
        is_split = np.abs(balances) < n * (1 - 1e-6)
        kept, held_out = (np.where(is_split, n + sign * balances, n).astype(sums.dtype) for sign in (-1, 1))
        leads = (self.residuals.gaps[reference] - self.residuals.gaps)[:, None].astype(sums.dtype)
        return leads - sums / kept, leads + sums / held_out, np.where(is_split, kept / (2 * n), np.nan)

    def rounding(self, reference: int) -> float:
        """Leads that differ by less are ties."""
        return float(
            1e-4
            * np.sqrt(self.spreads.own.units[reference] + self.smoothing[reference])
            / self.residuals.units.n
        )

    def standardised(self, sums: Array, spreads: Floats, signs: DrawnSigns, reference: int | None) -> Array:
        """Turn `sums`, which are less those of any `reference`, into standard errors, in place."""
        sums *= reciprocal_roots(spreads)[:, None].astype(sums.dtype)
        return sums

    def level(self, quantile: float, least: float, spread: Spread, roughness: float, sides: int) -> float:
        """The level that a quantile of the draws stands for. `least` is Bonferroni's."""
        # Few errors are far from normal.
        divisor = max(LEAST_DIVISOR, 1 + roughness / np.sqrt(1 + np.median(spread.rows)))
        return max(special.ndtr(-quantile) / divisor, least)

    def unseen_floors(self, delta: float) -> Floats:
        """What each merit would be with the bad units that a sample misses with chance δ. No floor is higher."""
        return self.residuals.merits

    def unseen_loss(self, first: int, baseline: int, delta: float) -> float:
        """What they would take from the gain of `first`."""
        return 0.0

    @abstractmethod
    def floors(self, chosen: Integers, level: float) -> Floats: ...

    @abstractmethod
    def limits(self, level: float) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> float: ...

    @abstractmethod
    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans: ...


class MeanNoise(Noise):
    """For means, whose bounds, and those of their differences, follow from a merit and its spread."""

    @abstractmethod
    def _floors(self, merits: Floats, spread: Spread, level: float) -> Floats: ...

    def floors(self, chosen: Integers, level: float) -> Floats:
        return self._floors(self.residuals.merits[chosen], self.spreads.own[chosen], level)

    def limits(self, level: float) -> tuple[Floats, Floats]:
        merits, spread, top = self.residuals.merits, self.spreads.own, int(self.residuals.scale.bounded)
        return self._floors(merits, spread, level), top - self._floors(top - merits, spread, level)

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> float:
        spread, shift = self.spreads.against(baseline)[chosen], int(self.residuals.scale.bounded)
        halves = (
            shift + self.residuals.gaps[baseline] - self.residuals.gaps[chosen]
        ) / 2  # in [0, 1] if bounded
        halved = Spread(spread.units / 4, spread.rows / 4, spread.errors / 2)
        return float(2 * self._floors(halves, halved, level).min() - shift)

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        """Paired t tests."""
        residuals, leads = self.residuals, self.residuals.leads(challengers, targets)
        if not self.freedom:
            return np.zeros(leads.shape, np.bool_)
        # Units that happen to agree say little: a bounded lead is never surer than one row could overturn.
        errors = (
            self.spreads.between(challengers, targets).errors + residuals.scale.bounded / residuals.rows.n
        )
        return (errors > 0) & (leads > student_quantile(level, self.freedom) * errors)


def reciprocal_roots(spreads: Floats) -> Floats:
    return np.divide(1, np.sqrt(spreads), out=np.zeros_like(spreads), where=spreads > _NO_SPREAD)
