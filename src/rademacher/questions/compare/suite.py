"""A suite: a leaderboard for each task, and one overall among the candidates that ran them all."""

from collections.abc import Callable, Hashable
from dataclasses import replace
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
from rademacher.questions.compare.scoring import Settings, held
from rademacher.results.comparison import Comparison
from rademacher.tables.sources import as_score_table
from rademacher.wording import counted, listed

_MOST_TASKS = 2000
_DRAWS_A_TASK = 512
_ROWS_OF_A_TASK = 5  # a candidate that lacks a whole category of fewer may just have scattered gaps

Compare = Callable[[Settings, ScoreTable], Comparison]


def by_task(source: ScoreTable, settings: Settings, compare: Compare) -> Comparison:
    assert source.tasks is not None
    tasks, names = source.tasks.codes, source.names
    if tasks.count > _MOST_TASKS:
        raise InputError(
            f"--by has {tasks.count:,} values, and the limit is {_MOST_TASKS:,}. For related rows, use --group."
        )
    is_metric = bool(source.target and source.target.truth is not None)
    cells = None if is_metric else held(source, "--by")
    ran = np.ones((tasks.count, len(names)), bool) if cells is None else _attendance(cells, tasks)
    complete, unlisted = np.flatnonzero(ran.all(axis=0)), settings.tried(source) - len(names)
    if cells is not None:
        source = replace(source, rows=ArrayBlocks(cells))
    everyone = np.arange(len(tasks))

    def among(rows: Integers, columns: Integers, **changes: Any) -> Comparison:
        table = source.take(rows, columns)
        if cells is not None and source.missing in ("drop", "worst") and np.isnan(np.asarray(table)).any():
            table = as_score_table(table, missing=source.missing)
        return compare(replace(settings, n_tried=len(columns) + unlisted, **changes), table)

    named = {
        role: source.named_position(getattr(settings, role), role) for role in ("baseline", "challenger")
    }
    for role, position in named.items():
        if position is not None and position not in complete:
            missed = tasks.levels[~ran[:, position]].tolist()
            raise InputError(
                f"The {role} {names[position]!r} did not run {listed(missed)}. Choose the tasks with --where or --task."
            )
    if not len(complete):
        raise InputError(
            "No candidate ran every task, so none can be ranked overall. Choose the tasks with --where or --task."
        )
    result, each, notes = among(everyone, complete, n_unranked=len(names) - len(complete)), {}, []
    draws = replace(settings.draws, count=min(settings.draws.count, _DRAWS_A_TASK))
    order = np.split(np.argsort(tasks.codes, kind="stable"), np.cumsum(tasks.sizes)[:-1])
    for task, rows, present in zip(tasks.levels.tolist(), order, ran, strict=True):
        try:
            each[task] = among(rows, np.flatnonzero(present), average="pooled", draws=draws, is_one_task=True)
        except InputError as error:
            if not is_metric:
                raise
            notes.append(f"{task!r} has no leaderboard. {error}")
    absent = [name for k, name in enumerate(names) if k not in complete]
    if absent:
        notes.append(f"Not ranked overall, for want of some task: {listed(absent)}.")
    result = replace(
        result, by=each, caveats=(*result.caveats, *notes[-3:]), assumptions=(*result.assumptions, *notes)
    )
    if absent and cells is not None and result.proved and result.unit == "row" and settings.looks != "any":
        result = replace(
            result,
            shared_pairs=_on_shared_rows(
                cells,
                names,
                np.isin(range(len(names)), complete),
                result,
                Budget(settings.delta, len(names) + unlisted).per_pair,
            ),
        )
    return result


def _attendance(cells: Floats, tasks: Codes) -> Booleans:
    """Whether each task has a score of each candidate."""
    order = np.argsort(tasks.codes, kind="stable")
    return np.logical_or.reduceat((cells == cells)[order], np.cumsum(tasks.sizes) - tasks.sizes, axis=0)


def _on_shared_rows(
    cells: Floats, names: tuple[Hashable, ...], is_complete: Booleans, result: Comparison, level: float
) -> tuple[tuple[Hashable, Hashable], ...]:
    """Who beats whom on the rows that both have, among the pairs with a candidate that missed some task."""
    merits = Scale(result.lower_is_better, result.score_range).merit(cells)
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
    if not (source.category and source.missing == "worst" and source.origin and source.n_filled):
        return
    tasks, name = source.category.codes, source.category.name
    ran = _attendance(held(as_score_table(source, missing="keep"), "--missing worst"), tasks)
    for task, k in np.argwhere(~ran & (tasks.sizes >= _ROWS_OF_A_TASK)[:, None])[:1]:
        raise Question(
            f"{source.names[k]!r} has no score on any of the {counted(int(tasks.sizes[task]), 'row')} of {str(tasks.levels[task])!r}.",
            Reading(
                "If it did not run that task, and should be ranked only on those that it ran", {"by": name}
            ),
            Reading("If it failed them all", {"groups": False}),
        )
