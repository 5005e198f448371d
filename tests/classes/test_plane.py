"""Half-spaces and rectangles beyond the contract, and the pictures of classes."""

import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.path import Path

from rademacher import InputError, bounds, certify, classes, complexity, find_shattered, plan, shattering
from rademacher.classes import half_spaces
from rademacher.reports.drawing.panels import panels_of
from rademacher.reports.drawing.shapes import Areas

SHAPES = [classes.HalfSpaces(), classes.Rectangles()]
POINTS = np.random.default_rng(0).random((30, 2))


@pytest.mark.parametrize(("kind", "dimension"), [(SHAPES[0], 3), (SHAPES[1], 4)])
def test_the_search_reaches_the_dimension(kind, dimension):
    assert find_shattered(kind, POINTS).size == kind.vc_dimension() == dimension


def test_half_spaces_reach_their_growth_function_unless_points_are_collinear():
    kind, x = SHAPES[0], POINTS[:, 0]
    assert shattering(kind, POINTS).labellings == kind.growth(30) == 30 * 29 + 2
    assert shattering(kind, np.column_stack([x, 2 * x])).labellings == kind.growth(30, 1) == 60
    assert kind.growth(50, 7).log == pytest.approx(bounds.log_halfspace_growth(50, 8))


@pytest.mark.parametrize(
    "X",
    [
        [[0, 0], [1, 1], [2, math.nextafter(2, 3)]],
        [[-1.7e308, 0], [5e-324, 5e-324], [1.7e308, 0]],
        [[0, 0], [2**52, 2**52 - 1], [2**52 + 1, 2**52]],
    ],
)
def test_a_thin_triangle_is_still_shattered(X):
    assert complexity(SHAPES[0], X).value == 1
    assert certify(SHAPES[0], X, [0, 1, 0], groups=False).errors == 0


def test_the_text_of_a_line_is_the_rule():
    y = POINTS @ [1, -2] > 0
    found = certify(SHAPES[0], POINTS, y)
    test, label = found.rule[0].removeprefix("if ").split(": ")
    assert np.array_equal(eval(test, {"x": POINTS.T}), y == (label == "True"))
    assert (found.errors, found.proved.status) == (0, "proved")


@pytest.mark.parametrize("kind", SHAPES)
def test_refusals(kind):
    for X, message in (
        (np.ones((5, 3)), "in the plane only"),
        (np.ones((5001, 2)), "take up to"),
        ({"colour": ["red", "blue"]}, "need numbers"),
    ):
        with pytest.raises(InputError, match=message):
            complexity(kind, X)
    with pytest.raises(InputError, match="give two labels"):
        certify(kind, POINTS, np.arange(30) % 3)


@pytest.mark.parametrize("kind", SHAPES)
def test_the_commands_and_plans(kind, run, tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("width,height,y\n" + "".join(f"{a},{b},{int(a > 0.5)}\n" for a, b in POINTS))
    options = ("--class", kind.name, "--json")
    found = json.loads(run("complexity", path, "--target", "y", *options).stdout)
    assert found["value"] == complexity(kind, POINTS).value
    assert json.loads(run("certify", path, "--target", "y", *options).stdout)["errors"] == 0
    assert 1000 < plan(margin=0.1, function_class=kind, n_features=2).n < 3000


def test_growth_is_its_count():
    growth = classes.Intervals().growth(10)
    assert (repr(growth), growth, growth.log, growth.exact) == ("56", 56, math.log(56), True)
    assert str(classes.Union(classes.Intervals, classes.Stumps).growth(10)) == "at most 76"
    assert str(classes.AllFunctions().growth(5000)) == "2^5000"
    assert bounds.growth_complexity(classes.AllFunctions().growth(5000), 5000) == pytest.approx(1.17741)


def test_a_missing_labelling_is_named():
    assert "No member labels the rows + − +." in repr(shattering(classes.Intervals, [1, 2, 3]))
    many = shattering(SHAPES[1], POINTS)
    assert "the first 20 rows" in repr(many)
    assert certify(SHAPES[1], POINTS[:20], many.missing).errors > 0


@pytest.mark.parametrize("kind", [*SHAPES, classes.Stumps(), classes.Trees()])
def test_the_shading_is_the_best_fit_and_the_bounds_lie_above(kind):
    found = complexity(kind, POINTS[:12])
    draw, curves = found.report().slow_charts
    inside = np.zeros(12, bool)
    for shape in panels_of([draw])[0].shapes:
        if isinstance(shape, Areas):
            inside |= Path(np.column_stack([shape.xs[0], shape.ys[0]])).contains_points(draw.points)
    assert f"gets {(inside == (np.array(draw.scenes[0].signs) > 0)).sum()} of 12" in draw.title
    exact, massart, sauer = (np.array(curve.ys) for curve in curves.curves)
    assert exact[-1] == pytest.approx(found.value)
    assert ((exact <= massart) & (massart <= sauer + 1e-12)).all()


@pytest.mark.parametrize("X", [[7], [[1, 1]] * 3, POINTS[:4], POINTS[:7], np.eye(4)], ids=str)
@pytest.mark.parametrize("kind", [classes.Stumps(), classes.AllFunctions()], ids=str)
def test_pages_show_the_pictures(kind, X):
    for found in (complexity(kind, X), shattering(kind, X)):
        report = pickle.loads(pickle.dumps(found)).report()
        assert found.to_html().count("<figure>") == len([*report.slow_charts, *report.charts])
        assert "nan" not in found.to_html()


def test_every_labelling_is_drawn():
    found = shattering(SHAPES[0], [[0, 0], [1, 0], [1, 1], [0, 1]])
    (chart,) = found.report().slow_charts
    assert [scene.signs for scene in chart.scenes if scene.missing] == [(1, -1, 1, -1), (-1, 1, -1, 1)]
    figure = found.plot()
    assert figure.subfigs[0].get_suptitle() == "The 16 labellings: half-spaces give 14"
    pyplot.close(figure)


@pytest.mark.parametrize("scale", [1, 1e-320, 1e-160, 1e300])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_slopes_sorted_in_floats_are_sorted_as_in_whole_numbers(scale, offset, monkeypatch):
    rng = np.random.default_rng(0)
    for _ in range(40):
        X = (offset + rng.integers(0, 12, (6, 2)) / 10) * scale
        X = np.nextafter(X, X * rng.choice([0, 1, 1, 2], X.shape))
        found = []
        for rounding in (half_spaces._ROUNDING, np.inf):
            with monkeypatch.context() as patch:
                patch.setattr(half_spaces, "_ROUNDING", rounding)
                moves = SHAPES[0].on(SHAPES[0].features(X)).moves
            found.append((moves.rows.tolist(), moves.ends.tolist()))
        assert found[0] == found[1]


@pytest.mark.parametrize("line", [lambda x: 1 - x, lambda x: 3 * x, lambda x: x / 7 + 100])
@pytest.mark.parametrize("x", [np.linspace(0, 1, 12), np.random.default_rng(0).random(12)])
def test_points_on_a_line_but_for_rounding_count_as_they_are(line, x):
    points, labels = np.column_stack([x, line(x)]), x > np.median(x)
    (x0, y0), (x1, y1), *rest = ([Fraction(cell) for cell in row] for row in points.tolist())
    is_line = all((x1 - x0) * (y2 - y0) == (y1 - y0) * (x2 - x0) for x2, y2 in rest)
    assert (shattering(classes.HalfSpaces(), points).labellings == 24) == is_line
    assert certify(classes.HalfSpaces(), points, labels).errors == 0
