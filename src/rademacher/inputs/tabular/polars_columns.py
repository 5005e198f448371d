"""A polars data frame as `Columns`."""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from rademacher.arrays import Array, Booleans
from rademacher.inputs.rows import Rows
from rademacher.inputs.tabular.columns import Columns, Source
from rademacher.inputs.tabular.labels import Labels, factorize
from rademacher.inputs.tabular.pieces import WindowedRows

_PROBED_ROWS = 2**14
_WINDOW_CELLS = 2**22
_LEAST_WINDOW_ROWS = 4096  # each window costs a little for every column


class PolarsColumns(Columns):
    def __init__(
        self, frame: pl.DataFrame, source: Source | None = None, names: Sequence[Hashable] | None = None
    ) -> None:
        self.frame, self.source = frame, source or Source()
        self.names = frame.columns if names is None else names
        self._types = frame.dtypes
        self.numeric = numeric_types(self._types)

    @property
    def height(self) -> int:
        return self.frame.height

    def values(self, position: int) -> Array:
        return _as_array(self.frame.to_series(position))

    def labels(self, position: int) -> Labels:
        series = self.frame.to_series(position)
        if series.dtype in (pl.Categorical, pl.Enum):
            series = series.cast(pl.String)
        if series.dtype != pl.String:
            return super().labels(position)
        if len(series) > _PROBED_ROWS and _are_distinct(series):
            return _DistinctTexts(series)
        # Categories of its own keep the codes small, whatever else the process has read.
        raw = series.fill_null("").cast(pl.Categorical(pl.Categories.random()))
        seen = factorize(raw.to_physical().to_numpy().astype(np.int64))
        tidy = factorize(series.gather(seen.first_rows()).to_numpy())
        return Labels(seen.codes if tidy.are_unique else tidy.codes[seen.codes], tidy.levels)

    def numbers(self, positions: Sequence[int]) -> Array:
        return self._uniform(positions).to_numpy()

    def rows(self, positions: Sequence[int]) -> Rows:
        """A large frame is converted a window at a time, so that it is never held twice."""
        window = max(_LEAST_WINDOW_ROWS, _WINDOW_CELLS // len(positions))
        if self.height <= window or not all(self.numeric[position] for position in positions):
            return super().rows(positions)
        frame, edges = self._uniform(positions), [*range(0, self.height, window), self.height]
        return WindowedRows(edges, len(positions), lambda k: frame.slice(edges[k], window).to_numpy())

    def cut(self, start: int, stop: int) -> Columns:
        return PolarsColumns(self.frame.slice(start, stop - start), self.source.cut(start, stop), self.names)

    def _uniform(self, positions: Sequence[int]) -> pl.DataFrame:
        """The columns, in types that NumPy receives as numbers."""
        own_names = self.frame.columns  # by name is five times quicker than by position
        part = self.frame[[own_names[position] for position in positions]]
        kinds = {type(self._types[position]) for position in positions}
        if kinds.isdisjoint((pl.Decimal, pl.Int128)) and (
            pl.Boolean not in kinds or not null_counts(part).any()
        ):
            return part
        return part.cast(pl.Float64)


class _DistinctTexts(Labels):
    """Millions of ids stay in polars unless they are asked for: as Python strings they are slow and large."""

    def __init__(self, series: pl.Series) -> None:
        self._series, self.codes, self.count = series, np.arange(len(series)), len(series)

    @cached_property
    def levels(self) -> Array:  # type: ignore[override]
        return self._series.str.strip_chars().to_numpy()

    def blank_levels(self) -> Booleans:
        return np.zeros(self.count, dtype=bool)


def null_counts(frame: pl.DataFrame) -> Array:
    """For each column, without a Python object for each: there may be a hundred thousand."""
    return np.array(frame.null_count().row(0))


def numeric_types(types: Sequence[pl.DataType]) -> list[bool]:
    return [dtype.is_numeric() or type(dtype) is pl.Boolean for dtype in types]


def _are_distinct(series: pl.Series) -> bool:
    """Whether no text is blank and no two are alike. Hashes prove it in less time and memory than texts."""
    probe = np.random.default_rng(0).choice(len(series), _PROBED_ROWS, replace=False)
    if series.gather(probe).n_unique() < _PROBED_ROWS:
        return False
    texts = pl.concat([pl.Series(series.name, [""]), series], rechunk=False).to_frame().lazy()
    hashed = texts.select(pl.first().str.strip_chars().fill_null("").hash()).collect(engine="streaming")
    hashes = hashed.to_series().to_numpy(writable=True)
    hashes.sort()
    return bool((hashes[1:] != hashes[:-1]).all())


def _plain_numbers(series: pl.Series) -> pl.Series:
    dtype = series.dtype
    if isinstance(dtype, pl.Decimal | pl.Int128) or (series.has_nulls() and not dtype.is_float()):
        return series.cast(pl.Float64)
    return series


def _as_array(series: pl.Series) -> Array:
    if numeric_types([series.dtype])[0]:
        return _plain_numbers(series).to_numpy()
    if series.dtype.is_nested() or series.dtype == pl.Null:
        return np.fromiter(series.to_list(), dtype=object, count=len(series))
    return series.to_numpy()
