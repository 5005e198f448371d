"""What the sign draws show: the complexity, and the errors that picking leads to."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats, Integers
from rademacher.bounds.levels import upper_quantile
from rademacher.draws.batches import Draws
from rademacher.draws.sources import DrawnSigns, RandomSigns
from rademacher.evidence.base import Budget
from rademacher.evidence.noise import Noise
from rademacher.evidence.spreads import Spread
from rademacher.sums.base import recentred

_PILOT_DRAWS = 128
_RIVAL_LEVEL = 0.0003  # a candidate 3.4 standard errors behind, or more in a wide table, is no rival
_FEWEST_RIVALS_TO_RANK = 5  # among fewer, the winner's own luck is most of the spread
_SPREAD_LEVEL = 0.05  # how surely the rivals' gaps must exceed noise before they are believed


class Named(NamedTuple):
    """The positions of the candidates that were named beforehand."""

    baseline: int | None = None
    challenger: int | None = None


@dataclass(frozen=True)
class Flips:
    """One entry a draw, as merits or in standard errors."""

    best_about_middle: Floats  # the best correlation with the signs, about the middle of the range
    best_about_field: Floats  # the same less the average candidate's; it has the same mean and less noise
    lead_by_chance: Floats  # the best's lead over the average candidate, were all equally good
    winner_error: Floats  # the error of the candidate that this draw would make the winner
    gain_error: Floats  # the same for its gain over the baseline
    largest_error: Floats  # of any candidate, in either direction
    challenger_error: Floats
    challenger_gain_error: Floats


def flip_coins(noise: Noise, budget: Budget, named: Named, draws: Draws) -> Flips:
    residuals, level = noise.residuals, min(_RIVAL_LEVEL, budget.per_candidate)
    # The candidates near enough to have won on other rows.
    rivals = np.flatnonzero(residuals.gaps <= -special.ndtri(level) * noise.rival_errors(residuals.winner))
    # The signs miss the noise that leaks between units, so the gaps shrink to match.
    gaps = residuals.units.n * residuals.gaps[rivals] * np.sqrt(1 - residuals.leak)
    handicaps = _believed_share(noise, rivals, gaps, draws) * gaps
    gains = None if named.baseline is None else (named.baseline, noise.spreads.against(named.baseline))
    statistics = partial(_statistics, noise, rivals, handicaps, gains, named.challenger or 0)
    return Flips(*draws.run(statistics, residuals.units).T)


def _believed_share(noise: Noise, rivals: Integers, gaps: Floats, draws: Draws) -> float:
    """How much of the rivals' gaps is real: the share of their spread that noise alone would rarely reach."""
    observed = float(np.var(gaps))
    if observed == 0 or len(rivals) < _FEWEST_RIVALS_TO_RANK:
        return 0.0

    def spread_by_chance(signs: DrawnSigns) -> Array:
        sums = noise.sums(signs)[0][rivals]
        return _smoothed(sums, noise.smoothing[rivals], signs).var(axis=0, dtype=np.float64)

    pilot = replace(draws, count=_PILOT_DRAWS).run(spread_by_chance, noise.residuals.units)
    return float(np.sqrt(max(0.0, 1 - upper_quantile(pilot, _SPREAD_LEVEL) / observed)))


def _statistics(
    noise: Noise,
    rivals: Integers,
    handicaps: Floats,
    gains: tuple[int, Spread] | None,
    challenger: int,
    signs: DrawnSigns,
) -> Array:
    sums, balances = noise.sums(signs)
    merits, smoothing, each_draw = noise.residuals.merits, noise.smoothing, np.arange(signs.count)
    field, centre = sums.mean(axis=0, dtype=np.float64), merits.mean()
    best = recentred(sums, balances, merits - centre).max(axis=0)
    complexities = [best + balances * (centre - 0.5), np.maximum(best - field, 0), sums.max(axis=0) - field]

    sums = _smoothed(sums, smoothing, signs)
    picked = rivals[(sums[rivals] - handicaps[:, None].astype(sums.dtype)).argmax(axis=0)]
    picked_gain = challenger_gain = np.zeros(signs.count)
    if gains is not None:
        baseline, spreads = gains[0], gains[1].units + smoothing + smoothing[gains[0]]
        errors = noise.standardised(sums - sums[baseline], spreads, signs, baseline)
        picked_gain, challenger_gain = errors[picked, each_draw], errors[challenger]
    errors = noise.standardised(sums, noise.spreads.own.units + smoothing, signs, None)
    largest = np.maximum(errors.max(axis=0), -errors.min(axis=0))
    means = [total / noise.residuals.units.n for total in complexities]
    return np.column_stack(
        [*means, errors[picked, each_draw], picked_gain, largest, errors[challenger], challenger_gain]
    )


def _smoothed(sums: Array, variances: Floats, signs: DrawnSigns) -> Array:
    if variances.any():
        assert isinstance(signs, RandomSigns)
        noise = signs.normal_noise(len(sums))
        noise *= np.sqrt(variances, dtype=noise.dtype)[:, None]
        sums += noise
    return sums
