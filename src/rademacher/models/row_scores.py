"""scikit-learn's means as one score a row, for any number of classes or outputs. Higher is better."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats
from rademacher.metrics import METRICS
from rademacher.models.responses import class_scores, predicted_labels, predictions


def correct(model: Any, X: Any, y: Any) -> Array:
    truth, predicted = predicted_labels(model, X, y)
    return np.asarray((truth == predicted).all(axis=1))


def overlap(kind: str, model: Any, X: Any, y: Any) -> Array:
    """Of each row's true and predicted sets of labels."""
    truth, predicted = (part != 0 for part in predicted_labels(model, X, y))
    both, true, guessed = (part.sum(axis=1) for part in (truth & predicted, truth, predicted))
    wholes = {
        "precision": guessed,
        "recall": true,
        "f1": (true + guessed) / 2,
        "jaccard": true + guessed - both,
    }
    return both / np.maximum(wholes[kind], 1)


def _is_true_class(model: Any, y: Any) -> Array:
    """A row for each example and a column for each class that the model knows."""
    return np.asarray(y).reshape(-1, 1) == np.asarray(model.classes_)


def log_likelihood(model: Any, X: Any, y: Any) -> Array:
    probabilities = np.asarray(model.predict_proba(X))
    least = np.finfo(probabilities.dtype).eps
    return np.log(np.clip((probabilities * _is_true_class(model, y)).sum(axis=1), least, 1 - least))


def negative_brier(weight: float, model: Any, X: Any, y: Any) -> Array:
    probabilities, is_true = model.predict_proba(X), _is_true_class(model, y)
    squares = ((probabilities - is_true) ** 2).sum(axis=1) + ~is_true.any(axis=1)
    return -weight * np.minimum(squares, 2)  # float32 probabilities may add up to a little over 1


def among_top(k: int, model: Any, X: Any, y: Any) -> Array:
    is_true = _is_true_class(model, y)
    if is_true.shape[1] > k:
        top = np.argsort(class_scores(model, X), axis=1, kind="stable")[:, -k:]
        is_true = np.take_along_axis(is_true, top, axis=1)
    return np.asarray(is_true.any(axis=1))


def negative_hinge(model: Any, X: Any, y: Any) -> Array:
    scores, is_true = class_scores(model, X), _is_true_class(model, y)
    margins = np.where(is_true, scores, -np.inf).max(axis=1)
    if is_true.shape[1] > 2:
        margins = margins - np.where(is_true, -np.inf, scores).max(axis=1)
    return -np.maximum(1 - margins, 0)


def negative_loss(name: str, model: Any, X: Any, y: Any) -> Array:
    truth, predicted = (part.astype(np.float64) for part in predictions(model, X, y))
    with np.errstate(all="ignore"):  # a value outside the loss's domain is reported as not finite
        return -LOSSES[name](truth, predicted).mean(axis=1)


def _positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)


LOSSES: dict[str, Callable[[Floats, Floats], Floats] | Any] = {
    "neg_mean_squared_error": METRICS["mse"].by_row,
    "neg_mean_absolute_error": METRICS["mae"].by_row,
    "neg_mean_squared_log_error": lambda y, p: (np.log1p(y) - np.log1p(p)) ** 2,
    "neg_mean_absolute_percentage_error": lambda y, p: np.abs(y - p) / np.maximum(np.abs(y), 2.0**-52),
    "neg_mean_poisson_deviance": lambda y, p: 2 * (special.xlogy(y, y / _positive(p)) - y + _positive(p)),
    "neg_mean_gamma_deviance": lambda y, p: 2 * (np.log(_positive(p) / y) + y / p - 1),
}
