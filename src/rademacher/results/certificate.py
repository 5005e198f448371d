"""The result of `certify`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rademacher.reports.document import IntervalChart, Marker, Report, Table
from rademacher.reports.numbers import decimals_for, rounded_up
from rademacher.results.base import Bound, RademacherBound, Result, result
from rademacher.wording import counted, percent


@dataclass(frozen=True, kw_only=True)
class Considered:
    """One of the classes or models that `certify` chose among. The bounds of all of them hold at once.

    Attributes:
        name: What it is, in words.
        training_error: The share of the rows that it gets wrong.
        proved: The upper bound on its true error.
        chosen: Whether it is the one that the certificate is for.
    """

    name: str
    training_error: float
    proved: float
    chosen: bool


@result
class Certificate(Result):
    """What `certify` returns for a class or a fitted model: a classifier, and upper bounds on its true error.

    Each bound holds alone, so do not take the least of them. Quote `proved`.

    Attributes:
        name: What the classifier is, in words.
        model: The classifier, which has `predict`. It is None for a `Custom` class, whose optimiser returns only
            values.
        rule: The classifier as lines of text, if it is the best member of a class.
        n: The number of rows used.
        n_features: The number of columns used.
        errors: The number of those rows that it gets wrong.
        training_error: The share of those rows that it gets wrong.
        proved: The certificate, which is an upper bound on the error rate on new rows.
        rademacher: The bound that Rademacher complexity gives. It is None for a class on more than two labels.
        theorem_3: The textbook bound from the same complexity. It is None there too, and for margin bounds.
        guessing_error: The error rate, on these rows, of always predicting the commonest label.
        beats_guessing: Whether `proved` is below `guessing_error`.
        candidates: Each class or model that was on offer.
        n_draws: The number of sign draws behind `rademacher`, or 0 if a formula limits the complexity.
        seed: The seed of the random draws.
        notes: What was done to the data, in sentences.
        tightened: For a fitted tree, the certificate of a copy whose thresholds are lowered to values of the rows.
            It is None if it would be no tighter, or if rows look like copies.
    """

    name: str
    model: Any
    rule: tuple[str, ...]
    n: int
    n_features: int
    errors: int
    training_error: float
    proved: Bound
    rademacher: RademacherBound | None
    theorem_3: float | None
    guessing_error: float
    beats_guessing: bool
    candidates: tuple[Considered, ...]
    n_draws: int
    seed: int
    notes: tuple[str, ...] = ()
    tightened: "Certificate | None" = None

    def report(self) -> Report:
        decimals = decimals_for(self.proved.value - self.training_error)
        return Report(
            title="How often can this classifier err?",
            verdict=self._verdict(decimals),
            tables=[*self._rule_table(), *self._choice_table(decimals), self._bounds_table(decimals)],
            charts=[self._chart()],
            assumptions=self.proved.assumes,
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        names = ("name", "training_error", "proved", "chosen")
        return {name: [getattr(candidate, name) for candidate in self.candidates] for name in names}

    def _verdict(self, decimals: int) -> list[str]:
        sentences = [
            f"The true error of {self.name} is {self.proved.phrase(decimals)} "
            f"(proved, {percent(self.proved.confidence)} confidence).",
            f"Its training error is {self.training_error:.{decimals}f}: {counted(self.errors, 'error')} on "
            f"{counted(self.n, 'row')} of {counted(self.n_features, 'feature')}.",
        ]
        if not self.beats_guessing:
            sentences.append(
                "That bound is no better than guessing: always predicting the commonest label errs on "
                f"{self.guessing_error:.{decimals}f} of these rows. {self._remedy()}"
            )
        if len(self.candidates) > 1:
            sentences.append(
                f"It has the lowest bound of {len(self.candidates):,}, and pays for that choice."
            )
        if self.tightened:
            sentences.append(
                "A copy with each threshold lowered to a row's value (tightened.model) predicts the same on these "
                f"rows, and its true error is {self.tightened.proved.phrase(decimals)} (proved)."
            )
        if self.rademacher is None and not hasattr(self.model, "tree_"):
            sentences.append("The Rademacher bound of a class needs two labels, so none is shown.")
        return [*sentences, *self.notes]

    def _remedy(self) -> str:
        if self.training_error >= self.guessing_error:
            return "The model does no better even on them."
        return "An unfitted estimator (--model) is certified on held-out rows, which often proves more."

    def _bounds(self) -> list[tuple[str, float]]:
        bounds = [(self.proved.method, self.proved.value)]
        if self.rademacher and self.rademacher.method != self.proved.method:
            bounds.append((self.rademacher.method, self.rademacher.value))
        if self.theorem_3 is not None:
            bounds.append(("textbook Rademacher bound", self.theorem_3))
        return [(method[0].upper() + method[1:], value) for method, value in bounds]

    def _bounds_table(self, decimals: int) -> Table:
        title = "Bounds"
        if self.rademacher and self.n_draws:
            title += (
                f" (Rademacher complexity {self.rademacher.complexity:.{decimals}f}"
                f" ± {self.rademacher.standard_error:.{decimals + 1}f}, from {self.n_draws:,} sign draws)"
            )
        elif self.rademacher and self.theorem_3 is not None:
            title += f" (Rademacher complexity at most {rounded_up(self.rademacher.complexity, decimals)})"
        rows = [(method, rounded_up(value, decimals + 1), "proved") for method, value in self._bounds()]
        return Table(title=title, header=("Method", "True error at most", "Status"), rows=rows, align="lrl")

    def _rule_table(self) -> list[Table]:
        rows = [(line,) for line in self.rule]
        return (
            [Table(title="The rule", header=("Which label it gives",), rows=rows, align="l")] if rows else []
        )

    def _choice_table(self, decimals: int) -> list[Table]:
        if len(self.candidates) == 1:
            return []
        rows = [
            (
                f"{position}. {each.name}" + " (chosen)" * each.chosen,
                f"{each.training_error:.{decimals}f}",
                rounded_up(each.proved, decimals),
            )
            for position, each in sorted(enumerate(self.candidates, 1), key=lambda pair: pair[1].proved)
        ]
        header = ("Model", "Training error", "True error at most")
        return [Table(title="The choice", header=header, rows=rows, align="lrr", screen_rows=8)]

    def _chart(self) -> IntervalChart:
        methods, values = zip(*self._bounds(), strict=True)
        return IntervalChart(
            title="From the training error to each bound",
            x_label="Error",
            labels=methods,
            values=[self.training_error] * len(values),
            lows=[self.training_error] * len(values),
            highs=values,
            marked=[position == 0 for position in range(len(values))],
            marked_label="The certificate",
            unmarked_label="For comparison",
            markers=[Marker(label=f"Guessing: {self.guessing_error:.3f}", value=self.guessing_error)],
        )
