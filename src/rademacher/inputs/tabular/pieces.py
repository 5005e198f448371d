"""`Rows` whose source comes in pieces of any size: windows of a file, partitions, or rows left after a filter."""

import mmap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic

import numpy as np

from rademacher.arrays import Array, Booleans
from rademacher.inputs.rows import ArrayRows, Part, Rows
from rademacher.machine.progress import Progress
from rademacher.machine.threads import map_in_order

READING = "Reading the rows"
_MOST_OPEN_WINDOWS = 2  # each is large, and the library that reads it has threads of its own


@dataclass
class Run(Generic[Part]):
    """Consecutive rows: those before the first whole block, the whole blocks folded, and those after."""

    start: int
    head: list[Array]
    folded: list[Part]  # at most one; without it, every row is in `head`
    tail: list[Array]
    stop: int


@dataclass(frozen=True)
class Stitcher(Generic[Part]):
    """Turns a fold over blocks of exactly `step` rows into an associative fold over pieces of any size."""

    function: Callable[[int, Array], Part]
    combine: Callable[[Part, Part], Part]
    step: int
    height: int

    def run(self, start: int, piece: Array) -> Run[Part]:
        stop = start + len(piece)
        first, last = self._whole_blocks(start, stop)
        if first >= last:
            return Run(start, [piece.copy(order="K")] if len(piece) else [], [], [], stop)
        blocks = (
            (row, piece[row - start : min(row + self.step, last) - start])
            for row in range(first, last, self.step)
        )
        folded = reduce(self.combine, (self.function(row, block) for row, block in blocks))
        head, tail = piece[: first - start], piece[last - start :]  # copied, to let the piece go
        return Run(start, [head.copy(order="K")], [folded], [tail.copy(order="K")], stop)

    def join(self, left: Run[Part], right: Run[Part]) -> Run[Part]:
        loose = [piece for piece in (left.tail if left.folded else left.head) + right.head if len(piece)]
        start = left.stop - sum(map(len, left.tail)) if left.folded else left.start
        stop = start + sum(map(len, loose))
        first, last = self._whole_blocks(start, stop)
        seam = self.run(start, np.concatenate(loose)) if first < last else Run(start, loose, [], [], stop)
        folded = left.folded + seam.folded + right.folded
        head = left.head if left.folded else seam.head
        if not folded:
            return Run(left.start, head, [], [], right.stop)
        tail = right.tail if right.folded else seam.tail if seam.folded else seam.head
        return Run(left.start, head, [reduce(self.combine, folded)], tail, right.stop)

    def _whole_blocks(self, start: int, stop: int) -> tuple[int, int]:
        return start + -start % self.step, stop if stop == self.height else stop - stop % self.step


class WindowedRows(Rows):
    """Rows that are loaded a window at a time. `load(k)` gives the rows from `edges[k]` to `edges[k + 1]`."""

    def __init__(self, edges: Sequence[int], width: int, load: Callable[[int], Array]) -> None:
        self._edges, self._load = edges, load
        self.shape = (edges[-1], width)

    def fold(
        self,
        function: Callable[[int, Array], Part],
        combine: Callable[[Part, Part], Part],
        step: int,
        n_jobs: int = 1,
    ) -> Part:
        stitcher = Stitcher(function, combine, step, self.shape[0])
        runs = map_in_order(
            lambda k: stitcher.run(self._edges[k], self._load(k)),
            range(len(self._edges) - 1),
            min(n_jobs, _MOST_OPEN_WINDOWS),
        )
        whole: Run[Part] = Run(0, [], [], [], 0)
        with Progress(READING, self.shape[0]) as progress:
            for run in runs:
                whole = stitcher.join(whole, run)
                progress.advance(run.stop - run.start)
        return whole.folded[0]


class KeptRows(Rows):
    """The rows of `rows` that `keep` marks."""

    def __init__(self, rows: Rows, keep: Booleans) -> None:
        self._rows, self._keep = rows, keep
        self.shape = (int(keep.sum()), rows.shape[1])

    def fold(
        self,
        function: Callable[[int, Array], Part],
        combine: Callable[[Part, Part], Part],
        step: int,
        n_jobs: int = 1,
    ) -> Part:
        stitcher, keep = Stitcher(function, combine, step, self.shape[0]), self._keep
        kept_before: list[int] = (np.cumsum(keep) - keep)[::step].tolist()

        def run(start: int, block: Array) -> Run[Part]:
            return stitcher.run(kept_before[start // step], block[keep[start : start + step]])

        return self._rows.fold(run, stitcher.join, step, n_jobs).folded[0]


class ChangedRows(Rows):
    """`rows` with `change` applied to each block. It keeps the block's rows, and leaves `width` columns.

    Pass no lambda, so that the table can still be pickled.
    """

    def __init__(self, rows: Rows, change: Callable[[Array], Array], width: int | None = None) -> None:
        self._rows, self._change = rows, change
        self.shape = rows.shape if width is None else (rows.shape[0], width)

    def fold(
        self,
        function: Callable[[int, Array], Part],
        combine: Callable[[Part, Part], Part],
        step: int,
        n_jobs: int = 1,
    ) -> Part:
        change = self._change  # so that a worker is sent this alone, without the rows
        return self._rows.fold(lambda start, block: function(start, change(block)), combine, step, n_jobs)


class MappedRows(ArrayRows):
    """A file mapped read-only. Its pages are handed back after use, so they do not pile up in the process."""

    def fold(
        self,
        function: Callable[[int, Array], Part],
        combine: Callable[[Part, Part], Part],
        step: int,
        n_jobs: int = 1,
    ) -> Part:
        mapping: Any = self.array
        while isinstance(mapping, np.ndarray):
            mapping = mapping.base

        def use_and_release(start: int, block: Array) -> Part:
            part = function(start, block)
            if isinstance(mapping, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
                mapping.madvise(mmap.MADV_DONTNEED)
            return part

        return super().fold(use_and_release, combine, step, n_jobs)


def block_rows(width: int) -> int:
    """A `step` for one pass over the rows."""
    return max(64, 2**20 // width // 64 * 64)
