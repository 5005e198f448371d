"""From columns and the user's choices to a `ScoreTable`."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.errors import InputError
from rademacher.inputs.rows import Rows
from rademacher.inputs.table import ScoreTable
from rademacher.inputs.tabular.choices import Choices
from rademacher.inputs.tabular.cleaning import dropped_note
from rademacher.inputs.tabular.columns import Columns, Source
from rademacher.inputs.tabular.empty_rows import empty_rows_within, with_empty_rows
from rademacher.inputs.tabular.items import Items, from_long, from_wide, group_labels
from rademacher.inputs.tabular.labels import Labels, joined, objects
from rademacher.inputs.tabular.layout import Layout, find_layout
from rademacher.inputs.tabular.names import Hint, position_of, positions_of, quoted, spelled, words
from rademacher.inputs.tabular.percentages import score_rows
from rademacher.inputs.tabular.survey import Survey

_FOLDS_SHARE_ROWS = "the rows are cross-validation folds, which share their training data"
_FOLD = re.compile(r"(?i)(cv[-_ ]?)?(fold|split)[-_ ]?\d+")


class _OnDemand:
    """A field that may be given as a function, which is called when the field is first read."""

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __set__(self, table: object, value: Any) -> None:
        vars(table)[self._name] = value

    def __get__(self, table: object, _owner: type) -> Any:
        if table is None:
            return None
        if callable(value := vars(table)[self._name]):
            value = vars(table)[self._name] = value()
        return value


@dataclass(frozen=True, kw_only=True, eq=False)
class ReadTable(ScoreTable):
    """A table that remembers its columns, so that later choices apply as if they had been made at first."""

    ids: Any = _OnDemand()
    is_long: bool = False  # so that its candidates were no columns
    # Not arguments, so that a changed copy of the table forgets them.
    origin: tuple[Columns, Choices] | None = field(default=None, init=False, repr=False)
    lines: Source | None = field(default=None, init=False, repr=False)  # if its rows are those of a file

    def place(self, row: int, column: int) -> str:
        if self.is_long:
            return f"example {str(self.ids[row])!r}, candidate {self.names[column]!r}"
        if self.lines is None:
            return super().place(row, column)
        own_id = "" if self.ids is None else f" (id {str(self.ids[row])!r})"
        return f"{self.lines.where(row)}{own_id}, column {self.names[column]!r}"


def tabulate(columns: Columns, choices: Choices, n_jobs: int) -> ScoreTable:
    refuse_if_empty(columns)
    survey = Survey(columns, choices.date_order)
    layout = find_layout(survey, choices)
    ids = example_ids(survey, layout)
    origin, notes = (columns, choices), _layout_notes(survey, layout)
    if ids is None and (n_empty := len(empty_rows_within(columns))):
        if choices.missing == "drop":
            notes.append(dropped_note(n_empty, columns.height + n_empty, "row"))
        else:
            columns = with_empty_rows(columns)
            survey = Survey(columns, choices.date_order)
    rows, percent_notes = score_rows(columns, layout.scores, choices.score_range)
    if layout.keys or layout.metric is not None:
        items = _long(survey, layout, rows, ids, choices)
    else:
        items = _wide(survey, layout, rows, ids, choices, n_jobs)
    first_rows = slice(None) if items.first_rows is None else items.first_rows
    date_levels = None if layout.date is None else survey.dates(layout.date)
    table = ReadTable(
        rows=items.rows,
        names=items.names,
        ids=None if ids is None else partial(_ids_of, ids, items),
        groups=_groups(survey, layout, ids, items, choices),
        dates=None if date_levels is None else date_levels[survey.labels(layout.date or 0).codes[first_rows]],
        ignored=_ignored(columns.source, layout),
        notes=(*columns.source.notes, *notes, *percent_notes, *items.notes),
        lower_is_better=choices.lower_is_better,
        score_range=choices.score_range,
        is_long=bool(layout.keys),
        timed=_ids_are_times(survey, layout),
        dependence=_FOLDS_SHARE_ROWS if _are_folds(survey, layout) else None,
    )
    object.__setattr__(table, "origin", origin)
    if items.first_rows is None and columns.source.file is not None:
        object.__setattr__(table, "lines", columns.source)
    return table


def _ids_of(ids: Labels, items: Items) -> Array:
    return ids.values() if items.first_rows is None else ids.levels[ids.codes[items.first_rows]]


def _ignored(source: Source, layout: Layout) -> dict[str, str]:
    own = {name: why for name, why in layout.ignored.items() if not (source.is_assembled and name == "id")}
    return {**source.ignored, **own}


def refuse_if_empty(columns: Columns) -> None:
    if not len(columns.names) or not columns.sample.height:
        what = "no rows" if len(columns.names) else "no columns"
        raise InputError(f"{columns.source.file or 'The table'} is empty: it has {what}.")


def example_ids(survey: Survey, layout: Layout) -> Labels | None:
    if not layout.ids:
        return None
    return joined([_filled(survey, k, "id") for k in layout.ids])


def candidate_labels(survey: Survey, layout: Layout) -> Labels:
    """Who each record of a long table is about. A bare number is shown with its column's name."""
    parts = [
        _filled(survey, k, "candidate") if len(layout.keys) == 1 else survey.labels(k) for k in layout.keys
    ]
    is_named = [len(parts) == 1 and survey.hint(k) & Hint.CANDIDATE for k in layout.keys]
    prefixes = [
        "" if named or not str(part.levels[0]).lstrip("-")[:1].isdigit() else f"{survey.names[k]}="
        for k, part, named in zip(layout.keys, parts, is_named, strict=True)
    ]
    names = joined(parts, prefixes)
    if survey.columns.source.file is None:
        return names
    return Labels(names.codes, objects(list(map(str, names.levels.tolist()))))  # as in a header


