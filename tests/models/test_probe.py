import json
import pickle
import time
import warnings
from dataclasses import fields, replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, PoissonRegressor, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from rademacher import InputError, classes, complexity, probe, probe_curve

QUICK = {"n_draws": 3, "n_jobs": 1}


def best_stump(X, y):
    """The exact minimiser of training error, found the slow way."""
    sides = np.concatenate([X[:, [k]] >= X[:, k] for k in range(X.shape[1])], axis=1)
    sides = np.concatenate([sides, ~sides], axis=1)
    return sides[:, (sides == y[:, None]).sum(axis=0).argmax()].astype(int)


def first_feature(X, y, X_test):
    """The better of two fixed rules."""
    return ((X_test[:, 0] > 0) == (np.mean((X[:, 0] > 0) == y) >= 0.5)).astype(int)


@pytest.mark.parametrize("n_classes", [2, 7])
def test_one_nearest_neighbour_has_capacity_one(data, n_classes):
    found = probe(KNeighborsClassifier(1), data[0], np.arange(120) % n_classes)
    assert (found.complexity, found.standard_error, found.training_error) == (1, 0, 0)
    assert (found.memorises, found.suggested_gap) == (True, 1)
    assert "can memorise anything" in str(found)


def test_one_nearest_neighbour_memorises_numbers_too(data):
    assert probe(KNeighborsRegressor(1), data[0], data[0][:, 1], **QUICK).complexity == pytest.approx(1)


def test_it_is_a_diagnostic_without_a_bound(data):
    found = probe(first_feature, *data)
    assert found.status == json.loads(found.to_json())["status"] == "diagnostic"
    assert not {"proved", "calibrated", "bound", "rademacher"} & {field.name for field in fields(found)}


def test_an_exact_learner_finds_the_complexity_of_its_class_whatever_the_balance(data):
    X, y = data[0][:60, :2], data[1][:60]
    balanced, rare = (probe(best_stump, X, labels, n_draws=400) for labels in (y, (np.arange(60) < 2) * 1))
    exact = complexity(classes.Stumps(), X)
    assert balanced.draws == rare.draws
    assert balanced.suggested_gap == balanced.complexity
    assert balanced.complexity == pytest.approx(exact.value, abs=3 * balanced.standard_error + 0.003)


def test_a_learner_that_ignores_its_labels_has_no_capacity(data):
    found = probe(lambda X, y: np.zeros(len(y), int), data[0], np.arange(120) % 5, n_draws=300)
    assert abs(found.complexity) < 3 * found.standard_error < 0.01


def test_least_squares_has_its_degrees_of_freedom(data):
    def least_squares(X, y):
        design = np.c_[np.ones(len(X)), X]
        return design @ np.linalg.lstsq(design, y)[0]

    y = 1000 + 50 * np.random.default_rng(0).normal(size=120)
    found = probe(least_squares, data[0], y, n_draws=500)
    assert found.complexity == pytest.approx(5 / 120, abs=3 * found.standard_error)
    assert found.suggested_gap == pytest.approx(4 * y.var() * found.complexity)


def test_coin_flips_stay_in_the_domain_of_counts(data):
    assert (
        probe(PoissonRegressor(), data[0], (np.arange(120) % 10 == 0) * 50, cv=None, **QUICK).complexity > 0
    )


def test_errors_on_the_real_labels_match_scikit_learn(data):
    model = RidgeClassifier()
    found = probe(model, *data, cv=KFold(4), **QUICK)
    assert found.training_error == pytest.approx(1 - model.fit(*data).score(*data))
    assert found.cross_validated_error == pytest.approx(1 - cross_val_score(model, *data, cv=KFold(4)).mean())
    assert found.cross_validated_gap == found.cross_validated_error - found.training_error


def test_groups_keep_copies_of_a_row_in_one_fold(data):
    X, y, groups = np.repeat(data[0][:40], 3, axis=0), np.repeat(np.arange(40) % 2, 3), np.arange(120) // 3
    leaky, grouped = (probe(KNeighborsClassifier(1), X, y, groups=g, **QUICK) for g in (None, groups))
    assert leaky.cross_validated_error < 0.1 < 0.3 < grouped.cross_validated_error


