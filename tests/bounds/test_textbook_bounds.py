"""Each textbook bound against values worked out apart from the code, and against what it claims."""

import itertools
import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rademacher import InputError, bounds

mp.mp.dps = 50


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (bounds.hoeffding_tail(100, 0.1), math.exp(-2)),
        (bounds.hoeffding_tail(100, 1, width=10), math.exp(-2)),
        (bounds.hoeffding_margin(500, 0.05, n_functions=100), 0.0871832),  # √(ln 2000 / 1000)
        (bounds.hoeffding_sample_size(0.02, n_functions=100), 9502),  # ln 2000 / 0.0008 = 9501.1
        (bounds.mcdiarmid_tail([3, 4], 5), math.exp(-2)),
        (bounds.mcdiarmid_margin([3, 4], math.exp(-2)), 5),
        (bounds.mcdiarmid_margin([3e-200, 4e-200], math.exp(-2)), 5e-200),
        (bounds.mcdiarmid_tail([0], 0), 1),
        (bounds.symmetrisation(0.1), 0.2),
        (bounds.deviation_tail(800, 0.2, bound=2), 2 * math.exp(-4)),
        (bounds.uniform_margin(0.1, 200, 2 / math.e**4, bound=3), 0.2 + 3 * 0.2),
        (bounds.finite_class_complexity(50, 100), 0.2797150),  # √(2 ln 50) / 10
        (bounds.finite_class_complexity(50, 100, absolute=True, bound=2), 0.6069709),
        (bounds.finite_class_complexity(50, 100, as_printed=True), 0.4291932),  # 2 √(ln 100) / 10
        (bounds.correlation_ceiling(3, 200, math.exp(-1)), 0.2),
        (bounds.distributional_margin(0.123, 569), 0.1799346),  # √(ln 40 / 1138) = 0.0569346
        (44 / 569 + bounds.empirical_margin(0.123, 569), 0.3711324),
        (bounds.sign_draw_margin(0.05, 400, 1, math.exp(-1)), 0.2),
        (bounds.vc_margin(99, vc_dimension=1), 0.4415089),  # √(2 ln 100 / 99) + √(ln 40 / 198)
        (bounds.realisable_margin(100, 1 / 16, n_functions=32), 0.2),
        (bounds.agnostic_margin(800, 2 / math.e**4, n_functions=1), 0.2),
        (bounds.l2_ball_complexity(400, 100, radius=3), 0.6),
        (bounds.l1_ball_complexity(10, 100, 25), 0.2797150),
    ],
)
def test_pinned_values(value, expected):
    assert value == pytest.approx(expected, rel=2e-6, abs=0)


@given(st.integers(0, 300), st.integers(0, 320))
def test_sauer_is_the_sum_of_binomials(n, dimension):
    total = sum(math.comb(n, size) for size in range(dimension + 1))
    assert bounds.sauer(n, dimension) == total
    assert bounds.log_sauer(n, dimension) == pytest.approx(math.log(total), abs=1e-11)


def test_the_printed_form_of_sauer_fails_for_thresholds():
    assert bounds.sauer(10, 1) == 11 > 10**1


@pytest.mark.parametrize("dimension", [1, 50, 10**6, 10**11])
def test_sauer_for_a_trillion_points(dimension):
    n, term, total = 10**12, mp.mpf(1), mp.mpf(1)
    for size in range(dimension, max(0, dimension - 200), -1):
        term *= mp.mpf(size) / (n - size + 1)
        total += term
    expected = mp.log(mp.binomial(n, dimension) * total)
    assert bounds.log_sauer(n, dimension) == pytest.approx(float(expected), rel=1e-13)


@pytest.mark.parametrize(("margin", "delta", "dimension"), [(0.1, 0.05, 3), (0.3, 0.5, 0), (1e-4, 1e-30, 20)])
def test_sample_sizes_are_the_least_that_meet_each_theorem(margin, delta, dimension):
    def price(n):
        return mp.log(2 * sum(math.comb(2 * n, size) for size in range(dimension + 1)) / mp.mpf(delta))

    n = bounds.realisable_sample_size(margin, delta, vc_dimension=dimension)
    assert n > 2 / margin * price(n) / mp.log(2)
    assert n - 1 <= 2 / margin * price(n - 1) / mp.log(2)
    n = bounds.agnostic_sample_size(margin, delta, vc_dimension=dimension)
    assert n > 8 / margin**2 * price(n)
    assert n - 1 <= 8 / margin**2 * price(n - 1)


