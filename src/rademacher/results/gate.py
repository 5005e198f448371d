"""The result of `gate`."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rademacher.reports.document import Report, Table
from rademacher.reports.numbers import decimals_for
from rademacher.results.base import Bound, Result, result
from rademacher.wording import counted, listed, percent

Outcome = Literal["passed", "failed", "open"]
_MOST_TASKS, _MOST_EXAMPLES = 5, 5
_QUANTITIES = {
    "excess": "The excess is the new score less the rule's multiple of the baseline's.",
    "share": "For a percentile, each figure is the share of rows past the rule's number.",
}


@dataclass(frozen=True, kw_only=True)
class TaskResult:
    """One rule on one task."""

    task: Hashable
    n: int
    baseline: float | None = None
    new: float | None = None
    room: float | None = None  # how far it is seen to be on the good side of the limit
    opposite: Bound | None = None  # the optimistic bound, if `room` is below 0
    is_broken: bool = False
    obstacle: str | None = None  # why it could not be judged


@dataclass(frozen=True, kw_only=True)
class RuleResult:
    """One rule of a gate. Every figure is in the units of its measure, whichever direction is better.

    Attributes:
        rule, measure: The text of the rule, and the column or metric that it names.
        outcome: "passed" if it is shown to hold, "failed" if it is shown to be broken, and else "open".
        baseline, new, change: The two sides' scores, and the second less the first. For a percentile, the score is
            the share of rows past the rule's number.
        quantity, limit: What the bounds are on, and the limit that the rule sets on that. It is "new", "change",
            "share", or "excess" for the new score less a multiple of the baseline's.
        bound: The pessimistic bound, which decides a pass.
        opposite: The optimistic bound, which decides a failure. Its confidence allows for all the rules and tasks.
        usual_low, usual_high: The ordinary large-sample bounds, as a t test or DeLong's would give them.
        more_rows: About how many more rows would settle an open rule, were the scores to stay as they are.
        obstacle: Why the rule cannot pass, whatever the scores. Such a rule stops a gate that allows open ones too.
        n, n_left_out: The rows judged, and those left out because the baseline has no result on them.
        n_gaps, n_baseline_gaps: The missing scores of each side, which counted against the challenger.
        tasks: With `by`, each task, the worst first.
        n_wins, n_losses, wins, losses: For a rule that names the baseline, the examples that got better and worse,
            with up to 1,000 ids of each.
        caveats: What weakens the answer.
    """

    rule: str
    measure: str
    outcome: Outcome = "open"
    baseline: float | None = None
    new: float | None = None
    change: float | None = None
    quantity: str | None = None
    limit: float
    bound: Bound | None = None
    opposite: Bound | None = None
    usual_low: Bound | None = None
    usual_high: Bound | None = None
    more_rows: int | None = None
    obstacle: str | None = None
    n: int = 0
    n_left_out: int = 0
    n_gaps: int = 0
    n_baseline_gaps: int = 0
    tasks: tuple[TaskResult, ...] = ()
    n_wins: int | None = None
    n_losses: int | None = None
    wins: tuple[Hashable, ...] = ()
    losses: tuple[Hashable, ...] = ()
    caveats: tuple[str, ...] = ()

    @property
    def broken_tasks(self) -> list[Hashable]:
        """The tasks on which the rule is shown to be broken."""
        return [each.task for each in self.tasks if each.is_broken]

    def allows(self, allow_open: bool) -> bool:
        """Whether a gate can pass with this rule as it is."""
        return self.outcome == "passed" or (allow_open and self.outcome == "open" and not self.obstacle)


@result
class GateResult(Result):
    """The outcome of each rule. It is true if the gate passed, so it can be asserted.

    Attributes:
        passed: Whether every rule passed or, with `allow_open`, none is shown to be broken.
        baseline, challenger: The names of the two sides.
        rules: A `RuleResult` for each rule, in the order given.
        allow_open, evidence, confidence, seed: The settings used.
    """

    passed: bool
    baseline: Hashable
    challenger: Hashable
    rules: tuple[RuleResult, ...]
    allow_open: bool
    evidence: str | None
    confidence: float
    seed: int | None

    def __bool__(self) -> bool:
        if not self.passed and "PYTEST_CURRENT_TEST" in os.environ:
            print(self)  # pytest cuts a long repr short, and shows a failed test's output whole
        return self.passed

    def columns(self) -> Mapping[str, Sequence[Any]]:
        names = (
            "rule outcome baseline new change quantity limit bound opposite usual_low usual_high more_rows n"
        )
        table = {name: [getattr(each, name) for each in self.rules] for name in names.split()}
        plain = {
            name: [c.value if isinstance(c, Bound) else c for c in cells] for name, cells in table.items()
        }
        return plain | {"status": [None if each.bound is None else each.bound.status for each in self.rules]}

    def report(self) -> Report:
        rules = Table(
            title=f"Bounds have {percent(self.confidence)} confidence{self._statuses()}",
            header=["Rule", "Baseline", "New", "Change", "Bound", "Usual", "Outcome"],
            rows=list(map(_row, self.rules)),
            align="lrrrrrl",
        )
        return Report(
            title="Gate passed" if self.passed else "Gate failed",
            verdict=[self._verdict(), *self._notes()],
            tables=[rules, self._tasks(), self._flips()],
            assumptions=self._assumptions(),
        )

    def _verdict(self) -> str:
        outcomes = [each.outcome for each in self.rules]
        counts = [
            f"{outcomes.count(kind)} {kind}" for kind in ("failed", "open", "passed") if kind in outcomes
        ]
        tasks = list(dict.fromkeys(task for each in self.rules for task in each.broken_tasks))
        return (
            f"{self.challenger} {'passed' if self.passed else 'failed'} the gate against {self.baseline}: "
            f"{', '.join(counts)}.{f' Broken tasks: {listed(tasks)}.' if tasks else ''}"
        )

    def _statuses(self) -> str:
        rows: dict[str, list[int]] = {}
        for number, each in enumerate(self.rules, 1):
            if each.bound is not None:
                rows.setdefault(each.bound.status, []).append(number)
        if len(rows) < 2:
            return "".join(f" ({status})" for status in rows)
        usual, *others = sorted(rows, key=lambda status: -len(rows[status]))
        return f" ({usual}; {'; '.join(f'rule {listed(rows[each], 99)} {each}' for each in others)})"

    def _notes(self) -> list[str]:
        sentences = [f"Cannot pass {each.measure}: {each.obstacle}." for each in self.rules if each.obstacle]
        if not self.passed and all(each.allows(allow_open=True) for each in self.rules):
            sentences.append("Nothing is shown broken, but open rules block without --allow-open.")
        if more := [
            f"{each.more_rows:,} for rule {k}" for k, each in enumerate(self.rules, 1) if each.more_rows
        ]:
            sentences.append(f"More rows would settle it: about {listed(more, len(more))}.")
        if left_out := max(each.n_left_out for each in self.rules):
            sentences.append(f"Left out {counted(left_out, 'row')} without a baseline.")
        if gaps := max(each.n_gaps + each.n_baseline_gaps for each in self.rules):
            sentences.append(f"Counted {counted(gaps, 'gap')} against {self.challenger}.")
        return list(dict.fromkeys(sentences))

    def _tasks(self) -> Table:
        short = [(each, task) for each in self.rules for task in each.tasks if (task.room or 0) < 0]
        short.sort(key=lambda both: (not both[1].is_broken, both[0].tasks.index(both[1])))
        rows = [
            [
                str(task.task),
                each.rule,
                f"{task.n:,}",
                *(_figure(value, _decimals(each)) for value in (task.baseline, task.new)),
                "failed" if task.is_broken else "open",
            ]
            for each, task in short
        ]
        header = ["Task", "Rule", "Rows", "Baseline", "New", "Outcome"]
        return Table(
            title="The worst tasks",
            header=header,
            rows=rows,
            align="llrrrl",
            screen_rows=_MOST_TASKS,
            is_folded=True,
        )

    def _flips(self) -> Table:
        rows = {
            each.measure: [
                each.measure,
                f"{each.n_wins:,}",
                f"{each.n_losses:,}",
                listed(each.losses[:_MOST_EXAMPLES], _MOST_EXAMPLES),
            ]
            for each in self.rules
            if each.n_losses
        }
        header = ["Measure", "Better", "Worse", "Worst examples"]
        return Table(
            title="Examples that changed",
            header=header,
            rows=list(rows.values()),
            align="lrrl",
            is_folded=True,
        )

    def _assumptions(self) -> list[str]:
        owners: dict[str, dict[str, None]] = {}
        for each in self.rules:
            unjudged = [
                f"Task {task.task} was not judged. {task.obstacle}" for task in each.tasks if task.obstacle
            ]
            premises = () if each.bound is None else each.bound.assumes
            for sentence in (*each.caveats, *unjudged[:_MOST_TASKS], *premises):
                owners.setdefault(sentence, {})[each.measure] = None
        everyone = len({each.measure for each in self.rules})
        return [
            f"The usual interval is the two-sided {percent(2 * self.confidence - 1)} t interval on what is bounded.",
            *(
                text
                for kind, text in _QUANTITIES.items()
                if any(each.quantity == kind for each in self.rules)
            ),
            *(
                text if len(own) == everyone else f"{listed(list(own), 5)}: {text}"
                for text, own in owners.items()
            ),
            "The rules were set before the scores were seen, and the challenger was not tuned on these rows.",
        ]


def _decimals(rule: RuleResult) -> int:
    ends = [end.value for end in (rule.bound, rule.opposite) if end is not None]
    width = abs(ends[0] - ends[-1]) if ends else 0
    return decimals_for(max(width, abs(rule.new or 0) / 500))


def _figure(value: float | None, decimals: int, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}z.{decimals}f}"


def _row(rule: RuleResult) -> list[str]:
    decimals, shown, usual = _decimals(rule), "", ""
    bound = rule.bound
    if rule.outcome == "failed" and rule.opposite is not None:
        is_whole = (rule.opposite.value < rule.limit) == (rule.opposite.side == "upper")
        bound = rule.opposite if is_whole else bound
    if bound is not None:
        shown = f"{rule.quantity} {'>=' if bound.side == 'lower' else '<='} {bound.figure(decimals)}"
    if rule.usual_low is not None and rule.usual_high is not None:
        usual = f"[{rule.usual_low.figure(decimals)}, {rule.usual_high.figure(decimals)}]"
    outcome = "task FAILED" if rule.broken_tasks else rule.outcome.replace("failed", "FAILED")
    figures = (
        _figure(rule.baseline, decimals),
        _figure(rule.new, decimals),
        _figure(rule.change, decimals, "+"),
    )
    return [rule.rule, *figures, shown, usual, outcome]
