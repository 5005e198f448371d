"""A scikit-learn search, with the luck taken out of its best score."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from rademacher.data.options import Rng, seed_from, switch
from rademacher.errors import InputError, import_extra
from rademacher.results.search import SearchComparison

if TYPE_CHECKING:
    from rademacher.models.candidates import Search


def compare_search(
    search: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = None,
    scoring: Any = None,
    groups: Any = None,
    time_series: bool | None = None,
    refit: bool | None = None,
    fit_params: Mapping[str, Any] | None = None,
    score_range: Sequence[float] | Literal["unbounded"] | None = None,
    baseline: Hashable | Mapping[str, Any] | None = None,
    n_tried: int | None = None,
    confidence: float = 0.95,
    n_draws: int = 2000,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> SearchComparison:
    """Fit every candidate of a search once on each split, and `compare` their scores row by row.

    Call it in place of `search.fit(X, y)`. One validation split gives proved bounds, and folds approximate ones.

    Args:
        search: A `GridSearchCV`, a `RandomizedSearchCV`, or a dict of estimators by name. It is not changed.
        cv: A number of folds, a share to hold out (0.25), a splitter or (train, test) pairs. By default
            the search's own, or 5.
        scoring: A scorer that is a mean over rows, or one that returns a score for each row. By default the
            search's own, or else accuracy or negative squared error. Higher is better.
        groups: A column of X, or one label a row. A group is never split between training and validation,
            and counts as a unit. By default a column such as patient_id gives them; False says there are none.
        time_series: Whether the rows are in time order. By default they are if they have dates, or every
            fold looks forward.
        refit: Whether to refit the winner on all rows. By default as the search says, or yes.
        fit_params: Passed to `fit`; a value with one entry a row is split with the rows.
        score_range: The lowest and highest score that a row can get, where the scorer does not fix them.
        baseline: The name, or the dict of parameters, of the candidate over which to bound the gain.
        n_tried: How many candidates were tried on these rows in all, earlier searches included.
        rng: The seed of the sign draws, and of every `random_state` left unset.
        n_jobs: Worker processes; by default the search's own, or all cores if the work repays starting them.
    """
    import_extra("sklearn", "sklearn")
    from rademacher.models import candidates
    from rademacher.models.examples import ModelData
    from rademacher.models.learners import fit_seed, reporting_failure
    from rademacher.models.scorers import default_scoring, row_scorer
    from rademacher.models.sweep import Trial, sweep
    from rademacher.models.targets import shared_task
    from rademacher.models.validation import plan_validation
    from rademacher.questions.model_scores import check_options, compared

    seed = seed_from(rng)
    plan = candidates.read_search(search, scoring, seed)
    refit = plan.refit if switch(refit, "refit") is None else refit
    fits = [entry.base.template for entry in {id(entry.base): entry for entry in plan.entries}.values()]
    data = ModelData.of(X, y, groups, time_series, fits=fits, held_out=False)
    X, y, n, groups = data.X, data.y, len(data.y), data.groups
    if data.times is not None and groups is None and (data.times[1:] >= data.times[:-1]).all():
        time_series = True
    tasks = plan.tasks()
    scorer = row_scorer(plan.scoring or default_scoring(shared_task(tasks, y, n)), y)
    validation = plan_validation(
        plan.cv if cv is None else cv,
        X,
        y,
        classifier=tasks == {"classification"},
        groups=groups,
        time_series=time_series,
        seed=seed,
    )
    options = {"score_range": score_range, "baseline": _baseline_name(baseline, plan), "rng": seed}
    options |= {"confidence": confidence, "n_draws": n_draws, "n_jobs": n_jobs}
    check_options([entry.name for entry in plan.entries], scorer, n_tried=n_tried, **options)

    single = len(validation.splits) == 1
    trial = Trial(X, y, fit_params or {}, scorer, fit_seed(seed), keeps_models=single)
    swept = sweep(plan, trial, validation, plan.n_jobs if n_jobs is None else n_jobs)
    if options["baseline"] in swept.failed:
        raise InputError(f"The baseline failed. {swept.failed[options['baseline']]}")
    names = [entry.name for entry in swept.entries]
    comparison = compared(
        swept.scores,
        names,
        scorer,
        grouping=data.grouping and data.grouping.take(validation.rows),
        dependence=validation.dependence or (None if validation.time_series else data.dependence),
        widening=validation.widening,
        ignored=dict.fromkeys(map(str, swept.failed), "it failed"),
        notes=(
            *data.notes,
            *plan.notes,
            *validation.notes,
            *_scoring_notes(plan, scorer.name, trial.fit_params),
        ),
        time_series=validation.time_series,
        n_tried=n_tried or swept.n_tried,
        **options,
    )

    winner = swept.entries[names.index(comparison["winner"])]
    validated = swept.models.get(winner.name)
    with reporting_failure(f"The refit of {winner.name}"):
        if single and validated is None:  # a tie that rounding broke the other way
            validated = trial.fitted(winner.learner(), validation.splits[0][0])
        best = trial.fitted(winner.learner(), None, one_thread=False) if refit else validated
    return SearchComparison(
        **comparison,
        scoring=scorer.name,
        n_splits=len(validation.splits),
        best_params=dict(winner.parameters),
        refitted=bool(refit),
        failed=swept.failed,
        best_estimator=best,
        validated_estimator=validated,
        row_scores=dict(zip(names, swept.scores.T, strict=True)),
        rows=validation.rows,
    )


def _baseline_name(baseline: Any, plan: "Search") -> Any:
    if not isinstance(baseline, Mapping):
        return baseline
    matches = [entry.name for entry in plan.entries if baseline.items() <= entry.parameters.items()]
    if len(matches) != 1:
        raise InputError(
            f"The baseline {dict(baseline)} matches {len(matches):,} candidates; it must match one."
        )
    return matches[0]


def _scoring_notes(plan: "Search", scoring: str, fit_params: Mapping[str, Any]) -> list[str]:
    notes = []
    if plan.scoring is None and scoring == "neg_mean_squared_error":
        notes.append("Squared error stands in for the default R², which is not a mean over rows.")
    if any(name.endswith("sample_weight") for name in fit_params):
        notes.append("The sample weights shape the fits only: every row counts equally in a score.")
    return notes
