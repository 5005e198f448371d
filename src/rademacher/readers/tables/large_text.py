"""Large delimited files, parsed by polars. No type is trusted beyond the rows that showed it."""

import io
import re
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from rademacher.errors import InputError
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.names import Hint, hint
from rademacher.inputs.tabular.polars_columns import PolarsColumns, numeric_types
from rademacher.inputs.tabular.summaries import without_summaries
from rademacher.readers.tables.delimited import Dialect, parse_rows
from rademacher.readers.tables.files import MAX_HELD_BYTES, File, as_text
from rademacher.readers.tables.grid import FILLER_STARTS, filler_rows, tidy_rows, without_rows
from rademacher.readers.tables.streamed import StreamedColumns, stacked

STREAMED_BYTES = 2**28
PART_BYTES = 2**24
_ROWS_TYPED = 24
_WHOLE = re.compile(r"-?(0|[1-9]\d{0,17})")
_REAL = {
    mark: re.compile(rf"(?i)[-+]?(0|[1-9]\d{{0,14}}|(?=\{mark}\d))(\{mark}\d*)?(e[-+]?\d+)?") for mark in ".,"
}
_EMPTY_ROW = re.compile(rb'^(?:[,;\t|]|"")+\r?$', re.MULTILINE)
_NAMING = Hint.ID | Hint.ID_SUFFIX | Hint.ITEM | Hint.GROUP | Hint.CANDIDATE | Hint.VARIANT | Hint.UNNAMED
_BIT, _INTEGER, _FLOAT, _BOOLEAN, _TEXT = pl.Int8(), pl.Int64(), pl.Float64(), pl.Boolean(), pl.String()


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


