"""The user's own function of (y, predictions). Leaving out some rows at a time shows how much it varies."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.machine.progress import Progress
from rademacher.metrics.base import Metric, Predictions

_MOST_PARTS = 100
_MOST_LABELS = 10

Function = Callable[[Any, Any], Any]


def from_function(function: Function) -> Metric:
    name = getattr(getattr(function, "func", function), "__name__", "metric").strip("<>")
    title = "metric" if name == "lambda" else name
    return Metric(
        name=name, title=title, takes="anything", lower_is_better=None, measure=partial(_measure, function)
    )


def _called(function: Function, truth: Array, guesses: Array) -> float:
    try:
        found = function(truth, guesses)
        value = float(found.statistic if hasattr(found, "statistic") else found)
    except Exception as error:
        raise InputError(
            f"The metric must give one number for (y, predictions), and on {len(truth):,} rows it failed: {error}"
        ) from error
    if not np.isfinite(value):
        raise InputError(
            f"The metric is {value} on {len(truth):,} of the rows. It must be finite on most subsets."
        )
    return value


def _extremes(function: Function, truth: Array, guesses: Array) -> list[list[float]]:
    """The value with one more row: for each label, or each end of the truth, with each end of the predictions."""
    labels, options = np.unique(truth), np.unique(guesses)
    labels, options = (each if len(each) <= _MOST_LABELS else each[[0, -1]] for each in (labels, options))
    return [
        [_called(function, np.append(truth, label), np.append(guesses, guess)) for guess in options]
        for label in labels
    ]


def _measure(function: Function, sample: Predictions) -> Measured:
    truth, (n, width) = sample.truth, sample.guesses.shape
    units = np.arange(n) if sample.groups is None else sample.groups
    parts = (np.random.default_rng(sample.seed).permutation(units.max() + 1) % _MOST_PARTS)[units]
    sizes = np.bincount(parts)
    values, effects, lows, highs = np.empty(width), np.zeros((len(sizes), width)), [], []
    with Progress("Candidates", width) as progress:
        for k, guesses in enumerate(sample.guesses.T):
            values[k] = _called(function, truth, guesses)
            for part in range(len(sizes)) if len(sizes) > 1 else ():
                without = _called(function, truth[parts != part], guesses[parts != part])
                effects[part, k] = (values[k] - without) * (len(sizes) - 1)
            extremes = np.array(_extremes(function, truth, guesses))
            lows.append(extremes.min(axis=1))
            highs.append(extremes.max(axis=1))
            progress.advance()
    table = table_of_effects(values, effects - effects.mean(axis=0))
    return Measured(table, np.transpose(lows), np.transpose(highs), is_pooled=True)
