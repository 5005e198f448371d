"""From what a judge found of the models to the result of `compare`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.options import Range, declared_range, draw_count
from rademacher.data.score_table import ScoreTable
from rademacher.data.units import Grouping
from rademacher.errors import InputError
from rademacher.models.judging.base import Judge
from rademacher.models.scorers import Scorer
from rademacher.models.workers import one_native_thread
from rademacher.questions.compare import compare
from rademacher.results.comparison import Comparison


def compared(
    cells: Floats,
    names: Sequence[Hashable],
    judge: Judge,
    *,
    grouping: Grouping | None,
    times: Array | None = None,
    score_range: Any,
    dependence: str | None = None,
    widening: float = 1.0,
    ignored: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
    caveats: Sequence[str] = (),
    **options: Any,
) -> dict[str, Any]:
    """The fields of a `ModelComparison`, but for its estimator."""
    limits, caveats = _limits(judge.scorer, score_range), (*judge.caveats, *caveats)
    table = replace(
        judge.table(cells, names, limits),
        grouping=grouping,
        times=times,
        measure=judge.scorer.name,
        dependence=dependence,
        widening=widening,
        ignored=ignored or {},
        notes=(*notes, *caveats),
        caveats=caveats,
    )
    comparison = _compare(table, **options)
    row_scores = {} if table.target else dict(zip(names, cells.T, strict=True))
    own = {"scoring": judge.scorer.name, "row_scores": row_scores}
    return {field.name: getattr(comparison, field.name) for field in fields(Comparison)} | own


def _limits(scorer: Scorer, score_range: Any) -> Range | None:
    """A range comes from the scorer or the user, never from the scores."""
    if score_range is None:
        return scorer.limits
    return (
        None if isinstance(score_range, str) and score_range == "unbounded" else declared_range(score_range)
    )


def _compare(table: ScoreTable, **options: Any) -> Comparison:
    limits: Any = None if table.target else table.score_range or "unbounded"
    with one_native_thread():  # on a few columns, waking BLAS's threads takes longer than the products
        return compare(table, score_range=limits, lower_is_better=False, **options)


def check_options(names: Sequence[Hashable], scorer: Scorer, *, score_range: Any, **options: Any) -> None:
    """Let `compare` refuse its options, on one made-up row, before any time goes into fits."""
    limits = _limits(scorer, score_range)
    if scorer.metric and limits != scorer.limits:
        raise InputError(
            f"score_range does not apply to {scorer.name}. For a proof on errors, use neg_mean_squared_error or "
            "neg_mean_absolute_error with a range."
        )
    row = np.full((1, len(names)), limits[0] if limits else 0.0)
    draw_count(options["n_draws"])
    options.update(n_draws=2, n_jobs=1)
    _compare(ScoreTable(rows=ArrayBlocks(row), names=tuple(names), score_range=limits), **options)
