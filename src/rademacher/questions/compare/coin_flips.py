"""Everything that `compare` learns from the sign draws. A draw splits the units into two halves."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats, Integers
from rademacher.bounds.levels import upper_quantile
from rademacher.classes.tables.base import recentred
from rademacher.draws.batches import Draws
from rademacher.draws.sources import DrawnSigns, RandomSigns
from rademacher.questions.compare.contest import Contest
from rademacher.questions.compare.spreads import ENOUGH_FREEDOM, Spread

_PILOT_DRAWS = 128
_NO_SPREAD = 1e-70  # one over the root of a smaller one would overflow float32
_RIVAL_LEVEL = 0.0003  # a candidate 3.4 standard errors behind, or more in a wide table, is no rival
_WILDEST_RIVAL = 5  # times the usual standard error
_FEWEST_RIVALS_TO_RANK = 5  # among fewer, the winner's own luck is most of the spread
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


def uses_half_samples(contest: Contest) -> bool:
    """Whether errors are t statistics of half the units. Unbounded scores need them, to show their skew."""
    return not contest.scale.bounded and contest.freedom >= ENOUGH_FREEDOM


def flip_coins(contest: Contest, draws: Draws) -> CoinFlips:
    rivals = _rivals(contest)
    handicaps = _believed_share(contest, rivals, draws) * contest.units.n * contest.gaps[rivals]
    gains = None if contest.baseline is None else contest.from_baseline
    statistics = draws.run(partial(_statistics, contest, rivals, handicaps, gains), contest.units)
    return CoinFlips(*statistics.T)


def _rivals(contest: Contest) -> Integers:
    """The candidates near enough to have won on other rows."""
    level = min(_RIVAL_LEVEL, contest.delta / contest.n_tried)
    smoothing = _smoothing(contest) / contest.units.n**2
    errors = np.sqrt(contest.from_winner.errors**2 + smoothing + smoothing[contest.winner])
    if not contest.scale.bounded:  # a run that diverged is far behind, however uncertain its mean
        own = contest.spreads.own.errors
        errors = np.minimum(errors, _WILDEST_RIVAL * max(own[contest.winner], np.median(own)))
    return np.flatnonzero(contest.gaps <= -special.ndtri(level) * errors)


def _believed_share(contest: Contest, rivals: Integers, draws: Draws) -> float:
    """How much of the rivals' gaps is real: the share of their spread that noise alone would rarely reach."""
    observed = float(np.var(contest.units.n * contest.gaps[rivals]))
    if observed == 0 or len(rivals) < _FEWEST_RIVALS_TO_RANK:
        return 0.0

    def spread_by_chance(signs: DrawnSigns) -> Array:
        sums = _merit_sums(contest, signs)[0][rivals]
        return _smoothed(sums, _smoothing(contest)[rivals], signs).var(axis=0, dtype=np.float64)

    pilot = replace(draws, count=_PILOT_DRAWS).run(spread_by_chance, contest.units)
    return float(np.sqrt(max(0.0, 1 - upper_quantile(pilot, _SPREAD_LEVEL) / observed)))


def _statistics(
    contest: Contest, rivals: Integers, handicaps: Floats, gains: Spread | None, signs: DrawnSigns
) -> Array:
    sums, balances = _merit_sums(contest, signs)
    n, each_draw = contest.units.n, np.arange(signs.count)
    field = sums.mean(axis=0, dtype=np.float64)
    centre = contest.merits.mean()
    best = recentred(sums, balances, contest.merits - centre).max(axis=0)
    complexities = [best + balances * (centre - 0.5), np.maximum(best - field, 0), sums.max(axis=0) - field]
    luck = _half_split_loss(contest, sums, balances)

    smoothing = _smoothing(contest)
    sums = _smoothed(sums, smoothing, signs)
    picked = rivals[(sums[rivals] - handicaps[:, None].astype(sums.dtype)).argmax(axis=0)]
    gain_errors = np.zeros(signs.count)
    if gains is not None and contest.baseline is not None:
        spreads = gains.units + smoothing + smoothing[contest.baseline]
        errors = _standardised(contest, sums - sums[contest.baseline], spreads, signs, contest.baseline)
        gain_errors = errors[picked, each_draw]
    errors = _standardised(contest, sums, contest.spreads.own.units + smoothing, signs, None)
    largest = np.maximum(errors.max(axis=0), -errors.min(axis=0))
    means = [total / n for total in complexities]
    return np.column_stack([*means, luck, errors[picked, each_draw], gain_errors, largest])


def _merit_sums(contest: Contest, signs: DrawnSigns) -> tuple[Array, Floats]:
    sums, balances = contest.units.sign_sums(signs)
    if contest.scale.step != 1:
        sums /= contest.scale.step
    return sums, balances


def _smoothing(contest: Contest) -> Floats:
    """The variance of independent noise added to each candidate's sign sum.

    One row's worth stands for errors too rare to have shown. More stands for standard errors that are
    themselves unsteady, which makes candidates less alike than their scores suggest.
    """
    if uses_half_samples(contest):
        return np.zeros(contest.width)
    one_row = contest.scale.bounded * (contest.units.n / contest.rows.n) ** 2
    return one_row + contest.spreads.own.units * (0 if contest.plain else 2 / max(contest.freedom, 1))


def _smoothed(sums: Array, variances: Floats, signs: DrawnSigns) -> Array:
    if variances.any():
        assert isinstance(signs, RandomSigns)
        noise = signs.normal_noise(len(sums))
        noise *= np.sqrt(variances, dtype=noise.dtype)[:, None]
        sums += noise
    return sums


def _standardised(
    contest: Contest, sums: Array, spreads: Floats, signs: DrawnSigns, reference: int | None
) -> Array:
    """Turn `sums` into standard errors, in place. Half samples take theirs from the units whose sign is +1."""
    scales = np.divide(1, np.sqrt(spreads), out=np.zeros_like(spreads), where=spreads > _NO_SPREAD)
    sums *= scales[:, None].astype(sums.dtype)
    if not uses_half_samples(contest):
        return sums
    n = contest.units.n
    # Twice the half's share of the spread. The 1/n keeps a half in which a column is constant finite.
    shares = contest.units.square_sums(signs, scales, reference)
    shares += 1 - sums * sums / n
    np.maximum(shares, 0, out=shares)
    shares += 1 / n
    shares *= n**2 / ((n - 2) * (n + 1))
    return np.divide(sums, np.sqrt(shares, out=shares), out=sums)


def _half_split_loss(contest: Contest, sums: Array, balances: Floats) -> Floats:
    """On the other half, the overall winner's merit less that of each half's own winner; ties are averaged."""
    n, winner = contest.units.n, contest.winner
    surplus = sums - sums[winner]
    reach = np.maximum(surplus.max(axis=1), -surplus.min(axis=1))
    tie = 0.5 if contest.binary else 2e-5 * np.sqrt(contest.spreads.own.units[winner])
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
    luck += (tried - listed) * contest.spreads.own.errors[contest.winner]
    return float(min(luck, contest.merits[contest.winner]) if contest.scale.bounded else luck)
