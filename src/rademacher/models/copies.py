"""Rows that are copies of others, as after oversampling or a join, and so are no new evidence."""

from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.data.codes import factorize
from rademacher.data.column import Column, as_columns
from rademacher.data.grouping import HARMLESS_COPIES
from rademacher.errors import InputError
from rademacher.machine.fingerprints import fingerprint

_FEWEST_DISTINCT = 20  # with fewer, a pattern is too likely to be chance
_BEYOND_CHANCE = 10  # times the equal pairs that independent columns would give
_MOST_INSPECTED = 64  # columns
_MOST_SAMPLED = 1024  # rows
_CELLS_AT_ONCE = 2**20


def distinct_among_copies(rows: Any) -> Integers | None:
    """The first row of each kind, if many more are equal than the ties within each column explain.

    `rows` is a matrix, dense or sparse, or an array of texts, whose words count as columns.
    """
    if _is_dense(rows) and not _has_ties(rows[:, 0]):
        return None
    n, firsts = len(keys := _keys(rows)), np.sort(np.unique(keys, return_index=True)[1])
    if len(firsts) < _FEWEST_DISTINCT or n - len(firsts) < HARMLESS_COPIES * n:
        return None
    expected_pairs = n * n / 2
    for chance in _chances_of_ties(rows, firsts):
        expected_pairs *= chance
        if n - len(firsts) > _BEYOND_CHANCE * max(expected_pairs, 0.5):
            return firsts
    return None


def _is_dense(rows: Any) -> bool:
    return isinstance(rows, np.ndarray) and rows.ndim == 2


def _keys(rows: Any) -> Array:
    if rows.ndim == 1:
        return factorize(rows).codes
    weights = np.random.default_rng(0).random(rows.shape[1])
    if not _is_dense(rows):
        return np.asarray(rows @ weights)
    blocks = np.array_split(rows, 1 + rows.size // _CELLS_AT_ONCE)
    return np.concatenate([np.einsum("ij,j->i", np.asarray(block, np.float64), weights) for block in blocks])


def _chances_of_ties(rows: Any, firsts: Integers) -> Iterator[float]:
    if _is_dense(rows):
        for column in rows.T[:: 1 + rows.shape[1] // (_MOST_INSPECTED + 1)]:
            yield np.square(np.unique(column[firsts], return_counts=True)[1] / len(firsts)).sum()
        return
    if rows.ndim == 1:
        counts = np.array(list(Counter(word for k in firsts for word in set(rows[k].split())).values()))
    else:
        counts = np.bincount(rows[firsts].nonzero()[1])
    shares = counts / len(firsts)  # of the rows that have each word, or a cell other than 0
    yield np.prod(1 - 2 * shares * (1 - shares))


def _has_ties(column: Array) -> bool:
    return len(np.unique(column)) <= (1 - HARMLESS_COPIES) * len(column)


def sign_of_copies(X: Any, groups: Array | None, unit: str = "rows") -> str | None:
    """How few are distinct, if some rows of `X` look like copies. A group's first row stands for it."""
    columns = _columns(X)
    if (texts := _texts(X)) is not None:
        rows: Any = texts
    elif hasattr(X, "tocsr"):
        rows = X.tocsr()
    elif columns is None or (groups is None and not _has_ties(_as_matrix(columns[:1])[0])):
        return None
    else:
        rows = _as_matrix(columns).T
    if groups is not None:
        rows, unit = rows[np.unique(groups, return_index=True)[1]], "groups"
    distinct = distinct_among_copies(rows)
    return None if distinct is None else f"{len(distinct):,} of the {rows.shape[0]:,} {unit} are distinct"


def _texts(X: Any) -> Array | None:
    """The cells, if `X` is one column of text."""
    if hasattr(X, "tocsr") or getattr(X, "shape", (0,))[1:] not in ((), (1,)):
        return None
    cells = X if isinstance(X, list) else np.asarray(X).ravel()
    return np.array(cells, object) if all(isinstance(cell, str) for cell in cells) else None


def as_numbers(X: Any) -> Array | None:
    """Finite numbers that are equal where the cells are. None unless `X` is a dense table."""
    columns = _columns(X)
    return None if columns is None else _as_matrix(columns).T


def sampled_cells(X: Any) -> Array:
    """Numbers from rows spread over `X`, which tell it from another sample, in whichever container it comes."""
    rows = X.tocsr() if hasattr(X, "tocsr") else getattr(X, "iloc", X)
    n, *shape = (
        (len(X), np.size(X[0]) if isinstance(X[0], np.ndarray) else 1) if isinstance(X, list) else X.shape
    )
    some = rows[:: 1 + n // min(_MOST_SAMPLED, 2 + _CELLS_AT_ONCE // max(1, prod(shape)))]
    if hasattr(X, "tocsr"):
        return np.asarray(some.data[some.data != 0])
    if (texts := _texts(some)) is not None:
        return np.frombuffer("".join(texts).encode(errors="replace"), np.uint8)
    if (numbers := as_numbers(some)) is not None:
        return numbers[numbers != 0]
    return np.frombuffer(fingerprint(rows[:: 1 + n // 16]).encode(), np.uint8)


def _columns(X: Any) -> Array | list[Column] | None:
    is_nested = isinstance(X, list) and isinstance(X[0], list | tuple | np.ndarray)
    if isinstance(X, np.ndarray) and X.ndim > 1 and X.dtype.kind in "biuf" and X.size:
        return np.asarray(X).reshape(len(X), -1).T
    if hasattr(X, "tocsr") or not (is_nested or len(getattr(X, "shape", ())) == 2):
        return None
    try:
        return as_columns(X)
    except (InputError, TypeError):  # cells that only the model can read, such as lists
        return None


def _as_matrix(columns: Array | list[Column]) -> Array:
    """A row for each column."""
    if isinstance(columns, list):
        coded = (each if each.values.dtype.kind in "biuf" else each.categorical() for each in columns)
        columns = np.array([each.values for each in coded], np.float64)
    is_finite = columns.dtype.kind != "f" or np.isfinite(columns).all()
    return columns if is_finite else np.nan_to_num(columns, nan=-np.pi, posinf=1e9, neginf=-1e9)


def row_keys(X: Any) -> Array:
    """Equal for equal rows, in this table or another."""
    if hasattr(X, "tocsr"):
        return np.asarray(X @ np.random.default_rng(0).random(X.shape[1]))
    cells = X if isinstance(X, list) else np.asarray(X).reshape(X.shape[0], -1)
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        return np.array([hash(row.tobytes()) for row in cells.astype(np.float32, copy=False)])
    return np.array([hash(repr(row.tolist() if isinstance(row, np.ndarray) else row)) for row in cells])
