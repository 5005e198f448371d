"""Every column that is no candidate, id or score: what it says about which rows are independent evidence."""

from collections.abc import Callable

import numpy as np

from rademacher.data import cells
from rademacher.data.asking import BLANK, Blank, Reading
from rademacher.data.codes import Codes
from rademacher.data.grouping import HARMLESS_COPIES, Grouping
from rademacher.data.names import quoted
from rademacher.layout.failed_calls import of_outages
from rademacher.layout.roles import Roles
from rademacher.layout.rows import other_shapes
from rademacher.layout.survey import FEW, MANY, NEARLY_ALL
from rademacher.layout.vetoes import holds_folds
from rademacher.layout.words import MEASURES, PEOPLE_IF_NUMBERED, PROGRESS, SPLITS, WORDS, Meaning, stems

Explained = Callable[[Codes], float]  # the largest share of any candidate's variance that a column explains
TELLING = 0.1  # such a share
_SPARSE = 100  # possible values for each that occurs
_EVEN = 1.1  # the largest part over the smallest
_EXAMPLES = (Meaning.ID, Meaning.EXAMPLE)
_UNIQUE = "it differs on each row"
_START_OF_ID = (
    r"^(.*\d[A-Za-z]*)(?:[-_/# ]|\.(?![A-Za-z]\w{2,3}$))(?:\D{0,20}\d+\D{0,20}|[A-Za-z]{1,20})(?:\.\w{3,4})?$"
)


def place_others(roles: Roles, explained: Explained, *, is_strict: bool = True) -> list[Blank]:
    """Give each remaining column its role, or a blank. Unless `is_strict`, unknown ones are features."""
    survey = roles.survey
    named = [*roles.ids, *roles.groups, *roles.tasks, *roles.excluded]
    # Naming a column for another job does not undo what it says about people, folds, time or training rows.
    for k in dict.fromkeys(k for k in named if k not in roles.categories and not survey.is_constant(k)):
        if k in roles.ids or not (roles.ids and survey.varies(k, roles.ids)) or holds_folds(roles, k):
            is_open = not _relate(roles, k, is_strict) and k in roles.excluded
            if is_open and not survey.is_real(k) and _names_examples(roles, k) and not _is_unique(roles, k):
                roles.groups.append(k)
    blanks = [training_rows(roles, k) for k in dict.fromkeys(roles.groups + roles.tasks + roles.excluded)]
    for k in roles.free():
        found = _place(roles, k, explained, is_strict)
        if isinstance(found, Blank):
            blanks.append(found)
        else:
            roles.give([k], found)
    taken = {*roles.categories, *roles.tasks, *roles.groups, *roles.fold, roles.time}
    parts = [k for k in roles.ids if roles.ids[1:] and k not in taken and not survey.is_constant(k)]
    are_factors = all(survey.is_few(k) and not survey.is_numbered(k) for k in roles.ids)
    roles.categories += [k for k in parts if are_factors or survey.meanings[k] is Meaning.CATEGORY]
    blanks.append(_which_belong_together(roles, [k for k in parts if k not in roles.categories]))
    roles.groups = [k for k in dict.fromkeys(roles.groups) if roles.told.groups is not False]
    roles.related += [Grouping(survey.labels[k], _for_examples(roles, k)) for k in roles.groups]
    names = [k for k, role in roles.role.items() if role == _UNIQUE]
    names += [k for k in roles.excluded if survey.meanings[k] in _EXAMPLES and _is_unique(roles, k)]
    for k in roles.ids[:1] + [k for k in names if not survey.is_prose(k)]:
        if roles.told.groups is None and not roles.related:
            roles.related += start_of_ids(roles, k)
    return [blank for blank in blanks if blank]


