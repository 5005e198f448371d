"""The candidates and examples of a race, and which of the examples are independent evidence about new ones."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from numbers import Number
from os import PathLike
from typing import Any

import numpy as np

from rademacher.arrays import Floats, Integers
from rademacher.data.adapters import aligned, from_mapping, is_instance
from rademacher.data.asking import spelled
from rademacher.data.frame import Frame, TakenFrame
from rademacher.data.units import Grouping, Units, declared_groups, find_units
from rademacher.errors import InputError

_IF_NOT = f"If the rows are independent, pass {spelled(groups=False)}."
_PLAIN = (str, Number, date, np.generic)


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
        raise InputError(f"{what} must be a list or a data frame; got a {type(items).__name__}.")
    if not (found := list(items)):
        raise InputError(f"There are no {what}. A race needs at least one.")
    return found


def named(candidates: Any) -> dict[Hashable, Any]:
    """Text, numbers and tuples of them name themselves. Anything else is named by its position."""
    if isinstance(candidates, Mapping):
        return dict(listed_items(list(candidates.items()), "candidates"))
    items = listed_items(candidates, "candidates")
    parts = (part for item in items for part in (item if isinstance(item, tuple) else [item]))
    if not all(isinstance(part, _PLAIN) for part in parts):
        return dict(enumerate(items))
    if len(found := {item: item for item in items}) < len(items):
        twice = next(item for item in found if items.count(item) > 1)
        raise InputError(
            f"The candidate {str(twice)[:60]!r} is listed twice. Remove one, or name each in a dict."
        )
    return found


@dataclass(frozen=True)
class Sample:
    """What the examples say about new data."""

    rows: Integers  # one from each group, in a random order
    population: str = "new rows"
    why_no_proof: str | None = None
    unchecked: Frame | None = None  # columns by which the scores may yet turn out to cluster

    @classmethod
    def of(cls, examples: list[Any], source: Any, groups: Any, rng: np.random.Generator) -> "Sample":
        if isinstance(groups, Sample):
            return groups
        frame, n = _columns(examples, source), len(examples)
        declared = declared_groups(aligned(groups, source, "groups"), frame, {n})
        units = _units(frame, np.zeros(n), declared, independent=groups is False)
        if groups is False:
            return cls(rng.permutation(n))
        why = None
        if units.time is not None:
            why = f"The rows are in time, by {frame.title(units.time)}. {_IF_NOT}"
        elif units.crossing:
            why = f"Rows are related both by {units.crossing[0].name!r} and by their groups."
        if units.groups is None:
            return cls(rng.permutation(n), why_no_proof=why, unchecked=frame)
        return cls.grouped(units.groups, why, rng)

    @classmethod
    def grouped(cls, groups: Grouping, why: str | None, rng: np.random.Generator) -> "Sample":
        order = rng.permutation(len(groups.codes))
        rows = order[np.unique(groups.numbered()[order], return_index=True)[1]]
        unit = "group" if groups.name is None else f"value of {groups.name}"
        return cls(rng.permutation(rows), f"a random row of a new {unit}", why)

    def seen_with(self, rows: Integers, scores: Floats) -> tuple[str, str | None]:
        """The population, and why there is no proof, once the winner's scores are known."""
        if self.why_no_proof or self.unchecked is None or len(rows) < 2:
            return self.population, self.why_no_proof
        order = np.argsort(rows)
        units = _units(TakenFrame(self.unchecked, rows[order]), scores[order], None, independent=False)
        if units.doubts:
            return self.population, str(units.doubts[0].question()).replace("\n- ", " ")
        if units.groups:
            return self.population, f"The scores cluster by {units.groups.name}. Give groups. {_IF_NOT}"
        if category := units.category:
            return f"new rows from these {category.codes.count:,} values of {category.name}", None
        return self.population, None


def _columns(examples: list[Any], source: Any) -> Frame:
    """The plain fields of the examples. An example that is text is taken as a question."""
    if is_instance(source, "pandas", "DataFrame") and any(source.index.names):
        examples = source.reset_index(allow_duplicates=True).to_dict("records")
    elif is_instance(source, "pandas", "DataFrame") and source.index.dtype.kind == "M":
        examples = source.reset_index(names="date", allow_duplicates=True).to_dict("records")
    rows = [_fields(example) for example in examples]
    columns = {key: [row.get(key) for row in rows] for key in dict.fromkeys(k for row in rows for k in row)}
    plain = {
        key: cells
        for key, cells in columns.items()
        if all(cell is None or isinstance(cell, _PLAIN) for cell in cells)
    }
    return from_mapping(plain or {"id": list(range(len(rows)))})


def _fields(example: Any) -> Mapping[Any, Any]:
    if isinstance(example, Mapping):
        return example
    if hasattr(example, "_asdict"):
        return example._asdict()
    if isinstance(example, str):
        return {"question": example}
    if isinstance(example, tuple | list) and any(isinstance(part, str) for part in example):
        return {"question": repr(example)} if all(isinstance(part, _PLAIN) for part in example) else {}
    return getattr(example, "__dict__", {})


def _units(frame: Frame, outcome: Floats, declared: Any, *, independent: bool) -> Units:
    everything = range(len(frame.names))
    return find_units(
        frame, everything, lambda: outcome, declared=declared, independent=independent, are_features=True
    )
