"""Half-planes, searched by turning a line about each point in exact arithmetic."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.classes import counting, scans
from rademacher.classes.base import Cell, Classifiers, Dimension, Family, Growth, Rule
from rademacher.classes.order import FeatureOrder
from rademacher.classes.plane import MOST_FEATURES, checked_points, in_plane
from rademacher.classes.rules import TreeRule, feature_name, label_array, two_label_signs, values_to_predict
from rademacher.data.features import Features, distinct_rows
from rademacher.data.labels import CodedLabels
from rademacher.data.options import whole_number
from rademacher.signs import Signs

MOST_ROWS = 5000


def _exact(points: Floats) -> Array:
    """As fractions. A short decimal counts as written, so that 0.1, 0.2 and 0.3 are evenly spaced."""
    cells = [Fraction(text if float(text := f"{x:.12g}") == x else x) for x in points.ravel().tolist()]
    return np.array(cells, object).reshape(points.shape)


class _Turned(Family):
    """As m rises from −∞, a row joins or leaves the set {y − mx ≤ the pivot's} when m passes its slope."""

    def __init__(self, points: Floats) -> None:
        self.n, self.points, self.fractions = len(points), points, _exact(points)
        scale = math.lcm(*(cell.denominator for cell in self.fractions.flat))
        self._x, self._y = np.frompyfunc(int, 1, 1)(self.fractions.T * scale)
        self._shift = 2 * (self._x.max() - self._x.min()).bit_length()  # enough to part unequal slopes
        self._by_place = np.lexsort(points.T[::-1])
        changes = (points[self._by_place][1:] != points[self._by_place][:-1]).any(axis=1)
        self._places = np.flatnonzero(np.append(changes, True))  # the last row at each distinct point
        self.pivots = self._by_place[self._places]
        self.orders = [self._by_slope(pivot) for pivot in self.pivots]
        self.seconds_per_draw = 5 * scans.seconds_per_lane(self.n, len(self.pivots))

    def _by_slope(self, pivot: int) -> FeatureOrder:
        with np.errstate(all="ignore"):  # a rough order first makes the exact sort nearly linear
            across, up = (self.points - self.points[pivot]).T
            rows = np.argsort(up / across)
        rows = rows[across[rows] != 0]
        keys = ((self._y[rows] - self._y[pivot]) << self._shift) // (self._x[rows] - self._x[pivot])
        ranked = np.argsort(keys, kind="stable")
        keys, ends = keys[ranked], np.ones(self.n, bool)
        ends[: len(keys)][:-1] = keys[1:] != keys[:-1]
        every = np.append(
            rows[ranked], np.flatnonzero(across == 0)
        )  # rows straight above or below never move
        return FeatureOrder(every.astype(np.int32)[None], ends[None])

    def sides(self, pivot: int) -> Array:
        x = self.points[:, 0]
        return (x > x[pivot]).astype(np.int8) - (x < x[pivot])

    def starts(self, weights: Array) -> Array:
        """For each pivot, the sum over its set at m = −∞."""
        return np.cumsum(weights[self._by_place], axis=0, dtype=np.int16)[self._places]

    def best_sums(self, signs: Signs) -> Floats:
        weights = signs.dense()
        total, best = scans.totals(weights), np.zeros(signs.count)
        for pivot, order, start in zip(self.pivots, self.orders, self.starts(weights), strict=True):
            extremes = start + scans.prefix_extremes(weights * self.sides(pivot)[:, None], order)
            np.maximum(best, np.abs(2 * extremes - total).max(axis=0), out=best)
        return best


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """A decimal with few digits, in the middle half of the gap."""
    middle, step = (low + high) / 2, Fraction(10) ** len(str(math.ceil(high - low)))
    while abs(round(middle / step) * step - middle) > (high - low) / 4:
        step /= 10
    return round(middle / step) * step


def _digits(number: Fraction) -> str:
    return f"{Context(prec=5000).divide(number.numerator, number.denominator):g}"


@dataclass(frozen=True, repr=False)
class LineRule(Rule):
    """One label where ax + by ≤ c, and the other elsewhere."""

    line: tuple[Fraction, Fraction, Fraction]
    at_most: int  # a position in `labels`
    features: tuple[Hashable, ...]
    labels: tuple[Any, ...]

    def predict(self, X: Any) -> Array:
        (x, y), (a, b, c) = _exact(in_plane(values_to_predict(X, self.features))).T, self.line
        return label_array(self.labels)[np.where(x * a + y * b <= c, self.at_most, 1 - self.at_most)]

    def lines(self) -> list[str]:
        terms = zip(self.line, map(feature_name, self.features), strict=False)
        left = " + ".join(name if k == 1 else f"{_digits(k)} * {name}" for k, name in terms if k)
        return [
            f"if {left} {test} {_digits(self.line[2])}: {self.labels[code]}"
            for test, code in (("<=", self.at_most), (">", 1 - self.at_most))
        ]

    def cells(self, values: Floats) -> list[Cell]:
        scale = max(map(abs, self.line)) * (1 if self.at_most else -1)
        a, b, c = (float(term / scale) for term in self.line)
        return [((a, b, c),)]


@dataclass(frozen=True)
class HalfSpaces(Classifiers):
    """+1 on one side of a line in the plane, for up to 5,000 rows.

    >>> HalfSpaces().growth(4), HalfSpaces().vc_dimension()
    (14, 3)
    """

    name = "half-spaces"
    symmetric = drawable = True

    def on(self, features: Features) -> _Turned:
        return _Turned(checked_points(self, features, MOST_ROWS))

    def best(self, features: Features, labels: CodedLabels) -> Rule:
        signs, family = two_label_signs(self, labels), self.on(features)
        total = int(signs.sum())
        most, found = abs(total), None
        for pivot, order, start in zip(family.pivots, family.orders, family.starts(signs), strict=True):
            moves = np.cumsum((signs * family.sides(pivot))[order.rows[0]]) * order.ends[0]
            fits = 2 * (start + np.append(0, moves)) - total
            if abs(fits[passed := np.abs(fits).argmax()]) > most:
                most, found = abs(fits[passed]), (pivot, order.rows[0], passed, int(fits[passed] > 0))
        if found is None:
            return TreeRule(int(total > 0), features.names, labels.classes)
        pivot, rows, passed, at_most = found
        across, up = (family.fractions[rows] - family.fractions[pivot]).T
        slopes = list(up[across != 0] / across[across != 0]) or [Fraction(0)]
        slopes = [slopes[0] - 2 - abs(slopes[0]), *slopes, slopes[-1] + 2 + abs(slopes[-1])]
        slope = _simplest_between(*slopes[passed : passed + 2])
        a, b = -slope, Fraction(1)
        if features.d == 1:
            a, b = a / abs(a), Fraction(0)
        heights = family.fractions @ np.array([a, b])
        c = _simplest_between(heights[pivot], heights[heights > heights[pivot]].min())
        return LineRule((a, b, c), at_most, features.names, labels.classes)

    def growth(self, n: int, n_features: int = 2) -> Growth:
        n, d = counting.sizes(n, int(self.vc_dimension(n_features)) - 1)
        return counting.growth_of(2 * counting.subsets(max(n - 1, 0), d), n, exact=True)

    def vc_dimension(self, n_features: int = 2) -> Dimension:
        return Dimension(whole_number(n_features, "n_features", 1, MOST_FEATURES) + 1, exact=True)

    def labellings(self, features: Features) -> int:
        """Two constants, and two for each pair of points with no point between them."""
        family = self.on(features.take(distinct_rows(features.values)[0]))
        pairs = family.n - len(np.unique(family.points[:, 0]))  # those one above the other
        for pivot, order in zip(family.pivots, family.orders, strict=True):
            lines = np.cumsum(order.ends[0]) - order.ends[0]
            pairs += len(np.unique(lines[family.sides(pivot)[order.rows[0]] > 0]))
        return 2 + 2 * pairs
