"""A table's columns as numbers that any estimator takes. No step looks at the labels."""

import numpy as np
import polars as pl

from rademacher.arrays import Array, Floats
from rademacher.errors import InputError
from rademacher.reports.text import listed

MAX_CATEGORIES = 100
MAX_CELLS = 500_000_000


def encoded(frame: pl.DataFrame, *, scaled: bool) -> tuple[Floats, list[str]]:
    """The matrix, and sentences that say what was done."""
    if not (frame.height and frame.width):
        raise InputError("The table needs at least one row, and one feature besides the target.")
    texts = [column for column in frame if not _is_quantity(column)]
    width = frame.width + sum(_category_count(column) - 1 for column in texts)
    if frame.height * width > MAX_CELLS:
        raise InputError(
            f"{frame.height:,} rows by {width:,} encoded columns pass the limit of {MAX_CELLS:,} cells. "
            "Use fewer rows or columns."
        )
    parts = [_filled(column) if _is_quantity(column) else _indicators(column) for column in frame]
    matrix = np.column_stack(parts).astype(np.float64, copy=False)
    steps = []
    if texts:
        steps.append(f"one column for each category of {listed([column.name for column in texts])}")
    if gaps := [column.name for column in frame if _is_quantity(column) and np.isnan(_numbers(column)).any()]:
        steps.append(f"the median for missing values of {listed(gaps)}")
    if scaled:
        matrix -= matrix.mean(axis=0)
        matrix /= np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1)
        steps.append("every feature standardised")
    return matrix, [f"The model got {'; '.join(steps)}."] if steps else []


def _is_quantity(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype in (pl.Boolean, pl.Null)


def _category_count(column: pl.Series) -> int:
    if column.dtype.is_nested() or column.n_unique() > MAX_CATEGORIES:
        raise InputError(
            f"Column {column.name!r} is neither numbers nor at most {MAX_CATEGORIES} categories. "
            "Leave it out with --exclude, or encode it as numbers."
        )
    return column.n_unique()


def _numbers(column: pl.Series) -> Floats:
    return (column.to_physical() if column.dtype.is_temporal() else column).cast(pl.Float64).to_numpy()


def _filled(column: pl.Series) -> Floats:
    values = _numbers(column)
    if np.isinf(values).any():
        raise InputError(
            f"Column {column.name!r} is infinite in row {np.isinf(values).argmax()} (counting from 0). "
            "Correct that cell, or empty it."
        )
    missing = np.isnan(values)
    if missing.any():
        return np.where(missing, 0.0 if missing.all() else np.median(values[~missing]), values)
    return values


def _indicators(column: pl.Series) -> Array:
    codes = column.cast(pl.String).rank("dense").fill_null(0).to_numpy()
    return codes[:, None] == np.unique(codes)
