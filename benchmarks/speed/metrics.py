"""`compare` on predictions and on suites."""

from functools import partial

import numpy as np
from scipy import stats
from sklearn.metrics import roc_auc_score

import rademacher
from benchmarks.harness import Race

DRAWS, FEW = 2000, 20  # peers are timed on one column and a few draws


def presorted_bootstrap(y, scores, draws):
    """The AUC under Poisson weights, for all draws at once. Sorting and drawing the weights are not timed."""
    positive = y[np.argsort(scores)]
    weights = np.random.default_rng(0).poisson(size=(draws, len(y))).astype("f4")

    def resampled():
        negatives, positives = np.cumsum(weights * ~positive, axis=1), weights[:, positive]
        return (negatives[:, positive] * positives).sum(axis=1) / (negatives[:, -1] * positives.sum(axis=1))

    return resampled


def races(size=1):
    n, rng = 20_000 * size, np.random.default_rng(0)
    y = rng.random(n) < 0.3
    scores = rng.normal(size=(n, 100)) + y[:, None]
    labels = scores > 0.5
    bootstrap = partial(
        stats.bootstrap,
        (y, scores[:, 0]),
        roc_auc_score,
        n_resamples=FEW,
        paired=True,
        vectorized=False,
        method="percentile",
    )
    yield Race(
        f"AUC, {n:,} x 100",
        partial(rademacher.compare, scores, y=y, metric="auc"),
        {"scipy.stats.bootstrap": bootstrap, "NumPy, presorted": presorted_bootstrap(y, scores[:, 0], FEW)},
        scale=dict.fromkeys(("scipy.stats.bootstrap", "NumPy, presorted"), 100 * DRAWS / FEW),
    )
    yield Race(
        f"F1, {n:,} x 100",
        partial(rademacher.compare, labels, y=y, metric="f1"),
        floor={"compare on 0/1 scores": partial(rademacher.compare, labels == y[:, None])},
    )
    classes = rng.integers(1000, size=50_000 * size)
    guessed = np.where(
        rng.random((len(classes), 10)) < 0.7, classes[:, None], rng.integers(1000, size=(len(classes), 10))
    )
    for metric in ("mcc", "f1_macro"):
        yield Race(
            f"{metric}, 1,000 labels, {len(classes):,} x 10",
            partial(rademacher.compare, guessed, y=classes, metric=metric),
            floor={"accuracy": partial(rademacher.compare, guessed, y=classes)},
        )
    gappy = np.where(
        rng.random((2000 * size, 500)) < 0.05,
        np.nan,
        rng.random((2000 * size, 500)) < np.linspace(0.5, 0.8, 500),
    )
    yield Race(
        f"Gaps kept, {len(gappy):,} x 500",
        partial(rademacher.compare, gappy, missing="keep"),
        floor={"a tenth of the candidates": partial(rademacher.compare, gappy[:, ::10], missing="keep")},
    )
    suite, tasks = (
        rng.random((14_042 * size, 100)) < np.linspace(0.5, 0.8, 100),
        np.arange(14_042 * size) % 57,
    )
    yield Race(
        f"57 tasks, {len(suite):,} x 100",
        partial(rademacher.compare, suite, by=tasks),
        floor={"the pooled table": partial(rademacher.compare, suite)},
    )
    yield Race(
        f"57 tasks, {len(suite):,} x 100, every leaderboard read",
        lambda: dict(rademacher.compare(suite, by=tasks).by),
        floor={"the pooled table": partial(rademacher.compare, suite)},
    )
