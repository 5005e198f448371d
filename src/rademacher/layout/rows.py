"""What a row is: whose score it holds, on which example, and why a pair has several rows."""

from itertools import combinations
from unicodedata import normalize

import numpy as np

from rademacher.data.asking import BLANK, Blank, Question, Reading
from rademacher.layout.failed_calls import of_picked_tries
from rademacher.layout.roles import Roles
from rademacher.layout.survey import FEW, NEARLY_ALL
from rademacher.layout.words import SCORES, TOTALS, Meaning, stems

_SURE_IDS = (Meaning.ID, Meaning.EXAMPLE)
_IDS_IF_UNIQUE = (Meaning.DATE, Meaning.FOLD, Meaning.PERSON, Meaning.CATEGORY, Meaning.RUN, Meaning.REPEAT)


def find_candidates(roles: Roles) -> None:
    """The candidate is a column that is named as one, or else the file."""
    survey, file = roles.survey, roles.frame.source.file_column
    if roles.keys or (roles.listed and (file is None or len(roles.listed) > 1)):
        return
    has_score = roles.scores or roles.free(*SCORES, Meaning.PREDICTION)
    for k in sorted(roles.free(Meaning.CANDIDATE), key=survey.is_constant):
        is_name = not survey.is_number(k) or (has_score and survey.is_numbered(k) and not survey.is_real(k))
        if is_name and not survey.is_empty(k) and (not roles.keys or survey.varies(k, roles.keys)):
            roles.keys += roles.give([k], "the candidate")


def take_files(roles: Roles) -> None:
    """Files are candidates, unless they are parts of one table."""
    survey, file = roles.survey, roles.frame.source.file_column
    if file is None or file in roles.role:
        return
    if roles.keys:
        are_runs = not roles.told.candidate_column and not any(survey.varies(k, [file]) for k in roles.keys)
        is_candidate = are_runs and survey.varies(file, roles.ids + roles.keys)
    else:
        rivals = roles.listed or [k for k in roles.free(Meaning.NONE) if survey.is_number(k)]
        is_candidate = not (len(rivals) > 1 and roles.ids and survey.are_unique(roles.ids))
    if is_candidate:
        roles.give(roles.keys, "about the candidate")
        roles.keys = roles.give([file], "the candidate")
    elif not survey.varies(file, roles.ids + roles.keys):
        roles.give([file], "it names the parts of one table")


def find_ids(roles: Roles, not_scores: list[int]) -> None:
    """The id is named as an example. Without one, a date, a fold or the like will do if it tells the rows apart."""
    survey, frame = roles.survey, roles.frame
    if roles.ids:
        return
    file = frame.source.file_column
    whose = roles.keys + ([] if file is None or file in roles.role else [file])
    n_candidates = frame.key(whose).count if whose else 1
    pool = [k for k in not_scores if k != file and not survey.is_real(k) and frame.codes(k).blank is None]
    pool = [k for k in pool if n_candidates == frame.height or not survey.is_constant(k)]
    shared = [k for k in pool if n_candidates == 1 or not survey.are_unique([k])]
    unnamed = [k for k in shared if survey.meanings[k] is Meaning.UNNAMED and survey.is_number(k)]

    def named(meaning: Meaning, among: list[int] = shared) -> list[int]:
        return [k for k in among if survey.meanings[k] is meaning]

    dated = [k for k in shared if survey.dates(k, roles.told.date_order) is not None]
    others = dated + [k for meaning in _IDS_IF_UNIQUE for k in named(meaning)]
    tiers = (
        named(Meaning.ID) or [k for k in not_scores if survey.meanings[k] is Meaning.ID and not pool],
        [k for k in named(Meaning.EXAMPLE) if survey.count(k) ** 2 * n_candidates >= frame.height],
        [k for k in others if survey.are_unique([k, *whose])][:1],
        [k for meaning in _SURE_IDS for k in named(meaning, pool) if survey.are_unique([k])],
        unnamed,
    )
    if tier := next(filter(None, tiers), None):
        # Attempts at one problem may have ids of their own.
        roles.ids = [(min if roles.told.pass_at else max)(tier, key=survey.count)]
    elif whose:
        roles.ids = (roles.groups or named(Meaning.PERSON))[:1]
        roles.by_order = bool(roles.ids) or file is not None
    if roles.ids and not survey.are_unique(
        roles.ids + whose
    ):  # a panel of series by days, or ids that start anew
        parts = [k for k in dated + roles.tasks + roles.categories if k not in roles.ids]
        roles.ids += [k for k in parts if survey.are_unique([k, *roles.ids, *whose])][:1]
        roles.by_order &= len(roles.ids) == 1
    roles.give(roles.ids, "the id")


