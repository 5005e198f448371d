"""A table of 0/1 scores, held as bits."""

import numpy as np

from rademacher.arrays import Array, Bytes, Floats, Integers, Words
from rademacher.data.blocks import ArrayBlocks
from rademacher.machine.compiling import is_large_job
from rademacher.signs import Signs
from rademacher.sums.base import USUAL_DRAWS, SignedTable
from rademacher.sums.bits import (
    BLAS_SECONDS,
    as_lanes,
    column_counts,
    overlaps,
    pack_rows,
    unpack_rows,
)
from rademacher.sums.real import RealTable, totals_by_unit

_ROWS_A_BLOCK = 32768
_CELLS_A_BLOCK = 2**24
_BYTES_COMPARED = 128


class BinaryTable(SignedTable):
    binary = True

    def __init__(self, packed: Bytes, n: int) -> None:
        self.n, width = n, packed.shape[1]
        self._packed = packed
        self.counts = np.sum([column_counts(block) for _, _, block in self._blocks(width)], axis=0)
        self.means = self.counts / n
        self.spreads = self.counts * (1 - self.means)
        self.lowest, self.highest = float(self.counts.min() == n), float(self.counts.max() > 0)
        by_blas = BLAS_SECONDS * n * (width + 50)
        self._compiled = is_large_job(by_blas * USUAL_DRAWS)
        self.uses_blas = not self._compiled
        self.batch_draws = min(1024, max(128, 2**19 // width // 128 * 128))
        self.seconds_per_draw = 2e-12 * (n + 1000) * (width + 50) if self._compiled else by_blas

    @classmethod
    def of(cls, cells: Array) -> "BinaryTable":
        return cls(pack_rows(cells != 0), len(cells))

    def sign_sums(self, signs: Signs) -> tuple[Array, Floats]:
        sums, balances = self._integer_sums(signs)
        centred = np.multiply.outer(self.means, -balances)
        centred += sums
        return centred.astype(np.float32), balances

    def difference_spreads(self, firsts: Integers, seconds: Integers) -> Floats:
        both = np.zeros((len(seconds), len(firsts)))
        for start, stop, block in self._blocks(len(firsts)):
            lanes = as_lanes(block.take(firsts, axis=1), stop - start)
            both += overlaps(block.take(seconds, axis=1), lanes, compiled=self._compiled)[:, : len(firsts)]
        first, second = self.counts[firsts, None], self.counts[seconds]
        return first + second - 2 * both.T - (first - second) ** 2 / self.n

    def bits(self, chosen: Integers) -> Words:
        """A row of words for each chosen column, with row i of the table at bit i % 64 of word i // 64."""
        return np.ascontiguousarray(self._packed[:, chosen].T).view("<u8")

    def counts_on(self, subsets: Words) -> Array:
        """counts[column, subset]: the ones on each subset of the rows, which is laid out as `bits` are."""
        packed, counts = subsets.view(np.uint8).T, np.zeros((len(self.means), len(subsets)), np.int32)
        for start, stop, block in self._blocks(len(subsets)):
            lanes = as_lanes(np.ascontiguousarray(packed[start // 8 :][: len(block)]), stop - start)
            counts += overlaps(block, lanes, compiled=self._compiled)[:, : len(subsets)]
        return counts

    def order_by_content(self) -> Integers:
        """The columns in an order that does not depend on where they stand, unless they long agree."""
        return np.lexsort([*self._packed[:_BYTES_COMPARED], self.counts])

    def columns(self, chosen: Integers) -> Floats:
        return unpack_rows(self._packed[:, chosen], self.n).astype(np.float64)

    def square_sums(self, signs: Signs, scales: Floats, reference: int | None) -> Array:
        cells = ArrayBlocks(unpack_rows(self._packed, self.n))
        return RealTable(cells, self.means, self.spreads, (0, 1)).square_sums(signs, scales, reference)

    def unit_totals(self, units: Integers, count: int) -> Floats:
        totals = np.zeros((count, len(self.means)))
        for start, stop, block in self._blocks(8 * len(self.means)):
            present, sums = totals_by_unit(unpack_rows(block, stop - start), units[start:stop])
            totals[present] += sums
        return totals

    def _plain_sums(self, signs: Signs) -> tuple[Array, float]:
        return self._integer_sums(signs)[0], 0.0

    def _integer_sums(self, signs: Signs) -> tuple[Array, Floats]:
        """Σᵢ σᵢ xᵢⱼ and Σᵢ σᵢ. The second comes from one more column, of ones."""
        hits: Array | None = None
        for start, stop, block in self._blocks(1):
            ones = np.packbits(np.arange(8 * len(block)) < stop - start, bitorder="little")
            part = overlaps(np.column_stack([block, ones]), signs.words(start, stop), compiled=self._compiled)
            hits = part if hits is None else np.add(hits, part, out=hits)
        assert hits is not None
        hits *= 2
        hits -= np.append(self.counts, self.n).astype(hits.dtype)[:, None]
        return hits[:-1, : signs.count], hits[-1, : signs.count].astype(np.float64)

    def _blocks(self, unpacked_width: int) -> list[tuple[int, int, Bytes]]:
        """(first row, end row, bits) for blocks small enough to unpack this many columns of."""
        step = min(_ROWS_A_BLOCK, max(64, _CELLS_A_BLOCK // unpacked_width // 64 * 64))
        return [
            (start, min(start + step, self.n), self._packed[start // 8 : (start + step) // 8])
            for start in range(0, self.n, step)
        ]
