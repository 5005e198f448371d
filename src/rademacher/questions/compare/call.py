"""The public call: check the options, run each part, and put the figures into the user's units."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from rademacher.data import options
from rademacher.data.score_table import ScoreTable
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.evidence.base import Budget
from rademacher.questions.compare import assumptions
from rademacher.questions.compare.folds import allowing_for_folds
from rademacher.questions.compare.prices import as_returns
from rademacher.questions.compare.scoring import Settings, scored
from rademacher.results.comparison import Comparison, NewGroups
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
    metric: str | Callable[[Any, Any], Any] = "mean",
    periods_per_year: float | None = None,
    prices: bool | None = None,
    id_column: Any = None,
    candidates: Any = None,
    include: Any = None,
    exclude: Any = None,
    y: Any = None,
    positive: Any = None,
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
        metric: "sharpe" ranks columns of returns by their annualised Sharpe ratio. With `y`, a name such as "auc",
            "f1" or "rmse", or a function of (y, predictions); accuracy by default.
        periods_per_year: Rows a year, for the Sharpe ratio of rows without dates.
        prices: Whether the columns are prices or equity curves, to be turned into returns.
        id_column, candidates, include, exclude: Which columns of a data frame are what.
        y: The true labels or values, or their column's name. The candidates are then predictions.
        positive: The positive label, where that is not 1, True or "yes".
        where: The rows to use, such as "split=test".
        candidate_column, score_column: The same for a long table, which has a row for each score.
        date_order: "dmy" or "mdy", for dates such as 01/02/2024.
        missing: "refuse" missing scores, "drop" their rows, count them as the "worst" score, or "keep" the
            rest and score each candidate on its own rows.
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
    judges_predictions = metric not in ("mean", "sharpe")
    has_labels = y is not None or bool(
        getattr(scores, "target", None) if isinstance(scores, ScoreTable) else None
    )
    _check_metric(metric, has_labels, periods_per_year, lower_is_better)
    sharpe = metric == "sharpe"
    source = as_score_table(
        scores,
        id_column=id_column,
        candidates=candidates,
        include=include,
        exclude=exclude,
        y=y,
        metric=metric if judges_predictions else None,
        positive=positive,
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
    settings = Settings(
        baseline=baseline,
        n_tried=n_tried,
        time_series=options.switch(time_series, "time_series"),
        metric="mean" if judges_predictions else str(metric),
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


def _comparison(settings: Settings, source: ScoreTable) -> Comparison:
    draws, sharpe = settings.draws, settings.metric == "sharpe"
    position, tried = source.baseline_position(settings.baseline), _tried_count(settings.n_tried, source)
    source = as_returns(source, settings.prices, sharpe=sharpe)
    scoring = scored(source, settings)
    source = scoring.source
    budget = Budget(settings.delta, tried)

    def judged(table: ScoreTable) -> Figures:
        evidence = scoring.evidence(table)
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
        complexity=figures.complexity,
        rademacher=figures.rademacher(),
        metric=source.target.metric.name if source.target else settings.metric,
        metric_title=source.target.metric.title if source.target else "Sharpe ratio" if sharpe else "score",
        trivial_score=source.target.trivial if source.target else None,
        measure=source.measure,
        periods_per_year=scoring.periods_per_year,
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


def _check_metric(
    metric: Any, has_labels: bool, periods_per_year: float | None, lower_is_better: bool | None
) -> None:
    if metric not in ("mean", "sharpe") and not has_labels:
        raise InputError(
            f"metric must be 'mean' or 'sharpe' for a table of scores; got {metric!r}. To judge predictions, give "
            "the true values as y. A log's metric goes to read_scores."
        )
    if metric == "sharpe" and has_labels:
        raise InputError("A Sharpe ratio is of returns, which have no labels. Leave out --target (y=).")
    if metric == "sharpe" and lower_is_better:
        raise InputError(
            "A higher Sharpe ratio is better. Give returns, not losses, and drop --lower-is-better."
        )
    if metric != "sharpe" and periods_per_year is not None:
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
