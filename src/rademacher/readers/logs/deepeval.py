"""DeepEval's saved test runs. A file is a candidate."""

import os
import re
from pathlib import Path
from typing import Any

from rademacher.errors import InputError
from rademacher.readers.files import plain_name
from rademacher.readers.json_files import read_json, understood
from rademacher.readers.logs.headlines import check_headline, mean_of
from rademacher.readers.logs.naming import attributes_of, is_loss, judged, short_id, text_of
from rademacher.readers.logs.records import LogScores, TaskRun
from rademacher.readers.logs.runs import join_runs, uneven_repeats
from rademacher.readers.logs.selection import (
    Wanted,
    choose,
    lacking,
)
from rademacher.wording import counted, listed

_CASES = re.compile(r'"(?:testCases|conversationalTestCases)"\s*:\s*\[')
_FIELD = re.compile(r'"(?:metricsData|metricsScores|actualOutput)"\s*:')
_PASS, _SUCCESS = ":pass", "success"
_FRACTIONS = ("Toxicity", "Bias", "Hallucination", "Misuse")
_COSTS = {"latency": "completionTime", "cost": "tokenCost"}  # the fields that a test case may be given
_LONGEST_NAME = 80
DEFAULT_RUN = Path(".deepeval", ".latest_test_run.json")


def recognises(path: Path, opening: str) -> bool:
    return bool(_CASES.search(opening) and _FIELD.search(opening))


class _TestRun:
    def __init__(self, path: Path) -> None:
        self.path = path
        with understood(path):
            document = read_json(path)
            self.run = document.get("testRunData", document)
            self.cases = [*self.run.get("testCases", ()), *self.run.get("conversationalTestCases", ())]
            self.ids = list(map(_case_id, self.cases))
            self.results = [list(map(_result, case.get("metricsData") or ())) for case in self.cases]

    def of(self, name: str) -> list[list[dict[str, Any]]]:
        """For each case, the results that this metric rests on."""
        return [[each for each in own if name in (_SUCCESS, each["name"])] for own in self.results]

    def _successes(self) -> list[float | None]:
        verdicts = [case.get("success") for case in self.cases]
        passed = [float(verdict is True) for verdict in verdicts]
        count = self.run["testPassed"] + self.run["testFailed"] if "testPassed" in self.run else None
        figure, ours = (self.run["testPassed"] / count, sum(passed) / count) if count else (None, 0)
        check_headline(self.path, _SUCCESS, (figure, count), (ours, len(verdicts) - verdicts.count(None)))
        return [
            None if verdict is None or any(each["score"] is None for each in own) else score
            for verdict, own, score in zip(verdicts, self.results, passed, strict=True)
        ]

    def _scores(self, name: str, is_pass: bool) -> list[float | None]:
        results, field = self.of(name), "success" if is_pass else "score"
        if max(map(len, results), default=0) > 1:
            raise InputError(f"A test case of {self.path} has two metrics named {name!r}. Name them apart.")
        # The totals leave out a score that has no verdict, for lack of a threshold.
        ours = [
            each[field] for own in results for each in own if None not in (each["score"], each["success"])
        ]
        for total in (total for total in self.run.get("metricsScores") or () if total["metric"] == name):
            count = len(total["scores"])
            figure = total["passes"] / count if is_pass and count else mean_of(total["scores"])
            check_headline(self.path, name, (figure, count), (mean_of(ours), len(ours)))
        return [own[0][field] if own and own[0]["score"] is not None else None for own in results]

    def as_run(self, name: str, is_pass: bool, tested: set[str], title: str) -> TaskRun:
        with understood(self.path):
            if name in _COSTS and not any(self.of(name)):
                scores = [case.get(_COSTS[name]) for case in self.cases]
            else:
                scores = self._successes() if name == _SUCCESS else self._scores(name, is_pass)
            if not (kept := [k for k, item in enumerate(self.ids) if item in tested]):
                raise lacking(self.path, name)
            metadata = [case.get("metadata") or case.get("additionalMetadata") or {} for case in self.cases]
            settings = self.run.get("hyperparameters") or {}
            setup = ", ".join(f"{key}={value}" for key, value in settings.items())
            model = self.run.get("identifier") or (setup if 0 < len(setup) <= _LONGEST_NAME else title)
            return TaskRun(
                model=text_of(model),
                origin=str(self.path),
                ids=[self.ids[k] for k in kept],
                scores=[scores[k] for k in kept],
                attributes=attributes_of([metadata[k] for k in kept]),
                settings=settings,
            )


