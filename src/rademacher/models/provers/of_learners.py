"""What a hold-out proves of a learner's models: the loss to bound, and the step to the all-rows model."""

from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from rademacher.bounds.binomial import clopper_pearson_upper
from rademacher.errors import InputError
from rademacher.models.learners import reporting_failure
from rademacher.models.samples import protected, row_count
from rademacher.models.scorers import Scorer, read_scorer

ROOT = "neg_root_mean_squared_error"
_LABELLED_SHARE = 0.8  # of δ


def capped(scorer: Scorer, cap: Any, y: Any) -> Scorer:
    """Each row's loss counts as at most `cap`. An RMSE becomes the mean of the capped squares."""
    if isinstance(cap, bool) or not (isinstance(cap, Real) and 0 < float(cap) < 1e150):
        raise InputError(f"cap must be a positive number, the most that one row's loss counts; got {cap!r}.")
    most = float(cap)
    if scorer.name == ROOT and np.size(y) == row_count(y):
        scorer, most = read_scorer("mse", y), most**2
    if not (scorer.by_row and scorer.name.startswith("neg_")):
        raise InputError(
            f"cap is for a loss that each row has, such as mae, mse, rmse or log_loss, and not for {scorer.name}. "
            "Leave it out, or choose one of those."
        )
    return replace(scorer, whole=None, by_row=partial(_at_least, scorer.by_row, -most), limits=(-most, 0.0))


def _at_least(score: Any, least: float, model: Any, X: Any, y: Any) -> Any:
    return np.clip(score(model, X, y), least, 0.0)


def disagreements(first: Any, second: Any, X: Any) -> int:
    with reporting_failure("Predicting the unlabelled rows"):
        ours, theirs = (np.asarray(model.predict(protected(X))) for model in (first, second))
        return int((ours != theirs).reshape(row_count(X), -1).any(axis=1).sum())


def transferred_bound(errors: int, n: int, differing: int, n_unlabelled: int, delta: float) -> float:
    """A model errs only where the held-out one does, or where the two differ."""
    held_out = clopper_pearson_upper(errors, n, _LABELLED_SHARE * delta)
    apart = clopper_pearson_upper(differing, n_unlabelled, (1 - _LABELLED_SHARE) * delta)
    return min(1.0, float(held_out + apart))
