"""What independent rows prove: the thresholds that meet a target, and bands that hold at all thresholds at once."""

import math
from bisect import bisect_left

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.bounds.binomial import clopper_pearson_lower, clopper_pearson_upper
from rademacher.bounds.method import Method
from rademacher.bounds.rate_bands import band_lower, band_upper
from rademacher.questions.threshold.ranking import Ranking
from rademacher.questions.threshold.targets import ProvedRange, RateTarget
from rademacher.results.threshold import Band, Curves

# Shares of the failure probability. Recall and the false positive rate each have two sides.
_PESSIMISTIC, _OPTIMISTIC = 0.4, 0.05
_FEWEST_POSITIVES, _MOST_POSITIVES = 0.08, 0.02


class Bands:
    """Every figure that this gives, at any thresholds, holds with probability 1 − δ together."""

    method = Method("band over all thresholds", "threshold.md#the-bands")

    def __init__(self, ranking: Ranking, delta: float) -> None:
        self.ranking, self.delta = ranking, delta

    def ranges(self, target: RateTarget) -> list[ProvedRange]:
        return target.proofs(self.ranking)

    def best_range(self, target: RateTarget) -> ProvedRange:
        return target.best_proof(self.ranking)

    def would_pass(self, target: RateTarget, thresholds: Floats, scale: float) -> Array:
        return target.would_pass(self.ranking, thresholds, scale)

    def examples_needed(self, targets: list[RateTarget], most: int = 10**9) -> int | None:
        """About how many examples in all would prove the targets; None if no number up to `most` would."""
        ranking, n = self.ranking, len(self.ranking.descending)
        thresholds = np.append(ranking.landmarks(), ranking.above(ranking.negatives[-1:]))

        def enough(total: int) -> bool:
            passes = [self.would_pass(target, thresholds, total / n) for target in targets]
            return bool(np.logical_and.reduce(passes).any())

        if not enough(most):
            return None
        totals = (
            np.unique(np.ceil(n * 1.02 ** np.arange(1, math.log(most / n, 1.02) + 2))).astype(int).tolist()
        )
        return totals[bisect_left(totals, True, key=enough)]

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
            precision=band(
                share(hits, misses),
                share(rarest * least_recall, (1 - rarest) * most_alarms),
                share(commonest * most_recall, (1 - commonest) * fewest_alarms),
            ),
            recall=band(share(hits, positives - hits), least_recall, most_recall),
            false_positive_rate=band(share(misses, negatives - misses), fewest_alarms, most_alarms),
            specificity=band(share(negatives - misses, misses), 1 - most_alarms, 1 - fewest_alarms),
            negative_predictive_value=band(
                share(negatives - misses, positives - hits),
                share((1 - commonest) * (1 - most_alarms), commonest * (1 - least_recall)),
                share((1 - rarest) * (1 - fewest_alarms), rarest * (1 - most_recall)),
            ),
        )


def share(part: Array, rest: Array) -> Floats:
    with np.errstate(invalid="ignore"):
        return part / (part + rest)


def band(*rows: Floats) -> Band:
    observed, lows, highs = (tuple(row.tolist()) for row in rows)
    return Band(observed=observed, lows=lows, highs=highs)
