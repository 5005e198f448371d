"""The gates of `rademacher compare`. Each is one rule, on the challenger if there is one, and else on the winner."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rademacher.cli.answering import Gate
from rademacher.errors import InputError
from rademacher.wording import counted, listed

if TYPE_CHECKING:
    from rademacher.questions.gate.rules import Rule
    from rademacher.results.base import Bound
    from rademacher.results.comparison import Comparison
    from rademacher.results.gate import RuleResult
    from rademacher.tables.sources import OpenTable

GATES = ("require_score", "require_gain", "fail_if_worse")
_NAME_IT = "Name the model to judge with --challenger."


def check_gates(needed: dict[str, Any], has_baseline: bool) -> None:
    """Before any file is read."""
    for name in needed.keys() - {"require_score"}:
        if not has_baseline:
            raise InputError(f"--{name.replace('_', '-')} needs --baseline, the candidate to compare with.")
    if not all(map(math.isfinite, needed.values())):
        raise InputError("--require-score and --require-gain take finite numbers.")


def judged_gates(
    result: "Comparison", needed: dict[str, Any], scores: "OpenTable", options: dict[str, Any]
) -> list[Gate]:
    """`scores` and `options` are what `compare` was given."""
    if not needed:
        return []
    from rademacher.questions.gate.rules import Rule

    _refuse_what_cannot_be_judged(result, needed)
    own, lower, told = result.challenger, result.lower_is_better, scores.origin[1]
    is_paired = own and result.baseline and result.complexity is not None and not told.human
    who = f"the challenger {own.name}" if own else f"the winner {result.winner}"
    measure = result.measure if result.metric_title == "score" else result.metric_title
    judged = who + (f", by {measure}," if measure and measure.lower() != "score" else "")
    gates = []
    for name, value in needed.items():
        is_gain, bar = name != "require_score", 0 if name == "fail_if_worse" else value
        rule = Rule(
            text="--" + name.replace("_", "-"),
            measure="score",
            lower_is_better=lower,
            limit=-bar if is_gain and lower else bar,
            is_strict=name == "require_gain",
            factor=float(is_gain),
        )
        if is_gain and not own and result.baseline and result.co_winners == (result.baseline.name,):
            gates.append(Gate(False, f"no candidate beat the baseline {result.baseline.name}"))
            continue
        found = _paired(result, rule, scores, options) if is_paired else _as_compared(result, rule)
        passed = found.allows(allow_open=name == "fail_if_worse")
        sentence = _sentence(found, judged, bar, is_gain=is_gain, lower=lower)
        if result.has_uneven_gaps:
            passed = False
            remedy = (
                "Name it with --challenger" if told.missing == "worst" else "Count them with --missing worst"
            )
            sentence = (
                f"{who} is not judged, since rows were left out that lacked a score for some candidate, and those "
                f"may be its failures. {remedy}, or score them again"
            )
        gates.append(Gate(passed, sentence))
    return gates


def _paired(result: "Comparison", rule: "Rule", scores: "OpenTable", options: dict[str, Any]) -> "RuleResult":
    """As `gate` would judge it."""
    from rademacher.data.options import thread_count
    from rademacher.draws.batches import Draws
    from rademacher.questions.compare.scoring import Settings
    from rademacher.questions.gate.judging import judged
    from rademacher.questions.gate.pairs import Sides

    assert result.baseline is not None
    assert result.challenger is not None
    settings = Settings(
        baseline=None,
        challenger=None,
        average=result.average,
        n_tried=1 + result.n_tried - len(result.candidates),
        time_series=options.get("time_series"),
        metric="sharpe" if result.metric == "sharpe" else "mean",
        periods_per_year=result.periods_per_year,
        prices=options.get("prices"),
        unbounded=result.score_range is None,
        confidence=result.confidence,
        delta=(1 - result.confidence) / (result.looks if isinstance(result.looks, int) else 1),
        looks=result.looks,
        draws=Draws(result.n_draws, result.seed, thread_count(options.get("n_jobs"))),
    )
    told = {name: options.get(name) for name in ("time_series", "prices")}
    told["by"] = scores.origin[1].by if rule.text == "--fail-if-worse" else None
    sides = Sides(lambda _: [scores], result.baseline.name, result.challenger.name)
    return judged(sides, [rule], told, {}, settings, None)[0]


def _as_compared(result: "Comparison", rule: "Rule") -> "RuleResult":
    """From bounds that allow for the picking of a winner, or that rest on averages or on people's scores."""
    from rademacher.questions.gate.rules import preferred
    from rademacher.results.gate import RuleResult

    own, best = result.challenger, None
    if not rule.factor:
        proved, calibrated = (
            (own.score_proved, own.score_calibrated) if own else (result.proved, result.calibrated)
        )
        worst = preferred(proved, lambda: calibrated, None)
    else:
        gain = own or result.baseline
        assert gain is not None
        worst = preferred(gain.proved, lambda: gain.calibrated, result.metric)
        best = preferred(own.proved_high, lambda: own.calibrated_high, result.metric) if own else None
        worst, best = (_negated(each) if rule.lower_is_better else each for each in (worst, best))
    return RuleResult(
        rule=rule.text,
        measure=rule.measure,
        limit=rule.limit,
        outcome=rule.outcome(worst, best),
        bound=worst,
        opposite=best,
        obstacle="it has no bound" if worst is None else None,
    )


def _negated(bound: "Bound | None") -> "Bound | None":
    """A fall in a loss is a gain."""
    return bound and replace(bound, value=-bound.value, side="upper" if bound.side == "lower" else "lower")


def _sentence(found: "RuleResult", who: str, bar: float, *, is_gain: bool, lower: bool) -> str:
    is_for_harm = found.rule == "--fail-if-worse"
    bound = found.opposite if is_for_harm else found.bound
    if found.obstacle or (bound := _negated(bound) if is_gain and lower else bound) is None:
        return f"{who} cannot pass: {found.obstacle or 'it has no bound'}"
    shown = f"{bound.phrase(4)} ({bound.status})"
    if found.broken_tasks:
        sentence = f"{who} is shown to be worse on {listed(found.broken_tasks)}"
    elif is_for_harm:
        sentence = f"{who} is {'' if found.outcome == 'failed' else 'not '}shown to be worse; its true gain is {shown}"
    else:
        quantity = "gain" if is_gain else "score"
        sentence = f"the true {quantity} of {who} is shown to be {shown}, and the gate is at {bar:g}"
        if found.more_rows:
            sentence += f"; about {found.more_rows:,} more rows would settle the gate"
    if found.n_left_out:
        sentence += f". That leaves out {counted(found.n_left_out, 'row')} on which the baseline has no score"
    return sentence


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
