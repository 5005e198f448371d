"""How much variance lies in swings too slow for blocks to show, judged by the spectrum of several series.

Frequency k is the cosine with k half-waves in the sample. The mean is frequency 0, whose variance cannot be
seen, so it is read off the spectra that fit the others.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import isqrt

import numpy as np
from scipy import special

from rademacher.arrays import Floats, Integers

_PIECES_PER_ROOT = 8  # rows are first averaged into about this many times √n pieces
_FEWEST_PIECES = 16
_BANDS = 40  # of frequencies, of equal width on a log scale
_HURSTS = np.linspace(0.525, 0.95, 18)
_KNEES = 2 ** np.arange(0, 10, 0.5)  # the frequency at which an autoregression's spectrum has halved
_HEIGHTS = 2 ** np.arange(-1, 12, 0.5)  # its peak, over the white noise that it is added to
_SLOW_KNEE = 8
_SLOW_PRIOR = 0.2  # for fractional noise, and for slow autoregressions; white noise and fast ones get 1 each
_CAUTION = 0.9  # the posterior quantile that is taken
_ROUNDING = 1e-9


def hidden_share(series: Floats, blocks: int) -> float:
    """The share of the variance of the columns' means that the scatter of `blocks` block means misses.

    The winner's column comes first.
    """
    pieces = varying_run_means(series, max(1, isqrt(len(series)) // _PIECES_PER_ROOT))
    if len(pieces) < _FEWEST_PIECES or not pieces.size:
        return 0.0
    cosines, models = _cosines(pieces), _models(len(pieces), blocks)
    common = cosines.mean(axis=1, keepdims=True)
    shared, own = models.fits(common), models.fits(cosines - common)
    # A drift that all columns share, or that only the winner has, would be outvoted, so each is also judged alone.
    alone = (models.share(fits, 0.5) for fits in (shared, models.fits(cosines[:, :1])))
    return max(models.share(shared + own, _CAUTION), *alone, 0.0)


def varying_run_means(series: Floats, run: int) -> Floats:
    """The means of each `run` rows, in units of their range, for the columns in which they vary."""
    count = len(series) // run
    means = np.einsum("prc->pc", series[: count * run].reshape(count, run, -1))
    ranges = np.ptp(means, axis=0)
    varies = ranges > _ROUNDING * np.abs(means[0])
    return (means - means[0])[:, varies] / ranges[varies]


def _cosines(pieces: Floats) -> Floats:
    """Each column's cosine transform from frequency 1 up, scaled to length 1."""
    count = len(pieces)
    waves = np.fft.rfft(pieces, 2 * count, axis=0)[1:count]
    cosines = (waves * np.exp(-0.5j * np.pi * np.arange(1, count) / count)[:, None]).real
    return cosines / np.linalg.norm(cosines, axis=0)


@dataclass(frozen=True)
class _Models:
    """The spectra considered, in order of the share that they hide."""

    starts: Integers  # of the bands
    precisions: Floats  # one over each spectrum in each band, scaled to a geometric mean of 1
    prior: Floats
    shares: Floats

    def fits(self, cosines: Floats) -> Floats:
        """Whittle's log likelihoods, with as many independent series as these columns are worth."""
        gram = cosines.T @ cosines
        if gram.trace() < _ROUNDING:
            return np.zeros(len(self.prior))
        powers = np.add.reduceat(np.square(cosines).sum(axis=1), self.starts)
        worth = gram.trace() ** 2 / np.square(gram).sum()
        return -worth * len(cosines) / 2 * np.log(self.precisions @ powers)

    def share(self, fits: Floats, quantile: float) -> float:
        posterior = np.cumsum(self.prior * np.exp(fits - fits.max()))
        return float(self.shares[np.searchsorted(posterior, quantile * posterior[-1])])


@lru_cache(maxsize=32)
def _models(pieces: int, blocks: int) -> _Models:
    starts = np.unique(np.geomspace(1, pieces - 1, _BANDS, endpoint=False).astype(int)) - 1
    sizes = np.diff(starts, append=pieces - 1)
    frequencies = starts + (sizes + 1) / 2
    spectra, prior = _spectra(frequencies, pieces)
    passed = sizes * np.sinc(frequencies / (2 * blocks)) ** 2  # by the mean of a block
    shares = 1 - spectra @ passed / passed.sum()
    precisions = np.exp(np.log(spectra) @ sizes / sizes.sum())[:, None] / spectra
    order = np.argsort(shares)
    return _Models(starts, precisions[order], prior[order], shares[order])


def _spectra(frequencies: Floats, pieces: int) -> tuple[Floats, Floats]:
    """Each spectrum considered, as a row and as a multiple of its value for the mean, and its prior weight."""
    waves = 2 * pieces * np.sin(np.pi * frequencies / (2 * pieces))  # πk, bent as sampling bends it
    hursts = _HURSTS[:, None]
    fractional = np.sin(np.pi * hursts) * special.gamma(2 * hursts + 1) * waves ** (1 - 2 * hursts)
    heights = _HEIGHTS[:, None, None]
    drifting = (1 + heights / (1 + (waves / (np.pi * _KNEES[:, None])) ** 2)) / (1 + heights)
    is_slow = _KNEES <= _SLOW_KNEE
    by_knee = np.where(is_slow, _SLOW_PRIOR / is_slow.sum(), 1 / (~is_slow).sum()) / len(_HEIGHTS)
    prior = np.r_[1, np.full(len(hursts), _SLOW_PRIOR / len(hursts)), np.tile(by_knee, len(_HEIGHTS))]
    return np.vstack([np.ones(len(waves)), fractional, drifting.reshape(-1, len(waves))]), prior
