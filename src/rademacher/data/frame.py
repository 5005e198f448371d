"""Named columns, whichever library or file holds them."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Collection, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, islice
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.data import cells
from rademacher.data.asking import spelled
from rademacher.data.blocks import ArrayBlocks, Blocks, KeptBlocks
from rademacher.data.codes import Codes, crossed, factorize, objects, spelled_as
from rademacher.data.names import DIGITS, position_of, quoted
from rademacher.errors import InputError

SAMPLE_ROWS = 1000
MAX_HELD_CELLS = 500_000_000  # of a table that has to be built in memory
_SAMPLE_CELLS, FIRST_CELLS = 1_000_000, 20


@dataclass(frozen=True, kw_only=True, eq=False)
class Source:
    """Where a frame came from, and what that says about it."""

    file: str | None = None
    unit: str = "row"
    numbers: Array | range | None = None  # the number that the user would give each row
    parts: Sequence[tuple[int, "Source"]] = ()  # where each part starts, if `numbers` count through parts
    empty_rows: tuple[tuple[int, int], ...] = ()  # those skipped: the row after each, and its own number
    index: tuple[int, ...] = ()  # the columns that were a data frame's index
    file_column: int | None = None  # where files are stacked, the column that names them
    with_spread: tuple[int, ...] = ()  # the columns whose numbers came with a ±
    listed: tuple[Hashable, ...] = ()  # the columns of which the user listed the values that count
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()  # notes that change what a result means

    def where(self, row: int) -> str:
        number = row if self.numbers is None else int(self.numbers[row])
        if self.parts:
            start, part = self.parts[bisect_right(self.parts, number, key=lambda part: part[0]) - 1]
            return part.where(number - start)
        return f"{self.unit} {number} of {self.file}" if self.file else f"row {number} (counting from 0)"

    def cut(self, start: int, stop: int) -> "Source":
        return replace(self, numbers=range(start, stop) if self.numbers is None else self.numbers[start:stop])

    def taken(self, rows: Array) -> "Source":
        return replace(self, numbers=rows, parts=[(0, self)], empty_rows=())

    def made_of(self, sources: Sequence["Source"], heights: Sequence[int]) -> "Source":
        parts = list(zip(accumulate([0, *heights]), sources, strict=False))
        empty = tuple((start + row, number) for start, part in parts for row, number in part.empty_rows)
        return replace(self, numbers=None, parts=parts, empty_rows=empty)


class Frame(ABC):
    """A table whose columns have names and are addressed by position. A cell is text unless typed otherwise."""

    is_streamed = False
    categorical: Container[int] = ()  # columns declared to be categories, whatever their values

    def __init__(
        self, names: Sequence[Hashable], numeric: Sequence[bool], height: int, source: Source
    ) -> None:
        self.names, self.height, self.source = names, height, source
        self.numeric = numeric  # whether each column is typed as numbers or Booleans
        self._codes: dict[int, Codes] = {}
        self._stems: dict[int, Collection[str] | None] = {}
        self._keys: dict[tuple[int, ...], Codes] = {}

    @abstractmethod
    def values(self, position: int) -> Array:
        """One column: numbers with NaN, datetime64, or objects with None for what is missing."""

    @abstractmethod
    def cut(self, start: int, stop: int) -> "Frame":
        """A run of rows, in memory."""

    def _coded(self, position: int) -> Codes:
        return factorize(self.values(position))

    def numbers(self, positions: Sequence[int]) -> Array:
        """Columns that are typed as numbers, as a matrix."""
        return np.array([self.values(position) for position in positions]).T

    def plain_numbers(self, position: int) -> Floats | None:
        """A quick reading of a text column that holds nothing but plain numbers."""
        return None

    def blocks(self, positions: Sequence[int]) -> Blocks:
        return ArrayBlocks(self.scores(positions))

    def whole(self) -> "Frame":
        """The table in memory."""
        return self

    def codes(self, position: int) -> Codes:
        if position not in self._codes:
            self._codes[position] = self._coded(position)
        return self._codes[position]

    def key(self, positions: Iterable[int]) -> Codes:
        """The combinations of several columns."""
        if (columns := tuple(positions)) not in self._keys:
            self._keys[columns] = crossed(list(map(self.codes, columns)))
        return self._keys[columns]

    def filled(self, position: int, what: str) -> Codes:
        """The codes of a column that must have a value in every row."""
        codes = self.codes(position)
        if codes.blank is not None:
            raise InputError(
                f"There is no {what} in {self.place_of(position, codes.blank)}. Fill it in or delete the row. "
                f"If that column is no {what}, pass {spelled(exclude=self.names[position])}."
            )
        return codes

    @cached_property
    def _opening(self) -> "Frame | None":
        height = min(SAMPLE_ROWS, max(64, _SAMPLE_CELLS // max(1, len(self.names))))
        return self.cut(0, height) if self.is_streamed or height < self.height else None

    @property
    def sample(self) -> "Frame":
        """The first rows, from which the shapes of the columns are judged."""
        return self._opening or self

    def first_cells(self, position: int) -> Array:
        """A few, for a quick look."""
        return self.sample.values(position)[:FIRST_CELLS]

    def extracted(self, position: int, form: str) -> Codes:
        """The first group of `form` in each cell, or a blank. The form must not tell one number from another."""
        if position not in self._stems:
            are_few = position in self._codes and 64 * self._codes[position].count < self.height
            self._stems[position] = (Frame if are_few else type(self)).stems(self, position)
        search, stems = re.compile(form).search, self._stems[position]
        if stems is not None and not any(search(stem) or search(f"{stem}0") for stem in stems):
            return Codes(np.broadcast_to(np.int8(0), self.height), np.zeros(1, int), objects([None]), blank=0)
        codes = self.codes(position)
        found = (level is not None and search(str(level)) for level in codes.levels.tolist())
        return spelled_as(codes.codes, objects([match[1] if match else None for match in found]))

    def stems(self, position: int) -> Collection[str] | None:
        """A column's distinct texts without their last digits. Millions of ids often have but a few."""
        return {str(level).rstrip(DIGITS) for level in self.codes(position).levels.tolist()}

    def passes(self, positions: Sequence[int], positive: object) -> Floats:
        """1 where a cell holds the word `positive`, and 0 where it holds another."""
        columns = list(map(self.codes, positions))
        texts = [[str(level).casefold() for level in own.levels.tolist()] for own in columns]
        known = sorted(set().union(*texts))
        wanted = known[position_of(str(positive).casefold(), known, "--positive", "value")]
        marks = [np.array(own) == wanted for own in texts]
        scores = [
            np.where(own.are_filled, mark[own.codes], np.nan)
            for own, mark in zip(columns, marks, strict=True)
        ]
        return np.column_stack(scores)

    def loose_numbers(self, position: int) -> Floats:
        """With NaN for what is no number."""
        return cells.numbers_or_nan(self.values(position), self.decimal)

    @cached_property
    def decimal(self) -> str | None:
        if self.source.decimal is not None:
            return self.source.decimal
        texts = [self.sample.values(k).tolist() for k, is_number in enumerate(self.numeric) if not is_number]
        marked = [cell for column in texts for cell in column if type(cell) is str and "," in cell]
        if not marked:  # a point needs no proof
            return None
        pointed = (cell for column in texts for cell in column if type(cell) is str and "." in cell)
        return cells.decimal_mark(chain(islice(dict.fromkeys(marked), 2000), islice(pointed, 2000)))

    def scores(self, positions: Sequence[int]) -> Array:
        """Columns as a matrix of scores. Text that stands for no score is refused."""
        typed = [k for k, position in enumerate(positions) if self.numeric[position]]
        if len(typed) == len(positions):
            return self.numbers(positions)
        matrix = np.empty((self.height, len(positions)), order="F")
        if typed:
            matrix[:, typed] = self.numbers([positions[k] for k in typed])
        for k, position in enumerate(positions):
            if not self.numeric[position]:
                plain = self.plain_numbers(position)
                matrix[:, k] = self._parsed(position) if plain is None else plain
        return matrix

    def _parsed(self, position: int) -> Floats:
        codes = self.codes(position)
        levels = codes.levels.tolist()
        values, unreadable = cells.as_scores(levels, self.decimal)
        if unreadable.any():
            raise self.not_a_number(position, int(unreadable.argmax()))
        large = np.flatnonzero(np.abs(values) > 1).tolist()
        if large and any(isinstance(level, str) and "%" in level for level in levels):
            for level in (level for level in large if "%" not in str(levels[level])):
                raise InputError(
                    f"The cell in {self.place_of(position, level)} holds {levels[level]} among percentages. "
                    "Give every number in the column a percent sign, or none."
                )
        return values[codes.codes]

    def not_a_number(self, position: int, level: int) -> InputError:
        cell = self.codes(position).levels[level]
        start = f"The cell in {self.place_of(position, level)} holds {str(cell)[:60]!r}"
        if cells.is_number_with_some_mark(cell):
            return InputError(
                f"{start}, and its decimal mark is unclear. Write all numbers alike, or name the mark: "
                "--decimal , or --decimal . (decimal= in read_scores)."
            )
        leave_out = spelled(exclude=self.names[position])
        return InputError(
            f"{start}, which is not a number. Correct it, or leave the column out: {leave_out}."
        )

    def place(self, row: int, position: int) -> str:
        return f"{self.source.where(row)}, column {self.names[position]!r}"

    def place_of(self, position: int, level: int) -> str:
        return self.place(int(self.codes(position).first_rows[level]), position)

    def names_at(self, positions: Iterable[int]) -> list[Hashable]:
        return [self.names[k] for k in positions]

    def quoted(self, positions: Iterable[int]) -> str:
        return quoted(self.names_at(positions))

    def title(self, position: int) -> str:
        """The name of a column, which may have none."""
        index, unnamed = self.source.index, f"column {position + 1}"
        if position in index:
            unnamed = "the index" if len(index) == 1 else f"index level {position}"
        return str(self.names[position]) or unnamed

    def refuse_if_empty(self) -> None:
        if not len(self.names) or not self.height:
            what = "no rows" if len(self.names) else "no columns"
            raise InputError(f"{self.source.file or 'The table'} is empty: it has {what}.")


