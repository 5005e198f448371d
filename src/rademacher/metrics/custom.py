"""The user's own function of (y, predictions). Leaving out some rows at a time shows how much it varies."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.evidence.measured import Measured
from rademacher.machine.progress import Progress
from rademacher.metrics.base import Metric, Predictions
from rademacher.metrics.jackknife import MOST_PARTS, all_or_ends, jackknifed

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
    labels, options = all_or_ends(np.unique(truth)), all_or_ends(np.unique(guesses))
    return [
        [_called(function, np.append(truth, label), np.append(guesses, guess)) for guess in options]
        for label in labels
    ]


def _measure(function: Function, sample: Predictions) -> Measured:
    truth, (n, width) = sample.truth, sample.guesses.shape
    units = np.arange(n) if sample.groups is None else sample.groups
    parts = (np.random.default_rng(sample.seed).permutation(units.max() + 1) % MOST_PARTS)[units]
    n_parts = parts.max() + 1
    values, without, lows, highs = np.empty(width), np.zeros((n_parts, width)), [], []
    with Progress("Candidates", width) as progress:
        for k, guesses in enumerate(sample.guesses.T):
            values[k] = _called(function, truth, guesses)
            for part in range(n_parts) if n_parts > 1 else ():
                without[part, k] = _called(function, truth[parts != part], guesses[parts != part])
            extremes = np.array(_extremes(function, truth, guesses))
            lows.append(extremes.min(axis=1))
            highs.append(extremes.max(axis=1))
            progress.advance()
    return jackknifed(values, without, np.transpose(lows), np.transpose(highs))
