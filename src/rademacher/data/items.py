"""Examples as the user's own objects, and the fields by which to tell which of them are related."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from numbers import Number
from os import PathLike
from typing import Any
from uuid import UUID

import numpy as np

from rademacher.arrays import Integers
from rademacher.data.adapters import is_instance
from rademacher.data.codes import factorize
from rademacher.errors import InputError
from rademacher.machine.fingerprints import fingerprint


def listed_items(items: Any, what: str) -> list[Any]:
    """A data frame gives a dict for each row."""
    if is_instance(items, "pandas", "DataFrame"):
        items = items.to_dict("records")
    elif is_instance(items, "polars", "DataFrame"):
        items = items.to_dicts()
    elif is_instance(items, "pyarrow", "Table"):
        items = items.to_pylist()
    if isinstance(items, str | bytes | PathLike | Mapping | set | frozenset) or not isinstance(
        items, Iterable
    ):
        raise InputError(f"{what} must be a list, an array or a data frame; got a {type(items).__name__}.")
    if not (found := list(items)):
        raise InputError(f"There are no {what}. Give at least one.")
    return found


def named(candidates: Any, *, may_repeat: bool = False) -> dict[Hashable, Any]:
    """Text, numbers and tuples of them name themselves. Anything else is named by its position."""
    if isinstance(candidates, Mapping):
        return dict(listed_items(list(candidates.items()), "candidates"))
    items = listed_items(candidates, "candidates")
    parts = (part for item in items for part in (item if isinstance(item, tuple) else [item]))
    if not all(isinstance(part, str | Number | date | np.generic) for part in parts):
        return dict(enumerate(items))
    if len(found := {item: item for item in items}) < len(items) and not may_repeat:
        twice = next(item for item in found if items.count(item) > 1)
        raise InputError(
            f"The candidate {str(twice)[:60]!r} is listed twice. Remove one, or name each in a dict."
        )
    return found


def table_of_fields(examples: Any) -> Any:
    """A data frame, or a record for each example, or None if they have no named fields."""
    if any(is_instance(examples, library, "DataFrame") for library in ("pandas", "polars")):
        return examples
    records = list(map(plain_fields, examples))
    if is_instance(examples, "pandas", "Series"):
        return type(examples.to_frame())(
            records if any(records) else {"id": range(len(records))}, index=examples.index
        )
    return records if any(records) else None


def _fields(example: Any) -> dict[Any, Any]:
    if isinstance(example, np.void) and example.dtype.names:
        return dict(zip(example.dtype.names, example.tolist(), strict=True))
    if callable(getattr(example, "items", None)):
        return dict(example.items())
    if is_dataclass(example):
        return {field.name: getattr(example, field.name) for field in fields(example)}
    if hasattr(example, "_asdict"):
        return dict(example._asdict())
    slots = getattr(example, "__slots__", ())
    return getattr(example, "__dict__", {}) or {name: getattr(example, name, None) for name in slots}


def plain_fields(example: Any) -> dict[Any, Any]:
    """Those that could be a table's cells, with the ones inside a dict such as `metadata`."""
    own = _fields(example)
    inner = {name: cell for part in own.values() if isinstance(part, Mapping) for name, cell in part.items()}
    cells = {name: str(cell) if isinstance(cell, UUID) else cell for name, cell in (inner | own).items()}
    return {name: cell for name, cell in cells.items() if np.isscalar(cell) or isinstance(cell, date)}


def copies_among(rows: list[Any], prints: list[str], ids: Collection[Hashable]) -> Integers:
    """A number for each distinct example. Its id does not count, unless little else tells the examples apart."""
    if ids:
        bare = [
            fingerprint({key: cell for key, cell in _fields(row).items() if key not in ids}) for row in rows
        ]
        prints = bare if 3 * len(set(bare)) >= len(rows) else prints
    return np.unique(prints, return_inverse=True)[1]


def joined_groups(labellings: list[Integers]) -> Integers:
    """The finest groups that divide none of those given, numbered as they first appear."""
    from scipy import sparse  # slow to import
    from scipy.sparse.csgraph import connected_components

    rows = np.tile(np.arange(n := len(labellings[0])), len(labellings))
    firsts = [np.unique(labels, return_index=True, return_inverse=True)[1:] for labels in labellings]
    links = (np.ones(len(rows)), (rows, np.concatenate([first[place] for first, place in firsts])))
    components = connected_components(sparse.coo_array(links, shape=(n, n)), directed=False)[1]
    return factorize(components).codes.astype(np.int64)
