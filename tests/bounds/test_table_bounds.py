"""Each bound against a slow, separate computation of the same formula."""

from itertools import product
from math import log, sqrt

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from rademacher.bounds.betting import Stakes, betting_lower, moment_lower
from rademacher.bounds.binomial import clopper_pearson_lower, clopper_pearson_upper
from rademacher.bounds.clear_winner import clear_winner_upper, widest_level
from rademacher.bounds.levels import between_units_freedom, sandwich_factors, two_point_lower, upper_quantile
from rademacher.bounds.paired import mcnemar_tail, tango_lower
from rademacher.bounds.sign_draws import sign_draw_margin, variance_aware_margin

scores_in_range = st.lists(st.floats(0, 1, allow_subnormal=False), min_size=1, max_size=60).map(np.array)


def test_clopper_pearson_inverts_the_binomial_sum():
    p = mpmath.mpf(float(clopper_pearson_upper(np.float32(104), 500, 0.05 / 134)))
    tail = sum(mpmath.binomial(500, k) * p**k * (1 - p) ** (500 - k) for k in range(105))
    assert float(tail) == pytest.approx(0.05 / 134, rel=1e-9)
    assert clopper_pearson_lower(10, 10, 0.05) == pytest.approx(0.05**0.1)
    assert (clopper_pearson_lower(0, 10, 0.05), clopper_pearson_upper(10, 10, 0.05)) == (0, 1)


def test_betting_on_zeros_and_ones_is_the_chernoff_bound():
    expected = optimize.brentq(
        lambda m: 50 * (0.8 * log(0.8 / m) + 0.2 * log(0.2 / (1 - m))) - log(100), 0.1, 0.8
    )
    assert betting_lower([1] * 40 + [0] * 10, 0.01) == pytest.approx(expected, abs=1e-7)
    assert betting_lower([0.7] * 20, 0.05) == pytest.approx(0.7 * 0.05 ** (1 / 20))


@pytest.mark.parametrize("n", [40, 3000])
def test_betting_matches_a_grid_search(n):
    scores = np.random.default_rng(0).beta(2, 1, n)
    stakes = np.linspace(0, 1, 1001)[:, None]
    expected = optimize.brentq(
        lambda m: np.log1p(stakes * (scores / m - 1)).sum(axis=1).max() - log(200), 0.01, 0.9
    )
    assert betting_lower(scores, 1 / 200) == pytest.approx(expected, abs=2e-6)


def weighted_lower(scores, delta, weights):
    if weights is None:
        return betting_lower(scores, delta)
    return Stakes.for_unlike_rows(weights).lower(np.asarray(scores, float), delta)


def test_weighted_betting_by_hand():
    # Shares 1, 1 and ½ and the one stake 0.9: (0.1 + 0.9/m)²(0.55 + 0.45/m) = 20.
    mean = weighted_lower([1, 1, 1], 0.05, weights=[2, 2, 1])
    assert (0.1 + 0.9 / mean) ** 2 * (0.55 + 0.45 / mean) == pytest.approx(20)


@given(scores_in_range, st.booleans())
def test_moments_never_claim_more_than_the_scores(scores, unequal):
    weights = 1.0 + unequal * (np.arange(len(scores)) % 3)
    shares, mean = weights / weights.max(), np.average(scores, weights=weights)
    moments = np.array([mean]), np.array([shares**2 @ (scores - mean) ** 2]), shares**2 @ (scores - mean)
    floor = moment_lower(
        Stakes(len(scores)) if weights is None else Stakes.for_unlike_rows(weights), *moments, 0.05
    )[0]
    assert 0 <= floor <= weighted_lower(scores, 0.05, weights) + 1e-6 <= mean + 2e-6


@pytest.mark.parametrize("weights", [None, [5, 1, 1, 2, 1, 3, 1, 1]])
def test_betting_covers_by_enumeration(weights):
    outcomes = np.array(list(product([0, 1], repeat=8)))
    floors = np.array([weighted_lower(outcome, 0.2, weights) for outcome in outcomes])
    rng = np.random.default_rng(0)
    for _ in range(200):
        chances = rng.random(8) if weights else np.full(8, rng.random())
        likelihoods = np.where(outcomes, chances, 1 - chances).prod(axis=1)
        assert likelihoods[floors > np.average(chances, weights=weights)].sum() <= 0.2


def slow_clear_winner(errors, n, delta):
    """The iteration as docs/proofs/tables.md states it, on a fine grid, for N large enough that ρ = 0.1."""
    levels, level = np.geomspace(1e-9, delta, 1500), delta / len(errors)

    def upper(count, tail):
        return stats.beta.isf(tail, count + 1, n - count)

    for _ in range(8):
        risk = upper(stats.binom.isf(0.1 * levels, n, upper(min(errors), 0.9 * level)), 0.9 * levels)
        counts = (np.array(errors) <= stats.binom.isf(0.1 * levels, n, risk)[:, None]).sum(axis=1)
        level = np.interp(delta, np.cumsum(np.diff(levels, prepend=0) * counts), levels)
    return upper(min(errors), 0.9 * level)


