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
from rademacher.classes.base import Cell, Classifiers, Dimension, Growth, Rule
from rademacher.classes.order import FeatureOrder
from rademacher.classes.plane import MOST_FEATURES, checked_points, in_plane
from rademacher.classes.rules import TreeRule, feature_name, label_array, two_label_signs, values_to_predict
from rademacher.data.features import Features, distinct_rows
from rademacher.data.labels import CodedLabels
from rademacher.data.options import whole_number
from rademacher.signs import Family, Signs

MOST_ROWS = 5000
# The error of a difference in floats, decimals' included, as a share of its terms; with a factor of 16 to spare.
_ROUNDING = 2.0**-48
_TINY = 1e-290  # covers underflow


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
        shape = len(self.pivots), self.n
        self.moves = FeatureOrder(np.empty(shape, np.int32), np.ones(shape, bool))  # rows of `signed`
        for turn in zip(self.pivots, self.moves.rows, self.moves.ends, strict=True):
            self._turn(*turn)
        self.seconds_per_draw = 5 * scans.seconds_per_lane(self.n, len(self.pivots))

    def _turn(self, pivot: int, moves: Array, ends: Array) -> None:
        """Fill in the moves by slope, and which of them is the last of its slope."""
        with np.errstate(all="ignore"):
            across, up = (self.points - self.points[pivot]).T
            rows = np.argsort(slopes := up / across)
            rows = rows[across[rows] != 0]
            x_error, y_error = _ROUNDING * (np.abs(self.points) + np.abs(self.points[pivot]) + _TINY).T
            errors = ((y_error + np.abs(slopes) * x_error) / np.abs(across) + _TINY)[rows]
            is_settled = (np.diff(slopes[rows]) > errors[1:] + errors[:-1]).all()
        if not is_settled:  # the rough order makes the exact sort nearly linear
            keys = ((self._y[rows] - self._y[pivot]) << self._shift) // (self._x[rows] - self._x[pivot])
            ranked = np.argsort(keys, kind="stable")
            rows, keys = rows[ranked], keys[ranked]
            ends[: len(rows) - 1] = keys[1:] != keys[:-1]
        moves[: len(rows)] = rows + self.n * (across[rows] < 0)
        moves[len(rows) :] = 2 * self.n  # rows straight above or below never move

    @staticmethod
    def signed(weights: Array) -> Array:
        """What a move adds to the set's sum: each row as it joins, each as it leaves, and nothing."""
        return np.concatenate([weights, -weights, 0 * weights[:1]])

    def starts(self, weights: Array) -> Array:
        """For each pivot, the sum over its set at m = −∞."""
        return np.cumsum(weights[self._by_place], axis=0, dtype=np.int32)[self._places]

    def best_sums(self, signs: Signs) -> Floats:
        weights = signs.dense()
        extremes = scans.prefix_extremes(self.signed(weights), self.moves, self.starts(weights))
        return np.abs(2.0 * extremes - scans.totals(weights)).max(axis=0)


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
        signed, moves = family.signed(signs), family.moves
        for pivot, rows, ends, start in zip(
            family.pivots, moves.rows, moves.ends, family.starts(signs), strict=True
        ):
            fits = 2 * (start + np.append(0, np.cumsum(signed[rows]) * ends)) - total
            if abs(fits[passed := np.abs(fits).argmax()]) > most:
                most, found = abs(fits[passed]), (pivot, rows, passed, int(fits[passed] > 0))
        if found is None:
            return TreeRule(int(total > 0), features.names, labels.classes)
        pivot, rows, passed, at_most = found
        across, up = (family.fractions[rows[rows < 2 * family.n] % family.n] - family.fractions[pivot]).T
        slopes = list(up / across) or [Fraction(0)]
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
        pairs = len(family.pivots) - len(np.unique(family.points[:, 0]))  # those one above the other
        for rows, ends in zip(family.moves.rows, family.moves.ends, strict=True):
            lines = np.cumsum(ends) - ends
            pairs += len(np.unique(lines[rows < family.n]))  # through a point on the right
        return 2 + 2 * pairs
