"""Which decision threshold is proved to meet a target on new data?"""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from rademacher.errors import InputError
from rademacher.inputs.attributes import check_length, columns_of, take_column
from rademacher.inputs.options import Rng, failure_probability, seed_from
from rademacher.inputs.outcomes import is_positive, numbers_in
from rademacher.inputs.units import find_units
from rademacher.questions.threshold.ranking import Bands, Ranking
from rademacher.questions.threshold.targets import (
    MaxFalsePositiveRate,
    MinPrecision,
    MinRecall,
    Proof,
    Target,
    examples_needed,
)
from rademacher.results.base import Bound
from rademacher.results.threshold import RATES, Curves, OperatingPoint, Threshold

_ASSUMES = (
    "The share of positives stays as it is.",
    "Neither the model nor the target was chosen by looking at these rows.",
)
_BACKWARDS = (
    "The positives tend to have the lower scores here. Check which label is positive, or negate the scores."
)


def threshold(
    scores: Any,
    y: Any,
    *,
    min_precision: float | None = None,
    min_recall: float | None = None,
    max_false_positive_rate: float | None = None,
    positive: Any = None,
    data: Any = None,
    groups: Any = None,
    confidence: float = 0.95,
    rng: Rng = None,
) -> Threshold:
    """Choose `value` so that the rule `score >= value` is proved to meet the targets on new examples.

    Of the thresholds that do, it takes the one with the most recall, or with `min_recall` alone the one with
    the fewest false positives. With no target it maximises proved recall less proved false positive rate.
    If the targets cannot be proved, `value` is None, and `closest` and `more_examples` say what can.

    Args:
        scores: One number an example, higher for the positive class, from a model not fitted to these rows.
        y: The true labels.
        positive: The positive label, unless the labels are 0 and 1, -1 and 1, true and false, or yes and no.
        data: A data frame. `scores`, `y` and `groups` may then name its columns, and its ids are checked.
        groups: One label a row, if rows are related; one row is drawn from each group, with `rng`. By default
            an id that repeats equally often marks the groups, and other repeats are refused. False uses
            every row.
    """
    delta, seed = failure_probability(confidence), seed_from(rng)
    asked: dict[type[Target], float | None] = {
        MinPrecision: min_precision,
        MinRecall: min_recall,
        MaxFalsePositiveRate: max_false_positive_rate,
    }
    levels = [(kind, level) for kind, level in asked.items() if level is not None]
    targets = [kind(level, delta / len(levels)) for kind, level in levels]
    if getattr(scores, "ndim", 1) == 2 and (width := scores.shape[1]) > 1:
        raise InputError(
            f"scores has {width:,} columns. Give that of the positive class, as in predict_proba(X)[:, 1]."
        )
    columns = {} if data is None else columns_of(data)
    values, labels = numbers_in(take_column(columns, scores, "scores")), take_column(columns, y, "y")
    check_length(labels, len(values))
    flags, notes = is_positive(labels, positive)
    units = find_units(scores if data is None else data, columns, groups, len(values), seed)
    ranking = Ranking(values, flags) if units.rows is None else Ranking(values[units.rows], flags[units.rows])

    bands = Bands(ranking, delta)
    curves = bands.at(ranking.landmarks())
    choice = _choose(ranking, targets) if targets else (_most_informed(curves), [])
    value, proofs = choice or _closest(ranking, targets, curves)
    proved = list(zip(targets, proofs, strict=False))
    point = _operating_point(bands, value, proved, float(confidence), (*units.assumes, *_ASSUMES))
    needed = None if choice else examples_needed(ranking, targets)
    return Threshold(
        value=value if choice else None,
        precision=point.precision if choice else None,
        recall=point.recall if choice else None,
        false_positive_rate=point.false_positive_rate if choice else None,
        met=bool(choice),
        targets={target.rate: float(target.level) for target in targets},
        closest=point,
        more_examples=None if needed is None else needed - len(ranking.descending),
        n=len(ranking.descending),
        n_positive=len(ranking.positives),
        confidence=float(confidence),
        seed=seed,
        notes=(*units.notes, *notes, *([_BACKWARDS] if _runs_backwards(curves) else [])),
        curves=curves,
    )


def _choose(ranking: Ranking, targets: list[Target]) -> tuple[float, list[Proof]] | None:
    """The lowest threshold that every target proves, or the highest if none limits it from below."""
    choices = []
    for proofs in product(*(target.proofs(ranking) for target in targets)):
        low, high = max(proof.low for proof in proofs), min(proof.high for proof in proofs)
        if low <= high:
            choices.append((_within(ranking, low, high), list(proofs)))
    return min(choices, key=lambda choice: choice[0], default=None)


def _within(ranking: Ranking, low: float, high: float) -> float:
    """Prefer a score of the sample, which survives printing and rounding as the scores do."""
    if low == -np.inf:
        return high
    score = ranking.next_score(low)
    return score if score <= high and score < np.inf else low


def _most_informed(curves: Curves) -> float:
    return curves.thresholds[np.subtract(curves.recall.lows, curves.false_positive_rate.highs).argmax()]


def _runs_backwards(curves: Curves) -> bool:
    """Whether some threshold surely flags more of the negatives than of the positives, and none the reverse."""
    recall, alarms = curves.recall, curves.false_positive_rate
    return bool(np.less(recall.highs, alarms.lows).any() and np.less_equal(recall.lows, alarms.highs).all())


def _closest(ranking: Ranking, targets: list[Target], curves: Curves) -> tuple[float, list[Proof]]:
    """The best that one target can have; of several, the threshold whose bands miss by the least."""
    if len(targets) == 1:
        proof = targets[0].best_proof(ranking)
        return _within(ranking, proof.low, proof.high), [proof]
    shortfalls = [
        np.subtract(getattr(curves, target.rate).pessimistic(target.side), target.level)
        * (-1 if target.side == "lower" else 1)
        for target in targets
    ]
    return curves.thresholds[np.max(shortfalls, axis=0).argmin()], []


def _operating_point(
    bands: Bands,
    value: float,
    proved: list[tuple[Target, Proof]],
    confidence: float,
    assumes: tuple[str, ...],
) -> OperatingPoint:
    curves = bands.at(np.array([value]))
    bounds = {
        rate: Bound(
            value=getattr(curves, rate).pessimistic(side)[0],
            side=side,
            status="proved",
            confidence=confidence,
            method="band over all thresholds",
            assumes=assumes,
        )
        for rate, side in RATES.items()
    }
    for target, proof in proved:
        bounds[target.rate] = replace(bounds[target.rate], value=float(proof.bound), method=proof.method)
    observed = {rate: getattr(curves, rate).observed[0] for rate in RATES}
    return OperatingPoint(
        value=value,
        rule=bands.ranking.rule(value),
        observed=observed,
        from_bands=tuple(rate for rate in RATES if all(target.rate != rate for target, _ in proved)),
        **bounds,
    )
