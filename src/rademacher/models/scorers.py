"""What `scoring=` and `metric=` ask for. Signs are scikit-learn's: higher is better."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics

from rademacher.data.labels import positive_code, spelling
from rademacher.data.names import quoted
from rademacher.data.options import Range, declared_range, several
from rademacher.errors import InputError
from rademacher.layout.naming import names_a_loss
from rademacher.metrics import as_metric, known_metric
from rademacher.metrics.base import Metric
from rademacher.models import row_scores
from rademacher.models.learners import Task
from rademacher.models.responses import Replay
from rademacher.models.samples import row_count
from rademacher.models.targets import evident_task

_SCIKIT_NAMES = {
    "auc": "roc_auc",
    "mcc": "matthews_corrcoef",
    "brier": "neg_brier_score",
    "log_loss": "neg_log_loss",
    "mae": "neg_mean_absolute_error",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
}
_SAME_AS_ACCURACY = ("f1_micro", "precision_micro", "recall_micro", "recall_weighted")
_SHARES = ("f1", "precision", "recall", "jaccard", "roc_auc", "average_precision", "balanced_accuracy")
_OF_NUMBERS = re.compile("_error|deviance|pinball|tweedie|variance|^r2|spearman")
_AS_BY_DEFAULT = (("average", "binary"), ("zero_division", 0))
_UNIT = (0.0, 1.0)


class ScorerError(InputError):
    """The scorer is at fault, not a candidate."""


@dataclass(frozen=True)
class Scorer:
    name: str
    whole: Callable[..., Any] | None  # of (model, X, y), as scikit-learn would call it
    by_row: Callable[[Any, Any, Any], Any] | None = None  # the same, if it is known to be a mean
    metric: Metric | None = None  # if `compare` knows it, and it is no mean
    limits: Range | None = None
    positive: Any = None  # the label, if `metric` has one
    may_be_mean: bool = False  # the user's own, which has to be tried
    replays: bool = True  # it needs nothing of a model but its predictions
    has_classes: bool = True
    methods: tuple[str, ...] = ()  # if given, only the first of these that a model has may answer

    def view(self, model: Any, X: Any, y: Any) -> tuple[Any, Any]:
        """The model and the rows to call the scorer with."""
        if not self.replays:
            return model, X
        replay = Replay(model, X, y, has_classes=self.has_classes, methods=self.methods)
        return replay, np.arange(row_count(X))

    def within(self, score_range: Any) -> "Scorer":
        """With the user's range, if there is one. A range never comes from the scores."""
        if score_range is None:
            return self
        is_unbounded = isinstance(score_range, str) and score_range == "unbounded"
        limits = None if is_unbounded else declared_range(score_range)
        if self.metric and limits != self.limits:
            raise InputError(
                f"score_range does not apply to {self.name}. For a proof on errors, use neg_mean_squared_error or "
                "neg_mean_absolute_error with a range."
            )
        return replace(self, limits=limits)


def default_scoring(declared: Iterable[Task | None], y: Any) -> str:
    """For the task that the models declare, or else the one that `y` shows."""
    tasks = set(declared) - {None} or {evident_task(y)}
    if len(tasks) > 1:
        raise InputError(
            "The candidates mix classifiers and regressors. Pass scoring= to say how to score them."
        )
    if None in tasks:
        raise InputError(
            'y may hold classes or a quantity. Pass scoring="accuracy" or scoring="neg_mean_squared_error".'
        )
    return "accuracy" if "classification" in tasks else "neg_mean_squared_error"


def either(scoring: Any, metric: Any) -> Any:
    """`metric`, which is spelled as in `compare`, as a value of `scoring`."""
    if metric is None:
        return scoring
    if scoring is not None:
        raise InputError("Pass scoring= or metric=, not both: they say the same thing.")
    if isinstance(metric, str) or is_made_scorer(metric):
        return metric
    found = as_metric(metric)
    if found.takes != "anything":
        return found.name
    sign = -1 if names_a_loss(found.name) else 1
    name = f"neg_{found.name}" if sign < 0 else found.name
    is_standard = getattr(metrics, found.name, None) is metric
    if is_standard and metric in (metrics.hinge_loss, metrics.top_k_accuracy_score):
        return "neg_hinge_loss" if sign < 0 else "top_k_accuracy"
    has_classes = is_standard and not _OF_NUMBERS.search(name)
    return Scorer(name, partial(_of_predictions, metric, sign), may_be_mean=True, has_classes=has_classes)


