"""The margin that each proved bound can promise before any row is seen, beside its textbook figure."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from rademacher.bounds import concentration, vc
from rademacher.bounds.clear_winner import widest_level
from rademacher.bounds.compression import compression_bound
from rademacher.bounds.hypergeometric import GHOST_RATIO, hypergeometric_bound
from rademacher.bounds.method import Method
from rademacher.bounds.replay import REPLAYED_CANDIDATES, REPLAYED_ROWS, least_level
from rademacher.bounds.search import peak

_PEAK_TOLERANCE = 100_000  # the search may stop within n over this many errors of the peak,
_PEAK_ALLOWANCE = 1 + 1e-9  # where the margin is lower by less than this factor
_TYPICAL_EXCESS = 1.03  # of the replay's median margin on equal, independent candidates, its worst case
_FIXED_CANDIDATES = "The candidates are fixed before the examples are seen."
PROOF = "plans.md#the-margin"
FIXED_CLASS = "The class is fixed before the examples are seen, and there are two labels."


@dataclass(frozen=True, kw_only=True)
class Promise:
    subject: str  # such as "the best of 100 candidates"
    margin: Callable[[int], float]  # from n; it falls as n grows
    method: Method
    assumes: tuple[str, ...]
    textbook_margin: Callable[[int], float]
    textbook_n: Callable[[float], int]
    textbook_method: str
    typical_margin: Callable[[int], float] | None = None


def for_candidates(count: int, delta: float, error_rate: float | None, width: float | None) -> Promise:
    """What `compare` delivers: for 0/1 scores, or for any scores in a range of this `width`."""
    settings: dict[str, Any] = {"delta": delta, "width": width or 1.0, "n_functions": count}
    price = math.log(count) - math.log(delta)
    textbook: dict[str, Any] = {
        "textbook_margin": partial(concentration.hoeffding_margin, **settings),
        "textbook_n": partial(concentration.hoeffding_sample_size, **settings),
        "textbook_method": "Hoeffding's one-sided inequality with a union bound",
    }
    if error_rate == 0:
        textbook = {
            "textbook_margin": lambda n: price / n,
            "textbook_n": lambda margin: math.ceil(price / margin),
            "textbook_method": "the bound for no errors, ln(N/δ)/n",
        }
    case: dict[str, Any] = {"count": count, "delta": delta, "error_rate": error_rate, "width": width}
    return Promise(
        subject=_candidates(count),
        margin=partial(candidates_margin, **case),
        typical_margin=partial(typical_margin, **case),
        method=Method("Hoeffding's inequality" if width else "exact binomial bound", PROOF),
        assumes=(
            _FIXED_CANDIDATES,
            "Every score is in the declared range." if width else "Every score is 0 or 1.",
        ),
        **textbook,
    )


def candidates_margin(
    n: int, count: float, delta: float, error_rate: float | None, width: float | None
) -> float:
    """It covers every table with at least n rows and at most `count` candidates, replayed or not."""
    margin = _unreplayed_margin(n, count, delta, error_rate, width)
    may_be_binary = width in (None, 1)
    if may_be_binary and count >= REPLAYED_CANDIDATES[0] and n <= REPLAYED_ROWS[-1]:
        level = least_level(min(count, REPLAYED_CANDIDATES[-1]), delta)
        return max(margin, _binomial_margin(max(n, REPLAYED_ROWS[0]), level, error_rate))
    return margin


def typical_margin(
    n: int, count: float, delta: float, error_rate: float | None, width: float | None
) -> float:
    case = (n, count, delta, error_rate, width)
    return min(candidates_margin(*case), _TYPICAL_EXCESS * _unreplayed_margin(*case))


def _unreplayed_margin(
    n: int, count: float, delta: float, error_rate: float | None, width: float | None
) -> float:
    if width:
        return width * min(1.0, math.sqrt(math.log(count / delta) / (2 * n)))
    return _binomial_margin(n, widest_level(count, delta), error_rate)


def _binomial_margin(n: int, level: float, error_rate: float | None) -> float:
    return widest_margin(lambda errors: compression_bound(errors, n, level), n, error_rate)


def for_dimension(dimension: int, delta: float, error_rate: float | None) -> Promise:
    def margin(n: int) -> float:
        bound = partial(hypergeometric_bound, n=n, delta=delta, vc_dimension=dimension)
        return min(1.0, widest_margin(bound, n, error_rate) + ghost_steps(n))

    return Promise(
        subject=f"any member of a class of VC dimension {dimension:,}",
        margin=margin,
        method=Method("hypergeometric tail inversion with Sauer's lemma", PROOF),
        assumes=(FIXED_CLASS,),
        **textbook_figures({"vc_dimension": dimension}, delta, error_rate),
    )


def textbook_figures(size: vc.ClassSize, delta: float, error_rate: float | None) -> dict[str, Any]:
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


def widest_margin(bound: Callable[[int], float], n: int, error_rate: float | None) -> float:
    """The most by which `bound(errors)` passes errors / n, at any error rate up to the one given.

    Stopping at a whole number of errors would give a margin that jumps up and down with n, so the last
    step is interpolated.
    """
    margin = cache(lambda errors: bound(errors) - errors / n)
    most = n * (0.5 if error_rate is None else min(0.5, error_rate))
    whole, part = int(most), most % 1
    last = margin(whole) + (part * (margin(whole + 1) - margin(whole)) if part else 0.0)
    return min(1.0, _PEAK_ALLOWANCE * max(last, peak(margin, 0, whole, n // _PEAK_TOLERANCE)))


def ghost_steps(n: int) -> float:
    """The hypergeometric bound moves in steps of one ghost row. Two of them cover what that can hide."""
    return 2 / (GHOST_RATIO * n)


def _candidates(count: int) -> str:
    if count == 1:
        return "one candidate"
    return f"the best of {count:,} candidates" if count < 10**12 else "the best candidate"
