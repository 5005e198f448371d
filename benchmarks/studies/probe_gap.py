"""How often does the gap that `probe` suggests cover the true gap, on real data?

    python -m benchmarks.studies.probe_gap [samples] [data set ...]

The true gap is the error on the other rows (up to 5,000) less the training error.
"""

import sys
import warnings

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from benchmarks.populations import sample_and_remainder
from rademacher import probe

ROWS = 300
_BOOSTING = {"n_estimators": 10, "max_depth": 2, "learning_rate": 0.3, "random_state": 0}
MODELS = {
    "stump": [kind(max_depth=1, random_state=0) for kind in (DecisionTreeClassifier, DecisionTreeRegressor)],
    "tree, depth 4": [
        kind(max_depth=4, random_state=0) for kind in (DecisionTreeClassifier, DecisionTreeRegressor)
    ],
    "boosting": [GradientBoostingClassifier(**_BOOSTING), GradientBoostingRegressor(**_BOOSTING)],
    "linear": [LogisticRegression(), LinearRegression()],
    "15 neighbours": [KNeighborsClassifier(15), KNeighborsRegressor(15)],
}


def gaps(model, name, seed):
    """The suggested gap and the true one."""
    sample, (X, y) = sample_and_remainder(name, ROWS, seed, most=5000)
    found = probe(model, *sample, cv=None, rng=seed, n_jobs=1)
    predictions = clone(model).fit(*sample).predict(X)
    true_error = np.mean(predictions != y if is_classifier(model) else (predictions - y) ** 2)
    return found.suggested_gap, true_error - found.training_error


def main(samples, names):
    for name in names:
        for label, (classifier, regressor) in MODELS.items():
            model = regressor if name == "visit counts" else classifier
            suggested, true = np.array([gaps(model, name, seed) for seed in range(samples)]).T
            print(
                f"{name}, {label}: covered {np.mean(suggested >= true):.0%} of {samples}; "
                f"mean suggested gap {suggested.mean():.3f}, mean true gap {true.mean():.3f}",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main(
            int(sys.argv[1]) if sys.argv[1:] else 50,
            sys.argv[2:] or ["visits", "affairs", "visit counts", "digits"],
        )
