"""A pandas data frame as a `Frame`. Its index comes first, unless it only counts the rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.codes import Codes, spelled_as
from rademacher.data.frame import FIRST_CELLS, Frame, Source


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
        self._series: dict[int, Any] = {}
        self.categorical = {k for k, dtype in enumerate(self._types) if hasattr(dtype, "categories")}

    def series(self, position: int) -> Any:
        if position < self._offset:
            return self._frame.index.get_level_values(position).to_series()
        if position not in self._series:
            self._series[position] = self._frame.iloc[:, position - self._offset]
        return self._series[position]

    def first_cells(self, position: int) -> Array:
        return _as_array(self.series(position).array[:FIRST_CELLS])

    def values(self, position: int) -> Array:
        return _as_array(self.series(position).array)

    def _coded(self, position: int) -> Codes:
        try:
            numbers, spellings = self.series(position).factorize(use_na_sentinel=False)
        except (TypeError, NotImplementedError):  # lists in the cells
            return super()._coded(position)
        return spelled_as(numbers, _as_array(spellings.array))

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


def _as_array(cells: Any) -> Array:
    """From one of pandas' own arrays."""
    if hasattr(cells, "to_timestamp"):
        cells = cells.to_timestamp()
    if getattr(cells, "tz", None) is not None:
        cells = cells.tz_convert(None)
    if cells.dtype.kind in "biuf":
        is_masked = type(cells).__name__ != "NumpyExtensionArray" and cells.isna().any()
        return np.asarray(cells.to_numpy(np.float64, na_value=np.nan) if is_masked else cells)
    if isinstance(cells.dtype, np.dtype):
        return np.asarray(cells)
    plain: Array = np.array(cells, dtype=object)
    plain[cells.isna()] = None
    return plain
