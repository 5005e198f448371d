"""lm-evaluation-harness with --log_samples: a file of samples for each task, beside one of results."""

import json
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from rademacher.data.asking import Question, Reading
from rademacher.errors import InputError
from rademacher.layout.naming import names_an_id, names_labels
from rademacher.readers.files import plain_name
from rademacher.readers.json_files import opening_text, read_json, read_lines, understood
from rademacher.readers.logs.headlines import agree, check_headline, mean_of, not_a_mean
from rademacher.readers.logs.lm_eval_averages import read_averages
from rademacher.readers.logs.naming import id_text, text_of
from rademacher.readers.logs.records import LogAverages, LogScores, TaskRun
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.selection import (
    Wanted,
    choose,
    in_tasks,
    is_lower_better,
    with_metric,
)
from rademacher.wording import listed

_STAMP = r"\d{4}-\d\d-\d\dT[\d.-]+"
_SAMPLES_NAME = re.compile(rf"samples_(.+)_({_STAMP})\.jsonl")
_RESULTS_NAME = re.compile(rf".+_({_STAMP})\.json")
_RESULTS_OPENING = re.compile(r'\{\s*"results"\s*:\s*\{.*?"alias"\s*:', re.DOTALL)
_SAMPLE_FIELD = re.compile(r'"(?:resps|filtered_resps|doc_hash)"\s*:|"doc"\s*:\s*\{')
_LINE_OPENING = re.compile(r'\{"doc_id": (\d+), "doc": ')
_DECODE = json.JSONDecoder().raw_decode
_BULKY_FIELDS = ("target", "arguments", "resps", "filtered_resps")
_NOT_METRICS = ("doc_id", "doc", "filter", "metrics", "doc_hash", "prompt_hash", "target_hash")
_RANGES = dict.fromkeys(("acc", "acc_norm", "acc_mutual_info", "acc_bytes", "exact_match"), (0.0, 1.0))
_RANGES["brier_score"] = (0.0, 2.0)
_OTHER_AGGREGATES = {
    "perplexity": "it is the exponential of a mean",
    "median": "it is a median",
    "bypass": "it is a placeholder",
}


@dataclass
class _Samples:
    """One task of one run."""

    path: Path
    task: str  # this and the stamp are empty for a file that was renamed
    stamp: str
    results: dict[str, Any]  # of the whole run; empty without its file
    lines: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by filter

    @property
    def origin(self) -> Path:
        return self.path.parent / self.stamp if self.stamp else self.path

    def of_task(self, section: str) -> dict[str, Any]:
        return (self.results.get(section) or {}).get(self.task) or {}


def recognises(path: Path, opening: str) -> bool:
    has_samples = '"doc_id"' in opening and _SAMPLE_FIELD.search(opening)
    return bool(
        has_samples or _SAMPLES_NAME.fullmatch(plain_name(path).name) or _RESULTS_OPENING.match(opening)
    )


def read(paths: list[Path], choices: Wanted) -> LogScores | LogAverages:
    if not any(map(_samples_of, paths)):
        results = {path: read_json(path) for path in paths}
        return read_averages({_described(path, own): own for path, own in results.items()}, choices, _RANGES)
    files, whole_runs = choices.once(_load, tuple(_sample_files(paths)), choices.task)
    wanted, _, paired_filter = (choices.metric or "").partition(",")  # results say "acc,none"
    metric, files, notes = with_metric(files, _metrics, wanted or None)
    filters = _filters(files, choices.filter or paired_filter or None)
    shown = sorted(set(filters.values()) - {"none"})
    notes.insert(0, f"The score is lm-eval's {metric}{f', filter {listed(shown)}' if shown else ''}.")
    _refuse_two_measures(files)
    questions, runs, higher = _questions(files), [], set()
    for file in files:
        with understood(file.path):
            run = _run(file, metric, filters[file.task])
            runs.append(
                replace(run, questions=questions.get(file.task), is_partial=file.origin not in whole_runs)
            )
            higher.add(file.of_task("higher_is_better").get(metric))
    lower = is_lower_better(metric, higher)
    lower = True if lower is None and metric == "brier_score" else lower
    scores = join_runs(runs, notes, metric, average=_average(files, metric, filters), lower_is_better=lower)
    limits, values = _RANGES.get(metric), scores.values
    if limits is None or (values < limits[0]).any() or (values > limits[1]).any():  # a task may reuse a name
        return scores
    return replace(scores, score_range=limits)


def _average(files: list[_Samples], metric: str, filters: dict[str, str]) -> str | None:
    """ "macro" if these tasks are a group whose figure is the plain mean of theirs. Its settings are not logged."""
    results = files[0].results
    run = [file for file in files if file.results is results]
    figures: list[Any] = [file.of_task("results").get(f"{metric},{filters[file.task]}") for file in run]
    if len(run) < len(filters) or not all(isinstance(figure, float | int) for figure in figures):
        return None
    pooled = float(np.average(figures, weights=[len(file.lines[filters[file.task]]) for file in run]))
    groups, key = results.get("group_subtasks") or {}, f"{metric},{filters[files[0].task]}"
    for name in groups:
        theirs = (results["results"].get(name) or {}).get(key)
        is_macro = agree(theirs, mean_of(figures)) and not agree(theirs, pooled)
        if is_macro and len(in_tasks(run, name, groups)) == len(run):
            return "macro"
    return None


