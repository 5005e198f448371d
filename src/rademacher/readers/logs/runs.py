"""Runs of any tool, joined into records: which rows are one item, and which runs one candidate."""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.codes import Codes, objects, spelled_as
from rademacher.data.frame import CodedFrame, Source
from rademacher.errors import InputError
from rademacher.readers.logs.naming import text_of
from rademacher.readers.logs.records import CANDIDATE, ID, SCORE, LogScores, TaskRun
from rademacher.wording import counted, listed

_Contents = dict[str, dict[str, Hashable]]  # by task and id
_LONGEST_TAG = 80
_TYPEABLE = re.compile(r"[\w./:-]{0,32}")  # as against a prompt or its digest


def join_runs(
    runs: Sequence[TaskRun],
    notes: Iterable[str],
    measure: str,
    *,
    caveats: Iterable[str] = (),
    average: str | None = None,
    **known: Any,
) -> LogScores:
    """`known` is what else the tool says, as fields of `LogScores`."""
    given, notes, caveats = runs, list(notes), list(caveats)
    contents = _contents(runs)
    if len(contents) > 1 and _ask_the_same(contents):
        caveats.append(
            f"The tasks {listed(list(contents))} ask the same questions, so each counts as a candidate."
        )
        runs = [replace(run, model=f"{run.model}, {run.task}".removesuffix(", "), task="") for run in runs]
    runs = _without_reruns(runs, caveats)
    rows = _pooled(runs, contents, notes) if len({run.task for run in runs}) > 1 else runs
    sizes = [len(run.ids) for run in rows]
    lists = {id(run.ids): run for run in rows}  # runs that share their ids are coded once
    starts = dict(zip(lists, accumulate([0, *(len(run.ids) for run in lists.values())]), strict=False))
    numbers = np.concatenate([starts[id(run.ids)] + np.arange(len(run.ids)) for run in rows])
    examples = spelled_as(numbers, np.concatenate([objects(run.ids) for run in lists.values()]))  # type: ignore[arg-type]
    candidates = spelled_as(np.repeat(range(len(runs)), sizes), objects(candidate_names(runs, notes)))
    attributes = _attributes(list(lists.values()), examples)
    places = [run.origin if rows is runs else f"{run.task} in {run.origin}" for run in runs]
    sources = [Source(file=place, unit="record", numbers=range(1, sys.maxsize)) for place in places]
    source = Source(file="the logs", caveats=tuple(caveats)).made_of(sources, sizes)
    scores = np.concatenate([np.asarray(run.scores, float) for run in runs])
    return LogScores(
        frame=CodedFrame({ID: examples, CANDIDATE: candidates, SCORE: scores, **attributes}, source),
        measure=measure,
        runs=given,
        average=average if "task" in attributes else None,
        notes=tuple(dict.fromkeys(notes)),
        **known,
    )


def as_sides(scores: LogScores, sides: Mapping[str, Sequence[TaskRun]]) -> LogScores:
    """Each side's runs become one candidate, whatever their models are called."""
    runs, caveats = [], list[str]()
    for side, own in sides.items():
        own = _without_reruns(own, caveats)
        if len(names := sorted(set(candidate_names(own, [])))) != 1:
            raise InputError(
                f"The {side}'s logs must hold one run, and they hold {listed(names, 6) or 'none of their own'}. "
                "Give the files of one run for each side, or name the two runs with --baseline and --challenger."
            )
        runs += [replace(run, model=side, settings={}, details={}) for run in own]
    return replace(scores, frame=join_runs(runs, (), scores.measure, caveats=caveats).frame, excused=None)


def uneven_repeats(runs: Sequence[TaskRun]) -> list[str]:
    """A caveat, where examples are known by their input and the tool's average counts some of them twice."""
    uneven = [run.model for run in runs if len({*Counter(run.ids).values()}) > 1]
    text = f"Some inputs recur in {listed(uneven)}. Each counts once, so a score may differ from the tool's average."
    return [text] * bool(uneven)


def _without_reruns(runs: Sequence[TaskRun], caveats: list[str]) -> list[TaskRun]:
    """A run of some of the tasks replaces earlier scores on them. Runs of all the tasks compete."""
    later: dict[Hashable, list[TaskRun]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.started, reverse=True):
        rivals = later[run.model, repr(run.settings), repr(run.details), run.task]
        if any((run.is_partial or other.is_partial) and {*run.ids} <= {*other.ids} for other in rivals):
            caveats.append(f"{run.model} ran {run.task} more than once, and only its last run counts.")
        else:
            rivals.append(run)
    caveats[:] = dict.fromkeys(caveats)
    kept = set().union(*later.values())
    return [run for run in runs if run in kept]


