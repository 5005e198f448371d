"""`certify`, `plan` and `bounds` against doing the same by hand. Run `python -m benchmarks.speed.certify`."""

import bisect
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.harness import Race, command, print_races
from benchmarks.speed.estimators import one_core
from benchmarks.studies.learner_certificates import LEARNERS, bare_fits
from rademacher import bounds, certify, classes, complexity, plan
from rademacher.data.features import as_features
from rademacher.data.labels import as_labels

CANCER = Path(__file__).resolve().parents[2] / "examples" / "breast_cancer.csv"
_HOLD_OUT_SCRIPT = f"""
import pandas
from scipy.stats import beta
from sklearn.tree import DecisionTreeClassifier
X = pandas.read_csv({str(CANCER)!r})
y = X.pop("diagnosis")
errors = (DecisionTreeClassifier(max_depth=1).fit(X[:398], y[:398]).predict(X[398:]) != y[398:]).sum()
print(beta.isf(0.05, errors + 1, 171 - errors))
"""
_PLAN_SCRIPT = """
from statsmodels.stats.proportion import samplesize_confint_proportion
print(samplesize_confint_proportion(0.5, 0.02, alpha=0.001))
"""


def script(text):
    return lambda: subprocess.run([sys.executable, "-c", text], check=True, capture_output=True)


def labelled(n, d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    return X, X[:, :3].sum(axis=1) + rng.normal(size=n) > 0


def class_race(kind, n, d):
    from sklearn.tree import DecisionTreeClassifier

    X, y = labelled(n, d)
    name, draws = f"certify {kind.name}, {n:,} x {d}", certify(kind, X, y).n_draws
    if kind == classes.Stumps():
        peer = "scikit-learn's depth-1 tree, refitted for each sign draw"
        fits = {peer: lambda: DecisionTreeClassifier(max_depth=1).fit(X, y)}
        return Race(name, lambda: certify(kind, X, y), fits, scale={peer: 1 + draws})

    def exact_searches():  # scikit-learn's deeper trees are greedy, so they cannot do this job
        kind.best(as_features(X), as_labels(y, n))
        return draws and complexity(kind, X, n_draws=draws)

    return Race(name, lambda: certify(kind, X, y), floor={"our exact searches alone": exact_searches})


def model_race(model, n, d):
    X, y = labelled(n, d)
    model.fit(X, y)

    def by_hand():
        errors = np.count_nonzero(model.predict(X) != y)
        if hasattr(model, "coef_"):
            return errors, np.sort(model.decision_function(X)), np.einsum("ij,ij->j", X, X)
        return errors, hasattr(model, "support_") and model.decision_function(model.support_vectors_)

    floor = {"its errors, and any margins and norms, with scikit-learn": by_hand}
    return Race(
        f"certify a fitted {type(model).__name__}, {n:,} x {d}", lambda: certify(model, X, y), floor=floor
    )


def learner_race(name, n):
    X, y = labelled(n, 30)
    return Race(
        f"certify an unfitted {name.lower()}, {n:,} x 30, one core",
        lambda: certify(LEARNERS[name], X, y, n_jobs=1),
        floor={"its seven fits": one_core(lambda: bare_fits(LEARNERS[name], X, y))},
    )


def exact_n_by_hand(margin, level):
    from scipy import stats

    def enough(n):
        errors = np.arange(n // 2 + 1)
        return (stats.beta.isf(level, errors + 1, n - errors) - errors / n).max() <= margin

    return bisect.bisect_left(range(int(-np.log(level) / (2 * margin**2))), True, lo=2, key=enough)


def mcnemar_n_by_hand(pilot, gap):
    from scipy import stats

    rate = np.mean(pilot[:, 0] != pilot[:, 1])

    def enough(n):
        counts = np.arange(*stats.binom.interval(1 - 1e-9, n, rate))
        powers = stats.binom.sf(stats.binom.isf(0.05, counts, 0.5), counts, (1 + gap / rate) / 2)
        return stats.binom.pmf(counts, n, rate) @ powers >= 0.8

    return bisect.bisect_left(range(int(10 / gap**2)), True, lo=2, key=enough)


def hypergeometric_by_hand(errors, n, level):
    from scipy import stats

    return bisect.bisect_left(
        range(17 * n), True, key=lambda K: stats.hypergeom.cdf(errors, 17 * n, K, n) <= level
    )


def races(size=1):
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    yield class_race(classes.Stumps(), 569, 30)
    yield class_race(classes.Stumps(), 20_000 * size, 30)
    yield class_race(classes.Trees(depth=2), 569 * size, 30)
    yield model_race(DecisionTreeClassifier(max_depth=4), 20_000 * size, 30)
    yield model_race(LogisticRegression(), 100_000 * size, 30)
    yield model_race(SVC(gamma=0.05), int(3000 * size**0.5), 10)
    yield learner_race("Scaled logistic regression", 5000 * size)
    yield learner_race("Random forest", 200 * size)
    n, margin = 10_000 * size, 0.02 / size**0.5
    yield Race(
        f"hypergeometric_bound, n={n:,}",
        lambda: bounds.hypergeometric_bound(n // 10, n, n_functions=10**20),
        {"bisection over scipy.stats.hypergeom": lambda: hypergeometric_by_hand(n // 10, n, 0.025e-20)},
    )
    yield Race(
        f"plan for a margin of {margin:.3g} with 100 candidates",
        lambda: plan(margin=margin, n_candidates=100),
        {"bisection over scipy.stats.beta": lambda: exact_n_by_hand(margin, 0.05 * 0.05 / 100)},
    )
    yield Race(
        f"plan for a margin of {margin:.3g} at VC dimension 10", lambda: plan(margin=margin, vc_dimension=10)
    )
    pilot = np.random.default_rng(0).random((500, 2)) < 0.8
    yield Race(
        f"plan from a pilot for a gap of {margin:.3g}",
        lambda: plan(pilot=pilot, gap=margin),
        {"bisection over scipy.stats.binom, for n alone": lambda: mcnemar_n_by_hand(pilot, margin)},
    )
    yield Race(
        "rademacher certify, stumps on breast cancer",
        command("certify", CANCER, "--target", "diagnosis"),
        {"a hold-out script with pandas and scikit-learn": script(_HOLD_OUT_SCRIPT)},
        {
            "reading the file with polars, and importing scipy.special": script(
                f"import polars, scipy.special; polars.read_csv({str(CANCER)!r})"
            )
        },
    )
    yield Race(
        "rademacher plan",
        command("plan", "--margin", 0.02, "--n-candidates", 100),
        {"a script with statsmodels' normal approximation": script(_PLAN_SCRIPT)},
        {"importing scipy.special": script("import scipy.special")},
    )


if __name__ == "__main__":
    print_races(races())
