"""The conditions that one column offers, and what each costs.

A condition's price is minus the log of its weight, and the weights of a column sum to at most 1. Neither a
cut point nor a weight changes when the rows that meet the condition are replaced by others that meet it.
That is why cuts are strict and lie at fixed ranks; docs/proofs/audit.md rests on it.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from math import log
from typing import Any, Literal

import numpy as np

from rademacher.arrays import Array, Booleans, Bytes
from rademacher.data.column import Column

MOST_LEVELS = 250  # a bin is a byte
MOST_BINS = 40
EQUALITY_WEIGHT = 0.3  # of a column of numbers; the two directions of its cuts share the rest
FEW_NUMBERS = 32  # up to this many distinct numbers may be codes for categories

Operator = Literal["=", "<", ">", "is missing"]


@dataclass(frozen=True)
class Condition:
    column: Hashable
    operator: Operator
    value: Any  # exact; None for "is missing"
    description: str  # a long cut point is shortened to a number that picks the same rows
    shortened: bool = False

    def holds(self, attribute: Column) -> Booleans:
        if self.operator == "is missing":
            return attribute.missing()
        compare = {"=": np.equal, "<": np.less, ">": np.greater}[self.operator]
        if attribute.levels is None:
            return compare(attribute.values, self.value)
        met = [self.operator == "=" and level == self.value for level in attribute.levels]
        return np.array([*met, False])[attribute.values]  # a missing cell picks the last


@dataclass(frozen=True)
class Option:
    """One condition, or two that enclose an interval: the rows whose bin is above `low` and at most `high`."""

    conditions: tuple[Condition, ...]
    low: int
    high: int
    price: float

    @property
    def is_cut(self) -> bool:
        return self.conditions[0].operator in "<>"


@dataclass(frozen=True, eq=False)
class BinnedColumn:
    bins: Bytes  # one a row, counted from 1
    options: list[Option]
    equality_weight: float
    levels_left_out: int = 0

    def holds(self, option: Option) -> Booleans:
        return (self.bins > option.low) & (self.bins <= option.high)

    def intervals(self) -> list[Option]:
        above, below = ([o for o in self.options if o.conditions[0].operator == side] for side in "><")
        return [
            Option(first.conditions + second.conditions, first.low, second.high, first.price + second.price)
            for first in above
            for second in below
            if first.low < second.high
        ]


def bin_column(attribute: Column, bins: int, min_size: int) -> BinnedColumn:
    """Conditions that at least `min_size` rows meet, and not all."""
    if attribute.levels is None:
        return _Numbers(attribute, bins, min_size).binned()
    n = len(attribute)
    counts = np.bincount(attribute.values + 1, minlength=len(attribute.levels) + 1)  # missing comes first
    frequent = np.flatnonzero((counts >= min_size) & (counts < n))
    kept = np.sort(frequent[np.argsort(-counts[frequent], kind="stable")[:MOST_LEVELS]])
    bin_of = np.full(len(counts), len(kept) + 1, np.uint8)
    bin_of[kept] = np.arange(1, len(kept) + 1)
    levels = (None, *attribute.levels)
    options = [
        Option((_equality(attribute.name, levels[code]),), low, low + 1, log(n / counts[code]))
        for low, code in enumerate(kept.tolist())
    ]
    return BinnedColumn(bin_of.take(attribute.values + 1), options, 1.0, len(frequent) - len(kept))


class _Numbers:
    """Builds the conditions of a column of numbers or dates, as spans of its sorted values."""

    def __init__(self, attribute: Column, bins: int, min_size: int) -> None:
        self.name, self.values, self.min_size = attribute.name, attribute.values, min_size
        self.missing = attribute.missing()
        self.ordered = np.sort(self.values)[: len(self.values) - np.count_nonzero(self.missing)]
        self.quantiles = np.array([0.25, 0.5, *range(1, bins)]) / bins  # finer in the tail that a cut keeps
        self.spans: dict[tuple[int, int], tuple[Condition, float]] = {}

    def binned(self) -> BinnedColumn:
        n, present = len(self.values), len(self.ordered)
        if present:
            ranks = np.round(self.quantiles * present).astype(np.int64).clip(max=present - 1)
            self._add_equalities(self.ordered[np.append(ranks, present - 1 - ranks)])
            self._add_cuts("<", self.ordered[ranks])
            self._add_cuts(">", self.ordered[present - 1 - ranks])
        self._add(present, n, _equality(self.name, None), EQUALITY_WEIGHT * (n - present) / n)
        edges = sorted({0, present, *(edge for span in self.spans for edge in span)})
        bins = np.ones(n, np.uint8)
        for edge in edges[1 : edges.index(present)]:  # faster than a binary search for so few edges
            bins += (self.values >= self.ordered[edge]).view(np.uint8)
        if present < n:
            bins[self.missing] = edges.index(present) + 1
        options = [
            Option((condition,), edges.index(first), edges.index(stop), price)
            for (first, stop), (condition, price) in self.spans.items()
        ]
        return BinnedColumn(bins, options, EQUALITY_WEIGHT)

    def _add_equalities(self, pivots: Array) -> None:
        """Every value if there are few; otherwise those that fill a whole bin."""
        changes = self.ordered[1:] != self.ordered[:-1]
        few = np.count_nonzero(changes) < FEW_NUMBERS
        values = self.ordered[np.append(True, changes)] if few else np.unique(pivots)
        firsts, stops = (self.ordered.searchsorted(values, side).tolist() for side in ("left", "right"))
        for value, first, stop in zip(values, firsts, stops, strict=True):
            share = (stop - first) / len(self.values)
            if few or share >= self.quantiles[2]:
                self._add(first, stop, _equality(self.name, value), EQUALITY_WEIGHT * share)

    def _add_cuts(self, operator: Operator, pivots: Array) -> None:
        values, repeats = np.unique(pivots, return_counts=True)
        edges = self.ordered.searchsorted(values, "left" if operator == "<" else "right").tolist()
        for value, count, edge in zip(values, repeats.tolist(), edges, strict=True):
            if 0 < edge < len(self.ordered):
                first, stop = (0, edge) if operator == "<" else (edge, len(self.ordered))
                inside = stop - 1 if operator == "<" else first
                short = _short(value, self.ordered[inside])
                text = f"{column_text(self.name)} {operator} {short or value_text(value)}"
                weight = (1 - EQUALITY_WEIGHT) / 2 * count / len(pivots)
                self._add(
                    first, stop, Condition(self.name, operator, _plain(value), text, bool(short)), weight
                )

    def _add(self, first: int, stop: int, condition: Condition, weight: float) -> None:
        if self.min_size <= stop - first < len(self.values):
            self.spans.setdefault((first, stop), (condition, -log(weight)))


def _equality(name: Hashable, value: Any) -> Condition:
    if value is None:
        return Condition(name, "is missing", None, f"{column_text(name)} is missing")
    return Condition(name, "=", _plain(value), f"{column_text(name)} = {value_text(value)}")


def column_text(name: Hashable) -> str:
    return f"x{name}" if isinstance(name, int) else str(name)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.number) and value.dtype.kind != "m" else value


def value_text(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, np.timedelta64):
        return str(value.astype("timedelta64[us]").item())
    return str(value).removesuffix(".0") if isinstance(value, np.floating) else str(value)


def _short(cut: Any, inside: Any) -> str | None:
    """For a long cut point, a short number between it and the nearest value that it keeps."""
    if not isinstance(cut, np.floating) or len(value_text(cut)) <= 8:
        return None
    low, high = sorted((float(cut), float(inside)))
    for digits in range(3, 16):
        if low < (short := float(f"{low / 2 + high / 2:.{digits}g}")) < high:
            return str(short).removesuffix(".0")
    return None