@pytest.mark.parametrize(
    "form", [sparse.coo_matrix, sparse.csr_array, pd.DataFrame, pl.DataFrame, np.ndarray.tolist]
)
def test_every_form_of_features_gives_the_same(data, form):
    X, y = data
    model = DecisionTreeClassifier(max_depth=2)
    found = probe(model, form(X), pd.Series(np.array(["no", "yes"])[y], dtype="category"), cv=2, **QUICK)
    assert found == probe(model, X, y, cv=2, **QUICK)


def test_pipelines_get_their_text_and_their_columns(data):
    texts = [f"word{row} common" for row in range(120)]
    assert probe(
        make_pipeline(CountVectorizer(), MultinomialNB(alpha=0.01)), texts, data[1], **QUICK
    ).memorises
    frame = pd.DataFrame({"city": list("abc") * 40}, index=np.arange(120)[::-1])
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["city"])), RidgeClassifier())
    assert 0 < probe(model, frame, data[1], cv=2, **QUICK).complexity < 0.4


def test_a_precomputed_kernel_is_cut_both_ways(data):
    X, y = data
    found, linear = (
        probe(SVC(kernel="precomputed"), X @ X.T, y, **QUICK),
        probe(SVC(kernel="linear"), X, y, **QUICK),
    )
    assert replace(found, model="SVC(kernel='linear')") == linear


def test_a_whole_search_is_seeded_and_left_unchanged(data):
    grid = {"max_depth": [1, 4]}
    search = GridSearchCV(DecisionTreeClassifier(max_features=1), grid, cv=KFold(2, shuffle=True))
    before = pickle.dumps(search)
    first, again, other = (probe(search, *data, cv=None, rng=seed, **QUICK) for seed in (0, 0, 1))
    assert first == again
    assert first.draws != other.draws
    assert pickle.dumps(search) == before


def test_no_model_changes_the_data(data):
    def careless(X, y):
        X[:], y[:] = 0, 0
        return y

    X, y = data[0] * 5, data[1].copy()
    probe(make_pipeline(StandardScaler(copy=False), RidgeClassifier()), X, y, **QUICK)
    probe(careless, X, y, **QUICK)
    assert (data[0] * 5 == X).all()
    assert (y == data[1]).all()


def test_the_forms_of_a_function_agree(data):
    def model(X, y):
        return RidgeClassifier().fit(X, y)

    forms = [model, lambda X, y: model(X, y).predict, lambda X, y, new: model(X, y).predict(new)]
    found = [probe(form, *data, cv=2, **QUICK) for form in forms]
    assert len({(each.draws, each.cross_validated_gap) for each in found}) == 1
    training_only = probe(lambda X, y: model(X, y).predict(X), *data, cv=2, **QUICK)
    assert (training_only.draws, training_only.cross_validated_gap) == (found[0].draws, None)
    assert "X_test" in training_only.notes[0]


def test_each_fit_of_a_function_gets_its_own_seed(data):
    seeds = []
    probe(lambda X, y, seed: seeds.append(seed) or y, *data, cv=None, **QUICK)
    assert len(set(seeds)) == 4


def test_a_tiny_sample_never_shows_a_model_one_class_or_a_gap():
    def strict(X, y, X_test):
        assert sorted(set(y)) in ([0, 1], [0, 1, 2])
        return np.zeros(len(X_test), int)

    assert probe(strict, np.eye(4), [0, 0, 1, 2], n_draws=100).n_draws == 100


def test_drawing_stops_at_the_precision(data):
    rough, fine = (probe(first_feature, *data, precision=precision) for precision in (0.01, 0.003))
    assert rough.stopped == fine.stopped == "precision"
    assert 0.002 < fine.standard_error <= 0.003
    assert fine.draws[: rough.n_draws] == rough.draws
    assert probe(first_feature, *data, precision=1e-6, n_draws=20).stopped == "n_draws"


def test_drawing_stops_at_the_time_budget_and_shows_progress(data, monkeypatch, capsys):
    monkeypatch.setattr("rademacher.machine.progress.QUIET_SECONDS", 0)
    found = probe(lambda X, y: time.sleep(0.02) or y, *data, n_draws=1000, time_budget=0.2)
    assert found.stopped == "time_budget"
    assert 2 <= found.n_draws <= 10
    assert "Refits" in capsys.readouterr().err


def failing_at(call, action):
    calls = []

    def learner(X, y, X_test, depth=0):
        calls.append(1)
        if len(calls) == call:
            action()
        return first_feature(X, y, X_test)

    return learner


