"""Several files as one frame: one below another, or side by side where each has scores of its own."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.codes import Codes, are_unique, objects, spelled_as
from rademacher.data.dates import dates_in
from rademacher.data.frame import CodedFrame, Frame, Source
from rademacher.data.labels import spelling
from rademacher.data.names import position_of
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.layout.naming import is_known, names_a_candidate, names_a_score, names_an_id
from rademacher.layout.survey import Survey

MAX_JOINED_ROWS = 50_000_000


class StackedFrame(Frame):
    """The rows of all the parts, with a last column that names each row's part. Letter case does not count."""

    def __init__(self, parts: Sequence[Frame], titles: Sequence[str], date_order: str | None) -> None:
        self._parts, self._titles, self._date_order = parts, titles, date_order
        self.owners: list[dict[int, int]] = []  # for each column, its position in each part that has it
        names, places = list[Hashable](), dict[tuple[object, ...], int]()
        for index, part in enumerate(parts):
            seen = Counter[str]()
            for k, name in enumerate(part.names):
                seen[key := str(name).casefold()] += 1
                if places.setdefault((key, seen[key]), len(names)) == len(names):
                    names.append(name)
                    self.owners.append({})
                self.owners[places[key, seen[key]]][index] = k
        numeric = [all(parts[index].numeric[k] for index, k in own.items()) for own in self.owners]
        sources, heights = [part.source for part in parts], [part.height for part in parts]
        source = Source(
            file="the files",
            file_column=len(names),
            notes=tuple(dict.fromkeys(note for own in sources for note in own.notes)),
            caveats=tuple(dict.fromkeys(caveat for own in sources for caveat in own.caveats)),
            decimal="," if any(part.decimal == "," for part in parts) else None,
        )
        file = next(name for name in ("file", "source file", "the file") if name not in names)
        super().__init__([*names, file], [*numeric, False], sum(heights), source.made_of(sources, heights))

    def values(self, position: int) -> Array:
        if not self.numeric[position]:
            return self.codes(position).values()
        own = self.owners[position]
        return np.concatenate(
            [p.values(own[i]) if i in own else np.full(p.height, np.nan) for i, p in enumerate(self._parts)]
        )

    def scores(self, positions: Sequence[int]) -> Array:
        """Each part has its own decimal mark."""

        def column(own: dict[int, int]) -> Array:
            cells = [
                p.scores([own[i]])[:, 0] if i in own else np.full(p.height, np.nan)
                for i, p in enumerate(self._parts)
            ]
            return np.concatenate(cells)

        return np.column_stack([column(self.owners[position]) for position in positions])

    def _coded(self, position: int) -> Codes:
        if self.numeric[position]:
            return super()._coded(position)
        if position == self.source.file_column:
            heights = [part.height for part in self._parts]
            return spelled_as(np.repeat(range(len(heights)), heights), objects(self._titles))
        pieces = [
            self._piece(part, self.owners[position].get(index)) for index, part in enumerate(self._parts)
        ]
        starts = accumulate([0, *(len(levels) for _, levels in pieces)])
        numbers = np.concatenate(
            [codes + np.int64(start) for (codes, _), start in zip(pieces, starts, strict=False)]
        )
        return spelled_as(numbers, np.concatenate([levels for _, levels in pieces]))

    def _piece(self, part: Frame, k: int | None) -> tuple[Array, Array]:
        """Codes and their texts. One file may hold as a number or a date what another holds as text."""
        if k is None:
            return np.zeros(part.height, int), objects([None])
        codes, dates = part.codes(k), None if part.numeric[k] else dates_in(part, k, self._date_order)
        levels = codes.levels if dates is None else np.datetime_as_string(dates.astype("M8[us]"), "auto")
        texts = [
            each if each is None or isinstance(each, str) else spelling(each) for each in levels.tolist()
        ]
        return codes.codes, objects(
            [None if code == codes.blank else text for code, text in enumerate(texts)]
        )

    def cut(self, start: int, stop: int) -> Frame:
        starts = accumulate([0, *(part.height for part in self._parts)])
        ends = (
            np.clip([start - first, stop - first], 0, part.height)
            for part, first in zip(self._parts, starts, strict=False)
        )
        pieces = [part.cut(int(low), int(high)) for part, (low, high) in zip(self._parts, ends, strict=True)]
        held = StackedFrame(pieces, self._titles, self._date_order or "mdy")  # so few rows may not settle it
        held.source = self.source.cut(start, stop)
        return held


