"""From a table and the settings of `compare` to its kind of evidence."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.data.asking import Question, Reading
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.options import whole_number
from rademacher.data.score_table import Judging, ScoreTable
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.evidence.base import Evidence
from rademacher.evidence.counts import of_averages
from rademacher.evidence.macro import measured_by_task
from rademacher.evidence.means import of_means
from rademacher.evidence.measured import Measured, measured_by_weight, of_measured
from rademacher.evidence.partial import measured_with_gaps
from rademacher.evidence.scale import Scale
from rademacher.evidence.sharpe import NO_RANGE, sharpe_contributions, yearly_periods
from rademacher.evidence.unbounded import LogLossNoise, what_a_range_proves
from rademacher.evidence.units import time_stretches, why_dependent
from rademacher.selection.backtest.returns import Returns
from rademacher.sums import load
from rademacher.sums.real import RealTable
from rademacher.tables.missing import Census, refuse_telling_gaps
from rademacher.wording import counted

MAX_HELD_CELLS = 500_000_000
_MOST_COPIED = 2_000_000  # cells, which a result may hold until its ranks are read
_MOST_LACKING = 0.25  # of the examples
_MOST_TRIED = 10**100


@dataclass(frozen=True, kw_only=True)
class Settings:
    baseline: Hashable | None
    challenger: Hashable | None
    average: str | None
    n_tried: int | None
    time_series: bool | None
    metric: str
    periods_per_year: float | None
    prices: bool | None
    unbounded: bool
    confidence: float
    delta: float
    draws: Draws
    looks: int | str | None = None
    is_one_task: bool = False
    is_trial: bool = False  # of a choice in a question, to see whether it would be refused
    n_unranked: int = 0  # candidates of a suite that are in its pairs, though not in this table

    def tried(self, source: ScoreTable) -> int:
        width = source.shape[1]
        tried = width if self.n_tried is None else whole_number(self.n_tried, "--tried (n_tried)", 1)
        if not width <= tried <= _MOST_TRIED:
            raise InputError(
                f"--tried (n_tried) counts every candidate, the {width:,} in the table included, "
                f"so it must be from {width:,} to 1e100; got {tried:,}."
            )
        return tried


@dataclass(frozen=True)
class Scoring:
    source: ScoreTable
    evidence: Callable[[ScoreTable], Evidence]  # from `source`, or from it with other groups
    periods_per_year: float | None = None
    returns: Returns | None = None  # the table, if it could be a backtest
    owns_cells: bool = False  # the evidence stays right if the user later changes the array or the file


def scored(source: ScoreTable, settings: Settings) -> Scoring:
    if source.sizes is not None:
        if settings.metric == "sharpe" or settings.time_series or settings.unbounded:
            raise InputError("Averages can be bounded only as means of independent scores that have a range.")
        evidence = of_averages(
            np.asarray(source)[0],
            source.sizes,
            Scale(bool(source.lower_is_better), source.score_range),
            may_be_counts=source.were_binary,
        )
        return Scoring(source, lambda _: evidence)
    if settings.average == "macro":
        return _by_macro_average(source, settings)
    if source.target and source.target.weights is not None and not source.target.metric.measure:
        return _by_weighted_mean(source, source.target.weights, settings)
    if source.target and source.target.truth is not None:
        return _by_metric(source, source.target, settings)
    census = (
        Census.of(source.rows, source.score_range, source.place, settings.draws.n_jobs)
        if source.missing == "keep"
        else None
    )
    if census and census.n_missing:
        return _with_gaps(source, census, settings)
    rows = load(source, settings.draws.n_jobs)
    if settings.metric == "sharpe":
        scoring = _by_sharpe_ratio(source, settings)
        return replace(scoring, returns=Returns(source, rows, scoring.periods_per_year))
    owns_cells = rows.binary or rows.n * len(rows.means) <= _MOST_COPIED
    if owns_cells and not rows.binary:
        cells = ArrayBlocks(source.rows.mapped(np.asarray))
        rows = RealTable(cells, rows.means, rows.spreads, (rows.lowest, rows.highest))
    scale = _scale(source, settings, rows.lowest, rows.highest, rows.binary)
    time_series = is_in_time(source, settings, may_wander=not rows.binary)
    build = partial(
        of_means, rows=rows, scale=scale, time_series=time_series, at_any_size=settings.looks == "any"
    )

    def of_losses(table: ScoreTable) -> Evidence:
        evidence = build(table)
        if source.target and source.target.metric.name == "log_loss" and evidence.noise:
            evidence = replace(evidence, noise=LogLossNoise(evidence.noise.residuals))
        return _with_example(evidence, rows.columns(np.array([evidence.winner]))[:, 0], source, settings)

    are_losses = source.target and not scale.bounded and scale.lower_is_better
    return Scoring(
        source, of_losses if are_losses else build, returns=Returns(source, rows, None), owns_cells=owns_cells
    )


def _with_example(
    evidence: Evidence, losses: Array, source: ScoreTable, settings: Settings, power: int = 1
) -> Evidence:
    """Where only a range stands between the winner's `losses` and a proof, say what one would give."""
    if evidence.proofs or evidence.unit != "row" or not evidence.are_independent:
        return evidence
    example = what_a_range_proves(losses, settings.delta / settings.tried(source), power)
    return replace(evidence, why_no_proof=f"{evidence.why_no_proof}{example}")


