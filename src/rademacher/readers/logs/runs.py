"""Runs of any tool, joined into records: which rows are one item, and which runs one candidate."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.blocks import ArrayBlocks
from rademacher.data.codes import Codes, objects, spelled_as
from rademacher.data.frame import ArrayFrame, Source
from rademacher.data.names import Hint, hint
from rademacher.errors import InputError
from rademacher.readers.logs.records import LoggedRun, LogScores, TaskRows, text_of
from rademacher.tables.assembly import Context
from rademacher.tables.records import Records
from rademacher.wording import counted, listed

_Contents = dict[str, dict[str, Hashable]]  # by task and id
_LONGEST_TAG = 80


def join_runs(
    runs: Sequence[LoggedRun],
    notes: Iterable[str],
    measure: str,
    *,
    caveats: Iterable[str] = (),
    clusters: str | None = None,
    dependence: str | None = None,
    average: str | None = None,
    **known: Any,
) -> LogScores:
    """`known` is what the tool says of the direction and the range."""
    notes, caveats = list(notes), list(caveats)
    contents = _contents(runs)
    if len(contents) > 1 and _ask_the_same(contents):
        caveats.append(
            f"The tasks {listed(list(contents))} ask the same questions, so each counts as a candidate."
        )
        runs = _split_by_task(runs)
    runs = _without_reruns(runs, caveats)
    parts = [rows for run in runs for rows in run.tasks]
    if len({rows.task for rows in parts}) > 1:
        parts = _pooled(parts, contents, notes)
    sizes = [sum(len(rows.ids) for rows in run.tasks) for run in runs]
    lists = {id(rows.ids): rows for rows in parts}  # runs that share their ids are coded once
    starts = dict(zip(lists, accumulate([0, *(len(rows.ids) for rows in lists.values())]), strict=False))
    numbers = np.concatenate([starts[id(rows.ids)] + np.arange(len(rows.ids)) for rows in parts])
    examples = spelled_as(numbers, np.concatenate([objects(rows.ids) for rows in lists.values()]))  # type: ignore[arg-type]
    candidates = spelled_as(np.repeat(range(len(runs)), sizes), objects(_candidate_names(runs, notes)))
    attributes = _attributes(list(lists.values()), examples)
    sources = [
        Source(file=run.origin, unit="record", numbers=range(1, n + 1))
        for run, n in zip(runs, sizes, strict=True)
    ]
    source = Source(file="the logs", caveats=tuple(caveats)).made_of(sources, sizes)
    frame = ArrayFrame([*attributes] or [""], [*attributes.values()] or [numbers], source)
    context = Context(
        frame=frame,
        traits=[k for k, name in enumerate(attributes) if not hint(name) & Hint.DATE],
        clusters=clusters,
        measure=measure,
        dependence=dependence,
        average=average if "task" in attributes else None,
        notes=tuple(dict.fromkeys(notes)),
    )
    scores = ArrayBlocks(np.concatenate([np.asarray(rows.scores, float) for rows in parts])[:, None])
    return LogScores(records=Records(examples, candidates, scores, context), **known)


def uneven_repeats(runs: Sequence[LoggedRun]) -> list[str]:
    """A caveat, where examples are known by their input and the tool's average counts some of them twice."""
    uneven = [run.model for run in runs if len({*Counter(run.tasks[0].ids).values()}) > 1]
    text = f"Some inputs recur in {listed(uneven)}. Each counts once, so a score may differ from the tool's average."
    return [text] * bool(uneven)


def _without_reruns(runs: Sequence[LoggedRun], caveats: list[str]) -> list[LoggedRun]:
    """A run of some of the tasks replaces earlier scores on them. Runs of all the tasks compete."""
    kept = {}
    later: dict[Hashable, list[tuple[LoggedRun, TaskRows]]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.started, reverse=True):
        tasks = []
        for rows in run.tasks:
            rivals = later[run.model, repr(run.settings), repr(run.details), rows.task]
            if any(
                (run.is_partial or other.is_partial) and {*rows.ids} <= {*own.ids} for other, own in rivals
            ):
                caveats.append(f"{run.model} ran {rows.task} more than once, and only its last run counts.")
            else:
                tasks.append(rows)
                rivals.append((run, rows))
        kept[run] = replace(run, tasks=tasks)
    caveats[:] = dict.fromkeys(caveats)
    return [kept[run] for run in runs if kept[run].tasks]


def _contents(runs: Sequence[LoggedRun]) -> _Contents:
    """What each item asks. Two runs disagree if all digests differ: a new wording keeps its answer."""
    seen: dict[str, dict[str, tuple[tuple[Hashable, ...], LoggedRun]]] = {}
    for run in runs:
        for rows in run.tasks:
            items = seen.setdefault(rows.task, {})
            for item, content in zip(rows.ids, rows.contents, strict=False):
                if content is None:
                    continue
                first, source = items.setdefault(item, (content, run))
                if first != content and not any(
                    a == b and a is not None for a, b in zip(first, content, strict=True)
                ):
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


def _split_by_task(runs: Sequence[LoggedRun]) -> list[LoggedRun]:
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
    contents = contents | {rows.task: dict(rows.questions) for rows in parts if rows.questions}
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


def _attributes(parts: list[TaskRows], examples: Codes) -> dict[str, Array]:
    """Every row of an item gets the first value that any run gives it."""
    columns = {}
    for name in dict.fromkeys(name for rows in parts for name in rows.attributes):
        pairs = (zip(rows.ids, rows.attributes.get(name, ()), strict=False) for rows in reversed(parts))
        known = {item.strip(): value for each in pairs for item, value in each if value is not None}
        columns[name] = objects(list(map(known.get, examples.levels)))[examples.codes]
    return columns


def _candidate_names(runs: Sequence[LoggedRun], notes: list[str]) -> list[str]:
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


def _overlap(runs: Sequence[LoggedRun]) -> bool:
    items = [{(rows.task, item) for rows in run.tasks for item in rows.ids} for run in runs]
    return len(set().union(*items)) < sum(map(len, items))


def _tags(runs: Sequence[LoggedRun]) -> list[str]:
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
