"""The rows and columns that a certificate may rest on: no ids, no copy of the labels, no row counted twice."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Array, Integers
from rademacher.data.asking import Question, Reading
from rademacher.data.column import column_at
from rademacher.data.features import LEAVE_OUT, Features, Indicator, as_features, encoded
from rademacher.data.labels import CodedLabels, as_labels
from rademacher.data.names import words
from rademacher.data.options import Names
from rademacher.errors import InputError
from rademacher.layout.naming import names_labels
from rademacher.models.copies import distinct_among_copies, sampled_cells
from rademacher.models.rows import Rows
from rademacher.tables.examples import Examples, not_features

_LABELS_ALWAYS_ALLOWED = 50
_ROWS_TO_JUDGE = 20  # with fewer, a pattern is too likely to be chance


def training_set(
    examples: Examples,
    X: Any,
    y: Any,
    choice: tuple[Names, Names],
    groups: Any,
    time_series: bool | None,
    seed: int,
    *,
    sparse: bool,
) -> Rows:
    """Check the data, leave out the ids, and keep one row of each group.

    `choice` is the features wanted and those excluded. `sparse` lets a sparse X stay so. In the result
    X is float64, and y is `CodedLabels`.
    """
    frame = examples.frame
    left_out: dict[Hashable, str] = {}
    if not frame.names:
        if any(choice):
            raise InputError(
                "features and exclude name the columns of a data frame. For an array, pass X[:, columns]."
            )
        found = (
            Features(X.tocsr().astype(np.float64, copy=False), tuple(range(X.shape[1])))
            if sparse
            else as_features(X)
        )
    is_named = isinstance(y, str) and frame.names
    column = examples.column(y, "y") if is_named or examples.rows is not None else examples.aligned(y, "y")
    labels = _class_labels(column, frame.height if frame.names else found.n)
    examples.relate(labels.codes, groups, time_series, held_out=False)
    if examples.dependence:
        raise Question(
            f"There is no proof: {examples.dependence}.",
            Reading(
                "If their order does not matter, as with the dates of different people",
                {"time_series": False},
            ),
            Reading(
                "If it does, pass an unfitted estimator (--model) for an approximate bound from the last rows"
            ),
        )
    if frame.names:
        positions, left_out = examples.attributes(*choice, for_model=True)
        found = encoded([column_at(frame, position) for position in positions])
    draw = examples.draw(labels.codes, seed, [sampled_cells(found.values)])
    twins = twin_notes(found.values, found.names, labels.codes, getattr(column, "name", None))
    notes = (*not_features(left_out), *examples.caveats, *draw.notes, *twins)
    rows = Rows(found.values, labels, names=found.names, left_out=left_out, notes=notes)
    return rows if draw.rows is None else replace(_only(rows, draw.rows), assumes=draw.assumes)


def _only(rows: Rows, some: Integers) -> Rows:
    as_given = rows.X if rows.as_given is None else rows.as_given
    return replace(rows, X=rows.X[some], y=rows.y.take(some), as_given=as_given)


def without_copies(rows: Rows) -> Rows | None:
    """The distinct rows, if many more are equal than the ties within each column explain."""
    values = rows.X
    if Features(values, rows.names).has_text:  # a text's indicators tie together, as one column
        names = list(map(_column_name, rows.names))
        parts = [values[:, [name == own for name in names]] for own in dict.fromkeys(names)]
        values = np.column_stack([part @ np.arange(1, part.shape[1] + 1) for part in parts])
    distinct = distinct_among_copies(values)
    return None if distinct is None else _only(rows, distinct)


def _column_name(name: Hashable) -> Hashable:
    return name.column if isinstance(name, Indicator) else name


def _class_labels(y: Any, n: int) -> CodedLabels:
    labels = as_labels(y, n)
    if len(labels.classes) > max(_LABELS_ALWAYS_ALLOWED, n // 2):
        raise InputError(
            f"y has {len(labels.classes):,} different labels in {n:,} rows, so it looks like a "
            "measurement or an id: give a column of classes, or for a regression, an unfitted estimator (--model)."
        )
    return labels


def twin_notes(values: Any, names: Sequence[Hashable], codes: Integers, target: Hashable | None) -> list[str]:
    """A column that spells out the labels is refused if its name gives it away. It may be a true feature."""
    if not isinstance(values, np.ndarray) or len(codes) < _ROWS_TO_JUDGE or values.shape[1] == 1:
        return []
    twins = [_column_name(names[k]) if names else k for k in _twins(values, codes)]
    target_words = set(words(target)) if isinstance(target, str) else set()
    for name in twins:
        own = set(words(name))
        if (target_words | {"class"}) & own or any(map(names_labels, own)):
            raise InputError(
                f"Column {name!r} is a copy of the labels, so a rule that reads it proves nothing about new "
                f"examples. {LEAVE_OUT}. If it is a true feature, rename it."
            )
    return [
        f"Column {name!r} has one value for each label. If it is a copy of the labels, leave it out."
        for name in twins[:1]
    ]


def _twins(values: Array, codes: Integers) -> list[int]:
    """The columns whose values and the labels determine each other."""
    if not codes.any():
        return []
    examples = np.empty(codes.max() + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    by_label = values[examples]
    likely = (values[:_ROWS_TO_JUDGE] == by_label[codes[:_ROWS_TO_JUDGE]]).all(axis=0)
    ordered = np.sort(by_label, axis=0)
    likely &= (ordered[1:] != ordered[:-1]).all(axis=0)
    return [at for at in np.flatnonzero(likely).tolist() if (values[:, at] == by_label[codes, at]).all()]
