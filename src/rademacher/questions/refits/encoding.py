"""A table's columns as numbers that any estimator takes. No step looks at the labels."""

from typing import Any

import numpy as np

from rademacher.arrays import Booleans, Floats
from rademacher.errors import InputError
from rademacher.inputs.attributes import Attribute, as_attributes
from rademacher.reports.text import listed

MAX_CATEGORIES = 100
MAX_CELLS = 500_000_000


def encoded(table: Any, *, scaled: bool) -> tuple[Floats, list[str]]:
    """The matrix, and sentences that say what was done."""
    columns = as_attributes(table)
    texts = [column for column in columns if _is_text(column)]
    n, width = len(columns[0]), len(columns) + sum(_category_count(column) - 1 for column in texts)
    if n * width > MAX_CELLS:
        raise InputError(
            f"{n:,} rows by {width:,} encoded columns pass the limit of {MAX_CELLS:,} cells. "
            "Use fewer rows or columns."
        )
    parts = [_indicators(column) if _is_text(column) else _filled(column) for column in columns]
    matrix = np.column_stack(parts).astype(np.float64, copy=False)
    steps = []
    if texts:
        steps.append(f"one column for each category of {listed([str(column.name) for column in texts])}")
    if gaps := [str(column.name) for column in columns if not _is_text(column) and column.missing().any()]:
        steps.append(f"the median for missing values of {listed(gaps)}")
    if scaled:
        matrix -= matrix.mean(axis=0)
        matrix /= np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1)
        steps.append("every feature standardised")
    return matrix, [f"The model got {'; '.join(steps)}."] if steps else []


def _is_text(column: Attribute) -> bool:
    return not all(isinstance(level, bool) for level in column.levels or ())


def _category_count(column: Attribute) -> int:
    count = len(column.levels or ()) + int(column.missing().any())
    if count > MAX_CATEGORIES:
        raise InputError(
            f"Column {column.name!r} is neither numbers nor at most {MAX_CATEGORIES} categories. "
            "Leave it out with --exclude, or encode it as numbers."
        )
    return count


def _filled(column: Attribute) -> Floats:
    values, missing = column.values.astype(np.float64), column.missing()
    if column.levels:  # true and false
        values = np.array(column.levels, np.float64)[column.values]
    if np.isinf(values).any():
        raise InputError(
            f"Column {column.name!r} is infinite in row {np.isinf(values).argmax()} (counting from 0). "
            "Correct that cell, or empty it."
        )
    if missing.any():
        values[missing] = 0.0 if missing.all() else np.median(values[~missing])
    return values


def _indicators(column: Attribute) -> Booleans:
    return column.values[:, None] == np.unique(column.values)
