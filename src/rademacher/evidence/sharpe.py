"""The Sharpe ratio as a mean over rows, so that everything built for means applies to it."""

from dataclasses import replace
from math import isfinite, sqrt
from numbers import Real

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.classes.tables.base import Table
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.base import Evidence
from rademacher.evidence.means import of_means
from rademacher.evidence.scale import Scale
from rademacher.evidence.units import why_dependent

MAX_CELLS = 500_000_000
_USUAL_PERIODS = (1, 2, 4, 12, 26, 52, 252, 365)


def of_sharpe_ratios(source: ScoreTable, contributions: Table, time_series: bool) -> Evidence:
    evidence = of_means(source, contributions, Scale(False, None), time_series)
    why = "a Sharpe ratio has no range, and one rare loss could move it any distance."
    return replace(evidence, why_no_proof=why_dependent(source, False) or why)


def yearly_periods(declared: float | None, dates: Array | None) -> float:
    """The declared rows a year, or the rate of the dates, snapped to a usual figure if within 6% of one."""
    if declared is not None:
        if not (isinstance(declared, Real) and isfinite(declared) and declared > 0):
            raise InputError(f"periods_per_year must be a positive number, such as 252; got {declared!r}.")
        return float(declared)
    distinct = np.unique([] if dates is None else dates[~np.isnat(dates)]).astype("datetime64[us]")
    if len(distinct) < 2:
        raise InputError(
            "A Sharpe ratio is annualised, and these rows have no dates to tell their frequency. Pass "
            "--periods-per-year (periods_per_year=): 252 for trading days, 12 for months, 1 for no annualising."
        )
    rate = (len(distinct) - 1) * 365.25 / ((distinct[-1] - distinct[0]) / np.timedelta64(1, "D"))
    return float(next((usual for usual in _USUAL_PERIODS if abs(rate / usual - 1) < 0.06), rate))


def sharpe_contributions(source: ScoreTable, returns: Table, periods_per_year: float) -> ScoreTable:
    """Each cell is the column's ratio plus that row's first-order effect on it, so the column's mean is the ratio."""
    n, width = source.shape
    if n < 2 or n * width > MAX_CELLS:
        raise InputError(
            f"Sharpe ratios need at least 2 rows and at most {MAX_CELLS:,} cells; the table is {n:,} by {width:,}."
        )
    deviations = np.sqrt(returns.spreads / (n - 1))
    steady = deviations <= 1e-12 * np.abs(returns.means)
    if (riskless := np.flatnonzero(steady & (returns.means != 0))).size:
        raise InputError(
            f"Column {source.names[riskless[0]]!r} earns the same in every row, so its Sharpe ratio is infinite. "
            "Subtract the risk-free return from every column, or leave this one out with --exclude."
        )
    deviations[steady] = 1  # a column of zeros, such as cash, gets the ratio 0
    ratios = returns.means / deviations
    cells = returns.columns(np.arange(width))
    cells -= returns.means
    cells /= deviations
    worst_rows, shortfalls = _unseen_crashes(cells, ratios)
    cells -= ratios / 2 * (cells**2 - (n - 1) / n)
    cells[worst_rows, np.arange(width)] -= n * shortfalls  # with the next line, the mean stays as it is
    cells += ratios + shortfalls
    cells *= sqrt(periods_per_year)
    return replace(source, rows=ArrayBlocks(cells))


def _unseen_crashes(standardised: Floats, ratios: Floats) -> tuple[Integers, Floats]:
    """Each column's worst row, and how far its ratio would fall were that row as bad as the table's usual worst.

    Where most strategies crash now and then, the winner is one whose crashes happened not to come, and nothing in
    its own returns shows the risk. A crash is measured against the nearer of a column's two extremes.
    """
    n, worst_rows = len(standardised), standardised.argmin(axis=0)
    losses, gains = -standardised[worst_rows, np.arange(len(ratios))], standardised.max(axis=0)
    varies = gains > 0
    depth = np.median(losses[varies] / gains[varies]) if varies.any() else 0.0
    extra = np.maximum(depth * np.minimum(losses, gains) - losses, 0)
    variances = 1 + extra * (2 * losses + extra * (n - 1) / n) / (n - 1)
    return worst_rows, np.maximum(ratios - (ratios - extra / n) / np.sqrt(variances), 0)
