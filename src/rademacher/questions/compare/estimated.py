"""The calibrated and approximate bounds of `compare`, as merits."""

import numpy as np
from scipy import special

from rademacher.arrays import Floats
from rademacher.bounds.clear_winner import widest_level
from rademacher.bounds.levels import student_quantile, two_point_lower, upper_quantile
from rademacher.bounds.paired import tango_lower
from rademacher.questions.compare.coin_flips import CoinFlips, uses_half_samples
from rademacher.questions.compare.contest import Contest
from rademacher.questions.compare.proved import wins_and_losses
from rademacher.questions.compare.spreads import ENOUGH_FREEDOM, Spread

_LEAST_DIVISOR = 1.1
_ROUNDING = 1e-12
_TANGO_SHARE = 0.8  # at the full level, Tango's bound misses a little too often on few rows
_UNSEEN_SHORTFALL = 0.25  # of its merit, which a group that did not show might have lost
_SKEW_ALLOWANCE = 3  # unbounded scores: at most this many times Bonferroni's margin


def can_estimate(contest: Contest, spread: Spread) -> bool:
    """Without a range, scores that never vary say nothing about how far they can."""
    varies = contest.scale.bounded or (spread.errors > _ROUNDING * abs(contest.merits[contest.winner])).all()
    return contest.plain or bool(contest.freedom > 0 and varies)


def method_name(contest: Contest) -> str:
    if contest.plain:
        return "Clopper-Pearson at the level that the sign draws measure"
    if contest.scale.bounded:
        return f"Clopper-Pearson at the effective sample size, with signs by {contest.unit}"
    return f"{'half-sample bootstrap-t' if uses_half_samples(contest) else 'Student t'} by {contest.unit}"


def winner_estimate(contest: Contest, flips: CoinFlips) -> float:
    spread = contest.spreads.own[contest.co_winners]
    level = _level(contest, flips.winner_error, spread, contest.width, roughness=1)
    return float(_floors(contest, contest.merits[contest.co_winners], spread, level).min())


def gain_estimate(contest: Contest, flips: CoinFlips) -> float:
    assert contest.baseline is not None
    chosen = contest.co_winners[contest.co_winners != contest.baseline]
    if not chosen.size:
        return 0.0
    spread, gain = contest.from_baseline[chosen], contest.gaps[contest.baseline]
    level = _level(contest, flips.gain_error, spread, contest.width - 1, roughness=3)
    if contest.binary:
        wins, losses = wins_and_losses(gain, spread.units.max(), contest.units.n)
        return tango_lower(float(wins), float(losses), contest.units.n, _TANGO_SHARE * level)
    shift = int(contest.scale.bounded)  # half of 1 plus a bounded gain lies in [0, 1]
    halved = Spread(spread.units / 4, spread.rows / 4, spread.errors / 2)
    return float(2 * _floors(contest, np.full(len(chosen), (shift + gain) / 2), halved, level).min() - shift)


def estimated_intervals(contest: Contest, flips: CoinFlips) -> tuple[Floats, Floats]:
    spread, top = contest.spreads.own, int(contest.scale.bounded)
    level = _level(contest, flips.largest_error, spread, contest.width, roughness=3, sides=2)
    return _floors(contest, contest.merits, spread, level), top - _floors(
        contest, top - contest.merits, spread, level
    )


def _level(
    contest: Contest, errors: Floats, spread: Spread, listed: int, roughness: float, sides: int = 1
) -> float:
    """The level at which one candidate's bound pays for `listed` correlated ones and for the unlisted."""
    delta = contest.delta / sides
    quantile, least = upper_quantile(errors, contest.delta), widest_level(listed, delta)
    divisor = _LEAST_DIVISOR
    if contest.scale.bounded:  # few errors are far from normal
        divisor = max(divisor, 1 + roughness / np.sqrt(1 + np.median(spread.rows)))
    else:  # and so are the sign sums of few units
        divisor += 3 / contest.freedom
    tail = special.ndtr(-quantile)
    if uses_half_samples(contest) and quantile < np.inf:
        tail = special.stdtr((contest.freedom - 1) / 2, -quantile)
        widest = _SKEW_ALLOWANCE * student_quantile(least, contest.freedom)
        least = max(special.stdtr(contest.freedom, -widest), 1e-300)
    elif sides == 2 and not contest.plain and contest.freedom < ENOUGH_FREEDOM:
        tail = 0.0  # the signs of so few units cannot reach this far into the tail
    level = min(max(tail / divisor, least), delta)
    return float(1 / (1 / level + (contest.n_tried - contest.width) / delta))


def _floors(contest: Contest, merits: Floats, spread: Spread, level: float) -> Floats:
    """Each candidate's own bound at `level`."""
    n = contest.rows.n
    if contest.plain:
        distinct, place = np.unique(merits + 1j * spread.rows / n, return_inverse=True)
        return two_point_lower(distinct.real, distinct.imag, n, level)[place]
    level = min(level, 0.49)
    quantile = student_quantile(level, contest.freedom)
    if not contest.scale.bounded:
        return merits - quantile * spread.errors
    sizes = _effective_sizes(contest, merits, spread, quantile / -special.ndtri(level))
    return two_point_lower(merits, spread.rows / n, sizes, level)


def _effective_sizes(contest: Contest, merits: Floats, spread: Spread, t_over_z: float) -> Floats:
    """How many independent rows would give these standard errors, after Korn and Graubard.

    A winner is often one whose bad units happened not to show, so its own standard error is not trusted alone:
    the design effect is at least the whole table's, and one more group is taken to have scored much worse.
    """
    everyone = contest.spreads.own
    pooled = spread.rows * (everyone.errors @ everyone.errors) / max(everyone.rows.sum(), 1e-300)
    variances = np.maximum(spread.errors**2, pooled) * t_over_z**2
    if contest.unit == "group":
        variances += (_UNSEEN_SHORTFALL * merits / contest.units.n) ** 2
    sizes = spread.rows / contest.rows.n / np.maximum(variances, 1e-300)
    return np.maximum(sizes, contest.effective_units)
