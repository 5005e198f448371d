"""The figures that `compare` finds, apart from how they are shown."""

import math
import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from rademacher.bounds.method import Status
from rademacher.layout.layout import Layout
from rademacher.reports.as_json import NOT_IN_JSON
from rademacher.results.backtest import Backtest
from rademacher.results.base import Bound, RademacherBound, Result, result
from rademacher.results.on_demand import Deferred
from rademacher.results.pairs import RankRanges

Move = Callable[[float, float], float]  # from a bound and its estimate to a new bound
_OVER_USUAL = 1.3  # a margin up to this many times the usual one shrinks as that does


def rows_to_settle(n: int, estimate: float, end: Bound, usual: Bound | None, bar: float) -> int | None:
    """About how many more rows would bring `end` past `bar`, were the estimate to stay as it is.

    The usual margin shrinks as 1/√n. What a bound adds for rows that did not show shrinks as 1/n.
    """
    margin, room = abs(end.value - estimate), abs(bar - estimate)
    if room < 1e-12:
        return None
    slow = margin if usual is None else min(margin, _OVER_USUAL * abs(usual.value - estimate))
    times = ((slow + math.sqrt(slow**2 + 4 * room * (margin - slow))) / (2 * room)) ** 2
    rows = max(1.0, 1.05 * n * (times - 1))
    return int(float(f"{rows:.2g}")) if rows < 1e12 else None


@dataclass(frozen=True, slots=True)
class Candidate(Deferred):
    """One row of the ranking. Each pair of ends holds for all candidates at once, or is None.

    Attributes:
        name: Its column's name, or its position in an array.
        rank: Its place on these rows, from 1. Ties share a rank.
        score: Its score on these rows.
        could_be_best: Whether no other candidate is shown to beat it.
        low, high: The proved ends of its true score.
        calibrated_low, calibrated_high: The ends that have the status of `Comparison.calibrated`.
        best_rank, worst_rank: The ends of its true rank among the candidates in the table.
        behind_at_most: How far its true score can be behind the best of those ranked.
    """

    name: Hashable
    rank: int
    score: float
    could_be_best: bool
    low: float | None
    high: float | None
    calibrated_low: float | None
    calibrated_high: float | None
    best_rank: int
    worst_rank: int
    behind_at_most: float | None


@dataclass(frozen=True, kw_only=True)
class Gain:
    """The winner against the baseline.

    Attributes:
        name, score: The baseline, and its score on these rows.
        gain: The winner's lead over it. A positive gain is an improvement, whichever direction is better.
        proved, calibrated: Lower bounds on the true gain, which allow for the picking of the winner.
    """

    name: Hashable
    score: float
    gain: float
    proved: Bound | None
    calibrated: Bound | None


@dataclass(frozen=True, kw_only=True)
class Challenger:
    """A candidate named beforehand. Without a baseline, it has only the bounds on its score.

    Attributes:
        name, score, gain: As observed. A positive gain is an improvement, whichever direction is better.
        score_proved, score_calibrated: Bounds on its true score.
        proved, calibrated: Lower bounds on its true gain.
        proved_high, calibrated_high: Upper bounds on it, each with its own confidence.
        usual, usual_high: The ends of the paired t interval, or of DeLong's for AUC.
        more_rows: About how many more rows would show a gain or a loss of this size, if neither is shown.
        n_wins, n_losses: On how many examples it does better and worse. They are None if examples have no score.
        wins, losses: The ids of up to 1,000 of each.
    """

    name: Hashable
    score: float
    score_proved: Bound | None
    score_calibrated: Bound | None
    gain: float | None
    proved: Bound | None
    calibrated: Bound | None
    proved_high: Bound | None
    calibrated_high: Bound | None
    usual: Bound | None
    usual_high: Bound | None
    n: int = field(metadata=NOT_IN_JSON)
    more_rows: int | None = None
    n_wins: int | None = None
    n_losses: int | None = None
    wins: tuple[Hashable, ...] = ()
    losses: tuple[Hashable, ...] = ()

    def rows_to_settle(self, bar: float = 0.0) -> int | None:
        """About how many more rows would put `bar` outside the interval, were the gain to stay as it is."""
        low, high = self.proved or self.calibrated, self.proved_high or self.calibrated_high
        if self.gain is None or low is None or high is None or not low <= bar <= high:
            return None
        end, usual = (low, self.usual) if self.gain > bar else (high, self.usual_high)
        return rows_to_settle(self.n, self.gain, end, usual, bar)


