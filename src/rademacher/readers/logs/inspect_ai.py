"""Inspect: one model on one task a log, as a .json file or a .eval archive."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rademacher.errors import InputError
from rademacher.readers.logs.archives import read_members
from rademacher.readers.logs.choices import Choices, choose, choose_tasks, not_a_mean
from rademacher.readers.logs.files import read_json, understood
from rademacher.readers.logs.records import (
    LogScores,
    Run,
    TaskRows,
    attributes_of,
    id_text,
    is_mean_of,
    text_of,
)
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.tool import Tool
from rademacher.reports.text import counted, listed

# The first key tells a log from an eval set's index of logs, whose keys are file names.
_OPENING = re.compile(
    r'\{\s*"(?:version|status|eval|error)"\s*:(?=.*?"task"\s*:)(?:(?=.*?"eval"\s*:\s*\{)|\s*\{(?=.*?"run_id"))'
    r'|\{\s*"(?:samples|reductions)"\s*:\s*\[(?=.*?"(?:scorer|events|model_usage)"\s*:)',
    re.DOTALL,
)
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MEANS = ("accuracy", "mean")
_SPREAD = re.compile(r"(.*_)?(stderr|std|var)|ci(_.*)?|lower|upper")
_COMPARED_CHARACTERS = 5_000  # an archive's summaries cut longer text


class _Sample(NamedTuple):
    id: str
    values: dict[str, Any]  # by scorer
    content: tuple[int | None, int | None] | None = None  # digests of the input and the target
    metadata: dict[str, Any] | None = None


@dataclass(frozen=True)
class _Log:
    path: Path
    task: str
    finished: bool
    spec: dict[str, Any]
    headlines: list[dict[str, Any]]
    samples: list[_Sample]  # one for each item and epoch
    reductions: list[dict[str, Any]]

    @property
    def scorers(self) -> list[str]:
        return list({name: None for sample in self.samples for name in sample.values})


def _recognises(path: Path, opening: str) -> bool:
    return path.suffix.lower() == ".eval" or bool(_OPENING.match(opening))


def _read(paths: list[Path], choices: Choices) -> LogScores:
    notes: list[str] = []
    logs = _without_superseded(list(map(_load, paths)), notes)
    tasks = choose_tasks((log.task for log in logs), choices.task)
    logs = [log for log in logs if log.task in tasks]
    for log in logs:
        if not log.scorers:
            raise InputError(f"{log.path} holds no scores. Run `inspect score` on it, or leave it out.")
    scorer = choose("scorer", (name for log in logs for name in log.scorers), choices.scorer)
    scored = {log.task for log in logs if scorer in log.scorers}
    if without := sorted(tasks - scored):
        notes.append(f"Left out, for lack of the scorer {scorer}: {listed(without)}.")
    logs = [log for log in logs if log.task in scored]
    values = [sample.values.get(scorer) for log in logs for sample in log.samples]
    key = _key(values, logs, scorer, choices.metric)
    notes.insert(0, f"The score is Inspect's scorer {scorer}{f', part {key}' if key else ''}.")
    runs = [_run(log, scorer, key, notes) for log in logs]
    is_graded = all(_is_grade(_part(value, key)) for value in values)
    return join_runs(runs, notes, score_range=(0.0, 1.0) if is_graded else None)


def _load(path: Path) -> _Log:
    log = _unpack(path) if path.suffix.lower() == ".eval" else read_json(path)
    with understood(path):
        spec = log["eval"]
        # A sample that was tried again comes later, and replaces the earlier try.
        samples = {
            (id_text(sample["id"]), sample.get("epoch", 1)): _sample(sample)
            for sample in log.get("samples") or []
        }
        finished = log.get("status") == "success"
        if not finished:
            for item in (spec.get("dataset") or {}).get("sample_ids") or []:
                samples.setdefault((id_text(item), 1), _Sample(id_text(item), {}))
        headlines = (log.get("results") or {}).get("scores") or []
        ordered = [samples[key] for key in sorted(samples)]
        return _Log(
            path, text_of(spec["task"]), finished, spec, headlines, ordered, log.get("reductions") or []
        )


def _unpack(path: Path) -> dict[str, Any]:
    """The summaries hold every score, so the transcripts stay packed."""
    members = read_members(path, "header.json", "summaries.json", "reductions.json")
    if not members.keys() >= {"header.json", "summaries.json"}:
        raise InputError(f"{path} is not a finished Inspect log. Wait for its run to end, or leave it out.")
    with understood(path):
        parts = {"samples": members["summaries.json"], "reductions": members.get("reductions.json")}
        return {**members["header.json"], **parts}


def _sample(sample: dict[str, Any]) -> _Sample:
    values = {name: score.get("value") for name, score in (sample.get("scores") or {}).items()}
    content = _digest(sample.get("input")), _digest(sample.get("target"))
    return _Sample(id_text(sample["id"]), values, content, sample.get("metadata"))


def _digest(content: Any) -> int | None:
    """Of a text, of a list of them, or of the last of some chat messages."""
    if isinstance(content, str):
        return hash(content[:_COMPARED_CHARACTERS])
    if isinstance(content, dict):
        return _digest(content.get("text"))
    if not content:
        return None
    if isinstance(content[-1], dict) and "role" in content[-1]:
        return _digest(content[-1].get("content"))
    return hash(tuple(map(_digest, content)))


def _without_superseded(logs: list[_Log], notes: list[str]) -> list[_Log]:
    """A retry, a converted copy and a scored copy keep the task_id of the log that they replace."""
    versions: dict[tuple[str, ...], list[_Log]] = defaultdict(list)
    for log in sorted(logs, key=lambda log: (log.finished, len(log.scorers), log.path.name), reverse=True):
        kept = versions[str(log.spec.get("task_id") or log.path), str(log.spec.get("model")), log.task]
        if not kept or (log.finished and not any(_repeats(log, other) for other in kept)):
            kept.append(log)
    current = {log.path for kept in versions.values() for log in kept}
    if dropped := [log.path.name for log in logs if log.path not in current]:
        notes.append(f"Left out, as copies or failed tries of other logs: {listed(dropped)}.")
    return [log for log in logs if log.path in current]


def _repeats(log: _Log, other: _Log) -> bool:
    return len(log.samples) == len(other.samples) and all(
        ours.id == theirs.id
        and all(repr(theirs.values.get(name)) == repr(value) for name, value in ours.values.items())
        for ours, theirs in zip(log.samples, other.samples, strict=True)
    )


def _key(values: list[Any], logs: list[_Log], scorer: str, metric: str | None) -> str | None:
    """Which part to take of a score that has several. Otherwise a metric can only name the mean."""
    if keys := [name for value in values if isinstance(value, dict) for name in value]:
        return choose("metric", keys, metric)
    if metric is not None and metric not in _MEANS:
        for log in logs:
            with understood(log.path):
                headlines = _headlines(log, scorer, None)
                headline = headlines[choose("metric", headlines, metric)]
                if not is_mean_of(headline, _scores(log, scorer, None, [])[1]):
                    raise not_a_mean(metric, f"{log.path} reports {headline}, by a function of its own")
    return None


def _part(value: Any, key: str | None) -> Any:
    return value.get(key) if isinstance(value, dict) else value


def _is_grade(value: Any) -> bool:
    if isinstance(value, str):
        return value in _GRADES or value.lower() in _WORDS
    return value is None or isinstance(value, bool) or (isinstance(value, float) and math.isnan(value))


def _number(value: Any, place: str) -> float | None:
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    try:
        return None if value is None else float(value)
    except (TypeError, ValueError):
        raise InputError(
            f"The score of {place} is {value!r:.60}, which is no number and none of C, P, I, N, yes and no. "
            "Choose another scorer with --scorer."
        ) from None


def _reducer(log: _Log) -> str | None:
    """How the task combines its epochs, unless by their mean."""
    config = log.spec.get("config") or {}
    reducers = config.get("epochs_reducer") or ["mean"]
    return None if "mean" in reducers or (config.get("epochs") or 1) == 1 else reducers[0]


def _scores(
    log: _Log, scorer: str, key: str | None, notes: list[str]
) -> tuple[list[_Sample], list[float | None]]:
    def number(item: str, value: Any) -> float | None:
        return _number(_part(value, key), f"sample {item} in {log.path}")

    scores = [number(sample.id, sample.values.get(scorer)) for sample in log.samples]
    reducer = _reducer(log)
    if reducer is None:
        return log.samples, scores
    reduced = {
        id_text(sample["sample_id"]): sample["value"]
        for entry in log.reductions
        if (entry["scorer"], entry.get("reducer")) == (scorer, reducer)
        for sample in entry["samples"]
    }
    notes.append(f"The epochs of {log.spec['model']} are combined by {reducer}, as its task asks.")
    failed = {sample.id for sample, score in zip(log.samples, scores, strict=True) if score is None}
    items = list({sample.id: sample for sample in log.samples}.values())
    return items, [None if item.id in failed else number(item.id, reduced.get(item.id)) for item in items]


def _metric_name(name: str, metric: dict[str, Any]) -> str:
    """A mean of values that the task converts in its own way need not be the mean that is read here."""
    is_converted = name in _MEANS and "to_float" in (metric.get("params") or {})
    return f"{name} with its own to_float" if is_converted else name.rpartition("/")[2]


def _headlines(log: _Log, scorer: str, key: str | None) -> dict[str, Any]:
    return {
        _metric_name(name, metric): metric.get("value")
        for entry in log.headlines
        if entry.get("scorer", entry["name"]) == scorer and key in (None, entry["name"])
        if entry.get("reducer") in (None, _reducer(log) or "mean")
        for name, metric in entry["metrics"].items()
    }


def _run(log: _Log, scorer: str, key: str | None, notes: list[str]) -> Run:
    with understood(log.path):
        samples, scores = _scores(log, scorer, key, notes)
        headlines = {
            name: value for name, value in _headlines(log, scorer, key).items() if not _SPREAD.fullmatch(name)
        }
        if headlines and not any(
            name in _MEANS or is_mean_of(value, scores) for name, value in headlines.items()
        ):
            raise not_a_mean(key or scorer, f"{log.path} sums it up only by {listed(list(headlines))}")
        if not log.finished:
            notes.append(
                f"{log.path.name} did not finish; it scored {counted(len(scores) - scores.count(None), 'sample')}."
            )
        rows = TaskRows(
            task=log.task,
            ids=[sample.id for sample in samples],
            scores=scores,
            contents=[sample.content for sample in samples],
            attributes=attributes_of([sample.metadata or {} for sample in samples]),
        )
        spec = log.spec
        return Run(
            model=spec["model"],
            origin=str(log.path),
            tasks=[rows],
            settings={**(spec.get("model_args") or {}), **(spec.get("model_generate_config") or {})},
            details={
                "solver": spec.get("solver"),
                **(spec.get("task_args") or {}),
                **(spec.get("solver_args") or {}),
            },
        )


TOOL = Tool(name="Inspect", options=("scorer", "metric", "task"), recognises=_recognises, read=_read)
