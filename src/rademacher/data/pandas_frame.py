"""A pandas data frame as a `Frame`. Its index comes first, unless it only counts the rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.codes import Codes, spelled_as
from rademacher.data.frame import Frame, Source


class PandasFrame(Frame):
    def __init__(self, frame: Any, source: Source | None = None, *, with_index: bool | None = None) -> None:
        index = frame.index
        if with_index is None:
            with_index = type(index).__name__ != "RangeIndex" or index.name is not None
        self._frame, self._offset = frame, index.nlevels * with_index
        levels = [index.get_level_values(level) for level in range(self._offset)]
        self._types = [level.dtype for level in levels] + frame.dtypes.tolist()
        names = ["" if level.name is None else level.name for level in levels] + frame.columns.tolist()
        numeric = [dtype.kind in "biuf" for dtype in self._types]
        super().__init__(
            names, numeric, len(frame), replace(source or Source(), index=tuple(range(self._offset)))
        )
        self.categorical = {k for k, dtype in enumerate(self._types) if hasattr(dtype, "categories")}

    def series(self, position: int) -> Any:
        if position < self._offset:
            return self._frame.index.get_level_values(position).to_series()
        return self._frame.iloc[:, position - self._offset]

    def values(self, position: int) -> Array:
        return _as_array(self.series(position))

    def _coded(self, position: int) -> Codes:
        try:
            numbers, spellings = self.series(position).factorize(use_na_sentinel=False)
        except (TypeError, NotImplementedError):  # lists in the cells
            return super()._coded(position)
        return spelled_as(numbers, _as_array(spellings.to_series()))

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

    def cut(self, start: int, stop: int) -> Frame:
        return PandasFrame(
            self._frame.iloc[start:stop], self.source.cut(start, stop), with_index=self._offset > 0
        )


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