def _described(path: Path, results: dict[str, Any]) -> TaskRun:
    with understood(path):
        model = text_of(results.get("model_name") or path.absolute().parent.name)
        return TaskRun(model=model, origin=str(path), ids=[""], scores=[], settings=_model_arguments(results))


def _samples_of(path: Path) -> list[Path]:
    """A file of results stands for the samples beside it."""
    if plain_name(path).suffix == ".jsonl" or not _RESULTS_OPENING.match(opening_text(path)):
        return [path]
    stamp = _RESULTS_NAME.fullmatch(plain_name(path).name)
    return _matching(path.parent, f"samples_*_{stamp[1] if stamp else '*'}.jsonl")


def _sample_files(paths: list[Path]) -> list[Path]:
    files = {}
    for path in paths:
        if not (found := _samples_of(path)):
            raise InputError(
                f"{path} holds only averages, and no samples of that run lie beside it. "
                "Run lm-eval again with --log_samples, or name the samples files of the other runs."
            )
        files.update({file.resolve(): file for file in found})
    return list(files.values())


def _matching(folder: Path, pattern: str) -> list[Path]:
    """Compressed or not."""
    return sorted(path for path in folder.glob(f"{pattern}*") if plain_name(path).match(pattern))


def _load(paths: tuple[Path, ...], wanted_tasks: str | None) -> tuple[list[_Samples], set[Path]]:
    """The files of the wanted tasks, run by run, and the origins of the runs that have every task."""

    @cache
    def results_of(folder: Path, stamp: str) -> dict[str, Any]:
        for path in _matching(folder, f"*_{stamp}.json") if stamp else ():
            with understood(path):
                return {**read_json(path)}
        return {}

    runs: dict[Path, list[_Samples]] = defaultdict(list)
    groups: dict[str, list[str]] = {}
    for path in paths:
        task, stamp = name.groups() if (name := _SAMPLES_NAME.fullmatch(plain_name(path).name)) else ("", "")
        file = _Samples(path, task, stamp, results_of(path.parent, stamp))
        runs[file.origin].append(file)
        with understood(path):
            groups |= {name: list(each) for name, each in (file.results.get("group_subtasks") or {}).items()}
    files = [file for run in runs.values() for file in run]
    every_task = {file.task for file in files}
    files = in_tasks(files, wanted_tasks, groups)
    firsts = {file.task: file for file in reversed(files)}
    for file in files:
        with understood(file.path):  # to match tasks with each other, one copy of their documents is enough
            file.lines = _lines_by_filter(file, len(firsts) > 1 and file is firsts[file.task])
    return files, {origin for origin, run in runs.items() if {file.task for file in run} == every_task}


def _parse(line: str, with_doc: bool = False) -> dict[str, Any]:
    """A line without its bulky fields. As the tool writes it, they lie between the id and the filter."""
    if (opening := _LINE_OPENING.match(line)) and (start := line.rfind('"filter": ')) > 0:
        with suppress(json.JSONDecodeError):  # it parses only if this "filter" is at the top level
            sample = json.loads("{" + line[start:])
            if "doc_hash" in sample and sample.keys() >= set(sample.get("metrics", [None])):
                doc = {"doc": _DECODE(line, opening.end())[0]} if with_doc else {}
                return {"doc_id": opening[1], **sample, **doc}
    return _slimmed(json.loads(line), with_doc)


def _slimmed(sample: dict[str, Any], with_doc: bool) -> dict[str, Any]:
    if "doc_hash" not in sample and "doc" in sample:
        sample["doc_hash"] = hash(json.dumps(sample["doc"], sort_keys=True))
    dropped = _BULKY_FIELDS if with_doc else (*_BULKY_FIELDS, "doc")
    return {name: value for name, value in sample.items() if name not in dropped}


def _lines_by_filter(file: _Samples, with_docs: bool) -> dict[str, list[dict[str, Any]]]:
    """Older files name no filter, and repeat each document in the order of the task's filters."""
    samples = read_lines(file.path, partial(_parse, with_doc=with_docs))
    if opening_text(file.path).startswith("["):  # version 0.4.2 wrote one array
        samples = (_slimmed(sample, with_docs) for sample in read_json(file.path))
    names = [entry["name"] for entry in file.of_task("configs").get("filter_list") or []]
    lines = defaultdict(list)
    seen: Counter[str] = Counter()
    for sample in samples:
        doc_id = sample["doc_id"] = id_text(sample["doc_id"])
        if "filter" not in sample:
            sample["filter"] = names[seen[doc_id]] if seen[doc_id] < len(names) else seen[doc_id] + 1
            seen[doc_id] += 1
        lines[str(sample["filter"])].append(sample)
    if not lines:
        raise InputError(f"{file.path} is empty. Run that task again, or remove the file.")
    return {"none": lines["1"]} if list(lines) == ["1"] else lines


