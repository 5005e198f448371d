import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from scipy import sparse, stats
from sklearn.datasets import load_breast_cancer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from rademacher import InputError, Question, bounds, certify, classes
from rademacher.cli.certify import certify as command
from rademacher.models.splits import make_splits


def clouds(n=200, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 3)) + y[:, None], y


def held_rows(X, y):
    return make_splits(0.4, X, y, np.zeros(len(y), int), None, 0)[0][1]


def upper(k, n, delta):
    return stats.beta.ppf(1 - delta, k + 1, n - k)


def test_the_certificate_is_clopper_pearson_on_rows_that_the_model_never_saw():
    X, y = load_breast_cancer(return_X_y=True)
    learner, test = make_pipeline(StandardScaler(), LogisticRegression()), held_rows(X, y)
    found = certify(learner, X, y)
    assert found.model[0].mean_ == pytest.approx(np.delete(X, test, axis=0).mean(axis=0))
    assert found.errors == (found.model.predict(X[test]) != y[test]).sum()
    assert found.proved.value == pytest.approx(upper(found.errors, 228, 0.05))
    assert (found.proved.side, found.cross_validated.status) == ("upper", "approximate")
    assert found.full_model[0].n_samples_seen_ == found.n == 569
    assert not hasattr(learner[0], "mean_")
    assert json.loads(found.to_json())["beats_guessing"] is True
    assert "<svg" in found.to_html()


