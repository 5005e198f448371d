"""The rows and columns that a certificate may rest on: no ids, no copy of the labels, no row counted twice."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.errors import InputError
from rademacher.inputs.features import (
    LEAVE_OUT,
    Features,
    Labels,
    as_features,
    as_labels,
    from_columns,
    named_columns,
)
from rademacher.inputs.tabular.names import Hint, hint, positions_of, words
from rademacher.inputs.units import find_units
from rademacher.reports.text import listed

_LABELS_ALWAYS_ALLOWED = 50
_ROWS_TO_JUDGE = 20  # with fewer, a pattern is too likely to be chance
_HARMLESS_COPIES = 0.02  # of the rows
_BEYOND_CHANCE = 10  # times the equal pairs that independent columns would give
_MOST_INSPECTED = 64  # columns


@dataclass(frozen=True, eq=False)
class Rows:
    values: Any  # float64, dense or in compressed sparse rows
    names: tuple[Hashable, ...]
    labels: Labels
    as_given: Any  # `values` before any row was set aside
    ids: tuple[Hashable, ...] = ()  # the columns that were left out as ids
    notes: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()

    @property
    def features(self) -> Features:
        return Features(self.values, self.names)

    def take(self, rows: Integers) -> "Rows":
        labels = Labels(self.labels.classes, self.labels.codes[rows])
        return replace(self, values=self.values[rows], labels=labels)


def as_rows(X: Any, y: Any, wanted: Sequence[str] | None, groups: Any, seed: int, *, sparse: bool) -> Rows:
    """Check the data, leave out the ids, and keep one row of each group. `sparse` lets a sparse X stay so."""
    columns = named_columns(X) or {}
    names = list(columns)
    if wanted is not None:
        if not columns:
            raise InputError("features names the columns of a data frame. For an array, pass X[:, columns].")
        wanted = [wanted] if isinstance(wanted, str) else wanted
        names = [names[position] for position in positions_of(wanted, names, "features", "column")]
    ids: tuple[Hashable, ...] = ()
    if columns and (n := len(next(iter(columns.values())))):
        units = find_units(X, columns, groups, n, seed)
        ids = tuple(name for name in names if name not in columns)
        if len(ids) == len(names):
            raise InputError(
                "No column is left as a feature. Add one, or rename one that was taken for an id."
            )
        found = from_columns(columns, [name for name in names if name in columns])
        values, names = found.values, list(found.names)
    else:
        values = X.tocsr().astype(np.float64, copy=False) if sparse else as_features(X).values
        units, names = find_units(X, {}, groups, values.shape[0], seed), list(range(values.shape[1]))
    rows = Rows(values, tuple(names), _class_labels(y, values.shape[0]), values, ids)
    notes = (f"Not features: {listed([f'{name} (an id)' for name in ids])}.",) if ids else ()
    rows = replace(rows, notes=(*notes, *units.notes, *_twin_notes(rows, getattr(y, "name", None))))
    return rows if units.rows is None else replace(rows.take(units.rows), assumes=units.assumes)


def without_copies(rows: Rows) -> Rows | None:
    """The distinct rows, if many more are equal than the ties within each column explain."""
    values, n = rows.values, len(rows.labels.codes)
    if not isinstance(values, np.ndarray) or len(np.unique(values[:, 0])) > (1 - _HARMLESS_COPIES) * n:
        return None
    keys = np.einsum("ij,j->i", values, np.random.default_rng(0).random(values.shape[1]))
    copies = n - len(np.unique(keys))
    if n - copies < _ROWS_TO_JUDGE or copies < _HARMLESS_COPIES * n:
        return None
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    expected_pairs = n * n / 2
    for column in values.T[:: 1 + values.shape[1] // (_MOST_INSPECTED + 1)]:
        expected_pairs *= _chance_of_a_tie(column[firsts])
        if copies > _BEYOND_CHANCE * max(expected_pairs, 0.5):
            return rows.take(firsts)
    return None


def _chance_of_a_tie(column: Floats) -> float:
    shares = np.unique(column, return_counts=True)[1] / len(column)
    return float(np.square(shares).sum())


def _class_labels(y: Any, n: int) -> Labels:
    labels = as_labels(y, n)
    if len(labels.classes) > max(_LABELS_ALWAYS_ALLOWED, n // 2):
        raise InputError(
            f"y has {len(labels.classes):,} different labels in {n:,} rows, so it looks like a "
            "measurement or an id. certify is for classifiers: give a column of classes."
        )
    return labels


def _twin_notes(rows: Rows, target: Hashable | None) -> list[str]:
    """A column that spells out the labels is refused if its name gives it away. It may be a true feature."""
    if len(rows.labels.codes) < _ROWS_TO_JUDGE or len(rows.names) == 1:
        return []
    twins = [rows.names[position] for position in _twins(rows)]
    target_words = set(words(target)) if isinstance(target, str) else set()
    for name in twins:
        own = set(words(name))
        if (target_words and target_words <= own) or any(
            hint(word) & (Hint.LABEL | Hint.TRUTH) for word in own
        ):
            raise InputError(
                f"Column {name!r} is a copy of the labels, so a rule that reads it proves nothing about new "
                f"examples. {LEAVE_OUT}. If it is a true feature, rename it."
            )
    return [
        f"Column {name!r} has one value for each label. If it is a copy of the labels, leave it out."
        for name in twins[:1]
    ]


def _twins(rows: Rows) -> list[int]:
    """The columns whose values and the labels determine each other."""
    values, codes, size = rows.values, rows.labels.codes, len(rows.labels.classes)
    if not isinstance(values, np.ndarray) or size < 2:
        return []
    examples = np.empty(size, np.int64)
    examples[codes] = np.arange(len(codes))
    by_label = values[examples]
    likely = (values[:_ROWS_TO_JUDGE] == by_label[codes[:_ROWS_TO_JUDGE]]).all(axis=0)
    ordered = np.sort(by_label, axis=0)
    likely &= (ordered[1:] != ordered[:-1]).all(axis=0)
    return [at for at in np.flatnonzero(likely).tolist() if (values[:, at] == by_label[codes, at]).all()]
