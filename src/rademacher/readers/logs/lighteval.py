"""lighteval with --save-details: a Parquet file for each task, and in another folder one of results."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from rademacher.errors import InputError
from rademacher.readers.files import open_file, plain_name
from rademacher.readers.json_files import read_json, understood
from rademacher.readers.logs.headlines import check_headline, mean_of, not_a_mean
from rademacher.readers.logs.naming import id_text, judged, short_id, text_of
from rademacher.readers.logs.records import LogScores, TaskRun
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.selection import (
    Wanted,
    in_tasks,
    is_lower_better,
    lacking,
    with_metric,
)
from rademacher.readers.tables.options import FileOptions

_DETAILS_NAME = re.compile(r"details_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.parquet")
# The parts in the second group serve a metric of the corpus.
_METRIC = re.compile(r"metric\.(.+?)(\.(?:golds|preds|logprobs|weights))?")
_SETTINGS = ("revision", "dtype", "system_prompt")


def recognises(path: Path, opening: str) -> bool:
    is_results = '"config_general"' in opening and '"lighteval_sha"' in opening
    return is_results or bool(_DETAILS_NAME.fullmatch(path.name))


def _counterparts(path: Path, tree: str, pattern: str) -> list[Path]:
    """The trees details/MODEL/STAMP/ and results/MODEL/ lie side by side."""
    root = next((up.parent for up in path.absolute().parents if up.name in ("details", "results")), None)
    return sorted(root.glob(f"{tree}/**/{pattern}")) if root else []


class _Details:
    """One task of one run."""

    def __init__(self, path: Path, spelling: str, stamp: str, results: dict[str, Any]) -> None:
        self.path, self.stamp, self.results = path, stamp, results
        self.place = f"The results file of {path}"
        with understood(self.place):
            # Windows forbids the | and : in the file's name, so they may have been replaced.
            tasks = {re.sub(r"[\W_]", "", task): task for task in results.get("results") or {}}
            self.task = tasks.get(re.sub(r"[\W_]", "", spelling), spelling)
            self.config = (results.get("config_tasks") or {}).get(self.task) or {}

    def load(self) -> Iterable[str]:
        """Returns the metrics."""
        from rademacher.readers.tables.parquet import read_parquet

        frame = read_parquet([open_file(self.path)], FileOptions())
        columns = {str(name): k for k, name in enumerate(frame.names)}
        if not columns.keys() >= {"doc.id", "doc.query", "doc.choices"}:
            raise InputError(
                f"{self.path} has no documents with ids, as lighteval 0.13 writes them. "
                "Export a table of id, candidate and score."
            )
        ids, *asked = (frame.values(columns[f"doc.{name}"]).tolist() for name in ("id", "query", "choices"))
        self.ids = list(map(id_text, ids))
        self.contents = [(hash(str(each)),) for each in zip(*asked, strict=True)]
        if len(set(self.ids)) < len(self.ids):  # each split numbers its documents afresh
            self.ids = [
                f"{item} {short_id(text_of(query))}" for item, query in zip(self.ids, asked[0], strict=True)
            ]
        self.metrics = {
            match[1]: frame.values(k).astype(float) if frame.numeric[k] and not match[2] else None
            for name, k in columns.items()
            if (match := _METRIC.fullmatch(name))
        }
        return self.metrics

    def definition(self, metric: str) -> tuple[bool | None, bool]:
        """Whether higher is better, and whether a model judged."""
        with understood(self.place):
            for entry in self.config.get("metrics") or ():
                names, higher = entry["metric_name"], entry.get("higher_is_better")
                if metric in (names if isinstance(names, list) else [names]):
                    higher = higher.get(metric) if isinstance(higher, dict) else higher
                    return None if higher is None else bool(higher), "Judge" in str(
                        entry.get("sample_level_fn")
                    )
        return None, False

    def run(self, metric: str, every_task: set[str]) -> TaskRun:
        if metric not in self.metrics:
            raise lacking(self.path, metric)
        if (scores := self.metrics[metric]) is None:
            raise not_a_mean(metric, "lighteval computes it from the whole task")
        with understood(self.place):
            count = self.config.get("effective_num_docs", -1)
            figure = ((self.results.get("results") or {}).get(self.task) or {}).get(metric)
            stated = figure, count if count >= 0 else None
            check_headline(self.place, metric, stated, (mean_of(scores), len(scores)))
            general, folder = self.results.get("config_general") or {}, self.path.absolute().parent
            model = general.get("model_name") or str(folder.parent).rpartition(f"details{os.sep}")[2]
            config = general.get("model_config") or {}
            settings = {name: config.get(name) for name in _SETTINGS}
            settings |= config.get("generation_parameters") or {}
            return TaskRun(
                model=text_of(model),
                origin=str(folder if folder.name == self.stamp else folder / self.stamp),
                task=self.task,
                ids=self.ids,
                scores=scores,
                contents=self.contents,
                started=self.stamp,
                is_partial=bool(self.results) and not every_task <= self.results["results"].keys(),
                settings={name: value for name, value in settings.items() if value is not None},
            )


def _files(paths: Iterable[Path]) -> list[_Details]:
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
        if stamp in results:
            return read_json(results[stamp])
        found = _counterparts(folder, "results", f"results_{stamp}.json")
        return read_json(found[0]) if found else {}

    names = {path: match for path in details.values() if (match := _DETAILS_NAME.fullmatch(path.name))}
    return [
        _Details(path, name[1], name[2], results_of(path.parent, name[2])) for path, name in names.items()
    ]


def read(paths: list[Path], choices: Wanted) -> LogScores:
    files, families = choices.once(_files, tuple(paths)), defaultdict(list)
    for file in files:  # mmlu and mmlu:anatomy both name mmlu:anatomy|5
        for family in {file.task.rpartition("|")[0], file.task.partition(":")[0]} - {file.task}:
            families[family].append(file.task)
    every_task = {file.task for file in files}
    metric, files, notes = with_metric(
        in_tasks(files, choices.task, families), partial(choices.once, _Details.load), choices.metric
    )
    runs = [file.run(metric, every_task) for file in files]
    higher, by_model = zip(*(file.definition(metric) for file in files), strict=True)
    notes.insert(0, f"The score is lighteval's {metric}.")
    return join_runs(
        runs, notes, judged(metric, any(by_model)), lower_is_better=is_lower_better(metric, higher)
    )
