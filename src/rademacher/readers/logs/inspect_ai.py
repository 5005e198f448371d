"""Inspect: one model on one task a log, as a .json file or a .eval archive."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rademacher.errors import InputError
from rademacher.readers.json_files import read_json, read_members, understood
from rademacher.readers.logs.headlines import agree, check_headline, mean_of
from rademacher.readers.logs.naming import attributes_of, id_text, judged, text_of
from rademacher.readers.logs.records import LogScores, TaskRun
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.selection import (
    Wanted,
    choose,
    in_tasks,
    lacking,
    with_metric,
)
from rademacher.wording import counted, listed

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
_COSTS = ("latency", "tokens", "cost")  # read only if asked for
_STOPPED_EARLY = "the run stopped early, so its scores decided how many rows there are"
_COMPARED_CHARACTERS = 5_000  # an archive's summaries cut longer text


class _Sample(NamedTuple):
    id: str
    values: dict[str, Any]  # by scorer
    content: tuple[int | None, int | None] | None = None  # digests of the input and the target
    metadata: dict[str, Any] | None = None
    is_invalid: bool = False
    costs: dict[str, float | None] | None = None


class _Log:
    def __init__(self, path: Path) -> None:
        log = _unpack(path) if path.suffix.lower() == ".eval" else read_json(path)
        with understood(path):
            self.path, self.spec, self.finished = path, log["eval"], log.get("status") == "success"
            self.task, self.model = text_of(self.spec["task"]), text_of(self.spec["model"])
            self.results, self.reductions = log.get("results") or {}, log.get("reductions") or []
            self.samples = _samples(log)  # one for each item and epoch
        self.scorers = list({name: None for sample in self.samples for name in sample.values})


def recognises(path: Path, opening: str) -> bool:
    return path.suffix.lower() == ".eval" or bool(_OPENING.match(opening))


def read(paths: list[Path], choices: Wanted) -> LogScores:
    notes: list[str] = []
    logs = _without_superseded([choices.once(_Log, path) for path in paths], notes)
    is_partial = len({log.task for log in logs}) > 1
    logs = in_tasks(logs, choices.task, {})
    scorers = {name for log in logs for name in log.scorers}
    if choices.metric in scorers and choices.scorer is None:
        choices = replace(choices, scorer=choices.metric, metric=None)
    elif choices.metric in _COSTS:
        runs = [_costs_of(log, choices.metric, is_partial) for log in logs]
        return join_runs(runs, notes, choices.metric, lower_is_better=True, clusters=_clusters(logs))
    for log in logs:
        if not log.scorers:
            raise InputError(f"{log.path} holds no scores. Run `inspect score` on it, or leave it out.")
    scorer, logs, left_out = with_metric(logs, lambda log: log.scorers, choices.scorer, "scorer")
    values = [sample.values.get(scorer) for log in logs for sample in log.samples]
    parts = [name for value in values if isinstance(value, dict) for name in value]
    key = choose("metric", parts, choices.metric) if parts else None
    notes = [f"The score is Inspect's scorer {scorer}{f', part {key}' if key else ''}.", *notes, *left_out]
    scorings = [_Scoring(log, scorer, key, None if key else choices.metric) for log in logs]
    runs = [each.run(notes, is_partial) for each in scorings]
    reducers = {each.reducer for each in scorings} - {"mean"}
    is_stopped = any((log.results.get("early_stopping") or {}).get("early_stops") for log in logs)
    join = partial(
        join_runs,
        notes=notes,
        measure=judged(", ".join([key or scorer, *sorted(reducers)]), "model_graded_" in scorer),
        clusters=_clusters(logs, scorer, key),
        dependence=_STOPPED_EARLY if is_stopped else None,
        score_range=(0.0, 1.0) if all(_is_grade(_part(value, key)) for value in values) else None,
    )
    if not (failed := [each for each in scorings if each.n_excused]):
        return join(runs)
    where = [f"{each.n_excused:,} of {each.log.model} on {each.log.task}" for each in failed]
    caveat = (
        f"As in Inspect, epochs without a score are left out ({listed(where)}), and their samples count by "
        "their other epochs. That flatters a model that fails where it would be wrong; --missing worst "
        "counts the worst score instead."
    )
    excused = [each.run(notes, is_partial, excusing=True) for each in scorings]
    return replace(join(runs), excused=join(excused, caveats=[caveat]).frame)


def _clusters(logs: list[_Log], scorer: str | None = None, key: str | None = None) -> str | None:
    """The metadata by which the scorer, or any, says that samples are related."""
    found = {
        _Scoring(log, name, key, None).clusters
        for log in logs
        for name in ([scorer] if scorer else log.scorers)
    }
    if len(found := found - {None}) > 1:
        raise InputError(f"These logs cluster their samples differently: {listed(list(found))}. Use --task.")
    return next(iter(found), None)


def _costs_of(log: _Log, name: str, is_partial: bool) -> TaskRun:
    with understood(log.path):
        scores = [(sample.costs or {}).get(name) for sample in log.samples]
        if all(score is None for score in scores):
            raise lacking(log.path, name)
        return _as_run(log, log.samples, scores, is_partial)


def _as_run(log: _Log, samples: list[_Sample], scores: list[float | None], is_partial: bool) -> TaskRun:
    spec = log.spec
    arguments = {**(spec.get("task_args") or {}), **(spec.get("solver_args") or {})}
    return TaskRun(
        model=log.model,
        origin=str(log.path),
        task=log.task,
        ids=[sample.id for sample in samples],
        scores=[None if own.is_invalid else score for own, score in zip(samples, scores, strict=True)],
        contents=[sample.content for sample in samples],
        attributes=attributes_of([sample.metadata or {} for sample in samples]),
        started=str(spec.get("created")),
        is_partial=is_partial,
        settings={**(spec.get("model_args") or {}), **(spec.get("model_generate_config") or {})},
        details={"solver": spec.get("solver"), **arguments},
    )


def _costs(sample: dict[str, Any]) -> dict[str, float | None]:
    """Of the whole sample, its graders included. One that ended in an error was cut short, and has none."""
    usages = list((sample.get("model_usage") or {}).values())
    costs = {"latency": sample.get("total_time")}
    for name, field in (("tokens", "total_tokens"), ("cost", "total_cost")):
        parts = [usage.get(field) for usage in usages]
        costs[name] = sum(parts) if parts and None not in parts else None
    return {} if sample.get("error") else costs


def _samples(log: dict[str, Any]) -> list[_Sample]:
    # A sample that was tried again comes later, and replaces the earlier try.
    samples = {((own := _sample(each)).id, each.get("epoch", 1)): own for each in log.get("samples") or []}
    for entry in () if samples else log.get("reductions") or ():  # the samples were not logged
        for each in entry["samples"]:
            item = id_text(each["sample_id"])
            own = samples.setdefault((item, 0), _Sample(item, {}, None, each.get("sample_metadata")))
            own.values.setdefault(entry["scorer"], each["value"])
    if log.get("status") != "success" or not log.get("samples"):
        planned = set(map(id_text, (log["eval"].get("dataset") or {}).get("sample_ids") or []))
        samples |= {(item, 1): _Sample(item, {}) for item in planned - {item for item, _ in samples}}
    return [samples[key] for key in sorted(samples)]


def _unpack(path: Path) -> dict[str, Any]:
    """The summaries hold every score, so the transcripts stay packed unless some sample was marked invalid."""
    members = dict(read_members(path, {"header.json", "summaries.json", "reductions.json"}.__contains__))
    if not members.keys() >= {"header.json", "summaries.json"}:
        raise InputError(f"{path} is not a finished Inspect log. Wait for its run to end, or leave it out.")
    with understood(path):
        samples = members["summaries.json"]
        if members["header.json"].get("invalidated"):
            whole = (sample for _, sample in read_members(path, lambda name: name.startswith("samples/")))
            invalid = {(sample["id"], sample["epoch"]) for sample in whole if sample.get("invalidation")}
            samples = [each | {"invalidation": (each["id"], each["epoch"]) in invalid} for each in samples]
        return {**members["header.json"], "samples": samples, "reductions": members.get("reductions.json")}


def _sample(sample: dict[str, Any]) -> _Sample:
    values = {name: score.get("value") for name, score in (sample.get("scores") or {}).items()}
    content = _digest(sample.get("input")), _digest(sample.get("target") or None)
    is_invalid = bool(sample.get("invalidation"))
    return _Sample(id_text(sample["id"]), values, content, sample.get("metadata"), is_invalid, _costs(sample))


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
        kept = versions[str(log.spec.get("task_id") or log.path), log.model, log.task]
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


def _part(value: Any, key: str | None) -> Any:
    return value.get(key) if isinstance(value, dict) else value


def _is_grade(value: Any) -> bool:
    if isinstance(value, str):
        return value in _GRADES or value.lower() in _WORDS
    return value is None or isinstance(value, bool) or (isinstance(value, float) and math.isnan(value))


class _Scoring:
    """One scorer of one log. Unless `metric` names another, its epochs are combined as for the headline."""

    def __init__(self, log: _Log, scorer: str, key: str | None, metric: str | None) -> None:
        self.log, self.scorer, self.key = log, scorer, key
        self.n_excused = 0  # known after `run`
        with understood(log.path):
            reducers = (log.spec.get("config") or {}).get("epochs_reducer") or ["mean"]
            first = (log.results.get("headline") or {}).get("reducer") or reducers[0]
            self.reducer = str(metric if metric in reducers else first)
            self.metric = None if metric in (*reducers, *_MEANS) else metric
            self.entries = [
                entry
                for entry in log.results.get("scores") or []
                if entry.get("scorer", entry["name"]) == scorer and key in (None, entry["name"])
                if entry.get("reducer") in (None, self.reducer)
            ]
            self.metrics = {
                name.rpartition("/")[2]: each
                for entry in self.entries
                for name, each in entry["metrics"].items()
            }
            self.clusters = self._parameter("cluster")

    def _parameter(self, name: str) -> str | None:
        given = ((metric.get("params") or {}).get(name) for metric in self.metrics.values())
        return next((value for value in given if isinstance(value, str)), None)

    def run(self, notes: list[str], is_partial: bool, excusing: bool = False) -> TaskRun:
        log = self.log
        with understood(log.path):
            samples, scores = self._scores(notes, excusing)
            if not log.finished:
                lost = counted(scores.count(None), "score")
                notes.append(f"{log.path.name} did not finish; it lacks {lost}.")
            return _as_run(log, samples, scores, is_partial)

    def _number(self, item: str, value: Any) -> float | None:
        if isinstance(value := _part(value, self.key), str):
            value = _GRADES[value] if value in _GRADES else _WORDS.get(value.lower(), value)
        try:
            return None if value is None else float(value)
        except (TypeError, ValueError):
            raise InputError(
                f"The score of sample {item} in {self.log.path} is {value!r:.60}, which is no number and none of "
                "C, P, I, N, yes and no. Choose another scorer with --scorer."
            ) from None

    def _scores(self, notes: list[str], excusing: bool) -> tuple[list[_Sample], list[float | None]]:
        """One for each epoch if they are averaged, and else one for each item.

        Inspect reduces the epochs that have a score. `excusing` does so too, if the log's figure confirms it.
        """
        samples, epochs = self.log.samples, defaultdict(list)
        scores = [self._number(sample.id, sample.values.get(self.scorer)) for sample in samples]
        for sample, score in zip(samples, scores, strict=True):
            epochs[sample.id].append(score)
        means = {item: mean_of(own) for item, own in epochs.items()}
        gaps = (k for k, score in enumerate(scores) if score is None or math.isnan(score))
        failed = {k for k in gaps if not (math.isnan(means[samples[k].id]) or samples[k].is_invalid)}
        if self.reducer == "mean" and any(sample.content for sample in samples):
            self.n_excused = len(failed) if self._check(means, notes) else 0
            kept = [k for k in range(len(samples)) if not (excusing and self.n_excused and k in failed)]
            return [samples[k] for k in kept], [scores[k] for k in kept]
        reduced = {
            id_text(sample["sample_id"]): self._number(sample["sample_id"], sample["value"])
            for entry in self.log.reductions
            if (entry["scorer"], entry.get("reducer") or "mean") == (self.scorer, self.reducer)
            for sample in entry["samples"]
        }
        is_confirmed = self._check({item: mean_of([score]) for item, score in reduced.items()}, notes)
        self.n_excused = len(failed) if is_confirmed else 0
        lost = set() if excusing and is_confirmed else {samples[k].id for k in failed}
        lost |= {item for item, mean in means.items() if math.isnan(mean)}
        notes.append(f"The epochs of {self.log.model} are combined by {self.reducer}, as its task asks.")
        items = {sample.id: sample for sample in sorted(samples, key=lambda sample: sample.is_invalid)}
        return list(items.values()), [None if item in lost else reduced.get(item) for item in items]

    def _overall(self, over: str) -> list[str]:
        """The figures that grouped() gives for the whole task. Inspect numbers a name that recurs."""
        return [
            name
            for name, metric in self.metrics.items()
            if "group_key" in (given := metric.get("params") or {})
            and given.get("all", "samples") == over
            and re.fullmatch(rf"{re.escape(given.get('all_label', 'all'))}\d*", name)
            and not _SPREAD.fullmatch(str((given.get("metric") or {}).get("name")))
        ]

    def _check(self, by_item: dict[str, float], notes: list[str]) -> bool:
        """Whether the log has a figure, which the scores then give."""
        figures = {name: metric.get("value") for name, metric in self.metrics.items()}
        ours, means = mean_of(by_item.values()), [name for name in figures if not _SPREAD.fullmatch(name)]
        wanted = [name for name in means if name in _MEANS] or means
        is_confirmed = False
        if agree(figures.get("accuracy"), 100 * ours):  # R's vitals writes a percentage
            figures["accuracy"] = ours
        if self.metric:
            wanted = [choose("metric", figures, self.metric)]
        elif group_key := self._parameter("group_key"):  # grouped(): a figure for each group
            groups: dict[str, dict[str, float | None]] = defaultdict(dict)
            for sample in self.log.samples:
                groups[str((sample.metadata or {}).get(group_key))][sample.id] = by_item.get(sample.id)
            averages = [mean_of(own.values()) for own in groups.values()]
            if all(any(agree(value, average) for value in figures.values()) for average in averages):
                is_confirmed, wanted = True, self._overall("samples")
                if not wanted and self._overall("groups"):
                    notes.append(
                        f"Inspect's overall figure averages the groups of {text_of(group_key)!r}; "
                        "here every sample counts the same."
                    )
        name = next((name for name in wanted if agree(figures[name], ours)), next(iter(wanted), self.scorer))
        figure = figures[name] if wanted else None
        count = next((entry.get("scored_samples") for entry in self.entries), None)
        n_scored = sum(score == score for score in by_item.values())
        check_headline(self.log.path, name, (figure, count), (ours, n_scored))
        return is_confirmed or agree(figure, ours)
