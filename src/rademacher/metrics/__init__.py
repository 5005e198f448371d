"""Metrics of predictions against the truth. Each file holds one, or a few that share their working."""

from collections.abc import Callable
from typing import Any

from rademacher.data.names import quoted
from rademacher.errors import InputError
from rademacher.metrics import auc, average_precision, confusion, custom, ratio, row_means, spearman, squares
from rademacher.metrics.base import Metric

_FILES = (row_means, confusion, auc, average_precision, squares, spearman, ratio)
METRICS: dict[str, Metric] = {metric.name: metric for file in _FILES for metric in file.METRICS}
_OTHER_NAMES = {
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


def known_metric(name: str) -> Metric | None:
    """By its own name or scikit-learn's, with or without `neg_` and `_score`."""
    plain = (
        name.strip().lower().replace("-", "_").replace(" ", "_").removeprefix("neg_").removesuffix("_score")
    )
    return METRICS.get(_OTHER_NAMES.get(plain, plain))


def as_metric(given: str | Callable[[Any, Any], Any] | Metric) -> Metric:
    if isinstance(given, Metric):
        return given
    if callable(given):
        is_standard = getattr(given, "__module__", "").startswith(("sklearn.metrics.", "scipy.stats."))
        return (
            known_metric(getattr(given, "__name__", "")) if is_standard else None
        ) or custom.from_function(given)
    if isinstance(given, str) and (metric := known_metric(given)):
        return metric
    raise InputError(
        f"There is no metric {given!r} for predictions. Choose one of {quoted(list(METRICS), len(METRICS))}, "
        "or in Python pass a function of (y, predictions)."
    )
