"""Scores from cross-validation get wider bounds than independent rows would."""

from dataclasses import replace

import numpy as np

from rademacher.bounds.folds import fold_widening, widening_note
from rademacher.data.score_table import ScoreTable
from rademacher.results.comparison import Comparison
from rademacher.results.comparison_figures import Move

_FEWEST_EXAMPLES = 20  # a shorter table holds the folds' averages


def with_allowance(source: ScoreTable, *, time_series: bool) -> ScoreTable:
    """In a time series no later row trains the model of an earlier one, so nothing is added."""
    if (
        source.widening > 1
        or time_series
        or not (source.folds and source.dependence)
        or source.shape[0] < _FEWEST_EXAMPLES
    ):
        return source
    factor = fold_widening(source.folds)
    return replace(source, widening=factor, notes=(*source.notes, widening_note(factor)))


def widened(comparison: Comparison, factor: float) -> Comparison:
    """Move each approximate bound `factor` times as far from its estimate, within what is possible."""
    if factor == 1:
        return comparison
    low, high = comparison.score_range or (-np.inf, np.inf)

    def mover(least: float, most: float) -> Move:
        return lambda value, estimate: min(max(estimate + factor * (value - estimate), least), most)

    return comparison.moved(mover(low, high), mover(low - high, high - low), method=", widened for folds")
