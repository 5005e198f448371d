"""Questions about whole columns, each answered at most once: for a streamed file, each costs a pass."""

from collections.abc import Iterable, Sequence

import numpy as np

from rademacher.arrays import Array
from rademacher.inputs.tabular import cells
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.dates import as_dates, could_be_dates
from rademacher.inputs.tabular.labels import Labels, crossed
from rademacher.inputs.tabular.names import Hint, hint, quoted


class Survey:
    def __init__(self, columns: Columns, date_order: str | None) -> None:
        self.columns, self.names, self._date_order = columns, columns.names, date_order
        self._hints = {
            k: suggests for k, name in enumerate(self.names) if (suggests := hint(name)) is not Hint.NONE
        }
        self._labels: dict[int, Labels] = {}
        self._dates: dict[int, Array | None] = {}

    def hint(self, position: int) -> Hint:
        return self._hints.get(position, Hint.NONE)

    def hinted(self, positions: Iterable[int], flags: Hint, but: Hint = Hint.NONE) -> list[int]:
        return [
            k for k in positions if k in self._hints and self._hints[k] & flags and not self._hints[k] & but
        ]

    def quoted(self, positions: Sequence[int]) -> str:
        return quoted([self.names[k] for k in positions])

    def labels(self, position: int) -> Labels:
        if position not in self._labels:
            self._labels[position] = self.columns.labels(position)
        return self._labels[position]

    def key(self, positions: Sequence[int]) -> Labels:
        """The combinations of several columns."""
        return crossed([self.labels(position) for position in positions])

    def most_repeats(self, positions: Sequence[int]) -> int:
        return int(np.bincount(self.key(positions).codes).max())

    def place_of_level(self, position: int, level: int) -> str:
        return self.columns.place(int(self.labels(position).first_rows()[level]), position)

    def dates(self, position: int) -> Array | None:
        """The levels of a column as dates, if they are dates and there are several."""
        if position not in self._dates:
            self._dates[position] = self._read_dates(position)
        return self._dates[position]

    def _read_dates(self, position: int) -> Array | None:
        suggests, first = self.hint(position), self.columns.sample.labels(position).levels
        is_leading = position == 0 or position in self.columns.source.index
        if suggests & (Hint.GROUP | Hint.REPEAT | Hint.LABEL | Hint.TRUTH) and not is_leading:
            return None
        if first.dtype.kind == "m":
            return None
        is_numeric = first.dtype.kind != "M" and cells.number(first[0]) is not None
        # A year or a time in the middle of a table is more likely one of birth, or a duration.
        if (
            is_numeric
            and not is_leading
            and (suggests & Hint.MEASURE or not suggests & (Hint.DATE | Hint.ID))
        ):
            return None
        if not could_be_dates(first) or self.labels(position).count < 2:
            return None
        return as_dates(
            self.labels(position).levels,
            is_named=bool(suggests & Hint.DATE),
            order=self._date_order,
            place=lambda level: self.place_of_level(position, level),
        )
