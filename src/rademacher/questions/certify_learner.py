"""`certify` for an unfitted estimator: fit it to some rows, and bound it on the others."""

from functools import partial
from math import prod, sqrt
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.bounds.method import Method
from rademacher.data.options import whole_number
from rademacher.errors import InputError
from rademacher.metrics import known_metric
from rademacher.models.candidates import Entry, Search
from rademacher.models.learners import EstimatorLearner, FitError, refuse_frozen_parts
from rademacher.models.provers.learner_rows import inspected
from rademacher.models.provers.of_learners import ROOT, capped, disagreements, transferred_bound
from rademacher.models.row_scores import correct
from rademacher.models.rows import Rows
from rademacher.models.samples import row_count
from rademacher.models.scorers import Scorer, default_scoring, either, read_scorer
from rademacher.models.splits import held_out, make_splits
from rademacher.questions.validate import validate
from rademacher.results.base import Bound
from rademacher.results.learner_certificate import LearnerCertificate
from rademacher.results.search import SearchComparison
from rademacher.wording import listed

_HELD_OUT = 0.4
_UNTUNED = (
    "The learner, its settings, the metric and the seed were chosen without these rows, and X was made without "
    "them. Each fit starts afresh. Tuning, scaling and feature selection inside the learner are free."
)
_FRESH = "The unlabelled rows are independent draws from the same population, and played no part in any fit."
_TRANSFER = Method(
    "hold-out and disagreement on unlabelled rows", "certificates.md#the-model-fitted-to-all-rows"
)


def certify_learner(
    estimator: Any,
    rows: Rows,
    *,
    metric: Any,
    positive: Any,
    cap: float | None,
    cv: int | None,
    unlabelled: Any,
    may_hold_copies: bool,
    **options: Any,
) -> LearnerCertificate:
    """`options` are `confidence`, `n_draws`, `rng` (a seed) and `n_jobs`."""
    refuse_frozen_parts(estimator)
    learner, X, y, groups, n = EstimatorLearner(estimator), rows.X, rows.y, rows.groups, rows.n
    folds = None if cv is None else whole_number(cv, "cv", 2)
    asked = read_scorer(either(None, metric) or default_scoring([learner.task], y), y, positive)
    scorer = asked if cap is None else capped(asked, cap, y)
    is_error = metric is None and _counts_errors(asked)
    if unlabelled is not None and not _counts_errors(asked):
        raise InputError(
            "unlabelled proves a classifier's error rate or accuracy only. Leave it or metric out."
        )
    has_labels = asked.has_classes and learner.task != "regression" and np.size(y) == n
    labels, codes = np.unique(np.ravel(y) if has_labels else np.zeros(n, int), return_inverse=True)
    notes = [*rows.notes, *inspected(rows, codes, may_hold_copies=may_hold_copies)]
    if (n if groups is None else groups.max() + 1) < 2:
        raise InputError("A hold-out needs at least two independent rows or groups.")

    in_time = bool(rows.dependence) and groups is None
    split = partial(make_splits, X=X, y=y, strata=codes, groups=groups, seed=options["rng"])
    train, test = held_out(_HELD_OUT, np.arange(n)[::-1]) if in_time else split(_HELD_OUT)[0]
    _require_labels(scorer, labels[codes] if has_labels else None, test)
    if unseen := np.delete(labels, codes[train]).tolist():
        notes.append(
            f"No training row has the label {listed(list(map(repr, unseen)))}, so the model lacks it."
        )

    def run(cv: Any, *, refit: bool) -> SearchComparison:
        search = Search([Entry(learner.name, learner, {})], cv, refit=refit, n_jobs=options["n_jobs"])
        return validate(search, Rows(X, y, rows.grouping), scorer, time_series=in_time, **options)

    try:
        held = run([(train, test)], refit=True)
    except FitError as error:
        reason = str(error).removeprefix(f"Every candidate failed. The first, {learner.name}: ")
        context = f"The learner failed, with {len(train):,} of the {n:,} rows to train on. {reason}"
        raise FitError(" ".join([context, *notes[-1:] * bool(unseen)])) from error
    crossed = None
    if folds:
        try:
            crossed = run(folds if in_time else split(folds), refit=False)
        except InputError as error:  # the certificate does not rest on the folds
            notes.append(f"There is no cross-validated bound. {str(error).splitlines()[0]}")

    is_loss = is_error or asked.name.startswith("neg_")

    def in_units(score: float) -> float:
        value = 1 - score if is_error else 0.0 - score if is_loss else score
        return sqrt(max(value, 0.0)) if asked.name == ROOT and cap is not None else value

    def restated(bound: Bound | None) -> Any:
        if bound is None:
            return None
        method = Method(
            bound.method, bound.proof and "certificates.md#any-learner", bound.status == "calibrated"
        )
        return Bound.by(
            method,
            in_units(bound.value),
            "upper" if is_loss else "lower",
            confidence=bound.confidence,
            assumes=(*(each for each in (held.proved or bound).assumes if "independent" in each), _UNTUNED),
            premises_hold=bound.status != "approximate" and not rows.dependence,
        )

    best = restated(held.proved or held.calibrated)
    errors = int(len(test) - held.row_scores[learner.name].sum()) if _counts_errors(asked) else None
    full_proved = disagreement = None
    if unlabelled is not None and errors is not None:
        m = row_count(unlabelled)
        count = disagreements(held.validated_estimator, held.best_estimator, unlabelled)
        value, disagreement = transferred_bound(errors, len(test), count, m, 1 - held.confidence), count / m
        full_proved = Bound.by(
            _TRANSFER,
            value if is_error else 1 - value,
            best.side,
            confidence=held.confidence,
            assumes=(*best.assumes, _FRESH),
        )
    trivial = _trivial_score(asked, held, y, codes, cap)
    guess = None if trivial is None else in_units(trivial)
    is_proved, known = best is not None and best.status == "proved", known_metric(asked.name)
    return LearnerCertificate(
        name=learner.title(),
        model=held.validated_estimator,
        metric="error" if is_error else known.name if known else asked.name.removeprefix("neg_"),
        metric_title="error" if is_error else known.title if known else asked.name.removeprefix("neg_"),
        cap=None if cap is None else float(cap),
        lower_is_better=is_loss,
        population=held.population,
        n=n,
        n_held_out=len(test),
        n_features=prod(getattr(X, "shape", ())[1:]),
        errors=errors,
        score=in_units(held.score),
        proved=best if is_proved else None,
        calibrated=None if is_proved else best,
        why_no_proof=None if is_proved else _why_no_proof(rows, asked, held),
        full_model=held.best_estimator,
        full_proved=full_proved,
        disagreement=disagreement,
        cross_validated=restated(crossed.calibrated) if crossed else None,
        cross_validated_score=in_units(crossed.score) if crossed else None,
        trivial_score=guess,
        guessing_error=1 - trivial if trivial and errors is not None else None,
        beats_guessing=None if guess is None or best is None else best < guess if is_loss else best > guess,
        seed=options["rng"],
        notes=(*notes, *held.caveats),
    )


