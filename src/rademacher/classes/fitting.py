"""The threshold, interval and stump with the fewest errors. Of equally good rules, a constant comes first."""

from collections.abc import Iterator

import numpy as np

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.classes.order import FeatureOrder
from rademacher.classes.rules import Node, split
from rademacher.classes.scans import rises_to

NEGATIVE, POSITIVE = 0, 1
_CELLS_A_BLOCK = 2**16


def best_threshold(values: Floats, order: FeatureOrder, codes: Integers) -> Node:
    """The best rule 'positive above t', for two labels."""
    best: Node
    total = 2 * int(codes.sum()) - len(codes)
    least, best = (0, POSITIVE) if total > 0 else (total, NEGATIVE)
    for feature, cut_rows, sums in _signed_sums(order, codes):
        cut = sums.argmin()
        if sums[cut] < least:
            least, best = sums[cut], split(feature, values[cut_rows[cut], feature], NEGATIVE, POSITIVE)
    return best


def best_interval(values: Floats, order: FeatureOrder, codes: Integers) -> Node:
    """The best rule 'positive inside an interval', for two labels."""
    best: Node
    total = 2 * int(codes.sum()) - len(codes)
    most, best = (total, POSITIVE) if total > 0 else (0, NEGATIVE)
    for feature, cut_rows, sums in _signed_sums(order, codes):
        rises = rises_to(sums)
        last = rises.argmax()
        if rises[last] <= most:
            continue
        most, best = rises[last], POSITIVE
        if last < len(sums) - 1:
            best = split(feature, values[cut_rows[last], feature], POSITIVE, NEGATIVE)
        before = sums[: last + 1].argmin()
        if sums[before] < 0:
            best = split(feature, values[cut_rows[before], feature], NEGATIVE, best)
    return best


def best_stump(
    values: Floats, order: FeatureOrder, codes: Integers, subset: Booleans | None = None
) -> tuple[Node, int]:
    """The best stump on a non-empty subset, for any number of labels, and how many rows it gets right."""
    counts = np.bincount(codes if subset is None else codes[subset])
    narrow = codes.astype(np.min_scalar_type(codes.max()))  # small integers sort in linear time
    ordinals = np.concatenate([np.arange(count, dtype=np.int32) for count in counts])
    remaining = (np.repeat(counts, counts) - ordinals).astype(np.int32)
    best: Node = int(counts.argmax())
    most = int(counts.max())
    for first, rows, ends in _blocks(values, order, subset):
        labels = narrow[rows]
        # A side's best count is the most that any of its rows has seen of its own label.
        by_label = np.argsort(labels, axis=1, kind="stable") + np.arange(0, rows.size, rows.shape[1])[:, None]
        seen, to_come = np.empty((2, *rows.shape), np.int32)
        seen.reshape(-1)[by_label], to_come.reshape(-1)[by_label] = ordinals + 1, remaining
        right = np.maximum.accumulate(seen, axis=1)
        right[:, :-1] += np.maximum.accumulate(to_come[:, :0:-1], axis=1)[:, ::-1]
        offset, cut = divmod(int((right * ends).argmax()), rows.shape[1])
        if right[offset, cut] > most:
            most = int(right[offset, cut])
            sides = [int(np.bincount(side).argmax()) for side in np.split(labels[offset], [cut + 1])]
            best = split(first + offset, values[rows[offset, cut], first + offset], *sides)
    return best, most


def _blocks(
    values: Floats, order: FeatureOrder, subset: Booleans | None
) -> Iterator[tuple[int, Array, Booleans]]:
    """The order of the subset's rows, a few features at a time, with the first feature's position."""
    step = max(1, _CELLS_A_BLOCK // order.n)
    for first in range(0, order.d, step):
        rows, ends = order.rows[first : first + step], order.ends[first : first + step]
        if subset is not None:
            rows = rows[subset[rows]].reshape(len(rows), -1)
            ascending = np.take_along_axis(values.T[first : first + step], rows, axis=1)
            ends = np.ones(rows.shape, bool)
            ends[:, :-1] = ascending[:, 1:] != ascending[:, :-1]
        yield first, rows, ends


def _signed_sums(order: FeatureOrder, codes: Integers) -> Iterator[tuple[int, Array, Array]]:
    """For each feature, the last row before each cut and the sum of the ±1 labels up to there."""
    signs = (2 * codes - 1).astype(np.int8)
    for feature, (rows, ends) in enumerate(zip(order.rows, order.ends, strict=True)):
        yield feature, rows[ends], np.cumsum(signs[rows], dtype=np.int32)[ends]
