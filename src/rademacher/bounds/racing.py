"""A ceiling on one candidate's total over n rows, from rows drawn without replacement. It holds at all times.

Scores lie in [0, 1]. The proof is in docs/proofs/race.md.
"""

from dataclasses import dataclass
from math import log2, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rademacher.arrays import Booleans, Floats, Integers

_ROW_PRECISION = 2e-3  # to which a ceiling is searched; the answer errs upwards
_CELLS_AT_ONCE = 1500  # below this, NumPy's cost for each call outweighs the arithmetic


class Odds(NamedTuple):
    """What is fixed about each draw before its score is seen."""

    prediction: Floats  # p, of the row drawn
    chance: Floats  # q, with which it was drawn
    predicted: Floats  # P, the sum of p over the rows that were left
    reach: Floats  # H, at least (1 − p)/q for each of those rows


@dataclass(frozen=True)
class TotalCeiling:
    n: int  # of rows to draw from
    delta: float
    total: float  # of the scores so far
    upper: float  # on the total over all rows
    estimates: Floats  # Z: each is unbiased for that total
    maxima: Floats  # M: the most that each could have been


def init(n: int, delta: float, given: float = 0.0) -> TotalCeiling:
    """`given` is the total on further rows, which were scored before the first draw."""
    return TotalCeiling(n, delta, given, given + n, np.empty(0), np.empty(0))


def draw(predictions: Floats, weights: Floats, count: int, rng: np.random.Generator) -> tuple[Integers, Odds]:
    """Draw `count` positions one after another, each in proportion to the weights that are left."""
    clocks = rng.standard_exponential(len(weights)) / weights
    first = np.argpartition(clocks, count - 1)[:count]
    drawn = first[np.argsort(clocks[first])]

    def left(values: Floats) -> Floats:
        return np.delete(values, drawn).sum() + np.cumsum(values[drawn][::-1])[::-1]

    mass = left(weights)
    reach = mass * ((1 - predictions) / weights).max()
    return drawn, Odds(predictions[drawn], weights[drawn] / mass, left(predictions), reach)


def update(state: TotalCeiling, odds: Odds, scores: Floats) -> TotalCeiling:
    """Absorb the scores of the next draws, in the order drawn. They may be fewer than the odds."""
    prediction, chance, predicted, reach = (each[: len(scores)] for each in odds)
    known = state.total + np.cumsum(scores) - scores + predicted
    estimates = np.concatenate([state.estimates, known + (scores - prediction) / chance])
    maxima = np.concatenate([state.maxima, known + reach])
    total = state.total + float(scores.sum())
    high = max(total, min(state.upper, total + state.n - len(maxima)))
    upper = least_rejected(estimates, maxima, stakes(state.n), state.delta, total, high, _ROW_PRECISION)
    return TotalCeiling(state.n, state.delta, total, upper, estimates, maxima)


def stakes(n: int) -> Floats:
    """0.8, 0.4, ..., down to the last that is at least 2/√n."""
    return 0.8 * 0.5 ** np.arange(1 + max(0, int(log2(0.4 * sqrt(max(n, 1))))))


def rejects(
    estimates: Floats, maxima: Floats | float, bets: Floats, delta: float, means: ArrayLike
) -> Booleans:
    """For each mean: did betting that the estimates average below it ever multiply the stake by 1/δ?"""
    means = np.asarray(means)[..., None]
    logs = np.log1p(np.multiply.outer(bets, (means - estimates) / (maxima - means))).cumsum(axis=-1)
    return np.exp(np.minimum(logs, 600)).sum(axis=0).max(axis=-1, initial=0) >= len(bets) / delta


def least_rejected(
    estimates: Floats,
    maxima: Floats | float,
    bets: Floats,
    delta: float,
    low: float,
    high: float,
    precision: float = 1e-7,
) -> float:
    """`high`, which is at most every maximum, or a lower mean that was seen to be rejected."""
    if high - low <= precision or not rejects(estimates, maxima, bets, delta, high - precision):
        return high
    parts = max(2, min(16, _CELLS_AT_ONCE // (len(estimates) * len(bets))))
    shares = np.arange(1, parts) / parts
    while high - low > precision:
        means = low + (high - low) * shares
        first = [*rejects(estimates, maxima, bets, delta, means).tolist(), True].index(True)
        low, high = [low, *means.tolist(), high][first : first + 2]
    return high
