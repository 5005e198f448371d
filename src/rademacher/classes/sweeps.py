"""The best stump on each side of every threshold of a root feature, in O(d n log n) a lane."""

import numpy as np

from rademacher.arrays import Array
from rademacher.classes.order import FeatureOrder
from rademacher.classes.scans import sum_type
from rademacher.machine.threads import stop_if_abandoned

_SECONDS_PER_NODE = 5e-9  # for one update of a segment tree's node
_SECONDS_PER_NODE_LANE = 2e-10
_CACHED_CELLS = 700_000  # leaves times lanes; a larger tree is up to so many times slower:
_UNCACHED_SLOWNESS = 6


class Sweeps:
    def __init__(self, order: FeatureOrder) -> None:
        self.order = order
        self.ranks = order.ranks()
        self._levels = order.ends.sum(axis=1)

    def seconds_per_root(self, lanes: int) -> float:
        nodes = 2 * self.order.n * float(np.sum(1 + np.log2(self._levels)))
        cache_misses = float(np.clip(self._levels.max() * lanes / _CACHED_CELLS, 1, _UNCACHED_SLOWNESS))
        return nodes * cache_misses * (_SECONDS_PER_NODE + lanes * _SECONDS_PER_NODE_LANE)

    def sides(self, weights: Array, root: int) -> tuple[Array, Array]:
        """Two (cuts, lanes) arrays: the best stump sums at or below each value of `root`, and above it."""
        rows, cuts = self.order.rows[root], np.flatnonzero(self.order.ends[root])
        below = self._prefixes(weights, rows)[cuts + 1]
        above = self._prefixes(weights, rows[::-1].copy())[len(rows) - 1 - cuts]
        return below, above

    def _prefixes(self, weights: Array, arrivals: Array) -> Array:
        """The best stump sums over the first 0, 1, ..., n arrivals."""
        from rademacher.classes.tree_kernels import sweep

        n, lanes = weights.shape
        dtype = sum_type(n)
        best = np.zeros((n + 1, lanes), dtype)
        cells = np.empty(6 * self._levels.max() * lanes, dtype)
        for ranks, leaves in zip(self.ranks, self._levels, strict=True):
            stop_if_abandoned()
            sweep(weights, arrivals, ranks, leaves, cells, best[1:])
        return best
