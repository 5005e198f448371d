"""Parquet and Arrow files."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import TypeVar

import polars as pl

from rademacher.arrays import Array
from rademacher.data.frame import MAX_HELD_CELLS, ArrayFrame, Frame, Source
from rademacher.data.polars_frame import PolarsFrame, numeric_types
from rademacher.data.score_table import refuse_oversized
from rademacher.errors import InputError
from rademacher.readers.files import File, damaged
from rademacher.readers.tables import forks
from rademacher.readers.tables.options import FileOptions
from rademacher.readers.tables.streamed import StreamedFrame, flattened

STREAMED_CELLS = 2**25
PART_CELLS = 2**23
_LEAST_PART_ROWS = 512
_DASK_COUNTER = "__null_dask_index__"  # it may start again in each part, so it is no id
Outcome = TypeVar("Outcome")


def read_parquet(files: Sequence[File], reading: FileOptions) -> Frame:
    """Several files are the parts of one table."""
    reading.refuse("delimiter encoding header_row", "a Parquet file")
    if not forks.polars_is_safe():
        return _read_with_pyarrow(files, "pyarrow.parquet", reading)
    file, contents = files[0], [each.content for each in files]
    lazy = pl.scan_parquet(contents, glob=False, hive_partitioning=False)  # type: ignore[arg-type]
    lazy, schema = _guarded(file, lambda: flattened(lazy))
    if schema.pop(_DASK_COUNTER, None) is not None:
        lazy = lazy.drop(_DASK_COUNTER)
    height = _guarded(file, lambda: lazy.select(pl.len()).collect().item())
    refuse_oversized(height, len(schema), file.name)  # a few bytes can declare far more
    source = _source(file, height, reading, _index(file, schema.names()))
    if height * len(schema) > (MAX_HELD_CELLS if reading.is_held else STREAMED_CELLS):
        return StreamedParquet(file, lazy, schema, height, source)
    return PolarsFrame(_guarded(file, lazy.collect), source)


def read_arrow(file: File, reading: FileOptions) -> Frame:
    """Arrow's file format, which is also Feather, or its stream format."""
    reading.refuse("delimiter encoding header_row", "an Arrow file")
    if not forks.polars_is_safe():
        return _read_with_pyarrow([file], "pyarrow.feather", reading)
    read = pl.read_ipc if file.read(0, 5) == b"ARROW" else pl.read_ipc_stream
    frame = _guarded(file, lambda: flattened(read(file.whole()).lazy())[0].collect())
    return PolarsFrame(frame, _source(file, frame.height, reading))


def _source(file: File, height: int, reading: FileOptions, index: tuple[int, ...] = ()) -> Source:
    return Source(file=file.name, numbers=range(1, height + 1), index=index, decimal=reading.decimal)


def _guarded(file: File, read: Callable[[], Outcome]) -> Outcome:
    try:
        return read()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise damaged(file.name, "a Parquet or Arrow file", error) from None


def _index(file: File, names: list[str]) -> tuple[int, ...]:
    """The columns that pandas wrote for its index."""
    with suppress(KeyError, TypeError, ValueError):
        levels = json.loads(pl.read_parquet_metadata(file.content)["pandas"])["index_columns"]
        return tuple(names.index(level) for level in levels if level in names)
    return ()


def _read_with_pyarrow(files: Sequence[File], module: str, reading: FileOptions) -> Frame:
    if not find_spec("pyarrow"):
        raise InputError(
            f"Cannot read {files[0].name} in a forked process, where polars would hang. Install pyarrow, read the "
            'file before the fork, or start processes with multiprocessing.get_context("spawn").'
        )
    import pyarrow

    try:
        tables = [import_module(module).read_table(pyarrow.BufferReader(file.whole())) for file in files]
        table = pyarrow.concat_tables(tables).flatten()
        table = table.drop_columns([name for name in table.column_names if name == _DASK_COUNTER])
    except (pyarrow.ArrowException, OSError) as error:
        raise damaged(files[0].name, "a Parquet or Arrow file", error) from None
    names, levels = table.column_names, (table.schema.pandas_metadata or {}).get("index_columns", ())
    index = tuple(names.index(level) for level in levels if level in names)
    source = _source(files[0], len(table), reading, index)
    return ArrayFrame(names, [column.to_numpy() for column in table.columns], source)


class StreamedParquet(StreamedFrame):
    def __init__(
        self, file: File, lazy: pl.LazyFrame, schema: pl.Schema, height: int, source: Source
    ) -> None:
        self._file, self._lazy = file, lazy
        edges = [*range(0, height, max(_LEAST_PART_ROWS, PART_CELLS // len(schema))), height]
        super().__init__(schema.names(), numeric_types(schema.dtypes()), edges, source)

    def part(self, index: int) -> PolarsFrame:
        return self.cut(self.edges[index], self.edges[index + 1])

    def series(self, position: int) -> pl.Series:
        return _guarded(self._file, self._lazy.select(pl.nth(position)).collect).to_series()

    def window(self, positions: Sequence[int], index: int) -> Array:
        if 2 * len(positions) > len(self.names):
            return super().window(positions, index)
        start, stop = self.edges[index : index + 2]
        frame = _guarded(self._file, self._lazy.select(pl.nth(positions)).slice(start, stop - start).collect)
        source = replace(self.source.cut(start, stop), index=())
        return PolarsFrame(frame, source).scores(range(len(positions)))

    def cut(self, start: int, stop: int) -> PolarsFrame:
        frame = _guarded(self._file, self._lazy.slice(start, min(stop - start, self.edges[1])).collect)
        return PolarsFrame(frame, self.source.cut(start, stop))
