"""Certificates for unfitted estimators on breast cancer, and their cost beside the same fits alone.

Run `python -m benchmarks.studies.learner_certificates`. Bounds are means over 20 seeds, and times are medians.
"""

import time

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rademacher import certify

LEARNERS = {
    "Scaled logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
    "Random forest": RandomForestClassifier(),
}


def bare_fits(learner, X, y):
    """The same seven fits, and their predictions."""
    for train, test in [*ShuffleSplit(1, test_size=0.4).split(X), *KFold(5, shuffle=True).split(X)]:
        clone(learner).fit(X[train], y[train]).predict(X[test])
    clone(learner).fit(X, y)


if __name__ == "__main__":
    X, y = load_breast_cancer(return_X_y=True)
    print("| Learner | `proved` | `cross_validated` | Seconds | Its fits alone |\n|---|---|---|---|---|")
    for name, learner in LEARNERS.items():
        figures = []
        for seed in range(20):
            start = time.process_time()
            found = certify(learner, X, y, rng=seed, n_jobs=1)
            middle = time.process_time()
            bare_fits(learner, X, y)
            figures.append(
                (found.proved, found.cross_validated, middle - start, time.process_time() - middle)
            )
        table = np.array(figures, float)
        cells = (*table[:, :2].mean(axis=0), *np.median(table[:, 2:], axis=0))
        print(f"| {name} | {' | '.join(f'{cell:.3f}' for cell in cells)} |", flush=True)
