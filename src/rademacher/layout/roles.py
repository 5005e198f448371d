"""A layout on one frame: the part that each column plays, starting from what the user told."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rademacher.arrays import Array
from rademacher.data import cells
from rademacher.data.grouping import Grouping, group_columns, names_a_column
from rademacher.data.names import positions_of
from rademacher.data.options import several
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.layout.survey import FEW, Survey
from rademacher.layout.words import Meaning

NOT_LISTED = "not among the candidates that you named"


class Roles:
    """Each list holds positions of columns. The rules fill in what is empty, and give every column a role."""

    def __init__(self, survey: Survey, told: Layout, chosen_by: Sequence[int] = ()) -> None:
        """`chosen_by` picked the rows. Such a column is no score, but if it still varies the rules apply to it."""
        self.survey, self.frame, self.told = survey, survey.frame, told
        self.role: dict[int, str] = dict.fromkeys(filter(survey.is_constant, chosen_by), "it chose the rows")
        self.chosen_by = list(chosen_by)
        self.ids = self._told(told.id_column, "--id (id_column=)", "the id")
        self.keys = self._told(told.candidate_column, "--candidate-column", "the candidate")
        self.scores = self._told(told.score_column, "--score-column", "the score")
        self.target = self._told(told.y, "--target (y=)", "the labels")
        self.weights = self._told(told.sample_weight, "--sample-weight", "the weights")
        self.groups = self._told(group_columns(told.groups, self.frame), "--group (groups=)", "the groups")
        self.categories = self._told(told.category, "--category", "a category")
        self.fold = self._told(told.fold, "--fold", "the folds")
        self.runs = self._told(told.runs, "--runs", "the runs")
        self.tasks = self._told(told.by if names_a_column(told.by) else None, "--by", "the tasks")
        counts = [name for name in (told.attempts, told.n) if isinstance(name, str)]
        self.counts = self._told(counts, "--n" if told.attempts is None else "--attempts", "the counts")
        people = [name for name in several(told.human) if isinstance(name, str)]
        self.human = self._told(people, "--human", "people's scores")
        self.dropped = tuple(name for name in told.exclude if not self._matching([name]))  # candidates
        self.excluded = self._matching([name for name in told.exclude if name not in self.dropped])
        self.role = dict.fromkeys(self.excluded, "excluded") | self.role
        self.included = positions_of(told.include, survey.labels, "--include", "column")
        self.listed = [] if self.keys or self.scores else self._matching(told.candidates)
        if self.listed and not (left := [k for k in self.listed if k not in self.role]):
            raise InputError("No candidate is left to compare.")
        self.scores = self.scores or (left if self.listed else [])
        self.role |= dict.fromkeys([*self.scores, *self.included], "the score")
        self.is_score_told = bool(self.scores)
        self.by_order = False  # rows that the ids leave alike are matched in their order
        self.metric: Any = None  # the `Metric` of predictions
        self.measure: str | None = None
        self.lower_is_better = told.lower_is_better
        self.related: list[Grouping] = []  # the ways in which rows may belong together
        self.time: int | None = None
        self.times: Array | None = None  # for each distinct value of that column

    def _told(self, names: Any, option: str, role: str) -> list[int]:
        positions = positions_of(several(names), self.survey.labels, option, "column")
        return self.give(positions, role)

    def _matching(self, wanted: Sequence[Hashable]) -> list[int]:
        """The columns named, or none: in a long table, candidates are not columns."""
        with suppress(InputError):
            return positions_of(wanted, self.survey.labels, "", "column")
        return []

    def give(self, positions: Iterable[int], role: str) -> list[int]:
        positions = list(positions)
        self.role |= dict.fromkeys(positions, role)
        return positions

    def free(self, *meanings: Meaning) -> list[int]:
        """The columns without a role; with `meanings`, those that are named so."""
        named = enumerate(self.survey.meanings)
        return [k for k, own in named if k not in self.role and (not meanings or own in meanings)]

    def layout(self) -> Layout:
        told, names = self.told, self.survey.names
        is_single = bool(self.keys) or told.n is not None or told.score_column is not None
        return replace(
            told.without("include"),
            id_column=() if self.by_order else tuple(names(self.ids)),
            candidate_column=tuple(names(self.keys)),
            score_column=names(self.scores)[0] if is_single else None,
            candidates=told.candidates
            if is_single and not self.listed
            else tuple(names(self.scores))[is_single:],
            y=next(iter(names(self.target)), None),
            metric=self.metric.name if self.metric and told.metric is None else told.metric,
            groups=tuple(names(self.groups)) or told.groups,
            category=tuple(names(self.categories)),
            fold=next(iter(names(self.fold)), None),
            lower_is_better=self.lower_is_better,
        )

    def ignored(self) -> dict[str, str]:
        """Why each column is no candidate, with the least expected first."""
        unused = sorted(self.role.keys() - {*self.scores, *self.keys}, key=lambda k: (k in self.ids, k))
        return {str(self.survey.labels[k]): self.role[k] for k in unused}

    def shown(self) -> list[tuple[str, str, str]]:
        """For a question: the name of each column, its role so far, and a few of its values."""
        width = len(self.frame.names)
        rows = []
        for k in range(min(width, 2 * FEW)):
            codes = self.frame.codes(k) if self.survey.is_few(k) else self.frame.sample.codes(k)
            levels = [each for each in codes.levels[:5].tolist() if not cells.is_blank(each)]
            texts = [f"{each:.6g}" if isinstance(each, float) else _short(each, 20) for each in levels[:3]]
            values = ("; " if "," in "".join(texts) else ", ").join([*texts, "..."] if levels[3:] else texts)
            is_rival = k in self.scores and len(self.scores) > 1
            role = "a candidate" if is_rival else self.role.get(k, "?")
            role = role if role.startswith(("the ", "a ", "?", "excluded", "people")) else "ignored"
            rows.append((_short(self.survey.labels[k], 32), _short(role, 24), values))
        return rows if width == len(rows) else [*rows, (f"and {width - len(rows):,} more", "", "")]


def _short(value: object, most: int) -> str:
    text = " ".join(str(value).split())
    return text if len(text) <= most else text[: most - 1] + "…"
