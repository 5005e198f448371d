"""Rows that belong together, and the rows that the user picked."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.data.asking import flags, spelled
from rademacher.data.clustering import inflation
from rademacher.data.codes import Codes
from rademacher.data.column import as_column, single_frame
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.names import position_of
from rademacher.errors import InputError

HARMLESS_COPIES = 0.02  # of the rows: independent draws meet an example twice now and then
FOLDS_SHARE_ROWS = "the scores come from cross-validation, whose folds share their training data"


@dataclass(frozen=True, eq=False)
class Grouping:
    name: Hashable | None  # None for labels that came without a column
    codes: Codes
    is_declared: bool = False
    clusters: bool = True

    def numbered(self) -> Integers:
        """Each row's group, in the order of the labels. A row without one is a group of its own."""
        ranks = as_column(self.codes.levels, "groups").categorical().values.astype(np.int64)[self.codes.codes]
        ranks[ranks < 0] = ranks.max() + 1 + np.arange(np.count_nonzero(ranks < 0))
        return ranks

    def take(self, rows: Array | slice) -> "Grouping":
        return replace(self, codes=self.codes.take(rows))


def names_a_column(groups: Any) -> bool:
    return isinstance(groups, str | int | np.integer) and not isinstance(groups, bool)


def group_columns(groups: Any, frame: Frame) -> list[Any]:
    """The columns that `groups` names, if it is no label for each row."""
    are_names = isinstance(groups, list | tuple) and all(isinstance(each, str) for each in groups[:8])
    if are_names and len(groups) < min(frame.height, len(frame.names)) and set(groups) <= set(frame.names):
        return list(groups)
    return [groups] if names_a_column(groups) else []


def declared_groups(groups: Any, frame: Frame, heights: set[int], option: str = "groups") -> Grouping | None:
    """`groups` is a column's name, one label a row, None to go by the columns, or False for no groups."""
    if groups is None or groups is False:
        return None
    if names_a_column(groups):
        position = position_of(groups, frame.names, f"{flags(**{option: ''})[0]} ({option}=)")
        codes = frame.filled(position, "group" if option == "groups" else "task")
        return Grouping(frame.names[position], codes, is_declared=True)
    own = None if isinstance(groups, bool | float) else single_frame(groups, option)
    if own is None or own.height not in heights:
        raise InputError(
            f"{option} must be a column's name, one label for each of the {min(heights):,} rows, or False."
        )
    codes = own.codes(len(own.names) - 1)
    if codes.blank is not None:
        row = codes.first_rows[codes.blank]
        raise InputError(f"{option} has no label for row {row} (counting from 0). Give every row one.")
    return Grouping(None, codes, is_declared=True)


def coarsest(declared: Grouping | None, found: Sequence[Grouping]) -> tuple[Grouping | None, list[Grouping]]:
    """The groups, and the other groupings whose rows lie in several of them."""
    found = [
        each
        for each in found
        if each.codes.count < each.codes.are_filled.sum() + (each.codes.blank is not None)
    ]
    groups = declared or min(found, key=lambda each: (each.codes.count, str(each.name)), default=None)
    if groups is None:
        return None, []
    return groups, [
        each for each in found if (groups.codes.differ_within(each.codes) & each.codes.are_filled).any()
    ]


def strongest(categories: Sequence[Grouping], outcome: Array) -> Grouping | None:
    """The category by which the outcome clusters most; or else the one with the most values."""
    weights = {
        each: inflation(each.codes, outcome) for each in categories if 1 < each.codes.count < len(outcome)
    }
    found = max(weights, key=lambda each: (weights[each], each.codes.count), default=None)
    return found and replace(found, clusters=weights[found] > 0)


def rows_where(frame: Frame, where: str | Sequence[str] | None) -> tuple[Frame, Array | None, list[int]]:
    """The rows that meet conditions such as 'split=test' or 'id!=all', their positions, and the columns tested."""
    if not where:
        return frame, None, []
    keep, tested, conditions = np.ones(frame.height, bool), [], [where] if isinstance(where, str) else where
    titles = [frame.title(k) for k in range(len(frame.names))]
    listed = frame.source.listed
    for condition in conditions:
        name, _, values = (part.strip() for part in str(condition).partition("="))
        if not values:
            raise InputError(
                f"A condition names a column and its values, as in {spelled(where='split=test')}."
            )
        tested.append(position_of(name.removesuffix("!").strip(), titles, "--where (where=)"))
        codes = frame.codes(tested[-1])
        levels = [str(level) for level in codes.levels.tolist()]
        wanted = [values] if values in levels else values.split(",")
        chosen = [position_of(value.strip(), levels, "--where", "value") for value in wanted]
        keep &= np.isin(codes.codes, chosen, invert=name.endswith("!"))
        listed += () if name.endswith("!") else (frame.names[tested[-1]],)
    if not keep.any():
        raise InputError(f"No row has {' and '.join(conditions)}.")
    taken = TakenFrame(frame, rows := np.flatnonzero(keep))
    caveat = f"Used the {len(rows):,} of {frame.height:,} rows where {' and '.join(conditions)}."
    taken.source = replace(taken.source, listed=listed, caveats=(*taken.source.caveats, caveat))
    return taken, rows, tested
