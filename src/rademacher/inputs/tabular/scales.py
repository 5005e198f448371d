"""What the numbers in a column look like, whatever its name."""

from dataclasses import dataclass

import numpy as np

from rademacher.arrays import Array

_FEWEST_IN_ORDER, _FEWEST_SHUFFLED = 5, 8  # rows; fewer could be scores that count by chance
_FEWEST_OF_TWO, _FEWEST_REPEATED = 10, 20


@dataclass(frozen=True)
class Shapes:
    """One entry for each column of `matrix`, leaving out missing cells."""

    matrix: Array
    low: Array
    high: Array
    whole: Array
    binary: Array

    @classmethod
    def of(cls, matrix: Array) -> "Shapes":
        low, high = (pick.reduce(matrix, axis=0).astype(float) for pick in (np.fmin, np.fmax))
        whole = np.ones(matrix.shape[1], dtype=bool)
        if matrix.dtype.kind == "f":
            whole = ((np.floor(matrix) == matrix) | (matrix != matrix)).all(axis=0)
        return cls(matrix, low, high, whole, whole & ~((low < 0) | (high > 1)))

    def column(self, k: int) -> Array:
        return self.matrix[:, k].astype(float)

    def in_unit_range(self, ks: list[int]) -> Array:
        return np.asarray(~((self.low[ks] < 0) | (self.high[ks] > 1)))

    def reach(self, ks: list[int]) -> float:
        """The largest size of any number in these columns."""
        return float(np.fmax.reduce(np.abs([*self.low[ks], *self.high[ks], 0.0])))

    def often_exceeds(self, k: int, limit: float) -> bool:
        """In over a third of the rows, so that a typo or an outlier changes nothing."""
        values = self.column(k)
        return bool(3 * (np.abs(values) > limit).sum() > (values == values).sum())

    def never_repeats(self, k: int) -> bool:
        return bool(self.whole[k]) and len(np.unique(self.matrix[:, k])) == len(self.matrix)

    def rises(self, k: int) -> bool:
        return bool(self.whole[k] and (self.matrix[1:, k] > self.matrix[:-1, k]).all())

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
