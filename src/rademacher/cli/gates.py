"""The gates of `rademacher compare`. They judge the challenger if there is one, and otherwise the winner."""

import math
from typing import TYPE_CHECKING, Any

from rademacher.cli.answering import Gate
from rademacher.errors import InputError

if TYPE_CHECKING:
    from rademacher.results.base import Bound
    from rademacher.results.comparison import Comparison

GATES = ("require_score", "require_gain", "fail_if_worse")
_NAME_IT = "Name the model to judge with --challenger."


def check_gates(needed: dict[str, Any], has_baseline: bool) -> None:
    """Before any file is read."""
    for name in needed.keys() - {"require_score"}:
        if not has_baseline:
            raise InputError(f"--{name.replace('_', '-')} needs --baseline, the candidate to compare with.")
    if not all(map(math.isfinite, needed.values())):
        raise InputError("--require-score and --require-gain take finite numbers.")


def judged_gates(result: "Comparison", needed: dict[str, Any]) -> list[Gate]:
    _refuse_what_cannot_be_judged(result, needed)
    own, gain = result.challenger, result.baseline
    who = f"the challenger {own.name}" if own else f"the winner {result.winner}"
    measure = result.measure if result.metric_title == "score" else result.metric_title
    judged = who + (f", by {measure}," if measure and measure.lower() != "score" else "")
    gates = []
    for name, bar in needed.items():
        if name == "fail_if_worse":
            assert own is not None
            gates.append(_not_worse(who, own.proved_high or own.calibrated_high))
        elif name == "require_score":
            bound = (
                (own.score_proved or own.score_calibrated) if own else (result.proved or result.calibrated)
            )
            gates.append(_reaching(f"the true score of {judged}", bound, bar, or_equal=True))
        elif not own and gain and result.co_winners == (gain.name,):
            gates.append(Gate(False, f"no candidate beat the baseline {gain.name}"))
        else:
            subject = own or gain
            assert subject is not None
            gate = _reaching(
                f"the true gain of {judged}", subject.proved or subject.calibrated, bar, or_equal=False
            )
            if own and not gate.passed and (own.gain or 0) > bar and (rows := own.rows_to_settle(bar)):
                gate = Gate(False, f"{gate.sentence}; at this gain, about {rows:,} more rows would pass it")
            gates.append(gate)
    if result.has_uneven_gaps:
        why = (
            f"{who} is not judged, since rows were left out that lacked a score for some candidate, and those may "
            "be its failures. Count them as such with --missing worst, or score them again"
        )
        gates = [Gate(False, why) if gate.passed else gate for gate in gates]
    return gates


def _refuse_what_cannot_be_judged(result: "Comparison", needed: dict[str, Any]) -> None:
    low, high = result.score_range or (-math.inf, math.inf)
    if not low <= needed.get("require_score", low) <= high:
        raise InputError(
            f"--require-score {needed['require_score']:g} is outside the range of the scores, [{low:g}, {high:g}]."
        )
    if needed.get("require_gain", 0) <= low - high:
        raise InputError(
            f"Any result would pass --require-gain {needed['require_gain']:g}. It is in the units of "
            "the scores, where a point of accuracy is 0.01."
        )
    if result.challenger or not result.baseline:
        return
    if "fail_if_worse" in needed or needed.get("require_gain", 0) < 0:
        raise InputError(
            f"The winner is never worse than the baseline, so this gate would mean nothing. {_NAME_IT}"
        )
    if "require_score" in needed and result.co_winners == (result.baseline.name,):
        raise InputError(
            f"The baseline is the winner, so --require-score would judge the baseline. {_NAME_IT}"
        )


def _reaching(quantity: str, bound: "Bound | None", bar: float, *, or_equal: bool) -> Gate:
    if bound is None:
        return Gate(False, f"{quantity} has no bound")
    room = bound - bar if bound.side == "lower" else bar - bound
    shown = f"{quantity} is shown to be {bound.phrase(4)} ({bound.status}), and the gate is at {bar:g}"
    return Gate(room > 0 or (or_equal and room == 0), shown)


def _not_worse(who: str, high: "Bound | None") -> Gate:
    if high is None:
        return Gate(False, f"the true gain of {who} has no bound")
    finding = "is shown" if high < 0 else "is not shown"
    return Gate(high >= 0, f"{who} {finding} to be worse; its true gain is {high.phrase(4)} ({high.status})")
