"""Rows that are not independent are pooled into units that are: groups, or blocks of time."""

from math import isqrt, sqrt

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.clustering import memory
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.scale import Scale
from rademacher.evidence.slow_drift import hidden_share, varying_run_means
from rademacher.sums.base import SignedTable
from rademacher.sums.real import RealTable
from rademacher.wording import counted

MAX_UNIT_CELLS = 500_000_000
_FEWEST_BLOCKS, _MOST_STRETCHES = 6, 30
_BLOCK_IN_MEMORIES = 10  # a block this many times the series' memory misses a tenth of the variance
_COLUMNS_CONSULTED = 8
_COLUMNS_POOLED = 16  # for the spectrum and the skew
_BURST_ALLOWANCE = 4.5  # set by simulation, on squared GARCH errors


def pooled(rows: SignedTable, source: ScoreTable, scale: Scale, time_series: bool) -> Residuals:
    single = Residuals(scale, rows, rows)
    if source.grouping is not None:
        labels, leak = source.grouping.numbered(), 0.0
    elif time_series:
        labels, leak = block_units(rows, source.times, single.ranking)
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
    if source.dependence:
        return f"{source.dependence.rstrip('.')}. Scores on fresh, independent rows would give one."
    if time_series:
        return (
            "the rows are a time series, so they are not independent. "
            f"If their order does not matter, pass --no-time-series (time_series=False){further_remedy}."
        )
    return None


def units_premise(residuals: Residuals, are_independent: bool) -> str:
    n, count = residuals.rows.n, residuals.units.n
    units = counted(count, residuals.unit)
    independent = "independent" if are_independent else "nearly independent"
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


def time_stretches(n: int, times: Array | None) -> Integers:
    """Each row's stretch of time, of few enough that a metric can be worked out again without each."""
    places = np.arange(n) if times is None else np.argsort(np.argsort(times, kind="stable"))
    return places * min(n, _MOST_STRETCHES, max(_FEWEST_BLOCKS, isqrt(n))) // n


def block_units(table: SignedTable, dates: Array | None, ranking: Integers) -> tuple[Integers, float]:
    """Each row's block of consecutive rows, and the share of the variance that the blocks do not show.

    A block has about √n rows, and more where the leaders' scores persist.
    """
    order = np.arange(table.n) if dates is None else np.argsort(dates, kind="stable")
    leaders = table.columns(ranking[:_COLUMNS_POOLED])
    if dates is not None:
        leaders = leaders[order]
    reach = memory(leaders[:, :_COLUMNS_CONSULTED])
    length = max(isqrt(table.n), _BLOCK_IN_MEMORIES * reach)
    count = min(table.n, max(_FEWEST_BLOCKS, int(table.n / length)))
    units = np.empty(table.n, np.int64)
    units[order] = np.arange(table.n) * count // table.n
    if dates is not None:  # rows of one date stay together, in the block of the first of them
        _, first, same_date = np.unique(dates[order], return_index=True, return_inverse=True)
        units[order] = units[order[first]][same_date]
    leak = max(min(0.75, reach * count / table.n), hidden_share(leaders, count))
    # Bursts that outlast a block skew the mean more than the sign draws show, and the winner is one that had none.
    widening = 1 + _BURST_ALLOWANCE * _block_skew(leaders, count) * leak / sqrt(count)
    return np.unique(units, return_inverse=True)[1], 1 - (1 - leak) / widening**2


def _block_skew(series: Floats, count: int) -> float:
    """The size of the skewness of `count` block means, pooled over the columns, less its standard error."""
    means = varying_run_means(series, len(series) // count)
    if len(means) < _FEWEST_BLOCKS or not means.size:
        return 0.0
    means -= means.mean(axis=0)
    means /= means.std(axis=0)
    count, correlations = len(means), means.T @ means / len(means)
    skew = abs((means * means * means).mean()) * sqrt(count * (count - 1)) / (count - 2)
    return max(0.0, float(skew) - sqrt(6 / count * abs((correlations**2 * correlations).mean())))