def test_clear_winner_matches_the_plain_iteration():
    errors = list(range(100, 700, 2))
    slow, fast = slow_clear_winner(errors, 1000, 0.05), clear_winner_upper(errors, 1000, 0.05)
    assert slow - 1e-5 <= fast <= slow + 1e-4 < clopper_pearson_upper(100, 1000, 0.05 / 300)


def test_a_clear_winner_pays_for_few_rivals():
    margin = clear_winner_upper([2000] + [3200] * 999, 20_000, 0.05) - 0.1
    assert margin <= 0.55 * (clopper_pearson_upper(2000, 20_000, 0.05 / 1000) - 0.1)
    unlisted = clear_winner_upper([2000, 3200], 20_000, 0.05, n_unlisted=998) - 0.1
    assert unlisted == pytest.approx(clopper_pearson_upper(2000, 20_000, 0.9 * 0.05 / 999) - 0.1, rel=1e-3)


@pytest.mark.parametrize("delta", [0.5, 0.2, 0.05, 1e-6])
@pytest.mark.parametrize("width", [1, 2, 5, 134, 10**6])
def test_clear_winner_is_at_most_slightly_wider_than_bonferroni(width, delta):
    for n in (1, 10, 500, 20_000):
        counts = np.unique(np.linspace(0, n - 1, 30).astype(int))
        widest = clopper_pearson_upper(counts, n, widest_level(width, delta)) - counts / n
        assert (widest <= 1.015 * (clopper_pearson_upper(counts, n, delta / width) - counts / n)).all()


def test_clear_winner_covers_by_enumeration():
    n, counts = 60, np.arange(61)
    bounds = np.array(
        [
            [clear_winner_upper([min(a, b), max(a, b)], n, 0.2) if a <= b else 0 for b in counts]
            for a in counts[:31]
        ]
    )
    for first, second in product([0.02, 0.1, 0.15], [0.15, 0.3, 0.6, 0.9]):
        chances = np.outer(stats.binom.pmf(counts, n, first), stats.binom.pmf(counts, n, second))
        wins, loses = np.triu(np.ones_like(bounds)) > 0, np.triu(np.ones_like(bounds), 1) > 0
        assert (
            chances[:31][wins & (bounds < first)].sum() + chances.T[:31][loses & (bounds < second)].sum()
            <= 0.2
        )


def test_mcnemar_by_hand():
    assert mcnemar_tail([9, 0], [1, 0]) == pytest.approx([11 / 1024, 1])


@pytest.mark.parametrize(("wins", "losses"), [(30, 12), (6, 0), (0, 0)])
def test_tango_solves_the_score_equation(wins, losses):
    gap = tango_lower(wins, losses, 200, 0.01)

    def deviance(rate):
        chances = [rate + gap, rate, 1 - 2 * rate - gap]
        return -stats.multinomial.logpmf([wins, losses, 200 - wins - losses], 200, chances)

    rate = optimize.minimize_scalar(
        deviance, bounds=(max(0, -gap), (1 - gap) / 2), options={"xatol": 1e-10}
    ).x
    score = (wins - losses - 200 * gap - 0.5) / sqrt(200 * (2 * rate + gap * (1 - gap)))
    assert score == pytest.approx(stats.norm.isf(0.01), abs=1e-4)


def test_sign_draw_margins_by_hand():
    assert sign_draw_margin(0.042, 500, 2000, 0.05) == pytest.approx(0.084 + 0.109494, abs=1e-6)
    # With mpmath: r = 0.01038702, r' = 0.01275080, u = 0.05588171, M = 0.00035066.
    assert variance_aware_margin(0.01, 10_000, 2000, 0.05, 0.05, binary=True) == pytest.approx(
        0.03414899062, rel=1e-9
    )


def test_two_point_bound_is_clopper_pearson_at_any_height():
    assert two_point_lower(0.4, 0.04, 50, 0.05) == pytest.approx(0.5 * stats.beta.ppf(0.05, 40, 11))


def test_quantile_takes_the_conformal_rank():
    assert upper_quantile(np.arange(1.0, 100), 0.05) == 95
    assert upper_quantile(np.arange(10.0), 0.05) == np.inf


def test_degrees_of_freedom_match_the_quadratic_forms():
    shares = np.array([231, 75, 44, 34, 10, 2, 1]) / 397
    centring = np.eye(7) - shares
    sandwich, between = (centring.T @ np.diag(shares**power) @ centring for power in (2, 1))
    factor, freedom = sandwich_factors(7 * shares, 7)
    assert factor * 49 * np.trace(sandwich) == pytest.approx(shares @ shares)
    assert freedom == pytest.approx(np.trace(sandwich) ** 2 / np.trace(sandwich @ sandwich))
    assert between_units_freedom(7 * shares) == pytest.approx(
        np.trace(between) ** 2 / np.trace(between @ between)
    )
