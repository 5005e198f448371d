"""Proofs from many random deals of the rows into independent hands. Each claim is one that most deals make."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.gaffke import gaffke_lower, gaffke_rejects
from rademacher.bounds.method import Method
from rademacher.evidence.base import Floor, Proofs
from rademacher.evidence.measured import table_of_effects
from rademacher.evidence.stand_in import StandInProofs

FEW_DEALS = 7  # for the figures that need every candidate's hands


def _for_each(level: float, n_deals: int) -> float:
    """By Markov's inequality, most of an odd number of deals then fail with chance at most `level`."""
    return level * (n_deals + 1) / (2 * n_deals)


def majority_lower(hands: Floats, level: float) -> float:
    """A mean that most rows of `hands` rule out: the median of their bounds by Gaffke, or a little less."""
    each, most = _for_each(level, len(hands)), (len(hands) + 1) // 2
    deals = np.sort(hands, axis=1)
    alike = np.unique(
        np.array([deal.tobytes() for deal in deals], object), return_index=True, return_counts=True
    )
    deals, counts = deals[alike[1]], alike[2]
    order = np.argsort(
        -deals.mean(axis=1) - special.ndtri(each) * deals.std(axis=1) / np.sqrt(deals.shape[1])
    )
    for k in order[np.cumsum(counts[order]) >= most]:
        floor = gaffke_lower(deals[k], each)
        others = order[order != k]
        if (
            floor > 0
            and counts[k] + counts[others] @ gaffke_rejects(deals[others].T - floor, -floor, each) >= most
        ):
            return floor
    return 0.0


class DealtProofs(Proofs):
    test = Method("paired tests", "tables.md#could-be-best")

    def __init__(
        self, hands: Callable[[int, int], Floats], n_deals: int, merits: Floats, method: Method
    ) -> None:
        """`hands` gives a candidate's scores in so many deals, as (deals, hands)."""
        self._hands, self._merits, self._method = hands, merits, method
        self._all_hands = lru_cache(4)(lambda k: hands(k, n_deals))

    @cached_property
    def _tables(self) -> list[Proofs]:
        cells = np.stack([self._hands(k, FEW_DEALS) for k in range(len(self._merits))], axis=1)
        tables = (table_of_effects(means := own.mean(axis=1), own.T - means) for own in cells)
        return [StandInProofs.on_rows(table, self._merits, self._method) for table in tables]

    def limits(self, level: float) -> tuple[Floats, Floats]:
        lows, highs = np.median([table.limits(_for_each(level, FEW_DEALS)) for table in self._tables], axis=0)
        return lows, highs

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        votes = [table.beats(challengers, targets, _for_each(level, FEW_DEALS)) for table in self._tables]
        return np.asarray(2 * np.sum(votes, axis=0) > FEW_DEALS)

    def floor(self, chosen: Integers, level: float) -> Floor:
        floors = [min(majority_lower(self._all_hands(k), level), self._merits[k]) for k in chosen]
        return Floor(min(floors), self._method)

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> Floor:
        floors = [
            min(
                2 * majority_lower((1 + self._all_hands(k) - self._all_hands(baseline)) / 2, level) - 1,
                self._merits[k] - self._merits[baseline],
            )
            for k in chosen
        ]
        return Floor(min(floors, default=0.0), self._method)
