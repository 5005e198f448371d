"""What every tool's logs are read into. Plain Python, since polars hangs in a forked process."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rademacher.arrays import Array
from rademacher.data.asking import Question
from rademacher.data.frame import Frame
from rademacher.data.grouping import names_a_column
from rademacher.data.options import Range
from rademacher.data.score_table import ScoreTable
from rademacher.layout.layout import Layout
from rademacher.layout.naming import is_known, names_a_date, names_a_loss
from rademacher.layout.scores import DIRECTIONS
from rademacher.layout.survey import FEW
from rademacher.tables.frames import Frames

ID, CANDIDATE, SCORE = "the example", "the model", "the score"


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
    """A long table and its known layout. The direction and range are None unless the tool says."""

    frame: Frame  # with the columns ID, CANDIDATE and SCORE, and then the examples' attributes
    measure: str
    runs: Sequence[TaskRun]  # as the tool gave them
    excused: Frame | None = None  # with failed repeats treated as by the tool, unless --missing says how
    clusters: str | None = None  # the attribute of related rows, where the tool names one
    dependence: str | None = None
    average: str | None = None  # how the tool averages its tasks
    notes: tuple[str, ...] = ()
    lower_is_better: bool | None = None
    score_range: Range | None = None
    direction_doubt: str | None = None  # asked, unless the user gives the direction

    @property
    def values(self) -> Array:
        """NaN where a run errored or is unscored."""
        return self.frame.values(2)

    def table(self, told: Layout, n_jobs: int) -> ScoreTable:
        told.refuse(
            "id_column candidate_column score_column include y positive n human attempts transpose",
            "evaluation logs",
        )
        if self.direction_doubt and told.lower_is_better is None:
            raise Question(self.direction_doubt, *DIRECTIONS)
        frame = self.excused if self.excused and told.missing is None else self.frame
        known = Layout.told(
            id_column=ID,
            candidate_column=CANDIDATE,
            score_column=SCORE,
            score_range=self.score_range,
            lower_is_better=names_a_loss(self.measure)
            if self.lower_is_better is None
            else self.lower_is_better,
            groups=self.clusters if told.groups is None else None,
            by="task" if self.average == "macro" and not names_a_column(told.groups) else None,
            category=[name for k, name in enumerate(frame.names) if k > 2 and _describes(frame, k)],
        )
        layout = told.over(known)
        table = Frames([frame])(layout, n_jobs)
        return replace(
            table,
            measure=table.measure if told.pass_at else self.measure,
            average=self.average,
            dependence=table.dependence or (None if told.groups is False else self.dependence),
            has_uneven_gaps=table.has_uneven_gaps or frame is self.excused,
            ignored={
                name: why
                for name, why in table.ignored.items()
                if why.startswith(("the groups", "the tasks"))
            },
            notes=(*self.notes, *table.notes),
            layout=table.layout.without("id_column candidate_column score_column"),
        )


def _describes(frame: Frame, k: int) -> bool:
    """A benchmark's metadata sort its questions into kinds, and their dates do not put it in time."""
    name = frame.names[k]
    return name == "task" or names_a_date(name) or (not is_known(name) and frame.codes(k).count <= FEW)


@dataclass(frozen=True, kw_only=True, eq=False)
class LogAverages:
    """A leaderboard, from a tool that saved each run's average and its number of examples."""

    frame: Frame  # the candidate, the average and n
    known: Layout
    notes: tuple[str, ...] = ()

    def table(self, told: Layout, n_jobs: int) -> ScoreTable:
        told.refuse("n candidate_column score_column transpose", "evaluation logs")
        table = Frames([self.frame])(told.over(self.known), n_jobs)
        layout = table.layout.without("n candidate_column score_column")
        return replace(table, ignored={}, notes=(*self.notes, *table.notes), layout=layout)
