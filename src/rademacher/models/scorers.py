"""scikit-learn's scorers as one score a row. Signs are scikit-learn's too: higher is better."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special
from sklearn import metrics

from rademacher.arrays import Array, Floats
from rademacher.data.options import Range
from rademacher.errors import InputError
from rademacher.models.learners import Task
from rademacher.models.samples import row_count, take

_USE_INSTEAD = (
    "Use a mean over rows, such as accuracy, neg_log_loss, neg_brier_score, neg_mean_squared_error or "
    "neg_mean_absolute_error, or a scorer that returns one number a row."
)
_WHY_NOT = {
    ("roc_auc", "average_precision"): "it ranks each row against the others",
    ("neg_root_",): "it is the root of a mean (drop root_ from its name: that ranks candidates alike)",
    ("r2", "explained_variance", "d2_"): "it divides by the spread of the rows at hand",
    ("neg_median", "neg_max"): "it is set by a single row's error",
    ("balanced_accuracy",): "it weights each row by the size of its class among the rows at hand",
    ("f1", "precision", "recall", "jaccard", "matthews"): "it is a ratio of counts",
}
_SAME_AS_ACCURACY = ("f1_micro", "precision_micro", "recall_micro", "recall_weighted")


class NotAMeanError(InputError):
    """The scorer is at fault, not a candidate."""


@dataclass(frozen=True)
class RowScorer:
    name: str
    score: Callable[[Any, Any, Any], Any]  # (model, X, y) to one score a row
    limits: Range | None = None

    def __call__(self, model: Any, X: Any, y: Any) -> Floats:
        scores = np.asarray(self.score(model, X, y), np.float64)
        if scores.shape != (row_count(X),):
            raise NotAMeanError(f"The scorer gave the shape {scores.shape} for {row_count(X):,} rows.")
        if not np.isfinite(scores).all():
            raise InputError(f"Its {self.name} is {scores[~np.isfinite(scores)][0]} on some rows.")
        return scores


def default_scoring(task: Task) -> str:
    return "accuracy" if task == "classification" else "neg_mean_squared_error"


def row_scorer(scoring: Any, y: Any, n_classes: int = 0) -> RowScorer:
    """`scoring` is a scorer's name, what `make_scorer` returns, or a function of (model, X, y).

    `n_classes` is needed only where `y` may lack some of the classes.
    """
    name = scoring if isinstance(scoring, str) else _standard_name(scoring)
    if name is None:
        return _custom(scoring)
    if name == "accuracy" or (name in _SAME_AS_ACCURACY and np.ndim(y) == 1):
        return RowScorer(name, _correct, (0.0, 1.0))
    if name == "neg_brier_score":
        binary = (n_classes or len(np.unique(np.asarray(y)))) <= 2
        weight = 0.5 if binary else 1.0  # as scikit-learn scales it
        return RowScorer(name, partial(_negative_brier, weight), (-2 * weight, 0.0))
    if name == "neg_log_loss":
        return RowScorer(name, _log_likelihood)
    if name in _LOSSES:
        return RowScorer(name, partial(_negative_loss, name))
    if name not in metrics.get_scorer_names():
        raise InputError(f"{name!r} is not the name of a scorer. {_USE_INSTEAD}")
    if name == "top_k_accuracy":
        return RowScorer(name, _among_top_two, (0.0, 1.0))
    reasons = (reason for starts, reason in _WHY_NOT.items() if name.startswith(starts))
    raise NotAMeanError(
        f"The scorer {name!r} is not a mean over rows: {next(reasons, 'it depends on all rows at once')}, "
        f"so a row has no score of its own. {_USE_INSTEAD}"
    )


def _recipe(scorer: Any) -> tuple[Any, ...] | None:
    """The arguments of `make_scorer`, which offers no public way to read them back."""
    parts = tuple(
        getattr(scorer, key, None) for key in ("_score_func", "_sign", "_response_method", "_kwargs")
    )
    return None if None in parts else parts


def _standard_name(scorer: Any) -> str | None:
    recipe = _recipe(scorer)
    if recipe is None or not getattr(recipe[0], "__module__", "").startswith("sklearn."):
        return None
    same = (name for name in metrics.get_scorer_names() if repr(metrics.get_scorer(name)) == repr(scorer))
    return next(same, None)


def _custom(scorer: Any) -> RowScorer:
    if not callable(scorer):
        raise InputError(f"scoring must be one scorer or its name; got {scorer!r}.")
    recipe = _recipe(scorer)
    if recipe is None:
        name = getattr(scorer, "__name__", "the scorer")
        if getattr(scorer, "__module__", "").startswith("sklearn.metrics."):
            raise InputError(
                f"{name} is a metric, not a scorer. Pass make_scorer({name}), or a scorer's name."
            )
        return RowScorer(name, partial(_scorer_by_row, name, scorer))
    metric, sign, method, options = recipe
    name = getattr(metric, "__name__", "the scorer")
    by_row = partial(_metric_by_row, name, metric)
    return RowScorer(
        name, metrics.make_scorer(by_row, greater_is_better=sign > 0, response_method=method, **options)
    )


def _scorer_by_row(name: str, scorer: Callable[..., Any], model: Any, X: Any, y: Any) -> Array:
    return _by_row(name, partial(scorer, model), X, y)


def _metric_by_row(name: str, metric: Callable[..., Any], y: Any, response: Any, **options: Any) -> Array:
    return _by_row(name, partial(metric, **options), np.asarray(y), np.asarray(response))


def _by_row(name: str, function: Callable[[Any, Any], Any], first: Any, second: Any) -> Array:
    """A function that returns one number is run on each row alone, and must equal the mean of those."""
    whole = function(first, second)
    if np.ndim(whole):
        return np.asarray(whole)
    refusal = f"The scorer {name!r} is not a mean over rows"
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = np.arange(row_count(first))[:, None]
            singles = np.array([float(function(take(first, row), take(second, row))) for row in rows])
    except Exception as error:
        raise NotAMeanError(f"{refusal}: it fails on a single row ({error}). {_USE_INSTEAD}") from error
    if np.isfinite(whole) and not abs(singles.mean() - whole) <= 1e-5 * np.abs(singles).mean():
        raise NotAMeanError(
            f"{refusal}: it is {whole:.6g} on {len(rows):,} rows, and {singles.mean():.6g} on average over "
            f"each of them alone. {_USE_INSTEAD}"
        )
    return singles


def _truth_and_predictions(model: Any, X: Any, y: Any) -> tuple[Array, Array]:
    """Both with a column for each output."""
    truth = np.asarray(y).reshape(row_count(X), -1)
    predicted = np.asarray(getattr(model, "predict", model)(X))
    if predicted.size != truth.size:
        raise InputError(f"Its predictions have the shape {predicted.shape}, and y has {np.shape(y)}.")
    return truth, predicted.reshape(truth.shape)


def _correct(model: Any, X: Any, y: Any) -> Array:
    truth, predicted = _truth_and_predictions(model, X, y)
    right = truth == predicted
    fractions = predicted.dtype.kind == "f" and (predicted != np.round(predicted)).any()
    if fractions or isinstance(truth.flat[0], str) != isinstance(predicted.flat[0], str):
        raise InputError(
            f"Accuracy needs labels like those of y, such as {truth.item(0)!r}, and it predicts {predicted.item(0)!r}."
        )
    return right.all(axis=1)


def _is_true_class(model: Any, y: Any) -> Array:
    """A row for each example and a column for each class that the model knows."""
    return np.asarray(y).reshape(-1, 1) == np.asarray(model.classes_)


def _log_likelihood(model: Any, X: Any, y: Any) -> Array:
    probabilities = np.asarray(model.predict_proba(X))
    least = np.finfo(probabilities.dtype).eps
    return np.log(np.clip((probabilities * _is_true_class(model, y)).sum(axis=1), least, 1 - least))


def _negative_brier(weight: float, model: Any, X: Any, y: Any) -> Array:
    is_true = _is_true_class(model, y)
    squares = ((model.predict_proba(X) - is_true) ** 2).sum(axis=1) + ~is_true.any(axis=1)
    return -weight * np.minimum(squares, 2)  # float32 probabilities may add up to a little over 1


def _among_top_two(model: Any, X: Any, y: Any) -> Array:
    is_true = _is_true_class(model, y)
    if is_true.shape[1] > 2:
        scores = model.decision_function(X) if hasattr(model, "decision_function") else model.predict_proba(X)
        is_true = np.take_along_axis(is_true, np.argsort(scores, axis=1, kind="stable")[:, -2:], axis=1)
    return np.asarray(is_true.any(axis=1))


def _negative_loss(name: str, model: Any, X: Any, y: Any) -> Array:
    truth, predicted = (part.astype(np.float64) for part in _truth_and_predictions(model, X, y))
    with np.errstate(all="ignore"):  # a value outside the loss's domain is reported as not finite
        return -_LOSSES[name](truth, predicted).mean(axis=1)


def _positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)


_LOSSES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "neg_mean_squared_error": lambda y, p: (y - p) ** 2,
    "neg_mean_absolute_error": lambda y, p: np.abs(y - p),
    "neg_mean_squared_log_error": lambda y, p: (np.log1p(y) - np.log1p(p)) ** 2,
    "neg_mean_absolute_percentage_error": lambda y, p: np.abs(y - p) / np.maximum(np.abs(y), 2.0**-52),
    "neg_mean_poisson_deviance": lambda y, p: 2 * (special.xlogy(y, y / _positive(p)) - y + _positive(p)),
    "neg_mean_gamma_deviance": lambda y, p: 2 * (np.log(_positive(p) / y) + y / p - 1),
}
