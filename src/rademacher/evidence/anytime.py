"""Bounded scores in a table that is still growing. These proofs hold at every size at once."""

import numpy as np

from rademacher.bounds.betting import Stakes
from rademacher.bounds.method import Method
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.weighted import BettingProofs

_STAKES = 0.8 * 0.5 ** np.arange(12)  # they must not depend on the number of rows


class AnytimeProofs(BettingProofs):
    method = Method("anytime betting bound", "tables.md#a-growing-table")

    def __init__(self, residuals: Residuals) -> None:
        n = residuals.units.n
        super().__init__(residuals, Stakes(n, np.ones(n), _STAKES))

    def complexity_floor(self, complexity: float, n_draws: int, delta: float) -> None:
        return None
