"""How a table is laid out: wide or long, and what each column is for."""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rademacher.data.asking import Doubt, Reading
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.names import Hint, position_of, positions_of, quoted
from rademacher.data.splits import FOLDS_SHARE_ROWS, fold_column, training_doubts
from rademacher.data.units import names_a_column
from rademacher.errors import InputError
from rademacher.tables.choices import LayoutChoices, some_left
from rademacher.tables.guess import long_form, measure
from rademacher.tables.guess.ids import (
    are_individuals,
    id_columns,
    restart_doubts,
    stacking_doubts,
    weighting_doubts,
)
from rademacher.tables.guess.leakage import are_repeated_folds, memorised
from rademacher.tables.guess.orientation import refuse_if_rows_are_candidates
from rademacher.tables.guess.predictions import find_predictions
from rademacher.tables.guess.roles import OTHER_SCALE, Roles, find_roles

NOT_LISTED = "not among the candidates that you named"
SURVEYED_ROWS = 200_000
_MOST_DOUBTS = 8


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """Positions of columns."""

    scores: list[int]  # the candidates of a wide table, or the one score column of a long table
    target: int | None  # the labels, if `scores` hold predictions
    judged_by: Any  # the `Metric` of those
    ids: list[int]
    keys: list[int]  # the columns that name the candidate, if the table is long
    group: list[int]  # those that the user named as groups or tasks
    metric: int | None  # the column that names the metric, in a table that has one
    traits: list[int]  # the other columns that describe the examples
    measure: str | None
    lower_is_better: bool | None
    dependence: str | None
    folds: int | None  # how many the column of folds names
    ignored: dict[str, str]
    exclude: tuple[Hashable, ...]  # what the user excluded that is no column: candidates of a long table
    doubts: list[Doubt]

    def names(self, frame: Frame) -> tuple[Hashable, ...]:
        """Those of the candidates of a wide table."""
        names = tuple(frame.title(k) if frame.names[k] == "" else frame.names[k] for k in self.scores)
        if len(set(names)) < len(names):
            twice = [name for name, count in Counter(names).items() if count > 1]
            raise InputError(f"Several columns are named {quoted(twice)}. Give each candidate its own name.")
        return names


class _Stated:
    """The columns that the user named."""

    def __init__(self, frame: Frame, choices: LayoutChoices, tested: list[int], has_metrics: bool) -> None:
        names, attempts = frame.names, choices.attempts
        self.ids = positions_of(choices.id_column, names, "--id (id_column=)", "column")
        self.keys = positions_of(choices.candidate_column, names, "--candidate-column", "column")
        self.group = _named(choices.group_column, names, "--group (groups=)")
        self.by = _named(choices.by if names_a_column(choices.by) else None, names, "--by")
        counts = _named(attempts if isinstance(attempts, str) else None, names, "--attempts")
        self.target = _named(choices.y, names, "--target (y=)")
        self.score = _named(choices.score_column, names, "--score-column")
        if self.score and not has_metrics:
            choices.refuse(
                "metric", "a table without a column of metrics, once --score-column has named the score"
            )
        elif not has_metrics:
            self.score = _named(choices.metric, names, "--metric")
        self.others = tuple(name for name in choices.exclude if not _matching((name,), names))
        self.excluded = _matching([name for name in choices.exclude if name not in self.others], names)
        self.included = positions_of(choices.include, names, "--include", "column")
        taken = set(
            self.ids + self.keys + self.group + self.by + counts + self.target + self.excluded + tested
        )
        wanted = [] if self.keys or self.score else _matching(choices.candidates, names)
        self.candidates = wanted and some_left([k for k in wanted if k not in taken])
        self.chosen = self.score or self.candidates
        decided = {*taken, *self.chosen, *self.included}
        self.undecided = [k for k in range(len(names)) if k not in decided]


