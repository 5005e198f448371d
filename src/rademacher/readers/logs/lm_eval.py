"""lm-evaluation-harness with --log_samples: a file of samples for each task, beside one of results."""

import json
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from rademacher.data.asking import Question, Reading
from rademacher.data.names import Hint, hint
from rademacher.errors import InputError
from rademacher.readers.files import plain_name
from rademacher.readers.json_files import opening_text, read_json, read_lines, understood
from rademacher.readers.logs.records import (
    LoggedRun,
    LogScores,
    TaskRows,
    Tool,
    agree,
    check_headline,
    id_text,
    mean_of,
    not_a_mean,
    text_of,
)
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.selection import Wanted, choose, choose_tasks
from rademacher.wording import listed

_STAMP = r"\d{4}-\d\d-\d\dT[\d.-]+"
_SAMPLES_NAME = re.compile(rf"samples_(.+)_({_STAMP})\.jsonl")
_RESULTS_NAME = re.compile(rf".+_({_STAMP})\.json")
_RESULTS_OPENING = re.compile(r'\{\s*"results"\s*:\s*\{.*?"alias"\s*:', re.DOTALL)
_SAMPLE_FIELD = re.compile(r'"(?:resps|filtered_resps|doc_hash)"\s*:|"doc"\s*:\s*\{')
_LINE_OPENING = re.compile(r'\{"doc_id": (\d+), "doc": ')
_NUMBERING = Hint.ID | Hint.ID_SUFFIX | Hint.ROW_NUMBER | Hint.LABEL | Hint.TRUTH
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


@dataclass(frozen=True)
class _Samples:
    """One task of one run."""

    path: Path
    task: str
    stamp: str
    results: dict[str, Any]  # of the whole run; empty without its file
    lines: dict[str, list[dict[str, Any]]]  # by filter
    is_partial: bool

    def of_task(self, section: str) -> dict[str, Any]:
        return (self.results.get(section) or {}).get(self.task) or {}


def _recognises(path: Path, opening: str) -> bool:
    has_samples = '"doc_id"' in opening and _SAMPLE_FIELD.search(opening)
    return bool(
        has_samples or _SAMPLES_NAME.fullmatch(plain_name(path).name) or _RESULTS_OPENING.match(opening)
    )


def _read(paths: list[Path], choices: Wanted) -> LogScores:
    files = _load(_sample_files(paths), choices.task)
    wanted, _, paired_filter = (choices.metric or "").partition(",")  # results say "acc,none"
    metrics = [_metrics(file) for file in files]
    metric = choose("metric", (name for names in metrics for name in names), wanted or None)
    tasks = {file.task for file, names in zip(files, metrics, strict=True) if metric in names}
    notes = []
    if without := sorted({file.task for file in files} - tasks):
        notes.append(f"Left out, for lack of the metric {metric}: {listed(without)}.")
    files = [file for file in files if file.task in tasks]
    filters = _filters(files, choices.filter or paired_filter or None)
    shown = sorted(set(filters.values()) - {"none"})
    notes.insert(0, f"The score is lm-eval's {metric}{f', filter {listed(shown)}' if shown else ''}.")
    _refuse_two_measures(files)
    scores = join_runs(
        _runs(files, metric, filters),
        notes,
        metric,
        average=_average(files, metric, filters),
        lower_is_better=_lower_is_better(files, metric),
    )
    limits, values = _RANGES.get(metric), scores.records.values.mapped(np.asarray)
    if limits is None or (values < limits[0]).any() or (values > limits[1]).any():  # a task may reuse a name
        return scores
    return replace(scores, score_range=limits)


def _average(files: list[_Samples], metric: str, filters: dict[str, str]) -> str | None:
    """ "macro" if these tasks are a group whose figure is the plain mean of theirs. Its settings are not logged."""
    results = files[0].results
    run = {file.task: file for file in files if file.results is results}
    figures: list[Any] = [
        file.of_task("results").get(f"{metric},{filters[task]}") for task, file in run.items()
    ]
    if len(run) < len(filters) or not all(isinstance(figure, float | int) for figure in figures):
        return None
    sizes = [len(file.lines[filters[task]]) for task, file in run.items()]
    groups, key = results.get("group_subtasks") or {}, f"{metric},{filters[files[0].task]}"
    for name in groups:
        theirs = (results["results"].get(name) or {}).get(key)
        is_macro = agree(theirs, mean_of(figures)) and not agree(
            theirs, float(np.average(figures, weights=sizes))
        )
        if is_macro and set(choose_tasks(sorted(run), name, groups)) == set(run):
            return "macro"
    return None


def _sample_files(paths: list[Path]) -> list[Path]:
    """A file of results stands for the samples beside it."""
    files = {}
    for path in paths:
        found = [path]
        if plain_name(path).suffix != ".jsonl" and _RESULTS_OPENING.match(opening_text(path)):
            stamp = _RESULTS_NAME.fullmatch(plain_name(path).name)
            found = _matching(path.parent, f"samples_*_{stamp[1] if stamp else '*'}.jsonl")
        if not found:
            raise InputError(
                f"{path} holds only averages, and no samples of that run lie beside it. "
                "Run lm-eval again with --log_samples, or name the samples files of the other runs."
            )
        files.update({file.resolve(): file for file in found})
    return list(files.values())


def _matching(folder: Path, pattern: str) -> list[Path]:
    """Compressed or not."""
    return sorted(path for path in folder.glob(f"{pattern}*") if plain_name(path).match(pattern))


