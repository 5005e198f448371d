"""Rows that are not independent are pooled into units that are: here, blocks of time."""

from math import isqrt

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.classes.tables.base import Table
from rademacher.data.clustering import memory

_FEWEST_BLOCKS = 6
_BLOCK_IN_MEMORIES = 10  # a block this many times the series' memory misses a tenth of the variance
_COLUMNS_CONSULTED = 8


def block_units(table: Table, dates: Array | None, ranking: Integers) -> tuple[Integers, float]:
    """Each row's block of consecutive rows, and the share of the variance that the blocks' borders cut off.

    A block has about √n rows, and more where the leaders' scores persist.
    """
    order = np.arange(table.n) if dates is None else np.argsort(dates, kind="stable")
    leaders = table.columns(ranking[:_COLUMNS_CONSULTED])[order]
    reach = memory(leaders)
    length = max(isqrt(table.n), _BLOCK_IN_MEMORIES * reach)
    count = min(table.n, max(_FEWEST_BLOCKS, int(table.n / length)))
    units = np.empty(table.n, np.int64)
    units[order] = np.arange(table.n) * count // table.n
    if dates is not None:  # rows of one date stay together, in the block of the first of them
        _, first, same_date = np.unique(dates[order], return_index=True, return_inverse=True)
        units[order] = units[order[first]][same_date]
    return np.unique(units, return_inverse=True)[1], min(0.75, reach * count / table.n)