def _of_predictions(
    function: Callable[..., Any], sign: int, model: Any, X: Any, y: Any, **params: Any
) -> Any:
    found = function(y, model.predict(X), **params)
    return sign * np.asarray(getattr(found, "statistic", found), np.float64)


def is_made_scorer(scoring: Any) -> bool:
    return isinstance(scoring, type(metrics.get_scorer("accuracy")))


def read_scorer(scoring: Any, y: Any, positive: Any = None, n_classes: int = 0) -> Scorer:
    """`scoring` is a name, what `make_scorer` returns, or a function of (model, X, y).

    `n_classes` is needed only where `y` may lack some of the classes.
    """
    if isinstance(scoring, str):
        scorer = _named(scoring, y, positive, n_classes)
    elif is_made_scorer(scoring):
        scorer = replace(_made(scoring, y, n_classes), whole=scoring)
    else:
        scorer = scoring if isinstance(scoring, Scorer) else _function(scoring)
    if positive is not None and (scorer.positive is None or not isinstance(scoring, str)):
        raise InputError(
            "positive= goes with the name of a metric that has a positive label, such as 'f1' or 'roc_auc'. "
            "Leave it out; make_scorer takes pos_label."
        )
    return scorer


def _function(scorer: Any) -> Scorer:
    if not callable(scorer):
        raise InputError(f"scoring must be one scorer or its name; got {scorer!r}.")
    name = getattr(scorer, "__name__", "the scorer")
    if getattr(metrics, name, None) is scorer:
        raise InputError(f"{name} is a metric, not a scorer. Pass metric={name}, or make_scorer({name}).")
    return Scorer(name, scorer, may_be_mean=True, replays=False)


def _named(name: str, y: Any, positive: Any, n_classes: int) -> Scorer:
    if name in ("hinge", "hinge_loss", "neg_hinge_loss"):
        whole = metrics.make_scorer(
            metrics.hinge_loss, greater_is_better=False, response_method="decision_function"
        )
        return Scorer("neg_hinge_loss", whole, row_scores.negative_hinge, methods=("decision_function",))
    metric, names = known_metric(name), metrics.get_scorer_names()
    if name not in names:
        if metric is None or metric.name in ("ratio", "wer"):
            raise InputError(
                f"{name!r} is not the name of a scorer of models. Choose one of "
                "sklearn.metrics.get_scorer_names(), 'specificity', 'spearman' or 'neg_hinge_loss'."
            )
        name = _SCIKIT_NAMES.get(metric.name, metric.name)
    if name.startswith(("neg_median", "neg_max")):
        raise InputError(
            f"The scorer {name!r} is set by a single row's error, so the rows do not show how much it varies. "
            "Use neg_mean_absolute_error or neg_root_mean_squared_error."
        )
    whole = metrics.get_scorer(name) if name in names else None
    limits = _UNIT if name.startswith(_SHARES) else None
    scorer = Scorer(name, whole, limits=limits, has_classes=not _OF_NUMBERS.search(name))
    has_one_output = np.size(y) == row_count(y)
    if name == "accuracy" or (name in _SAME_AS_ACCURACY and has_one_output):
        return replace(scorer, by_row=row_scores.correct, limits=_UNIT)
    if name.endswith("_samples"):
        if has_one_output:
            raise InputError(f"{name} needs a column of y for each label. For one column, use accuracy.")
        return replace(scorer, by_row=partial(row_scores.overlap, name.removesuffix("_samples")))
    if name == "top_k_accuracy":
        return replace(scorer, by_row=partial(row_scores.among_top, 2), limits=_UNIT)
    if name == "neg_brier_score":
        binary = (n_classes or len(np.unique(np.asarray(y)))) <= 2
        weight = 0.5 if binary else 1.0  # as scikit-learn scales it
        return replace(scorer, by_row=partial(row_scores.negative_brier, weight), limits=(-2 * weight, 0.0))
    if name == "neg_log_loss":
        return replace(scorer, by_row=row_scores.log_likelihood)
    if name in row_scores.LOSSES:
        return replace(scorer, by_row=partial(row_scores.negative_loss, name))
    if has_one_output and metric and metric.measure:
        return _with_metric(scorer, metric, y, positive)
    if whole is None:
        raise InputError(f"{name} takes one output, and y has several. Pass a function as metric=.")
    return scorer


