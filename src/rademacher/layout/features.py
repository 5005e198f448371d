"""The rules for a table of features. Its columns are meant to go with the outcome, so only names raise a doubt."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rademacher.arrays import Array
from rademacher.data.asking import Blank
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.clustering import explained_variance
from rademacher.data.frame import Frame
from rademacher.data.grouping import Grouping, coarsest
from rademacher.layout.layout import Layout
from rademacher.layout.others import place_others, start_of_ids, training_rows
from rademacher.layout.roles import Roles
from rademacher.layout.survey import FEW, Survey
from rademacher.layout.words import OUTPUTS, REMARKS, Meaning


@dataclass(eq=False)
class Units:
    """Which rows are independent evidence. Columns are known by their positions."""

    ids: Sequence[int] = ()  # they name rows or individuals, and are no features
    serials: Sequence[Hashable] = ()  # the names of those that only number the rows
    remarks: Sequence[int] = ()
    splits: Sequence[int] = ()  # they mark folds or training rows
    groups: Grouping | None = None
    crossing: Sequence[Grouping] = ()  # individuals whose rows lie in several groups
    categories: Sequence[Grouping] = ()
    time: int | None = None
    times: Array | None = None  # one a row: dates, or numbers
    has_folds: bool = False
    training: Sequence[Blank] = ()
    unknown: Sequence[Blank] = ()  # columns that may name individuals


def units_of(
    frame: Frame, outcome: Array, groups: Grouping | bool | None, taken: Collection[int] = ()
) -> Units:
    """`groups` is what the user declared. The columns `taken` are outcomes."""
    survey, declared = Survey(frame), groups if isinstance(groups, Grouping) else None
    roles = Roles(survey, Layout(groups=False if groups is False else declared and declared.name))
    roles.give(taken, "an outcome")
    training = {k: blank for k in roles.free() + roles.groups if (blank := training_rows(roles, k))}
    leading = (0, len(frame.source.index), *frame.source.index)
    plain = [k for k in roles.free(Meaning.NONE) if frame.numeric[k]]
    serials = [k for k in roles.free() if _numbers_rows(survey, k, k in leading)]
    roles.give([*training, *(k for k in plain if k not in leading)], "a feature")
    roles.give(
        [k for k in serials if survey.dates(k, None) is None and survey.meanings[k] is not Meaning.DATE],
        "an id",
    )
    explained = partial(explained_variance, ArrayBlocks(outcome[:, None]))
    unknown = place_others(roles, explained, is_strict=False)
    texts = [
        k
        for k in roles.role
        if not frame.numeric[k] and k not in (*taken, roles.time) and not survey.is_number(k)
    ]
    texts = [
        k for k in texts if frame.height > 2 and frame.sample.codes(k).are_unique and survey.are_unique([k])
    ]
    if groups is None and not roles.related and roles.time is None:
        roles.related = [each for k in texts[:1] for each in start_of_ids(roles, k)]
    found, crossing = coarsest(declared, roles.related)
    return Units(
        ids=sorted(
            {*serials, *roles.groups, *(k for k in texts if frame.first_cells(k).dtype.kind not in "Mm")}
        ),
        serials=frame.names_at(
            k for k in {*serials, *texts} if k in serials or survey.meanings[k] is Meaning.ID
        ),
        remarks=[k for k in roles.role if not frame.numeric[k] and survey.says(k, OUTPUTS | REMARKS)],
        splits=[*training, *roles.fold],
        groups=found,
        crossing=crossing,
        categories=[Grouping(frame.names[k], frame.codes(k)) for k in roles.categories],
        time=roles.time,
        times=None
        if roles.time is None or roles.times is None
        else roles.times[frame.codes(roles.time).codes],
        has_folds=bool(roles.fold),
        training=list(training.values()),
        unknown=[blank for blank in unknown if blank.column is not None],
    )


def _numbers_rows(survey: Survey, k: int, is_leading: bool) -> bool:
    """By its name; or because two of these hold: its numbers are consecutive, rise, and lead the table."""
    meaning, frame = survey.meanings[k], survey.frame
    if meaning is Meaning.UNNAMED:  # it repeats where files were joined, which says nothing about the rows
        return survey.is_number(k)
    first = frame.first_cells(k).tolist()
    if len(set(map(str, first))) < len(first) or not survey.is_number(k) or survey.is_real(k):
        return False
    if not survey.are_unique([k]) or meaning in (Meaning.ID, Meaning.PERSON, Meaning.EXAMPLE):
        return survey.are_unique([k])
    numbers = survey.numbers(k)
    signs = int(np.ptp(numbers) == frame.height - 1) + bool((np.diff(numbers) > 0).all()) + is_leading
    return frame.height >= FEW and signs > 1
