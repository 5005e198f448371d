"""The public call: check the options, run each part, and put the figures into the user's units."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any, Literal

from rademacher.data import options
from rademacher.data.score_table import ScoreTable
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.evidence.base import Budget
from rademacher.evidence.runs import over_runs
from rademacher.layout.layout import Layout
from rademacher.questions.compare import assumptions, judge, suite
from rademacher.questions.compare.baseline import without_filled_baseline
from rademacher.questions.compare.flipped import with_flips
from rademacher.questions.compare.folds import widened, with_allowance
from rademacher.questions.compare.prices import as_returns
from rademacher.questions.compare.scoring import Settings, is_in_time, scored
from rademacher.questions.finalists import refuse_adaptive_search
from rademacher.results.comparison import Comparison
from rademacher.results.comparison_figures import NewGroups
from rademacher.selection.figures import Figures
from rademacher.selection.flips import Named
from rademacher.tables.sources import answered, told_so_far

DEFAULT_DRAWS = 2000


def compare(
    scores: Any,
    *,
    lower_is_better: bool | None = None,
    score_range: Sequence[float] | Literal["unbounded"] | None = None,
    baseline: Hashable | None = None,
    challenger: Hashable | None = None,
    groups: Any = None,
    category: Any = None,
    fold: Hashable | None = None,
    runs: Hashable | None = None,
    by: Any = None,
    average: Literal["pooled", "macro"] | None = None,
    n: Any = None,
    human: Any = None,
    pass_at: int | None = None,
    attempts: int | str | None = None,
    n_tried: int | None = None,
    looks: int | Literal["any"] | None = None,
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
    sample_weight: Any = None,
    where: str | Sequence[str] | None = None,
    candidate_column: Any = None,
    score_column: Any = None,
    transpose: bool = False,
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
        lower_is_better: The direction. Arrays default to higher; a data frame's is asked unless it is plain.
        score_range: The lowest and highest score possible. Scores within [0, 1], and 0/1 losses, are taken
            to have that range unless this is "unbounded".
        baseline: The candidate over which to bound the winner's gain.
        challenger: A candidate named beforehand, whose own score and gain to bound. Beside a baseline and one
            other candidate, it is that one.
        by: The column of tasks, or a label for each row. Each task then gets a leaderboard of its own.
        average: With `by`, whether overall each row counts equally ("pooled", the default) or each task does ("macro").
        n: For a table of averages with a row for each candidate: the number of examples, or its column.
        human: People's scores on a random part of the rows, if the table's are a model judge's: a column for
            each candidate, by name or as an array, with NaN elsewhere.
        pass_at: The k of pass@k, which is estimated from the repeats that share an id.
        attempts: If the cells count successes, the number of attempts, or its column.
        groups: A column name, or a label for each row, where rows of one group are related. By default
            a column of individuals, such as patient_id, gives the groups. False makes all rows independent.
        category: A column, or several, whose values are part of the population, such as a topic.
        fold: The column of cross-validation folds. They share training rows, so no bound is proved.
        runs: The column of separately trained runs, such as seeds. The bounds are then about a new run of each
            method, and are approximate.
        n_tried: How many candidates were tried in all, those in the table included.
        looks: For a table that is still growing: how many times you will look in all, or "any".
        time_series: Whether the rows are in time order. By default they are if indexed by dates.
        metric: "sharpe" ranks columns of returns by their annualised Sharpe ratio. With `y`, a name such as "auc",
            "f1" or "rmse", or a function of (y, predictions); accuracy by default.
        periods_per_year: Rows a year, for the Sharpe ratio of rows without dates.
        prices: Whether the columns are prices or equity curves, to be turned into returns.
        id_column: The column, or the columns, that name the examples. Rows that share an id are averaged.
        candidates: The candidates to compare, as names or as patterns such as "gpt*".
        include: Columns that are candidates although they look like something else.
        exclude: Columns, or candidates of a long table, that play no part.
        y: The true labels or values, or their column's name. The candidates are then predictions.
        positive: The positive label, where that is not 1, True or "yes". Beside `score_column`, the word
            that marks a pass.
        sample_weight: How much each row counts: a column's name, or one weight a row. The bounds are then
            approximate.
        where: The rows to use, such as "split=test".
        candidate_column: In a long table, which has a row for each score, the columns that name the candidate.
        score_column: In a long table, the column of scores.
        transpose: The rows are candidates and the columns are examples.
        date_order: "dmy" or "mdy", for dates such as 01/02/2024.
        missing: "refuse" missing scores, "drop" their rows, count them as the "worst" score, or "keep" the
            rest and score each candidate on its own rows. With "worst", the rows that a baseline lacks are left out.
        confidence: How often each bound must hold.
        n_draws: The number of random draws behind the estimates.
        rng: Their seed, or a NumPy generator. The default gives the same answer on every run.
        n_jobs: The number of cores to use. It never changes the answer.

    Returns:
        The winner with its luck and its bounds, and the ranking. Print it for a summary.

    Raises:
        Question: If the table's meaning is neither told nor plain. Its `readings` are the possible answers.
        AdaptiveSearchError: If `scores` is a search that tuned on these rows, such as an Optuna study.
        InputError: If the data or the options cannot be used. The two above are kinds of it.

    Examples:
        >>> import numpy as np, rademacher
        >>> scores = np.random.default_rng(0).random((500, 100)) < 0.7  # all are truly at 0.7
        >>> result = rademacher.compare(scores)
        >>> print(f"{result.score:.2f} seen, {result.proved:.2f} proved")
        0.74 seen, 0.67 proved
    """
    given = locals()
    refuse_adaptive_search(scores)
    if callable(getattr(scores, "fit", None)):
        raise InputError(
            "compare takes a table of scores. For a search or estimators, call compare_search(search, X, y)."
        )
    delta = options.failure_probability(confidence)
    draws = Draws(options.draw_count(n_draws), options.seed_from(rng), options.thread_count(n_jobs))
    unbounded = isinstance(score_range, str) and score_range == "unbounded"
    if looks is not None and looks != "any":
        looks = options.whole_number(looks, '--looks (looks=), unless it is "any",', 1, 10**6)
    sharpe = metric == "sharpe"
    told = {field.name: given.get(field.name) for field in fields(Layout)} | {
        "metric": None if metric in ("mean", "sharpe") else metric,
        "score_range": None if unbounded else score_range,
        "lower_is_better": False if sharpe else lower_is_better,
    }
    _check_sharpe(sharpe, told_so_far(scores, told), periods_per_year, lower_is_better)

    def answer(source: ScoreTable, *, is_trial: bool = False) -> Comparison:
        layout = source.origin[1]
        settings = Settings(
            baseline=baseline,
            challenger=challenger,
            average=_checked_average(average, source),
            n_tried=n_tried,
            time_series=layout.time_series,
            metric="sharpe" if sharpe else "mean",
            periods_per_year=periods_per_year,
            prices=layout.prices,
            unbounded=unbounded or sharpe,
            confidence=float(confidence),
            delta=delta / (looks if isinstance(looks, int) else 1),
            looks=looks,
            draws=replace(draws, count=2) if is_trial else draws,
            is_trial=is_trial,
        )
        return _answer(settings, source)

    return answered(scores, told, draws.n_jobs, answer, partial(answer, is_trial=True))


