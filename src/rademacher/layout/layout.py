"""What a table means, as the options that would say so."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from rademacher.data.asking import added, as_flags, flags
from rademacher.data.names import positions_of
from rademacher.data.options import Range, declared_range, several, switch, whole_number
from rademacher.errors import InputError

_LISTS = ("id_column", "candidate_column", "candidates", "include", "exclude", "where", "category")
_CHOICES = {"missing": ("refuse", "drop", "worst", "keep"), "date_order": ("dmy", "mdy")}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Layout:
    """What was read. It prints as the options that would say so, and `options` holds them as keywords.

    The user's options, and what a tool's format says, are layouts too, with None for what they leave open.
    """

    transpose: bool | None = None
    where: tuple[str, ...] = ()
    id_column: tuple[Hashable, ...] = ()
    candidate_column: tuple[Hashable, ...] = ()
    score_column: Hashable | None = None
    candidates: tuple[Hashable, ...] = ()
    include: tuple[Hashable, ...] = ()
    exclude: tuple[Hashable, ...] = ()
    y: Any = None  # a column's name, or one label a row
    metric: Any = None  # with `y`, that of the predictions; else which of the table's to take
    positive: Any = None
    sample_weight: Any = None  # a column's name, or one weight a row
    groups: Any = None  # the name of a column or of several, one label a row, or False
    category: tuple[Hashable, ...] = ()
    fold: Hashable | None = None
    runs: Hashable | None = None
    by: Any = None  # a column's name, or one label a row
    n: Any = None  # for a table of averages: the number of examples, or its column
    human: Any = None  # columns of people's scores, or those scores
    pass_at: int | None = None
    attempts: Any = None  # a number or a column, if the scores count successes
    missing: str | None = None
    date_order: str | None = None
    time_series: bool | None = None
    prices: bool | None = None
    score_range: Range | None = None
    lower_is_better: bool | None = None

    @classmethod
    def told(cls, **given: Any) -> "Layout":
        if unknown := given.keys() - {field.name for field in fields(cls)}:
            raise InputError(f"There is no option {min(unknown)!r} for a table of scores.")
        for name, allowed in _CHOICES.items():
            if given.get(name) not in (None, *allowed):
                raise InputError(f"{name} must be {' or '.join(map(repr, allowed))}; got {given[name]!r}.")
        given |= {name: several(given.get(name)) for name in _LISTS}
        given |= {
            name: switch(given.get(name), name) for name in ("lower_is_better", "time_series", "prices")
        }
        given["transpose"] = switch(given.get("transpose"), "transpose") or None
        given["missing"] = None if given.get("missing") == "refuse" else given.get("missing")
        given["score_range"] = declared_range(given.get("score_range"))
        if given.get("pass_at") is not None:
            given["pass_at"] = whole_number(given["pass_at"], "--pass-at (pass_at=)")
        return cls(**given)

    @property
    def options(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if v is not None and not (isinstance(v, tuple) and not v)}

    @property
    def gaps(self) -> str | None:
        """What to do with missing cells while reading. A suite must first see who ran which task."""
        return self.missing if self.by is None else None

    def __repr__(self) -> str:
        """Values that were given for each row have no spelling as an option."""
        named = {k: v for k, v in self.options.items() if isinstance(v, str | int | float | tuple)}
        return as_flags(**named)

    def over(self, earlier: "Layout") -> "Layout":
        return Layout.told(**added(earlier.options, self.options))

    def adds_nothing_to(self, earlier: "Layout") -> bool:
        pairs = ((value, getattr(earlier, name)) for name, value in self.options.items())
        return all(new is old or np.array_equal(new, old) for new, old in pairs)

    def without(self, names: str) -> "Layout":
        return replace(self, **{name: getattr(Layout, name) for name in names.split()})

    def kept(self, names: Sequence[Hashable], what: str = "candidate") -> list[int]:
        """The positions that `candidates` and `exclude` leave."""
        wanted = positions_of(self.candidates, names, "--candidates", what) or range(len(names))
        excluded = set(positions_of(self.exclude, names, "--exclude", what))
        if not (kept := [k for k in wanted if k not in excluded]):
            raise InputError("No candidate is left to compare.")
        return kept

    def refuse(self, names: str, source: str) -> None:
        """An option that would do nothing is a misunderstanding."""
        if given := sorted(self.options.keys() & set(names.split())):
            raise InputError(f"{flags(**{given[0]: ''})[0]} ({given[0]}=) does not apply to {source}.")
