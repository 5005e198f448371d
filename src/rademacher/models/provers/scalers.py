"""The traces that a scaler leaves when it is fitted to the very rows that it transforms."""

import math
from dataclasses import replace

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.models.provers.sample import ScoredRows, dense

_SINGLE_PRECISION, _DOUBLE_PRECISION = 1e-6, 1e-11
_MOST_INSPECTED = 64  # columns


def was_scaled_on_these_rows(sample: ScoredRows) -> bool:
    if sample.as_given is not None:
        sample = replace(sample, X=sample.as_given)
    means = np.asarray(np.ones(sample.n) @ sample.X).ravel() / sample.n
    squares = sample.column_squares / sample.n
    variances = squares - means**2
    varying = variances > _DOUBLE_PRECISION * squares
    may_be_within_0_1 = varying & (squares < means)  # which leaves out columns of only 0 and 1
    return _has_unit_variance(sample, variances) or _spans_0_to_1(sample, np.flatnonzero(may_be_within_0_1))


def _has_unit_variance(sample: ScoredRows, variances: Floats) -> bool:
    gaps = np.minimum(abs(variances - 1), abs(variances - 1 + 1 / sample.n))
    hits = np.flatnonzero(gaps < _SINGLE_PRECISION)
    if 2 * len(hits) < np.count_nonzero(gaps < min(0.1, 10 / math.sqrt(sample.n))):
        # Among many columns whose true variance is 1, a few come that close by chance.
        hits = np.flatnonzero(gaps < _DOUBLE_PRECISION)
    return bool((_inspected(sample, hits) % 1).any())  # a balanced column of ±1 needs no scaler


def _spans_0_to_1(sample: ScoredRows, columns: Integers) -> bool:
    """Pixels divided by 255 span [0, 1] too, but many rows lie at an end, or some columns fall short."""
    values = _inspected(sample, columns)
    at_0 = np.count_nonzero(abs(values) < _DOUBLE_PRECISION, axis=0)
    at_1 = np.count_nonzero(abs(values - 1) < _SINGLE_PRECISION, axis=0)
    within = (values.min(axis=0) > -_DOUBLE_PRECISION) & (values.max(axis=0) < 1 + _SINGLE_PRECISION)
    spanning = within & (at_0 > 0) & (at_1 > 0)
    lone_ends = (at_0 == 1).astype(int) + (at_1 == 1)
    return bool((spanning & (lone_ends >= (1 if spanning[within].all() else 2))).any())


def _inspected(sample: ScoredRows, columns: Integers) -> Floats:
    """Some of these columns, spread evenly over them."""
    return dense(sample.X[:, columns[:: 1 + len(columns) // (_MOST_INSPECTED + 1)]])
