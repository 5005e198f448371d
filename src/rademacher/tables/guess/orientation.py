"""Tables whose rows are candidates. They would give a confident answer to the wrong question."""

import re
from itertools import pairwise

import numpy as np

from rademacher.arrays import Array
from rademacher.data.asking import Question, Reading
from rademacher.data.dates import dates_in
from rademacher.data.frame import Frame
from rademacher.data.names import Hint, pattern, word_in, words
from rademacher.data.shapes import Shapes
from rademacher.tables.guess.roles import Roles

_NUMBERED_EXAMPLE = re.compile(r"(?i)(q|question|item|ex|example|sample|task|problem|instance|doc)[-_ /]?\d+")
_NUMBERED_CANDIDATE = re.compile(r"(?i)(m|cand|candidate|cfg|config|prompt|system|agent|method)[-_ ]?\d+")
_MODEL_FAMILY = re.compile(
    r"(?i)model|gpt|claude|llama|gemini|gemma|mi[sx]tral|qwen|deepseek|bert|resnet|.*\d[bB]\b"
)
_AVERAGES = {"accuracy", "acc", "precision", "recall", "auc", "auroc", "rmse", "mae"}
_STATISTICS = {"mean", "avg", "average", "std", "stderr"}
_MAYBE_AVERAGES = {"score", "loss", "f1", "r2"}  # one example can have these too
_QUALIFIERS = {"train", "test", "val", "valid", "validation", "cv", "n", "count", "rank", "fit", "time"}
_FEW_ROWS, _MANY_ROWS = 12, 200
_OTHER_SCALE = 5  # times


def refuse_if_rows_are_candidates(frame: Frame, roles: Roles, ids: list[int]) -> None:
    column = _column_of_candidates(frame, roles, ids)
    if column is None:
        return
    name, first = frame.names[column], frame.sample.codes(column).levels[0]
    after_all = "If the rows are examples after all"
    if column in roles.scores:
        examples = Reading(after_all, {"candidates": frame.names_at(roles.scores[:8])})
    elif name == "":
        examples = Reading(f'{after_all}, give their names the heading id (rename_axis("id"))')
    else:
        examples = Reading(after_all, {"id_column": name})
    raise Question(
        f"Each row seems to be a candidate, such as {str(first)!r}, but rows must be examples and columns candidates.",
        Reading(
            "If the columns are examples, the table is transposed: pass --transpose, or transpose the frame"
        ),
        Reading(
            "If they are averages, give the number of examples with --n (n=), or for more, export each example's score"
        ),
        examples,
    )


def _column_of_candidates(frame: Frame, roles: Roles, ids: list[int]) -> int | None:
    sample = frame.sample
    if sample.height < 2:
        return None
    has_telling_id = frame.hinted(ids, Hint.ID) and len(words(frame.names[ids[0]])) > 1
    if not has_telling_id and not frame.hinted(ids, Hint.ITEM, but=Hint.VARIANT):
        for k in frame.hinted(roles.reasons, Hint.CANDIDATE):
            if sample.codes(k).are_unique:
                return k
    if not ids or frame.hint(ids[0]) & Hint.COUNTER or (ids[0] and frame.hint(ids[0]) & Hint.DATE):
        names = [k for k in roles.text[:1] if k < ids[0] or frame.hint(ids[0]) & ~Hint.DATE] if ids else []
        variants = frame.hinted(roles.text, Hint.VARIANT, but=Hint.REPEAT)
        ids = variants[:1] or [k for k in names if sample.codes(k).are_unique] or ids
    if not frame.hinted(ids, Hint.ID | Hint.ITEM | Hint.GROUP) and _are_settings(frame, roles):
        return (roles.counters + roles.scores)[0]
    if not roles.scores or (ids and _says_examples(frame, ids[0])):
        return None
    label = ids[0] if ids and (ids[0] in roles.text or ids[0] in roles.counters) else None
    if (column := _column_beside_averages(frame, roles, label)) is not None:
        return column
    if len(roles.scores) <= _FEW_ROWS and (
        _are_unlike(roles.shapes, roles.scores) or _are_trials(frame, roles, ids)
    ):
        return roles.scores[0] if label is None else label
    if label is None or label not in roles.text or sample.height > _MANY_ROWS:
        return None
    return label if _is_ranked(roles.shapes, roles.scores[0]) or _is_transposed(frame, roles, label) else None


def _says_examples(frame: Frame, position: int) -> bool:
    is_named = frame.hinted([position], Hint.ID | Hint.ITEM | Hint.GROUP, but=Hint.VARIANT)
    return bool(is_named) or dates_in(frame, position, "dmy") is not None


