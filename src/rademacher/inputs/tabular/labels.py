"""A column as codes into its distinct values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans, Integers
from rademacher.inputs.tabular.cells import is_blank


@dataclass(frozen=True, eq=False)
class Labels:
    """Row i holds `levels[codes[i]]`. Levels are in order of first appearance."""

    codes: Integers
    levels: Array

    @property
    def count(self) -> int:
        return len(self.levels)

    @property
    def are_unique(self) -> bool:
        return self.count == len(self.codes)

    @property
    def are_fine(self) -> bool:
        """More values than repeats of each: so examples are, and groups are not."""
        return self.count**2 >= len(self.codes) and (self.count > 1 or self.are_unique)

    def values(self) -> Array:
        return self.levels if self.are_unique else self.levels[self.codes]

    def first_rows(self) -> Integers:
        """The row where each level first appears."""
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.codes), prepend=-1))

    def blank_levels(self) -> Booleans:
        if self.levels.dtype.kind in "OUT":
            return np.asarray(np.equal(self.levels, "") | np.equal(self.levels, None))  # type: ignore[call-overload]
        return np.asarray(self.levels != self.levels)

    def varies_within(self, other: "Labels") -> bool:
        """Whether two rows can agree on `other` and differ here."""
        return not np.array_equal(self.codes, self.codes[other.first_rows()][other.codes])

    def take(self, rows: Array) -> "Labels":
        kept = factorize(self.codes[rows])
        return Labels(kept.codes, self.levels[kept.levels])


def objects(cells: Sequence[Any]) -> Array:
    """A 1-D array of anything, tuples included."""
    return np.fromiter(cells, dtype=object, count=len(cells))


def factorize(values: Array) -> Labels:
    """Text is stripped of surrounding spaces, and every kind of blank becomes None."""
    if values.dtype.kind in "biufMm":
        if len(values) > 1 and (values[1:] > values[:-1]).all():
            return Labels(np.arange(len(values)), values)
        levels, first, codes = np.unique(values, return_index=True, return_inverse=True)
        order = np.argsort(first)
        return Labels(np.argsort(order)[codes], levels[order])
    cells = values.tolist()
    try:
        distinct = dict.fromkeys(cells)
    except TypeError:  # lists or dicts in the cells
        return factorize(objects([str(cell) for cell in cells]))
    code_of: dict[Any, int] = {}
    for cell in distinct:
        level = cell.strip() if isinstance(cell, str) else cell
        distinct[cell] = code_of.setdefault(None if is_blank(level) else level, len(code_of))
    return Labels(np.fromiter(map(distinct.__getitem__, cells), np.int64, len(cells)), objects(list(code_of)))


def crossed(parts: Sequence[Labels]) -> Integers:
    """One code for each combination of the parts that occurs."""
    codes = parts[0].codes
    for part in parts[1:]:
        codes = factorize(codes * part.count + part.codes).codes
    return codes


def joined(parts: Sequence[Labels], prefixes: Sequence[str] | None = None) -> Labels:
    """Several columns as one key, whose levels read 'a/b'."""
    if len(parts) == 1 and not (prefixes and prefixes[0]):
        return parts[0]
    key = factorize(crossed(parts))
    first = key.first_rows()
    texts = [
        [f"{prefix}{'' if level is None else level}" for level in part.levels[part.codes[first]].tolist()]
        for part, prefix in zip(parts, prefixes or [""] * len(parts), strict=True)
    ]
    return Labels(key.codes, objects(list(map("/".join, zip(*texts, strict=True)))))
