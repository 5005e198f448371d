"""Recognising a long table: the columns that name the candidate, and the one with the score."""

import numpy as np

from rademacher.data import cells
from rademacher.data.asking import Doubt, Question, Reading
from rademacher.data.frame import Frame
from rademacher.data.names import Hint, quoted, word_in
from rademacher.errors import InputError
from rademacher.tables.guess.measure import names_a_loss
from rademacher.tables.guess.roles import Roles

_NOT_A_SETTING = Hint.REPEAT | Hint.DATE | Hint.SCORE | Hint.REMARK | Hint.METRIC | Hint.ID | Hint.UNNAMED
_NOT_A_SETTING |= Hint.ROW_NUMBER | Hint.LABEL | Hint.TRUTH | Hint.PREDICTION | Hint.LOSS
_NOT_AN_ID = Hint.LABEL | Hint.TRUTH | Hint.SCORE | Hint.REMARK | Hint.METRIC | Hint.MEASURE | Hint.TRAIT
_NOT_AN_ID |= Hint.PREDICTION | Hint.FLAG | Hint.LOSS
_LEAST_CROSSED = 5  # values of a column of numbers; fewer could be ratings
_MOST_SETTINGS = 12
_OUTAGE = 0.1  # of a candidate's rows
_LEAST_EXAMPLES = 10  # with fewer, real scores could meet every example equally often by chance


def candidate_columns(frame: Frame, roles: Roles, scores: list[int]) -> list[int]:
    """The columns whose names say that they name the candidate."""
    has_named_score = bool(frame.hinted(scores, Hint.SCORE))
    pool = sorted([*roles.reasons, *roles.scores] if has_named_score else roles.reasons)
    named = frame.hinted(pool, Hint.CANDIDATE)
    several = [k for k in named if 1 < frame.codes(k).count < frame.height]
    if len(scores) > 1 and not has_named_score:
        several = [k for k in several if k in roles.text]
    elif not several and named and frame.codes(named[0]).count == 1:
        return [k for k in named[:1] if k in roles.text]
    # A model's version or id beside its name adds nothing.
    return several[:1] + [k for k in several[1:] if frame.codes(k).vary_within(frame.codes(several[0]))]


def naming_columns(frame: Frame, roles: Roles) -> list[int]:
    """Text columns of few values that could name candidates, since their names do not say otherwise."""
    variants = frame.hinted(roles.text, Hint.VARIANT, but=Hint.REPEAT)
    unexplained = [k for k in roles.text if frame.hint(k) in (Hint.NONE, Hint.LABEL) or k in variants]
    first = {k: frame.sample.codes(k) for k in unexplained[:_MOST_SETTINGS]}
    repeating = [k for k in first if not first[k].are_unique and first[k].blank is None]
    few = [k for k in repeating if 1 < frame.codes(k).count <= frame.height / 2]
    return sorted(few, key=lambda k: (not frame.hint(k) & Hint.VARIANT, frame.codes(k).count))


def crossed_id(frame: Frame, pool: list[int], keys: list[int]) -> list[int]:
    """The column whose values each candidate meets, whatever it is called: patients, seeds or folds."""
    pool = [k for k in pool if k not in keys and not frame.hint(k) & _NOT_AN_ID][:_MOST_SETTINGS]
    crossed = [k for k in pool if frame.codes(k).count > 1 and _is_crossed(frame, k, keys, is_named=False)]
    return sorted(crossed, key=lambda k: (bool(frame.hint(k) & Hint.REPEAT), -frame.codes(k).count))[:1]


def by_crossing(frame: Frame, roles: Roles, keys: list[int], ids: list[int]) -> tuple[list[int], list[int]]:
    """The keys and ids of a long table whose names do not give them away."""
    if ids and not frame.hint(ids[0]) & Hint.COUNTER and ids[0] not in roles.text:
        return keys, ids
    for tried in [keys] if keys else [[k] for k in naming_columns(frame, roles)]:
        is_settled = ids and ids != tried and not frame.key(ids).are_unique
        if is_settled or (ids == tried and frame.codes(ids[0]).are_fine):
            break
        if crossed := crossed_id(frame, sorted(roles.reasons), tried):
            is_own_id = ids and not keys and frame.hint(ids[0]) & (Hint.ID | Hint.ITEM) and ids != tried
            return (keys, ids) if is_own_id else (tried, crossed)
    return keys, ids


def id_among_scores(frame: Frame, roles: Roles) -> int | None:
    """A column of numbers that meets each value of a text column exactly once."""
    if not 1 < len(roles.scores) <= _MOST_SETTINGS or frame.hinted(roles.reasons, Hint.ID):
        return None
    for key in frame.hinted(roles.text, Hint.CANDIDATE) + naming_columns(frame, roles):
        for k in roles.scores:
            n_pairs = frame.codes(k).count * frame.codes(key).count
            is_full = frame.codes(key).count > 1 and n_pairs == frame.height
            if is_full and frame.codes(k).count >= _LEAST_CROSSED and frame.key([k, key]).are_unique:
                return k
    return None


