"""Which columns say what example a row is about."""

import re

import numpy as np

from rademacher.data.asking import Doubt, Reading
from rademacher.data.codes import Codes
from rademacher.data.dates import dates_in
from rademacher.data.frame import Frame
from rademacher.data.names import Hint, words
from rademacher.tables.guess.roles import Roles

_NEVER = Hint.LABEL | Hint.TRUTH | Hint.METRIC | Hint.REMARK | Hint.CANDIDATE | Hint.SCORE | Hint.TRAIT
_NEVER |= Hint.FLAG | Hint.PREDICTION
_LEAST_EXAMPLES = 5
_RUNS = {"seed", "run", "repeat", "repetition", "rep", "replicate", "trial", "epoch"}
_MOST_SEARCHED = 10_000
_FIRST = re.compile(r"[^\W\d]{0,10}[- #]?0*[01](\.0)?")


def id_columns(
    frame: Frame, roles: Roles, others: list[int], group: list[int], is_long: bool, date_order: str | None
) -> list[int]:
    """The id among `others`, with the column within which it is numbered, if there is one."""
    pool = [k for k in others if not frame.hint(k) & _NEVER and roles.reasons[k] != "empty"]
    best = _best_id(frame, roles, pool, is_long)
    if best is None:
        return []
    own = frame.codes(best)
    if own.are_unique:
        return [best]
    _refuse_if_task_may_be_a_group(frame, best, pool)
    for k in pool:  # a panel, such as tickers by days: the days are the examples
        is_dated = k != best and dates_in(frame, k, date_order) is not None
        if is_dated and own.count < frame.codes(k).count <= len(own) / 2:
            return [k]
    is_bare = len(words(frame.names[best])) == 1 and not frame.hint(best) & Hint.INDIVIDUAL
    outer = frame.hinted(pool, Hint.NAMESPACE | (Hint.INDIVIDUAL if is_bare else Hint.NONE)) + group
    outer = [k for k in outer if k != best and frame.codes(k).vary_within(own)]
    return [*outer, best] if outer and _is_numbered(frame, best) else [best]


def _best_id(frame: Frame, roles: Roles, pool: list[int], is_long: bool) -> int | None:
    index = [k for k in pool if k in frame.source.index]
    not_examples = Hint.GROUP | Hint.CATEGORY | Hint.REPEAT | Hint.VARIANT
    plain_text = [k for k in pool if k in roles.text and not frame.hint(k) & not_examples]
    suffixed = frame.hinted(pool, Hint.ID_SUFFIX, but=Hint.REPEAT)
    # From the surest kind of column to the least sure. One that is named like an id is the id however often
    # it repeats; any other must have more values than repeats.
    tiers = [
        (frame.hinted(pool, Hint.ID, but=Hint.REPEAT | Hint.VARIANT | Hint.NAMESPACE), True),
        (frame.hinted(pool, Hint.ID, but=Hint.REPEAT | Hint.VARIANT), True),
        (frame.hinted(pool, Hint.ITEM, but=Hint.REPEAT | Hint.VARIANT | Hint.GROUP), True),
        (frame.hinted(pool, Hint.ID | Hint.ITEM, but=Hint.REPEAT), False),
        (frame.hinted(pool, Hint.ID | Hint.ITEM, but=Hint.REPEAT | Hint.VARIANT), True),
        (frame.hinted(pool, Hint.ID | Hint.ITEM), False),
        ([k for k in index if not frame.hint(k) & (Hint.UNNAMED | Hint.REPEAT)], True),
        (frame.hinted(suffixed, Hint.ID_SUFFIX, but=Hint.GROUP), False),
        (frame.hinted(pool, Hint.DATE, but=Hint.MEASURE), False),
        (plain_text[:1], bool(plain_text) and not is_long and _are_even_repeats(frame, plain_text[0])),
        (roles.counters, True),
        (frame.hinted(pool, Hint.ID | Hint.ITEM, but=Hint.REPEAT), True),
        (frame.hinted(suffixed, Hint.CERTAIN, but=Hint.VARIANT), True),
        (suffixed + frame.hinted(pool, Hint.DATE), False),
        (frame.hinted(pool, Hint.ID | Hint.ITEM), True),
        (frame.hinted(pool, Hint.COUNTER) + index[:1], True),
    ]
    for tier, is_named in tiers:
        usable = [k for k in tier if k in pool and _could_be_id(frame, k, is_long)]
        if fine := [k for k in usable if frame.codes(k).are_fine]:
            return _coarsest(frame, fine, pool)
        if usable and is_named:
            return _coarsest(frame, [max(usable, key=lambda k: frame.codes(k).count)], pool)
    return next(iter(frame.hinted(pool, Hint.ID)), None) if is_long else None


def _could_be_id(frame: Frame, position: int, is_long: bool) -> bool:
    labels = frame.codes(position)
    if labels.are_unique:
        return not is_long and not _is_optional(frame, position)
    is_telling = labels.count > 1 or frame.hint(position) in (Hint.ID, Hint.UNNAMED)
    return is_telling and not _is_optional(frame, position)


def _are_even_repeats(frame: Frame, position: int) -> bool:
    """A first column with several values, each as often as the next: repeated examples, under any name."""
    labels = frame.codes(position)
    if position or labels.count < _LEAST_EXAMPLES or labels.are_unique:
        return False
    return labels.sizes.max() * labels.count == len(labels.codes)


