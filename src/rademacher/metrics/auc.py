"""The area under the ROC curve: how often a positive is ranked above a negative, with ½ for a tie."""

from dataclasses import replace
from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.bounds.method import Method
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.stand_in import StandInProofs
from rademacher.metrics.base import Metric, Predictions
from rademacher.metrics.columns import Worked, by_column, ranks, weight_below

_METHOD = Method("Gaffke's bound on dealt pairs", "metrics.md#auc")
_SECOND_CHANCE = 1.4  # the calibrated bound is never below the proved one, which a lucky deal can raise
_BY_SEED = "The proof pairs the rows at random, so it varies with the seed and the columns. Take it once."


def _worked(truth: Array, scores: Array) -> Worked:
    rank = ranks(scores)
    positives, negatives = (np.bincount(rank[rows], minlength=rank.max() + 1) for rows in (truth, ~truth))
    sizes = positives.sum(), negatives.sum()
    beaten, beating = weight_below(negatives) / sizes[1], 1 - weight_below(positives) / sizes[0]
    value = float(positives @ weight_below(negatives) / (sizes[0] * sizes[1]))
    slopes = np.where(truth, ((beaten - value) / sizes[0])[rank], ((beating - value) / sizes[1])[rank])
    return Worked(value, slopes, *([(value * size + end) / (size + 1) for size in sizes] for end in (0, 1)))


def _dealt(sample: Predictions, values: Floats) -> Floats:
    """Deal the larger class out among the smaller. Each hand gives the share of its pairs that are ranked rightly."""
    truth, guesses = sample.truth, sample.guesses
    # A fixed order before the shuffle keeps the order of rows and columns from mattering.
    keys = sum(
        np.sin(1 + 1e3 * value) * guesses[:, k]
        for k, value in sorted(enumerate(values), key=lambda each: each[1])
    )
    # One seed alone would deal the same ranks to every sample, and some deals flatter more often than others.
    bits = sum((column + np.float64(np.pi)).view(np.uint64) for column in guesses.T)
    rng = np.random.default_rng([sample.seed, *(int(np.sum(bits, where=rows)) for rows in (truth, ~truth))])
    positives, negatives = (
        rng.permutation(rows[np.argsort(np.asarray(keys)[rows], kind="stable")])
        for rows in map(np.flatnonzero, (truth, ~truth))
    )
    n_hands, places = min(len(positives), len(negatives)), np.arange(max(len(positives), len(negatives)))
    hands = places % n_hands
    positives = np.resize(positives, len(places))
    negatives = np.resize(negatives, len(places))
    shares = np.empty((n_hands, len(values)), order="F")
    for k, scores in enumerate(guesses.T):
        first, second = scores[positives], scores[negatives]
        shares[:, k] = np.bincount(hands, (first > second) + (first == second) / 2)
    return shares / np.bincount(hands)[:, None]


def _measure(sample: Predictions) -> Measured:
    found = by_column(partial(_worked, sample.truth), sample)

    def proofs(_: object) -> StandInProofs:
        shares = _dealt(sample, found.effects.means)
        means = shares.mean(axis=0)
        return StandInProofs.on_rows(table_of_effects(means, shares - means), found.effects.means, _METHOD)

    return replace(found, proofs=proofs, premises=(_BY_SEED,), divisor=_SECOND_CHANCE)


METRICS = [
    Metric(name="auc", title="AUC", takes="rankings", limits=(0, 1), measure=_measure, trivial=lambda _: 0.5)
]
