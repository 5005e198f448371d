"""The groups that `by` names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.classes.slices.conditions import FEW_NUMBERS, MOST_LEVELS, column_text, value_text
from rademacher.data import cells
from rademacher.data.asking import spelled
from rademacher.data.column import Column, column_at
from rademacher.data.grouping import names_a_column
from rademacher.data.names import positions_of
from rademacher.data.options import several
from rademacher.errors import InputError
from rademacher.tables.examples import Examples

_OPTION = "--by (by=)"


@dataclass(frozen=True, eq=False)
class Partition:
    """Row i is in the group `labels[codes[i]]`."""

    name: str
    labels: tuple[str, ...]
    codes: Integers
    caveats: tuple[str, ...] = ()  # why no proof holds

    def take(self, rows: Array) -> "Partition":
        return replace(self, codes=self.codes[rows])


def partitions(examples: Examples, by: Any) -> list[Partition]:
    """`by` names columns, each perhaps with cut points as in 'age:30:50', or is one label a row."""
    frame = examples.frame
    is_list = isinstance(by, list | tuple) and len(by) <= len(frame.names) and all(map(names_a_column, by))
    is_list = is_list and (len(by) != frame.height or frame.source.file is not None or by[0] in frame.names)
    if not (is_list or names_a_column(by)):
        return [_partition(replace(examples.column(by, "by"), name=getattr(by, "name", None) or "group"), [])]
    if not frame.names or not several(by):
        raise InputError(f"{_OPTION} needs the name of a column of the data, or one label a row.")
    found = {}
    for entry in several(by):
        for part in entry.split(",") if isinstance(entry, str) and entry not in frame.names else [entry]:
            name, *cuts = part.split(":") if isinstance(part, str) and part not in frame.names else [part]
            for position in positions_of([name], frame.names, _OPTION, "column"):
                found[position] = _partition(column_at(frame, position), list(map(str, cuts)))
    return list(found.values())


def crossed(parts: Sequence[Partition]) -> Partition:
    """A group for each combination that occurs."""
    first, *others = parts
    for other in others:
        width = len(other.labels)
        cells_used, codes = _used(first.codes * width + other.codes)
        labels = tuple(f"{first.labels[k // width]} & {other.labels[k % width]}" for k in cells_used)
        first = _checked(
            Partition(f"{first.name} & {other.name}", labels, codes, first.caveats + other.caveats)
        )
    return first


def _partition(column: Column, cuts: Sequence[str]) -> Partition:
    name, is_number = column_text(column.name), column.levels is None and column.values.dtype.kind in "iuf"
    if cuts:
        points = np.array([cells.number(cut) for cut in cuts], np.float64)
        if not is_number or not np.isfinite(points).all():
            raise InputError(
                f"{_OPTION} cuts only a column of numbers, at numbers, as in age:30:50; check {name!r}."
            )
        return _bands(column, np.unique(points))
    coded = column.categorical()
    if is_number and len(coded.levels or ()) > FEW_NUMBERS:
        points = _quartiles(column.values[np.isfinite(column.values)])
        fixed = spelled(by=":".join([name, *map(value_text, points)]))
        caveat = (
            f"Nothing is proved: {name!r} was cut near the quartiles of these rows. For a proof, give cut points "
            f"that were fixed beforehand, in the form {fixed}."
        )
        return replace(_bands(column, points), caveats=(caveat,))
    levels = column.levels if column.levels is not None else np.array(coded.levels, column.values.dtype)
    return _labelled(name, list(map(value_text, levels)), coded.values)


def _quartiles(values: Array) -> Floats:
    """Rounded to about a tenth of their spread. Where most values are tied, those of the distinct values."""
    points = np.quantile(values, [0.25, 0.5, 0.75])
    if points[0] == points[-1]:
        points = np.quantile(np.unique(values), [0.25, 0.5, 0.75])
    return np.unique(points.round(1 - int(np.floor(np.log10(np.ptp(points))))))


def _bands(column: Column, points: Floats) -> Partition:
    texts = list(map(value_text, points))
    labels = [
        f"under {texts[0]}",
        *(f"{a} to under {b}" for a, b in pairwise(texts)),
        f"{texts[-1]} and over",
    ]
    if column.values.dtype.kind == "f":  # 0.7 in single precision is not under 0.7
        points = points.astype(column.values.dtype)
    codes = np.where(column.missing(), -1, points.searchsorted(column.values, "right"))
    return _labelled(column_text(column.name), labels, codes)


def _labelled(name: str, labels: list[str], codes: Array) -> Partition:
    """Rows without a value, which have the code -1, are a group too."""
    used, codes = _used(np.where(codes < 0, len(labels), codes.astype(np.int64)))
    labels = [*labels, "(missing)"]
    return _checked(Partition(name, tuple(labels[k] for k in used), codes))


def _used(codes: Integers) -> tuple[list[int], Integers]:
    is_used = np.bincount(codes) > 0
    return np.flatnonzero(is_used).tolist(), (is_used.cumsum() - 1)[codes]


def _checked(partition: Partition) -> Partition:
    if len(partition.labels) > MOST_LEVELS:
        raise InputError(
            f"{_OPTION} would make {len(partition.labels):,} groups of {partition.name!r}, and the limit is "
            f"{MOST_LEVELS}. Merge some values, or leave the option out to search for the worse ones."
        )
    return partition
