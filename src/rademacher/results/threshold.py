"""The result of `threshold`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Booleans
from rademacher.bounds.method import Side
from rademacher.errors import InputError
from rademacher.reports.document import Chart, Curve, CurveChart, Report, Table
from rademacher.reports.numbers import decimals_for
from rademacher.results.audit import beside_all_rows
from rademacher.results.base import Bound, Result, result
from rademacher.wording import counted, listed, percent

RATES: dict[str, Side] = {
    "precision": "lower",
    "recall": "lower",
    "false_positive_rate": "upper",
    "sensitivity": "lower",
    "specificity": "lower",
    "negative_predictive_value": "lower",
}
TWINS = {"recall": "sensitivity", "false_positive_rate": "specificity"}  # each says what the other does
TWINS |= {second: first for first, second in TWINS.items()}
_NAMES = {"precision": "precision (PPV)", "recall": "recall (sensitivity)"}
_DISTINCT = [rate for rate in RATES if rate != "sensitivity"]


@dataclass(frozen=True, kw_only=True)
class Band:
    """One rate at each threshold of the curves.

    Attributes:
        observed: The rate on these rows. It is NaN where no example lies behind it.
        lows: The lower bounds on the rate on new examples.
        highs: The upper bounds on that rate.
    """

    observed: tuple[float, ...]
    lows: tuple[float, ...]
    highs: tuple[float, ...]

    def pessimistic(self, side: Side) -> tuple[float, ...]:
        return self.lows if side == "lower" else self.highs


@dataclass(frozen=True, kw_only=True)
class Curves:
    """The rates at up to 200 thresholds. All their bands hold together.

    Attributes:
        thresholds: The thresholds, highest first.
        precision: The share of the flagged examples that are positive.
        recall: The share of the positives that are flagged.
        sensitivity: Another name for `recall`.
        false_positive_rate: The share of the negatives that are flagged.
        specificity: The share of the negatives that are not flagged.
        negative_predictive_value: The share of the unflagged examples that are negative.
    """

    thresholds: tuple[float, ...]
    precision: Band
    recall: Band
    false_positive_rate: Band
    specificity: Band
    negative_predictive_value: Band

    @property
    def sensitivity(self) -> Band:
        return self.recall


@dataclass(frozen=True, kw_only=True)
class OperatingPoint:
    """A threshold, with bounds on its rates on new examples.

    Attributes:
        value: The threshold. An example is flagged if its score is at least this.
        rule: The same in words, such as "score >= 0.793".
        precision: The lower bound on the share of the flagged examples that are positive.
        recall: The lower bound on the share of the positives that are flagged.
        false_positive_rate: The upper bound on the share of the negatives that are flagged.
        sensitivity: Another name for `recall`.
        specificity: The lower bound on the share of the negatives that are not flagged.
        negative_predictive_value: The lower bound on the share of the unflagged examples that are negative.
        observed: Each rate on these rows, by its name.
        from_bands: The names of the rates whose bounds hold together with the curves.
    """

    value: float
    rule: str
    precision: Bound
    recall: Bound
    false_positive_rate: Bound
    sensitivity: Bound
    specificity: Bound
    negative_predictive_value: Bound
    observed: Mapping[str, float]
    from_bands: tuple[str, ...]


@result
class Threshold(Result):
    """What `threshold` returns: a cut-off for a score, with bounds on its rates on new examples.

    Unless `met` is true, `value` and the six bounds are None.

    Attributes:
        value: The threshold. Flag an example if its score is at least this. Do not round it.
        precision: The lower bound on the share of the flagged examples that are positive.
        recall: The lower bound on the share of the positives that are flagged.
        false_positive_rate: The upper bound on the share of the negatives that are flagged.
        sensitivity: Another name for `recall`.
        specificity: The lower bound on the share of the negatives that are not flagged.
        negative_predictive_value: The lower bound on the share of the unflagged examples that are negative.
        met: Whether the bounds meet all the targets.
        targets: The level that was asked for, by the name of each rate.
        closest: The chosen threshold, or failing that the one that comes nearest to the targets. It has its own
            `value`, `rule` and six bounds, and the `observed` rates.
        more_examples: About how many more examples would give an even chance of a proof. It is None if the targets
            are met, or if no number would do.
        n: The number of examples used.
        n_positive: The number of those that are positive.
        confidence: The chance that the targets hold together. The bands have the same chance, as a separate claim.
        seed: The seed that picks the rows of `one_row_each`.
        notes: What was done to the data, in sentences.
        curves: Bounds on every rate at up to 200 thresholds.
        one_row_each: If individuals have several rows, the proved answer from one row of each. It is None if they
            do not, or if no proof holds.
    """

    value: float | None
    precision: Bound | None
    recall: Bound | None
    false_positive_rate: Bound | None
    sensitivity: Bound | None
    specificity: Bound | None
    negative_predictive_value: Bound | None
    met: bool
    targets: Mapping[str, float]
    closest: OperatingPoint
    more_examples: int | None
    n: int
    n_positive: int
    confidence: float
    seed: int
    notes: tuple[str, ...]
    curves: Curves
    one_row_each: "Threshold | None" = None

    def predict(self, scores: Any) -> Booleans:
        """True for each score that the chosen threshold calls positive."""
        if self.value is None:
            raise InputError(
                "No threshold was proved to meet the target. Use closest.value, or add examples."
            )
        return np.asarray(scores, np.float64) >= self.value

    def columns(self) -> Mapping[str, Sequence[Any]]:
        table = {"threshold": list(self.curves.thresholds)}
        for rate in _DISTINCT:
            band = getattr(self.curves, rate)
            for suffix, cells in (("", band.observed), ("_low", band.lows), ("_high", band.highs)):
                table[rate + suffix] = list(cells)
        return table

    def report(self) -> Report:
        beside = (
            [beside_all_rows(self.one_row_each.n, self.one_row_each._findings()[0])]
            if self.one_row_each
            else []
        )
        return Report(
            title="Decision threshold",
            verdict=[*self._findings(), *self._togetherness(), *self.notes, *beside],
            tables=[self._table()],
            charts=self._charts(),
            assumptions=self.closest.precision.assumes,
        )

    @property
    def _shown(self) -> str:
        return "proved" if self.closest.precision.status == "proved" else "shown"

    def _findings(self) -> list[str]:
        return self._success() if self.met else self._failure()

    def _success(self) -> list[str]:
        sentences = [
            f"Call an example positive when {self.closest.rule}. On new examples, "
            f"{self._claims(self.targets or ['precision', 'recall', 'false_positive_rate'])} "
            f"({self.closest.precision.status}, {percent(self.confidence)} confidence).",
            *self._price(),
        ]
        if not self.targets:
            sentences.append(
                f"With no target given, this has the widest {self._shown} gap between recall and false positive rate."
            )
        if self.closest.observed["recall"] == 0:
            sentences.append("That threshold finds none of the positives in these rows.")
        return sentences

    def _failure(self) -> list[str]:
        wanted = [
            f"{_words(rate)} at {'least' if RATES[rate] == 'lower' else 'most'} {level:g}"
            for rate, level in self.targets.items()
        ]
        wanted_all = listed(wanted, len(RATES))
        if self.more_examples is None:
            outlook = "More examples are unlikely to help: no threshold clearly reaches that on these rows."
        else:
            rounded = int(float(f"{self.more_examples:.2g}"))
            outlook = f"It would take about {counted(rounded, 'more example')}, if the rates seen here hold."
        return [
            f"No threshold is {self._shown} to have {wanted_all} at {percent(self.confidence)} confidence.",
            f"The closest is {self.closest.rule}, where {self._claims(self.targets)} (a separate claim, with its "
            f"own {percent(self.confidence)} confidence).",
            *self._price(),
            outlook,
        ]

    def _price(self) -> list[str]:
        """What a target gives up: the errors that it does not limit."""
        seen, negatives = self.closest.observed, self.n - self.n_positive
        costs, rates = [], []
        if self.n_positive and self.targets.keys() & {"precision", "false_positive_rate", "specificity"}:
            missed = round((1 - seen["recall"]) * self.n_positive)
            costs.append(f"misses {missed:,} of the {counted(self.n_positive, 'positive')}")
            rates += ["recall"]
        if negatives and self.targets.keys() & {"recall", "sensitivity", "negative_predictive_value"}:
            flagged = round(seen["false_positive_rate"] * negatives)
            costs.append(f"flags {flagged:,} of the {counted(negatives, 'negative')}")
            rates += ["specificity", "precision"]
        rates = [rate for rate in rates if rate in self.closest.from_bands]
        rest = f" On new examples, {self._claims(rates)}." if rates else ""
        return [f"The price: it {listed(costs)} here.{rest}"] if costs else []

    def _claims(self, rates: Iterable[str]) -> str:
        return listed([f"{_words(rate)} is {self._phrase(rate)}" for rate in rates], len(RATES))

    def _decimals(self, rate: str) -> int:
        return decimals_for(abs(getattr(self.closest, rate).value - self.closest.observed[rate]))

    def _phrase(self, rate: str) -> str:
        return getattr(self.closest, rate).phrase(self._decimals(rate))

    def _togetherness(self) -> list[str]:
        if len(self.closest.from_bands) == len(RATES):
            return ["All the bounds and the ROC and precision-recall bands hold together."]
        bounds = ", and the bounds read from them," if self.closest.from_bands else ""
        return [
            f"The ROC and precision-recall bands{bounds} hold at all thresholds at once, with a separate "
            f"{percent(self.confidence)} confidence. All the figures hold together with "
            f"{percent(max(0, 1 - (2 if self.met else 3) * (1 - self.confidence)))} confidence."
        ]

    def _table(self) -> Table:
        seen = {
            rate: "none" if math.isnan(value) else f"{value:.{self._decimals(rate)}f}"
            for rate, value in self.closest.observed.items()
        }
        return Table(
            title=f"At {self.closest.rule} ({counted(self.n, 'example')}, {self.n_positive:,} positive)",
            header=("Rate", "Here", "On new examples", f"{self._shown.capitalize()} by"),
            rows=[
                (_NAMES.get(r, _words(r)), seen[r], self._phrase(r), getattr(self.closest, r).method)
                for r in _DISTINCT
            ],
            align="lrrl",
        )

    def _charts(self) -> list[Chart]:
        if not 0 < self.n_positive < self.n:
            return []
        recall, precision = self.curves.recall, self.curves.precision
        # The band is for each threshold's precision; the second line also moves its recall to the bound.
        seen = _seen(recall.observed, precision.observed, precision.lows, precision.highs)
        least = Curve(label="Both rates at their lower bounds", xs=recall.lows, ys=precision.lows)
        return [
            self._chart("ROC curve", "false_positive_rate", "recall", [_roc(self.curves)]),
            self._chart("Precision-recall curve", "recall", "precision", [seen, least]),
        ]

    def _chart(self, title: str, x: str, y: str, curves: list[Curve]) -> CurveChart:
        seen = self.closest.observed
        point = [] if math.isnan(seen[y]) else [Curve(label=self.closest.rule, xs=[seen[x]], ys=[seen[y]])]
        return CurveChart(
            title=f"{title}, with a {percent(self.confidence)} band for all thresholds at once",
            x_label=_words(x).capitalize(),
            y_label=_words(y).capitalize(),
            curves=curves + point,
        )


def _words(rate: str) -> str:
    return rate.replace("_", " ")


def _roc(curves: Curves) -> Curve:
    """At each false positive rate, the recall that a threshold surely attains and that none can pass."""
    recall, alarms = curves.recall, curves.false_positive_rate
    xs = np.array([0, *alarms.observed])
    lows = np.array([0, *recall.lows])[np.maximum.accumulate(alarms.highs).searchsorted(xs, "right")]
    highs = np.array([*recall.highs, 1])[np.maximum.accumulate(alarms.lows).searchsorted(xs, "right")]
    return _seen(xs.tolist(), [0, *recall.observed], lows.tolist(), highs.tolist())


def _seen(xs: Sequence[float], ys: Sequence[float], lows: Sequence[float], highs: Sequence[float]) -> Curve:
    return Curve(label="These rows", xs=xs, ys=ys, lows=lows, highs=highs)
