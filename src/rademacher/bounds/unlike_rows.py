"""Lower bounds from a total alone, for independent scores in [0, 1] whose means may differ.

The proofs are in docs/proofs/tables.md.
"""

from math import log, sqrt

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.binomial import binomial_at_least, chernoff_upper, top_count
from rademacher.bounds.search import bisected


def shortfall_lower(means: Floats, sizes: Floats, delta: float) -> Floats:
    """Rules out a mean p if the total passes the mean of the top `delta` of Binomial(size, p)."""
    pairs, place = np.unique(means + 1j * sizes, return_inverse=True)
    seen, n = pairs.real, pairs.imag

    def ruled_out(p: Floats) -> Booleans:
        t = top_count(n, p, delta)
        above, further = binomial_at_least(t + 1, n, p), binomial_at_least(t + 2, n, p)
        excess = (n * p - t) * above + (t + 1) * (1 - p) * (above - further)  # E (Binomial − t)₊
        return np.asarray(n * seen > t + excess / delta)

    start = 1 - chernoff_upper(1 - seen, n, np.array(delta))
    return np.asarray(bisected(ruled_out, start, seen, 24)[0][place] if delta > 1e-100 else start[place])


def macro_lower(average: float, sizes: Integers, delta: float) -> float:
    """Chernoff's bound on the mean of several tasks' means, at the task means that favour it least.

    Every tilt λ and multiplier ν gives a valid bound, so the search affects only the width.
    """
    distinct, repeats = np.unique(sizes, return_counts=True)
    n, count = distinct[:, None].astype(float), len(sizes)
    usual = sqrt(-8 * log(delta) / (repeats @ (1 / distinct))) * count  # the best tilt for fair coins
    tilts = np.minimum(usual * 2 ** np.linspace(-1, 7, 81), 30 * count * n[0, 0])
    odds = np.expm1(tilts / (count * n))

    def bounds_and_means(logs: Floats) -> tuple[Floats, Floats]:
        price = np.exp(logs)
        worst = np.clip(n / price - 1 / odds, 0, 1)
        slack = repeats @ (n * np.log1p(worst * odds) - price * worst)
        return (tilts * average + log(delta) - slack) / (price * count), repeats @ worst / count

    centre = np.log(tilts / count)
    logs = bisected(lambda logs: np.less(*bounds_and_means(logs)), centre - 5, centre + 31, 44)[0]
    return max(0.0, float(bounds_and_means(logs)[0].max()))
