"""What the user says about a table of scores."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from rademacher.data.asking import flags
from rademacher.data.names import positions_of
from rademacher.data.options import Range, declared_range, several, switch, whole_number
from rademacher.data.units import names_a_column
from rademacher.errors import InputError

_LISTS = ("id_column", "candidates", "include", "exclude", "candidate_column", "where")


@dataclass(frozen=True, kw_only=True, eq=False)
class LayoutChoices:
    """None, or nothing listed, leaves the choice to the table."""

    id_column: tuple[Hashable, ...] = ()
    candidates: tuple[Hashable, ...] = ()
    include: tuple[Hashable, ...] = ()
    exclude: tuple[Hashable, ...] = ()
    candidate_column: tuple[Hashable, ...] = ()
    score_column: Hashable | None = None
    y: Any = None  # a column's name, or one label a row
    metric: Any = None  # with `y`, that of the predictions; else which of the table's to take
    positive: Any = None
    where: tuple[str, ...] = ()
    groups: Any = None  # a column's name, one label a row, or False
    by: Any = None  # a column's name, or one label a row
    n: Any = None  # for a table of averages: the number of examples, or its column
    human: Any = None  # columns of people's scores, or those scores
    pass_at: int | None = None
    attempts: Any = None  # a number or a column, if the scores count successes
    missing: str | None = None
    date_order: str | None = None
    score_range: Range | None = None
    lower_is_better: bool | None = None

    @classmethod
    def checked(cls, **given: Any) -> "LayoutChoices":
        if unknown := given.keys() - {field.name for field in fields(cls)}:
            raise InputError(f"There is no option {min(unknown)!r} for a table of scores.")
        if given.get("missing") not in (None, "refuse", "drop", "worst", "keep"):
            raise InputError(
                f'missing must be "refuse", "drop", "worst" or "keep"; got {given["missing"]!r}.'
            )
        if given.get("date_order") not in (None, "dmy", "mdy"):
            raise InputError(f'date_order must be "dmy" or "mdy"; got {given["date_order"]!r}.')
        given |= {name: several(given.get(name)) for name in _LISTS}
        given["missing"] = None if given.get("missing") == "refuse" else given.get("missing")
        given["score_range"] = declared_range(given.get("score_range"))
        given["lower_is_better"] = switch(given.get("lower_is_better"), "lower_is_better")
        if given.get("pass_at") is not None:
            given["pass_at"] = whole_number(given["pass_at"], "--pass-at (pass_at=)")
        return cls(**given)

    @property
    def group_column(self) -> Hashable | None:
        return self.groups if names_a_column(self.groups) else None

    @property
    def gaps(self) -> str | None:
        """What to do with missing cells while reading. A suite must first see who ran which task."""
        return self.missing if self.by is None else None

    def made(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {k: v for k, v in values.items() if v is not None and not (isinstance(v, tuple) and not v)}

    def over(self, earlier: "LayoutChoices") -> "LayoutChoices":
        """As on a command line, what is left out or let in adds up."""
        lists = ("exclude", "include", "where")
        added: dict[str, Any] = {
            name: tuple(dict.fromkeys(getattr(earlier, name) + getattr(self, name))) for name in lists
        }
        return replace(earlier, **self.made() | added)

    def kept(self, names: Sequence[Hashable], what: str = "candidate") -> list[int]:
        """The positions that `candidates` and `exclude` leave."""
        wanted = positions_of(self.candidates, names, "--candidates", what) or range(len(names))
        excluded = set(positions_of(self.exclude, names, "--exclude", what))
        return some_left([k for k in wanted if k not in excluded])

    def refuse(self, names: str, source: str) -> None:
        """An option that would do nothing is a misunderstanding."""
        for name in self.made().keys() & set(names.split()):
            raise InputError(f"{flags(**{name: ''})[0]} ({name}=) does not apply to {source}.")


def some_left(candidates: list[int]) -> list[int]:
    if not candidates:
        raise InputError("No candidate is left to compare.")
    return candidates
