"""Which columns hold scores.

A column of numbers does, unless its name is unmistakable or its values are unlike those of the others.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.inputs.options import Range
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.names import Hint, hint, names_a_measure, spelled
from rademacher.inputs.tabular.scales import Shapes

_SURELY_TEXT = 64  # distinct cells without a number among them
_FAR = 3  # times the largest score of the other columns
_MANY_ROWS = 8  # fewer whole numbers than this often differ by chance
_LONG_COUNT = 12  # scores do not rise on this many rows in a row
_MOST_ODD = 64  # columns examined one by one; a table has no more that are not candidates
_SUGGESTIVE = ~(Hint.SCORE | Hint.REMARK | Hint.METRIC)
_NUMBERING, _OTHER_SCALE = "it numbers the rows", "it is on another scale than the scores"
_REASONS = {
    Hint.LABEL | Hint.TRUTH: "its name says that it is a label",
    Hint.ID | Hint.ROW_NUMBER | Hint.UNNAMED: "an id",
    Hint.REPEAT: "it says which run or fold a row is from",
    Hint.DATE: "a date or time",
    Hint.ITEM | Hint.ID_SUFFIX: "an id",
}


@dataclass
class Roles:
    """Positions of columns. Every column that was looked at is in `scores` or in `reasons`."""

    scores: list[int]
    reasons: dict[int, str]  # why each other column holds no scores
    text: list[int]
    counters: list[int]  # whole numbers that only their values mark as ids
    doubtful: list[int]  # among `scores`, but on another scale than the rest

    def take_as_id(self, position: int) -> None:
        self.scores.remove(position)
        self.counters.append(position)
        self.reasons[position] = _NUMBERING


def find_roles(
    columns: Columns, positions: Sequence[int], chosen: list[int], declared: Range | None
) -> Roles:
    """Sort the columns at `positions`, by their names and their first rows. `chosen` are known scores."""
    sample, roles = columns.sample, Roles([], {}, [], [], [])
    known = set(chosen[:_MOST_ODD])
    numeric, matrix = _numeric_columns(columns, [*positions, *known], roles)
    shapes, names = Shapes.of(matrix), [columns.names[position] for position in numeric]
    free = [k for k, position in enumerate(numeric) if position not in known]
    why = {k: reason for k in free if (reason := _reason_from_name(sample, numeric[k], shapes, k))}
    left = [k for k in range(len(numeric)) if k not in why]
    suspects = {k for k in left if numeric[k] not in known and _is_suspect(names[k], shapes, k)}
    plain = [k for k in left if k not in suspects]
    counters = [k for k in _counters(shapes, plain, numeric, declared) if numeric[k] not in known]
    peers = [k for k in plain if k not in counters]
    odd = _unlike_their_peers(names, shapes, sorted(suspects), peers, declared)
    outcomes = [k for k in why if hint(names[k]) & Hint.LABEL and why[k] != "empty"]
    kept = [k for k in left if k not in odd] or outcomes  # a lone status or outcome is the score
    kept = kept or [k for k in left if odd[k] == _OTHER_SCALE]  # to be refused as out of range
    why |= odd
    roles.scores = [numeric[k] for k in kept if numeric[k] not in known]
    roles.reasons |= {numeric[k]: why[k] for k in why.keys() - kept}
    for k in counters:
        roles.take_as_id(numeric[k])
    roles.doubtful = [] if declared or chosen else [numeric[k] for k in _doubtful(shapes, peers)]
    roles.text = [position for position in roles.text if position not in known]
    roles.reasons = {position: reason for position, reason in roles.reasons.items() if position not in known}
    return roles


def _numeric_columns(columns: Columns, positions: Sequence[int], roles: Roles) -> tuple[list[int], Array]:
    """The columns that mostly hold numbers, and their first rows. The others are entered in `roles`."""
    sample = columns.sample
    parsed = {}
    for position in positions:
        if not sample.numeric[position]:
            values = _as_numbers(columns, position)
            if values is None:
                roles.text.append(position)
                roles.reasons[position] = "text"
            else:
                parsed[position] = values
    typed = [position for position in positions if sample.numeric[position]]
    blocks = ([sample.numbers(typed)] if typed else []) + [values[:, None] for values in parsed.values()]
    matrix = np.hstack(blocks) if blocks else np.empty((sample.height, 0))
    order = np.argsort([*typed, *parsed])
    return sorted([*typed, *parsed]), matrix[:, order] if parsed else matrix


def _as_numbers(columns: Columns, position: int) -> Array | None:
    """The first rows as numbers, or None for text. A few other words are typos, to be refused later."""
    sample = columns.sample
    if (plain := sample.plain_numbers(position)) is not None:
        return plain
    labels = sample.labels(position)
    if labels.levels.dtype.kind in "Mm":
        return None
    levels = labels.levels.tolist()
    if len(levels) > _SURELY_TEXT and not any(map(cells.is_number_with_some_mark, levels[:_SURELY_TEXT])):
        return None
    values, unreadable = cells.as_scores(levels, sample.decimal)
    counts = np.bincount(labels.codes)
    words = [k for k in np.flatnonzero(unreadable) if not cells.is_number_with_some_mark(levels[k])]
    if not words:
        return values[labels.codes]
    n_numbers = counts[unreadable | ~np.isnan(values)].sum() - counts[words].sum()
    is_plain_name = not hint(columns.names[position]) & ~Hint.SCORE
    if n_numbers >= counts[words].sum() or (n_numbers and len(words) == 1 and is_plain_name):
        return values[labels.codes]
    return None


def _reason_from_name(sample: Columns, position: int, shapes: Shapes, k: int) -> str | None:
    """For the names that leave no doubt."""
    suggests = hint(sample.names[position])
    if position in sample.source.index:
        return "the index"
    if suggests is Hint.NONE:
        return None
    if np.isnan(shapes.low[k]) and suggests & ~(Hint.SCORE | Hint.CANDIDATE | Hint.VARIANT | Hint.ID_SUFFIX):
        return "empty"
    if suggests & Hint.UNNAMED:
        is_leading = all(hint(earlier) & Hint.UNNAMED for earlier in sample.names[:position])
        return "the index" if is_leading or (shapes.rises(k) and not shapes.binary[k]) else None
    if suggests & (Hint.ID | Hint.TRUTH):
        return _described(suggests)
    if not suggests & Hint.CERTAIN or not shapes.whole[k]:  # an index may be a stock index, with returns
        return None
    is_odd_id = suggests & (Hint.ROW_NUMBER | Hint.ITEM) and shapes.binary[k] and not shapes.rises(k)
    return None if is_odd_id else _described(suggests)


def _described(suggests: Hint) -> str:
    return next((why for flags, why in _REASONS.items() if suggests & flags), "it describes the examples")


def _is_suspect(name: Hashable, shapes: Shapes, k: int) -> bool:
    """Whether the name would explain values that are unlike the scores."""
    return bool(shapes.whole[k] and hint(name) & _SUGGESTIVE) or (
        not shapes.binary[k] and isinstance(name, str) and names_a_measure(name)
    )


def _unlike_their_peers(
    names: list[Hashable], shapes: Shapes, suspects: list[int], peers: list[int], declared: Range | None
) -> dict[int, str]:
    """Why those of the suspects whose values agree with their names hold no scores."""
    are_binary = bool(peers) and shapes.binary[peers].all()
    are_whole = bool(peers) and shapes.whole[peers].all()
    if declared:
        limit = max(map(abs, declared))
    else:
        limit = (
            np.inf if not peers else 1 if shapes.in_unit_range(peers).all() else _FAR * shapes.reach(peers)
        )
    why = {}
    for k in suspects:
        suggests, is_measure = hint(names[k]), names_a_measure(names[k])
        is_numbering = shapes.counts(k) or (len(shapes.matrix) >= _MANY_ROWS and shapes.rises(k))
        if is_numbering and suggests & ~(Hint.MEASURE | Hint.LABEL):
            why[k] = _described(suggests)
        elif not shapes.binary[k] and (
            ((peers or not is_measure) and shapes.often_exceeds(k, limit))
            or (is_measure and (are_binary or (are_whole and not shapes.whole[k])))
        ):
            why[k] = _OTHER_SCALE
    return why


def _counters(shapes: Shapes, plain: list[int], numeric: list[int], declared: Range | None) -> list[int]:
    """Ids under ordinary names: they number the rows, and stand apart from the other columns."""
    height = len(shapes.matrix)
    whole = [k for k in plain if shapes.whole[k] and not shapes.binary[k]]
    largest = sorted(whole, key=lambda k: -shapes.high[k])[:_MOST_ODD]
    counting = {k for k in {*whole[:1], *largest} if shapes.counts(k) or (height > 2 and shapes.rises(k))}
    leading = [k for k in whole[:1] if not numeric[k] and height >= _MANY_ROWS and shapes.never_repeats(k)]
    peers = [k for k in plain if k not in counting and k not in leading]
    if not peers:
        return []
    reach = max(map(abs, declared)) if declared else shapes.reach(peers)

    def is_id(k: int) -> bool:
        if not declared and height >= _LONG_COUNT and shapes.rises(k):
            return True
        if shapes.counts(k):
            return shapes.often_exceeds(k, reach) or bool(declared and shapes.high[k] > reach + 1)
        return shapes.often_exceeds(k, (_FAR if height >= _MANY_ROWS else _FAR**3) * reach)

    return sorted(filter(is_id, {*counting, *leading}))


def _doubtful(shapes: Shapes, plain: list[int]) -> list[int]:
    """The few columns that would win because all the others score from 0 to 1."""
    is_unit = shapes.in_unit_range(plain)
    large = [k for k, inside in zip(plain, is_unit, strict=True) if not inside]
    if is_unit.sum() <= len(large) or not all(shapes.often_exceeds(k, 1) for k in large):
        return []
    return [k for k in large if shapes.whole[k] or shapes.binary[plain].sum() == is_unit.sum()]


def refuse_doubtful(columns: Columns, roles: Roles) -> None:
    for position in roles.doubtful:
        name, largest = columns.names[position], np.nanmax(columns.sample.scores([position]))
        raise InputError(
            f"Column {name!r} holds values such as {largest:g}, while the other candidates score from 0 to 1. "
            f"If it is no candidate, pass {spelled('exclude', 'exclude', name)}. If it is one, list the "
            "candidates or declare the range of the scores."
        )
