"""JSON Lines parsed by polars. No field or type is trusted beyond the lines that showed it."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from rademacher.data.frame import Frame, Source
from rademacher.data.polars_frame import PolarsFrame
from rademacher.errors import InputError
from rademacher.readers.files import File, as_text
from rademacher.readers.tables.json_tables import documents_in, from_rows
from rademacher.readers.tables.large_text import read_in_parts
from rademacher.readers.tables.options import FileOptions
from rademacher.readers.tables.streamed import flattened

_MOST_PASSES = 8
_NAN_VALUE = re.compile(
    rb'": ?NaN(?<!\\": NaN)(?<!\\":NaN)(?=\s*[,}])'
)  # within a text, its quote is escaped


class _NewFields(Exception):
    """The parts read so far lack a column."""


def read_large_lines(file: File, reading: FileOptions) -> Frame:
    parser = _Parser(file, Source(file=file.name, unit="record", decimal=reading.decimal))
    for _ in range(_MOST_PASSES):
        with suppress(_NewFields):
            return read_in_parts(parser, 0, 1, reading.is_held)
    raise InputError(f"The lines of {file.name} keep bringing new fields. Give every line the same ones.")


class _Parser:
    has_quotes = False

    def __init__(self, file: File, source: Source) -> None:
        self.file, self._source = file, source
        self.names: list[str] = []
        self._schema: pl.Schema | None = None

    def parse(self, start: int, stop: int, first_number: int) -> PolarsFrame:
        data = self.file.read(start, stop - start)
        frame = self._read(_NAN_VALUE.sub(b'": null', data) if b"NaN" in data else data)
        if frame is None:
            frame = self._read_slowly(data, first_number)
        frame = flattened(frame.lazy())[0].collect()
        if new := [name for name in frame.columns if name not in set(self.names)]:
            self.names += new
            if start:
                raise _NewFields
        absent = [pl.lit(None, pl.String).alias(name) for name in {*self.names} - {*frame.columns}]
        source = replace(self._source, numbers=range(first_number, first_number + frame.height))
        return PolarsFrame(frame.with_columns(absent)[self.names], source)

    def _read(self, data: bytes) -> pl.DataFrame | None:
        """With the types seen before if they take every value, since looking at all lines is five times slower."""
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_ndjson(data, schema=self._schema)
            if sum(map(_values_in, frame)) == _values_written(data):
                self._schema = frame.schema
                return frame
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_ndjson(data, infer_schema_length=None)
            self._schema = frame.schema
            return frame
        return None

    def _read_slowly(self, data: bytes, first_number: int) -> pl.DataFrame:
        """Python reads mixed types, or names the line at fault."""
        lines, documents = documents_in(as_text(data, self.file.name, None), self.file.name, first_number)
        held = from_rows(documents, replace(self._source, numbers=np.array(lines)))
        columns = {}
        for k, name in enumerate(held.names):
            values = held.values(k)
            texts = (None if cell is None else str(cell).encode(errors="replace").decode() for cell in values)
            columns[str(name)] = (
                pl.Series(values) if held.numeric[k] else pl.Series([*texts], dtype=pl.String)
            )
        return pl.DataFrame(columns)


def _values_in(series: pl.Series) -> int:
    return series.count() + _values_within(series)


def _values_within(series: pl.Series) -> int:
    if isinstance(series.dtype, pl.Struct):
        return sum(map(_values_in, series.struct.unnest()))
    return _values_within(series.explode()) if isinstance(series.dtype, pl.List) else 0


def _values_written(data: bytes) -> int:
    """The number of keys whose value is not null."""
    text = np.frombuffer(data, np.uint8)
    colons = np.flatnonzero(text[:-2] == ord(":"))
    is_key = (text[colons - 1] == ord('"')) & (text[colons - 2] != ord("\\"))
    return int(np.count_nonzero(is_key & (text[colons + 1 + (text[colons + 1] == ord(" "))] != ord("n"))))
