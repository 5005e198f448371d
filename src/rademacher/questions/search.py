"""A scikit-learn search, with the luck taken out of its best score."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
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
    """Run a hyperparameter search, and say how much of its best score is luck.

    Call it in place of `search.fit(X, y)`. It fits every candidate once on each split, and gives their scores to
    `compare`. One validation split can give proved bounds, and folds give approximate ones.

    Args:
        search: A `GridSearchCV`, a `RandomizedSearchCV`, an estimator, or a dict of estimators by name. It is not
            changed. A candidate that fails is left out, unless the search has `error_score="raise"`.
        X: The features, in any form that the models take. They get every column.
        y: The label or value of each row.
        cv: A number of folds, a share to hold out such as 0.25, a splitter, or (train, test) pairs. The default is
            the search's own, or else 5.
        scoring: A scikit-learn scorer or its name. Or a function of (model, X, y) that returns one score, or a
            score for each row. Higher is better. The default is the search's own. If it has several, name one here
            or in its `refit`. If it has none, a `score` method that all the candidates share decides. Where that is
            plain accuracy or R², or they differ, the default is accuracy or negative squared error.
        metric: In place of `scoring`, a name such as "auc" or a function of (y, predictions), as in `compare`. A
            loss is negated.
        positive: The positive label, if it is not 1, True or "yes".
        sample_weight: Each row's weight in the score. The fits do not get it. The bounds are then approximate.
        groups: Which rows are related, as a column's name or a label for each row. By default a column such as
            patient_id gives the groups, and the bounds are about new groups. Except in a time series, a group is
            never split between training and validation. False says that all rows are independent.
        time_series: Whether the rows are in time order, which makes the bounds approximate. By default they are if
            they are sorted by date and have no groups, or if every fold looks forward.
        refit: Whether to refit the winner on all rows. By default it does, unless the search says not to. No bound
            covers the refitted model.
        fit_params: Keywords for `fit`. If scikit-learn's metadata routing is enabled, they go where it sends them.
            A value with an entry for each row is split with the rows. Without routing, give weights both here and
            as `sample_weight` to match `GridSearchCV`.
        score_range: The lowest and highest score that a row can get, or "unbounded". A proof needs the range,
            unless the scorer fixes it. If the score is no mean over rows, this is the range of its value.
        baseline: The candidate over which to bound the winner's gain, as its name or its dict of parameters.
        n_tried: How many candidates were tried on these rows in all, earlier searches included. By default it is
            those of this search.
        confidence: The chance that each bound holds. The default is 0.95.
        n_draws: The number of random draws behind the luck and the calibrated bounds. The default is 2,000.
        rng: A seed or a NumPy generator. The default is the seed 0. It sets every `random_state` left unset, and
            together with the rows, the split.
        n_jobs: The number of worker processes. The default is the search's own, or all cores if the work repays
            starting them.

    Returns:
        A `SearchComparison`: what `compare` returns, with the winner's parameters and fitted models.

    Raises:
        InputError: If the search is adaptive, if every candidate fails, or if a fit could see the validation rows,
            as through an `eval_set`.
        Question: If a column of `X` holds individuals or dates, and `groups` or `time_series` does not settle it.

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
    from rademacher.models.candidates import read_search
    from rademacher.models.judging import with_weights
    from rademacher.models.routing import routed
    from rademacher.models.rows import heeding_copies, model_rows
    from rademacher.models.scorers import default_scoring, either, read_scorer
    from rademacher.questions.model_scores import check_options
    from rademacher.questions.validate import validate

    seed = seed_from(rng)
    plan = read_search(search, either(scoring, metric), seed)
    overrides: dict[str, Any] = {"cv": cv, "refit": switch(refit, "refit"), "n_jobs": n_jobs}
    plan = replace(plan, **{name: value for name, value in overrides.items() if value is not None})
    data = heeding_copies(model_rows(X, y, groups, time_series, fits=True), groups)
    if data.times is not None and data.grouping is None and (data.times[1:] >= data.times[:-1]).all():
        time_series = True
    scorer = read_scorer(plan.scoring or default_scoring(plan.tasks(), data.y), data.y, positive)
    scorer = scorer.within(score_range)
    plan, params = routed(plan, scorer, fit_params or {})
    params = with_weights(params, sample_weight, scorer, data.n)
    options = {"baseline": _baseline_name(baseline, plan), "n_tried": n_tried, "rng": seed}
    options |= {"confidence": confidence, "n_draws": n_draws, "n_jobs": n_jobs}
    check_options([entry.name for entry in plan.entries], scorer, **options)
    notes = _scoring_notes(plan, scorer.name, fit_params or {}, params)
    return validate(
        plan, replace(data, params=params), scorer, time_series=time_series, notes=notes, **options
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
