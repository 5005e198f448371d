"""Textbook bounds on a whole class from its Rademacher complexity. docs/theory.md states each one.

Δ is the largest absolute gap between a member's mean on n rows and its expectation, and `bound` is the
largest absolute value that a member takes.
"""

import math

from rademacher.bounds.argument_checks import log_count, log_size, number, positive, rows, surprise
from rademacher.bounds.concentration import hoeffding_margin, hoeffding_tail


def symmetrisation(complexity: float) -> float:
    """E[Δ] is at most this, given the distributional complexity with the absolute value."""
    return 2 * number(complexity, "complexity")


def deviation_tail(n: int, margin: float, *, bound: float = 1.0) -> float:
    """The most chance that Δ lies `margin` or more from its expectation, on either side."""
    return min(1.0, 2 * hoeffding_tail(n, margin, width=2 * positive(bound, "bound")))


def uniform_margin(complexity: float, n: int, delta: float = 0.05, *, bound: float = 1.0) -> float:
    """Δ is at most this with probability 1 − δ, given the distributional, absolute complexity."""
    spread = hoeffding_margin(n, delta, width=2 * positive(bound, "bound"), n_functions=2)
    return symmetrisation(complexity) + spread


def finite_class_complexity(
    n_functions: int, n: int, *, bound: float = 1.0, absolute: bool = False, as_printed: bool = False
) -> float:
    """A ceiling on the complexity of a finite class (Massart's lemma).

    `as_printed` gives the looser 2b√(ln(2N)/n), which holds in either convention.
    """
    ceiling = growth_complexity(log_count(n_functions, "n_functions"), n, absolute=absolute or as_printed)
    return positive(bound, "bound") * ceiling * (math.sqrt(2) if as_printed else 1)


def growth_complexity(log_growth: float, n: int, *, absolute: bool = False) -> float:
    """A ceiling on the complexity of a class with values in [−1, 1] and exp(log_growth) patterns on n rows."""
    return math.sqrt(2 * (log_size(log_growth) + absolute * math.log(2)) / rows(n))


def correlation_ceiling(log_growth: float, n: int, delta: float = 0.05) -> float:
    """With probability 1 − δ, no member of a ±1 class correlates with n coin flips by more than this."""
    return growth_complexity(log_size(log_growth) + surprise(delta), n)


def distributional_margin(complexity: float, n: int, delta: float = 0.05) -> float:
    """Theorem 3, first line: how far a true error can pass its training error, with probability 1 − δ.

    `complexity` is the distributional complexity of the ±1 predictions, without the absolute value.
    """
    return number(complexity, "complexity", -1, 1) + hoeffding_margin(n, delta, n_functions=2)


def empirical_margin(complexity: float, n: int, delta: float = 0.05) -> float:
    """Theorem 3, second line: the same from the empirical complexity on the training rows."""
    return number(complexity, "complexity", -1, 1) + 3 * hoeffding_margin(n, delta, n_functions=2)
