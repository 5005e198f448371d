"""Gaffke's bound on the common mean of independent scores that have a known worst value.

Add one worst row and give every row an independent exponential weight. The p-value of a mean m is the chance
that the weighted sum of the payoffs w = score/m − 1 is at most 0. That is the integral of Π (1 + zw)⁻¹/2πiz up any
vertical line with 0 < Re z < 1. docs/proofs/gaffke.md shows why each numerical error can only raise it.
"""

from dataclasses import dataclass
from math import exp, hypot, inf, log, pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy import special

from rademacher.arrays import Booleans, Floats
from rademacher.bounds.betting import Stakes, betting_lower, moment_lower
from rademacher.bounds.binomial import clopper_pearson_lower
from rademacher.bounds.search import bisected

_ROUNDING = 1e-14  # allowed for float64, relative to the size of the terms of a sum
_SMALLEST = 1e-290  # a mean below this share of the largest score is not tested
_CUTS = (16, 256)  # how finely the scores are cut into runs; the second is for when the first is too coarse
_COARSE = 1e-3  # the share of a p-value that may be the price of the runs
_POWERS = np.arange(1, 7)[:, None]


@dataclass(frozen=True)
class _Runs:
    """Runs of sorted scores, the first being the added worst row.

    Row p − 1 of `moments` is Σ ((centre − score)/width)ᵖ/p. It is None if each run holds a single value.
    """

    counts: Floats
    centres: Floats
    lows: Floats
    highs: Floats
    moments: Floats | None = None

    @classmethod
    def of(cls, ordered: Floats, cuts: int) -> "_Runs":
        n, changes = len(ordered), ordered[1:] != ordered[:-1]
        changes[0] = True
        if is_exact := np.count_nonzero(changes) <= 4 * cuts:
            inner = np.flatnonzero(changes) + 1
        else:  # cut by rank, finest at the ends, and by value, so that no run spans a wide gap
            shares = np.arange(cuts) / cuts
            by_rank = (1 + (n - 1) * np.sin(pi / 2 * shares) ** 2).astype(int)
            by_value = ordered.searchsorted(ordered[1] + (ordered[-1] - ordered[1]) * shares, "right")
            inner = np.array(sorted({*by_rank.tolist(), *by_value.tolist()} - {n}))
        edges = np.concatenate(([0], inner, [n]))
        starts, sizes = edges[:-1], edges[1:] - edges[:-1]
        lows, highs = ordered[starts], ordered[edges[1:] - 1]
        if is_exact:
            return cls(sizes.astype(float), lows, lows, lows)
        centres = np.clip(np.add.reduceat(ordered, starts) / sizes, lows, highs)
        offsets = centres.repeat(sizes) - ordered
        offsets /= np.where(highs > lows, highs - lows, 1).repeat(sizes)
        power = np.ones(n)
        sums = [np.add.reduceat(np.multiply(power, offsets, out=power), starts) for _ in _POWERS]
        return cls(sizes.astype(float), centres, lows, highs, np.array(sums) / _POWERS)


class _Tail(NamedTuple):
    log: float  # a ceiling on the log of the p-value
    slope: float  # roughly its derivative in log m
    slack: float  # the share of the ceiling that was added for errors
    is_coarse: bool  # finer runs would lower it


