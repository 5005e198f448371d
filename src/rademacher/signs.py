"""A batch of sign vectors: what `draws` makes, and a `Family` of functions consumes."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from rademacher.arrays import Array, Booleans, Floats, Words

LANES = 64  # draws in a word


def words_for(count: int) -> int:
    return -(-count // LANES)


def pack_lanes(flags: Booleans) -> Words:
    """Pack a (rows, count) Boolean array into (rows, words), column b at bit b % 64 of word b // 64."""
    packed = np.zeros((len(flags), 8 * words_for(flags.shape[1])), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return packed.view("<u8")


class Signs(ABC):
    """`count` vectors of `n` signs, made on demand for any range of rows."""

    n: int
    count: int

    @abstractmethod
    def words(self, start: int = 0, stop: int | None = None) -> Words:
        """C-ordered (rows, words), as `pack_lanes` lays out; a set bit is +1. Ignore bits past `count`."""

    def dense(self, dtype: DTypeLike = np.int8, start: int = 0, stop: int | None = None) -> Array:
        """The signs as a C-ordered (rows, count) array of −1 and +1."""
        packed = self.words(start, stop).view(np.uint8)
        values = np.unpackbits(packed, axis=1, count=self.count, bitorder="little").view(np.int8)
        values += values
        values -= 1
        return values.astype(dtype, copy=False)

    def negated(self) -> "Signs":
        return _Negated(self)


class GivenSigns(Signs):
    """Signs taken from an (n, count) array; positive entries are +1."""

    def __init__(self, values: ArrayLike) -> None:
        positive = np.asarray(values) > 0
        self.n, self.count = positive.shape
        self._words = pack_lanes(positive)

    def words(self, start: int = 0, stop: int | None = None) -> Words:
        return self._words[start:stop]


class _Negated(Signs):
    def __init__(self, signs: Signs) -> None:
        self.n, self.count, self._signs = signs.n, signs.count, signs

    def words(self, start: int = 0, stop: int | None = None) -> Words:
        return ~self._signs.words(start, stop)


class Family(ABC):
    """Functions evaluated on `n` fixed rows. It holds no randomness, and several threads may call it."""

    n: int
    exact: bool = True  # False if `best_sums` may fall short of the maximum
    batch_draws: int = 1024  # the most draws a call should get, to bound its memory
    seconds_per_draw: float  # a rough estimate, for batching and for refusing work that would take hours
    uses_blas: bool = False  # True if a call already fills every core

    @abstractmethod
    def best_sums(self, signs: Signs) -> Floats:
        """For each sign vector σ, the maximum over members f of Σ σᵢ f(xᵢ)."""

    def steadied_best_sums(self, signs: Signs) -> Floats:
        """`best_sums` less any term of mean zero that lowers its variance."""
        return self.best_sums(signs)
