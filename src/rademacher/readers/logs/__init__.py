"""Per-example scores from the logs of evaluation tools, one tool a module."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rademacher.errors import InputError
from rademacher.readers.logs import inspect_ai, lm_eval, promptfoo, swebench
from rademacher.readers.logs.choices import Choices, Instances
from rademacher.readers.logs.files import files_in, opening_text
from rademacher.readers.logs.records import LogScores
from rademacher.readers.logs.tool import Tool
from rademacher.reports.text import listed

__all__ = ["LogScores", "is_log", "read_logs"]

TOOLS = (inspect_ai.TOOL, promptfoo.TOOL, lm_eval.TOOL, swebench.TOOL)


def is_log(path: str | os.PathLike[str]) -> bool:
    """Whether this file is an evaluation log, or this folder holds one. Reads only the start of a file."""
    return any(map(_tool_of, files_in(path)))


def read_logs(
    paths: Sequence[str | os.PathLike[str]],
    *,
    metric: str | None = None,
    filter: str | None = None,
    scorer: str | None = None,
    task: str | None = None,
    instances: Instances = None,
) -> LogScores:
    """Read the logs of one tool. `instances` is SWE-bench's total, its ids, or a file that lists them."""
    found: dict[Tool, dict[Path, Path]] = {}
    skipped = []
    for path in paths:
        tools = {file: _tool_of(file) for file in files_in(path)}
        logs = [(tool, file) for file, tool in tools.items() if tool]
        skipped += [file.name for file, tool in tools.items() if not tool]
        if not logs:
            problem = "holds no evaluation log" if os.path.exists(path) else "does not exist"
            raise InputError(f"{path} {problem}. Give only logs, or only tables.")
        for tool, file in logs:
            found.setdefault(tool, {}).setdefault(file.resolve(), file)
    if len(found) != 1:
        examples = listed([f"{tool.name} ({min(files.values())})" for tool, files in found.items()], 4)
        raise InputError(f"Give the logs of one tool; got {examples or 'none'}.")
    [(tool, files)] = found.items()
    choices = Choices(metric=metric, filter=filter, scorer=scorer, task=task, instances=instances)
    for name, value in vars(choices).items():
        if value is not None and name not in tool.options:
            flags = listed([f"--{option}" for option in tool.options])
            raise InputError(f"--{name} does not apply to {tool.name} logs, which take {flags}.")
    scores = tool.read(list(files.values()), choices)
    note = f"Skipped files that are not logs: {listed(sorted(set(skipped)))}."
    return replace(scores, notes=(*scores.notes, note)) if skipped else scores


def _tool_of(file: Path) -> Tool | None:
    opening = opening_text(file)
    return next((tool for tool in TOOLS if tool.recognises(file, opening)), None)
