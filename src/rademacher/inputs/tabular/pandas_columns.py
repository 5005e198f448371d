"""A pandas data frame as `Columns`. Its index comes first, unless it only counts the rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.inputs.tabular.columns import Columns, Source
from rademacher.inputs.tabular.labels import Labels, factorize


class PandasColumns(Columns):
    def __init__(self, frame: Any, source: Source | None = None, *, with_index: bool | None = None) -> None:
        index = frame.index
        if with_index is None:
            with_index = type(index).__name__ != "RangeIndex" or index.name is not None
        self._frame, self._offset = frame, index.nlevels * with_index
        levels = [index.get_level_values(level) for level in range(self._offset)]
        self._types = [level.dtype for level in levels] + frame.dtypes.tolist()
        self.names = ["" if level.name is None else level.name for level in levels] + frame.columns.tolist()
        self.numeric = [dtype.kind in "biuf" for dtype in self._types]
        self.source = replace(source or Source(), index=tuple(range(self._offset)))

    @property
    def height(self) -> int:
        return len(self._frame)

    def series(self, position: int) -> Any:
        if position < self._offset:
            return self._frame.index.get_level_values(position).to_series()
        return self._frame.iloc[:, position - self._offset]

    def values(self, position: int) -> Array:
        return _as_array(self.series(position))

    def labels(self, position: int) -> Labels:
        series = self.series(position)
        if series.dtype == object:  # the cells may be lists, which pandas cannot hash
            return super().labels(position)
        codes, distinct = series.factorize(use_na_sentinel=False)
        tidy = factorize(_as_array(distinct.to_series()))
        return Labels(tidy.codes[codes], tidy.levels)

    def numbers(self, positions: Sequence[int]) -> Array:
        if min(positions) < self._offset:
            return super().numbers(positions)
        own = [position - self._offset for position in positions]
        is_run = own == list(range(own[0], own[0] + len(own)))
        part = self._frame.iloc[:, slice(own[0], own[-1] + 1) if is_run else own]
        types = {self._types[position] for position in positions}
        if all(isinstance(dtype, np.dtype) for dtype in types):
            return np.asarray(part.to_numpy(dtype=np.result_type(*types)))
        return np.asarray(part.to_numpy(dtype=np.float64, na_value=np.nan))

    def cut(self, start: int, stop: int) -> Columns:
        part = self._frame.iloc[start:stop]
        return PandasColumns(part, self.source.cut(start, stop), with_index=self._offset > 0)


def _as_array(series: Any) -> Array:
    if str(series.dtype).startswith("period"):
        series = series.dt.to_timestamp()
    if str(series.dtype).startswith("datetime64") and series.dt.tz is not None:
        series = series.dt.tz_convert(None)
    if isinstance(series.dtype, np.dtype) and series.dtype.kind != "O":
        return np.asarray(series.to_numpy())
    if series.dtype.kind in "biuf":
        return np.asarray(
            series.to_numpy(np.float64, na_value=np.nan) if series.hasnans else series.to_numpy()
        )
    cells: Array = series.to_numpy(dtype=object, copy=True)
    cells[series.isna().to_numpy()] = None
    return cells
