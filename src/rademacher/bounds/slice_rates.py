"""Tests that a slice is worse than the rest, and a bound on its rate. The proofs are in docs/proofs/audit.md."""

from dataclasses import dataclass
from math import ceil, log2, sqrt
from typing import Self

import numpy as np
from scipy.special import gammaln

from rademacher.arrays import Floats
from rademacher.bounds.binomial import binomial_at_least, divergence

_MEANS_A_STEP = 33
_REFINEMENTS = 3


@dataclass(frozen=True)
class Moments:
    """Values that are at least 0, as the two values 0 and `high` with the same mean and variance.

    Of all such samples that one earns a bet the least. For 0/1 values it is the sample itself.
    """

    n: int
    high: float
    share: float  # of the values that are `high`

    @classmethod
    def of(cls, values: Floats) -> Self:
        total, squares = float(values.sum()), float(np.square(values).sum())
        if squares == 0:
            return cls(len(values), 1.0, 0.0)
        return cls(len(values), squares / total, min(1.0, total**2 / squares / len(values)))


def log_fisher_p_value(errors: int, size: int, all_errors: int, n: int) -> float:
    """ln P(at least `errors` of `all_errors` fall among `size` of n rows), if they fall at random."""
    inside = np.arange(errors, min(size, all_errors) + 1.0)
    outside = all_errors - inside
    ways = (inside, size - inside, outside, n - size - outside)
    margins = np.array([size, n - size, all_errors, n - all_errors])
    terms = gammaln(margins + 1.0).sum() - gammaln(n + 1.0) - gammaln(np.array(ways) + 1).sum(axis=0)
    return float(np.logaddexp.reduce(terms))


def beats_every_mean(inside: Floats, outside: Floats, log_level: float, *, binary: bool) -> bool:
    """Whether, for every overall mean, the losses inside a slice are too high or those outside too low.

    Unlike Fisher's test, this holds when the slice's cut points were taken from the rows.
    """
    losses, gains = Moments.of(inside), Moments.of(1 - outside)
    stakes, weights = _stakes(len(inside) + len(outside))

    def holds_between(low: float, high: float, refinements: int) -> bool:
        means = np.linspace(low, high, _MEANS_A_STEP)
        log_p, log_wealth = _log_p_values(losses, means, binary), _log_wealth(gains, means, stakes, weights)
        if (log_p > log_level + log_wealth).any():
            return False
        unsettled = np.flatnonzero(log_p[1:] > log_level + log_wealth[:-1])  # both rise with the mean
        return all(refinements and holds_between(means[k], means[k + 1], refinements - 1) for k in unsettled)

    return holds_between(0.0, 1.0, _REFINEMENTS)


def _stakes(n: int) -> tuple[Floats, Floats]:
    """No stake, and a grid below 1. The weights favour stakes near 4/√n, which suit common error rates."""
    octaves = np.arange(-2, ceil(log2(n))) / 2
    weights = np.append(0.5, 1 / (1 + ((octaves - 2) / 1.5) ** 2))
    return np.append(0, 2**octaves / sqrt(n)), weights / weights.sum()


def _log_wealth(gains: Moments, means: Floats, stakes: Floats, weights: Floats) -> Floats:
    """A floor under the average wealth from betting that the mean loss is below each of `means`."""
    payoffs = gains.high / np.maximum(1 - means[:, None], 1e-300) - 1
    growth = gains.share * np.log1p(stakes * payoffs) + (1 - gains.share) * np.log1p(-stakes)
    return np.logaddexp.reduce(gains.n * growth + np.log(weights), axis=1)


def _log_p_values(losses: Moments, means: Floats, binary: bool) -> Floats:
    """Against the mean loss being at most each of `means`."""
    if not binary:
        return -losses.n * divergence(losses.share, np.minimum(means / losses.high, losses.share))
    with np.errstate(divide="ignore"):
        return np.log(binomial_at_least(round(losses.share * losses.n), losses.n, means))
