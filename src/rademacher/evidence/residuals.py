"""A table whose column means are the scores, with its rows pooled into independent units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.evidence.scale import UNIT, Scale
from rademacher.evidence.spreads import Spreads
from rademacher.evidence.standings import Standings
from rademacher.sums.base import SignedTable


@dataclass(frozen=True, eq=False)
class Residuals(Standings):
    """Gaps, merits and spreads are all on the scale of merits."""

    scale: Scale
    rows: SignedTable
    units: SignedTable  # `rows` itself if they are independent
    unit: Literal["row", "group", "block"] = "row"
    leak: float = 0.0  # the share of the variance that lies in correlations between units

    @property
    def are_binary(self) -> bool:
        return self.units.binary and self.scale.limits == (0, 1)

    @cached_property
    def gaps(self) -> Floats:  # type: ignore[override]
        oriented = -self.rows.means if self.scale.lower_is_better else self.rows.means
        best = int(oriented.argmax())
        gaps = oriented[best] - oriented
        rounding = 1e-14 * abs(oriented[best]) + 1e-12 * np.sqrt(self.rows.spreads[best] / self.rows.n)
        return np.where(gaps > rounding, gaps / self.scale.width, 0)

    @cached_property
    def merits(self) -> Floats:
        merits = self.scale.merit(self.rows.means)
        return np.clip(merits, 0, 1) if self.scale.bounded else merits

    @cached_property
    def spreads(self) -> Spreads:
        return Spreads(self.rows, self.units, self.scale.width, self.leak)

    @property
    def effective_units(self) -> float:
        """How many equal units would give a mean as steady as these do."""
        weights = self.units.weights
        return self.units.n if weights is None else float(self.units.n**2 / (weights @ weights))

    def leads(self, firsts: Integers, seconds: Integers) -> Floats:
        return self.gaps[seconds] - self.gaps[firsts, None]

    def unit_merits(self, chosen: Integers) -> Floats:
        scores = self.units.columns(chosen)
        merits = scores if self.scale == UNIT else self.scale.merit(scores)
        return np.clip(merits, 0, 1, out=merits)
