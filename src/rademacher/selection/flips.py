"""What the sign draws show: the complexity, and the level that the picking really costs."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats, Integers
from rademacher.bounds.clear_winner import widest_level
from rademacher.bounds.levels import upper_quantile
from rademacher.classes.tables.base import recentred
from rademacher.draws.batches import Draws
from rademacher.draws.sources import DrawnSigns, RandomSigns
from rademacher.evidence.base import Budget, Evidence
from rademacher.evidence.noise import Noise
from rademacher.evidence.spreads import Spread

_PILOT_DRAWS = 128
_RIVAL_LEVEL = 0.0003  # a candidate 3.4 standard errors behind, or more in a wide table, is no rival
_FEWEST_RIVALS_TO_RANK = 5  # among fewer, the winner's own luck is most of the spread
_SPREAD_LEVEL = 0.05  # how surely the rivals' gaps must exceed noise before they are believed


@dataclass(frozen=True)
class Flips:
    """One entry a draw, as merits or in standard errors."""

    noise: Noise
    budget: Budget
    best_about_middle: Floats  # the best correlation with the signs, about the middle of the range
    best_about_field: Floats  # the same less the average candidate's; it has the same mean and less noise
    lead_by_chance: Floats  # the best's lead over the average candidate, were all equally good
    winner_error: Floats  # the error of the candidate that this draw would make the winner
    gain_error: Floats  # the same for its gain over the baseline
    largest_error: Floats  # of any candidate, in either direction

    def winner_level(self, spread: Spread) -> float:
        return self._level(self.winner_error, spread, self.noise.residuals.width, roughness=1)

    def gain_level(self, spread: Spread) -> float:
        return self._level(self.gain_error, spread, self.noise.residuals.width - 1, roughness=3)

    def interval_level(self) -> float:
        return self._level(self.largest_error, self.noise.spreads.own, self.noise.residuals.width, 3, sides=2)

    def _level(self, errors: Floats, spread: Spread, listed: int, roughness: float, sides: int = 1) -> float:
        """The level at which one candidate's bound pays for `listed` correlated ones and for the unlisted."""
        delta, unlisted = self.budget.delta / sides, self.budget.n_tried - self.noise.residuals.width
        quantile, least = upper_quantile(errors, self.budget.delta), widest_level(listed, delta)
        level = min(self.noise.level(quantile, least, spread, roughness, sides), delta)
        return float(1 / (1 / level + unlisted / delta))


def flip_coins(evidence: Evidence, budget: Budget, baseline: int | None, draws: Draws) -> Flips:
    noise, level = evidence.noise, min(_RIVAL_LEVEL, budget.per_candidate)
    # The candidates near enough to have won on other rows.
    rivals = np.flatnonzero(evidence.gaps <= -special.ndtri(level) * noise.rival_errors(evidence.winner))
    # The signs miss the noise that leaks between units, so the gaps shrink to match.
    gaps = noise.residuals.units.n * evidence.gaps[rivals] * np.sqrt(1 - noise.residuals.leak)
    handicaps = _believed_share(noise, rivals, gaps, draws) * gaps
    gains = None if baseline is None else (baseline, noise.spreads.against(baseline))
    statistics = draws.run(partial(_statistics, noise, rivals, handicaps, gains), noise.residuals.units)
    return Flips(noise, budget, *statistics.T)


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
    noise: Noise, rivals: Integers, handicaps: Floats, gains: tuple[int, Spread] | None, signs: DrawnSigns
) -> Array:
    sums, balances = noise.sums(signs)
    merits, smoothing, each_draw = noise.residuals.merits, noise.smoothing, np.arange(signs.count)
    field, centre = sums.mean(axis=0, dtype=np.float64), merits.mean()
    best = recentred(sums, balances, merits - centre).max(axis=0)
    complexities = [best + balances * (centre - 0.5), np.maximum(best - field, 0), sums.max(axis=0) - field]

    sums = _smoothed(sums, smoothing, signs)
    picked = rivals[(sums[rivals] - handicaps[:, None].astype(sums.dtype)).argmax(axis=0)]
    gain_errors = np.zeros(signs.count)
    if gains is not None:
        baseline, spreads = gains[0], gains[1].units + smoothing + smoothing[gains[0]]
        gain_errors = noise.standardised(sums - sums[baseline], spreads, signs, baseline)[picked, each_draw]
    errors = noise.standardised(sums, noise.spreads.own.units + smoothing, signs, None)
    largest = np.maximum(errors.max(axis=0), -errors.min(axis=0))
    means = [total / noise.residuals.units.n for total in complexities]
    return np.column_stack([*means, errors[picked, each_draw], gain_errors, largest])


def _smoothed(sums: Array, variances: Floats, signs: DrawnSigns) -> Array:
    if variances.any():
        assert isinstance(signs, RandomSigns)
        noise = signs.normal_noise(len(sums))
        noise *= np.sqrt(variances, dtype=noise.dtype)[:, None]
        sums += noise
    return sums
