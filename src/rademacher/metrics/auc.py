"""The area under the ROC curve: how often a positive is ranked above a negative, with ½ for a tie."""

from dataclasses import replace
from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.bounds.method import Method
from rademacher.evidence.dealt import FEW_DEALS, DealtProofs
from rademacher.evidence.measured import Measured
from rademacher.metrics.base import Metric, Predictions, share_of_a_row
from rademacher.metrics.columns import Worked, by_column, ranks, weight_below

_METHOD = Method("Gaffke's bound on dealt pairs", "metrics.md#auc")
_MOST_DEALS, _ROWS_DEALT = 101, 2_000_000


def _worked(sample: Predictions, scores: Array) -> Worked:
    truth, rank, added = sample.truth, ranks(scores), sample.unseen_weight
    positives, negatives = (np.bincount(rank, sample.weighted(rows)) for rows in (truth, ~truth))
    sizes = positives.sum(), negatives.sum()
    beaten, beating = weight_below(negatives) / sizes[1], 1 - weight_below(positives) / sizes[0]
    value = float(positives @ weight_below(negatives) / (sizes[0] * sizes[1]))
    slopes = np.where(truth, ((beaten - value) / sizes[0])[rank], ((beating - value) / sizes[1])[rank])
    return Worked(
        value, slopes, *([(value * size + end) / (size + added) for size in sizes] for end in (0, added))
    )


def _dealt(sample: Predictions, values: Floats) -> DealtProofs:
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
    classes = [
        rows[np.argsort(np.asarray(keys)[rows], kind="stable")]
        for rows in map(np.flatnonzero, (truth, ~truth))
    ]
    n_hands, n_pairs = sorted(map(len, classes))
    n_deals = min(_MOST_DEALS, max(FEW_DEALS, _ROWS_DEALT // len(truth) | 1))
    hands = np.arange(n_pairs) % n_hands
    positives, negatives = (
        np.array([np.resize(rng.permutation(rows), n_pairs) for _ in range(n_deals)]) for rows in classes
    )
    sizes = 2 * np.bincount(hands)

    def shares(k: int, count: int) -> Floats:
        scores = np.ascontiguousarray(guesses[:, k])
        first, second = scores[positives[:count]], scores[negatives[:count]]
        halves = np.zeros((count, -(-n_pairs // n_hands) * n_hands), np.int8)
        halves[:, :n_pairs] = (first > second).view(np.int8) + (first >= second)
        return halves.reshape(count, -1, n_hands).sum(axis=1, dtype=np.int32) / sizes

    return DealtProofs(shares, n_deals, values, _METHOD)


def _measure(sample: Predictions) -> Measured:
    found = by_column(partial(_worked, sample), sample)
    return replace(found, proofs=lambda _: _dealt(sample, found.effects.means))


def against_the_rest(chances: Floats, sample: Predictions) -> Measured:
    """The mean, over the labels that occur, of each one's AUC. The guesses are rows of `chances`."""
    labels = np.unique(sample.truth)

    def work(rows: Array) -> Worked:
        slopes, figures = np.zeros(len(rows)), []
        for label in labels:
            own = _worked(replace(sample, truth=sample.truth == label), chances[rows, label])
            slopes += own.slopes / len(labels)
            figures.append((own.value, *own.worse, *own.better))
        values, *ends = np.transpose(figures)
        steps = (np.reshape(ends, (2, 2, -1)) - values) * (share_of_a_row(len(labels)) / len(labels))
        # A row is a positive of its own label, and a negative of every other.
        worse, better = (values.mean() + positive + negative.sum() - negative for positive, negative in steps)
        return Worked(float(values.mean()), slopes, list(worse), list(better))

    return replace(by_column(work, sample), about=f"with these {len(labels):,} labels")


METRICS = [
    Metric(name="auc", title="AUC", takes="rankings", limits=(0, 1), measure=_measure, trivial=lambda _: 0.5)
]
