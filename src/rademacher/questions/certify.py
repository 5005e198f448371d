"""Train on all the data, and still get a proved bound on the true error."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rademacher.classes import Union
from rademacher.classes.base import FunctionClass, Rule, as_function_class, is_function_class
from rademacher.errors import InputError
from rademacher.inputs.features import Labels, as_features, as_labels
from rademacher.inputs.options import Rng, draw_count, failure_probability, seed_from, thread_count
from rademacher.questions.certifying.admission import SUPPORT_VECTOR_MACHINES, TREES, admit
from rademacher.questions.certifying.evidence import Evidence, RademacherEvidence
from rademacher.questions.certifying.of_classes import DrawOptions, certifiable, class_evidence
from rademacher.questions.certifying.of_margins import kernel_evidence, linear_evidence
from rademacher.questions.certifying.of_trees import tree_evidence
from rademacher.questions.certifying.sample import Sample
from rademacher.results.base import Bound, RademacherBound
from rademacher.results.certificate import Certificate, Considered

_LABELS_ALWAYS_ALLOWED = 50
_INDEPENDENT = (
    "The rows are independent draws from the distribution that the model will meet: none was copied, "
    "resampled or left out because of its label."
)


def certify(
    model: Any,
    X: Any,
    y: Any,
    *,
    confidence: float = 0.95,
    n_draws: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Certificate:
    """Bound a classifier's true error from the rows that it was trained on.

    `model` is a class such as `classes.Stumps()`, whose best member is found exactly; a fitted scikit-learn
    decision tree, linear classifier or kernel SVM; or a list of these, of which the one with the lowest
    bound is chosen, and the choice is paid for. Anything without a proof raises `InputError`.

    The sign draws serve the Rademacher bound, which stands beside the proved one.
    """
    delta = failure_probability(confidence)
    options = DrawOptions(
        None if n_draws is None else draw_count(n_draws), seed_from(rng), thread_count(n_jobs)
    )
    subjects = list(_subjects(model))
    if not subjects:
        raise InputError("The list is empty. Pass a class, such as classes.Stumps(), or a fitted model.")
    stays_sparse = hasattr(X, "tocsr") and not any(isinstance(item, FunctionClass) for item in subjects)
    features = None if stays_sparse else as_features(X)
    values = X.tocsr().astype(np.float64, copy=False) if features is None else features.values
    labels = as_labels(y, values.shape[0])
    if len(labels.classes) > max(_LABELS_ALWAYS_ALLOWED, len(labels.codes) // 2):
        raise InputError(
            f"y has {len(labels.classes):,} different labels in {len(labels.codes):,} rows, so it looks like a "
            "measurement or an id. certify is for classifiers: give a column of classes."
        )
    share = delta / len(subjects)
    found = [
        class_evidence(subject, features, labels, share, options)
        if features is not None and is_function_class(subject)
        else _model_evidence(subject, Sample.of(subject, X, values, labels), share)
        for subject in subjects
    ]
    return _certificate(found, labels, values.shape[1], float(confidence), options.seed)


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


def _model_evidence(model: Any, sample: Sample, delta: float) -> Evidence:
    name = type(model).__name__
    if name in TREES:
        return tree_evidence(model, sample, delta)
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
        return kernel_evidence(model, sample, delta)
    return linear_evidence(model, sample, delta)


def _certificate(
    found: list[Evidence], labels: Labels, n_features: int, confidence: float, seed: int
) -> Certificate:
    best = min(found, key=lambda evidence: (evidence.value, evidence.errors))
    n, side = len(labels.codes), best.rademacher()
    assumes = (_INDEPENDENT, *best.assumes)
    guessing_error = (n - int(np.bincount(labels.codes).max())) / n
    return Certificate(
        name=best.name,
        model=best.model,
        rule=tuple(best.model.lines()) if isinstance(best.model, Rule) else (),
        n=n,
        n_features=n_features,
        errors=best.errors,
        training_error=best.errors / n,
        proved=Bound(
            value=best.value,
            side="upper",
            status="proved",
            confidence=confidence,
            method=best.method,
            assumes=assumes,
        ),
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
    )


def _rademacher_bound(
    found: RademacherEvidence, assumes: tuple[str, ...], confidence: float
) -> RademacherBound:
    return RademacherBound(
        value=found.value,
        side="upper",
        status="proved",
        confidence=confidence,
        method=found.method,
        assumes=tuple(dict.fromkeys(assumes + found.assumes)),
        complexity=found.complexity,
        standard_error=found.standard_error,
    )
