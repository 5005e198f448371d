"""A model with a proved bound on its true error: by counting on its training rows, or from held-out ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.classes import Custom, Finite, Union
from rademacher.classes.base import Classifiers, Rule, as_function_class, is_function_class
from rademacher.data.features import Features
from rademacher.data.options import Rng, draw_count, failure_probability, seed_from, thread_count
from rademacher.errors import InputError, import_extra
from rademacher.models.provers.admission import SUPPORT_VECTOR_MACHINES, TREES, admit, is_learner
from rademacher.models.provers.of_classes import DrawOptions, certifiable, class_proof
from rademacher.models.provers.of_margins import kernel_proof, linear_proof
from rademacher.models.provers.of_trees import tree_proof
from rademacher.models.provers.proof import Proof, RademacherProof
from rademacher.models.provers.sample import ScoredRows
from rademacher.models.provers.training_set import training_set, without_copies
from rademacher.models.rows import Rows
from rademacher.results.base import Bound, RademacherBound
from rademacher.results.certificate import Certificate, Considered
from rademacher.results.learner_certificate import LearnerCertificate
from rademacher.tables.examples import Examples

_INDEPENDENT = (
    "The rows are independent draws from the distribution that the model will meet: none was copied, "
    "resampled or left out because of its label."
)


def certify(
    model: Any,
    X: Any,
    y: Any,
    *,
    metric: Any = None,
    positive: Any = None,
    cap: float | None = None,
    unlabelled: Any = None,
    cv: int | None = 5,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    where: str | Sequence[str] | None = None,
    groups: Any = None,
    time_series: bool | None = None,
    confidence: float = 0.95,
    n_draws: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Certificate | LearnerCertificate:
    """Return a model with a proved limit on its true error, which is its error on new rows from the same source.

    An unfitted estimator is fitted to 60% of the rows, and the other 40% give the bound. For a class of rules or
    a fitted model, the bound comes from the training rows.

    Args:
        model: An unfitted scikit-learn estimator, pipeline or search. Or a class such as `classes.Stumps()`, whose
            best member is found exactly. Or a fitted decision tree, linear classifier or kernel SVM. From a list of
            classes and fitted models, the one with the lowest bound is chosen, and the bound allows for that
            choice.
        X: The features, as a data frame or an array with a row for each example. An unfitted estimator gets every
            column, unless you pass `features` or `exclude`. For a class, ids are left out and text is split by its
            values.
        y: The label or value of each row, or the name of its column in `X`.
        metric: What to bound for an unfitted estimator: a name such as "auc" or "mae", or a function of (y,
            predictions). The default is the error rate, or the mean squared error for a regression.
        positive: The positive label for `metric`, if it is not 1, True or "yes".
        cap: The most that one row's loss counts, in the units of the metric. A regression has no proof without it.
            Choose it before you see the errors.
        unlabelled: Fresh rows with the columns of `X` and no labels. They give a proof for the model that is fitted
            to all rows. This needs an unfitted classifier, the error rate or accuracy, and independent rows.
        cv: The number of folds behind the approximate bound on the model that is fitted to all rows. The default is
            5, and None skips that bound.
        features: The columns to use, as names or as patterns such as "age*". By default all are on offer.
        exclude: The columns to leave out, as names or patterns.
        where: The rows to use, such as "split=test". The default is all of them.
        groups: Which rows are related, as a column's name or a label for each row. By default a column such as
            patient_id gives the groups. False says that all rows are independent. An unfitted estimator keeps each
            group on one side of the split. Otherwise one row of each group is used.
        time_series: Whether the rows are in time order. By default they are if they have dates. An unfitted
            estimator then gets an approximate bound. A class or a fitted model gets none.
        confidence: The chance that each bound holds. The default is 0.95.
        n_draws: The number of random draws behind the Rademacher bound of a class, or behind an estimator's
            unproved bounds. The default is 2,000, or fewer for a class whose draws are slow.
        rng: A seed or a NumPy generator. The default is the seed 0. Together with the rows, it also decides which
            of them are held out.
        n_jobs: The number of cores to use, which never changes the result. The default is all of them.

    Returns:
        A `LearnerCertificate` for an unfitted estimator, and otherwise a `Certificate`. Each has the `model` and
        its `proved` bound.

    Raises:
        InputError: If a class or fitted model has no proof, if a fit fails, or if the rows or options are unusable.
        Question: If the rows may be related or copied, and no option says whether they are.

    Examples:
        >>> import rademacher
        >>> from sklearn.datasets import load_breast_cancer
        >>> X, y = load_breast_cancer(return_X_y=True)
        >>> rademacher.certify(rademacher.classes.Stumps(), X, y).proved.phrase()
        'at most 0.143'
    """
    delta = failure_probability(confidence)
    options = DrawOptions(
        None if n_draws is None else draw_count(n_draws), seed_from(rng), thread_count(n_jobs)
    )
    if not is_function_class(model) and is_learner(model):
        import_extra("sklearn", "sklearn")
        from rademacher.models.provers.learner_rows import fresh_rows, learner_rows
        from rademacher.questions.certify_learner import certify_learner

        learner, data, texts = learner_rows(model, X, y, (features, exclude), where, groups, time_series)
        return certify_learner(
            learner,
            data,
            metric=metric,
            positive=positive,
            cap=cap,
            cv=cv,
            unlabelled=None
            if unlabelled is None
            else fresh_rows(data, texts, unlabelled, groups, time_series),
            may_hold_copies=groups is not False,
            confidence=confidence,
            n_draws=options.n_draws or 2000,
            rng=options.seed,
            n_jobs=n_jobs,
        )
    if any(each is not None for each in (metric, positive, cap, unlabelled)):
        raise InputError(
            "metric, positive, cap and unlabelled go with an unfitted estimator, such as sklearn.base.clone(model). "
            "A class or a fitted model gets a bound on its error rate only."
        )
    subjects = list(_subjects(model))
    if not subjects:
        raise InputError("The list is empty. Pass a class, such as classes.Stumps(), or a fitted model.")
    sparse = hasattr(X, "tocsr") and not any(map(is_function_class, subjects))
    rows = training_set(
        Examples(X, where), X, y, (features, exclude), groups, time_series, options.seed, sparse=sparse
    )
    if rows.left_out and any(isinstance(subject, Finite | Custom) for subject in subjects):
        name, why = next(iter(rows.left_out.items()))
        raise InputError(
            f"Column {name!r} is no feature ({why}), and leaving it out would shift the columns that your functions "
            "read. Drop it from X, and if it is an id that repeats, pass its values as groups."
        )
    if Features(rows.X, rows.names).has_text and not all(
        isinstance(each, Classifiers) and not isinstance(each, Finite) for each in subjects
    ):
        raise InputError(
            "X holds text, which only the built-in classes take. Pass the numbers that your model or functions read."
        )
    share = delta / len(subjects)
    found = [_proof(subject, rows, share, options) for subject in subjects]
    if groups is not False and (distinct := without_copies(rows)):
        found = [
            each.or_weaker(_proof(subject, distinct, share, options, each.model))
            for subject, each in zip(subjects, found, strict=True)
        ]
        note = (
            f"Only {distinct.n:,} of the rows are distinct, so some look like copies, and the "
            "bound does not count those as evidence. If they are independent draws, pass groups=False "
            "(--independent)."
        )
        rows = replace(rows, notes=(*rows.notes, note))
    return _certificate(found, rows, float(confidence), options.seed)


def _subjects(given: Any) -> Iterator[Any]:
    """The classes and models on offer, each checked before any work starts."""
    if isinstance(given, list | tuple | Union):
        for member in given.members if isinstance(given, Union) else given:
            yield from _subjects(member)
    elif is_function_class(given):
        yield certifiable(as_function_class(given))
    else:
        admit(given)
        yield given


def _proof(model: Any, rows: Rows, delta: float, options: DrawOptions, rule: Any = None) -> Proof:
    if is_function_class(model):
        return class_proof(model, rows, delta, options, rule)
    sample, name = ScoredRows.of(model, rows), type(model).__name__
    if name in TREES:
        return tree_proof(model, sample, delta)
    if sample.n_labels > len(model.classes_):
        raise InputError(
            f"y has labels that this {name} does not know, and its bound does not pay for choosing among "
            "them. Refit it to all of y."
        )
    if not sample.column_squares.max() < 1e200:
        raise InputError(
            "X has values near 1e100 or above, too large for a norm. Divide them by a constant and refit."
        )
    if name in SUPPORT_VECTOR_MACHINES and model.kernel != "linear":
        return kernel_proof(model, sample, delta)
    return linear_proof(model, sample, delta)


def _certificate(found: list[Proof], rows: Rows, confidence: float, seed: int) -> Certificate:
    best = min(found, key=lambda evidence: (evidence.value, evidence.errors))
    n, side = rows.n, best.rademacher()
    assumes = (_INDEPENDENT, *rows.assumes, *best.assumes)
    guessing_error = (n - int(np.bincount(rows.y.codes).max())) / n
    return Certificate(
        name=best.name,
        model=best.model,
        rule=tuple(best.model.lines()) if isinstance(best.model, Rule) else (),
        n=n,
        n_features=len(Features(rows.X, rows.names).columns),
        errors=best.errors,
        training_error=best.errors / n,
        proved=Bound.by(best.method, best.value, "upper", confidence=confidence, assumes=assumes),
        rademacher=_rademacher_bound(side, assumes, confidence) if side else None,
        theorem_3=side.theorem_3 if side else None,
        guessing_error=guessing_error,
        beats_guessing=best.value < guessing_error,
        candidates=tuple(
            Considered(name=each.name, training_error=each.errors / n, proved=each.value, chosen=each is best)
            for each in found
        ),
        n_draws=side.n_draws if side else 0,
        seed=seed,
        notes=rows.notes,
        tightened=(
            _certificate([best.tightened], rows, confidence, seed)
            if best.tightened and best.tightened.value < best.value
            else None
        ),
    )


def _rademacher_bound(found: RademacherProof, assumes: tuple[str, ...], confidence: float) -> RademacherBound:
    return RademacherBound.by(
        found.method,
        found.value,
        "upper",
        confidence=confidence,
        assumes=tuple(dict.fromkeys(assumes + found.assumes)),
        complexity=found.complexity,
        standard_error=found.standard_error,
    )
