"""The chance that a paired test detects a true gap between two candidates."""

import math

import numpy as np
from scipy import special

from rademacher.arrays import Floats
from rademacher.bounds.argument_checks import fraction, number, rows
from rademacher.bounds.binomial import binomial_at_least
from rademacher.bounds.paired import mcnemar_tail

_MOST_COUNTS = 256
_DEVIATIONS = 6


def mcnemar_power(n: int, gap: float, disagreement: float, level: float = 0.05) -> float:
    """The chance that the exact one-sided McNemar test finds a true `gap` in accuracy on n rows.

    The two candidates disagree on a share `disagreement` of all rows. The exact power dips as n grows;
    this is a floor under it that does not, so it holds for every larger n too.
    """
    n, level = rows(n), fraction(level, "level")
    gap = number(gap, "gap", 0, number(disagreement, "disagreement", 0, 1))
    if gap == 0:
        return 0.0
    counts = _likely_counts(n, disagreement)
    chances = -np.diff(binomial_at_least(counts, n, disagreement), append=0.0)
    return float(chances @ _least_power(counts, (1 + gap / disagreement) / 2, level))


def _likely_counts(n: int, disagreement: float) -> Floats:
    """Numbers of disagreements, a fifth of a deviation apart, from a lattice that does not move with n."""
    reach = _DEVIATIONS * (math.sqrt(n * disagreement * (1 - disagreement)) + 1)
    low, high = max(0, int(n * disagreement - reach)), min(n, math.ceil(n * disagreement + reach))
    counts = np.arange(low, high + 1, 1 + (high - low) // _MOST_COUNTS, dtype=np.float64)
    step = 0.1 * math.sqrt(1 - disagreement) + 1e-9
    return np.unique(np.minimum(counts, np.ceil((np.floor(np.sqrt(counts) / step) * step) ** 2)))


def _least_power(counts: Floats, share: float, level: float) -> Floats:
    """A smooth floor under the power with `counts` disagreements, each won with probability `share`.

    The test tolerates a whole number of losses, which is at most one less than its level would allow.
    """
    losses = _most_losses(counts, level)
    spent, too_much = mcnemar_tail(counts - losses, losses), mcnemar_tail(counts - losses - 1, losses + 1)
    spare = (level - spent) / (too_much - spent)
    with_one_fewer, exact = (binomial_at_least(counts - losses + fewer, counts, share) for fewer in (1, 0))
    return (1 - spare) * with_one_fewer + spare * exact


def _most_losses(counts: Floats, level: float) -> Floats:
    """The most of `counts` disagreements that can be lost while the test still rejects, or −1."""
    losses = np.maximum(np.floor((counts - 1 + special.ndtri(level) * np.sqrt(counts)) / 2), -1)
    while (too_many := mcnemar_tail(counts - losses, losses) > level).any():
        losses -= too_many
    while (too_few := mcnemar_tail(counts - losses - 1, losses + 1) <= level).any():
        losses += too_few
    return losses


def normal_power(n: int, gap: float, deviation: float, level: float) -> float:
    """The same for a one-sided t test on differences with this standard deviation, in the normal limit."""
    critical = -special.stdtrit(max(n - 1, 1), level)
    return float(special.ndtr(gap * math.sqrt(n) / deviation - critical))


def gaffke_power(n: int, gap: float, deviation: float, skew: float, level: float) -> float:
    """The same for Gaffke's test, on differences of at least −1, in the normal limit.

    The total must pass a normal quantile, joined by that of the added worst row and by an allowance for a long
    lower tail.
    """
    z, noise = -special.ndtri(level), deviation * math.sqrt(n)
    needed = 1 + math.hypot(z * noise, -math.log(level) - 1) + max(0.0, -skew) * deviation * z * z / 3
    return float(special.ndtr((n * gap - needed * (1 + gap)) / noise))
