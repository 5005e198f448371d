"""Prices and equity curves, which look like very good returns."""

from dataclasses import replace

import numpy as np

from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.clustering import roughness, wanders
from rademacher.data.frame import refuse_if_too_large
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError

_FEWEST_ROWS = 12
_SMOOTH = 0.5  # von Neumann's ratio: returns are near 2, and levels near 0


def as_returns(source: ScoreTable, prices: bool | None, *, sharpe: bool) -> ScoreTable:
    """The table of a backtest, with each level turned into its change if `prices`."""
    if prices is False or ((source.target or source.sizes is not None) and not prices):
        return source
    if not prices:
        _ask_if_levels(source, sharpe)
        return source
    refuse_if_too_large(*source.shape, "Turning prices into returns", "Give the returns.")
    order = np.arange(source.shape[0]) if source.times is None else np.argsort(source.times, kind="stable")
    levels = source.rows.mapped(np.asarray)[order].astype(np.float64)
    if source.target or len(order) < 2 or (levels <= 0).any():
        raise InputError(
            "Prices need two rows or more, all above 0. For cumulative profits, give each row's change."
        )
    caveat = "The table holds prices, so each row's score is its return on the row before."
    return replace(
        source,
        rows=ArrayBlocks(levels[1:] / levels[:-1] - 1),
        examples=source.examples and source.examples.take(order[1:]),
        grouping=source.grouping and source.grouping.take(order[1:]),
        category=source.category and source.category.take(order[1:]),
        tasks=source.tasks and source.tasks.take(order[1:]),
        times=np.arange(len(order) - 1) if source.times is None else source.times[order[1:]],
        locate=None,
        notes=(*source.notes, caveat),
        caveats=(*source.caveats, caveat),
    )


def _ask_if_levels(source: ScoreTable, sharpe: bool) -> None:
    first = source.rows.opening()
    if len(first) < _FEWEST_ROWS or not (sharpe or source.dates is not None or (first[-1] > 1).all()):
        return
    first = np.where(
        np.isnan(first), np.nansum(first, axis=0) / np.maximum((first == first).sum(axis=0), 1), first
    )
    is_positive = (first.min(axis=0) > 0) & (first.max(axis=0) > first.min(axis=0))
    if sharpe:
        suspects = is_positive | (roughness(first) < _SMOOTH)
    else:
        suspects = is_positive & (first.max() > 1 and not source.lower_is_better and wanders(first))
    # An undated table may be sorted by one of its columns.
    if suspects.any() if sharpe or source.dates is not None else len(suspects) > 1 and suspects.all():
        raise Question(
            f"Column {source.names[suspects.argmax()]!r} looks like a price: it drifts, or is always above 0.",
            Reading("If the columns are prices or equity curves", {"prices": True}),
            Reading("If they are cumulative profits, give each row's change"),
            Reading("If they are returns or scores already", {"prices": False}),
        )