def _answer(settings: Settings, source: ScoreTable) -> Comparison:
    if source.human is not None:
        table, limits = judge.corrected(without_filled_baseline(source, settings), settings.draws.seed or 0)
        return judge.within(_comparison(settings, table), limits)
    if source.tasks:
        return suite.by_task(source, settings, _comparison)
    suite.ask_about_absence(source)
    return _comparison(settings, without_filled_baseline(source, settings))


def _comparison(settings: Settings, source: ScoreTable) -> Comparison:
    draws, sharpe = settings.draws, settings.metric == "sharpe"
    named, tried = _named(source, settings), settings.tried(source)
    source = as_returns(source, settings.prices, sharpe=sharpe)
    scoring = scored(source, settings)
    source = with_allowance(scoring.source, time_series=is_in_time(source, settings) and not source.grouping)
    budget = Budget(
        settings.delta, tried, settings.n_unranked, draws.seed or 0, draws.count, settings.is_trial
    )

    def judged(table: ScoreTable) -> Figures:
        evidence = replace(scoring.evidence(table), widening=table.widening)
        evidence = evidence if table.runs is None else over_runs(evidence, table.runs)
        if settings.looks == "any" and not evidence.holds_at_any_size:
            raise InputError(
                "--looks any needs a mean of bounded scores on independent rows. For these, give the number of looks "
                "that you plan, as in --looks 5 (looks=5)."
            )
        premises = (
            *evidence.premises,
            assumptions.selection(evidence, budget),
            assumptions.looking(settings.looks),
        )
        premises += () if named.baseline is None else (assumptions.NAMED_BEFOREHAND,)
        return Figures(evidence, table.names, named, budget, draws, settings.confidence, premises)

    figures, category, new_groups = judged(source), source.category, None
    evidence, scale = figures.evidence, figures.evidence.scale
    if (
        category
        and category.clusters
        and evidence.unit == "row"
        and not (source.tasks or evidence.holds_at_any_size)
    ):
        wider = judged(replace(source, grouping=category))
        new_groups = NewGroups(
            column=category.name, n=category.codes.count, proved=wider.proved, calibrated=wider.calibrated
        )
    challenger, average = figures.challenger(), None if settings.is_one_task else settings.average
    has_row_scores = not (
        sharpe or source.sizes is not None or (source.target and source.target.truth is not None)
    )
    if challenger and named.challenger is not None and named.baseline is not None:
        challenger = replace(challenger, more_rows=challenger.rows_to_settle())
        if has_row_scores and not source.range_premise:
            challenger = with_flips(challenger, source, named.challenger, named.baseline)
    backtest = figures.backtest(scoring.returns)
    if backtest and backtest.p_value and isinstance(settings.looks, int):
        backtest = replace(backtest, p_value=min(1.0, backtest.p_value * settings.looks))
    order, candidates = figures.standings(can_wait=scoring.owns_cells or settings.is_trial)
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
        population=f"{assumptions.population(evidence, source, average)} {evidence.about}".strip(),
        new_groups=new_groups,
        could_be_best=figures.could_be_best(),
        could_be_best_status=figures.set_status(),
        ranks_status=order.status,
        order=order,
        baseline=figures.gain(),
        backtest=backtest,
        challenger=challenger,
        average=average,
        has_uneven_gaps=source.has_uneven_gaps,
        complexity=figures.complexity(),
        rademacher=figures.rademacher(),
        metric=source.target.metric.name if source.target else settings.metric,
        metric_title=source.target.metric.title if source.target else "Sharpe ratio" if sharpe else "score",
        judges_labels=bool(source.target and source.target.metric.judges_labels),
        trivial_score=source.target.trivial if source.target else None,
        measure=source.measure,
        periods_per_year=scoring.periods_per_year,
        lower_is_better=scale.lower_is_better,
        score_range=scale.limits,
        unit=evidence.unit,
        n_units=evidence.n_units,
        n_tried=tried,
        looks=settings.looks,
        confidence=settings.confidence,
        n_draws=draws.count,
        seed=draws.seed,
        layout=source.layout,
        ignored=dict(source.ignored),
        caveats=source.caveats,
        assumptions=(
            *assumptions.handling(evidence, source),
            *figures.premises,
            *figures.challenger_premises,
        ),
        candidates=candidates,
        leads_by_chance=figures.leads_by_chance(),
    )
    return widened(result, source.widening)


