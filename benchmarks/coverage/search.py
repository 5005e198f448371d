"""Coverage of `compare_search` and `confirm`, with linear models whose true scores have closed forms.

Features are standard normal, and y = signal·x₀ + noise with variance 1 in all, or its sign. Without signal all
candidates are equally good, which is where picking gains most and where folds are most alike.
"""

import numpy as np
from scipy import special
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
)

from benchmarks.harness import Tally, print_tallies
from rademacher import compare_search, confirm

FEATURES = 12
GROUP_SIZE = 4


class Correlator(ClassifierMixin, BaseEstimator):
    """Weights some features by their correlation with y."""

    def __init__(self, features=(0,), signs=True):
        self.features, self.signs = features, signs

    def fit(self, X, y):
        self.weights_ = np.zeros(FEATURES)
        self.weights_[list(self.features)] = y @ X[:, self.features] / len(y)
        return self

    def predict(self, X):
        return np.sign(X @ self.weights_) if self.signs else X @ self.weights_

    def true_score(self, signal):
        length = np.linalg.norm(self.weights_)
        if self.signs:
            return 1 - np.arccos(signal * self.weights_[0] / length) / np.pi
        return -(1 - 2 * signal * self.weights_[0] + length**2)


class Neighbour(ClassifierMixin, BaseEstimator):
    """The nearest neighbour along one feature."""

    def __init__(self, feature=0):
        self.feature = feature

    def fit(self, X, y):
        self.values_, self.labels_ = X[:, self.feature], y
        return self

    def predict(self, X):
        return self.labels_[np.abs(X[:, [self.feature]] - self.values_).argmin(axis=1)]


class Selector(ClassifierMixin, BaseEstimator):
    """Keeps the few features that correlate best with y, and weights them by that."""

    def __init__(self, kept=1):
        self.kept = kept

    def fit(self, X, y):
        self.weights_ = y @ X
        self.weights_[np.argsort(np.abs(self.weights_))[: -self.kept]] = 0
        return self

    def predict(self, X):
        return np.sign(X @ self.weights_)


class Ranker(Correlator):
    """Its decision values are on a scale that differs much from fit to fit."""

    def __init__(self, features=(0,), share=0.5):
        self.features, self.share = features, share

    def fit(self, X, y):
        self.classes_, self.scale_ = np.arange(2), np.exp(X[:, -1].sum() % 3)
        return super().fit(X, y - y.mean())

    def decision_function(self, X):
        return self.scale_ * (X @ self.weights_ / np.linalg.norm(self.weights_) + special.ndtri(self.share))

    def predict(self, X):
        return (self.decision_function(X) > 0) * 1

    def true_metric(self, signal, name):
        """By quadrature over the decision value, each point weighted by the chance of each label."""
        slope, cut = signal * self.weights_[0] / np.linalg.norm(self.weights_), special.ndtri(self.share)
        points = special.ndtri((np.arange(2000) + 0.5) / 2000)
        chances = special.ndtr((slope * points + cut) / np.sqrt(1 - slope**2))
        guesses = points if name in ("roc_auc", "average_precision") else (points + cut > 0) * 1
        function = getattr(metrics, f"{name}_score")
        return function(
            np.repeat([0, 1], 2000), np.tile(guesses, 2), sample_weight=np.r_[1 - chances, chances]
        )


