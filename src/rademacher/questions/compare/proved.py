"""The proved bounds of `compare`, as merits."""

from collections.abc import Callable

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.betting import betting_lower, moment_lower
from rademacher.bounds.binomial import clopper_pearson_lower
from rademacher.bounds.clear_winner import clear_winner_upper
from rademacher.bounds.sign_draws import VARIANCE_AWARE_FROM, sign_draw_margin, variance_aware_margin
from rademacher.questions.compare.contest import Contest

# Up to this many cells are bet on one by one. Past it the bound from moments, which is never higher, stands in.
EXACT_CELLS = 4_000_000


def paired_level(contest: Contest) -> float:
    return contest.delta / max(1, contest.n_tried - 1)


def wins_and_losses(leads: Floats, spreads: Floats, n: int) -> tuple[Floats, Floats]:
    """For pairs of 0/1 columns: the rows that only the first gets right, and only the second."""
    differing = spreads + n * leads**2
    return np.rint((differing + n * leads) / 2), np.rint((differing - n * leads) / 2)


def betting_moments(contest: Contest) -> tuple[float, float, float, Floats]:
    """With shares s: Σ s, Σ s², the factor from spreads to Σ s²(x − mean)², and each column's Σ s²(x − mean)."""
    shares, n = contest.stakes.shares, contest.units.n
    if shares is None:
        return n, n, 1.0, np.zeros(contest.width)
    tilts = shares**2 @ (contest.unit_merits(np.arange(contest.width)) - contest.merits)
    return shares.sum(), float(shares @ shares), shares.mean() ** 2, tilts


def winner_floor(contest: Contest) -> tuple[float, str]:
    """A floor under the true merit of every co-winner, and the method's name."""
    n = contest.units.n
    if contest.binary:
        errors = np.rint(n * (1 - contest.merits))
        floor = 1 - clear_winner_upper(errors, n, contest.delta, contest.n_tried - contest.width)
        return floor, "Clopper-Pearson with the clear-winner correction"
    level, chosen = contest.delta / contest.n_tried, contest.co_winners
    _, _, shrink, tilts = betting_moments(contest)
    moments = contest.merits[chosen], shrink * contest.spreads.own.units[chosen], tilts[chosen]
    return _least_bet(contest, chosen, contest.unit_merits, moments, level), "betting bound at δ/N"


def gain_floor(contest: Contest) -> float:
    """A floor under every co-winner's true gain over the baseline. Half of 1 plus the gain lies in [0, 1]."""
    assert contest.baseline is not None
    baseline = contest.baseline
    chosen = contest.co_winners[contest.co_winners != baseline]
    if not chosen.size:
        return 0.0

    def halves(columns: Integers) -> Floats:
        merits = contest.unit_merits(np.r_[baseline, columns])
        return (1 + merits[:, 1:] - merits[:, :1]) / 2

    _, _, shrink, tilts = betting_moments(contest)
    moments = (
        np.full(len(chosen), (1 + contest.gaps[baseline]) / 2),
        shrink * contest.from_baseline.units[chosen] / 4,
        (tilts[chosen] - tilts[baseline]) / 2,
    )
    return 2 * _least_bet(contest, chosen, halves, moments, paired_level(contest)) - 1


def proved_intervals(contest: Contest) -> tuple[Floats, Floats]:
    """Both ends for every candidate at once."""
    level, n = contest.delta / (2 * contest.n_tried), contest.units.n
    both = np.r_[contest.merits, 1 - contest.merits]
    if contest.binary:
        distinct, place = np.unique(np.rint(n * both), return_inverse=True)
        floors = clopper_pearson_lower(distinct, n, level)[place]
    else:
        _, _, shrink, tilts = betting_moments(contest)
        floors = moment_lower(
            contest.stakes, both, np.tile(shrink * contest.spreads.own.units, 2), np.r_[tilts, -tilts], level
        )
    return floors[: contest.width], 1 - floors[contest.width :]


def rademacher_floor(contest: Contest, complexity: float, n_draws: int) -> tuple[float, str]:
    """The floor from the complexity about the middle of the range. The number of rows alone picks the form."""
    n, delta = contest.units.n, contest.delta
    if contest.unit == "row" and n >= VARIANCE_AWARE_FROM:
        largest_loss = 1 - contest.merits.min()
        margin = variance_aware_margin(complexity, n, n_draws, delta, largest_loss, binary=contest.binary)
        method = "Rademacher complexity with Bousquet's inequality"
    else:
        margin = sign_draw_margin(complexity, contest.effective_units, n_draws, delta)
        method = "Rademacher complexity with McDiarmid's inequality"
    return max(0.0, contest.merits[contest.winner] - margin), method


def _least_bet(
    contest: Contest,
    chosen: Integers,
    values: Callable[[Integers], Floats],
    moments: tuple[Floats, Floats, Floats],
    level: float,
) -> float:
    if len(chosen) * max(contest.units.n, 20_000) > EXACT_CELLS:
        return float(moment_lower(contest.stakes, *moments, level).min())
    distinct = {column.tobytes(): column for column in values(chosen).T}
    return min(betting_lower(column, level, contest.units.weights) for column in distinct.values())
