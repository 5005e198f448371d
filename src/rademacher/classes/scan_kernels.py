"""Compiled scans. The innermost loops run over lanes, so that they become vector instructions."""

import numpy as np

from rademacher.arrays import Array, Booleans
from rademacher.machine.jit import kernel

_RUN = 127  # rows whose sum fits a byte


@kernel
def prefix_extremes(weights: Array, rows: Array, ends: Booleans, starts: Array, out: Array) -> None:
    """Lower `out[0]` and raise `out[1]` to the extremes of each lane's prefix sums, counted from `starts`."""
    lanes, n = weights.shape[1], rows.shape[1]
    before = np.empty(lanes, np.int32)
    running, low, high = np.empty(lanes, np.int8), np.empty(lanes, np.int8), np.empty(lanes, np.int8)
    for feature in range(len(rows)):
        for lane in range(lanes):
            before[lane] = starts[feature % len(starts), lane]
        for start in range(0, n, _RUN):
            for lane in range(lanes):
                running[lane], low[lane], high[lane] = 0, _RUN, -_RUN
            has_cut = False
            for position in range(start, min(start + _RUN, n)):
                row = np.uint32(rows[feature, position])
                if ends[feature, position]:
                    has_cut = True
                    for lane in range(lanes):
                        total = np.int8(running[lane] + weights[row, lane])
                        running[lane] = total
                        low[lane] = min(low[lane], total)
                        high[lane] = max(high[lane], total)
                else:
                    for lane in range(lanes):
                        running[lane] += weights[row, lane]
            if has_cut:
                for lane in range(lanes):
                    out[0, lane] = min(out[0, lane], np.int32(before[lane] + low[lane]))
                    out[1, lane] = max(out[1, lane], np.int32(before[lane] + high[lane]))
            for lane in range(lanes):
                before[lane] += running[lane]


@kernel
def largest_rises(weights: Array, rows: Array, ends: Booleans, out: Array) -> None:
    """Raise `out` to each lane's largest sum over a stretch between two cuts, by Kadane's method."""
    lanes = weights.shape[1]
    running = np.empty(lanes, np.int32)
    for feature in range(len(rows)):
        for lane in range(lanes):
            running[lane] = 0
        for position in range(rows.shape[1]):
            row = np.uint32(rows[feature, position])
            if ends[feature, position]:
                for lane in range(lanes):
                    total = max(np.int32(running[lane] + weights[row, lane]), np.int32(0))
                    running[lane] = total
                    out[lane] = max(out[lane], total)
            else:
                for lane in range(lanes):
                    running[lane] += weights[row, lane]
