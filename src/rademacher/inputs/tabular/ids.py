"""Which columns say what example a row is about."""

from rademacher.errors import InputError
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.names import Hint, spelled, words
from rademacher.inputs.tabular.roles import Roles
from rademacher.inputs.tabular.survey import Survey

_NEVER = Hint.LABEL | Hint.TRUTH | Hint.METRIC | Hint.REMARK | Hint.CANDIDATE | Hint.SCORE | Hint.TRAIT
_LEAST_EXAMPLES = 5


def id_columns(
    survey: Survey, roles: Roles, others: list[int], group: int | None, is_long: bool
) -> list[int]:
    """The id among `others`, with the column within which it is numbered, if there is one."""
    pool = [k for k in others if not survey.hint(k) & _NEVER and roles.reasons[k] != "empty"]
    best = _best_id(survey, roles, pool, is_long)
    if best is None:
        return []
    own = survey.labels(best)
    if own.are_unique:
        return [best]
    _refuse_if_task_may_be_a_group(survey, best, pool)
    for k in pool:  # a panel, such as tickers by days: the days are the examples
        if (
            k != best
            and survey.dates(k) is not None
            and own.count < survey.labels(k).count <= len(own.codes) / 2
        ):
            return [k]
    outer = survey.hinted(pool, Hint.NAMESPACE) + ([] if group is None else [group])
    outer = [k for k in outer if k != best and survey.labels(k).varies_within(own)]
    return [*outer, best] if outer and _is_numbered(survey, best) else [best]


def _best_id(survey: Survey, roles: Roles, pool: list[int], is_long: bool) -> int | None:
    index = [k for k in pool if k in survey.columns.source.index]
    not_examples = Hint.GROUP | Hint.REPEAT | Hint.VARIANT
    plain_text = [k for k in pool if k in roles.text and not survey.hint(k) & not_examples]
    suffixed = survey.hinted(pool, Hint.ID_SUFFIX, but=Hint.REPEAT)
    # From the surest kind of column to the least sure. One that is named like an id is the id however often
    # it repeats; any other must have more values than repeats.
    tiers = [
        (survey.hinted(pool, Hint.ID, but=Hint.REPEAT | Hint.VARIANT | Hint.NAMESPACE), True),
        (survey.hinted(pool, Hint.ID, but=Hint.REPEAT | Hint.VARIANT), True),
        (survey.hinted(pool, Hint.ITEM, but=Hint.REPEAT | Hint.VARIANT | Hint.GROUP), True),
        (survey.hinted(pool, Hint.ID | Hint.ITEM, but=Hint.REPEAT), False),
        (survey.hinted(pool, Hint.ID | Hint.ITEM, but=Hint.REPEAT | Hint.VARIANT), True),
        (survey.hinted(pool, Hint.ID | Hint.ITEM), False),
        ([k for k in index if not survey.hint(k) & (Hint.UNNAMED | Hint.REPEAT)], True),
        (survey.hinted(suffixed, Hint.ID_SUFFIX, but=Hint.GROUP), False),
        (survey.hinted(pool, Hint.DATE, but=Hint.MEASURE), False),
        (plain_text[:1], bool(plain_text) and not is_long and _are_even_repeats(survey, plain_text[0])),
        (roles.counters, True),
        (survey.hinted(pool, Hint.ID | Hint.ITEM, but=Hint.REPEAT), True),
        (survey.hinted(suffixed, Hint.CERTAIN, but=Hint.VARIANT), True),
        (suffixed + survey.hinted(pool, Hint.DATE), False),
        (survey.hinted(pool, Hint.ID | Hint.ITEM), True),
        (survey.hinted(pool, Hint.ROW_NUMBER | Hint.UNNAMED) + index[:1], True),
    ]
    for tier, is_named in tiers:
        usable = [k for k in tier if k in pool and _could_be_id(survey, k, is_long)]
        if fine := [k for k in usable if survey.labels(k).are_fine]:
            return _coarsest(survey, fine, pool)
        if usable and is_named:
            return _coarsest(survey, [max(usable, key=lambda k: survey.labels(k).count)], pool)
    return next(iter(survey.hinted(pool, Hint.ID)), None) if is_long else None


def _could_be_id(survey: Survey, position: int, is_long: bool) -> bool:
    labels = survey.labels(position)
    if labels.are_unique:
        return not is_long and not _is_optional(survey, position)
    is_telling = labels.count > 1 or survey.hint(position) in (Hint.ID, Hint.UNNAMED)
    return is_telling and not _is_optional(survey, position)


def _are_even_repeats(survey: Survey, position: int) -> bool:
    """A first column with several values, each as often as the next: repeated examples, under any name."""
    labels = survey.labels(position)
    if position or labels.count < _LEAST_EXAMPLES or labels.are_unique:
        return False
    return survey.most_repeats([position]) * labels.count == len(labels.codes)


def _coarsest(survey: Survey, best: list[int], pool: list[int]) -> int:
    """Beside a repeated question_id, a unique id only numbers the rows."""
    if not survey.hint(best[0]) & Hint.ID:
        return best[0]
    own = survey.labels(best[0])
    is_bare = own.are_unique and len(words(survey.names[best[0]])) == 1
    rivals = survey.hinted(pool, Hint.ID, but=Hint.REPEAT | (Hint.NONE if is_bare else Hint.NAMESPACE))
    if own.are_unique and survey.hinted(pool, Hint.REPEAT):
        rivals += survey.hinted(pool, Hint.ITEM | Hint.ID, but=Hint.REPEAT | Hint.GROUP)
    rivals = [
        k
        for k in rivals
        if survey.labels(k).are_fine
        or (survey.labels(k).count > 1 and (own.are_unique or not survey.labels(k).varies_within(own)))
    ]
    return min(best + rivals, key=lambda k: survey.labels(k).count)


def _refuse_if_task_may_be_a_group(survey: Survey, best: int, pool: list[int]) -> None:
    """A few tasks with many samples each: those may be attempts at one problem, or different problems."""
    if (
        not survey.hint(best) & Hint.ITEM
        or not survey.hint(best) & Hint.GROUP
        or survey.labels(best).are_fine
    ):
        return
    for k in survey.hinted(pool, Hint.ID | Hint.ITEM | Hint.ROW_NUMBER, but=Hint.VARIANT):
        if survey.labels(k).varies_within(survey.labels(best)):
            outer, inner = survey.names[best], survey.names[k]
            raise InputError(
                f"Rows that share a {outer!r} may be repeats of one example, or different examples told apart by "
                f"{inner!r}. If they are repeats, pass {spelled('id', 'id_column', outer)}. If not, name both: "
                f"--id {outer} --id {inner} (id_column={[outer, inner]!r})."
            )


def _is_optional(survey: Survey, position: int) -> bool:
    """Free text with gaps, which no name marks as the id."""
    return (
        position > 0
        and not survey.hint(position) & Hint.ID
        and bool(survey.labels(position).blank_levels().any())
    )


def _is_numbered(survey: Survey, position: int) -> bool:
    """Whether the ids count from 0 or 1, so that two tasks may use one id for different examples."""
    levels = survey.labels(position).levels
    return levels.dtype.kind != "M" and any(cells.number(level) in (0, 1) for level in levels.tolist())
