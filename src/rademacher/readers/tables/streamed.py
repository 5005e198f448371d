"""A table too large for memory, read a part at a time."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import polars as pl

from rademacher.arrays import Array
from rademacher.inputs.rows import Rows
from rademacher.inputs.tabular.columns import Columns
from rademacher.inputs.tabular.labels import Labels
from rademacher.inputs.tabular.pieces import WindowedRows
from rademacher.inputs.tabular.polars_columns import PolarsColumns


def stacked(pieces: Sequence[pl.Series], decimal: str | None) -> pl.Series:
    """The parts of a column, which may have been read as different types."""
    if decimal == "," and any(piece.dtype == pl.String for piece in pieces):
        pieces = [
            p.cast(pl.String).str.replace(".", ",", literal=True) if p.dtype.is_float() else p for p in pieces
        ]
    return pl.concat([piece.to_frame() for piece in pieces], how="vertical_relaxed").to_series()


class StreamedColumns(Columns):
    """Only single columns, such as the ids, are ever held whole."""

    is_streamed = True

    @abstractmethod
    def heights(self) -> Sequence[int]:
        """The number of rows in each part."""

    @abstractmethod
    def part(self, index: int) -> PolarsColumns: ...

    @abstractmethod
    def series(self, position: int) -> pl.Series: ...

    @cached_property
    def edges(self) -> list[int]:
        return [0, *accumulate(self.heights())]

    @property
    def height(self) -> int:
        return self.edges[-1]

    @cached_property
    def decimal(self) -> str | None:
        return self.sample.decimal

    def values(self, position: int) -> Array:
        return PolarsColumns(self.series(position).to_frame()).values(0)

    def labels(self, position: int) -> Labels:
        return PolarsColumns(self.series(position).to_frame()).labels(0)

    def whole(self) -> Columns:
        parts = [self.part(index).frame.get_columns() for index in range(len(self.edges) - 1)]
        columns = [stacked(pieces, self.source.decimal) for pieces in zip(*parts, strict=True)]
        return PolarsColumns(pl.DataFrame(columns), self.source, self.names)

    def window(self, index: int, positions: Sequence[int]) -> Array:
        return self.part(index).scores(positions)

    def rows(self, positions: Sequence[int]) -> Rows:
        return WindowedRows(self.edges, len(positions), lambda index: self.window(index, positions))