def press_ctrl_c():
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "action", [press_ctrl_c, lambda: warnings.warn("Training interrupted by user.", stacklevel=1)]
)
def test_ctrl_c_returns_the_draws_so_far(data, action):
    found = probe(failing_at(12, action), *data)
    assert (found.stopped, found.n_draws) == ("interrupted", 5)
    assert found.draws == probe(first_feature, *data, n_draws=5).draws
    with pytest.raises(KeyboardInterrupt):
        probe(failing_at(2, action), *data)


def test_a_failing_fit_is_reported_with_its_cause(data):
    with pytest.raises(InputError, match=r"draw 3 of the coin flips failed\. ZeroDivisionError") as caught:
        probe(failing_at(9, lambda: 1 / 0), *data)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_warning_of_every_fit_is_issued_once(data):
    with pytest.warns(UserWarning, match="slow") as caught:
        probe(lambda X, y: warnings.warn("slow", stacklevel=1) or y, *data, **QUICK)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"estimator": SVC}, "not its class"),
        ({"estimator": "svm"}, "fit and predict"),
        ({"estimator": lambda X: X}, "cannot be called"),
        ({"estimator": lambda X, y: None}, "returned None"),
        ({"estimator": lambda X, y: np.full(len(y), 0.3)}, "not a class of y"),
        ({"estimator": lambda X, y: np.zeros((len(y), 2))}, "one prediction a row"),
        ({"estimator": lambda X, y: y * np.nan, "task": "regression"}, "must be finite"),
        ({"estimator": LinearRegression(), "y": ["a", "b"] * 60}, "needs numbers"),
        ({"estimator": first_feature, "y": np.arange(120) % 30}, "classes or a quantity"),
        ({"X": None}, "X must be"),
        ({"y": [0, 1]}, "120 rows"),
        ({"y": [1] * 120}, "nothing to learn"),
        ({"y": [0, 1, None] * 40}, "row 2"),
        ({"groups": [1, 2]}, "groups must"),
        ({"cv": 1}, "cv must"),
        ({"n_draws": 1}, "n_draws"),
        ({"precision": 0}, "precision"),
        ({"time_budget": float("nan")}, "time_budget"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_is_named(data, change, message):
    with pytest.raises(InputError, match=message):
        probe(**{"estimator": DummyClassifier(), "X": data[0], "y": data[1]} | change)


def test_a_curve_over_a_parameter_is_a_probe_at_each_value(data):
    curve = probe_curve(DecisionTreeClassifier(), *data, parameter="max_depth", values=[1, None], **QUICK)
    assert curve.points[0] == probe(DecisionTreeClassifier(max_depth=1), *data, **QUICK)
    assert curve.complexity[1] == 1
    assert curve.to_frame()["max_depth"].to_list() == ["1", "None"]
    assert "At max_depth = None it can memorise" in str(curve)
    figure = curve.plot()
    assert len(figure.axes) == 2
    plt.close(figure)


def test_capacity_falls_as_one_over_the_root_of_n(data):
    curve = probe_curve(first_feature, *data, n_draws=300)
    assert curve.values == (30, 60, 120)
    assert curve.complexity == pytest.approx(np.sqrt(2 / np.pi / np.array(curve.values)), rel=0.12)
    assert "<svg" in curve.to_html()


def test_subsamples_keep_a_rare_class(data):
    curve = probe_curve(RidgeClassifier(), data[0], np.arange(120) < 3, sizes=[0.1, 60], cv=None, **QUICK)
    assert curve.values == (12, 60)
    seen = []
    probe_curve(lambda X, y: seen.append(y.sum()) or y, data[0], np.arange(120) < 3, sizes=[4], **QUICK)
    assert seen[0] == 1


def test_an_interrupted_curve_keeps_its_points(data):
    curve = probe_curve(failing_at(10, press_ctrl_c), *data, parameter="depth", values=[1, 2, 3], **QUICK)
    assert (curve.values, curve.interrupted) == ((1,), True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameter": "C"}, "together with values"),
        ({"parameter": "depth", "values": [1]}, "does not take"),
        ({"parameter": "C", "values": []}, "at least one"),
        ({"parameter": "C", "values": [-1]}, "At C=-1"),
        ({"sizes": [500]}, "from 2 to 120"),
    ],
)
def test_a_bad_curve_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        probe_curve(SVC(), *data, **options)
