"""The bounds behind `compare`, with their arguments checked. The library itself calls the unchecked ones."""

import numpy as np
from numpy.typing import ArrayLike

from rademacher.arrays import Floats
from rademacher.bounds import betting, binomial, clear_winner, gaffke, paired, sign_draws
from rademacher.bounds.argument_checks import MAX_ROWS, failure, number, numbers, rows
from rademacher.data.options import whole_number
from rademacher.errors import InputError


def clopper_pearson_upper(k: ArrayLike, n: int, delta: float = 0.05) -> Floats:
    """An upper bound on a rate seen k times in n trials, with probability 1 − δ. `k` may be a list."""
    return binomial.clopper_pearson_upper(_counts(k, "k", rows(n)), n, failure(delta))


def clopper_pearson_lower(k: ArrayLike, n: int, delta: float = 0.05) -> Floats:
    """A lower bound on a rate seen k times in n trials, with probability 1 − δ. `k` may be a list."""
    return binomial.clopper_pearson_lower(_counts(k, "k", rows(n)), n, failure(delta))


def clear_winner_upper(errors: ArrayLike, n: int, delta: float = 0.05) -> float:
    """The most true error of the best candidate, given every candidate's `errors` on n rows."""
    counts = np.atleast_1d(_counts(errors, "errors", rows(n)))
    return clear_winner.clear_winner_upper(counts, n, number(failure(delta), "delta", 0, 0.5))


def betting_lower(scores: ArrayLike, delta: float = 0.05) -> float:
    """A lower bound on the common mean of independent scores in [0, 1], with probability 1 − δ."""
    return betting.betting_lower(numbers(scores, "scores", 0, 1), failure(delta))


def gaffke_lower(scores: ArrayLike, delta: float = 0.05, *, worst: float = 0.0) -> float:
    """A lower bound on the common mean of independent scores, with probability 1 − δ.

    `worst` is the least score that a row could have had, known before the scores are seen. There need be no
    best score. On 0/1 scores the bound is Clopper-Pearson's.

    >>> round(gaffke_lower([1] * 30 + [-1] * 17 + [0] * 453, worst=-1), 5)
    0.00153
    """
    worst = number(worst, "worst", -np.inf)
    gains = np.minimum(numbers(scores, "scores", worst), 1e308) - worst  # the cap prevents overflow
    lower = gaffke.gaffke_lower(gains, failure(delta))
    if worst == 0:
        return lower
    return max(worst, float(np.nextafter(worst + lower * (1 - 1e-15), -np.inf)))  # round both shifts down


def mcnemar_tail(wins: int, losses: int) -> float:
    """The exact one-sided p-value against "the first is no better", from the rows that only one gets right."""
    return float(
        paired.mcnemar_tail(
            whole_number(wins, "wins", 0, MAX_ROWS), whole_number(losses, "losses", 0, MAX_ROWS)
        )
    )


def sign_draw_margin(complexity: float, n: int, n_draws: int, delta: float = 0.05) -> float:
    """How far any true risk can exceed its mean loss, with probability 1 − δ.

    `complexity` is that of the losses, which lie in [0, 1], averaged over `n_draws` sign draws. It is half
    the complexity of the ±1 predictions behind 0/1 losses.
    """
    return sign_draws.sign_draw_margin(*_drawn(complexity, n, n_draws, delta))


def variance_aware_margin(
    complexity: float, n: int, n_draws: int, delta: float = 0.05, *, largest_mean_loss: float = 1.0
) -> float:
    """The same by Bousquet's inequality, which gains where n is large and every risk is small."""
    largest = number(largest_mean_loss, "largest_mean_loss", 0, 1)
    return sign_draws.variance_aware_margin(*_drawn(complexity, n, n_draws, delta), largest, binary=False)


def _drawn(complexity: float, n: int, n_draws: int, delta: float) -> tuple[float, int, int, float]:
    return (
        number(complexity, "complexity", -0.5, 0.5),
        rows(n),
        whole_number(n_draws, "n_draws"),
        failure(delta),
    )


def _counts(values: ArrayLike, name: str, n: int) -> Floats:
    is_single = np.isscalar(values)
    counts = numbers([values] if is_single else values, name, 0, n)
    if (counts % 1).any():
        raise InputError(f"{name} counts rows, so it must be whole; got {counts[counts % 1 > 0][0]:g}.")
    return counts[0] if is_single else counts
