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
    """The comparison of the finalists on the sealed rows, with the calls behind it."""

    def _completed(self, report: Report) -> Report:
        report = super()._completed(report)
        return replace(report, verdict=[*report.verdict, *self._calls()])


@result
class Attempt(Calls, Result):
    """True if it passed. A failure holds nothing about the sealed rows."""

    passed: bool = False
    bar: float
    number: int  # from 1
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
