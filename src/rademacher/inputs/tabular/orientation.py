"""Tables whose rows are candidates. They would give a confident answer to the wrong question."""

import re

import numpy as np

from rademacher.errors import InputError
from rademacher.inputs.tabular.names import Hint, spelled, words
from rademacher.inputs.tabular.roles import Roles
from rademacher.inputs.tabular.survey import Survey

_NUMBERED_EXAMPLE = re.compile(r"(?i)(q|question|item|ex|example|sample|task|problem|instance|doc)[-_ /]?\d+")
_MODEL_FAMILY = re.compile(r"(?i)model|gpt|claude|llama|gemini|mistral|qwen|deepseek|bert|resnet")
_AVERAGES = {
    "accuracy",
    "acc",
    "f1",
    "precision",
    "recall",
    "auc",
    "auroc",
    "rmse",
    "mae",
    "r2",
    "std",
    "stderr",
}
_FEW_ROWS, _MANY_ROWS = 12, 200


def refuse_if_rows_are_candidates(survey: Survey, roles: Roles, ids: list[int]) -> None:
    column = _column_of_candidates(survey, roles, ids)
    if column is not None:
        first = survey.columns.sample.labels(column).levels[0]
        raise InputError(
            f"Each row seems to be a candidate, such as {str(first)!r}, but rows must be examples and columns "
            "candidates.\nIf the columns are examples, the table is transposed: pass --transpose, or transpose "
            "the frame.\nIf they are averages, such as an accuracy, export each example's score instead: luck "
            "cannot be told from averages.\nIf the rows are examples after all, pass "
            f"{spelled('id', 'id_column', survey.names[column])}."
        )


def _column_of_candidates(survey: Survey, roles: Roles, ids: list[int]) -> int | None:
    sample = survey.columns.sample
    if sample.height < 2:
        return None
    if not ids or survey.hint(ids[0]) & (Hint.UNNAMED | Hint.ROW_NUMBER):
        for k in survey.hinted(roles.reasons, Hint.CANDIDATE):
            if sample.labels(k).are_unique:
                return k
    if not ids or sample.height > _MANY_ROWS or not roles.scores or survey.dates(ids[0]) is not None:
        return None
    headings = [str(survey.names[k]) for k in roles.scores[: 5 * _MANY_ROWS]]
    if len(headings) > sample.height and all(map(_NUMBERED_EXAMPLE.fullmatch, headings)):
        return ids[0]
    if ids[0] not in roles.text or any(map(_MODEL_FAMILY.search, headings)):
        return None
    rows = [str(level) for level in sample.labels(ids[0]).levels]
    if 2 * sum(bool(_MODEL_FAMILY.match(row)) for row in rows) > len(rows):
        return ids[0]
    if survey.hint(ids[0]) & (Hint.ID | Hint.ITEM) and not survey.hint(ids[0]) & Hint.VARIANT:
        return None
    if all(_AVERAGES.intersection(words(name)[-1:]) for name in headings):
        is_one_metric_each = len({words(name)[-1] for name in headings}) == len(headings)
        return (
            ids[0] if is_one_metric_each and not np.isin(sample.scores(roles.scores), (0, 1)).all() else None
        )
    is_numbered_across = len(headings) >= 2 * len(rows) and 10 * _patterns(headings) <= len(headings)
    if is_numbered_across and 2 * _patterns(rows) > len(rows):
        scores = sample.scores(roles.scores)  # examples differ in difficulty more than candidates do in skill
        if len(rows) <= _FEW_ROWS or scores.mean(axis=0).var() > scores.mean(axis=1).var():
            return ids[0]
    return None


def _patterns(names: list[str]) -> int:
    """How many names there are, apart from their numbers."""
    return len({re.sub(r"\d+", "0", name) for name in names})
