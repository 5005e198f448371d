"""The gate of every call that takes features or outcomes: one row an example, matched across arguments."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.adapters import aligned, as_frame
from rademacher.data.asking import Blank, Question, Reading, spelled
from rademacher.data.clustering import memory, roughness
from rademacher.data.column import Column, as_column, column_at, frame_of, own_columns
from rademacher.data.features import MAX_CATEGORIES
from rademacher.data.frame import ArrayFrame
from rademacher.data.grouping import FOLDS_SHARE_ROWS, Grouping, declared_groups, names_a_column, rows_where
from rademacher.data.names import position_of, positions_of
from rademacher.data.options import Names, several, switch
from rademacher.draws.seeds import seed_with
from rademacher.errors import InputError
from rademacher.layout.features import Units, units_of
from rademacher.layout.naming import is_known
from rademacher.wording import listed

_FEWEST_GROUPS, _MOST_ROWS_A_GROUP = 20, 100  # fewer groups of more rows leave next to nothing to draw
_GROUPS_ARE_INDEPENDENT = "The groups are independent, and new ones come from the same source."
_SAME_VALUES = Reading("New rows will have these same values, as with topics or countries", {"groups": False})
_INDEPENDENT = Reading("If every row is an independent draw", {"groups": False})


@dataclass(frozen=True, eq=False)
class Draw:
    """The rows that count as evidence, for a bound that needs independent rows."""

    rows: Integers | None = None  # None for all
    notes: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ("The rows are independent, and new examples come from the same source.",)
    groups: Integers | None = None  # of all the rows, if they come in groups

    @property
    def is_pooled(self) -> bool:
        return self.rows is None and self.groups is not None

    def of(self, rows: Any) -> Any:
        """The drawn part of anything that can `take` rows."""
        return rows if self.rows is None else rows.take(self.rows)


class Examples:
    """Name the outcomes with `column`, then call `relate`; the other methods go by what it found."""

    def __init__(self, X: Any, where: Any = None, *, beside: Any = None) -> None:
        """`X` may be None, or have no named columns. Other pandas objects follow its index, or that of `beside`."""
        named = as_frame(X)
        self._original = X if beside is None else beside
        self.frame, self.rows, self._tested = rows_where(
            frame_of(named) if named else ArrayFrame([], []), where
        )
        self._height = None if named is None else named.height
        self._taken: set[int] = set()
        self.units = Units()
        self.dependence: str | None = None  # why no proof holds, even with one row of each group
        self._splits: list[int] = []

    def column(self, source: Any, role: str) -> Column:
        """The column that `source` names, or its values in the order of the rows."""
        if isinstance(source, str):
            if not self.frame.names:
                raise InputError(
                    f"{role} names {source!r}, which is not a column. Give its values, one a row."
                )
            self._taken.add(position := position_of(source, self.frame.names, role))
            return column_at(self.frame, position)
        column = as_column(self.aligned(source, role), role)
        self._height = len(column) if self._height is None else self._height
        column.refuse_other_length(self._height)
        return column if self.rows is None else column.take(self.rows)

    def aligned(self, values: Any, role: str) -> Any:
        return aligned(values, self._original, role)

    def relate(
        self, outcome: Array, groups: Any, time_series: bool | None, *, held_out: bool, asks: bool = True
    ) -> None:
        """`held_out` says that the outcome is a model's, on rows that it must not have seen."""
        frame, is_named = self.frame, names_a_column(groups)
        declared = declared_groups(self.aligned(groups, "groups"), frame, {self._height or len(outcome)})
        if declared and not is_named and self.rows is not None:
            declared = declared.take(self.rows)
        named = [position_of(groups, frame.names, "groups")] if is_named else []
        told = False if groups is False else declared
        self.units = units = units_of(frame, outcome.astype(np.float64), told, self._taken)
        self._taken.update(named)
        self._splits = [*self._tested, *units.splits]
        if blanks := [*(units.training if held_out else ()), *(self.unknown_columns() if asks else ())]:
            raise Question.of(*blanks)
        if switch(time_series, "time_series") is False or (groups is False and not time_series):
            units.time = units.times = None
        elif units.time is not None or time_series:
            units.times = np.arange(len(outcome)) if units.times is None else units.times
            dated = "" if units.time is None else f" by {frame.title(units.time)!r}"
            self.dependence = f"the rows are in time{dated}, so they are not independent"
        if units.has_folds and held_out and groups is not False:
            self.dependence = self.dependence or FOLDS_SHARE_ROWS

    def unknown_columns(self) -> list[Blank]:
        """Those that may name individuals, with the two answers that calls on features take."""
        return [
            replace(each, readings=[r for r in each.readings if "groups" in r.options] + [_SAME_VALUES])
            for each in self.units.unknown
        ]

    def attributes(
        self, features: Names = None, exclude: Names = None, *, for_model: bool = False
    ) -> tuple[list[int], dict[Hashable, str]]:
        """The positions of the features, and why each other column that was on offer is none."""
        frame, own = self.frame, own_columns(self.frame)
        names = [frame.names[k] for k in own]
        listed, excluded = (
            [own[k] for k in positions_of(several(wanted), names, option, "column")]
            for wanted, option in ((features, "--features (features=)"), (exclude, "--exclude (exclude=)"))
        )
        offered = [k for k in listed or own if k not in excluded and k not in self._taken]
        unexplained = [
            k for k in offered if not (listed and frame.numeric[k] and not is_known(frame.names[k]))
        ]
        reasons = {k: why for k in unexplained if (why := self._why_no_feature(k, for_model and not listed))}
        # A lone column that counts may be the point, as in a lesson on thresholds.
        kept = [k for k in offered if k not in reasons] or [
            k for k in offered if not is_known(frame.names[k]) and column_at(frame, k).levels is None
        ]
        if not kept:
            raise InputError(
                "No column is left as a feature. Add one, or rename one that was taken for an id."
            )
        return kept, {frame.title(k): why for k, why in reasons.items() if k not in kept}

    def _why_no_feature(self, position: int, for_model: bool) -> str | None:
        frame = self.frame
        if position in self.units.ids:
            return "an id"
        if position in self._splits and (for_model or position in self._tested):
            return "it splits the rows"
        if not for_model or frame.numeric[position]:
            return None
        column = column_at(frame, position)
        if column.values.dtype.kind in "Mm" or position == self.units.time:
            return "dates"
        if column.missing().all():
            return "empty"
        if len(column.levels or ()) > max(MAX_CATEGORIES, frame.height / 2):
            return "free text"
        return "remarks" if column.levels and position in self.units.remarks else None

    def draw(self, outcome: Array, seed: int, features: Iterable[Array], *, is_beside: bool = False) -> Draw:
        """One row of each group; or of each stretch of time, if the outcome persists.

        The outcome and the `features`, which are numbers, stir the seed. `is_beside` says that the main answer
        uses every row.
        """
        groups = self.units.groups
        if groups is None or (groups.codes.are_unique and not self.units.crossing):
            return self._thinned(outcome.astype(np.float64))
        numbers, n = groups.numbered(), len(groups.codes)
        name = "groups" if groups.name is None else groups.name
        _refuse_poor_groups(groups, name, np.bincount(numbers), is_beside)
        shuffled = np.random.default_rng(seed_with(seed, outcome, *features)).permutation(n)
        rows = np.sort(shuffled[np.unique(numbers[shuffled], return_index=True)[1]])
        for other in self.units.crossing:
            if np.bincount(other.take(rows).numbered()).max() > 1:
                raise InputError(
                    f"With one row for each value of {name!r}, the id {other.name!r} still repeats. Group by a "
                    f"column that joins all related rows, or if {other.name!r} does not make rows related, rename "
                    f"or drop it. {_INDEPENDENT}"
                )
        meaning = (
            f"A new example is a random row of a new value of {name!r}; large and small groups count equally."
        )
        note = f"Rows that share a value of {name!r} are related, so one of each was drawn: {len(rows):,} of {n:,}."
        return Draw(rows, (f"{note} {meaning}",), (_GROUPS_ARE_INDEPENDENT, meaning), numbers)

    def pooled(self, draw: Draw) -> Draw:
        """Every row of the groups of which `draw` took one each."""
        assert self.units.groups
        assert draw.groups is not None
        name = "groups" if self.units.groups.name is None else self.units.groups.name
        note = (
            f"Rows that share a value of {name!r} are related. All {len(draw.groups):,} were used, and the bounds "
            f"allow for there being {draw.groups.max() + 1:,} groups."
        )
        meaning = "Rates are over the rows of new groups, so a large group counts for more."
        return Draw(None, (note,), (_GROUPS_ARE_INDEPENDENT, meaning), draw.groups)

    def _thinned(self, outcome: Floats) -> Draw:
        if self.units.times is None:
            return Draw()
        order = np.argsort(self.units.times, kind="stable")
        draw = Draw(assumes=("The rows are nearly independent, and the future is like the past.",))
        series = outcome[order, None]
        if 1 - roughness(series)[0] / 2 < 2.5 / np.sqrt(len(order)):
            return draw
        step = int(np.ceil(2 * memory(series)))
        note = f"The outcome persists in time, so only one row in {step:,} was used."
        return replace(draw, rows=np.sort(order[::step]), notes=(note,) * (step > 1))

    @property
    def caveats(self) -> tuple[str, ...]:
        """What a verdict must say about the rows."""
        caveats = self.frame.source.caveats
        if self.dependence:
            remedy = spelled(groups=False) if self.units.times is None else spelled(time_series=False)
            caveats += (
                f"Nothing is proved: {self.dependence}. If that does not matter here, pass {remedy}.",
            )
        return caveats


def not_features(reasons: dict[Hashable, str]) -> list[str]:
    return [f"Not features: {listed([f'{name} ({why})' for name, why in reasons.items()])}."] * bool(reasons)


def _refuse_poor_groups(groups: Grouping, name: Hashable, sizes: Integers, is_beside: bool) -> None:
    if groups.is_declared and len(sizes) < _FEWEST_GROUPS and sizes.mean() >= _MOST_ROWS_A_GROUP:
        raise Question(
            f"{name!r} has {len(sizes):,} values, and one row of each would leave {len(sizes):,} of {sizes.sum():,}.",
            Reading(
                "If new rows will have these same values, it is a category and no group", {"groups": False}
            ),
            Reading(
                f"If they will have new ones, {len(sizes):,} are too few for a bound: collect more of them"
            ),
        )
    # One row of each is another population than the rows.
    if not (groups.is_declared or is_beside) and sizes.min() < sizes.max():
        raise Question(
            f"{name!r} looks like an id, and its values have from {sizes.min():,} to {sizes.max():,} rows.",
            Reading(
                "If rows that share one are related, large and small groups count equally", {"groups": name}
            ),
            _INDEPENDENT,
        )
