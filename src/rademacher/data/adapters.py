"""Whatever holds a table in memory, as a `Frame` or a matrix. A library is never imported to recognise it."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.codes import objects
from rademacher.data.frame import ArrayFrame, Frame, Source, refuse_if_too_large
from rademacher.data.pandas_frame import PandasFrame
from rademacher.errors import InputError

ROUNDED_CHANCE = 0.0051  # the most that printing two decimals takes from a probability


class PartName(str):
    """The name of one column of a model's matrix, such as 'forest[0]'."""

    model: Hashable
    is_place: bool  # the matrix had no names of its own

    @classmethod
    def of(cls, model: Hashable, part: Hashable, *, is_place: bool) -> "PartName":
        name = cls(f"{model}[{part}]")
        name.model, name.is_place = model, is_place
        return name


def is_instance(value: Any, module: str, *names: str) -> bool:
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name) for name in names))


def as_frame(data: Any) -> Frame | None:
    """None if `data` has no named columns."""
    if isinstance(data, Frame):
        return data
    if isinstance(data, np.ndarray):
        return from_mapping({name: data[name] for name in data.dtype.names}) if data.dtype.names else None
    if isinstance(data, Mapping):
        return from_mapping(data)
    if isinstance(data, list | tuple):
        return from_records(data) if data and all(isinstance(row, Mapping) for row in data) else None
    if is_instance(data, "pandas", "DataFrame", "Series"):
        return PandasFrame(data if data.ndim == 2 else data.to_frame())
    if is_instance(data, "dask.dataframe", "DataFrame", "Series"):
        from rademacher.data.dask_frame import DaskFrame

        return DaskFrame(data if data.ndim == 2 else data.to_frame())
    if is_instance(data, "polars", "DataFrame", "LazyFrame", "Series"):
        from rademacher.data.polars_frame import PolarsFrame

        if is_instance(data, "polars", "Series"):
            return PolarsFrame(data.to_frame(), names=[data.name or 0])
        return PolarsFrame(data.collect() if is_instance(data, "polars", "LazyFrame") else data)
    return _through_narwhals(data) if hasattr(data, "columns") or hasattr(data, "column_names") else None


def _through_narwhals(data: Any) -> Frame | None:
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        return as_frame(data.to_pandas()) if hasattr(data, "to_pandas") else None
    return from_mapping({series.name: series.to_numpy() for series in frame.iter_columns()})


def from_mapping(columns: Mapping[Any, Any], source: Source | None = None) -> Frame:
    """{name: cells}, or {name: {id: cell}}. Columns that have ids of their own are matched by them."""
    if columns and all(is_instance(cells, "pandas", "Series") for cells in columns.values()):
        try:
            return PandasFrame(sys.modules["pandas"].DataFrame(columns), source)
        except ValueError as error:
            raise InputError(f"The series cannot be matched by their indexes: {error}.") from None
    if columns and all(isinstance(cells, Mapping) for cells in columns.values()):
        ids = list(dict.fromkeys(key for cells in columns.values() for key in cells))
        arrays = [column_array([cells.get(key) for key in ids], name) for name, cells in columns.items()]
        return ArrayFrame(["", *columns], [objects(ids), *arrays], source)
    indexed = [cells for cells in columns.values() if is_instance(cells, "pandas", "Series")]
    arrays = [
        column_array(aligned(cells, next(iter(indexed), None), name), name) for name, cells in columns.items()
    ]
    for name, array in zip(columns, arrays, strict=True):
        if len(array) != len(arrays[0]):
            raise InputError(
                f"The columns differ in length: {name!r} has {len(array):,} rows and {next(iter(columns))!r} has "
                f"{len(arrays[0]):,}. Give each one value a row."
            )
    return ArrayFrame(list(columns), arrays, source)


def with_matrices_spread(columns: Mapping[Any, Any]) -> dict[Any, Any]:
    """Each model's matrix of probabilities as a column for each label."""
    spread = {}
    for name, cells in columns.items():
        is_listed = isinstance(cells, list) and cells and isinstance(cells[0], list | np.ndarray)
        is_matrix = len(getattr(cells, "shape", ())) == 2 or (is_listed and _are_chances(cells))
        if not is_matrix or np.shape(cells)[1] < 2:
            spread[name] = cells
        elif not _are_chances(cells):
            raise InputError(
                f"{name!r} has {np.shape(cells)[1]:,} columns, and its rows are not probabilities that sum to 1. "
                "Give what predict_proba returns, or one column of predictions."
            )
        elif hasattr(cells, "columns") and not is_instance(cells.columns, "pandas", "RangeIndex"):
            spread |= {PartName.of(name, label, is_place=False): cells[label] for label in cells.columns}
        else:
            parts = [cells[k] for k in cells.columns] if hasattr(cells, "columns") else np.asarray(cells).T
            spread |= {PartName.of(name, k, is_place=True): part for k, part in enumerate(parts)}
    return spread


