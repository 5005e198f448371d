import json

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics, model_selection
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import PoissonRegressor, Ridge, RidgeClassifier
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from rademacher import InputError, compare, compare_search, confirm

TRAIN, TEST = np.arange(70), np.arange(70, 120)
FEW = {"n_draws": 200}
WEIGHTS = np.random.default_rng(0).uniform(0.1, 5, 120)


def bayes(**options):
    return GridSearchCV(GaussianNB(), {"priors": [(0.9, 0.1), (0.5, 0.5)]}, **{"cv": 3} | options)


def agrees(search, X, y, **params):
    found = compare_search(search, X, y, fit_params=params, **FEW)
    search.fit(X, y, **params)
    scores = sorted(search.cv_results_["mean_test_score"], reverse=True)
    assert [each.score for each in found.candidates] == pytest.approx(scores)
    assert found.best_params == search.best_params_
    assert found.calibrated.value < found.score
    return found


def hit_rate(y, predicted):
    return np.sum(y * predicted) / y.sum() if y.any() else 1.0


@pytest.mark.parametrize(
    "scoring", ["roc_auc", "f1", "precision", "balanced_accuracy", "matthews_corrcoef", make_scorer(hit_rate)]
)
def test_folds_give_scikit_learns_scores_and_winner(data, scoring):
    found = agrees(bayes(scoring=scoring), *data)
    assert (found.proved, found.calibrated.status, found.row_scores) == (None, "approximate", {})
    assert "mean of 3 folds' scores" in " ".join(found.report().verdict)
    assert json.loads(found.to_json())["score"] == found.score


@pytest.mark.parametrize("scoring", ["r2", "neg_root_mean_squared_error"])
def test_regression_metrics_keep_scikit_learns_sign(data, scoring):
    search = GridSearchCV(Ridge(), {"alpha": [1e3, 1]}, scoring=scoring, cv=3)
    found = agrees(search, data[0][:, 1:], data[0][:, :2].sum(axis=1))
    assert not found.lower_is_better
    assert found.trivial_score < found.score


def test_repeated_folds_add_no_evidence(data):
    folds = list(model_selection.StratifiedKFold(3).split(*data))
    once, twice = (agrees(bayes(scoring="roc_auc", cv=cv), *data) for cv in (folds, folds * 2))
    assert (twice.n, twice.calibrated.value) == (120, pytest.approx(once.calibrated.value))


@pytest.mark.parametrize("scoring", ["neg_root_mean_squared_error", "neg_root_mean_squared_log_error"])
def test_groups_that_fill_a_fold_show_how_they_differ(scoring):
    groups = np.arange(120) // 12
    model, cv = DummyRegressor(strategy="constant", constant=0), model_selection.LeaveOneGroupOut()
    found = compare_search(
        model, np.zeros((120, 1)), 1.0 + groups, cv=cv, groups=groups, scoring=scoring, **FEW
    )
    assert (found.winner, found.unit, found.n_units) == ("DummyRegressor", "group", 10)
    assert found.calibrated.value < 1.2 * found.score


def test_average_precision_is_not_flattered_by_small_folds():
    X, y = np.random.default_rng(0).normal(size=(400, 2)), (np.arange(400) % 10 == 0) * 1
    search = GridSearchCV(GaussianNB(), {}, scoring="average_precision", cv=20)
    found = compare_search(search, X, y, **FEW)
    assert found.calibrated.value < 0.1
    assert found.score < search.fit(X, y).best_score_ - 0.05
    assert "ranked within their fold" in " ".join(found.report().verdict)


@pytest.mark.parametrize("metric", ["auc", "f1", "specificity", "balanced_accuracy"])
def test_a_single_split_is_proved_as_compare_proves_it(data, metric):
    X, y = data
    found = compare_search(
        bayes(cv=[(TRAIN, np.r_[TEST, TEST])]), X, y, metric=metric, baseline={"priors": (0.5, 0.5)}, **FEW
    )
    models = [GaussianNB(priors=each).fit(X[TRAIN], y[TRAIN]) for each in bayes().param_grid["priors"]]
    cells = [
        each.predict_proba(X[TEST])[:, 1] if metric == "auc" else each.predict(X[TEST]) for each in models
    ]
    direct = compare(np.column_stack(cells), y=y[TEST], metric=metric, baseline=1, **FEW)
    assert (found.n, found.proved.status, found.score) == (50, "proved", direct.score)
    assert (found.proved.value, found.baseline.proved.value) == (
        direct.proved.value,
        direct.baseline.proved.value,
    )
    assert found.validated_estimator.priors == found.best_params["priors"]


