"""Metrics of predicted labels. Each is a function of three counts for each label: hits, predictions and rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.bounds.method import Method
from rademacher.bounds.ratio_gains import BASELINE_SHARE, rate_gain_lower
from rademacher.data.options import Range
from rademacher.evidence.base import Proofs
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.paired_ratios import PairedRatioProofs
from rademacher.evidence.stand_in import StandInProofs
from rademacher.evidence.strata import strata_proofs
from rademacher.evidence.unpaired import UnpairedProofs
from rademacher.metrics.base import Metric, Predictions, Takes, share_of_a_row
from rademacher.sums.base import SignedTable
from rademacher.sums.binary import BinaryTable
from rademacher.sums.two_labels import TwoLabelTable

Prover = Callable[[Predictions, Floats, Floats], Proofs]  # with the counts, and the values
Bits = tuple[BinaryTable, BinaryTable]
_RATES = "metrics.md#rates-and-f1"
_ROUNDING = 1e-13
# What a row adds to a label's counts, if it is a hit, if the label was missed, and if it was wrongly predicted.
_ROWS = np.array([[1, 1, 1], [0, 0, 1], [0, 1, 0]])[:, :, None, None]


@dataclass(frozen=True)
class Formula:
    """A function of a few sums over the labels. A row changes two labels' terms, however many labels there are."""

    terms: Callable[[Floats, Floats, Floats], Sequence[Array]]  # each argument is (labels, candidates)
    of_sums: Callable[..., Floats]

    def value(self, counts: Floats) -> Floats:
        return self.of_sums(*np.sum(self.terms(*counts), axis=1))

    def changes(self, counts: Floats, weight: float) -> tuple[Floats, Floats]:
        """The sums, and what each kind of row would add to them, as (kinds, sums, labels, candidates)."""
        terms = np.array(self.terms(*counts))
        added = np.array([self.terms(*(counts + weight * row)) for row in _ROWS])
        return terms.sum(axis=1, keepdims=True), added - terms


def _share(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.inf)


def _rate(label: int, parts: Callable[[Floats, Floats, Floats], Sequence[Floats]]) -> Formula:
    """A ratio of one label's counts."""
    is_own = np.arange(2)[:, None] == label
    return Formula(lambda *counts: [is_own * part for part in parts(*counts)], _share)


def _mcc(hits: Floats, agreeing: Floats, *sums_and_squares: Floats) -> Floats:
    predicted, predicted_squares, true, true_squares = sums_and_squares
    spread = predicted**2 - predicted_squares
    spreads = np.where(spread > _ROUNDING * predicted**2, spread, 0) * np.maximum(true**2 - true_squares, 0)
    return _share(hits * true - agreeing, np.sqrt(spreads))


def _counted(sample: Predictions) -> tuple[Floats, Bits | None]:
    """The counts as (3, labels, candidates). With two labels, also the predictions for each as bits."""
    truth, guesses, weights = sample.truth, sample.guesses, sample.weights
    size, parts = max(2, 1 + int(max(truth.max(), guesses.max()))), None
    true = np.bincount(truth, weights, size)[:, None]
    if size == 2 and true.all() and weights is None:
        parts = BinaryTable.of(guesses[truth == 0]), BinaryTable.of(guesses[truth == 1])
        hits = np.array([true[0] - parts[0].counts, parts[1].counts])
        predicted = hits + (true - hits)[::-1]
    else:
        hits = np.column_stack([np.bincount(own, sample.weighted(own == truth), size) for own in guesses.T])
        predicted = np.column_stack([np.bincount(own, weights, size) for own in guesses.T])
    return np.array(np.broadcast_arrays(hits, predicted, true), np.float64), parts


def _effects(formula: Formula, sample: Predictions, counts: Floats, parts: Bits | None) -> SignedTable:
    truth, guesses, values = sample.truth, sample.guesses, formula.value(counts)
    sums, changes = formula.changes(counts, step := 1e-7 * len(truth))
    hit, missed, wrong = (
        (formula.of_sums(*(sums + each)) - values) * (len(truth) / step) for each in changes
    )
    if parts:
        effects = np.array([[hit[0], missed[0] + wrong[1]], [missed[1] + wrong[0], hit[1]]])
        return TwoLabelTable(truth == 1, parts, values, effects)
    rows = truth.astype(np.intp)
    errors = missed[rows] + np.take_along_axis(wrong, guesses.astype(np.intp), axis=0)
    return table_of_effects(values, sample.weighted(np.where(guesses == truth[:, None], hit[rows], errors)))


def _measure(formula: Formula, prover: Prover | None, sample: Predictions) -> Measured:
    counts, parts = _counted(sample)
    effects = _effects(formula, sample, counts, parts)
    labels = np.arange(2) if counts.shape[1] == 2 else np.flatnonzero(counts[2, :, 0])
    sums, (hit, missed, wrong) = formula.changes(counts, sample.unseen_weight * share_of_a_row(len(labels)))
    worse = formula.of_sums(*(sums + missed[:, labels] + wrong[:, np.roll(labels, 1)]))
    better = formula.of_sums(*(sums + hit[:, labels]))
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
    return strata_proofs(sample.guesses == sample.truth[:, None], sample.truth, values, sample.seed)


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
        return formula.value(
            np.array([true * is_commonest, len(truth) * is_commonest, true])[:, :, None]
        ).item()

    def measure(sample: Predictions) -> Measured:
        found, sizes = _measure(formula, prover, sample), np.bincount(sample.truth)
        return (
            found
            if takes == "yes or no"
            else replace(found, about=f"with these {np.count_nonzero(sizes):,} labels")
        )

    return Metric(name=name, title=title, takes=takes, limits=limits, measure=measure, trivial=trivial)


_BALANCED = Formula(lambda h, _, t: (_share(h, t), t > 0), np.divide)
_MACRO_F1 = Formula(lambda h, p, t: (_share(2 * h, p + t), p + t > 0), np.divide)
_MCC = Formula(lambda h, p, t: (h, p * t, p, p * p, t, t * t), _mcc)
_KAPPA = Formula(
    lambda h, p, t: (h, p * t, t), lambda h, agreeing, n: _share(h * n - agreeing, n * n - agreeing)
)
METRICS = [
    _metric("balanced_accuracy", "balanced accuracy", "labels", _BALANCED, _prove_balanced),
    _metric("precision", "precision", "yes or no", _rate(1, lambda h, p, _: (h, p)), _prove_precision),
    _metric("recall", "recall", "yes or no", _rate(1, lambda h, _, t: (h, t)), partial(_prove_recall, 1)),
    _metric(
        "specificity", "specificity", "yes or no", _rate(0, lambda h, _, t: (h, t)), partial(_prove_recall, 0)
    ),
    _metric("f1", "F1", "yes or no", _rate(1, lambda h, p, t: (2 * h, p + t)), _prove_f1),
    _metric("f1_macro", "macro F1", "labels", _MACRO_F1),
    _metric("mcc", "MCC", "labels", _MCC, limits=(-1, 1)),
    _metric("cohen_kappa", "Cohen's kappa", "labels", _KAPPA, limits=(-1, 1)),
]