def _check_sharpe(
    sharpe: bool, told: Layout, periods_per_year: float | None, lower_is_better: bool | None
) -> None:
    if sharpe and told.y is not None:
        raise InputError("A Sharpe ratio is of returns, which have no labels. Leave out --target (y=).")
    if sharpe and lower_is_better:
        raise InputError(
            "A higher Sharpe ratio is better. Give returns, not losses, and drop --lower-is-better."
        )
    if not sharpe and periods_per_year is not None:
        raise InputError(
            '--periods-per-year annualises a Sharpe ratio: add --metric sharpe (metric="sharpe").'
        )


def _checked_average(average: str | None, source: ScoreTable) -> str | None:
    if average not in (None, "pooled", "macro"):
        raise InputError(f'average must be "pooled" or "macro"; got {average!r}.')
    if average == "macro" and not source.tasks:
        raise InputError("--average macro needs the tasks. Name their column with --by (by=).")
    return (average or source.average or "pooled") if source.tasks else None


def _named(source: ScoreTable, settings: Settings) -> Named:
    baseline, challenger = (source.named_position(getattr(settings, role), role) for role in Named._fields)
    if challenger is None and baseline is not None and source.shape[1] == 2 and not source.tasks:
        challenger = 1 - baseline
    if challenger is not None and challenger == baseline:
        raise InputError("The challenger and the baseline are one candidate. Name two.")
    return Named(baseline, challenger)