def _which_belong_together(roles: Roles, parts: list[int]) -> Blank | None:
    """Each part of an id recurs, as a game does over its runs. Only one numbering, within categories, is plain."""
    survey, told = roles.survey, roles.told
    is_timed = roles.time is not None and told.time_series is not False
    if roles.groups or roles.fold or is_timed or told.groups is not None:
        return None
    recurring = survey.names(k for k in parts if not _is_unique(roles, k))
    if not recurring or (len(parts) == 1 and survey.is_numbered(parts[0])):
        return None
    readings = [
        Reading("New rows will have new values of this column", {"groups": each}) for each in recurring
    ]
    readings.append(Reading("No two rows are related", {"groups": False}))
    return Blank(f"The id is made of {survey.quoted(roles.ids)}. Which rows belong together?", readings)


def _for_examples(roles: Roles, k: int) -> Codes:
    """A column's codes. One candidate's rows may be the only ones to say whose example each is."""
    codes, is_named = roles.frame.codes(k), roles.survey.meanings[k] in (Meaning.PERSON, Meaning.ID)
    return codes.filled_within(roles.frame.key(roles.ids)) if is_named and roles.keys and roles.ids else codes


def _relate(roles: Roles, k: int, is_strict: bool) -> bool:
    """Whether the column holds folds, times or people, which it is then taken to."""
    survey = roles.survey
    is_part = k in roles.ids and any(survey.meanings[j] is not Meaning.CATEGORY for j in roles.ids if j != k)
    is_person = survey.meanings[k] is Meaning.PERSON or (
        is_part and k not in roles.tasks and survey.names_people(k)
    )
    if holds_folds(roles, k):
        roles.fold, role = roles.fold or [k], "the folds"
    elif (times := _times(roles, k, is_strict)) is not None:
        roles.time, roles.times = (k, times) if roles.time is None else (roles.time, roles.times)
        role = "the dates"
    elif is_person and (is_part or roles.by_order or k not in roles.ids):
        roles.groups, role = [*roles.groups, k], "the groups"
    else:
        return False
    roles.role.setdefault(k, role)
    return True


def _times(roles: Roles, k: int, is_strict: bool) -> np.ndarray | None:
    """Dates, durations that are the id, or numbered periods. Among features, a month only describes its row."""
    survey, codes = roles.survey, roles.frame.codes
    if (dates := survey.dates(k, roles.told.date_order)) is not None:
        return dates if is_strict or not survey.says(k, ["year"]) or k == 0 else None
    if roles.frame.first_cells(k).dtype.kind == "m":
        return codes(k).levels if k in roles.ids or k in roles.frame.source.index else None
    is_period = survey.meanings[k] is Meaning.DATE or (k in roles.ids and survey.says(k, PROGRESS))
    if is_period and survey.is_number(k) and not survey.is_real(k) and (is_strict or survey.count(k) > MANY):
        return cells.numbers_or_nan(codes(k).levels, roles.frame.decimal)
    return None


def _place(roles: Roles, k: int, explained: Explained, is_strict: bool) -> Blank | str:
    """Its role, by the first line that fits."""
    survey, frame, meaning = roles.survey, roles.frame, roles.survey.meanings[k]
    if survey.is_constant(k) or survey.is_empty(k):
        return "empty" if survey.is_empty(k) else "constant"
    if _marks_splits(roles, k):
        return training_rows(roles, k) or "it chose the rows"
    if is_strict and (blank := of_outages(roles, k)):
        return blank
    if meaning is Meaning.WEIGHT and is_strict and survey.is_number(k):
        readings = [
            Reading("Each row counts by its weight", {"sample_weight": survey.labels[k]}),
            Reading("Leave it out, so that every row counts equally", {"exclude": survey.labels[k]}),
        ]
        return Blank(f"{survey.quoted([k])} may hold weights.", readings[bool(roles.weights) :])
    if survey.is_real(k) and meaning is not Meaning.DATE:
        return "another measure"
    if meaning in MEASURES and survey.dates(k, roles.told.date_order) is None:
        return "another measure, or an output"
    if roles.keys and not survey.varies(k, roles.keys):
        return "about the candidate"
    has_ids = roles.ids and not roles.by_order
    is_output = has_ids and _for_examples(roles, k).vary_within(frame.key(roles.ids))
    if (not is_output or holds_folds(roles, k)) and _relate(roles, k, is_strict):
        return roles.role[k]
    return _two_questions(roles, k) if is_output else _of_examples(roles, k, explained, is_strict)


