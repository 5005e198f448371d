"""Everything that `compare` learns from the sign draws. A draw splits the units into two halves."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats, Integers
from rademacher.bounds.levels import student_quantile, upper_quantile
from rademacher.classes.tables.base import recentred
from rademacher.classes.tables.real import RealTable
from rademacher.draws.batches import Draws
from rademacher.draws.sources import DrawnSigns, RandomSigns, normal_noise
from rademacher.questions.compare.contest import Contest

_PILOT_DRAWS = 256
_RIVAL_LEVEL = 0.0003  # a candidate 3.4 standard errors behind, or more in a wide table, is no rival
_SPREAD_LEVEL = 0.05  # how surely the rivals' gaps must exceed noise before they are believed


@dataclass(frozen=True)
class CoinFlips:
    """One entry a draw, as merits or in standard errors."""

    best_about_middle: Floats  # the best correlation with the signs, about the middle of the range
    best_about_field: Floats  # the same less the average candidate's; it has the same mean and less noise
    lead_by_chance: Floats  # the best's lead over the average candidate, were all equally good
    luck: Floats  # what picking on one half loses on the other; NaN if a half is empty
    winner_error: Floats  # the error of the candidate that this draw would make the winner
    gain_error: Floats  # the same for its gain over the baseline
    largest_error: Floats  # of any candidate, in either direction


def flip_coins(contest: Contest, draws: Draws) -> CoinFlips:
    rivals = _rivals(contest)
    handicaps = _believed_share(contest, rivals, draws) * contest.units.n * contest.gaps[rivals]
    if contest.baseline is not None:
        contest.spreads_from_baseline  # noqa: B018  # cached before the threads start
    return CoinFlips(
        *draws.run(lambda signs: _statistics(contest, rivals, handicaps, signs), contest.units).T
    )


def _rivals(contest: Contest) -> Integers:
    """The candidates near enough to have won on other rows."""
    if not contest.freedom:
        return np.arange(contest.width)
    level = min(_RIVAL_LEVEL, contest.delta / contest.n_tried)
    errors = contest.standard_errors(contest.spreads_from_winner + 2 * _smoothing(contest))
    return np.flatnonzero(contest.gaps <= student_quantile(level, contest.freedom) * errors)


def _believed_share(contest: Contest, rivals: Integers, draws: Draws) -> float:
    """How much of the rivals' gaps is real: the share of their spread that noise alone would rarely reach."""
    observed = float(np.var(contest.units.n * contest.gaps[rivals]))
    if observed == 0:
        return 0.0

    def spread_by_chance(signs: DrawnSigns) -> Array:
        return _smoothed(contest, _merit_sums(contest, signs)[0][rivals], signs).var(axis=0, dtype=np.float64)

    pilot = replace(draws, count=_PILOT_DRAWS).run(spread_by_chance, contest.units)
    return float(np.sqrt(max(0.0, 1 - upper_quantile(pilot, _SPREAD_LEVEL) / observed)))


def _statistics(contest: Contest, rivals: Integers, handicaps: Floats, signs: DrawnSigns) -> Array:
    sums, balances = _merit_sums(contest, signs)
    n, each_draw = contest.units.n, np.arange(signs.count)
    field = sums.mean(axis=0, dtype=np.float64)
    centre = contest.merits.mean()
    best = recentred(sums, balances, contest.merits - centre).max(axis=0)
    complexities = [best + balances * (centre - 0.5), np.maximum(best - field, 0), sums.max(axis=0) - field]
    luck = _half_split_loss(contest, sums, balances)

    sums = _smoothed(contest, sums, signs)
    picked = rivals[(sums[rivals] - handicaps[:, None].astype(sums.dtype)).argmax(axis=0)]
    errors = _standardised(contest, sums, contest.spreads, signs, None)
    gain_errors = np.zeros(signs.count)
    if contest.baseline is not None:
        gains = sums - sums[contest.baseline]
        gain_errors = _standardised(contest, gains, contest.spreads_from_baseline, signs, contest.baseline)
        gain_errors = gain_errors[picked, each_draw]
    largest = np.maximum(errors.max(axis=0), -errors.min(axis=0))
    return np.column_stack(
        [*(value / n for value in complexities), luck, errors[picked, each_draw], gain_errors, largest]
    )


