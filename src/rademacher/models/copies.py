"""Rows that are copies of others, as after oversampling or a join, and so are no new evidence."""

from typing import Any

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.data.column import Column, as_columns
from rademacher.data.units import HARMLESS_COPIES
from rademacher.errors import InputError

_FEWEST_DISTINCT = 20  # with fewer, a pattern is too likely to be chance
_BEYOND_CHANCE = 10  # times the equal pairs that independent columns would give
_MOST_INSPECTED = 64  # columns
_CELLS_AT_ONCE = 2**20


def distinct_among_copies(values: Array) -> Integers | None:
    """The first row of each kind, if many more are equal than the ties within each column explain."""
    n, width = values.shape
    if not _has_ties(values[:, 0]):
        return None
    weights = np.random.default_rng(0).random(width)
    blocks = np.array_split(values, 1 + values.size // _CELLS_AT_ONCE)
    keys = np.concatenate([np.einsum("ij,j->i", np.asarray(block, np.float64), weights) for block in blocks])
    copies = n - len(np.unique(keys))
    if n - copies < _FEWEST_DISTINCT or copies < HARMLESS_COPIES * n:
        return None
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    expected_pairs = n * n / 2
    for column in values.T[:: 1 + width // (_MOST_INSPECTED + 1)]:
        shares = np.unique(column[firsts], return_counts=True)[1] / len(firsts)
        expected_pairs *= np.square(shares).sum()  # the chance of a tie
        if copies > _BEYOND_CHANCE * max(expected_pairs, 0.5):
            return firsts
    return None


def _has_ties(column: Array) -> bool:
    return len(np.unique(column)) <= (1 - HARMLESS_COPIES) * len(column)


def sign_of_copies(X: Any, groups: Array | None, rows: str = "rows") -> str | None:
    """How few are distinct, if some rows of `X` look like copies. A group's first row stands for it."""
    columns = _columns(X)
    if columns is None or (groups is None and not _has_ties(_as_matrix(columns[:1])[0])):
        return None
    values = _as_matrix(columns).T
    if groups is not None:
        values, rows = values[np.unique(groups, return_index=True)[1]], "groups"
    distinct = distinct_among_copies(values)
    return None if distinct is None else f"{len(distinct):,} of the {len(values):,} {rows} are distinct"


def as_numbers(X: Any) -> Array | None:
    """Finite numbers that are equal where the cells are. None unless `X` is a dense table."""
    columns = _columns(X)
    return None if columns is None else _as_matrix(columns).T


def _columns(X: Any) -> Array | list[Column] | None:
    is_nested = isinstance(X, list) and isinstance(X[0], list | tuple | np.ndarray)
    if hasattr(X, "tocsr") or not (is_nested or len(getattr(X, "shape", ())) == 2):
        return None
    if isinstance(X, np.ndarray) and X.dtype.kind in "biuf" and X.size:
        return np.asarray(X).T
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
