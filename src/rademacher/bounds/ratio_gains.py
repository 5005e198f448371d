"""Paired floors under the gain in a ratio of two means. docs/proofs/metrics.md derives them."""

from functools import partial
from itertools import pairwise
from math import exp, log

import numpy as np

from rademacher.arrays import Floats
from rademacher.bounds.gaffke import _Runs, _tail, gaffke_tail
from rademacher.bounds.search import bisected

BASELINE_SHARE = 0.1  # of the level, for the interval that holds the baseline's true value
_PIECES, _HALVINGS, _NATS_SEARCHED = 16, 20, 24


def rate_gain_lower(
    counts: Floats,
    new: tuple[Floats, Floats],
    old: tuple[Floats, Floats],
    old_limits: tuple[float, float],
    level: float,
) -> float:
    """For rates in [0, 1], on rows of a few kinds. It errs with chance `level`, or if `old_limits` do.

    `counts` has every kind that there could be. `new` and `old` say what each adds above and below the line.
    """

    def is_ruled_out(gain: float, piece: tuple[float, float]) -> bool:
        payoffs = np.minimum(*(new[0] - (rate + gain) * new[1] - old[0] + rate * old[1] for rate in piece))
        if payoffs.min() >= 0 or payoffs[counts > 0].max() <= 0:
            return False
        values = np.r_[payoffs.min(), payoffs[counts > 0]]
        runs = _Runs(np.r_[1.0, counts[counts > 0]], values, values, values)
        return _tail(runs, 0.0, -values[0]).log <= log(level)

    floor = float(np.subtract(*(counts @ top / max(float(counts @ bottom), 1) for top, bottom in (new, old))))
    pieces = list(pairwise(np.linspace(*old_limits, _PIECES + 1).tolist()))
    for piece in (pieces.pop(), *pieces[:1], *pieces[:0:-1]):  # the ends are nearly always the worst
        if not is_ruled_out(floor, piece):
            floor = bisected(partial(is_ruled_out, piece=piece), -1.0, floor, _HALVINGS)[0]
    return floor


def shared_gain_lower(leads: Floats, bottoms: Floats, most: float, level: float) -> float:
    """For E leads / E bottoms, where leads are at least −`most`, and bottoms from 0 to `most` and not all 0."""
    seen, step = float(leads.sum() / bottoms.sum()), most / bottoms.sum()

    def is_possible(nats: float) -> bool:
        gain = seen - step * exp(nats)
        return gaffke_tail(leads - gain * bottoms, -most * (1 + max(gain, 0))) > level

    nats = bisected(is_possible, -2.0, _NATS_SEARCHED, _HALVINGS)[1]
    return seen - step * exp(nats) if nats < _NATS_SEARCHED else -np.inf
