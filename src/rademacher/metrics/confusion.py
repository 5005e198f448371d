"""Metrics of predicted labels. Each is a function of three counts for each label: hits, predictions and rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.bounds.method import Method
from rademacher.bounds.ratio_gains import BASELINE_SHARE, rate_gain_lower
from rademacher.classes.tables.base import SignedTable
from rademacher.classes.tables.binary import BinaryTable
from rademacher.classes.tables.two_labels import TwoLabelTable
from rademacher.data.options import Range
from rademacher.evidence.base import Proofs
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.paired_ratios import PairedRatioProofs
from rademacher.evidence.stand_in import StandInProofs
from rademacher.evidence.unpaired import UnpairedProofs
from rademacher.metrics.base import Metric, Predictions, Takes

Formula = Callable[[Floats, Floats, Floats], Floats]  # each argument is (labels, ...)
Prover = Callable[[Predictions, Floats, Floats], Proofs]  # with the counts, and the values
_RATES = "metrics.md#rates-and-f1"


def _share(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.inf)


def _mean_where(values: Floats, counts: Floats) -> Floats:
    return values.sum(axis=0) / (counts > 0).sum(axis=0)


def _mcc(hits: Floats, predicted: Floats, true: Floats) -> Floats:
    def covariance(first: Floats, second: Floats, agreeing: Floats) -> Floats:
        return agreeing * second.sum(axis=0) - (first * second).sum(axis=0)

    spreads = [np.maximum(covariance(counts, counts, counts.sum(axis=0)), 0) for counts in (predicted, true)]
    return _share(covariance(predicted, true, hits.sum(axis=0)), np.sqrt(spreads[0] * spreads[1]))


def _with_row(counts: Floats, true: int, guess: int, weight: float) -> Floats:
    counts = counts.copy()
    counts[0, true] += weight * (true == guess)
    counts[1, guess] += weight
    counts[2, true] += weight
    return counts


def _counted(sample: Predictions) -> tuple[Floats, tuple[BinaryTable, BinaryTable] | None]:
    """The counts as (3, labels, candidates). With two labels, also the predictions for each as bits."""
    truth, guesses = sample.truth, sample.guesses
    size, parts = max(2, 1 + int(max(truth.max(), guesses.max()))), None
    true = np.bincount(truth, minlength=size)[:, None]
    if size == 2 and true.all():
        parts = BinaryTable.of(guesses[truth == 0]), BinaryTable.of(guesses[truth == 1])
        hits = np.array([true[0] - parts[0].counts, parts[1].counts])
        predicted = hits + (true - hits)[::-1]
    else:
        hits = np.column_stack([np.bincount(own, own == truth, size) for own in guesses.T])
        predicted = np.column_stack([np.bincount(own, minlength=size) for own in guesses.T])
    return np.array(np.broadcast_arrays(hits, predicted, true), np.float64), parts


def _effects(
    formula: Formula, sample: Predictions, counts: Floats, parts: tuple[BinaryTable, BinaryTable] | None
) -> SignedTable:
    n, values = len(sample.truth), formula(*counts)
    step = 1e-7 * n

    def slopes(true: int, guess: int) -> Floats:
        return (formula(*_with_row(counts, true, guess, step)) - values) * (n / step)

    if parts:
        effects = np.array([[slopes(true, guess) for guess in (0, 1)] for true in (0, 1)])
        return TwoLabelTable(sample.truth == 1, parts, values, effects)
    size = counts.shape[1]
    pairs = sample.truth[:, None].astype(np.int64) * size + sample.guesses
    seen, place = np.unique(pairs, return_inverse=True)
    effects = np.array([slopes(*divmod(pair, size)) for pair in seen.tolist()])
    return table_of_effects(values, np.take_along_axis(effects, place.reshape(pairs.shape), axis=0))


def _measure(formula: Formula, prover: Prover | None, sample: Predictions) -> Measured:
    counts, parts = _counted(sample)
    effects = _effects(formula, sample, counts, parts)
    labels = np.arange(2) if counts.shape[1] == 2 else np.flatnonzero(counts[2, :, 0])
    weight = min(1.0, 2 / np.sqrt(len(labels)))  # many labels do not all have a bad row that did not show
    worse, better = (
        np.array(
            [
                formula(*_with_row(counts, *pair, weight))
                for pair in zip(labels.tolist(), guesses.tolist(), strict=True)
            ]
        )
        for guesses in (np.roll(labels, 1), labels)
    )
    return Measured(
        effects, worse, better, proofs=prover and (lambda _: prover(sample, counts, effects.means))
    )


def _prove_recall(label: int, sample: Predictions, _: Floats, values: Floats) -> Proofs:
    hits = sample.guesses[sample.truth == label] == label
    return StandInProofs.on_rows(
        BinaryTable.of(hits), values, Method("Clopper-Pearson on one label's rows", _RATES)
    )


def _paired(
    own: Proofs, parts: Callable[[Floats, Floats], tuple[Floats, Floats]], sample: Predictions
) -> Proofs:
    """`parts` says what a label and a prediction add above and below the line."""
    label, first, second = np.indices((2, 2, 2), float).reshape(3, -1)

    def gain(new: int, old: int, level: float) -> float:
        counts = np.bincount(
            4 * sample.truth + 2 * sample.guesses[:, new] + sample.guesses[:, old], minlength=8
        )
        lows, highs = own.limits(BASELINE_SHARE * level / 2)
        rest = (1 - BASELINE_SHARE) * level
        return rate_gain_lower(
            counts.astype(float), parts(label, first), parts(label, second), (lows[old], highs[old]), rest
        )

    return PairedRatioProofs(own, gain)


def _prove_precision(sample: Predictions, counts: Floats, _: Floats) -> Proofs:
    own = UnpairedProofs.of_counts(counts[0, 1], counts[1, 1], Method("Clopper-Pearson", _RATES))
    return _paired(own, lambda label, guess: (label * guess, guess), sample)


def _prove_f1(sample: Predictions, counts: Floats, _: Floats) -> Proofs:
    hits, method = counts[0, 1], Method("Clopper-Pearson on the Jaccard index", _RATES)
    own = UnpairedProofs.of_counts(
        hits, counts[1, 1] + counts[2, 1] - hits, method, lambda j: 2 * j / (1 + j)
    )
    return _paired(own, lambda label, guess: (2 * label * guess, label + guess), sample)


def _prove_balanced(sample: Predictions, _: Floats, values: Floats) -> Proofs:
    return StandInProofs.on_strata(sample.guesses == sample.truth[:, None], sample.truth, values)


def _metric(
    name: str,
    title: str,
    takes: Takes,
    formula: Formula,
    prover: Prover | None = None,
    limits: Range = (0, 1),
) -> Metric:
    def trivial(truth: Array) -> float:
        true = np.bincount(truth, minlength=2).astype(float)
        is_commonest = np.arange(len(true)) == true.argmax()
        return float(formula(true * is_commonest, len(truth) * is_commonest, true))

    def measure(sample: Predictions) -> Measured:
        found, sizes = _measure(formula, prover, sample), np.bincount(sample.truth)
        return (
            found
            if takes == "yes or no"
            else replace(found, about=f"with these {np.count_nonzero(sizes):,} labels")
        )

    return Metric(name=name, title=title, takes=takes, limits=limits, measure=measure, trivial=trivial)


METRICS = [
    _metric(
        "balanced_accuracy",
        "balanced accuracy",
        "labels",
        lambda h, _, t: _mean_where(_share(h, t), t),
        _prove_balanced,
    ),
    _metric("precision", "precision", "yes or no", lambda h, p, _: _share(h[1], p[1]), _prove_precision),
    _metric("recall", "recall", "yes or no", lambda h, _, t: _share(h[1], t[1]), partial(_prove_recall, 1)),
    _metric(
        "specificity",
        "specificity",
        "yes or no",
        lambda h, _, t: _share(h[0], t[0]),
        partial(_prove_recall, 0),
    ),
    _metric("f1", "F1", "yes or no", lambda h, p, t: _share(2 * h[1], p[1] + t[1]), _prove_f1),
    _metric("f1_macro", "macro F1", "labels", lambda h, p, t: _mean_where(_share(2 * h, p + t), p + t)),
    _metric("mcc", "MCC", "labels", _mcc, limits=(-1, 1)),
]
