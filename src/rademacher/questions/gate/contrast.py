"""Bounds on what a rule is about, at any level. The sign draws are made only if a bound needs them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from rademacher.data.blocks import ArrayBlocks
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.evidence.auc_gain import AucGainNoise
from rademacher.evidence.base import Budget, Floor
from rademacher.evidence.means import of_means
from rademacher.evidence.runs import over_runs
from rademacher.questions.compare.folds import with_allowance
from rademacher.questions.compare.scoring import Settings, is_in_time, scored
from rademacher.questions.gate.rules import Rule, preferred
from rademacher.results.base import Bound
from rademacher.selection.estimates import Estimates, usual_floor
from rademacher.selection.flips import Named
from rademacher.sums import load

_ENOUGH_TO_BE_ALIKE = 30  # units on which two candidates differ by one amount


class Contrast:
    """The challenger's score, less a multiple of the baseline's. The challenger is the table's last column.

    `settings.n_tried` counts the challenger and the unlisted tries that it was picked from.
    """

    def __init__(self, table: ScoreTable, rule: Rule, settings: Settings) -> None:
        is_mean = not (table.target and table.target.truth is not None)
        factors = np.array([rule.factor, 1.0])
        is_scaled = rule.factor not in (0, 1)
        scaled = _scaled(table, factors) if is_scaled and is_mean else table
        scoring = scored(scaled, replace(settings, n_tried=None))
        in_time = is_in_time(scoring.source, settings)
        source = with_allowance(scoring.source, time_series=in_time and not table.grouping)
        evidence = scoring.evidence(source)
        self._gain_in = table.target.metric.name if table.target and rule.factor else None
        self.values = evidence.values / (factors if is_scaled and is_mean else 1)
        if is_scaled and not is_mean:  # predictions cannot be scaled, but each row's effect on the metric can
            if evidence.noise is None or evidence.noise.residuals.rows.n != table.shape[0]:
                raise InputError(f"The rule {rule.text!r} needs a difference, such as baseline + 0.01.")
            effects = evidence.noise.residuals.rows.columns(np.arange(2)) * factors
            plain = replace(source, rows=ArrayBlocks(effects), target=None, score_range=None)
            evidence = of_means(plain, load(plain), replace(evidence.scale, limits=None), in_time)
        elif self._gain_in == "auc" and source.target and evidence.proofs:
            assert evidence.noise is not None
            rarer_class = int(np.bincount(np.asarray(source.target.truth, int)).min())
            evidence = replace(evidence, noise=AucGainNoise(evidence.noise.residuals, rarer_class))
        self.evidence = evidence if source.runs is None else over_runs(evidence, source.runs)
        self.source, self._settings, self._tries = source, settings, settings.n_tried or 1
        self._named = Named(0 if rule.factor else None, table.shape[1] - 1)
        self.value = float(self.values[-1] - rule.factor * self.values[0])

    def bound(self, kind: str | None, level: float, *, is_worst: bool = True) -> Bound | None:
        """On the pessimistic side, or else on the other. `kind` is one of `EVIDENCE`, or None for the default."""
        if kind == "usual":
            return self._usual(level, is_worst)
        proved = self._as_bound(self._proved(level / self._tries, is_worst), level, is_worst)

        def calibrated() -> Bound | None:
            estimate = self._estimate(level, is_worst)
            if estimate is None or proved is None:
                return estimate
            tightest = max if proved.side == "lower" else min
            return replace(estimate, value=tightest(estimate.value, proved.value))

        if kind is None:
            return preferred(proved, calibrated, self._gain_in)
        return proved if kind == "proved" else calibrated()

    def _pair(self, is_worst: bool) -> tuple[int, int]:
        return (1, 0) if is_worst else (0, 1)

    def _proved(self, level: float, is_worst: bool) -> Floor | None:
        if (proofs := self.evidence.proofs) is None:
            return None
        if self._named.baseline is not None:
            first, second = self._pair(is_worst)
            return proofs.gain_floor(np.array([first]), second, level)
        floor = proofs.floor(np.array([self._named.challenger]), level)
        return floor if is_worst else Floor(float(proofs.limits(level)[1][-1]), floor.method)

    @cached_property
    def _estimates(self) -> Estimates | None:
        if self.evidence.noise is None or self.evidence.holds_at_any_size:
            return None
        budget = Budget(self._settings.delta, self.evidence.width + self._tries - 1)
        return Estimates(self.evidence.noise, budget, self._named, self._settings.draws)

    def _estimate(self, level: float, is_worst: bool) -> Bound | None:
        if self._estimates is None:
            return None
        estimates = self._estimates.at(level, allows_for_unseen=True)
        if self._named.baseline is not None:
            floor = estimates.named_gain(*self._pair(is_worst), is_challenger=is_worst)
            if floor is None and self.evidence.n_units >= _ENOUGH_TO_BE_ALIKE:
                return self._usual(level, is_worst)
        elif (floor := estimates.challenger_floor(self.evidence.width - 1)) and not is_worst:
            ceilings = self._estimates.at(2 * level).limits()[1]  # they come in pairs, which share the level
            floor = Floor(float(ceilings[-1]), floor.method)
        return self._as_bound(floor, level, is_worst)

    def _usual(self, level: float, is_worst: bool) -> Bound | None:
        if self._named.baseline is not None:
            floor = usual_floor(self.evidence, *self._pair(is_worst), level / self._tries)
        elif (
            floor := usual_floor(self.evidence, self.evidence.width - 1, None, level / self._tries)
        ) and not is_worst:
            floor = Floor(2 * self.evidence.scale.merit(self.value) - floor.merit, floor.method)
        return self._as_bound(floor, level, is_worst)

    def _as_bound(self, floor: Floor | None, level: float, is_worst: bool) -> Bound | None:
        if floor is None:
            return None
        scale = self.evidence.scale
        if self._named.baseline is None:
            value = scale.score(floor.merit)
        else:
            value = floor.merit * scale.step * (1 if is_worst else -1)
        if self.source.widening > 1:
            value = self.value + self.source.widening * (value - self.value)
        return Bound.by(
            floor.method,
            value + 0.0,
            "upper" if scale.lower_is_better == is_worst else "lower",
            confidence=self._settings.confidence if level == self._settings.delta else 1 - level,
            assumes=self.evidence.premises,
            premises_hold=self.evidence.are_independent,
        )


def _scaled(table: ScoreTable, factors: np.ndarray) -> ScoreTable:
    ends = None if table.score_range is None else np.outer(table.score_range, factors)
    return replace(
        table,
        rows=ArrayBlocks(np.asarray(table) * factors),
        score_range=None if ends is None else (float(ends.min()), float(ends.max())),
        runs=None if table.runs is None else table.runs * factors,
        range_premise=table.score_range and "Scores lie in [{:g}, {:g}].".format(*table.score_range),
    )
