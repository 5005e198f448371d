"""Which rows are independent evidence: ids, individuals, categories, time and folds, for every call.

Each call then has only a policy: `compare` pools a group, `audit` draws one row of it, a search keeps it whole.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data import cells
from rademacher.data.asking import Doubt, Reading, flags
from rademacher.data.clustering import Clustering
from rademacher.data.codes import Codes, factorize, objects
from rademacher.data.column import as_column, single_frame
from rademacher.data.dates import dates_in
from rademacher.data.frame import Frame
from rademacher.data.names import Hint, pattern, position_of, quoted, words
from rademacher.data.shapes import Shapes
from rademacher.errors import InputError

HARMLESS_COPIES = 0.02  # of the rows: independent draws meet an example twice now and then
_MOST_CATEGORIES = 32  # more values than this are many
_FEWEST_NUMBERED = 8  # and so are this many, if they are numbered
_ROWS_A_CATEGORY = 8  # a column named as a category stays one while its values have this many rows
_ROWS_TESTED, _COLUMNS_TESTED = 20_000, 64  # of whole numbers that no name explains
_FEWEST_COUNTED = 12  # rows
_STEPS = {"epoch", "step", "iteration"}  # of a training run
_TWO_NUMBERS = re.compile(r"(.{0,200}\d[^\W\d_]*)[-_/.# ]\D{0,20}\d+(\D{0,20}|\.\w{3})")
_NUMBER_AND_WORD = re.compile(r"(.{0,200}\d[^\W\d_]*)[-_/# ][^\W\d]{1,20}(\.\w{3,4})?")
_MAY_NAME = Hint.ID | Hint.ID_SUFFIX | Hint.INDIVIDUAL | Hint.ITEM
_NOT_UNITS = Hint.REMARK | Hint.LABEL | Hint.TRUTH | Hint.PREDICTION | Hint.FLAG | Hint.SCORE | Hint.LOSS
_NOT_UNITS |= Hint.CANDIDATE | Hint.METRIC | Hint.COUNTER


@dataclass(frozen=True, eq=False)
class Grouping:
    name: Hashable | None  # None for labels that came without a column
    codes: Codes
    is_declared: bool = False
    clusters: bool = True

    def numbered(self) -> Integers:
        """Each row's group, in the order of the labels. A row without one is a group of its own."""
        ranks = as_column(self.codes.levels, "groups").categorical().values.astype(np.int64)[self.codes.codes]
        ranks[ranks < 0] = ranks.max() + 1 + np.arange(np.count_nonzero(ranks < 0))
        return ranks

    def take(self, rows: Array | slice) -> "Grouping":
        return replace(self, codes=self.codes.take(rows))


@dataclass(eq=False)
class Units:
    ids: list[int] = field(default_factory=list)  # columns that name rows or individuals: no features
    groups: Grouping | None = None  # rows of one group are related
    crossing: list[Grouping] = field(default_factory=list)  # individuals whose rows lie in several groups
    category: Grouping | None = None  # the one that matters most
    time: int | None = None  # the column that puts the rows in time
    times: Array | None = None  # one a row: dates, or numbers
    doubts: list[Doubt] = field(default_factory=list)


def declared_groups(groups: Any, frame: Frame, heights: set[int], option: str = "groups") -> Grouping | None:
    """`groups` is a column's name, one label a row, None to go by the columns, or False for no groups."""
    if groups is None or groups is False:
        return None
    if names_a_column(groups):
        position = position_of(groups, frame.names, f"{flags(**{option: ''})[0]} ({option}=)")
        codes = frame.filled(position, "group" if option == "groups" else "task")
        return Grouping(frame.names[position], codes, is_declared=True)
    own = None if isinstance(groups, bool | float) else single_frame(groups, option)
    if own is None or own.height not in heights:
        raise InputError(
            f"{option} must be a column's name, one label for each of the {min(heights):,} rows, or False."
        )
    codes = own.codes(len(own.names) - 1)
    if codes.blank is not None:
        row = codes.first_rows[codes.blank]
        raise InputError(f"{option} has no label for row {row} (counting from 0). Give every row one.")
    return Grouping(None, codes, is_declared=True)


def names_a_column(groups: Any) -> bool:
    return isinstance(groups, str | int | np.integer) and not isinstance(groups, bool)


