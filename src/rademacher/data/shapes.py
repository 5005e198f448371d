"""What the numbers in a column look like, whatever its name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rademacher.arrays import Array
from rademacher.data import cells
from rademacher.data.frame import Frame
from rademacher.data.names import Hint
from rademacher.errors import InputError

_FEWEST_IN_ORDER, _FEWEST_SHUFFLED = 5, 8  # rows; fewer could be scores that count by chance
_FEWEST_OF_TWO, _FEWEST_REPEATED = 10, 20
_SURELY_TEXT = 64  # distinct cells without a number among them
_LOW_CODES, _HIGH_CODES = (-1, -9, -99, -999, -9999), (99, 999, 9999, 99999)
_APART, _MOST_GRADES, _MOST_EXAMINED = 5, 11, 64


@dataclass(frozen=True)
class Shapes:
    """The first rows of the columns that mostly hold numbers. Each is known by its position in the frame."""

    slots: dict[int, int]  # for each such position, in order, its column of `matrix`
    matrix: Array
    low: Array
    high: Array
    whole: Array
    binary: Array

    @classmethod
    def of(cls, frame: Frame, positions: Sequence[int]) -> "Shapes":
        sample = frame.sample
        typed = [position for position in positions if sample.numeric[position]]
        texts = ((k, _as_numbers(sample, k)) for k in positions if not sample.numeric[k])
        parsed = {position: values for position, values in texts if values is not None}
        matrix = sample.numbers(typed) if typed else np.empty((sample.height, 0))
        if parsed:
            matrix = np.column_stack([matrix, *parsed.values()])
        if (found := [*typed, *parsed]) != sorted(found):
            matrix = matrix[:, np.argsort(found)]
        found.sort()
        low, high = np.full((2, len(frame.names)), np.nan)
        low[found], high[found] = np.fmin.reduce(matrix, axis=0), np.fmax.reduce(matrix, axis=0)
        whole = np.zeros(len(frame.names), bool)
        whole[found] = matrix.dtype.kind != "f" or ((np.floor(matrix) == matrix) | (matrix != matrix)).all(
            axis=0
        )
        slots = {position: slot for slot, position in enumerate(found)}
        return cls(slots, matrix, low, high, whole, whole & ~((low < 0) | (high > 1)))

    def __len__(self) -> int:
        return len(self.matrix)

    def size(self, k: int) -> float:
        """The usual magnitude of the numbers in a column."""
        values = np.abs(self.column(k))
        return float(np.median(values[values == values])) if self.low[k] == self.low[k] else 0.0

    def column(self, k: int) -> Array:
        return self.columns([k]).ravel()

    def columns(self, positions: Iterable[int]) -> Array:
        """Those of the frame's columns at `positions` that hold numbers."""
        return self.matrix[:, [self.slots[k] for k in sorted(positions) if k in self.slots]].astype(float)

    def in_unit_range(self, ks: list[int]) -> bool:
        return not ((self.low[ks] < 0) | (self.high[ks] > 1)).any()

    def reach(self, ks: list[int]) -> float:
        """The largest size of any number in these columns."""
        return float(np.fmax.reduce(np.abs([*self.low[ks], *self.high[ks], 0.0])))

    def often_exceeds(self, k: int, limit: float) -> bool:
        """In over a third of the rows, so that a typo or an outlier changes nothing."""
        values = self.column(k)
        return bool(3 * (np.abs(values) > limit).sum() > (values == values).sum())

    def never_repeats(self, k: int) -> bool:
        return bool(self.whole[k]) and len(np.unique(self.matrix[:, self.slots[k]])) == len(self.matrix)

    def rises(self, k: int) -> bool:
        values = self.matrix[:, self.slots[k]]
        return bool(self.whole[k] and (values[1:] > values[:-1]).all())

    def n_distinct(self, k: int) -> int:
        return len(np.unique(self.column(k)))

    def counts(self, k: int) -> bool:
        """Whether the column numbers things: 1 2 3 4, 1 1 2 2 or 1 2 1 2, or enough of those shuffled."""
        values, span = self.column(k), float(self.high[k]) - float(self.low[k]) + 1
        if not self.whole[k] or not 1 < span <= len(values) >= _FEWEST_IN_ORDER or np.isnan(values).any():
            return False
        steps = (values - self.low[k]).astype(np.int64)
        run = int((steps != steps[0]).argmax())
        if np.array_equal(steps, np.arange(len(steps)) // run % span):
            is_complete = len(steps) % (run * span) == 0 or len(steps) >= _FEWEST_REPEATED
            return bool(is_complete and (span > 2 or len(steps) >= _FEWEST_OF_TWO))
        tally = np.bincount(steps)
        fewest = _FEWEST_SHUFFLED if tally[0] == 1 else _FEWEST_REPEATED
        return bool(len(values) >= fewest and span >= _FEWEST_IN_ORDER and (tally == tally[0]).all())

    def refuse_codes_for_missing(self, frame: Frame, positions: Sequence[int]) -> None:
        """Statistics packages write 999 or the like for a value that was not taken."""
        lows, highs = np.isin(self.low[positions], _LOW_CODES), np.isin(self.high[positions], _HIGH_CODES)
        for k in np.asarray(positions)[lows | highs][:_MOST_EXAMINED].tolist():
            for code in filter(partial(self._is_code, k), (self.low[k], self.high[k])):
                first = frame.place(int((self.column(k) == code).argmax()), k)
                raise InputError(
                    f"{code:g} recurs apart from the other values, first in {first}. "
                    "If it stands for a missing value, empty those cells. If it is a score, declare --range LOW HIGH "
                    "(score_range=); if it is a prediction, write it as any other number."
                )

    def _is_code(self, k: int, end: float) -> bool:
        if end not in (*_LOW_CODES, *_HIGH_CODES):
            return False
        values = self.column(k)
        rest, count = np.unique(values[(values != end) & (values == values)]), np.count_nonzero(values == end)
        if count < 2 or len(rest) < 2:
            return False
        is_only_negative = end < 0 <= rest[0] and len(rest) > _MOST_GRADES
        is_far = (
            abs(end) in _HIGH_CODES and _APART * np.abs(rest).max() < abs(end) and 2 * count < len(values)
        )
        return bool(is_only_negative or is_far)


def _as_numbers(sample: Frame, position: int) -> Array | None:
    """A column as numbers, or None for text. A few other words are typos, to be refused later."""
    if (plain := sample.plain_numbers(position)) is not None:
        return plain
    codes = sample.codes(position)
    if codes.levels.dtype.kind in "Mm":
        return None
    levels = codes.levels.tolist()
    if len(levels) > _SURELY_TEXT and not any(map(cells.looks_numeric, levels[:_SURELY_TEXT])):
        return None
    values, unreadable = cells.as_scores(levels, sample.decimal)
    is_plain_name = not sample.hint(position) & ~Hint.OUTCOME
    is_number = cells.looks_numeric if is_plain_name and position else cells.is_number_with_some_mark
    words = [k for k in np.flatnonzero(unreadable) if not is_number(levels[k])]
    n_words = codes.sizes[words].sum()
    n_numbers = codes.sizes[unreadable | ~np.isnan(values)].sum() - n_words
    are_typos = n_numbers >= n_words or (n_numbers and len(words) == 1 and is_plain_name)
    return values[codes.codes] if are_typos else None
