"""A large CSV or JSON Lines file. One pass finds its parts, and keeps what is small of them."""

from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np
import polars as pl

from rademacher.arrays import Array
from rademacher.data.blocks import READING
from rademacher.data.codes import STEP, Codes, distinct, factorize, renumbered, spelled_as
from rademacher.data.frame import Frame, Source
from rademacher.data.polars_frame import PolarsFrame, are_distinct, text_hashes, text_stems
from rademacher.data.summaries import without_summaries
from rademacher.errors import InputError
from rademacher.layout.naming import names_things
from rademacher.machine.progress import Progress
from rademacher.readers.files import MAX_HELD_BYTES, File
from rademacher.readers.tables.streamed import StreamedFrame, stacked

PART_BYTES = 2**24
HELD_BYTES = 2**29  # of numbers; a quarter of this in a long table, whose codes need the room
HELD_FILE_BYTES = 2**31  # of a file that is read in one go, if all of it will be needed
_COLUMNS_A_PART = 2**15  # a part costs something for each column, so wider files get larger parts
_MOST_KEPT = 32  # columns
_MOST_STEMS = 2**12
_MOST_WHOLE = 2**24
_SPELLING_BYTES, _BYTES_A_SPELLING = 2**27, 40
_Span = tuple[int, int, int]  # of a part: the first byte, the last and the first row's number


class PartParser(Protocol):
    file: File
    has_quotes: bool  # so that a line may end within a cell

    @property
    def names(self) -> Sequence[Hashable]: ...

    def parse(self, start: int, stop: int, first_number: int) -> PolarsFrame: ...


def read_in_parts(parser: PartParser, offset: int, number: int, is_held: bool) -> Frame:
    """The rows start at the byte `offset`, and the user would give the first of them this `number`."""
    spans = _parts(parser, offset, number)
    if parser.file.size > (HELD_FILE_BYTES if is_held else PART_BYTES):
        return StreamedText(parser, spans)
    parts = [part for _, part in spans]
    source = parts[0].source.made_of([part.source for part in parts], [part.height for part in parts])
    return stacked(parts, source, parser.names)


def _parts(parser: PartParser, start: int, number: int) -> Iterator[tuple[_Span, PolarsFrame]]:
    with Progress(READING, parser.file.size) as progress:
        while True:
            stop = _end_of_part(parser, start)
            yield (start, stop, number), (part := parser.parse(start, stop, number))
            progress.advance(stop - start)
            if stop == parser.file.size:
                return
            if part.height:
                number = int(part.source.numbers[part.height - 1]) + 1  # type: ignore[index]
            start = stop