def draw(generator, n, signal, structure=None, signs=True):
    normal = generator.normal(size=(n, FEATURES + 1))
    if structure == "groups":
        shared = np.repeat(generator.normal(size=(n // GROUP_SIZE, FEATURES + 1)), GROUP_SIZE, axis=0)
        normal = 0.6 * normal + 0.8 * shared
    if structure == "time":
        for row in range(1, n):
            normal[row] = 0.6 * normal[row - 1] + 0.8 * normal[row]
    X, y = normal[:, :-1], signal * normal[:, 0] + np.sqrt(1 - signal**2) * normal[:, -1]
    return X, np.sign(y) if signs else y


def search_run(generator, n, signal, cv, width, structure=None, signs=True):
    """The result, and the true score of what its bounds are about."""
    X, y = draw(generator, n, signal, structure, signs)
    models = {
        k: Correlator((0, 2 * k + 1, 2 * k + 2) if signal else (2 * k, 2 * k + 1), signs)
        for k in range(width)
    }
    groups = np.arange(n) // GROUP_SIZE if structure == "groups" else None
    scoring = "accuracy" if signs else "neg_mean_squared_error"
    found = compare_search(
        models, X, y, cv=cv, scoring=scoring, groups=groups, refit=False, n_draws=400, n_jobs=1
    )
    if found.validated_estimator is not None:
        return found, found.validated_estimator.true_score(signal)
    winner = models[found.winner]
    return found, np.mean(
        [winner.fit(X[train], y[train]).true_score(signal) for train, _ in cv.split(X, y, groups)]
    )


def own_precision(model, X, y):
    """Average precision, for decision values without ties."""
    hits = y[np.argsort(-model.decision_function(X))]
    return np.sum(hits * np.cumsum(hits) / np.arange(1, len(y) + 1)) / max(1, hits.sum())


def metric_run(generator, name, n, share, signal, cv, width, structure=None, is_own=False):
    """`share` of the rows are positive. With `is_own`, the scorer is not recognised."""
    X, y = draw(generator, n, signal, structure, signs=False)
    y = (y + special.ndtri(share) > 0) * 1
    models = {
        k: Ranker((0, 2 * k + 1, 2 * k + 2) if signal else (2 * k, 2 * k + 1), share) for k in range(width)
    }
    groups = np.arange(n) // GROUP_SIZE if structure == "groups" else None
    found = compare_search(
        models,
        X,
        y,
        cv=cv,
        scoring=own_precision if is_own else name,
        groups=groups,
        refit=False,
        n_draws=400,
        n_jobs=1,
    )
    fits = (models[found.winner].fit(X[train], y[train]) for train, _ in cv.split(X, y, groups))
    return found, np.mean([fit.true_metric(signal, name) for fit in fits])


def error_run(generator, name, n, cv, width, is_weighted=False):
    """Weights that have nothing to do with the rows leave the true score as it is."""
    X, y = draw(generator, n, 0.8, signs=False)
    models = {k: Correlator((0, 2 * k + 1, 2 * k + 2), signs=False) for k in range(width)}
    weights = generator.lognormal(size=n) if is_weighted else None
    found = compare_search(
        models, X, y, cv=cv, scoring=name, sample_weight=weights, refit=False, n_draws=400, n_jobs=1
    )
    errors = -np.array(
        [models[found.winner].fit(X[train], y[train]).true_score(0.8) for train, _ in cv.split(X)]
    )
    return found, np.mean(1 - errors if name == "r2" else -np.sqrt(errors))


def neighbour_run(generator, n, cv):
    """Two rows that are each other's nearest neighbour are right or wrong together."""
    models = {k: Neighbour(k) for k in range(3)}
    return compare_search(models, *draw(generator, n, 0.0), cv=cv, refit=False, n_draws=400, n_jobs=1), 0.5


def selector_run(generator, n, features, cv, width):
    """Folds that share most of their rows all select the features that fit the whole sample by chance."""
    X, y = generator.normal(size=(n, features)), generator.choice([-1.0, 1.0], n)
    models = {kept: Selector(kept) for kept in range(1, width + 1)}
    return compare_search(models, X, y, cv=cv, refit=False, n_draws=400, n_jobs=1), 0.5


def confirm_run(generator, n, signal):
    """Hill climbing on the search rows, whose last three leaders are confirmed on as many fresh ones."""
    X, y = draw(generator, n, signal)
    leaders = [generator.normal(size=FEATURES)] * 3
    for _ in range(8):
        tried = leaders[-1] + generator.normal(size=(25, FEATURES))
        leaders.append(tried[(np.sign(tried @ X.T) == y).sum(axis=1).argmax()])
    finalists = [Correlator() for _ in range(3)]
    for finalist, weights in zip(finalists, leaders[-3:], strict=True):
        finalist.weights_ = weights
    found = confirm(finalists, *draw(generator, n, signal), n_draws=400, n_jobs=1)
    return found, found.best_estimator.true_score(signal)


FIVE, TEN = StratifiedKFold(5), StratifiedKFold(10)
STRATIFIED = StratifiedShuffleSplit(1, test_size=0.5, random_state=0)
REPEATED = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
SETTINGS = [
    ("one split, 50 rows, no signal", 2000, search_run, (100, 0.0, 0.5, 5)),
    ("one split, 100 rows", 500, search_run, (200, 0.8, 0.5, 5)),
    ("one split, 30 groups, no signal", 500, search_run, (240, 0.0, 0.5, 5, "groups")),
    ("5 folds, 200 rows", 500, search_run, (200, 0.8, KFold(5), 5)),
    ("5 folds, 200 rows, no signal", 1000, search_run, (200, 0.0, KFold(5), 5)),
    ("5 folds, 200 rows, no signal, one candidate", 1000, search_run, (200, 0.0, KFold(5), 1)),
    ("5 folds, 60 groups", 500, search_run, (240, 0.8, GroupKFold(5), 5, "groups")),
    ("5 folds, 200 rows, squared error", 500, search_run, (200, 0.8, KFold(5), 5, None, False)),
    ("5 forward folds, 600 rows in time", 500, search_run, (600, 0.8, TimeSeriesSplit(5), 5, "time")),
    ("confirm, 3 finalists of 200, 60 rows", 1000, confirm_run, (60, 0.8)),
    ("10 folds, 200 rows, no signal, nearest neighbours", 1000, neighbour_run, (200, KFold(10))),
    ("5 folds, 50 rows, selecting among 100 features", 1000, selector_run, (50, 100, KFold(5), 10)),
    ("10 folds, 50 rows, selecting among 100 features", 1000, selector_run, (50, 100, KFold(10), 10)),
    ("10 folds, selecting among 100, one candidate", 1000, selector_run, (50, 100, KFold(10), 1)),
    ("leave-one-out, 50 rows, selecting among 100", 500, selector_run, (50, 100, LeaveOneOut(), 10)),
    ("leave-one-out, selecting among 100, one candidate", 1000, selector_run, (50, 100, LeaveOneOut(), 1)),
    ("10 folds, 50 rows, selecting among 12 features", 1000, selector_run, (50, 12, KFold(10), 10)),
    ("AUC, one stratified split, 20 positives", 400, metric_run, ("roc_auc", 200, 0.2, 0.8, STRATIFIED, 5)),
    ("AUC, 5 folds, 40 positives", 400, metric_run, ("roc_auc", 200, 0.2, 0.8, FIVE, 5)),
    ("AUC, 5 folds, no signal, one candidate", 400, metric_run, ("roc_auc", 200, 0.5, 0.0, FIVE, 1)),
    ("AUC, 3 times 5 folds, no signal", 200, metric_run, ("roc_auc", 200, 0.5, 0.0, REPEATED, 5)),
    ("AUC, 5 folds, 60 groups", 200, metric_run, ("roc_auc", 240, 0.5, 0.8, GroupKFold(5), 5, "groups")),
    ("F1, 10 folds, 40 positives", 200, metric_run, ("f1", 200, 0.2, 0.8, TEN, 5)),
    ("average precision, 10 folds, no signal", 200, metric_run, ("average_precision", 200, 0.2, 0.0, TEN, 5)),
    (
        "average precision, 10 folds, one candidate",
        200,
        metric_run,
        ("average_precision", 200, 0.2, 0.5, TEN, 1),
    ),
    ("Jaccard index, 5 folds, one candidate", 200, metric_run, ("jaccard", 200, 0.2, 0.8, FIVE, 1)),
    (
        "the user's own average precision, 10 folds",
        200,
        metric_run,
        ("average_precision", 200, 0.2, 0.0, TEN, 1, None, True),
    ),
    ("RMSE, 10 folds, 100 rows, one candidate", 400, error_run, ("rmse", 100, KFold(10), 1)),
    ("R², 5 folds, 200 rows", 400, error_run, ("r2", 200, KFold(5), 5)),
    ("weighted RMSE, 5 folds, one candidate", 200, error_run, ("rmse", 200, KFold(5), 1, True)),
]


def tallies(effort=1.0):
    for seed, (setting, runs, run, arguments) in enumerate(SETTINGS):
        generator = np.random.default_rng(seed)
        outcomes = [run(generator, *arguments) for _ in range(max(1, round(runs * effort)))]
        for name in ("proved", "calibrated"):
            if first := getattr(outcomes[0][0], name):
                bounds, scores, truths = np.array(
                    [(getattr(found, name).value, found.score, truth) for found, truth in outcomes]
                ).T
                held, width = np.sum(bounds <= truths), np.mean(scores - bounds)
                yield Tally("a search's winner", first.status, setting, held, len(outcomes), width)


if __name__ == "__main__":
    print_tallies(tallies())
