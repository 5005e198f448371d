"""Lower bounds on the mean of scores in [0, 1], by betting against each possible mean m.

Staking a share λ of one's wealth on every row multiplies it by Π (1 + λ yᵢ), where yᵢ ≥ −1 is the row's payoff.
A wealth of 1/δ rules m out. With equal weights the best λ in hindsight may be used; with unequal weights,
the average over a grid fixed by the weights. The proofs are in docs/proofs/tables.md.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike

from rademacher.arrays import Booleans, Floats
from rademacher.bounds.search import bisected

_ALMOST_ALL = 1 - 1e-9  # a stake that cannot lose everything
_SEARCH_SAMPLE = 2048
_MOST_STAKED = 0.9
_FEW_SQUARES = 16  # with a larger sum of squared shares, a stake above 1 seldom earns its place in the grid


@dataclass(frozen=True)
class Stakes:
    """How to bet on `n` rows. A row's payoff is scaled by its share, its weight over the largest weight."""

    n: int
    shares: Floats | None = None
    grid: Floats | None = None  # a stake times a share is capped at `_MOST_STAKED`

    @classmethod
    def for_unlike_rows(cls, weights: ArrayLike) -> "Stakes":
        """For rows whose means differ, whatever their weights."""
        shares = np.asarray(weights, np.float64) / np.max(weights)
        halvings = 1 + int(np.log2(sqrt(shares @ shares)))
        doublings = int(np.ceil(-np.log2(np.median(shares)))) if shares @ shares < _FEW_SQUARES else 0
        return cls(len(shares), shares, _MOST_STAKED * 0.5 ** np.arange(-doublings, halvings))

    @cached_property
    def _bets(self) -> list[tuple[Floats, float]]:
        """For each stake of the grid: what each row stakes, and the log of the most that the wealth's mean can be."""
        assert self.shares is not None
        assert self.grid is not None
        staked = [np.minimum(stake * self.shares, _MOST_STAKED) for stake in self.grid]
        return [
            (own[:, None], _log_greatest_mean(own, self.shares) if stake > _MOST_STAKED else 0.0)
            for stake, own in zip(self.grid, staked, strict=True)
        ]

    def log_wealth(self, payoffs: Floats) -> Floats:
        """For each column of (n, columns) payoffs, not yet scaled by the shares."""
        return _log_mean_exp(
            np.array([np.log1p(own * payoffs).sum(axis=0) - most for own, most in self._bets])
        )

    def lower(self, values: Floats, delta: float) -> float:
        """The largest mean that the grid of stakes rules out."""
        assert self.shares is not None
        order = np.lexsort((self.shares, values))  # so that not even rounding depends on the rows' order
        values, stakes = values[order, None], Stakes(self.n, self.shares[order], self.grid)
        top = max(values.max(), 1e-100)
        return float(
            bisected(lambda mean: stakes.log_wealth(values / mean - 1)[0] >= -log(delta), 0.0, top, 26)[0]
        )

    def least_log_wealth(self, totals: Floats, squares: Floats) -> Floats:
        """A floor under `log_wealth` from the sum of the scaled payoffs and the sum of their squares.

        Of all payoffs with those moments, the ones that earn least take two values, one of them −1.
        """
        mean = np.maximum(totals / self.n, 0)  # the floor is used only where the payoffs gain on average
        variance = np.maximum(squares / self.n - mean**2, 0)
        ruin, gain = variance / (variance + (1 + mean) ** 2), mean + variance / (1 + mean)

        def growth(stake: Floats | float) -> Floats:
            return self.n * (ruin * np.log1p(-stake) + (1 - ruin) * np.log1p(stake * gain))

        if self.grid is not None:
            uncapped = self.grid[self.grid <= _MOST_STAKED]  # the others count as having lost everything
            wealth = _log_mean_exp(np.array([growth(stake) for stake in uncapped]))
            return np.where(mean > 0, wealth + log(len(uncapped) / len(self.grid)), -np.inf)
        return growth(np.minimum(mean / np.maximum(gain, 1e-300), _ALMOST_ALL))


def moment_lower(
    stakes: Stakes, means: Floats, squares: Floats, tilts: Floats | float, delta: float
) -> Floats:
    """`betting_lower` for many columns from their moments alone: never higher, and equal for 0/1 scores.

    With shares s, `squares` is Σ s²(x − mean)² and `tilts` is Σ s²(x − mean), which is 0 for equal weights.
    """
    shares = stakes.shares
    total, power = (stakes.n, stakes.n) if shares is None else (shares.sum(), shares @ shares)

    def ruled_out(mean: Floats) -> Booleans:
        lead = means - mean
        second = (squares + 2 * tilts * lead + power * lead**2) / mean**2
        return stakes.least_log_wealth(total * lead / mean, second) >= -log(delta)

    return bisected(ruled_out, np.zeros_like(means), np.maximum(means, 1e-100), 26)[0]


def betting_lower(scores: ArrayLike, delta: float) -> float:
    """A lower bound on the common mean of independent scores in [0, 1], wrong with probability at most `delta`.

    With c = m(1 − λ)/λ the wealth is Π (x + c)/(m + c), which solves for m. Every c ≥ 0 gives a valid m.
    """
    ordered = np.sort(np.asarray(scores, np.float64))
    allowance = -log(delta) / len(ordered)
    if len(ordered) > _SEARCH_SAMPLE:  # means of runs of sorted scores are enough to choose c
        runs = np.unique(
            np.r_[np.arange(64), np.linspace(0, len(ordered) - 1, _SEARCH_SAMPLE // 2).astype(int)]
        )
        sizes = np.diff(runs, append=len(ordered))
        sample, shares = np.add.reduceat(ordered, runs) / sizes, sizes / len(ordered)
    else:
        sample, shares = ordered, np.full(len(ordered), 1 / len(ordered))

    def is_rising(log_shift: float) -> bool:
        ratios = sample / np.exp(log_shift)
        return shares @ np.log1p(ratios) + log(shares @ (1 / (1 + ratios))) > allowance

    shift = np.exp(bisected(is_rising, -30.0, 15.0, 18)[0])
    return max(0.0, float(shift * np.expm1(np.log1p(ordered / shift).mean() - allowance)))


def _log_greatest_mean(staked: Floats, shares: Floats) -> float:
    """Of Π (1 + stake × payoff), over payoffs whose means are at least −1 and average to 0 with these shares."""
    offsets = 1 / staked - 1
    levels = np.sort(shares * offsets)
    level = ((shares.sum() + np.cumsum(levels)) / np.arange(1, len(levels) + 1)).min()
    return float(np.log(staked * np.maximum(level / shares, offsets)).sum())


def _log_mean_exp(logs: Floats) -> Floats:
    largest = logs.max(axis=0)
    return largest + np.log(np.exp(logs - largest).mean(axis=0))
