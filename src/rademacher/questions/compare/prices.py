"""Prices and equity curves, which look like very good returns."""

from dataclasses import replace

import numpy as np

from rademacher.arrays import Array
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.clustering import roughness, wanders
from rademacher.data.frame import refuse_if_too_large
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError

_FEWEST_ROWS = 12
_SMOOTH = 0.5  # von Neumann's ratio: returns are near 2, and levels near 0
_WALK_ROUGHNESS = 40  # over n: a random walk is smoother than this nearly always
_FIRST_STEPS = 3
_NEVER_BY_LUCK = 36  # rows without a loss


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
    if sharpe:
        _ask_if_cash(source, np.diff(levels, axis=0))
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


def _ask_if_cash(source: ScoreTable, steps: Array) -> None:
    """A curve that never falls varies only by its rounding or its interest rate, which is no risk."""
    cash = []
    for k in np.flatnonzero((steps > 0).any(axis=0) & ~(steps < 0).any(axis=0)):
        own = steps[~np.isnan(steps[:, k]), k]
        is_rounded = len(own) >= _FEWEST_ROWS and len(np.unique((own / own.max()).round(3))) <= 3
        if is_rounded or len(own) >= _NEVER_BY_LUCK:
            cash.append(source.names[k])
    if cash:
        raise Question(
            f"Column {cash[0]!r} never falls, as cash does, so it has no risk for a Sharpe ratio to divide by.",
            Reading("If it is no strategy", {"exclude": cash}),
            Reading("To rank the returns in excess of it, also divide every other curve by it"),
        )


def _ask_if_levels(source: ScoreTable, sharpe: bool) -> None:
    first = source.rows.opening()
    if len(first) < _FEWEST_ROWS or (first.min() >= 0 and first.max() <= 1 and not sharpe):
        return
    if not (
        sharpe or source.dates is not None or (first[-1] > 1).all() or _are_running_totals(first[:, :16])
    ):
        return
    first = np.where(
        np.isnan(first), np.nansum(first, axis=0) / np.maximum((first == first).sum(axis=0), 1), first
    )
    is_positive = (first.min(axis=0) > 0) & (first.max(axis=0) > first.min(axis=0))
    if sharpe:
        suspects = is_positive | (roughness(first) < _SMOOTH)
    else:
        are_prices = first.max() > 1 and not source.lower_is_better and wanders(first)
        suspects = (is_positive & are_prices) | _are_running_totals(first)
    # An undated table may be sorted by one of its columns.
    if suspects.any() if sharpe or source.dates is not None else len(suspects) > 1 and suspects.all():
        name, is_stray = source.names[suspects.argmax()], 2 * suspects.sum() < len(suspects)
        strays = [name for name, is_suspect in zip(source.names, suspects, strict=True) if is_suspect]
        raise Question(
            f"Column {name!r} looks like a price or a running total: it drifts, or is always above 0.",
            *[Reading("If it is no strategy", {"exclude": strays})] * int(is_stray),
            Reading("If the columns are prices or equity curves", {"prices": True}),
            Reading("If they are cumulative profits, give each row's change"),
            Reading("If they are returns or scores already", {"prices": False}),
        )


def _are_running_totals(first: Array) -> bool:
    """Most columns wander like a random walk, from within a few steps of 0."""
    if first.shape[1] < 2 or not wanders(first):
        return False
    starts_at_0 = np.abs(first[0]) <= _FIRST_STEPS * np.diff(first.astype(float), axis=0).std(axis=0)
    return bool((starts_at_0 & (roughness(first) < _WALK_ROUGHNESS / len(first))).mean() > 0.75)