def _contents(runs: Sequence[TaskRun]) -> _Contents:
    """What each item asks. Two runs disagree if all digests differ: a new wording keeps its answer."""
    seen: dict[str, dict[str, tuple[tuple[Hashable, ...], TaskRun]]] = {}
    for run in runs:
        items = seen.setdefault(run.task, {})
        for item, content in zip(run.ids, run.contents, strict=False):
            if content is None:
                continue
            first, source = items.setdefault(item, (content, run))
            if first != content and all(a != b or a is None for a, b in zip(first, content, strict=True)):
                raise InputError(
                    f"Item {item} of the task {run.task!r} is one question in {source.origin} and another in "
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


def _pooled(runs: list[TaskRun], contents: _Contents, notes: list[str]) -> list[TaskRun]:
    """Ids gain their task. A question that several tasks ask is one item, since its rows move together."""
    firsts: dict[Hashable, str] = {}
    contents = contents | {run.task: dict(run.questions) for run in runs if run.questions}
    shared = {
        task: {item: firsts.setdefault(asked, f"{task}/{item}") for item, asked in _singled_out(own).items()}
        for task, own in contents.items()
    }
    notes.append(
        f"{counted(len(contents), 'task')} are pooled ({listed(list(contents))}), and every question counts the "
        "same; --task picks some."
    )
    if repeats := sum(map(len, shared.values())) - len(firsts):
        notes.append(f"A question that recurs in another task counts as a repeat ({repeats:,} in all).")
    return [
        replace(
            run,
            ids=[shared[run.task].get(item) or f"{run.task}/{item}" for item in run.ids],
            attributes={"task": [run.task] * len(run.ids), **run.attributes},
        )
        for run in runs
    ]


def _attributes(runs: list[TaskRun], examples: Codes) -> dict[str, Array]:
    """Every row of an item gets the first value that any run gives it."""
    columns = {}
    for name in dict.fromkeys(name for run in runs for name in run.attributes):
        pairs = (zip(run.ids, run.attributes.get(name, ()), strict=False) for run in reversed(runs))
        known = {item.strip(): value for each in pairs for item, value in each if value is not None}
        columns[name] = objects(list(map(known.get, examples.levels)))[examples.codes]
    return columns


def candidate_names(runs: Sequence[TaskRun], notes: list[str]) -> list[str]:
    """A name for each run. Runs of one model merge if they cover different items, and compete otherwise."""
    by_model: dict[str, dict[str, list[TaskRun]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        by_model[text_of(run.model)][repr(sorted(run.settings.items()))].append(run)
    names: dict[TaskRun, str] = {}
    for model, setups in by_model.items():
        candidates = [candidate for own in setups.values() for candidate in _competing(own)]
        tags = _tags([own[0] for own in candidates]) if len(candidates) > 1 else [""]
        for own, tag in zip(candidates, tags, strict=True):
            names |= dict.fromkeys(own, f"{model} [{text_of(tag)}]" if tag else model)
    if several := [model for model in by_model if model not in names.values()]:
        notes.append(f"Each run of {listed(several)} counts as a candidate of its own.")
    return [names[run] for run in runs]


def _competing(runs: list[TaskRun]) -> list[list[TaskRun]]:
    """The runs of each invocation if any two invocations share an item, and else all together."""
    by_origin = defaultdict(list)
    for run in runs:
        by_origin[run.origin].append(run)
    if len(by_origin) == 1:
        return [runs]
    items = [{(run.task, item) for run in own for item in run.ids} for own in by_origin.values()]
    return list(by_origin.values()) if len(set().union(*items)) < sum(map(len, items)) else [runs]


def _tags(runs: Sequence[TaskRun]) -> list[str]:
    """What tells runs of one model apart: the settings that differ if they suffice and are short, or else the paths."""
    facts = [{name: str(value) for name, value in {**run.settings, **run.details}.items()} for run in runs]
    differing = [name for name in sorted(set().union(*facts)) if len({fact.get(name) for fact in facts}) > 1]
    tags = [", ".join(f"{name}={fact[name]}" for name in differing if name in fact) for fact in facts]
    paths = [Path(os.path.abspath(run.origin)) for run in runs]
    shared = os.path.commonpath([path.parent for path in paths])
    tails = [path.relative_to(shared) for path in paths]
    folders = [tail.parts[0] for tail in tails]
    in_folders = len(set(folders)) == len(runs) and all(tail.parts[1:] for tail in tails)
    is_typeable = all(_TYPEABLE.fullmatch(fact.get(name, "")) for fact in facts for name in differing)
    if (
        len(set(tags)) == len(runs)
        and max(map(len, tags)) <= _LONGEST_TAG
        and (is_typeable or not in_folders)
    ):
        return [tag or "default" for tag in tags]
    return folders if len(set(folders)) == len(runs) else [tail.as_posix() for tail in tails]
