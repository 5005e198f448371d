"""Features as a matrix of numbers. A column of text becomes one column for each of its values."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data import cells
from rademacher.data.adapters import as_frame, as_matrix
from rademacher.data.column import MISSING, Column, as_columns
from rademacher.data.frame import refuse_if_too_large
from rademacher.errors import InputError

LEAVE_OUT = "Leave that column out (--exclude on the command line)"
MAX_CATEGORIES = 100
_ENCODE = f"{LEAVE_OUT}, or encode it as numbers"


@dataclass(frozen=True)
class Indicator:
    """The name of a feature that is 1 where a column has one value. None stands for a missing one."""

    column: Hashable
    value: Any

    def test(self, holds: bool = True) -> str:
        subject = self.column if isinstance(self.column, str) else f"x[{self.column}]"
        return (
            f"{subject} is {'' if holds else 'not '}{'missing' if self.value is None else repr(self.value)}"
        )

    __str__ = test


@dataclass(frozen=True, eq=False)
class Features:
    """Finite numbers with one row an example. `values` may be the user's own array: never write to it."""

    values: Floats
    names: tuple[Hashable, ...]  # column names and indicators, or positions for a bare array

    @property
    def n(self) -> int:
        return self.values.shape[0]

    @property
    def d(self) -> int:
        return self.values.shape[1]

    @property
    def named(self) -> bool:
        return self.names != tuple(range(self.d))

    @property
    def columns(self) -> list[Hashable]:
        """Those of the user's table."""
        return list(dict.fromkeys(map(_column_name, self.names)))

    @property
    def has_text(self) -> bool:
        """If so, the features and their positions depend on the values that the sample holds."""
        return any(isinstance(name, Indicator) for name in self.names)

    def take(self, rows: Array | Sequence[int]) -> "Features":
        return Features(self.values[np.asarray(rows)], self.names)


def as_features(X: Any, names: Sequence[Hashable] | None = None) -> Features:
    """Check `X`; one dimension means one feature. `names` are the features to make from a data frame."""
    if isinstance(X, Features):
        if names is None or tuple(names) == X.names or not X.named:
            return X
        X = dict(zip(X.names, X.values.T, strict=True))
    wanted = list(dict.fromkeys(map(_column_name, names or ())))
    is_bare = not (isinstance(X, list) and X and isinstance(X[0], Column)) and as_frame(X) is None
    if is_bare and (X := np.asarray(as_matrix(X, "X"))).dtype.kind in "biuf" and np.isfinite(X).all():
        return Features(X.astype(np.float64, copy=False), tuple(range(X.shape[1])))
    if is_bare and len(wanted) == X.shape[1]:
        X = dict(zip(wanted, X.T, strict=True))
    columns = as_columns(X, None if is_bare and not isinstance(X, dict) else wanted)
    return encoded(columns, names if wanted == [column.name for column in columns] else None)


def encoded(columns: Sequence[Column], names: Sequence[Hashable] | None = None) -> Features:
    """Without `names`, every value that a text column holds gets its indicator."""
    by_name = {column.name: column for column in columns}
    names = [name for column in columns for name in _feature_names(column)] if names is None else names
    refuse_if_too_large(len(columns[0]), len(names), "Encoding the features", "Use fewer rows or columns.")
    values = np.empty((len(columns[0]), len(names)), order="F")
    for k, name in enumerate(names):
        if isinstance(name, Indicator):
            column = by_name[name.column].categorical()
            levels = [*(column.levels or ()), None]
            values[:, k] = np.array([level == name.value for level in levels])[column.values]
        else:
            values[:, k] = by_name[name].numbers(_ENCODE)
    return Features(values, tuple(names))


def is_text(column: Column) -> bool:
    """A column that is mostly numbers is not, so that its odd cells are refused."""
    if column.levels is None:
        return False
    is_number = np.array([*(isinstance(v, bool) or cells.number(v) is not None for v in column.levels), True])
    return 2 * np.count_nonzero(is_number[column.values]) < len(column) + column.missing().sum()


def _feature_names(column: Column) -> list[Hashable]:
    if not is_text(column):
        return [column.name]
    values = [*[None] * bool((column.values == MISSING).any()), *(column.levels or ())]
    if len(values) > MAX_CATEGORIES:
        raise InputError(
            f"Column {column.name!r} is neither numbers nor at most {MAX_CATEGORIES} categories. {_ENCODE}."
        )
    return [Indicator(column.name, value) for value in values]


def _column_name(name: Hashable) -> Hashable:
    return name.column if isinstance(name, Indicator) else name


def distinct_rows(values: Floats) -> tuple[Integers, Integers, Integers]:
    """The first row at each distinct point, the point of each row, and the number of rows at each point."""
    cells = np.ascontiguousarray(values + 0.0)  # adding zero turns −0 into 0
    keys = cells.view(f"V{cells[0].nbytes}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True, return_counts=True)[1:]