class ArrayFrame(Frame):
    """One NumPy array a column."""

    def __init__(
        self, names: Sequence[Hashable], arrays: Sequence[Array], source: Source | None = None
    ) -> None:
        numeric = [array.dtype.kind in "biuf" for array in arrays]
        super().__init__(names, numeric, len(arrays[0]) if len(arrays) else 0, source or Source())
        self._arrays = arrays
        self._plain: dict[int, Floats | None] = {}

    def values(self, position: int) -> Array:
        return self._arrays[position]

    def first_cells(self, position: int) -> Array:
        return self._arrays[position][:FIRST_CELLS]

    def plain_numbers(self, position: int) -> Floats | None:
        if position not in self._plain:
            self._plain[position] = cells.plain_numbers(self._arrays[position].tolist(), self.decimal)
        return self._plain[position]

    def cut(self, start: int, stop: int) -> Frame:
        return ArrayFrame(
            self.names, [array[start:stop] for array in self._arrays], self.source.cut(start, stop)
        )


class CodedFrame(Frame):
    """Columns that are arrays or, where they are coded already, codes."""

    def __init__(self, columns: Mapping[Any, Array | Codes], source: Source) -> None:
        self._columns = list(columns.values())
        numeric = [not isinstance(own, Codes) and own.dtype.kind in "biuf" for own in self._columns]
        super().__init__(list(columns), numeric, len(self._columns[0]), source)

    def values(self, position: int) -> Array:
        return own.values() if isinstance(own := self._columns[position], Codes) else own

    def _coded(self, position: int) -> Codes:
        return own if isinstance(own := self._columns[position], Codes) else factorize(own)

    def cut(self, start: int, stop: int) -> Frame:
        rows = slice(start, stop)
        arrays = [
            own.levels[own.codes[rows]] if isinstance(own, Codes) else own[rows] for own in self._columns
        ]
        return ArrayFrame(self.names, arrays, self.source.cut(start, stop))


