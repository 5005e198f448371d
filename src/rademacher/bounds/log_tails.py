"""Logarithms of binomial and hypergeometric tails, far past where the tails themselves underflow.

Masses use Loader's saddle-point form, since differences of `lgamma` lose their digits at n = 10¹².
"""

import math
from collections.abc import Callable

import numpy as np

from rademacher.arrays import Floats

_MOST_TERMS = 2048


def _stirling_error(x: float) -> float:
    """ln x! less Stirling's formula."""
    if x < 30:
        return math.lgamma(x + 1) - (x + 0.5) * math.log(x) + x - 0.5 * math.log(2 * math.pi)
    square = float(x) * x
    return (1 / 12 - (1 / 360 - (1 / 1260 - 1 / (1680 * square)) / square) / square) / x


def _deviance(x: float, mean: float) -> float:
    """x ln(x/mean) + mean − x."""
    ratio = (x - mean) / (x + mean)
    if abs(ratio) > 0.01:
        return x * math.log(x / mean) + mean - x
    square = ratio * ratio
    return (x - mean) * ratio + 2 * x * ratio * square * (1 / 3 + square * (1 / 5 + square / 7))


def _log_prefactor(k: float, n: float) -> float:
    errors = _stirling_error(n) - _stirling_error(k) - _stirling_error(n - k)
    return errors + 0.5 * math.log(n / (2 * math.pi * k * (n - k)))


def log_choose(n: float, k: float) -> float:
    """ln binom(n, k), for 0 ≤ k ≤ n."""
    k = min(k, n - k)
    return 0.0 if k == 0 else _log_prefactor(k, n) + k * math.log(n / k) - (n - k) * math.log1p(-k / n)


def log_binomial_mass(k: float, n: float, p: float) -> float:
    """ln P(Binomial(n, p) = k), for 0 ≤ k ≤ n and 0 < p < 1."""
    if k == 0:
        return n * math.log1p(-p)
    if k == n:
        return n * math.log(p)
    return _log_prefactor(k, n) - _deviance(k, n * p) - _deviance(n - k, n * (1 - p))


def log_sum_below(k: float, ratio: Callable[[Floats], Floats]) -> float:
    """ln of (term k + term k−1 + ... + term 0) / term k, given ratio(j) = term j−1 / term j.

    The ratios must be below 1 and fall with j. A geometric series stands in for the terms past the
    first 2,048, which can only raise the sum.
    """
    if k <= 0:
        return 0.0
    count = min(math.ceil(k), _MOST_TERMS)
    ratios = ratio(k - np.arange(count, dtype=np.float64))
    if ratios[0] >= 1:
        return math.inf
    terms = np.cumprod(ratios[: _terms_that_matter(ratios[0])])
    last = ratios[len(terms) - 1]
    return math.log1p(terms.sum() + (terms[-1] * last / (1 - last) if len(terms) < k else 0.0))


def _terms_that_matter(first_ratio: float) -> int:
    return 1 if first_ratio <= 0 else 1 + int(-40 / math.log(first_ratio))


def log_binomial_tail(k: float, n: float, p: float) -> float:
    """ln P(Binomial(n, p) ≤ k) for k below the mean; never too small."""
    if p >= 1:
        return -math.inf
    odds = (1 - p) / p
    return min(0.0, log_binomial_mass(k, n, p) + log_sum_below(k, lambda j: odds * j / (n - j + 1)))


def log_hypergeometric_tail(k: int, n: int, marked: int, population: int) -> float:
    """ln P(at most k marked among n drawn from the population), for k below the mean; never too small."""
    if marked - k > population - n:
        return -math.inf
    share, unmarked = n / population, population - marked
    mass = (
        log_binomial_mass(k, marked, share)
        + log_binomial_mass(n - k, unmarked, share)
        - log_binomial_mass(n, population, share)
    )
    below = log_sum_below(k, lambda j: j * np.maximum(unmarked - n + j, 0) / ((marked - j + 1) * (n - j + 1)))
    return min(0.0, mass + below)
