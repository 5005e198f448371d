"""Numeric features and labels, from arrays, lists and any data frame."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.errors import InputError

LEAVE_OUT = "Leave that column out (--exclude on the command line)"
_ENCODE = f"{LEAVE_OUT}, or encode it as numbers."
_MAX_DENSE_CELLS = 500_000_000


@dataclass(frozen=True, eq=False)
class Features:
    """Finite numbers with one row an example. `values` may be the user's own array: never write to it."""

    values: Floats
    names: tuple[Hashable, ...]  # column names, or positions for a bare array

    @property
    def n(self) -> int:
        return self.values.shape[0]

    @property
    def d(self) -> int:
        return self.values.shape[1]

    @property
    def named(self) -> bool:
        return self.names != tuple(range(self.d))

    def take(self, rows: Array | Sequence[int]) -> "Features":
        return Features(self.values[np.asarray(rows)], self.names)


@dataclass(frozen=True, eq=False)
class Labels:
    """Row i has the label `classes[codes[i]]`. Of two classes, the second counts as +1."""

    classes: tuple[Any, ...]  # Python values: sorted, by their text if they cannot be compared
    codes: Integers


def as_features(X: Any, columns: Sequence[Hashable] | None = None) -> Features:
    """Check `X`; one dimension means one feature. `columns` picks those of a data frame by name."""
    if isinstance(X, Features) and (columns is None or not X.named):
        return X
    named = named_columns(X)
    if named is not None:
        return from_columns(named, list(named if columns is None else columns))
    table = as_matrix(X)
    names = tuple(range(table.shape[1]))
    return _checked(_numbers(table, names), names)


def from_columns(named: Mapping[Hashable, Any], names: Sequence[Hashable]) -> Features:
    """Some of the `named_columns` of X."""
    if absent := [name for name in names if name not in named]:
        raise InputError(f"X has no column {absent[0]!r}. It needs the columns {list(names)}.")
    parts = [_numbers(_column(named[name], name)[:, None], (name,))[:, 0] for name in names]
    return _checked(np.array(parts).T if parts else np.empty((0, 0)), tuple(names))


def _checked(values: Floats, names: tuple[Hashable, ...]) -> Features:
    if values.size == 0:
        raise InputError(f"X needs at least one row and one feature; its shape is {values.shape}.")
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        problem = "a missing value" if np.isnan(values[row, column]) else "an infinite value"
        raise InputError(
            f"X has {problem} in row {row} (counting from 0), column {names[column]!r}. "
            "Drop that row or column, or fill the cell with a fixed number."
        )
    return Features(values, names)


def as_labels(y: Any, n: int) -> Labels:
    """Check that `y` has one label for each of `n` rows. A label is any hashable value."""
    values = y.codes if isinstance(y, Labels) else label_column(y)
    if len(values) != n:
        raise InputError(f"X has {n:,} rows and y has {len(values):,} labels. Give one label a row.")
    if isinstance(y, Labels):
        return y
    if values.dtype == object:
        classes, codes = distinct_objects(values)
    else:
        distinct, codes = np.unique(values, return_inverse=True)
        classes = distinct.tolist()
    for code, label in enumerate(classes):
        if is_missing(label):
            raise InputError(
                f"y has no label in row {np.argmax(codes == code)} (counting from 0). "
                "Drop that row or label it."
            )
    return Labels(tuple(classes), codes.astype(np.int64, copy=False))


def distinct_rows(values: Floats) -> tuple[Integers, Integers, Integers]:
    """The first row at each distinct point, the point of each row, and the number of rows at each point."""
    cells = np.ascontiguousarray(values + 0.0)  # adding zero turns −0 into 0
    keys = cells.view(f"V{cells[0].nbytes}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True, return_counts=True)[1:]


def _is_plain(data: Any) -> bool:
    return isinstance(data, np.ndarray | list | tuple | range)


def named_columns(X: Any) -> dict[Hashable, Any] | None:
    """The columns of a data frame, series or dict; None for anything else."""
    if _is_plain(X):
        return None
    if isinstance(X, Features):
        return dict(zip(X.names, X.values.T, strict=True))
    if isinstance(X, Mapping):
        columns = {name: _unmasked(column) for name, column in X.items()}
        if any(column.ndim != 1 for column in columns.values()) or len(set(map(len, columns.values()))) > 1:
            raise InputError("The columns differ in length or shape. Give each one value a row.")
        return columns
    import narwhals

    try:
        frame = narwhals.from_native(X, pass_through=True, allow_series=True)
    except narwhals.exceptions.DuplicateError:
        raise InputError("X has two columns of the same name. Rename or drop one.") from None
    if isinstance(frame, narwhals.Series):
        return {frame.name or 0: frame}
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, narwhals.DataFrame):
        return {column.name: column for column in frame.iter_columns()}
    return None


