"""Bounds on the share of a distribution above a threshold, at all thresholds at once.

The proof is in docs/proofs/threshold.md. Ties only make the bounds safer.
"""

from math import ceil, log, log2, sqrt

import numpy as np
from numpy.typing import ArrayLike

from rademacher.arrays import Floats


def band_lower(counts: ArrayLike, n: int, delta: float) -> Floats:
    """For each threshold that `counts` of n draws reach, a lower bound on the true share that reaches it.

    Half of `delta` goes to the Dvoretzky-Kiefer-Wolfowitz inequality, which is best in the middle, and half
    to a grid of martingales, which are best in the tails.
    """
    counts = np.asarray(counts, np.float64)
    if n == 0:
        return np.zeros_like(counts)
    middle = counts / n - sqrt(log(2 / delta) / (2 * n))
    bets = 2.0 ** np.arange(ceil(log2(n)) + 5) * (2 / n)
    budgets = n * np.log1p(bets) + log(2 * len(bets) / delta)
    with np.errstate(divide="ignore", over="ignore"):
        tails = (bets / np.expm1(budgets / counts[..., None])).max(axis=-1)
    return np.maximum(middle, tails)


def band_upper(counts: ArrayLike, n: int, delta: float) -> Floats:
    return 1 - band_lower(n - np.asarray(counts), n, delta)
