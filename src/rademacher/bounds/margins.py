"""Margin bounds for norm balls and kernels. They hold for every member, however it was fitted."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rademacher.bounds.argument_checks import number, numbers, rows, surprise
from rademacher.data.options import whole_number

RADII = 2.0 ** (np.arange(-64, 64) / 2)  # the values of norm / margin that share δ


@dataclass(frozen=True)
class MarginBound:
    """`value` is the ramp loss, plus twice the complexity, plus a term for the failure probability."""

    value: float
    ramp_loss: float
    complexity: float  # a ceiling on the empirical complexity of the ramp losses
    radius: float  # norm / margin


def l2_ball_complexity(trace: float, n: int, *, radius: float = 1.0) -> float:
    """A ceiling on the empirical complexity of an l2 or kernel ball, from the trace of the Gram matrix."""
    return number(radius, "radius") * math.sqrt(number(trace, "trace")) / rows(n)


def l1_ball_complexity(largest_column_norm: float, n: int, n_features: int, *, radius: float = 1.0) -> float:
    """A ceiling on the empirical complexity of an l1 ball, from the largest l2 norm of a feature's column."""
    reach = math.sqrt(2 * math.log(2 * whole_number(n_features, "n_features")))
    return number(radius, "radius") * number(largest_column_norm, "largest_column_norm") * reach / rows(n)


def margin_bound(margins: ArrayLike, unit_complexity: float, delta: float = 0.05) -> MarginBound:
    """The most true error of the sign of f, with probability 1 − δ, at the best radius of a fixed grid.

    `margins` holds y f(x) / ‖f‖ for each row, with y = ±1, and `unit_complexity` is a ceiling on the
    empirical complexity of the ball of radius 1.
    """
    ordered = np.sort(numbers(margins, "margins"))
    n, right = len(ordered), ordered[np.searchsorted(ordered, 0, side="right") :]
    inside = np.searchsorted(right, 1 / RADII)  # how many of the right rows lie on the ramp
    ramp_losses = (n - len(right) + inside - RADII * np.append(0, np.cumsum(right))[inside]) / n
    complexities = RADII * number(unit_complexity, "unit_complexity")
    best = int(np.argmin(ramp_losses + 2 * complexities))
    spread = math.sqrt(2 * (math.log(len(RADII)) + surprise(delta)) / n)
    loss, complexity = float(ramp_losses[best]), float(complexities[best])
    return MarginBound(min(1.0, loss + 2 * complexity + spread), loss, complexity, float(RADII[best]))
