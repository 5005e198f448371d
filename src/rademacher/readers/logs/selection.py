"""Picking one of the things that a log holds, or asking the user to."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rademacher.errors import InputError
from rademacher.wording import listed

Instances = int | str | os.PathLike[str] | Sequence[str] | None
_MOST_LISTED = 30


@dataclass(frozen=True, kw_only=True)
class Wanted:
    metric: str | None
    filter: str | None
    scorer: str | None
    task: str | None
    instances: Instances


def choose(noun: str, available: Iterable[str], wanted: str | None) -> str:
    """The wanted one, or the only one. `noun` is also the name of the option."""
    names = list(dict.fromkeys(available))
    if not names:
        raise InputError(f"The logs hold no {noun}, so there are no scores to compare.")
    if wanted is None and len(names) > 1:
        raise InputError(f"The logs hold several {noun}s: {_quoted(names)}. Choose one with --{noun}.")
    if wanted is not None and wanted not in names:
        raise InputError(f"The logs hold no {noun} {wanted!r}. --{noun} can be {_quoted(names)}.")
    return names[0] if wanted is None else wanted


def choose_tasks(
    available: Iterable[str], wanted: str | None, groups: Mapping[str, list[str]] | None = None
) -> set[str]:
    """All, or those named in a list with commas. A name may be a group of the tool's, a pattern or a prefix."""
    names = list(dict.fromkeys(available))
    if wanted is None:
        return set(names)
    chosen = set()
    for part in map(str.strip, wanted.split(",")):
        members = [part]
        for member in members:
            members += [each for each in (groups or {}).get(member, ()) if each not in members]
        exact = [name for name in names if name in members or name.rpartition("/")[2] == part]
        family = [name for name in names if fnmatchcase(name, part) or name.startswith(f"{part}_")]
        chosen.update(exact or (family if len(members) == 1 else []) or [choose("task", names, part)])
    return chosen


def choose_metric(
    offers: Sequence[tuple[str, Iterable[str]]], wanted: str | None, tool: str
) -> tuple[str, set[str], list[str]]:
    """From the task and the metrics of each file: the metric, the tasks that have it, and notes that say so."""
    metric = choose("metric", (name for _, names in offers for name in names), wanted)
    tasks = {task for task, names in offers if metric in names}
    notes = [f"The score is {tool}'s {metric}."]
    if without := sorted({task for task, _ in offers} - tasks):
        notes.append(f"Left out, for lack of the metric {metric}: {listed(without)}.")
    return metric, tasks, notes


def _quoted(names: list[str]) -> str:
    return listed([repr(name) for name in names], _MOST_LISTED)
