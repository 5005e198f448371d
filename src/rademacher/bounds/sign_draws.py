"""Uniform bounds from a Rademacher complexity estimated with finitely many sign draws.

`complexity` is the mean over the draws of max_j (1/n) Σ σᵢ (ℓᵢⱼ − ½), for losses in [0, 1]. That is half the
complexity of the ±1 predictions behind 0/1 losses. The proofs are in docs/proofs/tables.md.
"""

from math import log, sqrt

from rademacher.bounds.binomial import clopper_pearson_upper

VARIANCE_AWARE_FROM = 2000  # rows


def sign_draw_margin(complexity: float, n: float, n_draws: int, delta: float) -> float:
    """How far any true risk can exceed its mean loss, by McDiarmid's inequality."""
    return 2 * complexity + sqrt(2 * (1 + 1 / n_draws) * log(1 / delta) / n)


def variance_aware_margin(
    complexity: float, n: int, n_draws: int, delta: float, largest_mean_loss: float, *, binary: bool
) -> float:
    """The same by Bousquet's inequality, which gains where n is large and every risk is small."""
    on_sample = max(0.0, complexity + sqrt(log(1 / (0.05 * delta)) / (2 * n * n_draws)))
    slack = log(1 / (0.25 * delta)) / n
    expected = on_sample + slack / 2 + sqrt(slack**2 / 4 + slack * on_sample)
    if binary:
        largest_risk = float(clopper_pearson_upper(round(largest_mean_loss * n), n, 0.1 * delta))
    else:
        reach = log(1 / (0.1 * delta)) / n
        largest_risk = largest_mean_loss + reach + sqrt(reach**2 + 2 * reach * largest_mean_loss)
    variance = min(0.5, largest_risk) * (1 - min(0.5, largest_risk))
    tail = log(1 / (0.6 * delta)) / n
    return 2 * expected + min(sqrt(tail / 2), sqrt(2 * tail * (variance + 4 * expected)) + tail / 3)
