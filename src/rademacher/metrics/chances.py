"""Metrics of a probability for every label. A guess is then the number of a row in one matrix of them."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats
from rademacher.errors import InputError
from rademacher.metrics.auc import against_the_rest
from rademacher.metrics.base import Metric
from rademacher.metrics.row_means import log_losses

_TOP = re.compile(r"top_?([1-9]\d{0,8})(?:_accuracy)?")
AUC = Metric(
    name="auc_ovr", title="one-against-rest AUC", takes="chances", limits=(0, 1), trivial=lambda _: 0.5
)


def top_k(name: str) -> Metric | None:
    if not (found := _TOP.fullmatch(name)):
        return None
    return Metric(
        name=f"top_{found[1]}_accuracy", title=f"top-{found[1]} accuracy", takes="chances", limits=(0, 1)
    )


def on_chances(metric: Metric, chances: Floats) -> Metric:
    """The metric on rows of `chances`, whose columns the truth numbers. A user's function keeps its own truth."""
    n_labels = chances.shape[1]
    changed = partial(replace, metric, takes="chances")
    if (measure := metric.measure) and metric.takes == "anything":
        return replace(
            metric, measure=lambda sample: measure(replace(sample, guesses=chances[sample.guesses]))
        )
    if metric.name in ("auc", AUC.name):
        return replace(AUC, measure=partial(against_the_rest, chances))
    if metric.name == "log_loss":
        return changed(
            by_row=lambda truth, rows: log_losses(chances[rows, truth]),
            trivial=lambda truth: float(special.entr(_shares(truth)).sum()),
        )
    if metric.name == "brier":
        squares = np.einsum("ij,ij->i", chances, chances)
        return changed(
            limits=(0, 2),
            by_row=lambda truth, rows: np.clip(squares[rows] + 1 - 2 * chances[rows, truth], 0, 2),
            trivial=lambda truth: float(1 - _shares(truth) @ _shares(truth)),
        )
    if not (found := _TOP.fullmatch(metric.name)):
        raise InputError(
            f"The predictions are the probabilities of {n_labels:,} labels, and {metric.title} cannot judge those. "
            "Choose --metric log_loss, brier, auc or accuracy (metric=)."
        )
    if (k := int(found[1])) >= n_labels:
        raise InputError(f"With {n_labels:,} labels, {metric.title} is always 1. Choose a smaller number.")
    return changed(
        by_row=lambda truth, rows: np.column_stack([_place(chances[own], truth) < k for own in rows.T]),
        trivial=lambda truth: float(np.sort(_shares(truth))[-k:].sum()),
    )


def _shares(truth: Array) -> Floats:
    return np.bincount(truth) / len(truth)


def _place(chances: Floats, truth: Array) -> Array:
    """How many labels come before the true one. A tie goes to the later label, as in scikit-learn."""
    own = np.take_along_axis(chances, truth, axis=1)
    return np.asarray(
        np.where(np.arange(chances.shape[1]) > truth, chances >= own, chances > own).sum(axis=1)
    )
