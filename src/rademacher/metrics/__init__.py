"""Metrics of predictions against the truth. Each file holds one, or a few that share their working."""

from collections.abc import Callable
from typing import Any

from rademacher.data.names import quoted
from rademacher.errors import InputError
from rademacher.metrics import (
    auc,
    average_precision,
    chances,
    confusion,
    custom,
    ratio,
    row_means,
    spearman,
    squares,
)
from rademacher.metrics.base import Metric

_FILES = (row_means, confusion, auc, average_precision, squares, spearman, ratio)
METRICS: dict[str, Metric] = {metric.name: metric for file in _FILES for metric in file.METRICS}
_FOR_TABLES = {metric.name: metric for metric in (*row_means.PERCENTAGE_ERRORS, chances.AUC)}
_OTHER_NAMES = {
    "roc_auc_ovr": "auc_ovr",
    "top_k_accuracy": "top_2_accuracy",
    "kappa": "cohen_kappa",
    "mean_absolute_percentage_error": "mape",
    "roc_auc": "auc",
    "auroc": "auc",
    "ap": "average_precision",
    "brier_score": "brier",
    "brier_score_loss": "brier",
    "mean_absolute_error": "mae",
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "matthews_corrcoef": "mcc",
    "sensitivity": "recall",
    "spearmanr": "spearman",
    "word_error_rate": "wer",
}


def _plain(name: str) -> str:
    plain = (
        name.strip().lower().replace("-", "_").replace(" ", "_").removeprefix("neg_").removesuffix("_score")
    )
    return _OTHER_NAMES.get(plain, plain)


def known_metric(name: str) -> Metric | None:
    """One that can score models too, by its own name or scikit-learn's, with or without `neg_` and `_score`."""
    return METRICS.get(_plain(name))


def table_metric(name: str) -> Metric | None:
    """Any that `compare` takes by name."""
    plain = _plain(name)
    return METRICS.get(plain) or _FOR_TABLES.get(plain) or chances.top_k(plain)


def as_metric(given: str | Callable[[Any, Any], Any] | Metric) -> Metric:
    if isinstance(given, Metric):
        return given
    if callable(given):
        is_standard = getattr(given, "__module__", "").startswith(("sklearn.metrics.", "scipy.stats."))
        return (
            known_metric(getattr(given, "__name__", "")) if is_standard else None
        ) or custom.from_function(given)
    if isinstance(given, str) and (metric := table_metric(given)):
        return metric
    names = [*METRICS, *_FOR_TABLES, "top_5_accuracy"]
    raise InputError(
        f"There is no metric {given!r} for predictions. Choose one of {quoted(names, len(names))}, "
        "or in Python pass a function of (y, predictions)."
    )