def _column(column: Any, name: Hashable) -> Array:
    if isinstance(column, np.ndarray):
        return column
    if column.dtype.is_temporal() or column.dtype.is_nested():
        kind = "dates or times" if column.dtype.is_temporal() else "lists or records"
        raise InputError(f"Column {name!r} of X holds {kind}. {_ENCODE}")
    return np.asarray(column.to_numpy())


def as_matrix(X: Any) -> Array:
    """Anything but a data frame, as a two-dimensional array of any type."""
    if hasattr(X, "toarray"):  # a SciPy sparse matrix
        if X.shape[0] * X.shape[-1] > _MAX_DENSE_CELLS:
            raise InputError(
                f"X is sparse, and at {X.shape} passes the limit of {_MAX_DENSE_CELLS:,} cells. "
                "Use fewer rows or columns."
            )
        X = X.toarray()
    try:
        table = _unmasked(X)
    except ValueError:
        raise InputError("The rows of X differ in length. Give every row the same features.") from None
    if table.ndim not in (1, 2):
        found = f"a {type(X).__name__}" if table.ndim == 0 else f"the shape {table.shape}"
        raise InputError(f"X must be an array or data frame with one row an example; got {found}.")
    return table[:, None] if table.ndim == 1 else table


def _unmasked(data: Any) -> Array:
    """An array in which masked cells are None."""
    return np.array(data.tolist(), object) if np.ma.is_masked(data) else np.asarray(data)


def _numbers(table: Array, names: Sequence[Hashable]) -> Floats:
    if table.dtype.kind in "biuf":
        return table.astype(np.float64, copy=False)
    if table.dtype.kind not in "OUST":
        raise InputError(f"X must hold real numbers, not {table.dtype}. Encode its values as numbers.")
    try:
        return table.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        return np.array(
            [
                [_number(cell, row, name) for cell, name in zip(cells, names, strict=True)]
                for row, cells in enumerate(table.tolist())
            ]
        )


def _number(cell: Any, row: int, name: Hashable) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        if np.ndim(cell) == 0 and is_missing(cell):
            return np.nan
        raise InputError(
            f"X has {cell!r:.60}, which is not a number, in row {row} (counting from 0), "
            f"column {name!r}. {_ENCODE}"
        ) from None


def label_column(y: Any, name: str = "y") -> Array:
    """One column of any values, as an array. Missing ones stay, for `is_missing` to find."""
    named = None if isinstance(y, Mapping) else named_columns(y)
    if named is not None:
        if len(named) != 1:
            raise InputError(f"{name} must be one column of labels; it has {len(named):,} columns.")
        (column,) = named.values()
        numeric = column.dtype.is_numeric() and not column.null_count()
        return np.asarray(column.to_numpy()) if numeric else np.fromiter(column.to_list(), object)
    # NumPy would turn [1, "a"] into text, and a missing label among texts into "nan".
    values = np.array(y, object) if isinstance(y, list | tuple) else _unmasked(y)
    if values.ndim == 0 or values.size != len(values):
        found = f"a {type(y).__name__}" if values.ndim == 0 else f"the shape {values.shape}"
        raise InputError(f"{name} must be one column of labels; got {found}.")
    return values.reshape(-1)


def distinct_objects(values: Array, name: str = "y") -> tuple[list[Any], Array]:
    """`np.unique` with `return_inverse`, for objects that may not be comparable."""
    items = values.tolist()
    try:
        classes = list(dict.fromkeys(items))
    except TypeError:
        raise InputError(f"{name} holds lists or other unhashable values. Give one label a row.") from None
    try:
        classes = sorted(classes)
    except TypeError:  # the order must not depend on which row comes first
        classes = sorted(classes, key=repr)
    code_of = {label: code for code, label in enumerate(classes)}
    plain = [label.item() if isinstance(label, np.generic) else label for label in classes]
    return plain, np.fromiter(map(code_of.__getitem__, items), np.int64, len(items))


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value) or (isinstance(value, str) and not value.strip())
    except TypeError:  # pandas.NA has no truth value
        return True
