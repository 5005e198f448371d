"""`probe`, `probe_curve`, `compare_search` and `confirm` against the bare fits that they need."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Race, command, print_races

DRAWS = 30

_SCRIPT = """
import sys, numpy as np
from sklearn.tree import DecisionTreeClassifier
table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
X, generator = table[:, :-1], np.random.default_rng(0)
for _ in range(int(sys.argv[2]) + 1):
    DecisionTreeClassifier(max_depth=4).fit(X, generator.integers(2, size=len(X))).predict(X)
"""


def made_up(n):
    from sklearn.datasets import make_classification

    return make_classification(n, 20, n_informative=8, flip_y=0.1, random_state=3)


def one_core(call):
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().wrap(limits=1)(call)


def bare_fits(models, X, y):
    """What a probe cannot do without: for each model the real fit, five folds and the draws."""
    from sklearn.base import clone
    from sklearn.model_selection import KFold

    generator = np.random.default_rng(0)
    for model in models:
        for labels in (y, *generator.integers(2, size=(DRAWS, len(y)))):
            clone(model).fit(X, labels).predict(X)
        for train, test in KFold(5).split(X):
            clone(model).fit(X[train], y[train]).predict(X[test])


def probe_races(size):
    from sklearn.ensemble import GradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.tree import DecisionTreeClassifier

    from rademacher import probe, probe_curve

    for model, n in ((LogisticRegression(), 500), (DecisionTreeClassifier(max_depth=4), 5000)):
        X, y = made_up(n * size)
        yield Race(
            f"probe, {type(model).__name__}, {len(y):,} rows, one core",
            partial(probe, model, X, y, n_draws=DRAWS, n_jobs=1),
            floor={"bare fits": one_core(partial(bare_fits, [model], X, y))},
        )
    X, y = made_up(1000 * size)
    boosting = partial(probe, GradientBoostingClassifier(n_estimators=20), X, y, n_draws=DRAWS)
    yield Race(
        f"probe, boosting, {len(y):,} rows, two cores",
        partial(boosting, n_jobs=2),
        peers={"the same on one core": partial(boosting, n_jobs=1)},
        goal=1.7,
    )
    depths = [1, 3, 6]
    curve = partial(probe_curve, DecisionTreeClassifier(), X, y, parameter="max_depth", values=depths)
    yield Race(
        f"probe_curve, 3 depths, {len(y):,} rows, one core",
        partial(curve, n_draws=DRAWS, n_jobs=1),
        floor={"bare fits": partial(bare_fits, [DecisionTreeClassifier(max_depth=d) for d in depths], X, y)},
    )


def search_races(size):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.tree import DecisionTreeClassifier

    from rademacher import compare_search, confirm

    grid = {"max_depth": [2, 4, 8], "min_samples_leaf": [1, 5, 20]}
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid)
    for n in (300, 3000):
        X, y = made_up(n * size)
        yield Race(
            f"compare_search, 9 trees, 5 folds, {len(y):,} rows, one core",
            partial(compare_search, search, X, y, n_jobs=1),
            peers={"nested cross-validation": partial(cross_val_score, search, X, y)},
            floor={"the plain search": partial(search.fit, X, y)},
        )
    finalists = [RandomForestClassifier(30, random_state=seed).fit(X[:500], y[:500]) for seed in range(3)]
    X, y = made_up(20_000 * size)
    yield Race(
        f"confirm, 3 forests, {len(y):,} rows",
        partial(confirm, finalists, X, y),
        floor={"bare scores": lambda: [finalist.score(X, y) for finalist in finalists]},
    )


def command_races(size):
    with tempfile.TemporaryDirectory() as folder:
        for n in (500, 10_000):
            path = Path(folder) / "table.csv"
            header = ",".join([*(f"x{k}" for k in range(20)), "y"])
            np.savetxt(path, np.c_[made_up(n * size)], "%.6g", ",", header=header, comments="")
            options = "--target", "y", "--model", "tree", "--set", "max_depth=4", "--cv", 0, "--draws", DRAWS
            script = [sys.executable, "-c", _SCRIPT, path, str(DRAWS)]
            yield Race(
                f"rademacher probe, {n * size:,} rows",
                command("probe", path, *options),
                floor={"a script of the bare fits": partial(subprocess.run, script, check=True)},
            )


def races(size=1):
    yield from probe_races(size)
    yield from search_races(size)
    yield from command_races(size)


if __name__ == "__main__":
    print_races(races())
