"""Where signs come from. A sign depends on the seed, the draw and the row alone, never on the batching."""

from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array, Words
from rademacher.signs import LANES, Signs, pack_lanes, words_for


@dataclass(frozen=True)
class DrawnSigns(Signs):
    """Draws `first` to `first + count` of a sequence; `first` is a multiple of 64."""

    n: int
    first: int
    count: int

    def _rows(self, start: int, stop: int | None) -> range:
        return range(self.n)[start:stop]


@dataclass(frozen=True)
class RandomSigns(DrawnSigns):
    """Fair coin flips. Each word of draws has its own stream, with one output a row."""

    seed: int

    def words(self, start: int = 0, stop: int | None = None) -> Words:
        rows = self._rows(start, stop)
        words = np.empty((words_for(self.count), len(rows)), np.uint64)
        for offset, word in enumerate(words):
            stream = np.random.PCG64(
                np.random.SeedSequence(self.seed, spawn_key=(self.first // LANES + offset,))
            )
            word[:] = stream.advance(rows.start).random_raw(len(rows))
        return np.ascontiguousarray(words.T)


@dataclass(frozen=True)
class EnumeratedSigns(DrawnSigns):
    """All 2ⁿ sign vectors in turn: draw b spells the number b in binary."""

    def words(self, start: int = 0, stop: int | None = None) -> Words:
        rows = np.array(self._rows(start, stop))[:, None]
        return pack_lanes(np.arange(self.first, self.first + self.count) >> rows & 1 == 1)


def normal_noise(signs: RandomSigns, width: int) -> Array:
    """Standard normal float32 (width, draws), independent of the signs, and like them of the batching."""
    noise = np.empty((words_for(signs.count), width, LANES), np.float32)
    for offset, block in enumerate(noise):
        stream = np.random.SeedSequence(signs.seed, spawn_key=(signs.first // LANES + offset, 0))
        np.random.Generator(np.random.SFC64(stream)).standard_normal(out=block, dtype=np.float32)
    return noise.transpose(1, 0, 2).reshape(width, -1)[:, : signs.count]
