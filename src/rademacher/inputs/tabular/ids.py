"""Which columns say what example a row is about."""

from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.names import Hint
from rademacher.inputs.tabular.roles import Roles
from rademacher.inputs.tabular.survey import Survey

_NEVER = Hint.LABEL | Hint.TRUTH | Hint.METRIC | Hint.REMARK | Hint.CANDIDATE | Hint.SCORE | Hint.TRAIT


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
    has_repeats = is_long or bool(survey.hinted(pool, Hint.REPEAT, but=Hint.ITEM))
    plain_text = [k for k in pool if k in roles.text and not survey.hint(k) & (Hint.GROUP | Hint.REPEAT)]
    # From the surest kind of column to the least sure; some kinds count only if they have many values.
    tiers = [
        (survey.hinted(pool, Hint.ID, but=Hint.REPEAT | Hint.VARIANT | Hint.NAMESPACE), False),
        (survey.hinted(pool, Hint.ID, but=Hint.REPEAT), not has_repeats),
        (survey.hinted(pool, Hint.ITEM, but=Hint.REPEAT), not has_repeats),
        (survey.hinted(pool, Hint.ID | Hint.ITEM), not is_long),
        ([k for k in index if not survey.hint(k) & (Hint.UNNAMED | Hint.REPEAT)], False),
        (survey.hinted(pool, Hint.ID_SUFFIX, but=Hint.GROUP | Hint.REPEAT), True),
        (survey.hinted(pool, Hint.DATE, but=Hint.MEASURE), True),
        (plain_text[:1], True),
        ([k for k in plain_text[1:2] if _is_full_cross(survey, plain_text[0], k)], True),
        (survey.hinted(pool, Hint.ID_SUFFIX, but=Hint.REPEAT), True),
        (roles.counters, True),
        (survey.hinted(pool, Hint.ROW_NUMBER | Hint.UNNAMED | Hint.DATE), True),
        ([k for k in pool if k in roles.text and has_repeats and not survey.hint(k) & Hint.REPEAT][:1], True),
        (index[:1], False),
    ]
    for tier, must_be_fine in tiers:
        usable = [k for k in tier if not (is_long and survey.labels(k).are_unique)]
        fine = [k for k in usable if survey.labels(k).are_fine and not _is_optional(survey, k)]
        if fine:
            return _coarsest(survey, fine, pool)
        if usable and not must_be_fine:
            return max(usable, key=lambda k: survey.labels(k).count)
    return next(iter(survey.hinted(pool, Hint.ID)), None) if is_long else None


def _coarsest(survey: Survey, fine: list[int], pool: list[int]) -> int:
    """Beside a repeated question_id, a unique id only numbers the rows."""
    if not survey.hint(fine[0]) & Hint.ID:
        return fine[0]
    rivals = survey.hinted(pool, Hint.ID, but=Hint.NAMESPACE)
    if survey.hinted(pool, Hint.REPEAT):
        rivals += survey.hinted(pool, Hint.ITEM | Hint.ID) if survey.labels(fine[0]).are_unique else []
    rivals = [k for k in rivals if survey.labels(k).are_fine and not survey.hint(k) & Hint.REPEAT]
    return min(fine + rivals, key=lambda k: survey.labels(k).count)


def _is_full_cross(survey: Survey, first: int, second: int) -> bool:
    """Whether every pair of values occurs exactly once, as candidates and examples do in a long table."""
    if survey.labels(second).are_unique:
        return False
    pairs = survey.key([first, second])
    return pairs.are_unique and pairs.count >= 0.9 * survey.labels(first).count * survey.labels(second).count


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
