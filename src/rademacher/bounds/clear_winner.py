"""A bound on the winner's true error that stops paying for candidates which were never in the race.

It is an exact-binomial form of Zrnic and Fithian's zoom correction. The proof is in docs/proofs/tables.md.
"""

from math import exp, log, pi, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rademacher.bounds.binomial import clopper_pearson_upper, top_count

_EXTRA_WIDTH = 0.014  # the most by which the bound may be wider than Clopper-Pearson at δ/N
_GRID_POINTS = 40
_MOST_ROUNDS = 8


def widest_level(n_candidates: float, delta: float) -> float:
    """The Clopper-Pearson level of `clear_winner_upper` when no candidate is far behind."""
    return (1 - _reserve(n_candidates, delta)) * delta / n_candidates


def clear_winner_upper(errors: ArrayLike, n: int, delta: float, n_unlisted: int = 0) -> float:
    """An upper bound on the true error of every candidate that has the fewest `errors` in n rows.

    `n_unlisted` more candidates were tried, and none of them made fewer errors.
    """
    counts = np.sort(np.asarray(errors, np.float64))
    unlisted = float(n_unlisted)  # it may not fit in 64 bits
    total = len(counts) + unlisted
    reserve, level = _reserve(total, delta), delta / total
    for _ in range(_MOST_ROUNDS if len(counts) > 1 else 0):
        bound = clopper_pearson_upper(counts[0], n, (1 - reserve) * level)
        levels = np.geomspace(delta / total / 100, delta, _GRID_POINTS)
        rivals_risk = clopper_pearson_upper(top_count(n, bound, reserve * levels), n, (1 - reserve) * levels)
        in_the_race = unlisted + np.searchsorted(
            counts, top_count(n, rivals_risk, reserve * levels), side="right"
        )
        # A left-endpoint sum of a falling count overstates its integral, which is the safe side.
        spent = np.cumsum(np.diff(levels, prepend=0) * np.r_[total, np.maximum(in_the_race[:-1], 1)])
        previous, level = level, max(level, float(np.interp(delta, np.r_[0, spent], np.r_[0, levels])))
        if level < 1.02 * previous:
            break
    return float(clopper_pearson_upper(counts[0], n, (1 - reserve) * level))


def _reserve(n_candidates: float, delta: float) -> float:
    """ρ: the share of δ that guards the other tail. It is fixed by N and δ, before any score is seen."""
    if n_candidates == 1:
        return 0.0
    level = delta / n_candidates
    z = -float(special.ndtri(level))
    # Nats of level per relative change in width: with no errors, and in the normal limit.
    sensitivity = min(-log(level), z * exp(-z * z / 2) / sqrt(2 * pi) / level)
    return min(0.1, 1 - exp(-_EXTRA_WIDTH * sensitivity))
