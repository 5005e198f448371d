"""A table with gaps. Each candidate is scored on its own rows, and each pair is compared on those that it shares."""

from dataclasses import replace

import numpy as np

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.gaffke import gaffke_lower, gaffke_rejects
from rademacher.bounds.method import Method
from rademacher.evidence.base import Floor, Proofs
from rademacher.evidence.means import why_no_range
from rademacher.evidence.measured import Measured, table_of_effects
from rademacher.evidence.scale import Scale

_PROOF = "tables.md#missing-scores"
_UNRELATED = (
    "Whether a score is missing has nothing to do with what any candidate would have scored on that row."
)
_OWN_ROWS = (
    "A candidate's bounds are about the rows that it answers, and a proved gain is about those that both answer. "
    "They say nothing of the other rows, which may be the hard ones."
)


def measured_with_gaps(cells: Floats, scale: Scale, *, are_random: bool) -> Measured:
    """A missing cell is NaN, and each column has some that are not. `are_random` is a premise about the gaps."""
    present = ~np.isnan(cells)
    counts = present.sum(axis=0)
    values = cells.sum(axis=0, where=present) / counts
    found = Measured(
        table_of_effects(values, np.where(present, cells - values, 0) * (len(cells) / counts)),
        premises=(_UNRELATED if are_random else _OWN_ROWS,),
        about="" if are_random else "that it answers",
    )
    if scale.limits is None:
        return replace(found, why_no_proof=why_no_range(scale))
    lowered, raised = ((values * counts + end)[None] / (counts + 1) for end in scale.limits)
    return replace(
        found,
        lowered=lowered,
        raised=raised,
        proofs=lambda _: PartialProofs(np.clip(scale.merit(cells), 0, 1), are_random),
    )


class PartialProofs(Proofs):
    def __init__(self, merits: Floats, are_random: bool) -> None:
        self._cells, self._means = merits, np.nanmean(merits, axis=0)
        # Otherwise each pair meets on rows of another kind, and their wins need not agree with any order.
        self.test = Method("paired tests on shared rows", _PROOF) if are_random else None

    def limits(self, level: float) -> tuple[Floats, Floats]:
        lows, highs = (
            np.array([_lower(column, level) for column in cells.T])
            for cells in (self._cells, 1 - self._cells)
        )
        return lows, 1 - highs

    def floor(self, chosen: Integers, level: float) -> Floor:
        floor = min(_lower(self._cells[:, k], level) for k in chosen)
        return Floor(floor, Method("Gaffke's bound on its own rows", _PROOF))

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> Floor:
        floors = [
            min(
                2 * _lower((1 + self._cells[:, k] - self._cells[:, baseline]) / 2, level) - 1,
                self._means[k] - self._means[baseline],
            )
            for k in chosen
        ]
        return Floor(min(floors, default=0.0), Method("Gaffke's bound on the shared rows", _PROOF))

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        """A difference of 0 leaves the test as it is, so it stands for a row that is not shared."""
        beats = self._means[challengers, None] > self._means[targets] + 1e-12
        for own, k in zip(beats, challengers, strict=True):
            if own.any():
                differences = np.nan_to_num(self._cells[:, [k]] - self._cells[:, targets[own]], copy=False)
                own[own] = gaffke_rejects(differences, -1.0, level)
        return beats


def _lower(column: Floats, level: float) -> float:
    present = column[~np.isnan(column)]
    return gaffke_lower(present, level) if present.size else 0.0
