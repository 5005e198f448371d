"""Coverage of `certify` and of the bounds behind it. Run `python -m benchmarks.coverage.certify`."""

import numpy as np
from scipy import special, stats
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Tally, print_tallies
from rademacher import bounds, certify, classes


def noise_tallies(name, subject, n, d, runs, n_labels=2):
    """With labels that are pure noise, every model's true error is known, and overfitting is at its worst."""
    rng, truth = np.random.default_rng(0), 1 - 1 / n_labels
    found = []
    for _ in range(runs):
        X, y = rng.random((n, d)), rng.integers(n_labels, size=n)
        found.append(certify(subject(X, y), X, y, n_draws=64, rng=rng, n_jobs=1))
    yield from _tallies(found, truth, f"{name}, noise, n={n}, d={d}, {n_labels} labels")


def _tallies(found, truth, setting):
    training = np.array([each.training_error for each in found])
    figures = {"certify.proved": [each.proved.value for each in found]}
    if found[0].rademacher:
        figures["certify.rademacher"] = [each.rademacher.value for each in found]
    if found[0].theorem_3:
        figures["certify.theorem_3"] = [each.theorem_3 for each in found]
    if any(each.tightened for each in found):
        figures["certify.tightened"] = [(each.tightened or each).proved.value for each in found]
    for figure, values in figures.items():
        held = int(np.sum(np.array(values) >= truth))
        yield Tally(figure, "proved", setting, held, len(found), float(np.mean(values - training)))


def _learner_tallies(found, truths, setting):
    """`truths` has each run's true score, for `model` and for `full_model`."""
    for figure, which in (("proved", 0), ("full_proved", 1), ("cross_validated", 1)):
        if (first := getattr(found[0], figure)) is not None:
            room = np.array([getattr(each, figure).value for each in found]) - np.array(truths)[:, which]
            room *= 1 if first.side == "upper" else -1
            held = int(np.sum(room >= 0))
            yield Tally(f"certify.{figure}", first.status, setting, held, len(found), float(room.mean()))


def search_tallies(runs):
    """Noise, with features selected inside a grid search: every model's true error is a half."""
    rng = np.random.default_rng(0)
    search = GridSearchCV(make_pipeline(SelectKBest(), GaussianNB()), {"selectkbest__k": [1, 10]}, cv=2)
    found = []
    for _ in range(runs):
        X, y, fresh = rng.random((100, 200)), rng.integers(2, size=100), rng.random((500, 200))
        found.append(certify(search, X, y, unlabelled=fresh, rng=rng, n_jobs=1))
    yield from _learner_tallies(found, [(0.5, 0.5)] * runs, "selection in a grid search, noise, n=100, d=200")


def signal_tallies(runs):
    """The truth is the score on 50,000 more rows."""
    rng = np.random.default_rng(0)

    def rows(n):
        X = rng.normal(size=(n, 5))
        return X, X[:, 0] + rng.standard_t(2, n) / 2

    (X_new, y_new), labelled, measured = rows(50_000), [], []
    for _ in range(runs):
        X, y = rows(150)
        labelled.append(certify(GaussianNB(), X, y > 0, unlabelled=rows(2000)[0], rng=rng, n_jobs=1))
        measured.append(certify(LinearRegression(), X, y, metric="mae", cap=2, rng=rng, n_jobs=1))
    for setting, found, losses in (
        ("naive Bayes, n=150", labelled, lambda guesses: guesses != (y_new > 0)),
        ("capped MAE, heavy tails, n=150", measured, lambda guesses: np.minimum(abs(guesses - y_new), 2)),
    ):
        truths = [[losses(m.predict(X_new)).mean() for m in (each.model, each.full_model)] for each in found]
        yield from _learner_tallies(found, truths, setting)


def margin_tallies(runs):
    """Two normal clouds in many dimensions, where the margin bound wins and the true error has a formula."""
    rng, n, d = np.random.default_rng(0), 400, 100
    found, truths = [], []
    for _ in range(runs):
        y = rng.choice([-1, 1], n)
        X = (0.4 * y[:, None] + rng.normal(size=(n, d))) / 4
        model = RidgeClassifier(alpha=100).fit(X, y)
        found.append(certify(model, X, y))
        weights = model.coef_.ravel()
        leads = 0.1 * weights.sum() + np.array([1, -1]) * model.intercept_
        truths.append(special.ndtr(-4 * leads / np.linalg.norm(weights)).mean())
    yield from _tallies(found, np.array(truths), f"ridge, separated clouds, n={n}, d={d}")


