"""A table of scores with what is known about its rows and columns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from rademacher.arrays import Array
from rademacher.inputs.options import Range
from rademacher.inputs.rows import Rows

MAX_ROWS = 1_000_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 40_000_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreTable:
    """Rows are examples and columns are candidates. `read_scores` returns one and `compare` takes it."""

    rows: Rows
    names: tuple[Hashable, ...]  # column names, or positions for a bare array
    ids: Array | None = None  # one a row
    groups: Array | None = None  # one label a row, only if the user asked for groups
    dates: Array | None = None  # datetime64, one a row, if the rows are indexed by dates
    timed: bool = False  # the ids are times other than dates, such as day numbers
    ignored: Mapping[str, str] = field(default_factory=dict)  # column: why it is no candidate
    notes: tuple[str, ...] = ()  # what was done to the data, in full sentences for the report
    lower_is_better: bool | None = None  # where the source says
    score_range: Range | None = None  # where the source says
    dependence: str | None = None  # why the rows are not independent, if groups and dates do not say

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.shape

    @property
    def times(self) -> Array | None:
        """What puts the rows in time order, if anything but their position does."""
        if self.dates is None and self.timed and self.ids is not None and self.ids.dtype.kind in "iufm":
            return self.ids
        return self.dates

    def place(self, row: int, column: int) -> str:
        """A cell's position, for an error message."""
        where = (
            f"row {row} (counting from 0)" if self.ids is None else f"the row with id {str(self.ids[row])!r}"
        )
        return f"{where}, column {self.names[column]!r}"
