"""A column as codes into its distinct values."""

from collections.abc import Sequence
from functools import reduce
from typing import Any
from unicodedata import normalize

import numpy as np

from rademacher.arrays import Array, Booleans, Integers
from rademacher.inputs.tabular.cells import is_blank


class Labels:
    """Row i holds `levels[codes[i]]`. Levels are in order of first appearance."""

    def __init__(self, codes: Integers, levels: Array) -> None:
        self.codes, self.levels, self.count = codes, levels, len(levels)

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
        return np.searchsorted(np.maximum.accumulate(self.codes), np.arange(self.count))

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
    """Text is stripped of surrounding spaces and its accents are composed, and every kind of blank becomes None."""
    if values.dtype.kind in "biufMm":
        if len(values) > 1 and (values[1:] > values[:-1]).all():
            return Labels(np.arange(len(values)), values)
        if values.dtype.kind == "i" and len(values) and 0 <= values.min() <= values.max() < 4 * len(values):
            return _factorize_small(values)
        levels, first, codes = np.unique(values, return_index=True, return_inverse=True)
        order = np.argsort(first)
        return Labels(np.argsort(order)[codes], levels[order])
    cells = values.tolist()
    try:
        distinct = dict.fromkeys(cells)
    except TypeError:  # lists or dicts in the cells
        return factorize(objects([str(cell) for cell in cells]))
    if len(distinct) == len(cells) and _are_tidy_texts(cells):
        return Labels(np.arange(len(cells)), objects(cells))
    code_of: dict[Any, int] = {}
    for cell in distinct:
        level = normalize("NFC", cell.strip()) if isinstance(cell, str) else cell
        distinct[cell] = code_of.setdefault(None if is_blank(level) else level, len(code_of))
    return Labels(np.fromiter(map(distinct.__getitem__, cells), np.int64, len(cells)), objects(list(code_of)))


def _are_tidy_texts(cells: list[Any]) -> bool:
    are_plain = set(map(type, cells)) == {str} and all(cells) and all(map(str.isascii, cells))
    return are_plain and list(map(str.strip, cells)) == cells


def _factorize_small(values: Array) -> Labels:
    """Whole numbers that can index a table, which is quicker than sorting them."""
    first = np.full(int(values.max()) + 1, len(values))
    np.minimum.at(first, values, np.arange(len(values)))
    is_first = np.zeros(len(values) + 1, dtype=bool)
    is_first[first] = True
    levels = values[is_first[:-1]]
    first[levels] = np.arange(len(levels))
    return Labels(first[values], levels)


def crossed(parts: Sequence[Labels]) -> Labels:
    """One code for each combination of the parts that occurs."""
    return reduce(lambda key, part: factorize(key.codes * part.count + part.codes), parts)


def joined(parts: Sequence[Labels], prefixes: Sequence[str] | None = None) -> Labels:
    """Several columns as one key, whose levels read 'a/b'."""
    if len(parts) == 1 and not (prefixes and prefixes[0]):
        return parts[0]
    key = crossed(parts)
    first = key.first_rows()
    texts = [
        [f"{prefix}{'' if level is None else level}" for level in part.levels[part.codes[first]].tolist()]
        for part, prefix in zip(parts, prefixes or [""] * len(parts), strict=True)
    ]
    return Labels(key.codes, objects(list(map("/".join, zip(*texts, strict=True)))))
