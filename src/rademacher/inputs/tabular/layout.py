"""How a table is laid out: wide or long, and what each column is for."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rademacher.errors import InputError
from rademacher.inputs.tabular.choices import Choices
from rademacher.inputs.tabular.ids import id_columns
from rademacher.inputs.tabular.names import Hint, position_of, positions_of, spelled
from rademacher.inputs.tabular.roles import Roles, find_roles
from rademacher.inputs.tabular.survey import Survey

_NOT_A_SETTING = Hint.REPEAT | Hint.DATE | Hint.SCORE | Hint.REMARK | Hint.METRIC | Hint.ID | Hint.UNNAMED
_NOT_A_SETTING |= Hint.ROW_NUMBER | Hint.LABEL | Hint.TRUTH
_MOST_SETTINGS = 12
_NUMBERED_EXAMPLE = re.compile(r"(?i)(q|question|item|ex|example|sample|task|problem|instance|doc)[-_ /]?\d+")
_MODEL_FAMILY = re.compile(r"(?i)model|gpt|claude|llama|gemini|mistral|qwen|deepseek|bert|resnet")


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """Positions of columns."""

    scores: list[int]  # the candidates of a wide table, or the one score column of a long table
    ids: list[int]
    keys: list[int]  # the columns that name the candidate, if the table is long
    group: int | None
    metric: int | None  # the column that names the metric, in a table that has one
    date: int | None
    ignored: dict[str, str]
    exclude: tuple[Hashable, ...]  # what the user excluded that is no column: candidates of a long table


def find_layout(survey: Survey, choices: Choices, *, is_one_of_several: bool = False) -> Layout:
    names = survey.names
    ids = positions_of(choices.id_column, names, "--id (id_column=)", "column")
    keys = positions_of(choices.candidate_column, names, "--candidate-column", "column")
    group = _named(choices.group_column, names, "--group (groups=)")
    metric = next(iter(survey.hinted(range(len(names)), Hint.METRIC)), None)
    score = _named(choices.score_column, names, "--score-column")
    if score is None and metric is None:
        score = _named(choices.metric, names, "--metric")
    exclude = tuple(name for name in choices.exclude if not _matching((name,), names))
    excluded = _matching([name for name in choices.exclude if name not in exclude], names)
    chosen = [] if keys else _matching(choices.candidates, names)
    if score is not None:
        chosen = [score]
    taken = {*ids, *keys, group, *excluded}
    chosen = [k for k in chosen if k not in taken]
    taken.update(chosen)
    is_declared = choices.score_range is not None or bool(chosen) or is_one_of_several
    roles = find_roles(survey.columns, [k for k in range(len(names)) if k not in taken], is_declared)

    may_be_long = not keys and (score is not None or not chosen)
    scores = chosen or roles.scores
    if may_be_long:
        keys = _candidate_columns(survey, roles, scores)
    others = [k for k in sorted(roles.reasons) if k not in keys]
    ids = ids or id_columns(survey, roles, others, group, is_long=bool(keys))
    if may_be_long and ids:
        keys = sorted(keys + _settings(survey, roles, scores, ids, keys))
    if keys or (is_one_of_several and survey.hinted(scores, Hint.SCORE)):
        scores = [_score_column(survey, [k for k in scores if k not in keys], keys)]
    elif not chosen and not choices.id_column:
        _refuse_transposed(survey, roles, ids)
    if not keys and not is_one_of_several:  # these report a name that matches nothing
        positions_of(choices.candidates, names, "--candidates", "column")
        positions_of(exclude, names, "--exclude", "column")
    if not scores:
        raise InputError(_no_scores(survey, roles))

    date = next((k for k in [*ids, *others] if k not in keys and survey.dates(k) is not None), None)
    if date is not None and keys and ids and survey.labels(date).varies_within(survey.key(ids)):
        date = None  # when each candidate was run, which says nothing about the examples
    metric = metric if metric in roles.text and len(scores) == 1 else None
    reasons = _reasons(survey, roles, ids) | dict.fromkeys(excluded, "excluded")
    reasons |= {k: why for k, why in ((date, "the dates"), (group, "the groups")) if k is not None}
    used = {*scores, *keys, metric}
    ignored = {_shown(names[k], k): reasons[k] for k in sorted(reasons) if k not in used}
    return Layout(
        scores=scores,
        ids=ids,
        keys=keys,
        group=group,
        metric=metric,
        date=date,
        ignored=ignored,
        exclude=exclude,
    )


def _named(name: Hashable | None, names: Sequence[Hashable], option: str) -> int | None:
    return None if name is None else position_of(name, names, option)


def _matching(wanted: Sequence[Hashable], names: Sequence[Hashable]) -> list[int]:
    """The columns named, or none: in a long table, candidates are not columns."""
    with suppress(InputError):
        return positions_of(wanted, names, "", "column") if wanted else []
    return []


def _shown(name: Hashable, position: int) -> str:
    return str(name) or f"(column {position + 1})"


def _reasons(survey: Survey, roles: Roles, ids: list[int]) -> dict[int, str]:
    reasons = dict.fromkeys(roles.scores, "not chosen") | roles.reasons
    for k in survey.hinted(roles.reasons, Hint.GROUP | Hint.ID_SUFFIX, but=Hint.REPEAT | Hint.CANDIDATE):
        if k not in ids and not survey.columns.sample.labels(k).are_unique:
            reasons[k] = f"if its rows are related, pass --group {survey.names[k]} or groups="
    return reasons | dict.fromkeys(ids, "the id")


def _candidate_columns(survey: Survey, roles: Roles, scores: list[int]) -> list[int]:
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


def _settings(survey: Survey, roles: Roles, scores: list[int], ids: list[int], keys: list[int]) -> list[int]:
    """Further columns that tell candidates apart, such as a prompt or a temperature.

    Without them, different candidates would be averaged as if they were repeats of one.
    """
    scores = [k for k in scores if k not in keys]
    if len(scores) > 1 and not survey.hinted(scores, Hint.SCORE):
        return []
    pool = [
        k for k in sorted([*roles.reasons, *(roles.scores if len(scores) > 1 else [])]) if k not in ids + keys
    ]
    repeats = survey.hinted(pool, Hint.REPEAT | Hint.METRIC)
    worded_runs = [k for k in survey.hinted(repeats, Hint.VARIANT) if k in roles.text and not keys]
    fixed = ids + keys + [k for k in repeats if k not in worded_runs]
    options = [k for k in pool if not survey.hint(k) & _NOT_A_SETTING or survey.hint(k) & Hint.VARIANT]
    options = sorted((k for k in options if k not in fixed), key=lambda k: not survey.hint(k) & Hint.VARIANT)
    found: list[int] = []
    for k in options[:_MOST_SETTINGS]:
        if survey.key(fixed + found).are_unique:
            break
        is_crossed = _is_crossed(survey, k, ids, is_named=bool(survey.hint(k) & Hint.VARIANT))
        if is_crossed and survey.labels(k).varies_within(survey.key(fixed + found)):
            found.append(k)
    return found


def _is_crossed(survey: Survey, position: int, ids: list[int], is_named: bool) -> bool:
    """Whether nearly every example meets every value, as with a setting and not with an answer or a time."""
    combinations = survey.key(ids).count * survey.labels(position).count
    met = survey.key([*ids, position])
    if is_named:
        return met.count >= 0.5 * combinations
    return met.count >= 0.9 * combinations and survey.most_repeats(
        [*ids, position]
    ) * met.count <= 1.12 * len(met.codes)


def _score_column(survey: Survey, scores: list[int], keys: list[int]) -> int:
    named = survey.hinted(scores, Hint.SCORE)
    for shortlist in ([k for k in named if str(survey.names[k]).lower() == "score"], named, scores):
        if len(shortlist) == 1:
            return shortlist[0]
    if not scores:
        raise InputError(f"Column {survey.quoted(keys)} names the candidates, but no column holds scores.")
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


def _refuse_transposed(survey: Survey, roles: Roles, ids: list[int]) -> None:
    """Rows that are candidates would give a confident answer to the wrong question."""
    sample = survey.columns.sample
    named = [k for k in survey.hinted(roles.reasons, Hint.CANDIDATE) if sample.labels(k).are_unique]
    has_own_ids = bool(ids) and not survey.hint(ids[0]) & (Hint.UNNAMED | Hint.ROW_NUMBER)
    column = named[0] if named and sample.height > 1 and not has_own_ids else None
    headings = [str(survey.names[k]) for k in roles.scores[:200]]
    is_wider = len(roles.scores) > sample.height and all(map(_NUMBERED_EXAMPLE.fullmatch, headings))
    if column is None and ids and not any(map(_MODEL_FAMILY.search, headings)):
        rows = [str(level) for level in sample.labels(ids[0]).levels]
        are_models = 1 < len(rows) < 200 and 2 * sum(bool(_MODEL_FAMILY.match(row)) for row in rows) > len(
            rows
        )
        column = ids[0] if is_wider or are_models else None
    if column is None:
        return
    first = sample.labels(column).levels[0]
    raise InputError(
        f"Each row seems to be a candidate, such as {str(first)!r}, but rows must be examples and columns "
        "candidates. If the columns are examples, the table is transposed: pass --transpose, or transpose the "
        "frame. If they are averages, such as an accuracy, export each example's score instead: luck cannot be "
        "told from averages. If the rows are examples after all, pass "
        f"{spelled('id', 'id_column', survey.names[column])}."
    )


def _no_scores(survey: Survey, roles: Roles) -> str:
    seen = [f"{_shown(survey.names[k], k)[:60]!r} ({why})" for k, why in sorted(roles.reasons.items())[:6]]
    return (
        f"No column of {survey.columns.source.file or 'the table'} holds scores"
        + (f": {', '.join(seen)}. " if seen else ". ")
        + "Give each candidate a column of numbers, or name them with --candidates (candidates=)."
    )
