"""One column with a type: numbers, dates or categories, with missing cells."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans
from rademacher.data import cells
from rademacher.data.adapters import as_frame, as_matrix, by_position, column_array
from rademacher.data.codes import Codes
from rademacher.data.frame import ArrayFrame, Frame, Source
from rademacher.errors import InputError

MISSING = -1
_MOST_TYPOS = 0.1  # the share of cells; a column with more words than this is text
_LEAST_NUMBERS = 8  # distinct ones; a column with fewer may be categories such as 0, 1, 2 and 3+
_SURELY_WORDS = 100


@dataclass(frozen=True, eq=False)
class Column:
    """With `levels`, row i holds `levels[values[i]]`, or `MISSING`; without, numbers or dates."""

    name: Hashable
    values: Array
    levels: tuple[Any, ...] | None = None  # sorted, so that no result depends on the order of the rows
    source: Source = field(default_factory=Source)

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Booleans:
        return np.isnan(self.values) if self.levels is None else self.values == MISSING

    def take(self, rows: Array) -> "Column":
        return replace(self, values=self.values[rows], source=Source())

    def categorical(self) -> "Column":
        """The same column with each distinct value as a level."""
        if self.levels is not None or not len(self):
            return self
        low, high = self.values.min(), self.values.max()
        if low < high and ((is_high := self.values == high) | (self.values == low)).all():  # needs no sort
            return replace(self, values=is_high.view(np.int8), levels=(low.item(), high.item()))
        distinct, codes = np.unique(self.values, return_inverse=True)
        present = ~np.isnan(distinct)
        return replace(
            self, values=np.where(present[codes], codes, MISSING), levels=tuple(distinct[present].tolist())
        )

    def numbers(self, remedy: str = "Correct it") -> Array:
        """Finite numbers, in the column's own type."""
        self.refuse_missing()
        values = self.values
        if self.levels is not None:
            levels = [cells.score(level) for level in self.levels]
            if None in levels:
                code = levels.index(None)
                raise self.fault(values == code, f"{self.levels[code]!r:.60}, which is not a number,", remedy)
            values = np.array(levels, np.int8 if isinstance(self.levels[0], bool) else np.float64)[values]
            replace(self, values=values, levels=None).refuse_missing()
        if values.dtype.kind not in "iuf":
            raise InputError(f"Column {self.name!r} holds dates or times, and must hold numbers. {remedy}.")
        if not np.isfinite(values).all():
            raise self.fault(~np.isfinite(values), "an infinite value", "Clip it to a fixed limit")
        return values

    def refuse_missing(self) -> None:
        if not len(self):
            raise InputError(f"{self.name} is empty. Give one value for each example.")
        if (missing := self.missing()).any():
            raise self.fault(missing, "a missing value", "Fill it in or drop that row")

    def refuse_other_length(self, n: int) -> None:
        if len(self) != n:
            raise InputError(f"{self.name} has {len(self):,} values for {n:,} rows. Give one value a row.")

    def fault(self, bad: Booleans, problem: str, remedy: str) -> InputError:
        return InputError(
            f"There is {problem} in {self.source.where(int(bad.argmax()))}, column {self.name!r}. {remedy}."
        )


def frame_of(X: Any) -> Frame:
    """The columns of a bare array are named by position."""
    frame = as_frame(X) or by_position(np.asarray(as_matrix(X, "X")))
    if not frame.height or len(frame.names) == len(frame.source.index):
        raise InputError("X needs at least one row and one column.")
    names = [frame.names[k] for k in own_columns(frame) if frame.names[k] != ""]
    if len(set(names)) < len(names):
        raise InputError(f"{frame.source.file or 'X'} has two columns of the same name. Rename or drop one.")
    return frame.whole()


def own_columns(frame: Frame) -> list[int]:
    return [k for k in range(len(frame.names)) if k not in frame.source.index]


def as_columns(X: Any, names: Sequence[Hashable] | None = None) -> list[Column]:
    """All the columns of `X`, or those named."""
    if isinstance(X, list) and X and isinstance(X[0], Column):
        return X
    frame = frame_of(X)
    positions = {frame.names[k]: k for k in own_columns(frame)}
    if absent := [name for name in names or () if name not in positions]:
        raise InputError(f"X has no column {absent[0]!r}. It needs the columns {names}.")
    return [column_at(frame, k) for k in (map(positions.__getitem__, names) if names else own_columns(frame))]


