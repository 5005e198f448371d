"""Scores with a known range, in units that all have one mean."""

from functools import cached_property

import numpy as np
from scipy import special

from rademacher.arrays import Booleans, Floats, Integers
from rademacher.bounds.gaffke import gaffke_lower, gaffke_moment_lower, gaffke_moment_rejects, gaffke_rejects
from rademacher.bounds.levels import two_point_lower
from rademacher.bounds.method import Method
from rademacher.evidence.noise import MeanNoise
from rademacher.evidence.spreads import Spread
from rademacher.evidence.table_proofs import TableProofs

_WORTH_TESTING = 0.9  # of the normal quantile; a pair with a lower z score next to never passes


class BoundedProofs(TableProofs):
    method = Method("Gaffke's bound", "gaffke.md#statement")

    def _lower(self, column: Floats, level: float) -> float:
        return gaffke_lower(column, level)

    def _from_moments(self, means: Floats, spreads: Floats, tilts: Floats, level: float) -> Floats:
        return gaffke_moment_lower(means, spreads / self.n, self.n, level)

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        n, leads = self.n, self.residuals.leads(challengers, targets)
        spreads = self.residuals.spreads.between(challengers, targets).units
        squares = spreads + n * leads**2
        promise = n * leads / np.sqrt(np.maximum(squares, 1e-300)) + _WORTH_TESTING * special.ndtri(level)
        beats = (promise > 0) & (leads > 0)
        beats[beats] = gaffke_moment_rejects((1 + leads[beats]) / 2, spreads[beats] / (4 * n), n, 0.5, level)
        return self._settle_close_calls(
            beats,
            promise,
            (challengers, targets),
            lambda differences: gaffke_rejects(differences, -1.0, level),
        )


class BoundedNoise(MeanNoise):
    """On single rows, where no estimate of a variance has to be trusted."""

    @property
    def method(self) -> Method:
        return Method("Clopper-Pearson at the level that the sign draws measure", is_calibrated=True)

    def can_estimate(self, spread: Spread) -> bool:
        return True

    @cached_property
    def smoothing(self) -> Floats:
        """One row's worth stands for errors too rare to have shown."""
        return np.ones(self.residuals.width)

    def _floors(self, merits: Floats, spread: Spread, level: float) -> Floats:
        n = self.residuals.rows.n
        distinct, place = np.unique(merits + 1j * spread.rows / n, return_inverse=True)
        return two_point_lower(distinct.real, distinct.imag, n, level)[place]
