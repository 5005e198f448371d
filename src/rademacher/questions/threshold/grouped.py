"""What every row of related groups shows. It is approximate: see docs/proofs/threshold.md."""

import numpy as np

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.bounds.clustered import BY_GROUP, Moments
from rademacher.bounds.method import Method
from rademacher.questions.threshold.bands import Bands, band, share
from rademacher.questions.threshold.ranking import Ranking
from rademacher.questions.threshold.targets import MinPrecision, ProvedRange, RateTarget
from rademacher.results.threshold import RATES, Curves

# Shares of δ, set by simulation: for a band's two sides at one threshold, and for the start of a walk.
_PESSIMISTIC, _OPTIMISTIC, _START = 1 / 100, 1 / 400, 1 / 15
_POINTS = 2000  # of each class, among which a threshold is chosen
_TP, _FP, _FN, _TN = range(4)
_CELLS = {  # a rate's hits and misses
    "precision": (_TP, _FP),
    "recall": (_TP, _FN),
    "false_positive_rate": (_FP, _TN),
    "specificity": (_TN, _FP),
    "negative_predictive_value": (_TN, _FN),
}


class GroupedBands(Bands):
    method = Method("band on effective rows")

    def __init__(self, scores: Array, positive: Booleans, groups: Integers, delta: float) -> None:
        super().__init__(Ranking(scores, positive), delta)
        order = np.argsort(scores, kind="stable")[::-1]
        positive, groups = positive[order], groups[order]
        totals = [np.bincount(groups, kind) for kind in (positive, ~positive)]
        # Each row's group's confusion matrix, just after and just before the threshold falls past that row.
        flagged = [_running_counts(kind, groups) for kind in (positive, ~positive)]
        after = [*flagged, *(total[groups] - count for total, count in zip(totals, flagged, strict=True))]
        before = [
            after[_TP] - positive,
            after[_FP] - ~positive,
            after[_FN] + positive,
            after[_TN] + ~positive,
        ]
        first = [0 * totals[0], 0 * totals[0], *totals]
        # The size of a random positive's group, and a random negative's.
        sizes = [total @ sum(totals) / total.sum() if total.any() else 1.0 for total in totals]
        self._ratios = {"precision": sizes[1] / sizes[0], "negative_predictive_value": sizes[0] / sizes[1]}
        pairs = {(k, k) for k in range(4)} | {(min(pair), max(pair)) for pair in _CELLS.values()}
        self._products = {
            (a, b): np.r_[first[a] @ first[b], after[a] * after[b] - before[a] * before[b]].cumsum()
            for a, b in pairs
        }

    def _moments(self, rate: str, thresholds: Floats) -> Moments:
        (a, b), (true, false) = (
            _CELLS["recall" if rate == "sensitivity" else rate],
            self.ranking.counts(thresholds),
        )
        cells = (true, false, len(self.ranking.positives) - true, len(self.ranking.negatives) - false)
        products = (self._products[pair][true + false] for pair in ((a, a), (b, b), (min(a, b), max(a, b))))
        return Moments(cells[a], cells[b], *products)

    def at(self, thresholds: Floats) -> Curves:
        bands = {}
        for rate in _CELLS:
            moments, ratio = self._moments(rate, thresholds), self._ratios.get(rate, 1)
            shares = (_PESSIMISTIC, _OPTIMISTIC) if RATES[rate] == "lower" else (_OPTIMISTIC, _PESSIMISTIC)
            lows, highs = (
                moments.lower(shares[0] * self.delta, ratio),
                moments.upper(shares[1] * self.delta, ratio),
            )
            bands[rate] = band(share(moments.hits, moments.misses), lows, highs)
        return Curves(thresholds=tuple(thresholds.tolist()), **bands)

    def _floors(self, target: RateTarget, thresholds: Floats, *, starts: bool, scale: float = 1) -> Floats:
        """Under the rate, or its negative if low is good. A rate that may rise and fall pays more to start."""
        moments = Moments(*(scale * each for each in self._moments(target.rate, thresholds)))
        level = target.delta * (_START if starts and isinstance(target, MinPrecision) else 1)
        ratio = self._ratios.get(target.rate, 1)
        return moments.lower(level, ratio) if target.side == "lower" else -moments.upper(level, ratio)

    def _passes(self, target: RateTarget, thresholds: Floats, *, starts: bool, scale: float = 1) -> Array:
        wanted = target.level if target.side == "lower" else -target.level
        return self._floors(target, thresholds, starts=starts, scale=scale) >= wanted

    def _candidates(self) -> Floats:
        return np.r_[self.ranking.above(self.ranking.descending[:1]), self.ranking.landmarks(_POINTS)]

    def _range(self, lowest: float, highest: float, bound: float) -> ProvedRange:
        below = self.ranking.previous_score(lowest)
        low = lowest if below == -np.inf else self.ranking.above(below)
        return ProvedRange(float(low), float(highest), float(bound), BY_GROUP)

    def ranges(self, target: RateTarget) -> list[ProvedRange]:
        """The unbroken runs of passing thresholds in which one passes as a start."""
        thresholds = self._candidates()
        passes, starts = (self._passes(target, thresholds, starts=each) for each in (False, True))
        runs = np.flatnonzero(np.diff(np.r_[False, passes, False])).reshape(-1, 2)
        return [
            self._range(thresholds[stop - 1], thresholds[first], target.level)
            for first, stop in runs
            if starts[first:stop].any()
        ]

    def best_range(self, target: RateTarget) -> ProvedRange:
        thresholds = self._candidates()[:: 1 if target.wants_high else -1]  # a tie goes to the useful end
        floors = self._floors(target, thresholds, starts=True)
        best = thresholds[floors.argmax()]
        return self._range(best, best, abs(floors.max()))

    def would_pass(self, target: RateTarget, thresholds: Floats, scale: float) -> Array:
        return self._passes(target, thresholds, starts=True, scale=scale)


def _running_counts(flags: Booleans, groups: Integers) -> Floats:
    """For each row, the flags of its group up to and including it."""
    order, totals, counts = (
        np.argsort(groups, kind="stable"),
        np.bincount(groups, flags),
        np.empty(len(flags)),
    )
    counts[order] = flags[order].cumsum()
    return counts - (totals.cumsum() - totals)[groups]
