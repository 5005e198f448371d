"""The margin that `certify` can promise for a class."""

import math
from typing import Any

import numpy as np

from rademacher.bounds.method import Method
from rademacher.classes import Finite, Union
from rademacher.classes.base import Classifiers
from rademacher.data.options import whole_number
from rademacher.errors import InputError
from rademacher.models.provers.of_classes import certifiable, class_bound
from rademacher.questions.plan.promises import (
    FIXED_CLASS,
    PROOF,
    Promise,
    ghost_steps,
    textbook_figures,
    widest_margin,
)
from rademacher.wording import counted


def for_class(function_class: Any, n_features: int | None, delta: float, error_rate: float | None) -> Promise:
    """The members of a list or union share δ."""
    union = Union(function_class)
    kinds = [kind for member in union.members if isinstance(kind := certifiable(member), Classifiers)]
    if len(kinds) < len(union.members):
        raise InputError("A custom class has no known growth function. Give its vc_dimension instead.")
    if n_features is None and not all(isinstance(kind, Finite) for kind in kinds):
        raise InputError(
            f"The size of {union.name} depends on the number of features. Give n_features (--n-features)."
        )
    d = whole_number(1 if n_features is None else n_features, "n_features", 1, 10**9)
    if any(kind.vc_dimension(d).value == math.inf for kind in kinds):
        raise InputError(f"No number of examples is enough for {union.name}: the VC dimension is infinite.")

    def bound(kind: Classifiers, n: int, errors: int) -> tuple[float, Method]:
        return class_bound(kind, errors, n, d, 2, None, delta / len(kinds))

    def margin_of(kind: Classifiers, n: int) -> float:
        widest = widest_margin(lambda errors: bound(kind, n, errors)[0], n, error_rate)
        return min(1.0, widest + (0 if kind.compression(n, d, 2, None) else ghost_steps(n)))

    def log_growth(points: int) -> float:
        return float(np.logaddexp.reduce([kind.growth(points, d).log for kind in kinds]))

    return Promise(
        subject=f"the best of {union.name}" + ("" if n_features is None else f" on {counted(d, 'feature')}"),
        margin=lambda n: max(margin_of(kind, n) for kind in kinds),
        method=Method(" and ".join(dict.fromkeys(bound(kind, 1, 0)[1].name for kind in kinds)), PROOF),
        assumes=(FIXED_CLASS,),
        **textbook_figures({"log_growth": log_growth}, delta, error_rate),
    )
