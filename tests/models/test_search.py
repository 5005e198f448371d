import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics, model_selection
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from rademacher import InputError, ScoreTable, compare, compare_search, confirm
from rademacher.data.blocks import ArrayBlocks
from rademacher.results.comparison import Comparison

TRAIN, TEST = np.arange(70), np.arange(70, 120)


def trees(**options):
    return GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3, 8]}, **options)


def test_one_pass_gives_the_searchs_own_scores_and_model(data):
    search = trees()
    before = pickle.dumps(search)
    found = compare_search(search, *data)
    assert pickle.dumps(search) == before
    search.fit(*data)
    assert isinstance(found, Comparison)
    assert [scores.mean() for scores in found.row_scores.values()] == pytest.approx(
        search.cv_results_["mean_test_score"]
    )
    assert (found.best_params, found.score) == (search.best_params_, pytest.approx(search.best_score_))
    assert (found.best_estimator.predict_proba(data[0]) == search.predict_proba(data[0])).all()
    assert (found.proved, found.calibrated.status, found.validated_estimator) == (None, "approximate", None)
    assert json.loads(found.to_json())["best_params"] == search.best_params_


def test_folds_widen_the_bounds_and_nothing_else(data):
    found = compare_search(trees(), *data, baseline="max_depth=8")
    scores = ArrayBlocks(np.column_stack(list(found.row_scores.values())))
    plain = compare(ScoreTable(rows=scores, names=(0, 1, 2), dependence="folds"), baseline=2)

    def margins(result):
        last, gain = result.candidates[-1], result.baseline
        ends = [last.calibrated_high - last.score, last.score - last.calibrated_low]
        return np.array([result.score - result.calibrated.value, gain.gain - gain.calibrated.value, *ends])

    assert margins(found) == pytest.approx(1.3 * margins(plain))
    assert (found.score, found.luck) == (plain.score, plain.luck)


@pytest.mark.parametrize(
    ("cv", "features", "factor"),
    [
        (10, 12, 1.3),
        (10, 100, 1.53),
        (10, 1000, 1.53),
        (model_selection.RepeatedKFold(n_splits=10, n_repeats=3, random_state=0), 100, 1.53),
        (model_selection.LeaveOneOut(), 100, 1.9),
    ],
)
def test_more_folds_and_more_features_widen_the_bounds_more(cv, features, factor):
    X, y = np.random.default_rng(0).normal(size=(50, features)), np.arange(50) % 2
    found = compare_search({"bayes": GaussianNB()}, X, y, cv=cv)
    scores = ArrayBlocks(found.row_scores["bayes"][:, None])
    plain = compare(ScoreTable(rows=scores, names=(0,), dependence="folds"))
    assert found.score - found.calibrated.value == pytest.approx(
        factor * (plain.score - plain.calibrated.value)
    )
    assert any(f"{factor} times as wide" in sentence for sentence in found.assumptions)


def test_each_candidate_is_fitted_once_a_split(data):
    sizes = []

    class Counting(DummyClassifier):
        def fit(self, X, y):
            sizes.append(len(y))
            return super().fit(X, y)

    compare_search({"a": Counting(), "b": Counting()}, *data, cv=0.25)
    assert sizes == [90, 90, 120]


def test_a_single_split_proves_a_bound_on_the_model_that_it_scored(data):
    X, y = data
    found = compare_search(trees(cv=[(TRAIN, TEST)]), X, y, baseline={"max_depth": 8})
    models = [DecisionTreeClassifier(max_depth=d, random_state=0).fit(X[TRAIN], y[TRAIN]) for d in (1, 3, 8)]
    direct = compare(np.array([model.predict(X[TEST]) == y[TEST] for model in models]).T, baseline=2)
    assert (found.n, found.proved.status, found.proved.value) == (50, "proved", direct.proved.value)
    assert found.baseline.proved.value == direct.baseline.proved.value
    assert found.validated_estimator.score(X[TEST], y[TEST]) == pytest.approx(found.score)
    assert [model.tree_.n_node_samples[0] for model in (found.validated_estimator, found.best_estimator)] == [
        70,
        120,
    ]
    assert "do not cover best_estimator" in " ".join(found.report().verdict)
    unrefitted = compare_search(trees(refit=False), X, y, cv=0.4)
    assert unrefitted.best_estimator is unrefitted.validated_estimator is not None


def test_a_stratified_split_is_not_called_proved(data):
    found = compare_search(trees(cv=model_selection.StratifiedShuffleSplit(1, test_size=0.3)), *data)
    assert found.proved is None
    assert "stratified" in found.why_no_proof


