"""The tables that tools export, recognised whole by the names of their columns."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from rademacher.data.asking import Question, Reading
from rademacher.data.codes import objects
from rademacher.data.frame import ArrayFrame, Frame
from rademacher.data.names import position_of
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.layout.naming import names_a_score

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
    "battles": (
        (
            "(?i:model|player|system)_?(a|A|1)",
            "(?i:model|player|system)_?(b|B|2)",
            "(?i:winner.*|outcome|preferred|preference)",
        ),
        "Battles between changing pairs give no bound worth having. Judge every candidate against one baseline on "
        "the same prompts, and give the columns id, model and score, with 1 for a win, 0.5 for a tie and 0 for a loss",
    ),
    "lighteval's details": (
        (r"doc\.query", r"metric\..+"),
        "Give its output folder, with the files' own names",
    ),
}
RAGAS_JUDGED = (
    r"faithful(?:ness|_rate)|answer_(?:relevancy|correctness|accuracy)|(?:llm_)?context_(?:entity_)?"
    r"(?:precision|recall|utilization|relevancy|relevance)\w*|(?:factual_correctness|noise_sensitivity|topic_adherence)"
    r".*|nv_\w+|llm_sql_\w+|agent_goal_accuracy|summary_score|response_groundedness|relevance_rate|\w+_rubrics"
)
_RAGAS_FIELDS = (
    "user_input|response|multi_responses|(?:retrieved|reference)_context(?:s|_ids)|reference(?:_tool_calls|_topics)?"
    r"|rubrics(?:\..+)?|persona_name|query_(?:style|length)|question|answer|contexts|ground_truths?"
)
_RAGAS_COMPUTED = (
    r"(?:non_llm|id_based|tool_call)_\w+|(?:answer|semantic)_similarity|(?:bleu|rouge|chrf)_score.*"
)


_OWN_FIELDS = (
    rf"{_RAGAS_FIELDS}|(trace|client_request|run|session)_id|id|trace.*|state|error|(request|execution)_\w+|request|tags.*|spans"
    r"|assessments|reference\..+|.+/(justification|rationale|error_\w+)|inputs|outputs|predictions?|targets?|token_count"
)


class RunExport(NamedTuple):
    """Each field but the first is a pattern for the names of columns."""

    tool: str
    marks: tuple[str, ...]  # the export has a column that matches each
    metric: str  # its group is the metric's name
    ids: tuple[str, ...]  # the first that matches names the example
    own: str = _OWN_FIELDS  # the tool's other columns, which say nothing of how the examples are related


_EXPORTS = (
    RunExport(
        "Ragas",
        (
            "user_input|contexts",
            "response|answer|retrieved_contexts|reference.*",
            f"{RAGAS_JUDGED}|{_RAGAS_COMPUTED}",
        ),
        f"(?!(?:{_RAGAS_FIELDS})$)(.+)",
        ("user_input", "question"),
    ),
    RunExport(  # with metrics of the user's own
        "Ragas",
        ("user_input", "response", "retrieved_contexts|reference"),
        f"(?!(?:{_RAGAS_FIELDS})$)(.+)",
        ("user_input",),
    ),
    RunExport(
        "LangSmith",
        (r"inputs?\..+", "execution_time|example_id"),
        r"feedback\.(.+)",
        ("example_id", r"inputs?\..+"),
    ),
    RunExport("MLflow", ("trace_id",), "(.+)/value", (r"request(\..+)?",)),
    RunExport(
        "MLflow",
        (r".+/v\d+/score|inputs|outputs",),
        r"(.+?)(?:/v\d+)?/score",
        (r"inputs(\..+)?", "questions?"),
    ),
)


def run_export(names: Sequence[Hashable]) -> RunExport | None:
    for export in _EXPORTS if len(names) <= _MOST_COLUMNS else ():
        if all(matching(pattern, names) for pattern in (*export.marks, export.metric)):
            return export
    return None


def _refuse_metrics_as_candidates(names: Sequence[Hashable]) -> None:
    """For a table in memory, which is one run at most."""
    if (export := run_export(names)) and len(matching(export.metric, names)) > 1:
        raise InputError(
            f"This is a table of {export.tool}, whose columns are metrics and not candidates. Save each run to a "
            "file, and pass the files to rademacher.read_scores with metric=. "
            "Or name the scores with score_column= or candidates=."
        )


def matching(pattern: str, names: Sequence[Hashable]) -> list[int]:
    return [k for k, name in enumerate(names) if re.fullmatch(pattern, str(name))]


def known_layout(frame: Frame, told: Layout) -> tuple[Frame, Layout]:
    """A tool's export with a row for each example, and what it means. Whoever names the id knows better."""
    if told.id_column or len(frame.names) > _MOST_COLUMNS:
        return frame, told
    names = [str(name) for name in frame.names]
    if told.n is None and not told.score_column and any(name.startswith("split0_test_") for name in names):
        folds = _folds(frame.whole(), names, told.metric)
        return folds, told.without("metric").over(Layout(lower_is_better=False, id_column=("fold",)))
    if told.n is None and told.y is None and not (told.candidates or told.score_column):
        _refuse_metrics_as_candidates(names)
    lines = "\n".join(names)
    for export, (patterns, advice) in _REFUSED.items():
        is_followed = told.n is not None and advice is not _ADAPTIVE
        if not is_followed and all(re.search(f"^({pattern})$", lines, re.MULTILINE) for pattern in patterns):
            raise InputError(f"{frame.source.file or 'The table'} is an export of {export}. {advice}.")
    return frame, told


def over_resamples(frame: Frame) -> Frame:
    """tsml and aeon save a file for each method, with a row for each data set and a column for each resample."""
    if list(frame.names[:1]) != ["Resamples:"]:
        return frame
    measure = PurePath(frame.source.file or "").stem.rpartition("_")[2]
    means = frame.scores(range(1, len(frame.names))).mean(axis=1)
    source = replace(frame.source, notes=(*frame.source.notes, "Each data set's resamples were averaged."))
    return ArrayFrame(
        ["dataset", measure if names_a_score(measure) else "value"], [frame.values(0), means], source
    )


def _folds(frame: Frame, names: list[str], metric: str | None) -> Frame:
    """scikit-learn's cv_results_, with a row for each fold."""
    splits = {k: match for k, name in enumerate(names) if (match := _SPLIT.fullmatch(name))}
    metrics = list(dict.fromkeys(match[2] for match in splits.values()))
    if metric is None and len(metrics) > 1:
        raise Question(
            "The search has several metrics.",
            *(Reading("The metric to rank by", {"metric": name}) for name in metrics),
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
