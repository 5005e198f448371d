"""Exact binomial tails and Clopper-Pearson bounds. Arguments broadcast, and all work is in float64."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rademacher.arrays import Floats
from rademacher.bounds.search import bisected

_LEAST_LEVEL = 1e-110  # far below it SciPy's inverse gives NaN or a false bound, so Chernoff's stands in


def _floats(*values: ArrayLike) -> list[Floats]:
    return [np.asarray(value, np.float64) for value in values]


def binomial_at_least(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Floats:
    """P(Binomial(n, p) ≥ k)."""
    k, n, p = _floats(k, n, p)
    inside = np.clip(k, 1, np.maximum(n, 1))
    return np.where(k <= 0, 1.0, np.where(k > n, 0.0, special.betainc(inside, n - inside + 1, p)))[()]


def clopper_pearson_upper(k: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Floats:
    """An upper bound on a rate seen k times in n trials, wrong with probability at most `delta`."""
    k, n, delta = _floats(k, n, delta)
    exact = np.where(k >= n, 1.0, special.betainccinv(k + 1, np.where(k >= n, 1.0, n - k), delta))
    if (is_extreme := delta < _LEAST_LEVEL).any():
        exact = np.where(is_extreme, chernoff_upper(k / n, n, delta), exact)
    return exact[()]


def clopper_pearson_lower(k: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Floats:
    """A lower bound on a rate seen k times in n trials, wrong with probability at most `delta`."""
    k, n, delta = _floats(k, n, delta)
    exact = np.where(k <= 0, 0.0, special.betaincinv(np.where(k <= 0, 1.0, k), n - k + 1, delta))
    if (is_extreme := delta < _LEAST_LEVEL).any():
        exact = np.where(is_extreme, 1 - chernoff_upper(1 - k / n, n, delta), exact)
    return exact[()]


def top_count(n: ArrayLike, risks: ArrayLike, tails: ArrayLike) -> Floats:
    """The largest k with P(Binomial(n, risk) ≥ k) > tail, by stepping from a Cornish-Fisher guess."""
    n, risks, tails = _floats(n, risks, tails)
    z = -special.ndtri(tails)
    guess = n * risks + z * np.sqrt(n * risks * (1 - risks)) + (z * z - 1) * (1 - 2 * risks) / 6
    k = np.clip(np.round(guess), 0, n)
    while (too_high := binomial_at_least(k, n, risks) <= tails).any():
        k -= too_high
    while (too_low := binomial_at_least(k + 1, n, risks) > tails).any():
        k += too_low
    return k


def chernoff_upper(means: Floats, sizes: Floats, deltas: Floats) -> Floats:
    """Upper bounds on the means of losses in [0, 1], from their sample means alone."""
    allowance = -np.log(deltas) / sizes
    return bisected(lambda true: divergence(means, true) < allowance, means, np.ones_like(means), 40)[1]


def divergence(seen: Floats | float, true: Floats) -> Floats:
    return special.rel_entr(seen, true) + special.rel_entr(1 - seen, 1 - true)