def test_repeated_rows_count_once(data):
    found = compare_search(trees(cv=model_selection.RepeatedKFold(n_splits=2, n_repeats=2)), *data)
    assert found.n == 120
    assert set(found.row_scores["max_depth=8"]) == {0, 0.5, 1}
    twice, once = (compare_search(trees(), *data, cv=[(TRAIN, rows)]) for rows in (np.r_[TEST, TEST], TEST))
    assert (twice.n, twice.proved.value) == (50, once.proved.value)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_groups_become_the_units(data):
    groups = [f"patient {row // 4}" for row in range(120)]
    folds, single = (compare_search(trees(), *data, groups=groups, cv=cv) for cv in (3, 0.5))
    assert (folds.unit, folds.n_units, folds.proved) == ("group", 30, None)
    assert (single.unit, single.n_units, single.n, single.proved.status) == ("group", 15, 60, "proved")
    with pytest.raises(InputError, match="other rows of its group"):
        compare_search(trees(cv=model_selection.KFold(4, shuffle=True)), *data, groups=groups)


@pytest.mark.parametrize(
    "options",
    [
        {"cv": model_selection.TimeSeriesSplit(2)},
        {"cv": [(np.arange(40), np.arange(40, 80)), (np.arange(80), np.arange(80, 120))]},
        {"cv": 2, "time_series": True},
        {"cv": 2 / 3, "time_series": True},
    ],
)
def test_time_series_are_drawn_by_block(data, options):
    found = compare_search(trees(), *data, **options)
    assert (found.unit, found.proved, found.rows.tolist()) == ("block", None, list(range(40, 120)))


def test_a_random_search_draws_scikit_learns_candidates(data):
    search = RandomizedSearchCV(SVC(), {"C": np.geomspace(0.01, 100, 50)}, n_iter=3, cv=2, random_state=4)
    assert compare_search(search, *data).best_params == search.fit(*data).best_params_
    unseeded = clone(search).set_params(random_state=None)
    assert compare_search(unseeded, *data) == compare_search(unseeded, *data)


def test_frames_sparse_rows_kernels_and_weights_are_split(data):
    X, y = data
    weights = np.random.default_rng(0).uniform(0.1, 5, 120)
    expected = model_selection.cross_val_predict(
        SVC(kernel="linear"), X, y, cv=2, params={"sample_weight": weights}
    )
    for kernel, rows in (
        ("linear", pd.DataFrame(X)),
        ("linear", sparse.coo_array(X)),
        ("precomputed", X @ X.T),
    ):
        options = {"cv": 2, "fit_params": {"sample_weight": weights}}
        found = compare_search({"svm": SVC(kernel=kernel)}, rows, pd.Series(y), **options)
        assert (found.row_scores["svm"] == (expected == y)).all()


def test_a_grid_may_supply_the_last_step(data):
    search = GridSearchCV(Pipeline([("model", "passthrough")]), {"model": [GaussianNB(), DummyClassifier()]})
    found = compare_search(search, *data, cv=2)
    assert (found.winner, found.scoring) == ("model=GaussianNB()", "accuracy")


def test_failed_candidates_are_named_and_left_out(data):
    search = GridSearchCV(SVC(), {"C": [-1, 1]}, cv=2)
    found = compare_search(search, *data)
    assert (list(found.failed), found.winner, found.n_tried) == (["C=-1"], "C=1", 1)
    assert "1 candidate that failed" in " ".join(found.report().verdict)
    with pytest.raises(InputError, match="C=-1 failed on split 1"):
        compare_search(search.set_params(error_score="raise"), *data)
    with pytest.raises(InputError, match="Every candidate failed"):
        compare_search({"a": SVC(C=-1)}, *data)


def test_a_candidate_that_fails_on_the_validation_rows_still_counts(data):
    X = data[0].copy()
    X[-1, 0] = np.nan
    found = compare_search({"svm": SVC(), "dummy": DummyClassifier()}, X, data[1], cv=[(TRAIN, TEST)])
    assert (list(found.failed), found.n_tried) == (["svm"], 2)


CLASS_SCORERS = [
    "accuracy",
    "f1_micro",
    "recall_weighted",
    "neg_log_loss",
    "neg_brier_score",
    "top_k_accuracy",
]


@pytest.mark.parametrize("scoring", CLASS_SCORERS)
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.filterwarnings("ignore:'k'")
def test_classification_scorers_match_scikit_learn(data, scoring, n_classes):
    X, y = data[0], np.arange(120) % n_classes
    model = GaussianNB().fit(X[TRAIN], y[TRAIN])
    expected = metrics.get_scorer(scoring)(model, X[TEST], y[TEST])
    found = confirm(model, X[TEST], y[TEST], scoring=scoring)
    assert found.score == pytest.approx(expected)
    assert (found.proved is None) == (scoring == "neg_log_loss")


