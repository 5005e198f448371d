"""Fit a search's candidates on its splits, compare their scores, and refit the winner."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rademacher.errors import InputError
from rademacher.models import judging
from rademacher.models.candidates import Search
from rademacher.models.leaks import refuse_leaks
from rademacher.models.learners import fit_seed, reporting_failure
from rademacher.models.rows import Rows
from rademacher.models.scorers import Scorer
from rademacher.models.sweep import Trial, sweep
from rademacher.models.validation import plan_validation
from rademacher.questions.model_scores import compared
from rademacher.results.search import SearchComparison


def validate(
    search: Search,
    rows: Rows,
    scorer: Scorer,
    *,
    time_series: bool | None,
    notes: Sequence[str] = (),
    n_tried: int | None = None,
    **options: Any,
) -> SearchComparison:
    """`options`, whose `rng` is a seed, go to `compare`."""
    seed, baseline = options["rng"], options.get("baseline")
    splits, rows = plan_validation(
        search.cv,
        replace(rows, notes=(*rows.notes, *search.notes)),
        time_series,
        seed,
        classifier=search.tasks() == {"classification"},
        given_labels=judging.holds_given_labels(scorer, rows.params),
    )
    tests, trial = [test for _, test in splits], partial(Trial, Rows(rows.X, rows.y), seed=fit_seed(seed))
    for shared in {id(entry.fit_params): entry.fit_params for entry in search.entries}.values():
        refuse_leaks(shared, rows, tests)
    judge, swept = judging.judged(
        scorer, rows, tests, seed, lambda judge: sweep(search, trial(judge), splits)
    )
    if baseline in swept.failed:
        raise InputError(f"The baseline failed. {swept.failed[baseline]}")
    names = [entry.name for entry in swept.entries]
    table = replace(
        judge.table(swept.scores, names), ignored=dict.fromkeys(map(str, swept.failed), "it failed")
    )
    rows = replace(rows, notes=(*rows.notes, *notes))
    comparison = compared(table, judge, rows, n_tried=n_tried or swept.n_tried, **options)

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