def finite_class_tallies():
    """Exact coverage for the best of N independent members with one true error: the tightest case there is."""
    for name, bound in {
        "compression_bound": lambda k, n, size: bounds.compression_bound(
            k, n, log_choices=np.log(float(size))
        ),
        "hypergeometric_bound": lambda k, n, size: bounds.hypergeometric_bound(k, n, n_functions=size),
    }.items():
        for n, size in [(20, 1), (200, 1000), (1000, 10**60)]:
            limits = np.array([bound(k, n, size) for k in range(n)])
            # The worst true error lies just above one of the limits.
            each = stats.binom.cdf(np.arange(n), n, limits)[limits < 1].max()
            coverage = np.exp(float(size) * np.log1p(-each))
            setting = f"exact, worst true error, n={n}, N={size:.0e}"
            yield Tally(f"bounds.{name}", "proved", setting, coverage * 10**6, 10**6)


def textbook_tallies(runs):
    """Sets (−∞, t] on uniform points, whose largest deviation is the Kolmogorov-Smirnov statistic."""
    rng, n = np.random.default_rng(0), 200
    gaps = np.arange(1, n + 1) / n - np.sort(rng.random((runs, n)))
    deviations = np.maximum(gaps.max(axis=1), 1 / n - gaps.min(axis=1))
    ceiling = bounds.growth_complexity(bounds.log_sauer(n, 1), n, absolute=True)
    for name, margin in {
        "vc_margin": bounds.vc_margin(n, vc_dimension=1),
        "agnostic_margin": bounds.agnostic_margin(n, vc_dimension=1),
        "uniform_margin": bounds.uniform_margin(ceiling, n),
    }.items():
        yield Tally(
            f"bounds.{name}", "proved", f"thresholds, n={n}", np.sum(deviations <= margin), runs, margin
        )
    # The worst threshold that fits an all-negative sample errs on everything above the largest point.
    margin = bounds.realisable_margin(n, vc_dimension=1)
    yield Tally(
        "bounds.realisable_margin", "proved", f"exact, n={n}", (1 - (1 - margin) ** n) * runs, runs, margin
    )
    margin = bounds.hoeffding_margin(n)
    held = stats.binom.cdf(n * (0.5 + margin), n, 0.5) * runs
    yield Tally("bounds.hoeffding_margin", "proved", f"exact, fair coin, n={n}", held, runs, margin)


def tallies(effort=1.0):
    many, few = max(20, int(2000 * effort)), max(10, int(300 * effort))
    yield from finite_class_tallies()
    yield from textbook_tallies(many)
    yield from noise_tallies("thresholds", lambda X, y: classes.Thresholds(), 100, 1, many)
    yield from noise_tallies("stumps", lambda X, y: classes.Stumps(), 30, 300, many)
    yield from noise_tallies("stumps", lambda X, y: classes.Stumps(), 569, 30, few)
    yield from noise_tallies("stumps", lambda X, y: classes.Stumps(), 100, 10, few, n_labels=3)
    yield from noise_tallies("depth-2 trees", lambda X, y: classes.Trees(depth=2), 100, 10, few)
    several = [classes.Stumps(), classes.Intervals(), classes.Trees(depth=2)]
    yield from noise_tallies("three classes", lambda X, y: several, 100, 5, few)
    yield from noise_tallies("fitted stump", DecisionTreeClassifier(max_depth=1).fit, 100, 30, many)
    yield from noise_tallies(
        "fitted tree", DecisionTreeClassifier(max_leaf_nodes=8).fit, 569, 10, few, n_labels=3
    )
    yield from noise_tallies("ridge", RidgeClassifier().fit, 200, 5, many)
    yield from noise_tallies("rbf SVM", SVC(gamma=5.0).fit, 300, 5, few)
    yield from margin_tallies(few)
    yield from search_tallies(2 * few)
    yield from signal_tallies(few)


if __name__ == "__main__":
    print_tallies(tallies())
