import copy
import itertools
import json
import math

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier, SGDClassifier
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC, NuSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

from rademacher import InputError, bounds, certify, classes
from rademacher.models.provers import contests
from rademacher.models.provers.sample import ScoredRows
from rademacher.models.provers.scalers import was_scaled_on_these_rows
from rademacher.models.provers.training_set import training_set
from rademacher.tables.examples import Examples


def blobs(n_labels, n=600):
    centres = 4 * np.eye(4)[:n_labels]
    X, codes = make_blobs(n, centers=centres, cluster_std=1.2, random_state=0)
    return X, np.array(["ant", "bee", "cat", "dog"])[codes]


def sample_of(model, X, y):
    return ScoredRows.of(model, training_set(Examples(X), X, y, (None, None), None, None, 0, sparse=False))


def test_a_tree_pays_for_the_splits_that_change_a_label():
    X, y = load_breast_cancer(return_X_y=True)
    tree = DecisionTreeClassifier(max_depth=2, criterion="entropy", random_state=0).fit(X, y)
    assert tree.get_n_leaves() == 4
    assert tree.tree_.value[[2, 3, 5, 6], 0].argmax(axis=1).tolist() == [1, 0, 0, 0]
    found = certify(tree, X, y)
    size = 2 * 30**2 * math.comb(17 * 569 + 2, 2) * 4  # shapes, features, leaf sizes, labels
    assert found.model is tree
    assert found.proved.value == bounds.hypergeometric_bound(found.errors, 569, 0.05 / 12, n_functions=size)


@pytest.mark.parametrize("n_labels", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=2, class_weight={"ant": 5}),
        ExtraTreeClassifier(max_leaf_nodes=8, random_state=0),
        LogisticRegression(class_weight="balanced"),
        LinearSVC(fit_intercept=False),
        RidgeClassifier(),
        Perceptron(),
        SGDClassifier(random_state=0),
        LinearDiscriminantAnalysis(),
        SVC(kernel="linear"),
    ],
    ids=lambda model: type(model).__name__,
)
def test_counted_models_have_a_useful_bound_above_their_true_error(model, n_labels):
    X, y = blobs(n_labels, 21_000)
    found = certify(model.fit(X[:1000], y[:1000]), X[:1000], y[:1000])
    assert found.training_error == pytest.approx(1 - model.score(X[:1000], y[:1000]))
    assert 1 - model.score(X[1000:], y[1000:]) < found.proved.value < found.training_error + 0.25
    assert json.loads(found.to_json())["proved"]["status"] == "proved"


def test_a_linear_model_pays_only_for_the_features_it_uses():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 200))
    y = X[:, 0] > 0
    model = LogisticRegression().fit(X, y)
    assert not certify(model, X, y).beats_guessing
    model.coef_[0, 1:] = 0
    found = certify(model, X, y)
    lines = 200 * 2 * 17 * 500
    assert found.proved.value == bounds.hypergeometric_bound(
        found.errors, 500, 0.05 / 3 / 201, n_functions=lines
    )


def test_wide_margins_prove_what_counting_cannot_and_the_intercept_counts():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1500)
    X = (2 * y[:, None] - 1 + rng.normal(size=(1500, 400))) / 20
    model = RidgeClassifier(alpha=100).fit(X, y)
    model.intercept_ = np.array([0.3])
    weights = np.append(model.coef_, 0.3)
    margins = (2 * y - 1) * model.decision_function(X) / np.linalg.norm(weights)
    expected = bounds.margin_bound(margins, math.sqrt((X**2).sum() + 1500) / 1500, 0.05 / 3).value
    found = certify(model, X, y)
    assert found.proved.value == pytest.approx(expected)
    assert expected < 0.35
    assert any("no scaler" in premise for premise in found.proved.assumes)
    assert certify(model, sparse.csc_array(X), y).proved.value == pytest.approx(expected)
    scaled = StandardScaler().fit_transform(X)
    assert "over all linear classifiers" in certify(model.fit(scaled, y), scaled, y).proved.method


def test_the_l1_margin_is_used_where_it_is_tighter():
    rng = np.random.default_rng(0)
    X = rng.choice([-1.0, 1.0], (2000, 500))
    model = RidgeClassifier().fit(X, X[:, 0])
    margins = (
        X[:, 0] * model.decision_function(X) / (np.abs(model.coef_).sum() + np.abs(model.intercept_).sum())
    )
    expected = bounds.margin_bound(margins, math.sqrt(2 * math.log(2 * 501) / 2000), 0.05 / 3).value
    assert certify(model, X, X[:, 0]).proved.value == pytest.approx(expected)


def slow_svm_margins(model, X, y):
    """From scikit-learn's own decision values, and a Gram matrix for each pair of labels."""
    model = copy.copy(model).set_params(decision_function_shape="ovo")
    decisions = model.decision_function(X).reshape(len(X), -1)
    settings = {"gamma": model._gamma, "degree": model.degree, "coef0": model.coef0}
    gram = pairwise_kernels(model.support_vectors_, metric=model.kernel, filter_params=True, **settings)
    owners, size = y[model.support_], len(model.classes_)
    margins = np.full(len(X), np.inf)
    for pair, (i, j) in enumerate(itertools.combinations(range(size), 2)):
        firsts, seconds = model.classes_[[i, j]]
        weights = (owners == firsts) * model.dual_coef_[j - 1] + (owners == seconds) * model.dual_coef_[i]
        leads = decisions[:, pair] / math.sqrt(weights @ gram @ weights + model.intercept_[pair] ** 2)
        leads *= -1 if size == 2 else 1
        margins = np.minimum(margins, np.select([y == firsts, y == seconds], [leads, -leads], np.inf))
    return margins


