"""Methods that were each trained several times. A new run differs from these, which no row shows."""

from dataclasses import replace
from math import sqrt

import numpy as np
from scipy import special

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.bounds.method import Method
from rademacher.draws.sources import DrawnSigns, RandomSigns
from rademacher.evidence.base import Evidence
from rademacher.evidence.noise import Noise
from rademacher.evidence.spreads import Spread

_SKEW_ALLOWANCE = 6  # one method's own floor takes its level divided by this


def over_runs(evidence: Evidence, means: Floats) -> Evidence:
    """`means` has a row for each run and a column for each candidate, with NaN where one has fewer."""
    assert evidence.noise is not None
    counts = np.count_nonzero(means == means, axis=0)
    spreads = np.nansum((means - np.nanmean(means, axis=0)) ** 2, axis=0) / evidence.scale.width**2
    premise = "The runs of each method are independent, and the bounds are about the mean over new runs."
    if counts.min() == 1:
        premise += " A method with one run counts as one that never varies."
    return replace(
        evidence,
        noise=RunsNoise(
            evidence.noise, spreads / np.maximum(counts * (counts - 1), 1), np.maximum(counts - 1, 1)
        ),
        proofs=None,
        holds_at_any_size=False,
        why_no_proof="a few runs cannot rule out a rare bad one. To bound the runs at hand, make each a candidate.",
        are_independent=False,
        premises=(*evidence.premises, premise),
        about="and new runs",
    )


class RunsNoise(Noise):
    """The rows' variance plus that of the runs, with Satterthwaite's degrees of freedom."""

    method = Method("Student t over rows and runs")

    def __init__(self, of_rows: Noise, variances: Floats, freedoms: Array) -> None:
        super().__init__(of_rows.residuals)
        self._of_rows, self._variances, self._unsteadiness = of_rows, variances, variances**2 / freedoms

    def can_estimate(self, spread: Spread) -> bool:
        return self._of_rows.can_estimate(spread)

    def level(self, quantile: float, least: float, spread: Spread, roughness: float, sides: int) -> float:
        """The signs know nothing of the runs, in which the candidates are independent."""
        return least

    def leads_in_parts(self, signs: DrawnSigns, reference: int) -> tuple[Array, Array, Floats]:
        """The runs are split three to one, as the rows are."""
        assert isinstance(signs, RandomSigns)
        kept, held_out, share = super().leads_in_parts(signs, reference)
        noise = signs.normal_noise(len(kept)) * np.sqrt(self._variances)[:, None]
        noise -= noise[reference].copy()
        return kept + noise / sqrt(3), held_out - noise * sqrt(3), share

    def _margins(self, errors: Floats, firsts: Array, seconds: Array | int | None, level: float) -> Floats:
        variances, unsteadiness = (
            own[firsts] + (0 if seconds is None else own[seconds])
            for own in (self._variances, self._unsteadiness)
        )
        total = errors**2 + variances
        freedom = total**2 / np.maximum(errors**4 / max(self.freedom, 1) + unsteadiness, 1e-300)
        return np.asarray(-special.stdtrit(np.maximum(freedom, 1), min(level, 0.49)) * np.sqrt(total))

    def floors(self, chosen: Integers, level: float) -> Floats:
        margins = self._margins(self.spreads.own.errors[chosen], chosen, None, level / _SKEW_ALLOWANCE)
        floors = np.minimum(self.residuals.merits[chosen] - margins, self._of_rows.floors(chosen, level))
        return np.maximum(floors, 0) if self.residuals.scale.bounded else floors

    def limits(self, level: float) -> tuple[Floats, Floats]:
        merits = self.residuals.merits
        lows = self.floors(np.arange(len(merits)), level)
        highs = np.maximum(2 * merits - lows, self._of_rows.limits(level)[1])
        return lows, np.minimum(highs, 1) if self.residuals.scale.bounded else highs

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> float:
        gaps, errors = self.residuals.gaps, self.spreads.against(baseline).errors[chosen]
        floors = gaps[baseline] - gaps[chosen] - self._margins(errors, chosen, baseline, level)
        floor = min(float(floors.min()), self._of_rows.gain_floor(chosen, baseline, level))
        return max(floor, -1.0) if self.residuals.scale.bounded else floor

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        margins = self._margins(
            self.spreads.between(challengers, targets).errors, challengers[:, None], targets, level
        )
        return self._of_rows.beats(challengers, targets, level) & (
            self.residuals.leads(challengers, targets) > margins
        )
