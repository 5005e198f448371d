"""The mean, over the positives, of the precision at each one's own score."""

from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.metrics.base import Metric, Predictions
from rademacher.metrics.columns import Worked, by_column, ranks


def _value(positives: Array, rows: Floats) -> float:
    """From the counts at each score, highest first."""
    return float(positives @ (np.cumsum(positives) / np.cumsum(rows)) / positives.sum())


def _worked(sample: Predictions, scores: Array) -> Worked:
    truth, rank, added = sample.truth, ranks(scores), sample.unseen_weight
    rank = rank.max() - rank
    positives, rows = (
        np.bincount(rank, sample.weighted(truth)),
        np.bincount(rank, sample.weights).astype(float),
    )
    value, flagged = _value(positives, rows), np.cumsum(rows)
    precisions = np.cumsum(positives) / flagged
    # A row counts in the precision at its own score and at every lower one.
    of_any, of_a_hit = (np.cumsum((positives * part / flagged)[::-1])[::-1] for part in (-precisions, 1))
    slopes = (of_any[rank] + truth * (of_a_hit + precisions - value)[rank]) / positives.sum()
    worse, better = (
        [
            _value(np.r_[top, positives], np.r_[added, rows]),
            _value(np.r_[positives, added - top], np.r_[rows, added]),
        ]
        for top in (0, added)
    )
    return Worked(value, slopes, worse, better)


METRICS = [
    Metric(
        name="average_precision",
        title="average precision",
        takes="rankings",
        limits=(0, 1),
        measure=lambda sample: by_column(partial(_worked, sample), sample),
        trivial=np.mean,
    )
]
