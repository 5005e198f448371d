"""The macro-average of a suite: the mean, over its tasks, of the mean score in each."""

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.bounds.binomial import clopper_pearson_lower
from rademacher.bounds.method import Method
from rademacher.bounds.unlike_rows import macro_lower
from rademacher.evidence.base import Floor, Proofs
from rademacher.evidence.means import why_no_range
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.scale import Scale
from rademacher.evidence.stand_in import StandInProofs
from rademacher.evidence.strata import is_dealt, strata_proofs
from rademacher.sums.real import totals_by_unit

_PROOF = "tables.md#macro-averages"


def measured_by_task(cells: Floats, tasks: Integers, scale: Scale, seed: int) -> Measured:
    """`tasks` numbers them from 0, with none skipped."""
    sizes = np.bincount(tasks)
    means = totals_by_unit(cells, tasks)[1] / sizes[:, None]
    values = means.mean(axis=0)
    # A task of one row shows no spread of its own, so it is measured from the average.
    residuals = cells - np.where(sizes[:, None] > 1, means, values)[tasks]
    residuals *= (len(cells) / len(sizes) / np.sqrt(sizes * np.maximum(sizes - 1, 1)))[tasks, None]
    effects = table_of_effects(values, residuals - residuals.mean(axis=0))
    if scale.limits is None:
        return Measured(effects, why_no_proof=why_no_range(scale))
    # One more row moves the average most in a small task.
    reach = 1 / (len(sizes) * (sizes[:, None] + 1))
    low, high = scale.limits
    lowered = values + ((low - means) * reach).min(axis=0)
    raised = values + ((high - means) * reach).max(axis=0)
    are_binary = scale.limits == (0, 1) and bool(((cells == 0) | (cells == 1)).all())

    def proofs(_: Scale) -> Proofs:
        general = strata_proofs(cells, tasks, values, seed, scale)
        is_counted = are_binary and not (np.ptp(sizes) and is_dealt(sizes, len(values)))
        return _CountedTasks(general, scale.merit(values), sizes) if is_counted else general

    premises = ("Scores can only be 0 or 1, judging by the data.",) if are_binary else ()
    return Measured(effects, lowered[None], raised[None], proofs, premises=premises)


class _CountedTasks(StandInProofs):
    """Scores of 0 or 1, whose average alone gives a better floor than a bet does."""

    def __init__(self, general: Proofs, merits: Floats, sizes: Integers) -> None:
        super().__init__(general, merits, Method("Chernoff's bound on equally weighted tasks", _PROOF))
        self._sizes = sizes

    def floor(self, chosen: Integers, level: float) -> Floor:
        least, n = float(self._merits[chosen].min()), int(self._sizes.sum())
        if np.ptp(self._sizes):
            return Floor(macro_lower(least, self._sizes, level), self._method)
        passed = round(least * n)
        floor = min(float(clopper_pearson_lower(passed, n, level)), max(passed - 1, 0) / n)
        return Floor(floor, Method("Clopper-Pearson on tasks of one size", _PROOF))

    winner_floor = Proofs.winner_floor
