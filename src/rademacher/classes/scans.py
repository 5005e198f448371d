"""Prefix sums of weights along each feature, read wherever a threshold can cut.

`weights` is a C-ordered (n, lanes) int8 array of −1, 0 and +1. The empty prefix counts.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.classes.order import FeatureOrder
from rademacher.machine.compiling import worth_compiling

_SECONDS_PER_CELL = 1e-9  # in NumPy, for one row of one feature in one lane
_FIXED_CELLS = 100_000  # what each feature costs besides
_USUAL_DRAWS = 2000
_RUN = 16  # rows


def seconds_per_lane(n: int, d: int) -> float:
    return n * d * (8e-11 if n < 100_000 else 3e-10)  # many rows no longer fit in the cache


def prefix_extremes(weights: Array, order: FeatureOrder, starts: Array | None = None) -> Array:
    """(2, lanes): the least and the greatest prefix sum over all features.

    `starts` is (features, lanes) of int32: what each feature's sums count from, if not 0.
    """
    firsts = np.zeros((1, weights.shape[1]), np.int32) if starts is None else starts
    extremes = np.array([firsts.min(axis=0), firsts.max(axis=0)])
    if _worth_compiling(weights, order):
        from rademacher.classes import scan_kernels

        scan_kernels.prefix_extremes(weights, order.rows, order.ends, firsts, extremes)
    else:
        for sums in _prefix_sums(weights, order) if starts is None else _abreast(weights, order, starts):
            np.minimum(extremes[0], sums.min(axis=0), out=extremes[0])
            np.maximum(extremes[1], sums.max(axis=0), out=extremes[1])
    return extremes


def largest_rises(weights: Array, order: FeatureOrder) -> Array:
    """The greatest sum over the rows in an interval of one feature."""
    rises = np.zeros(weights.shape[1], np.int32)
    if _worth_compiling(weights, order, slowness=5):
        from rademacher.classes import scan_kernels

        scan_kernels.largest_rises(weights, order.rows, order.ends, rises)
    else:
        for sums in _prefix_sums(weights, order):
            np.maximum(rises, rises_to(sums).max(axis=0), out=rises)
    return rises


def rises_to(sums: Array) -> Array:
    """How far each prefix sum stands above the least before it."""
    return sums - np.minimum(np.minimum.accumulate(sums), 0)


def sum_type(n: int) -> type[np.signedinteger[Any]]:
    """The narrowest type, and so the fastest, that holds any sum of n weights."""
    return np.int16 if n < 2**15 else np.int32


def totals(weights: Array) -> Array:
    return weights.sum(axis=0, dtype=sum_type(len(weights))).astype(np.int32)


def stump_sums(weights: Array, order: FeatureOrder) -> Array:
    """The greatest Σ wᵢ f(xᵢ) over stumps f."""
    low, high = prefix_extremes(weights, order)
    total = totals(weights)
    return np.maximum(total - 2 * low, 2 * high - total)


def _prefix_sums(weights: Array, order: FeatureOrder) -> Iterator[Array]:
    """For each feature, (cuts, lanes). Adding whole rows within runs is several times faster than `cumsum`."""
    n, lanes = weights.shape
    sums = np.zeros((n + -n % _RUN, lanes), sum_type(n))
    runs = sums.reshape(-1, _RUN, lanes)
    for rows, ends in zip(order.rows, order.ends, strict=True):
        sums[:n], sums[n:] = weights.take(rows, axis=0), 0
        for position in range(1, _RUN):
            runs[:, position] += runs[:, position - 1]
        runs[1:] += np.cumsum(runs[:-1, -1:], axis=0, dtype=sums.dtype)
        yield sums[:n] if ends.all() else sums[:n][ends]


def _abreast(weights: Array, order: FeatureOrder, starts: Array) -> Iterator[Array]:
    """For each position, (features that can cut there, lanes). Quick if there are about as many features as rows."""
    sums = starts.astype(sum_type(2 * order.n))
    weights = weights.astype(sums.dtype)
    for rows, ends in zip(order.rows.T, order.ends.T, strict=True):
        sums += weights.take(rows, axis=0)
        if ends.any():
            yield sums if ends.all() else sums[ends]


def _worth_compiling(weights: Array, order: FeatureOrder, slowness: int = 1) -> bool:
    step = (slowness * order.n * weights.shape[1] + _FIXED_CELLS) * order.d
    whole_job = slowness * order.rows.size * _USUAL_DRAWS
    return worth_compiling("scans", step * _SECONDS_PER_CELL, whole_job * _SECONDS_PER_CELL)
