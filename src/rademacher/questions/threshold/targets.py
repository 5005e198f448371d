"""What `threshold` can be asked to prove. Each target knows the thresholds that meet it."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import combinations
from numbers import Real
from typing import ClassVar

import numpy as np

from rademacher.arrays import Array, Floats
from rademacher.bounds.binomial import binomial_at_least, clopper_pearson_lower, clopper_pearson_upper
from rademacher.bounds.method import Method, Side
from rademacher.bounds.precision_walk import proved_spans, starts
from rademacher.errors import InputError
from rademacher.questions.threshold.ranking import Ranking
from rademacher.results.threshold import RATES, TWINS

_USUAL_SHARE = 0.3  # of its failure probability, that a walk holds where the precision is best

_ORDER_STATISTIC = Method("exact order statistic", "threshold.md#recall-and-the-false-positive-rate")
_PRECISION = "threshold.md#precision"


@dataclass(frozen=True)
class ProvedRange:
    """At every threshold from `low` to `high`, the rate is no worse than `bound`."""

    low: float
    high: float
    bound: float
    method: Method = _ORDER_STATISTIC


@dataclass(frozen=True)
class RateTarget(ABC):
    wants_high: ClassVar[bool] = False  # low thresholds meet it cheaply, so the highest that does is best

    rate: str
    level: float
    delta: float

    @property
    def side(self) -> Side:
        return RATES[self.rate]

    @property
    def option(self) -> str:
        return f"{'min' if self.side == 'lower' else 'max'}_{self.rate}"

    def __post_init__(self) -> None:
        if not isinstance(self.level, Real) or not 0 < self.level < 1:
            usual, perfect = (0.9, 1) if self.side == "lower" else (0.05, 0)
            raise InputError(
                f"{self.option} must be above 0 and below 1, such as {usual}; got {self.level!r}."
                + (" No sample proves a perfect rate." if self.level == perfect else "")
            )

    @abstractmethod
    def proofs(self, ranking: Ranking) -> list[ProvedRange]:
        """The thresholds that are proved to meet the target."""

    @abstractmethod
    def best_proof(self, ranking: Ranking) -> ProvedRange:
        """The best bound at any threshold, for when the target is out of reach."""

    @abstractmethod
    def would_pass(self, ranking: Ranking, thresholds: Floats, scale: float) -> Array:
        """Whether each threshold would pass on `scale` times the examples, if its rate stayed as it is."""


class MinPrecision(RateTarget):
    def proofs(self, ranking: Ranking) -> list[ProvedRange]:
        spans = proved_spans(ranking, self.level, self.delta)
        return [
            ProvedRange(*span, self.level, Method("binomial tests in fixed sequence", _PRECISION))
            for span in spans
        ]

    def best_proof(self, ranking: Ranking) -> ProvedRange:
        ranks, shares = starts(len(ranking.descending), 0.5, self.delta)
        thresholds = np.array([ranking.just_above(score) for score in ranking.descending[ranks].tolist()])
        hits, misses = ranking.counts(thresholds)
        bounds = clopper_pearson_lower(hits, hits + misses, shares.sum() / len(shares))
        best = float(thresholds[bounds.argmax()])
        return ProvedRange(
            best, best, float(bounds.max()), Method("Clopper-Pearson over fixed ranks", _PRECISION)
        )

    def would_pass(self, ranking: Ranking, thresholds: Floats, scale: float) -> Array:
        return self._passes(*ranking.counts(thresholds), scale)

    def _passes(self, hits: Array, misses: Array, scale: float) -> Array:
        flagged = scale * (hits + misses)
        smoothed = (hits + 0.5) / (hits + misses + 1)  # a short run of hits promises little
        return binomial_at_least(smoothed * flagged, flagged, self.level) <= _USUAL_SHARE * self.delta


class MinNegativePredictiveValue(MinPrecision):
    wants_high = True

    def proofs(self, ranking: Ranking) -> list[ProvedRange]:
        return [self._mirrored(proof, ranking) for proof in super().proofs(ranking.mirrored())]

    def best_proof(self, ranking: Ranking) -> ProvedRange:
        return self._mirrored(super().best_proof(ranking.mirrored()), ranking)

    def would_pass(self, ranking: Ranking, thresholds: Floats, scale: float) -> Array:
        hits, misses = ranking.counts(thresholds)
        return self._passes(len(ranking.negatives) - misses, len(ranking.positives) - hits, scale)

    @staticmethod
    def _mirrored(proof: ProvedRange, ranking: Ranking) -> ProvedRange:
        """−score ≥ t calls an example negative, so score > −t calls it positive."""
        return replace(proof, low=float(ranking.above(-proof.high)), high=float(ranking.above(-proof.low)))


class MinRecall(RateTarget):
    wants_high = True

    def proofs(self, ranking: Ranking) -> list[ProvedRange]:
        needed = _fewest_right(len(ranking.positives), self.level, self.delta)
        return [self._keeping(needed, ranking)] if needed <= len(ranking.positives) else []

    def best_proof(self, ranking: Ranking) -> ProvedRange:
        return self._keeping(len(ranking.positives), ranking)

    def would_pass(self, ranking: Ranking, thresholds: Floats, scale: float) -> Array:
        hits = ranking.counts(thresholds)[0]
        return binomial_at_least(scale * hits, scale * len(ranking.positives), self.level) <= self.delta

    def _keeping(self, count: int, ranking: Ranking) -> ProvedRange:
        bound = clopper_pearson_lower(count, len(ranking.positives), self.delta)
        high = ranking.positives[-count] if count else ranking.descending[-1]
        return ProvedRange(-math.inf, float(high), float(bound))


class MaxFalsePositiveRate(RateTarget):
    """Or its complement, the least specificity."""

    @property
    def _specificity(self) -> float:
        return self.level if self.side == "lower" else 1 - self.level

    def proofs(self, ranking: Ranking) -> list[ProvedRange]:
        needed = _fewest_right(len(ranking.negatives), self._specificity, self.delta)
        return [self._clearing(needed, ranking)] if needed <= len(ranking.negatives) else []

    def best_proof(self, ranking: Ranking) -> ProvedRange:
        return self._clearing(len(ranking.negatives), ranking)

    def would_pass(self, ranking: Ranking, thresholds: Floats, scale: float) -> Array:
        negatives = len(ranking.negatives)
        cleared = negatives - ranking.counts(thresholds)[1]
        return binomial_at_least(scale * cleared, scale * negatives, self._specificity) <= self.delta

    def _clearing(self, count: int, ranking: Ranking) -> ProvedRange:
        negatives = len(ranking.negatives)
        bound = clopper_pearson_upper(negatives - count, negatives, self.delta)
        low = ranking.above(ranking.negatives[count - 1]) if count else ranking.descending[-1]
        return ProvedRange(float(low), math.inf, float(1 - bound if self.side == "lower" else bound))


_KINDS: dict[str, type[RateTarget]] = {
    "precision": MinPrecision,
    "recall": MinRecall,
    "false_positive_rate": MaxFalsePositiveRate,
    "sensitivity": MinRecall,
    "specificity": MaxFalsePositiveRate,
    "negative_predictive_value": MinNegativePredictiveValue,
}


def targets_at(delta: float, **levels: float | None) -> list[RateTarget]:
    """One for each rate that is given a level. They share δ."""
    given = {rate: level for rate, level in levels.items() if level is not None}
    targets = [_KINDS[rate](rate, level, delta / len(given)) for rate, level in given.items()]
    for first, second in combinations(targets, 2):
        if TWINS.get(first.rate) == second.rate:
            raise InputError(f"{first.option} and {second.option} limit the same rate. Give one of them.")
    return targets


def _fewest_right(n: int, level: float, delta: float) -> int:
    """How many of n examples must be on the right side to prove a rate of `level`; n + 1 if none will do."""
    return bisect_left(range(n + 1), True, key=lambda k: bool(binomial_at_least(k, n, level) <= delta))
