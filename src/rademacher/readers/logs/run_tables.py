"""The tables of Ragas, MLflow and LangSmith: a file is a run, and its columns are metrics."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from rademacher.arrays import Array
from rademacher.data import cells
from rademacher.data.asking import Question, Reading
from rademacher.data.codes import Codes, are_unique, factorize
from rademacher.data.frame import Frame
from rademacher.data.names import position_of
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.layout.naming import is_known, names_a_candidate, names_a_repeat, names_a_score
from rademacher.readers.logs.naming import id_text, is_loss, judged, short_id
from rademacher.readers.logs.records import TaskRun
from rademacher.readers.logs.runs import join_runs, uneven_repeats
from rademacher.readers.logs.selection import (
    choose,
    lacking,
)
from rademacher.tables.exports import RAGAS_JUDGED, RunExport, matching, run_export

_ASSESSMENT = re.compile(r"""assessment_name['"]: ['"](.*?)['"], (.*?)(?=assessment_name['"]|$)""", re.DOTALL)
_DURATIONS = "execution_time|execution_duration"  # LangSmith's seconds, and MLflow's milliseconds


def runs_table(titles: Sequence[str], frames: Sequence[Frame], told: Layout, n_jobs: int) -> ScoreTable:
    files = [_File(frame) for frame in frames]
    if len(tools := {file.export.tool: file.name for file in files}) > 1:
        raise InputError(f"Give the tables of one tool; got {' and '.join(tools.values())}.")
    wanted = told.metric or told.score_column
    by_column = {file.frame.names[k]: name for file in files for name, k in file.metrics.items()}
    if wanted == "latency" and wanted not in by_column.values():
        for file in files:
            if found := matching(_DURATIONS, file.frame.names):
                file.metrics[wanted], by_column[wanted] = found[0], wanted
    metric = choose(
        "metric", by_column.values(), None if wanted is None else by_column.get(wanted, str(wanted))
    )
    runs = [run for title, file in zip(titles, files, strict=True) for run in file.runs(title, metric, told)]
    is_verdict, loss = (
        any(file.has_verdicts(metric) for file in files),
        is_loss(metric) or metric == "latency",
    )
    note = f"The score is {files[0].export.tool}'s {metric}. Its table states no average to check the rows against."
    measure = f"share of yes on {metric}" if is_verdict else metric
    scores = join_runs(
        runs,
        [note, *(note for frame in frames for note in frame.source.notes)],
        judged(measure, any(file.is_judged(metric) for file in files)),
        caveats=[*uneven_repeats(runs), *(caveat for file in files for caveat in file.caveats(metric))],
        lower_is_better=loss,
        direction_doubt=f"A yes on {metric} may be a pass or a fault." if loss and is_verdict else None,
        score_range=(0.0, 1.0) if "Ragas" in tools and metric.startswith("noise_sensitivity") else None,
    )
    return scores.table(told.without("metric score_column id_column candidate_column"), n_jobs)


class _File:
    def __init__(self, frame: Frame) -> None:
        frame.refuse_if_empty()
        self.frame, self.name = frame, str(frame.source.file)
        if (export := run_export(frame.names)) is None:
            raise InputError(f"{self.name} lacks the columns of the other runs' tables. Leave it out.")
        self.export: RunExport = export
        # MLflow lists expectations like metrics. Its text on them is searched, never evaluated.
        self._assessments = _ASSESSMENT.findall(" ".join(map(str, self._cells("assessments"))))
        expected = {name for name, text in self._assessments if re.search("['\"]expectation['\"]: {", text)}
        expected -= {name for name, text in self._assessments if re.search("['\"]feedback['\"]: {", text)}
        matches = {k: re.fullmatch(export.metric, str(name)) for k, name in enumerate(frame.names)}
        self.metrics = {
            m[1]: k for k, m in matches.items() if m and m[1] not in expected and self._is_metric(k)
        }

    def _cells(self, name: str) -> list[object]:
        return [cell for k in matching(name, self.frame.names) for cell in self.frame.values(k).tolist()]

    def _is_metric(self, position: int) -> bool:
        """Ragas does not mark its metrics, and users add columns."""
        if self.export.tool != "Ragas" or re.fullmatch(RAGAS_JUDGED, str(self.frame.names[position])):
            return True
        name = self.frame.names[position]
        own = (cell for cell in self.frame.values(position).tolist() if not cells.is_blank(cell))
        return (names_a_score(name) or not is_known(name)) and cells.score(
            next(own, 0), self.frame.decimal
        ) is not None

    def has_verdicts(self, metric: str) -> bool:
        own = self.frame.values(self.metrics[metric]).tolist()
        return any(str(cell).lower() in ("yes", "no", *cells.TRUTHS) for cell in own)

    def is_judged(self, metric: str) -> bool:
        if self.export.tool == "Ragas":
            return bool(re.fullmatch(RAGAS_JUDGED, metric))
        is_justified = matching(rf"{re.escape(metric)}(/v\d+)?/justification", self.frame.names)
        return bool(is_justified) or any(
            name == metric and re.search("LLM_JUDGE|AI_JUDGE", text) for name, text in self._assessments
        )

    def caveats(self, metric: str) -> list[str]:
        is_several = (
            sum(name == metric and "feedback" in text for name, text in self._assessments) > self.frame.height
        )
        text = f"Some rows of {self.name} have several verdicts on {metric}, and MLflow's table shows only the last."
        return [*self.frame.source.caveats, *[text] * is_several]

    def runs(self, title: str, metric: str, told: Layout) -> Iterator[TaskRun]:
        frame, names = self.frame, self.frame.names
        if metric not in self.metrics:
            raise lacking(self.name, metric)
        keys = [position_of(name, names, "--id") for name in told.id_column]
        keys = keys or next(filter(None, (matching(pattern, names) for pattern in self.export.ids)), [])
        if not keys:
            raise InputError(
                f"No column of {self.name} is known to name the example. Name one with --id (id_column=)."
            )
        ids = self._ids(sorted(keys, key=lambda k: str(names[k])))
        scores = frame.scores([self.metrics[metric]])[:, 0].astype(float)
        if names[self.metrics[metric]] == "execution_duration":
            scores /= 1000
        if self.export.tool == "LangSmith":
            scores[[k for k, cell in enumerate(self._cells("error")) if cells.number(cell) is None]] = np.nan
        scores[[k for k, cell in enumerate(self._cells("state")) if cell == "ERROR"]] = np.nan
        others = [k for k in range(len(names)) if k not in (*keys, self.metrics[metric])]
        stacked = [position_of(name, names, "--candidate-column") for name in told.candidate_column]
        stacked = stacked or self._stacked_by(factorize(ids), others)
        made = (
            *self.metrics.values(),
            *stacked,
            *matching(r"(outputs?|response|request|inputs?)\..+", names),
        )
        # The other rules judge what describes the examples.
        traits = [k for k in others if k not in made and not re.fullmatch(self.export.own, str(names[k]))]
        who = self._ids(stacked) if stacked else np.full(frame.height, title, object)
        columns = {str(names[k]): frame.values(k).tolist() for k in traits}
        for name in dict.fromkeys(who):
            rows = np.flatnonzero(who == name)
            attributes = {
                key: [None if cells.is_blank(own[k]) else id_text(own[k]) for k in rows]
                for key, own in columns.items()
            }
            yield TaskRun(
                model=name, origin=self.name, ids=ids[rows], scores=scores[rows], attributes=attributes
            )

    def _ids(self, positions: Sequence[int]) -> Array:
        columns = [self.frame.values(k).tolist() for k in positions]
        rows = [
            [id_text(" ".join(c.split()) if isinstance(c, str) else c) for c in row if not cells.is_blank(c)]
            for row in zip(*columns, strict=True)
        ]
        if [] in rows:
            raise InputError(
                f"There is nothing in {self.frame.place(rows.index([]), positions[0])}. Fill it in or delete the row."
            )
        return np.array([short_id(", ".join(row)) for row in rows], object)

    def _stacked_by(self, ids: Codes, others: list[int]) -> list[int]:
        """The column that tells apart several runs in one file, which must not be averaged as repeats."""
        frame = self.frame
        parting = [] if ids.are_unique else [k for k in others if 1 < frame.codes(k).count <= ids.sizes.max()]
        if named := [k for k in parting if names_a_candidate(frame.names[k])]:
            return named[:1]
        for k in parting:
            if are_unique([ids, frame.codes(k)], frame.height) and not names_a_repeat(frame.names[k]):
                raise Question(
                    f"Rows of {self.name} that share an example differ in {frame.names[k]!r}.",
                    Reading("Each value is a candidate", {"candidate_column": frame.names[k]}),
                    Reading("If they are repeats, rename the column to repeat"),
                )
        return []
