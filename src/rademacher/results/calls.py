"""What the results of `race` and `Holdout` say of the calls behind them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rademacher.wording import counted


def _of_this_run(default: Any) -> Any:
    return field(default=default, compare=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Calls:
    """What was called, reused and checked.

    Attributes:
        n_failed: Calls that failed, and count as the worst score.
        n_retried: Scores that came from a retry.
        n_resumed: Scores that an earlier run recorded.
        n_checked: Recorded scores that were asked for again, to see that `evaluate` is the same.
        n_repeats, n_differing: Scores asked for again in all, and how many of them came out differently.
        n_check_calls: What such repeats cost in this run. They are no part of any bound.
        journal, journal_is_new: The journal's full path, and whether this run made it.
    """

    n_failed: int = 0
    n_retried: int = _of_this_run(0)
    n_resumed: int = _of_this_run(0)
    n_checked: int = _of_this_run(0)
    n_repeats: int = _of_this_run(0)
    n_differing: int = _of_this_run(0)
    n_check_calls: int = _of_this_run(0)
    journal: str | None = _of_this_run(None)
    journal_is_new: bool = _of_this_run(False)

    def _calls(self, n_known: int = 0) -> Iterator[str]:
        if self.n_failed:
            yield f"{counted(self.n_failed, 'call')} failed, and counted as the worst score."
        if self.n_retried:
            yield (
                f"{counted(self.n_retried, 'score')} came from a retry, so the figures are for calls that are "
                "retried when they fail."
            )
        if reused := self.n_resumed + n_known:
            checked = (
                f"{self.n_checked:,} were"
                if self.n_checked > 1
                else "1 was"
                if self.n_checked
                else "none was"
            )
            yield f"It reused {counted(reused, 'earlier score')}, of which {checked} checked against evaluate."
        if self.n_checked and self.n_differing:
            yield "Some repeats differ, but no more than sampled answers may. If evaluate has changed, start afresh."
        if self.journal:
            yield f"The journal {'is new, at' if self.journal_is_new else 'is'} {self.journal}"
