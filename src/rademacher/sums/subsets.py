"""Uniformly random subsets of given sizes, as packed bits."""

from collections.abc import Sequence

import numpy as np

from rademacher.arrays import Integers, Words
from rademacher.sums.bits import pack_rows


def random_subsets(
    n: int, piles: Sequence[Integers], sizes: Sequence[Integers], rng: np.random.Generator
) -> Words:
    """Subset s has `sizes[p][s]` of the rows `piles[p]`, for each pile p. It is quickest near 3/8 of a pile.

    Coin flips come close to each size, and rows picked at random then join or leave. No step tells one row of a
    pile from another, so all subsets of a size are equally likely.
    """
    shape = len(sizes[0]), -(-n // 64)
    flips = rng.bit_generator.random_raw(shape)
    flips |= rng.bit_generator.random_raw(shape)
    flips &= rng.bit_generator.random_raw(shape)
    subsets = np.zeros(shape, "<u8")
    for pile, size in zip(piles, sizes, strict=True):
        flags = np.zeros((n, 1), np.bool_)
        flags[pile] = True
        members = pack_rows(flags).ravel().view("<u8")
        start = flips & members
        start[4 * size < len(pile)], start[4 * size > 3 * len(pile)] = 0, members
        subsets |= start
        _mend(subsets, pile, size - np.bitwise_count(start).sum(axis=1, dtype=np.int64), rng)
    return subsets


def _mend(subsets: Words, pile: Integers, wanted: Integers, rng: np.random.Generator) -> None:
    """Add `wanted` rows of the pile to each subset, or take some out. A round picks no more than are still due."""
    cells, stride = subsets.view(np.uint8).reshape(-1), 64 * subsets.shape[1]
    starts, is_over, due = stride * np.arange(len(subsets)), wanted < 0, np.abs(wanted)
    while len(owners := np.repeat(np.arange(len(due)), due)):
        places = starts[owners] + pile[rng.integers(len(pile), size=len(owners))]
        places = np.sort(places[(cells[places >> 3] >> (places & 7) & 1) == is_over[owners]])
        places = places[np.diff(places, prepend=-1) > 0]
        np.bitwise_xor.at(cells, places >> 3, (1 << (places & 7)).astype(np.uint8))
        due -= np.bincount(places // stride, minlength=len(due))
