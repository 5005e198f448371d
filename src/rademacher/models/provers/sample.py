"""The rows on which a fitted model is certified."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rademacher.arrays import Booleans, Floats
from rademacher.data.features import Features
from rademacher.errors import InputError
from rademacher.models.rows import Rows
from rademacher.wording import listed


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredRows(Rows):
    """X is float64, dense or in compressed sparse rows. y is each label's position in the model's classes, or −1."""

    wrong: Booleans
    n_labels: int  # of the model and of y together

    @classmethod
    def of(cls, model: Any, rows: Rows) -> "ScoredRows":
        known, labels = model.classes_.tolist(), rows.y
        positions = [known.index(label) if label in known else -1 for label in labels.classes]
        if max(positions) < 0:
            raise InputError(
                f"The model predicts {listed(list(map(repr, known)))}, and y holds "
                f"{listed(list(map(repr, labels.classes)))}. Pass the labels that it was fitted to."
            )
        predictions = _predictions(model, rows)
        if predictions.ndim != 1:
            raise InputError("The model predicts several outputs. Fit and certify one model for each.")
        codes = np.array(positions)[labels.codes]
        wrong = (codes < 0) | (predictions != model.classes_[codes])
        return cls(
            rows.X, codes, as_given=rows.as_given, wrong=wrong, n_labels=len(known) + positions.count(-1)
        )

    @property
    def errors(self) -> int:
        return int(np.count_nonzero(self.wrong))

    @cached_property
    def column_squares(self) -> Floats:
        return sums_of_squares(self.X, axis=0)


def _predictions(model: Any, rows: Rows) -> Any:
    """Columns must agree by name where the model and X both have names, and otherwise go by position."""
    fitted_to = tuple(getattr(model, "feature_names_in_", ()))
    ids = [name for name, why in rows.left_out.items() if why == "an id"]
    if ids and model.n_features_in_ > len(rows.names):
        raise InputError(
            f"The model was fitted with the id {ids[0]!r} as a feature, which tells nothing about new "
            "examples. Refit it without that column, or rename the column if it is no id."
        )
    if fitted_to and Features(rows.X, rows.names).named and fitted_to != rows.names:
        raise InputError(
            f"The model was fitted to the columns {listed(fitted_to)}, and X has {listed(rows.names)}. "
            "Pass the same columns in the same order."
        )
    nameless = copy.copy(model)  # scikit-learn warns when a model with names gets an array
    vars(nameless).pop("feature_names_in_", None)
    try:
        return nameless.predict(rows.X)
    except ValueError as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"The model cannot predict from X. scikit-learn says: {reason}") from None


def dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, np.float64)


def sums_of_squares(values: Any, axis: int) -> Floats:
    if isinstance(values, np.ndarray):
        return np.einsum("ij,ij->" + "ji"[axis], values, values)
    return np.asarray(values.multiply(values).sum(axis=axis)).ravel()
