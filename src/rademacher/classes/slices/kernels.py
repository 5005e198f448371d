"""The scan of every slice of a shape: one table of counts, its running sums, then a few look-ups a slice.

A row's value packs a 1 in its low bits and its loss in the high ones, so one addition counts both.
"""

from math import log
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.machine.jit import kernel


@kernel
def likelihood_ratio(size: float, loss: float, n: float, total: float) -> float:
    """The log likelihood ratio of a slice and the rest having two rates, against their having one."""
    rest, rest_loss = n - size, total - loss
    ratio = 0.0
    for seen, expected in (
        (loss, size * total / n),
        (size - loss, size * (n - total) / n),
        (rest_loss, rest * total / n),
        (rest - rest_loss, rest * (n - total) / n),
    ):
        if seen > 0:
            ratio += seen * log(seen / expected)
    return ratio


@kernel
def _count(table: Array, cells: Array, bins: Array, values: Array) -> None:
    for row in range(len(values)):
        table[np.uint64(cells[row] + bins[row])] += values[row]


@kernel
def _accumulate(table: Array, stride: int, width: int) -> None:
    """Running sums along one axis of a flat table."""
    for block in range(0, len(table), stride * width):
        for cell in range(block + stride, block + stride * width):
            table[np.uint64(cell)] += table[np.uint64(cell - stride)]


@kernel
def _scan_line(
    line: Array, first: int, stop: int, price: float, best: float, axes: Any, rates: Any, seen: Any
) -> Any:
    """Try each option of the last axis. Returns the best evidence, its option (or -1) and how many it tried."""
    _, _, _, lows, highs, prices = axes
    n, total, dispersion, unit, shift, min_size = rates
    bucket_of, most, dearest = seen
    mean = total / n
    spread = mean * (1 - mean) * dispersion / n
    mask = (1 << shift) - 1
    chosen, tried = -1, 0
    for signed in range(first, stop):
        option = np.uint64(signed)
        packed = line[highs[option]] - line[lows[option]]
        size = packed & mask
        if size < min_size:
            continue
        tried += 1
        loss, cost = (packed >> shift) * unit, price + prices[option]
        bucket = bucket_of[np.uint64(size)]
        if loss > most[bucket]:
            most[bucket] = loss
        if cost > dearest[bucket]:
            dearest[bucket] = cost
        excess = loss - size * mean
        # Pearson's statistic is at least the log likelihood ratio, and needs no logarithm.
        if excess * abs(excess) > max(best + cost, 0.0) * spread * size * (n - size) and size < n:
            evidence = likelihood_ratio(float(size), loss, n, total) / dispersion - cost
            if evidence > best:
                best, chosen = evidence, signed - first
    return best, chosen, tried


@kernel
def scan_shapes(
    bins: Array,
    values: Array,
    shapes: Array,
    shape_prices: Array,
    axes: Any,
    rates: Any,
    seen: Any,
    evidence: Array,
    options: Array,
) -> int:
    """Raise each shape's `evidence` to that of its best slice and record its `options`; count the slices.

    `seen` gathers, for each bucket of sizes, the largest loss and the highest price.
    """
    columns, widths, starts, lows, highs, prices = axes
    depth = shapes.shape[1]
    cells = np.zeros(len(values), np.uint32)
    strides, picks = np.zeros(depth, np.int64), np.zeros(depth, np.int64)
    cached = np.full(depth, -2, np.int64)  # the leading axes behind `cells`, then the last one's width
    space, line = np.zeros(0, np.int64), np.zeros(256, np.int64)
    tried = 0
    for index in range(len(shapes)):
        shape = shapes[index]
        last = depth - 1
        while shape[last] < 0:
            last -= 1
        width = size = widths[shape[last]]
        stale = cached[last] != -2 - width
        for position in range(last - 1, -1, -1):
            strides[position] = size
            size *= widths[shape[position]]
            stale |= cached[position] != shape[position]
            cached[position] = shape[position]
            picks[position] = starts[shape[position]]
        cached[last] = -2 - width
        if stale:
            for row in range(len(cells)):
                cells[row] = 0
            for position in range(last):
                column, stride = bins[columns[shape[position]]], np.uint32(strides[position])
                for row in range(len(cells)):
                    cells[row] += column[row] * stride
        if size > len(space):
            space = np.zeros(size, np.int64)
        table = space[:size]
        for cell in range(size):
            table[cell] = 0
        _count(table, cells, bins[columns[shape[last]]], values)
        for position in range(last):
            _accumulate(table, strides[position], widths[shape[position]])

        first, stop = starts[shape[last]], starts[shape[last] + 1]
        position = 0
        while position >= 0:
            price = shape_prices[index]
            for position in range(last):
                price += prices[picks[position]]
            for cell in range(width):
                line[cell] = 0
            for corner in range(1 << last):  # inclusion and exclusion over the leading axes
                offset, sign, empty = 0, 1, False
                for position in range(last):
                    edge = np.int64(highs[picks[position]])
                    if corner >> position & 1:
                        edge, sign = np.int64(lows[picks[position]]), -sign
                    offset += edge * strides[position]
                    empty |= edge == 0
                if not empty:
                    for cell in range(width):
                        line[np.uint64(cell)] += sign * table[np.uint64(offset + cell)]
            running = 0
            for cell in range(width):
                running += line[cell]
                line[cell] = running
            best, chosen, count = _scan_line(line, first, stop, price, evidence[index], axes, rates, seen)
            tried += count
            if chosen >= 0:
                evidence[index], options[index, last] = best, chosen
                for position in range(last):
                    options[index, position] = picks[position] - starts[shape[position]]
            position = last - 1  # advance to the next options of the leading axes, as an odometer does
            while position >= 0:
                picks[position] += 1
                if picks[position] < starts[shape[position] + 1]:
                    break
                picks[position] = starts[shape[position]]
                position -= 1
    return tried
