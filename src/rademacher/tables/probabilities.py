"""Columns that sum to 1 are one model's probabilities for the labels. They become one column of predictions."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import product, takewhile
from typing import Any

import numpy as np

from rademacher.arrays import Array, Floats, Integers
from rademacher.data import cells
from rademacher.data.adapters import ROUNDED_CHANCE, PartName, is_off_one
from rademacher.data.codes import objects
from rademacher.data.column import column_at
from rademacher.data.frame import ArrayFrame, Frame
from rademacher.data.labels import positive_code, spelling
from rademacher.data.names import positions_of, quoted
from rademacher.errors import InputError
from rademacher.layout.layout import Layout
from rademacher.layout.roles import Roles
from rademacher.layout.survey import NEARLY_ALL, Survey

_ROWS_TRIED = 64
_EDGES = " _-.:=/,()[]'"
_STEMS = tuple(map(re.compile, (r"(.*)\[", r"(.*)[-_.:=/, ]", r"(.*?)[-_.:=/, ]", r".*?[-_.:=/, ](.*)")))


@dataclass(frozen=True, eq=False)
class Chances:
    """For a metric that needs the probability of every label."""

    matrix: Floats  # every row of the first model, then of the next
    models: list[Hashable]
    truth: Integers  # each row's label as a column of the matrix, or 0 if it has none


@dataclass(frozen=True, eq=False)
class Merged:
    survey: Survey
    told: Layout
    chosen_by: Sequence[int]
    chances: Chances | None = None


@dataclass(frozen=True, eq=False)
class _Model:
    name: Hashable
    labels: list[str]
    chances: Floats


def with_probabilities_merged(survey: Survey, told: Layout, chosen_by: Sequence[int]) -> Merged:
    """The table with one column for each model: its likeliest label, or its probability of the positive one."""
    from rademacher.metrics import as_metric, chances  # slow to import

    metric = as_metric("accuracy" if told.metric is None else told.metric)
    try:
        roles = Roles(survey, told, chosen_by)
    except InputError:  # these may name a model, which is no column yet
        roles = Roles(survey, told.without("score_column include"), chosen_by)
    groups = _groups(survey, roles.scores or sorted(roles.free() + roles.included), metric.judges_labels)
    if not groups:
        return Merged(survey, told, chosen_by)
    frame = survey.frame.whole()
    truth = column_at(frame, roles.target[0]).categorical()
    codes = np.unique(truth.values[~truth.missing()]).tolist()
    seen = list(dict.fromkeys(map(spelling, _sorted([(truth.levels or ())[code] for code in codes]))))
    are_words = any(isinstance(level, str) for level in truth.levels or ())
    models = [_model(frame, group, seen, are_words) for group in groups]
    labels, merged = models[0].labels, {k for group in groups for k in group}
    if other := next((model for model in models if model.labels != labels), None):
        raise InputError(
            f"{models[0].name!r} has probabilities for {quoted(labels)}, and {other.name!r} for "
            f"{quoted(other.labels)}. Give each a column for every label."
        )
    kept = [k for k in range(len(frame.names)) if k not in merged]
    names = [frame.names[k] for k in kept]
    for model, group in zip(models, groups, strict=True):
        names.append(model.name if model.name not in names else f"{model.name} ({frame.names[group[0]]})")
    new = names[len(kept) :]
    told = _renamed(told, survey, {k: name for name, group in zip(new, groups, strict=True) for k in group})
    positive, needed = None, None
    if metric.takes in ("rankings", "probabilities") and (len(labels) == 2 or told.positive is not None):
        positive = positive_code(labels, told.positive)
        has_others = any(survey.is_real(k) for k in roles.scores or roles.free() if k not in merged)
        if (
            positive is None and metric.name != "average_precision" and not has_others
        ):  # either gives the same
            positive, told = 1, replace(told, positive=labels[1])
        arrays = [
            model.chances[:, positive or 0] for model in models
        ]  # if none is known, that is refused later
    else:
        arrays = [_likeliest(model.chances, _as_values(labels, are_words)) for model in models]
        if not metric.judges_labels:
            place = {label: k for k, label in enumerate(labels)}
            places = np.array([*(place.get(spelling(level), 0) for level in truth.levels or ()), 0])
            needed = Chances(np.concatenate([model.chances for model in models]), new, places[truth.values])
            told = replace(told, metric=chances.on_chances(metric, needed.matrix))
    note = f"Read {quoted(new)} as the probabilities of the labels {quoted(labels)}."
    source = replace(
        frame.source,
        notes=(*frame.source.notes, note),
        index=tuple(kept.index(k) for k in frame.source.index if k in kept),
        file_column=None if frame.source.file_column is None else kept.index(frame.source.file_column),
    )
    table = ArrayFrame(names, [*map(frame.values, kept), *arrays], source)
    table.categorical = [new_place for new_place, k in enumerate(kept) if k in frame.categorical]
    if not (told.score_column or (told.candidates and not told.candidate_column)):
        told = replace(told, include=(*told.include, *(name for name in new if _is_wanted(name, told))))
    return Merged(Survey(table, survey.n_jobs), told, list(map(kept.index, chosen_by)), needed)


def _groups(survey: Survey, offered: list[int], judges_labels: bool) -> list[list[int]]:
    """The sets of columns whose rows sum to 1, looked for among those of like names and among neighbours."""
    frame, first = survey.frame, survey.frame.cut(0, min(_ROWS_TRIED, survey.frame.height))
    offered = [k for k in offered if frame.numeric[k] or first.values(k).dtype.kind not in "Mm"]
    early = {k: first.values(k) if frame.numeric[k] else first.loose_numbers(k) for k in offered}
    early = {k: own for k, own in early.items() if not ((own < 0) | (own > 1 + ROUNDED_CHANCE)).any()}
    early = {k: own for k, own in early.items() if (own == own).any() or isinstance(frame.names[k], PartName)}
    found: list[list[int]] = []
    taken: set[int] = set()
    for group in sorted(_proposals(frame, early), key=len, reverse=True):
        if len(group) < 2 or not taken.isdisjoint(group):
            continue
        sample = np.column_stack([early[k] for k in group])
        if np.count_nonzero(is_off_one(sample)) > len(sample) / 2 or not all(map(survey.is_number, group)):
            continue
        frame = frame.whole()
        whole = np.asarray(frame.scores(group), np.float64)
        is_off, n_complete = is_off_one(whole), np.count_nonzero(~np.isnan(whole).any(axis=1))
        # Two columns of predicted labels may be each other's opposite.
        are_labels = judges_labels and len(group) == 2 and all(map(survey.is_binary, group))
        if is_off.sum() >= (1 - NEARLY_ALL) * n_complete or (
            are_labels and not isinstance(frame.names[group[0]], PartName)
        ):
            continue
        if is_off.any():
            raise InputError(
                f"{frame.quoted(group)} are probabilities that sum to 1, but not in "
                f"{frame.source.where(int(is_off.argmax()))}. Correct that row."
            )
        found.append(group)
        taken.update(group)
    return sorted(found)


def _proposals(frame: Frame, early: dict[int, Array]) -> Iterator[list[int]]:
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for k in early:
        if isinstance(name := frame.names[k], PartName):
            alike[None, name.model].append(k)
        else:
            for form, found in enumerate(stem.match(str(name)) for stem in _STEMS):
                if found:
                    alike[form, found[1]].append(k)
    yield from alike.values()
    columns = [
        k for k, own in early.items() if (own == own).any() and not isinstance(frame.names[k], PartName)
    ]
    totals = np.cumsum([0, *(np.nanmean(early[k]) for k in columns)])
    for start in range(len(columns) - 1):
        errors = np.abs(totals[start + 2 :] - totals[start] - 1).round(6)
        if errors.min() <= 10 * ROUNDED_CHANCE:
            yield columns[start : start + 2 + int(np.flatnonzero(errors == errors.min())[-1])]


def _model(frame: Frame, group: list[int], seen: list[str], are_words: bool) -> _Model:
    """The names say which label each column is for. Numbered columns are in order, as `predict_proba` gives them."""
    names, chances = [str(frame.names[k]) for k in group], np.asarray(frame.scores(group), np.float64)
    start, end = _shared_start(names), _shared_start([name[::-1] for name in names])[::-1]
    first = frame.names[group[0]]
    numbers = [name[len(start) : len(name) - len(end)] for name in names]
    is_counted = all(map(str.isdecimal, numbers)) and (np.diff(list(map(int, numbers))) == 1).all()
    is_unnamed = is_counted and (first.is_place if isinstance(first, PartName) else isinstance(first, int))
    # With a label absent from the rows, 0 to K − 1 might be the places of the labels 1 to K.
    if not is_unnamed or (len(group) > len(seen) and "0" in seen and not are_words):
        label_of = {_folded(label): label for label in seen} | {label: label for label in seen}
        for left, right in product(range(len(start), -1, -1), range(len(end), -1, -1)):
            parts = [spelling(name[left : len(name) - right]) for name in names]
            labels = [label_of.get(part) or label_of.get(_folded(part), part) for part in parts]
            if set(labels) >= set(seen) and len(set(labels)) == len(labels):
                order = np.argsort(_as_values(labels, are_words))
                stem = _stem(first, start[:left], end[len(end) - right :])
                return _Model(stem, [labels[k] for k in order], chances[:, order])
    if len(group) != len(seen) or not is_counted:
        raise InputError(
            f"{quoted(names)} sum to 1, so they are one model's probabilities for {len(group):,} labels. The true "
            f"labels are {quoted(seen)}, and nothing says which column is whose. Name each by its label, as in "
            "'p_cat', or pass {'model': pandas.DataFrame(probabilities, columns=model.classes_)}."
        )
    return _Model(_stem(first, start, end), seen, chances)


def _shared_start(names: list[str]) -> str:
    pairs = zip(min(names), max(names), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _folded(label: str) -> str:
    return re.sub(r"[-_. ]", "", label.casefold())


def _stem(first: Hashable, start: str, end: str) -> Hashable:
    if isinstance(first, PartName):
        return first.model
    return " ".join(filter(None, (start.strip(_EDGES), end.strip(_EDGES)))) or "probabilities"


def _sorted(labels: list[Any]) -> list[Any]:
    with suppress(TypeError):
        return sorted(labels)
    return labels


def _as_values(labels: list[str], are_words: bool) -> Array:
    numbers = cells.numbers_or_nan(objects(labels), None)
    return objects(labels) if are_words or np.isnan(numbers).any() else numbers


def _likeliest(chances: Floats, labels: Array) -> Array:
    return np.where(np.isnan(chances).any(axis=1), np.nan, labels[chances.argmax(axis=1)])


def _renamed(told: Layout, survey: Survey, model_of: dict[int, Hashable]) -> Layout:
    """An option that names a model's columns names the model."""

    def renamed(name: Hashable) -> list[Hashable]:
        with suppress(InputError):
            return [
                model_of.get(k, survey.labels[k]) for k in positions_of([name], survey.labels, "", "column")
            ]
        return [name]

    lists = {
        option: tuple(dict.fromkeys(new for name in getattr(told, option) for new in renamed(name)))
        for option in ("candidates", "include")
    }
    score = None if told.score_column is None else renamed(told.score_column)[0]
    return replace(told, candidates=lists["candidates"], include=lists["include"], score_column=score)


def _is_wanted(name: Hashable, told: Layout) -> bool:
    return not any(
        fnmatchcase(str(name), part.strip()) for each in told.exclude for part in str(each).split(",")
    )
