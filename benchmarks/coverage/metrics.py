"""Coverage of `compare` on predictions. All candidates of a population are equally good."""

import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn import metrics as sk

from benchmarks.coverage.compare import simulated
from benchmarks.harness import print_tallies
from benchmarks.tables import Population, _latent
from rademacher.tables.sources import as_score_table

_TRUTH_SAMPLES = 4000  # the truth is taken from this many samples, as one
REFERENCES = {
    "accuracy": sk.accuracy_score,
    "auc": sk.roc_auc_score,
    "average_precision": sk.average_precision_score,
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "f1_macro": partial(sk.f1_score, average="macro"),
    "cohen_kappa": sk.cohen_kappa_score,
    "log_loss": sk.log_loss,
    "auc_ovr": partial(sk.roc_auc_score, multi_class="ovr"),
    "spearman": lambda y, guess: stats.spearmanr(y, guess).statistic,
    "rmse": sk.root_mean_squared_error,
    "r2": sk.r2_score,
    "wer": lambda y, errors: errors.sum() / y.sum(),
}


def classified(share, auc, correlation=0.5, form="scores"):
    """Normal scores with this AUC. They may be cut into five "grades" or two "labels", or have "blunders"."""
    shift = 2**0.5 * special.ndtri(auc)

    def draw(rng, n, width):
        y = rng.random(n) < share
        y[:2] |= not y.any()
        scores = _latent(rng, n, width, correlation) + shift * (y[:, None] - 0.5)
        if form == "blunders":  # all the errors come from a few positives at the very bottom
            scores += np.where(y[:, None] & (rng.random((n, width)) < 1 - auc), -50, 50 * y[:, None])
        if form == "grades":
            scores = np.clip(np.round(scores), -2, 2)
        return y, scores > 0 if form == "labels" else scores

    return draw


def several_labels(size, accuracy):
    def draw(rng, n, width):
        y = rng.choice(size, n, p=(weights := 1 / np.arange(1, size + 1)) / weights.sum())
        is_right = _latent(rng, n, width, 0.5) < special.ndtri(accuracy)
        return y, np.where(is_right, y[:, None], (y[:, None] + rng.integers(1, size, (n, width))) % size)

    return draw


def forecasts(noise):
    def draw(rng, n, width):
        y = rng.standard_normal(n)
        return y, y[:, None] + noise * _latent(rng, n, width, 0.5)

    return draw


def word_errors(rng, n, width):
    words = rng.integers(1, 30, n)
    return words, rng.binomial(words[:, None], rng.beta(0.5, 4, (n, 1)), (n, width))


def mislabelled(rng, n, width):
    """Confident models, and 1% of the labels wrong."""
    y = rng.random(n) < 0.5
    return y ^ (rng.random(n) < 0.01), special.expit(
        6 * (2 * y[:, None] - 1) + 2 * _latent(rng, n, width, 0.5)
    )


def every_label(size, lead):
    def draw(rng, n, width):
        y = rng.choice(size, n, p=(weights := 1 / np.arange(1, size + 1)) / weights.sum())
        logits = (
            rng.normal(size=(n, size, width))
            + rng.normal(size=(n, size, 1))
            + lead * np.eye(size)[y, :, None]
        )
        return y, special.softmax(logits, axis=1)

    return draw


def population(metric, label, draw, n, width, spread=0, **options):
    """Each sample is a dict of columns, with the truth in "y". Weights have a `spread`, and do not change the truth."""

    def sample(rng):
        y, guesses = draw(rng, n, width)
        if guesses.ndim == 3:
            return {
                "y": y,
                **{
                    k: pd.DataFrame(guesses[..., k], columns=np.arange(guesses.shape[1]))
                    for k in range(width)
                },
            }
        table = {"y": y, **dict(enumerate(guesses.T))}
        return (
            as_score_table(table, sample_weight=rng.lognormal(0, spread, n), **options) if spread else table
        )

    y, guesses = draw(np.random.default_rng(0), max(n, 500) * _TRUTH_SAMPLES, 1)
    truth = np.full(width, REFERENCES[metric](y, guesses[..., 0]))
    options = {"y": "y", "metric": metric, "candidates": list(range(width))} | options
    return Population(f"{metric}, n={n} N={width} {label}", truth, sample, options, 1000)


def populations():
    for n, share, auc, width, correlation, form in (
        (100, 0.1, 0.6, 1, 0, "scores"),
        (100, 0.1, 0.96, 1, 0, "scores"),
        (100, 0.1, 0.9, 10, 0.5, "grades"),
        (100, 0.5, 0.99, 10, 0.5, "scores"),
        (200, 0.5, 0.96, 10, 0, "blunders"),
        (1000, 0.1, 0.75, 30, 0.5, "scores"),
        (300, 0.3, 0.8, 100, 0.9, "scores"),
        (3000, 0.5, 0.7, 2, 0.5, "grades"),
    ):
        label = f"{share:.0%} positive, AUC {auc}, {form}, correlation {correlation}"
        for metric in ("auc", "average_precision"):
            yield population(metric, label, classified(share, auc, correlation, form), n, width)
    for n, share, auc, width in (
        (100, 0.1, 0.9, 1),
        (100, 0.1, 0.99, 10),
        (400, 0.5, 0.7, 30),
        (2000, 0.05, 0.99, 5),
    ):
        label, draw = f"{share:.0%} positive, AUC {auc}", classified(share, auc, form="labels")
        for metric in ("precision", "recall", "f1", "balanced_accuracy", "mcc"):
            yield population(metric, label, draw, n, width)
    for n, size, accuracy, width in ((100, 3, 0.9, 1), (300, 10, 0.8, 10), (1000, 30, 0.95, 10)):
        for metric in ("f1_macro", "balanced_accuracy", "mcc", "cohen_kappa"):
            yield population(
                metric, f"{size} labels, accuracy {accuracy}", several_labels(size, accuracy), n, width
            )
    for n, noise, width in ((30, 0.3, 1), (200, 1.0, 20)):
        for metric in ("spearman", "rmse", "r2"):
            yield population(metric, f"noise {noise}", forecasts(noise), n, width)
    for n in (100, 200):
        yield population("log_loss", "1% of labels wrong", mislabelled, n, 3)
    for n, size, lead, width in ((60, 3, 4, 1), (100, 3, 1, 5), (300, 10, 4, 5)):
        yield population("auc_ovr", f"{size} labels, lead {lead}", every_label(size, lead), n, width)
    for n, spread in ((100, 0.5), (300, 1.5)):
        for metric, form in (("accuracy", "labels"), ("f1", "labels"), ("auc", "scores")):
            yield population(
                metric, f"weights spread {spread}", classified(0.3, 0.95, form=form), n, 5, spread
            )
        yield population("rmse", f"weights spread {spread}", forecasts(1.0), n, 5, spread)
    yield population("wer", "sentences of up to 30 words", word_errors, 200, 2, score_range=(0, 30))


def tallies(effort=1.0):
    for each in populations():
        yield from simulated(each, max(10, int(effort * each.runs)))


if __name__ == "__main__":
    print_tallies(tallies(float(sys.argv[1]) if sys.argv[1:] else 1.0))
