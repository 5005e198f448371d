"""The calibrated and approximate bounds of `compare`, as merits."""

import numpy as np
from scipy import special

from rademacher.arrays import Floats
from rademacher.bounds.clear_winner import widest_level
from rademacher.bounds.levels import student_quantile, two_point_lower, upper_quantile
from rademacher.bounds.paired import tango_lower
from rademacher.questions.compare.coin_flips import CoinFlips
from rademacher.questions.compare.contest import Contest
from rademacher.questions.compare.proved import wins_and_losses

_FEWEST_FREEDOM = 10  # with fewer degrees of freedom, halves are too small to learn a level from
_LEAST_DIVISOR = 1.1
_SKEW_ALLOWANCE = 3  # unbounded scores: at most this many times Bonferroni's margin


def can_estimate(contest: Contest) -> bool:
    return contest.freedom > 0 or not contest.studentised


def method_name(contest: Contest) -> str:
    if not contest.scale.bounded:
        return f"half-sample bootstrap-t by {contest.unit}"
    if contest.studentised:
        return f"Clopper-Pearson at the effective sample size, with signs by {contest.unit}"
    return "Clopper-Pearson at the level that the sign draws measure"


def winner_estimate(contest: Contest, flips: CoinFlips) -> float:
    chosen = contest.co_winners
    level = _level(contest, flips.winner_error, contest.spreads[chosen], contest.width, winner=True)
    row_spreads = contest.rows.spreads[chosen] / contest.scale.width**2
    return float(_floors(contest, contest.merits[chosen], contest.spreads[chosen], row_spreads, level).min())


def gain_estimate(contest: Contest, flips: CoinFlips) -> float:
    assert contest.baseline is not None
    chosen = contest.co_winners[contest.co_winners != contest.baseline]
    if not chosen.size:
        return 0.0
    spreads, gain = contest.spreads_from_baseline[chosen], contest.gaps[contest.baseline]
    level = _level(contest, flips.gain_error, spreads, contest.width - 1, winner=False)
    if contest.binary:
        wins, losses = wins_and_losses(gain, spreads.max(), contest.units.n)
        return tango_lower(float(wins), float(losses), contest.units.n, level)
    row_spreads = spreads
    if contest.units is not contest.rows:
        row_spreads = (
            contest.rows.difference_spreads(np.array([contest.baseline]), chosen)[0] / contest.scale.width**2
        )
    halves = np.full(len(chosen), (1 + gain) / 2 if contest.scale.bounded else gain / 2)
    return float(
        2 * _floors(contest, halves, spreads / 4, row_spreads / 4, level).min() - contest.scale.bounded
    )


def estimated_intervals(contest: Contest, flips: CoinFlips) -> tuple[Floats, Floats]:
    level = _level(contest, flips.largest_error, contest.spreads, contest.width, winner=False, sides=2)
    row_spreads = contest.rows.spreads / contest.scale.width**2
    both = np.r_[contest.merits, 1 - contest.merits if contest.scale.bounded else -contest.merits]
    floors = _floors(contest, both, np.tile(contest.spreads, 2), np.tile(row_spreads, 2), level)
    return floors[: contest.width], contest.scale.bounded - floors[contest.width :]


def _level(
    contest: Contest, errors: Floats, spreads: Floats, listed: int, *, winner: bool, sides: int = 1
) -> float:
    """The level at which one candidate's bound pays for `listed` correlated ones and for the unlisted."""
    delta = contest.delta / sides
    quantile, bonferroni = upper_quantile(errors, contest.delta), widest_level(listed, delta)
    if not contest.studentised:
        coarseness = (1 if winner else 3) / np.sqrt(1 + np.median(spreads))  # few errors are far from normal
        level = max(special.ndtr(-quantile) / max(_LEAST_DIVISOR, 1 + coarseness), bonferroni)
    elif contest.freedom < _FEWEST_FREEDOM or quantile == np.inf:
        level = bonferroni
    else:
        allowance = 1 if contest.scale.bounded else _SKEW_ALLOWANCE
        least = special.stdtr(contest.freedom, -allowance * student_quantile(bonferroni, contest.freedom))
        level = max(special.stdtr((contest.freedom - 1) / 2, -quantile) / _LEAST_DIVISOR, least, 1e-300)
    return float(1 / (1 / min(level, delta) + (contest.n_tried - contest.width) / delta))


def _floors(contest: Contest, merits: Floats, spreads: Floats, row_spreads: Floats, level: float) -> Floats:
    """Each candidate's own bound at `level`. Pooling rows never makes it tighter than independent rows would."""
    n = contest.rows.n
    if not contest.studentised:
        distinct, place = np.unique(merits + 1j * row_spreads / n, return_inverse=True)
        return two_point_lower(distinct.real, distinct.imag, n, level)[place]
    quantile = student_quantile(level, contest.freedom)
    variances = np.maximum(contest.standard_errors(spreads) ** 2, row_spreads / (n * (n - 1)))
    if not contest.scale.bounded:
        return merits - quantile * np.sqrt(variances)
    # Korn and Graubard's effective size. A constant column shows no design effect, so it gets the largest.
    sizes = np.divide(
        row_spreads / n,
        variances,
        out=np.full(len(merits), float(contest.effective_units)),
        where=variances > 0,
    )
    return two_point_lower(merits, row_spreads / n, sizes * (special.ndtri(level) / quantile) ** 2, level)
