"""lm-evaluation-harness without --log_samples: each run's averages, which make a leaderboard."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rademacher.data.codes import objects
from rademacher.data.frame import ArrayFrame, Source
from rademacher.data.options import Range
from rademacher.layout.layout import Layout
from rademacher.readers.json_files import understood
from rademacher.readers.logs.headlines import agree, not_a_mean
from rademacher.readers.logs.records import CANDIDATE, LogAverages, TaskRun
from rademacher.readers.logs.runs import candidate_names
from rademacher.readers.logs.selection import Wanted, choose, is_lower_better, lacking


def read_averages(
    runs: Mapping[TaskRun, dict[str, Any]], wanted: Wanted, ranges: Mapping[str, Range]
) -> LogAverages:
    """`runs` holds each file of results. Averages cannot show which tasks share questions, so one is chosen."""
    first = next(iter(runs))
    with understood(Path(first.origin)):
        task = choose("task", _tasks(runs[first], wanted.task), wanted.task)
        keys = [
            key.partition(",") for key in runs[first]["results"][task] if "," in key and "_stderr" not in key
        ]
    name, _, paired_filter = (wanted.metric or "").partition(",")
    metric = choose("metric", (key[0] for key in keys), name or None)
    filters = (own[2] for own in keys if own[0] == metric)
    key = f"{metric},{choose('filter', filters, wanted.filter or paired_filter or None)}"
    figures, sizes, higher = [], [], []
    for run, results in runs.items():
        with understood(Path(run.origin)):
            if key not in results["results"].get(task, ()):
                raise lacking(run.origin, f"{metric} of {task}")
            leaves = _leaves(results, task)
            counts = [results["n-samples"][leaf]["effective"] for leaf in leaves]
            figures.append(float(results["results"][task][key]))
            if not agree(
                figures[-1], np.average([results["results"][leaf][key] for leaf in leaves], weights=counts)
            ):
                raise not_a_mean(
                    metric, f"the figure for {task} in {run.origin} does not count its examples equally"
                )
            if metric not in ranges and not all(_is_mean(results, leaf, metric) for leaf in leaves):
                raise not_a_mean(metric, f"{run.origin} does not say that it is one")
            sizes.append(sum(counts))
            higher += [(results.get("higher_is_better") or {}).get(leaf, {}).get(metric) for leaf in leaves]
    notes = [
        f"The score is lm-eval's {metric} on {task}. With --log_samples it saves each example, which tells more."
    ]
    arrays = [objects(candidate_names(list(runs), notes)), np.array(figures), np.array(sizes)]
    known = Layout.told(
        n="n",
        candidate_column=CANDIDATE,
        score_column=metric,
        score_range=ranges.get(metric),
        lower_is_better=is_lower_better(metric, higher),
    )
    return LogAverages(
        frame=ArrayFrame([CANDIDATE, metric, "n"], arrays, Source()), known=known, notes=tuple(notes)
    )


def _tasks(results: dict[str, Any], wanted: str | None) -> Sequence[str]:
    """Those with a figure. Unless one is wanted, a group stands for its members."""
    scored = [task for task, own in results["results"].items() if any("," in key for key in own)]
    members = {member for task in scored for member in _leaves(results, task) if member != task}
    return scored if wanted else [task for task in scored if task not in members]


def _leaves(results: dict[str, Any], task: str) -> list[str]:
    members = (results.get("group_subtasks") or {}).get(task)
    return [leaf for member in members for leaf in _leaves(results, member)] if members else [task]


def _is_mean(results: dict[str, Any], task: str, metric: str) -> bool:
    entries = results["configs"][task].get("metric_list") or ()
    return any(entry.get("metric") == metric and entry.get("aggregation") == "mean" for entry in entries)
