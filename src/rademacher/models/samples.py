"""Rows as the user's model takes them: arrays, sparse matrices, data frames or lists of texts."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.column import as_column
from rademacher.data.labels import as_labels
from rademacher.errors import InputError


def indexable(data: Any, name: str = "X") -> Any:
    """`data` in a form from which rows can be taken; its content is the model's business."""
    if hasattr(data, "tocsr"):
        data = data if data.format in ("csr", "csc") else data.tocsr()
    elif isinstance(data, tuple | range):
        data = list(data)
    if not (isinstance(data, list) or len(getattr(data, "shape", ()))):
        raise InputError(
            f"{name} must be an array, a sparse matrix, a data frame or a list, with one row an example; "
            f"got a {type(data).__name__}."
        )
    if not row_count(data):
        raise InputError(f"{name} has no rows.")
    return data


def checked_targets(y: Any, n: int) -> Any:
    """`y`, with one output or several, and none missing."""
    y = indexable(y, "y")
    if np.ndim(y) > 1 and np.shape(y)[1] > 1:
        if row_count(y) != n:
            raise InputError(f"X has {n:,} rows and y has {row_count(y):,}. They must match.")
    elif plain_numbers(y, n) is None:
        as_labels(y, n)
    return np.asarray(y) if isinstance(y, list) else y


def plain_numbers(y: Any, n: int) -> Array | None:
    """`y` if it is `n` finite numbers. They then need no check as labels, which takes each value in turn."""
    column = as_column(y, "y")
    is_plain = column.levels is None and column.values.dtype.kind in "iuf" and len(column) == n
    return column.values if is_plain and np.isfinite(column.values).all() else None


def row_count(data: Any) -> int:
    return len(data) if isinstance(data, list) else int(data.shape[0])


def take(data: Any, positions: Array, axis: int = 0) -> Any:
    if type(data) is np.ndarray:  # scikit-learn's checks take far longer than a few rows do
        return data[:, positions] if axis else data[positions]
    from sklearn.utils import _safe_indexing  # certifying a class needs no scikit-learn

    return _safe_indexing(data, positions, axis=axis)


def has_rows(value: Any, n: int) -> bool:
    return (isinstance(value, list) or len(getattr(value, "shape", ())) > 0) and row_count(value) == n


def for_rows(params: Mapping[str, Any], rows: Array, n: int) -> dict[str, Any]:
    """Of each value that has an entry for all `n` rows, only those of `rows`."""
    return {name: take(value, rows) if has_rows(value, n) else value for name, value in params.items()}


def protected(data: Any) -> Any:
    """`data` such that a step with `copy=False` changes neither the user's rows nor the next fit's."""
    if isinstance(data, np.ndarray):
        view = data.view()
        view.flags.writeable = False
        return view
    return private_copy(data)


def private_copy(data: Any) -> Any:
    if isinstance(data, np.ndarray):
        return np.array(data)
    return list(data) if isinstance(data, list) else copy.deepcopy(data)


def finite_numbers(values: Any, what: str) -> Floats:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be numbers.") from None
    if not np.isfinite(numbers).all():
        row = np.argwhere(~np.isfinite(numbers))[0, 0]
        raise InputError(f"{what} must be finite, and row {row} (counting from 0) has {numbers[row]}.")
    return numbers
