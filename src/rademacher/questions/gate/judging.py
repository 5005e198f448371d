"""Each rule on the whole table and on each task. docs/proofs/gates.md derives the levels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.data.options import Range
from rademacher.data.score_table import ScoreTable
from rademacher.errors import InputError
from rademacher.questions.compare.flipped import flips
from rademacher.questions.compare.scoring import Settings
from rademacher.questions.gate.contrast import Contrast
from rademacher.questions.gate.pairs import Pair, Sides, paired, read
from rademacher.questions.gate.rules import Rule
from rademacher.results.comparison_figures import rows_to_settle
from rademacher.results.gate import RuleResult, TaskResult


def judged(
    sides: Sides,
    rules: Sequence[Rule],
    options: Mapping[str, Any],
    ranges: Mapping[str, Range | None],
    settings: Settings,
    evidence: str | None,
) -> tuple[RuleResult, ...]:
    """`options` are the fields of `Layout`, and `ranges` has the possible scores of some measures."""
    tables: dict[tuple[str, bool], ScoreTable] = {}
    for rule in rules:
        if (key := (rule.measure, rule.lower_is_better)) not in tables:
            told = {"score_range": ranges.get(rule.measure), **options}
            tables[key] = read(sides, rule, told, settings.draws.n_jobs)
    results = []
    for rule in rules:
        table = tables[rule.measure, rule.lower_is_better]
        if settings.average == "macro" and not table.tasks:
            raise InputError("--average macro needs the tasks. Name their column with --by (by=).")
        own = replace(settings, average=(settings.average or table.average) if table.tasks else None)
        pair = paired(table, sides, rule, own)
        if isinstance(pair, str):
            results.append(RuleResult(rule=rule.text, measure=rule.measure, limit=rule.limit, obstacle=pair))
        else:
            is_by_task = options.get("by") is not None  # a log may have tasks only to average over them
            results.append(_judged(pair, rule, own, evidence, settings.delta / len(rules), is_by_task))
    return tuple(results)


def _judged(
    pair: Pair, rule: Rule, settings: Settings, evidence: str | None, to_fail: float, is_by_task: bool
) -> RuleResult:
    table, delta = pair.table, settings.delta
    is_mean = not (table.target and table.target.truth is not None)
    settings = replace(settings, unbounded=is_mean and table.score_range is None)
    whole = Contrast(table, rule, settings)
    _refuse_empty_rule(rule, whole.evidence.scale.limits)
    strict = whole if pair.strict is table else Contrast(pair.strict, rule, settings)
    to_fail /= 2 if is_by_task else 1
    worst, best = strict.bound(evidence, delta), whole.bound(evidence, to_fail, is_worst=False)
    tasks = tuple(_tasks(table, rule, settings, evidence, to_fail)) if is_by_task else ()
    obstacle = pair.doubt
    if worst is None:
        no_proof = evidence == "proved" and whole.evidence.why_no_proof
        obstacle = "it has no proved bound" if no_proof else "too few different scores for a bound"
    outcome = rule.outcome(None if obstacle else worst, best)
    if any(task.is_broken for task in tasks):
        outcome = "failed"
    usual = [whole.bound("usual", delta, is_worst=is_worst) for is_worst in (not rule.caps, rule.caps)]
    more_rows = None
    if outcome == "open" and not obstacle:
        near, is_good = (strict, True) if rule.room(whole.value) > 0 else (whole, False)
        if (end := worst if is_good else best) is not None and (rule.room(near.value) > 0) == is_good:
            normal = near.bound("usual", delta if is_good else to_fail, is_worst=is_good)
            more_rows = rows_to_settle(table.shape[0], near.value, end, normal, rule.limit)
    baseline = float(whole.values[0]) if table.shape[1] == 2 else pair.baseline
    has_rows = is_mean and rule.factor and settings.metric != "sharpe"
    return RuleResult(
        rule=rule.text,
        measure=rule.measure,
        outcome=outcome,
        baseline=baseline,
        new=float(whole.values[-1]),
        change=None if baseline is None else float(whole.values[-1]) - baseline,
        quantity=rule.quantity,
        limit=rule.limit,
        bound=worst,
        opposite=best,
        usual_low=usual[0],
        usual_high=usual[1],
        more_rows=more_rows,
        obstacle=obstacle,
        n=table.shape[0],
        n_left_out=pair.n_left_out,
        n_gaps=pair.n_gaps,
        n_baseline_gaps=pair.n_baseline_gaps,
        tasks=tuple(sorted(tasks, key=lambda task: (not task.is_broken, task.room is None, task.room))),
        caveats=table.caveats if is_mean else (),
        **(flips(table, 1, 0) if has_rows else {}),
    )


def _refuse_empty_rule(rule: Rule, limits: Range | None) -> None:
    """Percentages beside fractions are the usual cause."""
    if limits is None:
        return
    low, high = (limits[0] - limits[1], limits[1] - limits[0]) if rule.factor else limits
    if min(rule.room(low), rule.room(high)) >= (1e-300 if rule.is_strict else 0):
        raise InputError(
            f"Any result would pass {rule.text!r}, since the scores lie from {limits[0]:g} to {limits[1]:g}. A point "
            "of accuracy is 0.01. If the scores can leave that range, declare theirs with --range-of (ranges=)."
        )


def _tasks(
    table: ScoreTable, rule: Rule, settings: Settings, evidence: str | None, level: float
) -> Iterator[TaskResult]:
    assert table.tasks is not None
    codes, alone = table.tasks.codes, replace(settings, average=None, is_one_task=True)
    parts = np.split(np.argsort(codes.codes, kind="stable"), np.cumsum(codes.sizes)[:-1])
    for task, rows in zip(codes.levels.tolist(), parts, strict=True):
        try:
            own = Contrast(table.take(rows), rule, alone)
        except InputError as error:  # a metric may not be defined on a task, as AUC is not without positives
            yield TaskResult(task=task, n=len(rows), obstacle=str(error))
            continue
        room = rule.room(own.value)
        best = own.bound(evidence, level / codes.count, is_worst=False) if room < 0 else None
        yield TaskResult(
            task=task,
            n=len(rows),
            baseline=float(own.values[0]) if len(own.values) == 2 else None,
            new=float(own.values[-1]),
            room=room,
            opposite=best,
            is_broken=rule.outcome(None, best) == "failed",
        )