def _by_weighted_mean(source: ScoreTable, weights: Array, settings: Settings) -> Scoring:
    if settings.metric == "sharpe":
        raise InputError("A Sharpe ratio takes no weights. Leave out --sample-weight (sample_weight=).")
    census = Census.of(source.rows, source.score_range, source.place, settings.draws.n_jobs)
    if census.n_missing:
        raise Question(
            f"With weights, every candidate needs every score, and {counted(census.n_missing, 'score')} "
            f"{'is' if census.n_missing == 1 else 'are'} missing.",
            Reading("The gaps are accidents, so leave out the examples that have any", {"missing": "drop"}),
            Reading("A gap is a failure", {"missing": "worst"}),
        )
    scale = _scale(source, settings, *census.limits, census.binary)
    found = measured_by_weight(held(source, "--sample-weight"), weights, scale)
    time_series = is_in_time(source, settings, may_wander=not census.binary)
    return Scoring(source, partial(of_measured, found=found, scale=scale, time_series=time_series))


def _scale(source: ScoreTable, settings: Settings, lowest: float, highest: float, binary: bool) -> Scale:
    limits = None if settings.unbounded or settings.prices else source.limits(lowest, highest, binary)
    return Scale(bool(source.lower_is_better), limits)


def is_in_time(source: ScoreTable, settings: Settings, *, may_wander: bool = False) -> bool:
    if settings.time_series is not None:
        return settings.time_series
    return settings.metric == "sharpe" or source.in_time(may_wander=may_wander)


def held(source: ScoreTable, purpose: str, dtype: Any = np.float64) -> Array:
    """A copy of the cells."""
    if source.shape[0] * source.shape[1] > MAX_HELD_CELLS:
        raise InputError(
            f"{purpose} can take at most {MAX_HELD_CELLS:,} cells; the table is {source.shape[0]:,} "
            f"by {source.shape[1]:,}."
        )
    return np.asarray(source.rows.mapped(np.asarray), dtype)


def _by_sharpe_ratio(source: ScoreTable, settings: Settings, *, has_gaps: bool = False) -> Scoring:
    periods, scale = yearly_periods(settings.periods_per_year, source.dates), Scale(False, None)
    cells = sharpe_contributions(held(source, "Sharpe ratios"), source.names, periods)
    time_series = is_in_time(source, settings)
    if has_gaps:
        build = partial(
            of_measured,
            found=measured_with_gaps(cells, scale, are_random=True),
            scale=scale,
            time_series=time_series,
        )
    else:
        rows = load(replace(source, rows=ArrayBlocks(cells), score_range=None), settings.draws.n_jobs)
        build = partial(of_means, rows=rows, scale=scale, time_series=time_series)
    return Scoring(
        source,
        lambda table: replace(build(table), why_no_proof=why_dependent(table, False) or NO_RANGE),
        periods,
    )


