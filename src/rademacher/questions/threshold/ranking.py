"""Scored examples in order, and the bands that hold at all of their thresholds at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rademacher.arrays import Array, Booleans, Floats
from rademacher.bounds.binomial import clopper_pearson_lower, clopper_pearson_upper
from rademacher.bounds.rate_bands import band_lower, band_upper
from rademacher.results.threshold import Band, Curves

# Shares of the failure probability. Recall and the false positive rate each have two sides.
_PESSIMISTIC, _OPTIMISTIC = 0.4, 0.05
_FEWEST_POSITIVES, _MOST_POSITIVES = 0.08, 0.02
_CURVE_POINTS = 100  # of each class


class Ranking:
    """An example is called positive if its score is at least the threshold."""

    def __init__(self, scores: Array, positive: Booleans) -> None:
        self._dtype = scores.dtype
        self.positives = np.sort(np.compress(positive, scores)).astype(np.float64, copy=False)
        self.negatives = np.sort(np.compress(~positive, scores)).astype(np.float64, copy=False)
        self._ascending = np.concatenate([self.positives, self.negatives])
        self._ascending.sort(kind="stable")  # a merge of two runs
        self.descending = self._ascending[::-1]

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

    def rule(self, threshold: float) -> str:
        """The threshold in words, exactly."""
        below = self._ascending[: self._ascending.searchsorted(threshold)]
        strict = self.next_score(threshold) != threshold and len(below) and self.above(below[-1]) == threshold
        value = np.asarray(below[-1] if strict else threshold).astype(self._dtype)
        return f"score {'>' if strict else '>='} {str(value).removesuffix('.0')}"

    def landmarks(self) -> Floats:
        """Thresholds that trace the curves, highest first: scores of each class, closer at its ends."""
        shares = np.sin(np.linspace(0, np.pi / 2, _CURVE_POINTS)) ** 2
        picked = [
            scores[np.round(shares * (len(scores) - 1)).astype(np.int64)]
            for scores in (self.positives, self.negatives)
            if len(scores)
        ]
        return np.unique(np.concatenate(picked))[::-1]


@dataclass(frozen=True)
class Bands:
    """Every figure that this gives, at any thresholds, holds with probability 1 − δ together."""

    ranking: Ranking
    delta: float

    def at(self, thresholds: Floats) -> Curves:
        hits, misses = self.ranking.counts(thresholds)
        positives, negatives = len(self.ranking.positives), len(self.ranking.negatives)
        least_recall = band_lower(hits, positives, _PESSIMISTIC * self.delta)
        most_recall = band_upper(hits, positives, _OPTIMISTIC * self.delta)
        fewest_alarms = band_lower(misses, negatives, _OPTIMISTIC * self.delta)
        most_alarms = band_upper(misses, negatives, _PESSIMISTIC * self.delta)
        rarest = clopper_pearson_lower(positives, positives + negatives, _FEWEST_POSITIVES * self.delta)
        commonest = clopper_pearson_upper(positives, positives + negatives, _MOST_POSITIVES * self.delta)
        return Curves(
            thresholds=tuple(thresholds.tolist()),
            precision=_band(
                _share(hits, misses),
                _share(rarest * least_recall, (1 - rarest) * most_alarms),
                _share(commonest * most_recall, (1 - commonest) * fewest_alarms),
            ),
            recall=_band(_share(hits, positives - hits), least_recall, most_recall),
            false_positive_rate=_band(_share(misses, negatives - misses), fewest_alarms, most_alarms),
        )


def _share(part: Array, rest: Array) -> Floats:
    with np.errstate(invalid="ignore"):
        return part / (part + rest)


def _band(*rows: Floats) -> Band:
    observed, lows, highs = (tuple(row.tolist()) for row in rows)
    return Band(observed=observed, lows=lows, highs=highs)