def _counts_errors(scorer: Scorer) -> bool:
    """The name alone would let in a user's function that is called accuracy."""
    return scorer.name == "accuracy" and scorer.by_row is correct


def _require_labels(scorer: Scorer, y: Array | None, test: Array) -> None:
    """A metric that weighs each label would otherwise be bounded for the held-out labels alone."""
    if y is None or scorer.by_row or scorer.may_be_mean:
        return
    kinds = y if scorer.positive is None else y == scorer.positive
    if (absent := ~np.isin(kinds, kinds[test])).any():
        raise InputError(
            f"No held-out row has the label {y[absent].tolist()[0]!r}, and {scorer.name} needs some. Collect more "
            "such rows, merge rare labels, or certify the error rate. Trying other seeds would void the proof."
        )


def _trivial_score(scorer: Scorer, held: SearchComparison, y: Any, codes: Array, cap: Any) -> float | None:
    """That of the best constant prediction, with the scorer's sign."""
    if _counts_errors(scorer) and codes.any():
        return float(np.bincount(codes).max() / len(codes))
    known = known_metric(scorer.name)
    if known and known.name in ("mae", "mse", "rmse") and cap is not None and np.size(y) == len(codes):
        values, power = np.asarray(y, np.float64).ravel(), 1 if known.name == "mae" else 2
        most = cap**2 if known.name == "rmse" else cap
        guesses = (values.mean(), np.median(values))
        return -min(float(np.minimum(np.abs(values - guess) ** power, most).mean()) for guess in guesses)
    return held.trivial_score


def _why_no_proof(rows: Rows, scorer: Scorer, held: SearchComparison) -> str | None:
    if rows.dependence:
        return (
            f"{rows.dependence}. If their order does not matter, pass time_series=False (--no-time-series)."
        )
    if scorer.name == ROOT or (scorer.by_row and not scorer.limits):
        return "one row's loss could be any size. Declare the most that it counts with cap= (--cap)."
    if scorer.may_be_mean:
        return "the metric's range is unknown. Choose a metric by its name."
    return held.why_no_proof
