"""What the two kinds of score table have in common."""

from abc import abstractmethod

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.signs import Family, Signs

USUAL_DRAWS = 2000  # by which to judge the size of a job


class SignedTable(Family):
    """Row i has weight uᵢ, of mean 1, and residuals rᵢⱼ = uᵢ (xᵢⱼ − meanⱼ)."""

    binary: bool
    weights: Floats | None = None  # None if all are 1
    means: Floats
    spreads: Floats  # Σᵢ rᵢⱼ²
    lowest: float
    highest: float

    @abstractmethod
    def sign_sums(self, signs: Signs) -> tuple[Array, Floats]:
        """Σᵢ σᵢ rᵢⱼ as (columns, draws), and Σᵢ σᵢ uᵢ for each draw."""

    @abstractmethod
    def square_sums(self, signs: Signs, scales: Floats, reference: int | None) -> Array:
        """Σᵢ σᵢ (scaleⱼ rᵢⱼ)² as (columns, draws), with residuals less those of any `reference` column."""

    @abstractmethod
    def difference_spreads(self, firsts: Integers, seconds: Integers) -> Floats:
        """Σᵢ (rᵢₐ − rᵢᵦ)² for each column a of `firsts` and b of `seconds`."""

    @abstractmethod
    def columns(self, chosen: Integers) -> Floats:
        """The scores of a few columns, as (n, len(chosen))."""

    @abstractmethod
    def unit_totals(self, units: Integers, count: int) -> Floats:
        """The column totals of each of `count` units, given each row's unit."""

    def _plain_sums(self, signs: Signs) -> tuple[Array, Floats | float]:
        """Σᵢ σᵢ uᵢ xᵢⱼ, as a (columns, draws) array plus a term that the columns share."""
        sums, balances = self.sign_sums(signs)
        centre = np.median(self.means)
        return recentred(sums, balances, self.means - centre), balances * centre

    def best_sums(self, signs: Signs) -> Floats:
        sums, shared = self._plain_sums(signs)
        return sums.max(axis=0).astype(np.float64) + shared

    def steadied_best_sums(self, signs: Signs) -> Floats:
        sums, _ = self._plain_sums(signs)
        return np.maximum(sums.max(axis=0) - sums.mean(axis=0, dtype=np.float64), 0)


def recentred(sums: Array, balances: Floats, offsets: Floats) -> Array:
    """From the two parts of `sign_sums`, Σᵢ σᵢ uᵢ (xᵢⱼ − c), where `offsets` is each mean less c."""
    shifted = np.multiply.outer(offsets.astype(sums.dtype), balances.astype(sums.dtype))
    shifted += sums
    return shifted
