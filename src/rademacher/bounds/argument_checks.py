"""Checks of the arguments of public bounds."""

import math
from numbers import Real
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.data.options import whole_number
from rademacher.errors import InputError
from rademacher.numberlike import NumberLike

MAX_ROWS = 10**14  # with a ghost sample 16 times the size, every count is still exact in float64


def number(value: Any, name: str, least: float = 0.0, most: float = math.inf) -> float:
    """A finite number from `least` to `most`."""
    value = value.value if isinstance(value, NumberLike) else value
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_real and least <= value <= most and abs(value) < 1e300):
        raise InputError(f"{name} must be a finite number{_span(least, most)}; got {value!r}.")
    return float(value)


def positive(value: Any, name: str) -> float:
    if not number(value, name, -math.inf) > 0:
        raise InputError(f"{name} must be above 0; got {value!r}.")
    return float(value)


def fraction(value: Any, name: str) -> float:
    if not (isinstance(value, Real | NumberLike) and 0 < float(value) < 1):
        raise InputError(f"{name} must be above 0 and below 1, such as 0.05; got {value!r}.")
    return float(value)


def rows(n: Any) -> int:
    return whole_number(n, "n", 1, MAX_ROWS)


def failure(delta: Any) -> float:
    return fraction(delta, "delta, the failure probability,")


def surprise(delta: Any) -> float:
    """ln(1/δ)."""
    return -math.log(failure(delta))


def log_count(count: Any, name: str) -> float:
    """The logarithm of a count, which may be an integer of any size or a `Growth`."""
    return log_size(count, name) if hasattr(count, "log") else math.log(whole_number(count, name))


def log_size(value: Any, name: str = "log_growth") -> float:
    """The logarithm of a number of labellings, given as such or as a `Growth`."""
    return number(getattr(value, "log", value), name)


def numbers(values: Any, name: str, least: float = -math.inf, most: float = math.inf) -> Floats:
    """A list of at least one finite number."""
    problem = f"{name} must be one or more finite numbers{_span(least, most)}, in a list."
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(problem) from None
    if (
        array.ndim != 1
        or not array.size
        or not (np.isfinite(array) & (array >= least) & (array <= most)).all()
    ):
        raise InputError(problem)
    return array


def _span(least: float, most: float) -> str:
    if most < math.inf:
        return f" from {least:g} to {most:g}"
    return f" of at least {least:g}" if least > -math.inf else ""
