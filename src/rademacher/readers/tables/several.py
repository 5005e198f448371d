"""Several files as one long table, matched by id."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any
from unicodedata import normalize

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.inputs.tabular.choices import Choices
from rademacher.inputs.tabular.columns import ArrayColumns, Columns, Source
from rademacher.inputs.tabular.empty_rows import with_empty_rows
from rademacher.inputs.tabular.labels import Labels, objects
from rademacher.inputs.tabular.layout import find_layout
from rademacher.inputs.tabular.names import Hint, hint, position_of, quoted
from rademacher.inputs.tabular.percentages import has_percent_signs
from rademacher.inputs.tabular.survey import Survey
from rademacher.inputs.tabular.tabulate import candidate_labels, example_ids, refuse_if_empty
from rademacher.readers.tables.files import File

MAX_JOINED_SCORES = 50_000_000
_OWN_NAMES = ("id", "candidate", "score")


@dataclass(frozen=True, kw_only=True, eq=False)
class _Sources(Source):
    """Record k comes from the last of `sources` whose start is at most k."""

    sources: Sequence[Source]
    starts: Sequence[int]

    def where(self, row: int) -> str:
        record = row if self.numbers is None else self.numbers[row]
        index = bisect_right(self.starts, record) - 1
        return self.sources[index].where(record - self.starts[index])


class _Part:
    """What one file brings."""

    def __init__(self, title: str, columns: Columns, choices: Choices) -> None:
        refuse_if_empty(columns)
        self.title, self.columns, self.survey = title, columns, Survey(columns, choices.date_order)
        try:
            self.layout = find_layout(self.survey, replace(choices, candidates=()), is_one_of_several=True)
        except InputError as error:
            raise InputError(f"{columns.source.file}: {error}") from None
        if not self.layout.ids:  # an empty row keeps its place, or the rows below it would be mismatched
            self.columns = with_empty_rows(columns)
            self.survey = Survey(self.columns, choices.date_order)
        self.ids = self._ids_as_text()
        self.keys = candidate_labels(self.survey, self.layout) if self.layout.keys else None
        headings = [columns.names[k] for k in self.layout.scores]
        self.names = list(map(str, headings if self.keys is None else self.keys.levels))
        is_generic = (
            not isinstance(headings[0], str) or hint(headings[0]) or choices.score_column or choices.metric
        )
        if self.keys is None and len(headings) == 1 and is_generic:
            self.names = [title]

    def _ids_as_text(self) -> Labels:
        """One file may hold as a number or a date what another holds as text."""
        ids = example_ids(self.survey, self.layout)
        if ids is None:
            return Labels(
                np.arange(self.columns.height), np.arange(self.columns.height).astype(str).astype(object)
            )
        dates = self.survey.dates(self.layout.ids[0]) if len(self.layout.ids) == 1 else None
        levels = (
            ids.levels if dates is None else np.datetime_as_string(dates.astype("datetime64[us]"), "auto")
        )
        return Labels(ids.codes, objects([_as_text(level) for level in levels.tolist()]))

    def records(self, attributes: Sequence[Hashable]) -> list[list[Array]]:
        """For each column of scores: ids, candidates, scores and attributes."""
        blocks = self.columns.rows(self.layout.scores).fold(lambda _, block: [block], list.__add__, 2**16)
        others = [self.survey.labels(position_of(name, self.columns.names, "")) for name in attributes]
        texts = [objects([_as_text(level) for level in each.levels.tolist()])[each.codes] for each in others]
        names, ids = objects(self.names), self.ids.values()
        return [
            [ids, names[np.full(len(ids), k) if self.keys is None else self.keys.codes], scores, *texts]
            for k, scores in enumerate(map(self._as_written, self.layout.scores, np.concatenate(blocks).T))
        ]

    def _as_written(self, position: int, scores: Array) -> Array:
        """Percentages keep their signs, since what they mean depends on the other files and the range."""
        if not has_percent_signs(self.columns, position):
            return scores
        return objects([f"{100 * score:.12f}%" if score == score else None for score in scores.tolist()])


def join_files(files: Sequence[File], tables: Sequence[Columns], choices: Choices) -> tuple[Columns, Choices]:
    """The records of all the files, and the choices that say how to read them."""
    parts = [_Part(title, table, choices) for title, table in zip(_titles(files), tables, strict=True)]
    if (total := sum(part.columns.height * len(part.layout.scores) for part in parts)) > MAX_JOINED_SCORES:
        raise InputError(
            f"These files hold {total:,} scores, and the limit for joining files is {MAX_JOINED_SCORES:,}. "
            "Save them as one table, with a column for each candidate."
        )
    notes = [*(note for table in tables for note in table.source.notes), _how_matched(parts)]
    _tell_apart(parts)
    attributes = _shared_attributes(parts)
    records = [record for part in parts for record in part.records(attributes)]
    source = _Sources(
        file="the files",
        notes=tuple(dict.fromkeys(notes)),
        ignored={name: why for part in parts for name, why in part.layout.ignored.items()},
        is_assembled=True,
        sources=[part.columns.source for part in parts for _ in part.layout.scores],
        starts=[0, *accumulate(len(record[0]) for record in records[:-1])],
    )
    arrays = [np.concatenate(column) for column in zip(*records, strict=True)]
    exclude = tuple(name for name in choices.exclude if all(name in part.layout.exclude for part in parts))
    return ArrayColumns([*_OWN_NAMES, *attributes], arrays, source), as_records(
        replace(choices, exclude=exclude)
    )


def as_records(choices: Choices) -> Choices:
    """The choices for a table whose columns are id, candidate and score."""
    return replace(choices, id_column=("id",), candidate_column=("candidate",), score_column="score")


def _as_text(level: Any) -> str | None:
    if level is None or level != level:
        return None
    return normalize("NFC", str(int(level) if isinstance(level, float) and level.is_integer() else level))


def _titles(files: Sequence[File]) -> list[str]:
    """The shortest endings of the paths that tell them apart, without what they all end in."""
    paths = [file.plain_name.absolute().with_suffix("").parts for file in files]
    if len(set(paths)) < len(paths):
        return [file.name for file in files]
    while len({path[-1] for path in paths}) == 1:
        paths = [path[:-1] or ("",) for path in paths]
    depth = next(
        k for k in range(1, max(map(len, paths)) + 1) if len({path[-k:] for path in paths}) == len(paths)
    )
    return ["/".join(path[-depth:]) for path in paths]


def _how_matched(parts: list[_Part]) -> str:
    without = [part for part in parts if not part.layout.ids]
    if not without:
        return f"Joined {len(parts)} files by id."
    if len(without) < len(parts) or len({part.columns.height for part in parts}) > 1:
        raise InputError(
            f"{without[0].columns.source.file} has no id column, so its rows cannot be matched with those of the "
            "other files. Add one, or name it with --id (id_column=)."
        )
    return f"The {len(parts)} files have no ids, so their rows were matched by position."


def _tell_apart(parts: list[_Part]) -> None:
    """A name in two files is one candidate if they cover different examples, and otherwise two."""
    owners = defaultdict(list)
    for part in parts:
        for name in part.names:
            owners[name].append(part)
    overlapping = {group for group in {tuple(group) for group in owners.values()} if _share_an_id(group)}
    for group in overlapping:
        if len(group[0].names) > 1 and all(set(part.names) == set(group[0].names) for part in group):
            raise InputError(
                f"{group[0].columns.source.file} and {group[1].columns.source.file} both hold "
                f"{quoted(group[0].names)} for the same ids. If each file is one candidate, choose its score with "
                "--score-column (score_column=). If they are repeats or different tasks, put their rows in one "
                "file, with a column named run or task."
            )
    clashing = {name for name, group in owners.items() if tuple(group) in overlapping}
    for part in parts:
        qualified = [part.title] if len(part.names) == 1 else [f"{part.title}/{name}" for name in part.names]
        part.names = [new if old in clashing else old for old, new in zip(part.names, qualified, strict=True)]


def _share_an_id(parts: Sequence[_Part]) -> bool:
    return len(parts) > 1 and len({*(i for part in parts for i in part.ids.levels)}) < sum(
        p.ids.count for p in parts
    )


def _shared_attributes(parts: list[_Part]) -> list[Hashable]:
    """The columns of every file that may yet be asked for: groups, dates and the metric's name."""
    first, layout = parts[0].columns, parts[0].layout
    unused = [k for k in range(len(first.names)) if k not in {*layout.scores, *layout.keys}]
    wanted = [
        first.names[k]
        for k in unused
        if k in (layout.group, layout.metric)
        or (k == layout.date and k not in layout.ids)
        or hint(first.names[k]) & (Hint.GROUP | Hint.ID_SUFFIX)
        or (k not in layout.ids and not hint(first.names[k]) and not first.sample.labels(k).are_unique)
    ]
    return [
        name
        for name in wanted
        if name not in _OWN_NAMES and all(name in part.columns.names for part in parts)
    ]
