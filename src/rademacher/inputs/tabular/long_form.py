"""Recognising a long table: the columns that name the candidate, and the one with the score."""

from rademacher.errors import InputError
from rademacher.inputs.tabular.names import Hint, quoted, spelled
from rademacher.inputs.tabular.roles import Roles
from rademacher.inputs.tabular.survey import Survey

_NOT_A_SETTING = Hint.REPEAT | Hint.DATE | Hint.SCORE | Hint.REMARK | Hint.METRIC | Hint.ID | Hint.UNNAMED
_NOT_A_SETTING |= Hint.ROW_NUMBER | Hint.LABEL | Hint.TRUTH
_NOT_AN_ID = Hint.LABEL | Hint.TRUTH | Hint.SCORE | Hint.REMARK | Hint.METRIC | Hint.MEASURE | Hint.TRAIT
_LEAST_CROSSED = 5  # values of a column of numbers; fewer could be ratings
_MOST_SETTINGS = 12
_LEAST_EXAMPLES = 10  # with fewer, real scores could meet every example equally often by chance


def candidate_columns(survey: Survey, roles: Roles, scores: list[int]) -> list[int]:
    """The columns whose names say that they name the candidate."""
    has_named_score = bool(survey.hinted(scores, Hint.SCORE))
    pool = sorted([*roles.reasons, *roles.scores] if has_named_score else roles.reasons)
    named = survey.hinted(pool, Hint.CANDIDATE)
    several = [k for k in named if 1 < survey.labels(k).count < len(survey.labels(k).codes)]
    if len(scores) > 1 and not has_named_score:
        several = [k for k in several if k in roles.text]
    elif not several and named and survey.labels(named[0]).count == 1:
        return [k for k in named[:1] if k in roles.text]
    # A model's version or id beside its name adds nothing.
    return several[:1] + [k for k in several[1:] if survey.labels(k).varies_within(survey.labels(several[0]))]


def naming_columns(survey: Survey, roles: Roles) -> list[int]:
    """Text columns of few values that could name candidates, since their names do not say otherwise."""
    unexplained = [
        k
        for k in roles.text
        if survey.hint(k) in (Hint.NONE, Hint.LABEL) or survey.hinted([k], Hint.VARIANT, but=Hint.REPEAT)
    ]
    first = {k: survey.columns.sample.labels(k) for k in unexplained[:_MOST_SETTINGS]}
    repeating = [k for k in first if not first[k].are_unique and not first[k].blank_levels().any()]
    few = [k for k in repeating if 1 < survey.labels(k).count <= len(survey.labels(k).codes) / 2]
    return sorted(few, key=lambda k: (not survey.hint(k) & Hint.VARIANT, survey.labels(k).count))


def crossed_id(survey: Survey, pool: list[int], keys: list[int]) -> list[int]:
    """The column whose values each candidate meets, whatever it is called: patients, seeds or folds."""
    pool = [k for k in pool if k not in keys and not survey.hint(k) & _NOT_AN_ID][:_MOST_SETTINGS]
    crossed = [k for k in pool if survey.labels(k).count > 1 and _is_crossed(survey, k, keys, is_named=False)]
    return sorted(crossed, key=lambda k: (bool(survey.hint(k) & Hint.REPEAT), -survey.labels(k).count))[:1]


def find_id_among_scores(survey: Survey, roles: Roles) -> None:
    """Of two columns of numbers, one that meets each value of a text column exactly once is the id."""
    if len(roles.scores) != 2 or survey.hinted(roles.reasons, Hint.ID):
        return
    for key in survey.hinted(roles.text, Hint.CANDIDATE) + naming_columns(survey, roles):
        for k in roles.scores:
            n_pairs = survey.labels(k).count * survey.labels(key).count
            is_full = survey.labels(key).count > 1 and n_pairs == len(survey.labels(k).codes)
            if is_full and survey.labels(k).count >= _LEAST_CROSSED and survey.key([k, key]).are_unique:
                roles.take_as_id(k)
                return