def refuse_pooling(frame: Frame, roles: Roles, ids: list[int], score: int, are_stated: bool) -> None:
    """One column of scores may be those of several candidates, which must not be averaged into one."""
    for k in naming_columns(frame, roles):
        if k in ids:
            is_explained = are_stated or frame.codes(k).are_fine
        elif ids and not frame.key(ids).are_unique:  # it describes the examples, if their repeats share it
            is_explained = not frame.codes(k).vary_within(frame.key(ids))
        else:  # with an id of its own, no example has a score from two candidates
            may_describe = not frame.hint(k) & Hint.VARIANT and frame.codes(k).count > 4
            is_explained = may_describe and bool(frame.hinted(ids, Hint.ID | Hint.ITEM))
        if is_explained or (ids and frame.hint(k) == Hint.LABEL):
            continue
        name = frame.names[k]
        as_id = Reading("If it names the examples", {"id_column": name})
        if ids and k not in ids:
            as_id = Reading(
                "If it names sets whose ids start anew", {"id_column": [name, frame.names[ids[0]]]}
            )
        raise Question(
            f"Column {name!r} ({quoted(frame.codes(k).levels.tolist(), 3)}) may say whose score each "
            f"{frame.quoted([score])} is.",
            Reading(
                "If it names candidates, each with a score on the same examples", {"candidate_column": name}
            ),
            as_id,
            Reading("If all the scores are one candidate's", {"exclude": name}),
        )


def settings(frame: Frame, roles: Roles, scores: list[int], ids: list[int], keys: list[int]) -> list[int]:
    """Further columns that tell candidates apart, such as a prompt or a temperature.

    Without them, different candidates would be averaged as if they were repeats of one.
    """
    scores = [k for k in scores if k not in keys]
    if not keys and frame.key(ids).are_unique:
        return []
    pool = [*roles.reasons] if len(scores) == 1 or frame.hinted(scores, Hint.SCORE) else []
    pool += frame.hinted(roles.reasons, Hint.REPEAT, but=Hint.VARIANT) if not pool else []
    if len(scores) > 1 and frame.key(ids).count >= _LEAST_EXAMPLES:
        pool += roles.scores[:_MOST_SETTINGS]
    pool = sorted(set(pool).difference(ids, keys))
    repeats = frame.hinted(pool, Hint.REPEAT | Hint.METRIC)
    worded_runs = [k for k in frame.hinted(repeats, Hint.VARIANT) if k in roles.text and not keys]
    fixed = ids + keys + [k for k in repeats if k not in worded_runs]
    options = [k for k in pool if _could_be_setting(frame.hint(k), k in roles.text)]
    if keys:  # a language or a patient belongs to the example
        options = [k for k in options if not frame.hint(k) & (Hint.CATEGORY | Hint.INDIVIDUAL)]
    options = sorted((k for k in options if k not in fixed), key=lambda k: not frame.hint(k) & Hint.VARIANT)
    found: list[int] = []
    for k in options[:_MOST_SETTINGS]:
        if frame.key(fixed + found).are_unique:
            break
        is_crossed = _is_crossed(frame, k, ids, is_named=bool(frame.hint(k) & Hint.VARIANT))
        if is_crossed and frame.codes(k).vary_within(frame.key(fixed + found)):
            found.append(k)
    return found


def _could_be_setting(suggests: Hint, is_text: bool) -> bool:
    is_worded_label = is_text and suggests == Hint.LABEL
    return not suggests & _NOT_A_SETTING or bool(suggests & Hint.VARIANT) or is_worded_label


def _is_crossed(frame: Frame, position: int, ids: list[int], is_named: bool) -> bool:
    """Whether nearly every example meets every value, as with a setting and not with an answer or a time."""
    combinations = frame.key(ids).count * frame.codes(position).count
    met = frame.key([*ids, position])
    if is_named:
        return met.count >= 0.5 * combinations
    is_balanced = met.sizes.max() * met.count <= 1.12 * len(met.codes)
    return met.count >= 0.9 * combinations and is_balanced


def setting_doubts(frame: Frame, roles: Roles, keys: list[int], found: list[int]) -> list[Doubt]:
    """Words, or a count, that every example meets may be a setting, or may as well be a repeat or a translation."""
    doubted = [k for k in found if _may_describe_the_example(frame, roles, k, len(keys + found) > 1, keys)]
    if not doubted:
        return []
    names = frame.names_at(keys + found)
    readings = [Reading("If each combination is a candidate", {"candidate_column": names})]
    for name in frame.names_at(doubted):
        others = [other for other in names if other != name]
        options = {"candidate_column": others} if others else {"exclude": name}
        readings.append(Reading(f"If a score should be averaged over the values of {name!r}", options))
    crossed = " and of ".join(
        f"{frame.names[k]!r} ({quoted(frame.codes(k).levels.tolist())})" for k in doubted
    )
    return [Doubt(f"Each example has a row for each value of {crossed}.", readings, grave=True)]