@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize(
    "model",
    [SVC(gamma=0.1), NuSVC(gamma="auto"), SVC(kernel="poly", gamma=0.2, coef0=1), SVC(kernel="linear")],
)
def test_margins_match_scikit_learn(model, n_labels):
    X, y = blobs(n_labels)
    sample = sample_of(model.fit(X, y), X, y)
    linear = model.kernel == "linear"
    margins = (
        contests.linear_margins(model, sample)["l2"] if linear else contests.kernel_margins(model, sample)
    )
    assert margins == pytest.approx(slow_svm_margins(model, X, y), abs=1e-8)


def test_multiclass_margins_are_positive_where_the_model_is_right():
    X, y = blobs(4)
    model = LogisticRegression().fit(X, y)
    margins = contests.linear_margins(model, sample_of(model, X, y))["l2"]
    assert np.array_equal(margins > 0, model.predict(X) == y)


@pytest.mark.parametrize("as_input", [np.asarray, sparse.csr_matrix])
def test_a_kernel_svm_on_enough_rows(as_input):
    X, y = blobs(2, 3000)
    model = SVC(gamma=0.05, C=0.1).fit(X, y)
    expected = bounds.margin_bound(slow_svm_margins(model, X, y), math.sqrt(2 / 3000)).value
    found = certify(model.fit(as_input(X), y), as_input(X), y)
    assert found.proved.value == found.rademacher.value == pytest.approx(expected, rel=1e-3)
    assert found.beats_guessing


def test_a_kernel_svm_on_the_digits_is_no_better_than_guessing():
    X, y = load_digits(return_X_y=True)
    X, y = X[:600] / 16, y[:600]
    assert "no better than guessing" in str(certify(SVC(gamma=0.1).fit(X, y), X, y))


def test_models_and_classes_can_be_offered_together():
    X, y = blobs(2)
    model = LogisticRegression().fit(X, y)
    found = certify([classes.Stumps(), model], X, y, confidence=0.9)
    assert found.candidates[1].proved == certify(model, X, y).proved.value


class Altered(DecisionTreeClassifier):
    pass


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (RandomForestClassifier(2), "can fit almost any labels"),
        (make_pipeline(StandardScaler(), LogisticRegression()), "pipeline fitted on these rows"),
        (GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1]}, cv=2), "best_estimator_"),
        (SVC(), 'gamma="scale"'),
        (SVC(kernel="sigmoid", gamma=1), "positive semi-definite"),
        (SVC(kernel="poly", gamma=0.01, coef0=-1), "positive semi-definite"),
        (KNeighborsClassifier(), "no proof here"),
        (DecisionTreeRegressor(), "no proof here"),
        (Altered(), "no proof here"),
    ],
)
def test_models_without_a_proof_are_refused(model, reason):
    X, y = blobs(2, 40)
    with pytest.raises(InputError, match=reason):
        certify(model.fit(X, y == "ant"), X, y == "ant")


def test_rows_that_do_not_suit_the_model_are_refused():
    X, y = blobs(2, 40)
    tree, scaled = DecisionTreeClassifier().fit(X, y), StandardScaler().fit_transform(X)
    for model, rows, labels, reason in [
        ([DecisionTreeClassifier()], X, y, "not fitted"),
        (DecisionTreeClassifier, X, y, "not its type"),
        (LogisticRegression().fit(X, y), X * 1e200, y, "too large"),
        (tree, X[:, :2], y, "cannot predict"),
        (tree, X, y == "ant", "labels that it was fitted to"),
        (tree, X, y[:5], "one value a row"),
        (DecisionTreeClassifier().fit(X, np.c_[y, y]), X, y, "several outputs"),
        (SVC(gamma=0.1).fit(scaled, y), scaled, y, "a scaler was fitted"),
    ]:
        with pytest.raises(InputError, match=reason):
            certify(model, rows, labels)


def test_a_model_that_lacks_some_labels_pays_for_them_or_is_refused():
    X, y = blobs(3)
    known = y != "cat"
    with pytest.raises(InputError, match="Refit it to all of y"):
        certify(LogisticRegression().fit(X[known], y[known]), X, y)
    found = certify(DecisionTreeClassifier().fit(X, ["ant"] * 600), X, y)
    assert found.proved.value == bounds.hypergeometric_bound(400, 600, 0.05 / 2, n_functions=3)


def test_an_svm_that_differs_from_its_settings_is_refused():
    X, y = blobs(3, 60)
    with pytest.raises(InputError, match="changed after it was fitted"):
        certify(SVC(gamma=1e5).fit(X, y).set_params(gamma=0.5), X, y)
    with pytest.raises(InputError, match="no weight on one"):
        certify(SVC(gamma=0.5).fit(X, y, sample_weight=y != "ant"), X, y)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scaler", [StandardScaler(), StandardScaler(with_mean=False), MinMaxScaler()])
def test_a_scaler_is_noticed_beside_other_columns(scaler, dtype):
    X, y = blobs(2, 200)
    X = np.c_[
        scaler.fit_transform((X + 3).astype(dtype)), np.ones(200, dtype), np.arange(200, dtype=dtype) % 2
    ]
    for rows in (X, sparse.csr_matrix(X)):
        with pytest.raises(InputError, match="a scaler was fitted"):
            certify(SVC(gamma=0.1).fit(rows, y), rows, y)


def test_unscaled_columns_are_not_taken_for_scaled_ones():
    rng = np.random.default_rng(0)
    for X in (
        rng.normal(size=(4000, 1000)),
        rng.random((10**5, 20)),
        np.resize([1.0, -1.0], (100, 3)),
        load_digits().data / 16,
    ):
        assert not was_scaled_on_these_rows(ScoredRows(X, None, wrong=None, n_labels=2))
