"""The margin that each proved bound can promise before any row is seen, beside its textbook figure."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from rademacher.bounds import concentration, vc
from rademacher.bounds.clear_winner import widest_level
from rademacher.bounds.compression import compression_bound
from rademacher.bounds.hypergeometric import GHOST_RATIO, hypergeometric_bound
from rademacher.bounds.search import peak
from rademacher.classes import Union
from rademacher.classes.base import Classifiers, as_function_class
from rademacher.errors import InputError
from rademacher.inputs.options import whole_number
from rademacher.questions.certifying.evidence import BY_COUNTING
from rademacher.questions.certifying.of_classes import certifiable, class_bound
from rademacher.reports.text import counted

_PEAK_TOLERANCE = 100_000  # the search may stop within n over this many errors of the peak,
_PEAK_ALLOWANCE = 1 + 1e-9  # where the margin is lower by less than this factor
_FIXED_CANDIDATES = "The candidates are fixed before the examples are seen."
_FIXED_CLASS = "The class is fixed before the examples are seen, and there are two labels."


@dataclass(frozen=True, kw_only=True)
class Promise:
    subject: str  # such as "the best of 100 candidates"
    margin: Callable[[int], float]  # from n; it falls as n grows
    method: str
    assumes: tuple[str, ...]
    textbook_margin: Callable[[int], float]
    textbook_n: Callable[[float], int]
    textbook_method: str


def for_candidates(count: int, delta: float, error_rate: float | None, width: float | None) -> Promise:
    """What `compare` delivers: for 0/1 scores, or for any scores in a range of this `width`."""
    settings: dict[str, Any] = {"delta": delta, "width": width or 1.0, "n_functions": count}
    return Promise(
        subject=_candidates(count),
        margin=partial(candidates_margin, count=count, delta=delta, error_rate=error_rate, width=width),
        method="Hoeffding's inequality" if width else "exact binomial bound",
        assumes=(
            _FIXED_CANDIDATES,
            "Every score is in the declared range." if width else "Every score is 0 or 1.",
        ),
        textbook_margin=partial(concentration.hoeffding_margin, **settings),
        textbook_n=partial(concentration.hoeffding_sample_size, **settings),
        textbook_method="Hoeffding's inequality with a union bound",
    )


def candidates_margin(
    n: int, count: float, delta: float, error_rate: float | None, width: float | None
) -> float:
    if width:
        return width * min(1.0, math.sqrt(math.log(count / delta) / (2 * n)))
    level = widest_level(count, delta)
    return _widest_margin(lambda errors: compression_bound(errors, n, level), n, error_rate)


def for_dimension(dimension: int, delta: float, error_rate: float | None) -> Promise:
    def margin(n: int) -> float:
        bound = partial(hypergeometric_bound, n=n, delta=delta, vc_dimension=dimension)
        return min(1.0, _widest_margin(bound, n, error_rate) + _ghost_steps(n))

    return Promise(
        subject=f"any member of a class of VC dimension {dimension:,}",
        margin=margin,
        method=f"{BY_COUNTING} with Sauer's lemma",
        assumes=(_FIXED_CLASS,),
        **_textbook({"vc_dimension": dimension}, delta, error_rate),
    )


def for_class(function_class: Any, n_features: int | None, delta: float, error_rate: float | None) -> Promise:
    """What `certify` delivers, with δ shared among the members of a list or union."""
    is_several = isinstance(function_class, list | tuple)
    union = Union(*function_class) if is_several else Union(as_function_class(function_class))
    kinds = [kind for member in union.members if isinstance(kind := certifiable(member), Classifiers)]
    if len(kinds) < len(union.members):
        raise InputError("A custom class has no known growth function. Give its vc_dimension instead.")
    if n_features is None and not all(hasattr(kind, "functions") for kind in kinds):
        raise InputError(f"The size of {union.name} depends on the number of features. Give n_features.")
    d = whole_number(1 if n_features is None else n_features, "n_features", 1, 10**9)
    if any(kind.vc_dimension(d).value == math.inf for kind in kinds):
        raise InputError(f"No number of examples is enough for {union.name}: the VC dimension is infinite.")

    def bound(kind: Classifiers, n: int, errors: int) -> tuple[float, str]:
        return class_bound(kind, errors, n, d, 2, None, delta / len(kinds))

    def margin_of(kind: Classifiers, n: int) -> float:
        widest = _widest_margin(lambda errors: bound(kind, n, errors)[0], n, error_rate)
        return min(1.0, widest + (0 if kind.compression(n, d, 2, None) else _ghost_steps(n)))

    def log_growth(points: int) -> float:
        return float(np.logaddexp.reduce([kind.growth(points, d).log for kind in kinds]))

    return Promise(
        subject=f"the best of {union.name}" + ("" if n_features is None else f" on {counted(d, 'feature')}"),
        margin=lambda n: max(margin_of(kind, n) for kind in kinds),
        method=" and ".join(dict.fromkeys(bound(kind, 1, 0)[1] for kind in kinds)),
        assumes=(_FIXED_CLASS,),
        **_textbook({"log_growth": log_growth}, delta, error_rate),
    )


def _textbook(size: vc.ClassSize, delta: float, error_rate: float | None) -> dict[str, Any]:
    realisable = error_rate == 0
    margin = vc.realisable_margin if realisable else vc.agnostic_margin
    sample_size = vc.realisable_sample_size if realisable else vc.agnostic_sample_size
    return {
        "textbook_margin": partial(margin, delta=delta, **size),
        "textbook_n": partial(sample_size, delta=delta, **size),
        "textbook_method": "the VC bound for no errors (Theorem 1)"
        if realisable
        else "the VC bound (Theorem 2)",
    }


def _widest_margin(bound: Callable[[int], float], n: int, error_rate: float | None) -> float:
    """The most by which `bound(errors)` passes errors / n, at any error rate up to the one given.

    Stopping at a whole number of errors would give a margin that jumps up and down with n, so the last
    step is interpolated.
    """
    margin = cache(lambda errors: bound(errors) - errors / n)
    most = n * (0.5 if error_rate is None else min(0.5, error_rate))
    whole, part = int(most), most % 1
    last = margin(whole) + (part * (margin(whole + 1) - margin(whole)) if part else 0.0)
    return min(1.0, _PEAK_ALLOWANCE * max(last, peak(margin, 0, whole, n // _PEAK_TOLERANCE)))


def _ghost_steps(n: int) -> float:
    """The hypergeometric bound moves in steps of one ghost row. Two of them cover what that can hide."""
    return 2 / (GHOST_RATIO * n)


def _candidates(count: int) -> str:
    if count == 1:
        return "one candidate"
    return f"the best of {count:,} candidates" if count < 10**12 else "the best candidate"
