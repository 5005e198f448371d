"""HELM: a folder for each model and scenario, with per_instance_stats.json."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from rademacher.errors import InputError
from rademacher.readers.json_files import read_json, understood
from rademacher.readers.logs.headlines import check_headline, mean_of, not_a_mean
from rademacher.readers.logs.naming import is_loss, text_of
from rademacher.readers.logs.records import LogScores, TaskRun
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.selection import (
    Wanted,
    in_tasks,
    with_metric,
)
from rademacher.wording import listed

_SPEC, _ROWS = "run_spec.json", "per_instance_stats.json"
_BOOKKEEPING = re.compile(r"num_|finish_reason|prompt_trunc|training_|batch_size|max_prob|logprob|.*runtime")
_EITHER_WAY = ("edit_distance", "edit_similarity")  # copying is a fault where copyright is tested
_NOT_SETTINGS = ("model", "max_eval_instances")


def recognises(path: Path, opening: str) -> bool:
    """Any file of a run's folder, and the tables that helm-summarize puts beside such folders."""
    has_rows = all(f'"{field}"' in opening for field in ("instance_id", "train_trial_index", "stats"))
    return has_rows or _is_summary(path) or (path.suffix == ".json" and _is_run(path.parent))


def _is_summary(path: Path) -> bool:
    return any(up.name == "groups" and (up.parent / "run_specs.json").is_file() for up in path.parents)


def _is_run(folder: Path) -> bool:
    return (folder / _SPEC).is_file() and any((folder / name).is_file() for name in (_ROWS, "stats.json"))


def _stats(stats: list[dict[str, Any]]) -> dict[tuple[str, str, str], float | None]:
    """The mean of each statistic by name, split and sub-split, without those on perturbed inputs."""
    return {
        (text_of(name["name"]), name.get("split", ""), name.get("sub_split", "")): (
            None if stat.get("mean") is None else float(stat["mean"])
        )
        for stat in stats
        if not (name := stat["name"]).get("perturbation")
    }


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        for name in (name for name in (_SPEC, _ROWS) if not (path / name).is_file()):
            raise InputError(f"{path} lacks HELM's {name}. Add it, or name the folders of the other runs.")
        with understood(path / _SPEC):
            spec = read_json(path / _SPEC)
            adapter = spec["adapter_spec"]
            self.model, self.family = text_of(adapter["model"]), re.split("[:,]", spec["name"])[0]
            arguments = sorted((spec["scenario_spec"].get("args") or {}).items())
            self.task = text_of(":".join([self.family, *(f"{name}={value}" for name, value in arguments)]))
            self.facts = {name: str(value) for name, value in adapter.items() if name not in _NOT_SETTINGS}
            self.facts["suite"] = path.absolute().parent.name

    def load(self) -> list[str]:
        """Returns the metrics, the likely ones first."""
        self.rows: dict[tuple[str, int], dict[tuple[str, str, str], float | None]] = defaultdict(dict)
        with understood(self.path / _ROWS):
            for row in (row for row in read_json(self.path / _ROWS) if not row.get("perturbation")):
                self.rows[text_of(row["instance_id"]), int(row["train_trial_index"])] |= _stats(row["stats"])
        with understood(totals := self.path / "stats.json"):
            self.totals = _stats(read_json(totals)) if totals.is_file() else {}
        keys = dict.fromkeys(key for stats in self.rows.values() for key in stats)
        self.splits, self.scored = {split for _, split, _ in keys}, {name for name, _, _ in keys}
        names = dict.fromkeys(name for name, _, _ in (*keys, *self.totals))
        return sorted(names, key=lambda name: (bool(_BOOKKEEPING.match(name)), name not in self.scored))

    def run(self, metric: str, split: str, varied: set[str]) -> TaskRun:
        if metric not in self.scored and any(name == metric for name, _, _ in self.totals):
            raise not_a_mean(metric, "HELM computes it from the whole run")
        parts: dict[str, list[tuple[str, float | None]]] = defaultdict(list)
        for (item, _), stats in self.rows.items():
            for part in {part for _, own, part in stats if own == split}:
                parts[part].append((item, stats.get((metric, split, part))))
        if metric not in self.scored or not parts:
            raise InputError(
                f"{self.path} lacks {metric!r} on the split {split!r}. Choose another metric, or leave it out."
            )
        for part, own in parts.items():
            figure, count = (self.totals.get((name, split, part)) for name in (metric, "num_instances"))
            found = mean_of(score for _, score in own), len(dict(own))
            check_headline(self.path / "stats.json", metric, (figure, count), found)
        contents, failed = self._requests()
        rows = [row for own in parts.values() for row in own]
        return TaskRun(
            model=self.model,
            origin=str(self.path),
            task=self.task,
            ids=[item for item, _ in rows],
            scores=[None if item in failed else score for item, score in rows],
            contents=[contents.get(item) for item, _ in rows],
            settings={name: self.facts.get(name) for name in varied},
        )

    def _requests(self) -> tuple[dict[str, tuple[int]], set[str]]:
        """What each instance asks, and those whose request failed, which HELM scores as an empty answer."""
        contents, failed = {}, set()
        with understood(path := self.path / "scenario_state.json"):
            for state in read_json(path)["request_states"] if path.is_file() else ():
                if not (instance := state["instance"]).get("perturbation"):
                    answers = sorted(each["output"]["text"] for each in instance.get("references") or ())
                    contents[text_of(instance["id"])] = (hash((instance["input"].get("text"), *answers)),)
                    if not (state.get("result") or {}).get("success", True):
                        failed.add(text_of(instance["id"]))
        return contents, failed


def read(paths: list[Path], choices: Wanted) -> LogScores:
    places = {path.parent.resolve(): path.parent for path in paths if not _is_summary(path)}
    folders, families = [choices.once(_Folder, place) for place in places.values()], defaultdict(list)
    for folder in folders:
        families[folder.family].append(folder.task)
    folders = in_tasks(folders, choices.task, families)
    metric, folders, notes = with_metric(folders, partial(choices.once, _Folder.load), choices.metric)
    notes.insert(0, f"The score is HELM's {metric}.")
    tested = {folder.task for folder in folders if "test" in folder.splits}
    both = sorted({folder.task for folder in folders if folder.splits >= {"test", "valid"}})
    # Settings differ from one scenario to the next. Those that differ within one make candidates.
    first = {(folder.model, folder.task): folder.facts for folder in folders}
    varied = {
        name for each in folders for name, _ in each.facts.items() ^ first[each.model, each.task].items()
    }
    runs = [each.run(metric, "test" if each.task in tested else "valid", varied) for each in folders]
    caveats = [f"The validation split of {listed(both)} is left out, and its test split counts."] * bool(both)
    doubt = f"HELM's scenarios differ on which way {metric} is better." if metric in _EITHER_WAY else None
    return join_runs(
        runs, notes, metric, caveats=caveats, lower_is_better=is_loss(metric), direction_doubt=doubt
    )