def gaffke_lower(scores: Floats, delta: float) -> float:
    """A lower bound on the common mean of independent scores ≥ 0, wrong with probability at most `delta`."""
    ordered, n = _with_worst(scores, 0.0), len(scores)
    top, positives = float(ordered[-1]), n + 1 - int(ordered.searchsorted(0.0, "right"))
    if not positives or (ordered[-positives] == top and delta >= 1e-100):  # SciPy fails at far smaller levels
        return top * float(clopper_pearson_lower(positives, n, delta))
    ordered /= top
    if ordered[1] > 0 and ordered[n // 2] * delta ** (1 / n) <= 2 * ordered[1]:
        logs = float(np.log(ordered[1:]).mean()) + log(delta) / n
        if exp(logs) <= ordered[1]:  # up to the least score, the p-value is Π m/score
            return top * exp(logs - _ROUNDING * (1 - logs)) if logs > log(_SMALLEST) else 0.0
    for cuts in _CUTS:
        lower, tail = _solve(_Runs.of(ordered, cuts), delta, is_last=cuts == _CUTS[-1])
        if not tail.is_coarse:
            break
    if tail.slack > _COARSE or delta > 0.5:  # the bet is never above the exact bound
        lower = max(lower, betting_lower(ordered[1:], delta) * (1 - 1e-12))
    return top * lower * (1 - _ROUNDING)


def gaffke_moment_lower(means: Floats, variances: Floats, n: int, delta: float) -> Floats:
    """A floor under the bound for many columns of scores in [0, 1], never below `moment_lower`.

    `variances` are the columns' own, Σ (x − mean)²/n. A ceiling on them will not do.
    """
    low = moment_lower(Stakes(n), means, n * variances, 0.0, delta)
    return bisected(
        lambda mean: gaffke_moment_rejects(means, variances, n, np.maximum(mean, 1e-100), delta),
        low,
        means,
        12,
    )[0]


def gaffke_moment_rejects(
    means: Floats, variances: Floats, n: int, mean: Floats | float, delta: float
) -> Booleans:
    """Whether those moments are enough to rule out `mean`."""
    lead, variance = np.maximum(means / mean - 1, 0), variances / mean**2
    # Of all payoffs with these moments, the ones that earn least take two values: −1 and `gain`.
    gain, winners = lead + variance / (1 + lead), n / (1 + variance / (1 + lead) ** 2)
    linear = n * lead + gain - 2
    stake = 2 / np.maximum(np.sqrt(linear**2 + 4 * gain * (n + 2)) - linear, 2 + 1e-9)
    log_wealth = winners * np.log1p(stake * gain) + (n + 1 - winners) * np.log1p(-stake)
    curve = n * (variance + lead**2) / (1 + stake * (1 / mean - 1)) ** 2 + stake**-2 + (1 - stake) ** -2
    return log_p_ceiling(log_wealth, stake, curve) < log(delta) - 1e-6


def gaffke_tail(payoffs: Floats, worst: float) -> float:
    """The p-value, rounded up, against "the common mean is at most 0", for payoffs ≥ `worst`, which is below 0."""
    ordered = _with_worst(payoffs, worst)
    if ordered[-1] <= 0:
        return 1.0
    for cuts in _CUTS:
        tail = _tail(_Runs.of(ordered, cuts), 0.0, -worst)
        if not tail.is_coarse:
            break
    return max(exp(min(tail.log, 0.0)), 1e-300)


def gaffke_rejects(payoffs: Floats, worst: float, level: float) -> Booleans:
    """Whether the p-value is at most `level`, for each column of payoffs. Only close calls are integrated."""
    shares = np.concatenate((np.full((1, payoffs.shape[1]), -1.0), payoffs / -worst))
    stakes, curves, is_settled = _saddle(np.ones(len(shares)), shares, 4)
    log_wealth = np.log1p(stakes * shares).sum(axis=0)
    rejects = log_p_ceiling(log_wealth, stakes, curves) < log(level) - 1e-6
    is_hopeless = is_settled & (-log_wealth - np.log(3 * stakes * np.sqrt(curves)) > log(level))
    is_hopeless |= (shares.sum(axis=0) <= 0) & (level < exp(-1))
    for column in np.flatnonzero(~rejects & ~is_hopeless):
        rejects[column] = gaffke_tail(payoffs[:, column], worst) <= level
    return rejects


def _with_worst(values: Floats, worst: float) -> Floats:
    ordered = np.concatenate(([worst], values), dtype=np.float64)
    ordered.sort()
    return ordered


def _solve(runs: _Runs, delta: float, is_last: bool) -> tuple[float, _Tail]:
    """Newton's method in log m, inside a bracket. The answer is 0 or a mean that was seen to be ruled out."""
    total, z = float(runs.counts.sum()), -float(special.ndtri(delta))
    centre = float(runs.counts @ runs.centres) / total
    offsets = runs.centres / centre - 1
    second, third = float(runs.counts @ offsets**2) / total, float(runs.counts @ offsets**3) / total
    if runs.moments is not None:
        second += 2 * float(runs.moments[1] @ ((runs.highs - runs.lows) / centre) ** 2) / total
    error = sqrt(second / (total + 1))
    skew = (third / second / 3 * (z * z - 1) / (total + 2)) - (
        z * error
    ) ** 2 / 2  # Cornish-Fisher, for log m
    mean = centre * exp(-z * error + max(-abs(z) * error / 2, min(skew, abs(z) * error / 2)))
    low, high = 0.0, 1.0
    for _ in range(80):
        if not max(low, _SMALLEST) < mean < high:
            mean = sqrt(max(low, _SMALLEST)) * sqrt(high)
        tail = _tail(runs, mean, mean)
        excess, tolerance = tail.log - log(delta), 2e-6 + min(tail.slack, 1e-2) / 4
        low, high = (mean, high) if excess <= 0 else (low, mean)
        is_solved = -2 * tolerance <= excess <= 0 or high <= max(low, _SMALLEST) * (1 + _ROUNDING)
        if is_solved or (tail.is_coarse and not is_last):
            break
        mean *= exp(max(-200.0, min(-(excess + tolerance) / tail.slope, 200.0))) if tail.slope > 0 else 0.0
    return low, tail


def _saddle(counts: Floats, payoffs: Floats, steps: int) -> tuple[Floats, Floats, Booleans]:
    """The stake s that maximises log s + Σ log(1 + sw) for each column, the curvature there, and whether s settled.

    Damping keeps s inside (0, 1), where any value is valid.
    """
    capped = np.minimum(payoffs, 1e100)
    first, second = counts @ capped, counts @ capped**2
    step = np.clip((first + np.sqrt(first**2 + 4 * second)) / (2 * second), 1e-3 / np.sqrt(counts.sum()), 0.9)
    stake = 0 * step
    for _ in range(steps):
        stake = stake + step
        scales = payoffs / (1 + stake * payoffs)
        slope, curve = counts @ scales + 1 / stake, counts @ scales**2 + stake**-2
        if (is_settled := slope**2 < 0.01 * curve).all():
            break
        step = np.minimum(slope / (curve + abs(slope) / np.minimum(stake, 1 - stake)), 1 - 1e-9 - stake)
    return stake, curve, is_settled


def log_p_ceiling(log_wealth: Floats, stake: Floats, curve: Floats) -> Floats:
    """A ceiling on the log p-value, at any stake, from floors under Σ log(1 + sw) and the curvature."""
    sharper = 2 * pi * (curve - 1.5 / np.minimum(stake, 1 - stake) ** 2)
    return -log_wealth - np.log(stake * np.sqrt(np.maximum(curve, sharper)))


@np.errstate(all="ignore")  # runs that are too coarse overflow, and their terms then count as infinite
def _tail(runs: _Runs, mean: float, unit: float) -> _Tail:
    """The trapezoid rule, which can only overstate this integral, plus a bound on each other error."""
    counts, payoffs = runs.counts, (runs.centres - mean) / unit
    stake, curve, _ = map(float, _saddle(counts, payoffs, 60))
    spacing = 2 * pi / hypot(7 * sqrt(curve), 15 / min(stake, 1 - stake))
    bases, logs = 1 + stake * payoffs, np.log1p(stake * payoffs)
    scales = slowest = payoffs / bases
    rounding, drift = _ROUNDING * (100 + counts @ abs(logs)), _ROUNDING * (counts @ abs(scales))
    for nodes in (20, 80, 320, 1280, 5120):
        heights = spacing * np.arange(nodes)
        points, turns = stake + 1j * heights, heights[:, None] * scales
        exponents = -(np.log1p(turns**2) @ counts) / 2 - 1j * (np.arctan(turns) @ counts)
        doubts = rounding + drift * abs(points)
        if runs.moments is not None:
            lows, widths = (runs.lows - mean) / unit, (runs.highs - runs.lows) / unit
            ratios = points[:, None] * (widths / bases) / (1 + 1j * turns)
            series = runs.moments[-2] * ratios
            for moment in runs.moments[-3::-1]:
                series += moment
                series *= ratios
            exponents += series.sum(axis=1)
            nearest, least = np.minimum(np.maximum(lows, 0), lows + widths), 1 + stake * lows
            reach = (abs(points)[:, None] * (widths / least)) ** 2 / (
                1 + (heights[:, None] * (nearest / least)) ** 2
            )
            doubts += (reach * reach * reach) @ runs.moments[-1]
            slowest = nearest / (1 + stake * nearest)
        values, squares = np.exp(exponents), (heights[:, None] * slowest) ** 2
        rests = abs(values) * np.exp(doubts) / (spacing * ((squares / (1 + squares)) @ counts))
        values[0] /= 2
        terms = values / points
        sums, errors = terms.real.cumsum(), (abs(terms) * np.expm1(doubts)).cumsum()
        last = int(np.fmin(errors + rests, inf).argmin())
        total = float(sums[last] + errors[last] + rests[last])
        if not 0 < total < inf:
            return _Tail(0.0, 0.0, inf, True)
        if rests[last] <= total * 1e-7 * (nodes / 20) ** 2.5 or last < nodes - 1:
            break
    slope = (counts.sum() - 1) * values[: last + 1].real.sum() / total
    slack = (errors[last] + rests[last]) / total
    is_coarse = runs.moments is not None and (slack if last < nodes - 1 else errors[last] / total) > _COARSE
    return _Tail(
        log(total * spacing / pi) - float(counts @ logs), float(slope), float(slack), bool(is_coarse)
    )