def single_frame(values: Any, name: Hashable) -> Frame:
    """A series, a list, an array or a table one column wide, as the last column of a frame."""
    frame = None if isinstance(values, list | tuple) else as_frame(values)
    if frame is not None and len(own_columns(frame)) != 1:
        raise InputError(f"{name} must be one column; it has {len(own_columns(frame)):,}.")
    if isinstance(values, list | tuple) and all(isinstance(row, list) and len(row) == 1 for row in values):
        values = [row[0] for row in values]
    return frame or ArrayFrame([name], [column_array(values, name)])


def as_column(values: Any, name: Hashable) -> Column:
    if isinstance(values, Column):
        return values
    frame = single_frame(values, name).whole()
    return replace(column_at(frame, own_columns(frame)[0]), name=name)


def column_at(frame: Frame, position: int) -> Column:
    """Text is read as numbers or truth values only in a file, which has no other way to hold them."""
    column = Column(frame.names[position], np.empty(0), source=frame.source)
    first = frame.first_cells(position)
    if first.dtype.kind == "c" or any(isinstance(cell, list | dict | np.ndarray) for cell in first):
        raise InputError(
            f"Column {column.name!r} holds lists, records or complex numbers. Give one plain value a cell."
        )
    if frame.numeric[position] or first.dtype.kind in "Mm":
        values = frame.values(position)
        if values.dtype.kind == "b":
            return replace(column, values=values.view(np.int8), levels=(False, True))
        return replace(column, values=values)
    is_text = frame.source.file is not None
    plain = frame.plain_numbers(position) if is_text else None
    has_numbers = plain is not None and not np.isnan(plain).all()
    if plain is not None and has_numbers and not any(map(_is_code, frame.sample.values(position))):
        return replace(column, values=_whole_if_possible(plain))
    codes = frame.codes(position)
    levels = _read_levels(frame, position) if is_text else codes.levels.tolist()
    present = [level for level in levels if not cells.is_blank(level)]
    if present and position not in frame.categorical:
        if all(isinstance(level, Real | Decimal) and not isinstance(level, bool) for level in present):
            numbers = np.array(levels)
            numbers = numbers if numbers.dtype != object else np.array(levels, np.float64)
            return replace(column, values=(_whole_if_possible(numbers) if is_text else numbers)[codes.codes])
        if all(isinstance(level, date) and not getattr(level, "tzinfo", None) for level in present):
            return replace(column, values=np.array(levels, "datetime64")[codes.codes])
    return _sorted(column, codes, levels)


def _sorted(column: Column, codes: Codes, levels: list[Any]) -> Column:
    kept = sorted({level for level in levels if not cells.is_blank(level)}, key=lambda v: (str(v), repr(v)))
    code_of = {level: code for code, level in enumerate(kept)}
    recoded = np.array([code_of.get(level, MISSING) for level in levels], np.int32)
    return replace(column, values=recoded[codes.codes], levels=tuple(kept))


def _whole_if_possible(numbers: Array) -> Array:
    is_whole = (np.floor(numbers) == numbers).all() and np.abs(numbers).max() < 2**53
    return numbers.astype(np.int64) if is_whole else numbers


def _read_levels(frame: Frame, position: int) -> list[Any]:
    codes = frame.codes(position)
    levels = codes.levels.tolist()
    n_words = sum(cells.number(level, frame.decimal) is None for level in levels[: 2 * _SURELY_WORDS])
    if n_words > _SURELY_WORDS or any(map(_is_code, levels)):
        return levels
    spellings = [str(level).lower() for level in levels]
    if set(spellings) <= cells.TRUTHS.keys() | cells.BLANKS and not set(spellings) <= cells.BLANKS:
        return [None if word in cells.BLANKS else bool(cells.TRUTHS[word]) for word in spellings]
    numbers = [cells.number(level, frame.decimal) for level in levels]
    bad = [k for k, number in enumerate(numbers) if number is None]
    if not bad:
        return levels if all(number != number for number in numbers) else numbers
    # One stray word would otherwise turn a measurement into hundreds of categories.
    are_few = codes.sizes[bad].sum() <= max(1, _MOST_TYPOS * frame.height)
    are_typos = are_few and len(levels) - len(bad) >= _LEAST_NUMBERS
    are_meant = are_typos or all(cells.is_number_with_some_mark(levels[k]) for k in bad)
    if are_meant:
        raise frame.not_a_number(position, bad[0])
    return levels


def _is_code(level: Any) -> bool:
    """Digits that a number would not keep, as in 007 or an id of twenty digits."""
    if isinstance(level, str):
        return level.isdigit() and (len(level) > 15 or (len(level) > 1 and level[0] == "0"))
    return isinstance(level, int) and abs(level) > 2**53
