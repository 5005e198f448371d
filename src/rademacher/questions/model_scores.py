"""From what a judge found of the models to the result of `compare`."""

from collections.abc import Hashable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from rademacher.data.blocks import ArrayBlocks
from rademacher.data.options import draw_count
from rademacher.data.score_table import ScoreTable
from rademacher.models.judging.base import Judge
from rademacher.models.rows import Rows
from rademacher.models.scorers import Scorer
from rademacher.models.workers import one_native_thread
from rademacher.questions.compare import compare
from rademacher.results.comparison import Comparison


def compared(table: ScoreTable, judge: Judge, rows: Rows, **options: Any) -> dict[str, Any]:
    """From the judge's table, the fields of a `ModelComparison`, but for its estimator."""
    name, caveats = judge.scorer.name, (*judge.caveats, *rows.caveats)
    table = replace(
        table,
        grouping=rows.grouping and rows.grouping.take(judge.rows),
        times=None if rows.times is None else rows.times[judge.rows],
        dependence=rows.dependence if rows.times is None else None,
        widening=rows.widening,
        measure=name,
        notes=(*rows.notes, *caveats),
        caveats=caveats,
    )
    comparison = _compare(table, time_series=rows.times is not None, **options)
    assert isinstance(table.rows, ArrayBlocks)
    row_scores = {} if table.target else dict(zip(table.names, table.rows.array.T, strict=True))
    own = {"scoring": name, "row_scores": row_scores}
    return {field.name: getattr(comparison, field.name) for field in fields(Comparison)} | own


def _compare(table: ScoreTable, **options: Any) -> Comparison:
    limits: Any = None if table.target else table.score_range or "unbounded"
    with one_native_thread():  # on a few columns, waking BLAS's threads takes longer than the products
        return compare(table, score_range=limits, lower_is_better=False, **options)


def check_options(names: Sequence[Hashable], scorer: Scorer, **options: Any) -> None:
    """Let `compare` refuse its options, on one made-up row, before any time goes into fits."""
    row = np.full((1, len(names)), scorer.limits[0] if scorer.limits else 0.0)
    draw_count(options["n_draws"])
    options.update(n_draws=2, n_jobs=1)
    _compare(ScoreTable(rows=ArrayBlocks(row), names=tuple(names), score_range=scorer.limits), **options)
