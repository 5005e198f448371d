"""Rows that are not independent are pooled into units that are: groups, or blocks of time."""

from math import isqrt

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.classes.tables.base import Table

_FEWEST_BLOCKS = 6
_BLOCK_IN_MEMORIES = 10  # a block this many times the series' memory misses a tenth of the variance
_COLUMNS_CONSULTED = 8


def group_units(groups: Array) -> Integers:
    """Each row's group, numbered from 0."""
    return np.unique(groups.astype(str) if groups.dtype == object else groups, return_inverse=True)[1].ravel()


def block_units(table: Table, dates: Array | None, ranking: Integers) -> tuple[Integers, float]:
    """Each row's block of consecutive rows, and the share of the variance that the blocks' borders cut off.

    A block has about √n rows, and more where the leaders' scores persist.
    """
    order = np.arange(table.n) if dates is None else np.argsort(dates, kind="stable")
    leaders = table.columns(ranking[:_COLUMNS_CONSULTED])[order]
    memory = _memory(leaders)
    length = max(isqrt(table.n), _BLOCK_IN_MEMORIES * memory)
    count = min(table.n, max(_FEWEST_BLOCKS, int(table.n / length)))
    units = np.empty(table.n, np.int64)
    units[order] = np.arange(table.n) * count // table.n
    if dates is not None:  # rows of one date stay together, in the block of the first of them
        _, first, same_date = np.unique(dates[order], return_index=True, return_inverse=True)
        units[order] = units[order[first]][same_date]
    return group_units(units), min(0.75, memory * count / table.n)


def _memory(series: Floats) -> float:
    """2ρ/(1 − ρ²) rows for lag-one correlation ρ, of single rows or of short runs, which show slow drift."""
    memory = 0.0
    for run in {1, max(1, isqrt(len(series)) // 4)}:
        count = len(series) // run
        means = series[: count * run].reshape(count, run, -1).mean(axis=1)
        means = means[:, np.ptp(means, axis=0) > 0]
        if means.size:
            means -= means.mean(axis=0)
            correlations = (means[1:] * means[:-1]).sum(axis=0) / (means**2).sum(axis=0)
            correlation = float(np.clip(correlations.mean(), 0, 0.999))
            memory = max(memory, run * 2 * correlation / (1 - correlation**2))
    return memory
