"""Signed sums of float32 columns, by table lookup: several times faster than a matrix product.

For every four rows, a table holds their sums under all 16 choices of signs, for 16 columns. Four bits of a draw
pick an entry, so one 64-byte addition does the work of 64 multiplications and additions.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from rademacher.arrays import Array, Words
from rademacher.machine.jit import kernel
from rademacher.sums.vectors import INDEX, VECTOR, add_to, aligned_zeros, at

_STRIP = VECTOR // 4  # columns
_TABLE = 16 * VECTOR
_SLAB = 64  # rows whose tables are held at once: 16 KiB, inside the first-level cache
_FLOATS = ir.VectorType(ir.FloatType(), _STRIP)


@intrinsic
def _fill_table(_context: Any, table: Any, rows: Any) -> Any:
    """From four vectors at `rows`. Bit k of an entry's number says whether row k is added or taken off."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        table, rows = arguments
        entries = [_FLOATS(None)]
        for bit in range(4):
            row = builder.load(at(builder, rows, bit * VECTOR, _FLOATS), align=VECTOR)
            entries = [step(entry, row) for step in (builder.fsub, builder.fadd) for entry in entries]
        for number, entry in enumerate(entries):
            builder.store(entry, at(builder, table, number * VECTOR, _FLOATS), align=VECTOR)

    return numba.void(numba.int64, numba.int64), emit


@intrinsic
def _add_slab(_context: Any, total: Any, tables: Any, flips: Any) -> Any:
    """Add the 16 entries that one draw's 64 signs pick."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        total, tables, flips = arguments

        def entry(table: int) -> Any:
            number = builder.and_(builder.lshr(flips, INDEX(4 * table)), INDEX(15))
            place = builder.add(tables, builder.mul(number, INDEX(VECTOR)))
            return builder.load(at(builder, place, table * _TABLE, _FLOATS), align=VECTOR)

        sums = [entry(table) for table in range(4)]
        for table in range(4, 16):
            sums[table % 4] = builder.fadd(sums[table % 4], entry(table))
        slab = builder.fadd(builder.fadd(*sums[:2]), builder.fadd(*sums[2:]))
        add_to(builder, at(builder, total, 0, _FLOATS), slab, builder.fadd)

    return numba.void(numba.int64, numba.int64, numba.uint64), emit


@kernel
def _by_draw(words: Words) -> Words:
    """(slabs, draws): a word holds the signs of 64 rows in one draw. Each square of bits is transposed."""
    flips = np.zeros((-(-len(words) // _SLAB), 64 * words.shape[1]), np.uint64)
    for row in range(len(words)):
        for word in range(words.shape[1]):
            flips[row // _SLAB, 64 * word + row % _SLAB] = words[row, word]
    flat, half, mask = flips.reshape(-1), 32, np.uint64(0xFFFFFFFF)
    while half:
        for start in range(0, len(flat), 2 * half):
            for low in range(start, start + half):
                moved = (flat[low] >> np.uint64(half) ^ flat[low + half]) & mask
                flat[low] ^= moved << np.uint64(half)
                flat[low + half] ^= moved
        half //= 2
        mask ^= mask << np.uint64(half)
    return flips


@kernel
def _sum_strips(cells: Array, flips: Words, sums: Array, rows: Array, tables: int, totals: Array) -> None:
    first_row, first_total, count = np.int64(rows.ctypes.data), np.int64(totals.ctypes.data), sums.shape[1]
    for left in range(0, cells.shape[1], _STRIP):
        width = min(_STRIP, cells.shape[1] - left)
        for slab in range(len(flips)):
            height = min(_SLAB, len(cells) - _SLAB * slab)
            for row in range(height):
                for column in range(width):
                    rows[row, column] = cells[np.uint64(_SLAB * slab + row), np.uint64(left + column)]
            for row in range(height, _SLAB):
                for column in range(_STRIP):
                    rows[row, column] = 0
            for table in range(16):
                _fill_table(tables + table * _TABLE, first_row + 4 * VECTOR * table)
            for draw in range(count):
                _add_slab(first_total + VECTOR * draw, tables, flips[slab, draw])
        for column in range(width):
            for draw in range(count):
                sums[left + column, draw], totals[draw, column] = totals[draw, column], 0


def signed_sums(cells: Array, words: Words, sums: Array) -> None:
    """Set `sums[j, draw]` to Σᵢ σᵢ `cells[i, j]`. Both are float32, and `words` holds the signs."""
    if len(words) != len(cells) or len(sums) != cells.shape[1] or sums.shape[1] > 64 * words.shape[1]:
        raise ValueError("the cells, signs and sums do not match")  # the kernel checks no index
    rows, tables, totals = (
        aligned_zeros(VECTOR * count).view(np.float32).reshape(count, _STRIP)
        for count in (_SLAB, 16 * 16, sums.shape[1])
    )
    _sum_strips(cells, _by_draw(words), sums, rows, tables.ctypes.data, totals)
