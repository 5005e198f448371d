"""Delimited text parsed by polars. No type is trusted beyond the rows that showed it."""

import io
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from rademacher.data import cells
from rademacher.data.frame import Frame, Source
from rademacher.data.polars_frame import PolarsFrame, null_counts
from rademacher.layout.naming import names_things
from rademacher.readers.files import File, as_text
from rademacher.readers.tables.delimited import Dialect, parse_rows, sniff
from rademacher.readers.tables.grid import FILLER_STARTS, filler_rows, tidy_rows, without_rows
from rademacher.readers.tables.large_text import HELD_FILE_BYTES, read_in_parts
from rademacher.readers.tables.options import FileOptions

STREAMED_BYTES = 2**28
_OPENING_BYTES, _LEAST_LINES, _LONGEST_OPENING = 2**16, 12, 2**27
_ROWS_TYPED = 24
_WHOLE = re.compile(r"-?(0|[1-9]\d{0,17})")
_REAL = {
    mark: re.compile(rf"(?i)[-+]?(0|[1-9]\d{{0,14}}|(?=\{mark}\d))(\{mark}\d*)?(e[-+]?\d+)?") for mark in ".,"
}
_THOUSANDS = r"\.[0-9]{3}(?:[^0-9]|$)"
_EMPTY_ROW = re.compile(rb'^(?:[,;\t|]|"")+\r?$', re.MULTILINE)
_BIT, _INTEGER, _FLOAT, _BOOLEAN, _TEXT = pl.Int8(), pl.Int64(), pl.Float64(), pl.Boolean(), pl.String()


def read_large_delimited(file: File, reading: FileOptions) -> Frame:
    start = file.read(0, _OPENING_BYTES)
    if b"\0" in start or (b"\r" in start and b"\n" not in start):  # UTF-16 or old Mac line ends
        text = io.StringIO(as_text(file.whole(), file.name, reading.encoding), newline=None).read()
        file, reading = File(file.name, text.encode()), replace(reading, encoding="utf-8")
    with file.open() as stream:
        lines = stream.readlines(_OPENING_BYTES)
        n_lines, end = _LEAST_LINES + (reading.header_row or 0), min(file.size, _LONGEST_OPENING)
        while len(lines) < n_lines and stream.tell() < end:
            lines.append(stream.readline())
    dialect = sniff(as_text(b"".join(lines), file.name, reading.encoding), file, reading)
    offset = sum(map(len, b"".join(lines).splitlines(keepends=True)[: dialect.lines_above]))
    parser = Parser(file, dialect, reading.encoding, reading.text_names)
    if file.size > (HELD_FILE_BYTES if reading.is_held else STREAMED_BYTES):
        return read_in_parts(parser, offset, dialect.lines_above + 1, reading.is_held)
    whole = parser.parse(offset, file.size, dialect.lines_above + 1)
    unused = [k for k, name in enumerate(whole.names) if name == "" and whole.frame[:, k].is_null().all()]
    names = [name for k, name in enumerate(whole.names) if k not in unused]
    return PolarsFrame(whole.frame.drop(map(str, unused)), whole.source, names) if unused else whole


