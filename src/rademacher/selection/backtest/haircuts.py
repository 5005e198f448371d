"""Two published corrections to the best Sharpe ratio. Both take the rows as independent."""

from dataclasses import replace
from math import e, log, sqrt

import numpy as np
from scipy import special

from rademacher.arrays import Array, Floats
from rademacher.draws.batches import Draws
from rademacher.draws.sources import DrawnSigns
from rademacher.evidence.base import Budget
from rademacher.selection.backtest.returns import Returns
from rademacher.signs import LANES
from rademacher.sums.base import recentred

_CELLS_A_WORD = 2**19  # a larger table gets one word of draws, which puts the haircut within about 1%
_MOST_WORDS = 8


def deflated_sharpe_ratio(winner: Floats, ratios: Floats, n_tried: int) -> float | None:
    """Bailey and López de Prado's, from the winner's returns and every listed ratio, not annualised."""
    if not np.ptp(winner) or len(ratios) == 1 < n_tried:
        return None
    by_luck = 0.0
    if n_tried > 1:
        quantiles = -special.ndtri([1 / n_tried, 1 / (n_tried * e)])
        by_luck = ratios.std(ddof=1) * (quantiles @ [1 - np.euler_gamma, np.euler_gamma])
    ratio, standard = ratios.max(), (winner - winner.mean()) / winner.std()
    squares = standard * standard
    skew, kurtosis = (squares * standard).mean(), (squares * squares).mean()
    variance = max(1 - skew * ratio + (kurtosis - 1) / 4 * ratio**2, 1e-300)
    return float(special.ndtr((ratio - by_luck) * sqrt((len(winner) - 1) / variance)))


def anti_serum_haircut(returns: Returns, budget: Budget, draws: Draws) -> float:
    """Paleologo's, not annualised. Its complexity signs single rows of returns over their standard deviation."""
    table = returns.table

    def best(signs: DrawnSigns) -> Array:
        sums = recentred(*table.sign_sums(signs), table.means) * returns.scales[:, None]
        return sums.max(axis=0) - sums.mean(axis=0)  # the average column's sum has a mean of 0

    words = min(max(1, _CELLS_A_WORD // (table.n * len(table.means))), _MOST_WORDS)
    complexity = replace(draws, count=LANES * words).run(best, table).mean() / table.n
    tails = 3 * sqrt(2 * log(2 / budget.delta)) + sqrt(2 * log(2 / budget.per_candidate))
    return float(2 * complexity + tails / sqrt(table.n))
