"""Named columns, whichever library or file holds them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.errors import InputError
from rademacher.inputs.rows import ArrayRows, Rows
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.labels import Labels, factorize
from rademacher.inputs.tabular.names import spelled

SAMPLE_ROWS = 1000
_SAMPLE_CELLS = 1_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Source:
    """Where some columns came from, and what that says about them."""

    file: str | None = None
    unit: str = "row"
    numbers: Array | range | None = None  # the number that the user would give each row
    empty_rows: tuple[int, ...] = ()  # the numbers of rows that were skipped because every cell is empty
    index: tuple[int, ...] = ()  # the columns that were a data frame's index
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    ignored: Mapping[str, str] = field(default_factory=dict)  # columns already left out, and why
    is_assembled: bool = False  # from logs or several files, so that the columns are not the user's own

    def where(self, row: int) -> str:
        number = row if self.numbers is None else self.numbers[row]
        if self.file is None:
            return f"row {number} (counting from 0)"
        return f"{self.unit} {number} of {self.file}"

    def cut(self, start: int, stop: int) -> "Source":
        return replace(self, numbers=range(start, stop) if self.numbers is None else self.numbers[start:stop])


class Columns(ABC):
    """A table whose columns have names and types. Columns are addressed by position."""

    names: Sequence[Hashable]
    numeric: Sequence[bool]  # whether each column is typed as numbers or Booleans
    source: Source
    is_streamed = False

    @property
    @abstractmethod
    def height(self) -> int: ...

    @abstractmethod
    def values(self, position: int) -> Array:
        """One column: numbers with NaN, datetime64, or objects with None for what is missing."""

    @abstractmethod
    def cut(self, start: int, stop: int) -> "Columns":
        """A run of rows, in memory."""

    def labels(self, position: int) -> Labels:
        return factorize(self.values(position))

    def numbers(self, positions: Sequence[int]) -> Array:
        """Columns that are typed as numbers, as a matrix."""
        return np.array([self.values(position) for position in positions]).T

    def rows(self, positions: Sequence[int]) -> Rows:
        return ArrayRows(self.scores(positions))

    def whole(self) -> "Columns":
        """The table in memory."""
        return self

    @cached_property
    def sample(self) -> "Columns":
        """The first rows, from which the roles of the columns are judged."""
        return self.cut(0, min(SAMPLE_ROWS, max(64, _SAMPLE_CELLS // max(1, len(self.names)))))

    @cached_property
    def decimal(self) -> str | None:
        if self.source.decimal is not None:
            return self.source.decimal
        first = self if self.height <= SAMPLE_ROWS else self.sample
        texts = [first.values(k).tolist() for k, is_number in enumerate(self.numeric) if not is_number]
        marked = [cell for column in texts for cell in column if type(cell) is str and "," in cell]
        if not marked:  # a point needs no proof
            return None
        pointed = (cell for column in texts for cell in column if type(cell) is str and "." in cell)
        return cells.decimal_mark(chain(islice(dict.fromkeys(marked), 2000), islice(pointed, 2000)))

    def plain_numbers(self, position: int) -> Floats | None:
        """A quick reading of a text column, if there is one."""
        return None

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
                matrix[:, k] = self._parsed(position)
        return matrix

    def place(self, row: int, position: int) -> str:
        return f"{self.source.where(row)}, column {self.names[position]!r}"

    def not_a_number(self, row: int, position: int, cell: Any) -> InputError:
        start = f"The cell in {self.place(row, position)} holds {str(cell)[:60]!r}"
        if cells.is_number_with_some_mark(cell):
            return InputError(
                f"{start}, and its decimal mark is unclear. Write all numbers alike, or name the mark: "
                "--decimal , or --decimal . (decimal= in read_scores)."
            )
        leave_out = spelled("exclude", "exclude", self.names[position])
        return InputError(
            f"{start}, which is not a number. Correct it, or leave the column out: {leave_out}."
        )

    def _parsed(self, position: int) -> Floats:
        if (plain := self.plain_numbers(position)) is not None:
            return plain
        labels = self.labels(position)
        levels = labels.levels.tolist()
        values, unreadable = cells.as_scores(levels, self.decimal)
        if unreadable.any():
            level = int(unreadable.argmax())
            raise self.not_a_number(int(labels.first_rows()[level]), position, levels[level])
        large = np.flatnonzero(np.abs(values) > 1)
        if len(large) and any(isinstance(level, str) and "%" in level for level in levels):
            for level in (level for level in large.tolist() if "%" not in str(levels[level])):
                raise InputError(
                    f"The cell in {self.place(int(labels.first_rows()[level]), position)} holds {levels[level]} "
                    "among percentages. Give every number in the column a percent sign, or none."
                )
        return values[labels.codes]


class ArrayColumns(Columns):
    """One NumPy array a column."""

    def __init__(
        self, names: Sequence[Hashable], arrays: Sequence[Array], source: Source | None = None
    ) -> None:
        self.names, self._arrays, self.source = names, arrays, source or Source()
        self.numeric = [array.dtype.kind in "biuf" for array in arrays]

    @property
    def height(self) -> int:
        return len(self._arrays[0]) if len(self._arrays) else 0

    def values(self, position: int) -> Array:
        return self._arrays[position]

    def plain_numbers(self, position: int) -> Floats | None:
        return cells.plain_numbers(self._arrays[position].tolist(), self.decimal)

    def cut(self, start: int, stop: int) -> Columns:
        arrays = [array[start:stop] for array in self._arrays]
        return ArrayColumns(self.names, arrays, self.source.cut(start, stop))
