"""promptfoo's .json and .jsonl output. A candidate is a prompt with a provider."""

import hashlib
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from rademacher.errors import InputError
from rademacher.readers.logs.choices import Choices, choose, not_a_mean
from rademacher.readers.logs.files import LINES_SUFFIXES, read_json, read_lines, understood
from rademacher.readers.logs.records import LogScores, Run, TaskRows, attributes_of
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.tool import Tool
from rademacher.reports.text import counted

_OPENING = re.compile(
    r'\{\s*"evalId"\s*:.*?"results"\s*:\s*\{|\{\s*"results"\s*:\s*\{\s*"version"', re.DOTALL
)
_ROW_FIELD = re.compile(r'"(?:gradingResult|testCase|vars)"\s*:')
_LONG_ROW = re.compile(r'"gradingResult"\s*:\s*\{\s*"pass"')
_ERROR = 2  # the failureReason of a test that could not be graded
_LONGEST_ID = 80


class _Row(NamedTuple):
    id: str
    provider: str
    prompt: str
    scores: dict[str, float]  # by metric; empty after an error
    attributes: dict[str, Any]


def _recognises(path: Path, opening: str) -> bool:
    has_rows = '"promptIdx"' in opening and _ROW_FIELD.search(opening)
    return bool(_OPENING.match(opening) or has_rows or _LONG_ROW.search(opening))


def _read(paths: list[Path], choices: Choices) -> LogScores:
    columns = {origin: rows for path in paths for origin, rows in _load(path, choices.metric).items()}
    every_row = [row for rows in columns.values() for row in rows]
    metric = _metric(every_row, choices.metric)
    notes = [f"The score is promptfoo's {'pass rate' if metric == 'success' else metric}."]
    # A named metric exists only on the tests that assert it.
    untested = {row.id for row in every_row if row.scores} - {
        row.id for row in every_row if metric in row.scores
    }
    if untested:
        notes.append(f"Left out, for lack of the metric {metric}: {counted(len(untested), 'test')}.")
    one_provider = len({row.provider for row in every_row}) == 1
    one_prompt = len({row.prompt for row in every_row}) == 1
    runs = []
    for origin, rows in columns.items():
        provider, prompt = rows[0].provider, rows[0].prompt
        name = provider if one_prompt else prompt if one_provider else f"[{provider}] {prompt}"
        kept = sorted((row for row in rows if row.id not in untested), key=lambda row: row.id)
        table = TaskRows(
            ids=[row.id for row in kept],
            scores=[row.scores.get(metric) for row in kept],
            attributes=attributes_of([row.attributes for row in kept]),
        )
        runs.append(Run(model=name, origin=origin, tasks=[table]))
    return join_runs(runs, notes, score_range=(0.0, 1.0) if metric == "success" else None)


def _load(path: Path, metric: str | None) -> dict[str, list[_Row]]:
    """The rows of each candidate."""
    with understood(path):
        if path.suffix.lower() in LINES_SUFFIXES:
            results = read_lines(path)
        else:
            document = read_json(path)
            if metric in [
                entry["name"] for entry in (document.get("config") or {}).get("derivedMetrics") or []
            ]:
                raise not_a_mean(str(metric), "promptfoo derives it from the totals of other metrics")
            results = document["results"]["results"]
        columns = defaultdict(list)
        is_graded = False
        for result in results:
            columns[int(result["promptIdx"])].append(_row(result))
            is_graded |= (result.get("gradingResult") or {}).get("reason") != "No assertions"
    if not is_graded:
        raise InputError(f"{path} holds no graded test. Add assertions to the tests and run them again.")
    return {f"{path}/prompt {index + 1}": columns[index] for index in sorted(columns)}


def _row(result: dict[str, Any]) -> _Row:
    test = result.get("testCase") or {}
    variables = test.get("vars") or result.get("vars") or {}
    variables = {name: value for name, value in variables.items() if not name.startswith("__")}
    provider, prompt = result["provider"], result.get("prompt") or {}
    return _Row(
        id=_test_id(variables or {name: test.get(name) for name in ("description", "assert")}),
        provider=str(provider.get("label") or provider["id"]),
        prompt=" ".join((prompt.get("label") or f"prompt {result['promptIdx'] + 1}").split()),
        scores={} if _has_errored(result) else _scores(result),
        attributes={**variables, **(test.get("metadata") or {})},
    )


def _test_id(identity: dict[str, Any]) -> str:
    """Each repeat has a testIdx of its own, so a test is known by its variables."""
    text = json.dumps(identity, sort_keys=True)
    if len(text) <= _LONGEST_ID:
        return text
    return f"{text[: _LONGEST_ID // 2]}... {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _has_errored(result: dict[str, Any]) -> bool:
    if "failureReason" in result:
        return int(result["failureReason"] or 0) == _ERROR
    return bool(result.get("error")) and not result.get("gradingResult")


def _scores(result: dict[str, Any]) -> dict[str, float]:
    own = {"success": result["success"], "score": result["score"]}
    scores = {**own, **(result.get("namedScores") or {}), **own}
    return {name: float(value) for name, value in scores.items() if value is not None}


def _metric(rows: list[_Row], wanted: str | None) -> str:
    """There is nothing to ask if every metric says the same of every row."""
    graded = [row.scores for row in rows if row.scores]
    if not graded:
        raise InputError(
            "Every test in these promptfoo results ended in an error. Fix that and run it again."
        )
    names = {name: None for scores in graded for name in scores}
    if wanted is None and all(
        scores.get(name) == scores.get("success") for scores in graded for name in names
    ):
        return "success"
    return choose("metric", names, "success" if wanted == "pass" and wanted not in names else wanted)


TOOL = Tool(name="promptfoo", options=("metric",), recognises=_recognises, read=_read)
