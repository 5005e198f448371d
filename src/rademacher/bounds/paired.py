"""Two candidates scored 0 or 1 on the same rows. Only the rows where they differ count."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rademacher.arrays import Floats
from rademacher.bounds.binomial import binomial_at_least
from rademacher.bounds.search import bisected


def mcnemar_tail(wins: ArrayLike, losses: ArrayLike) -> Floats:
    """The exact one-sided p-value against "the first is no better", from the rows that only one gets right."""
    return binomial_at_least(wins, np.add(wins, losses), 0.5)


def tango_lower(wins: float, losses: float, n: float, level: float) -> float:
    """Tango's score bound on the difference of the two rates, with a continuity correction of ½. Not exact."""
    z = -special.ndtri(level)

    def is_ruled_out(gap: float) -> bool:
        linear = (2 * n - wins + losses) * gap - wins - losses
        loss_rate = (np.sqrt(max(linear**2 + 8 * n * losses * gap * (1 - gap), 0)) - linear) / (4 * n)
        return wins - losses - n * gap - 0.5 > z * np.sqrt(max(n * (2 * loss_rate + gap * (1 - gap)), 0))

    return bisected(is_ruled_out, -1.0, (wins - losses) / n, 40)[0]
