"""Metrics that are means over rows, to which everything built for tables of scores applies."""

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats
from rademacher.metrics.base import Metric

_LEAST_CHANCE = 2.0**-52  # as scikit-learn clips it


def _log_losses(truth: Array, chances: Array) -> Floats:
    return -np.log(np.clip(np.where(truth, chances, 1 - chances), _LEAST_CHANCE, 1 - _LEAST_CHANCE))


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
        by_row=_log_losses,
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
