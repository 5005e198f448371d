"""Scores of 0 or 1."""

from math import log

import numpy as np
from scipy import special

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.binomial import clopper_pearson_lower
from rademacher.bounds.clear_winner import clear_winner_upper
from rademacher.bounds.method import Method
from rademacher.bounds.paired import mcnemar_tail, tango_lower
from rademacher.bounds.replay import is_replayed
from rademacher.evidence.base import Budget, Floor
from rademacher.evidence.bounded import BoundedNoise, BoundedProofs
from rademacher.evidence.replays import replay_floor
from rademacher.sums.binary import BinaryTable

_TANGO_SHARE = 0.8  # at the full level, Tango's bound misses a little too often on few rows
_REPLAY = Method("Clopper-Pearson at the level that replays measure", "tables.md#the-replay-bound")
_CLEAR_WINNER = Method(
    "Clopper-Pearson with the clear-winner correction", "tables.md#the-winner-of-01-scores"
)


def clear_winner_floor(errors: Floats, n: int, budget: Budget) -> Floor:
    method = _CLEAR_WINNER if budget.n_tried > 1 else Method("Clopper-Pearson", _CLEAR_WINNER.proof)
    return Floor(1 - clear_winner_upper(errors, n, budget.delta, budget.n_tried - len(errors)), method)


class BinaryProofs(BoundedProofs):
    def limits(self, level: float) -> tuple[Floats, Floats]:
        merits = self.residuals.merits
        distinct, place = np.unique(np.rint(self.n * np.r_[merits, 1 - merits]), return_inverse=True)
        floors = clopper_pearson_lower(distinct, self.n, level)[place]
        return floors[: len(merits)], 1 - floors[len(merits) :]

    def winner_floor(self, winners: Integers, budget: Budget) -> Floor:
        if budget.n_unranked:  # one of those might have won, had it gone on
            return super().winner_floor(winners, budget)
        table, errors = self.residuals.units, np.rint(self.n * (1 - self.residuals.merits))
        if (
            isinstance(table, BinaryTable)
            and not budget.is_trial
            and budget.n_tried == len(errors)
            and is_replayed(self.n, len(errors))
        ):
            return Floor(replay_floor(table, errors, self.residuals.scale.lower_is_better, budget), _REPLAY)
        return clear_winner_floor(errors, self.n, budget)

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        n, leads = self.n, self.residuals.leads(challengers, targets)
        spreads = self.residuals.spreads.between(challengers, targets).units
        # Hoeffding's inequality settles the clear wins. The exact tail is at least the normal tail at √(2 ln 2)
        # times the z score, which settles the rest but for the close calls.
        surplus, differing = n * leads * np.abs(n * leads), spreads + n * leads**2
        beats = surplus > -2 * log(level) * (differing + 1e-6)
        close = ~beats & (leads > 0) & (surplus >= 0.7 * special.ndtri(level) ** 2 * differing)
        beats[close] = mcnemar_tail(*_wins_and_losses(leads[close], spreads[close], n)) <= level
        return beats


class BinaryNoise(BoundedNoise):
    @property
    def gain_method(self) -> Method:
        return Method("Tango's score bound", is_calibrated=True)

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> float:
        n, gaps = self.residuals.units.n, self.residuals.gaps
        spread = self.spreads.against(baseline).units[chosen].max()
        wins, losses = _wins_and_losses(gaps[baseline] - gaps[chosen[0]], spread, n)
        return tango_lower(float(wins), float(losses), n, _TANGO_SHARE * level)


def _wins_and_losses(leads: Floats, spreads: Floats, n: int) -> tuple[Floats, Floats]:
    """For pairs of columns: the rows that only the first gets right, and only the second."""
    differing = spreads + n * leads**2
    return np.rint((differing + n * leads) / 2), np.rint((differing - n * leads) / 2)
