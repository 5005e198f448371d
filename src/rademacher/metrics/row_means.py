"""Metrics that are means over rows, to which everything built for tables of scores applies."""

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats
from rademacher.errors import InputError
from rademacher.evidence.unbounded import LEAST_CHANCE
from rademacher.metrics.base import Metric
from rademacher.wording import counted


def log_losses(chances: Array) -> Floats:
    """From the chance that was given to the true label."""
    return np.asarray(-np.log(np.clip(chances, LEAST_CHANCE, 1 - LEAST_CHANCE)))


def _relative_errors(truth: Array, guesses: Array) -> Floats:
    if n_zeros := np.count_nonzero(truth == 0):
        raise InputError(
            f"MAPE divides by the true value, which is 0 on {counted(int(n_zeros), 'row')}. Use --metric smape or mae."
        )
    return np.asarray(np.abs(guesses - truth) / np.abs(truth))


def _symmetric_errors(truth: Array, guesses: Array) -> Floats:
    sizes = np.abs(truth) + np.abs(guesses)
    return np.asarray(2 * np.abs(guesses - truth) / np.where(sizes > 0, sizes, 1))


def _entropy(truth: Array) -> float:
    return float(special.entr(truth.mean()) + special.entr(1 - truth.mean()))


def _hits(name: str, title: str) -> Metric:
    return Metric(
        name=name,
        title=title,
        takes="labels",
        limits=(0, 1),
        by_row=np.equal,
        trivial=lambda truth: float(np.bincount(truth).max() / len(truth)),
    )


METRICS = [
    _hits("accuracy", "accuracy"),
    _hits("f1_micro", "micro F1"),
    Metric(
        name="brier",
        title="Brier score",
        takes="probabilities",
        lower_is_better=True,
        limits=(0, 1),
        by_row=lambda truth, chances: (chances - truth) ** 2,
        trivial=np.var,
    ),
    Metric(
        name="log_loss",
        title="log loss",
        takes="probabilities",
        lower_is_better=True,
        by_row=lambda truth, chances: log_losses(np.where(truth, chances, 1 - chances)),
        trivial=_entropy,
    ),
    Metric(
        name="mae",
        title="MAE",
        takes="numbers",
        lower_is_better=True,
        by_row=lambda truth, guesses: np.abs(guesses - truth),
        trivial=lambda truth: float(np.abs(truth - np.median(truth)).mean()),
    ),
    Metric(
        name="mse",
        title="MSE",
        takes="numbers",
        lower_is_better=True,
        by_row=lambda truth, guesses: (guesses - truth) ** 2,
        trivial=np.var,
    ),
]
PERCENTAGE_ERRORS = [
    Metric(name="mape", title="MAPE", takes="numbers", lower_is_better=True, by_row=_relative_errors),
    Metric(
        name="smape",
        title="sMAPE",
        takes="numbers",
        lower_is_better=True,
        limits=(0, 2),
        by_row=_symmetric_errors,
    ),
]
