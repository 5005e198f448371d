"""The threshold, interval and stump with the fewest errors. Of equally good rules, a constant comes first."""

from collections.abc import Iterator

import numpy as np

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.classes.order import Order
from rademacher.classes.rules import Node, split
from rademacher.classes.scans import rises_to

NEGATIVE, POSITIVE = 0, 1


def best_threshold(values: Floats, order: Order, codes: Integers) -> Node:
    """The best rule 'positive above t', for two labels."""
    best: Node
    total = 2 * int(codes.sum()) - len(codes)
    least, best = (0, POSITIVE) if total > 0 else (total, NEGATIVE)
    for feature, cut_rows, sums in _signed_sums(order, codes):
        cut = sums.argmin()
        if sums[cut] < least:
            least, best = sums[cut], split(feature, values[cut_rows[cut], feature], NEGATIVE, POSITIVE)
    return best


def best_interval(values: Floats, order: Order, codes: Integers) -> Node:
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
    values: Floats, order: Order, codes: Integers, subset: Booleans | None = None
) -> tuple[Node, int]:
    """The best stump on a non-empty subset, for any number of labels, and how many rows it gets right."""
    counts = np.bincount(codes if subset is None else codes[subset])
    narrow = codes.astype(np.min_scalar_type(codes.max()))  # small integers sort in linear time
    ordinals = np.concatenate([np.arange(count, dtype=np.int32) for count in counts])
    remaining = (np.repeat(counts, counts) - ordinals).astype(np.int32)
    best: Node = int(counts.argmax())
    most = int(counts.max())
    for feature, (rows, ends) in enumerate(zip(order.rows, order.ends, strict=True)):
        if subset is not None:
            rows = rows[subset[rows]]
            ends = np.append(np.diff(values[rows, feature]) > 0, True)
        labels = narrow[rows]
        # A side's best count is the most that any of its rows has seen of its own label.
        by_label = np.argsort(labels, kind="stable")
        seen, to_come = np.empty((2, len(rows)), np.int32)
        seen[by_label], to_come[by_label] = ordinals + 1, remaining
        right = np.maximum.accumulate(seen)
        right[:-1] += np.maximum.accumulate(to_come[:0:-1])[::-1]
        cut = (right * ends).argmax()
        if right[cut] > most:
            most = int(right[cut])
            sides = [int(np.bincount(side).argmax()) for side in np.split(labels, [cut + 1])]
            best = split(feature, values[rows[cut], feature], *sides)
    return best, most


def _signed_sums(order: Order, codes: Integers) -> Iterator[tuple[int, Array, Array]]:
    """For each feature, the last row before each cut and the sum of the ±1 labels up to there."""
    signs = (2 * codes - 1).astype(np.int8)
    for feature, (rows, ends) in enumerate(zip(order.rows, order.ends, strict=True)):
        yield feature, rows[ends], np.cumsum(signs[rows], dtype=np.int32)[ends]