def _with_metric(scorer: Scorer, metric: Metric, y: Any, positive: Any) -> Scorer:
    scorer = replace(scorer, metric=metric, limits=metric.limits)
    if metric.takes not in ("yes or no", "rankings"):
        return scorer
    labels = np.unique(np.asarray(y)).tolist()
    spelled = list(map(spelling, labels))
    if len(labels) < 2:
        raise InputError(f"y holds only the label {labels[0]!r}, and {metric.title} needs both kinds.")
    if len(labels) > 2 and positive is None:
        if metric.name == "average_precision":  # scikit-learn averages it over the classes
            return replace(scorer, metric=None)
        raise InputError(
            f"y holds the labels {quoted(spelled)}, and {metric.title} is for two. Name one with positive=, or "
            "choose a scorer for several, such as f1_macro or roc_auc_ovr."
        )
    if positive is None:  # as scikit-learn has it
        positive = labels[-1] if metric.name == "auc" else 1 if "1" in spelled else None
    if (code := positive_code(spelled, positive)) is None:
        raise InputError(f"y holds the labels {quoted(spelled)}. Name the positive one with positive=.")
    whole = scorer.whole
    if len(labels) > 2:
        whole = None
    elif metric.name == "specificity":
        whole = metrics.make_scorer(metrics.recall_score, pos_label=labels[1 - code])
    elif metric.name != "auc":
        method = "predict" if metric.takes == "yes or no" else ("decision_function", "predict_proba")
        function = getattr(metrics, f"{metric.name}_score")
        whole = metrics.make_scorer(function, response_method=method, pos_label=labels[code])
    return replace(scorer, whole=whole, positive=labels[code])


def _recipe(scorer: Any) -> tuple[Any, bool, tuple[Any, ...], dict[str, Any]]:
    """The arguments of `make_scorer`, for which scikit-learn has no public names."""
    return scorer._score_func, scorer._sign < 0, several(scorer._response_method), scorer._kwargs


def _made(scorer: Any, y: Any, n_classes: int) -> Scorer:
    function, is_loss, methods, options = _recipe(scorer)
    name = getattr(function, "__name__", "")
    own = Scorer(name if name.isidentifier() else "the scorer", scorer, may_be_mean=True)
    if function is not getattr(metrics, name, None):  # a user's function may share its name with one of these
        return own
    options = {
        key: np.asarray(value, object).tolist() for key, value in options.items()
    }  # so that they compare
    for standard in metrics.get_scorer_names():
        if _recipe(metrics.get_scorer(standard)) == (function, is_loss, methods, options):
            return _named(standard, y, None, n_classes)
    ranks, keys = "predict" not in methods, set(options)
    if name == "hinge_loss" and is_loss and methods == ("decision_function",) and keys <= {"labels"}:
        return replace(_named(name, y, None, n_classes), name=name)
    if not is_loss and name == "top_k_accuracy_score" and ranks and keys <= {"k", "labels"}:
        by_row = partial(row_scores.among_top, int(options.get("k", 2)))
        return Scorer(name, scorer, by_row, limits=_UNIT, methods=methods)
    keys -= {key for key, value in options.items() if (key, value) in _AS_BY_DEFAULT}
    averaged = f"{name.removesuffix('_score')}_{options.get('average')}"
    if keys == {"average"} and not (is_loss or ranks) and averaged in metrics.get_scorer_names():
        return replace(_named(averaged, y, None, n_classes), name=name)
    metric = known_metric(name)
    if not (metric and metric.measure):
        return replace(own, has_classes=not _OF_NUMBERS.search(name))
    is_plain = is_loss == metric.lower_is_better and ranks == (metric.takes == "rankings")
    fits_y = np.size(y) == row_count(y) and (
        metric.takes not in ("yes or no", "rankings") or len(np.unique(np.asarray(y))) <= 2
    )
    if is_plain and fits_y and keys <= {"pos_label"}:
        return replace(_named(metric.name, y, options.get("pos_label"), n_classes), methods=methods)
    is_by_row = options.get("average") in ("micro", "samples")
    return replace(own, may_be_mean=is_by_row, has_classes=metric.takes != "numbers")
