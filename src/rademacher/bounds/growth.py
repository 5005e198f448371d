"""Ceilings on how many ways a class can label n points. docs/proofs/certificates.md derives them."""

import math

from rademacher.bounds.log_tails import log_choose, log_sum_below
from rademacher.data.options import whole_number
from rademacher.errors import InputError

_MOST_EXACT_BITS = 100_000


def sauer(n: int, vc_dimension: int) -> int:
    """Sauer's lemma: Σ binom(n, i) over i up to the VC dimension, as an exact integer."""
    if log_sauer(n, vc_dimension) > _MOST_EXACT_BITS * math.log(2):
        raise InputError(f"That number has over {_MOST_EXACT_BITS:,} bits. Use log_sauer.")
    n, term, total = int(n), 1, 1
    for size in range(min(int(vc_dimension), n)):
        term = term * (n - size) // (size + 1)
        total += term
    return total


def log_sauer(n: int, vc_dimension: int) -> float:
    """The natural logarithm of `sauer`, at any size."""
    n, dimension = whole_number(n, "n", 0), whole_number(vc_dimension, "vc_dimension", 0)
    if 2 * dimension >= n:  # at least half of all 2ⁿ: take away the sets that are too large
        missing = log_sauer(n, n - dimension - 1) - n * math.log(2) if dimension < n else -math.inf
        # Past 10⁵ points the sum below may err high, and so must not be taken away.
        return n * math.log(2) + (math.log1p(-math.exp(missing)) if n <= 100_000 else 0.0)
    below = log_sum_below(dimension, lambda size: size / (float(n) - size + 1))
    return min(log_choose(n, dimension) + below, n * math.log(2))


def log_halfspace_growth(n: int, n_parameters: int) -> float:
    """ln of the most regions that n hyperplanes through the origin cut a space of parameters into.

    Linear classifiers on d features, with an intercept, have d + 1 parameters.
    """
    return math.log(2) + log_sauer(whole_number(n, "n") - 1, whole_number(n_parameters, "n_parameters") - 1)


def log_tree_growth(n: int, splits: int, n_features: int, n_labels: int = 2) -> float:
    """ln of the most labellings by trees with so many splits, of which none parts two leaves of one label."""
    n, splits = whole_number(n, "n"), whole_number(splits, "splits", 0)
    n_features, n_labels = whole_number(n_features, "n_features"), whole_number(n_labels, "n_labels")
    shapes = log_choose(2 * splits, splits) - math.log(splits + 1)
    labels = splits * math.log(n_labels) + math.log(max(1, n_labels - (splits > 0)))
    return shapes + splits * math.log(n_features) + log_choose(n + splits, splits) + labels
