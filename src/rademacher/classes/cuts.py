"""Classifiers that cut one feature: thresholds, intervals and stumps."""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb, log
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.classes import counting, fitting, means, scans
from rademacher.classes.base import Classifiers, Compression, Dimension, Growth, Rule
from rademacher.classes.order import FeatureOrder
from rademacher.classes.rules import Node, TreeRule, two_label_signs
from rademacher.data.features import Features
from rademacher.data.labels import CodedLabels
from rademacher.data.options import whole_number
from rademacher.signs import Family, Signs

_CACHED_BYTES = 2**22  # a batch of signs this large stays in the cache while each feature reads it
_MOST_BYTES = 2**27


class _Scanned(Family):
    def __init__(self, features: Features, sums: Callable[[Array, FeatureOrder], Array]) -> None:
        self._order, self._sums = FeatureOrder.of(features.values), sums
        self.n = features.n
        self.batch_draws = min(int(np.clip(_CACHED_BYTES // self.n, 256, 4096)), _MOST_BYTES // self.n)
        self.seconds_per_draw = scans.seconds_per_lane(self.n, features.d + 4)

    def best_sums(self, signs: Signs) -> Floats:
        return self._sums(signs.dense(), self._order).astype(np.float64)


@dataclass(frozen=True)
class Thresholds(Classifiers):
    """+1 above a threshold on one feature, −1 at or below it. Of two labels, the later in order is +1."""

    name = "thresholds"
    drawable = True

    def on(self, features: Features) -> Family:
        return _Scanned(features, _threshold_sums)

    def best(self, features: Features, labels: CodedLabels) -> Rule:
        return _two_label_rule(self, fitting.best_threshold, features, labels)

    def growth(self, n: int, n_features: int = 1) -> Growth:
        n, n_features = counting.sizes(n, n_features)
        return counting.chain_growth(n, n_features)

    def vc_dimension(self, n_features: int = 1) -> Dimension:
        return Dimension(counting.chain_dimension(whole_number(n_features, "n_features")), exact=True)

    def compression(self, n: int, n_features: int, n_labels: int, splits: int | None) -> Compression:
        return Compression(1 if splits is None else splits, log(n_features * n + 2))

    def labellings(self, features: Features) -> int:
        return counting.distinct_prefixes(FeatureOrder.of(features.values))

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        gaps = means.distribution_gaps(features, known)
        return -2 * gaps.min(), 2 * gaps.max()


@dataclass(frozen=True)
class Intervals(Classifiers):
    """+1 inside an interval of one feature, −1 outside it. Of two labels, the later in order is +1."""

    name = "intervals"
    drawable = True

    def on(self, features: Features) -> Family:
        return _Scanned(features, _interval_sums)

    def best(self, features: Features, labels: CodedLabels) -> Rule:
        return _two_label_rule(self, fitting.best_interval, features, labels)

    def growth(self, n: int, n_features: int = 1) -> Growth:
        n, n_features = counting.sizes(n, n_features)
        return counting.growth_of(2 + n_features * (comb(n + 1, 2) - 1), n, exact=n_features == 1)

    def vc_dimension(self, n_features: int = 1) -> Dimension:
        return counting.dimension_from(self, n_features, exact=n_features == 1)

    def compression(self, n: int, n_features: int, n_labels: int, splits: int | None) -> Compression:
        return Compression(2 if splits is None else splits, log(2 + n_features * (2 * n + comb(n, 2))))

    def labellings(self, features: Features) -> int | None:
        return 1 + comb(len(np.unique(features.values)) + 1, 2) if features.d == 1 else None

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        gaps = means.distribution_gaps(features, known)
        return 2 * scans.rises_to(gaps).max(), 2 * scans.rises_to(-gaps).max()


@dataclass(frozen=True)
class Stumps(Classifiers):
    """A threshold on one feature, with any label on each side."""

    name = "stumps"
    drawable = True
    symmetric = True

    def on(self, features: Features) -> Family:
        return _Scanned(features, scans.stump_sums)

    def best(self, features: Features, labels: CodedLabels) -> Rule:
        root, _ = fitting.best_stump(features.values, FeatureOrder.of(features.values), labels.codes)
        return TreeRule(root, features.names, labels.classes)

    def growth(self, n: int, n_features: int = 1) -> Growth:
        n, n_features = counting.sizes(n, n_features)
        return counting.chain_growth(n, 2 * n_features)

    def vc_dimension(self, n_features: int = 1) -> Dimension:
        return Dimension(counting.chain_dimension(2 * whole_number(n_features, "n_features")), exact=True)

    def compression(self, n: int, n_features: int, n_labels: int, splits: int | None) -> Compression:
        labels = max(n_labels, 2)
        return Compression(
            1 if splits is None else splits, log(labels + labels * (labels - 1) * n_features * n)
        )

    def labellings(self, features: Features) -> int:
        return counting.distinct_prefixes(FeatureOrder.of(np.hstack([features.values, -features.values])))

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        widest = 2 * np.abs(means.distribution_gaps(features, known)).max()
        return widest, widest


def _threshold_sums(weights: Array, order: FeatureOrder) -> Array:
    return scans.totals(weights) - 2 * scans.prefix_extremes(weights, order)[0]


def _interval_sums(weights: Array, order: FeatureOrder) -> Array:
    return 2 * scans.largest_rises(weights, order) - scans.totals(weights)


def _two_label_rule(
    kind: Classifiers,
    fit: Callable[[Floats, FeatureOrder, Integers], Node],
    features: Features,
    labels: CodedLabels,
) -> Rule:
    two_label_signs(kind, labels)
    return TreeRule(
        fit(features.values, FeatureOrder.of(features.values), labels.codes), features.names, labels.classes
    )