def _column_beside_averages(frame: Frame, roles: Roles, label: int | None) -> int | None:
    """What names the rows, if the rest is one column for each metric: a leaderboard, or a search's results."""
    if len(roles.scores) > _MANY_ROWS:
        return None
    sample, vocabulary = frame.sample, _AVERAGES | _STATISTICS | _MAYBE_AVERAGES | _QUALIFIERS
    parts = {k: set(words(frame.names[k])) for k in roles.scores}
    metrics = [k for k in roles.scores if parts[k] and parts[k] <= vocabulary]
    used = set().union(*(parts[k] for k in metrics))
    is_sure = bool(used & _AVERAGES or (used & _STATISTICS and used & _MAYBE_AVERAGES))
    others = [k for k in roles.scores if k not in metrics]
    if not metrics or sample.height > _MANY_ROWS or np.isin(sample.scores(metrics), (0, 1)).all():
        return None
    if others:  # a setting, such as a learning rate, ahead of its result
        return others[0] if is_sure and label is None and others == roles.scores[:1] else None
    if label is None or not sample.codes(label).are_unique:
        return None
    is_short_list = frame.hint(label) & Hint.VARIANT and sample.height <= _FEW_ROWS
    has_fractions = (sample.scores(metrics) % 1 > 0).any()
    return label if is_sure or (is_short_list and has_fractions and used & _MAYBE_AVERAGES) else None


def _is_transposed(frame: Frame, roles: Roles, label: int) -> bool:
    sample = frame.sample
    headings = [str(frame.names[k]) for k in roles.scores[: 5 * _MANY_ROWS]]
    rows = [str(level) for level in sample.codes(label).levels]
    names_a_model = any(_MODEL_FAMILY.search(heading[:40]) for heading in headings)
    if names_a_model or all(map(_NUMBERED_CANDIDATE.fullmatch, headings)):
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
    return len(set(map(pattern, names)))


def _are_unlike(shapes: Shapes, scores: list[int]) -> bool:
    """Whether the columns are no rivals: a figure with its interval, or settings and counts of all sizes."""
    ks = [k for k in scores if shapes.low[k] < shapes.high[k]]
    if len(shapes) < _FEW_ROWS // 2 or shapes.binary[ks].any():
        return False
    sizes = sorted(filter(None, map(shapes.size, ks)))
    n_scales = 1 + sum(larger > _OTHER_SCALE * smaller for smaller, larger in pairwise(sizes))
    if n_scales > 2 and 0 < shapes.whole[ks].sum() < len(ks):
        return True
    nested = sorted(ks, key=shapes.size)
    return any(_bracket(*map(shapes.column, nested[k : k + 3])) for k in range(len(nested) - 2))


def _are_settings(frame: Frame, roles: Roles) -> bool:
    """Columns of several scales, where even those of one scale share no values: no two are rivals."""
    shapes = roles.shapes
    if all(map(frame.hint, roles.set_apart)) or len(roles.scores) < 2 or len(shapes) < _FEW_ROWS:
        return False
    ks = sorted(roles.scores, key=lambda k: shapes.low[k])
    return all(shapes.low[k] < shapes.high[k] < shapes.low[above] for k, above in pairwise(ks))


def _are_trials(frame: Frame, roles: Roles, ids: list[int]) -> bool:
    """Numbered runs with several settings, and one result that is named as a measure."""
    names = frame.names
    named = [k for k in roles.scores if word_in(names[k], Hint.OUTCOME) or "rate" in words(names[k])]
    are_numbered = not ids or frame.hint(ids[0]) & (Hint.REPEAT | Hint.ROW_NUMBER)
    if not (are_numbered and frame.height <= 5 * _MANY_ROWS and 0 < 2 * len(named) < len(roles.scores)):
        return False
    results, settings = roles.shapes.columns(named), roles.shapes.columns({*roles.scores} - {*named})
    spreads = np.nanstd(results), np.median(np.nanstd(settings, axis=0))
    return bool(frame.height >= _FEW_ROWS and (results % 1 > 0).any() and max(spreads) > 2 * min(spreads))


def _bracket(low: Array, middle: Array, high: Array) -> bool:
    below, above = middle - low, high - middle
    return bool((below > 0).all() and (above > 0).all() and 0.7 < np.median(below / above) < 1.4)


def _is_ranked(shapes: Shapes, k: int) -> bool:
    steps = np.diff(shapes.column(k))
    if len(steps) < _FEW_ROWS // 2 or shapes.whole[k]:
        return False
    return bool((steps <= 0).all() and (steps < 0).mean() > 0.7)
