"""Exports of tools that have a row for each candidate, recognised whole."""

import re
from dataclasses import replace

import numpy as np

from rademacher.data.codes import objects
from rademacher.data.frame import ArrayFrame, Frame
from rademacher.data.names import position_of, quoted
from rademacher.errors import InputError
from rademacher.tables.choices import LayoutChoices
from rademacher.tables.guess.run_exports import refuse_metrics_as_candidates

_MOST_COLUMNS = 2000
_SPLIT = re.compile(r"split(\d+)_test_(.+)")
_AVERAGES = (
    "Each row seems to be a candidate, with its averages. Give their number of examples with --n, or "
    "export each example's score"
)
_ADAPTIVE = (
    "Each row seems to be a candidate, chosen by the scores before it, so no bound on those scores holds. "
    "Score the best few on fresh rows and compare those, or use rademacher.confirm"
)
_FOLDS_ARE_ROWS = (
    "Each fold counts as one row. rademacher.compare_search scores every example, and tells more."
)
# A tool's export has a column that matches each pattern.
_REFUSED = {
    "Optuna's trials": (("number", r"values?(_\w+)?", "params_.+|state"), _ADAPTIVE),
    "Ray Tune's trials": (("trial_id", "training_iteration|time_total_s"), _ADAPTIVE),
    "a search's averages": (
        ("param_.+", "mean_test_.+"),
        "Each row seems to be a candidate, with an average over folds. Keep the split0_test_score columns, "
        "or use rademacher.compare_search",
    ),
    "MLflow's runs": (("run_id|Run ID", "start_time|Start Time", "status|Status"), _AVERAGES),
    "Weights & Biases' runs": (("Name", "State", "Runtime|Created|Sweep"), _AVERAGES),
    "promptfoo's table": (("Status", "Grader Reason"), "Export JSON instead: promptfoo eval -o results.json"),
    "lighteval's details": (
        (r"doc\.query", r"metric\..+"),
        "Give its output folder, with the files' own names",
    ),
}


def as_examples(frame: Frame, choices: LayoutChoices) -> tuple[Frame, LayoutChoices]:
    """The frame with a row for each example. Whoever names the id knows better."""
    if choices.id_column or len(frame.names) > _MOST_COLUMNS:
        return frame, choices
    names = [str(name) for name in frame.names]
    if any(name.startswith("split0_test_") for name in names) and not choices.score_column:
        return _folds(frame.whole(), names, choices.metric), replace(choices, metric=None)
    if choices.y is None and not (choices.candidates or choices.score_column):
        refuse_metrics_as_candidates(names)
    refuse_exports(frame, are_averages=False)
    return frame, choices


def refuse_exports(frame: Frame, *, are_averages: bool) -> None:
    lines = "\n".join(map(str, frame.names))
    for export, (patterns, advice) in _REFUSED.items():
        is_followed = are_averages and advice is not _ADAPTIVE
        if not is_followed and all(re.search(f"^({pattern})$", lines, re.MULTILINE) for pattern in patterns):
            raise InputError(f"{frame.source.file or 'The table'} is an export of {export}. {advice}.")


def _folds(frame: Frame, names: list[str], metric: str | None) -> Frame:
    """scikit-learn's cv_results_, with a row for each fold."""
    splits = {k: match for k, name in enumerate(names) if (match := _SPLIT.fullmatch(name))}
    metrics = list(dict.fromkeys(match[2] for match in splits.values()))
    if metric is None and len(metrics) > 1:
        raise InputError(
            f"The search has several metrics: {quoted(metrics)}. Choose one with --metric (metric=)."
        )
    metric = metrics[position_of(metric or metrics[0], metrics, "--metric", "metric")]
    columns = [k for k, match in splits.items() if match[2] == metric]
    settings = {
        name[6:]: frame.values(k).tolist() for k, name in enumerate(names) if name.startswith("param_")
    }
    titles = [
        ", ".join(
            f"{name}={own[row]}" for name, own in settings.items() if str(own[row]) not in ("", "None", "nan")
        )
        or f"candidate {row}"
        for row in range(frame.height)
    ]
    titles = [title if titles.count(title) == 1 else f"{title} #{row}" for row, title in enumerate(titles)]
    folds = objects([f"split{splits[k][1]}" for k in columns])
    source = replace(
        frame.source,
        unit="column",
        numbers=np.add(columns, 1),
        parts=(),
        empty_rows=(),
        index=(),
        notes=(*frame.source.notes, _FOLDS_ARE_ROWS),
    )
    return ArrayFrame(["fold", *titles], [folds, *frame.scores(columns)], source)
