"""Which columns hold scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.names import Hint, hint, names_a_measure, spelled

_ENOUGH_TO_SEE_A_COUNT = 8  # fewer rising whole numbers than this could be scores
_SURELY_TEXT = 64  # distinct cells without a number among them
_ID_LIKE = Hint.ROW_NUMBER | Hint.ID_SUFFIX | Hint.ITEM | Hint.DATE | Hint.CANDIDATE
_DESCRIBING = ~(Hint.SCORE | Hint.CANDIDATE | Hint.VARIANT | Hint.ID_SUFFIX)


@dataclass
class Roles:
    """Positions of columns. Every column that was looked at is in `scores` or in `reasons`."""

    scores: list[int]
    reasons: dict[int, str]  # why each other column holds no scores
    text: list[int]
    counters: list[int]  # whole numbers that only their values mark as ids
    doubtful: list[int]  # among `scores`, but on another scale than the rest


@dataclass(frozen=True)
class _Shapes:
    """What the first rows of each column look like, leaving out missing cells."""

    empty: Array
    whole: Array
    binary: Array
    in_unit_range: Array
    often_large: Array
    rising: Array

    @classmethod
    def of(cls, matrix: Array) -> "_Shapes":
        absent = matrix != matrix
        binary = ((matrix == 0) | (matrix == 1) | absent).all(axis=0)
        whole = binary | (matrix.dtype.kind != "f" or ((np.floor(matrix) == matrix) | absent).all(axis=0))
        return cls(
            empty=absent.all(axis=0),
            whole=whole,
            binary=binary,
            in_unit_range=np.count_nonzero((matrix < 0) | (matrix > 1), axis=0) == 0,
            often_large=3 * (matrix > 1).sum(axis=0) > (~absent).sum(axis=0),
            rising=whole & (matrix[1:] > matrix[:-1]).all(axis=0),
        )


def find_roles(columns: Columns, positions: Sequence[int], range_is_declared: bool) -> Roles:
    """Sort the columns at `positions`, by their names and their first rows."""
    sample = columns.sample
    roles = Roles([], {}, [], [], [])
    numeric, matrix = _numeric_columns(columns, positions, roles)
    shapes = _Shapes.of(matrix)
    plain = []
    for k, position in enumerate(numeric):
        if reason := _reason_from_name(sample, position, shapes, k):
            roles.reasons[position] = reason
        else:
            plain.append(k)
    if not plain:  # a lone latency or status is the score
        lone = (Hint.MEASURE, Hint.LABEL, Hint.MEASURE | Hint.DATE)
        plain = [
            k
            for k, position in enumerate(numeric)
            if hint(columns.names[position]) in lone and not shapes.rising[k]
        ]
    for k, reason in _odd_ones_out(sample, numeric, plain, shapes, matrix, range_is_declared).items():
        if reason is None:
            roles.doubtful.append(numeric[k])
            continue
        roles.reasons[numeric[k]] = reason
        plain.remove(k)
        if reason == "row numbers":
            roles.counters.append(numeric[k])
    roles.scores = [numeric[k] for k in plain]
    for position in roles.scores:
        roles.reasons.pop(position, None)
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


def _reason_from_name(sample: Columns, position: int, shapes: _Shapes, k: int) -> str | None:
    name = sample.names[position]
    suggests = hint(name)
    if position in sample.source.index:
        return "the index"
    if suggests is Hint.NONE:
        return None
    if shapes.empty[k] and suggests & _DESCRIBING:
        return "empty"
    is_count = shapes.whole[k] and (
        not shapes.binary[k] or (sample.height == 2 and shapes.rising[k] and not position)
    )
    if suggests & Hint.UNNAMED:
        is_leading = all(hint(earlier) & Hint.UNNAMED for earlier in sample.names[:position])
        return "the index" if is_leading or (is_count and shapes.rising[k]) else None
    if suggests & Hint.ID or (suggests & _ID_LIKE and is_count and not suggests & Hint.REPEAT):
        return "a date" if suggests & Hint.DATE else "an id"
    is_a_letter_of_many = name in ("y", "Y") and ("x" in sample.names or "X" in sample.names)
    if suggests & Hint.TRUTH or (suggests & Hint.LABEL and shapes.whole[k] and not is_a_letter_of_many):
        return "a label"
    if suggests & Hint.REPEAT and shapes.whole[k]:
        return "numbers the repeats"
    if (suggests & (Hint.GROUP | Hint.TRAIT) and shapes.whole[k]) or (
        suggests & Hint.MEASURE and not shapes.binary[k]
    ):
        return "an attribute"
    return None


def _is_shuffled_count(matrix: Array, shapes: _Shapes, plain: list[int]) -> bool:
    """Whether the first column never repeats a whole number, while the others, such as ratings, often do."""
    if len(matrix) < 2 * _ENOUGH_TO_SEE_A_COUNT or not shapes.whole[plain].all():
        return False
    distinct = [len(np.unique(matrix[:, k])) for k in plain[:8]]
    return distinct[0] == len(matrix) >= 3 * max(distinct[1:])


def _odd_ones_out(
    sample: Columns,
    numeric: list[int],
    plain: list[int],
    shapes: _Shapes,
    matrix: Array,
    range_is_declared: bool,
) -> dict[int, str | None]:
    """Columns unlike scores, which would win the comparison: what each is, or None if that is unclear."""
    large = [k for k in plain if shapes.often_large[k]]
    n_unit, n_binary = int(shapes.in_unit_range[plain].sum()), int(shapes.binary[plain].sum())
    rising = [k for k in large if shapes.rising[k]] if sample.height >= _ENOUGH_TO_SEE_A_COUNT else []
    odd: dict[int, str | None] = dict.fromkeys(rising, "row numbers") if len(rising) < len(plain) else {}
    if large[:1] == [0] == numeric[:1] and len(plain) > 1 and _is_shuffled_count(matrix, shapes, plain):
        odd[0] = "row numbers"
    if range_is_declared or not n_unit or n_unit + len(large) < len(plain):
        return odd
    for k in large:
        name = sample.names[numeric[k]]
        if k in odd:
            continue
        if names_a_measure(name):
            odd[k] = "an attribute"
        elif shapes.whole[k] and numeric[k] == 0 and len(large) == 1 and sample.labels(0).are_fine:
            odd[k] = "row numbers"
        elif n_unit > len(large) and (shapes.whole[k] or n_binary == n_unit):
            odd[k] = None
    return odd


def refuse_doubtful(columns: Columns, roles: Roles) -> None:
    for position in roles.doubtful:
        name, largest = columns.names[position], np.nanmax(columns.sample.scores([position]))
        raise InputError(
            f"Column {name!r} holds values such as {largest:g}, while the other candidates score from 0 to 1. "
            f"If it is no candidate, pass {spelled('exclude', 'exclude', name)}. If it is one, list the "
            "candidates or declare the range of the scores."
        )
