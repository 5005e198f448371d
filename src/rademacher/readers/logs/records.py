"""What every tool's logs are read into. Plain Python, since polars hangs in a forked process."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rademacher.arrays import Array
from rademacher.data.asking import Doubt, Reading
from rademacher.data.options import Range
from rademacher.data.score_table import ScoreTable
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.guess.measure import names_a_loss
from rademacher.tables.records import Records


@dataclass(frozen=True, kw_only=True, eq=False)
class TaskRun:
    """One model's rows on one task. Those with the same model and origin are one invocation of a tool."""

    model: str
    origin: str  # a path
    task: str = ""
    ids: Sequence[str] | Array
    scores: Sequence[float | None] | Array
    contents: Sequence[tuple[Hashable, ...] | None] = ()  # digests of what each row asks, if the log says
    questions: Mapping[str, Hashable] | None = None  # by id, where another task words it otherwise
    attributes: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    started: str = ""
    is_partial: bool = False  # the logs hold other tasks than those of this invocation
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the model: runs that differ never merge
    details: Mapping[str, Any] = field(default_factory=dict)  # of the task: only for telling names apart


@dataclass(frozen=True, kw_only=True, eq=False)
class LogScores:
    """A score is NaN if it errored or is unscored. The direction and range are None unless the tool says."""

    records: Records
    excused: Records | None = None  # with failed repeats treated as by the tool, unless --missing says how
    lower_is_better: bool | None = None
    score_range: Range | None = None
    direction_doubt: str | None = None  # asked, unless the user gives the direction

    def table(self, choices: LayoutChoices, n_jobs: int) -> ScoreTable:
        choices.refuse(
            "id_column candidate_column score_column include y positive n human attempts where date_order",
            "evaluation logs",
        )
        lower = self.lower_is_better
        if lower is None and names_a_loss(self.records.context.measure):
            lower = True
        records = self.excused if self.excused and choices.missing is None else self.records
        if self.direction_doubt and choices.lower_is_better is None:
            readings = [
                Reading("If higher is better", {"lower_is_better": False}),
                Reading("If lower is better", {"lower_is_better": True}),
            ]
            doubts = [Doubt(self.direction_doubt, readings, grave=True)]
            records, lower = replace(records, context=replace(records.context, doubts=doubts)), None
        by = "task" if records.context.average == "macro" and choices.group_column is None else None
        table = records.table(
            choices.over(LayoutChoices(score_range=self.score_range, lower_is_better=lower, by=by)), n_jobs
        )
        return replace(table, has_uneven_gaps=True) if records is self.excused else table

    def noting(self, note: str) -> "LogScores":
        def noted(records: Records) -> Records:
            return replace(records, context=replace(records.context, notes=(*records.context.notes, note)))

        return replace(self, records=noted(self.records), excused=self.excused and noted(self.excused))