def test_a_class_may_be_larger_than_any_float():
    expected = math.sqrt((5000 + 30) * math.log(10) / 2e12)
    assert bounds.hoeffding_margin(10**12, 1e-30, n_functions=10**5000) == pytest.approx(expected)


def test_massart_is_above_the_exact_complexity():
    signs = np.array(list(itertools.product([-1, 1], repeat=10)))
    functions = np.random.default_rng(0).choice([-1, 1], (10, 20))
    exact = np.abs(signs @ functions).max(axis=1).mean() / 10
    assert 0.7 < exact / bounds.finite_class_complexity(20, 10, absolute=True) < 1


def _tree_labellings(values, rows, splits, n_labels):
    """Every labelling of `rows` by a tree with at most so many splits."""
    found = {frozenset((row, label) for row in rows) for label in range(n_labels)}
    for column in values.T if splits else ():
        for threshold in column[rows]:
            left, right = rows[column[rows] <= threshold], rows[column[rows] > threshold]
            for used in range(splits):
                lefts = _tree_labellings(values, left, used, n_labels)
                rights = _tree_labellings(values, right, splits - 1 - used, n_labels)
                found |= {one | other for one in lefts for other in rights}
    return found


@pytest.mark.parametrize(("n", "splits", "d", "n_labels"), [(30, 1, 3, 2), (20, 1, 2, 3), (20, 2, 2, 2)])
def test_tree_growth_is_above_a_count_of_the_trees(n, splits, d, n_labels):
    values = np.random.default_rng(1).random((n, d))
    count = len(_tree_labellings(values, np.arange(n), splits, n_labels))
    ceiling = sum(math.exp(bounds.log_tree_growth(n, size, d, n_labels)) for size in range(splits + 1))
    assert ceiling / 8 < count <= ceiling


def test_tree_growth_pinned():
    assert bounds.log_tree_growth(100, 3, 7, 4) == pytest.approx(
        math.log(5 * 7**3 * math.comb(103, 3) * 4**3 * 3)
    )


def test_halfspace_growth_counts_the_labellings_of_points_on_a_circle():
    # Lines cut off arcs: 7 × 6 proper ones, none and all.
    assert math.exp(bounds.log_halfspace_growth(7, 3)) == pytest.approx(7 * 6 + 2)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: bounds.hoeffding_margin(0), "n must"),
        (lambda: bounds.hoeffding_margin(10, 1.5), "delta"),
        (lambda: bounds.hoeffding_margin(10, "0.05"), "delta"),
        (lambda: bounds.hoeffding_tail(10, math.nan), "margin"),
        (lambda: bounds.hoeffding_sample_size(0), "margin"),
        (lambda: bounds.mcdiarmid_tail([1, -1], 1), "differences"),
        (lambda: bounds.mcdiarmid_margin(0.1), "differences"),
        (lambda: bounds.finite_class_complexity(0, 10), "n_functions"),
        (lambda: bounds.sauer(10**9, 10**8), "log_sauer"),
        (lambda: bounds.vc_margin(10), "one of vc_dimension"),
        (lambda: bounds.vc_margin(10, vc_dimension=1, n_functions=2), "one of vc_dimension"),
        (lambda: bounds.vc_margin(10, log_growth=3.0), "must be a function"),
        (lambda: bounds.agnostic_sample_size(0.1, log_growth=lambda n: 0.7 * n), "more than"),
        (lambda: bounds.compression_bound(11, 10), "errors"),
        (lambda: bounds.hypergeometric_bound(0.5, 10, vc_dimension=1), "errors"),
        (lambda: bounds.margin_bound([], 0.1), "margins"),
        (lambda: bounds.clopper_pearson_upper(0.3, 10), "whole"),
        (lambda: bounds.clopper_pearson_lower([3, 11], 10), "from 0 to 10"),
        (lambda: bounds.clear_winner_upper([1, 2], 10, 0.9), "delta"),
        (lambda: bounds.betting_lower([0.5, 2]), "from 0 to 1"),
        (lambda: bounds.mcnemar_tail(-1, 2), "wins"),
        (lambda: bounds.mcnemar_power(100, 0.2, 0.1), "gap"),
        (lambda: bounds.variance_aware_margin(0.1, 10, 0), "n_draws"),
    ],
)
def test_bad_arguments_are_named(call, named):
    with pytest.raises(InputError, match=named):
        call()
