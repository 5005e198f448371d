"""From an empirical Rademacher complexity to the distributional one; see docs/proofs/classes.md."""

from math import log, sqrt

_SHARE_FOR_SIGNS = 0.1


def expected_complexity_interval(
    complexity: float, rows: int, n_draws: int, delta: float
) -> tuple[float, float]:
    """An interval that misses with probability at most `delta`, for functions with values in [−1, 1].

    `complexity` is a mean over `n_draws` sign draws on each of one or more samples, of `rows` rows in all.
    """
    noise = sqrt(2 * log(2 / (_SHARE_FOR_SIGNS * delta)) / (rows * n_draws))
    tail = log(2 / ((1 - _SHARE_FOR_SIGNS) * delta)) / rows
    low = (sqrt(max(complexity - noise - tail / 6, tail / 2)) - sqrt(tail / 2)) ** 2
    high = (sqrt(max(complexity + noise, 0) + tail / 2) + sqrt(tail / 2)) ** 2
    return low, min(high, 1.0)
