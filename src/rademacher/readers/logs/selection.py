"""Picking one of the things that a log holds, or asking the user to."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from operator import call
from typing import Any, Protocol, TypeVar

from rademacher.data.asking import Question, Reading
from rademacher.errors import InputError
from rademacher.wording import listed

Instances = int | str | os.PathLike[str] | Sequence[str] | None
_MOST_LISTED = 30


@dataclass(frozen=True, kw_only=True)
class Wanted:
    metric: str | None = None
    filter: str | None = None
    scorer: str | None = None
    task: str | None = None
    instances: Instances = None  # SWE-bench's total, its ids, or a file that lists them
    once: Callable[..., Any] = call  # parses by a function and its arguments, and may remember what that gave


class _OfTask(Protocol):
    task: str


Log = TypeVar("Log", bound=_OfTask)


def choose(noun: str, available: Iterable[str], wanted: str | None) -> str:
    """The wanted one, or the only one. `noun` is also the name of the option."""
    names = list(dict.fromkeys(available))
    if not names:
        raise InputError(f"The logs hold no {noun}, so there are no scores to compare.")
    if wanted is None and len(names) > 1:
        readings = [Reading(f"The {noun} to rank by", {noun: name}) for name in names[:_MOST_LISTED]]
        raise Question(
            f"The logs hold several {noun}s: {_quoted(names)}. Choose one with --{noun}.", *readings
        )
    if wanted is not None and wanted not in names:
        raise InputError(f"The logs hold no {noun} {wanted!r}. --{noun} can be {_quoted(names)}.")
    return names[0] if wanted is None else wanted


def in_tasks(logs: list[Log], wanted: str | None, groups: Mapping[str, list[str]]) -> list[Log]:
    """All, or those of the tasks in a list with commas. A name may be a group of the tool's, a pattern or a prefix."""
    if wanted is None:
        return logs
    names = sorted({log.task for log in logs})
    chosen = set()
    for part in map(str.strip, wanted.split(",")):
        members = [part]
        for member in members:
            members += [each for each in groups.get(member, ()) if each not in members]
        exact = [name for name in names if name in members or name.rpartition("/")[2] == part]
        family = [name for name in names if fnmatchcase(name, part) or name.startswith(f"{part}_")]
        chosen.update(exact or (family if len(members) == 1 else []) or [choose("task", names, part)])
    return [log for log in logs if log.task in chosen]


def with_metric(
    logs: list[Log], offered: Callable[[Log], Iterable[str]], wanted: str | None, noun: str = "metric"
) -> tuple[str, list[Log], list[str]]:
    """The metric, the logs of the tasks that have it, and a note on any others."""
    offers = [(log.task, name) for log in logs for name in offered(log)]
    metric = choose(noun, (name for _, name in offers), wanted)
    tasks = {task for task, name in offers if name == metric}
    without = sorted({log.task for log in logs} - tasks)
    notes = [f"Left out, for lack of the {noun} {metric}: {listed(without)}."] if without else []
    return metric, [log for log in logs if log.task in tasks], notes


def lacking(place: object, metric: str) -> InputError:
    return InputError(f"{place} lacks the metric {metric!r}. Choose another, or leave that run out.")


def is_lower_better(metric: str, higher: Iterable[bool | None]) -> bool | None:
    """From what each task says of a higher score, if any does."""
    if len(said := set(higher) - {None}) > 1:
        raise InputError(f"Higher {metric} is better in some of these tasks and worse in others. Use --task.")
    return not said.pop() if said else None


def _quoted(names: list[str]) -> str:
    return listed([repr(name) for name in names], _MOST_LISTED)
