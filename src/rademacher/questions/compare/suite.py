"""A suite: a leaderboard for each task, and one overall among the candidates that ran them all."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.gaffke import gaffke_rejects
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.codes import Codes
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.base import Budget
from rademacher.evidence.scale import Scale
from rademacher.questions.compare.baseline import without_filled_baseline
from rademacher.questions.compare.scoring import Settings, held
from rademacher.results.comparison import Comparison
from rademacher.results.on_demand import OnDemand
from rademacher.tables.sources import as_score_table
from rademacher.wording import counted, listed

_MOST_TASKS = 2000
_DRAWS_A_TASK = 512
_ROWS_OF_A_TASK = 5  # a candidate that lacks a whole category of fewer may just have scattered gaps

_CHOOSE = "Choose the tasks with --where or --task."

Boards = Mapping[Hashable, Comparison]
Compare = Callable[[Settings, ScoreTable], Comparison]


def by_task(source: ScoreTable, settings: Settings, compare: Compare) -> Comparison:
    assert source.tasks is not None
    tasks, names = source.tasks.codes, source.names
    if tasks.count > _MOST_TASKS:
        raise InputError(
            f"--by has {tasks.count:,} values, and the limit is {_MOST_TASKS:,}. For related rows, use --group."
        )
    cells = held(source, "--by", dtype=None)
    source, unlisted = replace(source, rows=ArrayBlocks(cells)), settings.tried(source) - len(names)
    has_gaps = cells.dtype.kind == "f" and bool(np.isnan(cells).any())
    ran = _attendance(cells, tasks) if has_gaps else np.ones((tasks.count, len(names)), bool)
    is_complete = np.asarray(ran.all(axis=0))
    baseline = source.named_position(settings.baseline)
    if settings.challenger is None and baseline is not None and len(names) == 2:
        settings = replace(settings, challenger=names[1 - baseline])
    _refuse_absent(source, settings, ran)
    if has_gaps and source.missing == "drop":
        is_whole = ((cells == cells) | ~ran[tasks.codes]).all(axis=1)
        if emptied := tasks.levels[np.bincount(tasks.codes, is_whole, tasks.count) == 0].tolist():
            raise InputError(f"Dropping gaps leaves no row of {listed(emptied)}. {_CHOOSE}")

    def among(rows: Integers | slice, present: Booleans, n_unranked: int = 0, **changes: Any) -> Comparison:
        table = source.take(rows, np.flatnonzero(present))
        if has_gaps and source.missing in ("drop", "worst"):
            table = without_filled_baseline(as_score_table(table, missing=source.missing), settings)
        tried = table.shape[1] + n_unranked + unlisted
        return compare(replace(settings, n_tried=tried, n_unranked=n_unranked, **changes), table)

    result = among(slice(None), is_complete, n_unranked=int(np.count_nonzero(~is_complete)))
    alone = partial(
        among,
        average="pooled",
        draws=replace(settings.draws, count=min(settings.draws.count, _DRAWS_A_TASK)),
        is_one_task=True,
        unbounded=result.score_range is None,  # though one task's scores may stay within [0, 1]
    )
    order = np.split(np.argsort(tasks.codes, kind="stable"), np.cumsum(tasks.sizes)[:-1])
    boards = OnDemand(
        {
            task: partial(alone, rows, present)
            for task, rows, present in zip(tasks.levels.tolist(), order, ran, strict=True)
        }
    )
    is_metric = bool(source.target and source.target.truth is not None)
    each, notes = _those_possible(boards) if is_metric else (dict(boards) if has_gaps else boards, [])
    if absent := [name for name, ran_all in zip(names, is_complete, strict=True) if not ran_all]:
        notes.append(f"Not ranked overall, for want of some task: {listed(absent)}.")
        if result.proved and result.unit == "row" and settings.looks != "any" and settings.average != "macro":
            level = Budget(settings.delta, len(names) + unlisted).per_pair
            merits = Scale(result.lower_is_better, result.score_range).merit(cells)
            if source.missing == "worst":
                merits[np.isnan(merits) & ran[tasks.codes] & (np.arange(len(names)) != baseline)] = 0
            result = replace(result, shared_pairs=_on_shared_rows(merits, names, is_complete, level))
    return replace(
        result, by=each, caveats=(*result.caveats, *notes[-3:]), assumptions=(*result.assumptions, *notes)
    )


def _refuse_absent(source: ScoreTable, settings: Settings, ran: Booleans) -> None:
    assert source.tasks is not None
    for role in ("baseline", "challenger"):
        position = source.named_position(getattr(settings, role), role)
        if position is not None and (missed := source.tasks.codes.levels[~ran[:, position]].tolist()):
            raise InputError(f"The {role} {source.names[position]!r} did not run {listed(missed)}. {_CHOOSE}")
    if not ran.all(axis=0).any():
        raise InputError(f"No candidate ran every task, so none can be ranked overall. {_CHOOSE}")


def _those_possible(boards: Boards) -> tuple[Boards, list[str]]:
    """A metric may not be defined on some task, as AUC is not without positives."""
    found, notes = {}, []
    for task in boards:
        try:
            found[task] = boards[task]
        except InputError as error:
            notes.append(f"{task!r} has no leaderboard. {error}")
    return found, notes


def _attendance(cells: Floats, tasks: Codes) -> Booleans:
    """Whether each task has a score of each candidate."""
    order = np.argsort(tasks.codes, kind="stable")
    return np.logical_or.reduceat((cells == cells)[order], np.cumsum(tasks.sizes) - tasks.sizes, axis=0)


def _on_shared_rows(
    merits: Floats, names: tuple[Hashable, ...], is_complete: Booleans, level: float
) -> tuple[tuple[Hashable, Hashable], ...]:
    """Who beats whom on the rows that both have, among the pairs with a candidate that missed some task."""
    if np.nanmin(merits) < 0 or np.nanmax(merits) > 1:
        return ()
    pairs = []
    for k, name in enumerate(names):
        others = np.flatnonzero(~(is_complete & is_complete[k]))
        beats = gaffke_rejects(np.nan_to_num(merits[:, [k]] - merits[:, others]), -1.0, level)
        pairs += [(name, names[other]) for other in others[beats].tolist()]
    return tuple(pairs)


def ask_about_absence(source: ScoreTable) -> None:
    """Counting a task that was never run as failed would reward attendance."""
    if not (source.category and source.missing == "worst" and source.n_filled):
        return
    tasks, name = source.category.codes, source.category.name
    if name in source.origin[1].category:
        return
    ran = _attendance(held(as_score_table(source, missing="keep"), "--missing worst"), tasks)
    for task, k in np.argwhere(~ran & (tasks.sizes >= _ROWS_OF_A_TASK)[:, None])[:1]:
        raise Question(
            f"{source.names[k]!r} has no score on any of the {counted(int(tasks.sizes[task]), 'row')} "
            f"of {str(tasks.levels[task])!r}.",
            Reading(
                "If it did not run that task, and should be ranked only on those that it ran", {"by": name}
            ),
            Reading("If it failed them all", {"category": name}),
        )
