"""A column as codes into its distinct values. Ids, groups, candidates and labels are all coded here."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial, reduce
from math import prod
from typing import Any
from unicodedata import normalize

import numpy as np

from rademacher.arrays import Array, Booleans
from rademacher.data.cells import is_blank

_MOST_DIGITS = 640  # Python may refuse to read a longer number
_SPARSEST = 8  # possible combinations a row, up to which each gets a byte
STEP = 2**20  # rows handled at once, so that a long column needs no temporary of its own size


class Codes:
    """Row i holds `levels[codes[i]]`. Levels are in order of first appearance, which is at `first_rows`.

    `levels` may be a function, which is called only if they are needed: millions of texts are slow and large.
    """

    def __init__(
        self, codes: Array, first_rows: Array, levels: Array | Callable[[], Array], blank: int | None = None
    ) -> None:
        self.codes, self.first_rows, self._levels = codes, first_rows, levels
        self.count, self.blank = len(first_rows), blank  # `blank` is the code of an empty cell

    @cached_property
    def levels(self) -> Array:
        return self._levels() if callable(self._levels) else self._levels

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.codes)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def are_unique(self) -> bool:
        return self.count == len(self)

    @property
    def are_filled(self) -> Booleans:
        return np.asarray(self.codes != (-1 if self.blank is None else self.blank))

    def occurrences(self) -> "Codes":
        """For each row, how many earlier ones hold its value."""
        order, counts = np.argsort(self.codes, kind="stable"), np.empty(len(self), np.int64)
        counts[order] = np.arange(len(self)) - np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes)
        return factorize(counts)

    def values(self) -> Array:
        return self.levels if self.are_unique else self.levels[self.codes]

    def at(self, row: int) -> Any:
        return self.levels[self.codes[row]]

    def differ_within(self, other: "Codes") -> Booleans:
        """The rows that differ here from the first row that agrees with them on `other`."""
        firsts, starts = self.codes[other.first_rows], range(0, len(self), STEP)
        return np.concatenate([self.codes[k : k + STEP] != firsts[other.codes[k : k + STEP]] for k in starts])

    def vary_within(self, other: "Codes") -> bool:
        return not other.are_unique and bool(self.differ_within(other).any())

    def filled_within(self, other: "Codes") -> "Codes":
        """Each blank takes the value of a row that agrees with it on `other`, if one has any."""
        if self.blank is None:
            return self
        known, is_filled = np.full(other.count, self.blank), self.are_filled
        known[other.codes[is_filled]] = self.codes[is_filled]
        return spelled_as(np.where(is_filled, self.codes, known[other.codes]), self.levels)

    def take(self, rows: Array | slice) -> "Codes":
        codes, first_rows, old = renumbered(self.codes[rows], self.count)
        blank = None if self.blank is None or self.blank not in old else int((old == self.blank).argmax())
        return Codes(codes, first_rows, partial(_some_levels, self, old), blank)

    def named(self, levels: Sequence[Any]) -> "Codes":
        return Codes(self.codes, self.first_rows, objects(levels), self.blank)


def _some_levels(codes: Codes, chosen: Array) -> Array:
    return codes.levels[chosen]


def objects(cells: Sequence[Any]) -> Array:
    """A 1-D array of anything, tuples included."""
    return np.fromiter(cells, dtype=object, count=len(cells))


def distinct(levels: Array | Callable[[], Array], count: int) -> Codes:
    rows = np.arange(count)
    return Codes(rows, rows, levels)


def renumbered(numbers: Array, limit: int, overwrite: bool = False) -> tuple[Array, Array, Array]:
    """Whole numbers below `limit` as codes, with the first row and the number of each code."""
    first, start, n_seen = np.full(limit, len(numbers)), 0, 0
    while start < len(numbers) and n_seen < limit:  # most columns show all their values early
        part = numbers[start : start + min(STEP, 256 + 4 * start)]
        unseen = np.flatnonzero(first[part] == len(numbers))
        np.minimum.at(first, part[unseen], unseen + start)
        n_seen += int(np.count_nonzero(first[part[unseen]] == unseen + start))
        start += len(part)
    first_rows = np.sort(first[first < len(numbers)])
    used, new = numbers[first_rows], np.empty(limit, np.min_scalar_type(-len(first_rows) - 1))
    new[used] = np.arange(len(used))
    is_reused = overwrite and numbers.itemsize == new.itemsize
    codes = numbers.view(new.dtype) if is_reused else np.empty_like(numbers, new.dtype)
    for start in range(0, len(numbers), STEP):
        codes[start : start + STEP] = new.take(numbers[start : start + STEP])
    return codes, first_rows, used


def factorize(values: Array) -> Codes:
    """Texts that differ only in surrounding spaces or composed accents are one value, as are 1, "1" and "001"."""
    if values.dtype.kind not in "biufMm":
        return _factorize_objects(values.tolist())
    if len(values) > 1 and (values[1:] > values[:-1]).all():
        return distinct(values, len(values))
    if values.dtype.kind in "iu" and len(values) and 0 <= values.min() <= values.max() < 4 * len(values):
        codes, first_rows, levels = renumbered(values, int(values.max()) + 1)
    else:
        levels, numbers = np.unique(values, return_inverse=True)
        codes, first_rows, order = renumbered(numbers, len(levels))
        levels = levels[order]
    return Codes(codes, first_rows, levels, next(iter(np.flatnonzero(levels != levels).tolist()), None))


def _factorize_objects(cells: list[Any]) -> Codes:
    try:
        spellings = dict.fromkeys(cells)
    except TypeError:  # lists or dicts in the cells
        return _factorize_objects(list(map(str, cells)))
    if len(spellings) == len(cells) and _are_tidy_texts(cells):
        return distinct(objects(cells), len(cells))
    code_of: dict[Hashable, int] = {}
    levels: list[Any] = []
    for cell in spellings:
        level = tidy(cell)
        are_digits = isinstance(level, str) and level.isdecimal() and len(level) < _MOST_DIGITS
        spellings[cell] = code_of.setdefault(int(level) if are_digits else level, len(levels))
        if len(code_of) > len(levels):
            levels.append(level)
    codes = np.fromiter(map(spellings.__getitem__, cells), np.int64, len(cells))
    first_rows = np.searchsorted(np.maximum.accumulate(codes), np.arange(len(levels)))
    return Codes(codes, first_rows, objects(levels), code_of.get(None))


def tidy(cell: Any) -> Any:
    """A value in its plain form, and None for every kind of blank."""
    if isinstance(cell, str):
        return normalize("NFC", cell.strip()) or None
    return None if is_blank(cell) else cell.item() if isinstance(cell, np.number | np.bool_) else cell


def _are_tidy_texts(cells: list[Any]) -> bool:
    are_plain = set(map(type, cells)) == {str} and all(map(str.isascii, cells)) and min(cells) >= "1"
    return are_plain and list(map(str.strip, cells)) == cells


def spelled_as(numbers: Array, spellings: Array, *, overwrite: bool = False) -> Codes:
    """The codes of a column whose row i holds `spellings[numbers[i]]`."""
    codes, first_rows, used = renumbered(numbers, len(spellings), overwrite)
    merged = factorize(spellings[used])
    if not merged.are_unique:
        codes, first_rows = merged.codes.astype(codes.dtype)[codes], first_rows[merged.first_rows]
    return Codes(codes, first_rows, merged.levels, merged.blank)


def crossed(parts: Sequence[Codes]) -> Codes:
    """One code for each combination of the parts that occurs."""
    return reduce(lambda key, part: factorize(key.codes.astype(np.int64) * part.count + part.codes), parts)


def are_unique(parts: Sequence[Codes], height: int) -> bool:
    """Whether no combination of the parts occurs twice."""
    size = prod(part.count for part in parts)
    if size < height or any(part.are_unique for part in parts):
        return size >= height
    if size > _SPARSEST * height:
        return crossed(parts).are_unique
    is_seen = np.zeros(size, bool)
    for start in range(0, height, STEP):
        cells = np.zeros(min(STEP, height - start), np.int64)
        for part in parts:
            cells = cells * part.count + part.codes[start : start + STEP]
        is_seen[cells] = True
    return int(np.count_nonzero(is_seen)) == height


def joined(parts: Sequence[Codes], prefixes: Sequence[str] = ()) -> Codes:
    """Several columns as one key, whose levels read 'a/b'."""
    if len(parts) == 1 and not any(prefixes):
        return parts[0]
    key = crossed(parts)
    texts = [
        [f"{prefix}{'' if level is None else level}" for level in part.levels[part.codes[key.first_rows]]]
        for part, prefix in zip(parts, prefixes or [""] * len(parts), strict=True)
    ]
    return key.named(list(map("/".join, zip(*texts, strict=True))))
