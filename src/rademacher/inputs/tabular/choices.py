"""What the user says about a table of scores."""

from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from rademacher.errors import InputError
from rademacher.inputs.options import Range, declared_range

MISSING_POLICIES = ("refuse", "drop", "worst")


@dataclass(frozen=True, kw_only=True, eq=False)
class Choices:
    """None, or nothing listed, leaves the choice to the table."""

    id_column: tuple[Hashable, ...] = ()
    candidates: tuple[Hashable, ...] = ()
    exclude: tuple[Hashable, ...] = ()
    candidate_column: tuple[Hashable, ...] = ()
    score_column: Hashable | None = None
    metric: str | None = None
    groups: Any = None  # a column's name, or one label a row
    missing: str | None = None
    date_order: str | None = None
    score_range: Range | None = None
    lower_is_better: bool | None = None

    @property
    def group_column(self) -> Hashable | None:
        return self.groups if isinstance(self.groups, str | int | np.integer) else None

    def made(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {k: v for k, v in values.items() if v is not None and not (isinstance(v, tuple) and not v)}

    def over(self, earlier: "Choices") -> "Choices":
        return replace(earlier, **self.made())


def checked_choices(**given: Any) -> Choices:
    """Keyword arguments as `Choices`."""
    for name in ("id_column", "candidates", "exclude", "candidate_column"):
        given[name] = _several(given.get(name))
    if given.get("missing") not in (None, *MISSING_POLICIES):
        raise InputError(f'missing must be "refuse", "drop" or "worst"; got {given["missing"]!r}.')
    if given.get("date_order") not in (None, "dmy", "mdy"):
        raise InputError(f'date_order must be "dmy" or "mdy"; got {given["date_order"]!r}.')
    if given.get("missing") == "refuse":
        given["missing"] = None
    given["score_range"] = declared_range(given.get("score_range"))
    return Choices(**given)


def _several(names: Any) -> tuple[Hashable, ...]:
    if names is None:
        return ()
    return tuple(names) if hasattr(names, "__iter__") and not isinstance(names, str) else (names,)
