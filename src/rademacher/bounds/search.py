"""One-dimensional searches, for inverting bounds. scipy.optimize takes longer to import than they take."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from rademacher.bounds.argument_checks import MAX_ROWS
from rademacher.errors import InputError

_GOLDEN = (math.sqrt(5) - 1) / 2


def bisected(is_below: Callable[[Any], Any], low: Any, high: Any, halvings: int) -> tuple[Any, Any]:
    """Narrow a bracket, or an array of them. An end moves only to a point that was seen to be on its side."""
    for _ in range(halvings):
        middle = (low + high) / 2
        below = is_below(middle)
        if isinstance(below, np.ndarray) and below.ndim:
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        else:
            low, high = (middle, high) if below else (low, middle)
    return low, high


def first_reaching(rising: Callable[[int], float], goal: float, low: int, high: int) -> int:
    """The least integer in [low, high] at which `rising` reaches `goal`, or `high` if there is none.

    It takes secant steps, so a nearly straight function needs few calls, and bisects when they stall.
    """
    previous, latest = (low, rising(low)), (high, rising(high))
    if previous[1] >= goal:
        return low
    stalls = 0
    while high - low > 1:
        width, rise = high - low, latest[1] - previous[1]
        guess = (low + high) // 2
        if stalls < 4 and 0 < abs(rise) < math.inf:
            step = (goal - latest[1]) * (latest[0] - previous[0]) / rise
            if low <= latest[0] + step <= high:
                guess = min(max(latest[0] + round(step), low + 1), high - 1)
        previous, latest = latest, (guess, rising(guess))
        low, high = (low, guess) if latest[1] >= goal else (guess, high)
        stalls = 0 if 2 * (high - low) <= width + 1 else stalls + 1
    return high


def rows_reaching(rising: Callable[[int], float], goal: float, guess: float = 1, most: int = MAX_ROWS) -> int:
    """The least sample size at which `rising` reaches `goal`; `guess` is best a little too large."""
    low, high = 1, math.ceil(min(max(guess, 1), most))
    while rising(high) < goal:
        if high == most:
            raise InputError(f"That would take more than {most:.0e} examples. Ask for less precision.")
        low, high = high, min(4 * high, most)
    return first_reaching(rising, goal, low, high)


def peak(function: Callable[[int], float], low: int, high: int, tolerance: int = 0) -> float:
    """The largest value on the integers of [low, high], for a function with one peak: golden-section search.

    It may stop within `tolerance` of the peak.
    """
    at = cache(function)
    inner = low + round((1 - _GOLDEN) * (high - low))
    while high - low > max(tolerance, 4):
        far = high if high - inner > inner - low else low
        left, right = sorted((inner, inner + round((1 - _GOLDEN) * (far - inner))))
        low, inner, high = (low, left, right) if at(left) >= at(right) else (left, right, high)
    return max(map(at, range(low, high + 1) if high - low <= 4 else (low, inner, high)))
