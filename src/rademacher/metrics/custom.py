"""The user's own function of (y, predictions). Leaving out some rows at a time shows how much it varies."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.evidence.measured import Measured
from rademacher.machine.progress import Progress
from rademacher.metrics.base import Metric, Predictions
from rademacher.metrics.jackknife import MOST_PARTS, all_or_ends, jackknifed

Function = Callable[..., Any]
_CANDIDATES_SHUFFLED, _SHUFFLES = 3, 60


def from_function(function: Function) -> Metric:
    name = getattr(getattr(function, "func", function), "__name__", "metric").strip("<>")
    title = "metric" if name == "lambda" else name
    return Metric(
        name=name,
        title=title,
        takes="anything",
        lower_is_better=None,
        measure=partial(_measure, function),
        acts_as_loss=partial(_acts_as_loss, function),
    )


def _acts_as_loss(function: Function, truth: Array, guesses: Array) -> bool:
    """Whether one of the first candidates scores below every shuffle of its own predictions."""
    sample, rows, rng = Predictions(truth, guesses), np.arange(len(truth)), np.random.default_rng(0)
    for k in range(min(guesses.shape[1], _CANDIDATES_SHUFFLED) if len(rows) else 0):
        with suppress(InputError):  # a function that fails is reported when it is measured
            own = _called(function, sample, k, rows)
            if all(own < _called(function, sample, k, rows, rng.permutation(rows)) for _ in range(_SHUFFLES)):
                return True
    return False


def _called(
    function: Function, sample: Predictions, k: int, rows: Array, of_guesses: Array | None = None
) -> float:
    """On some rows of candidate k, whose predictions may come from other rows."""
    truth, guesses = sample.truth[rows], sample.guesses[rows if of_guesses is None else of_guesses, k]
    weights = {} if sample.weights is None else {"sample_weight": sample.weights[rows]}
    try:
        found = function(truth, guesses, **weights)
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


def _unlike_rows(values: Array) -> Array:
    """A row for each of a few values, or for the two ends of many. Text goes by length."""
    if values.ndim > 1:  # the surest prediction of each label
        return all_or_ends(values.argmax(axis=0))
    if values.dtype.kind != "O":
        return all_or_ends(np.unique(values, return_index=True)[1])
    row_of = {repr(value): row for row, value in enumerate(values)}
    return all_or_ends(
        np.array([row_of[text] for text in sorted(row_of, key=lambda text: (len(text), text))])
    )


def _extremes(function: Function, sample: Predictions, k: int) -> list[list[float]]:
    """The value with one more row: for each label, or each end of the truth, with each end of the predictions."""
    rows, options = np.arange(len(sample.truth)), _unlike_rows(sample.guesses[:, k])
    return [
        [_called(function, sample, k, np.r_[rows, row], np.r_[rows, other]) for other in (row, *options)]
        for row in _unlike_rows(sample.truth)
    ]


def _measure(function: Function, sample: Predictions) -> Measured:
    n, width = sample.guesses.shape[:2]
    rows = np.arange(n)
    units = rows if sample.groups is None else sample.groups
    parts = (np.random.default_rng(sample.seed).permutation(units.max() + 1) % MOST_PARTS)[units]
    n_parts = parts.max() + 1
    values, without, lows, highs = np.empty(width), np.zeros((n_parts, width)), [], []
    with Progress("Candidates", width) as progress:
        for k in range(width):
            values[k] = _called(function, sample, k, rows)
            for part in range(n_parts) if n_parts > 1 else ():
                without[part, k] = _called(function, sample, k, rows[parts != part])
            extremes = np.array(_extremes(function, sample, k))
            lows.append(extremes.min(axis=1))
            highs.append(extremes.max(axis=1))
            progress.advance()
    return jackknifed(values, without, np.transpose(lows), np.transpose(highs))