class Parser:
    """Reads runs of whole rows: with the types of the first rows if they fit, and else with wider ones."""

    has_quotes = True

    def __init__(
        self, file: File, dialect: Dialect, encoding: str | None, text_names: Sequence[Hashable]
    ) -> None:
        self.file, self.dialect, self._encoding = file, dialect, encoding
        self.names = dialect.header.names
        rows = [row for row in dialect.rows if len(row) >= len(self.names)][:_ROWS_TYPED]
        seen = list(map(set, zip(*rows or [[""] * len(self.names)], strict=False)))[: len(self.names)]
        decimal = dialect.source.decimal or cells.decimal_mark(set().union(*seen[:200]))
        self.source = replace(dialect.source, unit="row", decimal=decimal)
        self._naming = [name in text_names or names_things(name) for name in self.names]
        self.types = list(map(partial(_type_of, decimal or "."), seen, self._naming))

    def parse(self, start: int, stop: int, first_number: int) -> PolarsFrame:
        """The rows between two byte offsets; `first_number` is what the user would call the first."""
        raw = partial(self.file.read, start, stop - start)
        frame, utf8 = None, cache(lambda: self._as_utf8(raw()))
        if self._encoding in (None, "utf-8"):
            if start < stop - start and stop == self.file.size:  # mapped into memory rather than copied
                frame = self._read(self.file.content, self.types, self.file.read(0, start).count(b"\n"))
            else:
                frame = self._read(raw(), self.types)
        if frame is None:
            frame = self._read(utf8(), list(map(_wider, self.types, self._naming)))
        if frame is not None and not self._misreads_thousands(frame, raw):
            return PolarsFrame(*self._tidied(frame, first_number, raw), self.names)
        frame = self._read(utf8(), [_TEXT] * len(self.names))
        if frame is None:
            frame, source = self._read_slowly(utf8(), first_number)
        else:
            frame, source = self._tidied(frame, first_number, raw)
        columns = list(map(self._retyped, frame, self.types, self._naming))
        return PolarsFrame(pl.DataFrame(columns), source, self.names)

    def _as_utf8(self, data: bytes) -> bytes:
        return data if data.isascii() else as_text(data, self.file.name, self._encoding).encode()

    def _misreads_thousands(self, frame: pl.DataFrame, raw: Callable[[], bytes]) -> bool:
        """Beside decimal commas 1.234 is 1234, but polars takes either mark as the decimal one."""
        if self.source.decimal != ",":
            return False
        in_texts = sum(each.str.count_matches(_THOUSANDS).sum() for each in frame if each.dtype == _TEXT)
        return sum(1 for _ in re.finditer(_THOUSANDS.encode(), raw())) > in_texts

    def _read(self, data: bytes | Path, types: Sequence[pl.DataType], skip: int = 0) -> pl.DataFrame | None:
        """None if a cell does not fit its type, the rows are ragged or the text is not UTF-8."""
        try:
            return pl.read_csv(
                data,
                has_header=False,
                skip_lines=skip,
                separator=self.dialect.delimiter,
                schema={str(k): kind for k, kind in enumerate(types)},
                decimal_comma=self.source.decimal == ",",
                raise_if_empty=False,
                glob=False,
            )
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):  # a lone quote makes it panic
            return None

    def _tidied(
        self, frame: pl.DataFrame, first_number: int, raw: Callable[[], bytes]
    ) -> tuple[pl.DataFrame, Source]:
        source = replace(self.source, numbers=range(first_number, first_number + frame.height))
        suspects = self._suspects(frame)
        if not (filler := filler_rows(suspects, frame.height, self.names)):
            return frame, source
        # polars reads a blank line and a row of empty cells alike.
        has_empty = frame.width == 1 or _EMPTY_ROW.search(raw().rstrip(b",;|\t\r\n"))
        empty = [k for k in filler if not any(suspects[k])] if has_empty else []
        source = without_rows(source, frame.height, filler, empty)
        return frame.filter(~pl.int_range(pl.len()).is_in(filler)), source

    def _read_slowly(self, data: bytes, first_number: int) -> tuple[pl.DataFrame, Source]:
        """The csv module reads what polars refuses, or names the line at fault."""
        lines = io.StringIO(data.decode(), newline="")
        rows, numbers = parse_rows(lines, self.dialect.delimiter, self.file.name, first_number - 1)
        source = replace(self.source, unit="line", numbers=np.array(numbers))
        rows, source = tidy_rows(rows, self.names, source)
        schema = dict.fromkeys(map(str, range(len(self.names))), _TEXT)
        return pl.DataFrame(rows, schema=schema, orient="row"), source

    def _suspects(self, frame: pl.DataFrame) -> dict[int, tuple[object, ...]]:
        """The rows that may be no data."""
        tests = []
        if (null_counts(frame) == 0).sum() < 2:
            tests.append(pl.sum_horizontal(pl.all().is_not_null()) < min(2, frame.width))
        # No other type would have taken a comment or a repeated header.
        if frame.to_series(frame.width // 2).dtype == _TEXT and set(frame.dtypes) == {_TEXT}:
            starts, name = "|".join(map(re.escape, FILLER_STARTS)), re.escape(str(self.names[0]))
            tests.append(pl.coalesce(frame.columns[:2]).str.contains(rf"^\s*({starts}|{name}\s*$|$)"))
        if not tests:
            return {}
        indices = frame.select(pl.arg_where(pl.any_horizontal(tests))).to_series()
        return dict(zip(indices, frame[indices].iter_rows(), strict=True))

    def _retyped(self, series: pl.Series, kind: pl.DataType, is_naming: bool) -> pl.Series:
        """A text column as numbers again, where only marks of missing values stood in the way."""
        if is_naming or not kind.is_numeric():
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
