"""From models' scores on rows to the result of `compare`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.inputs.options import declared_range
from rademacher.inputs.rows import ArrayRows
from rademacher.inputs.table import ScoreTable
from rademacher.questions.compare import compare
from rademacher.questions.refits.scorers import RowScorer
from rademacher.results.comparison import Comparison


def compared(
    scores: Floats,
    names: Sequence[Hashable],
    scorer: RowScorer,
    *,
    groups: Array | None,
    score_range: Any,
    dependence: str | None = None,
    ignored: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
    **options: Any,
) -> dict[str, Any]:
    """The fields of the `Comparison`. A range comes from the scorer or the user, never from the scores."""
    table = ScoreTable(
        rows=ArrayRows(scores),
        names=tuple(names),
        groups=groups,
        dependence=dependence,
        ignored=ignored or {},
        notes=tuple(notes),
    )
    limits: Any = (scorer.limits or "unbounded") if score_range is None else score_range
    comparison = compare(table, score_range=limits, **options)
    return {field.name: getattr(comparison, field.name) for field in fields(Comparison)}


def check_options(names: Sequence[Hashable], scorer: RowScorer, **options: Any) -> None:
    """Let `compare` refuse its options, on one made-up row, before any time goes into fits."""
    limits = declared_range(None if isinstance(options["score_range"], str) else options["score_range"])
    row = np.full((1, len(names)), (limits or scorer.limits or (0.0,))[0])
    compared(row, names, scorer, groups=None, **options)
