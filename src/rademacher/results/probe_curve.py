"""What `probe_curve` returns."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from rademacher.bounds.method import Status
from rademacher.reports.document import Curve, CurveChart, Report, Table
from rademacher.results.base import Result, result
from rademacher.results.probe import FIGURES, NOT_A_BOUND, SCALE, Probe
from rademacher.wording import listed

_BAND = 2  # standard errors
_LOG_SPAN = 10  # values that span more than this factor get a logarithmic axis


@result
class ProbeCurve(Result):
    """What `probe_curve` returns: a `Probe` for each value of a setting, or for each number of rows.

    Attributes:
        model: The model's name.
        parameter: The setting that was varied, or None for a curve over the number of rows.
        values: The values of the setting, or the numbers of rows.
        points: The `Probe` at each of `values`.
        complexity: The capacity at each of `values`.
        interrupted: Whether Ctrl-C ended the curve early.
        notes: What was done to the data, in sentences.
        status: Always "diagnostic", since no figure here is a bound.
    """

    model: str
    parameter: str | None  # None for a curve over the number of rows
    values: tuple[Any, ...]  # the settings, or the numbers of rows
    points: tuple[Probe, ...]  # one for each value
    interrupted: bool
    notes: tuple[str, ...] = ()
    status: Status = "diagnostic"

    @property
    def complexity(self) -> tuple[float, ...]:
        return tuple(point.complexity for point in self.points)

    @property
    def _varied(self) -> str:
        return self.parameter or "n"

    @property
    def _numeric(self) -> bool:
        return all(isinstance(v, Real) and not isinstance(v, bool) and math.isfinite(v) for v in self.values)

    def columns(self) -> Mapping[str, Sequence[Any]]:
        values = list(self.values if self._numeric else map(str, self.values))
        return {self._varied: values} | {
            name: [getattr(point, name) for point in self.points] for name in FIGURES
        }

    def report(self) -> Report:
        first = self.points[0]
        header = (self._varied, "capacity", "std. error", "training", "suggested gap", "cross-validated gap")
        rows = [
            (
                _named(value),
                f"{point.complexity:z.3f}",
                f"{point.standard_error:.3f}",
                *map(first.figure, (point.training_error, point.suggested_gap, point.cross_validated_gap)),
            )
            for value, point in zip(self.values, self.points, strict=True)
        ]
        title = f"Capacity, and {first.error_name} on the real labels"
        return Report(
            title=f"Coin-flip test of {self.model} over {self._varied}",
            verdict=self._verdict(),
            tables=[Table(title=title, header=header, rows=rows, align="lrrrrr")],
            charts=self._charts(),
            assumptions=[NOT_A_BOUND, first.coins(), *self.notes],
        )

    def _verdict(self) -> list[str]:
        ends = [
            f"{self.points[end].complexity:z.3f} at {self._varied} = {_named(self.values[end])}"
            for end in sorted({0, len(self.points) - 1})
        ]
        sentences = [f"{self.model} has capacity {listed(ends)}, {SCALE}."]
        if memorising := [_named(v) for v, p in zip(self.values, self.points, strict=True) if p.memorises]:
            sentences.append(
                f"At {self._varied} = {listed(memorising, 6)} it can memorise anything, so its training "
                "error there says nothing about new rows."
            )
        if self.interrupted:
            sentences.append("It was interrupted, so the curve is incomplete.")
        elif any(point.stopped == "time_budget" for point in self.points):
            sentences.append("The time budget cut the draws short.")
        return sentences

    def _charts(self) -> list[CurveChart]:
        positions = self.values if self._numeric else range(len(self.values))
        xs, points = zip(*sorted(zip(positions, self.points, strict=True), key=lambda p: p[0]), strict=True)
        margins = [_BAND * point.standard_error if point.n_draws > 1 else 0.0 for point in points]
        ys = [point.complexity for point in points]
        capacity = Curve(
            label=f"capacity ± {_BAND} standard errors",
            xs=xs,
            ys=ys,
            lows=[y - margin for y, margin in zip(ys, margins, strict=True)],
            highs=[y + margin for y, margin in zip(ys, margins, strict=True)],
        )
        errors = {
            "training": [point.training_error for point in points],
            "training + suggested gap": [point.training_error + point.suggested_gap for point in points],
            "cross-validated": [point.cross_validated_error for point in points],
        }
        curves = [Curve(label=label, xs=xs, ys=ys) for label, ys in errors.items() if None not in ys]
        axis: dict[str, Any] = {
            "x_label": self.parameter or "rows",
            "log_x": self._numeric and xs[0] > 0 and xs[-1] > _LOG_SPAN * xs[0],
            "x_names": None if self._numeric else [_named(value) for value in self.values],
        }
        return [
            CurveChart(title="Fit to coin flips", y_label="capacity", curves=[capacity], **axis),
            CurveChart(title="Fit to the real labels", y_label=points[0].error_name, curves=curves, **axis),
        ]


def _named(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
