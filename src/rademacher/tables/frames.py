"""The way from frames to a `ScoreTable`: the rows that count, then the roles of the columns, then the table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.data import cells
from rademacher.data.adapters import column_array
from rademacher.data.asking import Question
from rademacher.data.codes import objects
from rademacher.data.frame import ArrayFrame, Frame
from rademacher.data.grouping import names_a_column, rows_where
from rademacher.data.score_table import ScoreTable, refuse_oversized
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.layout.naming import is_known
from rademacher.layout.roles import Roles
from rademacher.layout.rules import choose_metric, describe, find_roles
from rademacher.layout.survey import Survey
from rademacher.tables.build import built
from rademacher.tables.exports import known_layout, over_resamples
from rademacher.tables.joined import one_frame
from rademacher.tables.leaderboard import leaderboard_table, without_marks
from rademacher.tables.predicted import with_column
from rademacher.tables.probabilities import Chances, with_probabilities_merged
from rademacher.tables.wide import with_empty_rows


class Frames:
    """One frame, or one for each of several files. What was learnt of the columns serves every layout."""

    def __init__(self, frames: Sequence[Frame], titles: Sequence[str] = ()) -> None:
        self._frames, self._titles = frames, titles
        self._made: dict[tuple[Any, ...], Any] = {}

    def __call__(self, told: Layout, n_jobs: int) -> ScoreTable:
        frame = self._frame(told)
        frame.refuse_if_empty()
        refuse_oversized(frame.height, len(frame.names))
        frame, told = known_layout(frame, told)
        for option in ("y", "sample_weight"):
            if (given := getattr(told, option)) is not None and not names_a_column(given):
                frame, name = with_column(frame, given, option)
                told = replace(told, **{option: name})  # type: ignore[arg-type]
        if told.sample_weight is not None:
            told.refuse("n runs human prices", "weighted rows")
        survey, chosen_by = self._survey(frame, told.where, n_jobs)
        condition, measure = choose_metric(survey, told, chosen_by) if told.y is None else (None, None)
        if condition:
            survey, chosen_by = self._survey(frame, (*told.where, condition), n_jobs)
        if told.y is None and told.metric is not None and measure is None:
            told = _with_metric_as_score(told, survey)
        roles, chances = _roles(survey, told, chosen_by, measure)
        if told.n is None and not roles.ids and (padded := with_empty_rows(survey.frame)) is not survey.frame:
            roles, chances = _roles(Survey(padded, n_jobs), told, chosen_by, measure)
        try:
            table = built(roles, chances) if told.n is None else leaderboard_table(roles)
        except Question as question:
            describe(question, roles)
            raise
        return replace(table, caveats=(*table.caveats, *_of_rivals_left_out(frame, roles, len(table.names))))

    def _frame(self, told: Layout) -> Frame:
        target = told.y if isinstance(told.y, str) else None
        joining = (told.id_column, told.candidate_column, told.score_column, told.date_order, target)
        if (key := (told.transpose, told.n is None, joining if self._frames[1:] else ())) not in self._made:
            frames = (
                list(map(_transposed, self._frames))
                if told.transpose
                else list(map(over_resamples, self._frames))
            )
            frame = one_frame(frames, self._titles, told) if frames[1:] else frames[0]
            self._made[key] = frame if told.n is None else without_marks(frame.whole())
        return self._made[key]

    def _survey(self, frame: Frame, where: tuple[str, ...], n_jobs: int) -> tuple[Survey, list[int]]:
        if (frame, where) not in self._made:
            chosen, _, tested = rows_where(frame, where)
            self._made[frame, where] = Survey(chosen, n_jobs), tested
        return self._made[frame, where]


def _roles(
    survey: Survey, told: Layout, chosen_by: Sequence[int], measure: str | None
) -> tuple[Roles, Chances | None]:
    if told.y is None or told.n is not None:
        return find_roles(survey, told, chosen_by, measure), None
    merged = with_probabilities_merged(survey, told, chosen_by)
    roles = find_roles(merged.survey, merged.told, merged.chosen_by, measure)
    roles.told = replace(roles.told, metric=told.metric)
    return roles, merged.chances


def _of_rivals_left_out(whole: Frame, roles: Roles, n_compared: int) -> list[str]:
    """Whoever narrows a long table to its best candidates has still tried them all."""
    told = roles.told
    keys = roles.keys or list(filter(roles.survey.names_candidates, roles.chosen_by))
    if not (keys and (told.where or told.candidates or roles.dropped)):
        return []
    held = whole.key([whole.names.index(roles.frame.names[k]) for k in keys]).count
    held *= 1 if roles.keys else n_compared
    advice = (
        f"The table holds {held:,} candidates. If these scores guided your choice, all count for --tried."
    )
    return [advice] if held > n_compared else []


def _with_metric_as_score(told: Layout, survey: Survey) -> Layout:
    """Without labels, a metric can only be one of the table's columns."""
    with suppress(InputError):
        name = survey.labels[survey.position(told.metric, "--metric")]
        return replace(told, metric=None, score_column=told.score_column or name)
    if told.n is not None and told.metric == "accuracy":  # it says that the averages count passes
        return told
    raise InputError(
        f"metric must be 'mean', 'sharpe' or one that the table holds; got {told.metric!r}. To judge predictions, "
        "give the true values: --target COLUMN (y=)."
    )


def _transposed(frame: Frame) -> Frame:
    """The first column names the candidates, unless it holds scores, and the names become the ids."""
    frame.refuse_if_empty()
    if frame.is_streamed:
        raise InputError(
            f"{frame.source.file} is too large to transpose. Save it with a row for each example."
        )
    table = np.array([frame.values(k).astype(object) for k in range(len(frame.names))], dtype=object)
    has_names = is_known(frame.names[0]) or any(cells.score(cell, frame.decimal) is None for cell in table[0])
    names = [str(name).strip() for name in table[0]] if has_names else range(frame.height)
    arrays = [column_array(list(column), "") for column in table[int(has_names) :].T]
    numbers = range(1 + has_names, len(table) + 1)
    source = replace(frame.source, unit="column", numbers=numbers, parts=(), index=(), empty_rows=())
    return ArrayFrame(["id", *names], [objects(frame.names[has_names:]), *arrays], source)
