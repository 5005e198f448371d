"""The last step for every source: scores with one row an example meet what is known about those rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.asking import Question, Reading, spelled
from rademacher.data.codes import Codes
from rademacher.data.frame import Frame
from rademacher.data.grouping import (
    FOLDS_SHARE_ROWS,
    Grouping,
    coarsest,
    declared_groups,
    group_columns,
    strongest,
)
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.roles import Roles

_COLUMNS_AVERAGED = 64


class Items(NamedTuple):
    """One row an example."""

    table: ScoreTable  # the scores, and what was done to them
    first_rows: Integers | None = (
        None  # where each example first appears in the source, if not on its own row
    )
    repeats: Array | None = None  # how many scores each cell is the mean of
    outcome: Callable[[], Floats] | None = None  # how each row went, if the cells are no scores

    def each(self, grouping: Grouping) -> Grouping:
        """From a label for each row of the source, one for each example."""
        return grouping if self.first_rows is None else grouping.take(self.first_rows)

    def declared(
        self,
        given: Any,
        option: str,
        frame: Frame,
        ids: Codes | None = None,
        id_columns: Sequence[Hashable] = (),
    ) -> Grouping | None:
        """The user's groups or tasks, with a label for each example."""
        groups = declared_groups(given, frame, {frame.height, self.table.shape[0]}, option)
        if groups is None or len(groups.codes) != frame.height:
            return groups
        if self.first_rows is not None and ids is not None and groups.codes.vary_within(ids):
            row = int(groups.codes.differ_within(ids).argmax())
            place = f"The id {str(ids.at(row))!r} is in a second group in {frame.source.where(row)}."
            if groups.name not in frame.names:
                raise InputError(f"{place} An example belongs to one group.")
            both = [groups.name, *id_columns]
            raise Question(place, Reading("The ids start anew in each group", {"id_column": both}))
        return self.each(groups)


def assembled(items: Items, roles: Roles, ids: Codes | None) -> ScoreTable:
    table, rows, frame, told = items.table, items.first_rows, roles.frame, roles.told
    id_columns = roles.survey.names(roles.ids)
    named = [
        items.declared(name, "groups", frame, ids, id_columns)
        for name in group_columns(told.groups, frame) or [told.groups]
    ]
    declared = min(filter(None, named), key=lambda each: each.codes.count, default=None)
    groups, crossing = coarsest(declared, list(map(items.each, roles.related)))
    times = None
    if roles.time is None or roles.times is None:
        told.refuse("date_order", "a table without dates")
    else:
        times = roles.times[frame.codes(roles.time).codes[slice(None) if rows is None else rows]]
    dependence = FOLDS_SHARE_ROWS if roles.fold else None
    if crossing and not dependence:
        name = crossing[0].name
        # Of two that were only found, the one with fewer values is the likelier to be a category.
        lesser = name if groups is None or groups.is_declared else groups.name
        dependence = (
            f"rows are related through {name!r} too, across the groups "
            f"(if rows that share {lesser!r} are not related, pass {spelled(category=lesser)})"
        )
    ignored = roles.ignored()
    if groups and not groups.is_declared:
        ignored[str(groups.name)] = f"the groups, unless you pass {spelled(groups=False)}"
    caveats = (*frame.source.caveats, *table.caveats)
    is_plain = groups is None and times is None and (told.groups is not False or told.category)
    return replace(
        table,
        examples=ids if ids is None or rows is None else ids.take(rows),
        grouping=groups,
        category=_category(items, roles) if is_plain and roles.categories else None,
        times=times,
        dependence=dependence,
        folds=frame.codes(roles.fold[0]).count if roles.fold else None,
        measure=f"pass@{told.pass_at}" if told.pass_at else roles.measure,
        lower_is_better=roles.lower_is_better,
        score_range=told.score_range,
        tasks=items.declared(told.by, "by", frame, ids, id_columns),
        missing=told.missing,
        are_independent=told.groups is False,
        ignored=ignored,
        notes=(*frame.source.notes, *table.notes, *caveats),
        caveats=caveats,
        locate=frame.source.where if rows is None else None,
        layout=roles.layout(),
    )


def _category(items: Items, roles: Roles) -> Grouping | None:
    outcome = (items.outcome or partial(items.table.rows.mapped, _mean_score))()
    found = [items.each(Grouping(roles.survey.labels[k], roles.frame.codes(k))) for k in roles.categories]
    return strongest(found, outcome)


def _mean_score(block: Array) -> Floats:
    some = block[:, :: 1 + block.shape[1] // _COLUMNS_AVERAGED]
    return np.nansum(some, axis=1, dtype=np.float64) / np.maximum((some == some).sum(axis=1), 1)
