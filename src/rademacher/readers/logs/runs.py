"""Runs of any tool, joined into one long table: which rows are one item, and which runs one candidate."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from operator import ne
from pathlib import Path
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.readers.logs.records import LogScores, Run, TaskRows, text_of
from rademacher.reports.text import counted, listed

_Contents = dict[str, dict[str, Hashable]]  # by task and id
_LONGEST_TAG = 80


def join_runs(runs: Sequence[Run], notes: Iterable[str], **known: Any) -> LogScores:
    """`known` is what the tool says of the direction and the range."""
    notes = list(notes)
    contents = _contents(runs)
    if len(contents) > 1 and _ask_the_same(contents):
        notes.append(
            f"The tasks {listed(list(contents))} ask the same questions, so each counts as a candidate."
        )
        runs = _split_by_task(runs)
    parts = [rows for run in runs for rows in run.tasks]
    if len({rows.task for rows in parts}) > 1:
        parts = _pooled(parts, contents, notes)
    sizes = [sum(len(rows.ids) for rows in run.tasks) for run in runs]
    ids = np.concatenate([np.asarray(rows.ids, object) for rows in parts])
    columns = {
        "id": ids,
        "candidate": np.repeat(np.array(_candidate_names(runs, notes), object), sizes),
        "score": np.concatenate([np.asarray(rows.scores, float) for rows in parts]),
        **_attributes(parts),
    }
    return LogScores(columns=columns, notes=tuple(dict.fromkeys(notes)), **known)


def _contents(runs: Sequence[Run]) -> _Contents:
    """What each item asks. Two runs disagree if all digests differ: a new wording keeps its answer."""
    seen: dict[str, dict[str, tuple[tuple[Hashable, ...], Run]]] = {}
    for run in runs:
        for rows in run.tasks:
            items = seen.setdefault(rows.task, {})
            for item, content in zip(rows.ids, rows.contents, strict=False):
                if content is None:
                    continue
                first, source = items.setdefault(item, (content, run))
                if first != content and all(map(ne, first, content)):
                    raise InputError(
                        f"Item {item} of the task {rows.task!r} is one question in {source.origin} and another in "
                        f"{run.origin}. Compare runs on the same version of the data, with ids that do not depend "
                        "on a shuffle."
                    )
    return {task: {item: content for item, (content, _) in items.items()} for task, items in seen.items()}


def _ask_the_same(contents: _Contents) -> bool:
    """Whether the tasks are variants of one another: an id asks the same in all of them."""
    first, *others = contents.values()
    return bool(_singled_out(first)) and all(items == first for items in others)


def _singled_out(items: dict[str, Hashable]) -> dict[str, Hashable]:
    """The items whose content tells them from the rest of their task."""
    counts = Counter(items.values())
    return {item: content for item, content in items.items() if counts[content] == 1}


def _split_by_task(runs: Sequence[Run]) -> list[Run]:
    return [
        replace(
            run,
            model=f"{run.model}, {rows.task}" if rows.task else run.model,
            tasks=[replace(rows, task="")],
        )
        for run in runs
        for rows in run.tasks
    ]


def _pooled(parts: list[TaskRows], contents: _Contents, notes: list[str]) -> list[TaskRows]:
    """Ids gain their task. A question that several tasks ask is one item, since its rows move together."""
    firsts: dict[Hashable, str] = {}
    shared = {
        task: {
            item: firsts.setdefault(content, f"{task}/{item}")
            for item, content in _singled_out(items).items()
        }
        for task, items in contents.items()
    }
    notes.append(
        f"{counted(len(contents), 'task')} are pooled ({listed(list(contents))}), and every question counts the "
        "same; --task picks some."
    )
    if repeats := sum(map(len, shared.values())) - len(firsts):
        notes.append(f"A question that recurs in another task counts as a repeat ({repeats:,} in all).")
    return [
        replace(
            rows,
            ids=[shared[rows.task].get(item) or f"{rows.task}/{item}" for item in rows.ids],
            attributes={"task": [rows.task] * len(rows.ids), **rows.attributes},
        )
        for rows in parts
    ]


def _attributes(parts: list[TaskRows]) -> dict[str, Array]:
    """Every row of an item gets the first value that any run gives it."""
    columns = {}
    lists = {id(rows.ids): rows for rows in parts}  # runs that share their ids are looked up once
    for name in dict.fromkeys(name for rows in parts for name in rows.attributes):
        known = {
            item: value
            for rows in reversed(lists.values())
            for item, value in zip(rows.ids, rows.attributes.get(name, ()), strict=False)
            if value is not None
        }
        values = {key: np.array(list(map(known.get, rows.ids)), object) for key, rows in lists.items()}
        columns[name] = np.concatenate([values[id(rows.ids)] for rows in parts])
    return columns


def _candidate_names(runs: Sequence[Run], notes: list[str]) -> list[str]:
    """A name for each run. Runs of one model merge if they cover different items, and compete otherwise."""
    by_model: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, run in enumerate(runs):
        by_model[text_of(run.model)][repr(sorted(run.settings.items()))].append(index)
    names = [""] * len(runs)
    for model, setups in by_model.items():
        candidates = []
        for indices in setups.values():
            is_rerun = len(indices) > 1 and _overlap([runs[index] for index in indices])
            candidates += [[index] for index in indices] if is_rerun else [indices]
        tags = _tags([runs[indices[0]] for indices in candidates]) if len(candidates) > 1 else [""]
        for indices, tag in zip(candidates, tags, strict=True):
            for index in indices:
                names[index] = f"{model} [{text_of(tag)}]" if tag else model
    if several := [model for model in by_model if model not in names]:
        notes.append(f"Each run of {listed(several)} counts as a candidate of its own.")
    return names


def _overlap(runs: Sequence[Run]) -> bool:
    items = [{(rows.task, item) for rows in run.tasks for item in rows.ids} for run in runs]
    return len(set().union(*items)) < sum(map(len, items))


def _tags(runs: Sequence[Run]) -> list[str]:
    """What tells runs of one model apart: the settings that differ if they suffice, or else the paths."""
    facts = [{name: str(value) for name, value in {**run.settings, **run.details}.items()} for run in runs]
    differing = [name for name in sorted(set().union(*facts)) if len({fact.get(name) for fact in facts}) > 1]
    tags = [", ".join(f"{name}={fact[name]}" for name in differing if name in fact) for fact in facts]
    if len(set(tags)) == len(runs) and max(map(len, tags)) <= _LONGEST_TAG:
        return [tag or "default" for tag in tags]
    paths = [Path(os.path.abspath(run.origin)) for run in runs]
    shared = os.path.commonpath([path.parent for path in paths])
    tails = [path.relative_to(shared) for path in paths]
    folders = [tail.parts[0] for tail in tails]
    return folders if len(set(folders)) == len(runs) else [tail.as_posix() for tail in tails]
