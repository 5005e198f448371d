"""Whether a comparison is a backtest, and if so its figures."""

from math import sqrt

import numpy as np

from rademacher.draws.batches import Draws
from rademacher.evidence.base import Evidence
from rademacher.results.backtest import Backtest
from rademacher.selection.backtest.curves import bootstrap
from rademacher.selection.backtest.edge import edge_p_value
from rademacher.selection.backtest.haircuts import anti_serum_haircut, deflated_sharpe_ratio
from rademacher.selection.backtest.overfitting import overfitting_probability
from rademacher.selection.backtest.returns import Returns
from rademacher.selection.estimates import Estimates


def backtest(
    returns: Returns, evidence: Evidence, estimates: Estimates, baseline: int | None, draws: Draws
) -> Backtest | None:
    if not _is_backtest(returns, evidence):
        return None
    deflated = haircut = None
    if returns.periods_per_year:
        winner = returns.table.columns(np.array([evidence.winner]))[:, 0]
        deflated = deflated_sharpe_ratio(winner, returns.scores, estimates.budget.n_tried)
        haircut = anti_serum_haircut(returns, estimates.budget, draws) * sqrt(returns.periods_per_year)
    winners, delta = evidence.co_winners, estimates.budget.delta
    if baseline is None:
        lead, floor = float(evidence.values[evidence.winner]), estimates.winner_floor(winners)
    else:
        lead = float(evidence.gaps[baseline])
        floor = estimates.winner_gain(winners, baseline) if lead else None
    margin = None if floor is None else (lead - floor.merit) / sqrt(returns.periods_per_year or 1)
    plain = bootstrap(returns, evidence, baseline, margin, delta, draws.seed or 0)
    return Backtest(
        p_value=edge_p_value(evidence, estimates, baseline),
        p_value_status=estimates.noise.method.status(evidence.are_independent),
        bootstrap_p_value=plain.p_value,
        allowance=plain.allowance,
        deflated_sharpe_ratio=deflated,
        overfitting_probability=overfitting_probability(returns, draws.seed),
        anti_serum_haircut=haircut,
        curves=plain.curves,
    )


def _is_backtest(returns: Returns, evidence: Evidence) -> bool:
    """Ranked by their mean, returns are a time series of unbounded gains and losses."""
    if returns.periods_per_year:  # the bounds for folds are widened later, and the p-value would not be
        return evidence.unit == "block" or not returns.source.folds
    scale, table = evidence.scale, returns.table
    is_gain = not (scale.bounded or scale.lower_is_better)
    return evidence.unit == "block" and is_gain and table.lowest < 0 < table.highest
