"""Runs of any tool, joined into one long table: which rows are one item, and which runs one candidate."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from rademacher.errors import InputError
from rademacher.inputs.options import Range
from rademacher.reports.text import counted, inert, listed

# Columns of a run that say what an item asks. They are compared across runs and then dropped.
QUESTION, ANSWER = "\0question", "\0answer"
_OWN_COLUMNS = ("id", "candidate", "score", "task")
_LONGEST_ATTRIBUTE = 200
_MOST_ATTRIBUTES = 50
_LONGEST_TAG = 80


@dataclass(frozen=True, kw_only=True, eq=False)
class LogScores:
    """`frame` has id (text), candidate (text), score (null if errored or unscored), then attributes (text).

    A repeated id within a candidate is a repeat of one item. Attributes are constant within an id.
    """

    frame: pl.DataFrame
    notes: tuple[str, ...] = ()
    lower_is_better: bool | None = None
    score_range: Range | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Run:
    """One model's scores from one invocation of a tool."""

    model: str
    origin: str  # a path that no other run has
    rows: pl.DataFrame  # from `run_rows`
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the model: runs that differ never merge
    details: Mapping[str, Any] = field(default_factory=dict)  # of the task: only for telling names apart


def text_of(value: Any) -> str:
    text = str(value)
    return text if text.isprintable() else inert(text)


def id_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else text_of(value)


def run_rows(
    task: str, ids: Iterable[str], scores: Iterable[float | None], more: Mapping[str, Sequence[str | None]]
) -> pl.DataFrame:
    columns = [
        pl.Series("id", list(ids), pl.String),
        pl.Series("score", list(scores), pl.Float64).fill_nan(None),
        *(pl.Series(name, values, pl.String) for name, values in more.items()),
    ]
    return pl.DataFrame([*columns, pl.Series("task", [text_of(task)] * len(columns[0]), pl.String)])


def attributes_of(records: Sequence[Mapping[str, Any]]) -> dict[str, list[str | None]]:
    """The short scalar fields of each row's metadata, as columns that --group can name."""
    names = [
        name for name in dict.fromkeys(name for record in records for name in record) if name.isprintable()
    ]
    columns = {
        name: [_attribute(record.get(name)) for record in records]
        for name in names[:_MOST_ATTRIBUTES]
        if name not in _OWN_COLUMNS
    }
    return {name: values for name, values in columns.items() if any(values)}


def _attribute(value: Any) -> str | None:
    is_short = len(value) <= _LONGEST_ATTRIBUTE if isinstance(value, str) else isinstance(value, int | float)
    return text_of(value) if is_short else None


def is_mean_of(headline: Any, scores: Iterable[float | None]) -> bool:
    """Whether a figure that the tool reports is the mean of these scores."""
    known = [score for score in scores if score is not None and math.isfinite(score)]
    is_number = isinstance(headline, int | float)
    return bool(known) and is_number and math.isclose(headline, sum(known) / len(known), rel_tol=1e-6)


def join_runs(runs: Sequence[Run], notes: Iterable[str], **known: Any) -> LogScores:
    """`known` is what the tool says of the direction and the range."""
    notes = list(notes)
    owners = np.repeat(np.arange(len(runs)), [run.rows.height for run in runs])
    frame = pl.concat([run.rows for run in runs], how="diagonal").with_columns(candidate=pl.Series(owners))
    if frame.is_empty():
        raise InputError(f"{runs[0].origin} holds no rows.")
    _refuse_other_questions(frame, runs)
    tasks = frame["task"].unique(maintain_order=True).to_list()
    if len(tasks) > 1 and _ask_the_same(frame):
        notes.append(f"The tasks {listed(tasks)} ask the same questions, so each counts as a candidate.")
        return join_runs(_split_by_task(runs), notes, **known)
    if len(tasks) > 1:
        frame = _pool_tasks(frame, tasks, notes)
    names = pl.Series(candidate_names(runs, notes), dtype=pl.String)
    dropped = [QUESTION, ANSWER, *([] if len(tasks) > 1 else ["task"])]
    attributes = [name for name in frame.columns if name not in ("id", "candidate", "score", *dropped)]
    frame = frame.select(
        "id",
        names.gather(frame["candidate"]).alias("candidate"),
        "score",
        *(pl.nth(frame.get_column_index(name)).drop_nulls().first().over("id") for name in attributes),
    )
    return LogScores(frame=frame, notes=tuple(dict.fromkeys(notes)), **known)


def _refuse_other_questions(frame: pl.DataFrame, runs: Sequence[Run]) -> None:
    """An id must mean one item. With the same answer, another question is only another wording."""
    marks = [name for name in (QUESTION, ANSWER) if name in frame.columns]
    if not marks:
        return
    known = frame.select("task", "id", "candidate", *marks).drop_nulls()
    differs = [pl.col(name) != pl.col(name).first().over("task", "id") for name in marks]
    clashes = known.with_columns(first=pl.col("candidate").first().over("task", "id")).filter(differs)
    if clashes.height:
        clash = clashes.row(0, named=True)
        raise InputError(
            f"Item {clash['id']} of the task {clash['task']!r} is one question in {runs[clash['first']].origin} "
            f"and another in {runs[clash['candidate']].origin}. Compare runs on the same version of the data, "
            "with ids that do not depend on a shuffle."
        )


def _with_content(frame: pl.DataFrame) -> pl.DataFrame:
    """Each item with what it asks, or null where that does not single it out within its task."""
    marks = [name for name in (QUESTION, ANSWER) if name in frame.columns]
    items = frame.select("task", "id", content=pl.concat_str(marks, separator="\0"))
    items = items.sort(pl.col("content").is_null(), maintain_order=True)
    items = items.unique(["task", "id"], keep="first", maintain_order=True)
    return items.with_columns(pl.when(pl.len().over("task", "content") == 1).then("content"))


def _ask_the_same(frame: pl.DataFrame) -> bool:
    """Whether the tasks are variants of one another: an id asks the same in all of them."""
    items = _with_content(frame)
    n_tasks = items["task"].n_unique()
    alike = (pl.len().over("id", "content") == n_tasks).all() & pl.col("content").is_not_null().any()
    return bool(items.select(alike).item())


def _split_by_task(runs: Sequence[Run]) -> list[Run]:
    return [
        replace(
            run, model=f"{run.model}, {task}" if task else run.model, rows=rows.with_columns(task=pl.lit(""))
        )
        for run in runs
        for (task,), rows in run.rows.partition_by("task", as_dict=True).items()
    ]


def _pool_tasks(frame: pl.DataFrame, tasks: list[str], notes: list[str]) -> pl.DataFrame:
    """Ids gain their task. A question that several tasks ask is one item, since its rows move together."""
    items = _with_content(frame).with_columns(own=pl.format("{}/{}", "task", "id"))
    items = items.with_columns(
        item=pl.when(pl.col("content").is_null()).then("own").otherwise(pl.col("own").first().over("content"))
    )
    notes.append(
        f"{counted(len(tasks), 'task')} are pooled ({listed(tasks)}), and every question counts the same; "
        "--task picks some."
    )
    if repeats := items.height - items["item"].n_unique():
        notes.append(f"{counted(repeats, 'question')} of one task recur in another, and count as repeats.")
    ids = frame.select("task", "id").join(items, on=["task", "id"], how="left", maintain_order="left")["item"]
    return frame.with_columns(id=ids)


def candidate_names(runs: Sequence[Run], notes: list[str]) -> list[str]:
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
    return pl.concat([run.rows.select("task", "id").unique() for run in runs]).is_duplicated().any()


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
