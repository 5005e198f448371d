"""Counting over packed 0/1 matrices."""

import numpy as np

from rademacher.arrays import Array, Booleans, Bytes, Words
from rademacher.signs import LANES, pack_lanes, words_for

BLAS_SECONDS = 1e-11  # for one row, column and lane of `overlaps` when it is not compiled
_ROWS_A_PRODUCT = 2048


def pack_rows(flags: Booleans) -> Bytes:
    """Pack an (n, N) matrix down its columns: row i is bit i % 8 of byte row i // 8, padded to 64 rows."""
    packed = np.zeros((8 * words_for(len(flags)), flags.shape[1]), np.uint8)
    if flags.flags.f_contiguous:
        packed[: -(-len(flags) // 8)] = np.packbits(flags.T, axis=1, bitorder="little").T
        return packed
    ones = flags.view(np.uint8)
    for bit in range(min(8, len(flags))):  # several times faster than packbits across rows
        packed[: len(ones[bit::8])] |= ones[bit::8] * np.uint8(1 << bit)
    return packed


def unpack_rows(packed: Bytes, n: int) -> Bytes:
    return np.unpackbits(packed, axis=0, count=n, bitorder="little")


def as_lanes(packed: Bytes, n: int) -> Words:
    """The same bits with each column as a lane, so that `overlaps` can count pairs of columns."""
    words = np.empty((8 * len(packed), words_for(packed.shape[1])), np.uint64)
    for bit in range(8):
        words[bit::8] = pack_lanes(packed & np.uint8(1 << bit) != 0)
    return words[:n]


def column_counts(packed: Bytes) -> Array:
    return np.bitwise_count(packed).sum(axis=0, dtype=np.int64)


def overlaps(packed: Bytes, words: Words, *, compiled: bool = True) -> Array:
    """counts[column, lane]: the rows at which a column of `packed` and a lane of `words` are both set."""
    counts = np.zeros((packed.shape[1], LANES * words.shape[1]), np.int32)
    if compiled:
        from rademacher.sums.lookup import add_overlaps

        add_overlaps(np.ascontiguousarray(packed), np.ascontiguousarray(words), counts)
        return counts
    for start in range(0, len(words), _ROWS_A_PRODUCT):
        lanes = np.unpackbits(
            words[start : start + _ROWS_A_PRODUCT].view(np.uint8), axis=1, bitorder="little"
        )
        ones = unpack_rows(packed[start // 8 : (start + _ROWS_A_PRODUCT) // 8], len(lanes))
        counts += (ones.T.astype(np.float32) @ lanes.astype(np.float32)).astype(np.int32)
    return counts
