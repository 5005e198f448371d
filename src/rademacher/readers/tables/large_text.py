"""Large delimited files: held whole up to a size, and streamed beyond it."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from rademacher.arrays import Array, Integers
from rademacher.errors import InputError
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.names import Hint, hint
from rademacher.inputs.tabular.pieces import READING
from rademacher.inputs.tabular.polars_columns import PolarsColumns, numeric_types
from rademacher.inputs.tabular.summaries import without_summaries
from rademacher.machine.progress import Progress
from rademacher.readers.tables.delimited import Dialect
from rademacher.readers.tables.files import MAX_HELD_BYTES, File
from rademacher.readers.tables.polars_text import Parser
from rademacher.readers.tables.streamed import StreamedColumns, stacked

STREAMED_BYTES = 2**28
PART_BYTES = 2**24
HELD_BYTES = 2**29
_COLUMNS_A_PART = 2**15  # a part costs something for each column, so wider files get larger parts
_ID_TYPES = (pl.String, pl.Int64)
_KEPT = Hint.ID | Hint.ID_SUFFIX | Hint.GROUP | Hint.CANDIDATE | Hint.DATE


def read_large(
    file: File, offset: int, dialect: Dialect, encoding: str | None, text_names: Sequence[Hashable]
) -> Columns:
    parser = Parser(file, dialect, encoding, text_names)
    if file.size > STREAMED_BYTES:
        return StreamedText(parser, offset)
    columns = parser.parse(offset, file.size, dialect.lines_above + 1)
    unused = [k for k, name in enumerate(columns.names) if name == "" and columns.frame[:, k].is_null().all()]
    names = [name for k, name in enumerate(columns.names) if k not in unused]
    return PolarsColumns(columns.frame.drop(map(str, unused)), columns.source, names) if unused else columns


class StreamedText(StreamedColumns):
    """One pass finds the parts. It keeps the likely ids, and the numbers if they are few enough to hold."""

    def __init__(self, parser: Parser, offset: int) -> None:
        self._parser, self.source = parser, parser.source
        self.names, self.numeric = parser.names, numeric_types(parser.types)
        self._parts: list[tuple[int, int, int]] = []  # the first byte, the last and the first row's number
        self._heights: list[int] = []
        self._kept: dict[int, list[pl.Series]] = {
            k: []
            for k, name in enumerate(self.names)
            if hint(name) & _KEPT or (k == 0 and parser.types[0] in _ID_TYPES)
        }
        self._held: dict[int, tuple[Integers, Array]] = {}  # for a part, some positions and their matrix
        numbers, start, number = [], offset, parser.dialect.lines_above + 1
        with Progress(READING, parser.file.size) as progress:
            while start < parser.file.size or not self._parts:
                stop = self._end_of_part(start)
                self._parts.append((start, stop, number))
                numbers.append(self._take_in(len(self._parts) - 1, stop - start))
                progress.advance(stop - start)
                start, number = stop, int(numbers[-1][-1]) + 1 if len(numbers[-1]) else number
        self.source = replace(self.source, numbers=np.concatenate(numbers))

    def _take_in(self, index: int, n_bytes: int) -> Integers:
        """Keep what is wanted of a part, and return the numbers of its rows."""
        part = self.part(index)
        self._heights.append(part.height)
        for position, pieces in self._kept.items():
            pieces.append(part.frame[:, position])
        empty_rows = self.source.empty_rows + part.source.empty_rows
        self.source = replace(self.source, notes=part.source.notes, empty_rows=empty_rows)
        typed = [k for k, is_number in enumerate(part.numeric) if is_number and k not in self._kept]
        if typed and len(self._held) == index:
            matrix = part.numbers(typed)
            if matrix.nbytes * self._parser.file.size <= HELD_BYTES * n_bytes:
                self._held[index] = np.array(typed), matrix
        return np.asarray(part.source.numbers, dtype=np.int64)[: part.height]

    def window(self, index: int, positions: Sequence[int]) -> Array:
        if index in self._held and np.isin(positions, self._held[index][0]).all():
            held, matrix = self._held[index]
            return matrix if np.array_equal(held, positions) else matrix[:, np.searchsorted(held, positions)]
        return super().window(index, positions)

    def _end_of_part(self, start: int) -> int:
        """A line end outside quotes."""
        file, size = self._parser.file, PART_BYTES * (1 + len(self.names) // _COLUMNS_A_PART)
        while start + size < file.size:
            data = file.read(start, size)
            end = data.rfind(b"\n") + 1
            is_quoted = b'"' in data and data.count(b'"', 0, end) % 2
            while is_quoted and end:
                previous = data.rfind(b"\n", 0, end - 1) + 1
                is_quoted, end = not data.count(b'"', previous, end) % 2, previous
            if end:
                return start + end
            if (size := 2 * size) > MAX_HELD_BYTES // 4:
                raise InputError(
                    f"A quote after byte {start:,} of {file.name} never closes. Correct or remove it."
                )
        return file.size

    def heights(self) -> Sequence[int]:
        return self._heights

    def part(self, index: int) -> PolarsColumns:
        start, stop, number = self._parts[index]
        part = self._parser.parse(start, stop, number)
        return without_summaries(part) if stop == self._parser.file.size and index else part

    def series(self, position: int) -> pl.Series:
        pieces = self._kept.get(position) or [
            self.part(k).frame[:, position] for k in range(len(self._parts))
        ]
        return stacked(pieces, self.source.decimal)

    def cut(self, start: int, stop: int) -> Columns:
        """Rows of the part that holds `start`."""
        index = bisect_right(self.edges, start) - 1
        return self.part(min(index, len(self._parts) - 1)).cut(
            start - self.edges[index], stop - self.edges[index]
        )
