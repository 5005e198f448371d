"""What `race` returns."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from rademacher.reports.as_json import NOT_IN_JSON
from rademacher.reports.document import Curve, CurveChart, Report, Table
from rademacher.reports.numbers import decimals_for, rounded_down, rounded_up
from rademacher.results.base import Bound, Result, result
from rademacher.results.calls import Calls
from rademacher.wording import counted, percent

_LONGEST_NAME = 60
_STOPS = {
    "budget": "The budget ran out before the race was settled.",
    "examples": "The examples ran out before the race was settled.",
    "interrupted": "The race was interrupted.",
    "failure": "A call failed, and stopped the race.",
    "running": "The race is still running.",
}


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """One candidate of a race.

    Attributes:
        name: Its name, or its position in a list.
        evaluations: The number of examples on which it was scored.
        could_be_best: Whether the race has not ruled it out.
        at_best: A limit on the score that it would get on all the rows. These limits hold one at a time, and not all at
            once. It is None for the target "population".
    """

    name: Hashable
    evaluations: int
    could_be_best: bool
    at_best: float | None


@result
class RaceResult(Calls, Result):
    """What `race` returns: the leader, how sure its lead is, and what the race cost.

    Attributes:
        winner: The leader's name. In a list, text, numbers and tuples name themselves, and others go by position.
        best_candidate: The leader itself. It is not in JSON.
        score: The leader's score. It is an estimate if the leader did not meet every row, and NaN if it met none.
        winner_rows: The number of rows behind `score`.
        gap: The upper bound on how far the leader is behind the best candidate.
        could_be_best: The candidates that are not ruled out. This and `gap` hold together.
        proved: The bound on the leader's true score on new data, with a confidence of its own. It may be None.
        why_no_proof: The reason, if `proved` is None.
        population: What `proved` is about, such as "new rows".
        evaluations: The number of scores that the race spent.
        n: The number of examples.
        n_known: The number of scores that came from `known`.
        entries: The scores, so that this result can be a later race's `known`. They are not in JSON.
        stopped: Why the race ended. It is "done" if it was settled, and "budget" or "examples" if those ran out.
            Otherwise it is "interrupted", "failure" or "running".
        failure: The error that stopped the race, in words, or None.
        target: "table" for the winner of a full run, or "population" for the best on new data.
        epsilon: How far behind the best the winner was allowed to be.
        lower_is_better: Whether the scores are losses.
        score_range: The lowest and highest score possible.
        confidence: The chance that each bound holds.
        seed: The seed of the random draws.
        shortfall: In a replay, how far the winner is behind the table's best. Otherwise it is None.
        caveats: What weakens the answer, in sentences.
        assumptions: What the bounds assume, in sentences.
        candidates: Each candidate's `name`, `evaluations`, `could_be_best` and `at_best`.
        history: Pairs of the evaluations spent so far and the number of candidates that could then be best.
        n_failed: The number of calls that failed, and count as the worst score.
        n_retried: The number of scores that came from a retry.
        n_resumed: The number of scores that came from the journal.
        n_checked: The number of reused scores that were asked for again, to check that `evaluate` is the same.
        n_repeats: The number of scores that were asked for again in all, earlier runs included.
        n_differing: The number of those that came out differently.
        n_check_calls: The number of calls that this run made for such repeats. They are no part of any bound.
        journal: The journal's full path, or None.
        journal_is_new: Whether this run made the journal.
    """

    winner: Hashable
    best_candidate: Any = field(metadata=NOT_IN_JSON, compare=False)
    score: float
    winner_rows: int
    gap: Bound
    could_be_best: tuple[Hashable, ...]
    proved: Bound | None
    why_no_proof: str | None
    population: str
    evaluations: int
    n: int
    n_known: int = 0
    entries: tuple[Any, ...] = field(metadata=NOT_IN_JSON, compare=False)
    stopped: str
    failure: str | None = None
    target: str
    epsilon: float
    lower_is_better: bool
    score_range: tuple[float, float]
    confidence: float
    seed: int
    shortfall: float | None = None
    caveats: tuple[str, ...]
    assumptions: tuple[str, ...]
    candidates: tuple[Entrant, ...]
    history: tuple[tuple[int, int], ...]

    @property
    def share(self) -> float:
        """The part of a full run that was evaluated."""
        return self.evaluations / (self.n * len(self.candidates))

    @property
    def interrupted(self) -> bool:
        """Whether the race was interrupted, as by Ctrl-C."""
        return self.stopped == "interrupted"

    def columns(self) -> dict[str, list[Any]]:
        return {key.name: [getattr(each, key.name) for each in self.candidates] for key in fields(Entrant)}

    def report(self) -> Report:
        spent, left = zip(*self.history, strict=True)
        steps = Curve(
            label=self._heading,
            xs=[x for x in spent for _ in "ab"][1:],
            ys=[y for y in left for _ in "ab"][:-1],
        )
        chart = CurveChart(
            title="The field narrowing", x_label="Evaluations", y_label="Candidates left", curves=[steps]
        )
        return Report(
            title="The race",
            verdict=[*self._answer(), *self._cost(), *self.caveats],
            tables=[self._table()],
            charts=[chart],
            assumptions=self.assumptions,
        )

    @property
    def _decimals(self) -> int:
        return decimals_for((self.score_range[1] - self.score_range[0]) / 100)

    @property
    def _heading(self) -> str:
        return "Could win this run" if self.target == "table" else "Could be best"

    def _answer(self) -> Iterator[str]:
        if self.stopped in _STOPS:
            yield " ".join(filter(None, [_STOPS[self.stopped], self.failure]))
        if not self.winner_rows:
            yield "There are too few scores to name a leader."
            return
        digits, sure = self._decimals, f"With {percent(self.confidence)} confidence"
        best = f"the {'lowest' if self.lower_is_better else 'highest'} score"
        claim = f"has {best}" if self.gap.value == 0 else f"is within {self.gap.figure(digits)} of {best}"
        is_table = self.target == "table"
        where = f"these {counted(self.n, 'row')}" if is_table else self.population
        if is_table and self.n_differing:
            where += " in this run"
        if self.n_failed:
            where += f", with {counted(self.n_failed, 'failed call')} counted as the worst score"
        yield (
            f"{sure}, {_short(self.winner)} {claim} of {counted(len(self.candidates), 'candidate')} on {where} "
            f"({self.gap.status})."
        )
        rows = counted(self.winner_rows, "row")
        if not is_table:
            yield f"It scored {self.score:.{digits}f} on the {rows} raced, which includes the luck of being picked."
        elif self.winner_rows < self.n:
            yield f"Its score is about {self.score:.{digits}f}, estimated from {rows}."
        else:
            yield f"Its score is {self.score:.{digits}f}."
        if len(self.could_be_best) > 1:
            yield f"{len(self.could_be_best):,} candidates could have {best} on {where}."
        if is_table and self.n_differing:
            yield (
                f"The answers seem to be sampled: {self.n_differing:,} of {self.n_repeats:,} repeated calls gave "
                "another score. So another run may have another winner. To find the best on average, pass "
                "--target population (target='population')."
            )
        if self.proved is None:
            yield f"Nothing is proved about new data. {self.why_no_proof}"
        else:
            yield f"{sure}, its true score on {self.population} is {self.proved.phrase(digits)} ({self.proved.status})."

    def _cost(self) -> Iterator[str]:
        full = self.n * len(self.candidates)
        cost = f"The race took {counted(self.evaluations, 'evaluation')}, {self.share:.1%} of a full run's {full:,}"
        if self.n_check_calls:
            cost += f", and {self.n_check_calls:,} more as checks"
        saved = full - self.evaluations - self.n_check_calls
        yield f"{cost}. It saved {saved:,}." if self.stopped == "done" and saved > 0 else f"{cost}."
        yield from self._calls(self.n_known)
        if self.shortfall is not None:
            behind = f"{self.shortfall:.3g} behind the best" if self.shortfall else "indeed a best candidate"
            yield f"This was a replay. In the full table, the winner is {behind}."

    def _table(self) -> Table:
        header, title = ["Candidate", "Evaluations", self._heading], "Candidates"
        rows = [
            [_short(each.name), f"{each.evaluations:,}", "yes" if each.could_be_best else "no"]
            for each in self.candidates
        ]
        if self.target == "table":
            header.append("At best")
            title += f", each with its own {percent(self.confidence)} limit on these rows"
            rounded = rounded_down if self.lower_is_better else rounded_up
            for row, each in zip(rows, self.candidates, strict=True):
                row.append(rounded(round(each.at_best or 0.0, self._decimals + 9), self._decimals))
        return Table(title=title, header=header, rows=rows, align="lrlr"[: len(header)], screen_rows=10)


def _short(name: Hashable) -> str:
    text = f"candidate {name}" if isinstance(name, int) else " ".join(str(name).split())
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 3] + "..."
