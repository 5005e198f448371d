"""Tests and bounds for the rate inside a slice. docs/proofs/audit.md shows where each applies."""

import numpy as np
from scipy.special import gammaln, rel_entr

from rademacher.arrays import Array, Floats


def log_fisher_p_value(errors: int, size: int, all_errors: int, n: int) -> float:
    """ln P(at least `errors` of `all_errors` fall among `size` of n rows), if they fall at random."""
    inside = np.arange(errors, min(size, all_errors) + 1.0)
    outside = all_errors - inside
    ways = (inside, size - inside, outside, n - size - outside)
    margins = np.array([size, n - size, all_errors, n - all_errors])
    terms = gammaln(margins + 1.0).sum() - gammaln(n + 1.0) - gammaln(np.array(ways) + 1).sum(axis=0)
    return float(np.logaddexp.reduce(terms))


def chernoff_upper(means: Floats, sizes: Array, deltas: Floats) -> Floats:
    """Upper bounds on the means of losses in [0, 1], from their sample means alone."""
    allowance = -np.log(deltas) / sizes
    low, high = means, np.ones_like(means)
    for _ in range(24):
        middle = (low + high) / 2
        ruled_out = rel_entr(means, middle) + rel_entr(1 - means, 1 - middle) >= allowance
        low, high = np.where(ruled_out, low, middle), np.where(ruled_out, middle, high)
    return high
