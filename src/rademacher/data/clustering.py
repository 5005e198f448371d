"""Whether outcomes move together: within the values of a column, or from one row to the next.

These tests only ever raise a question or withhold a proof.
"""

from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.codes import Codes

_SURE, _LIKELY = 3.5, 2.0  # standard deviations
_NOTICEABLE = 0.25  # the share by which clustering raises the variance of the mean
_SMOOTH = 1.0  # von Neumann's ratio, which is near 2 for unrelated values
_WANDERING = 0.15


@dataclass(frozen=True)
class Clustering:
    """A one-way analysis of variance."""

    correlation: float = 0.0  # between two rows that share a value
    excess: float = 0.0  # the share by which that raises the variance of the mean
    evidence: float = 0.0  # in standard deviations
    is_smooth: bool = False  # neighbouring numbers have like outcomes, as measurements do and ids do not

    @classmethod
    def of(cls, codes: Codes, outcome: Floats) -> "Clustering":
        known = np.isfinite(outcome) & codes.are_filled
        groups, values = codes.codes[known], outcome[known]
        sizes = np.bincount(groups, minlength=codes.count)
        n, count = len(values), np.count_nonzero(sizes)
        if not 1 < count < n or not np.ptp(values):
            return cls()
        values = (values - values.mean()) / np.ptp(values)
        means = np.bincount(groups, values, codes.count) / np.maximum(sizes, 1)
        explained, size = sizes @ means**2, sizes @ sizes / n
        between, within = explained / (count - 1), max(values @ values - explained, 1e-12) / (n - count)
        share = (between - within) / (between + ((n - size) / (count - 1) - 1) * within)
        # Paulson's normal approximation to the F distribution.
        root, above, below = (between / within) ** (1 / 3), 2 / 9 / (count - 1), 2 / 9 / (n - count)
        evidence = ((1 - below) * root - (1 - above)) / np.sqrt(above + below * root**2)
        is_smooth = False
        if codes.levels.dtype.kind in "iuf":
            order = [k for k in np.argsort(codes.levels) if sizes[k]]
            steps = np.diff(means[order]) ** 2 / (1 / sizes[order][1:] + 1 / sizes[order][:-1])
            is_smooth = 2 * (steps.mean() - within) < _SMOOTH * (between - within)
        return cls(share, share * (size - 1), float(evidence), is_smooth)

    @property
    def is_likely(self) -> bool:
        return self.evidence > _LIKELY and self.excess > _NOTICEABLE

    @property
    def is_sure(self) -> bool:
        return self.evidence > _SURE and self.excess > _NOTICEABLE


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