class TakenFrame(Frame):
    """Some rows of another frame, in their order. No column is read until it is asked for."""

    def __init__(self, frame: Frame, rows: Array) -> None:
        super().__init__(frame.names, frame.numeric, len(rows), frame.source.taken(rows))
        self._frame, self._rows, self.categorical = frame, rows, frame.categorical
        self.is_streamed = frame.is_streamed

    def values(self, position: int) -> Array:
        return self._frame.values(position)[self._rows]

    def _coded(self, position: int) -> Codes:
        if self.numeric[position] and position not in self._frame._codes:
            return super()._coded(position)
        return self._frame.codes(position).take(self._rows)

    def stems(self, position: int) -> Collection[str] | None:
        return self._frame.stems(position)

    def plain_numbers(self, position: int) -> Floats | None:
        plain = self._frame.plain_numbers(position)
        return None if plain is None else plain[self._rows]

    def cut(self, start: int, stop: int) -> Frame:
        rows = self._rows[start:stop]
        span = self._frame.cut(int(rows[0]), int(rows[-1]) + 1)  # of a streamed frame, perhaps only its start
        return TakenFrame(span, rows[rows < rows[0] + span.height] - rows[0])

    def blocks(self, positions: Sequence[int]) -> Blocks:
        if not self.is_streamed:
            return super().blocks(positions)
        keep = np.zeros(self._frame.height, bool)
        keep[self._rows] = True
        return KeptBlocks(self._frame.blocks(positions), keep)


def refuse_if_too_large(n_rows: int, n_columns: int, work: str, remedy: str) -> None:
    if n_rows * n_columns > MAX_HELD_CELLS:
        raise InputError(
            f"{work} needs a table of {n_rows:,} x {n_columns:,} in memory, and the limit is "
            f"{MAX_HELD_CELLS:,} cells. {remedy}"
        )
