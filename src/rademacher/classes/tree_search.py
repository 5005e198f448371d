"""The tree of depth 2 with the fewest errors, and of those the fewest splits, for any number of labels.

Branch and bound over the root's threshold settles most inputs. Once it has spent as much on a feature as
sweeping every threshold of that feature would cost, the feature is swept instead.
"""

from collections.abc import Iterator

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.classes import scans
from rademacher.classes.fitting import best_stump
from rademacher.classes.order import FeatureOrder
from rademacher.classes.rules import Node, split
from rademacher.classes.sweeps import Sweeps
from rademacher.machine.cost import refuse_if_too_long
from rademacher.machine.progress import Progress

_LANES = 256
_MOST_CELLS = 2**25  # rows times lanes, at once
_ERROR_COST = 3  # a split costs 1, so no two splits outweigh an error

# Root thresholds strictly between two ranks, with the cost at or below `low` and that above `high`.
_GAP = np.dtype([(name, np.int64) for name in ("feature", "low", "high", "cost_below", "cost_above")])


def best_tree(values: Floats, codes: Integers) -> Node:
    order = FeatureOrder.of(values)
    stump, right = best_stump(values, order, codes)
    if right == len(codes):
        return stump
    search = _RootSearch(order, codes, _ERROR_COST * (len(codes) - right))
    search.run()
    if search.root is None:
        return stump
    feature, rank = search.root
    below = search.ranks[feature] <= rank
    sides = [best_stump(values, order, codes, side)[0] for side in (below, ~below)]
    return split(feature, values[below, feature].max(), *sides)


class _RootSearch:
    """A stump that gives the labels a and b is a ±1 stump on weights 1 for a, −1 for b and 0 otherwise."""

    def __init__(self, order: FeatureOrder, codes: Integers, cost_to_beat: int) -> None:
        self._order, self._codes = order, codes
        self._sweeps = Sweeps(order)
        self._n_labels = int(codes.max()) + 1
        self._n_pairs = self._n_labels * (self._n_labels - 1) // 2
        self._lanes = int(np.clip(_MOST_CELLS // order.n, 32, _LANES))
        self._seconds_per_sweep = self._sweeps.seconds_per_root(self._n_pairs)
        passes = 2 if self._n_labels == 2 else 6  # for both sides of a threshold
        self._seconds_per_probe = passes * scans.seconds_per_lane(order.n, order.d)
        self._cost = cost_to_beat
        self.ranks = self._sweeps.ranks
        self.root: tuple[int, int] | None = None  # a feature and a rank

    def run(self) -> None:
        gaps = np.zeros(self._order.d, _GAP)
        gaps["feature"], gaps["low"], gaps["high"] = np.arange(len(gaps)), -1, self.ranks.max(axis=1)
        # As measured: noise needs about √n probes a feature, and labels that one stump explains, n/50.
        probes = np.minimum(gaps["high"], 2 * self._order.n**0.5 + self._order.n / 50)
        seconds = float(np.minimum(probes * self._seconds_per_probe, 2 * self._seconds_per_sweep).sum())
        refuse_if_too_long(
            seconds,
            f"The best tree of depth 2 on {self._order.n:,} rows, {self._order.d:,} features and "
            f"{self._n_labels:,} labels",
            "Use fewer rows, features or labels, or use stumps.",
        )
        spent, step = np.zeros(len(gaps)), self._lanes // 2
        with Progress("Searching trees", seconds) as progress:
            while len(gaps := self._open(gaps)):
                feature = gaps["feature"][0]
                if spent[feature] >= self._seconds_per_sweep:
                    self._sweep(feature)
                    gaps = gaps[gaps["feature"] != feature]
                    progress.advance(self._seconds_per_sweep)
                else:
                    np.add.at(spent, gaps["feature"][:step], self._seconds_per_probe)
                    progress.advance(min(step, len(gaps)) * self._seconds_per_probe)
                    gaps = np.concatenate([self._halved(gaps[:step]), gaps[step:]])

    def _open(self, gaps: Array) -> Array:
        """The gaps that could hold a better root (more rows never cost less), likeliest first."""
        least = gaps["cost_below"] + gaps["cost_above"]
        kept = np.flatnonzero((least < self._cost) & (gaps["high"] - gaps["low"] > 1))
        return gaps[kept[np.argsort(least[kept], kind="stable")]]

    def _halved(self, gaps: Array) -> Array:
        middles = (gaps["low"] + gaps["high"]) // 2
        at_most = self.ranks[gaps["feature"]] <= middles.astype(np.int32)[:, None]
        below, above = self._costs(np.concatenate([at_most, ~at_most])).reshape(2, -1)
        best = (below + above).argmin()
        self._offer(below[best] + above[best], gaps["feature"][best], middles[best])
        lower, upper = gaps.copy(), gaps.copy()
        lower["high"], lower["cost_above"] = middles, above
        upper["low"], upper["cost_below"] = middles, below
        return np.concatenate([lower, upper])

    def _costs(self, subsets: Array) -> Array:
        """The least cost of a leaf or stump on each of the (subsets, n) masks."""
        member = np.zeros((self._order.n, len(subsets) + -len(subsets) % 32), np.int8)  # in whole vectors
        member[:, : len(subsets)] = subsets.T
        sizes = scans.totals(member)
        if self._n_labels == 2:
            weights = member * next(self._pair_weights())
            savings = _savings(sizes, scans.totals(weights), scans.stump_sums(weights, self._order))
        else:
            from rademacher.classes.tree_kernels import most_right

            counts = np.empty((self._n_labels, len(sizes)), scans.sum_type(self._order.n))
            right = np.zeros_like(counts[0])
            most_right(member, self._codes, self._order.rows, self._order.ends, counts, right)
            savings = _ERROR_COST * right.astype(np.int64) - (right > counts.max(axis=0))
        return (_ERROR_COST * sizes - savings)[: len(subsets)]

    def _sweep(self, feature: int) -> None:
        rows, ends = self._order.rows[feature], self._order.ends[feature]
        savings = np.zeros((2, np.count_nonzero(ends)), np.int64)
        for pairs in self._pair_weights():
            counts, totals = (np.cumsum(part[rows], axis=0)[ends] for part in (np.abs(pairs), pairs))
            below, above = self._sweeps.sides(pairs, feature)
            sides = _savings(counts, totals, below), _savings(counts[-1] - counts, totals[-1] - totals, above)
            savings = np.maximum(savings, np.max(sides, axis=2))
        costs = _ERROR_COST * self._order.n - savings.sum(axis=0)
        self._offer(costs.min(), feature, costs.argmin())

    def _pair_weights(self) -> Iterator[Array]:
        """(n, pairs) weights, for a batch of pairs of labels at a time."""
        first, second = np.triu_indices(self._n_labels, 1)
        labels = np.arange(self._n_labels)[:, None]
        for start in range(0, self._n_pairs, self._lanes):
            batch = slice(start, start + self._lanes)
            yield ((labels == first[batch]).astype(np.int8) - (labels == second[batch]))[self._codes]

    def _offer(self, cost: int, feature: int, rank: int) -> None:
        if cost < self._cost:
            self._cost, self.root = int(cost), (int(feature), int(rank))


def _savings(counts: Array, totals: Array, stump_sums: Array) -> Array:
    """What the rows that a pair of labels gets right are worth, less one if a leaf cannot do as well."""
    return _ERROR_COST * (counts + stump_sums) // 2 - (stump_sums > np.abs(totals))
