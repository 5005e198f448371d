"""Bounds for rows whose means differ, against separate computations and by enumeration."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize, stats

from rademacher import compare
from rademacher.bounds.betting import Stakes
from rademacher.bounds.unlike_rows import macro_lower, shortfall_lower


def greatest(function, weights, total, top=None):
    found = optimize.minimize(
        lambda x: -function(x),
        np.full(len(weights), total),
        bounds=[(0, top)] * len(weights),
        constraints={"type": "eq", "fun": lambda x: np.average(x, weights=weights) - total},
        tol=1e-12,
    )
    return -found.fun


@pytest.mark.parametrize("total", [35.6, 49.5, 50, 0.4])
def test_bentkus_matches_the_plain_sum(total):
    def surplus(p):
        excess = np.maximum(np.arange(51) - np.c_[:51], 0) @ stats.binom.pmf(np.arange(51), 50, p)
        return total - 1e-9 - (np.arange(51) + excess / 0.05).min()

    found = shortfall_lower(np.array([total / 50]), np.array([50.0]), 0.05)[0]
    assert found == pytest.approx(optimize.brentq(surplus, 1e-9, 1 - 1e-9), abs=1e-6)


@pytest.mark.parametrize("credit", [0.5, 0.9, 0.995, 1])
def test_averages_of_partial_credit_cover_by_enumeration(credit):
    counts, rates = np.arange(101), np.linspace(0.01, 0.999, 300)[:, None]
    floors = shortfall_lower(credit * counts / 100, np.full(101, 100.0), 0.3)
    assert 0.05 < (stats.binom.pmf(counts, 100, rates) * (floors > credit * rates)).sum(axis=1).max() <= 0.3


@pytest.mark.parametrize(
    ("name", "is_count"), [("accuracy", True), ("score", False), ("mean accuracy", False)]
)
def test_averages_are_counts_only_if_named_so(name, is_count):
    found = compare({"model": ["a"], name: [0.815]}, n=200).proved.value
    assert (found == pytest.approx(stats.beta.ppf(0.05, 163, 38))) == is_count


def test_capped_stakes_match_a_general_optimiser():
    sizes, scores = np.array([40, 9, 8, 3, 1]), np.array([0.7, 0.9, 0.5, 1, 1])
    stakes = [np.minimum(0.9, 0.9 * stake * sizes / 40) for stake in (8, 4, 2, 1)]
    most = [np.exp(greatest(lambda x, own=own: np.log1p(own * (x - 1)).sum(), sizes, 1.0)) for own in stakes]
    expected = optimize.brentq(
        lambda m: np.mean((1 + stakes * (scores / m - 1)).prod(axis=1) / most) - 20, 0.01, 1
    )
    assert Stakes.for_unlike_rows(sizes).lower(scores, 0.05) == pytest.approx(expected, abs=1e-5)


def test_chernoff_for_tasks_matches_a_general_optimiser():
    sizes = np.array([20, 50, 300])
    bound = macro_lower(0.8, sizes, 0.05)

    def exponent(tilt):
        return (
            greatest(lambda x: sizes @ np.log1p(x * np.expm1(tilt / 3 / sizes)), [1] * 3, bound, 1)
            - 0.8 * tilt
        )

    assert 0.049 < np.exp(optimize.minimize_scalar(exponent, bounds=(1, 200)).fun) <= 0.05 + 1e-6


@pytest.mark.parametrize("sizes", [(6, 6), (3, 12)])
def test_macro_averages_cover_by_enumeration(sizes):
    tasks, counts = np.repeat([0, 1], sizes), np.array(list(product(*(range(size + 1) for size in sizes))))
    floors = np.array(
        [
            compare(
                np.r_[: sizes[0], : sizes[1]][:, None] < own[tasks, None],
                by=tasks,
                average="macro",
                confidence=0.7,
                n_draws=2,
            ).proved.value
            for own in counts
        ]
    )
    for rates in product(np.linspace(0, 1, 21), repeat=2):
        assert stats.binom.pmf(counts, sizes, rates).prod(axis=1)[floors > np.mean(rates)].sum() <= 0.3