@pytest.mark.parametrize(("metric", "is_proved"), [("auc", True), ("recall", True), ("f1", False)])
def test_a_stratified_split_spoils_only_bounds_that_need_the_share_of_positives(data, metric, is_proved):
    cv = model_selection.StratifiedShuffleSplit(1, test_size=0.4)
    assert bool(compare_search(GaussianNB(), *data, cv=cv, metric=metric, **FEW).proved) == is_proved


@pytest.mark.parametrize(
    ("scoring", "n_classes", "is_proved"),
    [
        (make_scorer(metrics.recall_score, pos_label="a", zero_division=0), 2, True),
        (make_scorer(metrics.roc_auc_score, response_method="decision_function"), 2, True),
        (make_scorer(metrics.f1_score, average="micro"), 3, True),
        (make_scorer(metrics.f1_score, average="macro"), 3, False),
        (make_scorer(metrics.top_k_accuracy_score, response_method="decision_function", k=3), 5, True),
        *(
            (
                make_scorer(metrics.hinge_loss, response_method="decision_function", greater_is_better=False),
                k,
                False,
            )
            for k in (2, 3)
        ),
    ],
)
def test_made_scorers_are_recognised(data, scoring, n_classes, is_proved):
    X, y = data[0], np.array(list("abcde"))[np.arange(120) % n_classes]
    model = RidgeClassifier().fit(X[TRAIN], y[TRAIN])
    found = confirm(model, X[TEST], y[TEST], scoring=scoring, **FEW)
    assert (found.score, bool(found.proved)) == (pytest.approx(scoring(model, X[TEST], y[TEST])), is_proved)


@pytest.mark.parametrize("kind", ["f1", "precision", "recall", "jaccard"])
@pytest.mark.filterwarnings("ignore:.*ill-defined")
def test_scores_of_sets_of_labels_are_means(data, kind):
    X, y = data[0], (data[0][:, :3] > 0.3) * 1
    model = KNeighborsClassifier(9).fit(X[TRAIN], y[TRAIN])
    found = confirm(model, X[TEST], y[TEST], scoring=f"{kind}_samples", **FEW)
    assert (
        found.proved
        < found.score
        == pytest.approx(metrics.get_scorer(found.scoring)(model, X[TEST], y[TEST]))
    )


def test_a_function_gets_no_proof_from_its_name_or_from_a_faultless_model():
    def accuracy_score(y, predicted):
        return hit_rate(y, predicted)

    y = (np.arange(100) % 25 == 0) * 1
    found = confirm(lambda X: X, y, y, scoring=make_scorer(accuracy_score), score_range=(0, 1), **FEW)
    assert (found.score, found.proved) == (1, None)
    assert found.calibrated.value < 0.7


