"""A polars data frame as a `Frame`."""

from collections.abc import Collection, Hashable, Sequence
from functools import partial

import numpy as np
import polars as pl

from rademacher.arrays import Array, Floats
from rademacher.data.blocks import Blocks, WindowedBlocks
from rademacher.data.codes import Codes, distinct, spelled_as
from rademacher.data.frame import FIRST_CELLS, Frame, Source
from rademacher.data.names import DIGITS

_PROBED_ROWS = 2**14
_WINDOW_CELLS = 2**22
_LEAST_WINDOW_ROWS = 4096  # each window costs a little for every column
_UNKNOWN_TO_NUMPY = (pl.Decimal, pl.Int128, pl.UInt128)


class PolarsFrame(Frame):
    def __init__(
        self,
        frame: pl.DataFrame,
        source: Source | None = None,
        names: Sequence[Hashable] | None = None,
        like: "PolarsFrame | None" = None,
    ) -> None:
        """`like` has the same types, which take a while to list in a wide frame."""
        self.frame = frame
        self._types: list[pl.DataType] = like._types if like else frame.dtypes
        names = frame.columns if names is None else names
        super().__init__(
            names, like.numeric if like else numeric_types(self._types), frame.height, source or Source()
        )

    def values(self, position: int) -> Array:
        return self._as_array(position, self.frame.to_series(position))

    def first_cells(self, position: int) -> Array:
        return self._as_array(position, self.frame.to_series(position).head(FIRST_CELLS))

    def _as_array(self, position: int, series: pl.Series) -> Array:
        if self.numeric[position]:
            is_exact = not isinstance(series.dtype, _UNKNOWN_TO_NUMPY) and not series.has_nulls()
            return (series if is_exact or series.dtype.is_float() else series.cast(pl.Float64)).to_numpy()
        if series.dtype.is_nested() or series.dtype == pl.Null:
            return np.fromiter(series.to_list(), dtype=object, count=len(series))
        return series.to_numpy()

    def _coded(self, position: int) -> Codes:
        if self._types[position] not in (pl.String, pl.Categorical, pl.Enum, pl.Int128, pl.UInt128):
            return super()._coded(position)
        series = self.frame.to_series(position).cast(pl.String)
        if len(series) > _PROBED_ROWS and _are_distinct(series):
            return distinct(partial(_stripped, series), len(series))
        # Categories of its own keep the numbers small, whatever else the process has read.
        categories = pl.Categories.random()
        coded = series.fill_null("").cast(pl.Categorical(categories))
        return spelled_as(coded.to_physical().to_numpy(), categories.to_series().to_numpy())

    def stems(self, position: int) -> Collection[str] | None:
        if self._types[position] != pl.String:
            return super().stems(position)
        return text_stems(self.frame.to_series(position))

    def numbers(self, positions: Sequence[int]) -> Array:
        return self._uniform(positions).to_numpy()

    def plain_numbers(self, position: int) -> Floats | None:
        if self._types[position] != pl.String:
            return None
        series = self.frame.to_series(position)
        if series.head(8).cast(pl.Float64, strict=False).has_nulls() or self.decimal == ",":
            return None
        numbers = series.cast(pl.Float64, strict=False)
        return numbers.to_numpy() if numbers.null_count() == series.null_count() else None

    def blocks(self, positions: Sequence[int]) -> Blocks:
        """A large frame is converted a window at a time, so that it is never held twice."""
        window = max(_LEAST_WINDOW_ROWS, _WINDOW_CELLS // len(positions))
        if self.height <= window or not all(self.numeric[position] for position in positions):
            return super().blocks(positions)
        edges = [*range(0, self.height, window), self.height]
        return WindowedBlocks(edges, len(positions), partial(_window, self._uniform(positions), window))

    def cut(self, start: int, stop: int) -> "PolarsFrame":
        return PolarsFrame(
            self.frame.slice(start, stop - start), self.source.cut(start, stop), self.names, self
        )

    def _uniform(self, positions: Sequence[int]) -> pl.DataFrame:
        """The columns, in types that NumPy receives as numbers."""
        own_names = self.frame.columns  # by name is five times quicker than by position
        part = self.frame[[own_names[position] for position in positions]]
        kinds = {type(self._types[position]) for position in positions}
        if kinds.isdisjoint(_UNKNOWN_TO_NUMPY) and (pl.Boolean not in kinds or not null_counts(part).any()):
            return part
        return part.cast(pl.Float64)


def _window(frame: pl.DataFrame, height: int, index: int) -> Array:
    return frame.slice(index * height, height).to_numpy()


def _stripped(series: pl.Series) -> Array:
    return series.str.strip_chars().to_numpy()


def null_counts(frame: pl.DataFrame) -> Array:
    """For each column, without a Python object for each: there may be a hundred thousand."""
    return np.array(frame.null_count().row(0))


def numeric_types(types: Sequence[pl.DataType]) -> list[bool]:
    return [dtype.is_numeric() or type(dtype) is pl.Boolean for dtype in types]


def text_stems(series: pl.Series) -> set[str]:
    first = str(series[0]).rstrip(DIGITS) if len(series) else ""
    if (
        not series.str.strip_prefix(first).cast(pl.UInt64, strict=False).has_nulls()
        and series.str.starts_with(first).all()
    ):
        return {first}  # the usual case, five times quicker
    return set(series.str.strip_chars_end(f"{DIGITS} ").drop_nulls().unique().str.strip_chars().to_list())


def text_hashes(series: pl.Series) -> Array:
    """Equal for texts that `factorize` takes as one, apart from their accents. A blank is 0."""
    text = pl.first().str.strip_chars()
    hashed = pl.when(text != "").then(text.str.replace(r"^0+(\d+)$", "${1}").hash()).otherwise(0)
    column = series.to_frame().lazy()
    are_plain = pl.first().is_between(pl.lit("1"), pl.lit("~")).all(ignore_nulls=False)
    if column.select(are_plain).collect().item():
        hashed = text.hash()  # none is blank, or starts with a zero or a space
    return column.select(hashed).collect(engine="streaming").to_series().to_numpy(writable=True)


def are_distinct(hashes: Array) -> bool:
    """Whether no text is blank and no two are alike. Sorts `hashes`."""
    hashes.sort()
    return bool(hashes[0] and (hashes[1:] != hashes[:-1]).all())


def _are_distinct(series: pl.Series) -> bool:
    probe = np.random.default_rng(0).choice(len(series), _PROBED_ROWS, replace=False)
    return series.gather(probe).n_unique() == _PROBED_ROWS and are_distinct(text_hashes(series))
