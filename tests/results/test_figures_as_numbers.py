"""Results go wherever their numbers would."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special

import rademacher
from rademacher import bounds, classes

SCORES = np.random.default_rng(0).random((200, 5)) < 0.7


def test_a_bound_compares_calculates_and_formats_as_its_value():
    result = rademacher.compare(SCORES)
    bound, value = result.proved, result.proved.value
    assert 0.5 < bound < result.calibrated <= np.float64(1)
    assert bound == value
    assert bound != replace(bound, side="upper")
    assert (f"{bound:.2%}", round(bound, 2), 1 - bound, bound * 2) == (
        f"{value:.2%}",
        round(value, 2),
        1 - value,
        2 * value,
    )
    assert max(bound, result.rademacher) is bound
    assert f"{bound}" == str(bound)
    assert replace(bound, value=0.0)


def test_result_types_are_exported():
    assert isinstance(rademacher.compare(SCORES), rademacher.Comparison)
    assert isinstance(rademacher.plan(n=100), rademacher.Plan)
    assert all(getattr(rademacher, name) for name in rademacher.__all__)


def test_a_table_that_was_read_is_an_array_of_its_scores(tmp_path):
    (path := tmp_path / "scores.csv").write_text("id,a,b\nx,0.75,0.5\ny,0.5,0.25\n")
    table = rademacher.read_scores(path)
    assert np.asarray(table).tolist() == [[0.75, 0.5], [0.5, 0.25]]
    assert rademacher.compare(table).winner == "a"


def test_the_textbook_bounds_take_results():
    stumps, X = classes.Stumps(), np.random.default_rng(0).random((50, 2))
    found, growth, dimension = rademacher.complexity(stumps, X), stumps.growth(50, 2), stumps.vc_dimension(2)
    assert bounds.empirical_margin(found, 50) == bounds.empirical_margin(found.value, 50)
    assert bounds.growth_complexity(growth, 50) == bounds.growth_complexity(growth.log, 50)
    assert bounds.finite_class_complexity(growth, 50) == bounds.growth_complexity(growth.log, 50)
    assert bounds.sauer(10, dimension) == bounds.sauer(10, int(dimension.value))
    assert bounds.vc_margin(50, vc_dimension=dimension) == bounds.vc_margin(50, vc_dimension=dimension.value)
    assert bounds.vc_margin(50, log_growth=lambda n: stumps.growth(n, 2)) == bounds.vc_margin(
        50, n_functions=growth
    )


@pytest.mark.parametrize(("k", "n", "delta"), [(3, 5, 1e-150), (270, 300, 1e-300), (40, 1000, 1e-200)])
def test_clopper_pearson_holds_at_extreme_levels(k, n, delta):
    low, counts = bounds.clopper_pearson_lower(k, n, delta), np.arange(k, n + 1)
    ways = special.gammaln(n + 1) - special.gammaln(counts + 1) - special.gammaln(n - counts + 1)
    assert special.logsumexp(ways + special.xlogy(counts, low) + (n - counts) * np.log1p(-low)) <= np.log(
        delta
    )
    assert bounds.clopper_pearson_upper(n - k, n, delta) == pytest.approx(1 - low)
