"""The tree of depth 2 with the fewest errors, for any number of labels.

Branch and bound over the root's threshold settles most inputs. Where it has cost as much as sweeping every
threshold of the features that are still open would, those are swept instead.
"""

from collections.abc import Iterator

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.classes import scans
from rademacher.classes.fitting import best_stump
from rademacher.classes.order import Order
from rademacher.classes.rules import Node, split
from rademacher.classes.sweeps import Sweeps
from rademacher.machine.cost import refuse_if_too_long
from rademacher.machine.progress import Progress

_LANES = 256
_MOST_CELLS = 2**25  # rows times lanes, at once

# Root thresholds strictly between two ranks, with the errors at or below `low` and those above `high`.
_GAP = np.dtype([(name, np.int64) for name in ("feature", "low", "high", "errors_below", "errors_above")])


def best_tree(values: Floats, codes: Integers) -> Node:
    order = Order.of(values)
    stump, right = best_stump(values, order, codes)
    if right == len(codes):
        return stump
    search = _RootSearch(order, codes, len(codes) - right)
    search.run()
    if search.root is None:
        return stump
    feature, rank = search.root
    below = search.ranks[feature] <= rank
    sides = [best_stump(values, order, codes, side)[0] for side in (below, ~below)]
    return split(feature, values[below, feature].max(), *sides)


class _RootSearch:
    """A stump that gives the labels a and b is a ±1 stump on weights 1 for a, −1 for b and 0 otherwise."""

    def __init__(self, order: Order, codes: Integers, errors_to_beat: int) -> None:
        self._order, self._codes = order, codes
        self._sweeps = Sweeps(order)
        self._n_labels = int(codes.max()) + 1
        self._n_pairs = self._n_labels * (self._n_labels - 1) // 2
        self._lanes = int(np.clip(_MOST_CELLS // order.n, 32, _LANES))
        self._seconds_per_sweep = self._sweeps.seconds_per_root(self._n_pairs)
        self._seconds_per_probe = 2 * self._n_pairs * order.n * order.d * scans.SECONDS_PER_CELL
        self.ranks = self._sweeps.ranks
        self.errors = errors_to_beat
        self.root: tuple[int, int] | None = None  # a feature and a rank

    def run(self) -> None:
        gaps = np.zeros(self._order.d, _GAP)
        gaps["feature"], gaps["low"], gaps["high"] = np.arange(len(gaps)), -1, self.ranks.max(axis=1)
        worst = float(np.minimum(gaps["high"] * self._seconds_per_probe, 2 * self._seconds_per_sweep).sum())
        refuse_if_too_long(
            worst,
            f"The best tree of depth 2 on {self._order.n:,} rows, {self._order.d:,} features and "
            f"{self._n_labels:,} labels",
            "Use fewer rows, features or labels, or use stumps.",
        )
        spent, step = 0.0, max(1, self._lanes // (2 * self._n_pairs))
        with Progress("Searching trees", worst) as progress:
            while len(gaps := self._open(gaps)):
                if spent > self._seconds_per_sweep * len(np.unique(gaps["feature"])):
                    break
                gaps = np.concatenate([self._halved(gaps[:step]), gaps[step:]])
                spent += step * self._seconds_per_probe
                progress.advance(step * self._seconds_per_probe)
            for feature in np.unique(gaps["feature"]):
                self._sweep(feature)
                progress.advance(self._seconds_per_sweep)

    def _open(self, gaps: Array) -> Array:
        """The gaps that could hold a better root (more rows never mean fewer errors), likeliest first."""
        least = gaps["errors_below"] + gaps["errors_above"]
        kept = np.flatnonzero((least < self.errors) & (gaps["high"] - gaps["low"] > 1))
        return gaps[kept[np.argsort(least[kept], kind="stable")]]

    def _halved(self, gaps: Array) -> Array:
        middles = (gaps["low"] + gaps["high"]) // 2
        at_most = self.ranks[gaps["feature"]] <= middles[:, None]
        below, above = np.split(self._stump_errors(np.concatenate([at_most, ~at_most])), 2)
        best = (below + above).argmin()
        self._offer(below[best] + above[best], gaps["feature"][best], middles[best])
        lower, upper = gaps.copy(), gaps.copy()
        lower["high"], lower["errors_above"] = middles, above
        upper["low"], upper["errors_below"] = middles, below
        return np.concatenate([lower, upper])

    def _stump_errors(self, subsets: Array) -> Array:
        """The fewest errors of a stump on each of the (subsets, n) masks."""
        right = np.zeros(len(subsets), np.int64)
        member = np.ascontiguousarray(subsets.T).view(np.int8)
        for pairs in self._pair_weights():
            weights = (member[:, None, :] * pairs[:, :, None]).reshape(len(member), -1)
            used = weights.shape[1]
            weights = np.pad(weights, ((0, 0), (0, -used % 32)))  # whole vectors are faster than part of one
            doubled = scans.stump_sums(weights, self._order) + scans.totals(np.abs(weights))
            right = np.maximum(right, doubled[:used].reshape(-1, len(subsets)).max(axis=0) // 2)
        return subsets.sum(axis=1) - right

    def _sweep(self, feature: int) -> None:
        doubled = np.zeros((2, self.ranks[feature].max() + 1), np.int64)
        for pairs in self._pair_weights():
            counts = np.cumsum(np.abs(pairs)[self._order.rows[feature]], axis=0)[self._order.ends[feature]]
            below, above = self._sweeps.sides(pairs, feature)
            doubled = np.maximum(doubled, np.max([below + counts, above + counts[-1] - counts], axis=2))
        errors = self._order.n - doubled.sum(axis=0) // 2
        self._offer(errors.min(), feature, errors.argmin())

    def _pair_weights(self) -> Iterator[Array]:
        """(n, pairs) weights, for a batch of pairs of labels at a time."""
        first, second = np.triu_indices(self._n_labels, 1)
        labels = np.arange(self._n_labels)[:, None]
        for start in range(0, self._n_pairs, self._lanes):
            batch = slice(start, start + self._lanes)
            yield ((labels == first[batch]).astype(np.int8) - (labels == second[batch]))[self._codes]

    def _offer(self, errors: int, feature: int, rank: int) -> None:
        if errors < self.errors:
            self.errors, self.root = int(errors), (int(feature), int(rank))
