"""Certificates for the best member of a class."""

import math
from dataclasses import dataclass

import numpy as np

from rademacher.bounds.compression import compression_bound
from rademacher.bounds.hypergeometric import hypergeometric_bound
from rademacher.bounds.method import Method
from rademacher.classes import Custom, Finite, FiniteClassifiers
from rademacher.classes.base import Classifiers, FunctionClass, Rule
from rademacher.classes.rules import label_array
from rademacher.classes.sign_average import default_draws, mean_and_error
from rademacher.data.features import Features
from rademacher.data.labels import CodedLabels
from rademacher.draws.batches import Draws
from rademacher.errors import InputError
from rademacher.layout.naming import is_known
from rademacher.models.provers.proof import (
    ALL_LABELS_SEEN,
    BY_COMPLEXITY,
    BY_COUNTING,
    FEWEST_DRAWS,
    Proof,
    RademacherProof,
    from_complexity,
    from_growth,
)
from rademacher.models.rows import Rows
from rademacher.signs import Family, GivenSigns

_FIXED_CLASS = (
    "The class and the features were chosen, and any transformation of them was fitted, without these rows."
)
_EXACT_OPTIMISER = "Your optimiser always finds the best member, as you declared."
_SECONDS_FOR_DRAWS = 0.25
_MOST_SECONDS_FOR_DRAWS = 5.0  # past this, a ceiling on the complexity stands in for the draws


@dataclass(frozen=True)
class DrawOptions:
    n_draws: int | None
    seed: int
    n_jobs: int


def certifiable(kind: FunctionClass) -> Classifiers | Custom:
    """The class, or a refusal with its reason."""
    if not kind.fixed_in_advance:
        raise InputError(
            f"The members of {kind.name} depend on the rows, so no bound on them follows. "
            "Use classes.Trees(depth=2), or audit to find slices with a guarantee."
        )
    if isinstance(kind, Classifiers):
        return kind
    if isinstance(kind, Finite):
        return FiniteClassifiers(kind.functions)
    if not isinstance(kind, Custom):
        raise InputError(
            f"certify cannot find the member of {kind.name} with the fewest errors. For a linear or kernel "
            "classifier, fit scikit-learn's LogisticRegression, LinearSVC or SVC and pass the fitted model."
        )
    if not (kind.exact and kind.binary):
        raise InputError(
            "certify needs Custom(optimiser, exact=True, binary=True): an optimiser that can miss the best "
            "member understates the complexity, so it proves nothing. complexity still gives a diagnostic."
        )
    return kind


def class_proof(
    kind: Classifiers | Custom, rows: Rows, delta: float, options: DrawOptions, rule: Rule | None
) -> Proof:
    """For `rule`, or without one, for the best member. Columns set aside for their values are paid for too."""
    features, labels = Features(rows.X, rows.names), rows.y
    if isinstance(kind, Custom):
        return _by_optimiser(kind, features, labels, delta, options)
    rule = rule or kind.best(features, labels)
    errors = int(np.count_nonzero(rule.predict(features) != label_array(labels.classes)[labels.codes]))
    n_columns = len(features.columns) + sum(not is_known(name) for name in rows.left_out)
    value, method = class_bound(kind, errors, features.n, n_columns, len(labels.classes), rule.splits, delta)

    def rademacher() -> RademacherProof | None:
        if len(labels.classes) > 2:
            return None
        family = kind.on(features)
        if options.n_draws is None and FEWEST_DRAWS * family.seconds_per_draw > _MOST_SECONDS_FOR_DRAWS:
            return from_growth(kind.growth(features.n, features.d).log, errors, features.n, delta)
        affordable = int(_SECONDS_FOR_DRAWS / max(family.seconds_per_draw, 1e-9))
        count = min(max(affordable // FEWEST_DRAWS, 1) * FEWEST_DRAWS, default_draws(family, timed=False))
        return _by_draws(family, count, errors, delta, options)

    return Proof(
        name=f"the best of {_the(kind)}",
        model=rule,
        errors=errors,
        value=value,
        method=method,
        assumes=(_FIXED_CLASS, ALL_LABELS_SEEN),
        rademacher=rademacher,
    )


def class_bound(
    kind: Classifiers, errors: int, n: int, n_features: int, n_labels: int, splits: int | None, delta: float
) -> tuple[float, Method]:
    """The bound and its method. The class alone settles the method: compression, where it has one."""
    price = kind.compression(n, n_features, n_labels, splits)
    if price is not None:
        value = compression_bound(errors, n, delta, kept_rows=price.rows, log_choices=price.log_choices)
        name = "compression bound" if price.rows else "exact binomial bound over the class"
        return value, Method(name, "certificates.md#compression")

    def log_growth(points: int) -> float:
        return kind.growth(points, n_features).log if n_labels <= 2 else points * math.log(2)

    method = Method(BY_COUNTING, "certificates.md#hypergeometric-tail-inversion")
    return hypergeometric_bound(errors, n, delta, log_growth=log_growth), method


def _by_optimiser(
    kind: Custom, features: Features, labels: CodedLabels, delta: float, options: DrawOptions
) -> Proof:
    if len(labels.classes) != 2:
        raise InputError(f"A custom class needs exactly two labels; y has {len(labels.classes):,}.")
    family = kind.on(features)
    errors = round((features.n - family.best_sums(GivenSigns(labels.codes[:, None]))[0]) / 2)
    found = _by_draws(family, default_draws(family, timed=True), errors, delta, options)
    return Proof(
        name=f"the best of {_the(kind)}",
        model=None,
        errors=errors,
        value=found.value,
        method=found.method,
        assumes=(_FIXED_CLASS, ALL_LABELS_SEEN, _EXACT_OPTIMISER),
        rademacher=lambda: found,
    )


def _by_draws(
    family: Family, default_count: int, errors: int, delta: float, options: DrawOptions
) -> RademacherProof:
    count = options.n_draws or default_count
    correlations = Draws(count, options.seed, options.n_jobs).run(family.best_sums, family) / family.n
    complexity, standard_error = mean_and_error(correlations)
    return from_complexity(
        max(0.0, complexity),
        errors,
        family.n,
        delta,
        options.n_draws or FEWEST_DRAWS,
        method=Method("Rademacher bound from sign draws", BY_COMPLEXITY),
        standard_error=standard_error,
        n_draws=count,
    )


def _the(kind: FunctionClass) -> str:
    return kind.name if kind.name.startswith(("the ", "your ", "all ")) else f"the {kind.name}"