@pytest.mark.parametrize(
    "scoring",
    [
        *(name for name in metrics.get_scorer_names() if name.startswith("neg_mean")),
        metrics.make_scorer(metrics.mean_absolute_error, greater_is_better=False),
        metrics.make_scorer(metrics.mean_pinball_loss, greater_is_better=False, alpha=0.9),
        lambda model, X, y: -np.mean(np.abs(model.predict(X) - y) ** 3),
    ],
)
def test_regression_scorers_match_scikit_learn_and_assume_no_range(data, scoring):
    X, y = data[0], 0.1 + data[1] / 10
    model = PoissonRegressor().fit(X[TRAIN], y[TRAIN])
    found = confirm(model, X[TEST], y[TEST], scoring=scoring)
    assert found.score == pytest.approx(metrics.get_scorer(scoring)(model, X[TEST], y[TEST]))
    assert (found.proved, found.score_range) == (None, None)


def test_a_range_comes_from_the_user_never_from_the_scores(data):
    def closeness(model, X, y):
        return np.exp(-np.abs(model.predict(X) - y))

    models = {"line": LinearRegression(), "mean": DummyRegressor()}
    assert compare_search(models, *data, cv=0.5, scoring=closeness).proved is None
    assert compare_search(models, *data, cv=0.5, scoring=closeness, score_range=(0, 1)).proved


def test_a_regression_search_uses_squared_error_and_says_so(data):
    found = compare_search(GridSearchCV(Ridge(), {"alpha": [1, 1e4]}, cv=2), data[0], data[0][:, :2])
    assert (found.scoring, found.winner) == ("neg_mean_squared_error", "alpha=1")
    assert any("R²" in note for note in found.assumptions)


def test_a_models_own_score_method_is_followed(data):
    class Errors(GaussianNB):
        def score(self, X, y):
            return -np.mean(self.predict(X) != y)

    search = GridSearchCV(Errors(), {}, cv=[(TRAIN, TEST)])
    assert compare_search(search, *data).score == pytest.approx(search.fit(*data).best_score_)


def test_of_several_scorers_the_refit_one_decides(data):
    search = trees(scoring={"auc": "roc_auc", "right": "accuracy"}, refit="right", cv=2)
    assert compare_search(search, *data).scoring == "accuracy"
    assert compare_search(search, *data, scoring="auc").scoring == "roc_auc"
    both = trees(scoring=lambda model, X, y: {"none": 0, "right": model.predict(X) == y}, refit="right", cv=2)
    assert compare_search(both, *data).score == compare_search(search, *data).score
    with pytest.raises(InputError, match="several scorers"):
        compare_search(search.set_params(refit=False), *data)


class NeverFitted(DummyClassifier):
    def fit(self, X, y):
        pytest.fail("Bad input must be refused before any fit.")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"search": HalvingGridSearchCV(SVC(), {"C": [1, 2]})}, "rademacher.confirm"),
        ({"search": [SVC()]}, "Pass a GridSearchCV"),
        ({"search": {}}, "empty"),
        ({"search": {"frozen": FrozenEstimator(SVC())}}, "use confirm"),
        ({"search": GridSearchCV(SVC(), {"C": 1})}, "cannot be listed"),
        ({"cv": [(np.arange(80), TEST)]}, "row 70 among both"),
        ({"cv": [(TRAIN, [500])]}, "could not split"),
        ({"cv": iter([])}, "no split"),
        ({"cv": 1.5}, "share between"),
        ({"cv": model_selection.GroupKFold(3)}, "groups"),
        ({"scoring": "acuracy"}, "not the name"),
        ({"scoring": metrics.accuracy_score}, "make_scorer"),
        ({"scoring": "neg_median_absolute_error"}, "single row's error"),
        ({"scoring": "f1", "metric": "f1"}, "not both"),
        ({"scoring": "f1", "y": ["cat", "dog"] * 60}, "positive="),
        ({"scoring": "f1", "positive": 2}, "Name one of them"),
        ({"scoring": "accuracy", "positive": 1}, "has a positive label"),
        ({"scoring": "roc_auc", "y": [0, 1, 2] * 40}, "roc_auc_ovr"),
        ({"scoring": "roc_auc", "y": [1] * 3 + [0] * 117, "cv": model_selection.KFold(3)}, "split 2"),
        ({"scoring": "f1", "cv": model_selection.LeaveOneOut()}, "fewer folds"),
        ({"metric": "rmse", "score_range": (-1, 0)}, "does not apply"),
        ({"sample_weight": [-1] * 120}, "at least 0"),
        ({"sample_weight": [1] * 120, "scoring": lambda model, X, y: 0}, "takes no sample_weight"),
        ({"y": [0, 1]}, "120 rows"),
        ({"X": [], "y": []}, "no rows"),
        ({"y": [0, 1, np.nan] * 40}, "row 2"),
        ({"baseline": "b"}, "no such candidate"),
        ({"confidence": 95}, "confidence"),
        ({"score_range": (1, 0)}, "score_range"),
    ],
)
def test_bad_input_is_refused_before_any_fit(data, change, message):
    with pytest.raises(InputError, match=message):
        compare_search(**{"search": {"a": NeverFitted()}, "X": data[0], "y": data[1]} | change)


