"""Who is shown to beat whom, with every claim holding at once, and the ranks that follow."""

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.method import Status
from rademacher.evidence.base import Budget, Evidence
from rademacher.results.pairs import RankRanges
from rademacher.selection.best_set import pair_test

_MOST_PAIRED = 2048  # candidates
_PAIRS_A_STEP = 2**17


def ranks_status(evidence: Evidence) -> Status:
    if _are_paired(evidence):
        return pair_test(evidence)[1]
    return "proved" if evidence.proofs else "approximate"


def _are_paired(evidence: Evidence) -> bool:
    return evidence.width <= _MOST_PAIRED and evidence.noise is not None


def ordered(evidence: Evidence, budget: Budget, limits: tuple[Floats, Floats] | None) -> RankRanges:
    """Positions are in order of rank. `limits` hold for all candidates at once, and are proved if any can be."""
    width, ranking, status = evidence.width, evidence.ranking, ranks_status(evidence)
    if not _are_paired(evidence):
        lows, highs = (
            (ends[ranking] for ends in limits) if limits else np.full((2, width), [[-np.inf], [np.inf]])
        )
        return RankRanges.of_intervals(lows, highs, status)
    beats, level = pair_test(evidence)[0], budget.per_pair
    matrix, step = np.zeros((width, width), np.bool_), max(1, _PAIRS_A_STEP // width)
    for start in range(0, width - 1, step):  # only a leader can be shown to be better
        leaders: Integers = ranking[start : min(start + step, width - 1)]
        matrix[start : start + len(leaders), start + 1 :] = beats(leaders, ranking[start + 1 :], level)
    return RankRanges.of_matrix(matrix, status)
