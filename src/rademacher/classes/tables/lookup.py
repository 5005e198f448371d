"""The compiled form of `bits.overlaps`, by table lookup.

For every four rows, a table holds the sums over all 16 subsets of them, one byte a lane. Four bits of a
column then pick an entry, so one 64-byte addition covers 4 rows × 64 lanes. That is about three times as
fast as counting bits without a vector popcount. The vectors are LLVM's own, so any processor runs them.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from rademacher.arrays import Array, Bytes, Words
from rademacher.machine.jit import kernel

_LANES = 64
_TABLE_BYTES = 16 * _LANES
_COLUMNS_A_TILE = 1024  # their tallies stay in the second-level cache
_ROWS_A_TALLY = 65472  # the most whole slabs of 64 rows that 16 bits can count
_BYTE_LANES = ir.VectorType(ir.IntType(8), _LANES)
_TALLY_LANES = ir.VectorType(ir.IntType(16), _LANES)


def _index(value: int) -> Any:
    return ir.IntType(64)(value)


def _pointer(builder: Any, address: Any, offset: Any, target: Any) -> Any:
    return builder.inttoptr(builder.add(address, offset), target.as_pointer())


@intrinsic
def _fill_table(_context: Any, table: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """Write the 16 subset sums of four rows' words at the address `table`."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        address, *rows = arguments
        sums = [_BYTE_LANES(None)]
        for row in rows:
            lanes = builder.zext(builder.bitcast(row, ir.VectorType(ir.IntType(1), _LANES)), _BYTE_LANES)
            sums += [builder.add(partial, lanes) for partial in sums]
        for subset, total in enumerate(sums):
            builder.store(total, _pointer(builder, address, _index(subset * _LANES), _BYTE_LANES), align=64)

    return numba.void(numba.int64, *[numba.uint64] * 4), emit


@intrinsic
def _add_slab(_context: Any, tally: Any, tables: Any, column: Any, stride: Any) -> Any:
    """Add 64 rows of one column, 8 bytes `stride` apart from the address `column`, to its tally."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        tally, tables, column, stride = arguments
        total = _BYTE_LANES(None)
        for byte_row in range(8):
            byte = builder.load(
                _pointer(builder, column, builder.mul(stride, _index(byte_row)), ir.IntType(8))
            )
            byte = builder.zext(byte, ir.IntType(64))
            for half, shift in enumerate((6, 2)):
                entry = builder.and_(builder.shl(byte, _index(shift)), _index(15 * _LANES))
                offset = builder.add(entry, _index((2 * byte_row + half) * _TABLE_BYTES))
                total = builder.add(
                    total, builder.load(_pointer(builder, tables, offset, _BYTE_LANES), align=64)
                )
        place = _pointer(builder, tally, _index(0), _TALLY_LANES)
        builder.store(
            builder.add(builder.load(place, align=64), builder.zext(total, _TALLY_LANES)), place, align=64
        )

    return numba.void(*[numba.int64] * 4), emit


@kernel
def _add_tile(
    packed: Bytes, words: Words, word: int, rows: tuple[int, int], columns: tuple[int, int], scratch: Array
) -> None:
    tables = np.int64(scratch.ctypes.data)
    tallies = tables + 16 * _TABLE_BYTES
    stride, last = packed.shape[1], len(words) - 1
    for slab in range(rows[0], rows[1], 64):
        for table in range(16):
            row = slab + 4 * table  # past the last row the columns hold zeros, so any word will do
            _fill_table(
                tables + table * _TABLE_BYTES,
                words[min(row, last), word],
                words[min(row + 1, last), word],
                words[min(row + 2, last), word],
                words[min(row + 3, last), word],
            )
        first = np.int64(packed.ctypes.data) + slab // 8 * stride + columns[0]
        for column in range(columns[1] - columns[0]):
            _add_slab(tallies + 2 * _LANES * column, tables, first + column, stride)


@kernel
def _add_tallies(tallies: Array, counts: Array, first_column: int, width: int, word: int) -> None:
    for column in range(width):
        source, target = tallies[_LANES * column :], counts[first_column + column, _LANES * word :]
        for lane in range(_LANES):
            target[lane] += source[lane]
            source[lane] = 0


@kernel
def _add_all(packed: Bytes, words: Words, counts: Array, scratch: Array) -> None:
    n, width = len(words), packed.shape[1]
    for left in range(0, width, _COLUMNS_A_TILE):
        right = min(left + _COLUMNS_A_TILE, width)
        for top in range(0, n, _ROWS_A_TALLY):
            for word in range(words.shape[1]):
                _add_tile(packed, words, word, (top, min(top + _ROWS_A_TALLY, n)), (left, right), scratch)
                _add_tallies(scratch[8 * _TABLE_BYTES :], counts, left, right - left, word)


def add_overlaps(packed: Bytes, words: Words, counts: Array) -> None:
    """All three arrays are C-ordered."""
    if 8 * len(packed) < -(-len(words) // 64) * 64:  # the kernel reads raw memory
        raise ValueError("packed must cover the rows of words, padded to a multiple of 64")
    scratch = np.zeros(8 * _TABLE_BYTES + _LANES * min(packed.shape[1], _COLUMNS_A_TILE) + 32, np.uint16)
    _add_all(packed, words, counts, scratch[-scratch.ctypes.data % 64 // 2 :])
