"""The macro-average of a suite: the mean, over its tasks, of the mean score in each."""

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.classes.tables.real import totals_by_unit
from rademacher.evidence.means import why_no_range
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.scale import Scale
from rademacher.evidence.stand_in import StandInProofs


def measured_by_task(cells: Floats, tasks: Integers, scale: Scale) -> Measured:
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
    return Measured(
        effects,
        lowered[None],
        raised[None],
        lambda _: StandInProofs.on_strata(cells, tasks, values, scale),
    )
