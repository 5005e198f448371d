"""Decision trees of depth 1 or 2 on continuous features."""

from dataclasses import dataclass
from math import comb, log
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.classes import counting
from rademacher.classes.base import Classifiers, Compression, Dimension, Growth, Rule
from rademacher.classes.cuts import Stumps
from rademacher.classes.order import FeatureOrder
from rademacher.classes.rules import TreeRule
from rademacher.classes.sweeps import Sweeps
from rademacher.classes.tree_search import best_tree
from rademacher.data.features import Features
from rademacher.data.labels import CodedLabels
from rademacher.data.options import whole_number
from rademacher.errors import InputError
from rademacher.signs import Family, Signs

_MOST_CELLS = 2**24  # rows times draws in one sweep, which holds about 50 bytes for each


class _Swept(Family):
    batch_draws = 128

    def __init__(self, features: Features) -> None:
        self._sweeps = Sweeps(FeatureOrder.of(features.values))
        self.n = features.n
        self.seconds_per_draw = features.d * self._sweeps.seconds_per_root(64) / 64

    def best_sums(self, signs: Signs) -> Floats:
        parts = np.array_split(signs.dense(), -(-signs.count // max(1, _MOST_CELLS // self.n)), axis=1)
        return np.concatenate([self._best(np.ascontiguousarray(part)) for part in parts])

    def _best(self, weights: Array) -> Floats:
        best = np.zeros(weights.shape[1])
        for root in range(self._sweeps.order.d):
            below, above = self._sweeps.sides(weights, root)
            np.maximum(best, (below + above).max(axis=0), out=best)
        return best


@dataclass(frozen=True)
class Trees(Classifiers):
    """Trees of thresholds with at most `depth` tests on a path, and any label at each leaf."""

    depth: int = 2
    symmetric = drawable = True

    def __post_init__(self) -> None:
        if whole_number(self.depth, "depth") > 2:
            raise InputError(
                f"The best tree is found exactly up to depth 2; got depth {self.depth}. For deeper trees, "
                "pass a fitted scikit-learn tree to certify, or an unfitted one to probe."
            )

    @property
    def name(self) -> str:
        return f"trees of depth {int(self.depth)}"

    def on(self, features: Features) -> Family:
        return Stumps().on(features) if self.depth == 1 else _Swept(features)

    def best(self, features: Features, labels: CodedLabels) -> Rule:
        if self.depth == 1:
            return Stumps().best(features, labels)
        return TreeRule(best_tree(features.values, labels.codes), features.names, labels.classes)

    def growth(self, n: int, n_features: int = 1) -> Growth:
        n, n_features = counting.sizes(n, n_features)
        if self.depth == 1 or n <= 1:
            return Stumps().growth(n, n_features)
        count = _sign_patterns(n) if n_features == 1 else 4 * n_features**3 * comb(n + 1, 3)
        return counting.growth_of(count, n, exact=n_features == 1)

    def vc_dimension(self, n_features: int = 1) -> Dimension:
        if self.depth == 1:
            return Stumps().vc_dimension(n_features)
        return counting.dimension_from(self, n_features, exact=n_features == 1)

    def compression(self, n: int, n_features: int, n_labels: int, splits: int | None) -> Compression:
        if self.depth == 1:
            return Stumps().compression(n, n_features, n_labels, splits)
        labels = max(n_labels, 2)
        pairs = labels * (labels - 1)  # two leaves of one split differ
        shapes_and_labels = (labels, pairs, 2 * labels * pairs, pairs**2)
        rows = 3 if splits is None else splits
        return Compression(
            rows, log(len(shapes_and_labels) * shapes_and_labels[rows] * (n_features * n) ** rows)
        )

    def labellings(self, features: Features) -> int | None:
        if self.depth == 1:
            return Stumps().labellings(features)
        return _sign_patterns(len(np.unique(features.values))) if features.d == 1 else None

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        return (
            Stumps().deviations(features, known) if self.depth == 1 else super().deviations(features, known)
        )


def _sign_patterns(points: int) -> int:
    """On a line, a tree of depth 2 changes sign at most three times."""
    return 2 * counting.subsets(points - 1, 3)
