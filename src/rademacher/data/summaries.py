"""Rows of totals or averages, which would count as examples and could move the scores out of their range."""

from dataclasses import replace
from typing import Any

import numpy as np

from rademacher.arrays import Floats
from rademacher.data import cells
from rademacher.data.frame import SAMPLE_ROWS, Frame
from rademacher.data.names import pattern, quoted, words
from rademacher.errors import InputError

_TOTALS = {"total", "totals", "grand total", "overall", "gesamt", "summe"}
_STATISTICS = {"mean", "average", "avg", "mittelwert", "sum", "median", "std", "stdev", "sd", "min", "max"}
_STATISTICS |= {"count", "accuracy", "all", "score", "pass rate", "f1", "precision", "recall"}
_MOST_ROWS, _MOST_COLUMNS, _MOST_SUMMED = 8, 64, 16
_MOST_SUMMED_ROWS = 1_048_576  # a spreadsheet's limit
_CHANCE_IF_PLAIN, _CHANCE_IF_SET_APART = 1e-4, 0.3  # that an example matches the mean of the others so well


def without_summaries(frame: Frame, *, is_tail: bool = False) -> Frame:
    """A summary is known by its label, or by being the sum or the mean of the other rows, if these are all here."""
    ends, start, stop = _Ends(frame), 0, frame.height
    while stop > max(0, frame.height - _MOST_ROWS) and _is_labelled_so(frame, ends, stop - 1):
        stop -= 1
    if frame.height and not stop and not is_tail:
        raise InputError(
            f"{frame.source.file or 'The table'} holds only averages or totals. Luck cannot be told from those: "
            "export each example's score, one row an example."
        )
    if 2 < stop <= _MOST_SUMMED_ROWS and not is_tail:
        start, stop = _without_sums(frame, ends, stop)
    if stop - start == frame.height:
        return frame
    body, rows = frame.cut(start, stop), [*range(start), *range(stop, frame.height)]
    shown = quoted([ends.label(row)[1] or frame.source.where(row) for row in rows])
    caveat = f"Left out the summary {'row' if len(rows) == 1 else 'rows'} {shown}."
    body.source = replace(body.source, caveats=(*body.source.caveats, caveat))
    return body


class _Ends:
    """The first row of a frame, and its last few."""

    def __init__(self, frame: Frame) -> None:
        self._frame, self._start = frame, max(0, frame.height - _MOST_ROWS - 3)
        self._tail = frame.cut(self._start, frame.height)

    def cell(self, row: int, position: int) -> Any:
        if row < self._start:
            return self._frame.first_cells(position)[row]
        return self._tail.first_cells(position)[row - self._start]

    def label(self, row: int) -> tuple[int, str]:
        """The position and the text of a row's first cell that holds words."""
        for k, is_number in enumerate(self._tail.numeric[:_MOST_COLUMNS]):
            if not is_number and isinstance(cell := self.cell(row, k), str) and cells.score(cell) is None:
                return k, cell.strip()
        return 0, ""

    def is_set_apart(self, row: int) -> bool:
        """Whether a row begins unlike the early ones, which all begin alike."""
        usual = set(map(pattern, self._frame.first_cells(0)[1 : (self._frame.height + 1) // 2].tolist()))
        own = self.cell(row, 0)
        is_no_number = cells.is_blank(own) or not cells.is_number_with_some_mark(own)
        return len(usual) == 1 and pattern(own) not in usual and is_no_number


def _is_labelled_so(frame: Frame, ends: _Ends, row: int) -> bool:
    position, label = ends.label(row)
    word = " ".join(words(label))
    if word not in _TOTALS | _STATISTICS or (frame.values(position) == label).sum() > 1:
        return False
    scores = [cells.score(ends.cell(row, k), frame.decimal) for k in range(len(frame.names[:_MOST_COLUMNS]))]
    if scores.count(None) > 1:  # it has attributes, so it is an example
        return False
    return word in _TOTALS or not all(value in (None, 0, 1) or value != value for value in scores)


def _without_sums(frame: Frame, ends: _Ends, stop: int) -> tuple[int, int]:
    """The first and last rows that are left without sums and means above or below."""
    is_top_apart = bool(ends.label(0)[1]) and ends.is_set_apart(0)
    if frame.height > SAMPLE_ROWS and not (is_top_apart or ends.is_set_apart(stop - 1)):
        return 0, stop
    own = [k for k in range(1, min(len(frame.names), _MOST_SUMMED)) if k not in frame.source.index]
    numeric = [k for k in own if np.isfinite(cells.numbers_or_nan(frame.first_cells(k), frame.decimal)).any()]
    if not numeric:
        return 0, stop
    table = np.column_stack([frame.loose_numbers(k)[:stop] for k in numeric])
    for count in (3, 2, 1):  # such as a sum, a mean and a percentage
        if stop - count > 1 and all(
            _sums_up(ends, table, row, slice(stop - count)) for row in range(stop - count, stop)
        ):
            return 0, stop - count
    return int(is_top_apart and _sums_up(ends, table, 0, slice(1, None))), stop


def _sums_up(ends: _Ends, table: Floats, row: int, others: slice) -> bool:
    """Whether nearly all the numbers in a row are the sums or means of their columns, beyond coincidence."""
    present = np.isfinite(table[row]) & (np.isfinite(table[others]).sum(axis=0) > 1)
    own, body = table[row, present], table[others][:, present]
    is_new = ~(body == own).any(axis=0)
    if not is_new.any():  # every number occurs in its column, as an example's would
        return False
    body = np.where(np.isfinite(body), body, np.nan)
    mean, spread = np.nanmean(body, axis=0), np.nanstd(body, axis=0)
    decimals = np.array([len(f"{value:.6f}".rstrip("0").partition(".")[2]) for value in own])
    rounding, total = 0.51 * 10.0**-decimals, np.nansum(body, axis=0)
    tolerance = np.where(decimals > 0, rounding, 1e-9)
    is_sum, is_mean = np.abs(own - total) <= tolerance, np.abs(own - mean) <= tolerance
    is_of_fractions = (own > 1) & (np.nanmax(body, axis=0, initial=0) <= 1)
    matches = is_sum | is_mean | (is_of_fractions & (np.abs(own - 100 * mean) <= rounding))
    if matches.sum() < 0.6 * len(own) or not (matches & is_new).any():
        return False
    is_outside = matches & ~is_mean & (np.abs(own - mean) > 2.5 * spread)
    chances = np.where(is_outside, _CHANCE_IF_SET_APART / len(body), rounding / np.maximum(spread, rounding))
    is_set_apart = ends.is_set_apart(row) or (is_outside.any() and bool(ends.label(row)[1]))
    return bool(chances[matches].prod() < (_CHANCE_IF_SET_APART if is_set_apart else _CHANCE_IF_PLAIN))