def other_shapes(roles: Roles) -> list[Reading]:
    """The readings in which each row is a candidate."""
    survey = roles.survey
    numbers = [k for k in range(len(survey.labels)) if survey.is_number(k)]
    sizes = [survey.labels[k] for k in numbers if TOTALS >= set(stems(survey.labels[k])) != set()]
    meaning = "Each row is a candidate, and its figure is an average over this many examples"
    readings = [Reading(meaning, {"n": BLANK})]
    readings += [
        Reading("Each row is a candidate, and this column counts its examples", {"n": size})
        for size in sizes[:2]
    ]
    are_metrics = 2 * sum(survey.meanings[k] in (Meaning.GAIN, Meaning.LOSS) for k in numbers) >= len(numbers)
    if len(numbers) > 1 and not (roles.told.transpose or are_metrics):
        readings.append(
            Reading("Each row is a candidate, and each column an example or a task", {"transpose": True})
        )
    return readings


def ask_about_board(roles: Roles) -> None:
    is_open = roles.keys and not roles.ids and roles.frame.source.file_column is None
    if is_open and roles.survey.are_unique(roles.keys):
        examples = Reading("The rows are examples after all", {"id_column": roles.survey.names(roles.keys)})
        text = (
            f"Each row seems to be a candidate, since {roles.survey.quoted(roles.keys)} names each row once."
        )
        raise Question(text, *other_shapes(roles), examples)