def find_layout(
    frame: Frame, choices: LayoutChoices, tested: list[int], *, is_one_of_several: bool = False
) -> Layout:
    """`tested` are the columns by which the user chose the rows."""
    judged_by = None if choices.y is None else _metric_of_predictions(choices.metric)
    choices = replace(choices, metric=None) if judged_by else choices
    metric = next(iter(frame.hinted(range(len(frame.names)), Hint.METRIC)), None)
    stated = _Stated(frame, choices, tested, metric is not None)
    roles, survey = _roles(frame, stated, choices)
    attributes = sorted([*roles.reasons, *stated.excluded])
    # Naming a column as the groups or the tasks does not undo what it says about training.
    declared = [k for k in stated.group + stated.by if k not in tested]
    training = training_doubts(frame, attributes + declared)
    folds = fold_column(frame, sorted(attributes + stated.ids) + declared + tested)
    doubts = list(training.values())
    keys, ids = _keys_and_ids(survey, roles, stated, choices, doubts, is_one_of_several)
    target, takes = next(iter(stated.target), None), judged_by.takes if judged_by else "labels"
    predictions = find_predictions(survey, roles, target, stated.chosen, keys + ids + stated.included, takes)
    doubts += predictions.doubts
    scores = [k for k in predictions.columns or stated.chosen or roles.scores if k not in keys]
    is_single = keys or (is_one_of_several and (len(scores) == 1 or frame.hinted(scores, Hint.OUTCOME)))
    title = None
    if is_single:
        is_open = not stated.chosen and predictions.target is None
        verdicts = long_form.verdict_columns(survey, roles, keys, ids) if is_open else []
        score, rivals = long_form.score_column(survey, roles, scores, keys, verdicts)
        outages = [] if choices.missing else long_form.outage_doubts(survey, roles, keys)
        scores, doubts = [score], doubts + rivals + outages
    elif predictions.target is None:
        if not stated.chosen and not stated.ids:
            refuse_if_rows_are_candidates(survey, roles, ids)
        title, mixed = measure.of_candidates(frame, roles, scores, bool(stated.chosen or stated.included))
        scores = stated.chosen or [k for k in scores if k not in roles.reasons]
        doubts += memorised(frame, roles, scores, [k for k in attributes if k not in training])
        doubts += mixed + ([] if stated.chosen else _column_doubts(frame, roles, ids))
    if not keys and not is_one_of_several:  # these report a name that matches nothing
        positions_of(choices.candidates, frame.names, "--candidates", "column")
        positions_of(stated.others, frame.names, "--exclude", "column")
        if stated.score:
            choices.refuse("candidates", "a table with one column of scores and none that names candidates")
    if not scores:
        raise InputError(_no_scores(frame, roles))
    are_labels = predictions.target is not None and takes == "labels"  # -1 is then an abstention
    if choices.score_range is None and not are_labels:
        roles.shapes.refuse_codes_for_missing(frame, scores)
    if metric not in roles.text or len(scores) > 1:
        metric = None
        if not stated.score or choices.score_column:
            choices.refuse("metric", "a table with a column for each candidate; name those with --candidates")
    names = frame.names_at(scores) if metric is None else [choices.metric or frame.codes(metric).levels[0]]
    title = str(names[0]) if is_single or metric is not None or stated.score else title
    lower_is_better = choices.lower_is_better
    if predictions.target is not None:
        judged_by = judged_by or _metric_of_predictions(None)
        title = f"{judged_by.title} against {frame.names[predictions.target]!r}"
        lower_is_better = _direction(judged_by, lower_is_better)
    elif lower_is_better is None:
        first = roles.shapes.columns(scores[:200])
        lower_is_better, open_direction = measure.direction(frame, first, names, title)
        doubts += open_direction
    used = {*scores, *keys, metric}
    traits = sorted({*roles.reasons, *stated.excluded} - {*used, *ids, *training, folds})
    # With a data set for an example, its folds are only repeats.
    has_folds = folds is not None and (folds in ids or not frame.hinted(ids, Hint.NAMESPACE))
    return Layout(
        scores=scores,
        target=predictions.target,
        judged_by=judged_by,
        ids=ids,
        keys=keys,
        group=stated.group + stated.by,
        metric=metric,
        traits=_constant_within(survey, roles, traits, ids),
        measure=title,
        lower_is_better=lower_is_better,
        dependence=FOLDS_SHARE_ROWS if has_folds or are_repeated_folds(frame, roles, scores, ids) else None,
        folds=frame.codes(folds).count if has_folds and folds is not None else None,
        ignored=_ignored(frame, roles, stated, ids, used),
        exclude=stated.others,
        doubts=doubts,
    )


