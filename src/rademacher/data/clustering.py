"""Whether outcomes move together: within the values of a column, or from one row to the next.

These tests only ever raise a question or withhold a proof.
"""

import operator

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.blocks import Blocks, block_rows
from rademacher.data.codes import Codes

_LIKELY = 2.0  # standard deviations
_NOTICEABLE = 0.25  # the share by which clustering raises the variance of the mean
_WANDERING = 0.15  # von Neumann's ratio, which is near 2 for unrelated values


def inflation(codes: Codes, outcome: Floats) -> float:
    """The share by which clustering within `codes` raises the variance of the mean; 0 unless that is likely."""
    known = np.isfinite(outcome) & codes.are_filled
    groups, values = codes.codes[known], outcome[known]
    sizes = np.bincount(groups, minlength=codes.count)
    n, count = len(values), np.count_nonzero(sizes)
    if not 1 < count < n or not np.ptp(values):
        return 0.0
    values = (values - values.mean()) / np.ptp(values)
    means = np.bincount(groups, values, codes.count) / np.maximum(sizes, 1)
    explained, size = sizes @ means**2, sizes @ sizes / n
    between, within = explained / (count - 1), max(values @ values - explained, 1e-12) / (n - count)
    excess = (size - 1) * (between - within) / (between + ((n - size) / (count - 1) - 1) * within)
    # Paulson's normal approximation to the F distribution.
    root, above, below = (between / within) ** (1 / 3), 2 / 9 / (count - 1), 2 / 9 / (n - count)
    evidence = ((1 - below) * root - (1 - above)) / np.sqrt(above + below * root**2)
    return float(excess) if evidence > _LIKELY and excess > _NOTICEABLE else 0.0


def explained_variance(rows: Blocks, codes: Codes, whose: Codes | None = None) -> float:
    """The largest share of any candidate's variance that lies between the values of `codes`.

    The candidates are the columns or, in a long table, the values of `whose`.
    """
    width = rows.shape[1] if whose is None else whose.count
    size = codes.count * width

    def sums(start: int, block: Array) -> Floats:
        span, known = slice(start, start + len(block)), np.isfinite(block)
        columns = np.arange(width) if whose is None else whose.codes[span, None]
        cells, values = (
            (codes.codes[span, None] * np.int64(width) + columns)[known],
            block[known].astype(float),
        )
        return np.array([np.bincount(cells, weights, size) for weights in (None, values, values**2)])

    step = max(block_rows(rows.shape[1]), codes.count * width // rows.shape[1])
    counts, totals, squares = rows.fold(sums, operator.add, step).reshape(3, codes.count, width)
    n, n_values = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
    with np.errstate(all="ignore"):
        centre = totals.sum(axis=0) ** 2 / n
        between, whole = np.nansum(totals**2 / counts, axis=0) - centre, squares.sum(axis=0) - centre
        shares = (
            between - (n_values - 1) * (whole - between) / (n - n_values)
        ) / whole  # less what chance gives
    return float(shares[np.isfinite(shares) & (whole > 1e-12 * centre)].max(initial=0))


def correlations_with_total(rows: Blocks, means: Floats) -> Floats:
    """Each column's correlation with the sum of the others."""

    def sums(_: int, block: Array) -> Floats:
        residuals = np.nan_to_num(block - means)
        return np.array([residuals.sum(axis=1) @ residuals, np.einsum("ij,ij->j", residuals, residuals)])

    with_all, own = rows.fold(sums, operator.add, block_rows(len(means)))
    others = with_all.sum() - 2 * with_all + own
    return np.asarray((with_all - own) / np.sqrt(np.maximum(own * others, 1e-12)))


def correlation(first: Floats, second: Floats) -> float:
    """Over the rows that have both; 0 if either is constant."""
    both = np.isfinite(first) & np.isfinite(second)
    varies = both.sum() > 1 and np.ptp(first[both]) and np.ptp(second[both])
    return float(np.corrcoef(first[both], second[both])[0, 1]) if varies else 0.0


def roughness(series: Array) -> Floats:
    """For each column, von Neumann's ratio: 2(1 − ρ) for lag-one correlation ρ. A constant gets 2."""
    with np.errstate(all="ignore"):
        ratios = np.square(np.diff(series.astype(float), axis=0)).mean(axis=0) / series.var(axis=0)
    return np.where(np.isfinite(ratios) & (ratios > 0), ratios, 2.0)


def wanders(series: Array) -> bool:
    """Whether most columns drift as a price does. Rows that were sorted by a score do not count."""
    steps = np.diff(series.astype(float), axis=0)
    is_sorted = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    is_moving = (steps != 0).mean(axis=0) > 0.5
    drifts = (roughness(series) < _WANDERING) & is_moving
    return bool(not (is_sorted & is_moving).any() and drifts.mean() > 0.5)


def memory(series: Floats) -> float:
    """2ρ/(1 − ρ²) rows for lag-one correlation ρ, of single rows or of short runs, which show slow drift."""
    longest = 0.0
    for run in {1, max(1, int(np.sqrt(len(series))) // 4)}:
        count = len(series) // run
        means = series[: count * run].reshape(count, run, -1).mean(axis=1)
        means = means[:, np.ptp(means, axis=0) > 0]
        if means.size:
            means -= means.mean(axis=0)
            correlations = (means[1:] * means[:-1]).sum(axis=0) / (means**2).sum(axis=0)
            rho = float(np.clip(correlations.mean(), 0, 0.999))
            longest = max(longest, run * 2 * rho / (1 - rho**2))
    return longest
