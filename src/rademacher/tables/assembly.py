"""The last step for every source: scores with one row an example meet what is known about those rows."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.asking import Doubt, spelled
from rademacher.data.blocks import ArrayBlocks, Blocks
from rademacher.data.codes import Codes
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.names import position_of
from rademacher.data.score_table import ScoreTable
from rademacher.data.units import Grouping, declared_groups, find_units
from rademacher.errors import InputError
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.pass_at import pass_at

_COLUMNS_AVERAGED = 64


class Gaps(NamedTuple):
    """What became of the missing scores."""

    are_uneven: bool = False  # rows were dropped that some candidate had a score on
    n_filled: int = 0


@dataclass(frozen=True, eq=False)
class Items:
    """One row an example."""

    rows: Blocks
    names: tuple[Hashable, ...]
    first_rows: Integers | None = (
        None  # the source row where each example first appears, unless that is its own
    )
    notes: Sequence[str] = ()
    caveats: Sequence[str] = ()
    were_binary: bool = False  # before they were averaged
    outcome: Callable[[], Floats] | None = None  # how each row went, if the cells are no scores
    gaps: Gaps = field(default_factory=Gaps)
    repeats: Array | None = None  # how many scores each cell is the mean of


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
    frame, ids, rows = context.frame, context.ids, items.first_rows
    examples = frame if rows is None else TakenFrame(frame, rows)
    groups = context.clusters if choices.groups is None else choices.groups
    declared = _by_example(
        declared_groups(groups, frame, {frame.height, items.rows.shape[0]}), items, context
    )
    tasks = _by_example(
        declared_groups(choices.by, frame, {frame.height, items.rows.shape[0]}, "by"), items, context
    )
    named, by = (
        None if each is None or each.name is None else position_of(each.name, frame.names, "")
        for each in (declared, tasks)
    )
    if choices.pass_at:
        items, context = _as_pass_at(items, choices), replace(context, measure=f"pass@{choices.pass_at}")
    else:
        choices.refuse("attempts", "a table without --pass-at (pass_at=)")
    units = find_units(
        examples,
        [k for k in context.traits if k not in (named, by)],
        items.outcome or partial(items.rows.mapped, _mean_score),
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
    caveats = [*frame.source.caveats, *items.caveats]
    if units.groups and not units.groups.is_declared:
        ignored[str(units.groups.name)] = f"the groups, unless you pass {spelled(groups=False)}"
    return ScoreTable(
        rows=items.rows,
        names=items.names,
        examples=ids if ids is None or rows is None else ids.take(rows),
        grouping=units.groups,
        category=units.category,
        times=units.times,
        dependence=dependence,
        folds=context.folds,
        measure=context.measure,
        lower_is_better=choices.lower_is_better,
        score_range=choices.score_range,
        were_binary=items.were_binary,
        tasks=tasks,
        average=context.average,
        missing=choices.missing,
        has_uneven_gaps=items.gaps.are_uneven,
        n_filled=items.gaps.n_filled,
        are_independent=groups is False,
        ignored=ignored,
        notes=(*frame.source.notes, *context.notes, *items.notes, *caveats),
        caveats=tuple(caveats),
        doubts=(*context.doubts, *units.doubts),
        locate=frame.source.where if rows is None else None,
    )


def _as_pass_at(items: Items, choices: LayoutChoices) -> Items:
    """Counts of successes were turned as they were read."""
    if choices.attempts is not None or choices.pass_at is None:
        return items
    if (repeats := items.repeats) is None or not items.were_binary:
        raise InputError(
            "pass@k needs several attempts at each example, which share its id and each score 0 or 1. If the scores "
            "count successes, give their --attempts (attempts=). A log that keeps each example's "
            "best epoch has no repeats."
        )
    return replace(
        items, rows=ArrayBlocks(pass_at(choices.pass_at, items.rows.mapped(np.asarray) * repeats, repeats))
    )


def _mean_score(block: Array) -> Floats:
    some = block[:, :: 1 + block.shape[1] // _COLUMNS_AVERAGED]
    return np.nansum(some, axis=1, dtype=np.float64) / np.maximum((some == some).sum(axis=1), 1)


def _by_example(groups: Grouping | None, items: Items, context: Context) -> Grouping | None:
    if groups is None or items.first_rows is None or len(groups.codes) != context.frame.height:
        return groups
    if context.ids is not None and groups.codes.vary_within(context.ids):
        row = int(groups.codes.differ_within(context.ids).argmax())
        raise InputError(
            f"The id {str(context.ids.at(row))!r} is in a second group in {context.frame.source.where(row)}. "
            "An example belongs to one group. If these are different examples, name both columns as the id: "
            "--id GROUP --id ID (id_column=[...])."
        )
    return groups.take(items.first_rows)
