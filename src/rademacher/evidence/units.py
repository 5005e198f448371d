"""Rows that are not independent are pooled into units that are: groups, or blocks of time."""

from math import isqrt

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.classes.tables.base import Table
from rademacher.classes.tables.real import RealTable
from rademacher.data.clustering import memory
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.scale import Scale
from rademacher.wording import counted

MAX_UNIT_CELLS = 500_000_000
_FEWEST_BLOCKS = 6
_BLOCK_IN_MEMORIES = 10  # a block this many times the series' memory misses a tenth of the variance
_COLUMNS_CONSULTED = 8


def pooled(rows: Table, source: ScoreTable, scale: Scale, time_series: bool) -> Residuals:
    single = Residuals(scale, rows, rows)
    if source.grouping is not None:
        labels, leak = source.grouping.numbered(), 0.0
    elif time_series:
        labels, leak = block_units(rows, source.times, np.argsort(single.gaps, kind="stable"))
    else:
        return single
    sizes = np.bincount(labels)
    if len(sizes) == rows.n and not time_series:
        return single
    if len(sizes) * single.width > MAX_UNIT_CELLS:
        raise InputError(
            f"{len(sizes):,} groups by {single.width:,} candidates passes the limit of {MAX_UNIT_CELLS:,} "
            "group scores. Use a random sample of the groups."
        )
    units = RealTable.of_units(rows.unit_totals(labels, len(sizes)), sizes)
    return Residuals(scale, rows, units, "block" if source.grouping is None else "group", leak)


def why_dependent(source: ScoreTable, time_series: bool, further_remedy: str = "") -> str | None:
    if source.why_dependent:
        return f"{source.why_dependent.rstrip('.')}. Scores on fresh, independent rows would give one."
    if time_series:
        return (
            "the rows are a time series, so they are not independent. "
            f"If their order does not matter, pass --no-time-series (time_series=False){further_remedy}."
        )
    return None


def units_premise(residuals: Residuals, are_independent: bool) -> str:
    n, count = residuals.rows.n, residuals.units.n
    units, independent = (
        counted(count, residuals.unit),
        "independent" if are_independent else "nearly independent",
    )
    if residuals.unit == "block":
        return (
            f"The rows are a stationary time series, cut into {units} of about "
            f"{counted(round(n / count), 'row')} that are nearly independent."
        )
    if residuals.unit == "row":
        return f"The rows are {independent} draws from the population that you care about."
    sentence = (
        f"The {units} are {independent}; rows within one need not be. Bounds are about the per-example mean "
        "over new groups like these, of the same sizes."
    )
    if residuals.effective_units < 0.8 * count:
        sentence += f" Their unequal sizes make them worth {residuals.effective_units:.1f} equal groups."
    return sentence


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
