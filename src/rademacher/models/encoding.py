"""A table's columns as numbers that any estimator takes. No step looks at the labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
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


def cells_of(
    columns: Sequence[Column], texts: Sequence[bool] | None = None
) -> tuple[Array, tuple[bool, ...]]:
    """Text and numbers as they are, for `with_encoder`, and which columns are text."""
    texts = tuple(map(is_text, columns) if texts is None else texts)
    cells = np.empty((len(columns[0]), len(columns)), object if any(texts) else np.float64)
    for k, column in enumerate(columns):
        if texts[k]:
            coded = column.categorical()
            cells[:, k] = np.array([*map(str, coded.levels or ()), ""], object)[coded.values]
        else:
            cells[:, k] = np.where(column.missing(), np.nan, _filled(column).values)
    return cells, texts


def with_encoder(estimator: Any, texts: Sequence[bool]) -> Any:
    """Categories and medians are learnt in each fit, so that held-out rows play no part in them."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), np.flatnonzero(texts)),
        remainder=SimpleImputer(strategy="median", keep_empty_features=True),
    )
    return make_pipeline(encoder, estimator)


def _filled(column: Column) -> Column:
    values, missing = np.zeros(len(column)), column.missing()
    if not missing.all():
        values[~missing] = replace(
            column.take(~missing), source=column.source.taken(np.flatnonzero(~missing))
        ).numbers()
        values[missing] = np.median(values[~missing])
    return replace(column, values=values, levels=None)
