"""The result of `compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from rademacher.reports.document import Report
from rademacher.results.base import result
from rademacher.results.comparison_charts import ranks_chart
from rademacher.results.comparison_figures import Candidate, ComparisonFigures
from rademacher.results.comparison_report import comparison_report, comparison_summary
from rademacher.results.pairs import Pairs


@result
class Comparison(ComparisonFigures):
    """The winner, its luck and its bounds. A bound on the winner holds for every candidate that ties with it.

    Attributes:
        winner: The first of the best candidates.
        co_winners: All that tie with it, itself included.
        score: The winner's score on these rows.
        luck: How much of that came from being picked. `adjusted_score` is the rest.
        luck_status: "calibrated" for bounded scores on independent rows with every candidate listed, and otherwise
            "approximate".
        proved: The bound on the winner's true score, or None if the data allow no proof.
        why_no_proof: The reason for that, with its remedy.
        calibrated: A bound that is usually tighter and has no proof. Its status may be "approximate". It is None if
            the rows are too few for an estimate.
        population: What the bounds are about, in words.
        new_groups: For rows in categories by which the scores cluster, the bounds for new categories.
        could_be_best: The candidates that no other is shown to beat, best first.
        could_be_best_status: The status of that list.
        candidates: A `Candidate` for each, by rank.
        ranks_status: The status of their true ranks, of `behind_at_most` and of `pairs()`.
        baseline: The winner's `Gain` over the baseline, if one was named.
        challenger: The `Challenger`, if one was named or implied.
        by: With tasks, a `Comparison` for each.
        average: With tasks, "pooled" or "macro".
        shared_pairs: With tasks, each (better, worse) in which one candidate is not ranked overall. These are
            about the rows that both have.
        backtest: The figures of a `Backtest`, if the scores could be returns.
        complexity: The table's empirical Rademacher complexity. It is None for averages alone.
        rademacher: The wider bound that follows from it. It is None without a proof, or with unlisted candidates.
        trivial_score: For predictions, the score of always predicting one value.
        n: The number of examples. With `human`, it counts those that people scored.
        n_units: The number of independent units that they form.
        unit: What those are: "row", "group" or "block".
        assumptions: What the bounds rest on, in sentences.
        caveats: What weakens the answer.
        ignored: The columns that are no candidates, each with the reason.
        has_uneven_gaps: Whether rows were left out because some candidate lacked a score.
        layout: What was read. It prints as the options that would say so.
        measure: What the scores measure, if they have a name.
        metric: The metric's name, or "mean".
        lower_is_better: The direction that was used.
        score_range: The range of possible scores that was used, or None.
        periods_per_year: The rows a year by which a Sharpe ratio was annualised.
        n_tried: The number of candidates that the bounds allow for.
        looks: The number of looks that they allow for, if any were planned.
        confidence: How often each bound holds.
        n_draws: The number of random draws behind the estimates.
        seed: Their seed.
    """

    def pairs(self) -> Pairs:
        """Who is shown to beat whom, as (better, worse). These and the ranks all hold together."""
        names = [candidate.name for candidate in self.candidates]
        everyone = {*names, *(each.name for task in (self.by or {}).values() for each in task.candidates)}
        return Pairs(
            pairs=(
                *((names[better], names[worse]) for better, worse in self.order.positions()),
                *self.shared_pairs,
            ),
            status=self.ranks_status,
            confidence=self.confidence,
            n_candidates=len(everyone),
            caveats=self.caveats
            + ("A pair with one that is not ranked overall is about the tasks that both ran.",)
            * bool(self.shared_pairs),
            chart=ranks_chart(self),
        )

    def report(self) -> Report:
        return self._completed(comparison_report(self))

    def summary(self) -> Report:
        return self._completed(comparison_summary(self))

    def _completed(self, report: Report) -> Report:
        """With what a subclass adds to the report and to the summary."""
        return report

    def columns(self) -> Mapping[str, Sequence[Any]]:
        """With `by`, the overall ranking comes first, with no task."""
        boards = [(None, self), *(self.by or {}).items()]
        rows = [(task, candidate) for task, board in boards for candidate in board.candidates]
        table = {
            column.name: [getattr(candidate, column.name) for _, candidate in rows]
            for column in fields(Candidate)
        }
        return {"task": [task for task, _ in rows], **table} if self.by else table
