"""The result of `audit`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Booleans
from rademacher.bounds.method import Status
from rademacher.classes.slices.conditions import Condition
from rademacher.data.column import as_columns
from rademacher.data.names import quoted
from rademacher.errors import InputError
from rademacher.reports.document import Chart, Curve, CurveChart, IntervalChart, Marker, Report, Table
from rademacher.reports.numbers import decimals_for, rounded_up
from rademacher.results.base import Bound, Result, result
from rademacher.wording import counted, percent

AMONG = {
    "false positive rate": "negative example",
    "false negative rate": "positive example",
    "precision": "predicted positive",
}
_HEADLINE_SHARE = 0.1  # of the rows, for the ceiling that the verdict quotes


@dataclass(frozen=True, kw_only=True)
class WorseSlice:
    """A set of rows on which the model does worse than on the rest.

    Attributes:
        description: Its conditions in words, such as "age < 35 and region = west".
        size: The number of its rows.
        rate: The mean loss of its rows.
        rest: The mean loss of all the other rows.
        at_least: The lower bound on its rate on new examples.
        at_most: The upper bound on that rate.
        status: How sure it is that the slice is worse than the rest.
        conditions: Its conditions, with their exact cut points.
        folded: The descriptions of nearly equal slices that also passed.
    """

    description: str
    size: int
    rate: float
    rest: float
    at_least: Bound
    at_most: Bound
    status: Status
    conditions: tuple[Condition, ...]
    folded: tuple[str, ...]

    def contains(self, X: Any) -> Booleans:
        """True for each row of `X` that is in the slice."""
        columns = as_columns(X, [condition.column for condition in self.conditions])
        return np.logical_and.reduce(
            [each.holds(column) for each, column in zip(self.conditions, columns, strict=True)]
        )


@dataclass(frozen=True, kw_only=True)
class Ceiling:
    """A limit on how bad any large slice can be, whether it is listed or not.

    Attributes:
        size: The fewest rows of the slices that it covers.
        at_most: No searched slice with that many rows has a true rate above this.
    """

    size: int
    at_most: Bound


@result
class Audit(Result):
    """What `audit` returns from a search: the slices on which a model is worse, and limits on all the others.

    All its proved claims hold together, including those of `false_positives` and `false_negatives`.

    Attributes:
        worse: The slices shown to be worse than the rest. The one that best explains the excess comes first.
            Each has a `description`, `conditions`, `contains(X)`, `size`, `rate` and `status`. Its `rest` is the rate
            outside it, and `at_least` and `at_most` bound its rate on new examples.
        overall: The mean loss of all the rows used.
        overall_at_most: The upper bound on the mean loss on new examples.
        ceilings: For several sizes, a limit on every searched slice that is at least so large.
        suspected: The slices that pass only the permutation test.
        p_value: The exact chance of so bad a slice if the losses had nothing to do with the columns. It is None if
            the permutation test did not run.
        measure: What the loss is, such as "error rate".
        n: The number of rows used.
        n_searched: The number of slices searched.
        columns_searched: The columns that gave conditions.
        depth: The most conditions in a slice.
        min_size: The fewest rows in a slice.
        confidence: The chance that all the bounds hold together.
        n_draws: The number of shuffles in the permutation test.
        seed: The seed of the random draws.
        notes: What was done to the data, in sentences.
        ids: The columns that were left out as ids.
        false_positives: The audit of the false positive rate, or None without a positive label or negative rows.
        false_negatives: The audit of the false negative rate, or None without a positive label or positive rows.
    """

    worse: tuple[WorseSlice, ...]
    overall: float
    overall_at_most: Bound
    ceilings: tuple[Ceiling, ...]
    suspected: tuple[WorseSlice, ...]
    p_value: float | None
    measure: str
    n: int
    n_searched: int
    columns_searched: tuple[Hashable, ...]
    depth: int
    min_size: int
    confidence: float
    n_draws: int
    seed: int
    notes: tuple[str, ...]
    ids: tuple[Hashable, ...] = ()
    false_positives: "Audit | None" = None
    false_negatives: "Audit | None" = None

    @property
    def parts(self) -> list["Audit"]:
        """This audit, and those of the false positives and negatives if there are any."""
        return [part for part in (self, self.false_positives, self.false_negatives) if part is not None]

    @property
    def _shown(self) -> str:
        return "proved" if self.overall_at_most.status == "proved" else "shown to be"

    def ceiling(self, size: int) -> Bound:
        """A bound on the true rate of every searched slice with at least `size` rows."""
        if not self.ceilings:
            raise InputError("No slice was searched. Lower min_size, or give more rows.")
        return [self.ceilings[0], *(c for c in self.ceilings if c.size <= size)][-1].at_most

    def columns(self) -> Mapping[str, Sequence[Any]]:
        pairs = [(part, found) for part in self.parts for found in part.worse + part.suspected]
        plain = ("description", "status", "size", "rate", "rest")
        return {
            "measure": [part.measure for part, _ in pairs],
            **{name: [getattr(found, name) for _, found in pairs] for name in plain},
            "at_least": [found.at_least.value for _, found in pairs],
            "at_most": [found.at_most.value for _, found in pairs],
        }

    def report(self) -> Report:
        lead, *rest = parts = sorted(self.parts, key=lambda part: part._strength, reverse=True)
        others = " ".join(part._summary() for part in rest)
        return Report(
            title="Audit of slices",
            verdict=[*lead._findings(), *lead._reassurance(), *filter(None, [others]), *self.notes],
            tables=[table for part in parts for table in part._tables(len(parts))],
            charts=[chart for part in parts for chart in part._charts()],
            assumptions=[*self.overall_at_most.assumes, *self._small_print()],
        )

    @property
    def _strength(self) -> tuple[bool, bool, float]:
        """Proved before suspected; then by how far the clearest slice's lower bound is above the rest."""
        found = self.worse + self.suspected
        return bool(self.worse), bool(found), found[0].at_least.value - found[0].rest if found else 0.0

    def _small_print(self) -> list[str]:
        lines = [f"These are ids, and were not searched: {quoted(self.ids)}."] if self.ids else []
        shown = [found for part in self.parts for found in part.worse + part.suspected]
        if any(condition.shortened for found in shown for condition in found.conditions):
            lines.append(
                "Long cut points are printed short, and pick the same rows here. The bounds are for the exact "
                "ones, which are in each slice's `conditions`."
            )
        return lines

    @property
    def _decimals(self) -> int:
        return decimals_for(self.overall_at_most.value - self.overall)

    def _number(self, value: float) -> str:
        return f"{value:.{self._decimals}f}"

    def _how_many(self) -> str:
        count = len(self.worse)
        return f"{counted(count, 'slice') if count else 'no slice'} {'are' if count > 1 else 'is'} {self._shown} worse"

    def _findings(self) -> list[str]:
        outcome = (
            f"Of {counted(self.n_searched, 'slice')} searched, {self._how_many()} than the rest "
            f"({percent(self.confidence)} confidence, for all bounds together)."
        )
        if not self.n_searched:
            outcome = f"There is nothing to search, so no slice is {self._shown} worse."
        sentences = [
            f"{outcome} The overall {self.measure} is "
            f"{self._number(self.overall)} on {counted(self.n, AMONG.get(self.measure, 'row'))}."
        ]
        if self.worse:
            first = self.worse[0]
            sentences.insert(
                0,
                f"The {self.measure} is {self._shown} worse where {first.description}: {self._number(first.rate)} on "
                f"{counted(first.size, AMONG.get(self.measure, 'row'))}, against {self._number(first.rest)} on the "
                f"rest. On new examples it is {first.at_least.phrase(self._decimals)}.",
            )
        if self.suspected:
            sentences.append(
                f"A permutation test, which is tighter but no proof for any one slice, also points to "
                f"{counted(len(self.suspected), 'slice')}, marked calibrated."
            )
        if self.p_value is not None and not self.worse:
            sentences.append(
                f"If the losses had nothing to do with the columns, some slice would stand out as much as the "
                f"top one with probability {rounded_up(self.p_value)} ({counted(self.n_draws, 'shuffle')})."
            )
        return sentences

    def _reassurance(self) -> list[str]:
        if not self.ceilings:
            return []
        widest = self.ceilings[0].at_most.value  # often the end of the range, which says nothing
        telling = [c for c in self.ceilings if c.at_most.value < widest] or [self.ceilings[0]]
        shown = [telling[0], *(c for c in telling if c.size <= _HEADLINE_SHARE * self.n)][-1]
        return [
            f"No searched slice with at least {counted(shown.size, 'row')} has a true {self.measure} above "
            f"{shown.at_most.figure(self._decimals)}."
        ]

    def _summary(self) -> str:
        return f"The {self.measure} is {self._number(self.overall)} overall, and {self._how_many()}."

    def _tables(self, parts: int) -> list[Table]:
        decimals = self._decimals
        slices = Table(
            title=f"Slices with a higher {self.measure}",
            header=("Slice", "Rows", "Here", "Rest", "At least", "At most", "Status"),
            rows=[
                (
                    found.description,
                    f"{found.size:,}",
                    *map(self._number, (found.rate, found.rest)),
                    found.at_least.figure(decimals),
                    found.at_most.figure(decimals),
                    found.status,
                )
                for found in self.worse + self.suspected
            ],
            align="lrrrrrl",
            screen_rows=10 if parts == 1 else 4,
        )
        ceilings = Table(
            title=f"The highest true {self.measure} of any searched slice",
            header=("With at least this many rows", "At most"),
            rows=[(f"{ceiling.size:,}", ceiling.at_most.figure(decimals)) for ceiling in self.ceilings],
            align="rr",
            screen_rows=0,
        )
        return [table for table in (slices, ceilings) if table.rows]

    def _charts(self) -> list[Chart]:
        charts: list[Chart] = []
        if shown := self.worse + self.suspected:
            charts.append(
                IntervalChart(
                    title=f"Slices with a higher {self.measure}, and bounds that hold together",
                    x_label=self.measure.capitalize(),
                    labels=[found.description for found in shown],
                    values=[found.rate for found in shown],
                    lows=[found.at_least.value for found in shown],
                    highs=[found.at_most.value for found in shown],
                    marked=[found in self.worse for found in shown],
                    marked_label=f"{self._shown.capitalize()} worse",
                    unmarked_label="Passes the permutation test",
                    markers=[Marker(label=f"Overall: {self._number(self.overall)}", value=self.overall)],
                )
            )
        if sizes := [ceiling.size for ceiling in self.ceilings]:
            charts.append(
                CurveChart(
                    title=f"The highest true {self.measure} that a searched slice can have",
                    x_label="Slices with at least this many rows",
                    y_label=self.measure.capitalize(),
                    curves=[
                        Curve(
                            label=f"{self.overall_at_most.status.capitalize()} upper bound",
                            xs=sizes,
                            ys=[c.at_most.value for c in self.ceilings],
                        ),
                        Curve(label="Overall", xs=sizes, ys=[self.overall] * len(sizes)),
                    ],
                    log_x=True,
                )
            )
        return charts


def beside_all_rows(n: int, verdict: str) -> str:
    """Introduces the proved answer, from one row of each individual."""
    return (
        f"A proof needs independent rows, so one_row_each draws one from each of the {n:,} groups, which then count "
        f"equally: {verdict[0].lower()}{verdict[1:]}"
    )
