"""The probability of backtest overfitting, by combinatorially symmetric cross-validation."""

from functools import cache

import numpy as np

from rademacher.arrays import Floats
from rademacher.selection.backtest.returns import Returns

_PARTS = 16
_CELLS_IN_ALL = 2**20  # of pairs of halves by strategies; a wider table gets a random sample of the pairs
_FEWEST_PAIRS = 1024
_CELLS_AT_ONCE = 2**16


def overfitting_probability(returns: Returns, seed: int | None) -> float | None:
    """The share of halves whose best strategy is no better than the median on the other half."""
    n, width = returns.source.shape
    if n < _PARTS or width < 2:
        return None
    edges = np.r_[0, n % _PARTS : n + 1 : n // _PARTS]  # the earliest n mod 16 rows are in no part
    totals, halves = returns.run_totals(edges, squares=bool(returns.periods_per_year))[:, 1:], _halves()
    if (count := max(_FEWEST_PAIRS, _CELLS_IN_ALL // width)) < len(halves):
        halves = np.random.default_rng(seed).choice(halves, count, replace=False)
    failures = 0
    for batch in np.array_split(halves, min(len(halves), 1 + len(halves) * width // _CELLS_AT_ONCE)):
        first, second = _ranking_keys(batch, totals), _ranking_keys(1 - batch, totals)
        failures += _failures(first, second) + _failures(second, first)
    return failures / (2 * len(halves))


@cache
def _halves() -> Floats:
    """One of each pair of complementary halves, as a 0 or 1 for each part."""
    members = np.arange(2 ** (_PARTS - 1))[:, None] >> np.arange(_PARTS) & 1
    return members[members.sum(axis=1) == _PARTS // 2].astype(float)


def _ranking_keys(halves: Floats, totals: Floats) -> Floats:
    """On the same rows, Sharpe ratios are in the order of Σx / √Σx²."""
    sums = halves @ totals[0]
    if len(totals) > 1:
        sums *= np.abs(sums)
        sums /= halves @ (totals[1] + 1e-300)
    return sums


def _failures(picking: Floats, judging: Floats) -> int:
    picked = np.take_along_axis(judging, picking.argmax(axis=1)[:, None], axis=1)
    sides = (judging > picked).view(np.int8) - (judging < picked).view(np.int8)
    return int((sides.sum(axis=1, dtype=np.int32) >= 0).sum())
