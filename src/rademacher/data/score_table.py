"""A table of scores with what is known about its rows and columns."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rademacher.arrays import Array
from rademacher.data.asking import spelled
from rademacher.data.blocks import ArrayBlocks, Blocks
from rademacher.data.clustering import wanders
from rademacher.data.codes import Codes
from rademacher.data.grouping import Grouping
from rademacher.data.names import position_of
from rademacher.data.options import Range
from rademacher.errors import InputError

_NAME_PARTS = re.compile(r" \[|\]$|, ")
_FEWEST_TO_WANDER = 30  # rows
OUT_OF_RANGE_REMEDY = "Correct the score or the range, or empty the cell if it marks a missing score."
MAX_ROWS = 1_000_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 40_000_000_000


@dataclass(frozen=True, eq=False)
class Judging:
    """How predictions are judged."""

    metric: Any  # a `metrics.base.Metric`
    trivial: float | None  # the score of a constant prediction
    truth: Array | None = None  # if the metric is no mean; the table's cells are then the predictions
    weights: Array | None = None  # above 0. With these, the cells of a metric that is a mean are its scores.


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreTable:
    """What `read_scores` returns and `compare` takes: a row for each example and a column for each candidate.

    `np.asarray(table)` gives the scores. The fields that are not listed here carry what was read to `compare`.

    Attributes:
        names: The candidates' names, or their positions for a bare array.
        shape: The numbers of examples and of candidates.
        ids: The id of each example, or None.
        groups: The group of each example, or None if no rows are related.
        dates: The date of each example, or None.
        measure: What the scores measure, if the source says.
        lower_is_better: Whether the scores are losses, or None if nothing says.
        score_range: The lowest and highest score possible, if you or the source gave them.
        ignored: The columns that are no candidates, each with the reason.
        notes: What was done to the data, in sentences.
        caveats: Those of the notes that change what a result means.
        layout: What was read. It prints as the options that would say so.
    """

    rows: Blocks
    names: tuple[Hashable, ...]  # column names, or positions for a bare array
    examples: Codes | None = None
    grouping: Grouping | None = None  # rows of one group are related
    category: Grouping | None = None  # the population is made of its values
    times: Array | None = None  # one a row, if the rows are in time: datetime64, or numbers
    dependence: str | None = None  # why the rows are not independent, if groups and times do not say
    folds: int | None = None  # how many, if the scores come from cross-validation and the source says
    widening: float = 1.0  # how many times as wide as for independent rows an approximate bound must be
    measure: str | None = None  # what the scores are, where the source says
    target: Judging | None = None
    tasks: Grouping | None = None  # the parts of a suite, each to be ranked by itself too
    average: str | None = None  # how the source averages its tasks, if it says
    sizes: Array | None = None  # if the one row holds averages: the number of examples behind each
    human: Array | None = None  # people's scores, in the shape of the table, if its own are a judge's
    missing: str | None = (
        None  # the policy for missing cells. With "keep" or with tasks, they are still there.
    )
    has_uneven_gaps: bool = False  # rows were dropped that some candidate had a score on
    n_filled: int = 0  # missing cells that count as the worst score
    range_premise: str | None = None  # in place of the usual sentence, if the cells are not the user's scores
    lower_is_better: bool | None = None
    score_range: Range | None = None  # where the user or the source says
    were_averaged: bool = False  # some cell is the mean of an example's repeats
    were_binary: bool = False  # every score was 0 or 1, before any were averaged
    are_independent: bool = False  # the user says so
    ignored: Mapping[str, str] = field(default_factory=dict)  # column: why it is no candidate
    notes: tuple[str, ...] = ()  # what was done to the data, in full sentences for the report
    caveats: tuple[str, ...] = ()  # those of the notes that change what a result means
    runs: Array | None = None  # each separately trained run's mean, as (runs, candidates), with NaN for none
    layout: Any = None  # the `Layout` that was read
    locate: Callable[[int], str] | None = field(default=None, repr=False)  # a row's place in its file
    # How to read the source anew, and what was told so far. It is no argument, so a changed copy forgets it.
    origin: Any = field(default=None, init=False, repr=False)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """The scores, as (examples, candidates) floats."""
        if copy is False:
            raise ValueError("The scores are read into a new array, so copy=False is not possible.")
        return self.rows.mapped(np.asarray).astype(dtype or np.float64, copy=False)

    @property
    def ids(self) -> Array | None:
        return None if self.examples is None else self.examples.values()

    @property
    def groups(self) -> Array | None:
        return None if self.grouping is None else self.grouping.codes.values()

    @property
    def dates(self) -> Array | None:
        return self.times if self.times is not None and self.times.dtype.kind == "M" else None

    def limits(self, lowest: float, highest: float, binary: bool) -> Range | None:
        """The range on which a proof may rest."""
        if self.target and self.target.metric.takes != "scores":
            return self.score_range or self.target.metric.limits
        return self.score_range or implied_range(
            lowest, highest, binary or self.were_binary, self.lower_is_better
        )

    def in_time(self, *, may_wander: bool) -> bool:
        """Whether the rows are a time series: they are dated, or their scores drift from row to row."""
        if self.are_independent or self.times is not None:
            return not self.are_independent
        if not may_wander or self.grouping:
            return False
        first = self.rows.opening()[:, :16]
        first = first[(first == first).all(axis=1)]
        return len(first) >= _FEWEST_TO_WANDER and wanders(first)

    def named_position(self, name: Hashable | None, role: str = "baseline") -> int | None:
        if name is None:
            return None
        if str(name) in self.ignored:
            raise InputError(
                f"The {role} {name!r} was not taken as a candidate: {self.ignored[str(name)]}. "
                f"If it is one, pass {spelled(include=name)}."
            )
        # A run such as "gpt [main]" also goes by a part of its name that no other has.
        texts = list(map(str, self.names))
        owners = (
            [] if str(name) in texts else [k for k, own in enumerate(texts) if name in _NAME_PARTS.split(own)]
        )
        return owners[0] if len(owners) == 1 else position_of(name, self.names, f"The {role}", "candidate")

    def take(self, rows: Array | slice, columns: Array | None = None) -> "ScoreTable":
        """Some rows, of some candidates, in memory."""
        cells = self.rows.array if isinstance(self.rows, ArrayBlocks) else np.asarray(self)
        names, target, locate = self.names, self.target, self.locate
        cells = cells[rows]
        if columns is not None and len(columns) < len(names):
            cells, names = cells[:, columns], tuple(names[k] for k in columns)
        if target and len(cells) < self.shape[0]:
            truth = None if target.truth is None else target.truth[rows]
            is_known = truth is not None and target.metric.trivial
            trivial = float(target.metric.trivial(truth)) if is_known else None
            target = Judging(
                target.metric, trivial, truth, None if target.weights is None else target.weights[rows]
            )
        return replace(
            self,
            rows=ArrayBlocks(cells),
            names=names,
            examples=self.examples and self.examples.take(rows),
            grouping=self.grouping and self.grouping.take(rows),
            category=self.category and self.category.take(rows),
            tasks=self.tasks and self.tasks.take(rows),
            times=None if self.times is None else self.times[rows],
            target=target,
            human=None,
            locate=locate and (lambda row: locate(int(np.arange(self.shape[0])[rows][row]))),
        )

    def place(self, row: int, column: int) -> str:
        """A cell's position, for an error message."""
        name, own = self.names[column], None if self.examples is None else str(self.examples.at(row))
        if own is not None and self.locate is None:
            return f"example {own!r}, candidate {name!r}"
        where = f"row {row} (counting from 0)" if self.locate is None else self.locate(row)
        return f"{where}{'' if own is None else f' (id {own!r})'}, column {name!r}"


def implied_range(lowest: float, highest: float, binary: bool, lower_is_better: bool | None) -> Range | None:
    """A proof needs the worst possible score, and a loss that stayed below 1 here need not do so on new rows."""
    return (0.0, 1.0) if binary or (0 <= lowest <= highest <= 1 and not lower_is_better) else None


def refuse_oversized(n_rows: int, width: int, what: str = "The table") -> None:
    if n_rows > MAX_ROWS or width > MAX_COLUMNS or n_rows * width > MAX_CELLS:
        size = f"{n_rows:,} rows and {width:,} columns" if n_rows else f"{width:,} columns"
        raise InputError(
            f"{what} has {size}. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} "
            "cells. Use a random sample of the rows, or fewer candidates."
        )