def one_frame(frames: Sequence[Frame], titles: Sequence[str], told: Layout) -> Frame:
    told.refuse("n human", "several files; join them in one table")
    for frame in frames:
        frame.refuse_if_empty()
    if (total := sum(frame.height for frame in frames)) > MAX_JOINED_ROWS:
        raise InputError(
            f"These files hold {total:,} rows, and the limit for joining files is {MAX_JOINED_ROWS:,}. "
            "Save them as one table, with a column for each candidate."
        )
    stack = StackedFrame(frames, titles, told.date_order)
    shared = [k for k, own in enumerate(stack.owners) if len(own) == len(frames)]
    owners = [index for index, frame in enumerate(frames) if _holds_target(frame, titles[index], told.y)]
    if not 0 < len(owners) < len(frames):
        is_long = told.score_column or told.candidate_column or (told.metric and told.y is None)
        if is_long or any(names_a_score(name) or names_a_candidate(name) for name in stack.names_at(shared)):
            return stack
        own = [k for k in range(len(stack.owners)) if k not in shared and not names_an_id(stack.names[k])]
        if not any(map(Survey(stack).is_number, own)):
            return stack
    return _side_by_side(stack, _matched(stack, shared, told), titles, told.y, owners)


def _holds_target(frame: Frame, title: str, y: Any) -> bool:
    """`y` may name a column, or the file of the labels."""
    return isinstance(y, str) and (y in frame.names or y in (title, frame.source.file))


def _matched(stack: StackedFrame, shared: list[int], told: Layout) -> Codes:
    """Each row's example."""
    files, survey = stack.codes(len(stack.owners)), Survey(stack)
    named = [position_of(name, stack.names, "--id (id_column=)") for name in told.id_column]
    pool = [
        k for k in shared if not survey.is_number(k) or (is_known(stack.names[k]) and not survey.is_real(k))
    ]
    for columns in (
        [named]
        if named
        else [[k] for k in sorted(pool, key=lambda k: not names_an_id(stack.names[k]))] + [pool]
    ):
        if columns and are_unique([stack.key(columns), files], stack.height):
            return stack.key(columns)
    has_ids = any(map(names_an_id, stack.names))
    if named or has_ids or np.ptp(files.sizes):
        raise InputError(
            "The files have scores under different names, and no column that they share names each example once. "
            "Give each file such a column, or give the scores one name."
        )
    note = "The files have no ids, so their rows were matched by position."
    stack.source = replace(stack.source, notes=(*stack.source.notes, note))
    return files.occurrences()


def _side_by_side(
    stack: StackedFrame, examples: Codes, titles: Sequence[str], y: Any, with_target: list[int]
) -> Frame:
    """A row for each example. A column on which the files disagree is kept for each of them."""
    files, columns = stack.codes(len(stack.owners)).codes, dict[Hashable, Array | Codes]()

    def placed(k: int, rows: Array) -> Array:
        values = stack.scores([k])[:, 0] if has_commas and survey.is_real(k) else stack.values(k)
        if np.bincount(examples.codes[rows], minlength=examples.count).all():
            cells = np.empty(examples.count, values.dtype)
        else:
            cells = np.full(examples.count, np.nan if values.dtype.kind in "biuf" else None)
        cells[examples.codes[rows]] = values[rows]
        return cells

    survey, has_commas = Survey(stack), stack.decimal == ","
    by_file: dict[int, list[int]] = defaultdict(list)  # the columns that are one file's own
    for k, own in enumerate(stack.owners):
        rows = np.flatnonzero(np.isin(files, list(own)))
        if len(own) > 1 and not stack.codes(k).take(rows).vary_within(examples.take(rows)):
            columns[stack.names[k]] = placed(k, rows)
        else:
            for index in own:
                by_file[index].append(k)
    for index, own_columns in by_file.items():
        for k in own_columns:
            name, is_alone = stack.names[k], len(own_columns) == 1
            if index in with_target and (name == y or (is_alone and y not in stack.names)):
                name = y
            elif len(stack.owners[k]) > 1 or (is_alone and with_target):
                name = titles[index] if is_alone else f"{titles[index]}/{name}"
            columns[name] = placed(k, np.flatnonzero(files == index))
    return CodedFrame(columns, replace(stack.source.taken(examples.first_rows), file_column=None))
