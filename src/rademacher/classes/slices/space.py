"""All conjunctions of up to `depth` conditions on a sample, as arrays that a kernel can walk.

An axis is a column with its single conditions, or a column with its intervals. A shape is a set of axes on
different columns, and a slice takes one option from each axis of a shape.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import comb, log

import numpy as np

from rademacher.arrays import Array, Booleans, Floats
from rademacher.classes.slices.conditions import MOST_BINS, BinnedColumn, Condition, Option, bin_column
from rademacher.data.column import Column
from rademacher.data.options import whole_number
from rademacher.errors import InputError

MAX_DEPTH = 6
MAX_SHAPES = 20_000_000
MAX_CELLS = 50_000_000  # in the table of counts of one shape
NO_AXIS = -1
SMALLER_SEARCH = "Lower depth or bins, raise min_size, or leave out some columns."

Slice = tuple[tuple[int, int], ...]  # (axis, option) pairs


@dataclass(frozen=True, kw_only=True)
class Grid:
    """What is fixed before the rows are seen."""

    depth: int
    bins: int
    min_size: int

    @classmethod
    def checked(cls, depth: int, bins: int, min_size: int) -> "Grid":
        return cls(
            depth=whole_number(depth, "depth", 1, MAX_DEPTH),
            bins=whole_number(bins, "bins", 2, MOST_BINS),
            min_size=whole_number(min_size, "min_size"),
        )


@dataclass(frozen=True, eq=False)
class ColumnOptions:
    column: int
    options: list[Option]
    conditions: int  # in each option


class SliceSpace:
    """`offered` is the number of columns that the user gave, whether or not they are searched."""

    def __init__(self, attributes: Sequence[Column], grid: Grid, offered: int) -> None:
        self.grid, self.n, self._offered = grid, len(attributes[0]), offered
        self.columns = [bin_column(attribute, grid.bins, grid.min_size) for attribute in attributes]
        self.bin_counts = np.array([int(column.bins.max()) for column in self.columns])
        self.axes = [
            ColumnOptions(index, options, conditions)
            for index, column in enumerate(self.columns)
            for conditions, options in (
                (1, column.options),
                (2, column.intervals() if grid.depth > 1 else []),
            )
            if options
        ]
        self.axis_columns = np.array([axis.column for axis in self.axes], np.int64)
        self._axis_conditions = np.array([axis.conditions for axis in self.axes] + [0], np.int8)
        self.n_shapes = self._sum_over_shapes([1] * len(self.axes))
        self.n_slices = self._sum_over_shapes([len(axis.options) for axis in self.axes])
        self.n_cells = self._sum_over_shapes((self.bin_counts[self.axis_columns] + 1).tolist())
        widest = np.sort(self.bin_counts + 1.0)[-grid.depth :].prod()
        if self.n_shapes > MAX_SHAPES or widest > MAX_CELLS:
            raise InputError(
                f"{self.size} is too large: it has {self.n_shapes:,} sets of columns (the limit is "
                f"{MAX_SHAPES:,}) with up to {widest:,.0f} cells in one ({MAX_CELLS:,}). {SMALLER_SEARCH}"
            )

    @property
    def size(self) -> str:
        return f"A search of {self.n_slices:,} slices on {self.n:,} rows"

    @cached_property
    def shapes(self) -> Array:
        """One row a shape, padded with `NO_AXIS`. Rows that differ only in the last axis are neighbours."""
        depth = self.grid.depth
        following = np.searchsorted(self.axis_columns, self.axis_columns, "right")
        level = np.full((len(self.axes), depth), NO_AXIS, np.int32)
        level[:, 0] = np.arange(len(self.axes))
        levels = [level]
        for position in range(1, depth):
            level = level[self.conditions_in(level) < depth]
            firsts = following[level[:, position - 1]]
            counts = len(self.axes) - firsts
            level = np.repeat(level, counts, axis=0)
            level[:, position] = np.arange(len(level)) + np.repeat(
                firsts + counts - np.cumsum(counts), counts
            )
            level = level[self.conditions_in(level) <= depth]
            levels.append(level)
        return np.concatenate(levels)

    @cached_property
    def shape_prices(self) -> Floats:
        """By number of conditions. Each number has an equal weight, shared by its possible shapes."""
        depth = self.grid.depth
        return np.array([log(depth * comb(self._offered + k - 1, k)) for k in range(depth + 1)])

    def conditions_in(self, shapes: Array) -> Array:
        return self._axis_conditions[shapes].sum(axis=-1)

    def parts(self, chosen: Slice) -> list[tuple[BinnedColumn, Option]]:
        return [(self.columns[self.axes[a].column], self.axes[a].options[option]) for a, option in chosen]

    def rows(self, chosen: Slice) -> Booleans:
        return reduce(np.logical_and, (column.holds(option) for column, option in self.parts(chosen)))

    def conditions(self, chosen: Slice) -> tuple[Condition, ...]:
        return tuple(condition for _, option in self.parts(chosen) for condition in option.conditions)

    def description(self, chosen: Slice) -> str:
        return " and ".join(condition.description for condition in self.conditions(chosen))

    def price(self, chosen: Slice) -> float:
        """Minus the log of the slice's weight. The weights of all slices sum to at most 1."""
        return self._shape_price(chosen) + sum(option.price for _, option in self.parts(chosen))

    def cell_price(self, chosen: Slice, size: int) -> float | None:
        """For a slice of equalities alone, a price that depends on nothing but its size; otherwise None."""
        parts = self.parts(chosen)
        if any(option.is_cut for _, option in parts):
            return None
        return self._shape_price(chosen) + log(self.n / size) - sum(log(c.equality_weight) for c, _ in parts)

    def _shape_price(self, chosen: Slice) -> float:
        return float(self.shape_prices[sum(self.axes[axis].conditions for axis, _ in chosen)])

    def _sum_over_shapes(self, factors: Sequence[int]) -> int:
        """The sum, over all shapes, of the product of their axes' factors, without listing them."""
        totals = [1] + [0] * self.grid.depth  # by number of conditions
        before, column = totals, None
        for axis, factor in zip(self.axes, factors, strict=True):
            if axis.column != column:
                before, column = totals.copy(), axis.column
            for used in range(axis.conditions, len(totals)):
                totals[used] += factor * before[used - axis.conditions]
        return sum(totals[1:])
