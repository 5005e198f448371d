"""The public call: check the options, run each part, and put the figures into the user's units."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from rademacher.classes.tables import load
from rademacher.data import options
from rademacher.data.score_table import ScoreTable
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.evidence.base import Budget
from rademacher.evidence.means import of_means
from rademacher.evidence.scale import Scale
from rademacher.evidence.sharpe import of_sharpe_ratios, sharpe_contributions, yearly_periods
from rademacher.questions.compare import assumptions
from rademacher.questions.compare.folds import allowing_for_folds
from rademacher.questions.compare.prices import as_returns
from rademacher.results.comparison import Comparison, NewGroups
from rademacher.selection.backtest.returns import Returns
from rademacher.selection.figures import Figures
from rademacher.tables.doubts import settled
from rademacher.tables.sources import as_score_table

DEFAULT_DRAWS = 2000
_MOST_TRIED = 10**100


def compare(
    scores: Any,
    *,
    lower_is_better: bool | None = None,
    score_range: Sequence[float] | Literal["unbounded"] | None = None,
    baseline: Hashable | None = None,
    groups: Any = None,
    n_tried: int | None = None,
    time_series: bool | None = None,
    metric: Literal["mean", "sharpe"] = "mean",
    periods_per_year: float | None = None,
    prices: bool | None = None,
    id_column: Any = None,
    candidates: Any = None,
    include: Any = None,
    exclude: Any = None,
    y: Hashable | None = None,
    where: str | Sequence[str] | None = None,
    candidate_column: Any = None,
    score_column: Any = None,
    date_order: str | None = None,
    missing: str = "refuse",
    confidence: float = 0.95,
    n_draws: int = DEFAULT_DRAWS,
    rng: options.Rng = None,
    n_jobs: int | None = None,
) -> Comparison:
    """Say how much of the best score in a table is luck, and bound the winner's true score.

    Args:
        scores: A row for each example and a column for each candidate: an array, a data frame, a Dask
            collection, or what `read_scores` returns.
        lower_is_better: For losses. By default higher is better, unless the scores are named as losses.
        score_range: The lowest and highest score possible. Scores within [0, 1], and 0/1 losses, are taken
            to have that range unless this is "unbounded".
        baseline: The candidate over which to bound the winner's gain.
        groups: A column name, or a label for each row, where rows of one group are related. By default
            a column of individuals, such as patient_id, gives the groups. False makes all rows independent.
        n_tried: How many candidates were tried in all, those in the table included.
        time_series: Whether the rows are in time order. By default they are if indexed by dates.
        metric: "sharpe" ranks columns of returns by their annualised Sharpe ratio.
        periods_per_year: Rows a year, for the Sharpe ratio of rows without dates.
        prices: Whether the columns are prices or equity curves, to be turned into returns.
        id_column, candidates, include, exclude: Which columns of a data frame are what.
        y: The column of true labels. The candidates are then predictions, and score 1 where they equal it.
        where: The rows to use, such as "split=test".
        candidate_column, score_column: The same for a long table, which has a row for each score.
        date_order: "dmy" or "mdy", for dates such as 01/02/2024.
        missing: "refuse" missing scores, "drop" their rows, or count them as the "worst" score.
        confidence: How often each bound must hold.
        n_draws, rng, n_jobs: The number of sign draws, their seed, and the cores to use.
    """
    if callable(getattr(scores, "fit", None)):
        raise InputError(
            "compare takes a table of scores. For a search or estimators, call compare_search(search, X, y)."
        )
    delta = options.failure_probability(confidence)
    draws = Draws(options.draw_count(n_draws), options.seed_from(rng), options.thread_count(n_jobs))
    unbounded = isinstance(score_range, str) and score_range == "unbounded"
    _check_metric(metric, periods_per_year, lower_is_better)
    sharpe = metric == "sharpe"
    source = as_score_table(
        scores,
        id_column=id_column,
        candidates=candidates,
        include=include,
        exclude=exclude,
        y=y,
        where=where,
        groups=groups,
        candidate_column=candidate_column,
        score_column=score_column,
        date_order=date_order,
        missing=missing,
        score_range=None if unbounded else options.declared_range(score_range),
        lower_is_better=False if sharpe else lower_is_better,
        n_jobs=draws.n_jobs,
    )
    settings = _Settings(
        baseline=baseline,
        n_tried=n_tried,
        time_series=options.switch(time_series, "time_series"),
        metric=metric,
        periods_per_year=periods_per_year,
        prices=options.switch(prices, "prices"),
        unbounded=unbounded or sharpe,
        confidence=float(confidence),
        delta=delta,
        draws=draws,
    )
    result, others = settled(
        source, partial(_comparison, settings), lambda each: (each.co_winners, not each.proved)
    )
    return replace(result, other_readings=tuple(others)) if others else result


@dataclass(frozen=True, kw_only=True)
class _Settings:
    baseline: Hashable | None
    n_tried: int | None
    time_series: bool | None
    metric: str
    periods_per_year: float | None
    prices: bool | None
    unbounded: bool
    confidence: float
    delta: float
    draws: Draws


def _comparison(settings: _Settings, source: ScoreTable) -> Comparison:
    draws, sharpe = settings.draws, settings.metric == "sharpe"
    position, tried = source.baseline_position(settings.baseline), _tried_count(settings.n_tried, source)
    source = as_returns(source, settings.prices, sharpe=sharpe)
    rows = load(source, draws.n_jobs)
    limits = (
        None
        if settings.unbounded or settings.prices
        else source.limits(rows.lowest, rows.highest, rows.binary)
    )
    time_series = settings.time_series
    if time_series is None:
        time_series = sharpe or source.in_time(may_wander=not rows.binary)
    periods = yearly_periods(settings.periods_per_year, source.dates) if sharpe else None
    returns = Returns(source, rows, periods)
    if periods is not None:
        rows = load(sharpe_contributions(source, rows, periods), draws.n_jobs)
    budget = Budget(settings.delta, tried)

    def judged(table: ScoreTable) -> Figures:
        if sharpe:
            evidence = of_sharpe_ratios(table, rows, time_series)
        else:
            evidence = of_means(table, rows, Scale(bool(source.lower_is_better), limits), time_series)
        premises = *evidence.premises, assumptions.selection(evidence, tried)
        premises += () if position is None else (assumptions.NAMED_BEFOREHAND,)
        return Figures(evidence, table.names, position, budget, draws, settings.confidence, premises)

    figures, category, new_groups = judged(source), source.category, None
    evidence, scale = figures.evidence, figures.evidence.scale
    if category and category.clusters and evidence.unit == "row":
        wider = judged(replace(source, grouping=category))
        new_groups = NewGroups(
            column=category.name, n=category.codes.count, proved=wider.proved, calibrated=wider.calibrated
        )
    result = Comparison(
        n=evidence.n,
        winner=source.names[evidence.winner],
        co_winners=figures.named(evidence.co_winners),
        score=float(evidence.values[evidence.winner]),
        luck=figures.luck(),
        luck_status=figures.luck_status(),
        proved=figures.proved,
        why_no_proof=evidence.why_no_proof,
        calibrated=figures.calibrated,
        population=assumptions.population(evidence, source),
        new_groups=new_groups,
        could_be_best=figures.could_be_best(),
        could_be_best_status=figures.set_status(),
        baseline=figures.gain(),
        backtest=figures.backtest(returns),
        complexity=figures.complexity,
        rademacher=figures.rademacher(),
        metric=settings.metric,
        measure=source.measure,
        periods_per_year=periods,
        lower_is_better=scale.lower_is_better,
        score_range=scale.limits,
        unit=evidence.unit,
        n_units=evidence.n_units,
        n_tried=tried,
        confidence=settings.confidence,
        n_draws=draws.count,
        seed=draws.seed,
        ignored=dict(source.ignored),
        caveats=source.caveats,
        assumptions=(*assumptions.handling(evidence, source), *figures.premises),
        candidates=figures.candidates(),
        leads_by_chance=figures.leads_by_chance(),
    )
    return allowing_for_folds(result, source)


def _check_metric(metric: str, periods_per_year: float | None, lower_is_better: bool | None) -> None:
    if metric not in ("mean", "sharpe"):
        raise InputError(
            f"metric must be 'mean' or 'sharpe'; got {metric!r}. A log's metric goes to read_scores."
        )
    if metric == "sharpe" and lower_is_better:
        raise InputError(
            "A higher Sharpe ratio is better. Give returns, not losses, and drop --lower-is-better."
        )
    if metric == "mean" and periods_per_year is not None:
        raise InputError(
            '--periods-per-year annualises a Sharpe ratio: add --metric sharpe (metric="sharpe").'
        )


def _tried_count(n_tried: int | None, source: ScoreTable) -> int:
    width = source.shape[1]
    tried = width if n_tried is None else options.whole_number(n_tried, "--tried (n_tried)", 1)
    if not width <= tried <= _MOST_TRIED:
        raise InputError(
            f"--tried (n_tried) counts every candidate, the {width:,} in the table included, "
            f"so it must be from {width:,} to 1e100; got {tried:,}."
        )
    return tried
