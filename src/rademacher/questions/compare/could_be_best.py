"""The candidates that no other beats in a paired test."""

from collections.abc import Callable
from math import log

import numpy as np
from scipy import special

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.levels import student_quantile
from rademacher.bounds.paired import mcnemar_tail
from rademacher.questions.compare.contest import Contest
from rademacher.questions.compare.proved import EXACT_CELLS, betting_moments, paired_level, wins_and_losses
from rademacher.questions.compare.spreads import Spread

FEWEST_GROUPS_FOR_PROOF = 30  # effective groups; with fewer, the proved test rules out next to nothing
_MOST_PAIRS = 2**22
_FEWEST_CHALLENGERS = 64
_EXACT_CHALLENGERS = 3

# Given challengers, targets, and each pair's lead and spread: which targets are beaten.
PairTest = Callable[[Contest, Integers, Integers, Floats, Spread], Booleans]


def set_is_proved(contest: Contest) -> bool:
    return contest.provable and (contest.unit == "row" or contest.effective_units >= FEWEST_GROUPS_FOR_PROOF)


def could_be_best(contest: Contest) -> Booleans:
    """Leaving out a test can only keep more, so very wide tables are tested against their leaders alone."""
    kept = np.ones(contest.width, np.bool_)
    test: PairTest = _student if not set_is_proved(contest) else _mcnemar if contest.binary else _betting
    gaps, challengers = contest.gaps, _challengers(contest)
    # The winner alone removes most, and its spreads are needed anyway.
    everyone = np.arange(contest.width)
    kept &= ~test(contest, challengers[:1], everyone, gaps[None], contest.from_winner[None])
    targets = np.flatnonzero(kept & (gaps > 0))
    challengers = challengers[gaps[challengers] < gaps[targets].max(initial=0)]
    if len(challengers) > 1:
        leads = gaps[targets] - gaps[challengers, None]
        kept[targets] = ~test(
            contest, challengers, targets, leads, contest.spreads.between(challengers, targets)
        )
    return kept


def _challengers(contest: Contest) -> Integers:
    """The leaders, without splitting a tie unless it is the tie for first place."""
    most = max(_FEWEST_CHALLENGERS, _MOST_PAIRS // contest.width)
    leaders = contest.ranking[:most]
    if most >= contest.width:
        return leaders
    first_left_out = contest.gaps[contest.ranking[most]]
    return leaders[contest.gaps[leaders] < first_left_out] if first_left_out > 0 else leaders


def _mcnemar(contest: Contest, _: Integers, targets: Integers, leads: Floats, spread: Spread) -> Booleans:
    n, level = contest.units.n, paired_level(contest)
    # The exact tail is at least the normal tail at √(2 ln 2) times the z score, so most pairs need no more.
    hopeful = (leads > 0) & (
        (n * leads) ** 2 >= 0.7 * special.ndtri(level) ** 2 * (spread.units + n * leads**2)
    )
    tails = mcnemar_tail(*wins_and_losses(leads[hopeful], spread.units[hopeful], n))
    return np.bincount(np.nonzero(hopeful)[1][tails <= level], minlength=len(targets)) > 0


def _student(contest: Contest, _: Integers, targets: Integers, leads: Floats, spread: Spread) -> Booleans:
    if not contest.freedom:
        return np.zeros(len(targets), np.bool_)
    # Units that happen to agree say little: a bounded lead is never surer than one row could overturn.
    errors = spread.errors + contest.scale.bounded / contest.rows.n
    margins = np.where(errors > 0, student_quantile(paired_level(contest), contest.freedom) * errors, np.inf)
    return (leads - margins).max(axis=0) > 0


def _betting(
    contest: Contest, challengers: Integers, targets: Integers, leads: Floats, spread: Spread
) -> Booleans:
    stakes, needed = contest.stakes, -log(paired_level(contest))
    total, power, shrink, tilts = betting_moments(contest)
    squares = shrink * spread.units + leads * (
        2 * (tilts[challengers, None] - tilts[targets]) + power * leads
    )
    hopeful = (leads > 0) & ((total * leads) ** 2 >= needed * squares)  # else the wealth is out of reach
    floors = np.zeros(leads.shape)
    floors[hopeful] = stakes.least_log_wealth(total * leads[hopeful], squares[hopeful])
    beaten = floors.max(axis=0) >= needed
    # Where the floor falls just short, count the wealth itself against the most promising challengers.
    promising = np.sort(floors, axis=0)[-_EXACT_CHALLENGERS:][0] * (1 - 1e-9)
    rows, columns = np.nonzero((floors >= np.maximum(promising, needed / 2)) & ~beaten)
    if 0 < len(rows) * contest.units.n <= EXACT_CELLS:
        firsts, seconds = np.hsplit(contest.unit_merits(np.r_[challengers[rows], targets[columns]]), 2)
        beaten[columns[stakes.log_wealth(firsts - seconds) >= needed]] = True
    return beaten
