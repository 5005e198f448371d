"""Several files as one set of records, matched by id."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from rademacher.arrays import Array
from rademacher.data.asking import spelled
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.codes import Codes, distinct, factorize, objects, spelled_as
from rademacher.data.dates import dates_in
from rademacher.data.frame import ArrayFrame, Frame, Source
from rademacher.data.labels import spelling
from rademacher.data.names import Hint, hint, pattern, quoted, word_in
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.tables.assembly import Context
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.from_frame import candidates_of, laid_out, scores_of
from rademacher.tables.records import Records

MAX_JOINED_SCORES = 50_000_000
_RELATING = Hint.INDIVIDUAL | Hint.GROUP | Hint.ID | Hint.ID_SUFFIX


class _Part:
    """What one file brings."""

    def __init__(self, title: str, frame: Frame, choices: LayoutChoices) -> None:
        self.title, self.file = title, frame.source.file
        try:
            self.frame, self.layout = laid_out(frame, replace(choices, candidates=()), is_one_of_several=True)
        except InputError as error:
            error.args = (f"{self.file}: {error.args[0]}", *error.args[1:])
            raise
        frame, layout = self.frame, self.layout
        self.rows, self.context = scores_of(frame, layout, choices)
        self.ids = self.context.ids or distinct(np.arange(frame.height), frame.height)
        # One file may hold as a number or a date what another holds as text.
        dates = dates_in(frame, layout.ids[0], choices.date_order) if len(layout.ids) == 1 else None
        levels = self.ids.levels if dates is None else np.datetime_as_string(dates.astype("M8[us]"), "auto")
        self.id_texts = _texts(levels)
        self.keys = candidates_of(frame, layout) if layout.keys else None
        headings = frame.names_at(layout.scores)
        self.names = list(map(str, headings if self.keys is None else self.keys.levels))
        is_chosen = choices.score_column or choices.metric
        is_generic = not isinstance(headings[0], str) or hint(headings[0]) or is_chosen
        if self.keys is None and len(headings) == 1 and is_generic:
            self.names = [title]

    def spread(self, values: Array) -> Array:
        """A value for each row, as one for each record."""
        return np.tile(values, self.rows.shape[1])

    @property
    def own_candidates(self) -> Array:
        """For each record, a position in `names`."""
        return np.repeat(range(len(self.names)), self.frame.height) if self.keys is None else self.keys.codes


def joined_table(
    titles: Sequence[str], frames: Sequence[Frame], choices: LayoutChoices, n_jobs: int
) -> ScoreTable:
    choices.refuse("n human", "several files; join them in one table")
    parts = [_Part(title, frame, choices) for title, frame in zip(titles, frames, strict=True)]
    if (total := sum(np.prod(part.rows.shape) for part in parts)) > MAX_JOINED_SCORES:
        raise InputError(
            f"These files hold {total:,} scores, and the limit for joining files is {MAX_JOINED_SCORES:,}. "
            "Save them as one table, with a column for each candidate."
        )
    notes = [note for part in parts for note in (*part.frame.source.notes, *part.context.notes)]
    notes.append(_how_matched(parts))
    _tell_apart(parts)
    examples = _stacked([part.spread(part.ids.codes) for part in parts], [part.id_texts for part in parts])
    candidates = _stacked([part.own_candidates for part in parts], [objects(part.names) for part in parts])
    values = np.concatenate([part.rows.mapped(np.asarray).ravel("F") for part in parts])
    first, id_parts = parts[0], _shared_id_parts(parts)
    frame = _traits(parts, examples, id_parts)
    described = range(1 + len(id_parts), len(frame.names))
    context = Context(
        frame=frame,
        id_columns=range(1, described.start) or [0],
        traits=[k for k in described if not frame.codes(k).vary_within(examples)],
        measure=first.layout.measure if len({part.layout.measure for part in parts}) == 1 else None,
        dependence=next(filter(None, (part.layout.dependence for part in parts)), None),
        folds=max((part.layout.folds for part in parts if part.layout.folds), default=None),
        ignored={name: why for part in parts for name, why in part.layout.ignored.items()},
        notes=tuple(dict.fromkeys(notes)),
        doubts=list({doubt.text: doubt for part in parts for doubt in part.layout.doubts}.values()),
    )
    if len({bool(part.layout.lower_is_better) for part in parts}) > 1:
        raise InputError(
            f"Some of these files hold losses and others do not: {quoted([part.layout.measure for part in parts])}. "
            "Compare one measure, and give its direction with --lower-is-better or --higher-is-better."
        )
    exclude = tuple(name for name in choices.exclude if all(name in part.layout.exclude for part in parts))
    choices = replace(choices, exclude=exclude, lower_is_better=first.layout.lower_is_better)
    return Records(examples, candidates, ArrayBlocks(values[:, None]), context).table(choices, n_jobs)


def _texts(levels: Array) -> Array:
    return objects(
        [level if level is None or isinstance(level, str) else spelling(level) for level in levels.tolist()]
    )


def _stacked(codes: Sequence[Array], levels: Sequence[Array]) -> Codes:
    """Columns that were coded each by itself, as one."""
    starts = accumulate([0, *map(len, levels)])
    numbers = np.concatenate([own + np.int64(start) for own, start in zip(codes, starts, strict=False)])
    return spelled_as(numbers, np.concatenate(levels))


def _shared_id_parts(parts: list[_Part]) -> list[Hashable]:
    """The columns of an id that has several, as patient and visit."""
    names = parts[0].frame.names_at(parts[0].layout.ids)
    return list(names) if names[1:] and all(set(names) <= set(part.frame.names) for part in parts) else []


def _traits(parts: list[_Part], examples: Codes, id_parts: list[Hashable]) -> Frame:
    """The id and its parts, and the columns that describe the examples in every file, or that relate them in any."""
    first = parts[0]
    names = first.frame.names_at([*first.layout.traits, *first.layout.group])
    names = [name for name in names if all(name in part.frame.names for part in parts)]
    for part in parts:
        names += part.frame.names_at(part.frame.hinted(part.layout.traits, _RELATING))
    names = list(dict.fromkeys([*id_parts, *names]))
    arrays = [examples.values(), *(_trait(name, parts, examples) for name in names)]
    caveats = tuple(dict.fromkeys(caveat for part in parts for caveat in part.frame.source.caveats))
    each = [part.frame for part in parts for _ in part.layout.scores]
    source = Source(file="the files", caveats=caveats).made_of(
        [f.source for f in each], [f.height for f in each]
    )
    id_name: Hashable = first.frame.names[first.layout.ids[0]] if len(first.layout.ids) == 1 else ""
    return ArrayFrame([id_name, *names], arrays, source)


def _trait(name: Hashable, parts: list[_Part], examples: Codes) -> Array:
    """A value for each record. A file without the column takes what the others say of its examples."""
    owners = [part for part in parts if name in part.frame.names]
    columns = [part.frame.codes(list(part.frame.names).index(name)) for part in owners]
    codes = [part.spread(column.codes) for part, column in zip(owners, columns, strict=True)]
    stated = _stacked(codes, [_texts(column.levels) for column in columns]).values()
    is_stated = np.repeat([part in owners for part in parts], [np.prod(part.rows.shape) for part in parts])
    if is_stated.all():
        return stated
    by_example = np.full(examples.count, None)
    by_example[examples.codes[is_stated]] = stated
    values = by_example[examples.codes]
    values[is_stated] = stated
    return values


def _how_matched(parts: list[_Part]) -> str:
    without = [part for part in parts if not part.layout.ids]
    if not without:
        return f"Joined {len(parts)} files by id."
    if len(without) < len(parts) or len({part.frame.height for part in parts}) > 1:
        raise InputError(
            f"{without[0].file} has no id column, so its rows cannot be matched with those of the other files. "
            "Add one, or name it with --id (id_column=)."
        )
    return f"The {len(parts)} files have no ids, so their rows were matched by position."


def _tell_apart(parts: list[_Part]) -> None:
    """A name in two files is one candidate if they cover different examples, and otherwise two."""
    owners = defaultdict(list)
    for part in parts:
        for name in part.names:
            owners[name].append(part)
    for group in filter(_share_an_id, {tuple(group) for group in owners.values()}):
        names = group[0].names
        are_alike = len(names) > 1 and all(set(part.names) == set(names) for part in group)
        if are_alike and not _are_repeats(names):
            frame, layout = group[0].frame, group[0].layout
            remedy = "choose its score with --score-column (score_column=)"
            if layout.keys:
                remedy = f"pass {spelled(id_column=frame.names_at(layout.keys + layout.ids))}"
            raise InputError(
                f"{group[0].file} and {group[1].file} both hold {quoted(names)} for the same ids. If each file is "
                f"one candidate, {remedy}. If they are repeats or "
                "different tasks, put their rows in one file, with a column named run or task."
            )
        for part in group:
            is_whole = are_alike or len(part.names) == 1
            clashing = [name for name in part.names if tuple(owners.get(name, ())) == group]
            renamed = {name: part.title if is_whole else f"{part.title}/{name}" for name in clashing}
            part.names = [renamed.get(name, name) for name in part.names]


def _are_repeats(names: list[str]) -> bool:
    """As 0, 1, 2 and seed_1, seed_2 are."""
    stem = pattern(names[0]).strip("0_- ")
    return len(set(map(pattern, names))) == 1 and (not stem or bool(word_in(stem, Hint.REPEAT)))


def _share_an_id(parts: Sequence[_Part]) -> bool:
    return len(parts) > 1 and not factorize(np.concatenate([part.id_texts for part in parts])).are_unique
