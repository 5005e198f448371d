"""What a model learns to predict: its coin flips, and how a fit to them is measured.

On coin flips a fit scores 0 in expectation if it ignores them, and 1 if it reproduces them all.
"""

from abc import ABC, abstractmethod
from numbers import Real
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.labels import as_labels
from rademacher.errors import InputError
from rademacher.models.learners import Task
from rademacher.models.samples import finite_numbers, plain_numbers

_MOST_CLASSES_ASSUMED = 20


class ProbeLabels(ABC):
    task: Task
    values: Array  # the real labels, as the model gets them
    n_classes: int | None
    strata: Integers  # which rows are alike, so that folds and subsamples can keep the mix

    @abstractmethod
    def doubled_gap(self, complexity: float, training_error: float) -> float:
        """Twice the amount by which the model overfits coin flips, in the units of its error."""

    @abstractmethod
    def flips(self, generator: np.random.Generator) -> Array:
        """Random labels, one a row."""

    @abstractmethod
    def agreement(self, flips: Array, predictions: Any) -> float:
        """The statistic whose mean is the complexity."""

    @abstractmethod
    def losses(self, truth: Array, predictions: Any) -> Floats:
        """One a row."""

    @abstractmethod
    def subset(self, rows: Array) -> "ProbeLabels":
        """The target on some of its rows."""


class Classes(ProbeLabels):
    """Every class is equally likely in a draw, whatever its share of the real labels."""

    task = "classification"

    def __init__(self, classes: Array, codes: Integers) -> None:
        self.classes, self.strata = classes, codes
        self.values, self.n_classes = classes[codes], len(classes)
        self._chance_error = 1 - 1 / len(classes)

    def doubled_gap(self, complexity: float, training_error: float) -> float:
        return min(2 * self._chance_error * complexity, 1 - training_error)

    def flips(self, generator: np.random.Generator) -> Array:
        codes = generator.integers(len(self.classes), size=len(self.values))
        # A small draw may miss a class. XGBoost refuses a gap in the labels, so those drawn move down.
        return self.classes[(np.cumsum(np.bincount(codes) > 0) - 1)[codes]]

    def agreement(self, flips: Array, predictions: Any) -> float:
        return 1 - float(self.losses(flips, predictions).mean()) / self._chance_error

    def losses(self, truth: Array, predictions: Any) -> Floats:
        predicted = _one_a_row(predictions, len(truth))
        wrong = predicted != truth
        if unknown := set(predicted[wrong].tolist()).difference(self.classes.tolist()):
            raise InputError(
                f"It predicted {unknown.pop()!r}, which is not a class of y. Predict labels, not "
                'probabilities; or, if y is a quantity, pass task="regression".'
            )
        return wrong.astype(np.float64)

    def subset(self, rows: Array) -> "Classes":
        return Classes(self.classes, self.strata[rows])


class Numbers(ProbeLabels):
    """Coin flips of ± one standard deviation of y, so that a penalty or a tolerance keeps its meaning."""

    task = "regression"
    n_classes = None

    def __init__(self, values: Floats, centre: float, spread: float) -> None:
        self.values, self._centre, self._spread = values, centre, spread
        self.strata = np.zeros(len(values), np.int64)

    def doubled_gap(self, complexity: float, training_error: float) -> float:
        # On new flips at the same rows, the squared error is higher by twice the covariance of fit and flips.
        return 4 * self._spread**2 * complexity

    def flips(self, generator: np.random.Generator) -> Array:
        return self._centre + self._spread * (2.0 * generator.integers(2, size=len(self.values)) - 1)

    def agreement(self, flips: Array, predictions: Any) -> float:
        fitted = self._predicted(predictions, len(flips)) - self._centre
        return float(np.mean(np.sign(flips - self._centre) * fitted)) / self._spread

    def losses(self, truth: Array, predictions: Any) -> Floats:
        return (self._predicted(predictions, len(truth)) - truth) ** 2

    def subset(self, rows: Array) -> "Numbers":
        return Numbers(self.values[rows], self._centre, self._spread)

    @staticmethod
    def _predicted(predictions: Any, n: int) -> Floats:
        return finite_numbers(_one_a_row(predictions, n), "Its predictions")


def _one_a_row(predictions: Any, n: int) -> Array:
    if hasattr(predictions, "detach"):  # a PyTorch tensor
        predictions = predictions.detach().cpu()
    predicted = np.asarray(predictions)
    if predicted.shape not in ((n,), (n, 1)):
        raise InputError(
            f"It returned the shape {predicted.shape} for {n:,} rows. Return one prediction a row: "
            "for classes the label, not a score for each class."
        )
    return predicted.reshape(n)


def as_target(y: Any, n: int, task: Task | None) -> ProbeLabels:
    if task not in (None, "classification", "regression"):
        raise InputError(f'task must be "classification" or "regression"; got {task!r}.')
    classes, codes = _distinct(y, n)
    if len(classes) < 2:
        raise InputError("y has fewer than two different values, so there is nothing to learn.")
    task = task or _task_of(classes)
    if task is None:
        raise InputError(
            f"y holds the {len(classes):,} whole numbers from {classes[0]:g} to {classes[-1]:g}, which may be "
            'classes or a quantity. Pass task="classification" or task="regression" (--task).'
        )
    if task == "classification":
        return Classes(classes, codes)
    if classes.dtype == object:
        text = next((label for label in classes if not isinstance(label, Real)), classes[0])
        raise InputError(f"y holds {text!r}, and a regressor needs numbers. Use a classifier.")
    values = finite_numbers(classes[codes], "y")
    spread = float(values.std())
    # No flip falls below the least y: Poisson and gamma models refuse negative targets.
    return Numbers(values, max(float(values.mean()), float(values.min()) + spread), spread)


def _distinct(y: Any, n: int) -> tuple[Array, Integers]:
    if (numbers := plain_numbers(y, n)) is not None:
        return np.unique(numbers, return_inverse=True)
    labels = as_labels(y, n)
    numeric = all(isinstance(label, Real) for label in labels.classes)
    return np.array(labels.classes) if numeric else np.fromiter(labels.classes, object), labels.codes


def evident_task(y: Any) -> Task | None:
    return _task_of(_distinct(y, len(y))[0])


def _task_of(distinct: Array) -> Task | None:
    """None for many consecutive whole numbers, which may be either."""
    if distinct.dtype == object or len(distinct) == 2:
        return "classification"
    if distinct.dtype.kind == "f" and (distinct != np.round(distinct)).any():
        return "regression"
    if len(distinct) <= _MOST_CLASSES_ASSUMED:
        return "classification"
    return "regression" if distinct[-1] - distinct[0] >= len(distinct) else None