def find_units(
    frame: Frame,
    positions: Sequence[int],
    outcome: Callable[[], Floats],
    *,
    declared: Grouping | None,
    independent: bool,
    known_ids: Sequence[int] = (),
    date_order: str | None = None,
    are_features: bool = False,
) -> Units:
    """Account for the columns at `positions`. `outcome` gives a number for each row, should one be needed.

    A feature is meant to go with the outcome, so it takes more to doubt one.
    """
    units, outcome = Units(groups=declared), cache(outcome)
    if not (positions or known_ids):
        return units
    may_be_numbers = frame.source.file is not None or not are_features  # text in memory is meant as text
    shapes = Shapes.of(frame, [k for k in positions if frame.numeric[k] or may_be_numbers])
    whole = [k for k in shapes.slots if shapes.whole[k] and not shapes.binary[k]]
    coded = [k for k in positions if k not in shapes.slots or (k in frame.hints and shapes.whole[k])]
    counters = [k for k in whole[:_COLUMNS_TESTED] if k not in known_ids and _counts_rows(frame, shapes, k)]
    units.ids = sorted({*counters, *(k for k in coded if _names_rows(frame, k, k in shapes.slots))})
    leading = [k for k in whole[:1] if k == 0 or k in frame.source.index]
    may_be_times = [*known_ids, *sorted({*coded, *leading})]
    units.time, units.times = _time(frame, may_be_times, [*known_ids, *counters], date_order)
    if independent:
        return units
    individuals, categories = _parts_of_ids(frame, known_ids)
    if are_features:  # a few numbers that keep changing are a category, and need no test
        whole = [k for k in whole if not _are_few_and_mixed(shapes, k)]
    for position in sorted({*coded, *whole[:_COLUMNS_TESTED]}.difference(counters, [units.time], known_ids)):
        suggests = frame.hint(position)
        if suggests & _NOT_UNITS or suggests in (Hint.MEASURE, Hint.MEASURE | Hint.DATE):
            continue
        if _are_individuals(frame, position):
            individuals.append(Grouping(frame.names[position], frame.codes(position)))
            units.ids.append(position)
        elif declared is None and position not in units.ids and not suggests & (Hint.REPEAT | Hint.DATE):
            categories.append(position)
    if individuals:
        coarsest = min(individuals, key=lambda each: (each.codes.count, str(each.name)))
        groups = units.groups = declared or coarsest
        units.crossing = [each for each in individuals if _spans(each.codes, groups.codes)]
    if units.groups is None and units.time is None:
        _sort_categories(frame, categories, outcome, units, are_features)
        worded = [k for k in [*known_ids, *units.ids] if not frame.numeric[k]]
        units.groups = _within_ids(frame, worded[0], outcome) if worded else None
    return units


def _parts_of_ids(frame: Frame, ids: Sequence[int]) -> tuple[list[Grouping], list[int]]:
    """The individuals in an id such as patient and visit, and the other columns that could name some.

    What is only numbered afresh within a category, as patients at each site, is the example itself.
    """
    inner = [k for k in ids if not frame.hint(k) & Hint.CATEGORY or _are_individuals(frame, k)]
    if len(inner) < 2:
        return [], []
    people = [
        k for k in inner if Hint.GROUP | Hint.INDIVIDUAL in frame.hint(k) and _are_individuals(frame, k)
    ]
    others = [k for k in inner if k not in people and not frame.hint(k) & (Hint.REPEAT | Hint.DATE)]
    return [Grouping(frame.names[k], frame.codes(k)) for k in people], others


def _are_few_and_mixed(shapes: Shapes, k: int) -> bool:
    span = shapes.high[k] - shapes.low[k] + 1
    return bool(span < _FEWEST_NUMBERED and np.count_nonzero(np.diff(shapes.column(k))) >= span)


def _counts_rows(frame: Frame, shapes: Shapes, k: int) -> bool:
    """Whole numbers count the rows if two of these hold: they are consecutive, rise, and lead the table."""
    if len(shapes) < _FEWEST_COUNTED or shapes.high[k] - shapes.low[k] < len(shapes) - 1:
        return False
    if not shapes.never_repeats(k):
        return False
    values = frame.codes(k)
    if not values.are_unique or values.blank is not None:
        return False
    numbers = cells.numbers_or_nan(values.levels, frame.decimal)
    is_leading = k == len(frame.source.index) and not frame.hint(k) & Hint.MEASURE
    return int(np.ptp(numbers) == len(numbers) - 1) + is_leading + shapes.rises(k) > 1


