"""What `Holdout.confirm` and `Holdout.attempt` return."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rademacher.reports.document import Report
from rademacher.results.base import Bound, Result, result
from rademacher.results.calls import Calls
from rademacher.results.search import Confirmation
from rademacher.wording import percent


@result
class SealedConfirmation(Calls, Confirmation):
    """What `Holdout.confirm` returns: a `Confirmation` of the finalists on the sealed rows.

    It counts its calls as a `RaceResult` does, in fields such as `n_failed`, `n_resumed` and `journal`.

    From an Optuna study, the finalists are the best distinct trials that are complete and feasible. With several
    objectives, they come from the Pareto front, in the order of the first objective.
    """

    def _completed(self, report: Report) -> Report:
        report = super()._completed(report)
        return replace(report, verdict=[*report.verdict, *self._calls()])


@result
class Attempt(Calls, Result):
    """What `Holdout.attempt` returns. It is true if it passed, and a failure holds nothing about the sealed rows.

    Each attempt first scores up to 24 search examples. If the first of them raises an error or gives a bad score, you
    get an error, and no attempt is used.

    On a sealed row, a call that raises is retried, and then the row silently gets the worst score. If search examples
    fail too, the service is down. The error is then raised, and the attempt is used up. So is one that is killed or
    interrupted. A score that is no number, or is out of range, fails the attempt.

    The same candidate, bar and `version` again get the earlier answer, and use no attempt. That holds only while
    `evaluate` gives the same scores.

    An attempt counts its calls as a `RaceResult` does, in fields such as `n_failed` and `journal`.

    Attributes:
        passed: Whether the candidate's true score is proved to reach `bar`.
        bar: The score that was to be proved.
        number: Which attempt this is, counting from 1.
        max_attempts: How many attempts share the sealed rows.
        score: The mean score on the sealed rows. It is None after a failure.
        proved: The bound on the true score, which allows for all the attempts. It is None after a failure.
        population: What the bound is about, such as "new rows". It is None after a failure.
        caveats: What weakens the answer, in sentences.
    """

    passed: bool = False
    bar: float
    number: int
    max_attempts: int
    score: float | None = None
    proved: Bound | None = None
    population: str | None = None
    caveats: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.passed

    def report(self) -> Report:
        title, which = "An attempt on the sealed rows", f"Attempt {self.number:,} of {self.max_attempts:,}"
        if not self.passed or self.proved is None:
            hidden = "The score stays hidden, so that later attempts keep their proof."
            failed = f"{which} failed to prove the bar of {self.bar:g}."
            return Report(title=title, verdict=[failed, hidden, *self.caveats, *self._calls()])
        verdict = (
            f"{which} passed the bar of {self.bar:g}. The candidate scored {self.score:.3f}, and with "
            f"{percent(self.proved.confidence)} confidence its true score on {self.population} is "
            f"{self.proved.phrase()} ({self.proved.status})."
        )
        return Report(
            title=title, verdict=[verdict, *self.caveats, *self._calls()], assumptions=self.proved.assumes
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        table = {name: [getattr(self, name)] for name in ("number", "bar", "passed", "score")}
        return table | {"proved": [None if self.proved is None else self.proved.value]}
