"""Tables whose rows are candidates. They would give a confident answer to the wrong question."""

import re

import numpy as np

from rademacher.errors import InputError
from rademacher.inputs.tabular.names import Hint, spelled, words
from rademacher.inputs.tabular.roles import Roles
from rademacher.inputs.tabular.survey import Survey

_NUMBERED_EXAMPLE = re.compile(r"(?i)(q|question|item|ex|example|sample|task|problem|instance|doc)[-_ /]?\d+")
_NUMBERED_CANDIDATE = re.compile(r"(?i)(m|cand|candidate|cfg|config|prompt|system|agent|method)[-_ ]?\d+")
_MODEL_FAMILY = re.compile(r"(?i)model|gpt|claude|llama|gemini|mistral|qwen|deepseek|bert|resnet")
_AVERAGES = {"accuracy", "acc", "precision", "recall", "auc", "auroc", "rmse", "mae"}
_STATISTICS = {"mean", "avg", "average", "std", "stderr"}
_MAYBE_AVERAGES = {"score", "loss", "f1", "r2"}  # one example can have these too
_QUALIFIERS = {"train", "test", "val", "valid", "validation", "cv", "n", "count", "rank", "fit", "time"}
_FEW_ROWS, _MANY_ROWS = 12, 200


def refuse_if_rows_are_candidates(survey: Survey, roles: Roles, ids: list[int]) -> None:
    column = _column_of_candidates(survey, roles, ids)
    if column is None:
        return
    name, first = survey.names[column], survey.columns.sample.labels(column).levels[0]
    if column in roles.scores:
        remedy = "name the candidates with --candidates (candidates=)"
    elif name == "":
        remedy = 'give their names the heading id (in pandas, rename_axis("id"))'
    else:
        remedy = f"pass {spelled('id', 'id_column', name)}"
    raise InputError(
        f"Each row seems to be a candidate, such as {str(first)!r}, but rows must be examples and columns "
        "candidates.\nIf the columns are examples, the table is transposed: pass --transpose, or transpose "
        "the frame.\nIf they are averages, such as an accuracy, export each example's score instead: luck "
        f"cannot be told from averages.\nIf the rows are examples after all, {remedy}."
    )


def _column_of_candidates(survey: Survey, roles: Roles, ids: list[int]) -> int | None:
    sample = survey.columns.sample
    if sample.height < 2:
        return None
    if not ids or survey.hint(ids[0]) & (Hint.UNNAMED | Hint.ROW_NUMBER):
        for k in survey.hinted(roles.reasons, Hint.CANDIDATE):
            if sample.labels(k).are_unique:
                return k
        ids = survey.hinted(roles.text, Hint.VARIANT, but=Hint.REPEAT)[:1] or ids
    if not roles.scores or (ids and _says_examples(survey, ids[0])):
        return None
    label = ids[0] if ids and (ids[0] in roles.text or ids[0] in roles.counters) else None
    if (column := _column_beside_averages(survey, roles, label)) is not None:
        return column
    if label is None or label not in roles.text or sample.height > _MANY_ROWS:
        return None
    return label if _is_transposed(survey, roles, label) else None


def _says_examples(survey: Survey, position: int) -> bool:
    is_named = survey.hinted([position], Hint.ID | Hint.ITEM | Hint.GROUP, but=Hint.VARIANT)
    return bool(is_named) or survey.dates(position) is not None


def _column_beside_averages(survey: Survey, roles: Roles, label: int | None) -> int | None:
    """What names the rows, if the rest is one column for each metric: a leaderboard, or a search's results."""
    if len(roles.scores) > _MANY_ROWS:
        return None
    sample, vocabulary = survey.columns.sample, _AVERAGES | _STATISTICS | _MAYBE_AVERAGES | _QUALIFIERS
    parts = {k: set(words(survey.names[k])) for k in roles.scores}
    metrics = [k for k in roles.scores if parts[k] and parts[k] <= vocabulary]
    used = set().union(*(parts[k] for k in metrics))
    is_sure = bool(used & _AVERAGES or (used & _STATISTICS and used & _MAYBE_AVERAGES))
    parameters = [k for k, name in enumerate(survey.names[:_MANY_ROWS]) if str(name).startswith("param_")]
    if is_sure and parameters:
        return parameters[0]
    others = [k for k in roles.scores if k not in metrics]
    if not metrics or sample.height > _MANY_ROWS or np.isin(sample.scores(metrics), (0, 1)).all():
        return None
    if others:  # a setting, such as a learning rate, ahead of its result
        return others[0] if is_sure and label is None and others == roles.scores[:1] else None
    if label is None or not sample.labels(label).are_unique:
        return None
    is_short_list = survey.hint(label) & Hint.VARIANT and sample.height <= _FEW_ROWS
    has_fractions = (sample.scores(metrics) % 1 > 0).any()
    return label if is_sure or (is_short_list and has_fractions and used & _MAYBE_AVERAGES) else None


def _is_transposed(survey: Survey, roles: Roles, label: int) -> bool:
    sample = survey.columns.sample
    headings = [str(survey.names[k]) for k in roles.scores[: 5 * _MANY_ROWS]]
    rows = [str(level) for level in sample.labels(label).levels]
    if any(map(_MODEL_FAMILY.search, headings)) or all(map(_NUMBERED_CANDIDATE.fullmatch, headings)):
        return False
    if 2 * sum(bool(_MODEL_FAMILY.match(row)) for row in rows) > len(rows):
        return True
    if len(headings) <= len(rows) or all(map(_NUMBERED_EXAMPLE.fullmatch, rows)):
        return False
    if all(map(_NUMBERED_EXAMPLE.fullmatch, headings)):
        return True
    if all(map(_NUMBERED_CANDIDATE.fullmatch, rows)):
        return _patterns(headings) == 1
    is_numbered_across = len(headings) >= 2 * len(rows) and 10 * _patterns(headings) <= len(headings)
    if not is_numbered_across or 2 * _patterns(rows) <= len(rows):
        return False
    scores = sample.scores(roles.scores)  # examples differ in difficulty more than candidates do in skill
    return len(rows) <= _FEW_ROWS or bool(scores.mean(axis=0).var() > scores.mean(axis=1).var())


def _patterns(names: list[str]) -> int:
    """How many names there are, apart from their numbers."""
    return len({re.sub(r"\d+", "0", name) for name in names})