def _names_rows(frame: Frame, position: int, is_number: bool) -> bool:
    suggests = frame.hint(position)
    if suggests & Hint.UNNAMED or (suggests & Hint.ROW_NUMBER and suggests & Hint.CERTAIN):
        return True  # it repeats where files were joined, which says nothing about the rows
    may_be_id = suggests & _MAY_NAME or not is_number
    first = frame.first_cells(position)
    if not may_be_id or len(set(map(str, first))) < len(first) or first.dtype.kind in "Mm":
        return False
    return (frame.height > 2 or bool(suggests & Hint.ID)) and frame.codes(position).are_unique


def _time(
    frame: Frame, positions: list[int], ids: list[int], order: str | None
) -> tuple[int | None, Array | None]:
    for position in positions:
        if (dates := dates_in(frame, position, order)) is not None:
            return position, dates[frame.codes(position).codes]
        first = frame.first_cells(position)[0]
        is_elapsed = isinstance(first, np.timedelta64 | timedelta) and position in (*frame.source.index, *ids)
        is_dated = frame.hint(position) & Hint.DATE
        is_numbered = is_dated and (position in ids or _numbers_periods(frame, position))
        is_progress = position in ids and _STEPS.intersection(words(frame.names[position]))
        if is_elapsed or is_numbered or is_progress:  # such as day = 1, 2, 3
            times = frame.codes(position).values()
            times = times if times.dtype.kind in "iufm" else cells.numbers_or_nan(times, frame.decimal)
            return position, np.arange(len(times)) if np.isnan(times).any() else times
    return None, None


def _numbers_periods(frame: Frame, position: int) -> bool:
    """Many periods, one after another. A month or year that comes and goes only describes its row."""
    periods = frame.codes(position)
    if frame.hint(position) & Hint.MEASURE or periods.count < _FEWEST_NUMBERED or not periods.come_in_runs:
        return False
    steps = np.diff(_as_numbers(periods))
    return bool((steps > 0).all() or (steps < 0).all())


def _are_individuals(frame: Frame, position: int) -> bool:
    suggests = frame.hint(position)
    if not suggests & _MAY_NAME or (suggests & Hint.REPEAT and not suggests & Hint.ID):
        return False
    codes = frame.codes(position)
    n_named = len(codes) - (0 if codes.blank is None else codes.sizes[codes.blank] - 1)
    if codes.count in (1, n_named):
        return False
    if suggests & Hint.ID:
        return not suggests & Hint.VARIANT or codes.count > _MOST_CATEGORIES
    if suggests & Hint.ITEM and n_named - codes.count <= HARMLESS_COPIES * len(codes):
        return False
    if suggests & Hint.CATEGORY:  # a subject is a person if it has a number, and else a field of study
        return bool(suggests & Hint.INDIVIDUAL) and _are_numbered(codes)
    if suggests & Hint.INDIVIDUAL:  # two values such as yes and no say what kind of person a row is about
        is_sure = codes.count > 2 or bool(suggests & Hint.ID_SUFFIX)
        return is_sure or (_are_numbered(codes) and 0 not in _as_numbers(codes))
    return codes.count > _MOST_CATEGORIES and not suggests & Hint.GROUP


def _as_numbers(codes: Codes) -> Floats:
    return cells.numbers_or_nan(codes.levels[:1000], None)