def _end_of_part(parser: PartParser, start: int) -> int:
    """A line end outside quotes."""
    file, size = parser.file, PART_BYTES * (1 + len(parser.names) // _COLUMNS_A_PART)
    while start + size < file.size:
        data = file.read(start, size)
        end = data.rfind(b"\n") + 1
        is_quoted = parser.has_quotes and b'"' in data and data.count(b'"', 0, end) % 2
        while is_quoted and end:
            previous = data.rfind(b"\n", 0, end - 1) + 1
            is_quoted, end = not data.count(b'"', previous, end) % 2, previous
        if end:
            return start + end
        if (size := 2 * size) > MAX_HELD_BYTES // 4:
            raise InputError(
                f"A quote or a line after byte {start:,} of {file.name} does not end within {size // 2**21} MiB. "
                "Close the quote, or leave out the long field."
            )
    return file.size


class _Kept:
    """A column of names as a number a row.

    That is the name itself while all are small whole numbers, its place among the spellings while those are few, or
    else a hash.
    """

    def __init__(self, may_repeat: bool) -> None:
        self.numbers: Array = np.empty(0, np.uint8 if may_repeat else np.uint64)
        self._seen = [pl.Series(dtype=pl.Categorical(pl.Categories.random()))] if may_repeat else []
        self._count, self.is_whole = 0, may_repeat

    @property
    def spellings(self) -> pl.Series | None:
        return self._seen[0].dtype.categories.to_series() if self._seen else None  # type: ignore[attr-defined]

    def add(self, series: pl.Series) -> None:
        if self.is_whole:
            if series.dtype == pl.Int64 and series.is_between(0, _MOST_WHOLE).all(ignore_nulls=False):
                self._extend(series.to_numpy().astype(np.min_scalar_type(series.max() or 0)))  # type: ignore[arg-type]
                return
            earlier, self.numbers, self.is_whole = self.numbers, np.empty(0, np.uint8), False
            for start in range(0, len(earlier), STEP):
                self.add(pl.Series(earlier[start : start + STEP]))
        texts = series.cast(pl.String).fill_null("")
        if series.dtype.is_float():  # another part may have read the same names as whole numbers
            texts = texts.str.strip_suffix(".0")
        if self._seen:
            coded = texts.cast(self._seen[0].dtype)
            self._seen, numbers = [coded.head(1)], coded.to_physical().to_numpy()
            self._count = max(self._count, int(numbers.max(initial=0)) + 1)
            numbers = numbers.astype(np.min_scalar_type(self._count))
        else:
            numbers = text_hashes(texts)
        self._extend(numbers)
        length = texts.head(100).str.len_bytes().mean() or 0
        if self._seen and self._count * (float(length) + _BYTES_A_SPELLING) > _SPELLING_BYTES:  # type: ignore[arg-type]
            self.numbers, self._seen = text_hashes(self.spellings)[self.numbers], []  # type: ignore[arg-type]

    def _extend(self, numbers: Array) -> None:
        start = len(self.numbers)
        self.numbers = self.numbers.astype(np.result_type(self.numbers, numbers), copy=False)
        self.numbers.resize(start + len(numbers), refcheck=False)
        self.numbers[start:] = numbers


class StreamedText(StreamedFrame):
    def __init__(self, parser: PartParser, parts: Iterator[tuple[_Span, PolarsFrame]]) -> None:
        self._parser = parser
        self._parts: list[_Span] = []
        self._held: list[tuple[Array, Array]] = []  # for a part, some positions and their matrix
        sources: list[Source] = []
        edges = [0]
        for (start, stop, number), parsed in parts:
            self._parts.append((start, stop, number))
            part = self._without_summaries(parsed, stop)
            if not sources:
                self._begin(part)
            self._take_in(part, parser.file.size / max(1, stop - start))
            sources.append(part.source)
            edges.append(edges[-1] + part.height)
        source = replace(sources[0], caveats=sources[-1].caveats).made_of(sources, np.diff(edges).tolist())
        super().__init__(parser.names, self._first.numeric, edges, source)

    def _begin(self, first: PolarsFrame) -> None:
        types = first.frame.dtypes
        texts = [k for k, kind in enumerate(types) if kind == pl.String]
        whole = [
            k for k, kind in enumerate(types) if kind == pl.Int64 and (not k or names_things(first.names[k]))
        ]
        kept = sorted(texts + whole)[:_MOST_KEPT]
        repeats = [2 * first.frame[:, k].approx_n_unique() <= first.height for k in kept]  # type: ignore[operator]
        self._is_long = any(repeats) and len(types) <= _MOST_KEPT
        self._kept = {k: _Kept(bool(own) or self._is_long) for k, own in zip(kept, repeats, strict=True)}
        self._stems_seen: dict[int, set[str]] = {k: set() for k in texts if k in kept and not self._is_long}
        self._first = first

    def _take_in(self, part: PolarsFrame, parts_in_all: float) -> None:
        for position, kept in self._kept.items():
            kept.add(part.frame[:, position])
        for position, stems in list(self._stems_seen.items()):
            stems |= text_stems(part.frame[:, position].cast(pl.String))
            if len(stems) > _MOST_STEMS:
                del self._stems_seen[position]
        typed = [k for k, is_number in enumerate(part.numeric) if is_number and k not in self._kept]
        if typed and len(self._held) == len(self._parts) - 1:
            matrix = part.numbers(typed)
            if self._is_long:
                small = np.nan_to_num(matrix).clip(-1, 127).astype(np.int8)
                matrix = small if (matrix == small).all() else matrix
            if matrix.nbytes * parts_in_all <= HELD_BYTES / (4 if self._is_long else 1):
                self._held.append((np.array(typed), matrix))

    def window(self, positions: Sequence[int], index: int) -> Array:
        if index < len(self._held) and np.isin(positions, self._held[index][0]).all():
            held, matrix = self._held[index]
            return matrix if np.array_equal(held, positions) else matrix[:, np.searchsorted(held, positions)]
        return super().window(positions, index)

    def _coded(self, position: int) -> Codes:
        if (kept := self._kept.pop(position, None)) is None:
            return super()._coded(position)
        if kept.is_whole:
            codes, first_rows, names = renumbered(
                kept.numbers, int(kept.numbers.max(initial=0)) + 1, overwrite=True
            )
            return Codes(codes, first_rows, names.astype(np.int64))
        if (spellings := kept.spellings) is not None:
            return spelled_as(kept.numbers, spellings.to_numpy(), overwrite=True)
        if are_distinct(kept.numbers.copy()):
            return distinct(partial(self._texts, position, None), self.height)
        hashed = factorize(kept.numbers)
        blank = next(iter(np.flatnonzero(hashed.levels == 0).tolist()), None)
        return Codes(
            hashed.codes, hashed.first_rows, partial(self._texts, position, hashed.first_rows), blank
        )

    def stems(self, position: int) -> Collection[str] | None:
        return self._stems_seen.get(position) or super().stems(position)

    def _texts(self, position: int, rows: Array | None) -> Array:
        rows, pieces = np.arange(self.height) if rows is None else rows, []
        for index, own in enumerate(np.split(rows, np.searchsorted(rows, self.edges[1:-1]))):
            if len(own):
                series = self.part(index).frame[:, position].gather(own - self.edges[index])
                pieces.append(series.cast(pl.String).str.strip_chars().replace("", None).to_numpy())
        return np.concatenate(pieces)

    def part(self, index: int) -> PolarsFrame:
        start, stop, number = self._parts[index]
        return self._without_summaries(self._parser.parse(start, stop, number), stop)

    def _without_summaries(self, part: PolarsFrame, stop: int) -> PolarsFrame:
        is_last = stop == self._parser.file.size
        return without_summaries(part, is_tail=True) if is_last else part  # type: ignore[return-value]

    def cut(self, start: int, stop: int) -> Frame:
        """Rows of the part that holds `start`."""
        index = min(bisect_right(self.edges, start), len(self._parts)) - 1
        part = self.part(index) if index else self._first
        return part.cut(start - self.edges[index], stop - self.edges[index])
