"""What every tool's logs are read into. Plain Python, since polars hangs in a forked process."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rademacher.arrays import Array
from rademacher.inputs.options import Range
from rademacher.reports.text import inert

if TYPE_CHECKING:
    import polars

_OWN_COLUMNS = ("id", "candidate", "score", "task")
_LONGEST_ATTRIBUTE = 200
_MOST_ATTRIBUTES = 50


@dataclass(frozen=True, kw_only=True, eq=False)
class LogScores:
    """The columns are id, candidate, score (NaN if errored or unscored), then attributes; all text but score.

    A repeated id within a candidate is a repeat of one item. Attributes are constant within an id.
    """

    columns: dict[str, Array]
    notes: tuple[str, ...] = ()
    lower_is_better: bool | None = None
    score_range: Range | None = None

    @property
    def frame(self) -> "polars.DataFrame":
        """The columns as a long table, with null for a missing score."""
        import polars

        return polars.DataFrame({name: column.tolist() for name, column in self.columns.items()}).fill_nan(
            None
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class TaskRows:
    """One run's rows on one task. A row's content is digests of what it asks, if the log says."""

    task: str = ""
    ids: Sequence[str] | Array
    scores: Sequence[float | None] | Array
    contents: Sequence[tuple[Hashable, ...] | None] = ()
    attributes: Mapping[str, Sequence[str | None]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Run:
    """One model's scores from one invocation of a tool."""

    model: str
    origin: str  # a path that no other run has
    tasks: Sequence[TaskRows]
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the model: runs that differ never merge
    details: Mapping[str, Any] = field(default_factory=dict)  # of the task: only for telling names apart


def text_of(value: Any) -> str:
    text = str(value)
    return text if text.isprintable() else inert(text)


def id_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else text_of(value)


def attributes_of(records: Sequence[Mapping[str, Any]]) -> dict[str, list[str | None]]:
    """The short scalar fields of each row's metadata, as columns that --group can name."""
    names = [
        name for name in dict.fromkeys(name for record in records for name in record) if name.isprintable()
    ]
    columns = {
        name: [_attribute(record.get(name)) for record in records]
        for name in names[:_MOST_ATTRIBUTES]
        if name not in _OWN_COLUMNS
    }
    return {name: values for name, values in columns.items() if any(values)}


def _attribute(value: Any) -> str | None:
    is_short = len(value) <= _LONGEST_ATTRIBUTE if isinstance(value, str) else isinstance(value, int | float)
    return text_of(value) if is_short else None


def is_mean_of(headline: Any, scores: Iterable[float | None]) -> bool:
    """Whether a figure that the tool reports is the mean of these scores."""
    known = [score for score in scores if score is not None and math.isfinite(score)]
    is_number = isinstance(headline, int | float)
    return bool(known) and is_number and math.isclose(headline, sum(known) / len(known), rel_tol=1e-6)
