"""Hoeffding's and McDiarmid's inequalities. Each is one-sided: halve δ to cover both sides."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rademacher.bounds.argument_checks import fraction, log_count, number, numbers, positive, rows, surprise


def hoeffding_tail(n: int, margin: float, *, width: float = 1.0) -> float:
    """The most chance that a mean of n values in a range of this `width` passes its expectation by `margin`."""
    return _tail(number(margin, "margin"), positive(width, "width") / math.sqrt(rows(n)))


def hoeffding_margin(n: int, delta: float = 0.05, *, width: float = 1.0, n_functions: int = 1) -> float:
    """The margin that none of `n_functions` such means passes, with probability 1 − δ."""
    price = log_count(n_functions, "n_functions") + surprise(delta)
    return positive(width, "width") * math.sqrt(price / (2 * rows(n)))


def hoeffding_sample_size(
    margin: float, delta: float = 0.05, *, width: float = 1.0, n_functions: int = 1
) -> int:
    """The least n at which `hoeffding_margin` is at most `margin`."""
    share = fraction(positive(margin, "margin") / positive(width, "width"), "margin / width")
    root = hoeffding_margin(1, delta, n_functions=n_functions) / share
    return math.ceil(number(root * root, "The sample size"))


def mcdiarmid_tail(differences: ArrayLike, margin: float) -> float:
    """The most chance that a function passes its expectation by `margin`.

    Its arguments are independent, and changing the i-th moves it by at most `differences[i]`.
    """
    return _tail(number(margin, "margin"), _length(differences))


def mcdiarmid_margin(differences: ArrayLike, delta: float = 0.05) -> float:
    """The margin at which `mcdiarmid_tail` is δ."""
    return _length(differences) * math.sqrt(surprise(delta) / 2)


def _tail(margin: float, length: float) -> float:
    if length == 0:
        return float(margin == 0)
    return math.exp(-2 * (margin / length) * (margin / length))


def _length(differences: ArrayLike) -> float:
    values = numbers(differences, "differences", 0)
    largest = float(values.max())
    return largest and largest * float(np.linalg.norm(values / largest))
