"""Gaffke's test for many pairs of 0/1 columns at once, from their counts of wins and losses."""

from math import log

import numpy as np
from scipy import special

from rademacher.arrays import Booleans, Floats
from rademacher.bounds.gaffke import log_p_ceiling

_STAKES = special.expit(np.linspace(-6, 3, 28))[:, None]  # the ceiling on the p-value holds at each


def rejects_mean(wins: Floats, losses: Floats, n: int, mean: Floats, delta: float) -> Booleans:
    """Whether `mean` is ruled out for n scores that are 1 for a win, 0 for a loss and ½ for a tie."""
    log_wealth, curve = 0.0 * _STAKES, _STAKES**-2
    for count, payoff in ((losses + 1, -1.0), (n - wins - losses, 0.5 / mean - 1), (wins, 1 / mean - 1)):
        log_wealth = log_wealth + count * np.log1p(_STAKES * payoff)
        curve = curve + count * (payoff / (1 + _STAKES * payoff)) ** 2
    return np.asarray(log_p_ceiling(log_wealth, _STAKES, curve).min(axis=0) < log(delta) - 1e-6)
