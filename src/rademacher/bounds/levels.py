"""Bounds without a proof: find the level that many correlated candidates really cost, then spend it on one."""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rademacher.arrays import Array, Floats
from rademacher.bounds.binomial import clopper_pearson_lower


def upper_quantile(statistics: Array, delta: float) -> float:
    """The ⌈(1 − δ)(B + 1)⌉-th smallest of B draws, or infinity if there are too few draws for that."""
    rank = ceil((1 - delta) * (len(statistics) + 1) - 1e-9)
    return float(np.partition(statistics, rank - 1)[rank - 1]) if rank <= len(statistics) else np.inf


def two_point_lower(means: ArrayLike, variances: ArrayLike, n: ArrayLike, level: float) -> Floats:
    """Clopper-Pearson for scores in [0, 1], as if each were 0 or one other value, with the same two moments.

    No scores with those moments have a longer lower tail. For 0/1 scores this is Clopper-Pearson itself.
    """
    means = np.asarray(means, np.float64)
    heights = np.clip(means + np.divide(variances, np.maximum(means, 1e-300)), 1e-300, 1)
    return heights * clopper_pearson_lower(np.minimum(means / heights, 1) * n, n, level)


def student_quantile(level: float, freedom: float) -> float:
    return -float(special.stdtrit(freedom, level))


def sandwich_factors(weights: Floats | None, n: int) -> tuple[float, float]:
    """For the weighted mean of n ≥ 2 units: what turns Σ u²(x − mean)² into its variance, and the degrees of freedom.

    The weights u have mean 1. Both figures are for units of equal variance, whatever their size, which is what
    fully dependent rows give. The second is Satterthwaite's, as Bell and McCaffrey use it.
    """
    if weights is None:
        return 1 / (n * (n - 1)), n - 1.0
    shares = weights / n
    squares = shares**2
    power, offsets = squares.sum(), shares - squares.sum() / 2
    trace = squares @ (1 - 2 * offsets)
    trace_of_square = (
        squares**2 @ (1 - 4 * offsets) + 2 * power * (squares @ offsets**2) + 2 * (squares @ offsets) ** 2
    )
    return float(power / trace / n**2), max(1.0, float(trace**2 / trace_of_square))


def between_units_freedom(weights: Floats) -> float:
    """Satterthwaite's degrees of freedom for Σ u (x − mean)², under the same model."""
    shares = weights / weights.sum()
    power = shares @ shares
    return max(1.0, float((1 - power) ** 2 / (power - 2 * (shares**3).sum() + power**2)))
