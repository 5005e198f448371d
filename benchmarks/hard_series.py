"""Time series on which blocks of √n rows mislead. In each, all candidates have the same true score."""

import numpy as np
from scipy import signal

from benchmarks.tables import Population, _latent

_WARM_UP = 500


def _series(name, n, width, shared, draw, metric):
    """From `draw`, whose columns have mean 0 and variance 1. Sharpe ratios are truly 1."""
    name = f"n={n} N={width} {name}, correlation {shared}, {metric}"
    if metric == "mean":
        return Population(name, np.zeros(width), draw, {"time_series": True})
    options = {"metric": "sharpe", "periods_per_year": 252}
    return Population(name, np.ones(width), lambda rng: draw(rng) + 252**-0.5, options)


def fractional(n, width, hurst, shared=0.0, metric="mean"):
    """Fractional Gaussian noise, by embedding its covariance in a circulant."""
    lags = np.r_[: n + 1, n - 1 : 0 : -1]
    covariance = np.array([0.5, -1, 0.5]) @ np.abs(lags + np.array([[-1], [0], [1]])) ** (2 * hurst)
    gains = np.sqrt(np.fft.rfft(covariance).real)[:, None]

    def draw(rng):
        return np.fft.irfft(gains * np.fft.rfft(_latent(rng, 2 * n, width, shared), axis=0), axis=0)[:n]

    return _series(f"fractional noise H={hurst}", n, width, shared, draw, metric)


def drifting(n, width, share=0.02, rho=0.99, shared=0.0, metric="mean"):
    """White noise, with a `share` of the variance in a slow autoregression."""

    def draw(rng):
        shocks = _latent(rng, n + _WARM_UP, width, shared).astype(float)
        slow = signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], shocks, axis=0)[_WARM_UP:]
        return np.sqrt(share) * slow + np.sqrt(1 - share) * _latent(rng, n, width, shared)

    return _series(f"noise with {share:.0%} AR({rho})", n, width, shared, draw, metric)


def squared_garch(n, width, shared=0.0, reaction=0.1, persistence=0.85):
    """The squared errors of forecasts whose errors are GARCH(1, 1), of unit variance."""

    def sample(rng):
        losses, variance = _latent(rng, n + _WARM_UP, width, shared).astype(float) ** 2, np.ones(width)
        for loss in losses:
            loss *= variance
            variance = 1 - reaction - persistence + reaction * loss + persistence * variance
        return losses[_WARM_UP:]

    name = f"n={n} N={width} squared GARCH({reaction}, {persistence}) errors, correlation {shared}"
    return Population(name, np.ones(width), sample, {"time_series": True, "lower_is_better": True})


def short_volatility(n, width, crash=20.0, chance=0.01, sharpe=0.5, shared=0.0):
    """Steady gains, and now and then a loss of `crash` daily deviations. A share of the crashes hit all."""
    premium = crash * chance + sharpe * np.sqrt((1 + crash**2 * chance * (1 - chance)) / 252)

    def sample(rng):
        everyone = rng.random((n, 1)) < shared * chance
        alone = rng.random((n, width)) < (1 - shared) * chance / (1 - shared * chance)
        return 0.002 * (premium + _latent(rng, n, width, shared) - crash * (everyone | alone))

    name = f"n={n} N={width} short volatility, {chance:.0%} crashes of {crash:g}, correlation {shared}"
    return Population(name, np.full(width, sharpe), sample, {"metric": "sharpe", "periods_per_year": 252})


def hard_series_populations():
    for shared in (0.0, 0.5):
        yield from (fractional(1000, 10, hurst, shared) for hurst in (0.6, 0.7, 0.8))
        yield from (drifting(1000, 10, shared=shared), squared_garch(1000, 10, shared))
    yield from (fractional(1000, 10, 0.7, metric="sharpe"), drifting(1000, 10, metric="sharpe"))
    yield short_volatility(756, 500)