def _of_examples(roles: Roles, k: int, explained: Explained, is_strict: bool) -> Blank | str:
    """The role of a column that has one value for each example."""
    survey, frame, meaning = roles.survey, roles.frame, roles.survey.meanings[k]
    count = survey.count(k)
    if _is_unique(roles, k) or frame.first_cells(k).dtype.kind == "m":
        return _UNIQUE
    is_many = count > MANY or survey.says(k, PEOPLE_IF_NUMBERED)
    is_many = is_many if is_strict else survey.says(k, ["subject"])
    are_numbered = meaning is Meaning.CATEGORY and is_many and survey.is_numbered(k)
    if are_numbered and roles.time is not None and not survey.varies(k, [roles.time]):
        return "a period"
    if _names_examples(roles, k) or are_numbered:
        roles.groups.append(k)
        return "the groups"
    is_category = meaning in (Meaning.CATEGORY, Meaning.TRUTH)
    if not is_category and _is_doubtful(roles, k, explained, is_strict):
        return _what_it_is(roles, k)
    if meaning is Meaning.TRUTH or frame.codes(k).blank is not None or (count > MANY and not is_category):
        return "it describes the examples"
    roles.categories.append(k)
    return "a category"


def _is_unique(roles: Roles, k: int) -> bool:
    survey, frame = roles.survey, roles.frame
    n_examples = frame.key(roles.ids).count if roles.ids else frame.height
    if roles.by_order:
        n_examples = frame.height // frame.key(roles.keys).count
    share = 1 - HARMLESS_COPIES if survey.meanings[k] in _EXAMPLES else NEARLY_ALL
    return survey.count(k) >= share * n_examples


def _names_examples(roles: Roles, k: int) -> bool:
    survey, meaning = roles.survey, roles.survey.meanings[k]
    is_sure_id = meaning is Meaning.ID and WORDS.keys() >= set(stems(survey.labels[k]))  # as store_id is not
    return is_sure_id or (meaning in _EXAMPLES and (survey.count(k) > MANY or survey.is_prose(k)))


def _is_doubtful(roles: Roles, k: int, explained: Explained, is_strict: bool) -> bool:
    """Whether a column of unknown meaning may hold folds, periods, people or candidates."""
    survey, codes, meaning = roles.survey, roles.frame.codes(k), roles.survey.meanings[k]
    if roles.told.groups is False and codes.count > FEW:
        return False
    if meaning is Meaning.REPEAT and (roles.groups or roles.fold or roles.free(Meaning.FOLD)):
        return False
    if not is_strict:
        may_name = not (survey.is_number(k) or roles.groups) and (codes.count > MANY or survey.is_numbered(k))
        return may_name and explained(codes) >= TELLING
    # Beside a lone score it may name the candidates. If the rows have ids, those are arms of some size.
    has_arms = not roles.is_score_told and codes.count <= FEW <= codes.sizes.min()
    is_pooled = len(roles.scores) == 1 and not (roles.keys or roles.target) and (has_arms or not roles.ids)
    is_told = roles.is_score_told or roles.told.y is not None
    # Beside a score that was told, a measure or a feature passes. Folds, periods and runs are equally large.
    is_measure = is_told and survey.is_number(k) and codes.sizes.max() > _EVEN * codes.sizes.min() + 1
    if is_measure:  # numbers that recur although they lie far apart are serial numbers
        numbers = survey.numbers(k).astype(np.int64)
        is_measure = np.ptp(numbers) < _SPARSE * len(numbers) * np.gcd.reduce(numbers)
    if meaning is not Meaning.NONE or (not is_measure and (is_pooled or survey.is_numbered(k))):
        return True
    return not (roles.is_score_told and survey.is_binary(k)) and explained(codes) >= TELLING