def _filled(survey: Survey, position: int, what: str) -> Labels:
    labels = survey.labels(position)
    blank = labels.blank_levels()
    if blank.any():
        raise InputError(
            f"There is no {what} in {survey.place_of_level(position, int(blank.argmax()))}. Fill it in or delete "
            f"the row. If that column is no {what}, pass {spelled('exclude', 'exclude', survey.names[position])}."
        )
    return labels


def _wide(
    survey: Survey, layout: Layout, rows: Rows, ids: Labels | None, choices: Choices, n_jobs: int
) -> Items:
    columns = survey.columns
    names = tuple(f"column {k + 1}" if columns.names[k] == "" else columns.names[k] for k in layout.scores)
    if len(set(names)) < len(names):
        twice = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"Several columns are named {quoted(twice)}. Give each candidate its own name.")
    return from_wide(rows, names, ids, choices, lambda row, k: columns.place(row, layout.scores[k]), n_jobs)


def _long(survey: Survey, layout: Layout, rows: Rows, ids: Labels | None, choices: Choices) -> Items:
    columns, score = survey.columns, layout.scores[0]
    if ids is None:
        raise InputError(
            f"Column {survey.quoted(layout.keys or [layout.metric or 0])} makes this a long table, but no column "
            "says which example each row is about. Name it with --id (id_column=). If the rows are averages, "
            "export each example's score instead."
        )
    alone = Labels(np.zeros(len(ids.codes), np.int64), np.array([columns.names[score]], dtype=object))
    candidates = candidate_labels(survey, layout) if layout.keys else alone
    used = _records_used(survey, layout, candidates, choices)
    return from_long(rows, ids, candidates, used, choices, lambda row, _: columns.place(row, score))


def _records_used(survey: Survey, layout: Layout, candidates: Labels, choices: Choices) -> Integers:
    names: list[Hashable] = candidates.levels.tolist()
    wanted = np.full(len(names), not choices.candidates)
    wanted[positions_of(choices.candidates, names, "--candidates", "candidate")] = True
    wanted[positions_of(layout.exclude, names, "--exclude", "candidate")] = False
    used = wanted[candidates.codes]
    if layout.metric is not None and (metrics := survey.labels(layout.metric)).count > 1:
        if choices.metric is None:
            raise InputError(
                f"Column {survey.quoted([layout.metric])} lists several metrics: {quoted(metrics.levels.tolist())}. "
                f"Choose one, as in --metric {metrics.levels[0]} (metric= in read_scores)."
            )
        used &= metrics.codes == position_of(choices.metric, metrics.levels.tolist(), "--metric", "metric")
    if not used.any():
        raise InputError("No candidate is left to compare.")
    return np.flatnonzero(used)


def _groups(
    survey: Survey, layout: Layout, ids: Labels | None, items: Items, choices: Choices
) -> Array | None:
    if choices.groups is None:
        return None
    height = items.rows.shape[0] if ids is None and items.first_rows is None else survey.columns.height
    if layout.group is not None:
        groups = _filled(survey, layout.group, "group")
    else:
        groups = group_labels(choices.groups, {height, items.rows.shape[0]})
    if len(groups.codes) != height or items.first_rows is None:
        return groups.values()
    if ids is not None and groups.varies_within(ids):
        row = int((groups.codes != groups.codes[ids.first_rows()][ids.codes]).argmax())
        raise InputError(
            f"The id {str(ids.levels[ids.codes[row]])!r} is in a second group in {survey.columns.source.where(row)}. "
            "An example belongs to one group. If these are different examples, name both columns as the id: "
            "--id GROUP --id ID (id_column=[...])."
        )
    return groups.levels[groups.codes[items.first_rows]]


def _layout_notes(survey: Survey, layout: Layout) -> list[str]:
    notes = []
    if layout.keys and not survey.columns.source.is_assembled:
        notes.append(
            f"Read as a long table: candidates from {survey.quoted(layout.keys)}, "
            f"scores from {survey.quoted(layout.scores)}."
        )
    if len(layout.ids) > 1:
        notes.append(f"An example is identified by {survey.quoted(layout.ids)} together.")
    return notes


def _ids_are_times(survey: Survey, layout: Layout) -> bool:
    """Such as day = 1, 2, 3, or time elapsed."""
    firsts = (level for k in layout.ids for level in survey.columns.sample.labels(k).levels[:1])
    elapsed = any(isinstance(level, np.timedelta64 | timedelta) for level in firsts)
    return elapsed or bool(survey.hinted(layout.ids, Hint.DATE))


def _are_folds(survey: Survey, layout: Layout) -> bool:
    sample = survey.columns.sample
    if any(all(_FOLD.fullmatch(str(level)) for level in sample.labels(k).levels) for k in layout.ids):
        return True
    named = survey.hinted(range(len(survey.names)), Hint.REPEAT | Hint.GROUP)
    named = [k for k in named if k not in layout.scores]
    folds = [k for k in named if {"fold", "split"}.intersection(words(survey.names[k]))]
    if not folds or layout.ids == folds[:1] or sample.labels(folds[0]).are_unique:
        return bool(folds) and sample.height > 1
    return not layout.ids and survey.key([*folds, *survey.hinted(named, Hint.REPEAT)]).are_unique
