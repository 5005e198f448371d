"""Proofs for the mean, over the parts of a table, of the mean score in each. The parts' sizes pick the method."""

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.bounds.method import Method
from rademacher.data.blocks import ArrayBlocks
from rademacher.draws.seeds import seed_with
from rademacher.evidence.base import Proofs
from rademacher.evidence.dealt import FEW_DEALS, DealtProofs
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.scale import UNIT, Scale
from rademacher.evidence.stand_in import StandInProofs
from rademacher.evidence.weighted import WeightedProofs
from rademacher.sums.real import RealTable

_PROOF = "metrics.md#equally-weighted-parts"
_DEALS, _MANY_ROWS = 21, 100_000
_MOST_CELLS = 2_000_000  # every deal of every candidate is held
_HANDS = 100  # times the squared number of parts; with fewer, the worst hand that did not show costs too much


def is_dealt(sizes: Integers, n_candidates: int) -> bool:
    are_large = sizes.min() >= _HANDS * len(sizes) ** 2
    return bool(len(sizes) > 1 and are_large and sizes.sum() * n_candidates <= _MOST_CELLS)


def strata_proofs(scores: Array, strata: Integers, values: Floats, seed: int, scale: Scale = UNIT) -> Proofs:
    sizes = np.bincount(strata)
    if is_dealt(sizes[sizes > 0], len(values)):
        return _dealt(scores, strata, scale.merit(values), seed, scale)
    weights = 1 / sizes[strata]
    weights /= weights.mean()
    rows = RealTable(
        ArrayBlocks(scores), values, weights**2 @ (scores - values) ** 2, (-np.inf, np.inf), weights
    )
    method = Method("betting bound on equally weighted parts", _PROOF)
    return StandInProofs(WeightedProofs(Residuals(scale, rows, rows)), scale.merit(values), method)


def _dealt(scores: Array, strata: Integers, merits: Floats, seed: int, scale: Scale) -> DealtProofs:
    """Each part is dealt into as many hands as the smallest has rows. A hand's score is its own macro-average."""
    parts = [np.flatnonzero(strata == part) for part in np.unique(strata)]
    n_hands, n_deals = min(map(len, parts)), _DEALS if len(strata) <= _MANY_ROWS else FEW_DEALS
    rng = np.random.default_rng(seed_with(seed, scale.merit(scores.astype(np.float64)), strata))
    deals = [rng.permuted(np.tile(rows, (n_deals, 1)), axis=1) for rows in parts]

    def hands(k: int, count: int) -> Floats:
        column, totals = scale.merit(scores[:, k].astype(np.float64)), np.zeros((count, n_hands))
        for rows in deals:
            starts = np.arange(n_hands + 1) * rows.shape[1] // n_hands
            totals += np.add.reduceat(column[rows[:count]], starts[:-1], axis=1) / np.diff(starts)
        return np.clip(totals / len(parts), 0, 1)

    return DealtProofs(hands, n_deals, merits, Method("Gaffke's bound on dealt parts", _PROOF))
