"""The plain bootstrap, and the winner's equity curve among those that luck alone would have picked."""

from typing import NamedTuple

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.draws.sources import RandomSigns
from rademacher.evidence.base import Evidence
from rademacher.results.backtest import EquityCurves
from rademacher.selection.backtest.returns import Returns
from rademacher.sums.real import totals_by_unit

_DRAWS, _CURVES = 999, 19
_MOST_STEPS = 200
_MOST_UNITS = 256  # more are merged, which leaves them independent
_COLUMNS_AT_ONCE = 1024


class Bootstrap(NamedTuple):
    p_value: float
    allowance: float | None  # the bound's margin over the bootstrap's
    curves: EquityCurves


def bootstrap(
    returns: Returns, evidence: Evidence, baseline: int | None, margin: float | None, delta: float, seed: int
) -> Bootstrap:
    """Each draw signs the units of the de-meaned returns, and picks the best strategy again.

    The curves of luck are scaled so that the highest ends at `margin`, which is the bound's, for one row. The
    winner then ends above them all just when the bound shows an edge.
    """
    n, winner, count = returns.table.n, evidence.winner, min(evidence.n_units, _MOST_UNITS)
    steps = np.linspace(0, n, min(n, _MOST_STEPS) + 1).astype(int)
    units = _units_in_time(returns, evidence) * count // evidence.n_units
    edges = np.union1d(steps, 1 + np.flatnonzero(units[1:] != units[:-1]))  # a run has one sign
    units, totals = units[edges[:-1]], returns.run_totals(edges)[0] * returns.scales
    own, base = (
        totals[:, winner].copy(),
        np.zeros(len(units)) if baseline is None else totals[:, baseline].copy(),
    )
    totals -= base[:, None]
    totals -= np.outer(np.diff(edges), totals.sum(axis=0) / n)
    signs, by_unit = RandomSigns(count, 0, _DRAWS, seed).dense(float), totals_by_unit(totals, units)[1]
    parts = np.array_split(by_unit, 1 + evidence.width // _COLUMNS_AT_ONCE, axis=1)
    ends = np.max([(signs.T @ part).max(axis=1) for part in parts], axis=0)
    shown = np.argsort(ends)[
        (np.linspace(1 / (_CURVES + 1), 1 - delta, _CURVES) * (_DRAWS - 1)).round().astype(int)
    ]
    lucky = totals[:, (signs[:, shown].T @ by_unit).argmax(axis=1)] * signs[:, shown][units]
    allowance = float(margin * n / ends[shown[-1]]) if margin and ends[shown[-1]] > 0 else None

    def summed(runs: Floats) -> tuple[float, ...]:
        """At the winner's volatility."""
        return tuple(
            (np.r_[0, runs.cumsum()][np.searchsorted(edges, steps)] / returns.scales[winner]).tolist()
        )

    curves = EquityCurves(
        rows=tuple(steps.tolist()),
        dates=_dates(returns, steps),
        winner=summed(own),
        baseline=None if baseline is None else summed(base),
        coin_flips=tuple(summed(base + (allowance or 1) * runs) for runs in lucky.T),
    )
    return Bootstrap(float(1 + (ends >= (own - base).sum()).sum()) / (1 + _DRAWS), allowance, curves)


def _dates(returns: Returns, steps: Integers) -> tuple[str, ...] | None:
    if returns.source.dates is None:
        return None
    dates = returns.source.dates[returns.order[np.maximum(steps - 1, 0)]]
    days = dates.astype("datetime64[D]")
    needs_hours = (days != dates).any() and len(np.unique(days)) < 12
    return tuple(
        str(date).replace("T", " ") for date in (dates.astype("datetime64[m]") if needs_hours else days)
    )


def _units_in_time(returns: Returns, evidence: Evidence) -> Integers:
    """Each row's unit, earliest row first. Blocks follow one another, so their sizes tell."""
    if evidence.unit == "group" and returns.source.grouping:
        return returns.source.grouping.numbered()[returns.order]
    assert evidence.noise is not None
    count, weights = evidence.n_units, evidence.noise.residuals.units.weights
    sizes = np.rint(evidence.n / count * (np.ones(count) if weights is None else weights))
    return np.repeat(np.arange(count), sizes.astype(int))
