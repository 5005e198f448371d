"""The rows that a model is fitted to or scored on, and what is known about them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.adapters import as_frame
from rademacher.data.asking import Blank, Question, Reading
from rademacher.data.column import as_column, own_columns
from rademacher.data.grouping import Grouping
from rademacher.errors import InputError
from rademacher.models.copies import sign_of_copies
from rademacher.models.samples import checked_targets, indexable, row_count
from rademacher.tables.examples import Examples


@dataclass(frozen=True, eq=False)
class Rows:
    X: Any
    y: Any
    grouping: Grouping | None = None
    times: Array | None = None  # anything that sorts in time order, if the rows are in time
    dependence: str | None = None  # why no proof holds
    widening: float = 1.0  # of approximate bounds
    params: Mapping[str, Any] = field(default_factory=dict)  # for the scorer
    names: tuple[Hashable, ...] = ()  # of X's columns, if they have any
    target: Hashable | None = None  # y's name
    left_out: Mapping[Hashable, str] = field(
        default_factory=dict
    )  # the columns that are no features, and why
    as_given: Any = None  # X, if some rows have since been set aside
    notes: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()

    @property
    def n(self) -> int:
        return row_count(self.X)

    @property
    def groups(self) -> Array | None:
        return None if self.grouping is None else self.grouping.numbered()


def model_rows(
    X: Any,
    y: Any,
    groups: Any,
    time_series: bool | None,
    *,
    fits: bool,
    held_out: bool = False,
    asks: bool = True,
) -> Rows:
    """`fits` says that models will be fitted to all the columns of X."""
    X = indexable(X)
    examples = Examples(X if hasattr(X, "shape") and as_frame(X) is not None else None, beside=X)
    y = checked_targets(examples.aligned(y, "y"), row_count(X))
    first = as_column(y if np.ndim(y) == 1 else np.asarray(y)[:, 0], "y")
    examples.relate(first.values, groups, time_series, held_out=held_out, asks=asks)
    if examples.units.crossing and asks:
        raise InputError(
            f"Rows that share a value of {examples.units.crossing[0].name!r} lie in different groups. Give groups "
            "that join all related rows, or pass groups=False if the rows are independent."
        )
    if fits:
        _ask_about_columns(examples, groups, time_series)
    return related(X, y, examples)


def related(X: Any, y: Any, examples: Examples) -> Rows:
    found, notes = examples.units.groups, []
    if found and not found.is_declared:
        notes.append(
            f"Rows that share a value of {found.name!r} are one group, unless you pass groups=False."
        )
    return Rows(X, y, found, examples.units.times, examples.dependence, notes=tuple(notes))


def heeding_copies(rows: Rows, groups: Any) -> Rows:
    """Rows that look like copies leave no proof, unless the user's `groups` is False."""
    if groups is False or not (sign := sign_of_copies(rows.X, rows.groups)):
        return rows
    caveat = (
        f"Only {sign}, which is fewer than chance explains. If some are copies, as after oversampling or a "
        "join, the bounds are too good: keep one of each. If all are independent draws, pass groups=False."
    )
    return replace(rows, dependence=rows.dependence or "some rows look like copies", caveats=(caveat,))


def _ask_about_columns(examples: Examples, groups: Any, time_series: bool | None) -> None:
    """A model gets every column of X, so one that names individuals or dates is both a feature and a doubt."""
    units, frame, blanks = examples.units, examples.frame, []
    own = frame.names_at(own_columns(frame))
    if groups is None and units.groups and (name := units.groups.name) in own:
        readings = [
            Reading(f"If they are related, take it out of X, and pass it beside X: groups=X.pop({name!r})"),
            Reading("They are related, and the model is meant to get the column", {"groups": name}),
            Reading("It is a feature, and every row is an independent draw", {"groups": False}),
        ]
        blanks.append(
            Blank(
                f"Several rows share each value of {name!r}, which the model would get as a feature.",
                readings,
            )
        )
    if time_series is None and units.time is not None and frame.names[units.time] in own:
        readings = [
            Reading(
                "The rows are a time series, and the model will predict later ones", {"time_series": True}
            ),
            Reading("Their order does not matter", {"time_series": False}),
        ]
        blanks.append(
            Blank(
                f"{frame.quoted([units.time])} holds dates, which the model would get as a feature.", readings
            )
        )
    if blanks:
        raise Question.of(*blanks)