class Parser:
    """Reads runs of whole rows: with the types of the first rows if they fit, and else with wider ones."""

    def __init__(
        self, file: File, dialect: Dialect, encoding: str | None, text_names: Sequence[Hashable]
    ) -> None:
        self.file, self.dialect, self._encoding = file, dialect, encoding
        self.names = dialect.header.names
        rows = [row for row in dialect.rows if len(row) >= len(self.names)][:_ROWS_TYPED]
        seen = list(map(set, zip(*rows or [[""] * len(self.names)], strict=False)))[: len(self.names)]
        decimal = dialect.source.decimal or cells.decimal_mark(set().union(*seen[:200]))
        self.source = replace(dialect.source, unit="row", decimal=decimal)
        self._naming = [name in text_names or bool(hint(name) & _NAMING) for name in self.names]
        self.types = list(map(partial(_type_of, decimal or "."), seen, self._naming))

    def parse(self, start: int, stop: int, first_number: int) -> PolarsColumns:
        data = self.file.read(start, stop - start)
        frame = self._read(data, self.types) if self._encoding in (None, "utf-8") else None
        if frame is None and not data.isascii():
            data = as_text(data, self.file.name, self._encoding).encode()
        if frame is None:
            frame = self._read(data, list(map(_wider, self.types, self._naming)))
        is_typed = frame is not None
        if frame is None:
            frame = self._read(data, [_TEXT] * len(self.names))
        if frame is None:
            return self._parse_slowly(data, first_number)
        source = replace(self.source, numbers=range(first_number, first_number + frame.height))
        suspects = self._suspects(frame)
        if filler := filler_rows(suspects, frame.height, self.names):
            empty = [k for k in filler if not any(suspects[k])] if _EMPTY_ROW.search(data) else []
            source = without_rows(source, frame.height, filler, empty)
            frame = frame.filter(~pl.int_range(pl.len()).is_in(filler))
        return PolarsColumns(frame if is_typed else self._retyped(frame), source, self.names)

    def _read(self, data: bytes, types: Sequence[pl.DataType]) -> pl.DataFrame | None:
        """None if a cell does not fit its type, the rows are ragged or the text is not UTF-8."""
        try:
            return pl.read_csv(
                data,
                has_header=False,
                separator=self.dialect.delimiter,
                schema={str(k): kind for k, kind in enumerate(types)},
                decimal_comma=self.source.decimal == ",",
                raise_if_empty=False,
            )
        except pl.exceptions.PolarsError:
            return None

    def _parse_slowly(self, data: bytes, first_number: int) -> PolarsColumns:
        """The csv module reads what polars refuses, or names the line at fault."""
        lines = io.StringIO(data.decode(), newline="")
        rows, numbers = parse_rows(lines, self.dialect.delimiter, self.file.name, first_number - 1)
        rows, source = tidy_rows(rows, self.names, replace(self.source, unit="line", numbers=numbers))
        frame = pl.DataFrame(
            rows, schema=dict.fromkeys(map(str, range(len(self.names))), _TEXT), orient="row"
        )
        return PolarsColumns(self._retyped(frame), source, self.names)

    def _suspects(self, frame: pl.DataFrame) -> dict[int, tuple[object, ...]]:
        """The rows that may be no data."""
        every = frame.get_columns()
        tests = []
        if sum(not series.has_nulls() for series in every) < 2:
            tests.append(pl.sum_horizontal(pl.all().is_not_null()) < min(2, frame.width))
        if all(series.dtype == _TEXT for series in every):  # no other type would have taken these
            starts, name = "|".join(map(re.escape, FILLER_STARTS)), re.escape(str(self.names[0]))
            tests.append(pl.coalesce(frame.columns[:2]).str.contains(rf"^\s*({starts}|{name}\s*$|$)"))
        if not tests:
            return {}
        indices = frame.select(pl.arg_where(pl.any_horizontal(tests))).to_series()
        return dict(zip(indices, frame[indices].iter_rows(), strict=True))

    def _retyped(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Text columns as numbers again, where only marks of missing values stood in the way."""
        columns = zip(frame.get_columns(), self.types, self._naming, strict=True)
        return pl.DataFrame(
            [series if naming else self._as_numbers(series, kind) for series, kind, naming in columns]
        )

    def _as_numbers(self, series: pl.Series, kind: pl.DataType) -> pl.Series:
        if not kind.is_numeric():
            return series
        text = series.str.strip_chars()
        plain = text.str.replace_many([",", "."], [".", ","]) if self.source.decimal == "," else text
        for each in dict.fromkeys([kind, _FLOAT]):
            numbers = plain.cast(each, strict=False)
            failed = text.filter(numbers.is_null()).drop_nulls().unique()
            if len(failed) < 50 and {cell.lower() for cell in failed} <= cells.BLANKS:
                return numbers
        return series


def _wider(kind: pl.DataType, is_naming: bool) -> pl.DataType:
    return _FLOAT if kind.is_integer() and not is_naming else kind


def _type_of(decimal: str, column: set[str], is_naming: bool) -> pl.DataType:
    if column <= {"0", "1"}:
        return _INTEGER if is_naming else _BIT
    filled = {cell for cell in map(str.strip, column) if cell.lower() not in cells.BLANKS}
    if not filled:
        return _TEXT
    if all(map(_WHOLE.fullmatch, filled)):
        return _INTEGER
    if {cell.lower() for cell in filled} <= {"true", "false"}:
        return _BOOLEAN
    return _FLOAT if not is_naming and all(map(_REAL[decimal].fullmatch, filled)) else _TEXT


class StreamedText(StreamedColumns):
    """One pass finds the parts and keeps the columns that may be ids; each later pass parses the parts again."""

    def __init__(self, parser: Parser, offset: int) -> None:
        self._parser, self._offset = parser, offset
        self.names, self.numeric = parser.names, numeric_types(parser.types)
        self._parts: list[tuple[int, int, int]] = []  # the first byte, the last and the first row's number
        self._heights: list[int] = []
        self._kept: dict[int, list[pl.Series]] = {
            k: []
            for k, name in enumerate(self.names)
            if k == 0 or hint(name) & (_NAMING & ~Hint.ITEM | Hint.DATE)
        }
        self.source = replace(parser.source, numbers=None)
        self._survey()

    def _survey(self) -> None:
        start, number, numbers = self._offset, self._parser.dialect.lines_above + 1, [np.arange(0)]
        while start < self._parser.file.size or not self._parts:
            stop = self._end_of_part(start)
            self._parts.append((start, stop, number))
            part = self.part(len(self._parts) - 1)
            self._heights.append(part.height)
            numbers.append(np.asarray(part.source.numbers)[: part.height])
            for position, pieces in self._kept.items():
                pieces.append(part.frame[:, position])
            start, number = stop, int(numbers[-1][-1]) + 1 if part.height else number
            empty_rows = self.source.empty_rows + part.source.empty_rows
            self.source = replace(self.source, notes=part.source.notes, empty_rows=empty_rows)
        self.source = replace(self.source, numbers=np.concatenate(numbers))

    def _end_of_part(self, start: int) -> int:
        """A line end outside quotes."""
        file, size = self._parser.file, PART_BYTES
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
