"""Signs in the scores themselves that a table holds training rows, or folds, whatever its columns are called."""

import re

import numpy as np

from rademacher.data.asking import Doubt
from rademacher.data.frame import Frame
from rademacher.data.names import Hint
from rademacher.data.splits import training_doubt
from rademacher.tables.guess.roles import Roles

_FEWEST_ROWS, _MOST_FOLDS = 30, 200
_PERFECT, _FLAWED = 0.99, 0.9
_STEADY = 0.06  # the standard deviation of an average over a fold, and hardly of one example's score
_TWO_NUMBERS = re.compile(r"\D+(\d+)\D+(\d+)")


def memorised(frame: Frame, roles: Roles, scores: list[int], attributes: list[int]) -> list[Doubt]:
    """A column of two or three values, on one of which a candidate is perfect, though elsewhere it is beaten."""
    named = [k for k in attributes if k in roles.text and not frame.hint(k) & ~Hint.GROUP]
    for position in (k for k in named if len(scores) > 1 and 1 < frame.sample.codes(k).count < 4):
        codes, table = frame.sample.codes(position), roles.shapes.columns(scores[:64])
        if codes.sizes.min() < _FEWEST_ROWS or not (table <= 1).all():
            continue
        means = np.array([table[codes.codes == code].mean(axis=0) for code in range(codes.count)])
        for code, best in enumerate(means.argmax(axis=1)):
            rest = table[codes.codes != code].mean(axis=0)
            if means[code, best] >= _PERFECT and rest[best] < min(_FLAWED, rest.max()):
                levels = [str(level) for level in codes.levels]
                return [training_doubt(frame.names[position], levels, levels[:code] + levels[code + 1 :])]
    return []


def are_repeated_folds(frame: Frame, roles: Roles, scores: list[int], ids: list[int]) -> bool:
    """Ids that run through a grid of repeats and folds, beside scores as steady as averages."""
    if len(ids) != 1 or frame.height > _MOST_FOLDS or ids[0] not in roles.text:
        return False
    pairs = [
        match.groups() for own in frame.codes(ids[0]).levels if (match := _TWO_NUMBERS.fullmatch(str(own)))
    ]
    sizes = [len(set(numbers)) for numbers in zip(*pairs, strict=True)]
    is_grid = len(pairs) == frame.height == np.prod(sizes) and min(sizes, default=0) > 1
    return bool(is_grid and (roles.shapes.columns(scores[:64]).std(axis=0) < _STEADY).all())
