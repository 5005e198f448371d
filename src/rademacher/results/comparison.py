"""The result of `compare`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from rademacher.bounds.method import Status
from rademacher.data.asking import Doubt
from rademacher.reports.as_json import NOT_IN_JSON
from rademacher.reports.document import Report
from rademacher.results.backtest import Backtest
from rademacher.results.backtest_report import with_backtest
from rademacher.results.base import Bound, RademacherBound, Result, result


@dataclass(frozen=True, slots=True)
class Candidate:
    """One row of the ranking. Each pair of ends holds for all candidates at once, or is None."""

    name: Hashable
    rank: int  # from 1; ties share a rank
    score: float
    could_be_best: bool
    low: float | None  # proved
    high: float | None
    calibrated_low: float | None  # of the same status as `Comparison.calibrated`
    calibrated_high: float | None


@dataclass(frozen=True, kw_only=True)
class Gain:
    """The winner against the baseline. A positive gain is an improvement, whichever direction is better."""

    name: Hashable
    score: float
    gain: float
    proved: Bound | None
    calibrated: Bound | None


@dataclass(frozen=True, kw_only=True)
class NewGroups:
    """Bounds on the winner for new values of a column by which the scores cluster."""

    column: Hashable
    n: int
    proved: Bound | None
    calibrated: Bound | None


@result
class Comparison(Result):
    """Bounds on the winner hold for every co-winner. docs/compare.md describes each field."""

    n: int
    winner: Hashable
    co_winners: tuple[Hashable, ...]
    score: float
    luck: float
    luck_status: Status
    proved: Bound | None
    why_no_proof: str | None
    calibrated: Bound | None
    population: str
    new_groups: NewGroups | None
    could_be_best: tuple[Hashable, ...]
    could_be_best_status: Status
    baseline: Gain | None
    backtest: Backtest | None
    complexity: float
    rademacher: RademacherBound | None
    metric: str
    measure: str | None
    periods_per_year: float | None
    lower_is_better: bool
    score_range: tuple[float, float] | None
    unit: str
    n_units: int
    n_tried: int
    confidence: float
    n_draws: int
    seed: int | None
    ignored: Mapping[str, str]
    caveats: tuple[str, ...]
    assumptions: tuple[str, ...]
    candidates: tuple[Candidate, ...]
    leads_by_chance: tuple[float, ...] = field(metadata=NOT_IN_JSON)
    # Other ways to read the table that have the same winner, each with the question that tells them apart.
    other_readings: tuple[tuple[Doubt, "Comparison"], ...] = field(
        default=(), metadata=NOT_IN_JSON, compare=False
    )

    @property
    def adjusted_score(self) -> float:
        """The winner's score with the luck taken out."""
        return self.score + self.luck if self.lower_is_better else self.score - self.luck

    def report(self) -> Report:
        from rademacher.results.comparison_report import comparison_report

        report = comparison_report(self)
        return with_backtest(report, self, self.backtest) if self.backtest else report

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {
            column.name: [getattr(candidate, column.name) for candidate in self.candidates]
            for column in fields(Candidate)
        }
