"""Id columns. An id is no feature, and rows that share one are not independent evidence."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rademacher.arrays import Integers
from rademacher.errors import InputError
from rademacher.inputs.attributes import Attribute, as_attribute, check_length, take_column
from rademacher.inputs.tabular.names import Hint, hint, spelled, words

_ID_WORDS = ("id", "ids", "uid", "uuid", "guid")
_ROW_NUMBERS = ("index", "idx", "row", "row_number")
_NOUNS = (
    "account|case|client|conversation|customer|doc|document|example|image|instance|item|member|participant"
    "|patient|person|problem|prompt|query|question|record|sample|sentence|session|student|text|user"
)
_EXAMPLES = re.compile(f"({_NOUNS}|row|subject|task|test)?({'|'.join(_ID_WORDS)})")
_MOST_CATEGORIES = 32  # a column such as store_id with more values than this names units
_IF_INDEPENDENT = "If the rows are independent, pass groups=False (--independent)."


@dataclass(frozen=True, eq=False)
class Units:
    ids: tuple[Hashable, ...]  # the columns that are ids
    rows: Integers | None = None  # one row of each group; None if that is every row
    notes: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ("The rows are independent, and new examples come from the same source.",)


def find_units(X: Any, columns: dict[Hashable, Any], groups: Any, n: int, seed: int) -> Units:
    """Find the ids among the `columns` of `X` and in its index, and remove them from `columns`.

    `groups` is a column's name, one label a row, None to go by the columns' names, or False for no groups.
    """
    declared = None if groups is None or groups is False else take_column(columns, groups, "groups")
    ids, repeating = [], {}
    for name, values in [*columns.items(), *_index_levels(X)]:
        if not is_id_name(name) and not re.fullmatch(_NOUNS, str(name).lower()):
            continue
        column = as_attribute(values, name)
        codes = _unit_codes(column, n)
        distinct = int(codes.max()) + 1
        if _is_id(column, distinct) and (distinct == n or groups is not False):
            if distinct < n and not _numbers_rows(name):
                repeating[name] = codes
            if columns.pop(name, None) is not None:
                ids.append(name)
    if declared is not None:
        name, codes = declared.name, _unit_codes(declared, n)
    elif repeating:
        name, codes = min(repeating.items(), key=lambda item: (item[1].max(), str(item[0])))  # the coarsest
        _refuse_unequal_groups(name, codes)
    else:
        return Units(tuple(ids))
    shuffled = np.random.default_rng(seed).permutation(n)
    rows = np.sort(shuffled[np.unique(codes[shuffled], return_index=True)[1]])
    _refuse_other_repeats(name, rows, repeating)
    return Units(tuple(ids)) if len(rows) == n else _drawn(tuple(ids), name, rows, n)


def _refuse_unequal_groups(name: Hashable, codes: Integers) -> None:
    """One row of each would stand for another population than the rows do, so only the user can choose."""
    sizes = np.bincount(codes)
    if sizes.min() < sizes.max():
        raise InputError(
            f"{name!r} looks like an id, and its values have from {sizes.min():,} to {sizes.max():,} rows. "
            f"If rows that share one are related, pass {spelled('group', 'groups', name)}; large and small "
            f"groups then count equally. {_IF_INDEPENDENT}"
        )


def _refuse_other_repeats(name: Hashable, rows: Integers, repeating: dict[Hashable, Integers]) -> None:
    for other, codes in repeating.items():
        if np.bincount(codes[rows]).max() > 1:
            raise InputError(
                f"With one row for each value of {name!r}, the id {other!r} still repeats. Group by a column "
                f"that joins all related rows, or if {other!r} does not make rows related, rename or drop it. "
                f"{_IF_INDEPENDENT}"
            )


def _drawn(ids: tuple[Hashable, ...], name: Hashable, rows: Integers, n: int) -> Units:
    meaning = (
        f"A new example is a random row of a new value of {name!r}; large and small groups count equally."
    )
    note = (
        f"Rows that share a value of {name!r} are related, so one of each was drawn: {len(rows):,} of {n:,}."
    )
    independent = "The groups are independent, and new ones come from the same source."
    return Units(ids, rows, (f"{note} {meaning}",), (independent, meaning))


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


def _unit_codes(column: Attribute, n: int) -> Integers:
    """Number the units from 0. A row without an id is a unit of its own."""
    check_length(column, n)
    codes = column.categorical().values.astype(np.int64)
    missing = column.missing()
    codes[missing] = codes.max() + 1 + np.arange(missing.sum())
    return codes
