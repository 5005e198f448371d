"""Columns of any type (numbers, dates, text), with missing cells, from arrays, lists and any data frame."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from rademacher.arrays import Array, Booleans
from rademacher.errors import InputError
from rademacher.inputs.features import as_matrix, is_missing, named_columns

MISSING = -1


@dataclass(frozen=True, eq=False)
class Attribute:
    """One column. With `levels`, row i holds `levels[values[i]]`, or `MISSING`; without, numbers or dates."""

    name: Hashable
    values: Array
    levels: tuple[Any, ...] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Booleans:
        return np.isnan(self.values) if self.levels is None else self.values == MISSING

    def take(self, rows: Array) -> "Attribute":
        return replace(self, values=self.values[rows])

    def categorical(self) -> "Attribute":
        """The same column with each distinct value as a level."""
        if self.levels is not None:
            return self
        distinct, codes = np.unique(self.values, return_inverse=True)
        present = ~np.isnan(distinct)
        levels = tuple(distinct[present].tolist())
        return Attribute(self.name, np.where(present[codes], codes, MISSING), levels)


def columns_of(X: Any) -> dict[Hashable, Any]:
    """The columns of `X`, not yet checked; those of a bare array are named by position."""
    named = dict(X) if isinstance(X, Mapping) else named_columns(X)
    if named is None:
        table = as_matrix(np.array(X, object) if isinstance(X, list | tuple) else X)
        return dict(enumerate(np.ascontiguousarray(table.T)))
    return named


def take_column(columns: dict[Hashable, Any], source: Any, role: str) -> Attribute:
    """`source` itself, or if it is a name, that column, which is then removed from `columns`."""
    if not isinstance(source, str):
        return as_attribute(source, role)
    if source not in columns:
        raise InputError(f"{role} names {source!r}, which is not a column. Give its values, one a row.")
    return as_attribute(columns.pop(source), source)


def as_attributes(X: Any) -> list[Attribute]:
    attributes = [as_attribute(column, name) for name, column in columns_of(X).items()]
    if not attributes or not len(attributes[0]):
        raise InputError("X needs at least one row and one column.")
    for attribute in attributes:
        check_length(attribute, len(attributes[0]))
    return attributes


def as_attribute(column: Any, name: Hashable) -> Attribute:
    """One column: a series, a list, an array, or a table one column wide."""
    named = named_columns(column)
    if named is not None:
        if len(named) != 1:
            raise InputError(f"{name} must be one column; it has {len(named):,}.")
        return _from_series(next(iter(named.values())), name)
    loose = isinstance(column, list | tuple) or np.ma.is_masked(column)
    values = np.array(getattr(column, "tolist", lambda: column)(), object) if loose else np.asarray(column)
    if values.ndim == 0 or values.size != len(values):
        found = f"a {type(column).__name__}" if values.ndim == 0 else f"the shape {values.shape}"
        raise InputError(f"{name} must be one column, with one value a row; got {found}.")
    return _from_array(values.reshape(-1), name)


def check_length(attribute: Attribute, n: int) -> None:
    if len(attribute) != n:
        raise InputError(
            f"{attribute.name} has {len(attribute):,} values for {n:,} rows. Give one value a row."
        )


def _from_series(series: Any, name: Hashable) -> Attribute:
    import narwhals

    dtype = series.dtype
    if dtype.is_nested():
        raise _nested(name)
    if dtype.is_numeric() or (dtype == narwhals.Boolean and not series.null_count()):
        return _from_array(np.asarray(series.to_numpy()), name)
    if dtype == narwhals.Datetime and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype.is_temporal():
        values = np.asarray(series.to_numpy())
        return _from_array(values.astype("datetime64[D]") if dtype == narwhals.Date else values, name)
    if dtype not in (narwhals.String, narwhals.Categorical, narwhals.Enum):
        return _from_objects(series.to_list(), name)
    if series.implementation.is_pandas():
        codes, levels = series.to_native().factorize(use_na_sentinel=False)
        return _from_codes(codes, list(levels), name)
    series = series.cast(narwhals.String).fill_null("")
    levels = series.unique().to_list()
    codes = series.replace_strict(levels, range(len(levels)), return_dtype=narwhals.Int32)
    return _from_codes(codes.to_numpy(), levels, name)


def _from_array(values: Array, name: Hashable) -> Attribute:
    if values.dtype.kind == "b":
        return Attribute(name, values.astype(np.int8), (False, True))
    if values.dtype.kind in "iufmM":
        return Attribute(name, values)
    return _from_objects(values.tolist(), name)


def _from_objects(items: list[Any], name: Hashable) -> Attribute:
    if all(issubclass(kind, float) for kind in set(map(type, items))):  # too many values to list as levels
        return Attribute(name, np.array(items, np.float64))
    try:
        code_of = {level: code for code, level in enumerate(dict.fromkeys(items))}
    except TypeError:
        raise _nested(name) from None
    codes = np.fromiter(map(code_of.__getitem__, items), np.int64, len(items))
    attribute = _from_codes(codes, list(code_of), name)
    levels = attribute.levels or ()
    if levels and all(isinstance(level, date) and not getattr(level, "tzinfo", None) for level in levels):
        return Attribute(name, np.array([*levels, None], "datetime64")[attribute.values])
    if not levels or not all(map(_is_number, levels)):
        return attribute
    numbers = np.array(levels)
    if numbers.dtype == object or attribute.missing().any():
        numbers = np.array([*levels, np.nan], np.float64)  # MISSING picks the last
    return Attribute(name, numbers[attribute.values])


def _from_codes(codes: Array, levels: list[Any], name: Hashable) -> Attribute:
    """Sort the levels, so that no result depends on the order of the rows, and set missing ones apart."""
    levels = [level.item() if isinstance(level, np.generic) else level for level in levels]
    order = sorted(
        (c for c, level in enumerate(levels) if not is_missing(level)), key=lambda c: str(levels[c])
    )
    recoded = np.full(len(levels), MISSING, np.int32)
    recoded[order] = np.arange(len(order))
    return Attribute(name, recoded[codes], tuple(levels[code] for code in order))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _nested(name: Hashable) -> InputError:
    return InputError(f"Column {name!r} holds lists or records. Leave it out, or give one value a cell.")
