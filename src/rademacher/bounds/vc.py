"""Textbook bounds from the growth function: the VC theorem and the two sample sizes.

Each takes the size of the class in one of three ways: `vc_dimension`, `n_functions`, or `log_growth`,
a function from a number of points to the natural logarithm of the most labellings of them.
"""

import math
from collections.abc import Callable
from typing import TypedDict, Unpack

from rademacher.bounds.argument_checks import fraction, log_count, log_size, rows, surprise
from rademacher.bounds.concentration import hoeffding_margin
from rademacher.bounds.growth import log_sauer
from rademacher.bounds.search import rows_reaching
from rademacher.bounds.uniform import growth_complexity
from rademacher.data.options import whole_number
from rademacher.errors import InputError

_MOST_ROWS = 10**40


class ClassSize(TypedDict, total=False):
    vc_dimension: int
    n_functions: int
    log_growth: Callable[[int], float]


def log_growth_at(points: int, size: ClassSize) -> float:
    if len(size) != 1 or not size.keys() <= ClassSize.__annotations__.keys():
        raise InputError("Give the size of the class as one of vc_dimension, n_functions and log_growth.")
    if "vc_dimension" in size:
        return log_sauer(points, size["vc_dimension"])
    if "n_functions" in size:
        return log_count(size["n_functions"], "n_functions")
    if not callable(size["log_growth"]):
        raise InputError("log_growth must be a function from a number of points to ln(most labellings).")
    return log_size(size["log_growth"](points), "The value of log_growth")


def vc_margin(n: int, delta: float = 0.05, **size: Unpack[ClassSize]) -> float:
    """The VC theorem: with probability 1 − δ, no set's frequency is further than this from its probability."""
    return growth_complexity(log_growth_at(rows(n), size), n) + hoeffding_margin(n, delta, n_functions=2)


def _price(n: int, delta: float, size: ClassSize) -> float:
    """ln(2 C[2n] / δ)."""
    return math.log(2) + log_growth_at(2 * whole_number(n, "n", 1, _MOST_ROWS), size) + surprise(delta)


def realisable_margin(n: int, delta: float = 0.05, **size: Unpack[ClassSize]) -> float:
    """Theorem 1: with probability 1 − δ, no member with a true error above this fits all n rows."""
    return 2 * _price(n, delta, size) / (n * math.log(2))


def agnostic_margin(n: int, delta: float = 0.05, **size: Unpack[ClassSize]) -> float:
    """Theorem 2: with probability 1 − δ, every member's training error is within this of its true error."""
    return math.sqrt(8 * _price(n, delta, size) / n)


def realisable_sample_size(margin: float, delta: float = 0.05, **size: Unpack[ClassSize]) -> int:
    """The least n that meets the condition of Theorem 1."""
    goal = math.nextafter(1 / fraction(margin, "margin"), math.inf)
    return rows_reaching(lambda n: 1 / realisable_margin(n, delta, **size), goal, most=_MOST_ROWS)


def agnostic_sample_size(margin: float, delta: float = 0.05, **size: Unpack[ClassSize]) -> int:
    """The least n that meets the condition of Theorem 2."""
    goal = math.nextafter(1 / fraction(margin, "margin") / margin, math.inf)
    return rows_reaching(lambda n: agnostic_margin(n, delta, **size) ** -2, goal, most=_MOST_ROWS)
