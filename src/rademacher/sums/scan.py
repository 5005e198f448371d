"""The first pass over a table: check every cell, and pack the bits or take the moments."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from rademacher.arrays import Array, Bytes, Floats
from rademacher.data.asking import gap_question
from rademacher.data.blocks import Blocks, block_rows
from rademacher.data.options import MAX_MAGNITUDE
from rademacher.data.score_table import OUT_OF_RANGE_REMEDY, ScoreTable, refuse_oversized
from rademacher.errors import InputError
from rademacher.sums.base import SignedTable
from rademacher.sums.binary import BinaryTable
from rademacher.sums.bits import column_counts, pack_rows
from rademacher.sums.real import RealTable

_CELLS_IN_CACHE = 2**18
_NARROW = 16  # columns; NumPy reduces fewer than this slowly unless each is contiguous


@dataclass(frozen=True)
class _Moments:
    n: int
    means: Floats
    spreads: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Extent:
    """Each column's least, greatest and mean value. Missing cells are left out, so an empty column has NaN."""

    low: Floats
    high: Floats
    mean: Floats
    are_binary: bool

    @property
    def lowest(self) -> float:
        return float(np.fmin.reduce(self.low))

    @property
    def highest(self) -> float:
        return float(np.fmax.reduce(self.high))

    @property
    def are_fractions(self) -> bool:
        return not (self.lowest < 0 or self.highest > 1)


_Bits = list[tuple[int, Bytes]]  # blocks of 0/1 rows: how many, and their bits


def extent_of(rows: Blocks, n_jobs: int) -> Extent:
    """`load` uses the same pass, so that a file is read no more often for this."""
    rows.scanned = found = _scanned(rows, n_jobs)
    moments = _as_moments(found)
    if not np.isnan(moments.low).any():
        return Extent(moments.low, moments.high, moments.means, isinstance(found, list))
    parts: Array = np.array(rows.fold(_present, list.__add__, block_rows(rows.shape[1]), n_jobs))
    totals, counts, n_binary = parts[:, 2:].sum(axis=0)
    low, high = np.fmin.reduce(parts[:, 0]), np.fmax.reduce(parts[:, 1])
    return Extent(low, high, totals / np.maximum(counts, 1), bool((counts == n_binary).all()))


def _present(_start: int, block: Array) -> list[list[Array]]:
    known, is_binary = block == block, (block == 0) | (block == 1)
    with np.errstate(all="ignore"):
        totals = block.sum(axis=0, where=known, dtype=np.float64)
    return [[np.fmin.reduce(block), np.fmax.reduce(block), totals, known.sum(axis=0), is_binary.sum(axis=0)]]


def _scanned(rows: Blocks, n_jobs: int) -> _Bits | _Moments:
    found = rows.scanned or rows.fold(_summarise, _merge, block_rows(rows.shape[1]), n_jobs)
    if isinstance(found, list) and len(found) > 1:
        return [(rows.shape[0], np.concatenate([bits for _, bits in found]))]
    return found


def load(table: ScoreTable, n_jobs: int = 1) -> SignedTable:
    """Refuse empty and oversized tables and missing, infinite and out-of-range scores."""
    n, width = table.shape
    _check_size(n, width)
    if table.target and table.target.truth is not None:
        raise InputError(
            f"This needs a score for each row, and {table.target.metric.title} has none. Use a mean "
            "such as accuracy or the Brier score. For a rate among the positives, give those rows alone."
        )
    if table.sizes is not None:
        raise InputError("This needs a score for each example, and the table holds averages. Use compare.")
    found = _scanned(table.rows, n_jobs)
    loaded: SignedTable
    if isinstance(found, _Moments):
        loaded = RealTable(
            table.rows, found.means, found.spreads, (float(found.low.min()), float(found.high.max()))
        )
    else:
        loaded = BinaryTable(found[0][1], n)
    low, high = table.score_range or (-MAX_MAGNITUDE, MAX_MAGNITUDE)
    # In float32, 0.3 is stored a hair above 0.3.
    low, high = min(low, float(np.float32(low))), max(high, float(np.float32(high)))
    if not low <= loaded.lowest <= loaded.highest <= high:
        raise _first_fault(table, low, high)
    return loaded


