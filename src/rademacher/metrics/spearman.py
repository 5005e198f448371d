"""Spearman's correlation: Pearson's, of the ranks."""

from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.errors import InputError
from rademacher.evidence.measured import Measured
from rademacher.metrics.base import Metric, Predictions
from rademacher.metrics.columns import Worked, by_column, ranks, weight_below


def _centred(rank: Integers) -> Floats:
    return weight_below(np.bincount(rank) / len(rank))[rank] - 0.5


def _value(first: Integers, second: Integers) -> float:
    """A constant prediction has no correlation."""
    u, v = _centred(first), _centred(second)
    return float(u @ v / np.sqrt((u @ u) * (v @ v))) if first.any() and second.any() else 0.0


def _worked(truth: Integers, guesses: Array) -> Worked:
    own, n = ranks(guesses), len(truth)
    value, u, v = _value(truth, own), _centred(truth), _centred(own)

    def effects(first: tuple[Integers, Floats], second: tuple[Integers, Floats]) -> Floats:
        """Each row's effect on the mean product: its own, and its push on the ranks above it."""
        pushes = [
            -weight_below(np.bincount(rank, other) / n)[rank]
            for rank, other in ((first[0], second[1]), (second[0], first[1]))
        ]
        total = first[1] * second[1] + pushes[0] + pushes[1]
        return total - total.mean()

    slopes, a, b = np.zeros(n), (truth, u), (own, v)
    if own.any() and truth.any():
        slopes = effects(a, b) / np.sqrt((u @ u) * (v @ v)) - value / 2 * (
            effects(a, a) / (u @ u) + effects(b, b) / (v @ v)
        )
    lowest, highest = (lambda rank: np.r_[rank + 1, 0]), (lambda rank: np.r_[rank, rank.max() + 1])
    worse, better = ([_value(highest(truth), end(own))] for end in (lowest, highest))
    return Worked(value, slopes, worse, better)


def _measure(sample: Predictions) -> Measured:
    if sample.weights is not None:
        raise InputError(
            "Spearman's correlation takes no weights. Leave out --sample-weight (sample_weight=)."
        )
    return by_column(partial(_worked, ranks(sample.truth)), sample)


METRICS = [
    Metric(
        name="spearman",
        title="Spearman correlation",
        takes="numbers",
        limits=(-1, 1),
        measure=_measure,
        trivial=lambda _: 0.0,
    )
]
