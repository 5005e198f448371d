"""Dask arrays and data frames. The cells stay on the workers; only what is folded from them comes back."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

import dask
import numpy as np

from rademacher.arrays import Array
from rademacher.inputs.rows import Part, Rows
from rademacher.inputs.tabular.columns import Columns, Source
from rademacher.inputs.tabular.labels import Labels
from rademacher.inputs.tabular.pandas_columns import PandasColumns
from rademacher.inputs.tabular.pieces import Run, Stitcher


class DaskRows(Rows):
    """`as_matrix(first_row, partition)` turns each delayed partition into rows."""

    def __init__(
        self,
        partitions: Sequence[Any],
        heights: Sequence[int],
        width: int,
        as_matrix: Callable[[int, Any], Array],
    ) -> None:
        self._partitions, self._as_matrix = partitions, as_matrix
        self._starts = [0, *accumulate(heights)]
        self.shape = (self._starts[-1], width)

    def fold(
        self,
        function: Callable[[int, Array], Part],
        combine: Callable[[Part, Part], Part],
        step: int,
        n_jobs: int = 1,
    ) -> Part:
        # One node of the graph holds the functions, so what they refer to is sent once.
        stitcher = dask.delayed(Stitcher(function, combine, step, self.shape[0]), traverse=False)
        run = dask.delayed(partial(_run, self._as_matrix))
        runs = [
            run(stitcher, start, part) for start, part in zip(self._starts, self._partitions, strict=False)
        ]
        join = dask.delayed(Stitcher.join)
        while len(runs) > 1:
            runs = [
                join(stitcher, *runs[k : k + 2]) if k + 1 < len(runs) else runs[k]
                for k in range(0, len(runs), 2)
            ]
        return runs[0].compute().folded[0]


def _run(
    as_matrix: Callable[[int, Any], Array], stitcher: Stitcher[Part], start: int, partition: Any
) -> Run[Part]:
    return stitcher.run(start, as_matrix(start, partition))


def array_rows(array: Any, as_matrix: Callable[[Any], Array]) -> Rows:
    """`array` is 2-D and knows the sizes of its chunks."""
    whole_rows = array.rechunk({0: "auto", 1: -1}) if array.numblocks[1] > 1 else array
    partitions = list(whole_rows.to_delayed().ravel())
    return DaskRows(partitions, whole_rows.chunks[0], array.shape[1], lambda _, chunk: as_matrix(chunk))


class DaskColumns(Columns):
    """Its index counts only if it has a name or holds text or dates: each partition may number its rows from 0."""

    def __init__(self, frame: Any) -> None:
        self._frame, self._partitions = frame, frame.to_delayed()
        self._with_index = frame.index.name is not None or frame.index.dtype.kind not in "iu"
        empty = self._held(frame._meta)
        self.names, self.numeric, self.source = empty.names, empty.numeric, empty.source

    @cached_property
    def _heights(self) -> list[int]:
        return list(dask.compute(*map(dask.delayed(len), self._partitions)))

    @property
    def height(self) -> int:
        return sum(self._heights)

    @cached_property
    def decimal(self) -> str | None:
        return self.sample.decimal

    def values(self, position: int) -> Array:
        return self._one(position).values(0)

    def labels(self, position: int) -> Labels:
        return self._one(position).labels(0)

    def cut(self, start: int, stop: int) -> Columns:
        edges = [0, *accumulate(self._heights)]
        take = dask.delayed(lambda part, first: part.iloc[max(0, start - first) : stop - first])
        wanted = [
            take(part, edges[k])
            for k, part in enumerate(self._partitions)
            if start < edges[k + 1] and edges[k] < stop
        ]
        return self._held(_joined(wanted) if wanted else self._frame._meta, self.source.cut(start, stop))

    def rows(self, positions: Sequence[int]) -> Rows:
        source = replace(self.source, decimal=self.decimal)
        as_matrix = partial(_scores, positions, source, self._with_index)
        return DaskRows(self._partitions, self._heights, len(positions), as_matrix)

    def _held(self, frame: Any, source: Source | None = None) -> Columns:
        return PandasColumns(frame, source, with_index=self._with_index)

    def _one(self, position: int) -> Columns:
        with_index = self._with_index
        take = dask.delayed(lambda part: PandasColumns(part, with_index=with_index).series(position).copy())
        return PandasColumns(_joined([take(part) for part in self._partitions]).to_frame(), with_index=False)


def _joined(partitions: list[Any]) -> Any:
    import pandas

    return pandas.concat(dask.compute(*partitions))


def _scores(positions: Sequence[int], source: Source, with_index: bool, start: int, partition: Any) -> Array:
    if not len(partition):
        return np.empty((0, len(positions)))
    return PandasColumns(partition, source.cut(start, start + len(partition)), with_index=with_index).scores(
        positions
    )