def _load(paths: list[Path], wanted_tasks: str | None) -> list[_Samples]:
    @cache
    def results_of(folder: Path, stamp: str) -> dict[str, Any]:
        for path in _matching(folder, f"*_{stamp}.json") if stamp else ():
            with understood(path):
                return {**read_json(path)}
        return {}

    named = {path: _task_and_stamp(path) for path in paths}
    tasks_of = defaultdict(set)
    groups: dict[str, list[str]] = {}
    for path, (task, stamp) in named.items():
        tasks_of[path.parent, stamp].add(task)
        with understood(path):
            groups |= {
                name: list(each)
                for name, each in (results_of(path.parent, stamp).get("group_subtasks") or {}).items()
            }
    everything = set().union(*tasks_of.values())
    tasks = choose_tasks(sorted(everything), wanted_tasks, groups)
    files: list[_Samples] = []
    for path, (task, stamp) in named.items():
        if task in tasks:
            file = _Samples(
                path,
                task,
                stamp,
                results_of(path.parent, stamp),
                {},
                tasks_of[path.parent, stamp] != everything,
            )
            with understood(path):  # to match tasks with each other, one copy of their documents is enough
                file.lines.update(
                    _lines_by_filter(file, len(tasks) > 1 and all(each.task != task for each in files))
                )
            files.append(file)
    return files


def _task_and_stamp(path: Path) -> tuple[str, str]:
    """Both are empty for a file that was renamed."""
    match = _SAMPLES_NAME.fullmatch(plain_name(path).name)
    return (match[1], match[2]) if match else ("", "")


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
    return {
        name: value
        for name, value in sample.items()
        if name not in _BULKY_FIELDS and (with_doc or name != "doc")
    }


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
    asked = {
        file.task: {
            (str(each.get("doc_hash")), str(each.get("prompt_hash")))
            for each in next(iter(file.lines.values()))
        }
        for file in files
    }
    if (
        len(asked) > 1
        and len(first := asked[files[0].task]) > 1
        and all(own == first for own in asked.values())
    ):
        raise Question(
            f"The tasks {listed(list(asked))} score the same questions and prompts in different ways.",
            *(Reading(f"To rank by {task}", {"task": task}) for task in asked),
        )


def _questions(files: list[_Samples]) -> dict[str, dict[str, str]]:
    """For each task and id, the text of a field that singles out its question and that another task shares."""
    fields: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for file in files:
        for sample in next(iter(file.lines.values())):
            for name, text in sample["doc"].items() if isinstance(sample.get("doc"), dict) else ():
                if isinstance(text, str) and not text.isdigit() and not hint(name) & _NUMBERING:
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


def _runs(files: list[_Samples], metric: str, filters: dict[str, str]) -> list[LoggedRun]:
    by_run = defaultdict(list)
    for file in files:
        by_run[file.path.parent / file.stamp if file.stamp else file.path].append(file)
    runs, questions = [], _questions(files)
    for origin, members in by_run.items():
        first = members[0]
        with understood(first.path):
            unnamed = first.path.absolute().parent.name if first.stamp else first.path.stem
            runs.append(
                LoggedRun(
                    model=text_of(first.results.get("model_name") or unnamed),
                    origin=str(origin),
                    tasks=[
                        _rows(file, metric, filters[file.task], questions.get(file.task, {}))
                        for file in members
                    ],
                    started=first.stamp,
                    is_partial=first.is_partial,
                    settings=_model_arguments(first.results),
                    details={"shots": (first.results.get("n-shot") or {}).get(first.task)},
                )
            )
    return runs


def _model_arguments(results: dict[str, Any]) -> dict[str, Any]:
    arguments = (results.get("config") or {}).get("model_args") or {}
    if isinstance(arguments, str):
        arguments = {name: value for name, _, value in (pair.partition("=") for pair in arguments.split(","))}
    prompting = {name: results.get(name) for name in ("system_instruction", "chat_template_sha")}
    prompting["gen_kwargs"] = (results.get("config") or {}).get("gen_kwargs")
    return dict(arguments) | {name: value for name, value in prompting.items() if value}


def _rows(file: _Samples, metric: str, filter_name: str, questions: dict[str, str]) -> TaskRows:
    if filter_name not in file.lines:
        raise InputError(f"{file.path} lacks the filter {filter_name!r}; it has {listed(list(file.lines))}.")
    with understood(file.path):
        lines = file.lines[filter_name]
        scores = [_score(sample.get(metric), metric, file) for sample in lines]
        _check(file, metric, filter_name, scores)
        return TaskRows(
            task=text_of(file.task),
            ids=[sample["doc_id"] for sample in lines],
            scores=scores,
            questions=questions,
            contents=[(str(sample["doc_hash"]),) if sample.get("doc_hash") else None for sample in lines],
        )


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
    results = file.of_task("results")
    figure, count = (
        results.get(f"{metric},{filter_name}", results.get(metric)),
        file.of_task("n-samples").get("effective"),
    )
    check_headline(
        f"The run of {file.path}",
        metric,
        figure=figure,
        ours=mean_of(scores),
        count=count,
        our_count=len(scores),
    )


def _lower_is_better(files: list[_Samples], metric: str) -> bool | None:
    higher = set()
    for file in files:
        with understood(file.path):
            higher |= {file.of_task("higher_is_better").get(metric)} - {None}
    if len(higher) > 1:
        raise InputError(f"Higher {metric} is better in some of these tasks and worse in others. Use --task.")
    return not higher.pop() if higher else metric == "brier_score" or None


TOOL = Tool(name="lm-eval", options=("metric", "filter", "task"), recognises=_recognises, read=_read)
