"""The forms in which a user says what the true means of a class are."""

from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.data.features import Features
from rademacher.errors import InputError


def mean_vector(known: Any, count: int, owner: str) -> Floats:
    """One true mean for each function or feature; a single number stands for all."""
    try:
        vector = np.broadcast_to(np.asarray(known, np.float64), count)
    except (TypeError, ValueError):
        vector = np.array([np.nan])
    if not np.isfinite(vector).all():
        raise InputError(f"means must be one number for each {owner} ({count:,} in all), or one for all.")
    return vector


def probabilities(known: Any, points: Floats, count: int, meaning: str) -> Floats:
    """Call the user's function on `points`, and check that it gives `count` probabilities."""
    if not callable(known):
        raise InputError(f"For this class, means must be a function: {meaning}.")
    values = np.asarray(known(points), np.float64)
    if values.size != count or not np.all((values >= 0) & (values <= 1)):
        raise InputError(f"means must return {count:,} numbers from 0 to 1 here: {meaning}.")
    return values


def distribution_gaps(features: Features, known: Any) -> Floats:
    """Each feature's empirical less its true distribution function, just before and at each value in turn.

    The first and last rows are the zeros at −∞ and +∞.
    """
    meaning = "the distribution function of each feature at each cell of an (n, d) array"
    values = np.sort(features.values, axis=0)
    below = np.arange(features.n)[:, None]
    repeated = np.diff(values, axis=0, prepend=-np.inf) == 0
    at_most = below + 1
    if tied := repeated.any():
        at_most = np.column_stack([column.searchsorted(column, "right") for column in values.T])
    gaps = np.zeros((2 * features.n + 2, features.d))
    for first, counts, points in ((1, below, np.nextafter(values, -np.inf)), (2, at_most, values)):
        true = probabilities(known, points, values.size, meaning).reshape(values.shape)
        np.subtract(counts / features.n, true, out=gaps[first:-1:2])
    if tied:  # equal values repeat their pair of rows, which would look like a fall between them
        gaps[1:-1:2][repeated] = gaps[2:-1:2][repeated]
    return gaps