def _may_describe_the_example(frame: Frame, roles: Roles, k: int, has_company: bool, keys: list[int]) -> bool:
    if frame.hint(k):
        return not keys and bool(frame.hint(k) & Hint.CATEGORY)
    levels = sorted(map(str, frame.codes(k).levels.tolist()))
    is_count = levels in (sorted(map(str, range(start, start + len(levels)))) for start in (0, 1))
    return has_company and (k in roles.text or is_count)


def _is_readable(frame: Frame, position: int) -> bool:
    if frame.numeric[position]:
        return True
    return not cells.as_scores(frame.codes(position).levels.tolist(), frame.decimal)[1].any()


def verdict_columns(frame: Frame, roles: Roles, keys: list[int], ids: list[int]) -> list[int]:
    """Passes and fails under a name such as status. A true label is the same for every candidate."""
    named = frame.hinted(roles.reasons, Hint.LABEL | Hint.TRUTH | Hint.FLAG)
    binary = [k for k in named if roles.shapes.binary[k] and k not in keys + ids and frame.codes(k).count > 1]
    return [k for k in binary if not (keys and ids) or frame.codes(k).vary_within(frame.key(ids))]


def outage_doubts(frame: Frame, roles: Roles, keys: list[int]) -> list[Doubt]:
    """A run that broke down and scored 0 from then on would hand its rivals a gain."""
    for k in frame.hinted(roles.text, Hint.LABEL | Hint.FLAG | Hint.OUTCOME | Hint.GROUP)[:_MOST_SETTINGS]:
        own, name = frame.codes(k), frame.names[k]
        if own.count > _MOST_SETTINGS or k in keys:
            continue
        is_error = np.array([str(level).lower() in cells.ERRORS for level in own.levels.tolist()])
        whose = frame.key(keys).codes if keys else np.zeros(frame.height, int)
        share = (np.bincount(whose, is_error[own.codes]) / np.bincount(whose)).max()
        if share >= _OUTAGE and not is_error.all():
            others = ",".join(map(str, own.levels[~is_error]))
            readings = [
                Reading("If they count as scored", {"exclude": name}),
                Reading("If they have no real score", {"where": f"{name}={others}"}),
            ]
            return [Doubt(f"Column {name!r} marks {share:.0%} of one candidate's rows as errors.", readings)]
    return []


def score_column(
    frame: Frame, roles: Roles, scores: list[int], keys: list[int], verdicts: list[int]
) -> tuple[int, list[Doubt]]:
    """The one that is named as the score. Another that could be is tried, in case it has another winner."""
    if not scores:
        raise InputError(
            f"Column {frame.quoted(keys)} names the candidates, but no column seems to hold scores. "
            "Name it with --score-column (score_column=)."
        )
    scores = [k for k in scores if not frame.hint(k) & Hint.MEASURE] or scores
    if not any(word_in(frame.names[k], Hint.OUTCOME) and not frame.hint(k) & Hint.MEASURE for k in scores):
        are_asides = bool(keys and frame.hinted(scores, Hint.MEASURE))
        outcomes = frame.hinted(verdicts, Hint.LABEL | Hint.TRUTH) if are_asides else []
        scores = outcomes or sorted({*scores, *verdicts})
    gains = [k for k in scores if not names_a_loss(frame.names[k])]
    plain = [k for k in gains if str(frame.names[k]).lower() == "score"]
    worded = [k for k in gains if word_in(frame.names[k], Hint.SCORE | Hint.GAIN)]
    named = frame.hinted(gains, Hint.SCORE) or worded
    shortlist = plain or named or scores
    if len(shortlist) > 1:  # a column that has words of its own only explains the score
        shortlist = [k for k in shortlist if _is_readable(frame.sample, k)] or shortlist
    set_apart = [k for k in roles.doubtful if k not in scores + keys and not frame.hint(k)]
    readings = {
        k: Reading(f"To rank by {frame.names[k]!r}", {"score_column": frame.names[k]})
        for k in scores + set_apart
    }
    text = f"Several columns could hold the score: {frame.quoted(list(readings))}."
    if len(shortlist) > 1:
        wide = [
            Reading(f"If they are candidates and {frame.quoted([k])} names none", {"exclude": frame.names[k]})
            for k in keys[:1]
            if set(verdicts).isdisjoint(shortlist)
        ]
        raise Question(text, *(readings[k] for k in shortlist[:_MOST_SETTINGS]), *wide)
    is_sure = plain or "correct" in str(frame.names[shortlist[0]]).lower()
    rivals = [] if is_sure else [k for k in gains if k not in shortlist and k not in roles.doubtful][:3]
    rivals += [] if named else set_apart[:3]
    return shortlist[0], [Doubt(text, [readings[k] for k in shortlist + rivals])] * bool(rivals)
