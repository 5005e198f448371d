"""The mean, over the positives, of the precision at each one's own score."""

from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.metrics.base import Metric
from rademacher.metrics.columns import Worked, by_column, ranks


def _value(positives: Array, rows: Floats) -> float:
    """From the counts at each score, highest first."""
    return float(positives @ (np.cumsum(positives) / np.cumsum(rows)) / positives.sum())


def _worked(truth: Array, scores: Array) -> Worked:
    rank = ranks(scores)
    rank = rank.max() - rank
    positives, rows = np.bincount(rank, truth), np.bincount(rank).astype(float)
    value, flagged = _value(positives, rows), np.cumsum(rows)
    precisions = np.cumsum(positives) / flagged
    # A row counts in the precision at its own score and at every lower one.
    of_any, of_a_hit = (np.cumsum((positives * part / flagged)[::-1])[::-1] for part in (-precisions, 1))
    slopes = (of_any[rank] + truth * (of_a_hit + precisions - value)[rank]) / positives.sum()
    worse, better = (
        [_value(np.r_[top, positives], np.r_[1, rows]), _value(np.r_[positives, 1 - top], np.r_[rows, 1])]
        for top in (0, 1)
    )
    return Worked(value, slopes, worse, better)


METRICS = [
    Metric(
        name="average_precision",
        title="average precision",
        takes="rankings",
        limits=(0, 1),
        measure=lambda sample: by_column(partial(_worked, sample.truth), sample),
        trivial=np.mean,
    )
]
