"""Fit a search's candidates on its splits, compare their scores, and refit the winner."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rademacher.errors import InputError
from rademacher.models import judging
from rademacher.models.candidates import Search
from rademacher.models.examples import ModelData
from rademacher.models.leaks import refuse_leaks
from rademacher.models.learners import fit_seed, reporting_failure
from rademacher.models.scorers import Scorer
from rademacher.models.sweep import Trial, sweep
from rademacher.models.validation import plan_validation
from rademacher.questions.model_scores import compared
from rademacher.results.search import SearchComparison


def validate(
    search: Search,
    data: ModelData,
    scorer: Scorer,
    params: Mapping[str, Any],
    *,
    time_series: bool | None,
    notes: Sequence[str] = (),
    n_tried: int | None = None,
    **options: Any,
) -> SearchComparison:
    """`params` go to the scorer, and `options`, whose `rng` is a seed, to `compare`."""
    seed, groups, baseline = options["rng"], data.groups, options.get("baseline")
    validation = plan_validation(
        search.cv,
        data.X,
        data.y,
        classifier=search.tasks() == {"classification"},
        given_labels=judging.holds_given_labels(scorer, params),
        groups=groups,
        time_series=time_series,
        seed=seed,
    )
    splits, times = validation.splits, np.arange(len(data.y)) if validation.time_series else None
    held = judging.HeldOut([test for _, test in splits], data.y, groups, times, params, seed)
    for shared in {id(entry.fit_params): entry.fit_params for entry in search.entries}.values():
        refuse_leaks(shared, data.X, data.y, held.tests)
    trial = partial(Trial, data.X, data.y, seed=fit_seed(seed))
    judge, swept = judging.judged(scorer, held, lambda judge: sweep(search, trial(judge), splits))
    if baseline in swept.failed:
        raise InputError(f"The baseline failed. {swept.failed[baseline]}")
    names = [entry.name for entry in swept.entries]
    table = replace(
        judge.table(swept.scores, names),
        grouping=data.grouping and data.grouping.take(judge.rows),
        dependence=validation.dependence or (None if validation.time_series else data.dependence),
        widening=validation.widening,
        ignored=dict.fromkeys(map(str, swept.failed), "it failed"),
        notes=(*data.notes, *search.notes, *validation.notes, *notes),
        caveats=data.caveats,
    )
    comparison = compared(
        table, judge, time_series=validation.time_series, n_tried=n_tried or swept.n_tried, **options
    )

    winner = swept.entries[names.index(comparison["winner"])]
    validated, fit = swept.models.get(winner.name), trial(judge).fitted
    with reporting_failure(f"The refit of {winner.name}"):
        if len(splits) == 1 and validated is None:  # a tie that rounding broke the other way
            validated = fit(winner.learner(), winner.fit_params, splits[0][0])
        best = fit(winner.learner(), winner.fit_params, None) if search.refit else validated
    return SearchComparison(
        **comparison,
        n_splits=len(splits),
        best_params=dict(winner.parameters),
        refitted=search.refit,
        failed=swept.failed,
        best_estimator=best,
        validated_estimator=validated,
        rows=judge.rows,
    )
