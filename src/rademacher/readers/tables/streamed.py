"""A table too large for memory, read a part at a time."""

from abc import abstractmethod
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import partial

import polars as pl

from rademacher.arrays import Array
from rademacher.data.blocks import Blocks, WindowedBlocks
from rademacher.data.codes import Codes
from rademacher.data.frame import Frame, Source
from rademacher.data.polars_frame import PolarsFrame, text_stems


def flattened(lazy: pl.LazyFrame) -> tuple[pl.LazyFrame, pl.Schema]:
    """The fields of a struct are columns, as they are in JSON."""
    schema = lazy.collect_schema()
    structs = [name for name, kind in schema.items() if isinstance(kind, pl.Struct)]
    return flattened(lazy.unnest(structs, separator=".")) if structs else (lazy, schema)


def stacked(parts: Iterable[PolarsFrame], source: Source, names: Sequence[Hashable]) -> PolarsFrame:
    columns = zip(*(part.frame.get_columns() for part in parts), strict=True)
    return PolarsFrame(pl.DataFrame([_column(pieces, source) for pieces in columns]), source, names)


def _column(pieces: Sequence[pl.Series], source: Source) -> pl.Series:
    """The pieces may have been read as different types."""
    if source.decimal == "," and any(piece.dtype == pl.String for piece in pieces):
        pieces = [
            p.cast(pl.String).str.replace(".", ",", literal=True) if p.dtype.is_float() else p for p in pieces
        ]
    return pl.concat([piece.to_frame() for piece in pieces], how="vertical_relaxed").to_series()


class StreamedFrame(Frame):
    """Part k has the rows from `edges[k]` to `edges[k + 1]`. Only single columns, such as ids, are held whole."""

    is_streamed = True

    def __init__(
        self, names: Sequence[Hashable], numeric: Sequence[bool], edges: list[int], source: Source
    ) -> None:
        super().__init__(names, numeric, edges[-1], source)
        self.edges = edges

    @abstractmethod
    def part(self, index: int) -> PolarsFrame: ...

    def series(self, position: int) -> pl.Series:
        return _column([self.part(k).frame[:, position] for k in range(len(self.edges) - 1)], self.source)

    def values(self, position: int) -> Array:
        return PolarsFrame(self.series(position).to_frame()).values(0)

    def _coded(self, position: int) -> Codes:
        return PolarsFrame(self.series(position).to_frame()).codes(0)

    def stems(self, position: int) -> Collection[str] | None:
        if not self.codes(position).are_unique:
            return super().stems(position)
        return text_stems(self.series(position).cast(pl.String))

    def whole(self) -> Frame:
        return stacked(map(self.part, range(len(self.edges) - 1)), self.source, self.names)

    def window(self, positions: Sequence[int], index: int) -> Array:
        return self.part(index).scores(positions)

    def blocks(self, positions: Sequence[int]) -> Blocks:
        return WindowedBlocks(self.edges, len(positions), partial(self.window, positions))
