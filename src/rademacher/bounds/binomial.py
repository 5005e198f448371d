"""Exact binomial tails and Clopper-Pearson bounds. Arguments broadcast, and all work is in float64."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rademacher.arrays import Floats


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
    return np.where(k >= n, 1.0, special.betainccinv(k + 1, np.where(k >= n, 1.0, n - k), delta))[()]


def clopper_pearson_lower(k: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Floats:
    """A lower bound on a rate seen k times in n trials, wrong with probability at most `delta`."""
    k, n, delta = _floats(k, n, delta)
    return np.where(k <= 0, 0.0, special.betaincinv(np.where(k <= 0, 1.0, k), n - k + 1, delta))[()]
