"""From whatever `compare` is given to a `ScoreTable`."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from operator import itemgetter
from os import PathLike
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.inputs.options import thread_count
from rademacher.inputs.rows import ArrayRows, Rows
from rademacher.inputs.table import ScoreTable
from rademacher.inputs.tabular.adapters import as_columns, is_instance, unmasked
from rademacher.inputs.tabular.choices import Choices, checked_choices
from rademacher.inputs.tabular.columns import ArrayColumns
from rademacher.inputs.tabular.items import from_wide, group_labels
from rademacher.inputs.tabular.layout import NOT_LISTED
from rademacher.inputs.tabular.names import positions_of
from rademacher.inputs.tabular.pieces import ChangedRows, MappedRows
from rademacher.inputs.tabular.tabulate import ReadTable, tabulate

Names = Hashable | Sequence[Hashable] | None


def as_score_table(
    scores: Any,
    *,
    id_column: Names = None,
    candidates: Names = None,
    exclude: Names = None,
    candidate_column: Names = None,
    score_column: Hashable | None = None,
    groups: Any = None,
    missing: str = "refuse",
    date_order: str | None = None,
    score_range: Sequence[float] | None = None,
    lower_is_better: bool | None = None,
    n_jobs: int | None = None,
) -> ScoreTable:
    """Decide which columns are candidates, and return them with what is known about the rows.

    Cells are read only where that is needed, so under `missing="refuse"` the table may still hold NaN.
    """
    choices = checked_choices(
        id_column=id_column,
        candidates=candidates,
        exclude=exclude,
        candidate_column=candidate_column,
        score_column=score_column,
        groups=groups,
        missing=missing,
        date_order=date_order,
        score_range=score_range,
        lower_is_better=lower_is_better,
    )
    return table_of(scores, choices, thread_count(n_jobs))


def table_of(scores: Any, choices: Choices, n_jobs: int) -> ScoreTable:
    if isinstance(scores, ReadTable) and scores.origin is not None:
        columns, earlier = scores.origin
        is_settled = all(
            np.array_equal(value, getattr(earlier, name)) for name, value in choices.made().items()
        )
        return scores if is_settled else tabulate(columns, choices.over(earlier), n_jobs)
    if isinstance(scores, ScoreTable):
        return _with_choices(scores, choices, n_jobs)
    if isinstance(scores, str | bytes | PathLike):
        raise InputError(
            "scores must be a table, not a path. Read the file first: rademacher.read_scores(path)."
        )
    if (named := as_columns(scores)) is not None:
        return tabulate(named, choices, n_jobs)
    if choices.id_column or choices.group_column is not None or choices.candidate_column:
        return tabulate(_by_position(_matrix(scores)), choices, n_jobs)
    rows = _bare_rows(scores)
    return _with_choices(ScoreTable(rows=rows, names=tuple(range(rows.shape[1]))), choices, n_jobs)


def _with_choices(table: ScoreTable, choices: Choices, n_jobs: int) -> ScoreTable:
    """Apply the choices to a table whose columns are all candidates."""
    if choices.id_column or choices.group_column is not None or choices.candidate_column:
        raise InputError("This table has only candidates for columns. Give groups as one label a row.")
    choices = choices.over(Choices(score_range=table.score_range, lower_is_better=table.lower_is_better))
    if choices.candidates or choices.exclude:
        table = _narrowed(table, choices)
    items = from_wide(table.rows, table.names, None, choices, table.place, n_jobs)
    groups = (
        table.groups if choices.groups is None else group_labels(choices.groups, {table.shape[0]}).values()
    )
    kept = slice(None) if items.first_rows is None else items.first_rows
    ids, groups, dates = (
        None if each is None else np.asarray(each)[kept] for each in (table.ids, groups, table.dates)
    )
    return replace(
        table,
        rows=items.rows,
        ids=ids,
        groups=groups,
        dates=dates,
        notes=(*table.notes, *items.notes),
        score_range=choices.score_range,
        lower_is_better=choices.lower_is_better,
    )


def _narrowed(table: ScoreTable, choices: Choices) -> ScoreTable:
    names = table.names
    wanted = positions_of(choices.candidates, names, "candidates", "column") or range(len(names))
    excluded = set(positions_of(choices.exclude, names, "exclude", "column"))
    kept = [k for k in wanted if k not in excluded]
    if not kept:
        raise InputError("No candidate is left to compare.")
    left_out = {str(names[k]): NOT_LISTED for k in sorted(set(range(len(names))).difference(kept))}
    return replace(
        table,
        rows=ChangedRows(table.rows, itemgetter((slice(None), kept)), len(kept)),
        names=tuple(names[k] for k in kept),
        ignored={**table.ignored, **left_out},
    )


def _bare_rows(scores: Any) -> Rows:
    if is_instance(scores, "dask.array", "Array"):
        from rademacher.inputs.tabular.dask_input import array_rows

        sized = scores.compute_chunk_sizes() if np.isnan(scores.shape).any() else scores
        return array_rows(_two_dimensional(sized), _numbers)
    matrix = _numbers(_matrix(scores))
    return MappedRows(matrix) if isinstance(scores, np.memmap) and scores.mode == "r" else ArrayRows(matrix)


def _matrix(scores: Any) -> Array:
    try:
        array = unmasked(scores.toarray() if hasattr(scores, "toarray") else scores)
    except ValueError:
        short = next((k for k, row in enumerate(scores) if np.shape(row) != np.shape(scores[0])), 0)
        raise InputError(
            f"Row {short} (counting from 0) differs in length from row 0. Every row needs a score for each candidate."
        ) from None
    if array.ndim == 0:
        raise InputError(
            f"scores must be a table with a row for each example and a column for each candidate, such as an "
            f"array or a data frame; got {type(scores).__name__}."
        )
    return _two_dimensional(array)


def _two_dimensional(array: Any) -> Any:
    if array.ndim not in (1, 2):
        raise InputError(f"scores must have rows and columns, and no more axes; got the shape {array.shape}.")
    if array.size == 0:
        raise InputError(f"The table is empty: its shape is {array.shape}.")
    return array if array.ndim == 2 else array[:, None]


def _numbers(cells: Any) -> Array:
    matrix = unmasked(cells)
    if matrix.dtype.kind in "OUT":
        return _by_position(matrix).scores(range(matrix.shape[1]))
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"Scores must be real numbers or Booleans; got the type {matrix.dtype}.")
    return matrix if matrix.dtype.isnative else matrix.astype(matrix.dtype.newbyteorder("="))


def _by_position(matrix: Array) -> ArrayColumns:
    return ArrayColumns(range(matrix.shape[1]), list(matrix.T))
