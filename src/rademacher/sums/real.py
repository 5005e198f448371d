"""A table of real-valued scores, read in blocks of rows as often as needed."""

from collections.abc import Callable
from functools import cached_property, partial
from operator import iadd

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data.blocks import ArrayBlocks, Blocks
from rademacher.signs import Signs
from rademacher.sums.base import SignedTable
from rademacher.sums.products import ROWS_A_BLOCK, set_signed_sums, working_type, workload

_COLUMNS_A_TILE = 511
_WIDEST_GRAM = 2048  # up to this many columns, all pairs are wanted sooner or later


class RealTable(SignedTable):
    binary = False

    def __init__(
        self,
        rows: Blocks,
        means: Floats,
        spreads: Floats,
        extremes: tuple[float, float],
        weights: Floats | None = None,
    ) -> None:
        self.n, width = rows.shape
        self._rows, self.means, self.spreads, self.weights = rows, means, spreads, weights
        self.lowest, self.highest = extremes
        self.uses_blas, self.batch_draws, self.seconds_per_draw = workload(self.n, width)

    @classmethod
    def of_units(cls, totals: Floats, sizes: Integers) -> "RealTable":
        """One row for each unit of several rows: its mean, weighted by its size."""
        values, weights = totals / sizes[:, None], sizes / sizes.mean()
        means = totals.sum(axis=0) / sizes.sum()
        spreads = weights**2 @ (values - means) ** 2
        unequal = weights if np.ptp(sizes) else None
        return cls(ArrayBlocks(values), means, spreads, (values.min(), values.max()), unequal)

    def reweighted(self, weights: Floats) -> "RealTable":
        """The same rows and means, with residuals under other weights."""
        spreads = weights**2 @ (self.columns(np.arange(len(self.means))) - self.means) ** 2
        return RealTable(self._rows, self.means, spreads, (self.lowest, self.highest), weights)

    def sign_sums(self, signs: Signs) -> tuple[Array, Floats]:
        sums = self._sum_over_blocks(
            partial(_block_sign_sums, self.uses_blas, signs, self.means, self.weights, None, None)
        )
        sums = sums.astype(working_type(self.n), copy=False)
        return sums[:-1], sums[-1].astype(np.float64)

    def square_sums(self, signs: Signs, scales: Floats, reference: int | None) -> Array:
        sums = self._sum_over_blocks(
            partial(_block_sign_sums, self.uses_blas, signs, self.means, self.weights, scales, reference)
        )
        return sums[:-1].astype(working_type(self.n), copy=False)

    def difference_spreads(self, firsts: Integers, seconds: Integers) -> Floats:
        if len(firsts) > 1 and len(self.means) <= _WIDEST_GRAM:
            products = self._gram[np.ix_(firsts, seconds)]
        else:
            products = self._sum_over_blocks(
                partial(_block_products, firsts, seconds, self.means, self.weights)
            )
        return np.maximum(self.spreads[firsts, None] + self.spreads[seconds] - 2 * products, 0)

    @cached_property
    def _gram(self) -> Floats:
        return self._sum_over_blocks(partial(_block_gram, self.means, self.weights))

    def columns(self, chosen: Integers) -> Floats:
        return np.concatenate(
            self._rows.fold(lambda _, block: [block[:, chosen]], iadd, ROWS_A_BLOCK), dtype=float
        )

    def unit_totals(self, units: Integers, count: int) -> Floats:
        def block_totals(start: int, block: Array) -> tuple[Integers, Floats]:
            return totals_by_unit(block, units[start : start + len(block)])

        def merge(left: tuple[Integers, Floats], right: tuple[Integers, Floats]) -> tuple[Integers, Floats]:
            present, totals = left
            if len(present) < count:
                totals = np.zeros((count, totals.shape[1]))
                totals[present] = left[1]
            totals[right[0]] += right[1]
            return every_unit, totals

        every_unit = np.arange(count)
        return self._rows.fold(block_totals, merge, ROWS_A_BLOCK)[1]

    def _sum_over_blocks(self, function: Callable[[int, Array], Array]) -> Array:
        return self._rows.fold(function, _add_in_float64, ROWS_A_BLOCK)


def totals_by_unit(block: Array, units: Integers) -> tuple[Integers, Floats]:
    """The units present, in order, and the column totals of each."""
    order = np.argsort(units, kind="stable")
    present, starts = np.unique(units[order], return_index=True)
    return present, np.add.reduceat(block[order], starts, axis=0, dtype=np.float64)


def _add_in_float64(total: Array, part: Array) -> Array:
    total = total.astype(np.float64, copy=False)
    total += part
    return total


def _block_sign_sums(
    uses_blas: bool,
    signs: Signs,
    means: Floats,
    weights: Floats | None,
    scales: Floats | None,
    reference: int | None,
    start: int,
    block: Array,
) -> Array:
    """Sign sums of the residuals, or of their scaled squares, and in a last row those of the weights."""
    precision, width = working_type(signs.n), len(means)
    sums = np.empty((width + 1, signs.count), precision)
    for left in range(0, width, _COLUMNS_A_TILE):
        right = min(left + _COLUMNS_A_TILE, width)
        tile = np.empty(
            (len(block), right - left + 1), precision, order="F" if block.flags.f_contiguous else "C"
        )
        residuals = tile[:, :-1]
        np.subtract(block[:, left:right], means[left:right], out=residuals, casting="same_kind")
        if reference is not None:
            residuals -= (block[:, [reference]] - means[reference]).astype(precision)
        tile[:, -1] = 1
        if weights is not None:
            tile *= weights[start : start + len(block), None].astype(precision)
        if scales is not None:
            residuals *= scales[left:right].astype(precision)
            residuals *= residuals
        set_signed_sums(
            sums[left : right + 1], tile, signs, start, uses_blas
        )  # the next overwrites row `right`
    return sums


def _block_gram(means: Floats, weights: Floats | None, start: int, block: Array) -> Floats:
    residuals = block - means
    if weights is not None:
        residuals *= weights[start : start + len(block), None]
    return np.asarray(residuals.T @ residuals)


def _block_products(
    firsts: Integers, seconds: Integers, means: Floats, weights: Floats | None, start: int, block: Array
) -> Floats:
    left = _deviations(block, means, firsts)
    if weights is not None:
        left *= weights[start : start + len(block), None] ** 2
    tiles = np.array_split(seconds, -(-len(seconds) // _COLUMNS_A_TILE))
    return np.hstack([left.T @ _deviations(block, means, tile) for tile in tiles])


def _deviations(block: Array, means: Floats, chosen: Integers) -> Floats:
    if (np.diff(chosen) == 1).all():
        return block[:, chosen[0] : chosen[-1] + 1] - means[chosen]
    picked = (
        block[:, chosen] if block.flags.f_contiguous else block.take(chosen, axis=1)
    )  # the faster of each
    return picked - means[chosen]
