"""A scikit-learn search, with the luck taken out of its best score."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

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
    metric: Any = None,
    positive: Any = None,
    sample_weight: Any = None,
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
    """Fit every candidate of a search once on each split, and `compare` their scores.

    Call it in place of `search.fit(X, y)`. One validation split gives proved bounds, and folds approximate ones.

    Args:
        search: A `GridSearchCV`, a `RandomizedSearchCV`, an estimator, or a dict of them by name. It is not
            changed.
        cv: A number of folds, a share to hold out (0.25), a splitter or (train, test) pairs. By default
            the search's own, or 5.
        scoring: A scorer or its name, or a function of (model, X, y) that returns one score or one a row. By
            default the search's or the estimators' own, or else accuracy or negative squared error. Higher is
            better.
        metric: In place of `scoring`, a name or a function of (y, predictions), as in `compare`. A loss is negated.
        positive: The positive label, where that is not 1, True or "yes".
        sample_weight: Each row's weight in the score. The fits do not get it.
        groups: A column of X, or one label a row. A group is never split between training and validation,
            and counts as a unit. By default a column such as patient_id gives them; False says there are none.
        time_series: Whether the rows are in time order. By default they are if they have dates, or every
            fold looks forward.
        refit: Whether to refit the winner on all rows. By default as the search says, or yes.
        fit_params: Passed to `fit`, or where scikit-learn's metadata routing sends them if that is enabled. A
            value with one entry a row is split with the rows.
        score_range: The lowest and highest score that a row can get, where the scorer does not fix them.
        baseline: The name, or the dict of parameters, of the candidate over which to bound the gain.
        n_tried: How many candidates were tried on these rows in all, earlier searches included.
        rng: The seed of the sign draws, and of every `random_state` left unset.
        n_jobs: Worker processes; by default the search's own, or all cores if the work repays starting them.

    Examples:
        >>> import rademacher
        >>> from sklearn.datasets import load_breast_cancer
        >>> from sklearn.tree import DecisionTreeClassifier as Tree
        >>> X, y = load_breast_cancer(return_X_y=True)
        >>> trees = {depth: Tree(max_depth=depth) for depth in (1, 2, 3)}
        >>> rademacher.compare_search(trees, X, y, cv=0.3).proved > 0.8
        True
    """
    import_extra("sklearn", "sklearn")
    from rademacher.models import candidates, judging
    from rademacher.models.examples import ModelData
    from rademacher.models.learners import fit_seed, reporting_failure
    from rademacher.models.routing import routed
    from rademacher.models.scorers import default_scoring, either, read_scorer
    from rademacher.models.sweep import Trial, sweep
    from rademacher.models.targets import shared_task
    from rademacher.models.validation import plan_validation
    from rademacher.questions.model_scores import check_options, compared

    seed = seed_from(rng)
    plan = candidates.read_search(search, either(scoring, metric), seed)
    refit = plan.refit if switch(refit, "refit") is None else refit
    fits = [base.template for base in plan.bases()]
    data = ModelData.of(X, y, groups, time_series, fits=fits, held_out=False)
    X, y, n, groups = data.X, data.y, len(data.y), data.groups
    if data.times is not None and groups is None and (data.times[1:] >= data.times[:-1]).all():
        time_series = True
    tasks = plan.tasks()
    scorer = read_scorer(plan.scoring or default_scoring(shared_task(tasks, y, n)), y, positive)
    plan, params = routed(plan, scorer, fit_params or {})
    params = judging.with_weights(params, sample_weight, scorer, n)
    validation = plan_validation(
        plan.cv if cv is None else cv,
        X,
        y,
        classifier=tasks == {"classification"},
        given_labels=judging.holds_given_labels(scorer, params),
        groups=groups,
        time_series=time_series,
        seed=seed,
    )
    options = {"score_range": score_range, "baseline": _baseline_name(baseline, plan), "rng": seed}
    options |= {"confidence": confidence, "n_draws": n_draws, "n_jobs": n_jobs}
    check_options([entry.name for entry in plan.entries], scorer, n_tried=n_tried, **options)

    single = len(validation.splits) == 1
    times = np.arange(n) if validation.time_series else None
    held = judging.HeldOut([test for _, test in validation.splits], y, groups, times, params, seed)
    trial = partial(Trial, X, y, seed=fit_seed(seed), keeps_models=single)
    workers = plan.n_jobs if n_jobs is None else n_jobs
    judge, swept = judging.judged(scorer, held, lambda judge: sweep(plan, trial(judge), validation, workers))
    if options["baseline"] in swept.failed:
        raise InputError(f"The baseline failed. {swept.failed[options['baseline']]}")
    names = [entry.name for entry in swept.entries]
    comparison = compared(
        swept.scores,
        names,
        judge,
        grouping=data.grouping and data.grouping.take(validation.rows),
        dependence=validation.dependence or (None if validation.time_series else data.dependence),
        widening=validation.widening,
        ignored=dict.fromkeys(map(str, swept.failed), "it failed"),
        notes=(
            *data.notes,
            *plan.notes,
            *validation.notes,
            *_scoring_notes(plan, scorer.name, fit_params or {}, params),
        ),
        time_series=validation.time_series,
        n_tried=n_tried or swept.n_tried,
        **options,
    )

    winner = swept.entries[names.index(comparison["winner"])]
    validated = swept.models.get(winner.name)
    with reporting_failure(f"The refit of {winner.name}"):
        if single and validated is None:  # a tie that rounding broke the other way
            validated = trial(judge).fitted(winner.learner(), winner.fit_params, validation.splits[0][0])
        best = (
            trial(judge).fitted(winner.learner(), winner.fit_params, None, one_thread=False)
            if refit
            else validated
        )
    return SearchComparison(
        **comparison,
        n_splits=len(validation.splits),
        best_params=dict(winner.parameters),
        refitted=bool(refit),
        failed=swept.failed,
        best_estimator=best,
        validated_estimator=validated,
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


def _scoring_notes(
    plan: "Search", scoring: str, fit_params: Mapping[str, Any], for_scorer: Mapping[str, Any]
) -> list[str]:
    notes = []
    if plan.scoring is None and scoring == "neg_mean_squared_error":
        notes.append('Squared error stands in for the default R². For R² itself, pass scoring="r2".')
    if "sample_weight" not in for_scorer and any(name.endswith("sample_weight") for name in fit_params):
        notes.append(
            "The sample weights shape the fits only: every row counts equally in a score, unless you pass "
            "sample_weight= too."
        )
    return notes
