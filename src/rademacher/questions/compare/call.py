"""The public call: check the options, run each part, and put the figures into the user's units."""

from collections.abc import Hashable, Sequence
from difflib import get_close_matches
from typing import Any, Literal

from rademacher.classes.tables import load
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.inputs import options
from rademacher.inputs.scores import as_score_table
from rademacher.inputs.table import ScoreTable
from rademacher.questions.compare import assumptions
from rademacher.questions.compare.contest import Contest, pool_rows
from rademacher.questions.compare.figures import Figures
from rademacher.questions.compare.scale import Scale
from rademacher.questions.compare.sharpe import sharpe_contributions, yearly_periods
from rademacher.reports.text import listed
from rademacher.results.comparison import Comparison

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
    id_column: Any = None,
    candidates: Any = None,
    exclude: Any = None,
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
        lower_is_better: For losses. By default higher is better, unless an evaluation log says otherwise.
        score_range: The lowest and highest score possible. Scores within [0, 1] are taken to have that
            range unless this is "unbounded".
        baseline: The candidate over which to bound the winner's gain.
        groups: A column name, or a label for each row, where rows of one group are related.
        n_tried: How many candidates were tried in all, those in the table included.
        time_series: Whether the rows are in time order. By default they are if indexed by dates.
        metric: "sharpe" ranks columns of returns by their annualised Sharpe ratio.
        periods_per_year: Rows a year, for the Sharpe ratio of rows without dates.
        id_column, candidates, exclude: Which columns of a data frame are what.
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
        exclude=exclude,
        groups=groups,
        candidate_column=candidate_column,
        score_column=score_column,
        date_order=date_order,
        missing=missing,
        score_range=None if unbounded else options.declared_range(score_range),
        lower_is_better=options.switch(lower_is_better, "lower_is_better"),
        n_jobs=draws.n_jobs,
    )
    position = _baseline_position(baseline, source)
    tried = _tried_count(n_tried, source)
    if options.switch(time_series, "time_series") is None:
        time_series = sharpe or source.timed or source.dates is not None
    periods = yearly_periods(periods_per_year, source.dates) if sharpe else None

    rows = load(source, draws.n_jobs)
    limits = source.score_range or ((0.0, 1.0) if 0 <= rows.lowest <= rows.highest <= 1 else None)
    if periods is not None:
        rows = load(sharpe_contributions(source, rows, periods), draws.n_jobs)
    scale = Scale(bool(source.lower_is_better), None if unbounded or sharpe else limits)
    units, unit, leak = pool_rows(rows, source, scale, bool(time_series))
    contest = Contest(
        rows, units, unit, leak, scale, not (time_series or source.dependence), position, tried, delta
    )

    premises = assumptions.premises(contest, source, source.score_range is not None)
    figures = Figures(contest, draws, source.names, float(confidence), premises)
    return Comparison(
        n=rows.n,
        winner=source.names[contest.winner],
        co_winners=figures.named(contest.co_winners),
        score=float(rows.means[contest.winner]),
        luck=figures.luck(),
        proved=figures.proved,
        why_no_proof=assumptions.why_no_proof(contest, source, bool(time_series), sharpe),
        calibrated=figures.calibrated(),
        could_be_best=figures.could_be_best(),
        could_be_best_status=figures.set_status(),
        baseline=figures.gain(),
        complexity=figures.complexity,
        rademacher=figures.rademacher(),
        metric=metric,
        periods_per_year=periods,
        lower_is_better=scale.lower_is_better,
        score_range=scale.limits,
        unit=unit,
        n_units=units.n,
        n_tried=tried,
        confidence=float(confidence),
        n_draws=draws.count,
        seed=draws.seed,
        ignored=dict(source.ignored),
        assumptions=(*assumptions.handling(contest, source), *premises),
        candidates=figures.candidates(),
        leads_by_chance=figures.leads_by_chance(),
    )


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


def _baseline_position(baseline: Hashable | None, source: ScoreTable) -> int | None:
    if baseline is None:
        return None
    spelled = list(map(str, source.names))
    if str(baseline) in spelled:
        return spelled.index(str(baseline))
    if str(baseline) in source.ignored:
        raise InputError(
            f"The baseline {baseline!r} was not taken as a candidate: {source.ignored[str(baseline)]}. "
            "If it is one, name every candidate with --candidates (candidates=)."
        )
    similar = get_close_matches(str(baseline), spelled[:10_000])
    hint = (
        f"The nearest names are {listed(similar)}" if similar else f"The candidates are {listed(spelled, 8)}"
    )
    raise InputError(f"The baseline {baseline!r} is not a candidate. {hint}.")


def _tried_count(n_tried: int | None, source: ScoreTable) -> int:
    width = source.shape[1]
    tried = width if n_tried is None else options.whole_number(n_tried, "--tried (n_tried)", 1)
    if not width <= tried <= _MOST_TRIED:
        raise InputError(
            f"--tried (n_tried) counts every candidate, the {width:,} in the table included, "
            f"so it must be from {width:,} to 1e100; got {tried:,}."
        )
    return tried
