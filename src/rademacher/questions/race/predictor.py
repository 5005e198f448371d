"""Guesses of a candidate's scores on rows that it has not met. A bad guess costs evaluations, never validity."""

import numpy as np

from rademacher.arrays import Floats, Integers


class Predictor:
    def __init__(self, n: int, count: int) -> None:
        self._sums, self._counts = np.zeros(n), np.zeros(n)

    def learn(self, candidate: int, rows: Integers, scores: Floats) -> None:
        self._sums[rows] += scores
        self._counts[rows] += 1

    def guess(self, candidate: int, rows: Integers) -> tuple[Floats, Floats]:
        """The predictions, and the weights with which to draw the rows."""
        mean = (self._sums.sum() + 0.5) / (self._counts.sum() + 1)
        predictions = np.clip((self._sums[rows] + mean / 2) / (self._counts[rows] + 0.5), 0.02, 0.98)
        return predictions, (1 - predictions) ** 0.75  # towards the rows that it is likely to fail
