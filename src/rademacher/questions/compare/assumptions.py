"""What a comparison rests on, in words."""

import numpy as np

from rademacher.data.score_table import ScoreTable
from rademacher.evidence.base import Budget, Evidence
from rademacher.wording import counted, listed

_MOST_REASONS = 4
NAMED_BEFOREHAND = "The baseline was named before the scores were seen."


def population(evidence: Evidence, source: ScoreTable, average: str | None) -> str:
    """What the bounds are about."""
    if source.tasks and average and evidence.unit == "row":
        way = "each counting equally" if average == "macro" else "pooled"
        count, column = source.tasks.codes.count, source.tasks.name
        if column in (None, "", "task"):
            return f"new rows from these {counted(count, 'task')} ({way})"
        return f"new rows from these {counted(count, 'value')} of {column!r} ({way})"
    if evidence.unit == "group" and source.grouping:
        name = source.grouping.name
        groups = "new groups" if name in (None, "") else f"new groups (new values of {name!r})"
        is_panel = source.times is not None and 2 * len(np.unique(source.times)) <= len(source.times)
        return f"{groups} from the same period" if is_panel else groups
    if source.category and evidence.unit == "row":
        return f"new rows from these {source.category.codes.count:,} values of {source.category.name!r}"
    return "later rows" if evidence.unit == "block" else "new rows"


def handling(evidence: Evidence, source: ScoreTable) -> tuple[str, ...]:
    """What was done with the input."""
    taken = counted(evidence.width, "candidate")
    if evidence.width <= 5:
        taken += f" ({listed(source.names, 5)})"
    if not source.ignored:
        return f"Compared {taken}; nothing was left out.", *source.notes
    reasons = [f"{name} ({reason})" for name, reason in source.ignored.items()]
    return f"Compared {taken}. Not candidates: {listed(reasons, _MOST_REASONS)}.", *source.notes


def looking(looks: int | str | None) -> str:
    if looks is None:
        return (
            "The number of rows was fixed beforehand. If you look as the table grows, pass --looks (looks=)."
        )
    times = (
        "any number of times"
        if looks == "any"
        else f"at most {counted(int(looks), 'time')}, at sizes fixed beforehand"
    )
    return (
        f"You look {times}, with the same candidates, and rows arrive in an order unrelated to their scores."
    )


def selection(evidence: Evidence, budget: Budget) -> str:
    count, unlisted = budget.n_tried, budget.n_tried - evidence.width
    if budget.n_unranked:
        tried = f"{count:,} candidates were tried, counting those that did not run every task."
    elif unlisted:
        tried = f"{count:,} candidates were tried, and none of the {unlisted:,} unlisted beat the winner."
    else:
        tried = "No other candidate was tried; else pass --tried (n_tried=)."
    return f"{tried} None was trained or tuned on these rows; if any was, score the finalists on fresh rows."