def _are_numbered(codes: Codes) -> bool:
    """As 1, 2, 3 and P01, P02 are."""
    levels = [str(level) for level in codes.levels[:1000].tolist() if not cells.is_blank(level)]
    are_alike = len(set(map(pattern, levels))) <= max(1, len(levels) // 4)
    return are_alike and all(re.search(r"\d", level) for level in levels)


def _spans(individuals: Codes, groups: Codes) -> bool:
    return bool((groups.differ_within(individuals) & individuals.are_filled).any())


def _sort_categories(
    frame: Frame, positions: list[int], outcome: Callable[[], Floats], units: Units, are_features: bool
) -> None:
    """Values that repeat are a category, unless they look like individuals and the outcome clusters by them."""
    head = frame.cut(0, _ROWS_TESTED) if are_features and frame.height > _ROWS_TESTED else frame
    strongest = -np.inf
    for position in positions:
        suggests, codes = frame.hint(position), (head if frame.numeric[position] else frame).codes(position)
        if not 1 < codes.count <= len(codes) / 1.5 or frame.first_cells(position).dtype.kind in "Mm":
            continue
        if are_features and codes.count < _FEWEST_NUMBERED and not codes.come_in_runs:
            continue
        if codes.levels.dtype == object and not np.isnan(_as_numbers(codes)).any():
            codes = factorize(cells.numbers_or_nan(codes.levels, frame.decimal)[codes.codes])
        is_few = codes.count <= _MOST_CATEGORIES
        is_named = suggests & Hint.CATEGORY and (is_few or len(codes) >= _ROWS_A_CATEGORY * codes.count)
        if are_features and is_named:
            continue
        clustering = Clustering.of(codes, outcome()[: len(codes)])
        if not is_named and _may_be_individuals(codes, clustering, are_features):
            units.doubts.append(_individuals_or_not(frame.names[position], codes))
            continue
        weight = clustering.excess if clustering.is_likely else -1 / codes.count
        if (is_named or is_few) and not clustering.is_smooth and codes.blank is None and weight > strongest:
            units.category, strongest = Grouping(frame.names[position], codes, clusters=weight > 0), weight


def _within_ids(frame: Frame, position: int, outcome: Callable[[], Floats]) -> Grouping | None:
    """Individuals that only the ids name, as the speaker in p225_001.wav or the patient in 10_left."""
    first = str(frame.first_cells(position)[0])
    form = next((form for form in (_TWO_NUMBERS, _NUMBER_AND_WORD) if form.fullmatch(first)), None)
    if frame.height > _ROWS_TESTED or form is None:
        return None
    matches = (form.fullmatch(str(own)) for own in frame.codes(position).values())
    codes = factorize(objects([match[1] if match else f"row {row}" for row, match in enumerate(matches)]))
    are_small = codes.sizes.max() <= _MOST_CATEGORIES < codes.count  # as with hashes; tasks are larger
    if codes.count > len(codes) / 1.5 or not (are_small or _are_numbered(codes)):
        return None
    clustering = Clustering.of(codes, outcome())
    is_found = clustering.is_sure and _may_be_individuals(codes, clustering, is_feature=False)
    return Grouping(f"the start of {frame.title(position)}", codes) if is_found else None


def _may_be_individuals(codes: Codes, clustering: Clustering, is_feature: bool) -> bool:
    if not (clustering.is_sure and clustering.correlation > 0.1 if is_feature else clustering.is_likely):
        return False
    if codes.sizes.max() > len(codes) * max(0.25, 2 / codes.count):  # no individual has most of the rows
        return False
    fewest = 3 if _are_numbered(codes) else 5
    if codes.come_in_runs and clustering.correlation > 0.6 and codes.count >= fewest:
        return codes.count < _FEWEST_NUMBERED or not clustering.is_smooth or np.ptp(codes.sizes) == 0
    if clustering.is_smooth or codes.count < _FEWEST_NUMBERED:
        return False
    are_sentences = np.median([len(words(level)) for level in codes.levels[:100].tolist()]) >= 6
    is_regular = (
        codes.come_in_runs or np.ptp(codes.sizes) == 0 or codes.levels.dtype == object or not is_feature
    )
    return bool(codes.count > _MOST_CATEGORIES or are_sentences or (is_regular and _are_numbered(codes)))


def _individuals_or_not(name: Hashable, codes: Codes) -> Doubt:
    shown = [f"{level:.15g}" if isinstance(level, float) else level for level in codes.levels[:2].tolist()]
    return Doubt(
        f"Rows that share a value of {name!r} have like outcomes. It has {codes.count:,} values, such as "
        f"{quoted(shown)}. Will new rows have new values, or these?",
        [
            Reading("New values, as with patients, speakers or documents", {"groups": name}),
            Reading("These values, as with countries or topics", {"groups": False}),
        ],
        grave=True,
    )
