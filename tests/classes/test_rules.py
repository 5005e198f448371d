"""Best members, the rules that they become, and their price."""

import json
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from rademacher import InputError, classes, complexity
from rademacher.classes import tree_search
from rademacher.data.features import as_features
from rademacher.data.labels import as_labels
from rademacher.machine import cost
from rademacher.reports.as_json import to_plain
from rademacher.signs import GivenSigns


@pytest.fixture(scope="module")
def cancer():
    frame = pl.read_csv(Path(__file__).parents[2] / "examples" / "breast_cancer.csv")
    return frame.drop("diagnosis"), frame["diagnosis"].to_numpy()


def best(kind, X, y):
    return kind.best(as_features(X), as_labels(y, len(y)))


def fewest_errors(X, y, depth):
    if len(y) == 0 or depth == 0:
        return len(y) - np.bincount(y, minlength=1).max()
    sides = (column <= t for column in X.T for t in np.unique(column))
    return min(sum(fewest_errors(X[rows], y[rows], depth - 1) for rows in (side, ~side)) for side in sides)


def test_breast_cancer(cancer):
    X, y = cancer
    stump, tree = best(classes.Stumps(), X, y), best(classes.Trees(depth=2), X, y)
    assert str(stump) == "if worst_radius <= 16.77: benign\nif worst_radius > 16.77: malignant"
    assert ((stump.predict(X) != y).sum(), stump.splits) == (44, 1)
    assert ((tree.predict(X) != y).sum(), tree.splits) == (22, 3)
    assert complexity(classes.Stumps, X, n_draws=50_000).value == pytest.approx(0.123, abs=1e-3)


@pytest.mark.parametrize("n_labels", [2, 3, 5])
@pytest.mark.parametrize("depth", [1, 2])
def test_any_number_of_labels(n_labels, depth):
    generator = np.random.default_rng(n_labels)
    for _ in range(8):
        X, y = generator.integers(0, 7, (30, 3)), generator.integers(0, n_labels, 30)
        assert (best(classes.Trees(depth), X, y).predict(X) != y).sum() == fewest_errors(X, y, depth)


@pytest.mark.parametrize("seconds", [0, 1e-3], ids=["sweep", "branch and bound"])
def test_both_searches_for_the_root_agree_with_brute_force(monkeypatch, seconds):
    monkeypatch.setattr(tree_search.Sweeps, "seconds_per_root", lambda *_: seconds)
    monkeypatch.setattr(tree_search, "_LANES", 32)  # so that 10 labels need two batches of pairs
    generator = np.random.default_rng(0)
    for n_labels in (2, 3, 10):
        X, y = generator.integers(0, 20, (60, 3)), generator.integers(0, n_labels, 60)
        assert (best(classes.Trees(), X, y).predict(X) != y).sum() == fewest_errors(X, y, 2)


def test_the_best_tree_matches_the_maximiser_on_noise(cancer):
    X = cancer[0][:, :6]
    labels = np.random.default_rng(0).choice([-1, 1], (len(X), 5))
    sums = classes.Trees().on(as_features(X)).best_sums(GivenSigns(labels))
    assert [best(classes.Trees(), X, y).predict(X) @ y for y in labels.T] == sums.tolist()


def test_a_tree_uses_no_split_that_gains_nothing():
    x = np.arange(10)
    labels = (x < 0, x > 4, (x > 2) & (x < 7), x // 4, x // 3)
    assert [best(classes.Trees(), x, y).splits for y in labels] == [0, 1, 2, 2, 3]


def test_predict_goes_by_name_and_checks_the_columns(cancer):
    X, y = cancer
    rule = best(classes.Trees(), X, y)
    shuffled = X.select(reversed(X.columns)).with_columns(note=pl.lit("text"))
    assert np.array_equal(rule.predict(shuffled), rule.predict(X.to_numpy()))
    with pytest.raises(InputError, match="no column 'mean_area'"):
        rule.predict(X.drop("mean_area"))
    with pytest.raises(InputError, match="30 features and X has 2"):
        rule.predict(np.zeros((4, 2)))


def test_labels_keep_their_types_and_rules_become_json():
    rule = best(classes.Stumps(), [0.5, 2], [1, "b"])
    assert rule.predict([0, 9]).tolist() == [1, "b"]
    assert json.loads(json.dumps(to_plain(rule)))["root"]["threshold"] == 0.5


def test_memory_falls_back_on_the_commonest_label():
    rule = best(classes.AllFunctions(), [1, 1, 1, 2, 3, 4], list("abbccc"))
    assert rule.predict([1, 2, 7]).tolist() == ["b", "c", "c"]


@pytest.mark.parametrize("kind", [classes.Thresholds(), classes.Intervals()])
def test_two_label_classes_refuse_three(kind):
    with pytest.raises(InputError, match="two labels and y has 3"):
        best(kind, [1, 2, 3], [0, 1, 2])


@pytest.mark.parametrize(
    ("kind", "n_labels", "splits", "rows", "choices"),
    [
        (classes.Thresholds(), 2, 1, 1, 32),
        (classes.Intervals(), 2, None, 2, 197),
        (classes.Stumps(), 2, 1, 1, 62),
        (classes.Stumps(), 3, 0, 0, 183),
        (classes.Trees(), 2, 0, 0, 4 * 2),
        (classes.Trees(), 2, 1, 1, 4 * 2 * 30),
        (classes.Trees(), 3, 2, 2, 4 * 36 * 30**2),
        (classes.Trees(), 3, None, 3, 4 * 36 * 30**3),
        (classes.FiniteClassifiers([np.sign] * 7), 2, 0, 0, 7),
    ],
)
def test_compression_counts_for_ten_rows_and_three_features(kind, n_labels, splits, rows, choices):
    price = kind.compression(10, 3, n_labels, splits)
    assert (price.rows, price.log_choices) == (rows, pytest.approx(math.log(choices)))


def test_a_search_that_is_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(cost, "MAX_SECONDS", 0.1)
    X = np.random.default_rng(0).normal(size=(2000, 100))
    with pytest.raises(InputError, match=r"labels would take about [\d,.]+ hours"):
        best(classes.Trees(), X, np.arange(2000) % 3)
