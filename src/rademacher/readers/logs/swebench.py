"""SWE-bench: a submission's results.json, or the report of a local run. Neither need list the failures."""

import os
import re
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from rademacher.data.options import whole_number
from rademacher.errors import InputError
from rademacher.readers.files import plain_name, plain_suffix
from rademacher.readers.json_files import LINES_SUFFIXES, read_json, read_lines, understood
from rademacher.readers.logs.headlines import EDITED
from rademacher.readers.logs.naming import text_of
from rademacher.readers.logs.records import LogScores, TaskRun
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.selection import (
    Instances,
    Wanted,
    choose,
)
from rademacher.wording import counted, listed

MAX_INSTANCES = 1_000_000
_ID_LIST = re.compile(r'"(?:resolved|resolved_ids|no_generation)"\s*:\s*\[\s*["\]]')
_RECORDS = re.compile(r":\s*\[\s*\{")  # a list of them makes the file a table
_DETAILS = "per_instance_details.json"
_NOT_NAMES = ("results", "report", "..", Path(_DETAILS).stem)
_UNGRADED = ("error_ids", "empty_patch_ids", "incomplete_ids")
_ID_COLUMNS = ("instance_id", "id")


class _Report:
    def __init__(self, path: Path) -> None:
        self.path, report = path, read_json(path)
        with understood(path):
            if _is_details(path):
                passed = [name for name, own in report.items() if own["resolved"]]
                report = {"resolved": passed, "unresolved_ids": [*report]}
            self.resolved = _id_set(report["resolved_ids" if "resolved" not in report else "resolved"])
            self.ungraded = set().union(*(_id_set(report.get(name, [])) for name in _UNGRADED))
            others = self.ungraded | _id_set(report.get("unresolved_ids", []))
            self.mentioned = self.resolved | others if others else self.resolved
            self.total = None
            if "total_instances" in report:
                self.total = _total(report["total_instances"], f"total_instances in {path}")
            if (stated := report.get("resolved_instances", count := len(self.resolved))) != count:
                raise InputError(f"{path} reports {stated:,.0f} resolved, and lists {count:,}. {EDITED}")


def recognises(path: Path, opening: str) -> bool:
    is_report = '"total_instances"' in opening and '"resolved_instances"' in opening
    is_details = '"resolved"' in opening and _is_details(path)
    has_ids = is_report or is_details or bool(_ID_LIST.search(opening) and not _RECORDS.search(opening))
    return has_ids and opening[:1] == "{" and plain_suffix(path) not in LINES_SUFFIXES


def _is_details(path: Path) -> bool:
    return plain_name(path).name == _DETAILS


def read(paths: list[Path], choices: Wanted) -> LogScores:
    choose("metric", ["resolved"], choices.metric)
    summed_up = {path.parent.parent for path in paths if not _is_details(path)}
    reports = [_Report(path) for path in paths if not _is_details(path) or path.parent not in summed_up]
    named, total = _instances(reports, choices.instances)
    note = f"The score is the share resolved of {counted(total, 'SWE-bench instance')}."
    if ungraded := sum(len(report.ungraded) for report in reports):
        note += f" As in SWE-bench, an error or a missing patch is a failure ({ungraded:,} in all)."
    runs = list(_runs(reports, named, total))
    return join_runs(runs, [note], "resolved", lower_is_better=False, score_range=(0.0, 1.0))


def _runs(reports: list[_Report], named: list[str], total: int) -> Iterator[TaskRun]:
    ids = [*named, *(f"unnamed instance {number + 1}" for number in range(total - len(named)))]
    attributes = {"repository": [*map(_repository, named), *[None] * (total - len(named))]}
    position = {name: index for index, name in enumerate(named)}
    for report in reports:
        scores = np.zeros(total)
        scores[np.fromiter(map(position.__getitem__, report.resolved), int)] = 1
        origin = str(report.path)
        yield TaskRun(model=_name(report.path), origin=origin, ids=ids, scores=scores, attributes=attributes)


def _id_set(ids: Any) -> set[str]:
    if not isinstance(ids, list):
        raise TypeError(f"{ids!r:.40} is not a list of ids")
    return set(ids if "".join(ids).isprintable() else map(text_of, ids))


def _total(value: Any, name: str) -> int:
    return whole_number(value, name, 1, MAX_INSTANCES)


def _instances(reports: list[_Report], given: Instances) -> tuple[list[str], int]:
    """The ids that are known, and how many instances there are."""
    named = set().union(*(report.mentioned for report in reports))
    totals = {report.total: str(report.path) for report in reports if report.total is not None}
    if isinstance(given, Real) or (isinstance(given, str) and given.isdecimal()):
        totals[_total(int(given) if isinstance(given, str) else given, "--instances")] = "--instances"
    elif given is not None:
        named = _listed_ids(given)
        totals[len(named)] = "--instances"
        for report in reports:
            if strangers := sorted(report.mentioned - named):
                raise InputError(
                    f"{report.path} has {counted(len(strangers), 'id')} that --instances does not list: "
                    f"{listed(strangers)}. Give the ids of the split that it ran on."
                )
    if not totals:
        raise InputError(
            f"SWE-bench results list only the resolved instances ({len(named):,} here), not those that every run "
            "failed. Give --instances a file of all the ids, or the total: 500 for Verified, 300 for Lite."
        )
    if len(totals) > 1:
        counts = listed([f"{total:,} in {source}" for total, source in totals.items()])
        raise InputError(f"The number of instances differs: {counts}. Compare runs on the same split.")
    [(total, source)] = totals.items()
    if len(named) > total:
        raise InputError(
            f"The results name {len(named):,} instances, but {source} says there are {total:,}. "
            "Compare runs on the same split."
        )
    return sorted(named), total


def _listed_ids(given: Any) -> set[str]:
    if not isinstance(given, str | os.PathLike):
        return set(map(text_of, given))
    path = Path(given)
    if path.suffix in ("", ".txt"):
        ids = list(read_lines(path, str.strip))
    elif path.suffix == ".json":
        with understood(path):
            ids = [entry["instance_id"] if isinstance(entry, dict) else entry for entry in read_json(path)]
    else:
        ids = _id_column(path)
    return set(map(text_of, ids)).difference(_ID_COLUMNS)


def _id_column(path: Path) -> list[str]:
    from rademacher.readers.frames import read_frame

    frame = read_frame(path)
    if len(frame.names) == 1 and "__" in str(frame.names[0]):  # no header
        return [str(frame.names[0]), *frame.codes(0).levels]
    for name in (name for name in _ID_COLUMNS if name in frame.names):
        return list(filter(None, frame.codes(frame.names.index(name)).levels))
    raise InputError(f"{path}, given as --instances, needs a column named instance_id.")


def _repository(instance: str) -> str:
    """'django__django-11099' belongs to 'django/django'."""
    return (instance.rpartition("-")[0] or instance).replace("__", "/")


def _name(path: Path) -> str:
    """A submission keeps its file at NAME/results/results.json."""
    names = [plain_name(path).stem, *path.absolute().parts[-2:0:-1], ""]
    return next(name for name in names if name not in _NOT_NAMES)
