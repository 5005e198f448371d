"""Per-example scores from the logs of evaluation tools, one tool a module."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rademacher.errors import InputError
from rademacher.readers.files import files_in
from rademacher.readers.json_files import LOG_SUFFIXES, opening_text
from rademacher.readers.logs import deepeval, helm, inspect_ai, lighteval, lm_eval, promptfoo, swebench
from rademacher.readers.logs.records import LogAverages, LogScores, TaskRun
from rademacher.readers.logs.runs import as_sides
from rademacher.readers.logs.selection import Wanted
from rademacher.readers.tables.formats import SUFFIXES
from rademacher.wording import listed


class _Tool(NamedTuple):
    name: str
    recognises: Callable[[Path, str], bool]  # from a file's path and its opening text
    read: Callable[[list[Path], Wanted], LogScores | LogAverages]
    options: tuple[str, ...]  # the fields of `Wanted` that apply


_TOOLS = (
    _Tool("Inspect", inspect_ai.recognises, inspect_ai.read, ("scorer", "metric", "task")),
    _Tool("promptfoo", promptfoo.recognises, promptfoo.read, ("metric",)),
    _Tool("lm-eval", lm_eval.recognises, lm_eval.read, ("metric", "filter", "task")),
    _Tool("SWE-bench", swebench.recognises, swebench.read, ("instances", "metric")),
    _Tool("DeepEval", deepeval.recognises, deepeval.read, ("metric",)),
    _Tool("lighteval", lighteval.recognises, lighteval.read, ("metric", "task")),
    _Tool("HELM", helm.recognises, helm.read, ("metric", "task")),
)
_NAMED_AS_SCORES = re.compile(r"(?i)result|detail|sample|report|eval|score")


def is_log(path: str | os.PathLike[str]) -> bool:
    """Whether this file is an evaluation log, or this folder holds one. Reads only the start of a file."""
    return any(map(_tool_of, _files(path)))


def read_logs(paths: Sequence[str | os.PathLike[str]], **wanted: Any) -> LogScores | LogAverages:
    """Read the logs of one tool. `wanted` takes the fields of `Wanted`."""
    found: dict[_Tool, dict[Path, Path]] = {}
    skipped = []
    for path in paths:
        tools = {file: _tool_of(file) for file in _files(path)}
        logs = [(tool, file) for file, tool in tools.items() if tool]
        skipped += [file.name for file, tool in tools.items() if not tool]
        if not logs:
            problem = "holds no evaluation log" if os.path.exists(path) else "does not exist"
            raise InputError(f"{path} {problem}. Give only logs, or only tables.")
        _refuse_unread_runs(Path(path), tools)
        for tool, file in logs:
            found.setdefault(tool, {}).setdefault(file.resolve(), file)
    if len(found) != 1:
        examples = listed([f"{tool.name} ({min(files.values())})" for tool, files in found.items()], 4)
        raise InputError(f"Give the logs of one tool; got {examples or 'none'}.")
    [(tool, files)] = found.items()
    for name, value in wanted.items():
        if value is not None and name not in (*tool.options, "once"):
            flags = listed([f"--{option}" for option in tool.options])
            raise InputError(f"--{name} does not apply to {tool.name} logs, which take {flags}.")
    scores = tool.read(list(files.values()), Wanted(**wanted))
    note = f"Skipped files that are not logs: {listed(sorted(set(skipped)))}."
    return replace(scores, notes=(*scores.notes, note)) if skipped else scores


def read_sides(sides: Mapping[str, Sequence[str | os.PathLike[str]]], **wanted: Any) -> LogScores:
    """Read the logs together, so that they are checked against each other, and name each run for its side."""
    if not all(sides.values()):
        raise InputError("Give logs for both sides, or tables for both.")
    scores = read_logs([path for paths in sides.values() for path in paths], **wanted)
    if isinstance(scores, LogAverages):
        raise InputError(
            "These logs hold only averages, and a gate needs each example. Run again with --log_samples."
        )
    runs: dict[str, list[TaskRun]] = {side: [] for side in sides}
    for run in scores.runs:
        ties = {side: max(_tie(run, Path(path)) for path in paths) for side, paths in sides.items()}
        if len(owners := [side for side, tie in ties.items() if tie == max(ties.values())]) > 1:
            raise InputError(
                f"{run.origin} belongs to both sides. Give each side's logs a folder of its own."
            )
        runs[owners[0]].append(run)
    return as_sides(scores, runs)


def _tie(run: TaskRun, path: Path) -> int:
    """2 if the run lies in `path`. 1 if `path` is a file in the run's folder, or holds one with its time stamp."""
    origin, path = Path(run.origin).resolve(), path.resolve()
    if origin.is_relative_to(path):
        return 2
    return int(
        path.parent == origin or bool(run.started and any(run.started in file.name for file in _files(path)))
    )


def _files(path: str | os.PathLike[str]) -> list[Path]:
    """DeepEval 3 names a file by the time alone, with no suffix. Its default file is hidden, so others come first."""
    files = files_in(path, (*LOG_SUFFIXES, ""))
    named = [
        file for file in files if file.suffix or file == Path(path) or re.fullmatch(r"\d{8}_\d{6}", file.name)
    ]
    if named or any(files_in(path, SUFFIXES)):
        return named
    places = (deepeval.DEFAULT_RUN.name, deepeval.DEFAULT_RUN, "*" / deepeval.DEFAULT_RUN)
    return sorted(file for place in places for file in Path(path).glob(str(place)))


def _tool_of(file: Path) -> _Tool | None:
    opening = opening_text(file)
    return next((tool for tool in _TOOLS if tool.recognises(file, opening)), None)


def _refuse_unread_runs(folder: Path, tools: dict[Path, _Tool | None]) -> None:
    """A folder for each run, one of them in another form: leaving that out could leave out the winner."""
    runs = {file: file.relative_to(folder).parts[0] for file in tools if file.parent != folder != file}
    read = {run for file, run in runs.items() if tools[file]}
    for file, run in runs.items():
        if read and run not in read and _NAMED_AS_SCORES.search(file.name):
            raise InputError(
                f"{file} is no log that can be read, and its folder has no other. Name the folders to compare."
            )
