"""From whatever `compare` is given to a `ScoreTable`."""

from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.inputs.rows import ArrayRows
from rademacher.inputs.table import ScoreTable


def as_score_table(
    scores: Any,
    *,
    id_column: Any = None,
    candidates: Any = None,
    groups: Any = None,
    missing: str = "refuse",
    score_range: Any = None,
    lower_is_better: bool | None = None,
    n_jobs: int | None = None,
) -> ScoreTable:
    """Decide which columns are candidates, and return them with what is known about the rows."""
    if isinstance(scores, ScoreTable):
        return scores if groups is None else replace(scores, groups=np.asarray(groups))
    if not hasattr(scores, "columns") and not isinstance(scores, dict):
        array = np.asarray(scores)
        array = array.reshape(len(array), -1)
        labels = None if groups is None else np.asarray(groups)
        return ScoreTable(rows=ArrayRows(array), names=tuple(range(array.shape[1])), groups=labels)
    columns = {name: np.asarray(scores[name]) for name in getattr(scores, "columns", scores)}
    ids = columns.pop(id_column or "id", None)
    if groups is not None:
        groups = columns.pop(groups) if isinstance(groups, str) else np.asarray(groups)
    names = candidates or [name for name in columns if columns[name].dtype.kind in "biuf" and name != "label"]
    is_dated = ids is not None and str(ids[0])[4:8:3] == "--"
    return ScoreTable(
        rows=ArrayRows(np.column_stack([columns[name] for name in names])),
        names=tuple(names),
        ids=ids,
        groups=groups,
        dates=np.asarray(ids, "datetime64[D]") if is_dated else None,
        ignored={name: "not scores" for name in columns if name not in names},
    )