def _coarsest(frame: Frame, best: list[int], pool: list[int]) -> int:
    """Beside a repeated question_id, a unique id only numbers the rows."""
    if not frame.hint(best[0]) & Hint.ID:
        return best[0]
    own = frame.codes(best[0])
    is_bare = own.are_unique and len(words(frame.names[best[0]])) == 1
    rivals = frame.hinted(pool, Hint.ID, but=Hint.REPEAT | (Hint.NONE if is_bare else Hint.NAMESPACE))
    if own.are_unique and frame.hinted(pool, Hint.REPEAT):
        rivals += frame.hinted(pool, Hint.ITEM | Hint.ID, but=Hint.REPEAT | Hint.GROUP)

    def could_be_coarser(other: Codes) -> bool:
        return other.are_fine or (other.count > 1 and not other.vary_within(own))

    return min(
        best + [k for k in rivals if could_be_coarser(frame.codes(k))], key=lambda k: frame.codes(k).count
    )


def _refuse_if_task_may_be_a_group(frame: Frame, best: int, pool: list[int]) -> None:
    """A few tasks with many samples each: those may be attempts at one problem, or different problems."""
    if frame.hint(best) & Hint.ITEM and frame.hint(best) & Hint.GROUP and not frame.codes(best).are_fine:
        for k in frame.hinted(pool, Hint.ID | Hint.ITEM | Hint.ROW_NUMBER, but=Hint.VARIANT):
            if frame.codes(k).vary_within(frame.codes(best)):
                raise _repeats_or_not(frame, best, k, [best, k]).question()


def restart_doubts(frame: Frame, roles: Roles, ids: list[int], keys: list[int]) -> list[Doubt]:
    """Ids that start again for each value of some column, with more for some values than for others."""
    if len(ids) != 1 or frame.key(ids + keys).are_unique or not _is_numbered(frame, ids[0]):
        return []
    own = frame.codes(ids[0])
    for k in (k for k in roles.reasons if k not in ids + keys and not frame.hint(k) & (_NEVER | Hint.REPEAT)):
        if not (k in roles.text or k in roles.counters or frame.hint(k) & Hint.GROUP):
            continue
        outer = frame.codes(k)
        starts_anew = 1 < outer.count <= len(own) / 4 and not np.ptp(own.codes[outer.first_rows])
        is_uneven = starts_anew and frame.key([*ids, k]).count < own.count * outer.count
        if is_uneven and frame.key([*ids, *keys, k]).are_unique:
            return [_repeats_or_not(frame, ids[0], k, [k, ids[0]])]
    return []


def stacking_doubts(frame: Frame, roles: Roles, ids: list[int]) -> list[Doubt]:
    """Runs of one length, with no id to say whether they are on the same examples."""
    if ids and not (frame.hint(ids[0]) & Hint.COUNTER and frame.key(ids).are_unique):
        return []
    people = frame.hinted(roles.reasons, Hint.INDIVIDUAL, but=Hint.CATEGORY)
    if any(2 < frame.codes(k).count <= frame.height / 2 for k in people):  # their rows will be grouped
        return []
    for k in frame.hinted(roles.reasons, Hint.REPEAT):
        runs, name = frame.codes(k), frame.names[k]
        are_even = runs.count > 1 and runs.sizes.min() == runs.sizes.max() >= 2 * _LEAST_EXAMPLES
        if are_even and _RUNS.intersection(words(name)):
            readings = [
                Reading("If they are the same examples each time, add a column of their ids"),
                Reading("If each has examples of its own, and the run is what varies", {"groups": name}),
                Reading("If every row is an independent draw", {"groups": False}),
            ]
            text = f"Each value of {name!r} has {runs.sizes[0]:,} rows, and no id tells them apart."
            return [Doubt(text, readings, grave=True)]
    return []


def _repeats_or_not(frame: Frame, shared: int, other: int, both: list[int]) -> Doubt:
    name = frame.names[shared]
    readings = [
        Reading("If they are repeats of one example", {"id_column": name}),
        Reading("If they are different examples", {"id_column": frame.names_at(both)}),
    ]
    text = f"Some rows share a value of {name!r} and differ in {frame.names[other]!r}."
    return Doubt(text, readings, grave=True)


def are_individuals(frame: Frame, ids: list[int]) -> bool:
    """Whether the id names people or the like, who each have several rows."""
    return len(ids) == 1 and bool(frame.hint(ids[0]) & Hint.INDIVIDUAL) and not frame.codes(ids[0]).are_unique


def weighting_doubts(frame: Frame, position: int) -> list[Doubt]:
    """Averaging each individual's rows gives another score than pooling them, if their numbers differ."""
    name, sizes = frame.names[position], frame.codes(position).sizes
    readings = [
        Reading("If each of its values counts equally", {"id_column": name}),
        Reading("If each row does", {"groups": name}),
    ]
    text = f"The values of {name!r} have from {sizes.min():,} to {sizes.max():,} rows each."
    return [Doubt(text, readings)] if sizes.min() < sizes.max() else []


def _is_optional(frame: Frame, position: int) -> bool:
    """Free text with gaps, which no name marks as the id."""
    return position > 0 and not frame.hint(position) & Hint.ID and frame.codes(position).blank is not None


def _is_numbered(frame: Frame, position: int) -> bool:
    """Whether the ids count from 0 or 1, so that two tasks may use one id for different examples."""
    levels = frame.codes(position).levels[:_MOST_SEARCHED].tolist()
    return any(_FIRST.fullmatch(str(level)) for level in levels)
