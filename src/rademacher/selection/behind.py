"""How far each candidate can be behind the best of those ranked. docs/proofs/gates.md has the proof."""

from functools import partial
from math import log, sqrt

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.gaffke import gaffke_moment_rejects
from rademacher.bounds.search import bisected
from rademacher.bounds.three_valued import rejects_mean
from rademacher.evidence.base import Budget, Evidence
from rademacher.evidence.bounded import BoundedProofs

# The size of the table alone decides whether the pairs are bounded.
_MOST_PAIRED, _MOST_PRODUCTS = 300, 10**9
_MOST_ONE_BY_ONE = 8

Pairs = tuple[Integers, Integers]


def behind_at_most(evidence: Evidence, budget: Budget, limits: tuple[Floats, Floats] | None) -> Floats | None:
    """As merits. `limits` hold for all candidates at once, and serve where pairs would take too long."""
    width, proofs, noise = evidence.width, evidence.proofs, evidence.noise
    # If the list may have been picked by score, its best is not known beforehand, and every pair must hold.
    level = budget.per_pair if budget.n_tried > width else budget.per_rival
    if width == 1:
        return np.zeros(1)
    if limits is None:
        return None
    everyone = np.arange(width)
    if isinstance(proofs, BoundedProofs) and width <= _MOST_PAIRED and proofs.n * width**2 <= _MOST_PRODUCTS:
        return _by_pairs(proofs, level)
    if proofs is None and noise is not None and width <= _MOST_ONE_BY_ONE:
        floors = [
            min(noise.gain_floor(np.array([k]), j, level) for j in range(width) if j != k) for k in everyone
        ]
        return np.maximum(-np.array(floors), 0)
    second, first = np.argsort(limits[1])[-2:]
    return np.maximum(limits[1][np.where(everyone == first, second, first)] - limits[0], 0)


def _by_pairs(proofs: BoundedProofs, level: float) -> Floats:
    """Half of 1 plus a lead lies in [0, 1]. Only a candidate's least floor has to be found."""
    residuals, n = proofs.residuals, proofs.n
    everyone = np.arange(residuals.width)
    means = (1 + residuals.leads(everyone, everyone)) / 2
    variances = residuals.spreads.between(everyone, everyone).units / (4 * n)
    differing, surplus = n * (4 * variances + (2 * means - 1) ** 2), n * (2 * means - 1)
    wins, losses = np.rint((differing + surplus) / 2), np.rint((differing - surplus) / 2)

    def rejects(pairs: Pairs, mean: Floats) -> Booleans:
        mean = np.maximum(mean, 1e-100)
        if residuals.are_binary:
            return rejects_mean(wins[pairs], losses[pairs], n, mean, level)
        return gaffke_moment_rejects(means[pairs], variances[pairs], n, mean, level)

    def solved(pairs: Pairs) -> Floats:
        # Further down than this, Gaffke's bound never lies, as it is at least as tight as Hoeffding's.
        lowest = np.maximum(means[pairs] - sqrt(-log(level) / (2 * n)), 0)
        return np.asarray(bisected(partial(rejects, pairs), lowest, means[pairs], 10)[0])

    is_open = everyone[:, None] != everyone
    likeliest = everyone, np.where(is_open, means - 3 * np.sqrt(variances / n), np.inf).argmin(axis=1)
    floors, is_open[likeliest] = solved(likeliest), False
    is_open &= ~gaffke_moment_rejects(means, variances, n, np.maximum(floors, 1e-100)[:, None], level)
    rows, rivals = np.nonzero(is_open)
    if (is_lower := ~rejects((rows, rivals), floors[rows])).any():
        np.minimum.at(floors, rows[is_lower], solved((rows[is_lower], rivals[is_lower])))
    return np.maximum(1 - 2 * floors, 0)
