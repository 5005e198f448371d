"""Guesses of a candidate's scores on rows that it has not met. A bad guess costs evaluations, never validity."""

from collections.abc import Sequence

import numpy as np

from rademacher.arrays import Floats, Integers

Column = tuple[Integers, Floats]  # rows, and the merits on them
_FEWEST_MODELS, _HISTORY_WEIGHT = 3, 4


class Predictor:
    """The best fifth of the columns in `history` count as four scores for each row, since the close rivals are dear."""

    def __init__(self, n: int, count: int, history: Sequence[Column] = ()) -> None:
        self._sums, self._counts = np.zeros(n), np.zeros(n)
        best = sorted(history, key=lambda column: -column[1].sum())[: max(_FEWEST_MODELS, len(history) // 5)]
        for rows, scores in best:
            self._sums[rows] += scores * _HISTORY_WEIGHT / len(best)
            self._counts[rows] += _HISTORY_WEIGHT / len(best)

    def learn(self, candidate: int, rows: Integers, scores: Floats) -> None:
        self._sums[rows] += scores
        self._counts[rows] += 1

    def guess(self, candidate: int, rows: Integers) -> tuple[Floats, Floats]:
        """The predictions, and the weights with which to draw the rows."""
        mean = (self._sums.sum() + 0.5) / (self._counts.sum() + 1)
        predictions = np.clip((self._sums[rows] + mean / 2) / (self._counts[rows] + 0.5), 0.02, 0.98)
        return predictions, (1 - predictions) ** 0.75  # towards the rows that it is likely to fail
