"""An approximate lower bound on a rate over rows that come in independent groups.

docs/proofs/audit.md derives it. For groups of one 0/1 row it is Clopper and Pearson's.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rademacher.arrays import Floats
from rademacher.bounds.method import Method

BY_GROUP = Method("Clopper-Pearson on effective rows")


class Moments(NamedTuple):
    """Sums over groups, each of which has some hits and some misses. The rate is the hits' share of both."""

    hits: Floats
    misses: Floats
    hit_squares: Floats
    miss_squares: Floats
    products: Floats

    def swapped(self) -> "Moments":
        return Moments(self.misses, self.hits, self.miss_squares, self.hit_squares, self.products)

    def lower(self, level: ArrayLike, ratio: float = 1) -> Floats:
        """One more group is imagined, all misses, and as large as the group of a random row, or of a random miss.

        `ratio` is how many times as large the groups that can give misses are, as those that can give hits.
        """
        rows = self.hits + self.misses
        with np.errstate(invalid="ignore", divide="ignore"):
            unseen = (self.hit_squares + 2 * self.products + self.miss_squares) / rows
            unseen = np.fmax(unseen * max(1, ratio), self.miss_squares / self.misses)
            rate = self.hits / (rows + unseen)
            rest = 1 - rate
            spread = (
                rest**2 * self.hit_squares
                - 2 * rate * rest * self.products
                + rate**2 * (self.miss_squares + unseen**2)
            )
            effective = rate * rest * (rows + unseen) ** 2 / spread
            return np.where(self.hits > 0, special.betaincinv(rate * effective, rest * effective, level), 0.0)

    def upper(self, level: ArrayLike, ratio: float = 1) -> Floats:
        return 1 - self.swapped().lower(level, 1 / ratio)
