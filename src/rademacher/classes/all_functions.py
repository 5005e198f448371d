"""The class that can give any label to any point."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.classes import counting, means
from rademacher.classes.base import Classifiers, Dimension, Growth, Rule
from rademacher.classes.rules import label_array, values_to_predict
from rademacher.data.features import Features, distinct_rows
from rademacher.data.labels import CodedLabels
from rademacher.signs import Family, Signs


class _Unconstrained(Family):
    """Only rows with equal features must share a label."""

    def __init__(self, features: Features) -> None:
        _, points, counts = distinct_rows(features.values)
        shared = np.flatnonzero(counts[points] > 1)
        self._shared = shared[np.argsort(points[shared])]
        self._starts = np.flatnonzero(np.diff(points[self._shared], prepend=-1))
        self.n = features.n
        self.batch_draws = min(1024, 2**23 // self.n)
        self.seconds_per_draw = 3e-9 * len(shared)

    def best_sums(self, signs: Signs) -> Floats:
        sums = np.full(signs.count, float(self.n - len(self._shared)))
        if len(self._shared):
            by_point = np.add.reduceat(signs.dense()[self._shared], self._starts, dtype=np.int32)
            sums += np.abs(by_point).sum(axis=0)
        return sums


class _Memory(Rule):
    """The commonest label of each training point, and the commonest of all elsewhere."""

    def __init__(self, features: Features, labels: CodedLabels) -> None:
        firsts, points, _ = distinct_rows(features.values)
        n_labels = len(labels.classes)
        pairs, counts = np.unique(points * n_labels + labels.codes, return_counts=True)
        pairs = pairs[np.argsort(-counts, kind="stable")]
        self._codes = pairs[np.unique(pairs // n_labels, return_index=True)[1]] % n_labels
        self._points = features.values[firsts]
        self._elsewhere = int(np.bincount(labels.codes).argmax())
        self._features: tuple[Hashable, ...] = features.names
        self._labels = labels.classes

    def predict(self, X: Any) -> Array:
        firsts, points, _ = distinct_rows(np.vstack([self._points, values_to_predict(X, self._features)]))
        known = len(self._points)
        codes = np.full(len(firsts), self._elsewhere)
        codes[points[:known]] = self._codes
        return label_array(self._labels)[codes[points[known:]]]

    def lines(self) -> list[str]:
        return [
            f"at each of the {len(self._points):,} training points: its commonest label",
            f"anywhere else: {self._labels[self._elsewhere]}",
        ]


@dataclass(frozen=True)
class AllFunctions(Classifiers):
    """Every labelling of the feature space. It fits any signs, so nothing can be learnt with it."""

    name = "all functions"
    symmetric = True

    def on(self, features: Features) -> Family:
        return _Unconstrained(features)

    def best(self, features: Features, labels: CodedLabels) -> Rule:
        return _Memory(features, labels)

    def growth(self, n: int, n_features: int = 1) -> Growth:
        n, n_features = counting.sizes(n, n_features)
        return Growth(n * math.log(2), exact=True, value=2**n if n < counting.MOST_BITS else math.inf)

    def vc_dimension(self, n_features: int = 1) -> Dimension:
        return Dimension(math.inf, exact=True)

    def labellings(self, features: Features) -> int:
        return 1 << len(distinct_rows(features.values)[0])

    def deviations(self, features: Features, known: Any) -> tuple[float, float]:
        firsts, _, counts = distinct_rows(features.values)
        meaning = "the probability of each row of an (n, d) array, which is 0 for continuous features"
        masses = means.probabilities(known, features.values[firsts], len(firsts), meaning).reshape(-1)
        widest = 2 * np.maximum(counts / features.n - masses, 0).sum()
        return widest, widest