def _with_gaps(source: ScoreTable, census: Census, settings: Settings) -> Scoring:
    cells = held(source, "--missing keep")
    counts = (cells == cells).sum(axis=0)
    if counts.min() == 0:
        raise InputError(
            f"{source.names[counts.argmin()]!r} has no score. Leave it out with --exclude (exclude=)."
        )
    span = f"{counts.min():,} to {counts.max():,}" if np.ptp(counts) else f"{counts[0]:,}"
    caveat = (
        f"Each candidate is scored on its own rows, {span} of them. That is fair only "
        "if the gaps have nothing to do with the scores."
    )
    source = replace(
        source,
        caveats=(*source.caveats, caveat),
        notes=(*source.notes, caveat),
        has_uneven_gaps=source.range_premise is None,
    )
    if settings.metric == "sharpe":
        return _by_sharpe_ratio(source, settings, has_gaps=True)
    scale = _scale(source, settings, *census.limits, census.binary)
    time_series = is_in_time(source, settings, may_wander=not census.binary)
    found = measured_with_gaps(cells, scale, are_random=time_series or source.range_premise is not None)
    if not time_series:  # a late start is no choice of rows
        refuse_telling_gaps(cells, source.names)
        if counts.min() < (1 - _MOST_LACKING) * len(cells) and not (source.tasks or source.range_premise):
            raise InputError(
                f"{source.names[counts.argmin()]!r} lacks {1 - counts.min() / len(cells):.0%} of the examples, "
                "which is too many for --missing keep. Score them, leave it out with --exclude, or if it skipped "
                "whole tasks, name their column with --by."
            )
    return Scoring(source, partial(of_measured, found=found, scale=scale, time_series=time_series))


def _by_macro_average(source: ScoreTable, settings: Settings) -> Scoring:
    assert source.tasks is not None
    if settings.metric == "sharpe" or (source.target and source.target.truth is not None):
        raise InputError(
            "--average macro is for plain means over rows. Each task's own figure is in its leaderboard."
        )
    rows = load(source, settings.draws.n_jobs)
    scale = _scale(source, settings, rows.lowest, rows.highest, rows.binary)
    found = measured_by_task(
        held(source, "--average macro"),
        source.tasks.codes.codes.astype(np.int64),
        scale,
        settings.draws.seed or 0,
    )
    time_series = is_in_time(source, settings, may_wander=not rows.binary)
    return Scoring(source, partial(of_measured, found=found, scale=scale, time_series=time_series))


def _by_metric(source: ScoreTable, target: Judging, settings: Settings) -> Scoring:
    from rademacher.metrics.base import Predictions

    assert isinstance(source.rows, ArrayBlocks)
    assert target.truth is not None
    metric, time_series, draws = target.metric, is_in_time(source, settings), settings.draws
    if (
        metric.judges_labels or metric.takes in ("rankings", "chances")
    ) and target.truth.min() == target.truth.max():
        raise InputError(f"The rows all have one label, and {metric.title} needs more.")
    is_own = metric.takes == "anything"
    if source.score_range not in (None, metric.limits) and not (is_own or metric.takes_range):
        raise InputError(
            f"--range (score_range=) does not apply to {metric.title}. For a proof on errors, use rmse "
            "or mae with a range."
        )
    scale = Scale(bool(source.lower_is_better), source.score_range if is_own else metric.limits)
    weights = None if target.weights is None else target.weights / target.weights.mean()
    sample = Predictions(
        target.truth, source.rows.array, source.score_range, draws.seed or 0, draws.n_jobs, None, weights
    )
    shared: Measured | None = None if is_own else metric.measure(sample)

    def evidence(table: ScoreTable) -> Evidence:
        found = shared or metric.measure(replace(sample, groups=_related(table, time_series)))
        low, high = scale.limits or (-np.inf, np.inf)
        if not low - 1e-9 <= found.effects.means.min() <= found.effects.means.max() <= high + 1e-9:
            raise InputError(f"The metric leaves the declared range, {low:g} to {high:g}. Correct the range.")
        result = of_measured(table, replace(found, is_weighted=weights is not None), scale, time_series)
        if metric.name != "rmse" or is_own or weights is not None:
            return result
        return _with_example(
            result, np.abs(sample.guesses[:, result.winner] - sample.truth), source, settings, 2
        )

    return Scoring(source, evidence)


def _related(table: ScoreTable, time_series: bool) -> Integers | None:
    """Each row's group, or its stretch of time."""
    if table.grouping:
        return table.grouping.numbered()
    return time_stretches(table.shape[0], table.times) if time_series else None
