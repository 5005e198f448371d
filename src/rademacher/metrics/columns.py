"""Metrics that are worked out one candidate at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.machine.threads import map_in_order
from rademacher.metrics.base import Predictions

_ROWS_WORTH_A_THREAD = 5000


class Worked(NamedTuple):
    value: float
    slopes: Floats  # the derivative of the value in each row's weight
    worse: list[float]  # the value after adding each of the worst rows that there could be
    better: list[float]


def by_column(work: Callable[[Array], Worked], sample: Predictions) -> Measured:
    n, width = sample.guesses.shape
    slopes, figures = np.empty((n, width), np.float32, order="F"), []
    threads = sample.n_jobs if n >= _ROWS_WORTH_A_THREAD else 1
    for k, found in enumerate(map_in_order(lambda k: work(sample.guesses[:, k]), range(width), threads)):
        slopes[:, k] = sample.weighted(found.slopes)
        figures.append((found.value, found.worse, found.better))
    values, worse, better = (np.array(part) for part in zip(*figures, strict=True))
    slopes *= n
    return Measured(table_of_effects(values, slopes), worse.T, better.T)


def ranks(values: Array) -> Integers:
    """0 for the least, and equal values share a rank."""
    return np.unique(values, return_inverse=True)[1]


def weight_below(weights: Array) -> Floats:
    """From the weight at each rank: all the weight below it, and half of its own."""
    return np.cumsum(weights) - weights / 2
