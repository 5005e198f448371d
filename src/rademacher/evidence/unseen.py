"""The least margin of an approximate bound: what bad units that did not show could cost, as a merit.

Standard errors know only the units that showed. A kind of unit that makes up 1 − δ^(1/n) of the population, about
3/n, is still missing from a share δ of samples, and the winner is often the candidate that it missed.
"""

from math import log, log2, sqrt

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.evidence.residuals import Residuals

_COLLAPSE = 2 / 3  # of its merit, which a group that did not show might have lost
_TAIL_ROOTS = 4  # the tail is the worst 4√n units, and at most half of all
_LIGHT_TAIL = 1.5  # a worst unit up to this many times as far out as an exponential tail's is no surprise
_OWN_WEIGHT = 8  # a heavy tail's unseen units lie far beyond its worst seen one
_SIBLING_WEIGHT = 5
_FEW_UNITS = 30  # added to their number, since the extremes of a few units are mostly chance
_SIBLINGS = 15
_SIBLING_ERRORS = 3.4  # a candidate that is more paired standard errors behind says nothing of the winner
_MOST_CELLS = 2**26  # that are copied; longer tables consult fewer siblings


def unseen_share(residuals: Residuals, delta: float) -> float:
    """For bounded scores in groups: the share of a merit that collapsed groups could take."""
    if residuals.unit != "group":
        return 0.0
    surprise = _surprise(_shortfalls(residuals, np.array([residuals.winner]), None)[:, 0])
    lost = min(1.0, _COLLAPSE + surprise / max(residuals.merits[residuals.winner], 1e-300))
    return float(lost * (1 - delta ** (1 / residuals.units.n)))


def unseen_margin(residuals: Residuals, delta: float, pair: tuple[int, int] | None = None) -> float:
    """For unbounded scores: the margin of the winner's merit, or of one candidate's lead over another."""
    if not 1 < residuals.units.n <= _MOST_CELLS:
        return 0.0
    first, reference = pair or (residuals.winner, None)
    chosen = _siblings(residuals, reference) if first == residuals.winner else np.array([first])
    shortfalls = _shortfalls(residuals, chosen, reference)
    own = shortfalls[:, 0]
    # A run that diverged is bad on its typical unit too, or else it is outvoted.
    worsts = shortfalls.max(axis=0)[(shortfalls <= own.max()).mean(axis=0) >= 0.5]
    spared = max(0.0, _lower_median(worsts) - own.max())
    shortfall = _OWN_WEIGHT * _surprise(own) + _SIBLING_WEIGHT * spared
    return float(shortfall * -log(delta) / (residuals.units.n + _FEW_UNITS))


def _siblings(residuals: Residuals, reference: int | None) -> Integers:
    """The winner, then others that could be as good. They are spread over the ranks, as all leaders are lucky."""
    near = residuals.gaps <= _SIBLING_ERRORS * residuals.spreads.against(residuals.winner).errors
    others = residuals.ranking[near[residuals.ranking]][1:]
    others = others[others != reference]
    count = min(len(others), _SIBLINGS - 1, _MOST_CELLS // residuals.units.n - 1)
    return np.r_[residuals.winner, others[(2 * np.arange(count) + 1) * len(others) // max(1, 2 * count)]]


def _shortfalls(residuals: Residuals, chosen: Integers, reference: int | None) -> Floats:
    """How far each unit of these candidates is below the mean of the first. A small unit counts for less."""
    units = residuals.units
    scores, centre = units.columns(chosen), units.means[chosen[0]]
    if reference is not None:
        scores -= units.columns(np.array([reference])) - units.means[reference]
    shortfalls = (centre - scores) / residuals.scale.step
    return shortfalls if units.weights is None else shortfalls * np.minimum(units.weights, 1)[:, None]


def _surprise(shortfalls: Floats) -> float:
    """How far the worst unit lies beyond a light tail. The worst of k exponentials is about log₂ k medians."""
    n = len(shortfalls)
    rank = max((n - 1) // 2, n - 1 - int(_TAIL_ROOTS * sqrt(n)))
    start = float(np.partition(shortfalls, rank)[rank])
    beyond = shortfalls[shortfalls > start] - start
    if not beyond.size:
        return 0.0
    return max(0.0, float(beyond.max()) - _LIGHT_TAIL * log2(beyond.size) * _lower_median(beyond))


def _lower_median(values: Floats) -> float:
    return float(np.sort(values)[(len(values) - 1) // 2])