def _check_size(n: int, width: int) -> None:
    if n == 0 or width == 0:
        raise InputError(
            f"The table is empty: {n} rows by {width} candidates. It needs at least one of each."
        )
    refuse_oversized(n, width)


def _summarise(_start: int, block: Array) -> _Bits | _Moments:
    if block.shape[1] < _NARROW:
        block = np.asfortranarray(block)
    ones = _ones_if_binary(block)
    if ones is not None:
        return [(len(block), pack_rows(ones))]
    with np.errstate(all="ignore"):  # NaN and infinity are reported from the extremes
        # Measuring from the first row keeps a constant column's mean exact and its spread zero.
        deviations = np.subtract(block, block[0], dtype=np.float64)
        shifts = deviations.mean(axis=0)
        spreads = np.maximum(np.einsum("ij,ij->j", deviations, deviations) - len(block) * shifts**2, 0)
        low, high = block.min(axis=0).astype(np.float64), block.max(axis=0).astype(np.float64)
        return _Moments(len(block), block[0] + shifts, spreads, low, high)


def _ones_if_binary(block: Array) -> Array | None:
    if block.dtype == np.bool_:
        return block
    ones = np.empty_like(block, dtype=np.bool_)
    by_column = abs(block.strides[0]) < abs(block.strides[1])
    source, target = (block.T, ones.T) if by_column else (block, ones)
    step = max(1, _CELLS_IN_CACHE // source.shape[1])
    for start in range(0, len(source), step):
        piece = source[start : start + step]
        is_one = np.equal(piece, 1, out=target[start : start + step])
        if np.count_nonzero(is_one) + np.count_nonzero(piece == 0) < piece.size:
            return None
    return ones


def _merge(left: _Bits | _Moments, right: _Bits | _Moments) -> _Bits | _Moments:
    if isinstance(left, list) and isinstance(right, list):
        left.extend(right)
        return left
    return _pool(_as_moments(left), _as_moments(right))


def _as_moments(part: _Bits | _Moments) -> _Moments:
    if isinstance(part, _Moments):
        return part
    n, counts = sum(rows for rows, _ in part), reduce(np.add, (column_counts(bits) for _, bits in part))
    return _Moments(
        n, counts / n, counts * (1 - counts / n), (counts == n).astype(float), (counts > 0).astype(float)
    )


def _pool(left: _Moments, right: _Moments) -> _Moments:
    n = left.n + right.n
    with np.errstate(all="ignore"):
        gaps = right.means - left.means
        spreads = left.spreads + right.spreads + gaps**2 * (left.n * right.n / n)
        low, high = np.minimum(left.low, right.low), np.maximum(left.high, right.high)
        return _Moments(n, left.means + gaps * (right.n / n), spreads, low, high)


def _first_fault(table: ScoreTable, low: float, high: float) -> InputError:
    def faults(start: int, block: Array) -> list[tuple[int, int, float, int, int, int]]:
        values = block.astype(np.float64)
        bad = ~((low <= values) & (values <= high))
        if not bad.any():
            return []
        row, column = np.argwhere(bad)[0]
        gaps = np.isnan(values)
        counts = int(bad.sum()), int(gaps.sum()), int(gaps.any(axis=1).sum())
        return [(start + int(row), int(column), values[row, column], *counts)]

    found = table.rows.fold(faults, list.__add__, block_rows(table.shape[1]))
    row, column, value = found[0][:3]
    place, missing = table.place(row, column), sum(fault[4] for fault in found)
    if np.isnan(value):
        doubt = f"The score at {place} is missing ({missing:,} missing in all)."
        return gap_question(doubt, sum(fault[5] for fault in found), table.shape[0], table.missing)
    where = (
        f"The score at {place} is {value:.12g} ({sum(fault[3] for fault in found) - missing:,} such in all)"
    )
    if abs(value) > MAX_MAGNITUDE:
        return InputError(
            f"{where}. Scores must be finite and within ±{MAX_MAGNITUDE:g}: cap it, or leave out that candidate."
        )
    return InputError(f"{where}, outside the declared range [{low:g}, {high:g}]. {OUT_OF_RANGE_REMEDY}")
