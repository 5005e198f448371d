"""A matrix read in blocks of rows, so that one algorithm serves memory, files and clusters."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import reduce
from typing import TypeVar

from rademacher.arrays import Array
from rademacher.machine.threads import map_in_order

Part = TypeVar("Part")


class Rows(ABC):
    """A numeric (n, N) matrix that can be read any number of times. A missing cell is NaN."""

    shape: tuple[int, int]

    @abstractmethod
    def fold(
        self,
        function: Callable[[int, Array], Part],
        combine: Callable[[Part, Part], Part],
        step: int,
        n_jobs: int = 1,
    ) -> Part:
        """Reduce `function(first_row, block)` over the blocks with the associative `combine`, in row order.

        Every block but the last has exactly `step` rows, however the source is partitioned. A block has
        any Boolean, integer or float type and any memory order, and must not be written to. `combine`
        may reuse its left argument. Both functions can be pickled by cloudpickle.
        """


class ArrayRows(Rows):
    """An array in memory, or mapped into it."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self.shape = (array.shape[0], array.shape[1])

    def fold(
        self,
        function: Callable[[int, Array], Part],
        combine: Callable[[Part, Part], Part],
        step: int,
        n_jobs: int = 1,
    ) -> Part:
        starts = range(0, len(self.array), step)
        parts = map_in_order(lambda start: function(start, self.array[start : start + step]), starts, n_jobs)
        return reduce(combine, parts)
