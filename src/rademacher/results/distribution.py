"""The results of `distributional_complexity` and `uniform_deviation`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rademacher.bounds.method import Status
from rademacher.numberlike import NumberLike
from rademacher.reports.document import Histogram, IntervalChart, Marker, Report
from rademacher.reports.numbers import decimals_for
from rademacher.results.base import Bound, Result, result
from rademacher.results.complexity import definition, estimate
from rademacher.wording import counted, percent

_SURPRISING = 4  # standard errors


@result
class DistributionalComplexity(Result, NumberLike):
    """What `distributional_complexity` returns. It compares and formats as its `value`.

    Attributes:
        value: The estimate of the mean complexity over all samples of `n` rows.
        standard_error: The typical error in `value`. From one sample, it covers only the sign draws.
        proved: The upper end of the interval, or None if there is no proof.
        proved_lower: The lower end of the interval. Both ends hold together.
        why_unproved: The reason, if there is no interval.
        absolute: Whether the absolute value of each sum was taken.
        subject: The class, in words.
        n: The number of rows in each sample.
        n_samples: The number of samples.
        n_draws: The number of sign vectors for each sample.
        seed: The seed of the samples and the signs.
    """

    value: float
    standard_error: float  # from one sample, that of the sign draws alone
    proved: Bound | None  # the upper end of the interval
    proved_lower: Bound | None
    why_unproved: str | None
    absolute: bool
    subject: str
    n: int
    n_samples: int
    n_draws: int  # for each sample
    seed: int

    def report(self) -> Report:
        quantity = f"the distributional complexity of {self.subject} at {counted(self.n, 'row')}"
        if self.proved and self.proved_lower:
            decimals = decimals_for(self.proved.value - self.proved_lower.value)
            first = (
                f"With {percent(self.proved.confidence)} confidence, {quantity} is between "
                f"{self.proved_lower.figure(decimals)} and {self.proved.figure(decimals)} (proved)."
            )
        else:
            first = f"No interval is proved for {quantity}. {self.why_unproved}"
        if self.n_samples == 1:
            second = f"On this one sample it is {self.value:.3g}, from"
        else:
            second = (
                f"The mean over {self.n_samples:,} samples is {estimate(self.value, self.standard_error)}, "
                "each from"
            )
        low, high = self._ends()
        chart = IntervalChart(
            title="Estimate and proved interval",
            x_label="distributional complexity",
            labels=[self.subject],
            values=[self.value],
            lows=[-math.inf if low is None else low],
            highs=[math.inf if high is None else high],
            marked=[self.proved is not None],
            marked_label="proved",
            unmarked_label="not proved",
        )
        return Report(
            title="Distributional Rademacher complexity",
            verdict=[first, f"{second} {self.n_draws:,} sign draws (seed {self.seed})."],
            charts=[chart],
            assumptions=[definition(absolute=self.absolute), *(self.proved.assumes if self.proved else ())],
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        low, high = self._ends()
        return {"value": [self.value], "standard_error": [self.standard_error], "low": [low], "high": [high]}

    def _ends(self) -> list[float | None]:
        return [None if end is None else end.value for end in (self.proved_lower, self.proved)]


@result
class UniformDeviation(Result):
    """What `uniform_deviation` returns. In theory, `value` is at most twice `complexity`.

    Attributes:
        value: The mean of `deviations`.
        standard_error: The typical error in `value` from drawing only so many samples.
        complexity: The mean Rademacher complexity of the same samples.
        complexity_standard_error: The typical error in `complexity`.
        status: Always "approximate", since the figures come from a simulation.
        absolute: Whether a difference counted in either direction.
        subject: The class, in words.
        n: The number of rows in each sample.
        n_draws: The number of sign vectors for each sample.
        seed: The seed of the samples and the signs.
        deviations: For each sample, the most by which a member's true mean exceeded its sample mean.
    """

    value: float  # the mean of `deviations`
    standard_error: float
    complexity: float  # R, on the same samples
    complexity_standard_error: float
    status: Status
    absolute: bool
    subject: str
    n: int
    n_draws: int  # for each sample
    seed: int
    deviations: tuple[float, ...]  # Δ on each sample

    def report(self) -> Report:
        bound, bound_error = 2 * self.complexity, 2 * self.complexity_standard_error
        verdict = [
            f"Over {len(self.deviations):,} samples of {counted(self.n, 'row')}, the uniform deviation Δ of "
            f"{self.subject} averages {estimate(self.value, self.standard_error)}.",
            f"Its bound, twice the Rademacher complexity R, is {estimate(bound, bound_error)}.",
        ]
        if self.value <= bound:
            verdict.append("So E[Δ] ≤ 2R holds here.")
        elif self.value - bound <= _SURPRISING * (self.standard_error + bound_error) + 1e-9 * abs(bound):
            verdict.append("The two are equal within simulation error, which E[Δ] ≤ 2R allows.")
        else:
            verdict.append(
                "That breaks E[Δ] ≤ 2R. Check that the means are those of the sampler, and that its rows are "
                "independent."
            )
        gap = "|true mean − sample mean|" if self.absolute else "true mean less sample mean"
        chart = Histogram(
            title="The uniform deviation on each sample",
            x_label="Δ",
            values=self.deviations,
            markers=[
                Marker(label=f"mean {self.value:.3g}", value=self.value),
                Marker(label=f"2R {bound:.3g}", value=bound),
            ],
        )
        return Report(
            title="Uniform deviation",
            verdict=verdict,
            charts=[chart],
            assumptions=[f"Δ is the largest {gap} in the class.", definition(absolute=self.absolute)],
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {"deviation": self.deviations}
