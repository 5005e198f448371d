"""A matrix read in blocks of rows, so that one algorithm serves memory, files and clusters."""

import mmap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, TypeVar

import numpy as np

from rademacher.arrays import Array, Booleans
from rademacher.machine.progress import Progress
from rademacher.machine.threads import map_in_order

Part = TypeVar("Part")
Each = Callable[[int, Array], Part]
Merge = Callable[[Part, Part], Part]
OPENING_ROWS = 1024
READING = "Reading the rows"
_MOST_OPEN_WINDOWS = 2  # each is large, and the library that reads it has threads of its own


class Blocks(ABC):
    """A numeric (n, N) matrix that can be read any number of times. A missing cell is NaN."""

    shape: tuple[int, int]
    scanned: Any = None  # what a first pass over the cells found, if that is kept

    @abstractmethod
    def fold(self, function: Each[Part], combine: Merge[Part], step: int, n_jobs: int = 1) -> Part:
        """Reduce `function(first_row, block)` over the blocks with the associative `combine`, in row order.

        Every block but the last has exactly `step` rows, however the source is partitioned. A block has
        any Boolean, integer or float type and any memory order, and must not be written to. `combine`
        may reuse its left argument. Both functions can be pickled by cloudpickle.
        """

    def mapped(self, change: Callable[[Array], Array], n_jobs: int = 1) -> Array:
        """What `change` makes of each block, end to end in a new array."""
        parts = self.fold(lambda _, block: [change(block)], list.__add__, block_rows(self.shape[1]), n_jobs)
        return np.concatenate(parts)

    def opening(self) -> Array:
        """The first rows."""
        return self.fold(lambda start, block: [] if start else [block], list.__add__, OPENING_ROWS)[0]

    def each(self, step: int) -> Iterator[tuple[int, Array]]:
        """Consecutive blocks of at most `step` rows, each with its first row."""
        yield from self.fold(lambda start, block: [(start, block)], list.__add__, step)


class ArrayBlocks(Blocks):
    """An array in memory, or mapped into it."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self.shape = (array.shape[0], array.shape[1])

    def fold(self, function: Each[Part], combine: Merge[Part], step: int, n_jobs: int = 1) -> Part:
        starts = range(0, len(self.array), step)
        parts = map_in_order(lambda start: function(start, self.array[start : start + step]), starts, n_jobs)
        return reduce(combine, parts)

    def opening(self) -> Array:
        return self.array[:OPENING_ROWS]


@dataclass
class Stretch(Generic[Part]):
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

    def run(self, start: int, piece: Array) -> Stretch[Part]:
        stop = start + len(piece)
        first, last = self._whole_blocks(start, stop)
        if first >= last:
            return Stretch(start, [piece.copy(order="K")] if len(piece) else [], [], [], stop)
        blocks = (
            (row, piece[row - start : min(row + self.step, last) - start])
            for row in range(first, last, self.step)
        )
        folded = reduce(self.combine, (self.function(row, block) for row, block in blocks))
        head, tail = piece[: first - start], piece[last - start :]  # copied, to let the piece go
        return Stretch(start, [head.copy(order="K")], [folded], [tail.copy(order="K")], stop)

    def join(self, left: Stretch[Part], right: Stretch[Part]) -> Stretch[Part]:
        loose = [piece for piece in (left.tail if left.folded else left.head) + right.head if len(piece)]
        start = left.stop - sum(map(len, left.tail)) if left.folded else left.start
        stop = start + sum(map(len, loose))
        first, last = self._whole_blocks(start, stop)
        seam = self.run(start, np.concatenate(loose)) if first < last else Stretch(start, loose, [], [], stop)
        folded = left.folded + seam.folded + right.folded
        head = left.head if left.folded else seam.head
        if not folded:
            return Stretch(left.start, head, [], [], right.stop)
        tail = right.tail if right.folded else seam.tail if seam.folded else seam.head
        return Stretch(left.start, head, [reduce(self.combine, folded)], tail, right.stop)

    def _whole_blocks(self, start: int, stop: int) -> tuple[int, int]:
        return start + -start % self.step, stop if stop == self.height else stop - stop % self.step


class WindowedBlocks(Blocks):
    """Rows that are loaded a window at a time. `load(k)` gives the rows from `edges[k]` to `edges[k + 1]`."""

    def __init__(self, edges: Sequence[int], width: int, load: Callable[[int], Array]) -> None:
        self._edges, self._load = edges, load
        self.shape = (edges[-1], width)

    def fold(self, function: Each[Part], combine: Merge[Part], step: int, n_jobs: int = 1) -> Part:
        stitcher = Stitcher(function, combine, step, self.shape[0])
        runs = map_in_order(
            lambda k: stitcher.run(self._edges[k], self._load(k)),
            range(len(self._edges) - 1),
            min(n_jobs, _MOST_OPEN_WINDOWS),
        )
        whole: Stretch[Part] = Stretch(0, [], [], [], 0)
        with Progress(READING, self.shape[0]) as progress:
            for run in runs:
                whole = stitcher.join(whole, run)
                progress.advance(run.stop - run.start)
        return whole.folded[0]

    def opening(self) -> Array:
        return self._load(0)[:OPENING_ROWS]

    def each(self, step: int) -> Iterator[tuple[int, Array]]:
        for index, start in enumerate(self._edges[:-1]):
            window = self._load(index)
            yield from ((start + row, window[row : row + step]) for row in range(0, len(window), step))


class KeptBlocks(Blocks):
    """The rows of `rows` that `keep` marks."""

    def __init__(self, rows: Blocks, keep: Booleans) -> None:
        self._rows, self._keep = rows, keep
        self.shape = (int(keep.sum()), rows.shape[1])

    def fold(self, function: Each[Part], combine: Merge[Part], step: int, n_jobs: int = 1) -> Part:
        stitcher, keep = Stitcher(function, combine, step, self.shape[0]), self._keep
        kept_before: list[int] = (np.cumsum(keep) - keep)[::step].tolist()

        def run(start: int, block: Array) -> Stretch[Part]:
            return stitcher.run(kept_before[start // step], block[keep[start : start + step]])

        return self._rows.fold(run, stitcher.join, step, n_jobs).folded[0]


class ChangedBlocks(Blocks):
    """`rows` with `change` applied to each block. It keeps the block's rows, and leaves `width` columns.

    Pass no lambda, so that the table can still be pickled.
    """

    def __init__(self, rows: Blocks, change: Callable[[Array], Array], width: int | None = None) -> None:
        self._rows, self._change = rows, change
        self.shape = rows.shape if width is None else (rows.shape[0], width)

    def fold(self, function: Each[Part], combine: Merge[Part], step: int, n_jobs: int = 1) -> Part:
        change = self._change  # so that a worker is sent this alone, without the rows
        return self._rows.fold(lambda start, block: function(start, change(block)), combine, step, n_jobs)


class MappedBlocks(ArrayBlocks):
    """A file mapped read-only. Its pages are handed back after use, so they do not pile up in the process."""

    def fold(self, function: Each[Part], combine: Merge[Part], step: int, n_jobs: int = 1) -> Part:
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
