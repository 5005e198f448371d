"""Parquet and Arrow files."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import TypeVar

import polars as pl

from rademacher.errors import InputError
from rademacher.inputs.table import MAX_CELLS, MAX_ROWS
from rademacher.inputs.tabular.columns import ArrayColumns, Columns, Source
from rademacher.inputs.tabular.polars_columns import PolarsColumns, numeric_types
from rademacher.readers.tables import forks
from rademacher.readers.tables.files import File, damaged
from rademacher.readers.tables.streamed import StreamedColumns

STREAMED_CELLS = 2**25
PART_CELLS = 2**23
_LEAST_PART_ROWS = 512
_DASK_COUNTER = "__null_dask_index__"  # it may start again in each part, so it is no id
Outcome = TypeVar("Outcome")


def read_parquet(files: Sequence[File]) -> Columns:
    """Several files are the parts of one table."""
    if not forks.polars_is_safe():
        return _read_with_pyarrow(files, "pyarrow.parquet")
    file, contents = files[0], [each.content for each in files]
    lazy = pl.scan_parquet(contents, glob=False, hive_partitioning=False)  # type: ignore[arg-type]
    schema = _guarded(file, lazy.collect_schema)
    if schema.pop(_DASK_COUNTER, None) is not None:
        lazy = lazy.drop(_DASK_COUNTER)
    height = _guarded(file, lambda: lazy.select(pl.len()).collect().item())
    if height > MAX_ROWS or height * len(schema) > MAX_CELLS:  # a few bytes can declare far more
        raise InputError(
            f"{file.name} has {height:,} rows and {len(schema):,} columns; the limits are {MAX_ROWS:,} rows and "
            f"{MAX_CELLS:,} cells. Use a random sample of the rows."
        )
    source = Source(file=file.name, numbers=range(1, height + 1), index=_index(file, schema.names()))
    if height * len(schema) > STREAMED_CELLS:
        return StreamedParquet(file, lazy, schema, height, source)
    return _flattened(_guarded(file, lazy.collect), source)


def read_arrow(file: File) -> Columns:
    if not forks.polars_is_safe():
        return _read_with_pyarrow([file], "pyarrow.feather")
    frame = _guarded(file, lambda: pl.read_ipc(file.whole()))
    return _flattened(frame, Source(file=file.name, numbers=range(1, frame.height + 1)))


def _flattened(frame: pl.DataFrame, source: Source) -> Columns:
    """The fields of a struct are columns, as they are in JSON."""
    while structs := [name for name, kind in frame.schema.items() if isinstance(kind, pl.Struct)]:
        frame, source = frame.unnest(structs, separator="."), replace(source, index=())
    return PolarsColumns(frame, source)


def _guarded(file: File, read: Callable[[], Outcome]) -> Outcome:
    try:
        return read()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise damaged(file, "a Parquet or Arrow file", error) from None


def _index(file: File, names: list[str]) -> tuple[int, ...]:
    """The columns that pandas wrote for its index."""
    with suppress(KeyError, TypeError, ValueError):
        levels = json.loads(pl.read_parquet_metadata(file.content)["pandas"])["index_columns"]
        return tuple(names.index(level) for level in levels if level in names)
    return ()


def _read_with_pyarrow(files: Sequence[File], module: str) -> Columns:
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
        raise damaged(files[0], "a Parquet or Arrow file", error) from None
    names, levels = table.column_names, (table.schema.pandas_metadata or {}).get("index_columns", ())
    index = tuple(names.index(level) for level in levels if level in names)
    source = Source(file=files[0].name, numbers=range(1, len(table) + 1), index=index)
    return ArrayColumns(names, [column.to_numpy() for column in table.columns], source)


class StreamedParquet(StreamedColumns):
    def __init__(
        self, file: File, lazy: pl.LazyFrame, schema: pl.Schema, height: int, source: Source
    ) -> None:
        self._file, self._lazy, self._height = file, lazy, height
        self.names, self.numeric, self.source = schema.names(), numeric_types(schema.dtypes()), source
        self._window = max(_LEAST_PART_ROWS, PART_CELLS // len(schema))

    def heights(self) -> Sequence[int]:
        return [min(self._window, self._height - start) for start in range(0, self._height, self._window)]

    def part(self, index: int) -> PolarsColumns:
        return self.cut(self.edges[index], self.edges[index + 1])

    def series(self, position: int) -> pl.Series:
        return _guarded(self._file, self._lazy.select(pl.nth(position)).collect).to_series()

    def cut(self, start: int, stop: int) -> PolarsColumns:
        frame = _guarded(self._file, self._lazy.slice(start, stop - start).collect)
        return PolarsColumns(frame, self.source.cut(start, stop))
