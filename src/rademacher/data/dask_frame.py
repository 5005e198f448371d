"""Dask arrays and data frames. The cells stay on the workers; only what is folded from them comes back."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import dask
import numpy as np

from rademacher.arrays import Array
from rademacher.data.blocks import Blocks, Each, Merge, Part, Stitcher, Stretch
from rademacher.data.codes import Codes
from rademacher.data.frame import Frame, Source
from rademacher.data.pandas_frame import PandasFrame
from rademacher.errors import InputError

PERSISTED_BYTES = 2**30
_FINGERPRINTED_ROWS = 1000
AsMatrix = Callable[[int, Any], Array]


class DaskBlocks(Blocks):
    """`as_matrix(first_row, partition)` turns each delayed partition into rows."""

    def __init__(
        self, partitions: Sequence[Any], heights: Sequence[int], width: int, as_matrix: AsMatrix
    ) -> None:
        self._partitions, self._as_matrix = partitions, as_matrix
        self._starts = [0, *accumulate(heights)]
        self.shape = (self._starts[-1], width)

    def fold(self, function: Each[Part], combine: Merge[Part], step: int, n_jobs: int = 1) -> Part:
        # One node of the graph holds the functions, so what they refer to is sent once.
        stitcher = dask.delayed(Stitcher(function, combine, step, self.shape[0]), traverse=False)
        run, join = dask.delayed(partial(_run, self._as_matrix)), dask.delayed(Stitcher.join)
        runs = [run(stitcher, *each) for each in zip(self._starts, self._partitions, strict=False)]
        while len(runs) > 1:
            pairs = (runs[k : k + 2] for k in range(0, len(runs), 2))
            runs = [join(stitcher, *pair) if len(pair) == 2 else pair[0] for pair in pairs]
        return runs[0].compute().folded[0]


def _run(as_matrix: AsMatrix, stitcher: Stitcher[Part], start: int, partition: Any) -> Stretch[Part]:
    return stitcher.run(start, as_matrix(start, partition) if len(partition) else np.empty(0))


def array_blocks(array: Any, as_matrix: Callable[[Any], Array]) -> Blocks:
    """`array` is 2-D and knows the sizes of its chunks."""
    whole_rows = array.rechunk({0: "auto", 1: -1}) if array.numblocks[1] > 1 else array
    partitions = list(whole_rows.to_delayed().ravel())
    return DaskBlocks(partitions, whole_rows.chunks[0], array.shape[1], lambda _, chunk: as_matrix(chunk))


class DaskFrame(Frame):
    """Its index counts only if it has a name or holds text or dates: each partition may number its rows from 0.

    Ids and scores are read in separate passes, and a shuffle orders its rows anew in each. So a frame is
    computed once and kept if it is small, and a larger one is checked in every pass.
    """

    is_streamed = True

    def __init__(self, frame: Any) -> None:
        partitions = frame.to_delayed()
        marks = dask.compute(*map(dask.delayed(_fingerprint), partitions))
        if sum(mark[1] for mark in marks) <= PERSISTED_BYTES:
            self._partitions = dask.persist(*partitions)
            marks = dask.compute(*map(dask.delayed(_fingerprint), self._partitions))
        else:
            self._partitions = tuple(map(dask.delayed(_unchanged), partitions, marks))
        self._heights = [mark[0] for mark in marks]
        self._with_index = frame.index.name is not None or frame.index.dtype.kind not in "iu"
        empty = PandasFrame(frame._meta, with_index=self._with_index)
        super().__init__(empty.names, empty.numeric, sum(self._heights), empty.source)
        self.categorical = empty.categorical

    def values(self, position: int) -> Array:
        return self._one(position).values(0)

    def _coded(self, position: int) -> Codes:
        return self._one(position).codes(0)

    def cut(self, start: int, stop: int) -> Frame:
        edges = [0, *accumulate(self._heights)]
        take = dask.delayed(lambda part, first: part.iloc[max(0, start - first) : stop - first])
        inside = [k for k in range(len(self._heights)) if start < edges[k + 1] and edges[k] < stop]
        rows = _joined([take(self._partitions[k], edges[k]) for k in inside or [0]])
        return PandasFrame(rows, self.source.cut(start, stop), with_index=self._with_index)

    def whole(self) -> Frame:
        return self.cut(0, self.height)

    def blocks(self, positions: Sequence[int]) -> Blocks:
        as_matrix = partial(_scores, positions, replace(self.source, decimal=self.decimal), self._with_index)
        return DaskBlocks(self._partitions, self._heights, len(positions), as_matrix)

    def _one(self, position: int) -> Frame:
        with_index = self._with_index
        take = dask.delayed(lambda part: PandasFrame(part, with_index=with_index).series(position).copy())
        return PandasFrame(_joined([take(part) for part in self._partitions]).to_frame(), with_index=False)


def _fingerprint(partition: Any) -> tuple[int, int, int]:
    """Its rows, its bytes, and a digest of the order of its rows."""
    from pandas.util import hash_pandas_object

    spread = partition.iloc[:: 1 + len(partition) // _FINGERPRINTED_ROWS, :64]
    digest = hash_pandas_object(spread.astype(str)).to_numpy() @ np.arange(
        1, len(spread) + 1, dtype=np.uint64
    )
    return len(partition), int(partition.memory_usage().sum()), int(digest)


def _unchanged(partition: Any, mark: tuple[int, int, int]) -> Any:
    if _fingerprint(partition)[::2] != tuple(mark[::2]):
        raise InputError(
            "This Dask frame gives its rows in another order each time that it is computed, as after a shuffle. "
            "Pass frame.persist(), or save it with to_parquet and read that."
        )
    return partition


def _joined(partitions: list[Any]) -> Any:
    import pandas

    return pandas.concat(dask.compute(*partitions))


def _scores(positions: Sequence[int], source: Source, with_index: bool, start: int, partition: Any) -> Array:
    frame = PandasFrame(partition, source.cut(start, start + len(partition)), with_index=with_index)
    return frame.scores(positions)
