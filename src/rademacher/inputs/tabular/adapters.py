"""Whatever holds named columns, as `Columns`."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.inputs.tabular.cells import score
from rademacher.inputs.tabular.columns import ArrayColumns, Columns, Source
from rademacher.inputs.tabular.labels import objects
from rademacher.inputs.tabular.names import hint
from rademacher.inputs.tabular.pandas_columns import PandasColumns
from rademacher.inputs.tabular.summaries import without_summaries


def is_instance(value: Any, module: str, *names: str) -> bool:
    """`isinstance` for a library that is not imported unless the caller has done so."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name) for name in names))


def as_columns(data: Any) -> Columns | None:
    """None if `data` has no named columns."""
    if is_instance(data, "dask.dataframe", "DataFrame", "Series"):
        from rademacher.inputs.tabular.dask_input import DaskColumns

        return DaskColumns(data if data.ndim == 2 else data.to_frame())
    columns = _in_memory(data)
    return None if columns is None else without_summaries(columns)


def _in_memory(data: Any) -> Columns | None:
    if isinstance(data, np.ndarray):
        fields = data.dtype.names
        return None if fields is None else from_mapping({name: data[name] for name in fields})
    if isinstance(data, Mapping):
        return from_mapping(data)
    if isinstance(data, list | tuple):
        return from_records(data) if data and all(isinstance(row, Mapping) for row in data) else None
    if is_instance(data, "pandas", "DataFrame", "Series"):
        return PandasColumns(data if data.ndim == 2 else data.to_frame())
    if is_instance(data, "polars", "DataFrame", "LazyFrame", "Series"):
        from rademacher.inputs.tabular.polars_columns import PolarsColumns

        frame = data.to_frame(data.name or "0") if is_instance(data, "polars", "Series") else data
        return PolarsColumns(frame.collect() if is_instance(frame, "polars", "LazyFrame") else frame)
    return _through_narwhals(data) if hasattr(data, "columns") or hasattr(data, "column_names") else None


def _through_narwhals(data: Any) -> Columns | None:
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        return _in_memory(data.to_pandas()) if hasattr(data, "to_pandas") else None
    return from_mapping({series.name: series.to_numpy() for series in frame.iter_columns()})


def from_mapping(columns: Mapping[Any, Any], source: Source | None = None) -> Columns:
    """{name: cells}, or {name: {id: cell}}. Columns that have ids of their own are matched by them."""
    if columns and all(is_instance(cells, "pandas", "Series") for cells in columns.values()):
        try:
            return PandasColumns(sys.modules["pandas"].DataFrame(columns), source)
        except ValueError as error:
            raise InputError(f"The series cannot be matched by their indexes: {error}.") from None
    if columns and all(isinstance(cells, Mapping) for cells in columns.values()):
        ids = list(dict.fromkeys(key for cells in columns.values() for key in cells))
        arrays = [column_array([cells.get(key) for key in ids], name) for name, cells in columns.items()]
        return ArrayColumns(["", *columns], [objects(ids), *arrays], source)
    arrays = [column_array(cells, name) for name, cells in columns.items()]
    for name, array in zip(columns, arrays, strict=True):
        if len(array) != len(arrays[0]):
            raise InputError(
                f"Column {name!r} has {len(array):,} rows and column {next(iter(columns))!r} has "
                f"{len(arrays[0]):,}. Every candidate needs a score for every example."
            )
    return ArrayColumns(list(columns), arrays, source)


def transposed(columns: Columns) -> Columns:
    """The first column names the candidates, unless it holds scores, and the names become the ids."""
    table = np.array([columns.values(k).astype(object) for k in range(len(columns.names))], dtype=object)
    has_names = not all(score(cell, columns.decimal) is not None for cell in table[0]) or bool(
        hint(columns.names[0])
    )
    names = [str(name).strip() for name in table[0]] if has_names else range(columns.height)
    arrays = [column_array(list(column), "") for column in table[int(has_names) :].T]
    source = replace(columns.source, unit="column", numbers=range(1 + has_names, len(table) + 1), index=())
    return ArrayColumns(["id", *names], [objects(columns.names[has_names:]), *arrays], source)


def from_records(records: Sequence[Mapping[Any, Any]], source: Source | None = None) -> Columns:
    names = dict.fromkeys(name for record in records for name in record)
    return from_mapping({name: [record.get(name) for record in records] for name in names}, source)


def column_array(cells: Any, name: Hashable) -> Array:
    if isinstance(cells, list | tuple):
        array = objects(cells)
        types = set(map(type, cells))
        if all(issubclass(kind, int | float | np.number | np.bool_ | np.datetime64) for kind in types):
            array = np.array(cells)
    elif is_instance(cells, "pandas", "Series"):
        array = PandasColumns(cells.to_frame(), with_index=False).values(0)
    else:
        array = unmasked(cells)
    if array.ndim == 0:
        raise InputError(
            f"{name!r} has the single value {str(cells)[:60]}. Luck cannot be told from averages: give each "
            "candidate's score on every example."
        )
    if array.ndim > 1:
        raise InputError(f"Column {name!r} must be one-dimensional; got the shape {array.shape}.")
    return array.astype(str) if array.dtype.kind == "S" else array


def unmasked(cells: Any) -> Array:
    """A plain array, with NaN for each masked cell."""
    if is_instance(cells, "numpy.ma", "MaskedArray") and cells.mask.any():
        return np.where(
            cells.mask, np.nan, cells.data if cells.dtype.kind in "biuf" else cells.data.astype(object)
        )
    return np.asarray(cells)
