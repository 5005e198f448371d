"""The rows on which a fitted model is certified."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.errors import InputError
from rademacher.inputs.features import Labels
from rademacher.reports.text import listed


@dataclass(frozen=True)
class Sample:
    values: Any  # float64, dense or in compressed sparse rows
    codes: Integers  # each row's label as a position in the model's classes, or −1
    wrong: Booleans
    n_labels: int  # of the model and of y together

    @classmethod
    def of(cls, model: Any, X: Any, values: Any, labels: Labels) -> "Sample":
        """The model predicts from the user's own `X`, so that it checks the names of the columns."""
        known = model.classes_.tolist()
        positions = [known.index(label) if label in known else -1 for label in labels.classes]
        if max(positions) < 0:
            raise InputError(
                f"The model predicts {listed(list(map(repr, known)))}, and y holds "
                f"{listed(list(map(repr, labels.classes)))}. Pass the labels that it was fitted to."
            )
        try:
            predictions = model.predict(X)
        except ValueError as error:
            reason = str(error).partition("\n")[0].rstrip(":")
            raise InputError(f"The model cannot predict from X. scikit-learn says: {reason}") from None
        if predictions.ndim != 1:
            raise InputError("The model predicts several outputs. Fit and certify one model for each.")
        codes = np.array(positions)[labels.codes]
        return cls(
            values,
            codes,
            (codes < 0) | (predictions != model.classes_[codes]),
            len(known) + positions.count(-1),
        )

    @property
    def n(self) -> int:
        return len(self.codes)

    @property
    def errors(self) -> int:
        return int(np.count_nonzero(self.wrong))

    @cached_property
    def column_squares(self) -> Floats:
        return sums_of_squares(self.values, axis=0)


def dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, np.float64)


def sums_of_squares(values: Any, axis: int) -> Floats:
    if isinstance(values, np.ndarray):
        return np.einsum("ij,ij->" + "ji"[axis], values, values)
    return np.asarray(values.multiply(values).sum(axis=axis)).ravel()
