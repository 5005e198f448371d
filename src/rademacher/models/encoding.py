"""A table's columns as numbers that any estimator takes. No step looks at the labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rademacher.arrays import Floats
from rademacher.data.column import Column
from rademacher.data.features import encoded, is_text
from rademacher.wording import listed


def prepared(columns: Sequence[Column], *, scaled: bool) -> tuple[Floats, list[str]]:
    """The matrix, and sentences that say what was done."""
    texts = [column for column in columns if is_text(column)]
    gaps = [column for column in columns if column not in texts and column.missing().any()]
    matrix = encoded([_filled(column) if column in gaps else column for column in columns]).values
    steps = []
    if texts:
        steps.append(f"one column for each category of {listed([column.name for column in texts])}")
    if gaps:
        steps.append(f"the median for missing values of {listed([column.name for column in gaps])}")
    if scaled:
        matrix -= matrix.mean(axis=0)
        matrix /= np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1)
        steps.append("every feature standardised")
    return matrix, [f"The model got {'; '.join(steps)}."] if steps else []


def _filled(column: Column) -> Column:
    values, missing = np.zeros(len(column)), column.missing()
    if not missing.all():
        values[~missing] = replace(
            column.take(~missing), source=column.source.taken(np.flatnonzero(~missing))
        ).numbers()
        values[missing] = np.median(values[~missing])
    return replace(column, values=values, levels=None)