def _are_chances(cells: Any) -> bool:
    try:
        return not is_off_one(np.asarray(cells, np.float64)).any()
    except (TypeError, ValueError):
        return False


def is_off_one(chances: Array) -> Array:
    """The rows that are not probabilities with a sum of 1. A row with a missing cell is not among them."""
    is_off = np.abs(chances.sum(axis=1) - 1) > min(10, chances.shape[1]) * ROUNDED_CHANCE
    return np.asarray(is_off | ((chances < 0) | (chances > 1 + 1e-6)).any(axis=1))


def from_records(records: Sequence[Mapping[Any, Any]], source: Source | None = None) -> Frame:
    names = dict.fromkeys(name for record in records for name in record)
    refuse_if_too_large(len(records), 8 * len(names), "Reading these records", "Give each the same fields.")
    return from_mapping({name: [record.get(name) for record in records] for name in names}, source)


def by_position(matrix: Array) -> Frame:
    return ArrayFrame(range(matrix.shape[1]), list(matrix.T))


def column_array(cells: Any, name: Hashable) -> Array:
    if isinstance(cells, list | tuple):
        kinds = set(map(type, cells))
        are_plain = all(
            issubclass(kind, int | float | np.number | np.bool_ | np.datetime64) for kind in kinds
        )
        array = np.array(cells) if are_plain else objects(cells)
    elif is_instance(cells, "pandas", "Series"):
        array = PandasFrame(cells.to_frame(), with_index=False).values(0)
    else:
        array = _unmasked(cells)
    if array.ndim == 0:
        raise InputError(
            f"{name!r} has the single value {str(cells)[:60]}, and must be one column, with a value for each "
            "example. Luck cannot be told from averages."
        )
    if array.size != len(array):
        raise InputError(f"{name!r} must be one column, with one value a row; got the shape {array.shape}.")
    return (array.astype(str) if array.dtype.kind == "S" else array).reshape(-1)


def as_matrix(data: Any, name: str) -> Any:
    """Anything without named columns as a 2-D array; one dimension means one column. A Dask array stays one."""
    if hasattr(data, "toarray"):
        refuse_if_too_large(data.shape[0], data.shape[-1], f"A sparse {name}", "Use fewer rows or columns.")
        data = data.toarray()
    try:
        array = data if is_instance(data, "dask.array", "Array") else _unmasked(data)
    except ValueError:
        short = next((k for k, row in enumerate(data) if np.shape(row) != np.shape(data[0])), 0)
        raise InputError(
            f"Row {short} (counting from 0) and row 0 of {name} differ in length. Give all the same columns."
        ) from None
    if array.ndim not in (1, 2):
        found = f"the shape {array.shape}" if array.ndim else f"a {type(data).__name__}"
        raise InputError(f"{name} must be an array or data frame with one row an example; got {found}.")
    if array.size == 0:
        raise InputError(
            f"{name} is empty, and needs at least one row and one column; its shape is {array.shape}."
        )
    if array.dtype.kind == "U" and isinstance(data, list | tuple):  # NumPy turned the numbers into text
        array = np.array(data, object)
    return array if array.ndim == 2 else array[:, None]


def _unmasked(cells: Any) -> Array:
    """A plain array, with NaN for each masked cell."""
    if is_instance(cells, "numpy.ma", "MaskedArray") and cells.mask.any():
        return np.where(
            cells.mask, np.nan, cells.data if cells.dtype.kind in "biuf" else cells.data.astype(object)
        )
    return np.asarray(cells)


def aligned(values: Any, rows: Any, name: Hashable) -> Any:
    """`values` in the order of `rows`, if both are pandas objects whose indexes hold the same labels."""
    if not all(is_instance(each, "pandas", "DataFrame", "Series") for each in (values, rows)):
        return values
    own, theirs = values.index, rows.index
    if len(own) != len(theirs) or own.equals(theirs):
        return values
    shared, also = own[own.isin(theirs)], theirs[theirs.isin(own)]
    # An index that merely counts may have been reset, and then the position is what matches.
    counts = any(index.equals(sys.modules["pandas"].RangeIndex(len(own))) for index in (own, theirs))
    if len(shared) == len(also) == len(own):
        if own.is_unique and not counts:
            return values.loc[theirs]
    elif counts or 2 * len(shared) < len(own) or shared.equals(also):
        return values
    raise InputError(
        f"The index of {name} has labels of that of the rows, in another order. To match them by label, "
        f"pass {name}.loc[X.index], where X holds the rows. To match them by position, pass {name}.to_numpy()."
    )
