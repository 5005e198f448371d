"""The last step for every source: scores with one row an example meet what is known about those rows."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.asking import Doubt, spelled
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.codes import Codes
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.names import position_of
from rademacher.data.score_table import ScoreTable
from rademacher.data.units import Grouping, declared_groups, find_units
from rademacher.errors import InputError
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.pass_at import pass_at

_COLUMNS_AVERAGED = 64


class Items(NamedTuple):
    """One row an example."""

    table: ScoreTable  # the scores, and what was done to them
    first_rows: Integers | None = (
        None  # where each example first appears in the source, if not on its own row
    )
    repeats: Array | None = None  # how many scores each cell is the mean of
    outcome: Callable[[], Floats] | None = None  # how each row went, if the cells are no scores


@dataclass(frozen=True, kw_only=True, eq=False)
class Context:
    """What a source holds beside its scores."""

    frame: Frame  # a row for each of the source's
    ids: Codes | None = None
    id_columns: Sequence[int] = ()
    traits: Sequence[int] = ()  # the other columns that describe the examples
    clusters: Hashable | None = None  # the column of related rows, where the source names one
    measure: str | None = None
    average: str | None = None  # how the source averages its tasks
    dependence: str | None = None
    folds: int | None = None
    ignored: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    doubts: Sequence[Doubt] = ()


def assembled(items: Items, context: Context, choices: LayoutChoices) -> ScoreTable:
    table, frame, ids, rows = items.table, context.frame, context.ids, items.first_rows
    groups = context.clusters if choices.groups is None else choices.groups
    declared, named = _declared(groups, "groups", items, context)
    tasks, by = _declared(choices.by, "by", items, context)
    if choices.pass_at:
        table, context = _as_pass_at(items, choices), replace(context, measure=f"pass@{choices.pass_at}")
    else:
        choices.refuse("attempts", "a table without --pass-at (pass_at=)")
    units = find_units(
        frame if rows is None else TakenFrame(frame, rows),
        [k for k in context.traits if k not in (named, by)],
        items.outcome or partial(table.rows.mapped, _mean_score),
        declared=declared,
        independent=groups is False,
        known_ids=context.id_columns,
        date_order=choices.date_order,
    )
    if units.times is None:
        choices.refuse("date_order", "a table without dates")
    dependence, ignored = context.dependence, dict(context.ignored)
    for other in units.crossing[:1]:
        dependence = f"rows are related through {other.name!r} too, across the groups (if not, rename it)"
    for position, role in ((units.time, "the dates"), (named, "the groups"), (by, "the tasks")):
        if position is not None and position not in context.id_columns:
            ignored[frame.title(position)] = role
    caveats = [*frame.source.caveats, *table.caveats]
    if units.groups and not units.groups.is_declared:
        ignored[str(units.groups.name)] = f"the groups, unless you pass {spelled(groups=False)}"
    return replace(
        table,
        examples=ids if ids is None or rows is None else ids.take(rows),
        grouping=units.groups,
        category=units.category,
        times=units.times,
        dependence=dependence,
        folds=context.folds,
        measure=context.measure,
        lower_is_better=choices.lower_is_better,
        score_range=choices.score_range,
        tasks=tasks,
        average=context.average,
        missing=choices.missing,
        are_independent=groups is False,
        ignored=ignored,
        notes=(*frame.source.notes, *context.notes, *table.notes, *caveats),
        caveats=tuple(caveats),
        doubts=(*context.doubts, *units.doubts),
        locate=frame.source.where if rows is None else None,
    )


def _as_pass_at(items: Items, choices: LayoutChoices) -> ScoreTable:
    """Counts of successes were turned as they were read."""
    table, repeats = items.table, items.repeats
    if choices.attempts is not None or choices.pass_at is None:
        return table
    if repeats is None or not table.were_binary:
        raise InputError(
            "pass@k needs several attempts at each example, which share its id and each score 0 or 1. If the scores "
            "count successes, give their --attempts (attempts=). A log that keeps each example's "
            "best epoch has no repeats."
        )
    successes = table.rows.mapped(np.asarray) * repeats
    return replace(table, rows=ArrayBlocks(pass_at(choices.pass_at, successes, repeats)))


def _mean_score(block: Array) -> Floats:
    some = block[:, :: 1 + block.shape[1] // _COLUMNS_AVERAGED]
    return np.nansum(some, axis=1, dtype=np.float64) / np.maximum((some == some).sum(axis=1), 1)


def _declared(given: Any, option: str, items: Items, context: Context) -> tuple[Grouping | None, int | None]:
    """The user's groups or tasks, with a label for each example, and the position of their column."""
    frame = context.frame
    groups = declared_groups(given, frame, {frame.height, items.table.shape[0]}, option)
    position = None if groups is None or groups.name is None else position_of(groups.name, frame.names, "")
    if groups is None or items.first_rows is None or len(groups.codes) != frame.height:
        return groups, position
    if context.ids is not None and groups.codes.vary_within(context.ids):
        row = int(groups.codes.differ_within(context.ids).argmax())
        raise InputError(
            f"The id {str(context.ids.at(row))!r} is in a second group in {frame.source.where(row)}. "
            "An example belongs to one group. If these are different examples, name both columns as the id: "
            "--id GROUP --id ID (id_column=[...])."
        )
    return groups.take(items.first_rows), position
