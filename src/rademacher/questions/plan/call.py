"""How many examples, how wide a margin, how many candidates: decided before the data is collected."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from rademacher.bounds import argument_checks
from rademacher.bounds.search import first_reaching, rows_reaching
from rademacher.data.options import declared_range, failure_probability, switch, thread_count, whole_number
from rademacher.errors import InputError
from rademacher.questions.plan import promises
from rademacher.questions.plan.promises import Promise
from rademacher.results.base import Bound
from rademacher.results.plan import MOST_CANDIDATES, GatePlan, PairedPlan, Plan, curve_sizes

_STEPS_A_NAT = 2**32
_USAGE = (
    "Leave out what you want to learn. Give n or margin (--n, --margin), with at most one of n_candidates, "
    "vc_dimension and function_class (--n-candidates, --vc-dimension, --class); or both n and margin alone, to "
    "learn how many candidates they afford; or a pilot table and a gap (--gap)."
)


def plan(
    *,
    n: int | None = None,
    margin: float | None = None,
    n_candidates: int | None = None,
    vc_dimension: int | None = None,
    function_class: Any = None,
    n_features: int | None = None,
    error_rate: float | None = None,
    score_range: Sequence[float] | None = None,
    pilot: Any = None,
    gap: float | None = None,
    tolerance: float | None = None,
    power: float | None = None,
    baseline: Hashable | None = None,
    lower_is_better: bool | None = None,
    groups: Any = None,
    confidence: float = 0.95,
) -> Plan | PairedPlan | GatePlan:
    """Work out how many examples you need, or what a given number can show. It solves for what you leave out.

    - `margin`, with `n_candidates`, `vc_dimension` or `function_class` and `n_features`: the examples needed.
    - `n`, with the same: the margin between the winner's score and its proved bound.
    - `n` and `margin`: how many candidates they afford.
    - `pilot` and `gap`: the paired examples that detect that gap with probability `power` (0.8), and the
      smallest gap that the pilot's own size detects.
    - `pilot` and `tolerance`: the questions, and samples of each, with which an unchanged model passes the rule
      "score >= baseline - tolerance" with probability `power`. The pilot holds two runs of that model.

    Args:
        n: The number of independent examples.
        margin: The most by which the winner's proved bound may fall short of its score, in the units of the scores.
            It holds whatever the score turns out to be.
        n_candidates: How many candidates you will pick from. The default is 1, or as many as the pilot has.
        vc_dimension: In place of candidates, plan for any class of this VC dimension.
        function_class: In place of candidates, plan for `certify` with this class, or list of classes.
        n_features: The number of features that `function_class` will see.
        error_rate: The largest share of the examples that the winner will get wrong. A low one saves examples.
        score_range: The lowest and highest score possible. Without it or a pilot, scores are 0 or 1.
        pilot: A small table of scores, as `compare` takes it, which shows how much the candidates disagree.
        gap: The smallest difference between two true scores that you want to detect.
        tolerance: The loss that a gate accepts.
        power: The chance of detecting `gap`, or of passing the gate. The default is 0.8.
        baseline: The candidate of the pilot to prove a gain over. The default is the runner-up.
        lower_is_better: Whether the pilot's scores are losses. By default their name or their values must show it.
        groups: False says that the pilot's rows are independent. A pilot with related rows is refused.
        confidence: How often the planned bound must hold.

    Returns:
        A `Plan`. With a pilot it is a `PairedPlan`, or with `tolerance` a `GatePlan`. Each has `n`.

    Raises:
        InputError: If the options leave nothing to solve for, or do not go together.
        Question: If the meaning of the pilot is open.

    Examples:
        >>> import rademacher
        >>> rademacher.plan(margin=0.08, n_candidates=100).n
        654
    """
    delta = failure_probability(confidence)
    n = None if n is None else argument_checks.rows(n)
    count = None if n_candidates is None else _candidate_count(n_candidates)
    if pilot is not None:
        _refuse(
            "does not go with a pilot, which plans for a gap. To plan with it, leave out the pilot",
            margin=margin,
            vc_dimension=vc_dimension,
            function_class=function_class,
            n_features=n_features,
            error_rate=error_rate,
        )
        from rademacher.questions.plan.pilot import (
            gate_plan,
            paired_plan,
        )  # only a pilot needs the readers of tables
        from rademacher.tables.sources import answered

        if n is not None and gap is not None:
            raise InputError("With a pilot, give gap to learn n, or n to learn the gap, but not both.")
        power = 0.8 if power is None else argument_checks.number(power, "power", 0.5, 0.9999)
        planned: Callable[..., PairedPlan | GatePlan] = partial(
            paired_plan,
            n=n,
            gap=None if gap is None else argument_checks.positive(gap, "gap"),
            n_candidates=None if count is None else whole_number(count, "n_candidates, with a pilot,", 2),
        )
        if tolerance is not None:
            _refuse("does not go with tolerance, which sizes a gate", n=n, gap=gap, n_candidates=count)
            planned = partial(gate_plan, tolerance=argument_checks.positive(tolerance, "tolerance"))
        planned = partial(planned, baseline=baseline, power=power, confidence=float(confidence))
        limits, direction = declared_range(score_range), switch(lower_is_better, "lower_is_better")
        told = {"score_range": limits, "lower_is_better": direction, "groups": groups}
        return answered(pilot, told, thread_count(None), planned)
    _refuse(
        "needs a pilot: a table of scores that shows how much the candidates disagree",
        gap=gap,
        tolerance=tolerance,
        power=power,
        baseline=baseline,
        lower_is_better=lower_is_better,
        groups=groups,
    )
    sizes = sum(size is not None for size in (count, vc_dimension, function_class))
    if (n is None and margin is None) or sizes > (n is None or margin is None):
        raise InputError(_USAGE)
    if function_class is None:
        _refuse("needs a function_class", n_features=n_features)
    width = _width(
        score_range, vc_dimension=vc_dimension, function_class=function_class, error_rate=error_rate
    )
    rate = None if error_rate is None else argument_checks.number(error_rate, "error_rate", 0, 1)
    margin = None if margin is None else _margin(margin, width)
    typical: float | None = None
    if function_class is not None:
        from rademacher.questions.plan.for_classes import for_class  # slow to import

        promise = for_class(function_class, n_features, delta, rate)
    elif vc_dimension is not None:
        promise = promises.for_dimension(whole_number(vc_dimension, "vc_dimension", 0, 10**12), delta, rate)
    else:
        count = count or 1
        if n is not None and margin is not None:
            count, typical = (
                _afforded(partial(each, n, delta=delta, error_rate=rate, width=width), margin)
                for each in (promises.candidates_margin, promises.typical_margin)
            )
        promise = promises.for_candidates(max(count, 1), delta, rate, width)
    textbook: float
    if n is None:
        assert margin is not None
        solved_for, textbook = "n", promise.textbook_n(margin)
        n = _rows_for(margin, promise.margin, textbook)
        typical = _rows_for(margin, promise.typical_margin, n) if promise.typical_margin else None
    elif margin is None:
        solved_for, textbook = "margin", promise.textbook_margin(n)
        typical = promise.typical_margin(n) if promise.typical_margin else None
    else:
        solved_for = "n_candidates"
        nats = n * margin if rate == 0 else 2 * n * (margin / (width or 1)) ** 2
        textbook = _count_from(nats + math.log(delta))
    return _plan(promise, solved_for, n, count, rate, textbook, typical, float(confidence))


def _refuse(reason: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} {reason}.")


def _candidate_count(n_candidates: int) -> int:
    count = whole_number(n_candidates, "n_candidates")
    if count > MOST_CANDIDATES:
        raise InputError("n_candidates is limited to 1e100. For a larger class, give its vc_dimension.")
    return count


def _width(score_range: Sequence[float] | None, **for_errors_only: Any) -> float | None:
    limits = declared_range(score_range)
    if limits is None:
        return None
    _refuse("is for 0/1 scores, so it does not go with score_range", **for_errors_only)
    return limits[1] - limits[0]


def _margin(margin: float, width: float | None) -> float:
    if not 1e-7 <= argument_checks.positive(margin, "margin") / (width or 1) < 1:
        raise InputError(
            f"margin is in the units of the scores, and must be from {1e-7 * (width or 1):g} to below "
            f"{width or 1:g}; got {margin!r}. For two points of accuracy, give 0.02."
        )
    return float(margin)


def _rows_for(margin: float, margin_of_rows: Callable[[int], float], guess: float) -> int:
    return rows_reaching(lambda rows: (margin / margin_of_rows(rows)) ** 2, 1.0, guess)


def _afforded(margin_of_count: Callable[[float], float], margin: float) -> int:
    def overshoot(step: int) -> float:
        return (margin_of_count(math.exp(step / _STEPS_A_NAT)) / margin) ** 2

    last = math.ceil(math.log(MOST_CANDIDATES) * _STEPS_A_NAT) + 2
    too_many = first_reaching(overshoot, math.nextafter(1, 2), 0, last)
    return _count_from((too_many - 1) / _STEPS_A_NAT)


def _count_from(logarithm: float) -> int:
    return MOST_CANDIDATES if logarithm >= math.log(MOST_CANDIDATES) else int(math.exp(logarithm))


def _plan(
    promise: Promise,
    solved_for: str,
    n: int,
    count: int | None,
    rate: float | None,
    textbook: float,
    typical: float | None,
    confidence: float,
) -> Plan:
    sizes = curve_sizes(n)
    margins = tuple(map(promise.margin, sizes))
    margin = margins[sizes.index(n)]
    assumes = ("The examples are independent draws from one distribution.", *promise.assumes)
    if rate is not None:
        assumes += (f"The winner errs on at most {rate:g} of the examples; otherwise the margin is wider.",)
    return Plan(
        solved_for=solved_for,
        n=n,
        margin=margin,
        n_candidates=count,
        subject=promise.subject,
        error_rate=rate,
        bound=Bound.by(promise.method, margin, "upper", confidence=confidence, assumes=assumes),
        typical=None if typical == {"n": n, "margin": margin, "n_candidates": count}[solved_for] else typical,
        textbook=textbook,
        textbook_method=promise.textbook_method,
        sizes=sizes,
        margins=margins,
        textbook_margins=tuple(map(promise.textbook_margin, sizes)),
    )
