"""lighteval with --save-details: a Parquet file for each task, and in another folder one of results."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from rademacher.arrays import Array
from rademacher.errors import InputError
from rademacher.readers.files import open_file, plain_name
from rademacher.readers.json_files import read_json, understood
from rademacher.readers.logs.records import (
    LoggedRun,
    LogScores,
    TaskRows,
    Tool,
    check_headline,
    id_text,
    judged,
    mean_of,
    not_a_mean,
    short_id,
    text_of,
)
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.selection import Wanted, choose_metric, choose_tasks
from rademacher.readers.tables.options import FileOptions

_DETAILS_NAME = re.compile(r"details_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.parquet")
_METRIC = re.compile(
    r"metric\.(.+?)(\.(?:golds|preds|logprobs|weights))?"
)  # these parts serve a metric of the corpus
_SETTINGS = ("revision", "dtype", "system_prompt")


def _recognises(path: Path, opening: str) -> bool:
    return bool(_DETAILS_NAME.fullmatch(path.name)) or (
        '"config_general"' in opening and '"lighteval_sha"' in opening
    )


def _counterparts(path: Path, tree: str, pattern: str) -> list[Path]:
    """The trees details/MODEL/STAMP/ and results/MODEL/ lie side by side."""
    root = next((up.parent for up in path.absolute().parents if up.name in ("details", "results")), None)
    return sorted(root.glob(f"{tree}/**/{pattern}")) if root else []


class _Details:
    """One task of one run."""

    def __init__(self, path: Path, spelling: str, stamp: str, results: dict[str, Any]) -> None:
        self.path, self.stamp, self.results = path, stamp, results
        with understood(f"The results file of {path}"):
            # Windows forbids the | and : in the file's name, so they may have been replaced.
            tasks = {re.sub(r"[\W_]", "", task): task for task in results.get("results") or {}}
            self.task = tasks.get(re.sub(r"[\W_]", "", spelling), spelling)
            self.config = (results.get("config_tasks") or {}).get(self.task) or {}

    def load(self) -> None:
        from rademacher.readers.tables.parquet import read_parquet

        frame = read_parquet([open_file(self.path)], FileOptions())
        columns = {str(name): k for k, name in enumerate(frame.names)}
        if not columns.keys() >= {"doc.id", "doc.query", "doc.choices"}:
            raise InputError(
                f"{self.path} has no documents with ids, as lighteval 0.13 writes them. "
                "Export a table of id, candidate and score."
            )
        ids, *asked = (frame.values(columns[f"doc.{name}"]).tolist() for name in ("id", "query", "choices"))
        self.ids, self.contents = (
            list(map(id_text, ids)),
            [(hash(str(each)),) for each in zip(*asked, strict=True)],
        )
        if len(set(self.ids)) < len(self.ids):  # each split numbers its documents afresh
            self.ids = [
                f"{item} {short_id(text_of(query))}" for item, query in zip(self.ids, asked[0], strict=True)
            ]
        self.metrics: dict[str, Array | None] = {}
        for name, k in columns.items():
            if match := _METRIC.fullmatch(name):
                self.metrics[match[1]] = (
                    frame.values(k).astype(float) if frame.numeric[k] and not match[2] else None
                )

    def definition(self, metric: str) -> tuple[bool | None, bool]:
        """Whether lower is better, and whether a model judged."""
        for entry in self.config.get("metrics") or ():
            names, higher = entry["metric_name"], entry.get("higher_is_better")
            if metric in (names if isinstance(names, list) else [names]):
                higher = higher.get(metric) if isinstance(higher, dict) else higher
                return None if higher is None else not higher, "Judge" in str(entry.get("sample_level_fn"))
        return None, False

    def rows(self, metric: str) -> TaskRows:
        if (scores := self.metrics[metric]) is None:
            raise not_a_mean(metric, "lighteval computes it from the whole task")
        count = self.config.get("effective_num_docs", -1)
        figure = ((self.results.get("results") or {}).get(self.task) or {}).get(metric)
        check_headline(
            f"The results file of {self.path}",
            metric,
            figure=figure,
            ours=mean_of(scores),
            count=count if count >= 0 else None,
            our_count=len(scores),
        )
        return TaskRows(task=self.task, ids=self.ids, scores=scores, contents=self.contents)


def _files(paths: list[Path]) -> list[_Details]:
    """Either tree stands for both."""
    results = {plain_name(path).stem.rpartition("_")[2]: path for path in paths if path.suffix != ".parquet"}
    details = {path.resolve(): path for path in paths if path.suffix == ".parquet"}
    for stamp, path in results.items():
        if not any(stamp in each.name for each in details.values()):
            if not (found := _counterparts(path, "details", f"details_*_{stamp}.parquet")):
                raise InputError(
                    f"{path} holds only averages. Run lighteval again with --save-details, or name the other runs."
                )
            details |= {each.resolve(): each for each in found}

    @cache
    def results_of(folder: Path, stamp: str) -> dict[str, Any]:
        found = (
            [results[stamp]]
            if stamp in results
            else _counterparts(folder, "results", f"results_{stamp}.json")
        )
        return read_json(found[0]) if found else {}

    names = {path: match for path in details.values() if (match := _DETAILS_NAME.fullmatch(path.name))}
    return [
        _Details(path, name[1], name[2], results_of(path.parent, name[2])) for path, name in names.items()
    ]


def _read(paths: list[Path], choices: Wanted) -> LogScores:
    files, families = _files(paths), defaultdict(list)
    for file in files:  # mmlu and mmlu:anatomy both name mmlu:anatomy|5
        for family in {file.task.rpartition("|")[0], file.task.partition(":")[0]} - {file.task}:
            families[family].append(file.task)
    every_task = {file.task for file in files}
    wanted = choose_tasks((file.task for file in files), choices.task, families)
    files = [file for file in files if file.task in wanted]
    for file in files:
        file.load()
    metric, tasks, notes = choose_metric(
        [(file.task, file.metrics) for file in files], choices.metric, "lighteval"
    )
    runs: dict[tuple[Path, str], LoggedRun] = {}
    definitions = set()
    for file in (file for file in files if file.task in tasks):
        if metric not in file.metrics:
            raise InputError(
                f"{file.path} lacks the metric {metric!r}. Choose another, or leave its run out."
            )
        with understood(f"The results file of {file.path}"):
            general = file.results.get("config_general") or {}
            config = general.get("model_config") or {}
            settings = {name: config.get(name) for name in _SETTINGS} | (
                config.get("generation_parameters") or {}
            )
            folder = file.path.absolute().parent
            run = runs.setdefault(
                (folder, file.stamp),
                LoggedRun(
                    model=text_of(
                        general.get("model_name") or str(folder.parent).rpartition(f"details{os.sep}")[2]
                    ),
                    origin=str(folder if folder.name == file.stamp else folder / file.stamp),
                    tasks=[],
                    started=file.stamp,
                    is_partial=bool(file.results) and not every_task <= file.results["results"].keys(),
                    settings={name: value for name, value in settings.items() if value is not None},
                ),
            )
            runs[folder, file.stamp] = replace(run, tasks=[*run.tasks, file.rows(metric)])
            definitions.add(file.definition(metric))
    directions = {lower for lower, _ in definitions} - {None}
    if len(directions) > 1:
        raise InputError(
            f"These tasks disagree on whether a higher {metric} is better. Choose some with --task."
        )
    measure = judged(metric, any(is_judged for _, is_judged in definitions))
    return join_runs(list(runs.values()), notes, measure, lower_is_better=next(iter(directions), None))


TOOL = Tool(name="lighteval", options=("metric", "task"), recognises=_recognises, read=_read)
