"""What gradient boosting brings: early stopping, renamed features and Optuna studies."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rademacher import InputError, compare_search, confirm

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(600, 3)), columns=["mean radius", "mean area", "noise"])
Y = (X["mean radius"] + RNG.normal(size=600) > 0).astype(int)
SPLIT, FEW = [(np.arange(300), np.arange(300, 500))], {"n_draws": 20, "n_jobs": 1}


class Stopping(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, eval_set=None, X_val=None):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return (np.asarray(X)[:, 0] > 0).astype(int)


def searched(params, cv=SPLIT, features=X, model=None):
    return compare_search(model or Stopping(), features[:500], Y[:500], cv=cv, fit_params=params, **FEW)


@pytest.mark.parametrize("cv", [SPLIT, 0.3, 3])
@pytest.mark.parametrize("rows", [slice(300, 500), slice(0, 500), slice(460, 600)])
def test_validation_rows_in_an_eval_set_are_refused(cv, rows):
    with pytest.raises(InputError, match=r"'eval_set'. holds validation rows"):
        searched({"eval_set": [(X[rows].to_numpy(), Y[rows])]}, cv)


def test_a_leak_is_found_under_any_name_in_few_kinds_of_row_and_behind_a_pipeline():
    with pytest.raises(InputError, match="X_val"):
        searched({"X_val": np.sign(X[300:500])}, features=np.sign(X))
    model = make_pipeline(StandardScaler(), Stopping())
    with pytest.raises(InputError, match="stopping__eval_set"):
        searched({"stopping__eval_set": [(X[300:500] / 2, Y[300:500])]}, model=model)


@pytest.mark.parametrize("features", [X, np.sign(X), (2 * X).round()])
@pytest.mark.parametrize("rows", [slice(500, 600), slice(0, 100)])
def test_other_rows_keep_the_proof_even_if_some_are_equal_by_chance(features, rows):
    assert searched({"eval_set": [(features[rows], Y[rows])]}, features=features).proved.status == "proved"


def test_lightgbm_gets_its_columns_by_name():
    model = pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1)
    right, moved = model.fit(X[:300], Y[:300]).score(X[300:], Y[300:]), X[300:][X.columns[::-1]]
    for finalist in (model, model.booster_):
        assert confirm(finalist, moved, Y[300:], **FEW).score == pytest.approx(right)
        with pytest.raises(InputError, match="'mean_area', which X lacks"):
            confirm(finalist, moved.rename(columns={"mean area": "size"}), Y[300:], **FEW)


def test_an_xgboost_booster_is_used_at_its_best_iteration():
    xgboost = pytest.importorskip("xgboost")
    model = xgboost.XGBClassifier(n_estimators=60, early_stopping_rounds=30, n_jobs=1)
    model.fit(X[:200], Y[:200], eval_set=[(X[200:300], Y[200:300])], verbose=False)
    booster, fresh, options = model.get_booster(), xgboost.DMatrix(X[300:]), {"metric": "brier", **FEW}
    found, best = confirm(booster, X[300:], Y[300:], **options), model.predict_proba(X[300:])[:, 1]
    assert found.score == pytest.approx(-np.mean((best - Y[300:]) ** 2))
    assert found.best_estimator.predict(fresh) == pytest.approx(best)
    assert booster.predict(fresh) != pytest.approx(best)


def test_a_study_and_its_settings_are_told_what_to_pass():
    study = pytest.importorskip("optuna").create_study()
    study.optimize(lambda trial: trial.suggest_float("C", 0, 1), 2)
    with pytest.raises(InputError, match="confirm takes fitted models") as caught:
        confirm(study, X, Y)
    assert study.best_params in caught.value.finalists.values()
    with pytest.raises(InputError, match="A float cannot predict"):
        confirm(study.best_params, X, Y)
