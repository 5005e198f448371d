"""Scored examples in order."""

from copy import copy
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from rademacher.arrays import Array, Booleans, Floats
from rademacher.reports.numbers import rounded_down


class Ranking:
    """An example is called positive if its score is at least the threshold."""

    def __init__(self, scores: Array, positive: Booleans) -> None:
        self._dtype = scores.dtype
        self.positives = np.sort(np.compress(positive, scores)).astype(np.float64, copy=False)
        self.negatives = np.sort(np.compress(~positive, scores)).astype(np.float64, copy=False)
        self._ascending = np.concatenate([self.positives, self.negatives])
        self._ascending.sort(kind="stable")  # a merge of two runs
        self.descending = self._ascending[::-1]

    def mirrored(self) -> "Ranking":
        """With the scores negated and the classes swapped, so that precision is negative predictive value."""
        mirror = copy(self)
        mirror.positives, mirror.negatives = -self.negatives[::-1], -self.positives[::-1]
        mirror._ascending = -self.descending
        mirror.descending = mirror._ascending[::-1]
        return mirror

    def counts(self, thresholds: ArrayLike) -> tuple[Array, Array]:
        """True and false positives at each threshold."""
        thresholds = np.asarray(thresholds)
        return (
            len(self.positives) - self.positives.searchsorted(thresholds),
            len(self.negatives) - self.negatives.searchsorted(thresholds),
        )

    def above(self, scores: ArrayLike) -> Floats:
        """The next number of the scores' own type, so that a comparison in that type comes out the same."""
        if self._dtype.kind == "f" and self._dtype.itemsize < 8:
            return np.nextafter(np.asarray(scores, self._dtype), np.inf).astype(np.float64)
        following = np.nextafter(scores, np.inf)
        return following if self._dtype.kind == "f" else np.ceil(following)

    def next_score(self, threshold: float) -> float:
        """The lowest score of the sample at or above a threshold, or infinity."""
        index = self._ascending.searchsorted(threshold)
        return float(self._ascending[index]) if index < len(self._ascending) else np.inf

    def previous_score(self, threshold: float) -> float:
        """The highest score of the sample below a threshold, or minus infinity."""
        index = self._ascending.searchsorted(threshold)
        return float(self._ascending[index - 1]) if index else -np.inf

    def shortest(self, threshold: float, low: float = -np.inf, high: float = np.inf) -> float:
        """Of the thresholds from `low` to `high` that pick the same rows, the highest with the fewest decimals."""
        if (below := self.previous_score(threshold)) > -np.inf:
            low = max(low, float(self.above(below)))
        high = min(high, self.next_score(threshold))
        if high == np.inf:  # above every score
            high = low + abs(low) / 100 * (self._dtype.kind == "f")
        return self._fewest_decimals(low, high)

    def just_above(self, score: float) -> float:
        """A threshold that is short to print. It depends on no higher score, which a proof rests on."""
        low = float(self.above(score))
        room = min((score - self.previous_score(score)) / 4, abs(score) / 1000)
        short = self._fewest_decimals(low, max(low, score + room))
        return short if len(self._text(short)) < len(self._text(score)) else low

    def _fewest_decimals(self, low: float, high: float) -> float:
        if self._dtype.kind != "f":
            return float(np.floor(high))
        printed = float(self._text(high))
        floors = (float(self._dtype.type(rounded_down(printed, decimals))) for decimals in count())
        return next(value for value in floors if value >= low)

    def _text(self, value: float) -> str:
        number = self._dtype.type(value + 0.0) if self._dtype.kind == "f" else int(value)
        return str(number).removesuffix(".0")

    def rule(self, threshold: float) -> str:
        """The threshold in words, exactly."""
        below = self.previous_score(threshold)
        strict = (
            self.next_score(threshold) != threshold and below > -np.inf and self.above(below) == threshold
        )
        if self._dtype.kind == "f" and not strict:  # the number before it may be far shorter
            below = -float(self.above(-threshold))
            strict = len(self._text(below)) + 2 < len(self._text(threshold))
        return f"score > {self._text(below)}" if strict else f"score >= {self._text(threshold)}"

    def landmarks(self, points: int = 100) -> Floats:
        """Thresholds that trace the curves, highest first: so many scores of each class, closer at its ends."""
        shares = np.sin(np.linspace(0, np.pi / 2, points)) ** 2
        picked = [
            scores[np.round(shares * (len(scores) - 1)).astype(np.int64)]
            for scores in (self.positives, self.negatives)
            if len(scores)
        ]
        return np.unique(np.concatenate(picked))[::-1]
