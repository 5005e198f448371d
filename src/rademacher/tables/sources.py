"""From whatever `compare` is given to a `ScoreTable`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter
from os import PathLike
from typing import Any, TypeVar

import numpy as np

from rademacher.arrays import Array
from rademacher.data.adapters import (
    aligned,
    as_frame,
    as_matrix,
    by_position,
    is_instance,
    with_matrices_spread,
)
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks, Blocks, ChangedBlocks, MappedBlocks
from rademacher.data.frame import ArrayFrame
from rademacher.data.grouping import names_a_column
from rademacher.data.options import thread_count
from rademacher.data.score_table import ScoreTable
from rademacher.data.summaries import without_summaries
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.layout.question import completed
from rademacher.layout.roles import NOT_LISTED
from rademacher.tables.build import with_human
from rademacher.tables.frames import Frames
from rademacher.tables.leaderboard import averages_frame
from rademacher.tables.wide import wide_items

_FEWEST_EXAMPLES = 10
_NAMING_COLUMNS = (
    "id_column candidate_column score_column y positive where include attempts category fold runs "
    "sample_weight"
)
Build = Callable[[Layout, int], ScoreTable]
Answer = TypeVar("Answer")


class OpenTable:
    """A source whose meaning is still open. A later call may settle it, and any other use asks the question."""

    def __init__(self, build: Build, told: Layout) -> None:
        self.origin = build, told

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not (hasattr(ScoreTable, name) or name in ScoreTable.__annotations__):
            raise AttributeError(name)
        return getattr(as_score_table(self), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return as_score_table(self).__array__(dtype, copy)


def as_score_table(scores: Any, *, n_jobs: int | None = None, **options: Any) -> ScoreTable:
    """`options` are the fields of `Layout`. Cells are read only where needed, so the table may hold NaN."""
    return answered(scores, options, thread_count(n_jobs), lambda table: table)


def answered(
    scores: Any,
    options: Mapping[str, Any],
    n_jobs: int,
    answer: Callable[[ScoreTable], Answer],
    trial: Callable[[ScoreTable], object] | None = None,
) -> Answer:
    """The answer for a table, or one question about all that is open. `trial` is a quick `answer`."""
    by_row = {
        name: aligned(options.get(name), scores, name)
        for name in ("groups", "y", "by", "human", "sample_weight")
    }
    new = Layout.told(**{**options, **by_row})
    build, told = opened(scores, new).origin
    is_settled = (
        isinstance(scores, ScoreTable) and scores.origin is not None and new.adds_nothing_to(scores.origin[1])
    )

    def attempt(more: Mapping[str, Any]) -> object:
        return (trial or answer)(remembered(build, Layout.told(**more).over(told), n_jobs))

    try:
        return answer(scores if is_settled else remembered(build, told, n_jobs))
    except Question as question:
        raise completed(question, attempt) from None


def told_so_far(scores: Any, options: Mapping[str, Any]) -> Layout:
    origin = scores.origin if isinstance(scores, ScoreTable | OpenTable) else None
    return Layout.told(**options).over(origin[1] if origin else Layout())


def opened(scores: Any, told: Layout) -> OpenTable:
    if isinstance(scores, ScoreTable) and scores.origin is None:
        return OpenTable(partial(_rechosen, scores), told)
    if isinstance(scores, ScoreTable | OpenTable):
        build, earlier = scores.origin
        return OpenTable(build, told.over(earlier))
    if isinstance(scores, str | bytes | PathLike):
        raise InputError(
            "scores must be a table, not a path. Read the file first: rademacher.read_scores(path)."
        )
    if told.n is not None:
        return OpenTable(Frames([averages_frame(scores)]), told)
    _refuse_list_of_candidates(scores)
    if isinstance(scores, Mapping) and told.y is not None:
        scores = with_matrices_spread(scores)
    if (frame := as_frame(scores)) is not None:
        return OpenTable(Frames([frame if frame.is_streamed else without_summaries(frame)]), told)
    if told.transpose:
        scores, told = as_matrix(scores, "scores").T, told.without("transpose")
    if not (names_a_column(told.groups) or told.options.keys() & set(_NAMING_COLUMNS.split())):
        rows = _bare_blocks(scores)
        return OpenTable(partial(_rechosen, ScoreTable(rows=rows, names=tuple(range(rows.shape[1])))), told)
    frame = by_position(np.asarray(as_matrix(scores, "scores")))
    # An array is not guessed at: every column without another job is a candidate.
    is_long = told.candidate_column or told.score_column is not None
    told = told if is_long or told.candidates else replace(told, candidates=tuple(frame.names))
    is_directed = told.y is not None or told.lower_is_better is not None
    return OpenTable(Frames([frame]), told if is_directed else replace(told, lower_is_better=False))


def remembered(build: Build, told: Layout, n_jobs: int) -> ScoreTable:
    """A table to which later options apply as if they had been given at first."""
    table = build(told, n_jobs)
    object.__setattr__(table, "origin", (build, told))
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


def _rechosen(table: ScoreTable, told: Layout, n_jobs: int) -> ScoreTable:
    """Apply the options to a table whose columns are all candidates."""
    told.refuse(f"{_NAMING_COLUMNS} metric n transpose date_order", "a table of bare scores")
    told = told.over(Layout(score_range=table.score_range, lower_is_better=table.lower_is_better))
    if names_a_column(told.groups) or names_a_column(told.by):
        raise InputError("This table has only candidates for columns. Give groups and by as one label a row.")
    if told.pass_at:
        raise InputError(
            "pass@k needs several attempts at each example, which share its id, or their --attempts (attempts=)."
        )
    if table.target and table.target.weights is not None and told.gaps:
        raise InputError("With weights, --by needs every score. Fill in the gaps, or delete their rows.")
    if told.candidates or told.exclude:
        table = _narrowed(table, told)
    items = wide_items(replace(table, notes=(), caveats=()), None, told, table.place, n_jobs)
    frame, new = ArrayFrame([""], [np.broadcast_to(0, table.shape[0])]), items.table
    kept = slice(None) if items.first_rows is None else items.first_rows
    own_groups = table.grouping and items.each(table.grouping)
    new = replace(
        new,
        examples=table.examples and table.examples.take(kept),
        grouping=own_groups if told.groups is None else items.declared(told.groups, "groups", frame),
        tasks=items.declared(told.by, "by", frame) or (table.tasks and items.each(table.tasks)),
        category=table.category and items.each(table.category),
        times=None if table.times is None else table.times[kept],
        human=None if table.human is None else table.human[kept],
        lower_is_better=told.lower_is_better,
        score_range=told.score_range,
        missing=told.missing or table.missing,
        are_independent=told.groups is False or table.are_independent,
        notes=(*table.notes, *new.caveats),
        caveats=(*table.caveats, *new.caveats),
        locate=table.locate if items.first_rows is None else None,
        layout=table.layout or told,
    )
    return new if told.human is None else with_human(new, told.human)


def _narrowed(table: ScoreTable, told: Layout) -> ScoreTable:
    names, kept = table.names, told.kept(table.names, "column")
    left_out = {str(names[k]): NOT_LISTED for k in sorted(set(range(len(names))).difference(kept))}
    return replace(
        table,
        rows=ChangedBlocks(table.rows, itemgetter((slice(None), kept)), len(kept)),
        names=tuple(names[k] for k in kept),
        sizes=None if table.sizes is None else table.sizes[kept],
        human=None if table.human is None else table.human[:, kept],
        runs=None if table.runs is None else table.runs[:, kept],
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