def _metrics(file: _Samples) -> list[str]:
    with understood(file.path):
        listings = {
            tuple(sample.get("metrics") or sample): None for lines in file.lines.values() for sample in lines
        }
        return [name for listing in listings for name in listing if name not in _NOT_METRICS]


def _filters(files: list[_Samples], wanted: str | None) -> dict[str, str]:
    """The filter of each task. One with a single filter keeps it, whichever the others use."""
    offered: dict[str, dict[str, Any]] = defaultdict(dict)
    for file in files:
        offered[file.task].update(file.lines)
    if wanted is not None:
        choose("filter", (name for names in offered.values() for name in names), wanted)
    return {
        task: choose("filter", names, wanted if len(names) > 1 else None) for task, names in offered.items()
    }


def _refuse_two_measures(files: list[_Samples]) -> None:
    """Tasks that put the same prompts about the same documents measure one thing in two ways."""
    lines = {file.task: next(iter(file.lines.values())) for file in files}
    asked = [{(str(s.get("doc_hash")), str(s.get("prompt_hash"))) for s in own} for own in lines.values()]
    if len(asked) > 1 and len(asked[0]) > 1 and all(own == asked[0] for own in asked):
        raise Question(
            f"The tasks {listed(list(lines))} score the same questions and prompts in different ways.",
            *(Reading(f"To rank by {task}", {"task": task}) for task in lines),
        )


def _questions(files: list[_Samples]) -> dict[str, dict[str, str]]:
    """For each task and id, the text of a field that singles out its question and that another task shares."""
    fields: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for file in files:
        for sample in next(iter(file.lines.values())):
            for name, text in sample["doc"].items() if isinstance(sample.get("doc"), dict) else ():
                if (
                    isinstance(text, str)
                    and not text.isdigit()
                    and not (names_an_id(name) or names_labels(name))
                ):
                    fields[name][file.task][sample["doc_id"]] = text
    questions: dict[str, dict[str, str]] = {}
    for by_task in fields.values():
        texts = {
            task: set(own.values())
            for task, own in by_task.items()
            if len(set(own.values())) > 0.9 * len(own) > 1
        }
        for pair in combinations(texts, 2):
            if 2 * len(texts[pair[0]] & texts[pair[1]]) > min(len(texts[task]) for task in pair):
                questions = {task: by_task[task] for task in pair} | questions
    return questions


def _run(file: _Samples, metric: str, filter_name: str) -> TaskRun:
    if filter_name not in file.lines:
        raise InputError(f"{file.path} lacks the filter {filter_name!r}; it has {listed(list(file.lines))}.")
    lines = file.lines[filter_name]
    scores = [_score(sample.get(metric), metric, file) for sample in lines]
    _check(file, metric, filter_name, scores)
    unnamed = file.path.absolute().parent.name if file.stamp else file.path.stem
    return TaskRun(
        model=text_of(file.results.get("model_name") or unnamed),
        origin=str(file.origin),
        task=text_of(file.task),
        ids=[sample["doc_id"] for sample in lines],
        scores=scores,
        contents=[(str(sample["doc_hash"]),) if sample.get("doc_hash") else None for sample in lines],
        started=file.stamp,
        settings=_model_arguments(file.results),
        details={"shots": (file.results.get("n-shot") or {}).get(file.task)},
    )


def _model_arguments(results: dict[str, Any]) -> dict[str, Any]:
    arguments = (results.get("config") or {}).get("model_args") or {}
    if isinstance(arguments, str):
        arguments = {name: value for name, _, value in (pair.partition("=") for pair in arguments.split(","))}
    prompting = {name: results.get(name) for name in ("system_instruction", "chat_template_sha")}
    prompting["gen_kwargs"] = (results.get("config") or {}).get("gen_kwargs")
    return dict(arguments) | {name: value for name, value in prompting.items() if value}


def _score(value: Any, metric: str, file: _Samples) -> float | None:
    if not isinstance(value, list | dict):
        return None if value is None else float(value)
    if metric == "brier_score":  # the right choice and the probability of each
        right, chances = value
        chances = chances.strip("[]").split() if isinstance(chances, str) else chances  # a printed array
        return sum((float(chance) - (index == right)) ** 2 for index, chance in enumerate(chances))
    raise not_a_mean(metric, f"each row of {file.path} holds parts that lm-eval combines over the whole task")


def _check(file: _Samples, metric: str, filter_name: str, scores: list[float | None]) -> None:
    entries = file.of_task("configs").get("metric_list") or []
    declared = next((entry.get("aggregation") for entry in entries if entry.get("metric") == metric), None)
    aggregate = declared or metric
    if aggregate in _OTHER_AGGREGATES:
        raise not_a_mean(metric, _OTHER_AGGREGATES[aggregate])
    results, count = file.of_task("results"), file.of_task("n-samples").get("effective")
    figure = results.get(f"{metric},{filter_name}", results.get(metric))
    check_headline(f"The run of {file.path}", metric, (figure, count), (mean_of(scores), len(scores)))