def test_unlabelled_rows_prove_the_model_fitted_to_all_rows():
    (X, y), fresh = clouds(), clouds(3000, 1)[0]
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9]}, cv=2)
    found = certify(search, X, y, unlabelled=fresh, cv=None)
    apart = (found.model.predict(fresh) != found.full_model.predict(fresh)).sum()
    assert found.full_proved.value == pytest.approx(upper(found.errors, 80, 0.04) + upper(apart, 3000, 0.01))
    for rows, reason in [(X, "in X too"), (np.tile(fresh, (2, 1)), "distinct"), (fresh[:, :2], "columns")]:
        with pytest.raises(InputError, match=reason):
            certify(search, X, y, unlabelled=rows)
    for options in ({"metric": "auc"}, {"groups": np.arange(200) // 2}, {"time_series": True}):
        with pytest.raises(InputError, match="unlabelled"):
            certify(search, X, y, unlabelled=fresh, **options)


@pytest.mark.parametrize(
    ("metric", "side", "status"),
    [("auc", "lower", "proved"), ("accuracy", "lower", "proved"), ("brier", "upper", "proved"),
     ("mcc", "lower", "calibrated"), ("log_loss", "upper", "approximate")],
)  # fmt: skip
def test_a_metric_keeps_its_own_sign_and_status(metric, side, status):
    X, y = clouds()
    found = certify(LogisticRegression(), sparse.csr_matrix(X), y, metric=metric)
    bound = found.proved or found.calibrated
    assert (bound.side, bound.status, found.metric) == (side, status, metric)
    assert 0 < bound < found.score if side == "lower" else 0 < found.score < bound
    assert status in str(found)


@pytest.mark.parametrize(("metric", "power"), [("mae", 1), ("rmse", 2)])
def test_a_regression_is_proved_under_a_cap(metric, power):
    X = clouds()[0]
    y = 3 * X[:, 0] + np.random.default_rng(1).standard_t(2, 200)
    assert "cap=" in certify(LinearRegression(), X, y, metric=metric).why_no_proof
    found, test = certify(LinearRegression(), X, y, metric=metric, cap=3), held_rows(X, y)
    losses = np.minimum(abs(found.model.predict(X[test]) - y[test]) / 3, 1) ** power
    assert found.proved.value == pytest.approx(
        3 * (1 - bounds.gaffke_lower(1 - losses, 0.05)) ** (1 / power), 1e-3
    )
    assert found.beats_guessing


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_patients_stay_whole_and_are_no_feature(table):
    X, y = clouds(60)[0].repeat(4, axis=0), clouds(60, 1)[1].repeat(4)
    data = table({"patient_id": np.arange(240) // 4, "a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "sick": y})
    found = certify(KNeighborsClassifier(1), data, "sick", exclude=["c", "patient_id"])
    assert (found.n_features, found.population) == (2, "new groups")
    assert found.proved > 0.5
    with pytest.raises(Question, match="'patient_id', which the model would get"):
        certify(KNeighborsClassifier(1), data, "sick")
    for rows in (X, X.tolist()):
        with pytest.raises(Question, match="distinct"):
            certify(KNeighborsClassifier(1), rows, y)
    assert certify(KNeighborsClassifier(1), X, y, groups=False).proved < 0.3


def test_a_function_named_accuracy_is_not_taken_for_a_count_of_errors():
    def accuracy(y, predicted):
        return np.mean(predicted[y == 1] == 1)

    assert certify(LogisticRegression(), *clouds(), metric=accuracy, cv=None).errors is None
    with pytest.raises(InputError, match="unlabelled"):
        certify(LogisticRegression(), *clouds(), metric=accuracy, unlabelled=clouds(seed=1)[0])


def test_dated_rows_hold_out_the_last_and_prove_nothing():
    days = np.random.default_rng(0).permutation(200)
    X = pd.DataFrame({"date": pd.Timestamp(2020, 1, 1) + pd.to_timedelta(days, "D"), "a": clouds()[0][:, 0]})
    with pytest.raises(Question, match="holds dates"):
        certify(DummyClassifier(), X, days >= 120)
    X = X.set_index("date")
    found = certify(DummyClassifier(), X, days >= 120)
    assert (found.proved, found.calibrated.status, found.score) == (None, "approximate", 1)
    assert certify(DummyClassifier(), X, days >= 120, groups=np.arange(200) // 2).proved is None
    assert certify(DummyClassifier(), X, days >= 120, time_series=False).proved < 0.6


def test_rare_labels_and_failures_are_reported():
    X, y = clouds()

    def one_row(labels, *, is_held):
        """The split follows the labels, so each place is tried."""
        rows = np.eye(200, dtype=bool)
        return next(row for row in rows if row[held_rows(X, np.where(row, 2, labels))].any() == is_held)

    rare = one_row(y, is_held=True)
    assert "No training row has the label 2" in str(certify(LogisticRegression(), X, np.where(rare, 2, y)))
    with pytest.raises(InputError, match=r"learner failed.*No training row"):
        certify(LogisticRegression(), X, one_row(0, is_held=True))
    y[one_row(y, is_held=False)] = 2
    with pytest.raises(InputError, match="No held-out row has the label 2"):
        certify(LogisticRegression(), X, y, metric="balanced_accuracy")
    assert "no cross-validated bound" in str(certify(LogisticRegression(), *clouds(40), metric="auc"))
    with pytest.raises(InputError, match="unfitted estimator"):
        certify(classes.Stumps(), X, y, metric="auc")


def test_the_command_takes_a_model_text_gaps_and_unlabelled_rows(tmp_path):
    for name, seed in (("data", 0), ("fresh", 1)):
        X, y = clouds(seed=seed)
        X[0, 0] = np.nan
        kind = np.where(X[:, 2] > 0.5, "high", "low")
        pd.DataFrame({"id": range(200), "a": X[:, 0], "kind": kind, "y": y}).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    given = [
        str(tmp_path / "data.csv"),
        "--target",
        "y",
        "--unlabelled",
        str(tmp_path / "fresh.csv"),
        "--json",
    ]
    found = json.loads(
        CliRunner()
        .invoke(command, [*given, "--model", "logistic", "--set", "C=2"], catch_exceptions=False)
        .stdout
    )
    assert found["n_features"] == 2
    assert found["proved"]["value"] < found["full_proved"]["value"] < 0.55
    assert "needs --model" in CliRunner().invoke(command, given).output


@pytest.mark.parametrize("as_input", [np.asarray, sparse.csr_matrix])
def test_a_tree_with_lowered_thresholds_has_a_tighter_certificate(as_input):
    X, y = load_breast_cancer(return_X_y=True)
    tree = DecisionTreeClassifier(max_depth=2, criterion="entropy", random_state=0).fit(X, y)
    found = certify(tree, as_input(X), y)
    moved = found.tightened.model
    assert (moved.predict(X) == tree.predict(X)).all()
    assert (
        tree.tree_.threshold[0] > moved.tree_.threshold[0] in X[:, tree.tree_.feature[0]].astype(np.float32)
    )
    choices = math.comb(570, 2) * 2 * 30**2 * 4  # rows, which is the root, features, labels
    assert found.tightened.proved.value == pytest.approx(upper(found.errors, 567, 0.05 / 12 / choices), 1e-5)
