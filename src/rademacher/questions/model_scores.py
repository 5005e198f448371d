"""From models' scores on rows to the result of `compare`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.options import declared_range, draw_count
from rademacher.data.score_table import ScoreTable
from rademacher.data.units import Grouping
from rademacher.models.scorers import RowScorer
from rademacher.models.workers import one_native_thread
from rademacher.questions.compare import compare
from rademacher.questions.compare.folds import widened
from rademacher.results.comparison import Comparison


def compared(
    scores: Floats,
    names: Sequence[Hashable],
    scorer: RowScorer,
    *,
    grouping: Grouping | None,
    times: Array | None = None,
    score_range: Any,
    dependence: str | None = None,
    widening: float = 1.0,
    ignored: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
    **options: Any,
) -> dict[str, Any]:
    """The fields of the `Comparison`. A range comes from the scorer or the user, never from the scores."""
    table = ScoreTable(
        rows=ArrayBlocks(scores),
        names=tuple(names),
        grouping=grouping,
        times=times,
        measure=scorer.name,
        dependence=dependence,
        ignored=ignored or {},
        notes=tuple(notes),
    )
    limits: Any = (scorer.limits or "unbounded") if score_range is None else score_range
    with one_native_thread():  # on a few columns, waking BLAS's threads takes longer than the products
        comparison = compare(table, score_range=limits, **options)
    if widening > 1:
        comparison = widened(comparison, widening)
    return {field.name: getattr(comparison, field.name) for field in fields(Comparison)}


def check_options(names: Sequence[Hashable], scorer: RowScorer, **options: Any) -> None:
    """Let `compare` refuse its options, on one made-up row, before any time goes into fits."""
    limits = declared_range(None if isinstance(options["score_range"], str) else options["score_range"])
    row = np.full((1, len(names)), (limits or scorer.limits or (0.0,))[0])
    draw_count(options["n_draws"])
    options.update(n_draws=2, n_jobs=1)
    compared(row, names, scorer, grouping=None, **options)
