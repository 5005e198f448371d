"""The thresholds whose precision is proved to reach a target: fixed-sequence tests from several starts.

A walk begins just above the score of a fixed rank and lowers the threshold while an exact binomial test
passes. If it reaches the next start, it hands on its share of the failure probability. The proof, which
pays for starts that are scores of the sample, is in docs/proofs/threshold.md.
"""

from math import ceil, log
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from rademacher.arrays import Array, Floats, Integers
from rademacher.bounds.binomial import binomial_at_least

_START_RATIO = 2.0
_BLOCKS = 64


class SortedScores(Protocol):
    descending: Floats

    def counts(self, thresholds: ArrayLike) -> tuple[Array, Array]:
        """True and false positives among the scores at or above each threshold."""

    def above(self, scores: ArrayLike) -> Floats:
        """The next possible score after each."""


def starts(n: int, target: float, delta: float) -> tuple[Integers, Floats]:
    """The ranks at which walks begin, and the failure probability of each. No data go into them."""
    first = ceil(log(delta / 4) / log(target))  # about the fewest examples that could prove the target
    steps = ceil(log(max(n / first, 1)) / log(_START_RATIO))
    ranks = np.unique(np.minimum(np.ceil(first * _START_RATIO ** np.arange(steps + 1)), n - 1))
    weights = 1 / (np.arange(len(ranks)) + 2.0) ** 2
    return ranks.astype(np.int64), weights / weights.sum() * delta / (1 + delta)


def proved_spans(ranked: SortedScores, target: float, delta: float) -> list[tuple[float, float]]:
    """Spans (low, high) of thresholds, highest first. With probability 1 − δ all reach the target."""
    scores = ranked.descending
    ranks, shares = starts(len(scores), target, delta)
    tops, merged = np.unique(-ranked.above(scores[ranks]), return_inverse=True)
    hits, misses = ranked.counts(-tops)
    p_values = binomial_at_least(hits, hits + misses, target)
    edges = [*(hits + misses).tolist(), len(scores)]
    spans: list[tuple[float, float]] = []
    level = 0.0
    for index, share in enumerate(np.bincount(merged, shares)):
        carried, level = level > 0, level + share
        if p_values[index] > level:
            level = 0.0
            continue
        high = spans.pop()[1] if carried else float(-tops[index])
        failure = _first_failure(ranked, edges[index], edges[index + 1], target, level)
        if failure is None:
            spans.append((float(scores[edges[index + 1] - 1]), high))
        else:
            spans.append((float(ranked.above(scores[failure])), high))
            level = 0.0
    return spans


def _first_failure(ranked: SortedScores, first: int, stop: int, target: float, level: float) -> int | None:
    """The first rank in a range whose score fails as a threshold.

    A block of ranks passes whole if the true positives at its top pass with the false ones at its bottom.
    """
    step = -(-(stop - first) // _BLOCKS)
    tops = np.arange(first, stop, step)
    ends = np.minimum(tops + step, stop)
    hits, misses = ranked.counts(ranked.descending[np.array([tops, ends - 1])])
    for block in np.flatnonzero(binomial_at_least(hits[0], hits[0] + misses[1], target) > level):
        if hits[0, block] == hits[1, block] and misses[0, block] == misses[1, block]:
            return int(tops[block])
        if (failure := _first_failure(ranked, tops[block], ends[block], target, level)) is not None:
            return failure
    return None
