"""The splits of a search, and what they imply about its rows."""

from dataclasses import replace
from math import prod
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedShuffleSplit, TimeSeriesSplit, check_cv

from rademacher.arrays import Array
from rademacher.bounds.folds import fold_widening, widening_note
from rademacher.data.options import switch, whole_number
from rademacher.errors import InputError
from rademacher.models.rows import Rows
from rademacher.models.splits import Split, held_out, is_share, make_splits

_DEFAULT_FOLDS = 5
_FOLDS = "cross-validation folds share training rows (a single split, such as cv=0.25, does not)"
_STRATIFIED = (
    "a stratified split picks its rows by label, so they are not independent draws (cv=0.25 does not)"
)


def plan_validation(
    cv: Any, rows: Rows, time_series: bool | None, seed: int, *, classifier: bool, given_labels: bool
) -> tuple[list[Split], Rows]:
    """With `given_labels`, the bounds hold for any labels, so a split may pick its rows by them."""
    X, y, groups, time_series = rows.X, rows.y, rows.groups, switch(time_series, "time_series")
    if cv is None or isinstance(cv, Integral):
        count = _DEFAULT_FOLDS if cv is None else whole_number(cv, "cv", 2)
        if time_series:
            cv = TimeSeriesSplit(count)
        else:
            cv = check_cv(count, y, classifier=classifier) if groups is None else GroupKFold(count)
    elif time_series and is_share(cv):
        cv = [held_out(cv, np.arange(rows.n)[::-1])]
    splits = make_splits(cv, X, y, np.zeros(rows.n, np.int64), groups, seed)
    if time_series is None:
        forward = all(train.max() < test.min() for train, test in splits)
        time_series = isinstance(cv, TimeSeriesSplit) or (forward and len(splits) > 1)
    if groups is not None and not time_series:
        _check_groups_stay_whole(splits, groups)
    is_skewed = isinstance(cv, StratifiedShuffleSplit) and not given_labels
    dependence = _FOLDS if len(splits) > 1 else _STRATIFIED if is_skewed else None
    widening = _widening(splits, rows) if len(splits) > 1 and not time_series else 1.0
    notes = list(rows.notes)
    if widening > 1:
        notes.append(widening_note(widening))
    if np.bincount(np.concatenate([test for _, test in splits])).max() > 1:
        notes.append("A row that was validated on several times counts once, with its mean score.")
    return splits, replace(
        rows,
        times=np.arange(rows.n) if time_series else None,
        dependence=None if time_series else dependence or rows.dependence,
        widening=widening,
        notes=tuple(notes),
    )


def _widening(splits: list[Split], rows: Rows) -> float:
    """Splits that each leave a kth of the rows out of training count as k folds, however many there are."""
    n, shape = rows.n, getattr(rows.X, "shape", ())
    left_out = n - np.mean([len(train) for train, _ in splits])
    return fold_widening(n / max(float(left_out), 1.0), prod(shape[1:]) if len(shape) > 1 else None)


def _check_groups_stay_whole(splits: list[Split], groups: Array) -> None:
    for number, (train, test) in enumerate(splits, 1):
        if (seen := np.isin(groups[test], groups[train])).any():
            raise InputError(
                f"Split {number} of cv validates on row {test[seen][0]} and trains on other rows of its group, "
                "which flatters the score. Use GroupKFold or GroupShuffleSplit, or a number as cv. "
                "If the rows are independent, pass groups=False."
            )