def match_examples(roles: Roles) -> None:
    """The candidates of a long table must be scored on the same examples."""
    survey, frame, keys = roles.survey, roles.frame, roles.keys
    if not keys:
        return
    whose = frame.key(keys)
    if not roles.told.candidate_column and np.ptp(whose.sizes):
        _ask_about_spellings(roles)
    if not roles.ids:
        are_even = not np.ptp(whose.sizes)
        truth = frame.codes(roles.target[0]) if roles.target else None
        roles.by_order |= whose.count == 1 or bool(truth and not truth.vary_within(whose.occurrences()))
        if roles.by_order and are_even and not any(_contradicts_order(roles, k) for k in roles.free()):
            return
    elif whose.count == 1 or whose.vary_within(frame.key(roles.ids)):
        return
    pool = [k for k in roles.free() if not survey.is_real(k) and not survey.is_constant(k)][:FEW]
    shared = [k for k in pool if whose.vary_within(frame.codes(k))]
    fits = _least_ids(roles, shared, (1, 2)) or _least_ids(roles, shared[: FEW // 2], (3,))
    fits = fits or [[k] for k in shared if k not in roles.free(Meaning.CATEGORY, Meaning.SIDE)]
    readings = [Reading("The column that names the example", {"id_column": survey.names(ks)}) for ks in fits]
    if not roles.told.candidate_column:
        pooled = {"exclude": survey.names(keys)}
        readings.append(Reading("It names no candidates, and the rows are all the same model's", pooled))
    readings += [
        Reading("If they had the same examples and no option fits, add the examples' ids"),
        Reading(
            "If each has its own, as in an A/B test, give a row for each with its average and count, and --n"
        ),
    ]
    start = "They share no example" if roles.ids else "No column is named as the example that a row is about"
    raise Question(f"{survey.quoted(keys)} names the candidates. {start}.", *readings[-FEW:])


def _least_ids(roles: Roles, pool: list[int], sizes: tuple[int, ...]) -> list[list[int]]:
    """Sets of columns, with none to spare, that candidates share and that tell each one's rows apart."""
    found, whose = list[list[int]](), roles.frame.key(roles.keys)
    for own in (list(each) for size in sizes for each in combinations(pool, size)):
        is_least = not any(set(known) <= set(own) for known in found)
        if is_least and roles.survey.are_unique(own + roles.keys) and whose.vary_within(roles.frame.key(own)):
            found.append(own)
    return found


def _ask_about_spellings(roles: Roles) -> None:
    survey, first = roles.survey, dict[str, str]()
    for name in (str(value) for k in roles.keys for value in survey.values(k)):
        if (other := first.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            two = Reading("They are two candidates", {"candidate_column": survey.names(roles.keys)})
            raise Question(
                f"{other!r} and {name!r} look like one name.", Reading("If so, spell them alike"), two
            )


def _contradicts_order(roles: Roles, k: int) -> bool:
    """Whether every candidate has each of a column's values once, and not in the same order."""
    survey, whose = roles.survey, roles.frame.key(roles.keys)
    if survey.is_real(k) or survey.count(k) != whose.sizes[0] or not survey.are_unique([k, *roles.keys]):
        return False
    return roles.frame.codes(k).vary_within(whose.occurrences())


def explain_repeats(roles: Roles) -> None:
    """Rows of one example and candidate are averaged only if nothing but a trial tells them apart."""
    survey, frame, pair = roles.survey, roles.frame, roles.ids + roles.keys
    trials = [k for k in roles.free(Meaning.REPEAT, Meaning.EXAMPLE, Meaning.ID) if _is_trial(roles, k)]
    if picked := [blank for k in trials if (blank := of_picked_tries(roles, k))]:
        raise Question.of(*picked)
    if not (roles.ids or roles.by_order) or survey.are_unique(pair):
        return
    most = int(frame.key(pair).sizes.max()) if roles.ids else 0
    settled = [*trials, *roles.free(Meaning.FOLD), *roles.fold, *roles.runs, *roles.excluded]
    fixed = pair + [k for k in settled if survey.count(k) <= most]
    for k in sorted(roles.free(), key=lambda k: survey.meanings[k] is Meaning.NONE) if roles.ids else ():
        if k not in settled and _could_be_setting(roles, k, most) and survey.varies(k, fixed):
            raise Question.of(_what_it_is(roles, k))
    roles.give([k for k in trials if survey.varies(k, pair)], "it numbers the repeats")


def _is_trial(roles: Roles, k: int) -> bool:
    return roles.survey.meanings[k] is Meaning.REPEAT or roles.survey.says(k, ["sample"])


def _could_be_setting(roles: Roles, k: int, most: int) -> bool:
    """As against an output of the run, such as a second score, a time or a reply."""
    survey = roles.survey
    if survey.meanings[k] in (*SCORES, Meaning.PREDICTION) or survey.is_constant(k):
        return False
    if survey.meanings[k] is Meaning.SIDE or survey.is_real(k):
        return not survey.has_more(k, most)
    return survey.count(k) < NEARLY_ALL * roles.frame.height


def _what_it_is(roles: Roles, k: int) -> Blank:
    survey, name = roles.survey, roles.survey.labels[k]
    keys = [j for j in roles.keys if not survey.is_constant(j)]
    both = {"id_column": survey.names([k, *roles.ids])}
    readings = [
        Reading("Each value is a separate training run", {"runs": name}),
        Reading("It does not matter, and its rows are repeats to be averaged", {"exclude": name}),
        Reading("Each value makes another candidate", {"candidate_column": survey.names([*keys, k])}),
        Reading("Each value is a topic or a task, whose ids start anew", both | {"category": name}),
        Reading("Only one of its values counts", {"where": f"{name}={BLANK}"}),
    ]
    likeliest = {Meaning.RUN: 0, Meaning.CATEGORY: 3}.get(survey.meanings[k], 2)
    if roles.told.groups is None:
        wholes = {"Each value is a person or a document, whose ids start anew": name}
        if len(roles.ids) == 1:
            wholes[f"Each value is a part or a view of the same {survey.quoted(roles.ids)}"] = survey.option(
                roles.ids
            )
        readings[4:4] = [Reading(meaning, both | {"groups": whole}) for meaning, whole in wholes.items()]
        likeliest = 4 if survey.names_people(k) else likeliest
    readings.insert(0, readings.pop(likeliest))
    text = f"Rows that share {survey.quoted(roles.ids + roles.keys)} differ in {name!r}. What is it?"
    return Blank(text, readings)
