"""A quick coverage check where simpler methods fail badly. benchmarks/coverage has the full study."""

import numpy as np
import pytest
from scipy import signal

from rademacher import compare

RUNS = 200
MOST_MISSES = 19  # a true 95% misses more often than this in under 3 of 1,000 studies


def rare_errors(rng):
    return rng.random((100, 60)) > 0.07, {}


def skewed_losses(rng):
    return 1.93 - rng.exponential(size=(60, 20)), {}


def correlated_groups(rng):
    rates = rng.beta(0.93 * 2, 0.07 * 2, (15, 10))
    return rng.random((300, 10)) < np.repeat(rates, 20, axis=0), {"groups": np.arange(300) // 20}


def autocorrelated(rng):
    return 0.93 + signal.lfilter([1], [1, -0.6], rng.normal(size=(400, 10)), axis=0), {"time_series": True}


@pytest.mark.parametrize("population", [rare_errors, skewed_losses, correlated_groups, autocorrelated])
def test_bounds_and_the_set_cover(population):
    rng, misses = np.random.default_rng(0), np.zeros(3)
    for _ in range(RUNS):
        scores, options = population(rng)
        result = compare(scores, n_draws=128, n_jobs=1, **options)
        proved = result.proved.value if result.proved else -np.inf
        misses += [proved > 0.93, result.calibrated.value > 0.93, 0 not in result.could_be_best]
    assert (misses <= MOST_MISSES).all(), misses