def _marks_splits(roles: Roles, k: int) -> bool:
    survey = roles.survey
    is_flag = survey.flags_split(k)
    if not (is_flag or survey.is_few(k)):
        return False
    values = list(map(str, survey.values(k)))
    marked = [v for v in values if SPLITS.intersection(v.lower().replace("_", " ").replace("-", " ").split())]
    return len(values) > 1 and bool(is_flag or {v.lower() for v in marked} - {"valid"})


def training_rows(roles: Roles, k: int) -> Blank | None:
    if not _marks_splits(roles, k) or roles.frame.names[k] in roles.frame.source.listed:
        return None
    survey, name, values = roles.survey, roles.survey.labels[k], list(map(str, roles.survey.values(k)))
    flags_training = survey.flags_split(k) and survey.says(k, ["train", "training", "sample", "insample"])
    held = [v for v in values if "train" not in v.lower() and not (flags_training and cells.score(v))]
    readings = [Reading("The held-out rows", {"where": f"{name}={value}"}) for value in held]
    readings.append(Reading("Nothing was fitted to any of them", {"where": f"{name}={','.join(values)}"}))
    return Blank(f"{name!r} seems to mark training rows, on which a model's score is no evidence.", readings)


def _two_questions(roles: Roles, k: int) -> Blank | str:
    """What differs between candidates on one example is an output, unless it is the example itself."""
    survey, name = roles.survey, roles.survey.labels[k]
    is_question = roles.keys and survey.says(k, ["question", "query"]) and not roles.told.id_column
    if not is_question or survey.varies(k, roles.ids + roles.keys):
        return "it differs between runs, so it is an output"
    readings = [
        Reading("Match the rows by their text", {"id_column": name}),
        Reading("The ids are right, and only the wording differs", {"id_column": survey.names(roles.ids)}),
    ]
    return Blank(f"One id has different values of {name!r} for different candidates.", readings)


def _what_it_is(roles: Roles, k: int) -> Blank:
    survey, name = roles.survey, roles.survey.labels[k]
    readings = [
        Reading(
            "New rows will have new values, as with people or documents",
            {"groups": name},
        ),
        Reading("New rows will have these same values, as with topics or countries", {"category": name}),
        Reading("It is a feature or a measurement of each example", {"exclude": name}),
        Reading("It numbers the folds of a cross-validation", {"fold": name}),
        Reading(
            "Only one value counts, as with a split",
            {"where": f"{name}={BLANK}"},
        ),
    ]
    if survey.has_more(k, MANY):
        del readings[3:]
    elif len(roles.scores) == 1 and not roles.keys:
        readings.insert(0, Reading("It names the candidates", {"candidate_column": name}))
    if not roles.ids:
        readings.append(Reading("It names the examples", {"id_column": name}))
        readings += (
            other_shapes(roles)[:1] if len(roles.scores) == 1 and not (roles.keys or roles.target) else []
        )
    text = f"{name!r} has {survey.count(k):,} values, such as {quoted(survey.values(k)[:2])}. What is it?"
    return Blank(text, readings, name)


def start_of_ids(roles: Roles, k: int) -> list[Grouping]:
    """Individuals that only the ids name, as the speaker in p225_001.wav or the patient in 10_left."""
    survey, frame = roles.survey, roles.frame
    if survey.is_number(k) or k == roles.time or k in roles.fold:
        return []
    starts = frame.extracted(k, _START_OF_ID)
    if not 2 < starts.count < NEARLY_ALL * survey.count(k) or starts.are_filled.mean() < 0.5:
        return []
    named = [j for j, own in enumerate(survey.meanings) if own is Meaning.CATEGORY]
    if any(not starts.vary_within(frame.codes(j)) for j in {*roles.categories, *roles.tasks, *named}):
        return []
    return [Grouping(f"the start of {survey.labels[k]}", starts)]
