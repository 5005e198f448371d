"""From whatever `compare` is given to a `ScoreTable`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter
from os import PathLike
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.adapters import aligned, as_frame, as_matrix, by_position, is_instance
from rademacher.data.asking import Doubt, Question, Reading
from rademacher.data.blocks import ArrayBlocks, Blocks, ChangedBlocks, MappedBlocks
from rademacher.data.frame import ArrayFrame
from rademacher.data.options import thread_count
from rademacher.data.score_table import ScoreTable
from rademacher.data.summaries import without_summaries
from rademacher.data.units import names_a_column
from rademacher.errors import InputError
from rademacher.tables.assembly import Context, assembled
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.from_frame import frame_table, with_human
from rademacher.tables.guess.layout import NOT_LISTED
from rademacher.tables.leaderboard import averages_frame
from rademacher.tables.wide import wide_items

_FEWEST_EXAMPLES = 10


def as_score_table(scores: Any, *, n_jobs: int | None = None, **options: Any) -> ScoreTable:
    """`options` are the fields of `LayoutChoices`. Cells are read only where needed, so the table may hold NaN."""
    for name in ("groups", "y", "by", "human"):
        options[name] = aligned(options.get(name), scores, name)
    return table_of(scores, LayoutChoices.checked(**options), thread_count(n_jobs))


def table_of(scores: Any, choices: LayoutChoices, n_jobs: int) -> ScoreTable:
    if isinstance(scores, ScoreTable):
        if scores.origin is None:
            return _rechosen(scores, choices, n_jobs)
        build, earlier = scores.origin
        is_settled = all(
            value is getattr(earlier, name) or np.array_equal(value, getattr(earlier, name))
            for name, value in choices.made().items()
        )
        return scores if is_settled else remembered(build, choices.over(earlier), n_jobs)
    if isinstance(scores, str | bytes | PathLike):
        raise InputError(
            "scores must be a table, not a path. Read the file first: rademacher.read_scores(path)."
        )
    if choices.n is not None:
        return remembered(partial(frame_table, averages_frame(scores)), choices, n_jobs)
    _refuse_list_of_candidates(scores)
    if (frame := as_frame(scores)) is not None:
        frame = frame if frame.is_streamed else without_summaries(frame)
    elif choices.group_column is not None or {"id_column", "candidate_column", "y", "attempts"} & {
        *choices.made()
    }:
        frame = by_position(np.asarray(as_matrix(scores, "scores")))
        names_columns = names_a_column(choices.y) or choices.candidates or choices.id_column
        if (choices.y is not None or choices.attempts) and not names_columns:
            choices = replace(choices, candidates=tuple(frame.names))
    else:
        rows = _bare_blocks(scores)
        return _rechosen(ScoreTable(rows=rows, names=tuple(range(rows.shape[1]))), choices, n_jobs)
    return remembered(partial(frame_table, frame), choices, n_jobs)


def remembered(
    build: Callable[[LayoutChoices, int], ScoreTable], choices: LayoutChoices, n_jobs: int
) -> ScoreTable:
    """A table to which later choices apply as if they had been made at first."""
    table = build(choices, n_jobs)
    object.__setattr__(table, "origin", (build, choices))
    return table


def _refuse_list_of_candidates(scores: Any) -> None:
    """A loop over candidates leaves a list with an entry for each, and an entry would be taken for an example."""
    if not (isinstance(scores, list | tuple) and scores and hasattr(scores[0], "__len__")):
        return
    first = scores[0]
    are_numbered = not isinstance(first, Mapping) or not all(isinstance(key, str) for key in first)
    if are_numbered and not isinstance(first, str) and len(first) >= max(_FEWEST_EXAMPLES, 2 * len(scores)):
        raise Question(
            f"This list has {len(scores):,} entries of {len(first):,} scores, and each would count as one example.",
            Reading("If each is a candidate, name them: dict(enumerate(scores)), or use numpy.column_stack"),
            Reading("If each is an example, pass an array or a data frame"),
        )


def _rechosen(table: ScoreTable, choices: LayoutChoices, n_jobs: int) -> ScoreTable:
    """Apply the choices to a table whose columns are all candidates."""
    choices.refuse(
        "id_column candidate_column score_column y metric positive where include n attempts",
        "a table of bare scores",
    )
    choices = choices.over(
        LayoutChoices(score_range=table.score_range, lower_is_better=table.lower_is_better)
    )
    if choices.human is not None:
        return with_human(_rechosen(table, replace(choices, human=None), n_jobs), choices.human)
    if choices.group_column is not None or names_a_column(choices.by):
        raise InputError("This table has only candidates for columns. Give groups and by as one label a row.")
    if choices.candidates or choices.exclude:
        table = _narrowed(table, choices)
    items = wide_items(replace(table, notes=(), caveats=()), None, choices, table.place, n_jobs)
    frame = ArrayFrame([""], [np.broadcast_to(0, table.shape[0])])
    context = Context(
        frame=frame, ids=table.examples, dependence=table.dependence, folds=table.folds, measure=table.measure
    )
    new = assembled(items, context, choices)
    kept = slice(None) if items.first_rows is None else items.first_rows
    return replace(
        new,
        grouping=table.grouping.take(kept) if table.grouping and choices.groups is None else new.grouping,
        times=None if table.times is None else table.times[kept],
        human=None if table.human is None else table.human[kept],
        tasks=new.tasks or (table.tasks and table.tasks.take(kept)),
        are_independent=new.are_independent or table.are_independent,
        ignored=table.ignored,
        doubts=tuple(doubt for doubt in table.doubts if doubt.grave and not _is_answered(doubt, choices)),
        notes=(*table.notes, *new.notes),
        caveats=(*table.caveats, *new.caveats),
    )


def _is_answered(doubt: Doubt, choices: LayoutChoices) -> bool:
    """Only these answers apply to a table whose columns are already chosen."""
    given = choices.made().keys() & {"groups", "lower_is_better"}
    return any(given.intersection(reading.options or ()) for reading in doubt.readings)


def _narrowed(table: ScoreTable, choices: LayoutChoices) -> ScoreTable:
    names, kept = table.names, choices.kept(table.names, "column")
    left_out = {str(names[k]): NOT_LISTED for k in sorted(set(range(len(names))).difference(kept))}
    return replace(
        table,
        rows=ChangedBlocks(table.rows, itemgetter((slice(None), kept)), len(kept)),
        names=tuple(names[k] for k in kept),
        sizes=None if table.sizes is None else table.sizes[kept],
        human=None if table.human is None else table.human[:, kept],
        ignored={**table.ignored, **left_out},
    )


def _bare_blocks(scores: Any) -> Blocks:
    if is_instance(scores, "dask.array", "Array"):
        from rademacher.data.dask_frame import array_blocks

        sized = scores.compute_chunk_sizes() if np.isnan(scores.shape).any() else scores
        return array_blocks(as_matrix(sized, "scores"), _numbers)
    matrix = _numbers(scores)
    is_mapped = isinstance(scores, np.memmap) and scores.mode == "r"
    return MappedBlocks(matrix) if is_mapped else ArrayBlocks(matrix)


def _numbers(cells: Any) -> Array:
    matrix = as_matrix(cells, "scores")
    if matrix.dtype.kind in "OUT":
        return by_position(matrix).scores(range(matrix.shape[1]))
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"Scores must be real numbers or Booleans; got the type {matrix.dtype}.")
    return matrix if matrix.dtype.isnative else matrix.astype(matrix.dtype.newbyteorder("="))
