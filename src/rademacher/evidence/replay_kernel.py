"""`random_subsets`, compiled. It takes the same random numbers, and so gives the same subsets."""

from collections.abc import Sequence

import numpy as np

from rademacher.arrays import Integers, Words
from rademacher.machine.jit import kernel


def compiled_subsets(
    n: int, piles: Sequence[Integers], sizes: Sequence[Integers], rng: np.random.Generator
) -> Words:
    shape = len(sizes[0]), -(-n // 64)
    first, second, third = rng.bit_generator.random_raw((3, *shape))
    flips, subsets = (first | second) & third, np.zeros(shape, np.uint64)
    for pile, size in zip(piles, sizes, strict=True):
        _add_pile(subsets, flips, pile, size, rng)
    return subsets


@kernel
def _add_pile(
    subsets: Words, flips: Words, pile: Integers, sizes: Integers, rng: np.random.Generator
) -> None:
    one, members, wanted = np.uint64(1), np.zeros(subsets.shape[1], np.uint64), sizes.copy()
    for row in pile:
        members[row >> 6] |= one << np.uint64(row & 63)
    for s in range(len(subsets)):
        if 4 * sizes[s] >= len(pile):
            for word in range(len(members)):
                start = members[word] if 4 * sizes[s] > 3 * len(pile) else members[word] & flips[s, word]
                subsets[s, word] |= start
                wanted[s] -= _ones(start)
    due, unfinished = np.abs(wanted), np.flatnonzero(wanted)
    while len(unfinished):
        picks, taken, left = rng.integers(0, len(pile), due[unfinished].sum()), 0, 0
        for turn in range(len(unfinished)):
            s = int(unfinished[turn])
            count, is_over, moved = due[s], np.uint64(wanted[s] < 0), 0
            for k in range(taken, taken + count):
                row = np.uint64(pile[np.uint64(picks[k])])
                place, bit = row >> np.uint64(6), row & np.uint64(63)
                moves = (subsets[s, place] >> bit & one) ^ is_over ^ one
                subsets[s, place] ^= moves << bit
                moved += moves == one
            taken, due[s], unfinished[left] = taken + count, count - moved, s
            left += due[s] > 0
        unfinished = unfinished[:left]


@kernel
def _ones(word: np.uint64) -> np.int64:
    count = np.int64(0)
    while word:  # the compiler makes this one instruction
        word &= word - np.uint64(1)
        count += 1
    return count
