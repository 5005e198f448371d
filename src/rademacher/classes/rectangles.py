"""Axis-aligned rectangles, searched in all horizontal strips at once."""

from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.classes import counting, scans
from rademacher.classes.base import Classifiers, Dimension, Growth, Rule
from rademacher.classes.fitting import NEGATIVE, best_interval
from rademacher.classes.order import FeatureOrder
from rademacher.classes.plane import MOST_FEATURES, checked_points
from rademacher.classes.rules import TreeRule, split, two_label_signs
from rademacher.data.features import Features
from rademacher.data.labels import CodedLabels
from rademacher.data.options import whole_number
from rademacher.signs import Family, Signs

MOST_ROWS = 2000
_MOST_COUNTED = 500  # rows
_MOST_CELLS = 2**23  # strips times draws, in memory at once


class _Strips(Family):
    """Strip (i, j) holds the points from the i-th level of y up to, but without, the j-th."""

    def __init__(self, points: Floats) -> None:
        self.n = len(points)
        self.columns, self.levels = FeatureOrder.of(points).ranks()
        self._lanes = 2 * _MOST_CELLS // (int(self.levels.max()) + 2) ** 2
        slowness = max(1, self.n / 500) ** 1.5  # of few draws at a time, outside the cache
        self.seconds_per_draw = 3e-9 * self.n * (int(self.levels.max()) + 20) * slowness

    def best_sums(self, signs: Signs) -> Floats:
        weights, rows = signs.dense(), np.arange(self.n)
        parts = np.array_split(weights, -(-signs.count // self._lanes), axis=1)
        inside = np.concatenate([self.runs(part, rows)[1][3].max(axis=0) for part in parts])
        return 2.0 * inside - scans.totals(weights)

    def runs(self, weights: Array, rows: Array) -> tuple[Array, Array]:
        """The levels of `rows`, and (4, strips, draws): each strip's sum and best prefix, suffix and run in x."""
        levels, columns = np.unique(self.levels[rows]), self.columns[rows]
        tops, bottoms = np.tril_indices(len(levels) + 1)
        if columns.min() == columns.max():
            sums = np.zeros((len(levels) + 1, weights.shape[1]), np.int16)
            np.add.at(sums, np.searchsorted(levels, self.levels[rows]) + 1, weights[rows].astype(np.int16))
            sums = np.cumsum(sums, axis=0, dtype=np.int16)
            total = sums[tops] - sums[bottoms]
            return levels, np.stack([total, *[np.maximum(total, 0)] * 3])
        halves = []
        on_left = columns <= (columns.min() + columns.max()) // 2
        for half in (rows[on_left], rows[~on_left]):
            own, table = self.runs(weights, half)
            cuts = np.append(np.searchsorted(own, levels), len(own))
            halves.append(table.take((cuts * (cuts + 1) // 2)[tops] + cuts[bottoms], axis=1))
        (total, prefix, suffix, run), right = halves
        np.maximum(np.maximum(run, right[3], out=run), suffix + right[1], out=run)
        np.maximum(prefix, total + right[1], out=prefix)
        np.maximum(suffix + right[0], right[2], out=suffix)
        total += right[0]
        return levels, halves[0]


@dataclass(frozen=True)
class Rectangles(Classifiers):
    """+1 inside an axis-aligned rectangle in the plane, for up to 2,000 rows. The later of two labels is +1.

    >>> Rectangles().growth(5), Rectangles().vc_dimension()
    (at most 31, 4)
    """

    name = "rectangles"
    drawable = True

    def on(self, features: Features) -> _Strips:
        return _Strips(checked_points(self, features, MOST_ROWS))

    def best(self, features: Features, labels: CodedLabels) -> Rule:
        signs, family = two_label_signs(self, labels), self.on(features)
        levels, table = family.runs(signs[:, None], np.arange(features.n))
        top, bottom = (ends[table[3].argmax()] for ends in np.tril_indices(len(levels) + 1))
        if top == bottom:
            return TreeRule(NEGATIVE, features.names, labels.classes)
        inside = (bottom <= family.levels) & (family.levels < top)
        x, y = features.values[inside, :1], features.values[:, -1]
        root = best_interval(x, FeatureOrder.of(x), labels.codes[inside])
        if top < len(levels):
            root = split(1, y[inside].max(), root, NEGATIVE)
        if bottom > 0:
            root = split(1, y[family.levels < bottom].max(), NEGATIVE, root)
        return TreeRule(root, features.names, labels.classes)

    def growth(self, n: int, n_features: int = 2) -> Growth:
        n, sides = counting.sizes(n, int(self.vc_dimension(n_features)))
        return counting.growth_of(counting.subsets(n, sides), n, exact=n <= sides or sides == 2)

    def vc_dimension(self, n_features: int = 2) -> Dimension:
        return Dimension(2 * whole_number(n_features, "n_features", 1, MOST_FEATURES), exact=True)

    def labellings(self, features: Features) -> int | None:
        """The empty set, and the rectangles that have a point on every side."""
        family = self.on(features)
        if features.n > _MOST_COUNTED:
            return None
        grid = np.zeros((family.levels.max() + 1, family.columns.max() + 1), bool)
        grid[family.levels, family.columns] = True
        count = 1
        for bottom in range(len(grid)):
            occupied = np.logical_or.accumulate(grid[bottom:])  # a row for each top
            seen = np.cumsum(occupied, axis=1, dtype=np.int16)
            # Given its right side, the left must reach a point of the bottom and a point of the top.
            lefts = [np.maximum.accumulate(seen * edge, axis=1) for edge in (grid[bottom], grid[bottom:])]
            count += int(np.minimum(*lefts)[occupied].sum())
        return count