def test_a_metric_named_as_a_loss_is_negated(data):
    def worst_quarter_error(y, predicted):
        return np.sort(np.abs(y - predicted))[-len(y) // 4 :].mean()

    finalists = {"far": lambda X: X[:, 0] + 2, "near": lambda X: X[:, 0] + 1}
    for metric in (worst_quarter_error, metrics.root_mean_squared_error, "mae"):
        found = confirm(finalists, data[0], data[0][:, 0], metric=metric, **FEW)
        assert (found.winner, found.score) == ("near", pytest.approx(-1))


@pytest.mark.parametrize(
    ("scoring", "message"),
    [
        (lambda model, X, y: np.sum(model.predict(X) == y), "is a total"),
        (lambda model, X, y, draws=np.random.default_rng(0): draws.random(), "same rows"),  # noqa: B008
    ],
)
def test_a_score_with_no_true_value_is_refused(data, scoring, message):
    with pytest.raises(InputError, match=message):
        compare_search(bayes(scoring=scoring), *data)


def test_own_score_methods_decide_where_all_candidates_share_one(data):
    X, y = data[0][:60], 1.0 + data[1][:60]
    agrees(GridSearchCV(PoissonRegressor(), {"alpha": [100, 0.1]}, cv=2), X, y)
    search = bayes(scoring="roc_auc").fit(data[0][TRAIN], data[1][TRAIN])
    fresh = data[0][TEST], data[1][TEST]
    assert confirm(search, *fresh, **FEW).score == pytest.approx(search.score(*fresh))
    assert confirm([search, search.best_estimator_], *fresh, **FEW).scoring == "accuracy"


@pytest.mark.parametrize("to_fit", [True, False])
def test_routed_weights_go_where_they_are_asked_for(data, to_fit):
    with sklearn.config_context(enable_metadata_routing=True):
        model = GaussianNB().set_fit_request(sample_weight=to_fit)
        scorer = metrics.get_scorer("accuracy").set_score_request(sample_weight=True)
        found = agrees(
            GridSearchCV(model, {}, scoring=scorer, cv=[(TRAIN, TEST)]), *data, sample_weight=WEIGHTS
        )
        assert found.proved is None
        assert "weighted" in " ".join(found.report().verdict)
        with pytest.raises(InputError, match="cannot be routed"):
            compare_search(model, *data, scoring="accuracy", fit_params={"sample_weight": WEIGHTS})


def test_an_estimators_score_may_ask_for_weights_under_another_name(data):
    with sklearn.config_context(enable_metadata_routing=True):
        model = GaussianNB().set_score_request(sample_weight="costs")
        agrees(GridSearchCV(model, {}, cv=2), *data, costs=WEIGHTS)


def test_one_heavy_row_widens_a_weighted_bound():
    y, weights = np.arange(60) % 2, np.ones(60)
    even = confirm(lambda X: X, y, y, sample_weight=weights, **FEW)
    weights[7] = 60
    assert confirm(lambda X: X, y, y, sample_weight=weights, **FEW).calibrated < 0.5 < even.calibrated < 0.96


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_function_may_return_probabilities(data, n_classes):
    X, y = data[0], np.array(["no", "yes", "zero"])[(data[1] + (data[0][:, 1] > 1)) % n_classes]
    model = GaussianNB().fit(X[TRAIN], y[TRAIN])
    functions = [model.predict_proba, *[lambda X: model.predict_proba(X)[:, 1]] * (n_classes == 2)]
    for metric in ("log_loss", "brier", "f1_macro", *["auc", "specificity"] * (n_classes == 2), "accuracy"):
        found = confirm([model, *functions], X[TEST], y[TEST], metric=metric, **FEW)
        assert [each.score for each in found.candidates] == pytest.approx([found.score] * (4 - n_classes + 1))
    assert "likeliest label" in " ".join(found.report().verdict)


@pytest.mark.parametrize("name", ["xgboost", "lightgbm"])
def test_native_boosters_are_finalists(data, name):
    library = pytest.importorskip(name)
    X, y = pd.DataFrame(data[0], columns=list("abcd")), data[1]
    if name == "xgboost":
        booster = library.train(
            {"objective": "binary:logistic", "nthread": 1}, library.DMatrix(X[:70], y[:70]), 3
        )
        chances = booster.predict(library.DMatrix(X[70:]))
    else:
        settings = {"objective": "binary", "num_threads": 1, "verbose": -1}
        booster = library.train(settings, library.Dataset(X[:70], y[:70]), 3)
        chances = booster.predict(X[70:])
    fresh = X[70:][list("dcba")].assign(id=TEST), y[70:]
    assert confirm(booster, *fresh, metric="auc", **FEW).score == pytest.approx(
        metrics.roc_auc_score(y[70:], chances)
    )
    assert confirm(booster, *fresh, **FEW).score == pytest.approx(np.mean((chances > 0.5) == y[70:]))
    with pytest.raises(InputError, match="use confirm"):
        compare_search(booster, X, y)


def test_rows_that_a_made_scorer_cannot_tell_apart_are_scored_once(data):
    sizes = []

    def payoff(y, predicted):
        sizes.append(len(y))
        return np.mean(2.0 * y * predicted - predicted)

    (X, y), model = data, GaussianNB().fit(*data)
    found = confirm(model, X, y, scoring=make_scorer(payoff), **FEW)
    assert found.row_scores["GaussianNB"].tolist() == ((2 * y - 1) * model.predict(X)).tolist()
    assert len(sizes) < 15
