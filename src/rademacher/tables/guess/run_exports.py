"""Exports in which a file is one run and its columns are metrics, recognised whole."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from rademacher.errors import InputError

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
_MOST_COLUMNS = 500


class RunExport(NamedTuple):
    """Each field but the first is a pattern for the names of columns."""

    tool: str
    marks: tuple[str, ...]  # the export has a column that matches each
    metric: str  # its group is the metric's name
    ids: tuple[str, ...]  # the first that matches names the example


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


def refuse_metrics_as_candidates(names: Sequence[Hashable]) -> None:
    """For a table in memory, which is one run at most."""
    if (export := run_export(names)) and len(matching(export.metric, names)) > 1:
        raise InputError(
            f"This is a table of {export.tool}, whose columns are metrics and not candidates. Save each run to a "
            "file, and pass the files to rademacher.read_scores with metric=. "
            "Or name the scores with score_column= or candidates=."
        )


def matching(pattern: str, names: Sequence[Hashable]) -> list[int]:
    return [k for k, name in enumerate(names) if re.fullmatch(pattern, str(name))]
