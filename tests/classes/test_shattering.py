import json
import math

import numpy as np
import pytest
from scipy.optimize import linprog

from rademacher import InputError, classes, find_shattered, shattering


def plane(rng, n):
    return rng.normal(size=(n, 2))


def bounding_box(X, signs):
    """Fits every labelling that a rectangle can, but is not the best on the others."""
    inside = X[signs > 0]
    return ((inside.min(axis=0, initial=np.inf) <= X) & (inside.max(axis=0, initial=-np.inf) >= X)).all(
        axis=1
    )


def half_plane(X, signs):
    rows = np.column_stack([X, np.ones(len(X))])
    fit = linprog(np.zeros(3), -signs[:, None] * rows, -np.ones(len(X)), bounds=(None, None))
    return rows @ fit.x > 0 if fit.success else np.ones(len(X))


@pytest.mark.parametrize(
    ("kind", "labellings", "dimension"),
    [
        (classes.Thresholds, 101, 1),
        (classes.Stumps, 200, 2),
        (classes.Intervals, 5051, 2),
        (classes.Trees, 323600, 4),
    ],
)
def test_on_a_line(kind, labellings, dimension):
    found = shattering(kind, range(100))
    assert (found.labellings, found.shattered, found.vc_dimension.value) == (labellings, False, dimension)
    assert (found.growth.log, found.growth.exact) == (pytest.approx(math.log(labellings)), True)
    assert [shattering(kind, range(n)).shattered for n in (dimension, dimension + 1)] == [True, False]


@pytest.mark.parametrize(
    ("kind", "d", "dimension"),
    [
        (classes.Stumps(), 2, 3),
        (classes.Stumps(), 3, 4),
        (classes.Thresholds(), 2, 2),
        (classes.Thresholds(), 3, 3),
    ],
)
def test_the_search_reaches_the_known_dimension(kind, d, dimension):
    X = np.random.default_rng(0).normal(size=(200, d))
    found = find_shattered(kind, X, n_tries=1000)
    assert found.size == found.vc_dimension.value == dimension
    assert shattering(kind, X[list(found.rows)]).shattered
    assert kind.growth(dimension + 1, d).log < (dimension + 1) * math.log(2)
    assert "No larger set" in repr(found)


def test_growth_is_stable_for_huge_samples():
    assert classes.Trees().growth(10**12, 10**6).log == pytest.approx(math.log(4e18 * 1e36 / 6))
    assert classes.Stumps().growth(10**12, 10**6).log == pytest.approx(math.log(2e18))


def test_a_search_in_a_users_class_is_a_lower_bound():
    found = find_shattered(classes.Custom(bounding_box, binary=True, name="rectangles"), plane, n_tries=100)
    assert (found.size, found.rows, found.vc_dimension) == (4, None, None)
    assert "rectangles is at least 4" in repr(found)
    assert "only a lower bound" in repr(found)
    assert found.to_frame().shape == (4, 2)


def test_only_an_exact_optimiser_can_rule_a_labelling_out():
    kind = classes.Custom(half_plane, binary=True)
    triangle, square = (
        shattering(kind, [[0, 0], [0, 1], [1, 0]]),
        shattering(kind, [[0, 0], [0, 1], [1, 0], [1, 1]]),
    )
    assert (triangle.labellings, triangle.exact, triangle.shattered) == (8, True, True)
    assert (square.labellings, square.exact, square.shattered) == (14, False, None)


def test_too_many_rows_to_count():
    X = plane(np.random.default_rng(0), 30)
    constants = classes.Custom(lambda X, signs: np.full(len(X), signs.sum() > 0), exact=True, binary=True)
    for kind in (classes.Trees(), constants):
        found = shattering(kind, X)
        assert (found.labellings, found.shattered) == (None, False)
    assert shattering(classes.Custom(lambda X, signs: signs, exact=True, binary=True), X).shattered is None
    fields = json.loads(shattering(classes.AllFunctions, range(20_000)).to_json())
    assert fields["shattered"] is True


def test_a_search_stops_when_the_points_run_out():
    assert find_shattered(classes.AllFunctions, [1, 2, 2, 3]).size == 3
    assert find_shattered(classes.FiniteClassifiers([lambda X: X > 0]), [1, 2]).size == 0


def test_real_valued_classes_are_refused():
    with pytest.raises(InputError, match="about classifiers"):
        shattering(classes.L2Ball, [1, 2])


def test_growth_and_dimension_default_to_one_feature():
    assert classes.Intervals().vc_dimension().value == 2
    assert classes.Stumps().growth(10).log == pytest.approx(np.log(20))


@pytest.mark.parametrize(
    "kind",
    [classes.Thresholds(), classes.Intervals(), classes.Stumps(), classes.Trees(), classes.AllFunctions()],
)
def test_growth_takes_any_kind_of_whole_number(kind):
    assert kind.growth(np.int64(10**12), np.int64(30)) == kind.growth(1e12, 30) == kind.growth(10**12, 30)
    assert kind.growth(0).log == 0
    with pytest.raises(InputError, match="n must be a whole number"):
        kind.growth(-1)


def test_slices_keep_their_categories_on_some_of_the_rows():
    found = shattering(classes.Slices(depth=1), {"colour": ["red", "green", "blue", "grey"]})
    (chart,) = found.report().slow_charts
    assert sum(not scene.missing for scene in chart.scenes) == found.labellings == 5
