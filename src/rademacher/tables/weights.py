"""Rows that count unequally."""

from dataclasses import replace

import numpy as np

from rademacher.arrays import Integers
from rademacher.data.codes import Codes
from rademacher.data.column import column_at
from rademacher.data.score_table import Judging, ScoreTable
from rademacher.errors import InputError
from rademacher.layout.roles import Roles
from rademacher.wording import counted


def weighted(table: ScoreTable, roles: Roles, ids: Codes | None, first_rows: Integers | None) -> ScoreTable:
    """Rows that share one of the `ids` are one row of the table, which starts at its one of `first_rows`."""
    from rademacher.metrics.base import Metric  # slow to import

    column = column_at(roles.frame, roles.weights[0])
    weights = column.numbers().astype(np.float64)
    if (weights < 0).any():
        raise column.fault(weights < 0, "a negative weight", "Weights must be at least 0")
    if ids is not None and (differs := weights != weights[ids.first_rows][ids.codes]).any():
        raise column.fault(
            differs, "a second weight for one example", "Give all of an example's rows one weight"
        )
    weights = weights if first_rows is None else weights[first_rows]
    if not weights.any():
        raise InputError(f"The weights in {column.name!r} are all 0. Give some rows more.")
    caveats = []
    if not weights.all():
        caveats.append(f"Left out {counted(int(np.count_nonzero(weights == 0)), 'row')} whose weight is 0.")
        table, weights = table.take(np.flatnonzero(weights)), weights[weights > 0]
    if np.ptp(weights):
        caveats.append(
            f"Each row counts by its {column.name!r}, and the bounds are about the weighted score."
        )
        target = table.target or Judging(Metric(name="mean", title="score", takes="scores"), None)
        metric = replace(target.metric, title=f"row-weighted {target.metric.title}", trivial=None)
        # A weighted mean is no mean of the cells, which a truth tells every call that would take one.
        truth = weights if target.truth is None else target.truth
        table = replace(table, target=Judging(metric, None, truth, weights / weights.max()))
    return replace(table, caveats=(*table.caveats, *caveats), notes=(*table.notes, *caveats))
