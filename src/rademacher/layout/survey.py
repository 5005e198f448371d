"""Facts about whole columns. The first rows may prove one, and never disprove it."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from rademacher.arrays import Array
from rademacher.data import cells
from rademacher.data.blocks import Blocks
from rademacher.data.codes import Codes, are_unique
from rademacher.data.dates import dates_in
from rademacher.data.frame import Frame
from rademacher.data.labels import spelling
from rademacher.data.names import position_of, quoted
from rademacher.layout.words import SPLIT_FLAG, Meaning, meaning, stems
from rademacher.sums.scan import Extent, extent_of

FEW = 12  # values, as of folds or settings
MANY = 32  # values: more categories than this are individuals
NEARLY_ALL = 0.9
_PROSE = 4  # words
Fact = TypeVar("Fact")


def _remembered(find: Callable[..., Fact]) -> Callable[..., Fact]:
    @wraps(find)
    def fact(survey: "Survey", *about: Any) -> Fact:
        key = (find.__name__, *(tuple(each) if isinstance(each, list) else each for each in about))
        if key not in survey.facts:
            survey.facts[key] = find(survey, *about)
        return survey.facts[key]

    return fact


class Survey:
    """Columns are known by their positions. Each fact is worked out once, however many layouts are tried."""

    def __init__(self, frame: Frame, n_jobs: int = 1) -> None:
        self.frame, self.n_jobs = frame, n_jobs
        self.facts: dict[tuple[Any, ...], Any] = {}
        self.meanings = list(map(meaning, frame.names))
        counts = Counter(frame.names)
        self.labels = [  # by which an option can name each column
            frame.title(k) if name == "" else f"{name} (column {k + 1})" if counts[name] > 1 else name
            for k, name in enumerate(frame.names)
        ]

    def position(self, name: Hashable, option: str) -> int:
        return position_of(name, self.labels, option)

    def names(self, positions: Iterable[int]) -> list[Hashable]:
        return [self.labels[k] for k in positions]

    def option(self, positions: Sequence[int]) -> Any:
        """As the value of an option that takes one name or several."""
        return self.names(positions) if positions[1:] else self.labels[positions[0]]

    def quoted(self, positions: Iterable[int]) -> str:
        return quoted(self.names(positions))

    def says(self, k: int, words: Iterable[str]) -> bool:
        return not set(words).isdisjoint(stems(self.frame.names[k]))

    def names_candidates(self, k: int) -> bool:
        return self.meanings[k] is Meaning.CANDIDATE

    def names_people(self, k: int) -> bool:
        return self.meanings[k] is Meaning.PERSON or (self.says(k, ["subject"]) and self.is_numbered(k))

    def count(self, k: int) -> int:
        return self.frame.codes(k).count

    def values(self, k: int) -> list[Any]:
        """Those of a column that has few."""
        return [level for level in self.frame.codes(k).levels.tolist() if not cells.is_blank(level)]

    def _seen(self, k: int) -> Codes:
        return self.frame.sample.codes(k)

    def is_few(self, k: int) -> bool:
        """Whether it is text with few values."""
        return not (self.frame.numeric[k] or self.has_more(k, FEW))

    def has_more(self, k: int, most: int) -> bool:
        return self._seen(k).count > most or self.count(k) > most

    def flags_split(self, k: int) -> bool:
        """As is_train does."""
        return bool(SPLIT_FLAG.fullmatch(str(self.frame.names[k]))) and self.is_binary(k)

    def is_constant(self, k: int) -> bool:
        return not self.has_more(k, 1)

    @_remembered
    def is_empty(self, k: int) -> bool:
        def is_blank(codes: Codes) -> bool:
            return codes.count <= FEW and all(
                (v := cells.number(each)) != v for each in codes.levels.tolist()
            )

        if (first := self.frame.first_cells(k)).dtype.kind in "biuf" and (first == first).any():
            return False
        return is_blank(self._seen(k)) and is_blank(self.frame.codes(k))

    @_remembered
    def is_number(self, k: int) -> bool:
        """A few words among numbers are typos, to be refused if the column is used."""
        frame = self.frame
        if frame.numeric[k] or frame.plain_numbers(k) is not None:
            return True
        if frame.first_cells(k).dtype.kind in "Mm":
            return False
        seen = self._seen(k).levels[: 2 * MANY].tolist()
        if sum(not cells.looks_numeric(each) and cells.score(each) is None for each in seen) > MANY:
            return False
        codes = frame.codes(k)
        values, unreadable = cells.as_scores(levels := codes.levels.tolist(), frame.decimal)
        words = [code for code in np.flatnonzero(unreadable) if not cells.looks_numeric(levels[code])]
        n_words = codes.sizes[words].sum()
        n_numbers = codes.sizes[unreadable | (values == values)].sum() - n_words
        return bool(len(words) <= MANY and n_numbers >= (1 if len(words) == 1 else n_words))

    def numbers(self, k: int) -> Array:
        """The distinct numbers in a column."""
        return _numbers(self.frame.codes(k), self.frame.decimal)

    @_remembered
    def is_real(self, k: int) -> bool:
        """Whether it holds numbers, and not only whole ones."""
        if not self.is_number(k) or self.is_binary(k):
            return False
        return bool((_numbers(self._seen(k), self.frame.decimal) % 1).any() or (self.numbers(k) % 1).any())

    @_remembered
    def is_binary(self, k: int) -> bool:
        if not (self.is_number(k) and np.isin(_numbers(self._seen(k), self.frame.decimal), (0, 1)).all()):
            return False
        return (
            self.extent([k]).are_binary
            if self.frame.numeric[k]
            else bool(np.isin(self.numbers(k), (0, 1)).all())
        )

    @_remembered
    def is_prose(self, k: int) -> bool:
        if self.is_number(k):
            return False
        texts = self.frame.extracted(k, rf"\s(?:\S+\s+){{{_PROSE - 2}}}(\S)")
        return bool(2 * texts.are_filled.sum() > len(texts))

    @_remembered
    def is_numbered(self, k: int) -> bool:
        """As 1, 2, 3 and P01, P02 are."""
        if self.is_number(k):
            return not self.is_binary(k)
        return bool(self.frame.extracted(k, r"(\d)").are_filled.mean() > NEARLY_ALL and not self.is_prose(k))

    @_remembered
    def holds_labels(self, k: int, truth: int, share: float) -> bool:
        """Whether at least this share of a column's cells are among the values of `truth`."""
        if self.is_real(k) or self.is_real(truth) or self.is_empty(k):
            return False
        own, known = self.frame.codes(k), set(map(spelling, self.values(truth)))
        is_known = [spelling(level) in known for level in own.levels.tolist()]
        return bool(own.sizes[is_known].sum() >= share * own.are_filled.sum())

    def holds(self, k: int, words: Iterable[str]) -> list[str]:
        """The values of a column of text that are among these words."""
        if self.frame.numeric[k]:
            return []
        found = self.frame.extracted(k, rf"(?i)^({'|'.join(map(re.escape, words))})$")
        return [level for level in found.levels.tolist() if level]

    @_remembered
    def dates(self, k: int, order: str | None) -> Array | None:
        """Its distinct values as dates. Numbers need a name that says so, unless they lead the table."""
        is_named = self.meanings[k] is Meaning.DATE
        is_leading = k == 0 or k in self.frame.source.index
        if self.meanings[k] in (Meaning.PERSON, Meaning.TRUTH, Meaning.PREDICTION) or self.says(k, ["birth"]):
            return None
        if self.is_number(k) and not (is_named or is_leading):
            return None
        return dates_in(self.frame, k, order, is_named=is_named)

    @_remembered
    def are_unique(self, positions: Sequence[int]) -> bool:
        """Whether no two rows agree in all of these columns."""
        return are_unique([self.frame.codes(k) for k in positions], self.frame.height)

    @_remembered
    def varies(self, k: int, within: Sequence[int]) -> bool:
        return self.frame.codes(k).vary_within(self.frame.key(within)) if within else not self.is_constant(k)

    @_remembered
    def blocks(self, positions: Sequence[int]) -> Blocks:
        return self.frame.blocks(positions)

    @_remembered
    def extent(self, positions: Sequence[int]) -> Extent:
        return extent_of(self.blocks(positions), self.n_jobs)


def _numbers(codes: Codes, decimal: str | None) -> Array:
    values = cells.numbers_or_nan(codes.levels, decimal)
    return values[np.isfinite(values)]
