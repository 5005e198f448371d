"""The p-value of "no strategy has an edge": the least δ at which the approximate bound is above 0."""

from collections.abc import Callable
from math import sqrt

from rademacher.evidence.base import Evidence
from rademacher.selection.estimates import Estimates

_PRECISION = 1.001
_LARGEST = 0.999


def edge_p_value(evidence: Evidence, estimates: Estimates, baseline: int | None) -> float | None:
    """The same draws serve every δ, so the p-value is at most the user's δ just when their bound is above 0."""
    noise, winners = estimates.noise, evidence.co_winners
    asked = float(f"{estimates.budget.delta:.12g}")  # 1 − 0.95 is a little over 0.05
    if baseline is not None and evidence.gaps[baseline] == 0:
        return 1.0 if evidence.width > 1 else None
    spread = (noise.spreads.own if baseline is None else noise.spreads.against(baseline))[winners]
    if not noise.can_estimate(spread):
        return None

    def beyond_noise(delta: float) -> float:
        at = estimates.at(delta)
        floor = at.winner_floor(winners) if baseline is None else at.winner_gain(winners, baseline)
        return floor.merit if floor else 0.0

    def beyond_unseen(delta: float) -> float:
        if baseline is None:
            return float(noise.unseen_floors(delta)[winners].min())
        return float(evidence.gaps[baseline] - noise.unseen_loss(evidence.winner, baseline, delta))

    finest = 1 / (len(estimates.flips.winner_error) + 1)  # the draws show nothing of a smaller δ
    p_value = asked if asked < finest and beyond_noise(asked) > 0 else _least(beyond_noise, finest, asked)
    return _least(beyond_unseen, p_value, asked)


def _least(floor: Callable[[float], float], low: float, asked: float) -> float:
    """The least δ from `low` up at which a rising `floor` is above 0. Rounding never moves it past `asked`."""
    if low >= _LARGEST or floor(_LARGEST) <= 0:
        return 1.0
    if floor(low) > 0:
        return low
    high = _LARGEST
    while high > low * _PRECISION or low < asked < high:
        middle = asked if low < asked < high else sqrt(low * high)
        low, high = (low, middle) if floor(middle) > 0 else (middle, high)
    return high
