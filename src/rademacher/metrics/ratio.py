"""A column's total over the target's, such as word errors over words."""

from functools import partial

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.gaffke import gaffke_tail
from rademacher.bounds.method import Method
from rademacher.bounds.ratio_gains import shared_gain_lower
from rademacher.bounds.search import bisected
from rademacher.errors import InputError
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.paired_ratios import PairedRatioProofs
from rademacher.evidence.scale import Scale
from rademacher.evidence.unpaired import UnpairedProofs
from rademacher.metrics.base import Metric, Predictions

_METHOD = Method("Gaffke's bound on a ratio", "metrics.md#ratios")
_HALVINGS, _NATS_SEARCHED = 20, 24
_DECLARE = (
    "one row's count has no known ceiling. If neither column can pass some number, declare it with "
    "--range 0 HIGH (score_range=)."
)


def _least_ratio(tops: Floats, bottoms: Floats, most: float, level: float) -> float:
    """The largest m for which the mean of tops/m − bottoms is shown to be above 0."""
    if not tops.any():
        return 0.0
    top = np.log(tops.sum() / max(bottoms.sum(), 1e-3 * most))
    bottom = top - _NATS_SEARCHED
    low, _ = bisected(
        lambda at: gaffke_tail(tops / np.exp(at) - bottoms, -most) <= level, bottom, top, _HALVINGS
    )
    return float(np.exp(low)) if low > bottom else 0.0


def _measure(sample: Predictions) -> Measured:
    tops, bottoms = sample.guesses.astype(np.float64), sample.truth
    most = sample.score_range[1] if sample.score_range else np.inf
    if bottoms.min() < 0 or not bottoms.any():
        raise InputError(
            "The target of a ratio is its denominator, so it must be at least 0, and not always 0."
        )
    if sample.score_range and not (
        min(sample.score_range[0], tops.min()) >= 0 and max(tops.max(), bottoms.max()) <= most
    ):
        raise InputError(
            "For a ratio, the range is that of every cell, the target's too. It cannot start below "
            "0, and must hold them all."
        )
    tops, bottoms = sample.weighted(tops), sample.weighted(bottoms)
    values = tops.sum(axis=0) / bottoms.sum()
    effects = table_of_effects(values, (tops - np.outer(bottoms, values)) / bottoms.mean())

    def lows(chosen: Integers, level: float) -> Floats:
        return np.array([_least_ratio(tops[:, k], bottoms, most, level) for k in chosen])

    def highs(chosen: Integers, level: float) -> Floats:
        with np.errstate(divide="ignore"):
            return 1 / np.array([_least_ratio(bottoms, tops[:, k], most, level) for k in chosen])

    def proofs(scale: Scale) -> PairedRatioProofs:
        def gain(new: int, old: int, level: float) -> float:
            return shared_gain_lower((tops[:, new] - tops[:, old]) / scale.step, bottoms, most, level)

        return PairedRatioProofs(UnpairedProofs(lows, highs, len(values), scale, _METHOD), gain)

    return Measured(effects, proofs=proofs if sample.score_range else None, why_no_proof=_DECLARE)


_ratio = partial(Metric, takes="numbers", takes_range=True, measure=_measure)
METRICS = [
    _ratio(name="ratio", title="ratio", lower_is_better=None),
    _ratio(name="wer", title="word error rate", lower_is_better=True),
]
