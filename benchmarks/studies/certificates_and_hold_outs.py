"""Each certificate beside what a 30% hold-out proves for the same learner on the same rows.

Run `python -m benchmarks.studies.certificates_and_hold_outs`. The hold-out's bound is Clopper-Pearson at 95%,
for a model fitted to the other 70%, and is the mean over 20 random splits.
"""

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from rademacher import bounds, certify, classes


def certified(learner, X, y):
    return certify(clone(learner).fit(X, y) if hasattr(learner, "fit") else learner, X, y)


def hold_out_bounds(learner, X, y):
    for train, test in ShuffleSplit(20, test_size=0.3, random_state=0).split(X):
        errors = np.count_nonzero(certified(learner, X[train], y[train]).model.predict(X[test]) != y[test])
        yield bounds.clopper_pearson_upper(errors, len(test))


def one_cut(n, noise):
    rng = np.random.default_rng(0)
    X = rng.random((n, 1))
    return X, (X[:, 0] > 0.5) ^ (rng.random(n) < noise)


def two_clouds(n):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 5)) + 1.5 * y[:, None], y


def cases():
    cancer, (pixels, digits) = load_breast_cancer(return_X_y=True), load_digits(return_X_y=True)
    yield "Breast cancer", "`Stumps()`", classes.Stumps(), cancer
    yield "Breast cancer", "`Trees(depth=2)`", classes.Trees(depth=2), cancer
    yield "Breast cancer", "fitted tree, depth 3", DecisionTreeClassifier(max_depth=3, random_state=0), cancer
    yield "Breast cancer", "logistic regression", LogisticRegression(solver="newton-cholesky"), cancer
    yield "Iris", "`Trees(depth=2)`", classes.Trees(depth=2), load_iris(return_X_y=True)
    yield "Digits, odd or even", "RBF SVM", SVC(gamma=0.1), (pixels / 16, digits % 2)
    yield "Simulated, one cut, no noise", "`Thresholds()`", classes.Thresholds(), one_cut(100, 0)
    yield "Simulated, one cut, 10% noise", "`Thresholds()`", classes.Thresholds(), one_cut(100, 0.1)
    yield "Simulated, two clouds", "logistic regression", LogisticRegression(), two_clouds(20_000)
    yield "Simulated, two clouds", "RBF SVM", SVC(gamma=0.05), two_clouds(10_000)


if __name__ == "__main__":
    print("| Data | Rows | Model | Training error | Certificate | 30% hold-out | Lowest to highest |")
    print("|---|---|---|---|---|---|---|")
    for data, name, learner, (X, y) in cases():
        found, held = certified(learner, X, y), list(hold_out_bounds(learner, X, y))
        print(
            f"| {data} | {len(y):,} | {name} | {found.training_error:.3f} | {found.proved.figure()} "
            f"| {np.mean(held):.3f} | {min(held):.3f} to {max(held):.3f} |",
            flush=True,
        )
