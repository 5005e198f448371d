"""The winner's equity curve, and those that luck alone would have picked."""

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.draws.sources import RandomSigns
from rademacher.evidence.base import Evidence
from rademacher.results.backtest import EquityCurves
from rademacher.selection.backtest.returns import Returns

_FLIPS = 19  # so that a winner with no edge ends above all of them about once in 20
_MOST_STEPS = 200


def equity_curves(returns: Returns, evidence: Evidence, seed: int) -> EquityCurves:
    """Each flip signs the units of the de-meaned returns, and picks the best strategy again."""
    table, scales, winner = returns.table, returns.scales, evidence.winner
    steps = np.linspace(0, table.n, min(table.n, _MOST_STEPS) + 1).astype(int)
    units = _units_in_time(returns, evidence)
    edges = np.union1d(steps, 1 + np.flatnonzero(units[1:] != units[:-1]))  # a run has one sign
    totals = returns.run_totals(edges)[0]
    own = totals[:, winner].copy()
    totals -= np.outer(np.diff(edges), table.means)
    signs = RandomSigns(evidence.n_units, 0, _FLIPS, seed).dense(float)[units[edges[:-1]]]
    picks = (signs.T @ totals * scales).argmax(axis=1)
    to_winners_risk = scales[picks] / scales[winner] if table.spreads[winner] else 1

    def summed(runs: Floats) -> Floats:
        return np.insert(runs.cumsum(axis=0), 0, 0, axis=0)[np.searchsorted(edges, steps)]

    return EquityCurves(
        rows=tuple(steps.tolist()),
        winner=tuple(summed(own).tolist()),
        coin_flips=tuple(map(tuple, summed(totals[:, picks] * signs * to_winners_risk).T.tolist())),
    )


def _units_in_time(returns: Returns, evidence: Evidence) -> Integers:
    """Each row's unit, earliest row first. Blocks follow one another, so their sizes tell."""
    if evidence.unit == "group" and returns.source.grouping:
        return returns.source.grouping.numbered()[returns.order]
    assert evidence.noise is not None
    count, weights = evidence.n_units, evidence.noise.residuals.units.weights
    sizes = np.rint(evidence.n / count * (np.ones(count) if weights is None else weights))
    return np.repeat(np.arange(count), sizes.astype(int))
