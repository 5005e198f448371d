"""Scores that are not means. Each row's first-order effect serves the sign draws, and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np
from scipy import special

from rademacher.arrays import Array, Booleans, Floats, Integers
from rademacher.bounds.levels import student_quantile
from rademacher.bounds.method import Method
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.evidence.base import Evidence, Proofs
from rademacher.evidence.means import range_premise
from rademacher.evidence.noise import Noise
from rademacher.evidence.residuals import Residuals
from rademacher.evidence.scale import Scale
from rademacher.evidence.spreads import Spread
from rademacher.evidence.unbounded import UnboundedNoise
from rademacher.evidence.units import pooled, units_premise, why_dependent
from rademacher.sums.base import SignedTable
from rademacher.sums.real import RealTable


@dataclass(frozen=True)
class Measured:
    effects: SignedTable  # its means are the scores
    # Each score after one more row that lowers it, and one that raises it, as (such rows, candidates).
    lowered: Floats | None = None
    raised: Floats | None = None
    proofs: Callable[[Scale], Proofs] | None = None  # for independent rows
    why_no_proof: str = "none is known for this metric."
    unbounded_noise: Callable[[Residuals], Noise] = UnboundedNoise  # if there are no such rows
    is_pooled: bool = False  # a row of `effects` stands for several of the data's
    is_weighted: bool = False
    premises: tuple[str, ...] = ()
    about: str = ""  # what narrows the population, such as the labels that were seen


def table_of_effects(values: Floats, effects: Array) -> RealTable:
    """`effects`, whose columns sum to 0, is used up."""
    spreads = np.einsum("ij,ij->j", effects, effects, dtype=np.float64)
    effects += values.astype(effects.dtype)
    return RealTable(ArrayBlocks(effects), values, spreads, (-np.inf, np.inf))


def unseen_weight(weights: Floats) -> float:
    """That of a row that did not show: the mean weight, with each row counted by the variance that it brings."""
    return float(np.average(weights, weights=weights**2))


def measured_by_weight(cells: Floats, weights: Floats, scale: Scale) -> Measured:
    total, added = weights.sum(), unseen_weight(weights)
    values = weights @ cells / total
    effects = table_of_effects(values, (cells - values) * (weights / weights.mean())[:, None])
    if scale.limits is None:
        return Measured(effects, is_weighted=True)
    lowered, raised = ((values * total + end * added)[None] / (total + added) for end in scale.limits)
    return Measured(effects, lowered, raised, is_weighted=True)


def of_measured(source: ScoreTable, found: Measured, scale: Scale, time_series: bool) -> Evidence:
    if found.is_pooled:
        residuals = Residuals(
            scale,
            found.effects,
            found.effects,
            "group" if source.grouping else "block" if time_series else "row",
        )
    else:
        residuals = pooled(found.effects, source, scale, time_series)
    dependence = why_dependent(
        source, time_series, " and keep one row of each group" if source.grouping else ""
    )
    why_no_proof = dependence or (None if found.proofs else found.why_no_proof)
    if found.is_weighted:
        why_no_proof = dependence or "a row's weight has no known ceiling."
    if residuals.unit != "row" and not dependence and not found.is_weighted:
        remedy = f"Besides, {why_no_proof}" if why_no_proof else "One row of each group would give one."
        why_no_proof = f"this one needs independent rows, and these are in groups. {remedy}"
    noise = found.unbounded_noise(residuals)
    if found.lowered is not None and found.raised is not None:
        noise = ExtremeRowsNoise(
            residuals, (found.lowered, found.raised), is_calibrated=not (found.is_pooled or found.is_weighted)
        )
    return Evidence(
        scale=scale,
        values=found.effects.means,
        gaps=residuals.gaps,
        n=source.shape[0],
        unit=residuals.unit,
        n_units=source.shape[0] if residuals.unit == "row" else residuals.units.n,
        are_independent=not dependence,
        premises=(
            range_premise(source, scale),
            *found.premises,
            units_premise(residuals, not dependence),
        ),
        proofs=found.proofs(scale) if found.proofs and not why_no_proof else None,
        why_no_proof=why_no_proof,
        noise=noise,
        about=found.about,
    )


class ExtremeRowsNoise(Noise):
    """Standard errors alone fail where bad rows are rare. So, as in Gaffke's bound, the worst rows are added first."""

    def __init__(self, residuals: Residuals, extremes: tuple[Floats, Floats], *, is_calibrated: bool) -> None:
        super().__init__(residuals)
        self._is_calibrated = is_calibrated and residuals.unit == "row"
        own, n = self.spreads.own, residuals.rows.n
        # Related rows go wrong together, so an added row counts for as many as the design effect says.
        design = max(1.0, float(own.errors @ own.errors) * n * (n - 1) / max(float(own.rows.sum()), 1e-300))
        steps = [design * (residuals.scale.merit(ends) - residuals.merits) for ends in extremes]
        self._falls, self._rises = np.maximum(-np.minimum(*steps), 0), np.maximum(np.maximum(*steps), 0)

    @property
    def method(self) -> Method:
        return Method(
            "worst rows added, at the level that the sign draws measure", is_calibrated=self._is_calibrated
        )

    def can_estimate(self, spread: Spread) -> bool:
        return self.freedom > 0

    @cached_property
    def smoothing(self) -> Floats:
        """The largest step that one row can make stands for errors too rare to have shown."""
        one_row = (self.residuals.units.n * np.maximum(self._falls, self._rises).max(axis=0)) ** 2
        return one_row + (0 if self._is_calibrated else super().smoothing)

    def level(self, quantile: float, least: float, spread: Spread, roughness: float, sides: int) -> float:
        steps = np.median(self._falls.max(axis=0) + self._rises.max(axis=0)) * self.residuals.rows.n
        counted = Spread(spread.units, spread.rows / max(steps, 1e-100) ** 2, spread.errors)  # in such rows
        return super().level(quantile, least, counted, roughness, sides)

    def floors(self, chosen: Integers, level: float) -> Floats:
        return self._ends(
            self.residuals.merits[chosen], self.spreads.own.errors[chosen], self._falls[:, chosen], level
        )

    def limits(self, level: float) -> tuple[Floats, Floats]:
        top = int(self.residuals.scale.bounded)
        highs = top - self._ends(top - self.residuals.merits, self.spreads.own.errors, self._rises, level)
        return self.floors(np.arange(self.residuals.width), level), highs

    def gain_floor(self, chosen: Integers, baseline: int, level: float) -> float:
        margins = self._pair_margins(
            chosen, np.array([baseline]), self.spreads.against(baseline).errors[chosen, None], level
        )
        floor = float((self.residuals.leads(chosen, np.array([baseline])) - margins).min())
        return max(floor, -1.0) if self.residuals.scale.bounded else floor

    def beats(self, challengers: Integers, targets: Integers, level: float) -> Booleans:
        errors = self.spreads.between(challengers, targets).errors
        return self.residuals.leads(challengers, targets) > self._pair_margins(
            challengers, targets, errors, level
        )

    def _pair_margins(self, firsts: Integers, seconds: Integers, errors: Floats, level: float) -> Floats:
        step = (self._falls[:, firsts, None] + self._rises[:, None, seconds]).max(axis=0)
        return self._margins(errors, step, level)

    def _margins(self, errors: Floats, step: Floats, level: float) -> Floats:
        """About the quantile of a normal error plus an exponential number of steps."""
        if not self.freedom:
            return np.full(errors.shape, np.inf)
        return step + np.hypot(
            student_quantile(min(level, 0.49), self.freedom) * errors, max(0.0, -log(level) - 1) * step
        )

    def _ends(self, merits: Floats, errors: Floats, steps: Floats, level: float) -> Floats:
        """Bounded merits take the quantile of a beta distribution, which for a rate is Clopper-Pearson's."""
        if not self.residuals.scale.bounded:
            return merits - self._margins(errors, steps.sum(axis=0), level)
        level = min(level, 0.49)
        t_over_z = 1 if self._is_calibrated else student_quantile(level, self.freedom) / -special.ndtri(level)
        means = np.clip(merits - steps.sum(axis=0), 1e-9, 1 - 1e-9)
        variances = (t_over_z * errors) ** 2 + (steps**2).sum(axis=0)
        sizes = np.clip(means * (1 - means) / np.maximum(variances, 1e-300), 1, 1e12)
        return np.minimum(special.betaincinv(means * sizes, (1 - means) * sizes, level), merits)