def _metric_of_predictions(given: Any) -> Any:
    from rademacher.metrics import as_metric  # slow to import

    return as_metric("accuracy" if given is None else given)


def _direction(metric: Any, declared: bool | None) -> bool:
    if metric.lower_is_better is None:
        return measure.names_a_loss(metric.name) if declared is None else declared
    if declared not in (None, metric.lower_is_better):
        better = "Lower" if metric.lower_is_better else "Higher"
        raise InputError(
            f"{better} is better for {metric.title}. Leave out the direction (lower_is_better=)."
        )
    return bool(metric.lower_is_better)


def _roles(frame: Frame, stated: _Stated, choices: LayoutChoices) -> tuple[Roles, Frame]:
    """The columns' roles, and the rows from which to tell how they cross."""
    find = partial(find_roles, frame, stated.undecided, stated.chosen + stated.included, choices.score_range)
    roles = find()
    survey = _thinned(frame, roles, stated.ids)
    if not stated.ids and not stated.chosen and (k := long_form.id_among_scores(survey, roles)) is not None:
        roles = find(known_id=k)  # its values are no measure of the others' scale
    roles.scores = sorted(roles.scores + stated.included)
    return roles, survey


def _thinned(frame: Frame, roles: Roles, ids: list[int]) -> Frame:
    """Of a very long table, all the rows of its first examples, which show how its columns cross."""
    if frame.height <= 2 * SURVEYED_ROWS:
        return frame
    named = ids or frame.hinted(roles.reasons, Hint.ID | Hint.ITEM, but=Hint.VARIANT | Hint.REPEAT)
    others = [k for k in roles.reasons if not frame.hint(k) & (Hint.MEASURE | Hint.REMARK)]
    for pool in (named, [k for k in others if roles.reasons[k] != OTHER_SCALE]):
        if repeated := [
            own for own in map(frame.codes, pool) if own.count <= frame.height / 2 and own.are_fine
        ]:
            finest = max(repeated, key=lambda codes: codes.count)
            size = frame.height // finest.count
            n_examples = min(finest.count, max(size + 1, SURVEYED_ROWS // size))
            return TakenFrame(frame, np.flatnonzero(finest.codes < n_examples))
        if len(roles.scores) > 1 and not frame.hinted(roles.reasons, Hint.CANDIDATE):
            break
    return frame


def _keys_and_ids(
    frame: Frame,
    roles: Roles,
    stated: _Stated,
    choices: LayoutChoices,
    doubts: list[Doubt],
    is_one_of_several: bool,
) -> tuple[list[int], list[int]]:
    """The columns that name the candidate, if the table is long, and those that name the example."""
    chosen, may_be_long = stated.chosen, not stated.keys and not stated.candidates
    if not stated.ids and is_one_of_several and _starts_with_own_id(frame, roles, chosen):
        roles.take_as_id(0)
    scores = chosen or roles.scores
    keys = long_form.candidate_columns(frame, roles, scores) if may_be_long else stated.keys
    others = [k for k in sorted(roles.reasons) if k not in keys]
    group = stated.group + stated.by
    ids = stated.ids or id_columns(frame, roles, others, group, bool(keys), choices.date_order)
    if not stated.ids and not stated.candidates and (keys or len(scores) == 1):
        keys, ids = long_form.by_crossing(frame, roles, keys, ids)
    if may_be_long and ids:
        settings = long_form.settings(frame, roles, scores, ids, keys)
        doubts += long_form.setting_doubts(frame, roles, keys, settings)
        keys = sorted(keys + settings)
    if may_be_long and not keys and len(scores) == 1 and not is_one_of_several and not stated.target:
        long_form.refuse_pooling(frame, roles, ids, scores[0], bool(stated.ids))
    if not stated.ids:
        doubts += restart_doubts(frame, roles, ids, keys)
        doubts += stacking_doubts(frame, roles, ids) if choices.groups is None and not keys else []
        if not keys and not is_one_of_several and are_individuals(frame, ids):
            if choices.groups is False:
                return keys, []
            doubts += weighting_doubts(frame, ids[0])
    return keys, ids


def _starts_with_own_id(frame: Frame, roles: Roles, chosen: list[int]) -> bool:
    """In one file of several, whole numbers that differ on each row, ahead of the score, are its id."""
    scores, shapes = chosen or roles.scores[1:], roles.shapes
    is_explained = frame.hinted(roles.reasons, Hint.ID) or frame.hint(0) & Hint.SCORE
    if roles.scores[:1] != [0] or not scores or is_explained:
        return False
    is_count = shapes.high[0] - shapes.low[0] == len(shapes) - 1 > 0
    is_backed = bool(chosen or frame.hinted(scores, Hint.SCORE) or is_count)
    return shapes.never_repeats(0) and shapes.high[0] > 1 and is_backed


def _column_doubts(frame: Frame, roles: Roles, ids: list[int]) -> list[Doubt]:
    doubts = []
    for position, why in list(roles.doubtful.items())[:_MOST_DOUBTS]:
        name = frame.names[position]
        readings = [
            Reading("If it is no candidate", {"exclude": name}),
            Reading("If it is one, in the same units", {"include": name}),
        ]
        if position not in ids and position not in frame.source.index:
            text = f"Column {name!r} may or may not be a candidate, and the answer depends on it: {why}."
            doubts.append(Doubt(text, readings[:: -1 if position in roles.scores else 1]))
    return doubts


def _constant_within(frame: Frame, roles: Roles, positions: list[int], ids: list[int]) -> list[int]:
    """What differs between the rows of one example, such as the time of a run, does not describe it."""
    if not ids or (key := frame.key(ids)).are_unique:
        return positions

    def may_describe(k: int) -> bool:
        suggests, is_number = frame.hint(k), k in roles.shapes.slots
        if suggests in (Hint.MEASURE, Hint.MEASURE | Hint.DATE) and (k == 0 or not is_number):
            return True  # a column such as start_time may hold dates
        return not suggests & (Hint.REMARK | Hint.MEASURE) and (roles.shapes.whole[k] or not is_number)

    return [k for k in positions if may_describe(k) and not frame.codes(k).vary_within(key)]


def _named(name: Hashable | None, names: Sequence[Hashable], option: str) -> list[int]:
    return [] if name is None else [position_of(name, names, option)]


def _matching(wanted: Sequence[Hashable], names: Sequence[Hashable]) -> list[int]:
    """The columns named, or none: in a long table, candidates are not columns."""
    with suppress(InputError):
        return positions_of(wanted, names, "", "column")
    return []


def _ignored(
    frame: Frame, roles: Roles, stated: _Stated, ids: list[int], used: set[int | None]
) -> dict[str, str]:
    reasons = dict.fromkeys(
        roles.scores, NOT_LISTED if stated.candidates else "another column holds the scores"
    )
    reasons |= roles.reasons | dict.fromkeys(ids, "the id") | dict.fromkeys(stated.excluded, "excluded")
    reasons |= dict.fromkeys(stated.group, "the groups") | dict.fromkeys(stated.target, "the labels")
    expected = {*ids, *roles.text, *stated.excluded, *stated.group}  # the report shows only the first few
    return {
        frame.title(k): reasons[k] for k in sorted(reasons.keys() - used, key=lambda k: (k in expected, k))
    }


def _no_scores(frame: Frame, roles: Roles) -> str:
    def described(k: int, why: str) -> str:
        example = f" such as {str(frame.sample.values(k)[0])[:30]!r}" if k in roles.text else ""
        return f"{frame.title(k)[:60]!r} ({why}{example})"

    seen = ", ".join(described(k, why) for k, why in sorted(roles.reasons.items())[:6])
    return (
        f"No column of {frame.source.file or 'the table'} holds scores{f': {seen}' if seen else ''}. Give each "
        "candidate a column of numbers, or name them with --candidates (candidates=). If one column holds every "
        "candidate's scores, name it with --score-column (score_column=). If the columns are predicted labels, "
        "name the true ones with --target (y=)."
    )
