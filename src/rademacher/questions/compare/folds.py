"""Scores from cross-validation get wider bounds than independent rows would."""

from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.bounds.folds import fold_widening, widening_note
from rademacher.data.score_table import ScoreTable
from rademacher.results.base import Bound
from rademacher.results.comparison import Comparison

_FEWEST_EXAMPLES = 20  # a shorter table holds the folds' averages


def allowing_for_folds(comparison: Comparison, source: ScoreTable) -> Comparison:
    """In a time series no later row trains the model of an earlier one, so nothing is added."""
    if (
        not (source.folds and source.why_dependent)
        or comparison.unit == "block"
        or comparison.n < _FEWEST_EXAMPLES
    ):
        return comparison
    factor = fold_widening(source.folds)
    return replace(widened(comparison, factor), assumptions=(*comparison.assumptions, widening_note(factor)))


def widened(comparison: Comparison, factor: float) -> Comparison:
    """Move each approximate bound `factor` times as far from its estimate, within what is possible."""
    low, high = comparison.score_range or (-np.inf, np.inf)

    def end(value: float | None, estimate: float, least: float = low, most: float = high) -> Any:
        return None if value is None else min(max(estimate + factor * (value - estimate), least), most)

    def bound(old: Bound | None, *scale: float) -> Bound | None:
        return old and replace(old, value=end(old.value, *scale), method=f"{old.method}, widened for folds")

    gain, wider = comparison.baseline, comparison.new_groups
    return replace(
        comparison,
        calibrated=bound(comparison.calibrated, comparison.score),
        new_groups=wider and replace(wider, calibrated=bound(wider.calibrated, comparison.score)),
        baseline=gain and replace(gain, calibrated=bound(gain.calibrated, gain.gain, low - high, high - low)),
        candidates=tuple(
            replace(
                each,
                calibrated_low=end(each.calibrated_low, each.score),
                calibrated_high=end(each.calibrated_high, each.score),
            )
            for each in comparison.candidates
        ),
    )
