"""Every exported class against a plain list of its members."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rademacher import InputError, classes, complexity, shattering
from rademacher.classes import scans
from rademacher.classes.base import Classifiers
from rademacher.data.features import as_features
from rademacher.data.labels import as_labels
from rademacher.signs import GivenSigns


def cuts(X):
    return [column > t for column in X.T for t in (-np.inf, *np.unique(column))]


def signed(masks):
    return np.unique(np.where(masks, 1.0, -1.0), axis=0)


def intervals(X):
    return signed([a & ~b for column in X.T for a, b in itertools.product(cuts(column[:, None]), repeat=2)])


def stumps(X):
    return signed(cuts(X) + [~cut for cut in cuts(X)])


def trees(X):
    children = stumps(X) > 0
    return signed([np.where(root, a, b) for root in cuts(X) for a in children for b in children])


def plane(X):
    return np.column_stack([X, np.zeros(len(X))])[:, :2]


def rectangles(X):
    across, up = (intervals(column[:, None]) > 0 for column in plane(X).T)
    return signed([a & b for a in across for b in up])


def half_spaces(X):
    """Cuts of y − mx, for an m between each two slopes that the points make, in fractions."""
    points = [(Fraction(str(x)), Fraction(str(y))) for x, y in plane(X)]
    slopes = sorted({(q[1] - p[1]) / (q[0] - p[0]) for p in points for q in points if p[0] < q[0]} | {0})
    between = [Fraction(a + b, 2) for a, b in itertools.pairwise([slopes[0] - 1, *slopes, slopes[-1] + 1])]
    return stumps(np.array([[y - m * x for m in between] for x, y in points]))


def single_conditions(X):
    masks = [test(column, t) for column in X.T for t in column for test in (np.less, np.equal, np.greater)]
    return signed([mask for mask in masks if not mask.all()])


def every_function(X):
    points, which = np.unique(X, axis=0, return_inverse=True)
    return np.array(list(itertools.product([-1.0, 1.0], repeat=len(points))))[:, which]


def gram_root(gram):
    values, vectors = np.linalg.eigh(gram)
    return vectors * np.sqrt(np.maximum(values, 0))


def rbf(X):
    return np.exp(-0.3 * ((X[:, None] - X) ** 2).sum(axis=2))


def ball_members(embedding, radius):
    """The member that points along Σ σᵢ xᵢ, for every σ."""
    weights = all_signs(len(embedding)).T @ embedding
    lengths = np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-300)
    return radius * (weights / lengths) @ embedding.T


def with_ones(X):
    return np.column_stack([X, np.ones(len(X))])


def all_signs(n):
    return np.array(list(itertools.product([-1, 1], repeat=n))).T


FUNCTIONS = [lambda X: X[:, 0], lambda X: np.sin(X.sum(axis=1)), lambda X: X[:, -1] > 0]
TESTS = [lambda X: X[:, 0] > 0, lambda X: np.where(X[:, -1] == 1, -1, 1), lambda X: (X.sum(axis=1) < 1) * 1]

CASES = {
    "thresholds": (classes.Thresholds(), lambda X: signed(cuts(X))),
    "intervals": (classes.Intervals(), intervals),
    "stumps": (classes.Stumps(), stumps),
    "trees of depth 1": (classes.Trees(depth=1), stumps),
    "trees of depth 2": (classes.Trees(depth=2), trees),
    "half-spaces": (classes.HalfSpaces(), half_spaces),
    "rectangles": (classes.Rectangles(), rectangles),
    "all functions": (classes.AllFunctions(), every_function),
    "finite": (classes.Finite(FUNCTIONS), lambda X: np.array([f(X) for f in FUNCTIONS])),
    "finite classifiers": (classes.FiniteClassifiers(TESTS), lambda X: signed([f(X) > 0 for f in TESTS])),
    "l1": (classes.L1Ball(2.0), lambda X: 2 * np.vstack([X.T, -X.T])),
    "l2": (classes.L2Ball(0.5, intercept=True), lambda X: ball_members(with_ones(X), 0.5)),
    "rbf": (classes.KernelBall(3, gamma=0.3), lambda X: ball_members(gram_root(rbf(X)), 3)),
    "linear": (classes.KernelBall(kernel="linear"), lambda X: ball_members(X, 1)),
    "poly": (
        classes.KernelBall(kernel="poly", gamma=0.5, degree=2),
        lambda X: ball_members(gram_root((X @ X.T / 2 + 1) ** 2), 1),
    ),
    "own kernel": (
        classes.KernelBall(kernel=lambda A, B: A @ B.T + 1),
        lambda X: ball_members(with_ones(X), 1),
    ),
    "union": (
        classes.Union(classes.Intervals, classes.Stumps()),
        lambda X: signed(np.vstack([intervals(X), stumps(X)]) > 0),
    ),
    "slices": (classes.Slices(depth=1), single_conditions),
    "custom": (
        classes.Custom(lambda X, signs: np.full(len(X), signs.sum() > 0), exact=True, binary=True),
        lambda X: signed([[True] * len(X), [False] * len(X)]),
    ),
}
BINARY = [name for name, (kind, _) in CASES.items() if kind.binary]
CLASSIFIERS = [name for name, (kind, _) in CASES.items() if isinstance(kind, Classifiers)]

GENERATOR = np.random.default_rng(0)
SAMPLES = [
    np.array([[2.0]]),
    np.array([[0.0, 1.0], [-0.0, 1.0], [0.0, 1.0]]),
    np.column_stack([np.ones(6), [3, 1, 2, 2, 1, 0]]),
    GENERATOR.normal(size=(7, 1)),
    GENERATOR.normal(size=(6, 3)),
    *GENERATOR.integers(-1, 3, (3, 7, 2)).astype(float),
    np.array([[0.1, 0.3], [0.3, 0.9], [0.2, 0.6], [0.2, 0.6], [0.7, 2.1], [0.2, 0.1], [0.2, 0.8]]),
]
PLANAR = ["half-spaces", "rectangles"]


def taken(name, X):
    return X[:, :2] if name in PLANAR else X


@pytest.fixture(params=["numpy", "compiled"])
def engine(request, monkeypatch):
    monkeypatch.setattr(scans, "worth_compiling", lambda *_: request.param != "numpy")


def test_every_exported_class_has_a_case():
    assert {type(kind).__name__ for kind, _ in CASES.values()} == set(classes.__all__)


@pytest.mark.parametrize("name", CASES)
def test_the_maximum_is_that_of_the_listed_members(name):
    kind, members = CASES[name]
    for X in (taken(name, X) for X in SAMPLES):
        signs, family = all_signs(len(X)), kind.on(kind.features(X))
        sums = members(X) @ signs
        assert family.exact
        assert family.best_sums(GivenSigns(signs)) == pytest.approx(sums.max(axis=0), abs=1e-6)
        steadied = family.steadied_best_sums(GivenSigns(signs))
        assert steadied.mean() == pytest.approx(sums.max(axis=0).mean(), abs=1e-6)
        absolute = complexity(kind, X, absolute=True)
        assert absolute.exact
        assert absolute.value == pytest.approx(np.abs(sums).max(axis=0).mean() / len(X), abs=1e-6)
        low, high = kind.value_range or (-np.inf, np.inf)
        assert low - 1e-6 <= members(X).min() <= members(X).max() <= high + 1e-6


@pytest.mark.parametrize("name", CASES)
def test_threads_change_nothing_and_the_rows_are_left_alone(name):
    X = taken(name, np.random.default_rng(1).normal(size=(150, 3)).round(1))
    X.flags.writeable = False
    one, three = (complexity(CASES[name][0], X, n_draws=200, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert one == three
    assert (one.exact, one.exact_maximum, one.n_draws, one.seed) == (False, True, 200, 0)


@pytest.mark.parametrize("name", BINARY)
def test_labellings_are_counted_and_the_growth_function_bounds_them(name):
    kind, members = CASES[name]
    for X in (taken(name, X) for X in SAMPLES):
        found, count = shattering(kind, X), len(members(X))
        assert (found.labellings, found.exact, found.shattered) == (count, True, count == 2 ** len(X))
        assert found.shattered or not (members(X) == found.missing).all(axis=1).any()
        assert found.shattered == (found.missing is None)
        if found.growth:
            assert math.log(count) <= found.growth.log + 1e-12
            assert not found.shattered or len(X) <= found.vc_dimension.value


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_best_rule_is_a_member_with_the_fewest_errors(name):
    kind, members = CASES[name]
    for X in (taken(name, X) for X in SAMPLES[1:]):
        listed = members(X)
        for y in all_signs(len(X)).T[1:-1:5]:
            rule = kind.best(as_features(X), as_labels(y, len(X)))
            predicted = rule.predict(X)
            assert (listed == predicted).all(axis=1).any()
            assert (predicted != y).sum() == (listed != y).sum(axis=1).min()
            price = kind.compression(len(X), X.shape[1], 2, rule.splits)
            assert price is None or price.rows == rule.splits


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_one_label_gives_a_constant_rule(name):
    kind, features, labels = CASES[name][0], as_features([1, 2]), as_labels(["a", "a"], 2)
    if name == "finite classifiers":
        with pytest.raises(InputError, match="exactly two labels"):
            kind.best(features, labels)
    else:
        assert kind.best(features, labels).predict([-5, 1, 9]).tolist() == ["a"] * 3


@pytest.mark.parametrize("name", ["thresholds", "intervals", "stumps"])
def test_scans_of_long_runs_and_long_ties(name, engine):
    generator = np.random.default_rng(2)
    X = np.column_stack([generator.integers(0, 40, 700), np.arange(700) // 300, np.zeros(700)])
    signs = np.column_stack(
        [generator.choice([-1, 1], (700, 70)), np.ones(700), -np.ones(700), X[:, 1] - 0.5]
    )
    kind, members = CASES[name]
    found = kind.on(as_features(X)).best_sums(GivenSigns(signs))
    assert np.array_equal(found, (members(X) @ np.sign(signs)).max(axis=0))


@pytest.mark.parametrize("name", ["thresholds", "intervals", "stumps", "trees of depth 2"])
@pytest.mark.parametrize("n", [2**15 - 1, 2**15 + 1])
def test_sums_round_the_limit_of_sixteen_bits(name, n, engine):
    x = np.arange(n)
    signs = GivenSigns(np.column_stack([x >= 0, x < 0, x > 100]))
    assert CASES[name][0].on(as_features(x)).best_sums(signs).tolist() == [n] * 3


@given(arrays(float, st.tuples(st.integers(1, 7), st.integers(1, 2)), elements=st.integers(0, 4)))
def test_trees_on_any_pattern_of_ties(X):
    signs = all_signs(len(X))
    found = classes.Trees().on(as_features(X)).best_sums(GivenSigns(signs))
    assert np.array_equal(found, (trees(X) @ signs).max(axis=0))


@pytest.mark.parametrize("name", PLANAR)
@given(arrays(float, st.tuples(st.integers(1, 8), st.just(2)), elements=st.integers(-2, 2)))
def test_shapes_on_collinear_and_repeated_points(name, X):
    (kind, members), X, signs = CASES[name], X / 10, all_signs(len(X))
    listed = members(X)
    assert np.array_equal(kind.on(as_features(X)).best_sums(GivenSigns(signs)), (listed @ signs).max(axis=0))
    assert kind.labellings(as_features(X)) == len(listed)
    for y in signs.T[1:-1:17]:
        assert kind.best(as_features(X), as_labels(y, len(X))).predict(X) @ y == (listed @ y).max()


@pytest.mark.parametrize("name", PLANAR)
def test_shapes_on_more_points(name, engine, monkeypatch):
    monkeypatch.setattr("rademacher.classes.rectangles._MOST_CELLS", 2000)
    generator, (kind, members) = np.random.default_rng(3), CASES[name]
    X, signs = generator.integers(0, 12, (40, 2)).astype(float), generator.choice([-1, 1], (40, 70))
    found = kind.on(as_features(X)).best_sums(GivenSigns(signs))
    assert np.array_equal(found, (members(X) @ signs).max(axis=0))


def test_trees_on_many_rows_take_a_few_draws_at_a_time(monkeypatch):
    monkeypatch.setattr("rademacher.classes.trees._MOST_CELLS", 70)
    X, signs = SAMPLES[-2], all_signs(7)
    found = classes.Trees().on(as_features(X)).best_sums(GivenSigns(signs))
    assert np.array_equal(found, (trees(X) @ signs).max(axis=0))
