"""Which decision threshold is proved to meet a target on new data?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from rademacher.data.adapters import is_instance
from rademacher.data.labels import is_positive
from rademacher.data.options import Rng, failure_probability, seed_from
from rademacher.errors import InputError
from rademacher.questions.threshold.bands import Bands
from rademacher.questions.threshold.grouped import GroupedBands
from rademacher.questions.threshold.ranking import Ranking
from rademacher.questions.threshold.targets import ProvedRange, RateTarget, targets_at
from rademacher.results.base import Bound
from rademacher.results.threshold import RATES, TWINS, Curves, OperatingPoint, Threshold
from rademacher.tables.examples import Draw, Examples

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
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    min_negative_predictive_value: float | None = None,
    positive: Any = None,
    data: Any = None,
    where: str | Sequence[str] | None = None,
    groups: Any = None,
    time_series: bool | None = None,
    confidence: float = 0.95,
    rng: Rng = None,
) -> Threshold:
    """Choose a cut-off for a classifier's score that is proved to meet your targets on new examples.

    The rule flags an example if `score >= value`. Of the thresholds that pass, the one with the most recall is
    taken. If the only targets are recall and negative predictive value, it is the one with the fewest false
    positives. With no target, it is the one with the widest proved gap between recall and false positive rate.

    Args:
        scores: A finite number for each example, higher for positives, or the name of its column in `data`. The
            model must not have been fitted to these rows.
        y: The true labels, or the name of their column in `data`.
        min_precision: The least share of the flagged examples that are positive.
        min_recall: The least share of the positives that are flagged.
        max_false_positive_rate: The greatest share of the negatives that are flagged.
        min_sensitivity: Another name for `min_recall`.
        min_specificity: The least share of the negatives that are not flagged.
        min_negative_predictive_value: The least share of the unflagged examples that are negative.
        positive: The positive label, unless the labels are 0 and 1, -1 and 1, true and false, or yes and no.
        data: A data frame whose columns the other arguments may name. It is also checked for related rows.
        where: The rows to use, such as "split=test". The default is all of them.
        groups: Which rows are related, as a column's name or a label for each row. By default a column such as
            patient_id gives the groups. False says that all rows are independent. With groups, every row is used
            and the bounds are approximate; `one_row_each` then holds the proof.
        time_series: Whether the rows are in time order. By default they are if they have dates. The bounds are then
            approximate.
        confidence: The chance that all the targets hold together. The default is 0.95.
        rng: A seed or a NumPy generator. The default is the seed 0. Together with the rows, it decides which row is
            drawn from each group.

    Returns:
        A `Threshold`, with the `value`, a bound on each rate there, and bands over all thresholds. If the targets
        cannot be proved, `value` is None. Then `closest` says what can be, and `more_examples` what it would take.

    Raises:
        InputError: If the scores, labels or targets are unusable.
        Question: If the rows may be related or include training rows, and no option settles that.

    Examples:
        >>> import numpy as np, rademacher
        >>> scores = np.linspace(0, 1, 2000)
        >>> y = np.random.default_rng(0).random(2000) < scores
        >>> rademacher.threshold(scores, y, min_precision=0.8).precision >= 0.8
        True
    """
    delta, seed = failure_probability(confidence), seed_from(rng)
    targets = targets_at(
        delta,
        precision=min_precision,
        recall=min_recall,
        false_positive_rate=max_false_positive_rate,
        sensitivity=min_sensitivity,
        specificity=min_specificity,
        negative_predictive_value=min_negative_predictive_value,
    )
    shape = np.shape(scores[:1] if isinstance(scores, list) else scores)
    if len(shape) == 2 and (width := shape[1]) > 1:
        raise InputError(
            f"scores has {width:,} columns. Give that of the positive class, as in predict_proba(X)[:, 1]."
        )
    if data is None and is_instance(scores, "pandas", "Series"):  # its index may hold ids or dates
        data, scores = scores.to_frame("scores"), "scores"
    examples = Examples(data, where)
    values = examples.column(scores, "scores").numbers()
    flags, notes = is_positive(examples.column(y, "y"), positive)
    examples.relate(flags, groups, time_series, held_out=True)
    draw = examples.draw(flags, seed, [values], is_beside=True)
    answer = partial(_answer, targets, examples, notes, float(confidence), seed)
    drawn = answer(Bands(Ranking(draw.of(values), draw.of(flags)), delta), draw)
    if draw.groups is None:
        return drawn
    pooled = answer(GroupedBands(values, flags, draw.groups, delta), examples.pooled(draw))
    return replace(pooled, one_row_each=None if examples.dependence else drawn)


def _answer(
    targets: list[RateTarget],
    examples: Examples,
    notes: Sequence[str],
    confidence: float,
    seed: int,
    bands: Bands,
    draw: Draw,
) -> Threshold:
    ranking = bands.ranking
    curves = bands.at(ranking.landmarks())
    choice = _choose(bands, targets) if targets else (ranking.shortest(_most_informed(curves)), [])
    value, proofs = choice or _closest(bands, targets, curves)
    assumes, is_provable = (*draw.assumes, *_ASSUMES), not examples.dependence
    bound = partial(Bound.by, confidence=confidence, assumes=assumes, premises_hold=is_provable)
    point = _operating_point(bands, value, dict(zip(targets, proofs, strict=False)), bound)
    needed = None if choice else bands.examples_needed(targets)
    return Threshold(
        value=value if choice else None,
        **{rate: getattr(point, rate) if choice else None for rate in RATES},
        met=bool(choice),
        targets={target.rate: float(target.level) for target in targets},
        closest=point,
        more_examples=None if needed is None else needed - len(ranking.descending),
        n=len(ranking.descending),
        n_positive=len(ranking.positives),
        confidence=confidence,
        seed=seed,
        notes=(*examples.caveats, *draw.notes, *notes, *([_BACKWARDS] if _runs_backwards(curves) else [])),
        curves=curves,
    )


def _choose(bands: Bands, targets: list[RateTarget]) -> tuple[float, list[ProvedRange]] | None:
    """The lowest threshold that every target proves, or the highest if they all want that."""
    choices, wants_high = [], all(target.wants_high for target in targets)
    for proofs in product(*map(bands.ranges, targets)):
        low, high = max(proof.low for proof in proofs), min(proof.high for proof in proofs)
        if low <= high:
            choices.append((bands.ranking.shortest(high if wants_high else low, low, high), list(proofs)))
    return (max if wants_high else min)(choices, key=lambda choice: choice[0], default=None)


def _most_informed(curves: Curves) -> float:
    return curves.thresholds[np.subtract(curves.recall.lows, curves.false_positive_rate.highs).argmax()]


def _runs_backwards(curves: Curves) -> bool:
    """Whether thresholds flag clearly more of the negatives than of the positives, and none surely the reverse."""
    recall, alarms = curves.recall, curves.false_positive_rate
    lead = np.subtract(recall.observed, alarms.observed).mean()  # about the AUC less a half
    return bool(lead < -0.1 and np.less_equal(recall.lows, alarms.highs).all())


def _closest(bands: Bands, targets: list[RateTarget], curves: Curves) -> tuple[float, list[ProvedRange]]:
    """The best that one target can have; of several, the threshold whose bands miss by the least."""
    if len(targets) == 1:
        proof = bands.best_range(targets[0])
        end = proof.high if targets[0].wants_high else proof.low
        return bands.ranking.shortest(end, proof.low, proof.high), [proof]
    shortfalls = [
        np.subtract(getattr(curves, target.rate).pessimistic(target.side), target.level)
        * (-1 if target.side == "lower" else 1)
        for target in targets
    ]
    return bands.ranking.shortest(curves.thresholds[np.max(shortfalls, axis=0).argmin()]), []


def _operating_point(
    bands: Bands, value: float, proved: dict[RateTarget, ProvedRange], bound: Callable[..., Bound]
) -> OperatingPoint:
    curves = bands.at(np.array([value]))
    bounds = {
        rate: bound(bands.method, getattr(curves, rate).pessimistic(side)[0], side)
        for rate, side in RATES.items()
    }
    banded = list(RATES)
    for target, proof in proved.items():
        for rate in {target.rate, TWINS.get(target.rate, target.rate)}:
            same_way = RATES[rate] == target.side
            bounds[rate] = bound(proof.method, proof.bound if same_way else 1 - proof.bound, RATES[rate])
            banded.remove(rate)
    observed = {rate: getattr(curves, rate).observed[0] for rate in RATES}
    return OperatingPoint(
        value=value, rule=bands.ranking.rule(value), observed=observed, from_bands=tuple(banded), **bounds
    )
