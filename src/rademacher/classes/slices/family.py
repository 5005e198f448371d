"""Slices as a class of functions: +1 inside the slice and −1 outside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Array, Bytes, Floats
from rademacher.classes.base import FunctionClass
from rademacher.classes.slices.space import NO_AXIS, Grid, SliceSpace
from rademacher.data.column import Column, as_columns
from rademacher.data.features import Features
from rademacher.machine.compiling import is_large_job
from rademacher.signs import Family, Signs
from rademacher.sums.bits import BLAS_SECONDS, column_counts, overlaps, pack_rows

_BYTES_A_BLOCK = 1 << 22
_SLICES_A_BLOCK = 4096
_SECONDS_A_BIT = 3e-12
_SECONDS_A_SUM = 3e-9


@dataclass(frozen=True, eq=False)
class _MixedFeatures(Features):
    """`values` numbers the distinct values of each column; `attributes` keeps their types."""

    attributes: tuple[Column, ...]

    def take(self, rows: Array | Sequence[int]) -> Features:
        rows = np.asarray(rows)
        return _MixedFeatures(
            self.values[rows], self.names, tuple(each.take(rows) for each in self.attributes)
        )


@dataclass(frozen=True, kw_only=True)
class Slices(FunctionClass):
    """The conjunctions of up to `depth` conditions that `audit` searches, and the empty slice.

    Cut points and categories come from the rows, so the complexity describes the search on those rows and
    is no basis for a bound on new ones. `audit` gives such bounds.
    """

    depth: int = 2
    bins: int = 20
    min_size: int = 1

    value_range = (-1.0, 1.0)
    binary = True
    fixed_in_advance = False

    def __post_init__(self) -> None:
        self._grid()

    @property
    def name(self) -> str:
        return f"slices of depth {self.depth}"

    def features(self, X: Any) -> Features:
        """Unlike other classes, this one takes text, dates and missing cells."""
        if isinstance(X, Features):
            return X
        columns = as_columns(X)
        values = np.array([column.categorical().values for column in columns], np.float64).T
        return _MixedFeatures(values, tuple(column.name for column in columns), tuple(columns))

    def on(self, features: Features) -> Family:
        columns = features.attributes if isinstance(features, _MixedFeatures) else as_columns(features.values)
        return _ListedSlices(SliceSpace(columns, self._grid(), len(columns)))

    def _grid(self) -> Grid:
        return Grid.checked(self.depth, self.bins, self.min_size)


class _ListedSlices(Family):
    """Lists the slices as columns of bits, a block at a time."""

    def __init__(self, space: SliceSpace) -> None:
        self.n, self._space = space.n, space
        self.seconds_per_draw = (1 + space.n_slices) * (space.n * _SECONDS_A_BIT + _SECONDS_A_SUM)
        self._axes = [
            pack_rows(np.array([space.columns[axis.column].holds(option) for option in axis.options]).T)
            for axis in space.axes
        ]

    def best_sums(self, signs: Signs) -> Floats:
        words = signs.words()
        by_blas = BLAS_SECONDS * self.n * self._space.n_slices * signs.count
        compiled = is_large_job(by_blas)
        best = np.zeros(signs.count, np.int64)  # the sum of the signs inside a slice
        for block in self._blocks():
            sizes = column_counts(block)
            if (kept := sizes >= self._space.grid.min_size).any():
                ones = overlaps(np.compress(kept, block, axis=1), words, compiled=compiled)[:, : signs.count]
                np.maximum(best, (2 * ones - sizes[kept, None].astype(ones.dtype)).max(axis=0), out=best)
        everything = overlaps(pack_rows(np.ones((self.n, 1), bool)), words, compiled=compiled)
        return 2.0 * best - (2.0 * everything[0, : signs.count] - self.n)

    def _blocks(self) -> Iterator[Bytes]:
        step = int(np.clip(8 * _BYTES_A_BLOCK // self.n, 64, _SLICES_A_BLOCK))
        for shape in self._space.shapes.tolist():
            axes = [self._axes[axis] for axis in shape if axis != NO_AXIS]
            widths = [axis.shape[1] for axis in axes]
            count = int(np.prod(widths))
            for first in range(0, count, step):
                picks = np.unravel_index(np.arange(first, min(first + step, count)), widths)
                yield np.bitwise_and.reduce([a.take(p, axis=1) for a, p in zip(axes, picks, strict=True)])