def test_the_finalists_of_a_halving_search_are_confirmed_on_fresh_rows(data):
    X, y = data
    search = HalvingGridSearchCV(SVC(), {"C": [0.1, 1, 10]}, cv=2, random_state=0).fit(X[TRAIN], y[TRAIN])
    finalists = {"halving": search, "rule": lambda X: (X[:, 0] > 0) * 1}
    found = confirm(finalists, X[TEST], y[TEST])
    direct = compare(np.c_[search.predict(X[TEST]), X[TEST, 0] > 0] == y[TEST, None])
    assert (found.n_tried, found.proved.status, found.proved.value) == (2, "proved", direct.proved.value)
    assert found.best_estimator is finalists[found.winner]


def test_one_faultless_finalist_gets_the_exact_binomial_bound():
    found = confirm(lambda X: X, np.arange(40) % 2, np.arange(40) % 2)
    assert found.proved.value == pytest.approx(0.05 ** (1 / 40))


def test_prompts_are_confirmed_through_a_scoring_function():
    def grade(prompt, questions, answers):
        return [
            (question + prompt).endswith(answer) for question, answer in zip(questions, answers, strict=True)
        ]

    found = confirm(["!", "?"], ["a", "b"] * 20, ["?"] * 40, scoring=grade, score_range=(0, 1))
    assert found.best_estimator == "?"
    assert 0.85 < found.proved.value < 1


@pytest.mark.parametrize(
    ("finalists", "message"),
    [
        ([], "no finalists"),
        ({"svm": SVC()}, "'svm' failed. NotFittedError"),
        ([lambda X: X[:, 0]], "needs labels"),
        ([lambda X: ["1"] * len(X)], "needs labels"),
        ([SVC(), Ridge()], "mix classifiers and regressors"),
    ],
)
def test_bad_finalists_are_named(data, finalists, message):
    with pytest.raises(InputError, match=message):
        confirm(finalists, *data)


def test_a_frozen_part_cannot_bring_the_validation_rows_into_a_proof(data):
    frozen = FrozenEstimator(DecisionTreeClassifier().fit(*data))  # right on every row
    for search in (
        GridSearchCV(model_selection.FixedThresholdClassifier(frozen), {"threshold": [0.4, 0.6]}),
        GridSearchCV(Pipeline([("model", SVC())]), {"model": [SVC(), frozen]}),
        {"wrapped": Pipeline([("model", frozen)])},
    ):
        with pytest.raises(InputError, match="holds a FrozenEstimator"):
            compare_search(search, *data, cv=0.3)


def test_confirm_reads_the_task_of_a_function_from_y_or_asks_for_a_scorer():
    X = np.arange(40)
    assert confirm(lambda X: X >= 0, X, np.ones(40, bool)).score == 1
    with pytest.raises(InputError, match='scoring="accuracy"'):
        confirm(lambda X: X, X, X)


@pytest.mark.parametrize(
    "as_input", [np.asarray, np.float32, np.ndarray.tolist, lambda X: pd.DataFrame(X).add_prefix("x")]
)
def test_copies_of_rows_leave_no_proof(data, as_input):
    X, y = as_input(data[0].repeat(5, axis=0)), data[1].repeat(5)
    model = KNeighborsClassifier(1)
    searched = compare_search(model, X, y, cv=0.3)
    for found in (searched, confirm(searched.best_estimator, X, y)):
        assert (found.proved, found.calibrated.status) == (None, "approximate")
        assert "120 of the 600 rows are distinct" in " ".join(found.report().verdict)
    assert compare_search(model, X, y, cv=0.3, groups=False).proved > 0.9
    assert compare_search(model, X, y, cv=0.3, groups=np.arange(600) // 5).proved < 0.7


@pytest.mark.parametrize("form", ["list", "array", "sparse"])
@pytest.mark.parametrize(("words", "repeats", "is_proved"), [(8, 4, False), (8, 1, True), (1, 4, True)])
def test_copies_of_texts_leave_no_proof_but_equal_single_words_are_chance(form, words, repeats, is_proved):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{k}" for k in rng.integers(60, size=words)) for _ in range(150)] * repeats
    y, steps = np.tile(rng.integers(2, size=150), repeats), [CountVectorizer(), KNeighborsClassifier(1)]
    X = {"list": texts, "array": np.array(texts), "sparse": CountVectorizer().fit_transform(texts)}[form]
    model = make_pipeline(*steps[form == "sparse" :])
    assert (compare_search(model, X, y, cv=0.3).proved is not None) == is_proved
