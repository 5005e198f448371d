"""How a table is laid out: wide or long, and what each column is for."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rademacher.errors import InputError
from rademacher.inputs.tabular import long_form
from rademacher.inputs.tabular.choices import Choices
from rademacher.inputs.tabular.ids import id_columns
from rademacher.inputs.tabular.names import Hint, position_of, positions_of
from rademacher.inputs.tabular.orientation import refuse_if_rows_are_candidates
from rademacher.inputs.tabular.roles import Roles, find_roles, refuse_doubtful
from rademacher.inputs.tabular.survey import Survey

NOT_LISTED = "not among the candidates that you named"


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


@dataclass(frozen=True)
class _Stated:
    """The columns that the user named."""

    ids: list[int]
    keys: list[int]
    group: int | None
    score: int | None
    candidates: list[int]
    excluded: list[int]
    other_exclusions: tuple[Hashable, ...]

    @classmethod
    def of(cls, choices: Choices, names: Sequence[Hashable], has_metric_column: bool) -> "_Stated":
        ids = positions_of(choices.id_column, names, "--id (id_column=)", "column")
        keys = positions_of(choices.candidate_column, names, "--candidate-column", "column")
        group = _named(choices.group_column, names, "--group (groups=)")
        score = _named(choices.score_column, names, "--score-column")
        if score is None and not has_metric_column:
            score = _named(choices.metric, names, "--metric")
        others = tuple(name for name in choices.exclude if not _matching((name,), names))
        excluded = _matching([name for name in choices.exclude if name not in others], names)
        taken = {*ids, *keys, group, *excluded}
        wanted = [] if keys or score is not None else _matching(choices.candidates, names)
        if wanted and taken.issuperset(wanted):
            raise InputError("No candidate is left to compare.")
        return cls(ids, keys, group, score, [k for k in wanted if k not in taken], excluded, others)

    def undecided(self, width: int) -> list[int]:
        decided = {*self.ids, *self.keys, self.group, self.score, *self.candidates, *self.excluded}
        return [k for k in range(width) if k not in decided]


def find_layout(survey: Survey, choices: Choices, *, is_one_of_several: bool = False) -> Layout:
    names = survey.names
    metric = next(iter(survey.hinted(range(len(names)), Hint.METRIC)), None)
    stated = _Stated.of(choices, names, metric is not None)
    chosen = stated.candidates if stated.score is None else [stated.score]
    roles = find_roles(survey.columns, stated.undecided(len(names)), chosen, choices.score_range)
    may_be_long = not stated.keys and not stated.candidates
    if not stated.ids and not chosen:
        long_form.find_id_among_scores(survey, roles)
    if not stated.ids and is_one_of_several and _starts_with_own_id(survey, roles, chosen):
        roles.take_as_id(0)

    scores = chosen or roles.scores
    keys = long_form.candidate_columns(survey, roles, scores) if may_be_long else stated.keys
    others = [k for k in sorted(roles.reasons) if k not in keys]
    ids = stated.ids or id_columns(survey, roles, others, stated.group, is_long=bool(keys))
    if not stated.ids and not stated.candidates and (keys or len(scores) == 1):
        keys, ids = _by_crossing(survey, roles, keys, ids)
    if may_be_long and ids:
        keys = sorted(keys + long_form.settings(survey, roles, scores, ids, keys))
    if may_be_long and not keys and len(scores) == 1 and not is_one_of_several:
        long_form.refuse_pooling(survey, roles, ids, scores[0], bool(stated.ids))
    if keys or (is_one_of_several and survey.hinted(scores, Hint.SCORE)):
        scores = [long_form.score_column(survey, [k for k in scores if k not in keys], keys)]
    elif not chosen and not stated.ids:
        refuse_if_rows_are_candidates(survey, roles, ids)
    if not keys and not is_one_of_several:
        refuse_doubtful(survey.columns, roles)
        # These report a name that matches nothing.
        positions_of(choices.candidates, names, "--candidates", "column")
        positions_of(stated.other_exclusions, names, "--exclude", "column")
    if not scores:
        raise InputError(_no_scores(survey, roles))

    date = _date_column(survey, [k for k in [*ids, *others] if k not in keys], ids if keys else [])
    metric = metric if metric in roles.text and len(scores) == 1 else None
    reasons = _reasons(survey, roles, ids, bool(stated.candidates)) | dict.fromkeys(
        stated.excluded, "excluded"
    )
    reasons |= {k: why for k, why in ((date, "the dates"), (stated.group, "the groups")) if k is not None}
    expected = {
        *ids,
        *roles.text,
        *stated.excluded,
        date,
        stated.group,
    }  # the report shows only the first few
    left_out = sorted(set(reasons).difference(scores, keys, [metric]), key=lambda k: (k in expected, k))
    return Layout(
        scores=scores,
        ids=ids,
        keys=keys,
        group=stated.group,
        metric=metric,
        date=date,
        ignored={_shown(survey, k): reasons[k] for k in left_out},
        exclude=stated.other_exclusions,
    )


def _starts_with_own_id(survey: Survey, roles: Roles, chosen: list[int]) -> bool:
    """In one file of several, whole numbers that differ on each row, ahead of the score, are its id."""
    scores = chosen or roles.scores[1:]
    if (
        roles.scores[:1] != [0]
        or not scores
        or survey.hinted(roles.reasons, Hint.ID)
        or survey.hint(0) & Hint.SCORE
    ):
        return False
    first = survey.columns.sample.scores([0])[:, 0].astype(float)
    if not (first == first.round()).all() or len(set(first)) < len(first) or first.max() <= 1:
        return False
    return bool(
        chosen or survey.hinted(scores, Hint.SCORE) or first.max() - first.min() == len(first) - 1 > 0
    )


def _by_crossing(
    survey: Survey, roles: Roles, keys: list[int], ids: list[int]
) -> tuple[list[int], list[int]]:
    """The keys and ids of a long table whose names do not give them away."""
    if ids and not survey.hint(ids[0]) & (Hint.UNNAMED | Hint.ROW_NUMBER) and ids[0] not in roles.text:
        return keys, ids
    for tried in [keys] if keys else [[k] for k in long_form.naming_columns(survey, roles)]:
        is_settled = ids and ids != tried and not survey.key(ids).are_unique
        is_examples = ids == tried and survey.labels(ids[0]).are_fine
        if is_settled or is_examples:
            break
        if crossed := long_form.crossed_id(survey, sorted(roles.reasons), tried):
            is_own_id = ids and not keys and survey.hint(ids[0]) & (Hint.ID | Hint.ITEM) and ids != tried
            return (keys, ids) if is_own_id else (tried, crossed)
    return keys, ids


def _date_column(survey: Survey, positions: list[int], long_ids: list[int]) -> int | None:
    """In a long table, a date that differs between candidates only says when each was run."""
    dated = (k for k in positions if survey.dates(k) is not None)
    return next(
        (k for k in dated if not long_ids or not survey.labels(k).varies_within(survey.key(long_ids))), None
    )


def _named(name: Hashable | None, names: Sequence[Hashable], option: str) -> int | None:
    return None if name is None else position_of(name, names, option)


def _matching(wanted: Sequence[Hashable], names: Sequence[Hashable]) -> list[int]:
    """The columns named, or none: in a long table, candidates are not columns."""
    with suppress(InputError):
        return positions_of(wanted, names, "", "column")
    return []


def _shown(survey: Survey, position: int) -> str:
    index = survey.columns.source.index
    unnamed = (
        "the index" if index == (position,) else f"index level {position}" if position in index else None
    )
    return str(survey.names[position]) or unnamed or f"column {position + 1}"


def _reasons(survey: Survey, roles: Roles, ids: list[int], are_listed: bool) -> dict[int, str]:
    reasons = dict.fromkeys(roles.scores, NOT_LISTED if are_listed else "another column holds the scores")
    reasons |= roles.reasons
    for k in survey.hinted(roles.reasons, Hint.GROUP | Hint.ID_SUFFIX, but=Hint.REPEAT | Hint.CANDIDATE):
        if k not in ids and not survey.columns.sample.labels(k).are_unique:
            name = survey.names[k]
            reasons[k] = f"rows that share a value count as independent unless you pass --group {name}"
    return reasons | dict.fromkeys(ids, "the id")


def _no_scores(survey: Survey, roles: Roles) -> str:
    seen = [f"{_shown(survey, k)[:60]!r} ({why})" for k, why in sorted(roles.reasons.items())[:6]]
    return (
        f"No column of {survey.columns.source.file or 'the table'} holds scores"
        + (f": {', '.join(seen)}. " if seen else ". ")
        + "Give each candidate a column of numbers, or name them with --candidates (candidates=). If one "
        "column holds every candidate's scores, name it with --score-column (score_column=)."
    )
