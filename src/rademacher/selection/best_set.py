"""The candidates that no other beats in a paired test."""

from collections.abc import Callable

import numpy as np
from scipy import special

from rademacher.arrays import Booleans, Integers
from rademacher.bounds.method import Status
from rademacher.evidence.base import Budget, Evidence

_MOST_PAIRS = 2**22
_FEWEST_CHALLENGERS = 64

PairTest = Callable[[Integers, Integers, float], Booleans]


def pair_test(evidence: Evidence) -> tuple[PairTest, Status]:
    if evidence.proofs and evidence.proofs.test:
        return evidence.proofs.beats, evidence.proofs.test.status()

    def beats(challengers: Integers, targets: Integers, level: float) -> Booleans:
        assert evidence.noise is not None
        if evidence.widening > 1:
            level = max(float(special.ndtr(evidence.widening * special.ndtri(level))), 1e-300)
        return evidence.noise.beats(challengers, targets, level)

    return beats, "approximate"


def could_be_best(evidence: Evidence, budget: Budget) -> Booleans:
    """Leaving out a test can only keep more, so very wide tables are tested against their leaders alone."""
    beats, gaps, challengers = pair_test(evidence)[0], evidence.gaps, _challengers(evidence)
    # If the list may have been picked by score, its best is not known beforehand, and every pair must hold.
    level = budget.per_pair if budget.n_unranked else budget.per_rival
    # The winner alone removes most.
    kept = ~beats(challengers[:1], np.arange(evidence.width), level)[0]
    targets = np.flatnonzero(kept & (gaps > 0))
    challengers = challengers[gaps[challengers] < gaps[targets].max(initial=0)]
    if len(challengers) > 1:
        kept[targets] = ~beats(challengers, targets, level).any(axis=0)
    return kept


def _challengers(evidence: Evidence) -> Integers:
    """The leaders, without splitting a tie unless it is the tie for first place."""
    most = max(_FEWEST_CHALLENGERS, _MOST_PAIRS // evidence.width)
    leaders = evidence.ranking[:most]
    if most >= evidence.width:
        return leaders
    first_left_out = evidence.gaps[evidence.ranking[most]]
    return leaders[evidence.gaps[leaders] < first_left_out] if first_left_out > 0 else leaders
