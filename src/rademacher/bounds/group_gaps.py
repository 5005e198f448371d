"""Levels at which the rates of independent groups, and all their gaps, are bounded together.

One group's lower bound and another's upper bound seldom fail by much at once, so a gap need not pay for both in
full. The proof is in docs/proofs/group_rates.md.
"""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from rademacher.arrays import Floats
from rademacher.bounds.search import bisected

_CORNERS = 13
_ROUNDING = 1e-13
_REACH = 0.9  # of the arc's radius, for one rate alone: less narrows the rates and widens the gaps
_ARC = np.cos(np.linspace(np.arccos(_REACH), np.arcsin(_REACH), _CORNERS))


@lru_cache(maxsize=256)
def corner_levels(groups: int, delta: float) -> tuple[float, ...]:
    """Rising levels. With probability 1 − δ, for some k, every group's lower bound holds at the k-th level
    from the start, and every upper bound at the k-th from the end."""

    def fails_too_often(radius: float) -> bool:
        levels = ndtr(-radius * _ARC)
        corners = _missed(levels + levels[::-1], groups).sum()
        return not corners * (1 + _ROUNDING) - _missed(levels[1:] + levels[:0:-1], groups).sum() <= delta

    return tuple(ndtr(-bisected(fails_too_often, 0.0, 40.0, 40)[1] * _ARC).tolist())


def least_gaps(lows: Floats, highs: Floats) -> Floats:
    """[i, j] bounds i's rate less j's from below, given each group's row of bounds at the `corner_levels`."""
    return (lows[:, None, :] - highs[None, :, ::-1]).min(axis=2)


def _missed(chances: Floats, groups: int) -> Floats:
    return -np.expm1(groups * np.log1p(-chances))
