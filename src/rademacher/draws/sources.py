"""Where signs come from. A sign depends on the seed, the draw and the row alone, never on the batching."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rademacher.arrays import Array, Words
from rademacher.signs import LANES, Signs, pack_lanes, words_for

# Streams lie this far apart in PCG64's period: 2¹²⁸ over the golden ratio, the stride of its own `jumped`.
_STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835
_NORMAL_POINTS = 2**16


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
        return np.ascontiguousarray(self._streams(0, rows.start, len(rows)).T)

    def normal_noise(self, width: int) -> Array:
        """Standard normal float32 (width, draws), independent of the signs, and like them of the batching."""
        picks = self._streams(1, 0, width * LANES // 4).view("<u2").reshape(-1, width, LANES)
        return _normal_quantiles().take(picks.transpose(1, 0, 2).reshape(width, -1)[:, : self.count])

    def _streams(self, purpose: int, start: int, length: int) -> Words:
        """(words, length): outputs `start` onward of the stream of each word of draws."""
        generator = np.random.PCG64([purpose, self.seed]).advance(
            (self.first // LANES * _STRIDE + start) % 2**128
        )
        outputs = np.empty((words_for(self.count), length), np.uint64)
        for stream in outputs:
            stream[:] = generator.random_raw(length)
            generator.advance(_STRIDE - length)
        return outputs


@dataclass(frozen=True)
class Quarters(RandomSigns):
    """A word of draws holds 16 random splits of the rows into four. A draw is +1 on one of the four parts."""

    def words(self, start: int = 0, stop: int | None = None) -> Words:
        bits = super().words(start, stop).view("<u2").reshape(-1, 4)
        first, second = bits[:, 0], bits[:, 1]
        parts = [first & second, first & ~second, ~first & second, ~first & ~second]
        return (
            np.stack(parts, axis=1).astype("<u2", copy=False).view("<u8").reshape(-1, words_for(self.count))
        )


@dataclass(frozen=True)
class EnumeratedSigns(DrawnSigns):
    """All 2ⁿ sign vectors in turn: draw b spells the number b in binary."""

    def words(self, start: int = 0, stop: int | None = None) -> Words:
        rows = np.array(self._rows(start, stop))[:, None]
        return pack_lanes(np.arange(self.first, self.first + self.count) >> rows & 1 == 1)


@cache
def _normal_quantiles() -> Array:
    """Picking among these is several times faster than drawing normals, and reaches 4.3 deviations."""
    from scipy.special import ndtri

    return ndtri((np.arange(_NORMAL_POINTS) + 0.5) / _NORMAL_POINTS).astype(np.float32)
