"""The compiled parts of trees of depth 2; docs/proofs/classes.md derives them."""

import numpy as np

from rademacher.arrays import Array, Booleans
from rademacher.machine.jit import kernel

_SUM, _FALL, _RISE = range(3)


@kernel
def sweep(weights: Array, arrivals: Array, ranks: Array, leaves: int, cells: Array, out: Array) -> None:
    """Raise `out[i]` to the best sum of a stump on one feature over `arrivals[: i + 1]`, in each lane.

    A segment tree over the feature's `leaves` distinct values takes the rows as they arrive. A node holds
    the sum of its weights, and the best sums of a stump that falls (+ then −) and of one that rises.
    Unsigned indices and narrow sums let the loops over lanes become vector instructions.
    """
    lanes = weights.shape[1]
    narrow = cells.dtype.type
    tree = cells.reshape((-1, 3, lanes))
    for cell in range(6 * leaves * lanes):
        cells[cell] = 0
    first_leaf = 1  # a heap's leftmost leaf is at a power of two, and the leaves wrap round from there
    while first_leaf < leaves:
        first_leaf *= 2
    for position in range(len(arrivals)):
        row = np.uint32(arrivals[position])
        leaf = first_leaf + ranks[row]
        node = np.uint32(leaf if leaf < 2 * leaves else leaf - leaves)
        for lane in range(lanes):
            total = narrow(tree[node, _SUM, lane] + weights[row, lane])
            tree[node, _SUM, lane] = total
            tree[node, _FALL, lane] = tree[node, _RISE, lane] = max(total, narrow(-total))
        while node > 1:
            node = np.uint32(node >> 1)
            left = np.uint32(2 * node)
            right = np.uint32(left + 1)
            for lane in range(lanes):
                below, above = tree[left, _SUM, lane], tree[right, _SUM, lane]
                fall = max(narrow(tree[left, _FALL, lane] - above), narrow(tree[right, _FALL, lane] + below))
                rise = max(narrow(tree[left, _RISE, lane] + above), narrow(tree[right, _RISE, lane] - below))
                tree[node, _SUM, lane] = below + above
                tree[node, _FALL, lane] = fall
                tree[node, _RISE, lane] = rise
        for lane in range(lanes):
            out[position, lane] = max(out[position, lane], max(tree[1, _FALL, lane], tree[1, _RISE, lane]))


@kernel
def most_right(member: Array, codes: Array, rows: Array, ends: Booleans, counts: Array, out: Array) -> None:
    """Raise `out` to the most rows that a stump gets right, in each lane's subset, for any number of labels.

    Going up a feature, the count of the commonest label so far can change only at the row's own label. The
    same holds going down, and a cut gets right the sum of the two. `counts` is (labels, lanes) of scratch.
    """
    n, lanes = member.shape
    narrow = counts.dtype.type
    below, most = np.empty((n, lanes), counts.dtype), np.empty(lanes, counts.dtype)
    for feature in range(len(rows)):
        for step in range(2 * n):
            if step in (0, n):
                counts.fill(0)
                most.fill(0)
            position = np.uint32(step if step < n else 2 * n - 1 - step)
            if step >= n and ends[feature, position]:
                for lane in range(lanes):
                    out[lane] = max(out[lane], narrow(below[position, lane] + most[lane]))
            row = np.uint32(rows[feature, position])
            label = np.uint32(codes[row])
            for lane in range(lanes):
                count = narrow(counts[label, lane] + member[row, lane])
                counts[label, lane] = count
                most[lane] = max(most[lane], count)
            if step < n and ends[feature, position]:
                for lane in range(lanes):
                    below[position, lane] = most[lane]
