"""Id columns. An id is no feature, and rows that share one are not independent evidence."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rademacher.arrays import Integers
from rademacher.inputs.attributes import Attribute, as_attribute, check_length, take_column
from rademacher.inputs.tabular.names import Hint, hint, words

_ID_WORDS = ("id", "ids", "uid", "uuid", "guid")
_ROW_NUMBERS = ("index", "idx", "row", "row_number")
_NOUNS = (
    "account|case|client|conversation|customer|doc|document|example|image|instance|item|member|participant"
    "|patient|person|problem|prompt|query|question|record|sample|sentence|session|student|text|user"
)
_EXAMPLES = re.compile(f"({_NOUNS}|row|subject|task|test)?({'|'.join(_ID_WORDS)})")
_MOST_CATEGORIES = 32  # a column such as store_id with more values than this names units


@dataclass
class Units:
    rows: Integers | None = None  # one row of each unit; None if that is every row
    ids: list[Hashable] = field(default_factory=list)  # the columns that are ids
    notes: list[str] = field(default_factory=list)


def find_units(X: Any, columns: dict[Hashable, Any], groups: Any, n: int, seed: int) -> Units:
    """Find the ids among the `columns` of `X` and in its index, and remove them from `columns`.

    `groups` is a column's name, one label a row, None to go by the columns' names, or False for no groups.
    """
    units = Units()
    if groups is not None and groups is not False:
        declared = take_column(columns, groups, "groups")
        check_length(declared, n)
        _keep_one_row_each(units, _unit_codes(declared), declared.name, seed)
    for name, values in [*columns.items(), *_index_levels(X)]:
        if not is_id_name(name) and not re.fullmatch(_NOUNS, str(name).lower()):
            continue
        column = as_attribute(values, name)
        check_length(column, n)
        codes = _unit_codes(column)
        distinct = int(np.count_nonzero(np.bincount(codes)))
        if not _is_id(column, distinct) or (distinct < n and groups is False):
            continue
        if distinct < n and groups is None and not _numbers_rows(name):
            _keep_one_row_each(units, codes, name, seed)
        if columns.pop(name, None) is not None:
            units.ids.append(name)
    return units


def _is_id(column: Attribute, distinct: int) -> bool:
    many = distinct > _MOST_CATEGORIES or distinct == len(column)
    if is_id_name(column.name):
        return many or _names_examples(column.name)
    return many and not (
        column.values.dtype.kind == "f" and np.any(np.floor(column.values) < column.values)
    )  # a bare noun; fractions make it a measurement


def is_id_name(name: Hashable) -> bool:
    parts = words(name) or [""]
    return parts[-1] in _ID_WORDS or parts[0] == "id" or _names_examples(name) or _numbers_rows(name)


def _names_examples(name: Hashable) -> bool:
    return bool(hint(name) & Hint.ID or _EXAMPLES.fullmatch("".join(words(name))))


def _numbers_rows(name: Hashable) -> bool:
    """Such a column repeats where files were joined, which says nothing about the rows."""
    return hint(name) == Hint.UNNAMED or str(name).lower() in _ROW_NUMBERS


def _index_levels(X: Any) -> list[tuple[Hashable, Any]]:
    """The named levels of a pandas index."""
    names = getattr(getattr(X, "index", None), "names", ())
    return [(name, X.index.get_level_values(name).to_numpy()) for name in names if name is not None]


def _unit_codes(column: Attribute) -> Integers:
    """A number for each unit. A row without an id is a unit of its own."""
    codes = column.categorical().values.astype(np.int64)
    missing = column.missing()
    codes[missing] = codes.max() + 1 + np.arange(missing.sum())
    return codes


def _keep_one_row_each(units: Units, codes: Integers, name: Hashable, seed: int) -> None:
    shuffled = np.random.default_rng(seed).permutation(len(codes) if units.rows is None else units.rows)
    kept = np.sort(shuffled[np.unique(codes[shuffled], return_index=True)[1]])
    if len(kept) < len(shuffled):
        units.rows = kept
        units.notes.append(
            f"Rows that share a value of {name!r} are related, so one row was drawn from each: {len(kept):,} "
            f"of {len(shuffled):,}. If they are independent, pass groups=False (--independent)."
        )