def _merit_sums(contest: Contest, signs: DrawnSigns) -> tuple[Array, Floats]:
    sums, balances = contest.units.sign_sums(signs)
    if contest.scale.step != 1:
        sums /= contest.scale.step
    return sums, balances


def _smoothing(contest: Contest) -> int:
    """One row's worth of independent noise stands for the errors too rare to have shown."""
    return 0 if contest.studentised else 1


def _smoothed(contest: Contest, sums: Array, signs: DrawnSigns) -> Array:
    if _smoothing(contest):
        assert isinstance(signs, RandomSigns)
        sums += normal_noise(signs, len(sums))
    return sums


def _standardised(
    contest: Contest, sums: Array, spreads: Floats, signs: DrawnSigns, reference: int | None
) -> Array:
    """In standard errors. Studentised, these are recomputed on the half of the units whose sign is +1."""
    deviations = np.sqrt(spreads + _smoothing(contest) * (1 if reference is None else 2))
    errors = sums * np.divide(1, deviations, out=np.zeros_like(spreads), where=deviations > 1e-35)[
        :, None
    ].astype(sums.dtype)
    if not contest.studentised:
        return errors
    n = contest.units.n
    if isinstance(contest.units, RealTable):
        squares = contest.units.square_sums(signs, spreads * contest.scale.width**2, reference)
    else:
        squares = np.zeros_like(errors)
    # The half's share of the spread, doubled. The 1/n keeps a half in which a column is constant finite.
    squares += 1
    squares -= errors * errors / n
    np.maximum(squares, 0, out=squares)
    squares += 1 / n
    errors /= np.sqrt(squares, out=squares)
    return errors * np.sqrt(max(n - 2, 1) * (n + 1) / n**2, dtype=errors.dtype)


def _half_split_loss(contest: Contest, sums: Array, balances: Floats) -> Floats:
    """On the other half, the overall winner's merit less that of each half's own winner; ties are averaged."""
    n, winner = contest.units.n, contest.winner
    surplus = sums - sums[winner]
    reach = np.maximum(surplus.max(axis=1), -surplus.min(axis=1))
    tie = 0.5 if contest.binary else 2e-5 * np.sqrt(contest.spreads[winner])
    near = np.flatnonzero(contest.gaps * (n - np.abs(balances).max()) <= reach + tie)
    surplus, gaps = surplus[near], contest.gaps[near].astype(sums.dtype)
    loss = np.zeros(len(balances))
    for sign in (1, -1):
        leads = np.multiply.outer(gaps, -(n + sign * balances).astype(sums.dtype))  # twice the half's totals
        (np.add if sign == 1 else np.subtract)(leads, surplus, out=leads)
        top = leads.max(axis=0)
        tied = (leads >= top - leads.dtype.type(tie)).astype(sums.dtype)
        mean_gap = np.einsum("j,jb->b", gaps, tied) / tied.sum(axis=0)
        other_half = np.where(np.abs(balances) < n * (1 - 1e-6), n - sign * balances, np.nan)
        loss += (np.where(top > tie, top, 0) + 2 * n * mean_gap) / other_half / 2
    return loss


def estimated_luck(contest: Contest, flips: CoinFlips) -> float:
    """Unlisted candidates add what as many equal, independent ones would add to the expected maximum."""
    splits = flips.luck[~np.isnan(flips.luck)]
    luck = splits.mean() if splits.size else contest.gaps.mean()
    listed, tried = (-special.ndtri(0.625 / (count + 0.25)) for count in (contest.width, contest.n_tried))
    luck += (tried - listed) * contest.standard_errors(contest.spreads[contest.winner])
    return float(min(luck, contest.merits[contest.winner]) if contest.scale.bounded else luck)