def refuse_pooling(survey: Survey, roles: Roles, ids: list[int], score: int, are_stated: bool) -> None:
    """One column of scores may be those of several candidates, which must not be averaged into one."""
    for k in naming_columns(survey, roles):
        if k in ids:
            is_explained = are_stated or survey.labels(k).are_fine
        elif ids and not survey.key(ids).are_unique:  # it describes the examples, if their repeats share it
            is_explained = not survey.labels(k).varies_within(survey.key(ids))
        else:
            is_explained = False
        if is_explained or (ids and survey.hint(k) == Hint.LABEL):
            continue
        name = survey.names[k]
        raise InputError(
            f"Column {name!r} ({quoted(survey.labels(k).levels.tolist(), 3)}) may say whose score each "
            f"{survey.quoted([score])} is. If it names candidates, each needs a score on the same examples: pass "
            f"{spelled('candidate-column', 'candidate_column', name)} and name the examples with --id. If it names "
            f"the examples, pass {spelled('id', 'id_column', name)}. If all the scores are one candidate's, pass "
            f"{spelled('exclude', 'exclude', name)}."
        )


def settings(survey: Survey, roles: Roles, scores: list[int], ids: list[int], keys: list[int]) -> list[int]:
    """Further columns that tell candidates apart, such as a prompt or a temperature.

    Without them, different candidates would be averaged as if they were repeats of one.
    """
    scores = [k for k in scores if k not in keys]
    if not keys and survey.key(ids).are_unique:
        return []
    pool = [*roles.reasons] if len(scores) == 1 or survey.hinted(scores, Hint.SCORE) else []
    pool += survey.hinted(roles.reasons, Hint.REPEAT, but=Hint.VARIANT) if not pool else []
    if len(scores) > 1 and survey.key(ids).count >= _LEAST_EXAMPLES:
        pool += roles.scores[:_MOST_SETTINGS]
    pool = sorted(set(pool).difference(ids, keys))
    repeats = survey.hinted(pool, Hint.REPEAT | Hint.METRIC)
    worded_runs = [k for k in survey.hinted(repeats, Hint.VARIANT) if k in roles.text and not keys]
    fixed = ids + keys + [k for k in repeats if k not in worded_runs]
    options = [k for k in pool if _could_be_setting(survey.hint(k), k in roles.text)]
    options = sorted((k for k in options if k not in fixed), key=lambda k: not survey.hint(k) & Hint.VARIANT)
    found: list[int] = []
    for k in options[:_MOST_SETTINGS]:
        if survey.key(fixed + found).are_unique:
            break
        is_crossed = _is_crossed(survey, k, ids, is_named=bool(survey.hint(k) & Hint.VARIANT))
        if is_crossed and survey.labels(k).varies_within(survey.key(fixed + found)):
            found.append(k)
    return found


def _could_be_setting(suggests: Hint, is_text: bool) -> bool:
    return (
        not suggests & _NOT_A_SETTING or bool(suggests & Hint.VARIANT) or (is_text and suggests == Hint.LABEL)
    )


def _is_crossed(survey: Survey, position: int, ids: list[int], is_named: bool) -> bool:
    """Whether nearly every example meets every value, as with a setting and not with an answer or a time."""
    combinations = survey.key(ids).count * survey.labels(position).count
    met = survey.key([*ids, position])
    if is_named:
        return met.count >= 0.5 * combinations
    is_balanced = survey.most_repeats([*ids, position]) * met.count <= 1.12 * len(met.codes)
    return met.count >= 0.9 * combinations and is_balanced


def score_column(survey: Survey, scores: list[int], keys: list[int]) -> int:
    named = survey.hinted(scores, Hint.SCORE)
    for shortlist in ([k for k in named if str(survey.names[k]).lower() == "score"], named, scores):
        if len(shortlist) == 1:
            return shortlist[0]
    if not scores:
        raise InputError(
            f"Column {survey.quoted(keys)} names the candidates, but no column seems to hold scores. "
            "Name it with --score-column (score_column=)."
        )
    message = (
        f"Several columns could hold the score: {survey.quoted(named or scores)}. "
        f"Choose one, as in {spelled('score-column', 'score_column', survey.names[(named or scores)[0]])}."
    )
    if keys:
        leave_out = spelled("exclude", "exclude", survey.names[keys[0]])
        message += (
            f" If they are the candidates and {survey.quoted(keys[:1])} does not name any, pass {leave_out}."
        )
    raise InputError(message)
