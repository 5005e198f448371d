"""Counting labellings, in whole numbers; docs/proofs/classes.md derives each count."""

from collections.abc import Callable
from math import comb, inf, log

import numpy as np

from rademacher.classes.base import Dimension, FunctionClass, Growth
from rademacher.classes.order import FeatureOrder
from rademacher.data.options import whole_number
from rademacher.machine.cost import refuse_if_too_long

MOST_BITS = 1000  # of a count that still converts to a float


def sizes(n: int, n_features: int) -> tuple[int, int]:
    """Checked, and as Python's integers, since NumPy's overflow."""
    return whole_number(n, "n", 0), whole_number(n_features, "n_features")


def growth_of(count: int, n: int, *, exact: bool) -> Growth:
    """A count of labellings, capped at 2ⁿ."""
    count = min(count, 2 ** min(n, count.bit_length()))
    return Growth(log(count), exact, count if count.bit_length() <= MOST_BITS else inf)


def subsets(n: int, most: int) -> int:
    """How many sets of up to `most` of n points there are."""
    term = total = 1
    for size in range(min(most, n)):
        term = term * (n - size) // (size + 1)
        total += term
    return total


def largest(holds: Callable[[int], bool]) -> int:
    """The last size before `holds` first fails."""
    size = 0
    while holds(size + 1):
        size += 1
    return size


def dimension_from(kind: FunctionClass, n_features: int, *, exact: bool) -> Dimension:
    """The largest size at which the growth function still allows every labelling."""

    def could_shatter(size: int) -> bool:
        growth = kind.growth(size, n_features)
        assert growth is not None
        return growth.log >= size * log(2) - 1e-12  # rounding must not lower an upper bound

    return Dimension(largest(could_shatter), exact)


def chain_dimension(chains: int) -> int:
    """The largest set whose subsets can be covered by so many nested families."""
    return largest(lambda size: comb(size, size // 2) <= chains)


def chain_growth(n: int, chains: int) -> Growth:
    """The growth function of a class made of nested families: each has one set of each size."""
    if n <= chain_dimension(chains):
        return growth_of(2**n, n, exact=True)
    scarce = largest(lambda size: comb(n, size) < chains)  # sizes with fewer sets than there are chains
    count = 2 * sum(comb(n, size) for size in range(scarce + 1)) + (n - 1 - 2 * scarce) * chains
    return growth_of(count, n, exact=chains <= 2)


def distinct_prefixes(order: FeatureOrder) -> int:
    """How many different sets of rows lie at or below some threshold of some feature."""
    refuse_if_too_long(
        2e-9 * order.d**2 * order.n,
        f"Counting the labellings of {order.n:,} rows",
        "Use fewer rows or features.",
    )
    count = 1  # the empty set
    positions, sorted_positions = np.empty(order.n, np.int32), np.arange(order.n, dtype=np.int32)
    for feature, rows in enumerate(order.rows):
        positions[rows] = sorted_positions
        # An earlier feature has the same first k rows if none of its first k comes later here.
        same = np.maximum.accumulate(positions[order.rows[:feature]], axis=1) == sorted_positions
        count += int(np.count_nonzero(order.ends[feature] & ~(same & order.ends[:feature]).any(axis=0)))
    return count
