"""A checked table, ranked, with its rows pooled into independent units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.betting import Stakes
from rademacher.classes.tables.base import Table
from rademacher.classes.tables.real import RealTable
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.questions.compare.dependence import block_units
from rademacher.questions.compare.scale import Scale
from rademacher.questions.compare.spreads import Spread, Spreads

MAX_UNIT_CELLS = 500_000_000
Unit = Literal["row", "group", "block"]


@dataclass(frozen=True)
class Contest:
    """Gaps, merits and spreads are all on the scale of merits."""

    rows: Table
    units: Table  # `rows` itself if they are independent
    unit: Unit
    leak: float  # the share of the variance that lies in correlations between units
    scale: Scale
    independent: bool  # whether the units may be taken as independent in a proof
    baseline: int | None
    n_tried: int
    delta: float

    @property
    def width(self) -> int:
        return len(self.rows.means)

    @property
    def provable(self) -> bool:
        return self.scale.bounded and self.independent

    @property
    def binary(self) -> bool:
        return self.units.binary and self.scale.limits == (0, 1)

    @property
    def plain(self) -> bool:
        """Bounded scores on single rows: no estimate of a variance has to be trusted."""
        return self.unit == "row" and self.scale.bounded

    @cached_property
    def gaps(self) -> Floats:
        """How far each candidate is behind the best; exactly 0 for a tie."""
        return _gaps(self.rows, self.scale)

    @cached_property
    def ranking(self) -> Integers:
        return np.argsort(self.gaps, kind="stable")

    @property
    def winner(self) -> int:
        return int(self.ranking[0])

    @cached_property
    def co_winners(self) -> Integers:
        return np.flatnonzero(self.gaps == 0)

    @cached_property
    def merits(self) -> Floats:
        merits = self.scale.merit(self.rows.means)
        return np.clip(merits, 0, 1) if self.scale.bounded else merits

    @cached_property
    def spreads(self) -> Spreads:
        return Spreads(self.rows, self.units, self.scale.width, self.leak)

    @cached_property
    def from_winner(self) -> Spread:
        return self.spreads.against(self.winner)

    @cached_property
    def from_baseline(self) -> Spread:
        assert self.baseline is not None
        return self.spreads.against(self.baseline)

    def unit_merits(self, chosen: Integers) -> Floats:
        merits = self.scale.merit(self.units.columns(chosen))
        return np.clip(merits, 0, 1, out=merits)

    @cached_property
    def stakes(self) -> Stakes:
        return Stakes.for_weights(self.units.n, self.units.weights)

    @property
    def effective_units(self) -> float:
        """How many equal units would give a mean as steady as these do."""
        weights = self.units.weights
        return self.units.n if weights is None else float(self.units.n**2 / (weights @ weights))

    @property
    def freedom(self) -> float:
        """The degrees of freedom of the standard errors; 0 if there is a single unit."""
        return self.spreads.freedom


def pool_rows(rows: Table, source: ScoreTable, scale: Scale, time_series: bool) -> tuple[Table, Unit, float]:
    """The `units`, `unit` and `leak` of a `Contest`."""
    unit: Unit
    if source.grouping is not None:
        unit, labels, leak = "group", source.grouping.numbered(), 0.0
    elif time_series:
        ranking = np.argsort(_gaps(rows, scale), kind="stable")
        unit, (labels, leak) = "block", block_units(rows, source.times, ranking)
    else:
        return rows, "row", 0.0
    sizes = np.bincount(labels)
    if len(sizes) == rows.n and not time_series:
        return rows, "row", 0.0
    if len(sizes) * len(rows.means) > MAX_UNIT_CELLS:
        raise InputError(
            f"{len(sizes):,} groups by {len(rows.means):,} candidates passes the limit of {MAX_UNIT_CELLS:,} "
            "group scores. Use a random sample of the groups."
        )
    return RealTable.of_units(rows.unit_totals(labels, len(sizes)), sizes), unit, leak


def _gaps(rows: Table, scale: Scale) -> Floats:
    oriented = -rows.means if scale.lower_is_better else rows.means
    best = int(oriented.argmax())
    gaps = oriented[best] - oriented
    rounding = 1e-14 * abs(oriented[best]) + 1e-12 * np.sqrt(rows.spreads[best] / rows.n)
    return np.where(gaps > rounding, gaps / scale.width, 0)
