"""The compiled form of `bits.overlaps`, by table lookup.

For every four rows, a table holds the sums over all 16 subsets of them, for 128 lanes at half a byte each.
Four bits of a column pick an entry, so one 64-byte addition covers 4 rows × 128 lanes. Sums move to wider
counters before they can overflow: half bytes after 12 rows, bytes after 192, 16 bits after 65,472.
"""

from functools import partial, reduce
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core.cgutils import for_range_slice
from numba.extending import intrinsic

from rademacher.arrays import Array, Bytes, Words
from rademacher.machine.jit import kernel
from rademacher.sums.vectors import INDEX, VECTOR, add_to, aligned_zeros, at

_TABLE = 16 * VECTOR
_SLAB = 64  # rows whose tables are held at once: 16 KiB, inside the first-level cache
_ROWS_IN_BYTES = 192
_ROWS_IN_SHORTS = 65472
_COLUMNS_A_TILE = 1024  # their counters stay in the second-level cache

_BYTES = ir.VectorType(ir.IntType(8), VECTOR)
_SHORTS = ir.VectorType(ir.IntType(16), VECTOR)
_HALF_BYTE = _BYTES([4] * VECTOR)
_at = partial(at, kind=_BYTES)


@intrinsic
def _extend_table(_context: Any, table: Any, size: Any, low_word: Any, high_word: Any) -> Any:
    """Double a table of `size` bytes: each new entry is an old one plus this row's two words of lanes."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        table, size, *words = arguments
        flags = ir.VectorType(ir.IntType(1), VECTOR)
        low, high = (builder.zext(builder.bitcast(word, flags), _BYTES) for word in words)
        row = builder.or_(low, builder.shl(high, _HALF_BYTE))
        with for_range_slice(builder, INDEX(0), size, INDEX(VECTOR)) as (offset, _):
            old = builder.add(table, offset)
            entry = builder.add(builder.load(_at(builder, old, 0), align=VECTOR), row)
            builder.store(entry, _at(builder, builder.add(old, size), 0), align=VECTOR)

    return numba.void(numba.int64, numba.int64, numba.uint64, numba.uint64), emit


@intrinsic
def _add_slab(_context: Any, counter: Any, tables: Any, column: Any, stride: Any) -> Any:
    """Count a column's slab, 8 bytes `stride` apart, into two byte vectors: low + 16 × high, and high."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        counter, tables, column, stride = arguments

        def entry(table: int) -> Any:
            place = builder.add(column, builder.mul(stride, INDEX(table // 2)))
            byte = builder.zext(builder.load(at(builder, place, 0, ir.IntType(8))), INDEX)
            offset = builder.and_(builder.shl(byte, INDEX(2 if table % 2 else 6)), INDEX(15 * VECTOR))
            return builder.load(_at(builder, builder.add(tables, offset), table * _TABLE), align=VECTOR)

        both = high = _BYTES(None)
        for first in range(0, 16, 3):
            halves = reduce(builder.add, map(entry, range(first, min(first + 3, 16))))
            both, high = builder.add(both, halves), builder.add(high, builder.lshr(halves, _HALF_BYTE))
        add_to(builder, _at(builder, counter, 0), both)
        add_to(builder, _at(builder, counter, VECTOR), high)

    return numba.void(*[numba.int64] * 4), emit


@intrinsic
def _widen(_context: Any, counter: Any, shorts: Any) -> Any:
    """Empty the two byte vectors of `_add_slab` into 128 counters of 16 bits."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        counter, shorts = arguments
        places = [_at(builder, counter, offset) for offset in (0, VECTOR)]
        both, high = (builder.load(place, align=VECTOR) for place in places)
        for half, lanes in enumerate([builder.sub(both, builder.shl(high, _HALF_BYTE)), high]):
            builder.store(_BYTES(None), places[half], align=VECTOR)
            add_to(builder, at(builder, shorts, 2 * VECTOR * half, _SHORTS), builder.zext(lanes, _SHORTS))

    return numba.void(numba.int64, numba.int64), emit


@kernel
def _count_tile(
    packed: Bytes, words: Words, word: int, top: int, left: int, width: int, tables: int, shorts: int
) -> None:
    """Count `width` columns from `left`, and rows from `top`, against the lanes of two words."""
    counters, stride = tables + 16 * _TABLE, packed.shape[1]
    bottom, second = min(top + _ROWS_IN_SHORTS, len(words)), min(word + 1, words.shape[1] - 1)
    for slab in range(top, bottom, _SLAB):
        for table in range(16):
            for bit in range(4):
                row = min(slab + 4 * table + bit, bottom - 1)  # the padding is zeros, so any word will do
                _extend_table(tables + table * _TABLE, VECTOR << bit, words[row, word], words[row, second])
        first = np.int64(packed.ctypes.data) + slab // 8 * stride + left
        for column in range(width):
            _add_slab(counters + 2 * VECTOR * column, tables, first + column, stride)
        if (slab + _SLAB - top) % _ROWS_IN_BYTES == 0 or slab + _SLAB >= bottom:
            for column in range(width):
                _widen(counters + 2 * VECTOR * column, shorts + 4 * VECTOR * column)


@kernel
def _count_all(packed: Bytes, words: Words, counts: Array, tables: Bytes, shorts: Array) -> None:
    for left in range(0, packed.shape[1], _COLUMNS_A_TILE):
        width = min(_COLUMNS_A_TILE, packed.shape[1] - left)
        for top in range(0, len(words), _ROWS_IN_SHORTS):
            for word in range(0, words.shape[1], 2):
                addresses = np.int64(tables.ctypes.data), np.int64(shorts.ctypes.data)
                _count_tile(packed, words, word, top, left, width, addresses[0], addresses[1])
                for column in range(width):
                    source, target = shorts[128 * column :], counts[left + column, 64 * word :]
                    for lane in range(min(128, len(target))):
                        target[lane] += source[lane]
                    for lane in range(128):
                        source[lane] = 0


def add_overlaps(packed: Bytes, words: Words, counts: Array) -> None:
    """All three arrays are C-ordered."""
    if 8 * len(packed) < -(-len(words) // _SLAB) * _SLAB:  # the kernel reads raw memory
        raise ValueError("packed must cover the rows of words, padded to a multiple of 64")
    width = min(packed.shape[1], _COLUMNS_A_TILE)
    tables_and_bytes = aligned_zeros(16 * _TABLE + 2 * VECTOR * width)
    _count_all(packed, words, counts, tables_and_bytes, aligned_zeros(4 * VECTOR * width).view(np.uint16))
