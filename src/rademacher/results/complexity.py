"""The result of `complexity`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import field
from typing import Any

from rademacher.bounds.method import Status
from rademacher.numberlike import NumberLike
from rademacher.reports.as_json import NOT_IN_JSON
from rademacher.reports.document import Chart, Histogram, Marker, Report
from rademacher.reports.numbers import decimals_for
from rademacher.results.base import Result, result
from rademacher.wording import counted

NOT_EXACT = "The optimiser is not declared exact, so the figure may be too low and certifies nothing."


def estimate(value: float, standard_error: float) -> str:
    """Such as '0.1231 (standard error 0.0004)'."""
    if standard_error <= 1e-6 * abs(value):
        return _figure(value, standard_error)
    return f"{_figure(value, standard_error)} (standard error {_figure(standard_error, standard_error)})"


def _figure(value: float, standard_error: float) -> str:
    """With the digits that the error leaves meaningful."""
    exact = standard_error <= 1e-6 * abs(value)
    return f"{value:.6g}" if exact else f"{value:.{decimals_for(10 * standard_error)}f}"


def definition(*, absolute: bool) -> str:
    term = "|mean of sign × value|" if absolute else "mean of sign × value, with no absolute value"
    return f"Complexity is the average, over random signs, of the largest {term}."


@result
class Complexity(Result, NumberLike):
    """What `complexity` returns. It compares and formats as its `value`.

    Attributes:
        value: The empirical Rademacher complexity.
        standard_error: The typical error in `value` from drawing only some sign vectors. It is 0 if all were used.
        exact: Whether every sign vector was used, and each maximum is exact.
        exact_maximum: Whether the best fit to each sign vector was found exactly. Only a `Custom` class can miss
            it.
        status: "proved" if `exact`, "diagnostic" without an exact maximum, and otherwise "approximate".
        absolute: Whether the absolute value of each sum was taken.
        subject: The class or table, in words.
        binary: Whether the functions are classifiers, which count as ±1.
        n: The number of rows.
        n_draws: The number of sign vectors.
        seed: The seed of the signs, or None if every sign vector was used.
        notes: How to read the figure, in sentences.
        terms: Up to 2,000 of the best fits that were averaged.
        pictures: The further charts of `plot()`, each made on first use.
    """

    value: float
    standard_error: float  # from the sign draws; 0 if all were used
    exact: bool  # every sign vector was used, and each maximum is exact
    exact_maximum: bool
    status: Status
    absolute: bool
    subject: str
    binary: bool  # the functions are ±1 classifiers
    n: int
    n_draws: int
    seed: int | None  # None if every sign vector was used
    notes: tuple[str, ...]
    terms: tuple[float, ...] = field(metadata=NOT_IN_JSON)  # up to 2,000 of what was averaged
    pictures: Mapping[Hashable, Chart] = field(default_factory=dict, metadata=NOT_IN_JSON)

    def report(self) -> Report:
        source = (
            f"It is {'exact: ' if self.exact else ''}the mean over all {self.n_draws:,} sign vectors."
            if self.seed is None
            else f"It is estimated from {self.n_draws:,} sign draws (seed {self.seed})."
        )
        verdict = [
            f"The Rademacher complexity of {self.subject} on {counted(self.n, 'row')} is "
            f"{estimate(self.value, self.standard_error)}.",
            source if self.exact_maximum else f"{source} {NOT_EXACT}",
        ]
        if self.binary and not self.absolute:
            verdict.append(
                f"With coin flips as labels, the best gets {(1 + self.value) / 2:.1%} right on average."
            )
        chart = Histogram(
            title="The best fit to each draw of signs",
            x_label="best fit to the signs"
            if self.binary
            else "best fit to the signs, less noise of mean zero",
            values=self.terms,
            markers=[
                Marker(label=f"Complexity: {_figure(self.value, self.standard_error)}", value=self.value)
            ],
        )
        return Report(
            title="Rademacher complexity",
            verdict=verdict,
            charts=[chart],
            slow_charts=self.pictures.values(),
            assumptions=[definition(absolute=self.absolute), *self.notes],
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        names = ("subject", "value", "standard_error", "exact", "status", "absolute", "n", "n_draws")
        return {name: [getattr(self, name)] for name in names}
