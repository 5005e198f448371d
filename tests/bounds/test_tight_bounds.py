"""The exact bounds against mpmath and exact fractions."""

import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rademacher import bounds
from rademacher.bounds.margins import RADII
from rademacher.bounds.search import first_reaching, peak

mp.mp.dps = 50


def log_sum(log_first, ratios):
    """ln of a series from its first term and the ratios of its terms, summed until they vanish."""
    total = last = 1.0
    for chunk in ratios:
        terms = last * np.cumprod(chunk)
        total, last = total + terms.sum(), terms[-1]
        if last < 1e-18:
            break
    return float(log_first + math.log(total))


def falling(k):
    return (np.arange(top, max(top - 200_000, 0), -1.0) for top in range(k, 0, -200_000))


def log_binomial_tail(k, n, p):
    first = mp.log(mp.binomial(n, k)) + k * mp.log(p) + (n - k) * mp.log1p(-p)
    return log_sum(first, (j * (1 - p) / (p * (n - j + 1)) for j in falling(k)))


@pytest.mark.parametrize(
    ("k", "n"),
    [(0, 2000), (44, 5690), (0, 10**12), (3, 10**12), (1000, 10**12), (10**5, 10**6), (10**11, 10**12)],
)
@pytest.mark.parametrize(
    ("delta", "log_choices"), [(0.05, 0), (1e-30, 0), (1e-30, 29), (0.05, 99), (1e-30, 2000)]
)
def test_compression_bound_puts_the_binomial_tail_at_its_level(k, n, delta, log_choices):
    p = bounds.compression_bound(k, n + 2, delta, kept_rows=2, log_choices=log_choices)
    assert log_binomial_tail(k, n, p) == pytest.approx(math.log(delta) - log_choices, rel=1e-4)


@pytest.mark.parametrize(("k", "n"), [(1, 20), (44, 569), (3, 10**12), (10**11, 10**12)])
@pytest.mark.parametrize("delta", [0.05, 1e-30])
def test_clopper_pearson_lower_puts_the_upper_tail_at_delta(k, n, delta):
    p = mp.mpf(float(bounds.clopper_pearson_lower(k, n, delta)))
    first = mp.log(mp.binomial(n, k)) + k * mp.log(p) + (n - k) * mp.log1p(-p)
    ratios = (j / (n - j + 1) * float(p / (1 - p)) for j in falling(n - k))
    assert log_sum(first, ratios) == pytest.approx(math.log(delta), rel=1e-4)


def test_compression_bound_is_one_when_nothing_is_left():
    assert bounds.compression_bound(8, 10, kept_rows=2) == 1
    assert bounds.compression_bound(0, 2, kept_rows=5) == 1
    assert bounds.compression_bound(5, 10, log_choices=1e200) == 1


@given(st.integers(1, 25), st.floats(0, 1), st.integers(1, 10**4))
def test_hypergeometric_bound_matches_exact_fractions(n, share, size):
    errors, population = int(share * n), 17 * n

    def tail(marked):
        ways = sum(math.comb(marked, j) * math.comb(population - marked, n - j) for j in range(errors + 1))
        return Fraction(ways, math.comb(population, n))

    enough = (marked for marked in range(population + 1) if tail(marked) <= Fraction(0.05) / (2 * size))
    expected = min(1, (next(enough, math.inf) - errors) / (16 * n))
    assert bounds.hypergeometric_bound(errors, n, n_functions=size) == pytest.approx(expected)


@pytest.mark.parametrize("k", [0, 1000, 10**11])
def test_hypergeometric_bound_for_a_trillion_rows(k):
    n, population = 10**12, 17 * 10**12
    marked = k + round(bounds.hypergeometric_bound(k, n, 1e-30, n_functions=10**900) * 16 * n)
    first = mp.log(
        mp.binomial(marked, k) * mp.binomial(population - marked, n - k) / mp.binomial(population, n)
    )
    ratios = (j * (population - marked - n + j) / ((marked - j + 1) * (n - j + 1)) for j in falling(k))
    assert 0 <= -930 * math.log(10) - math.log(2) - log_sum(first, ratios) < 0.07


def test_margin_bound_matches_a_loop_over_the_grid():
    margins = np.random.default_rng(0).normal(1, 0.4, 5000)
    totals = [np.clip(1 - radius * margins, 0, 1).mean() + 2 * radius * 0.02 for radius in RADII]
    found = bounds.margin_bound(margins, 0.02)
    assert found.value == pytest.approx(min(totals) + math.sqrt(2 * math.log(128 / 0.05) / 5000))
    assert found.radius == RADII[np.argmin(totals)]


def exact_mcnemar_power(n, gap, disagreement, level):
    counts, wins = np.ogrid[: n + 1, : n + 1]
    rejected = stats.binom.sf(wins - 1, counts, 0.5) <= level
    chances = stats.binom.pmf(counts, n, disagreement) * stats.binom.pmf(
        wins, counts, (1 + gap / disagreement) / 2
    )
    return chances[rejected].sum()


@pytest.mark.parametrize(
    ("n", "gap", "disagreement", "level"), [(400, 0.06, 0.2, 0.05), (100, 0.4, 0.99, 0.001)]
)
def test_mcnemar_power_is_a_close_floor_under_the_exact_power(n, gap, disagreement, level):
    assert (
        0
        <= exact_mcnemar_power(n, gap, disagreement, level)
        - bounds.mcnemar_power(n, gap, disagreement, level)
        < 0.04
    )


@pytest.mark.parametrize(("gap", "disagreement"), [(0.3, 1.0), (0.1, 0.3), (0.05, 0.05)])
def test_mcnemar_power_does_not_dip(gap, disagreement):
    powers = [bounds.mcnemar_power(n, gap, disagreement) for n in range(30, 400)]
    assert powers[-1] > 0.95 > powers[0]
    assert np.diff(powers).min() > -1e-8


def test_checked_bounds_give_the_usual_figures():
    assert bounds.clopper_pearson_upper([0, 10], 10) == pytest.approx([1 - 0.05**0.1, 1])
    assert bounds.clear_winner_upper([0], 10) == pytest.approx(1 - 0.05**0.1)
    assert bounds.betting_lower([1.0] * 10) == pytest.approx(0.05**0.1)
    assert bounds.mcnemar_tail(9, 1) == pytest.approx(11 / 1024)
    small_risks = bounds.variance_aware_margin(0.001, 10**5, 1000, largest_mean_loss=0.02)
    assert 0.002 < small_risks < bounds.sign_draw_margin(0.001, 10**5, 1000)


@given(st.integers(0, 10**6), st.sampled_from([0.1, 1, 7]))
def test_searches_find_the_exact_integer(answer, power):
    assert first_reaching(lambda at: at**power, answer**power, 0, 10**6) == answer
    assert peak(lambda at: -(abs(at - answer) ** power), 0, 10**6) == 0
