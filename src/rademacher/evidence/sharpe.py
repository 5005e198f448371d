"""The Sharpe ratio as a mean over rows, so that everything built for means applies to it."""

from collections.abc import Hashable, Sequence
from math import isfinite, sqrt
from numbers import Real

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.errors import InputError

NO_RANGE = "a Sharpe ratio has no range, and one rare loss could move it any distance."
_RISKLESS, _FEWEST_TO_JUDGE = 0.1, 12  # a deviation this share of the mean, on so many rows, is cash
_USUAL_PERIODS = (1, 2, 4, 12, 26, 52, 252, 365)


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


def sharpe_contributions(cells: Floats, names: Sequence[Hashable], periods_per_year: float) -> Floats:
    """Each return becomes its column's ratio plus its first-order effect on that, so the column's mean is the ratio.

    `cells` is used up. A missing one stays missing.
    """
    absent = np.isnan(cells)
    n, width = len(cells) - absent.sum(axis=0), cells.shape[1]
    if n.min() < 2:
        raise InputError(f"A Sharpe ratio needs at least 2 rows, and {names[n.argmin()]!r} has {n.min()}.")
    cells[absent] = 0
    means = cells.sum(axis=0) / n
    cells -= means
    cells[absent] = 0
    deviations = np.sqrt(np.einsum("ij,ij->j", cells, cells) / (n - 1))
    steady = deviations <= np.where(n < _FEWEST_TO_JUDGE, 1e-12, _RISKLESS) * np.abs(means)
    if (riskless := np.flatnonzero(steady & (means != 0))).size:
        raise InputError(
            f"Column {names[riskless[0]]!r} earns the same in every row, or nearly, so its Sharpe ratio is as "
            "good as infinite. Subtract the risk-free return from every column, or leave this one out with --exclude."
        )
    deviations[steady] = 1  # a column of zeros, such as cash, gets the ratio 0
    ratios = means / deviations
    cells /= deviations
    worst_rows, shortfalls = _unseen_crashes(cells, ratios, n)
    cells -= ratios / 2 * (cells**2 - (n - 1) / n)
    cells[worst_rows, np.arange(width)] -= n * shortfalls  # with the next line, the mean stays as it is
    cells += ratios + shortfalls
    cells *= sqrt(periods_per_year)
    cells[absent] = np.nan
    return cells


def _unseen_crashes(standardised: Floats, ratios: Floats, n: Integers) -> tuple[Integers, Floats]:
    """Each column's worst row, and how far its ratio would fall were that row as bad as the table's usual worst.

    Where most strategies crash now and then, the winner is one whose crashes happened not to come, and nothing in
    its own returns shows the risk. A crash is measured against the nearer of a column's two extremes.
    """
    worst_rows = standardised.argmin(axis=0)
    losses, gains = -standardised[worst_rows, np.arange(len(ratios))], standardised.max(axis=0)
    varies = gains > 0
    depth = np.median(losses[varies] / gains[varies]) if varies.any() else 0.0
    extra = np.maximum(depth * np.minimum(losses, gains) - losses, 0)
    variances = 1 + extra * (2 * losses + extra * (n - 1) / n) / (n - 1)
    return worst_rows, np.maximum(ratios - (ratios - extra / n) / np.sqrt(variances), 0)