def _case_id(case: dict[str, Any]) -> str:
    """Names are positions unless the user gave them, so a case is known by what it asks, is given and expects."""
    asked = (
        case.get("input")
        or case.get("scenario")
        or [turn["content"] for turn in case["turns"] if turn["role"] == "user"]
    )
    expected = case.get("expectedOutput") or case.get("expectedOutcome")
    asked = f"{asked} on {case['context']}" if case.get("context") else asked
    return short_id(text_of(f"{asked} -> {expected}" if expected else asked))


def _result(data: dict[str, Any]) -> dict[str, Any]:
    numbers = {
        key: None if data.get(key) is None else float(data[key]) for key in ("score", "success", "threshold")
    }
    result = {**numbers, "name": text_of(data["name"]), "judge": text_of(data.get("evaluationModel") or "")}
    return result | {"score": None} if data.get("error") else result


def read(paths: list[Path], choices: Wanted) -> LogScores:
    files: list[_TestRun] = [choices.once(_TestRun, path) for path in paths]
    names = list({each["name"]: None for file in files for own in file.results for each in own})
    if choices.metric in _COSTS.keys() - set(names):
        return _read_cost(files, str(choices.metric))
    offered = [*names, *(name + _PASS for name in names), _SUCCESS]
    metric = choose("metric", offered, choices.metric or (names[0] if len(names) == 1 else None))
    name = metric.removesuffix(_PASS)
    is_pass = metric != name or metric == _SUCCESS
    results = [[each for own in file.of(name) for each in own] for file in files]
    tested = {item for file in files for item, own in zip(file.ids, file.of(name), strict=True) if own}
    if metric == _SUCCESS:  # a test may have expectations and no metric
        cases = (pair for file in files for pair in zip(file.ids, file.cases, strict=True))
        tested |= {item for item, case in cases if case.get("expectationsData")}
    runs = _runs(files, name, is_pass, tested)
    if is_pass and len({frozenset((each["name"], each["threshold"]) for each in own) for own in results}) > 1:
        raise InputError(
            "These runs pass a test by different metrics or thresholds. Compare one metric's raw score."
        )
    notes, caveats = [f"The score is DeepEval's {metric}."], uneven_repeats(runs)
    if untested := {item for file in files for item in file.ids} - tested:
        notes.append(f"Left out, for lack of the metric {name}: {counted(len(untested), 'test')}.")
    if len(judges := {frozenset(each["judge"] for each in own) - {""} for own in results}) > 1:
        caveats.append(f"The runs had different judges ({listed(sorted(set().union(*judges)))}).")
    measure = "pass rate" if metric == _SUCCESS else f"pass rate on {name}" if is_pass else f"raw {name}"
    lower = False if is_pass else _is_lower_better(name, paths, results)
    doubt = f"No verdict in these runs shows which way {name} is better." if lower is None else None
    return join_runs(
        runs,
        notes,
        judged(measure, any(judges), is_partly=any(not each["judge"] for own in results for each in own)),
        caveats=caveats,
        lower_is_better=bool(lower),
        direction_doubt=doubt,
        score_range=(0.0, 1.0) if is_pass or name in _FRACTIONS else None,
    )


def _runs(files: list[_TestRun], name: str, is_pass: bool, tested: set[str]) -> list[TaskRun]:
    folder = os.path.commonpath([file.path.absolute().parent for file in files])
    titles = [
        plain_name(file.path).absolute().relative_to(folder).with_suffix("").as_posix() for file in files
    ]
    titles = [title.removesuffix(f"/{DEFAULT_RUN.with_suffix('').as_posix()}") for title in titles]
    return [file.as_run(name, is_pass, tested, title) for file, title in zip(files, titles, strict=True)]


def _read_cost(files: list[_TestRun], name: str) -> LogScores:
    runs = _runs(files, name, False, {item for file in files for item in file.ids})
    for run in runs:
        if all(score is None for score in run.scores):
            raise lacking(run.origin, name)
    return join_runs(runs, [f"The score is each test case's {_COSTS[name]}."], name, lower_is_better=True)


def _is_lower_better(name: str, paths: list[Path], results: list[list[dict[str, Any]]]) -> bool | None:
    """By the side of the threshold that passes. Toxicity and its like changed sides between versions."""
    sides = {
        (each["score"] < each["threshold"]) == bool(each["success"]): path
        for path, own in zip(paths, results, strict=True)
        for each in own
        if None not in each.values() and each["score"] != each["threshold"]
    }
    if len(sides) > 1:
        raise InputError(
            f"A low {name} passes in {sides[True]}, and a high one in {sides[False]}. DeepEval has reversed some "
            f"metrics: use runs of one version, or compare the passes with --metric '{name}{_PASS}'."
        )
    return next(iter(sides), None if is_loss(name) or name in _FRACTIONS else False)