@dataclass(frozen=True, kw_only=True)
class NewGroups:
    """Bounds on the winner for new values of a column by which the scores cluster."""

    column: Hashable
    n: int
    proved: Bound | None
    calibrated: Bound | None


@result
class ComparisonFigures(Result):
    """`Comparison` describes these fields, and adds the reports that read them."""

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
    ranks_status: Status
    baseline: Gain | None
    challenger: Challenger | None
    backtest: Backtest | None
    complexity: float | None
    rademacher: RademacherBound | None
    metric: str
    metric_title: str = field(metadata=NOT_IN_JSON)
    judges_labels: bool = field(metadata=NOT_IN_JSON)
    trivial_score: float | None
    measure: str | None
    periods_per_year: float | None
    lower_is_better: bool
    score_range: tuple[float, float] | None
    unit: str
    n_units: int
    n_tried: int
    looks: int | str | None
    confidence: float
    n_draws: int
    seed: int | None
    ignored: Mapping[str, str]
    caveats: tuple[str, ...]
    has_uneven_gaps: bool  # some rows were left out for some candidate's missing score
    assumptions: tuple[str, ...]
    candidates: tuple[Candidate, ...]
    average: str | None = None
    by: Mapping[Hashable, Self] | None = None
    order: RankRanges = field(metadata=NOT_IN_JSON, compare=False)
    # (better, worse) on the rows that both have, where one of them is not ranked overall
    shared_pairs: tuple[tuple[Hashable, Hashable], ...] = ()
    leads_by_chance: tuple[float, ...] = field(metadata=NOT_IN_JSON)
    layout: Layout | None = field(default=None, metadata=NOT_IN_JSON, compare=False)  # what was read

    @property
    def adjusted_score(self) -> float:
        """The winner's score with the luck taken out."""
        return self.score + self.luck if self.lower_is_better else self.score - self.luck

    def moved(self, score: Move, gain: Move, *, proved: bool = False, method: str = "") -> Self:
        """With the unproved bounds changed, and the `proved` ones too if asked. `method` is added to their names."""

        def changed(part: Any, names: str, move: Move, estimate: Any) -> Any:
            found = {
                name: getattr(part, name)
                for name in names.split()
                if proved or re.search("calibrated|usual", name)
            }
            return replace(part, **{name: _moved(old, move, estimate, method) for name, old in found.items()})

        def behind(each: Candidate) -> float | None:
            if each.behind_at_most is None or (self.ranks_status == "proved" and not proved):
                return each.behind_at_most
            return max(0.0, -gain(-each.behind_at_most, -abs(self.score - each.score)))

        both, own = "proved calibrated", self.challenger
        if own:
            own = changed(own, "score_proved score_calibrated", score, own.score)
            own = changed(
                own,
                f"{both} proved_high calibrated_high usual usual_high",
                gain,
                self.challenger and self.challenger.gain,
            )
        result: Self = changed(self, both, score, self.score)
        return replace(
            result,
            new_groups=self.new_groups and changed(self.new_groups, both, score, self.score),
            baseline=self.baseline and changed(self.baseline, both, gain, self.baseline.gain),
            challenger=own,
            candidates=tuple(
                replace(
                    changed(each, "low high calibrated_low calibrated_high", score, each.score),
                    behind_at_most=behind(each),
                )
                for each in self.candidates
            ),
        )


def _moved(old: Any, move: Move, estimate: float, method: str) -> Any:
    if isinstance(old, Bound):
        return replace(old, value=move(old.value, estimate), method=old.method + method)
    return None if old is None else move(old, estimate)
