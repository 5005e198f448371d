"""promptfoo's .json and .jsonl output. A candidate is a prompt with a provider."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rademacher.errors import InputError
from rademacher.readers.files import plain_suffix
from rademacher.readers.json_files import LINES_SUFFIXES, read_json, read_lines, understood
from rademacher.readers.logs.headlines import check_headline, mean_of, not_a_mean
from rademacher.readers.logs.naming import attributes_of, judged, short_id
from rademacher.readers.logs.records import LogScores, TaskRun
from rademacher.readers.logs.runs import join_runs
from rademacher.readers.logs.selection import (
    Wanted,
    choose,
)
from rademacher.wording import counted

_OPENING = re.compile(
    r'\{\s*"evalId"\s*:.*?"results"\s*:\s*\{|\{\s*"results"\s*:\s*\{\s*"version"'
    r'|\{\s*"version"\s*:\s*\d,.*?"results"\s*:\s*\[(?=.*?"prompt"\s*:\s*\{)(?=.*?"vars"\s*:)',
    re.DOTALL,
)
_ROW_FIELD = re.compile(r'"(?:gradingResult|testCase|vars)"\s*:')
_LONG_ROW = re.compile(r'"gradingResult"\s*:\s*\{\s*"pass"')
_ERROR = 2  # the failureReason of a test that could not be graded
_MODEL_GRADED = re.compile(
    r"(not-)?(\w+-rubric|model-graded-.+|factuality|g-eval|(answer|conversation)-relevance|select-best|pi"
    r"|context-(faithfulness|recall|relevance)|trajectory:goal-success|classifier|moderation)"
)
_COSTS = ("latency", "tokens", "cost")  # read only if asked for
_REDACTED = "[REDACTED]"


class _Row(NamedTuple):
    id: str
    provider: str
    prompt: str
    scores: dict[str, float]  # by metric; empty after an error
    costs: dict[str, float]
    attributes: dict[str, Any]
    hidden: int | None  # its testIdx, if its variables do not tell it apart
    graders: set[tuple[str, bool]]  # the metric of each assertion, and whether a model grades it


class _Column(NamedTuple):
    origin: str
    rows: list[_Row]  # of one candidate
    totals: dict[str, Any]  # promptfoo's own
    derived: list[str]  # the metrics that it works out from those


def recognises(path: Path, opening: str) -> bool:
    has_rows = '"promptIdx"' in opening and _ROW_FIELD.search(opening)
    return bool(_OPENING.match(opening) or has_rows or _LONG_ROW.search(opening))


def read(paths: list[Path], choices: Wanted) -> LogScores:
    columns = [column for path in paths for column in choices.once(_load, path)]
    if any(choices.metric in column.derived for column in columns):
        raise not_a_mean(str(choices.metric), "promptfoo derives it from the totals of other metrics")
    if choices.metric in _COSTS:
        columns = [column._replace(rows=[_with_costs(row) for row in column.rows]) for column in columns]
    every_row = [row for column in columns for row in column.rows]
    metric = _metric(every_row, choices.metric)
    measure = "pass rate" if metric == "success" else metric
    notes = [f"The score is promptfoo's {measure}."]
    # A named metric exists only on the tests that assert it.
    tested = {row.id for row in every_row if metric in row.scores}
    if untested := {row.id for row in every_row if row.scores} - tested:
        notes.append(f"Left out, for lack of the metric {metric}: {counted(len(untested), 'test')}.")
    one_provider = len({row.provider for row in every_row}) == 1
    one_prompt = len({row.prompt for row in every_row}) == 1
    runs = []
    for origin, rows, totals, _ in columns:
        with understood(origin):
            _check(origin, rows, metric, totals)
        provider, prompt = rows[0].provider, rows[0].prompt
        kept = sorted((row for row in rows if row.id not in untested), key=lambda row: row.id)
        run = TaskRun(
            model=provider if one_prompt else prompt if one_provider else f"[{provider}] {prompt}",
            origin=origin,
            ids=[row.id for row in kept],
            scores=[row.scores.get(metric) for row in kept],
            attributes=attributes_of([row.attributes for row in kept]),
        )
        runs.append(run)
    graders = set().union(*(row.graders for row in every_row))
    by_model = {is_model for name, is_model in graders if metric in (name, "success", "score")}
    measure = judged(measure, any(by_model), is_partly=not all(by_model))
    return join_runs(runs, notes, measure, score_range=(0.0, 1.0) if metric == "success" else None)


def _with_costs(row: _Row) -> _Row:
    return row._replace(scores=row.costs | row.scores) if row.scores else row


def _load(path: Path) -> list[_Column]:
    with understood(path):
        document = {} if plain_suffix(path) in LINES_SUFFIXES else read_json(path)
        derived = [entry["name"] for entry in (document.get("config") or {}).get("derivedMetrics") or []]
        summary = document["results"] if isinstance(document.get("results"), dict) else document
        results, columns = summary["results"] if document else read_lines(path), defaultdict(list)
        hidden = _HiddenTests((document.get("runtimeOptions") or {}).get("repeat"))
        is_graded = False
        numbers: dict[tuple[str, str], int] = {}  # versions 1 and 2 do not number their prompts
        for result in results:
            row = _row(result, hidden)
            older = numbers.setdefault((row.provider, row.prompt), len(numbers))
            columns[int(result.get("promptIdx", older))].append(row)
            is_graded |= (result.get("gradingResult") or {}).get("reason") != "No assertions"
        if not is_graded:
            raise InputError(f"{path} holds no graded test. Add assertions to the tests and run them again.")
        if stats := summary.get("stats"):
            passes = [row.scores.get("success", 0) for own in columns.values() for row in own]
            count = sum(stats.get(name) or 0 for name in ("successes", "failures", "errors"))
            check_headline(
                path, "success", (stats["successes"] / count, count), (mean_of(passes), len(passes))
            )
        totals = {k: dict(each.get("metrics") or {}) for k, each in enumerate(summary.get("prompts") or [])}
    return [
        _Column(f"{path}/prompt {k + 1}", list(map(hidden.named, columns[k])), totals.get(k, {}), derived)
        for k in sorted(columns)
    ]


def _check(origin: str, rows: list[_Row], metric: str, totals: dict[str, Any]) -> None:
    scores = [row.scores[metric] for row in rows if metric in row.scores]
    if metric in ("success", "score"):
        total, weight = totals.get("testPassCount" if metric == "success" else "score"), len(scores)
    else:  # a named metric is weighted by its assertions
        weights = totals.get("namedScoreWeights") or totals.get("namedScoresCount") or {}
        total, weight = (totals.get("namedScores") or {}).get(metric), weights.get(metric, len(scores))
    count = sum(totals.get(f"test{outcome}Count", 0) for outcome in ("Pass", "Fail", "Error")) or None
    figure = total / weight if total is not None and weight else None
    check_headline(origin, metric, (figure, count), (mean_of(scores), len(rows)))


class _HiddenTests:
    """Tells apart the tests whose variables promptfoo has redacted or stripped, by what else shows of them."""

    def __init__(self, repeats: int | None) -> None:
        self._repeats = repeats
        self._marks: dict[int, tuple[int, Any]] = {}

    def note(self, result: dict[str, Any]) -> int:
        index = int(result["testIdx"])
        mark = index // self._repeats if self._repeats else (result.get("prompt") or {}).get("raw")
        own = (int(result["promptIdx"]), result.get("repeatGroupId", mark))
        self._marks[index] = min(own, self._marks.get(index, own), key=lambda pair: pair[0])
        return index

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        marks = dict.fromkeys(self._marks[index][1] for index in sorted(self._marks))
        return {mark: k for k, mark in enumerate(marks, 1)}

    def named(self, row: _Row) -> _Row:
        if row.hidden is None:
            return row
        return row._replace(id=f"{row.id} #{self._numbers[self._marks[row.hidden][1]]}")


def _names(result: dict[str, Any]) -> tuple[str, str]:
    """Of the provider and of the prompt."""
    provider, prompt = result.get("provider") or {"id": "the provider"}, result.get("prompt") or {}
    label = prompt.get("label") or prompt.get("display") or f"prompt {result['promptIdx'] + 1}"
    return str(provider.get("label") or provider["id"]), " ".join(label.split())


def _row(result: dict[str, Any], hidden: _HiddenTests) -> _Row:
    test = result.get("testCase") or {}
    variables = test.get("vars") or result.get("vars") or {}
    variables = {name: value for name, value in variables.items() if not name.startswith("__")}
    shown = {name: value for name, value in variables.items() if value != _REDACTED}
    is_hidden = "testIdx" in result and (not variables or _REDACTED in str(variables))
    return _Row(
        _test_id(variables or {name: test.get(name) for name in ("description", "assert")}),
        *_names(result),
        scores={} if _has_errored(result) else _scores(result),
        costs={name: _cost(result, name) for name in _COSTS},
        attributes={**shown, **(test.get("metadata") or {})},
        hidden=hidden.note(result) if is_hidden else None,
        graders=set(_graders(test.get("assert") or _applied(result.get("gradingResult") or {}))),
    )


def _applied(grading: dict[str, Any]) -> list[Any]:
    return [
        each["assertion"] for each in grading.get("componentResults") or [grading] if each.get("assertion")
    ]


def _graders(assertions: list[Any], outer: tuple[str, ...] = ()) -> Iterator[tuple[str, bool]]:
    """An assertion in a set counts towards the set's metric too."""
    for assertion in assertions:
        names = (*outer, str(assertion.get("metric")))
        if assertion.get("assert"):
            yield from _graders(assertion["assert"], names)
        else:
            yield from ((name, bool(_MODEL_GRADED.fullmatch(str(assertion.get("type"))))) for name in names)


def _test_id(identity: dict[str, Any]) -> str:
    """Each repeat has a testIdx of its own, so a test is known by its variables."""
    return short_id(json.dumps(identity, sort_keys=True))


def _has_errored(result: dict[str, Any]) -> bool:
    if "failureReason" in result:
        return int(result["failureReason"] or 0) == _ERROR
    return bool(result.get("error")) and not result.get("gradingResult")


def _scores(result: dict[str, Any]) -> dict[str, float]:
    own = {"success": result["success"], "score": result.get("score", result["success"])}
    scores = {**own, **(result.get("namedScores") or {}), **own}
    return {name: float(value) for name, value in scores.items() if value is not None}


def _cost(result: dict[str, Any], name: str) -> float:
    """In seconds, tokens or dollars. An answer from the cache says nothing about any of them."""
    response = result.get("response") or {}
    usage = response.get("tokenUsage") or result.get("tokenUsage") or {}
    value = {"latency": result.get("latencyMs"), "tokens": usage.get("total"), "cost": result.get("cost")}[
        name
    ]
    if not isinstance(value, int | float) or response.get("cached"):
        return math.nan
    return float(value) / (1000 if name == "latency" else 1)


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
